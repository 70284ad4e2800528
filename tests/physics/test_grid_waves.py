"""The eikonal and Lippmann–Schwinger on grids, and the choice among the methods."""

from pathlib import Path

import numpy as np
import pytest
from support import (
    BARE,
    REFERENCE,
    WATER,
    amplitudes,
    assert_identical,
    command,
    gaussian_cube,
    listed,
    nodes,
    read,
    run,
    write_config,
    write_cube,
)
from support.potentials import CASES, exact_errors, keys_for, reference

SOLVE = {"solver.method": "lippmann-schwinger"}
NITROGEN = REFERENCE / "molecules/n2_m6.cube.gz"
GAS = {"target.quantity": "density", "beam.orientation": "average", "angles.minimum": "1 deg"}


def as_cube(case):
    depth = reference("gaussian", case, "sigma")[0]["V0"]
    removed = {key: None for key in keys_for("gaussian", case) if not key.startswith("beam")}
    return removed | BARE | {"target.file": gaussian_cube("well.cube", depth, 1.5, 48, 0.3)}


def integrals(result):
    return np.r_[result["sigma_elastic"], result["sigma_momentum_transfer"]]


@pytest.mark.parametrize("case", CASES)
def test_gaussian_cubes(case, device):
    keys = as_cube(case) | {"solver.device": device}
    errors = exact_errors("gaussian", case, keys | SOLVE | {"solver.accuracy": 1e-6})
    assert max(errors[0].max(), errors[1].max()) < 1e-6
    off, _, result = exact_errors("gaussian", case, keys | {"solver.method": None})
    assert (off < np.minimum(0.01, result["method_error"])).all()
    solved = result["method"] == "lippmann-schwinger"
    assert (off < result["sigma_elastic_errors"] / result["sigma_elastic"])[solved].all()


@pytest.mark.parametrize(
    ("name", "case", "on_grid", "accuracy"),
    [
        ("woods_saxon", "strong", False, 1e-5),
        ("woods_saxon", "medium", True, 1e-3),
        ("static_hydrogen", "medium", False, 1e-3),
        ("square_well", "strong", False, 1e-3),
    ],
)
def test_formulas(name, case, on_grid, accuracy, device):
    keys = (
        keys_for(name, case, on_grid)
        | SOLVE
        | {"solver.accuracy": accuracy, "solver.device": device}
    )
    errors = exact_errors(name, case, keys)
    assert max(errors[0].max(), errors[1].max()) < accuracy


def test_a_carbon_atom(device):
    Path("atom.xyz").write_text("1\n\nC 0.1 0.2 0.3\n")
    keys = {"target.file": "atom.xyz", "beam.energy": "14 eV, 120 eV", "output.amplitudes": "true"}
    keys |= {"solver.accuracy": 1e-3, "solver.device": device}
    exact = amplitudes(run(keys | {"solver.method": "partial-waves"}))
    solved = amplitudes(run(keys | SOLVE))
    assert (abs(solved - exact).max(1) < 1e-3 * abs(exact).max(1)).all()


def test_the_eikonal_of_a_shifted_well_on_skewed_axes(device):
    rows = reference("gaussian", "strong", "eikonal")
    degrees = sorted({row["theta_deg"] for row in rows})
    steps = 0.3 * np.array([[1, 0.1, 0], [0, 1, 0.15], [-0.1, 0, 0.9]])
    origin = -np.array([27, 26, 29]) @ steps
    squares = ((nodes((55, 54, 60), origin, steps) - [0.4, -0.3, 0.2]) ** 2).sum(-1)
    write_cube("skewed.cube", -2 * np.exp(-squares / 2.25), origin, steps)
    keys = keys_for("gaussian", "strong") | as_cube("strong") | {"target.file": "skewed.cube"}
    keys |= {
        "solver.method": "eikonal",
        "solver.accuracy": 1e-5,
        "solver.device": device,
        "angles.theta": listed(degrees, "deg"),
    }
    exact = np.array([row["eik_re"] ** 2 + row["eik_im"] ** 2 for row in rows]).reshape(3, -1)
    for beam in ({"beam.direction": "1 2 -3"}, {"beam.orientation": "average"}):
        result = run(keys | beam)
        found = result["dsigma_domega"].reshape(3, len(degrees), -1)
        assert (abs(found - exact[..., None]).max((1, 2)) < 2e-5 * exact.max(1)).all()
        sigma = [row["sigma_tot"] for row in rows[:: len(degrees)]]
        np.testing.assert_allclose(result["sigma_elastic"], sigma, rtol=1e-5)


