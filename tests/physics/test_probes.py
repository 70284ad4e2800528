"""X-rays, neutrons, protons, recoil, block models and lists of atoms."""

import csv

import numpy as np
import pytest
import scatterborn
from support import (
    HARTREE,
    REFERENCE,
    WATER,
    YUKAWA,
    command,
    listed,
    nodes,
    refusal,
    run,
    table,
    write_config,
)
from support.grids import BOHR, write_xyz
from support.molecules import cube_of

C = 137.035999084
FM = 1e-5 / BOHR
AVERAGE = {"beam.orientation": "average"}
X_RAYS = AVERAGE | {"beam.particle": "x-ray", "beam.wavenumber": "5 1/bohr"}
NEUTRONS = {"beam.particle": "neutron", "beam.wavelength": "1.8 angstrom"}


def thomson(q, k):
    return (1 + (1 - q**2 / (2 * k**2)) ** 2) / 2 / C**4


@pytest.mark.parametrize("name", ["h2o_m6", "n2_m6", "c6h6_m6", "h2o_m6_esp"])
def test_x_ray_form_factors_match_the_wavefunctions(name, device):
    rows = table(REFERENCE / f"molecules/{name.split('_')[0]}_formfactor.csv")
    q, exact = np.array([(r["q_per_bohr"], r["xray_F2"]) for r in rows if r["q_per_bohr"] <= 8]).T
    quantity = "electrostatic-potential" if "esp" in name else "density"
    keys = {"target.file": cube_of(name), "target.quantity": quantity, "solver.device": device}
    result = run(X_RAYS | keys | {"angles.q": listed(q, "1/bohr")})
    np.testing.assert_allclose(result["dsigma_domega"][0] / thomson(q, 5), exact, rtol=6e-3)
    np.testing.assert_allclose(result["energy"], 5 * C * HARTREE)


@pytest.mark.parametrize("integration", ["quadrature", "monte-carlo"])
@pytest.mark.parametrize("orientation", ["fixed", "average"])
def test_x_ray_integrals_carry_the_polarisation(integration, orientation, device):
    keys = {
        "target.formula": "exp(-x^2 - y^2 - z^2)",
        "target.quantity": "density",
        "target.unit": "e/bohr^3",
        "target.length_unit": "bohr",
        "beam.wavenumber": "0.001 1/bohr, 1 1/bohr",
        "beam.orientation": orientation,
        "angles.integration": integration,
        "solver.accuracy": 1e-5,
        "solver.device": device,
    }
    result = run(X_RAYS | keys)
    cosines, weights = np.polynomial.legendre.leggauss(40)
    q = np.sqrt(2 - 2 * cosines)
    exact = 2 * np.pi**4 * np.array([4 / 3 / C**4, weights @ (thomson(q, 1) * np.exp(-(q**2) / 2))])
    np.testing.assert_allclose(result["sigma_elastic"], exact, rtol=1e-5)


def test_every_element_shows_x_rays_all_its_electrons():
    for z in range(1, 104):
        write_xyz(f"{z}.xyz", [(z, [1, 2, 3])])
    result = run(X_RAYS | {"sweep.target.file": "*.xyz", "angles.q": "0 1/bohr, 6 1/bohr"})
    factors = np.sqrt(result["dsigma_domega"][:, 0] / thomson(np.array([0, 6]), 5))
    np.testing.assert_allclose(factors[:, 0], np.arange(1, 104), rtol=1e-6)
    assert (np.diff(factors[:, 1]) > 0).all()


def sphere_intensity(q, radius, contrast):
    x = q * radius
    return (4 * np.pi * contrast * (np.sin(x) - x * np.cos(x)) / q**3) ** 2


def test_a_uniform_sphere_has_its_closed_form_for_neutrons():
    q = np.array([0.01, 0.1, 0.3, 2])
    keys = {
        "target.formula": "r < 30 ? 6.35 : 0",
        "target.formula_imag": "r < 30 ? -0.01 : 0",
        "target.quantity": "scattering-length-density",
        "target.unit": "1e-6/angstrom^2",
        "target.length_unit": "angstrom",
        "angles.q": listed(q, "1/angstrom"),
    }
    result = run(NEUTRONS | keys)
    contrast, k = abs(6.35e-6 + 1e-8j), 2 * np.pi / 1.8
    found = BOHR**2 * result["dsigma_domega"][0, :, 0]
    np.testing.assert_allclose(found, sphere_intensity(q, 30, contrast), rtol=1e-7)
    x = 60 * k
    shape = 1 - 1 / x**2 + np.sin(2 * x) / x**3 - np.sin(x) ** 2 / x**4
    exact = 8 * np.pi**3 * contrast**2 * 30**4 / k**2 * shape
    np.testing.assert_allclose(BOHR**2 * result["sigma_elastic"], exact, rtol=1e-7)
    exact = 4 * np.pi / k * 1e-8 * 4 / 3 * np.pi * 30**3
    np.testing.assert_allclose(BOHR**2 * result["sigma_absorption"], exact, rtol=1e-7)
    np.testing.assert_allclose(result["energy"], 0.0252482, rtol=1e-5)


