"""Batches of eigh and svd: beside PyTorch and CuPy on a GPU, and NumPy elsewhere."""

from typing import Any

import numpy as np
from harness import Bench, Job, Peers

import kernsmith as ks

random = np.random.default_rng()


def decompose(
    bench: Bench, name: str, shape: tuple[int, ...], dtype: Any, target: str = "", headline: bool | None = None
) -> None:
    host = random.random(shape, dtype)
    host = host + host.mT if name == "eigh" else host
    options = {} if name == "eigh" else {"full_matrices": False}

    def solve(library: Any, a: Any) -> tuple[float, Any]:
        return bench.time(lambda: getattr(library.linalg, name)(a, **options), compiles=library is not np)

    def peer_time(library: Any, a: Any) -> float | str:
        try:
            return solve(library, a)[0]
        except RuntimeError as error:
            return f"it fails: {str(error)[:60]}"

    seconds, result = solve(ks, bench.place(host))
    first = host.reshape(-1, *shape[-2:])[:20].astype("d")
    expected = np.linalg.eigvalsh(first) if name == "eigh" else np.linalg.svdvals(first)
    parts = [np.asarray(each) for each in result]
    left, values, right = (parts[1], parts[0], parts[1].mT) if name == "eigh" else parts
    bound = 10 * shape[-1] * np.finfo(dtype).eps * abs(expected).max()
    assert abs(values.reshape(-1, shape[-1])[:20] - expected).max() < bound
    assert abs(left * values[..., None, :] @ right - host).max() < bound
    peers: Peers = {}
    if bench.is_gpu:
        torch, cupy = bench.peer("torch"), bench.peer("cupy")
        peers["PyTorch"] = peer_time(torch, torch.from_numpy(host).cuda()) if torch else bench.missing("PyTorch")
        peers["CuPy"] = peer_time(cupy, cupy.asarray(host)) if cupy else bench.missing("CuPy")
    else:
        peers["NumPy"] = peer_time(np, host)
    count = f"{shape[0]:,}" if len(shape) == 3 else "one"
    work = f"{name}, {count} of {shape[-2]} x {shape[-1]}, {np.dtype(dtype)}"
    bench.report(work, seconds, peers, target=target, headline=headline)


def main() -> None:
    bench = Bench(__doc__)
    part = 1 if bench.is_gpu else 4
    batches = [(10000, 16, "d"), (10**5, 3, "f"), (1000, 32, "f"), (1000, 33, "f"), (500, 100, "f"), (264, 128, "d")]
    shapes = [(10000 // part, 16, 16), (200, 33, 33), (40, 128, 128), (10**6 // part, 32), (10**5 // part, 128)]
    shapes.append((1000 // part,) * 2)
    jobs: list[Job] = [
        (decompose, "eigh", (10000 // part, 16, 16), "f", bench.target(cuda="at least 3x")),
        *((decompose, "eigh", (count // part, k, k), dtype) for count, k, dtype in batches),
        (decompose, "eigh", (64 // part, 256, 256), "f"),
        (decompose, "eigh", (1000, 1000), "f", "", bench.is_cuda),
        (decompose, "eigh", (1000, 1000), "d"),
        (decompose, "eigh", (4000 if bench.is_gpu else 2000,) * 2, "f"),
        *((decompose, "svd", shape, "f") for shape in shapes),
    ]
    bench.run(jobs)


if __name__ == "__main__":
    main()
