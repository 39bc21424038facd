"""Neighbor lists and a density sum, beside scipy, PySPH and CuPy. Every time includes building the index."""

from collections.abc import Callable
from typing import Any

import numpy as np
from harness import Bench, Job, Peers, is_installed
from timing import timed

import kernsmith as ks

POINTS, NEIGHBORS, CHECKED = 1_000_000, 50, 300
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


def check(points: Any, reach: dict[str, Any], masses: Any, density: Any, found: dict[str, Any]) -> None:
    """Some particles' lists, densities and nearest, by brute force in float64."""
    lists, in_order, nearest = found["lists"], found["sorted lists"], found["16 nearest"]
    offsets, density = np.asarray(lists.offsets), np.asarray(density)
    assert np.array_equal(found["counts"], np.diff(offsets)) and np.array_equal(in_order.offsets, offsets)
    columns = [points[:, axis].astype(float) for axis in range(3)]
    h = np.asarray(reach["h"], float) if "h" in reach else np.full(len(points), reach["radius"] / 2)
    for i in random.choice(len(points), max(10, CHECKED * 100_000 // len(points))):
        squared: Any = sum((column - column[i]) ** 2 for column in columns)
        near = np.flatnonzero(squared < (2 * np.maximum(h, h[i])) ** 2)
        assert np.array_equal(np.sort(np.asarray(lists.indices[offsets[i] : offsets[i + 1]])), near)
        assert np.array_equal(np.asarray(in_order.indices[offsets[i] : offsets[i + 1]]), near)
        closest = np.partition(squared, 15)[:16]
        assert np.allclose(np.asarray(nearest.distances[i]), np.sqrt(np.sort(closest)), rtol=1e-4, atol=0)
        mean = (h[near] + h[i]) / 2
        q = np.sqrt(squared[near]) / mean
        weights = (np.maximum(2 - q, 0) ** 3 - 4 * np.maximum(1 - q, 0) ** 3) / (4 * np.pi * mean**3)
        assert np.isclose(density[i], masses[near] @ weights, rtol=1e-4)


def measure(points: Any, reach: dict[str, Any], device: ks.Device) -> tuple[dict[str, float], int]:
    """The seconds of each operation, and the number of pairs."""

    def waited(work: Callable[[], Any]) -> tuple[float, Any]:
        return timed(lambda: (work(), device.synchronize())[0])  # type: ignore[func-returns-value]

    masses = random.uniform(1, 2, len(points)).astype(points.dtype)
    x, m = ks.asarray(points, device=device), ks.asarray(masses, device=device)
    rho, index = ks.empty_like(m), ks.neighbors.Index(x, **reach)
    works: dict[str, Callable[[], Any]] = {
        "lists": lambda: ks.neighbors.search(x, **reach),
        "density sum": lambda: DENSITY(ks.neighbors.Index(x, **reach), m, rho),
        "counts": lambda: ks.neighbors.count(x, **reach),
        "sorted lists": lambda: ks.neighbors.search(x, sorted=True, **reach),
        "16 nearest": lambda: ks.neighbors.nearest(x, 16),
        "update": lambda: index.update(x),
        "refit": lambda: index.refit(x),
    }
    times, found = {}, {}
    for name, work in works.items():
        times[name], found[name] = waited(work)
        if name in ("update", "refit"):
            assert np.array_equal(index.count(), found["counts"]), f"the counts after {name}"
    check(points, reach, masses, rho, found)
    return times, found["lists"].indices.size


def with_scipy(points: Any, radius: float, pairs: int) -> Peers:
    from scipy.spatial import cKDTree

    def tree() -> Any:
        return cKDTree(points, balanced_tree=False, compact_nodes=False)

    def counts_in_order() -> Any:
        built = tree()
        return built.query_ball_point(points[built.indices], radius, workers=-1, return_length=True)

    plain_time, counts = timed(
        lambda: cKDTree(points).query_ball_point(points, radius, workers=-1, return_length=True), compiles=False
    )
    half_time, half = timed(lambda: tree().query_pairs(radius, output_type="ndarray"), compiles=False)
    assert counts.sum() == 2 * len(half) + len(points) == pairs
    return {
        "scipy, counts only": plain_time,
        "scipy, counts in its tree's order": timed(counts_in_order)[0],
        "scipy, each pair once": half_time,
    }


def with_pysph(points: Any, radius: float, pairs: int) -> Peers:
    from cyarray.api import UIntArray
    from pysph.base import nnps
    from pysph.base.utils import get_particle_array

    x, y, z = points.T.astype(float)
    particles = get_particle_array(name="all", x=x, y=y, z=z, h=np.full(len(x), radius / 2))
    times: Peers = {}
    for in_order in (False, True):
        for kind in (nnps.LinkedListNNPS, nnps.ZOrderNNPS, nnps.OctreeNNPS):
            finder = kind(dim=3, particles=[particles], radius_scale=2.0, cache=True)

            def search(finder: Any = finder) -> None:
                finder.update()
                finder.set_context(0, 0)
                finder.cache[0].find_all_neighbors()

            times[f"PySPH, {kind.__name__}{', in order' * in_order}"] = timed(search)[0]
        row = UIntArray()
        assert sum(finder.get_nearest_particles(0, 0, i, row) or row.length for i in range(len(x))) == pairs
        nnps.ZOrderNNPS(dim=3, particles=[particles], radius_scale=2.0).spatially_order_particles(0)
    return times


def with_cupy(points: Any) -> float:
    import cupy
    from cupyx.scipy.spatial import KDTree

    x = cupy.asarray(points)
    seconds, found = timed(lambda: (KDTree(x).query(x, k=16), cupy.cuda.Device().synchronize())[0])
    assert np.allclose(found[0].get(), np.asarray(ks.neighbors.nearest(points, 16).distances), rtol=1e-4)
    return seconds


def uniform_points(bench: Bench, points: Any, reach: dict[str, Any], usual: dict[str, float]) -> None:
    """Leaves the seconds of the lists, and those for each pair, in `usual`."""
    times, pairs = measure(points, reach, bench.device)
    usual |= {"lists": times["lists"], "a pair": times["lists"] / pairs}
    peers: dict[str, Peers] = {"lists": {}}
    if bench.is_gpu:
        peers["16 nearest"] = {"cupyx": with_cupy(points) if bench.peer("cupy") else bench.missing("CuPy")}
    else:
        for name, with_peer in (("scipy", with_scipy), ("PySPH", with_pysph)):
            is_there = is_installed(name.lower())
            peers["lists"] |= with_peer(points, reach["radius"], pairs) if is_there else {name: bench.missing(name)}
    targets = {
        "lists": bench.target(cuda="at most 2.5 ms", cpu="at least 3x"),
        "density sum": bench.target(cuda="at most 1 ms"),
    }
    for name, seconds in times.items():
        note = f"{pairs / 1e6:.1f} million pairs" * (name == "lists")
        bench.report(f"Uniform, {name}", seconds, peers.get(name), target=targets.get(name, ""), note=note)


def variant(bench: Bench, title: str, points: Any, reach: dict[str, Any]) -> tuple[float, int]:
    """The seconds of the lists, and the number of pairs."""
    times, pairs = measure(points, reach, bench.device)
    for name, seconds in times.items():
        bench.report(f"{title}, {name}", seconds, note=f"{pairs / 1e6:.1f} million pairs" * (name == "lists"))
    return times["lists"], pairs


def clustered(bench: Bench, usual: dict[str, float]) -> None:
    points, target = halos(POINTS), bench.target(cuda="at most 3x")
    for title, reach in (("Halos, one radius", with_one_radius), ("Halos, their own h", with_own_h)):
        seconds, pairs = variant(bench, title, points, reach(points))
        peers: Peers = {"uniform points": usual.get("a pair", "they failed")}
        bench.report(f"{title}, lists, a pair", seconds / pairs, peers, unit="ps", target=target, headline=False)


def ten_million(bench: Bench, usual: dict[str, float]) -> None:
    seconds, _ = variant(bench, "Ten million", *uniform(10 * POINTS))
    peers: Peers = {"one million": usual.get("lists", "they failed")}
    bench.report("Ten million, lists", seconds, peers, target=bench.target(cuda="at most 12x"), headline=False)


def in_order(bench: Bench, points: Any, reach: dict[str, Any]) -> None:
    variant(bench, "Uniform, in order", points[np.asarray(ks.neighbors.Index(points, **reach).order())], reach)


def main() -> None:
    bench, (points, reach), usual = Bench(__doc__), uniform(POINTS), dict[str, float]()
    jobs: list[Job] = [
        (uniform_points, points, reach, usual),
        (clustered, usual),
        (variant, "Uniform, float64", points.astype(float), reach),
        (ten_million, usual) if bench.is_gpu else (in_order, points, reach),
    ]
    bench.run(jobs)


if __name__ == "__main__":
    main()