@pytest.mark.parametrize("direction", ["0 0 1", "1 2 3"])
@pytest.mark.parametrize("integration", ["quadrature", "monte-carlo"])
def test_voxels_are_exact_far_beyond_the_band(direction, integration, device):
    blocks = np.zeros((5, 6, 7), bool)
    blocks[1:4, 2:, :5] = True  # a box of 6 × 4 × 7.5 bohr about (0, 1, -1.5)
    np.save("box.npy", blocks)
    cosines, weights = np.polynomial.legendre.leggauss(80)
    keys = {
        "target.file": "box.npy",
        "target.quantity": "scattering-length-density",
        "target.unit": "1/bohr^2",
        "target.samples": "voxels",
        "grid.spacing": "2 1 1.5 bohr",
        "beam.particle": "neutron",
        "beam.wavenumber": "5 1/bohr",
        "beam.direction": direction,
        "angles.theta": listed(np.arccos(cosines), "rad"),
        "angles.phi": "linear(0 deg, 357.5 deg, 144)",
        "angles.integration": integration,
        "output.amplitudes": "true",
        "solver.device": device,
    }
    result = run(keys)
    z = np.array(direction.split(), float) / np.linalg.norm(np.array(direction.split(), float))
    x, y = (np.eye(3)[i] - z[i] * (z + [0, 0, 1]) / (1 + z[2]) for i in (0, 1))
    phi, cosine = np.radians(result["phi"])[:, None], cosines[:, None, None]
    q = 5 * (np.sqrt(1 - cosine**2) * (np.cos(phi) * x + np.sin(phi) * y) + (cosine - 1) * z)
    exact = -180 * np.sinc(q * [6, 4, 7.5] / (2 * np.pi)).prod(-1) * np.exp(-1j * q @ [0, 1, -1.5])
    found = result["amplitude_real"][0] + 1j * result["amplitude_imag"][0]
    np.testing.assert_allclose(found, exact, atol=1e-6)
    sigma = 2 * np.pi * weights @ (abs(exact) ** 2).mean(1)
    assert abs(result["sigma_elastic"] - sigma) < 2 * result["sigma_elastic_errors"] < 0.01 * sigma


def test_a_sphere_of_voxels_averages_to_the_closed_form():
    np.save("ball.npy", np.linalg.norm(nodes((24,) * 3, -11.5, np.eye(3)), axis=-1) < 11.9)
    radius = 5 * (np.load("ball.npy").sum() * 3 / (4 * np.pi)) ** (1 / 3)
    q = np.array([0.005, 0.02, 0.05])
    keys = {
        "target.file": "ball.npy",
        "target.quantity": "scattering-length-density",
        "target.unit": "1e10/cm^2",
        "target.samples": "voxels",
        "grid.spacing": "5 angstrom",
        "beam.wavelength": "12 angstrom",
        "angles.q": listed(q, "1/angstrom"),
    }
    found = BOHR**2 * run(NEUTRONS | AVERAGE | keys)["dsigma_domega"][0]
    np.testing.assert_allclose(found, sphere_intensity(q, radius, 1e-6), rtol=1e-2)


@pytest.mark.parametrize("on_lattice", [False, True])
def test_many_nuclei_equal_the_direct_debye_sum(on_lattice, device):
    random = np.random.default_rng(0)
    places = nodes((10, 10, 12), 0, 4 * np.eye(3)).reshape(-1, 3)
    places += 0 if on_lattice else random.normal(0, 2, places.shape)
    kinds = random.integers(3, size=len(places))
    write_xyz("a.xyz", [(("H", "D", "C")[kind], r) for kind, r in zip(kinds, places, strict=True)])
    q = np.array([0, 0.01, 0.2, 1.57, 3.3, 3.69])
    keys = {"target.file": "a.xyz", "angles.q": listed(q, "1/bohr"), "solver.device": device}
    result = run(NEUTRONS | AVERAGE | keys)
    lengths = FM * np.array([-3.739, 6.671, 6.646])[kinds]
    distances = np.linalg.norm(places[:, None] - places, axis=-1)
    exact = [lengths @ np.sinc(s * distances / np.pi) @ lengths for s in q]
    np.testing.assert_allclose(result["dsigma_domega"][0], exact, rtol=1e-7)
    np.testing.assert_allclose(result["dsigma_domega_atomic"], lengths @ lengths, rtol=1e-9)
    x = 2 * result["wavenumber"] * distances
    exact = 4 * np.pi * lengths @ np.sinc(x / (2 * np.pi)) ** 2 @ lengths
    np.testing.assert_allclose(result["sigma_elastic"], exact, rtol=1e-7)

    fixed = run(NEUTRONS | keys)  # along z
    d = places[:, None] - places
    k = fixed["wavenumber"]
    exact = 4 * np.pi * lengths @ (np.sinc(k * distances / np.pi) * np.cos(k * d[..., 2])) @ lengths
    np.testing.assert_allclose(fixed["sigma_elastic"], exact, rtol=1e-7)


