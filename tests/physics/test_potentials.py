import numpy as np
import pytest
from support import (
    BARE,
    HARTREE,
    YUKAWA,
    amplitudes,
    command,
    gaussian_cube,
    listed,
    nodes,
    run,
    write_config,
    write_cube,
)
from support.potentials import CASES, SHAPES, keys_for, reference

INTEGRALS = {
    "sigma_elastic": "born_el",
    "sigma_momentum_transfer": "born_mt",
    "sigma_absorption": "born_abs",
}
AMPLITUDES = {
    "angles.theta": listed([0, 10, 30, 60, 90, 135, 180], "deg"),
    "output.amplitudes": "true",
}


def assert_matches_reference(result, name, case):
    for dataset, column in INTEGRALS.items():
        exact = [row[column] for row in reference(name, case, "sigma")]
        np.testing.assert_allclose(result[dataset], exact, rtol=1e-6)
    exact = [row["born_re"] + 1j * row["born_im"] for row in reference(name, case, "amplitude")]
    exact = np.reshape(exact, (3, -1, 1))
    assert (abs(amplitudes(result) - exact) < 1e-6 * abs(exact).max(1, keepdims=True)).all()


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("name", SHAPES)
def test_formulas_give_every_reference_value(name, case):
    assert_matches_reference(run(keys_for(name, case) | AMPLITUDES), name, case)


def test_a_gaussian_cube_gives_them_too_and_does_not_alias_past_nyquist(device):
    cube = BARE | {
        "target.file": gaussian_cube("well.cube", points=60, spacing=0.25),
        "beam.kinematics": "nonrelativistic",
        "solver.device": device,
    }
    result = run(cube | AMPLITUDES | {"beam.wavenumber": listed([0.5, 1.5, 4], "1/bohr")})
    assert_matches_reference(result, "gaussian", "medium")

    k = np.array([np.pi, 2 * np.pi, 100]) / 0.25
    exact = np.pi**2 * 0.3**2 * 1.5**4 / (2 * k**2)
    for orientation in ("fixed", "average"):
        result = run(
            cube | {"beam.wavenumber": listed(k, "1/bohr"), "beam.orientation": orientation}
        )
        np.testing.assert_allclose(result["sigma_elastic"], exact, rtol=1e-6)
        np.testing.assert_allclose(
            result["sigma_momentum_transfer"], exact / (1.5 * k) ** 2, rtol=1e-6
        )
        assert np.isnan(result["dsigma_domega"][:, -1]).all()


@pytest.mark.parametrize("tolerance", [1e-3, 1e-7, 1e-12])
def test_a_skewed_cube_meets_the_tolerance_against_the_direct_sum(device, tolerance):
    values = np.random.default_rng(0).standard_normal((11, 14, 9))
    origin, steps = np.array([-1, 2, 0.5]), [[0.3, 0.1, 0], [-0.05, 0.25, 0.05], [0, 0.1, -0.35]]
    theta, phi = np.radians([0, 20, 75, 140, 180])[:, None], np.radians([0, 100, 215])
    keys = BARE | {
        "target.file": write_cube("noise.cube", values, origin, steps, digits=17),
        "beam.wavenumber": "4 1/bohr",
        "beam.kinematics": "nonrelativistic",
        "beam.direction": "0 3 4",
        "angles.theta": listed(theta[:, 0], "rad"),
        "angles.phi": listed(phi, "rad"),
        "output.amplitudes": "true",
        "solver.tolerance": tolerance,
        "solver.device": device,
    }
    found = amplitudes(run(keys, status=3))[0]  # noise has no trustworthy integral
    frame = np.array([[1, 0, 0], [0, 0.8, -0.6], [0, 0.6, 0.8]])
    parts = np.broadcast_arrays(
        np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta) - 1
    )
    q = 4 * np.stack(parts, -1) @ frame
    phases = np.exp(-1j * q @ nodes(values.shape, origin, steps).reshape(-1, 3).T)
    exact = -phases @ values.ravel() * abs(np.linalg.det(steps)) / (2 * np.pi)
    assert np.linalg.norm(found - exact) < tolerance * np.linalg.norm(exact)


@pytest.mark.parametrize(
    ("particle", "mass", "charge"),
    [
        ({}, 1, -1),
        ({"beam.particle": "positron"}, 1, 1),
        ({"beam.particle": "custom", "beam.mass": "206.768 me", "beam.charge": 2}, 206.768, 2),
    ],
)
def test_particles_are_relativistic_from_1_ev_to_1_mev(particle, mass, charge):
    keys = {
        "target.quantity": "electrostatic-potential",
        "target.unit": "V",
        "beam.energy": "log(1 eV, 1 MeV, 7)",
    }
    result = run(YUKAWA | keys | particle | AMPLITUDES)
    c, energy = 137.035999084, result["energy"] / HARTREE
    k = np.sqrt(energy * (energy + 2 * mass * c**2)) / c
    forward = 2 * 0.4 / HARTREE * charge * (mass + energy / c**2)
    np.testing.assert_allclose(result["wavenumber"], k, rtol=1e-12)
    np.testing.assert_allclose(result["amplitude_real"][:, 0, 0], forward, rtol=1e-9)
    np.testing.assert_allclose(
        result["sigma_elastic"], 4 * np.pi * forward**2 / (1 + 4 * k**2), rtol=1e-8
    )


