import csv
import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import xarray as xr
from support import (
    BARE,
    REFERENCE,
    YUKAWA,
    assert_identical,
    command,
    gaussian_cube,
    peak_memory,
    read,
    run,
    write_config,
)

CUBE = BARE | {"target.file": "well.cube", "beam.energy": "30 eV, 100 eV"}


def test_xarray_labels_every_axis():
    keys = {"sweep.parameters.a": "1, 2, 3", "sweep.beam.particle": "electron, positron"}
    run(YUKAWA | keys | {"angles.phi": "0 deg, 90 deg", "output.amplitudes": "true"})
    with xr.open_dataset("job.h5", group="entry/differential", engine="h5netcdf") as data:
        assert data.amplitude_real.dims == (
            "parameters.a",
            "beam.particle",
            "energy",
            "theta",
            "phi",
        )
        assert list(data["beam.particle"].values) == ["electron", "positron"]
        assert (data.energy.units, data.theta.units) == ("eV", "deg")
        forward = data.amplitude_real.sel({"parameters.a": 2, "energy": 100, "theta": 0})
        np.testing.assert_allclose(forward, 2 * 0.4 * 2**2, rtol=1e-3)
    with xr.open_dataset("job.h5", group="entry/total", engine="h5netcdf") as data:
        assert data.sigma_elastic.dims == ("parameters.a", "beam.particle", "energy")


def test_every_dataset_has_units_and_nexus_finds_the_signal():
    run(YUKAWA)
    with h5py.File("job.h5") as file:
        datasets = []
        file.visititems(lambda _, item: datasets.append(item) if hasattr(item, "shape") else None)
        assert len(datasets) > 20
        assert all("units" in dataset.attrs for dataset in datasets)
        entry = file[file.attrs["default"]]
        data = entry[entry.attrs["default"]]
        assert (file.attrs["format_version"], data.attrs["NX_class"]) == (1, "NXdata")
        assert data[data.attrs["signal"]].shape == tuple(len(data[a]) for a in data.attrs["axes"])


def test_the_stored_config_reruns_from_anywhere():
    gaussian_cube("well.cube")
    command("run", write_config(CUBE), "--beam.direction", "1 0 1")
    Path("elsewhere").mkdir()
    with h5py.File("job.h5") as file:
        Path("elsewhere/again.ini").write_text(file["entry/config/data"].asstr()[()])
    assert "already complete" in command("run", "again.ini", cwd="elsewhere").stdout
    command("run", "elsewhere/again.ini", "--output.file", "again.h5")
    assert_identical(read("again.h5"), read("job.h5"))


def test_nothing_existing_is_replaced_unasked():
    gaussian_cube("well.cube")
    config = write_config(CUBE)
    command("run", config)
    first = Path("job.h5").read_bytes()
    assert "already complete" in command("run", config, "--solver.threads", 1).stdout
    assert "--overwrite" in command("run", config, "--beam.energy", "1 eV", status=2).stderr
    gaussian_cube("well.cube", depth=-0.2)
    assert "other input files" in command("run", config, status=2).stderr
    assert Path("job.h5").read_bytes() == first

    Path("notes.h5").write_text("mine")
    command("run", config, "--output.file", "notes.h5", status=2)
    assert Path("notes.h5").read_text() == "mine"
    for name in ("well.cube", "job.ini", "."):
        command("run", config, "--output.file", name, "--overwrite", status=2)
    assert {path.name for path in Path().iterdir()} == {
        "well.cube",
        "job.ini",
        "job.h5",
        "notes.h5",
    }


def test_the_summary_gives_each_integral_with_its_error_and_largest_term():
    gaussian_cube("well.cube")
    keys = CUBE | {"angles.integration": "monte-carlo"}
    summary = command("run", write_config(keys)).stdout
    assert summary.count("± ") == 5
    assert summary.count("(sampling)") == 4
    assert summary.startswith(command("inspect", "job.h5").stdout)
    described = json.loads(command("inspect", "job.h5", "--json").stdout)
    assert [axis["name"] for axis in described["axes"]] == ["energy", "theta", "phi"]
    assert described["rows"]["done"] == 2


def test_a_result_of_a_later_format_is_refused():
    run(YUKAWA)
    shutil.copy("job.h5", "later.h5")
    with h5py.File("later.h5", "r+") as file:
        file.attrs["format_version"] = 99
    assert "version 99" in command("inspect", "later.h5", status=2).stderr


def test_the_first_format_opens_whole():
    """The file must never be written again. Its config is inside it."""
    import scatterborn

    shutil.copy(REFERENCE / "format-1.h5", "old.h5")
    stored, loaded = read("old.h5"), scatterborn.load("old.h5")
    for name, values in stored.items():
        np.testing.assert_array_equal(loaded[name], values, err_msg=name)
    k, a = stored["wavenumber"], stored["parameters.a"][:, None]
    exact = 16 * np.pi * 0.4**2 * a**4 / (1 + 4 * k**2 * a**2)
    np.testing.assert_allclose(loaded["sigma_elastic"], exact, rtol=1e-3)

    assert json.loads(command("inspect", "old.h5", "--json").stdout)["rows"]["done"] == 4
    command("export", "old.h5", "--format", "csv")
    with open("old.csv") as file:
        found = [float(row["amplitude_real [bohr]"]) for row in csv.DictReader(file)]
    np.testing.assert_array_equal(found, stored["amplitude_real"].ravel())


def test_results_repeat_bit_for_bit_and_agree_across_threads_and_devices(device):
    gaussian_cube("well.cube")
    keys = CUBE | {"angles.samples": 20000, "angles.seed": 7, "solver.device": device}
    first = run(keys)
    assert_identical(run(keys), first)
    other = run(keys | {"solver.device": "cpu", "solver.threads": 1, "beam.energy": "100 eV"})
    np.testing.assert_allclose(other["sigma_elastic"], first["sigma_elastic"][1:], rtol=1e-8)
    assert run(keys | {"angles.seed": 8})["sigma_elastic"][0] != first["sigma_elastic"][0]


def test_memory_grows_neither_with_the_energies_nor_with_the_samples():
    gaussian_cube("well.cube")
    keys = CUBE | {"angles.phi": "linear(0 deg, 359 deg, 360)", "solver.device": "cpu"}
    few, many = (
        peak_memory(keys | {"beam.energy": f"linear(10 eV, 100 eV, {n})"}) for n in (100, 300)
    )
    assert many < few + 10e6  # the maps grow by 156 MB
    few, many = (peak_memory(CUBE | {"angles.samples": n}) for n in (1e5, 1e7))
    assert many < few + 20e6
