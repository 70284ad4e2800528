"""The cases of the benchmark, their points, and direct sums at those."""

from dataclasses import dataclass, replace

import numpy as np

CUBIC = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
HEXAGONAL = ((1, 0, 0), (-0.5, 0.75**0.5, 0), (0.2, 0.1, 0.9))


@dataclass(frozen=True)
class Workload:
    shape: tuple = (78, 78, 78)
    energies: int = 256
    thetas: int = 181
    phis: int = 360
    kind: str = "maps"
    samples: int = 0
    beam: tuple = (0, 0, 1)
    steps: tuple = CUBIC
    is_complex: bool = False
    tolerance: float = 1e-6

    @property
    def is_single(self):
        return self.tolerance >= 1e-5

    @property
    def direction(self):
        return np.array(self.beam) / np.linalg.norm(self.beam)

    def grid(self):
        random = np.random.default_rng(1)
        values = random.standard_normal(self.shape)
        return values + 1j * random.standard_normal(self.shape) if self.is_complex else values


SIZES = {
    "scan": Workload(),
    "256": Workload((256,) * 3, 16, 721, 1440),
    "512": Workload((512,) * 3, 16, 721, 1440),
}
WORKLOADS = {
    "map": Workload(energies=1),
    **SIZES,
    **{f"{name}-1e-5": replace(work, tolerance=1e-5) for name, work in SIZES.items()},
    **{f"{name}-1e-10": replace(work, tolerance=1e-10) for name, work in SIZES.items()},
    "oblique": Workload(beam=(1, 2, 3)),
    "skewed": Workload(steps=HEXAGONAL),
    "monte-carlo": Workload(kind="monte-carlo", samples=10**8 // 256),
    "average": Workload(energies=200, kind="average"),
    "odd-complex": Workload((61, 97, 83), 90, 143, 217, is_complex=True, tolerance=1e-8),
    "odd-oblique": Workload((131, 45, 110), 24, 300, 500, beam=(2, -1, 1), tolerance=1e-4),
}


def ring_points(rings):
    """Even azimuths on rings about z, each given as its height, its radius and its count."""
    parts = []
    for along, radius, count in rings:
        phi = 2 * np.pi * (np.arange(count) + 0.5) / count
        parts.append([radius * np.cos(phi), radius * np.sin(phi), np.full(count, along)])
    return np.concatenate(parts, axis=1)


def phases(xp, work):
    """The products of each q on the Ewald spheres with the three steps."""
    steps = np.array(work.steps, float)
    k = np.pi / 2 / np.linalg.norm(steps, axis=1).max() * xp.arange(1, work.energies + 1)
    k = k[:, None, None] / work.energies
    if work.samples:
        random = xp.random.default_rng(2)
        cosine = 2 * random.random((work.energies, work.samples, 1)) - 1
        phi = 2 * xp.pi * random.random(cosine.shape)
    else:
        cosine = xp.cos(xp.linspace(0, xp.pi, work.thetas))[None, :, None]
        phi = 2 * xp.pi * xp.arange(work.phis) / work.phis
    along, radius = k * (cosine - 1), k * xp.sqrt(1 - cosine**2)
    z = work.direction
    x, y = (np.eye(3)[i] - z[i] * (z + np.eye(3)[2]) / (1 + z[2]) for i in (0, 1))
    return [
        (along * (z @ s) + radius * ((x @ s) * xp.cos(phi) + (y @ s) * xp.sin(phi))).ravel()
        for s in steps
    ]


def direct_sum(grid, phases):
    """The sum over the grid at the columns of `phases`, about the middle node."""
    x, y, z = (
        np.exp(-1j * np.outer(np.arange(n) - n // 2, np.asarray(part, float)))
        for n, part in zip(grid.shape, phases, strict=True)
    )
    real, imag = z.real.copy(), z.imag.copy()
    planes = [(y * (plane @ real + 1j * (plane @ imag))).sum(0) for plane in grid]
    return (x * np.array(planes)).sum(0)


def relative_error(values, exact):
    return float(np.linalg.norm(values - exact) / np.linalg.norm(exact))
