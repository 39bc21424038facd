"""Kernel density estimates, on a GPU beside JAX."""

import os
from typing import Any

import numpy as np
from harness import Bench, Peers

import kernsmith as ks

# With its autotuner, JAX 0.11 takes minutes or more to compile the density.
os.environ.setdefault("XLA_FLAGS", "--xla_gpu_autotune_level=0")
random = np.random.default_rng()


def density(bench: Bench, count: int, width: float, dtype: Any, method: str = "exact", target: str = "") -> None:
    host, at = random.standard_normal(count, dtype), np.linspace(-5, 5, 4096, dtype=dtype)
    samples, points = bench.place(host), bench.place(at)
    seconds, answer = bench.time(lambda: ks.stats.kde(samples, points, width, method=method))
    # A sample beyond 10 bandwidths adds less than 1e-21.
    distances = [host[abs(host - each) < 10 * width].astype("d") - float(each) for each in at[2000::500]]
    expected = np.array([np.exp(-0.5 * (each / width) ** 2).sum() / count for each in distances])
    assert abs(np.asarray(answer)[2000::500] * width * np.sqrt(2 * np.pi) - expected).max() < 1e-5 * expected.max()
    peers: Peers = {"JAX": bench.missing("JAX")} if bench.is_gpu and method == "exact" else {}
    if peers and (jax := bench.peer("jax")):
        jax.config.update("jax_enable_x64", True)
        peer = jax.jit(lambda x, at: jax.numpy.exp(-0.5 * ((at[:, None] - x) / width) ** 2).mean(1))
        placed = jax.numpy.asarray(host), jax.numpy.asarray(at)
        peers["JAX"] = bench.time(lambda: peer(*placed).block_until_ready())[0]
    work = f"{method.title()}, {count / 1e6:g} million, bandwidth {width}, {np.dtype(dtype)}"
    bench.report(work, seconds, peers, target=target, note="normal samples, at 4,096 points")


def main() -> None:
    bench = Bench(__doc__)
    bench.run(
        [
            (density, 10**6, 0.07, "f", "exact", bench.target(cuda="at least 2x")),
            (density, 10**6, 1.0, "f"),
            (density, 10**6, 0.07, "d"),
            (density, 10**8 if bench.is_gpu else 10**8 // 16, 0.03, "f", "binned"),
        ]
    )


if __name__ == "__main__":
    main()
