"""Neighbor lists and a density sum, beside scipy, PySPH and CuPy. Every time includes building the index."""

import argparse
import importlib.util
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial import cKDTree
from timing import timed

import kernsmith as ks

NEIGHBORS, CHECKED = 50, 300
DENSITY = ks.neighbors.PairSum(
    "const real* m, real* rho", "rho[i] += m[j] * cubic_spline(r, h_ij);", before="rho[i] = 0;", name="density"
)
random = np.random.default_rng()


def uniform(count: int) -> tuple[Any, dict[str, Any]]:
    return random.random((count, 3), np.float32), {"radius": (NEIGHBORS / count / (4 / 3 * np.pi)) ** (1 / 3)}


def halos(count: int) -> Any:
    """200 Plummer spheres, whose sizes span a factor of 100, and whose masses one of 1,000."""
    masses = 1000 ** random.random(200)
    halo = random.choice(200, count, p=masses / masses.sum())
    distance = (1e-4 * 100 ** random.random(200))[halo] / np.sqrt(random.random(count) ** (-2 / 3) - 1)
    direction = random.normal(size=(count, 3))
    direction *= (distance / np.linalg.norm(direction, axis=1))[:, None]
    return (random.random((200, 3))[halo] + direction).astype(np.float32)


def with_one_radius(points: Any) -> dict[str, Any]:
    """The radius that gives about the usual number of neighbors on average."""
    on_device, low, high = ks.asarray(points), 1e-6, 1e-3
    for _ in range(10):
        radius = (low * high) ** 0.5
        low, high = (radius, high) if ks.neighbors.count(on_device, radius).mean().item() < NEIGHBORS else (low, radius)
    return {"radius": radius}


def with_own_h(points: Any) -> dict[str, Any]:
    return {"h": ks.neighbors.nearest(points, 40).distances[:, -1] / 2}