def lumps(name, turn, steps):
    """Three unequal wells, one of them absorbing, on a grid that does not turn with them."""
    origin = -22 * steps.sum(0)
    r = nodes((45, 45, 45), origin, steps) @ turn
    wells = [(-1.5, [0.8, 0, 0.3]), (0.7, [-0.5, 0.9, 0]), (-0.9 - 0.4j, [0, -0.6, -0.8])]
    values = sum(depth * np.exp(-((r - centre) ** 2).sum(-1)) for depth, centre in wells)
    if name.endswith(".npy"):
        np.save(name, values)
        return {"target.file": name, "grid.spacing": f"{steps[0, 0]} bohr"}
    return {"target.file": write_cube(name, values.real, origin, steps)}


def test_reciprocity_and_rotation_without_symmetry(device):
    keys = BARE | SOLVE | {"solver.accuracy": 1e-5, "solver.device": device, "beam.energy": "30 eV"}
    keys |= {"output.amplitudes": "true", "angles.phi": "0 deg"}
    # From +z to 50° towards +x, and back along the same two lines.
    out = np.array([np.sin(np.radians(50)), 0, np.cos(np.radians(50))])
    target = lumps("lumps.npy", np.eye(3), 0.27 * np.eye(3))
    there = run(keys | target | {"angles.theta": "50 deg"})
    reverse = {"beam.direction": " ".join(map(str, -out)), "angles.phi": "180 deg"}
    back = run(keys | target | reverse | {"angles.theta": "50 deg"})
    assert amplitudes(back) == pytest.approx(amplitudes(there), rel=1e-5)

    turn = np.linalg.qr(np.random.default_rng(0).standard_normal((3, 3)))[0]
    turn *= np.linalg.det(turn)
    keys |= {"angles.theta": "0 deg, 180 deg"}
    plain = run(keys | lumps("plain.cube", np.eye(3), 0.27 * np.eye(3)))
    skewed = 0.28 * np.array([[1, 0.1, 0], [0, 1, 0.2], [0.1, 0, 1]])
    beam = {"beam.direction": " ".join(map(str, turn[:, 2]))}
    turned = run(keys | lumps("turned.cube", turn, skewed) | beam)
    np.testing.assert_allclose(amplitudes(turned), amplitudes(plain), rtol=1e-5)
    np.testing.assert_allclose(integrals(turned), integrals(plain), rtol=1e-5)
    extinction = 4 * np.pi / plain["wavenumber"] * plain["amplitude_imag"][0, 0]
    assert plain["sigma_elastic"] == pytest.approx(extinction, rel=1e-5)


def test_the_average_of_a_shifted_well(device):
    keys = keys_for("gaussian", "strong") | {"beam.orientation": "average", "solver.method": None}
    keys |= {"target.formula": "V0 * exp(-((x - 1)^2 + y^2 + z^2) / a^2)", "solver.device": device}
    rows = reference("gaussian", "strong", "sigma")
    exact = [row[name] for name in ("exact_el", "exact_mt") for row in rows]
    np.testing.assert_allclose(integrals(run(keys)), exact, rtol=0.01)


def test_a_formula_that_is_half_spherical(device):
    keys = keys_for("woods_saxon", "strong") | {"solver.method": None, "solver.device": device}
    keys["target.formula_imag"] = keys_for("woods_saxon", "strong", True)["target.formula_imag"]
    assert exact_errors("woods_saxon", "strong", keys)[0].max() < 0.01


@pytest.mark.parametrize("cube", [WATER, NITROGEN])
def test_two_methods_agree_on_a_molecule(cube, device):
    keys = GAS | {"target.file": cube, "beam.energy": "300 eV", "solver.device": device}
    solved, atoms = run(keys | SOLVE), run(keys | {"solver.method": "partial-waves"})
    np.testing.assert_allclose(integrals(solved), integrals(atoms), rtol=0.02)


