"""Lists, counts and the nearest, against brute force."""

import numpy as np
import pytest
from brute_force import are_neighbors, assert_lists_are, lattice, squared_distances

ks = pytest.importorskip("kernsmith")
nb = ks.neighbors


def check(points, where, **options):
    expected = are_neighbors(points, **options)
    assert_lists_are(nb.search(points, device=where, **options), expected)
    return expected


def awkward_sets(random):
    cloud = random.uniform(-1, 1, (1100, 3))
    far = np.r_[cloud, [[1e9, 0, -1e9]]]
    flat = cloud * [1, 1, 0]
    clumps = np.r_[cloud[:500] * 1e-3, cloud[500:] * 30]
    few = [(cloud[:count], 1.0) for count in (1, 31, 32, 33)]
    return [(cloud, 0.3), (cloud - 7, 0.2), (far, 0.3), (flat, 0.1), (clumps, 4e-4), (cloud, 1e-6), *few]


@pytest.mark.parametrize("dtype", ["f", "d"])
@pytest.mark.sampled(dtype=["f"])
def test_awkward_sets(where, random, dtype):
    for points, radius in awkward_sets(random):
        check(points.astype(dtype), where, radius=radius)


@pytest.mark.parametrize("dtype", ["f", "d"])
@pytest.mark.sampled(dtype=["f"])
def test_ties_on_a_lattice_are_left_out(where, dtype):
    points = lattice(7).astype(dtype)
    middle = len(points) // 2
    for radius, count in {1: 1, 1.1: 7, 1.5: 19, 1.8: 27, 2: 27, 2.1: 33, 2.4: 57, 2.6: 81}.items():
        assert nb.count(points, radius, device=where)[middle].item() == count
    # Here rounding has moved each tie a little, to either side.
    expected = check(points * points.dtype.type(0.1) - points.dtype.type(0.3), where, radius=0.2)
    assert expected.sum(1).max() > 27 and expected.sum() < are_neighbors(points, 2.001).sum()


def test_ties_between_points_that_have_gone_round_the_box_many_times(random):
    points = lattice(10, 2) * 0.07 + random.integers(-500, 500, (100, 2)) * 0.7
    expected = check(points, "cpu", radius=0.14, box=(0.7, 0.7))
    assert 9 < expected.sum(1).mean() < 13


def test_distances_that_float32_cannot_tell_from_the_radius(where, random):
    directions = random.normal(size=(500, 3))
    points = (0.7 * directions / np.linalg.norm(directions, axis=1)[:, None]).astype("f")
    expected = check(points, where, radius=0.7, queries=np.zeros((1, 3), "f"))
    assert 100 < expected.sum() < 400


def test_long_lists_and_sorted_ones(where, random):
    points = random.normal(size=(4500, 3)).astype("f")
    queries = np.r_[points[:40], np.float32([[9, 9, 9]])]
    for radius in (0.6, 3.5):
        lists = nb.search(points, radius, queries=queries, sorted=True, device=where)
        assert_lists_are(lists, are_neighbors(points, radius, queries=queries), in_order=True)
    check(np.ones((300, 3), "f"), where, radius=1e-3)


def test_no_particles(where):
    none, some = np.zeros((0, 3), "f"), np.ones((5, 3), "f")
    for points, queries in [(none, None), (none, some), (some, none)]:
        check(points, where, radius=1.0, queries=queries)
    assert nb.nearest(some, 2, queries=none, device=where).indices.shape == (0, 2)


@pytest.mark.parametrize(
    ("dimensions", "dtype", "is_periodic", "has_h"),
    [(3, "f", True, True), (3, "d", False, True), (2, "d", True, False), (1, "f", False, False)],
)
@pytest.mark.sampled(is_periodic=[True], has_h=[True])
def test_random_problems(where, random, dimensions, dtype, is_periodic, has_h):
    def draw(count):
        points = random.uniform(-2, 3, (count, dimensions))
        return (np.round(points * 4) / 4 if random.random() < 0.3 else points).astype(dtype)

    def draw_h(count):
        return (0.005 * 100 ** random.random(count) ** random.choice([1, 30])).astype(dtype)

    pairs = 0
    for _ in range(12):
        points = draw(random.integers(1, 400))
        options = {"h": draw_h(len(points)), "radius_scale": 2.5} if has_h else {"radius": random.choice([0.25, 0.9])}
        if is_periodic:
            # Some are below twice the reach.
            options["box"] = [*random.choice([0, 0.3, 1, 5], dimensions - 1), random.choice([0.7, 2])]
        if random.random() < 0.5:
            options["queries"] = draw(random.integers(1, 100))
            if has_h and random.random() < 0.5:
                options["query_h"] = draw_h(len(options["queries"]))
        pairs += check(points, where, **options).sum()
    assert pairs > 2000


def test_a_few_that_reach_just_past_a_row_of_others(where, random):
    points = (lattice(12) / 8 + [1000, -0.7, 0]).astype("f")
    points = np.r_[points, np.float32(points[900] + 0.06 + 1e-3 * random.normal(size=(1000, 3)))]
    h = np.full(len(points), 1e-4, "f")
    h[random.choice(12**3, 60)] = np.nextafter(np.float32(random.integers(1, 6, 60) / 16), np.float32(1))
    assert check(points, where, h=h, box=(1.5, None, 1.5)).sum() > 10 * len(points)


