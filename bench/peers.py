"""CuPy and PyTorch on the workloads of arrays.cpp. A line is "ms", the best time of each, and the name."""

import os
import secrets
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence

# No earlier run may have compiled what is timed as a first call.
CACHES = tempfile.TemporaryDirectory()
for variable in ("CUPY_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"):
    os.environ[variable] = f"{CACHES.name}/{variable}"

import cupy as cp  # noqa: E402
import cupyx.scipy.ndimage  # noqa: E402
import torch  # noqa: E402

Action = Callable[[], object]


def milliseconds(action: Action, repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        action()
    cp.cuda.Device().synchronize()
    return 1e3 * (time.perf_counter() - start) / repeats


def best(forms: Sequence[Action]) -> float:
    """The median of five rounds after a first, for the fastest of the forms."""
    return min(statistics.median([milliseconds(form, 5) for _ in range(6)][1:]) for form in forms)


def report(name: str, with_cupy: Sequence[Action], with_torch: Sequence[Action]) -> None:
    print("ms", best(with_cupy), best(with_torch), name, flush=True)


def laplacian(u: torch.Tensor) -> torch.Tensor:
    p = torch.nn.functional.pad(u[None], (1,) * 6, mode="replicate")[0]
    c = slice(1, -1)
    return p[2:, c, c] + p[:-2, c, c] + p[c, 2:, c] + p[c, :-2, c] + p[c, c, 2:] + p[c, c, :-2] - 6 * u


def main() -> None:
    random = cp.random.default_rng(0)
    count = 1 << 28
    x, y, z = (random.random(count, dtype="f") for _ in range(3))
    numbers = random.integers(0, 15626, count, dtype="i")
    sevens = cp.full(count, 7, dtype="i")
    square, cube, keys = x.reshape(16384, 16384), x[: 512**3].reshape(512, 512, 512), x[: count // 4]
    tx, ty, tz, tnumbers, tsevens, tsquare, tcube, tkeys = (
        torch.as_tensor(each, device="cuda") for each in (x, y, z, numbers, sevens, square, cube, keys)
    )
    parameters = ("float32 x, float32 y, float32 z", "float32 w")
    fused = cp.ElementwiseKernel(*parameters, "w = 2*x + y*sin(z)")
    squares = cp.ElementwiseKernel("float32 x, float32 y", "float32 w", "w = (x-y) * (x-y)")
    compiled = torch.compile(lambda a, b, c: 2 * a + b * torch.sin(c))
    distance = torch.compile(lambda a, b: ((a - b) ** 2).sum())
    turn = torch.compile(lambda a: a.T.contiguous())
    stencil = torch.compile(laplacian)

    first_torch = milliseconds(lambda: compiled(tx, ty, tz), 1)
    report("2*x + y*sin(z)", [lambda: fused(x, y, z)], [lambda: compiled(tx, ty, tz)])
    report("sum(x)", [x.sum], [tx.sum])
    report("sum((x-y)^2)", [lambda: squares(x, y).sum()], [lambda: distance(tx, ty)])
    report("sum along axis 0", [lambda: square.sum(0)], [lambda: tsquare.sum(0)])
    report("sum along axis 1", [lambda: square.sum(1)], [lambda: tsquare.sum(1)])
    report("transpose", [lambda: cp.ascontiguousarray(square.T)], [tsquare.T.contiguous, lambda: turn(tsquare)])
    report("prefix sum", [x.cumsum], [lambda: tx.cumsum(0)])
    report("7-point stencil", [lambda: cupyx.scipy.ndimage.laplace(cube)], [lambda: stencil(tcube)])
    report("counts in 15,626 bins", [lambda: cp.bincount(numbers)], [tnumbers.bincount])
    report("counts, all in one bin", [lambda: cp.bincount(sevens)], [tsevens.bincount])
    report("sort", [lambda: cp.sort(keys)], [tkeys.sort])
    report("argsort", [lambda: cp.argsort(keys)], [lambda: tkeys.argsort(stable=True)])

    def unseen() -> object:
        return cp.ElementwiseKernel(*parameters, f"w = {secrets.randbits(24)} * x + y*sin(z)")(
            x[:1000], y[:1000], z[:1000]
        )

    print("ms", statistics.median(milliseconds(unseen, 1) for _ in range(9)), first_torch, "first call")


if __name__ == "__main__":
    main()
