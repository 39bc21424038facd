"""An index that follows moving particles, also in a plan."""

import numpy as np
import pytest
from brute_force import are_neighbors, assert_lists_are

ks = pytest.importorskip("kernsmith")
nb = ks.neighbors


def test_it_follows_particles_and_keeps_its_memory(device, random):
    x = ks.asarray(random.random((700, 3), "f"), device=device)
    index = nb.Index(x, 0.15)
    lists = ks.empty(701, "int64", device=device), ks.empty(20_000, "int32", device=device)
    held = []
    for step in range(6):
        points = random.random((700, 3), "f")
        x[...] = points
        (index.refit if step % 2 else index.update)(x)
        assert_lists_are(index.search(out=lists), are_neighbors(points, 0.15))
        use = x.device.memory_use()
        held.append(use.in_buffers + use.in_pool)
    assert len(set(held[1:])) == 1
    index.refit(points[:100])
    assert_lists_are(index.search(), are_neighbors(points[:100], 0.15))


def test_two_sets_search_each_other(random):
    fluid, wall = random.random((300, 3)), random.random((200, 3))
    h = ks.asarray(random.uniform(0.02, 0.2, 300))
    moving, fixed = nb.Index(fluid, h=h), nb.Index(wall, 0.25)
    h *= 0.5
    moving.update(fluid)
    expected = are_neighbors(fluid, h=np.asarray(h), queries=wall, query_h=np.full(200, 0.125))
    assert_lists_are(moving.search(fixed), expected)
    assert_lists_are(fixed.search(moving), expected.T)
    with pytest.raises(ks.ArgumentError, match=r"no box, and that of the queries is 3-D float64 .* box \(1, 1, 1\)"):
        fixed.count(nb.Index(fluid, box=1))


def test_a_failed_update_is_not_forgotten(random):
    points = random.random((50, 3), "f")
    index = nb.Index(points, 0.3)
    with pytest.raises(ks.ArgumentError, match="particle 0"):
        index.update(points * np.float32(np.nan))
    with pytest.raises(ks.ArgumentError, match="last update failed: particle 0"):
        index.count()
    index.refit(points)
    assert_lists_are(index.search(), are_neighbors(points, 0.3))


def test_a_plan_updates_and_searches(device, random):
    x = ks.asarray(random.random((500, 3), "f"), device=device)
    index, shrink = nb.Index(x, 0.1), ks.Scalar(np.float32(0.9), device=device)
    lists = ks.empty(501, "int64", device=device), ks.zeros(6000, "int32", device=device)
    plan = ks.Plan(device)

    @plan.record
    def step():
        x[...] = x * shrink
        index.update(x)
        index.search(out=lists, sorted=True)
        with pytest.raises(ks.ArgumentError, match="give the search lists to fill"):
            index.search()

    plan.run(3)
    assert_lists_are(lists, are_neighbors(np.asarray(x), 0.1), in_order=True)

    shrink.set(0.01)
    with pytest.raises(ks.ArgumentError, match="have 250000 pairs, and their indices have room for 6000"):
        plan.run()
    assert lists[0].max().item() == 6000
    with pytest.raises(ks.ArgumentError, match="have 250000 pairs"):
        index.search(out=lists)

    x[77:] = np.nan
    with pytest.raises(ks.ArgumentError, match="particle 77 has a coordinate that is NaN"):
        plan.run(2)


@pytest.mark.parametrize("use", ["update", "count"])
def test_a_plan_refuses_an_index_whose_number_of_particles_changed(device, random, use):
    x = ks.asarray(random.random((100, 3), "f"), device=device)
    index, plan = nb.Index(x, 0.1), ks.Plan(device)
    plan.record(lambda: index.update(x) if use == "update" else index.count())
    index.update(x)
    plan.run()
    index.update(x[:50])
    for _ in range(2):
        with pytest.raises(ks.ArgumentError, match="had 100 particles when the plan was recorded"):
            plan.run()


def test_a_plan_follows_a_scalar_as_h(random):
    x, h = ks.asarray(random.random((100, 3), "f")), ks.Scalar(np.float32(0.5))
    index, counts, plan = nb.Index(x, h=h), ks.zeros(100, "int32"), ks.Plan()

    @plan.record
    def step():
        index.refit(x)
        counts[...] = index.count()

    h.set(0.125)
    plan.run()
    np.testing.assert_array_equal(counts, are_neighbors(np.asarray(x), 0.25).sum(1))
    with pytest.raises(ks.ArgumentError, match="cannot follow a Scalar as its radius"):
        nb.Index(x, h)


def test_the_order_keeps_neighbors_together_that_have_gone_round_the_box(device, random):
    inside = random.integers(0, 1024, (2000, 3)).astype("f") / 1024
    outside = inside + random.integers(-20, 20, inside.shape).astype("f")
    order = np.asarray(nb.Index(outside, box=1, device=device).order())
    assert np.linalg.norm(np.diff(inside[order], axis=0), axis=1).mean() < 0.12  # At random it is 0.66.
