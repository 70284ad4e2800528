"""Benchmark the engine beside the non-uniform FFT libraries; docs/performance.md has the rules.

python tests/bench/compare.py cpu [WORKLOAD...]     needs ducc0 and finufft
python tests/bench/compare.py gpu [WORKLOAD...]     needs cupy and cufinufft
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from workloads import WORKLOADS, direct_sum, phases, relative_error, ring_points

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import BUILD


@dataclass
class Timing:
    name: str
    seconds: float
    error: float
    rings: tuple = ()


def median_seconds(work, give_up_above):
    """After one warm-up, which alone rules out a hopeless option."""
    times = []
    while len(times) < 4 or (sum(times) < 0.5 and len(times) < 22):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        if min(times) > give_up_above and (len(times) > 1 or times[0] > 1):
            return min(times)
    return statistics.median(times[1:])


def cpu_peers(modes, q, out, tolerance):
    """Yield a name and a function that fills `out`, for each library and option."""
    import ducc0
    import finufft

    threads = len(os.sched_getaffinity(0))
    plan = ducc0.nufft.plan(
        nu2u=False,
        coord=np.stack(q, 1),
        grid_shape=modes.shape,
        epsilon=tolerance,
        nthreads=threads,
    )
    yield f"ducc0 {ducc0.__version__}", lambda: plan.u2nu(grid=modes, forward=True, out=out)
    for upsampling, sort in itertools.product((2.0, 1.5, 1.25), (1, 0)):
        plan = finufft.Plan(
            2,
            modes.shape,
            eps=tolerance,
            isign=-1,
            dtype=str(modes.dtype),
            nthreads=threads,
            upsampfac=upsampling,
            spread_sort=sort,
        )
        plan.setpts(*q)
        name = f"FINUFFT {finufft.__version__}, upsampling {upsampling}, sort {sort}"
        yield name, lambda plan=plan: plan.execute(modes, out=out)


def gpu_peers(modes, q, out, tolerance):
    import cufinufft

    layouts = [{"gpu_method": 1, "gpu_sort": 0}, {"gpu_method": 1}, {"gpu_method": 2}]
    layouts += [
        {"gpu_method": 1, "gpu_binsizex": x, "gpu_binsizey": y, "gpu_binsizez": y}
        for x, y in ((8, 8), (4, 4), (2, 2), (8, 1))
    ]
    for upsampling, layout in itertools.product((2.0, 1.25, 1.5, 3.0, 4.0), layouts):
        if upsampling * max(modes.shape) > 1100:
            continue
        # Its tabulated kernels exist for two upsampling factors, or for all in later versions.
        for tabulated in (1, 0):
            try:
                plan = cufinufft.Plan(
                    2, modes.shape, eps=tolerance, isign=-1, dtype=str(modes.dtype),
                    upsampfac=upsampling, gpu_kerevalmeth=tabulated, **layout,
                )  # fmt: skip
                plan.setpts(*q)
                plan.execute(modes, out=out)
            except RuntimeError:
                continue
            name = f"cuFINUFFT {cufinufft.__version__}, upsampling {upsampling}, {layout}"
            yield name, lambda plan=plan: plan.execute(modes, out=out)
            break


def fastest_peer(device, grid, work, rings):
    if device == "gpu":
        import cupy as xp
    else:
        xp = np
    to_host = getattr(xp, "asnumpy", np.asarray)
    real, complex_ = ("float32", "complex64") if work.is_single else ("float64", "complex128")
    q = xp.asarray(ring_points(rings)) if rings else phases(xp, work)
    picked = xp.asarray(np.random.default_rng(3).integers(len(q[0]), size=400))
    exact = direct_sum(grid, [to_host(part[picked]) for part in q])
    q = [part.astype(real) for part in q]
    out = xp.empty(len(q[0]), complex_)
    flat = out.view(real)

    best = Timing("", np.inf, np.inf)
    peers = gpu_peers if device == "gpu" else cpu_peers
    for name, execute in peers(xp.asarray(grid.astype(complex_)), q, out, work.tolerance):
        seconds = median_seconds(
            lambda run=execute: (run(), float(flat @ flat)), 1.3 * best.seconds
        )
        error = relative_error(to_host(out[picked]), exact)
        if seconds < best.seconds and error < 10 * work.tolerance:
            best = Timing(name, seconds, error)
    return best


def engine(device, grid, work, tolerances):
    with tempfile.NamedTemporaryFile() as file:
        for part in [grid.real, grid.imag] if work.is_complex else [grid]:
            np.ascontiguousarray(part).tofile(file)
        file.flush()
        words = [device, work.kind, file.name, *work.shape, *np.ravel(work.steps), *work.direction]
        words += [work.energies, work.thetas, work.phis, work.samples, *tolerances]
        lines = subprocess.check_output(
            [BUILD / "bin/scatterborn_engine"], input=" ".join(map(str, words)), text=True
        )
    replies = [json.loads(line) for line in lines.splitlines()]
    q = np.array(replies[0]["values"])[:, :3]
    exact = abs(np.linalg.det(work.steps)) * direct_sum(grid, np.array(work.steps) @ q.T)
    for reply in replies:
        values = np.array(reply["values"])[:, 3:] @ [1, 1j]
        name = f"{reply['plan']}; {1 - reply['interpolation'] / reply['seconds']:.0%} FFT"
        name += f"; table {reply['table']}" if reply.get("table") else ""
        yield Timing(name, reply["seconds"], relative_error(values, exact), reply.get("rings", ()))


def compare(device, name):
    """Time ours at the peer's tolerance, and at the loosest that is as accurate as the peer."""
    work = WORKLOADS[name]
    grid = work.grid()
    tolerances = work.tolerance * np.array([1, 0.6, 0.3, 3, 9] + [25, 60] * work.is_single)
    ours = list(engine(device, grid, work, tolerances))
    peer = fastest_peer(device, grid, work, ours[0].rings)
    # A looser average has fewer points, so it would no longer be the peer's table.
    fair = [t for t in (ours[:3] if ours[0].rings else ours) if t.error <= peer.error]
    cells = [name, f"{1e3 * peer.seconds:.4g}", f"{peer.error:.1e}"]
    for t in ours[0], min(fair, key=lambda t: t.seconds, default=Timing("", np.nan, np.nan)):
        cells += [f"{1e3 * t.seconds:.4g}", f"{t.error:.1e}", f"{peer.seconds / t.seconds:.1f}×"]
    print("|", " | ".join([*cells, peer.name, t.name]), "|", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(WORKLOADS):
        sys.exit(f"{__doc__}\nWorkloads: {' '.join(WORKLOADS)}")
    print("| Workload | Peer, ms | Error | Ours | Error | | As accurate | Error | | Peer | Plan |")
    for workload in sys.argv[2:] or WORKLOADS:
        compare(sys.argv[1], workload)
