"""Plans, the profiler and the tuner from Python."""

import gc
import json
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

ks = pytest.importorskip("kernsmith")


def test_a_plan_with_a_scalar_a_probe_and_a_host_step(device):
    x, rate, seen = ks.zeros(3, "f", device=device), ks.Scalar(1, "f", device), []
    add = ks.Elementwise("float* x, float by", "x[i] += by")
    plan = ks.Plan(device)

    @plan.record
    def doubled():
        add(x, rate)
        plan.host(lambda: seen.append(x[0].item()))
        return x * 2 + 0.5 * rate - (-rate) / 2

    probe = plan.probe(doubled, every=2)
    plan.run(2)
    rate.set(10)
    reports = []
    plan.run(2, progress=lambda *counts: reports.append(counts))
    assert seen == [1, 2, 12, 22]
    assert reports[-1] == (2, 2) and (plan.steps(), probe.steps(), rate.value) == (4, (2, 4), 10)
    assert_array_equal(probe.samples(), [[5] * 3, [54] * 3])
    assert "digraph" in plan.dot()


def test_nested_plans_keep_their_host_steps_and_are_then_freed(device):
    def build():
        inner, outer = ks.Plan(device), ks.Plan(device)

        def step():
            x[...] = x + 1
            done[...] = x % 3 == 0
            inner.host(lambda: seen.append(inner.steps()))

        inner.record(step)
        outer.record(lambda: inner.run_until(done))
        return outer, weakref.ref(inner)

    x, done, seen = ks.zeros((), int, device=device), ks.zeros((), bool, device=device), []
    outer, inner = build()
    gc.collect()
    outer.run(2)
    assert int(x) == len(seen) == 6
    del outer
    gc.collect()
    assert inner() is None


def test_exceptions_pass_through_and_rebinding_warns(device):
    u, v = ks.zeros(2, device=device), ks.ones(2, device=device)
    plan = ks.Plan(device)
    with pytest.raises(ZeroDivisionError):
        plan.record(lambda: 1 / 0)
    with pytest.raises(ks.ArgumentError, match="host"):
        plan.record(lambda: u.tolist())
    plan.record(lambda: plan.host(lambda: [][0]))
    with pytest.raises(IndexError):
        plan.run()

    def swap():
        nonlocal u, v
        v[...] = u + 1
        u, v = v, u

    def rebind():
        nonlocal u
        u = u + 1

    with pytest.warns(ks.KernsmithWarning, match="u and v got another array"):
        ks.Plan(device).record(swap)
    with pytest.warns(ks.KernsmithWarning, match="does not happen again"):
        ks.Plan(device).record(rebind)
    pair = [u, v]
    with pytest.warns(ks.KernsmithWarning, match=r"pair\[0\] and pair\[1\] got"):
        ks.Plan(device).record(lambda: pair.reverse())


def test_ragged_products(device, random):
    matrices, vectors = [random.random(shape) for shape in [(3, 2), (3, 5)]], [random.random(2), random.random(5)]
    y = ks.RaggedArray.zeros([(3,)], device=device)
    ks.RaggedGemv(y, ks.RaggedArray.of(matrices, device), ks.RaggedArray.of(vectors, device), [(0, 0, 0), (0, 1, 1)])(2)
    (result,) = y
    assert_allclose(result, 2 * (matrices[0] @ vectors[0] + matrices[1] @ vectors[1]))


def test_the_profiler(device, tmp_path):
    kernel, x = (
        ks.Program("__global__ void k(int* x) { *x += 1; }").kernel("k", device),
        ks.zeros(1, "i", device=device),
    )
    with ks.Profiler() as profiler, ks.Section("outer"):
        for _ in range(3):
            kernel(x, threads=1, label="mine", flops=7)
    kernel(x, threads=1)
    assert [(row.label, row.calls, row.flops) for row in profiler.rows()] == [("outer/mine", 3, 21)]
    profiler.save(tmp_path / "p.trace.json")
    assert json.loads((tmp_path / "p.trace.json").read_text())["traceEvents"] and "outer/mine" in profiler.table()


def test_tuning(device, tmp_path):
    source = (
        "__global__ void k(int* x, int n) { int i = blockIdx.x * B + threadIdx.x; if (i < n) x[i] += B == 4 ? 0 : i; }"
    )
    tunable, x, file = ks.Tunable(source, threads="n", block="B"), np.zeros(64, "i"), tmp_path / "tunings.json"
    options = {
        "space": {"B": range(4, 13, 4)},
        "where": "B < 12",
        "expected": {"x": np.arange(64, dtype="i")},
        "device": device,
    }
    tuning = ks.tune(tunable, x, 64, results=file, **options)
    assert {each.values["B"]: each.outcome for each in tuning.trials} == {4: "wrong", 8: "ok"}
    assert tuning.best.values == {"B": 8} and not x.any()
    assert "Mine" in tuning.plot(title="Mine") and "the best is B=8" in tuning.plot()
    tuned = ks.TunedKernel(tunable, file, device)
    tuned(x, 64)
    assert x.tolist() == list(range(64)) and tuned.choose(x, 64) == ks.Choice({"B": 8}, "")
    with pytest.raises(ZeroDivisionError):
        ks.tune(tunable, x, 64, progress=lambda state: state.done / 0, **options)


def test_a_plan_runs_alike_without_graphs(python, device):
    python.env["KERNSMITH_GRAPHS"] = "0"
    python.write(
        "count.py",
        f"""if True:
        import kernsmith as ks
        x, done, plan = ks.zeros(1, "i", device="{device}"), ks.zeros(1, "?", device="{device}"), ks.Plan("{device}")
        plan.record(lambda: (x.assign(x + 3), done.assign(x > 20)))
        probe = plan.probe(x, every=3)
        plan.run(2)
        print(plan.run_until(done), x.item(), probe.samples().tolist())""",
    )
    assert python.run("python3 count.py").stdout == "5 21 [[9], [18]]\n"
