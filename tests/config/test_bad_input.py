"""Each mistake gets status 2 and a message with its place, its cause and the remedy."""

import gzip
import os
import re
import resource
import subprocess
from pathlib import Path

import pytest
from support import (
    BARE,
    BUILD,
    EXAMPLES,
    REFERENCE,
    ROOT,
    WATER,
    YUKAWA,
    assert_identical,
    command,
    gaussian_cube,
    read,
    refusal,
    run,
    write_config,
)

CUBE = BARE | {"target.file": "well.cube", "beam.energy": "100 eV"}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"beam.enrgy": "1 keV"}, ["job.ini:10", "did you mean 'beam.energy'"]),
        ({"solver.energy": "1 keV"}, ["did you mean 'beam.energy'"]),
        ({"beam.energy": "1000"}, ["job.ini:9", "beam.energy", "keV"]),
        ({"beam.energy": "1 bohr"}, ["beam.energy", "eV"]),
        ({"beam.energy": "-1 eV"}, ["above zero"]),
        ({"beam.energy": "1,5 keV"}, ["beam.energy", "decimals with a point"]),
        ({"beam.energy": None}, ["beam.energy is missing"]),
        ({"beam.wavelength": "1 pm"}, ["keep one of them"]),
        ({"beam.direction": "0 0 0"}, ["not all zero"]),
        ({"beam.particle": "custom"}, ["beam.mass is missing"]),
        ({"beam.orientation": "random"}, ["fixed, average"]),
        ({"angles.theta": "200 deg"}, ["180 deg"]),
        ({"angles.samples": "-1"}, ["angles.samples"]),
        ({"target.unit": None}, ["target.unit is missing"]),
        ({"target.length_unit": None}, ["target.length_unit is missing"]),
        ({"target.formula": "exp(-r / b)"}, ["target.formula", "parameters"]),
        ({"target.formula": "1,5 * exp(-r)"}, ["target.formula", "comma"]),
        ({"target.formula": "sqrt(1 - r)"}, ["target.formula", "finite"]),
        ({"target.formula": "r"}, ["target.formula", "fall"]),
        ({"target.formula": "x"}, ["target.formula", "fall"]),
        ({"sweep.beam.orientation": "fixed, average"}, ["cannot be swept"]),
        ({"sweep.parameters.b": "1, 2"}, ["no formula uses"]),
        ({"solver.device": "gpu:99"}, ["GPU", "auto or cpu"]),
        ({"output.file": "nowhere/out.h5"}, ["nowhere", "writable"]),
    ],
)
def test_mistakes_in_a_config(keys, words):
    message = refusal(YUKAWA | keys)
    assert all(word in message for word in words), message


def test_a_repeated_key_names_both_lines():
    config = write_config(YUKAWA | {"solver.method": None})
    config.write_text(config.read_text() + "energy = 2 keV\n")
    message = command("run", config, status=2).stderr
    assert "job.ini:10" in message
    assert "job.ini:9" in message


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], ["well.cube:", "truncated"]),
        (lambda text: text[:-5], ["well.cube:582", "truncated"]),
        (lambda text: text[:60], ["truncated"]),
        (lambda text: "", ["well.cube:1", "empty"]),
        (lambda text: text + "1.0\n", ["well.cube:583", "more after"]),
        (lambda text: text[:-19] + "NaN\n", ["well.cube:582", "NaN"]),
        (lambda text: text[:-19] + "*****\n", ["well.cube:582", "not a number"]),
        (lambda text: text.replace("   24 ", " 1000 "), ["far more than the file can hold"]),
        (lambda text: text.replace("   24 ", "90000 "), ["at most 2e+09"]),
        (lambda text: text.replace("   24 ", "  -24 "), ["well.cube:4", "target.length_unit"]),
    ],
)
def test_damaged_cubes(damage, words):
    cube = Path(gaussian_cube("well.cube"))
    cube.write_text(damage(cube.read_text()))
    message = refusal(CUBE)
    assert all(word in message for word in words), message


def test_a_truncated_gzip_file():
    Path("cut.cube.gz").write_bytes(WATER.read_bytes()[:-20000])
    keys = {"target.file": "cut.cube.gz", "target.quantity": "density", "beam.energy": "1 keV"}
    assert "truncated" in refusal(keys)


