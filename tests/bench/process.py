"""Time and weigh whole processes on the CPU: reading, memory and long sweeps.

python tests/bench/process.py [reading] [memory] [sweep]      reading needs ASE
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import BARE, YUKAWA, command, peak_memory, write_cube

STEPS = 0.2 * np.eye(3)


def seconds(work, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        if sum(times) > 4:
            break
    return statistics.median(times)


def well(n):
    squares = np.linspace(-4.5, 4.5, n) ** 2
    return np.exp(-squares[:, None, None] - 1.1 * squares[:, None] - 1.2 * squares)


def reading():
    import ase.io
    from ase.calculators.vasp import VaspChargeDensity
    from ase.io.cube import read_cube_data
    from ase.io.xsf import read_xsf, write_xsf

    for n in (78, 200):
        values, atoms = well(n), ase.Atoms("O", [[1, 1, 1]], cell=[9, 9, 9], pbc=True)
        write_cube("a.cube", values, np.zeros(3), STEPS, [(8, [1, 1, 1])], 6)
        charge = VaspChargeDensity(None)
        charge.atoms, charge.chg = [atoms], [values]
        charge.write("CHGCAR", "chgcar")
        with open("a.xsf", "w") as file:
            write_xsf(file, [atoms], values)
        for name, read in [
            ("a.cube", read_cube_data),
            ("CHGCAR", VaspChargeDensity),
            ("a.xsf", lambda name: read_xsf(Path(name).open(), read_data=True)),  # noqa: SIM115
        ]:
            ours = seconds(lambda name=name: command("inspect", name, "--json"))
            theirs = seconds(lambda name=name, read=read: read(name), 3)
            print(f"{name}, {n}³: {ours:.3g} s, ASE {theirs:.3g} s, {theirs / ours:.1f}×")


def memory():
    np.save("a.npy", well(256))
    keys = BARE | {"target.file": "a.npy", "grid.spacing": "1 bohr", "solver.device": "cpu"}
    keys |= {"beam.wavenumber": "linear(0.098 1/bohr, 1.5708 1/bohr, 16)", "solver.tolerance": 1e-6}
    keys |= {
        "angles.theta": "linear(0 deg, 180 deg, 721)",
        "angles.phi": "linear(0 deg, 359.75 deg, 1440)",
    }
    print(f"256³ workload: {peak_memory(keys) / (8 * 256**3):.1f} times the grid")
    np.save("a.npy", well(78))
    keys = BARE | {"target.file": "a.npy", "grid.spacing": "1 bohr", "beam.energy": "10 eV"}
    for samples in (1e8, 1e9):
        print(
            f"{samples:.0e} samples: {peak_memory(keys | {'angles.samples': samples}) / 1e6:.0f} MB"
        )
    with open("a.cube", "w") as file:
        file.write("\n\n0 0 0 0\n512 1 0 0\n512 0 1 0\n512 0 0 1\n")
        for _ in range(512):
            file.write((" 1.23456E-05" * 8 + "\n") * 512 * 64)
    peak = peak_memory(None, "inspect", "a.cube", "--json")
    print(f"reading 512³: {peak / (8 * 512**3):.2f} times the grid")


def sweep():
    for points in (1000, 10000):
        keys = YUKAWA | {"sweep.parameters.a": f"log(0.5, 4, {points})"}
        peak = peak_memory(keys)
        whole = seconds(lambda: command("run", "job.ini", "--overwrite"), 1)
        for index in range(4):
            command("run", "job.ini", "--overwrite", "--shard", f"{index}/4")
        parts = list(Path().glob("job.part-*"))
        merge = seconds(
            lambda parts=parts: command("merge", *parts, "--output", "job.h5", "--overwrite")
        )
        print(f"{points} points: {whole:.3g} s, {peak / 1e6:.0f} MB; merge {merge:.3g} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for benchmark in (reading, memory, sweep):
            if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
                benchmark()
