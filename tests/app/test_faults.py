"""Each fault ends with a clear message, and loses nothing that was finished."""

import contextlib
import ctypes
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import (
    GRIDDED,
    PROGRAM,
    YUKAWA,
    assert_identical,
    command,
    read,
    run,
    write_config,
)

LONG = GRIDDED | {"sweep.parameters.a": "linear(0.9, 1.1, 100)", "angles.samples": 4096}


def start(config):
    return subprocess.Popen([PROGRAM, "run", config, "--quiet"], stderr=subprocess.PIPE, text=True)


def checkpoint_size():
    try:
        return Path("job.h5.checkpoint").stat().st_size
    except FileNotFoundError:
        return 0


def wait_for_progress(process):
    before = checkpoint_size()
    while process.poll() is None and checkpoint_size() <= before:
        time.sleep(0.001)


def test_a_sweep_killed_at_random_moments_equals_an_uninterrupted_one():
    expected = run(LONG)
    Path("job.h5").unlink()
    chance, kills = random.Random(0), 0
    while not Path("job.h5").exists():
        process = start("job.ini")
        if kills % 3:
            wait_for_progress(process)
        time.sleep(0.05 * chance.random())
        process.send_signal(chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))
        process.communicate()
        kills += 1
        if Path("job.h5.partial").exists() and checkpoint_size() < 50000:
            command("inspect", "job.h5.partial", status=2)
    assert kills > 1
    assert_identical(read("job.h5"), expected)


def test_a_full_disk_and_a_torn_checkpoint_lose_no_finished_work():
    expected = run(LONG)
    Path("job.h5").unlink()
    reply = command(
        "run",
        "job.ini",
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (90000, 90000)),
    )
    assert "run the same command again" in reply.stderr
    assert {path.name for path in Path().iterdir()} == {"job.ini", "job.h5.checkpoint"}
    assert "another config" in command("run", "job.ini", "--angles.seed", 1, status=2).stderr

    with open("job.h5.checkpoint", "r+b") as file:
        file.seek(60000)
        file.write(b"\xff" * 9)
    assert "Resuming" in command("run", "job.ini").stderr
    assert_identical(read("job.h5"), expected)
    assert not Path("job.h5.checkpoint").exists()


def test_two_runs_cannot_share_an_output():
    process = start(write_config(LONG | {"angles.samples": 1e6}))
    wait_for_progress(process)
    assert "another run is writing" in command("run", "job.ini", status=2).stderr
    process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate()[1]


@pytest.mark.parametrize("name", ["differential/dsigma_domega", "total/sigma_elastic", None])
def test_a_damaged_part_is_named_and_can_be_computed_again(name):
    expected = run(YUKAWA)
    parts = [Path(f"job.part-{index}-of-2.h5") for index in range(2)]
    for index in range(2):
        command("run", "job.ini", "--shard", f"{index}/2")
    data = bytearray(parts[1].read_bytes())
    if name:
        with h5py.File(parts[1]) as file:
            data[file["entry"][name].id.get_offset() + 3] ^= 1
    parts[1].write_bytes(data if name else data[: len(data) // 2])
    message = command("merge", *parts, "--output", "all.h5", status=2).stderr
    assert f"{parts[1]} is damaged" in message
    assert not list(Path().glob("all.h5*"))

    parts[1].unlink()
    command("run", "job.ini", "--shard", "1/2")
    command("merge", *parts, "--output", "all.h5")
    assert_identical(read("all.h5"), expected)


def test_ctrl_c_keeps_the_finished_rows():
    expected = run(LONG)
    Path("job.h5").unlink()
    process = start("job.ini")
    wait_for_progress(process)
    process.send_signal(signal.SIGINT)
    assert "run the same command again" in process.communicate()[1]
    assert {path.name for path in Path().iterdir()} == {"job.ini", "job.h5.checkpoint"}
    assert "Resuming" in command("run", "job.ini").stderr
    assert_identical(read("job.h5"), expected)


def test_a_full_disk_under_large_maps_is_reported():
    keys = {
        "angles.theta": "linear(0 deg, 180 deg, 600)",
        "angles.phi": "linear(0 deg, 1 rad, 600)",
    }
    config = write_config(YUKAWA | keys)
    limit = (5_000_000, 5_000_000)
    reply = command(
        "run", config, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert "job.h5: File too large" in reply.stderr
    assert not Path("job.h5").exists()


def test_a_file_in_the_place_of_the_checkpoint_is_kept():
    Path("job.h5.checkpoint").write_text("mine")
    assert "damaged" in command("run", write_config(YUKAWA), status=2).stderr
    assert Path("job.h5.checkpoint").read_text() == "mine"


def test_an_unwritable_folder_is_found_before_computing():
    # Root may write into any folder that a test can make.
    folder = Path("/proc" if os.geteuid() == 0 else "locked")
    folder.mkdir(0o500, exist_ok=True)
    keys = GRIDDED | {"angles.samples": 6e10, "output.file": folder / "out.h5"}
    assert "writable" in command("run", write_config(keys), status=2, timeout=60).stderr


@contextlib.contextmanager
def gpu_with_only(free_bytes):
    """Takes all other memory of the first GPU."""
    cuda = ctypes.CDLL("libcuda.so.1")
    context, memory = ctypes.c_void_p(), ctypes.c_void_p()
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    try:
        cuda.cuCtxSetCurrent(context)
        cuda.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total))
        taken = ctypes.c_size_t(free.value - free_bytes)
        assert cuda.cuMemAlloc_v2(ctypes.byref(memory), taken) == 0
        yield
    finally:
        cuda.cuMemFree_v2(memory)
        cuda.cuDevicePrimaryCtxRelease_v2(0)


@pytest.mark.parametrize("device", ["gpu"], indirect=True)
@pytest.mark.parametrize("free_bytes", [100_000_000, 900_000_000])
def test_a_full_card_is_named_or_left_for_the_cpu(device, free_bytes):
    keys = GRIDDED | {"angles.samples": 4e8}
    expected = run(keys | {"solver.device": device})
    with gpu_with_only(free_bytes):
        message = command("run", "job.ini", "--overwrite", status=2).stderr
        assert "GPU" in message
        assert "memory" in message
        assert_identical(read("job.h5"), expected)
        found = run(keys)
    np.testing.assert_allclose(found["sigma_elastic"], expected["sigma_elastic"], rtol=1e-7)
    with h5py.File("job.h5") as file:
        assert file["entry"].attrs["device"].startswith("CPU")
