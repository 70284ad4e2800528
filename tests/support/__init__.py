"""Runs the command, and makes and reads its files."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("SCATTERBORN_BUILD", ROOT / "build")).absolute()
PROGRAM = BUILD / "bin/scatterborn"
EXAMPLES = ROOT / "config/examples"
REFERENCE = ROOT / "tests/reference"
WATER = ROOT / "data/water.cube.gz"
# More test material, where a checkout has it beside it. Tests that need it are skipped otherwise.
SHARED = ROOT.parent / "shared"
HARTREE = 27.211386245988
TEXT_COLUMNS = ("case", "kinematics", "target", "model")

YUKAWA = {
    "target.formula": "V0 * exp(-r / a) / r",
    "target.unit": "hartree",
    "target.length_unit": "bohr",
    "parameters.V0": -0.4,
    "parameters.a": 1,
    "beam.energy": "100 eV, 1 keV",
    "solver.method": "born",
}
GRIDDED = YUKAWA | {
    "target.formula": "V0 * exp(-(x^2 + 2 * y^2 + z^2) / a^2)",
    "grid.points": 24,
    "grid.spacing": "0.35 bohr",
    "beam.energy": "20 eV, 50 eV, 100 eV",
    "angles.theta": "linear(0 deg, 180 deg, 13)",
    "angles.phi": "0 deg, 90 deg",
}
BARE = {"target.quantity": "potential-energy", "target.unit": "hartree", "solver.method": "born"}


def command(*words, status=0, **options):
    """`status` is the expected exit status, a tuple of them, or None for any."""
    reply = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True, **options)
    assert status is None or reply.returncode in np.atleast_1d(status), reply.stderr + reply.stdout
    return reply


def write_config(keys, name="job.ini"):
    """Keys whose value is None are left out. The method is first Born unless it is given."""
    keys = keys | {"solver.method": keys.get("solver.method", "born")}
    sections = {}
    for key, value in keys.items():
        section, rest = key.split(".", 1)
        if value is not None:
            sections.setdefault(section, []).append(f"{rest} = {value}\n")
    Path(name).write_text("".join(f"[{s}]\n" + "".join(lines) for s, lines in sections.items()))
    return Path(name)


def read(path):
    """All datasets of the two tables of a result, by name."""
    with h5py.File(path) as file:
        return {
            name: data.asstr()[()] if data.dtype == object else data[()]
            for group in ("differential", "total")
            for name, data in file["entry"][group].items()
        }


def run(keys, status=0):
    command("run", write_config(keys), "--overwrite", status=status)
    return read("job.h5")


def amplitudes(result):
    return result["amplitude_real"] + 1j * result["amplitude_imag"]


def peak_memory(keys, *words):
    """Of a run or other words, in bytes. Linux counts the parent too, so a small one starts it."""
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    words = words or ["run", write_config(keys), "--overwrite", "--quiet"]
    return 1024 * int(
        subprocess.check_output([sys.executable, "-Sc", measure, PROGRAM, *words]).split()[-1]
    )


def refusal(keys, *words):
    """The message of a run that must end with status 2 and leave no file."""
    config = write_config(keys)
    before = set(Path().iterdir())
    reply = command("run", config, "--overwrite", *words, status=2)
    assert set(Path().iterdir()) == before
    return reply.stderr


def assert_identical(first, second):
    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_array_equal(first[name], second[name], err_msg=name)


def listed(values, unit):
    return ", ".join(f"{float(value)!r} {unit}" for value in values)


def table(path):
    """A reference table as a list of rows, with numbers as floats."""
    with open(path) as file:
        rows = list(csv.DictReader(line for line in file if not line.startswith("#")))
    return [
        {key: text if key in TEXT_COLUMNS else float(text) for key, text in row.items()}
        for row in rows
    ]


def nodes(shape, origin, steps):
    """Positions, as [i, j, k, component]."""
    return origin + np.stack(np.indices(shape), -1) @ np.asarray(steps, float)


def write_cube(name, values, origin, steps, atoms=(), digits=12):
    with open(name, "w") as file:
        file.write("test\nvalues\n")
        for count, vector in [(len(atoms), origin), *zip(values.shape, steps, strict=True)]:
            file.write(f"{count:5} " + " ".join(f"{x:.14f}" for x in vector) + "\n")
        for number, position in atoms:
            file.write(f"{number:5} {number:.1f} " + " ".join(f"{x:.8f}" for x in position) + "\n")
        np.savetxt(file, values.reshape(-1, values.shape[2]), f"%.{digits - 1}E")
    return name


def gaussian_cube(name, depth=-0.3, width=1.5, points=24, spacing=0.55):
    origin, steps = np.full(3, (0.5 - points / 2) * spacing), spacing * np.eye(3)
    squares = (nodes((points,) * 3, origin, steps) ** 2).sum(-1)
    return write_cube(name, depth * np.exp(-squares / width**2), origin, steps)