def check(points: Any, reach: dict[str, Any], lists: Any, masses: Any, density: Any) -> None:
    """Some particles' lists and densities, by brute force in float64."""
    offsets, density = np.asarray(lists.offsets), np.asarray(density)
    columns = [points[:, axis].astype(float) for axis in range(3)]
    h = np.asarray(reach["h"], float) if "h" in reach else np.full(len(points), reach["radius"] / 2)
    for i in random.choice(len(points), max(10, CHECKED * 100_000 // len(points))):
        squared: Any = sum((column - column[i]) ** 2 for column in columns)
        near = np.flatnonzero(squared < (2 * np.maximum(h, h[i])) ** 2)
        assert np.array_equal(np.sort(np.asarray(lists.indices[offsets[i] : offsets[i + 1]])), near)
        mean = (h[near] + h[i]) / 2
        q = np.sqrt(squared[near]) / mean
        weights = (np.maximum(2 - q, 0) ** 3 - 4 * np.maximum(1 - q, 0) ** 3) / (4 * np.pi * mean**3)
        assert np.isclose(density[i], masses[near] @ weights, rtol=1e-4)


def measure(name: str, points: Any, reach: dict[str, Any], device: ks.Device) -> tuple[float, int]:
    def waited(work: Callable[[], Any]) -> tuple[float, Any]:
        return timed(lambda: (work(), device.synchronize())[0])  # type: ignore[func-returns-value]

    masses = random.uniform(1, 2, len(points)).astype(points.dtype)
    x, m = ks.asarray(points, device=device), ks.asarray(masses, device=device)
    rho, index = ks.empty_like(m), ks.neighbors.Index(x, **reach)
    search_time, lists = waited(lambda: ks.neighbors.search(x, **reach))
    sum_time, _ = waited(lambda: DENSITY(ks.neighbors.Index(x, **reach), m, rho))
    check(points, reach, lists, masses, rho)
    others = {
        "counts": lambda: ks.neighbors.count(x, **reach),
        "sorted": lambda: ks.neighbors.search(x, sorted=True, **reach),
        "16 nearest": lambda: ks.neighbors.nearest(x, 16),
        "update": lambda: index.update(x),
        "refit": lambda: index.refit(x),
    }
    pairs = lists.indices.size
    print(
        f"{name:22} {pairs / 1e6:6.1f} M pairs: lists {search_time * 1e3:7.3f} ms ({search_time / pairs * 1e12:.1f} ps",
        f"a pair), density {sum_time * 1e3:7.3f} ms ({sum_time / pairs * 1e12:.1f} ps);",
        ", ".join(f"{title} {waited(work)[0] * 1e3:.3f}" for title, work in others.items()),
    )
    return search_time, pairs


def with_scipy(points: Any, radius: float, pairs: int) -> dict[str, float]:
    def tree() -> Any:
        return cKDTree(points, balanced_tree=False, compact_nodes=False)

    def counts_in_order() -> Any:
        built = tree()
        return built.query_ball_point(points[built.indices], radius, workers=-1, return_length=True)

    plain_time, counts = timed(lambda: cKDTree(points).query_ball_point(points, radius, workers=-1, return_length=True))
    half_time, half = timed(lambda: tree().query_pairs(radius, output_type="ndarray"))
    assert counts.sum() == 2 * len(half) + len(points) == pairs
    return {
        "scipy, counts only": plain_time,
        "scipy, counts only, in its tree's order": timed(counts_in_order)[0],
        "scipy, each pair once": half_time,
    }


def with_pysph(points: Any, radius: float, pairs: int) -> dict[str, float]:
    from cyarray.api import UIntArray
    from pysph.base import nnps
    from pysph.base.utils import get_particle_array

    print(f"PySPH has {nnps.get_number_of_threads()} threads")
    x, y, z = points.T.astype(float)
    particles = get_particle_array(name="all", x=x, y=y, z=z, h=np.full(len(x), radius / 2))
    times = {}
    for in_order in (False, True):
        for kind in (nnps.LinkedListNNPS, nnps.ZOrderNNPS, nnps.OctreeNNPS):
            finder = kind(dim=3, particles=[particles], radius_scale=2.0, cache=True)

            def search(finder: Any = finder) -> None:
                finder.update()
                finder.set_context(0, 0)
                finder.cache[0].find_all_neighbors()

            times[f"PySPH, {kind.__name__}{', particles already in order' * in_order}"] = timed(search)[0]
        row = UIntArray()
        assert sum(finder.get_nearest_particles(0, 0, i, row) or row.length for i in range(len(x))) == pairs
        nnps.ZOrderNNPS(dim=3, particles=[particles], radius_scale=2.0).spatially_order_particles(0)
    return times


def with_cupy(points: Any) -> dict[str, float]:
    import cupy
    from cupyx.scipy.spatial import KDTree

    x = cupy.asarray(points)
    seconds, found = timed(lambda: (KDTree(x).query(x, k=16), cupy.cuda.Device().synchronize())[0])
    assert np.allclose(found[0].get(), np.asarray(ks.neighbors.nearest(points, 16).distances), rtol=1e-4)
    return {"cupyx's KDTree, 16 nearest": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=1_000_000)
    parser.add_argument("--no-peers", action="store_true")
    flags = parser.parse_args()
    device = ks.Device()
    print(f"{device.id}: {device.info.name}")
    points, reach = uniform(flags.points)
    seconds, pairs = measure("uniform", points, reach, device)
    clustered = halos(flags.points)
    measure("halos, one radius", clustered, with_one_radius(clustered), device)
    measure("halos, h of their own", clustered, with_own_h(clustered), device)
    measure("uniform, float64", points.astype(float), reach, device)
    if device.info.is_gpu:
        measure("ten times as many", *uniform(10 * flags.points), device)
    if flags.no_peers:
        return
    if device.id.startswith("cuda") and importlib.util.find_spec("cupy"):
        for name, time in with_cupy(points).items():
            print(f"{name:60} {time * 1e3:8.1f} ms")
    if device.id != "cpu":
        seconds, _ = measure("uniform, on cpu", points, reach, ks.Device("cpu"))
    in_order = points[np.asarray(ks.neighbors.Index(points, **reach).order())]
    measure("in order, on cpu", in_order, reach, ks.Device("cpu"))
    peers = with_scipy(points, reach["radius"], pairs)
    if importlib.util.find_spec("pysph"):
        peers |= with_pysph(points, reach["radius"], pairs)
    else:
        print("PySPH is not installed")
    for name, time in peers.items():
        print(f"{name:60} {time * 1e3:8.1f} ms, {time / seconds:5.1f} times that of the lists on cpu")


if __name__ == "__main__":
    main()