@pytest.mark.parametrize(("k", "box"), [(7, None), (40, (1, 1, 1)), (100, (1, None, 0.5))])
@pytest.mark.sampled(k=[7])
def test_the_nearest(where, random, k, box):
    cloud = random.random((1200, 3))
    for points in (cloud, lattice(8) / 4, np.ones((200, 3)), np.r_[cloud, [[0, 1e30, 0]]], cloud[:k]):
        points = points.astype("f")
        for queries in (None, random.normal(size=(40, 3)).astype("f") * 5):
            squared = squared_distances(points if queries is None else queries, points, box)
            expected = np.argsort(squared, kind="stable")[:, :k]
            distances, indices = nb.nearest(points, k, queries=queries, box=box, device=where)
            np.testing.assert_array_equal(indices, expected)
            np.testing.assert_array_equal(distances, np.sqrt(np.take_along_axis(squared, expected, 1)).astype("f"))


def test_many_particles_against_scipy(device, random):
    tree = pytest.importorskip("scipy.spatial").cKDTree
    # The clumps are too tight for the shorter keys, and one particle is far away.
    centers = random.random((300, 3))
    points = np.r_[np.repeat(centers, 400, 0) + 1e-5 * random.normal(size=(120_000, 3)), [[1e9] * 3]].astype("f")
    points = random.permutation(points)
    index = nb.Index(points, 5e-6, device=device)
    np.testing.assert_array_equal(index.count(), tree(points).query_ball_point(points, 5e-6, return_length=True))
    order = np.asarray(index.order())
    np.testing.assert_array_equal(np.sort(order), np.arange(len(points)))
    # Two particles of a clump are 2.2e-5 apart on average.
    assert np.median(np.linalg.norm(np.diff(points[order], axis=0), axis=1)) < 1e-5


def test_lists_that_cannot_fit_are_refused_with_their_size(device):
    index = nb.Index(np.zeros((1_000_000, 3), "f"), 1.0, device=device)
    with pytest.raises(ks.OutOfMemoryError, match=r"1000000000000 pairs and need 3\.638 TiB"):
        index.search()
    np.testing.assert_array_equal(index.nearest(2, [[0, 0, 1]] * 2000).indices, [[0, 1]] * 2000)


def test_other_types_and_layouts(random):
    points = random.random((200, 3)).astype("f")
    expected = are_neighbors(points, 0.3)
    assert_lists_are(nb.search(np.asfortranarray(points), 0.3), expected)
    assert_lists_are(nb.search(ks.asarray(points.T.copy()).T * 1, 0.3), expected)
    assert_lists_are(nb.search(lattice(4).tolist(), 2), are_neighbors(lattice(4), 2))
    assert_lists_are(nb.search(points[:, 0], 0.1), are_neighbors(points[:, :1], 0.1))
    assert_lists_are(nb.search(points, h=0.125, box=[(-1, 0), None, 2]), are_neighbors(points, 0.25, box=(1, None, 2)))
    # In float32 this query would be on the tie.
    assert nb.count(np.float32([[0, 0, 0]]), 1, queries=[[1 - 1e-12, 0, 0]]).item() == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs a radius or h"),
        ({"radius": 1, "h": np.ones(5)}, "either a radius or h"),
        ({"radius": 0}, "the radius is 0"),
        ({"radius": np.nan}, "the radius is nan"),
        ({"radius": 1e20}, "1e18 in float32"),
        ({"h": np.ones(4)}, r"h has the shape \(4,\)"),
        ({"h": [1, 1, 1, -1, np.nan]}, "particle 3 has an h"),
        ({"h": np.ones(5), "radius_scale": -2}, "radius_scale is -2"),
        ({"radius": 1, "box": (1, 2)}, "2 periods, and the points have 3"),
        ({"radius": 1, "box": (1, -2, 1)}, "the period -2"),
        ({"radius": 1, "queries": np.ones((2, 2), "f")}, "queries are in 2-D"),
        ({"radius": 1, "queries": np.float32([[0, 0, 0], [0, np.inf, 0]])}, "among the queries, particle 1 has"),
        ({"radius": 1, "points": np.ones((3, 5))}, r"shape \(3, 5\)"),
        ({"radius": 1, "points": np.ones((3, 3), complex)}, "expected real numbers"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ks.ArgumentError, match=message):
        nb.search(**{"points": np.zeros((5, 3), "f")} | options)


def test_nan_names_the_first_particle(device, random):
    points = random.random((3000, 3)).astype("f")
    points[[2345, 1234], [0, 2]] = np.nan
    with pytest.raises(ks.ArgumentError, match="particle 1234 has a coordinate that is NaN"):
        nb.search(points, 0.1, device=device)
    with pytest.raises(ks.ArgumentError, match="k is 6"):
        nb.nearest(points[:5], 6, device=device)
