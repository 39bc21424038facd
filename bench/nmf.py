"""Nonnegative factorization: a step beside PyTorch on `cuda` and NumPy on `cpu`, and a whole beside scikit-learn."""

import time
import warnings
from typing import Any

import numpy as np
from harness import Bench, Peers

import kernsmith as ks

random = np.random.default_rng()


def multiplied(x: Any, w: Any, h: Any, steps: int) -> Any:
    w, h = w + 0, h + 0
    for _ in range(steps):
        w *= (x @ h.T) / (w @ (h @ h.T) + 1e-9)
        h *= (w.T @ x) / (w.T @ w @ h + 1e-9)
    return h


def step(bench: Bench, n: int, m: int, rank: int, dtype: Any, target: str = "") -> None:
    """A whole call over its steps, so with the checks, the start and the residual's history."""
    host = [random.random(shape, dtype) for shape in ((n, m), (n, rank), (rank, m))]
    x, w, h = map(bench.place, host)
    steps = 200 if bench.is_gpu else 10

    def ours(count: int) -> Any:
        return ks.linalg.nmf(x, rank, method="multiplicative", W=w, H=h, steps=count, tolerance=0)

    seconds, result = bench.time(lambda: ours(steps))
    peers: Peers
    if torch := bench.peer("torch"):
        theirs = [torch.from_numpy(each).cuda() for each in host]
        peer_seconds, expected = bench.time(lambda: multiplied(theirs[0], theirs[1], theirs[2], steps))
        peers, expected = {"PyTorch": peer_seconds / steps}, expected.cpu()
    elif bench.is_gpu:
        # NumPy would take a minute over all the steps.
        peers, result = {"PyTorch": bench.missing("PyTorch")}, ours(5)
        expected = multiplied(host[0], host[1], host[2], 5)
    else:
        peer_seconds, expected = bench.time(lambda: multiplied(host[0], host[1], host[2], steps), compiles=False)
        peers = {"NumPy": peer_seconds / steps}
    np.testing.assert_allclose(result.H, expected, rtol=2e-3, atol=1e-4)
    bench.report(f"NMF step, {n} x {m}, rank {rank}, {np.dtype(dtype)}", seconds / steps, peers, target=target)


def to_residual(bench: Bench, n: int, m: int, rank: int) -> None:
    """From the host's data to within 1% of the least residual, with the start. scikit-learn takes as many steps."""
    x = random.random((n, rank), np.float32) ** 4 @ random.random((rank, m), np.float32) ** 4
    x += 0.2 * random.random((n, m), np.float32)
    history = ks.linalg.nmf(x, rank, steps=500, device=bench.device).residuals
    target = 1.01 * history[-1]
    steps = int(np.argmax(history <= target))
    seconds, result = bench.time(lambda: ks.linalg.nmf(x, rank, steps=steps, tolerance=0, device=bench.device))

    def reaches(w: Any, h: Any) -> bool:
        error = bench.place(x) - bench.place(w) @ bench.place(h)
        return bool((ks.sum(error**2) / ks.sum(bench.place(x) ** 2)).item() ** 0.5 <= 1.001 * target)

    # The noise alone, with the deviation of a uniform number, leaves a residual that is known.
    noise = 0.2 / 12**0.5 / np.sqrt(np.mean(x[::10] ** 2, dtype="d"))
    assert reaches(result.W, result.H) and target < 1.3 * noise, f"the residual is {target}, and the noise {noise}"
    work, note = f"NMF, {n} x {m}, from the host to within 1%", f"a residual of {target:.4f} in {steps} steps"
    if not (sklearn := bench.peer("sklearn.decomposition")):
        return bench.report(work, seconds, {"scikit-learn": bench.missing("scikit-learn")}, note=note)
    for peer_steps in range(steps, 10 * steps, steps // 4 + 1):
        start = time.perf_counter()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            w, h, _ = sklearn.non_negative_factorization(
                x, n_components=rank, init="nndsvd", tol=0, max_iter=peer_steps
            )
        peer_seconds = time.perf_counter() - start
        if reaches(w, h):
            return bench.report(work, seconds, {"scikit-learn": peer_seconds}, note=f"{note}; the peer: {peer_steps}")
    raise AssertionError("scikit-learn does not reach the residual")


def main() -> None:
    bench = Bench(__doc__)
    n, m = (20000, 10000) if bench.is_gpu else (5000, 2500)
    bench.run(
        [
            (step, n, m, 16, "f", bench.target(cuda="at least 1.3x")),
            (step, n - 1, m - 1, 10, "f"),
            (step, n, m, 16, "d"),
            (step, n, m, 64, "f"),
            (to_residual, n, m, 16),
        ]
    )


if __name__ == "__main__":
    main()
