"""Time whole processes, from a cube file to HDF5.

python tests/bench/whole.py script     beside a warm script that does the same; needs ducc0
python tests/bench/whole.py devices    solver.device = auto beside both devices; needs a GPU
python tests/bench/whole.py threads    the energy scan on one thread and on all
"""

import os
import sys
import tempfile

import h5py
import numpy as np
from compare import engine
from process import seconds, well
from support import BARE, HARTREE, WATER, command, read, write_config, write_cube
from workloads import WORKLOADS

SPACING = 0.2
TOLERANCE = 1e-6
CORES = len(os.sched_getaffinity(0))


def wavenumbers(count):
    return np.pi / 2 / SPACING * np.arange(1, count + 1) / count * (1 - 1e-9)


def maps(energies):
    k = wavenumbers(energies)
    return BARE | {
        "target.file": "a.cube",
        "beam.kinematics": "nonrelativistic",
        "beam.energy": ", ".join(f"{energy:.15g} eV" for energy in k**2 / 2 * HARTREE),
        "angles.theta": "linear(0 deg, 180 deg, 181)",
        "angles.phi": "linear(0 deg, 359 deg, 360)",
        "solver.tolerance": TOLERANCE,
    }


def time_run(keys, repeats):
    config = write_config(keys)
    return seconds(lambda: command("run", config, "--overwrite", status=(0, 3)), repeats)


def by_script(energies):
    """The maps and their integrals, without error bars, and without waiting for the disk."""
    import ducc0

    with open("a.cube") as file:
        header = [file.readline().split() for _ in range(6)]
        values = np.fromstring(file.read(), sep=" ").reshape([int(row[0]) for row in header[3:]])
    k, theta = SPACING * wavenumbers(energies)[:, None, None], np.radians(np.arange(181))[:, None]
    phi = np.radians(np.arange(360))
    q = np.empty((energies, 181, 360, 3))
    np.multiply(k * np.sin(theta), np.cos(phi), out=q[..., 0])
    np.multiply(k * np.sin(theta), np.sin(phi), out=q[..., 1])
    q[..., 2] = k * (np.cos(theta) - 1)
    f = ducc0.nufft.u2nu(
        grid=values * complex(SPACING**3 / (2 * np.pi)),
        coord=q.reshape(-1, 3),
        forward=True,
        epsilon=TOLERANCE,
        nthreads=CORES,
    )
    cross_section = (f.real**2 + f.imag**2).reshape(energies, 181, 360)
    with h5py.File("script.h5", "w") as file:
        file["dsigma_domega"] = cross_section
        file["sigma"] = cross_section.mean(2) @ np.sin(theta) * 2 * np.pi**2 / 180
    return cross_section


def script():
    for name, energies, repeats in [("One map", 1, 31), ("Energy scan", 256, 5)]:
        theirs = by_script(energies)
        ours = time_run(maps(energies) | {"solver.device": "cpu"}, repeats)
        found = read("job.h5")["dsigma_domega"]
        assert np.linalg.norm(found - theirs) < 1e-5 * np.linalg.norm(theirs)
        peer = seconds(lambda energies=energies: by_script(energies), repeats)
        print(f"| {name} | {peer:.3g} s | {ours:.3g} s | {peer / ours:.1f}× |", flush=True)


def devices():
    water = {"target.file": WATER, "target.quantity": "density", "beam.orientation": "average"}
    sampled = maps(1) | {"angles.theta": "0 deg"}
    for name, keys in {
        "One map": maps(1),
        "Energy scan": maps(256),
        "Water, first Born": water | {"beam.energy": "log(1 keV, 100 keV, 32)"},
        "Water, 100 eV": water | {"beam.energy": "100 eV", "solver.method": None},
        "Water, 8 energies": water
        | {"beam.energy": "log(30 eV, 500 eV, 8)", "solver.method": None},
        "10⁸ samples": sampled | {"angles.samples": 1e8},
        "4 × 10⁹ samples": sampled | {"angles.samples": 4e9},
    }.items():
        time_run(keys | {"solver.device": "gpu"}, 1)  # fills the driver's cache
        cpu, gpu, auto = (time_run(keys | {"solver.device": d}, 3) for d in ("cpu", "gpu", "auto"))
        print(
            f"| {name} | {cpu:.3g} | {gpu:.3g} | {auto:.3g} | {auto / min(cpu, gpu):.2f} |",
            flush=True,
        )


def threads():
    one, many = (
        time_run(maps(256) | {"solver.device": "cpu", "solver.threads": n}, 3) for n in (1, CORES)
    )
    print(f"| Whole process | {one:.3g} s | {many:.3g} s | {one / many:.1f}× |")
    work, times = WORKLOADS["scan"], []
    for count in (1, CORES):
        os.environ["OMP_NUM_THREADS"] = str(count)
        times.append(next(engine("cpu", work.grid(), work, [work.tolerance])).seconds)
    print(f"| Engine | {times[0]:.3g} s | {times[1]:.3g} s | {times[0] / times[1]:.1f}× |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_cube("a.cube", well(78), np.zeros(3), SPACING * np.eye(3), digits=6)
        for benchmark in (script, devices, threads):
            if benchmark.__name__ in sys.argv:
                benchmark()