def test_a_square_well_is_exact_at_1_mev():
    keys = {
        "target.formula": "r < 1.7 ? V0 : 0",
        "beam.energy": "1 MeV",
        "beam.kinematics": "nonrelativistic",
    }
    result = run(YUKAWA | keys)
    x = 2 * result["wavenumber"] * 1.7
    shape = 1 - 1 / x**2 + np.sin(2 * x) / x**3 - np.sin(x) ** 2 / x**4
    np.testing.assert_allclose(
        result["sigma_elastic"], 8 * np.pi * 0.16 * 1.7**6 / x**2 * shape, rtol=1e-8
    )


@pytest.mark.parametrize("integration", ["quadrature", "monte-carlo"])
def test_a_coulomb_tail_diverges_unless_an_angle_cuts_it(integration):
    keys = YUKAWA | {
        "target.formula": "1 / r",
        "beam.energy": "1 hartree",
        "beam.kinematics": "nonrelativistic",
    }
    keys["angles.integration"] = integration
    summary = command("run", write_config(keys)).stdout
    assert "infinite" in summary
    assert "angles.minimum" in summary
    result = run(keys)
    assert result["sigma_elastic"] == result["sigma_momentum_transfer"] == np.inf
    assert result["status"] == "divergent"
    assert result["dsigma_domega"][0, 0, 0] == np.inf
    rutherford = 1 / (16 * np.sin(np.radians(result["theta"][1:]) / 2) ** 4)
    np.testing.assert_allclose(result["dsigma_domega"][0, 1:, 0], rutherford, rtol=1e-9)

    result = run(keys | {"angles.minimum": "0.01 deg"})
    sine = np.sin(np.radians(0.005))
    rtol = 1e-8 if integration == "quadrature" else 5e-3
    np.testing.assert_allclose(result["sigma_elastic"], np.pi / 4 * (sine**-2 - 1), rtol=rtol)
    np.testing.assert_allclose(result["sigma_momentum_transfer"], -np.pi * np.log(sine), rtol=rtol)


def test_an_inverse_square_tail_has_only_a_momentum_transfer_cross_section():
    result = run(
        YUKAWA
        | {
            "target.formula": "1 / r^2",
            "beam.energy": "2 hartree",
            "beam.kinematics": "nonrelativistic",
        }
    )
    assert result["sigma_elastic"] == np.inf
    np.testing.assert_allclose(result["sigma_momentum_transfer"], np.pi**3 / 2, rtol=1e-8)


def test_a_spherical_part_and_a_gridded_one_add_up(device):
    keys = keys_for("gaussian", "medium") | AMPLITUDES | {"solver.device": device}
    whole = run(keys | {"target.formula_imag": "-0.1 * exp(-r^2)"})
    mixed = run(
        keys
        | {
            "target.formula_imag": "-0.1 * exp(-x^2 - y^2 - z^2)",
            "grid.points": 50,
            "grid.spacing": "0.2 bohr",
        }
    )
    np.testing.assert_allclose(amplitudes(mixed) - amplitudes(whole), 0, atol=1e-8)
    for name in INTEGRALS:
        np.testing.assert_allclose(mixed[name], whole[name], rtol=1e-7)


@pytest.mark.parametrize("tolerance", [1e-3, 1e-4, 1e-8])
@pytest.mark.parametrize("beam", ["0 0 1", "1 -2 2"])
def test_a_long_scan_equals_its_energies_one_by_one(device, beam, tolerance):
    """The scan goes through a table of rings, and from 1e-5 up a GPU works in single precision."""
    gaussian_cube("well.cube")
    keys = BARE | {"target.file": "well.cube", "beam.direction": beam, "output.amplitudes": "true"}
    keys |= {"angles.theta": "linear(0 deg, 180 deg, 91)", "solver.device": device}
    scan = run(keys | {"beam.energy": "linear(1 eV, 300 eV, 300)", "solver.tolerance": tolerance})
    for energy in (1, 37, 150, 300):
        alone = run(keys | {"beam.energy": f"{energy} eV", "solver.tolerance": 1e-12})
        found, exact = amplitudes(scan)[energy - 1], amplitudes(alone)[0]
        np.testing.assert_allclose(found, exact, rtol=0, atol=tolerance * np.nanmax(abs(exact)))
        apart = abs(scan["dsigma_domega"][energy - 1] - alone["dsigma_domega"][0])
        assert not (apart > scan["dsigma_domega_errors"][energy - 1]).any()
    assert np.isnan(exact).any()
