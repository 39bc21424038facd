"""What Python adds to a launch and to a tiny expression, beside CuPy and PyTorch; and the time of the import."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from harness import Bench, Peers

import kernsmith as ks

SOURCE = """extern "C" __global__ void add(float* y, const float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += x[i];
}"""
IMPORT = """
import time, numpy
start = time.perf_counter()
import kernsmith
print(time.perf_counter() - start)
assert numpy.array_equal(kernsmith.asarray([1, 2], device="cpu"), [1, 2])
"""
CALLS = 20_000
ROUNDS = 9
Loop = Callable[[], object]


def in_turns(loops: dict[str, Loop], device: ks.Device) -> dict[str, float]:
    """The median of the rounds after a first. The forms take turns, and each round ends by waiting for the device."""
    times: dict[str, list[float]] = {name: [] for name in loops}
    for _ in range(ROUNDS + 1):
        for name, loop in loops.items():
            start = time.perf_counter()
            loop()
            device.synchronize_all()
            times[name].append((time.perf_counter() - start) / CALLS)
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def launches(bench: Bench, host: Any) -> None:
    device = bench.device
    x, y = ks.asarray(host, device=device), ks.zeros(32, "f", device=device)
    add = ks.Program(SOURCE).kernel("add", device)

    def by_threads() -> None:
        for _ in range(CALLS):
            add(y, x, 32, threads=32)

    def by_grid() -> None:
        for _ in range(CALLS):
            add(y, x, 32, grid=(1,), block=(32,))

    loops: dict[str, Loop] = {"threads": by_threads, "grid and block": by_grid}
    if cupy := bench.peer("cupy"):
        raw, their_x, their_y, count = (
            cupy.RawKernel(SOURCE, "add"),
            cupy.asarray(host),
            cupy.zeros(32, "f"),
            np.int32(32),
        )

        def by_cupy() -> None:
            for _ in range(CALLS):
                raw((1,), (32,), (their_y, their_x, count))

        def on_its_own_stream(stream: Any = cupy.cuda.Stream(non_blocking=True)) -> None:  # noqa: B008
            with stream:
                by_cupy()

        loops |= {"CuPy": by_cupy, "CuPy, own stream": on_its_own_stream}
    times = in_turns(loops, device)
    # The elements are small whole numbers, so these sums are exact.
    assert np.array_equal(y, 2 * CALLS * (ROUNDS + 1) * host)
    assert cupy is None or np.array_equal(their_y.get(), y)
    peers: Peers = {name: each for name, each in times.items() if name.startswith("CuPy")}
    if bench.is_cuda and not peers:
        peers["CuPy"] = bench.missing("CuPy")
    target = bench.target(cuda="at most 0.75x")
    for form in ("threads", "grid and block"):
        headline = bool(target) and form == "threads"
        bench.report(
            f"Checked launch from Python, {form}", times[form], peers, unit="µs", target=target, headline=headline
        )


def sums(bench: Bench, host: Any) -> None:
    device = bench.device
    a, b = ks.asarray(host, device=device), ks.asarray(host[::-1], device=device)

    def ours() -> None:
        for _ in range(CALLS):
            result = (a + b).evaluate()
        assert np.array_equal(result, host + host[::-1])

    loops: dict[str, Loop] = {"kernsmith": ours}
    if torch := bench.peer("torch"):
        first, second = (torch.tensor(each.copy(), device="cuda") for each in (host, host[::-1]))

        def theirs() -> None:
            for _ in range(CALLS):
                result = first + second
            assert np.array_equal(result.cpu().numpy(), host + host[::-1])

        def for_inference() -> None:
            with torch.inference_mode():
                theirs()

        loops |= {"PyTorch": theirs, "PyTorch, inference mode": for_inference}
    times, work = in_turns(loops, device), "a + b on 32 elements"
    peers: Peers = {"PyTorch": times.get("PyTorch", bench.missing("PyTorch"))} if bench.is_cuda else {}
    bench.report(work, times["kernsmith"], peers, unit="µs", target=bench.target(cuda="at most 0.65x"))
    if torch:
        bench.report(work, times["kernsmith"], {"PyTorch, inference mode": times["PyTorch, inference mode"]}, unit="µs")


def importing(bench: Bench) -> None:
    seconds = [float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(ROUNDS + 1)]
    bench.report("import kernsmith, after NumPy", statistics.median(seconds[1:]), target="at most 50 ms")


def main() -> None:
    bench, host = Bench(__doc__), np.random.default_rng(0).integers(0, 30, 32).astype("f")
    bench.run([(launches, host), (sums, host), *([] if bench.is_gpu else [(importing,)])])


if __name__ == "__main__":
    main()
