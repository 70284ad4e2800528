"""Input past a limit is refused under a cap of 2 s of processor time and 100 MB of data."""

import gzip
import resource
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import BARE, YUKAWA, command, write_config


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (2, 2))
    resource.setrlimit(resource.RLIMIT_DATA, (10**8, 10**8))


def refused(keys):
    config = write_config(keys | {"solver.threads": 1})
    return command("run", config, status=2, preexec_fn=capped).stderr


def million(unit=""):
    return f"linear(1 {unit}, 2 {unit}, 1e6)"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"beam.energy": "linear(1 eV, 2 eV, 1e12)"}, "1000000"),
        ({"beam.energy": f"{million('eV')}, 1 eV"}, "at most 1000000 values"),
        ({"angles.theta": million("deg"), "angles.phi": million("deg")}, "directions"),
        ({"sweep.parameters.a": million(), "sweep.parameters.V0": million()}, "1000000 points"),
        ({"sweep.parameters.a": million(), "beam.energy": million("eV")}, "times energies"),
        ({"angles.samples": 1e12}, str(2**36)),
        ({"target.formula": "exp(-r)" + 2000 * " + 0"}, "4000 characters"),
        ({"target.formula": "exp(-x^2-r)", "grid.points": 5000}, "4096"),
        ({"target.formula": "exp(-x^2-r)", "grid.points": 2000}, "at most 2e+09 points"),
        ({"beam.energy": 10**6 * "1 eV, "}, "at most 4 MB"),
        ({f"parameters.p{n}": 1 for n in range(10**4)}, "10000 lines"),
    ],
)
def test_configs(keys, words):
    assert words in refused(YUKAWA | keys)


def cube(count, atoms=0):
    return f"\n\n{atoms} 0 0 0\n{count} 1 0 0\n{count} 0 1 0\n{count} 0 0 1\n".encode()


def bomb(text, megabytes):
    return gzip.compress(text * (10**6 // len(text))) * megabytes


def npy(shape):
    header = str({"descr": "<f8", "fortran_order": False, "shape": shape}).encode()
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header + bytes(800)


def mrc(count):
    header = np.zeros(256, "<i4")
    header[[0, 1, 2, 7, 8, 9]], header[3], header[16:19] = count, 2, (1, 2, 3)
    header.view("<f4")[10:16] = 90
    return header.tobytes()


NOISE = " ".join(map(str, np.random.default_rng(0).random(10**5))).encode()
DX = b"object 1 class gridpositions counts 999 999 999\norigin 0 0 0\n"
DX += b"delta 1 0 0\ndelta 0 1 0\ndelta 0 0 1\nobject 3 class array data follows\n1 2 3"
XSF = b"BEGIN_BLOCK_DATAGRID_3D\na\nBEGIN_DATAGRID_3D\n999 999 999\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1"
VASP = b"H\n1\n9 0 0\n0 9 0\n0 0 9\nH\n%d\nDirect\n0 0 0\n\n999 999 999\n1 2 3"
PROMISE = "far more than the file can hold"
FILES = {
    "huge.cube": (cube(2000) + b"1 2 3", "at most 2e+09"),
    "short.cube": (cube(999) + NOISE, PROMISE),
    "short.cube.gz": (gzip.compress(cube(700) + NOISE), PROMISE),
    "short.dx": (DX, PROMISE),
    "short.xsf": (XSF, PROMISE),
    "short.npy": (npy((999, 999, 999)), PROMISE),
    "short.mrc": (mrc(999), PROMISE),
    "CHGCAR": (VASP % 1, PROMISE),
    "CHGCAR_atoms": (VASP % 2000000, "a million"),
    "atoms.cube": (cube(2, 2000000), "a million"),
    "atoms.xyz": (b"2000000\n\nH 0 0 0\n", "1000000"),
    "blank.cube.gz": (gzip.compress(cube(2)) + bomb(b" \n", 4000), "blanks"),
    "bomb.pdb.gz": (bomb(b"REMARK\n", 4000), "at most 256 MB"),
}


@pytest.mark.parametrize("name", FILES)
def test_files(name):
    content, words = FILES[name]
    Path(name).write_bytes(content)
    assert words in refused(BARE | {"target.file": name, "beam.energy": "1 keV"})


def test_an_hdf5_dataset_that_was_never_filled():
    with h5py.File("empty.hdf5", "w") as file:
        file.create_dataset("values", (2000, 2000, 2000), float, chunks=True)
    assert "at most 2e+09" in refused(BARE | {"target.file": "empty.hdf5", "beam.energy": "1 keV"})
