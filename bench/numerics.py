"""Factorizations, tridiagonal systems and densities: beside PyTorch, CuPy and JAX on a GPU, and NumPy elsewhere."""

import argparse
import functools
import importlib
import os
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import solve_banded
from sklearn.decomposition import non_negative_factorization
from timing import timed

import kernsmith as ks

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
# With its autotuner, JAX 0.11 takes minutes or more to compile the density.
os.environ.setdefault("XLA_FLAGS", "--xla_gpu_autotune_level=0")
random = np.random.default_rng()


class Bench:
    def __init__(self, device: ks.Device) -> None:
        self.device, self.is_gpu = device, device.info.is_gpu

    @property
    def torch(self) -> Any:
        return importlib.import_module("torch")

    @property
    def cupy(self) -> Any:
        return importlib.import_module("cupy")

    def time(self, work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
        """Seconds for a call, of `repeats` in a row on a GPU, until the device is done."""
        repeats = repeats if self.is_gpu else 1

        def batch() -> Any:
            for _ in range(repeats):
                answer = work()
            self.device.synchronize_all()
            return answer

        seconds, answer = timed(batch)
        return seconds / repeats, answer

    def place(self, array: Any) -> ks.Array:
        return ks.asarray(array, device=self.device)


def report(title: str, seconds: float, **peers: float) -> None:
    others = "".join(f"; {name} {each * 1e3:.3f} ms, {each / seconds:.2f}x" for name, each in peers.items())
    print(f"{title}: {seconds * 1e3:.3f} ms{others}", flush=True)


def nmf_step(bench: Bench, n: int, m: int, rank: int, dtype: Any) -> None:
    """A whole call over its steps, so with the checks, the start and the residual's history."""
    host = [random.random(shape, dtype) for shape in ((n, m), (n, rank), (rank, m))]
    x, w, h = map(bench.place, host)
    steps = 200 if bench.is_gpu else 10
    seconds, result = bench.time(
        lambda: ks.linalg.nmf(x, rank, method="multiplicative", W=w, H=h, steps=steps, tolerance=0)
    )
    theirs = [bench.torch.from_numpy(each).cuda() for each in host] if bench.is_gpu else host

    def peer() -> Any:
        x, w, h = theirs[0], theirs[1] + 0, theirs[2] + 0
        for _ in range(steps):
            w *= (x @ h.T) / (w @ (h @ h.T) + 1e-9)
            h *= (w.T @ x) / (w.T @ w @ h + 1e-9)
        return h

    peer_seconds, expected = bench.time(peer)
    np.testing.assert_allclose(result.H, expected.cpu() if bench.is_gpu else expected, rtol=2e-3, atol=1e-4)
    title = f"multiplicative NMF step, {n} x {m}, rank {rank}, {np.dtype(dtype)}"
    report(title, seconds / steps, **{"PyTorch" if bench.is_gpu else "NumPy": peer_seconds / steps})


def nmf_to_residual(bench: Bench, n: int, m: int, rank: int) -> None:
    """From the host's data to within 1% of the least residual, with the start. scikit-learn takes as many steps."""
    x = random.random((n, rank), np.float32) ** 4 @ random.random((rank, m), np.float32) ** 4
    x += 0.2 * random.random((n, m), np.float32)
    history = ks.linalg.nmf(x, rank, steps=500, device=bench.device).residuals
    target = 1.01 * history[-1]
    steps = int(np.argmax(history <= target))
    seconds, _ = bench.time(lambda: ks.linalg.nmf(x, rank, steps=steps, tolerance=0, device=bench.device))
    for peer_steps in range(steps, 10 * steps, steps // 4 + 1):
        start = time.perf_counter()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            w, h, _ = non_negative_factorization(x, n_components=rank, init="nndsvd", tol=0, max_iter=peer_steps)
        peer_seconds = time.perf_counter() - start
        error = bench.place(x) - bench.place(w) @ bench.place(h)
        if (ks.sum(error**2) / ks.sum(bench.place(x) ** 2)).item() ** 0.5 <= 1.001 * target:
            break
    else:
        raise AssertionError("scikit-learn does not reach the residual")
    report(f"NMF, {n} x {m}, to {target:.4f} in {steps} steps (the peer: {peer_steps})", seconds, sklearn=peer_seconds)


def spectra(bench: Bench, name: str, shape: tuple[int, ...], dtype: Any) -> None:
    host = random.random(shape, dtype)
    host = host + host.mT if name == "eigh" else host
    options = {} if name == "eigh" else {"full_matrices": False}

    def solve(library: Any, a: Any) -> tuple[float, Any]:
        return bench.time(lambda: getattr(library.linalg, name)(a, **options))

    seconds, result = solve(ks, bench.place(host))
    first = host.reshape(-1, *shape[-2:])[:20].astype("d")
    expected = np.linalg.eigvalsh(first) if name == "eigh" else np.linalg.svdvals(first)
    parts = [np.asarray(each) for each in result]
    left, values, right = (parts[1], parts[0], parts[1].mT) if name == "eigh" else parts
    bound = 10 * shape[-1] * np.finfo(dtype).eps * abs(expected).max()
    assert abs(values.reshape(-1, shape[-1])[:20] - expected).max() < bound
    assert abs(left * values[..., None, :] @ right - host).max() < bound
    peers = {"NumPy": (np, host)}
    if bench.is_gpu:
        peers = {
            "PyTorch": (bench.torch, bench.torch.from_numpy(host).cuda()),
            "CuPy": (bench.cupy, bench.cupy.asarray(host)),
        }
    title = f"{name}, {' x '.join(map(str, shape))}, {np.dtype(dtype)}"
    times = {}
    for peer, each in peers.items():
        try:
            times[peer] = solve(*each)[0]
        except RuntimeError as error:
            print(f"{peer} fails: {str(error)[:60]}")
    report(title, seconds, **times)


def tridiagonal(
    bench: Bench, shape: tuple[int, ...], axis: int, dtype: Any, middle: float = 4, periodic: bool = False
) -> None:
    host, n = random.standard_normal(shape, dtype), shape[axis]
    rhs, matrix = bench.place(host), ks.linalg.Tridiagonal(n, (1, middle, 1), periodic=periodic)
    seconds, answer = bench.time(lambda: matrix.solve(rhs, axis), 20)
    x = np.asarray(answer)
    ends = [] if periodic else [0, n - 1]
    residual = np.delete(np.roll(x, 1, axis) + middle * x + np.roll(x, -1, axis) - host, ends, axis)
    assert abs(residual).max() < 100 * np.finfo(dtype).eps * abs(x).max()
    copy = ks.empty_like(rhs)
    copy_seconds, _ = bench.time(lambda: copy.__setitem__(..., rhs), 20)
    rate = max(ks.copy_bandwidth(bench.device), 2 * host.nbytes / copy_seconds)
    title = f"tridiagonal (1, {middle}, 1){', periodic' * periodic}, {shape} along {axis}, {np.dtype(dtype)}"
    title += f", {2 * host.nbytes / seconds / rate:.0%} of a copy's {rate / 1e9:.0f} GB/s"
    if bench.is_gpu or periodic:
        return report(title, seconds)
    bands, lines = np.repeat([[1], [middle], [1]], n, 1).astype(dtype), np.moveaxis(host, axis, 0).reshape(n, -1)
    report(title, seconds, scipy=bench.time(lambda: solve_banded((1, 1), bands, lines, check_finite=False))[0])


def density(bench: Bench, count: int, width: float, dtype: Any, method: str = "exact") -> None:
    host, at = random.standard_normal(count, dtype), np.linspace(-5, 5, 4096, dtype=dtype)
    samples, points = bench.place(host), bench.place(at)
    seconds, answer = bench.time(lambda: ks.stats.kde(samples, points, width, method=method))
    picked = at[2000::500].astype("d")
    expected = np.array([np.exp(-0.5 * ((each - host.astype("d")) / width) ** 2).mean() for each in picked])
    assert abs(np.asarray(answer)[2000::500] * width * np.sqrt(2 * np.pi) - expected).max() < 1e-5 * expected.max()
    title = f"{method} density, {count:.0e} samples at 4096 points, bandwidth {width}, {np.dtype(dtype)}"
    if not bench.is_gpu or method != "exact":
        return report(title, seconds)
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)
    peer = jax.jit(lambda x, at: jax.numpy.exp(-0.5 * ((at[:, None] - x) / width) ** 2).mean(1))
    placed = jax.numpy.asarray(host), jax.numpy.asarray(at)
    report(title, seconds, JAX=bench.time(lambda: peer(*placed).block_until_ready())[0])


def jobs(bench: Bench) -> dict[str, list[Callable[[], None]]]:
    """The first of each kind is the headline."""
    f, d, part = np.float32, np.float64, 1 if bench.is_gpu else 4
    n, m = 20000 // part, 10000 // part
    batches = [
        (10000, 16, f),
        (10000, 16, d),
        (10**5, 3, f),
        (1000, 32, f),
        (1000, 33, f),
        (500, 100, f),
        (264, 128, d),
    ]
    lines = [((65536, 512), 1, d), ((65536, 512), 0, d), ((512, 65536), 0, d), ((512, 65536), 1, d)]
    listed: dict[str, list[tuple[Any, ...]]] = {
        "nmf": [
            (nmf_step, n, m, 16, f),
            (nmf_step, n - 1, m - 1, 10, f),
            (nmf_step, n, m, 16, d),
            (nmf_step, n, m, 64, f),
            (nmf_to_residual, n, m, 16),
        ],
        "eigh": [
            *((spectra, "eigh", (count // part, k, k), t) for count, k, t in batches),
            (spectra, "eigh", (1000 // part,) * 2, f),
        ],
        "svd": [
            (spectra, "svd", shape, f)
            for shape in (
                (10000 // part, 16, 16),
                (200, 33, 33),
                (40, 128, 128),
                (10**6 // part, 32),
                (10**5 // part, 128),
            )
        ],
        "tridiagonal": [
            *((tridiagonal, *each) for each in lines),
            *((tridiagonal, shape, axis, f) for shape, axis, _ in lines[:3]),
            *((tridiagonal, (300, 301, 302), axis, d) for axis in range(3)),
            (tridiagonal, *lines[0], 4, True),
            (tridiagonal, *lines[1], 2),
        ],
        "kde": [
            (density, 10**6, 0.07, f),
            (density, 10**6, 1.0, f),
            (density, 10**6, 0.07, d),
            (density, 10**8 // part**2, 0.03, f, "binned"),
        ],
    }
    return {
        kind: [functools.partial(job, bench, *rest) for job, *rest in all_jobs] for kind, all_jobs in listed.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=["nmf", "eigh", "svd", "tridiagonal", "kde"])
    parser.add_argument("--device")
    parser.add_argument("--all", action="store_true", help="also other types and sizes")
    flags = parser.parse_args()
    bench = Bench(ks.Device(flags.device))
    print(f"on {bench.device.info.name}")
    for kind in flags.kinds:
        for job in jobs(bench)[kind][: None if flags.all else 3 if kind == "tridiagonal" else 1]:
            job()


if __name__ == "__main__":
    main()
