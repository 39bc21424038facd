import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.linalg
from scipy.special import exprel

import kernsmith as ks
from kernsmith.neurons import Group, Network, SpikeMonitor, StateMonitor, Synapses, ms, mV, second, seed


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_known_spike_times_in_any_pieces(device, dtype):
    model = "dv/dt = (2 - v) / tau : 1 (unless refractory)"
    cells = Group(300, model, threshold="v > 1", reset="v = 0", refractory=2 * ms, namespace={"tau": 10 * ms})
    spikes, states = SpikeMonitor(cells[298:]), StateMonitor(cells[100:], "v", record=[150], every=7)
    network = Network(spikes, states, dtype=dtype, device=device)
    for piece in (3.3, 3.7, 0.1, 32.9):
        network.run(piece * ms)
    assert cells.method == "exact"
    assert spikes.i.tolist() == [0, 1] * 4
    np.testing.assert_allclose(spikes.spike_trains()[1] / ms, [6.9, 15.8, 24.7, 33.6])
    np.testing.assert_allclose(states.t / ms, np.arange(0, 40, 0.7))
    np.testing.assert_allclose(states.v[0, :10], 2 - 2 * np.exp(-states.t[:10] / (10 * ms)), rtol=1e-5)
    assert len(ElementTree.fromstring(network.plot(title="<")).findall("{*}g")) == 2


@pytest.mark.sampled(size=[2**19 + 2])
@pytest.mark.parametrize("size", [2**18 + 3, 2**19 + 2])
def test_a_large_odd_group_has_each_cells_own_spike(form, monkeypatch, random, size):
    monkeypatch.setenv("KERNSMITH_TEST_GPU_FORMS", form[1])
    cells = Group(size, "dv/dt = 10 / ms : 1", threshold="v > 40", reset="v = -1000", method="euler")
    steps = random.integers(0, 40, len(cells))
    cells.v, spikes = 39.5 - steps, SpikeMonitor(cells)
    Network(spikes, dtype="float32", device=form[0]).run(4 * ms)
    assert np.array_equal(spikes.i, np.argsort(steps, kind="stable"))
    np.testing.assert_allclose(spikes.t / ms, 0.1 * np.sort(steps))


def test_exact_holds_for_equal_and_per_cell_time_constants(device):
    cells = Group(
        4, "dv/dt = (g - v) / (5*ms) : 1\ndg/dt = (1 - g - v) / tau : 1\ndh/dt = (g - h) / tau : 1\ntau : second"
    )
    taus = np.array([5, 0.01, 3, 1000])
    cells.tau, cells.g = taus * ms, 2
    Network(cells, dt=1 * ms, device=device).run(7 * ms)
    for cell, rate in enumerate(1 / taus):
        matrix = [[-0.2, 0.2, 0, 0], [-rate, -rate, 0, rate], [0, rate, -rate, 0], [0, 0, 0, 0]]
        expected = scipy.linalg.expm(7 * np.array(matrix)) @ [0, 2, 0, 1]
        np.testing.assert_allclose([cells.v[cell], cells.g[cell], cells.h[cell]], expected[:3], rtol=1e-10)


def test_float32_is_accurate_where_exponentials_are_shared(device):
    model = """
    v : 1
    all = 1 / exprel(-(v + 40) / 10) + exp(-(v + 65) / 20) + (1 - v) * exp(v / 9) * exp(-(v + 35) / 10) : 1
    small = 1 / exprel(-(v + 55) / 10) + exprel(v / 50) : 1
    """
    cells = Group(20_001, model)
    cells.v = v = np.linspace(-100, 0, len(cells)).astype(np.float32).astype(float)
    states = StateMonitor(cells, ["all", "small"])
    Network(states, dtype="float32", device=device).run(0.1 * ms)
    expected = 1 / exprel(-(v + 40) / 10) + np.exp(-(v + 65) / 20) + (1 - v) * np.exp(v / 9 - (v + 35) / 10)
    np.testing.assert_allclose(states.all[:, 0], expected, rtol=4e-6)
    np.testing.assert_allclose(states.small[:, 0], 1 / exprel(-(v + 55) / 10) + exprel(v / 50), rtol=4e-6)


