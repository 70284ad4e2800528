"""What must hold for any target, on seeded random ones."""

import numpy as np
import pytest
from support import BARE, HARTREE, amplitudes, listed, nodes, run, write_cube
from support.grids import BOHR

pytestmark = pytest.mark.parametrize("seed", range(4))
THETA, PHI = np.radians([0, 7, 31, 90, 180]), np.radians([0, 50, 222])


class Case:
    """Three Gaussians on skewed axes, and a beam from any direction."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.steps = 0.5 * (np.eye(3) + random.uniform(-0.1, 0.1, (3, 3)))
        self.shape = random.integers(26, 33, 3)
        self.origin = -self.shape @ self.steps / 2
        self.beam = random.normal(size=3)
        self.energy = random.uniform(0.5, 2)
        self.values = self.field()

    def field(self):
        r = nodes(self.shape, self.origin, self.steps)
        centres = self.random.uniform(-1, 1, (3, 3))
        return sum(
            self.random.uniform(0.1, 1) * np.exp(-((r - c) ** 2).sum(-1) / 1.5) for c in centres
        )

    def run(self, device, keys=None, values=None, origin=None, steps=None):
        write_cube(
            "a.cube",
            self.values if values is None else values,
            self.origin if origin is None else origin,
            self.steps if steps is None else steps,
        )
        own = {
            "target.file": "a.cube",
            "beam.energy": f"{self.energy!r} hartree",
            "beam.direction": " ".join(map(str, self.beam)),
            "angles.theta": listed(THETA, "rad"),
            "angles.phi": listed(PHI, "rad"),
            "output.amplitudes": "true",
            "solver.device": device,
        }
        return run(BARE | own | (keys or {}))


def assert_close(found, expected):
    """To ten times the default tolerance."""
    assert np.abs(expected).max() > 0
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-7 * np.abs(expected).max())


def test_a_translation_changes_only_the_phase(seed, device):
    case = Case(seed)
    case.beam, shift = [0, 0, 1], case.random.uniform(-50, 50, 3)
    here, there = case.run(device), case.run(device, origin=case.origin + shift)
    sine, cosine = np.sin(THETA)[:, None], np.cos(THETA)[:, None]
    path = sine * (shift[0] * np.cos(PHI) + shift[1] * np.sin(PHI)) + (cosine - 1) * shift[2]
    assert_close(amplitudes(there), amplitudes(here) * np.exp(-1j * here["wavenumber"] * path))
    assert_close(there["sigma_elastic"], here["sigma_elastic"])


def test_a_rotation_leaves_the_average_alone(seed, device):
    case = Case(seed)
    turn = np.linalg.qr(case.random.normal(size=(3, 3)))[0]
    keys = {"beam.orientation": "average", "output.amplitudes": None, "angles.phi": None}
    first = case.run(device, keys)
    # Exchanging the axes too makes the quadrature meet the target from another side.
    steps = (case.steps @ turn)[[2, 0, 1]]
    second = case.run(device, keys, case.values.transpose(2, 0, 1), case.origin @ turn, steps)
    for name in ("dsigma_domega", "sigma_elastic", "sigma_momentum_transfer"):
        assert_close(second[name], first[name])


def test_born_amplitudes_are_linear_in_the_potential(seed, device):
    case = Case(seed)
    other, (a, b) = case.field(), case.random.uniform(0.5, 3, 2)
    first, second, mixed = (
        amplitudes(case.run(device, values=values))
        for values in (case.values, other, a * case.values - b * other)
    )
    assert_close(mixed, a * first - b * second)


@pytest.mark.parametrize("method", ["born", "eikonal"])
def test_a_change_of_units_changes_nothing(seed, device, method):
    case = Case(seed)
    atomic = case.run(device, {"solver.method": method})
    keys = {
        "target.unit": "eV",
        "target.length_unit": "nm",
        "beam.energy": f"{case.energy * HARTREE / 1000!r} keV",
        "angles.theta": listed(np.degrees(THETA), "deg"),
        "solver.method": method,
    }
    other = case.run(
        device, keys, HARTREE * case.values, BOHR / 10 * case.origin, BOHR / 10 * case.steps
    )
    assert_close(amplitudes(other), amplitudes(atomic))
    assert_close(other["sigma_momentum_transfer"], atomic["sigma_momentum_transfer"])