def test_the_method_error_covers_the_bonding_that_partial_waves_miss(device):
    keys = GAS | {"target.file": WATER, "beam.energy": "900 eV", "solver.device": device}
    solved, atoms = run(keys | SOLVE), run(keys | {"solver.method": "partial-waves"})
    np.testing.assert_allclose(integrals(atoms), integrals(solved), rtol=atoms["method_error"][0])


def test_an_optical_potential_conserves_flux(device):
    keys = {"target.file": NITROGEN, "target.quantity": "density", "solver.device": device}
    keys |= {"interaction.polarisability": "1.74 angstrom^3", "interaction.absorption_gap": "8 eV"}
    keys |= {"beam.direction": "1 1 1", "angles.theta": "0 deg", "output.amplitudes": "true"}
    result = run(keys | {"beam.energy": "100 eV, 1 keV", "solver.method": None})
    extinction = 4 * np.pi / result["wavenumber"] * result["amplitude_imag"][:, 0, 0]
    total = result["sigma_elastic"] + result["sigma_absorption"]
    np.testing.assert_allclose(total, extinction, rtol=0.015)


def test_two_methods_agree_on_what_a_molecule_absorbs():
    keys = GAS | {
        "target.file": WATER,
        "interaction.absorption_gap": "7.4 eV",
        "beam.energy": "500 eV",
    }
    solved, atoms = run(keys | SOLVE), run(keys | {"solver.method": "partial-waves"})
    for name in ("sigma_elastic", "sigma_momentum_transfer", "sigma_absorption"):
        assert atoms[name] == pytest.approx(solved[name], rel=0.02)


def assert_errors_hold(keys, methods):
    exact = run(keys | SOLVE)
    for method in methods:
        result = run(keys | {"solver.method": method})
        off = abs(integrals(result) / integrals(exact) - 1).reshape(2, -1)
        assert (np.minimum(off, 1) < result["method_error"] + exact["method_error"]).all(), method


@pytest.mark.parametrize("beam", ["0 0 1", "1 2 3"])
def test_the_method_error_of_a_fixed_molecule(beam):
    keys = GAS | {"target.file": NITROGEN, "beam.orientation": "fixed", "beam.direction": beam}
    assert_errors_hold(keys | {"beam.energy": "300 eV, 1 keV, 3 keV"}, ["partial-waves", "born"])


@pytest.mark.parametrize("depth", [-1, -0.05, 0.3])
def test_the_method_error_of_two_wells_in_line(depth):
    keys = {"target.formula": f"{depth} * exp(-x^2 - y^2) * (exp(-(z - 5)^2) + exp(-(z + 5)^2))"}
    keys |= {"target.unit": "hartree", "target.length_unit": "bohr", "solver.accuracy": 1e-3}
    assert_errors_hold(keys | {"beam.energy": "50 eV, 300 eV, 2 keV"}, ["eikonal", "born"])


def test_check_counts_no_memory_for_a_solve_that_is_only_in_reserve():
    keys = GAS | {"target.file": NITROGEN, "beam.energy": "3 keV", "solver.method": None}
    assert " MB at the peak" in command("check", write_config(keys)).stdout


def test_check_names_the_methods():
    keys = GAS | {"target.file": WATER, "beam.energy": "50 eV, 5 keV", "solver.method": None}
    assert "lippmann-schwinger, then partial-waves" in command("check", write_config(keys)).stdout


def test_shards_choose_and_compute_as_a_whole_run_does():
    Path("water.xyz").write_text("3\n\nO 0 0 0.117\nH 0 0.757 -0.469\nH 0 -0.757 -0.469\n")
    whole = run(
        {"target.file": "water.xyz", "solver.method": None, "beam.energy": "50 eV, 20 keV, 90 keV"}
    )
    assert set(whole["method"]) == {"lippmann-schwinger", "partial-waves"}
    for index in range(2):
        command("run", "job.ini", "--shard", f"{index}/2", "--overwrite")
    command("merge", *Path().glob("job.part-*"), "--output", "merged.h5")
    assert_identical(whole, read("merged.h5"))