def test_many_atoms_of_several_elements_equal_the_sum_over_their_pairs(device):
    places = np.random.default_rng(1).normal(0, 6, (150, 3))
    numbers = np.resize([1, 8, 79], len(places))
    q = np.geomspace(0.01, 50, 12)
    keys = AVERAGE | {"beam.energy": "10 keV", "angles.q": listed(q, "1/bohr")}
    alone = {
        z: run(keys | {"target.file": write_xyz("a.xyz", [(z, [0, 0, 0])])}) for z in (1, 8, 79)
    }
    factors = np.sqrt([alone[z]["dsigma_domega"][0] for z in numbers]).T
    write_xyz("a.xyz", list(zip(numbers, places, strict=True)))
    result = run(keys | {"target.file": "a.xyz", "solver.device": device})
    distances = np.linalg.norm(places[:, None] - places, axis=-1)
    exact = [f @ np.sinc(s * distances / np.pi) @ f for s, f in zip(q, factors, strict=True)]
    np.testing.assert_allclose(result["dsigma_domega"][0], exact, rtol=1e-7)


def test_a_free_nucleus_recoils():
    keys = {"target.file": write_xyz("h.xyz", [(1, [0, 0, 0])]), "target.mass": "1.007825 amu"}
    result = run(NEUTRONS | keys)
    share = 1.007825 / (1.007825 + 1.008665)
    np.testing.assert_allclose(result["sigma_elastic"], 4 * np.pi * (3.739 * FM * share) ** 2, 1e-6)
    np.testing.assert_allclose(result["wavenumber"], share * 2 * np.pi * BOHR / 1.8, rtol=1e-6)


def test_protons_follow_the_invariants_of_two_body_kinematics():
    keys = {"target.quantity": "electrostatic-potential", "target.unit": "hartree/e"}
    keys |= {"beam.particle": "proton", "beam.energy": "500 MeV", "target.mass": "4000 me"}
    result = run(YUKAWA | keys)
    m, big = 1836.15267343, 4000
    s = (m + big) ** 2 + 2 * big * 500e6 / HARTREE / C**2
    k = C * np.sqrt((s - (m + big) ** 2) * (s - (m - big) ** 2) / (4 * s))
    mass = (s + m**2 - big**2) * (s - m**2 + big**2) / (4 * s**1.5)
    np.testing.assert_allclose(result["wavenumber"], k, rtol=1e-10)
    np.testing.assert_allclose(result["dsigma_domega"][0, 0], (0.8 * mass) ** 2, rtol=1e-8)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"beam.particle": "x-ray"}, "X-rays do not scatter"),
        ({"target.quantity": "density", "target.unit": "e/bohr^3"}, "only X-rays"),
        ({"target.quantity": "scattering-length-density", "target.unit": "1/nm^2"}, "for neutrons"),
        (
            NEUTRONS
            | {
                "beam.energy": None,
                "target.quantity": "electrostatic-potential",
                "target.unit": "V",
            },
            "neutral",
        ),
    ],
)
def test_a_beam_that_does_not_feel_the_target_is_refused(keys, words):
    assert words in refusal(YUKAWA | keys)


def test_the_molecular_intensity_of_two_atoms_is_a_sine():
    file = write_xyz("n2.xyz", [(7, [0, 0, 0]), (7, [0, 0, 1.1 / BOHR])])
    run(AVERAGE | {"target.file": file, "beam.energy": "40 keV"})
    command("export", "job.h5", "--format", "csv")
    with open("job.csv") as text:
        rows = [(r["s [1/angstrom]"], r["sM [1/angstrom]"]) for r in csv.DictReader(text)]
    drawn = scatterborn.plot("job.h5", "sm").axes[0].lines[0].get_data()
    for s, sm in (np.array(rows, float).T, drawn):
        assert s.max() > 25
        np.testing.assert_allclose(sm, np.sin(1.1 * s) / 1.1, atol=1e-5)


def test_one_sweep_serves_every_probe():
    keys = AVERAGE | {"target.file": WATER, "target.quantity": "density", "beam.energy": "3 keV"}
    keys |= {"angles.theta": "20 deg", "angles.minimum": "1 deg"}
    particles = ["electron", "x-ray", "neutron"]
    whole = run(keys | {"sweep.beam.particle": ", ".join(particles)})
    for index, particle in enumerate(particles):
        alone = run(keys | {"beam.particle": particle})
        np.testing.assert_array_equal(whole["dsigma_domega"][index], alone["dsigma_domega"])


def test_sampling_that_does_not_settle_gives_way_to_quadrature():
    """A crystal's intensity lies in narrow peaks, which few samples find."""
    places = 4.0 * np.indices((20, 20, 20)).reshape(3, -1).T
    keys = {"target.file": write_xyz("a.xyz", [(6, r) for r in places]), "beam.particle": "x-ray"}
    keys |= {"beam.energy": "32 keV", "angles.theta": "0 deg"}
    assert "monte-carlo" in command("check", write_config(keys)).stdout
    found, exact = run(keys), run(keys | {"angles.integration": "quadrature"})
    assert "samples" not in found
    np.testing.assert_allclose(found["sigma_elastic"], exact["sigma_elastic"], rtol=1e-12)
