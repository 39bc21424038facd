"""Tridiagonal systems as a share of a copy's bandwidth, and on `cpu` beside scipy."""

import functools
import math
from typing import Any

import numpy as np
from harness import Bench, Job, Peers

import kernsmith as ks


@functools.cache
def numbers(dtype: str) -> Any:
    """As many as the largest shape has."""
    return np.random.default_rng().standard_normal(65536 * 512, np.dtype(dtype))


def solve(
    bench: Bench, shape: tuple[int, ...], axis: int, dtype: str, middle: float = 4, periodic: bool = False
) -> None:
    host, n = numbers(dtype)[: math.prod(shape)].reshape(shape), shape[axis]
    rhs, matrix = bench.place(host), ks.linalg.Tridiagonal(n, (1, middle, 1), periodic=periodic)
    seconds, answer = bench.time(lambda: matrix.solve(rhs, axis), 20)
    x = np.asarray(answer)
    ends = [] if periodic else [0, n - 1]
    residual = np.delete(np.roll(x, 1, axis) + middle * x + np.roll(x, -1, axis) - host, ends, axis)
    assert abs(residual).max() < 100 * np.finfo(dtype).eps * abs(x).max()
    copy = ks.empty_like(rhs)
    copy_seconds, _ = bench.time(lambda: copy.__setitem__(..., rhs), 20)
    rate = max(ks.copy_bandwidth(bench.device), 2 * host.nbytes / copy_seconds)
    sizes = " x ".join(f"{each:,}" for each in shape)
    work = f"(1, {middle}, 1){', periodic' * periodic}, {sizes}, axis {axis}, {np.dtype(dtype)}"
    is_main = (shape, dtype, middle, periodic) == ((65536, 512), "d", 4, False)
    target, note = bench.target(cuda="at least 75%") * is_main, f"a copy moves {rate / 1e9:.0f} GB/s"
    limit: Peers = {"a copy": 2 * host.nbytes / rate}
    bench.report(work, seconds, limit, share=True, target=target, headline=bool(target) and axis == 0, note=note)
    if bench.is_gpu or periodic:
        return
    if not (linalg := bench.peer("scipy.linalg")):
        return bench.report(work, seconds, {"scipy": bench.missing("scipy")})
    bands, lines = np.repeat([[1], [middle], [1]], n, 1).astype(dtype), np.moveaxis(host, axis, 0).reshape(n, -1)
    theirs, _ = bench.time(lambda: linalg.solve_banded((1, 1), bands, lines, check_finite=False), compiles=False)
    bench.report(work, seconds, {"scipy": theirs})


def main() -> None:
    lines = [((65536, 512), 1), ((65536, 512), 0), ((512, 65536), 0), ((512, 65536), 1)]
    jobs: list[Job] = [
        *((solve, *each, "d") for each in lines),
        *((solve, *each, "f") for each in lines[:3]),
        *((solve, (300, 301, 302), axis, "d") for axis in range(3)),
        (solve, *lines[0], "d", 4, True),
        (solve, *lines[1], "d", 2),
    ]
    Bench(__doc__).run(jobs)


if __name__ == "__main__":
    main()