def test_noise_has_its_variance_and_follows_the_seed(device):
    def simulate(key, pieces):
        seed(key)
        added = Group(20_000, "dv/dt = -v / (5*ms) + 3 * xi * sqrt(2 / (5*ms)) : 1")
        scaled = Group(20_000, "dv/dt = v * xi / sqrt(100*ms) : 1")
        scaled.v = 1
        network = Network(added, scaled, device=device)
        for _ in range(pieces):
            network.run(20 * ms / pieces)
        assert (added.method, scaled.method) == ("euler", "heun")
        return np.array([added.v, np.log(scaled.v)])

    first = simulate(1, 1)
    np.testing.assert_allclose(first.var(1), [9, 0.2], rtol=0.04)
    # In Ito's sense the logarithm's mean would be -0.1.
    assert abs(first[1].mean()) < 0.015
    assert abs(np.corrcoef(first)[0, 1]) < 0.03
    assert np.array_equal(simulate(1, 4), first)
    assert not np.array_equal(simulate(2, 1), first)


def test_random_delays_and_their_changes_lose_no_spike(form, monkeypatch, random):
    monkeypatch.setenv("KERNSMITH_TEST_GPU_FORMS", form[1])
    sources, sink = Group(70, "", threshold="rand() < 0.5"), Group(9, "total : 1")
    synapses = Synapses(sources, sink, "w : 1", on_pre="total += w")
    spikes, states = SpikeMonitor(sources), StateMonitor(sink, "total")
    network = Network(synapses, spikes, states, device=form[0])
    arrivals, weights, start = np.zeros((500, 9)), np.zeros(0), 0
    for steps, least, most in [(50, 40, 70), (3, 5, 9), (45, 0, 3), (100, 33, 34), (80, 2, 100)]:
        synapses.connect(i=random.integers(0, 70, 200), j=random.integers(0, 9, 200))
        weights, delays = np.append(weights, random.integers(1, 99, 200)), random.integers(least, most, len(synapses))
        synapses.w, synapses.delay = weights, delays * 0.1 * ms
        network.run(steps * 0.1 * ms)
        for step, cell in zip(np.rint(spikes.t / network.dt).astype(int), spikes.i, strict=True):
            own = (synapses.i == cell) & (step >= start)
            np.add.at(arrivals, (step + delays[own] + 1, synapses.j[own]), weights[own])
        start += steps
    assert abs(spikes.num_spikes / (70 * start) - 0.5) < 0.02
    assert np.array_equal(states.total.T, arrivals.cumsum(0)[:start])


