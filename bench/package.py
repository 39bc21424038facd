"""What Python adds to a launch and to a tiny expression, beside CuPy and PyTorch; and the time of the import."""

import importlib.util
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import kernsmith as ks

SOURCE = """extern "C" __global__ void add(float* y, const float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += x[i];
}"""
CALLS = 20_000
ROUNDS = 9
Loop = Callable[[], object]


def compare(title: str, loops: dict[str, Loop], device: ks.Device) -> None:
    """The median of the rounds after a first. The forms take turns, and each round ends by waiting for the device."""
    times: dict[str, list[float]] = {name: [] for name in loops}
    for _ in range(ROUNDS + 1):
        for name, loop in loops.items():
            start = time.perf_counter()
            loop()
            device.synchronize_all()
            times[name].append(1e6 * (time.perf_counter() - start) / CALLS)
    medians = {name: statistics.median(each[1:]) for name, each in times.items()}
    best = min((value for name, value in medians.items() if not name.startswith("kernsmith")), default=None)
    print(f"\n{title}, on {device}")
    for name, value in medians.items():
        print(f"  {name:44} {value:6.2f} us" + (f"  {value / best:.2f} of the best peer" if best else ""))


def peer(name: str, device: ks.Device) -> Any:
    """The module, if it can run beside this device."""
    if not device.info.is_gpu:
        return None
    if importlib.util.find_spec(name) is None:
        print(f"\nskipped: {name} is not installed")
        return None
    return importlib.import_module(name)


def launches(device: ks.Device, host: Any) -> None:
    x, y = ks.asarray(host, device=device), ks.zeros(32, "f", device=device)
    add = ks.Program(SOURCE).kernel("add", device)

    def by_threads() -> None:
        for _ in range(CALLS):
            add(y, x, 32, threads=32)

    def by_grid() -> None:
        for _ in range(CALLS):
            add(y, x, 32, grid=(1,), block=(32,))

    loops: dict[str, Loop] = {"kernsmith, threads=": by_threads, "kernsmith, grid= and block=": by_grid}
    if cupy := peer("cupy", device):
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

        loops |= {"CuPy RawKernel": by_cupy, "CuPy RawKernel, own stream": on_its_own_stream}
    compare("A checked launch", loops, device)
    # The elements are small whole numbers, so these sums are exact.
    assert np.array_equal(y, 2 * CALLS * (ROUNDS + 1) * host)
    assert cupy is None or np.array_equal(their_y.get(), y)


def sums(device: ks.Device, host: Any) -> None:
    a, b = ks.asarray(host, device=device), ks.asarray(host[::-1], device=device)

    def ours() -> None:
        for _ in range(CALLS):
            result = (a + b).evaluate()
        assert np.array_equal(result, host + host[::-1])

    loops: dict[str, Loop] = {"kernsmith": ours}
    if torch := peer("torch", device):
        first, second = (torch.tensor(each.copy(), device="cuda") for each in (host, host[::-1]))

        def theirs() -> None:
            for _ in range(CALLS):
                result = first + second
            assert np.array_equal(result.cpu().numpy(), host + host[::-1])

        def for_inference() -> None:
            with torch.inference_mode():
                theirs()

        loops |= {"PyTorch": theirs, "PyTorch, inference mode": for_inference}
    compare("a + b on 32 elements, evaluated", loops, device)


def main() -> None:
    timed = "import time, numpy; start = time.perf_counter(); import kernsmith; print(time.perf_counter() - start)"
    seconds = [float(subprocess.check_output([sys.executable, "-c", timed])) for _ in range(ROUNDS + 1)]
    print(f"import kernsmith, after NumPy: {1e3 * statistics.median(seconds[1:]):.1f} ms")
    for info in ks.devices():
        if info.id in ("cuda:0", "cpu"):
            host = np.random.default_rng(0).integers(0, 30, 32).astype("f")
            launches(ks.Device(info.id), host)
            sums(ks.Device(info.id), host)


if __name__ == "__main__":
    main()
