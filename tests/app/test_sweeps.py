from pathlib import Path

import numpy as np
import pytest
from support import (
    BARE,
    GRIDDED,
    YUKAWA,
    assert_identical,
    command,
    gaussian_cube,
    peak_memory,
    read,
    run,
    write_config,
)


def test_each_point_equals_its_own_run(device):
    axes = {
        "beam.direction": ["0 0 1", "1 1 0"],
        "parameters.V0": [-0.1, 0.3],
        "grid.points": [24, 27],
        "beam.kinematics": ["relativistic", "nonrelativistic"],
    }
    keys = GRIDDED | {"solver.device": device}
    whole = run(keys | {f"sweep.{k}": ", ".join(map(str, v)) for k, v in axes.items()})
    assert list(whole["beam.direction"]) == axes["beam.direction"]
    for index in [(0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 1, 1), (1, 1, 0, 1)]:
        alone = run(keys | {key: axes[key][i] for key, i in zip(axes, index, strict=True)})
        for name in ("sigma_elastic", "dsigma_domega", "wavenumber"):
            np.testing.assert_allclose(
                whole[name][index], alone[name], rtol=1e-7, atol=1e-8 * alone[name].max()
            )


def test_a_failed_point_is_recorded_and_the_rest_go_on():
    for number in (1, 2, 10):
        gaussian_cube(f"well {number}.cube", depth=-0.01 * number)
    Path("well 0.cube").write_text("not\na\ncube\n")
    keys = BARE | {"sweep.target.file": "well *.cube", "beam.energy": "30 eV"}
    result = run(keys, status=4)
    assert list(result["target.file"]) == [f"well {n}.cube" for n in (0, 1, 2, 10)]
    assert list(result["status"][:, 0]) == ["failed", "done", "done", "done"]
    assert "well 0.cube:3" in result["message"][0, 0]
    assert np.isnan(result["dsigma_domega"][0]).all()
    sigma = result["sigma_elastic"][1:, 0]
    np.testing.assert_allclose(sigma / sigma[0], [1, 4, 100])

    for index in range(2):
        command("run", "job.ini", "--shard", f"{index}/2")
    command("merge", *Path().glob("job.part-*"), "--output", "merged.h5", status=4)
    assert_identical(read("merged.h5"), result)


@pytest.mark.parametrize(
    ("sweep", "count"),
    [({}, 2), ({}, 5), ({"sweep.parameters.a": "linear(0.9, 1.1, 7)"}, 3)],
)
@pytest.mark.parametrize("keys", [{"angles.integration": "monte-carlo"}, {"angles.theta": "auto"}])
def test_merged_shards_equal_one_process(sweep, count, keys):
    expected = run(GRIDDED | sweep | keys)
    parts = [f"job.part-{index}-of-{count}.h5" for index in range(count)]
    for index in range(count):
        command("run", "job.ini", "--shard", f"{index}/{count}")
    assert np.ptp([len(read(part)["status"]) for part in parts]) <= 1
    command("merge", *reversed(parts), "--output", "merged.h5")
    assert_identical(read("merged.h5"), expected)


def test_merge_names_missing_repeated_and_foreign_parts():
    config = write_config(YUKAWA)
    for index in range(3):
        command("run", config, "--shard", f"{index}/3")
    command("run", config, "--shard", "1/3", "--parameters.a", 2, "--output.file", "other.h5")
    a, b, c = (f"job.part-{index}-of-3.h5" for index in range(3))
    for parts, words in [
        ([a, c], "missing parts: " + b),
        ([a, b, b, c], "repeated, in " + b),
        ([a, "other.part-1-of-3.h5", c], "foreign parts: other.part-1-of-3.h5"),
    ]:
        assert words in command("merge", *parts, "--output", "all.h5", status=2).stderr
    assert not Path("all.h5").exists()


def test_memory_is_flat_over_a_long_sweep():
    keys = YUKAWA | {"sweep.parameters.a": "1, 2", "beam.particle": "custom", "beam.mass": "1 me"}
    few, many = (
        peak_memory(keys | {"sweep.beam.charge": f"linear(1, 2, {n})"}) for n in (1000, 5000)
    )
    assert many < few + 5e6