def test_a_density_that_contradicts_its_atoms_and_charge():
    keys = {"target.file": WATER, "target.quantity": "density", "beam.energy": "1 keV"}
    message = refusal(keys | {"target.charge": -1})
    assert "call for 11" in message
    assert "target.charge = 0" in message
    assert "quantity = density" in refusal(keys | {"target.quantity": None})


def test_too_little_memory_is_found_before_it_is_asked_for():
    keys = {"target.formula": "exp(-x^2-y^2-z^2)", "grid.points": 900, "grid.spacing": "0.1 bohr"}
    reply = command(
        "run",
        write_config(YUKAWA | keys),
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
    )
    assert "GB of memory" in reply.stderr
    assert "fewer points" in reply.stderr


def test_a_gpu_that_is_demanded_is_never_replaced():
    keys = YUKAWA | {"solver.device": "gpu"}
    reply = command(
        "run", write_config(keys), status=2, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    )
    assert "asks for a GPU" in reply.stderr


def test_a_config_as_people_type_it_gives_the_clean_result():
    clean = run(YUKAWA | {"solver.method": None})
    Path("wörk.ini").write_bytes(
        "\ufeff; a well\r\n[Target]\r\n\tFormula = 'V0 * exp(-r / a) / r'  # screened\r\n"
        'unit=Hartree\r\nlength-unit = "bohr"\r\n\r\n[parameters]\r\nV0 = -4e-1\r\na = 1.\r\n'
        "[ beam ]\r\nenergy = 100eV,1  keV ; two of them".encode()
    )
    command("run", "wörk.ini")
    assert_identical(read("wörk.h5"), clean)


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("-", "\u2212"),
        lambda text: re.sub("= (.*)", '= "\\1"', text),
        lambda text: re.sub("= (.*)", "= \u201c\\1\u201d", text),
        lambda text: re.sub("(?m)^[^=\n]*", lambda key: key[0].swapcase(), text),
    ],
)
def test_a_config_from_another_editor_gives_the_clean_result(retype):
    keys = YUKAWA | {
        "beam.direction": "(0, 0, -1)",
        "sweep.beam.kinematics": "relativistic, nonrelativistic",
    }
    clean = run(keys | {"sweep.angles.maximum": "linear(1 rad, 2 rad, 2)"})
    Path("other.ini").write_bytes(retype(Path("job.ini").read_text()).encode())
    command("run", "other.ini")
    assert_identical(read("other.h5"), clean)


def test_parameters_that_differ_in_letter_case_stay_apart():
    keys = YUKAWA | {"target.formula": "V0 * exp(-r / a) / r + 0 * A"}
    assert "'A' is not known" in refusal(keys)
    assert_identical(run(keys | {"parameters.A": 5}), run(YUKAWA))


@pytest.mark.parametrize("name", ["clean.cube", "clean.dx", "end_plane.xsf", "CHGCAR_clean"])
def test_carriage_returns_alone_end_lines_too(name):
    clean = REFERENCE / "quirks" / name
    Path(name).write_bytes(clean.read_bytes().replace(b"\n", b"\r"))
    assert command("inspect", name, "--json").stdout == command("inspect", clean, "--json").stdout


@pytest.mark.parametrize("key", ["target.file", "sweep.target.file", "output.file"])
def test_a_name_that_is_too_long(key):
    gaussian_cube("well.cube")
    assert "too long" in refusal(CUBE | {key: 300 * "a"})


def test_a_cube_as_programs_write_it_gives_the_clean_result():
    text = Path(gaussian_cube("well.cube")).read_text()
    clean = run(CUBE)
    typed = "\ufeff" + text.replace("E", "D").replace(" -", "-").replace("\n", " \r\n")
    Path("well.cube").write_bytes(gzip.compress(typed.encode()))
    assert_identical(run(CUBE), clean)


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.ini")), ids=lambda path: path.stem)
def test_every_example_runs(example):
    assert "Memory" in command("check", example).stdout
    command("run", example, "--output.file", "out.h5")
    result = read("out.h5")
    assert (result["status"] == "done").all()
    assert (result["sigma_elastic_errors"] < 0.01 * result["sigma_elastic"]).all()


def test_the_reference_page_lists_the_schema():
    table = subprocess.check_output([BUILD / "bin/scatterborn_config_table"], text=True)
    assert table in (ROOT / "docs/config.md").read_text()
    assert "--solver.withhold_above" in command("run", "--help").stdout