def test_rules_for_connecting():
    cells = Group(400, "x : 1", threshold="False")
    cells.x = "i"

    def pairs(*given, **rule):
        synapses = Synapses(cells[100:], cells[:200], namespace={"reach": 2})
        synapses.connect(*given, **rule)
        return list(zip(synapses.i.tolist(), synapses.j.tolist(), strict=True))

    assert pairs("abs(x_pre - x_post) < reach") == [
        (i, j) for i in range(300) for j in range(200) if abs(i + 100 - j) < 2
    ]
    assert pairs(j="i // 2") == [(i, i // 2) for i in range(300)]
    assert pairs(i=3, j=[1, 5]) == [(3, 1), (3, 5)]
    chosen = np.array(pairs("i >= 150", p=0.1))
    assert abs(len(chosen) - 3000) < 200
    np.testing.assert_allclose(chosen.mean(0), [224.5, 99.5], atol=4)
    assert abs(np.mean(pairs(p="j / 200"), 0)[1] - 133) < 2
    with pytest.raises(ks.ArgumentError, match="for i = 200 the target is 200"):
        pairs(j="i")


def test_variables_have_units_and_write_through():
    tau = 10 * ms
    cells = Group(4, "dv/dt = -v / tau : volt\nrate = v / tau : volt/second\nx : 1", namespace=locals())
    cells.v = [1 * mV, 2 * mV, 3 * mV, 0]
    cells.v += 1 * mV
    cells.v[0] = 7 * mV
    cells.v["v > 3.5*mV and i > 0"] = 9 * mV
    cells[2:].x = "i + N"
    np.testing.assert_allclose(cells.v / mV, [7, 3, 9, 1])
    assert cells.x.tolist() == [0, 0, 2, 3]
    cells.tau = 5 * ms
    np.testing.assert_allclose(cells.rate.max() * second / mV, 1800)
    Network(cells, device="cpu").run(5 * ms)
    np.testing.assert_allclose(cells.v / mV, np.array([7, 3, 9, 1]) / np.e)
    for name, value, words in [
        ("v", 1, "needs volt"),
        ("V", 1, "no variable 'V'"),
        ("x", [1, 2], "2 values"),
        ("rate", 0, "worked out"),
    ]:
        with pytest.raises(ks.ArgumentError, match=words):
            setattr(cells, name, value)


def test_numpy_keeps_units():
    times = np.array([1.0, 3, 7]) * ms
    np.testing.assert_allclose([np.median(np.diff(times)) / ms, np.var(times) / ms**2], [3, 56 / 9])
    np.testing.assert_allclose(np.clip(np.concatenate([times, times[:1]]), 2 * ms, None) / ms, [2, 3, 7, 2])
    assert f"{times[1]:.4f}" == "0.0030 * second"
    with pytest.raises(ks.ArgumentError, match="an argument of concatenate"):
        np.concatenate([times, [1] * mV])


def test_parts_join_a_network_that_runs_in_odd_pieces():
    cells = Group(3, "x : 1", threshold="timestep(t, dt) == 30 and i < 2")
    synapses = Synapses(cells, model="w : 1", on_pre="x += w", delay=2 * ms)
    synapses.connect("j < N_post", j="i + 1")
    synapses.w[0, :], synapses.w[:, 2] = 5, 7
    states = StateMonitor(cells, "x")
    network = Network(synapses, device="cpu")
    with pytest.warns(ks.KernsmithWarning, match="a StateMonitor object of group is in no network"):
        network.run(0 * ms)
    for _ in range(16):
        network.run(0.25 * ms)
    network.add(states)
    calls = []
    network.run(2 * ms, progress=lambda *call: calls.append(call))
    assert calls[-1] == (20, 20)
    np.testing.assert_allclose(states.t / ms, np.arange(40, 60) / 10)
    assert states.x.T.tolist() == [[0, 0, 0]] * 11 + [[0, 5, 7]] * 9
    assert cells.x["i > 0"].tolist() == [5, 7]


def test_a_value_that_blows_up_gets_a_warning():
    cells = Group(1, "dv/dt = (1 + v**2) / ms : 1")
    with pytest.warns(ks.KernsmithWarning, match="v of group is infinite or NaN"):
        Network(cells, device="cpu").run(10 * ms)


@pytest.mark.parametrize(
    ("model", "settings", "words"),
    [
        ("dv/dt = -v : volt", {}, "dv/dt has the unit volt, but needs volt / second"),
        ("dv/dt = (1 - v) / ms : volt", {}, "do not agree: 1 and volt"),
        ("dv/dt = exp(v) * volt / ms : volt", {}, "argument of exp"),
        ("dv/dt = -v / tau : 1", {}, "tau is no variable"),
        ("dv/dt = -v / ms\ndw/dt = -w / ms : 1", {}, "needs a unit"),
        ("v : mV", {}, "write volt"),
        ("a = b : 1\nb = a : 1", {}, "circle"),
        ("dv/dt = -v**2 / ms : 1", {"method": "exact"}, "not linear"),
        ("dv/dt = int(v > 0) / ms : 1", {"method": "exact"}, "not linear"),
        ("dv/dt = xi / sqrt(ms) : 1", {"method": "rk4"}, "have noise"),
        ("dv/dt = v * xi / sqrt(ms) : 1", {"method": "euler"}, "multiplicative"),
        ("dv/dt = rand() / ms : 1", {}, "constant over dt"),
        ("v : volt", {"threshold": "v > 1"}, "threshold: the units"),
        ("v : 1", {"threshold": "v + 1"}, "must be a condition"),
        ("v : 1", {"threshold": "v > 1", "reset": "vv = 0"}, "vv is assigned, but is no variable"),
        ("v : 1 (constant)", {"threshold": "v > 1", "reset": "v = 0"}, "cannot be assigned"),
        ("v : 1", {"reset": "v = 0"}, "needs a threshold"),
        ("v : 1", {"threshold": "v > 1", "refractory": 2}, "needs second"),
    ],
)
def test_mistakes_are_named(model, settings, words):
    with pytest.raises(ks.ArgumentError, match=words):
        Group(1, model, **settings)


def test_what_synapses_cannot_do_is_refused():
    cells = Group(2, "dv/dt = 1 / ms : 1", threshold="v > 1")
    for settings in ({"model": "dw/dt = -w / ms : 1"}, {"on_pre": "v_pre = 0"}, {"on_post": "v = 0"}):
        with pytest.raises(ks.UnsupportedError):
            Synapses(cells, **settings)
    with pytest.raises(ks.UnsupportedError, match="v_pre"):
        Network(Synapses(cells, on_pre="v += v_pre"), device="cpu")


def test_the_command_runs_a_model_file(python, root):
    shutil.copy(root / "examples/cuba.neurons", python.path)
    line = "kernsmith neurons cuba.neurons cells=1000 --time 200*ms --device cpu --save P=s.csv --save P.v=v.npy"
    report = python.json(line + " --plot p.svg")
    spikes, traces = np.loadtxt(python.path / "s.csv", delimiter=","), np.load(python.path / "v.npy")
    assert len(spikes) == report["groups"][0]["spikes"]
    assert 4 < report["groups"][0]["rate"] < 8
    assert abs(report["synapses"][0]["size"] - 64_000) < 1000
    assert traces.shape == (2000, 4)
    for cell in range(3):
        resets = traces[:-1, 0][np.diff(traces[:, 1 + cell]) < -0.005]
        np.testing.assert_allclose(resets, spikes[spikes[:, 1] == cell, 0])
    assert "cell of P" in (python.path / "p.svg").read_text()
    assert "no constant 'tau'" in python.run("kernsmith neurons cuba.neurons tau=1*ms", 1).stderr
    assert "needs second" in python.run("kernsmith neurons cuba.neurons taum=1", 1).stderr
    python.write("bad.neurons", "[group A]\nsize: 1\nequations: v : 1\nthreshhold: v > 1\n")
    assert "line 1: there is no key threshhold" in python.run("kernsmith neurons bad.neurons", 1).stderr


def test_a_model_file_runs_in_python_as_in_the_command(python, root):
    flags = "cells=200 Vt=-51*mV --time 0.05 --device cpu --save P=spikes.npy"
    python.run(f"kernsmith neurons {root}/examples/cuba.neurons {flags}")
    ks.neurons.seed(0)
    model = ks.neurons.load(root / "examples/cuba.neurons", {"cells": 200, "Vt": "-51*mV"})
    Network(model.parts(), dt=model.dt, device="cpu").run(50 * ms)
    spikes, inhibition = model.spikes["P"], model.synapses["inhibition"]
    assert spikes.num_spikes > 20 and np.array_equal(np.load(python.path / "spikes.npy").T, [spikes.t.value, spikes.i])
    assert model.states["P"].v.shape == (3, 500) and len(inhibition.delay[39, :]) == np.sum(inhibition.i == 39) > 0
