"""Time each feature through the command and through Python, and how the time grows with each size.

python tests/bench/features.py cpu|gpu [features] [growth] [largest]
"""

import importlib.util
import os
import sys
import tempfile
import time

import numpy as np
from process import seconds, well
from support import BARE, BUILD, WATER, YUKAWA, command, peak_memory, write_config
from support.grids import write_xyz

sys.path.insert(0, str(BUILD / "lib/scatterborn/python"))
AVERAGE = {"beam.orientation": "average"}
MOLECULE = {"target.file": WATER, "target.quantity": "density", "angles.minimum": "1 deg"}


def cluster(count):
    """Carbon atoms on a shaken lattice, 4 bohr apart."""
    side = int(np.ceil(count ** (1 / 3)))
    places = np.indices((side,) * 3).reshape(3, -1).T[:count]
    places = 4 * places + np.random.default_rng(0).uniform(-0.5, 0.5, places.shape)
    return {"target.file": write_xyz(f"{count}.xyz", [(6, r) for r in places])}


def array(n, energies=4, angles=100):
    if not os.path.exists(f"{n}.npy"):
        np.save(f"{n}.npy", well(n))
    return BARE | {
        "target.file": f"{n}.npy",
        "grid.spacing": "0.2 bohr",
        "beam.energy": f"linear({800 / energies} eV, 800 eV, {energies})",
        "angles.theta": f"linear(0 deg, 180 deg, {angles})",
        "angles.phi": "linear(0 deg, 359 deg, 360)",
    }


def features(device):
    import scatterborn

    has_module = importlib.util.find_spec("scatterborn._core") is not None
    auto, x_ray = {"solver.method": "auto"}, {"beam.particle": "x-ray", "beam.energy": "8 keV"}
    for name, keys in {
        "A formula in r, 100 energies": YUKAWA | auto | {"beam.energy": "log(1 eV, 1 MeV, 100)"},
        "A complex formula in x, y, z, at 1e-10": YUKAWA
        | {"target.formula": "-exp(-x^2-2*y^2-z^2)", "target.formula_imag": "-exp(-x^2-r^2)"}
        | {"solver.tolerance": 1e-10},
        "1,000 small sweep points": YUKAWA | {"sweep.parameters.a": "log(0.5, 4, 1000)"},
        "Water, first Born, 200 energies, averaged": MOLECULE
        | AVERAGE
        | {"beam.energy": "log(1 keV, 100 keV, 200)"},
        "The same, fixed, oblique": MOLECULE
        | {"beam.energy": "log(1 keV, 100 keV, 200)", "beam.direction": "1 2 3"},
        "The water example": MOLECULE | AVERAGE | auto | {"beam.energy": "log(5 keV, 100 keV, 32)"},
        "Water at 100 eV, averaged": MOLECULE | AVERAGE | auto | {"beam.energy": "100 eV"},
        "X-rays on 30,000 atoms, averaged": cluster(30000) | x_ray | AVERAGE,
        "The same, fixed": cluster(30000) | x_ray,
    }.items():
        keys = {"solver.method": "born", "solver.device": device} | keys
        config = write_config(keys)
        by_command = seconds(lambda c=config: command("run", c, "--overwrite"), 3)
        by_module = seconds(lambda keys=keys: scatterborn.run(keys), 3) if has_module else np.nan
        print(f"| {name} | {by_command:.3g} s | {by_module:.3g} s |", flush=True)


def weigh(name, keys, device):
    start = time.perf_counter()
    peak = peak_memory(keys | {"solver.device": device})
    print(f"| {name} | {time.perf_counter() - start:.3g} s | {peak / 1e6:.0f} MB |", flush=True)


def growth(device):
    x_ray = AVERAGE | {"beam.particle": "x-ray", "beam.energy": "8 keV"}
    weigh("78³, 40 energies, 100 × 360 angles", array(78, 40), device)
    weigh("400 energies", array(78, 400), device)
    weigh("1,000 × 360 angles", array(78, 40, 1000), device)
    for count in (10**4, 10**5):
        weigh(f"{count:,} atoms", cluster(count) | x_ray, device)


def largest(device):
    """Needs 25 GB."""
    for n in (78, 246, 780):
        weigh(f"{n}³, 4 energies", array(n), device)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for benchmark in (features, growth, largest):
            if benchmark.__name__ in sys.argv:
                benchmark(sys.argv[1])
