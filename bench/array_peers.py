"""CuPy and PyTorch on the workloads of arrays.cpp. run.py gives each row kernsmith's figure for the same work."""

import os
import secrets
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import Any

from harness import Bench

Action = Callable[[], object]
COUNT, SIDE, FIRST_CALL = 1 << 28, 16384, "First call of an expression"
WORKS = [
    "2*x + y*sin(z)",
    "sum(x)",
    "sum((x-y)^2)",
    "Sum along axis 0",
    "Sum along axis 1",
    "Transpose",
    "Prefix sum",
    "7-point stencil",
    "Counts in 15,626 bins",
    "Counts, all in one bin",
    "sort",
    "argsort",
    FIRST_CALL,
]
CUPY_TARGETS = {"sort": "at most 1.5x", "argsort": "at most 1.5x", FIRST_CALL: "at least 1x"}


def seconds(bench: Bench, action: Action, repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        action()
    bench.device.synchronize_all()
    return (time.perf_counter() - start) / repeats


def best(bench: Bench, forms: Sequence[Action]) -> float:
    """The median of five rounds after a first, for the fastest of the forms."""
    return min(statistics.median([seconds(bench, form, 5) for _ in range(6)][1:]) for form in forms)


def report(bench: Bench, peer: str, work: str, theirs: float | str) -> None:
    target = CUPY_TARGETS.get(work, "") if peer == "CuPy" else ""
    bench.report(work, None, {peer: theirs}, target=target, headline=bool(target) and work != "argsort")


def with_cupy(bench: Bench) -> None:
    if not (cp := bench.peer("cupy")):
        for work in WORKS:
            report(bench, "CuPy", work, bench.missing("CuPy"))
        return
    ndimage, random = bench.peer("cupyx.scipy.ndimage"), cp.random.default_rng(0)
    x, y, z = (random.random(COUNT, dtype="f") for _ in range(3))
    numbers, sevens = random.integers(0, 15626, COUNT, dtype="i"), cp.full(COUNT, 7, dtype="i")
    square, cube, keys = x.reshape(SIDE, SIDE), x[: 512**3].reshape(512, 512, 512), x[: COUNT // 4]
    parameters = ("float32 x, float32 y, float32 z", "float32 w")
    fused = cp.ElementwiseKernel(*parameters, "w = 2*x + y*sin(z)")
    squares = cp.ElementwiseKernel("float32 x, float32 y", "float32 w", "w = (x-y) * (x-y)")
    forms: dict[str, Action] = {
        "2*x + y*sin(z)": lambda: fused(x, y, z),
        "sum(x)": x.sum,
        "sum((x-y)^2)": lambda: squares(x, y).sum(),
        "Sum along axis 0": lambda: square.sum(0),
        "Sum along axis 1": lambda: square.sum(1),
        "Transpose": lambda: cp.ascontiguousarray(square.T),
        "Prefix sum": x.cumsum,
        "7-point stencil": lambda: ndimage.laplace(cube),
        "Counts in 15,626 bins": lambda: cp.bincount(numbers),
        "Counts, all in one bin": lambda: cp.bincount(sevens),
        "sort": lambda: cp.sort(keys),
        "argsort": lambda: cp.argsort(keys),
    }
    for work, form in forms.items():
        report(bench, "CuPy", work, best(bench, [form]))

    def unseen() -> object:
        kernel = cp.ElementwiseKernel(*parameters, f"w = {secrets.randbits(24)} * x + y*sin(z)")
        return kernel(x[:1000], y[:1000], z[:1000])

    report(bench, "CuPy", FIRST_CALL, statistics.median(seconds(bench, unseen, 1) for _ in range(9)))


def with_torch(bench: Bench) -> None:
    if not (torch := bench.peer("torch")):
        for work in WORKS:
            report(bench, "PyTorch", work, bench.missing("PyTorch"))
        return

    def laplacian(u: Any) -> Any:
        p = torch.nn.functional.pad(u[None], (1,) * 6, mode="replicate")[0]
        c = slice(1, -1)
        return p[2:, c, c] + p[:-2, c, c] + p[c, 2:, c] + p[c, :-2, c] + p[c, c, 2:] + p[c, c, :-2] - 6 * u

    x, y, z = (torch.rand(COUNT, device="cuda") for _ in range(3))
    numbers = torch.randint(0, 15626, (COUNT,), dtype=torch.int32, device="cuda")
    sevens = torch.full_like(numbers, 7)
    # Detached, they are no views of x to the compiler.
    square, cube, keys = x.view(SIDE, SIDE).detach(), x[: 512**3].view(512, 512, 512).detach(), x[: COUNT // 4]
    compiled = torch.compile(lambda a, b, c: 2 * a + b * torch.sin(c))
    distance = torch.compile(lambda a, b: ((a - b) ** 2).sum())
    turn = torch.compile(lambda a: a.T.contiguous())
    stencil = torch.compile(laplacian)
    first = seconds(bench, lambda: compiled(x, y, z), 1)
    forms: dict[str, list[Action]] = {
        "2*x + y*sin(z)": [lambda: compiled(x, y, z)],
        "sum(x)": [x.sum],
        "sum((x-y)^2)": [lambda: distance(x, y)],
        "Sum along axis 0": [lambda: square.sum(0)],
        "Sum along axis 1": [lambda: square.sum(1)],
        "Transpose": [square.T.contiguous, lambda: turn(square)],
        "Prefix sum": [lambda: x.cumsum(0)],
        "7-point stencil": [lambda: stencil(cube)],
        "Counts in 15,626 bins": [numbers.bincount],
        "Counts, all in one bin": [sevens.bincount],
        "sort": [keys.sort],
        "argsort": [lambda: keys.argsort(stable=True)],
    }
    for work, each in forms.items():
        report(bench, "PyTorch", work, best(bench, each))
    report(bench, "PyTorch", FIRST_CALL, first)


def main() -> None:
    # No earlier run may have compiled what is timed as a first call.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as caches:
        for variable in ("CUPY_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR"):
            os.environ[variable] = f"{caches}/{variable}"
        Bench(__doc__, "arrays").run([(with_cupy,), (with_torch,)])


if __name__ == "__main__":
    main()
