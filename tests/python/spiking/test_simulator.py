"""What the simulator offers beyond Nengo's own suite."""

import contextlib
import os
import pickle
import re
import signal
import threading

import numpy as np
import pytest

ks = pytest.importorskip("kernsmith")
nengo = pytest.importorskip("nengo")


@pytest.fixture
def simulate(device):
    return lambda network, **options: ks.nengo.Simulator(network, progress_bar=False, device=device, **options)


def noisy_network():
    with nengo.Network(seed=1) as network:
        cells = nengo.Ensemble(60, 1, noise=nengo.processes.WhiteNoise(scale=False), label="cells")
        nengo.Connection(nengo.Node(nengo.processes.WhiteSignal(1, high=5)), cells)
        nengo.Probe(cells, synapse=0.02, label="value")
    return network


class NotANumberAfter(float):
    def __call__(self, t):
        return np.nan if t > self else 1


def test_seeds_decide_the_noise(simulate):
    network = noisy_network()
    runs = []
    with simulate(network, seed=1) as first, simulate(network, seed=2) as second:
        for simulator, seed in ((first, None), (second, None), (first, 2), (first, 1)):
            simulator.reset(seed)
            simulator.run_steps(80)
            runs.append(simulator.data[network.probes[0]])
    assert np.array_equal(runs[0], runs[3]) and np.array_equal(runs[1], runs[2])
    assert not np.array_equal(runs[0], runs[1])


def test_a_pickle_goes_on_where_it_was_taken(simulate):
    with noisy_network() as network:
        on_host = nengo.Node(nengo.processes.WhiteNoise(nengo.dists.Exponential(1), scale=False))
        nengo.Connection(on_host, network.ensembles[0])
    with simulate(network) as original:
        original.run_steps(50)
        with pickle.loads(pickle.dumps(original)) as copy:
            for simulator in (original, copy):
                simulator.run_steps(50)
    ours, theirs = (each.data[each.model.probes[0]] for each in (original, copy))
    assert len(ours) == 100 and np.array_equal(ours, theirs)


@pytest.mark.parametrize("has_node", [False, True])
def test_ctrl_c_leaves_whole_steps_and_the_run_can_go_on(simulate, has_node):
    with nengo.Network() as network:
        total = nengo.Node((lambda _t, x: x) if has_node else None, size_in=1)
        nengo.Connection(nengo.Node(1), total, synapse=None)
        nengo.Connection(total, total, synapse=0)
        probe = nengo.Probe(total)
    with simulate(network, dtype="float64") as simulator:

        def press_later():
            while simulator.n_steps == 0:
                threading.Event().wait(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        presser = threading.Thread(target=press_later)
        with pytest.raises(KeyboardInterrupt):
            presser.start()
            simulator.run_steps(10**8)
        presser.join()
        assert len(simulator.data[probe]) == len(simulator.trange()) == simulator.n_steps > 0
        simulator.run_steps(3)
    assert np.array_equal(simulator.data[probe][:, 0], np.arange(1, simulator.n_steps + 1))


@pytest.mark.parametrize("culprit", ["loop", "node", "feedback"])
def test_a_value_that_is_not_finite_names_its_object(simulate, culprit):
    with nengo.Network(seed=1) as network:
        source = nengo.Node(NotANumberAfter(0.0105 if culprit == "node" else 1), label="node")
        loop = nengo.Ensemble(20, 1, neuron_type=nengo.RectifiedLinear(), label="loop")
        nengo.Connection(source, loop)
        nengo.Connection(loop, loop, transform=1e3 if culprit == "loop" else 0.1)
        total = nengo.Node(size_in=1)
        nengo.Connection(source, total)
        nengo.Connection(total, total, transform=1e4 if culprit == "feedback" else 0.1, label="feedback")
        probe = nengo.Probe(loop)
    with simulate(network) as simulator:
        with pytest.raises(nengo.exceptions.SimulationError, match=culprit) as caught:
            simulator.run(1)
        with contextlib.closing(pickle.loads(pickle.dumps(simulator))) as copy:
            assert np.array_equal(copy.data[copy.model.probes[0]], simulator.data[probe])
    assert isinstance(caught.value, ks.NonFiniteError) and f"in step {simulator.n_steps + 1} " in str(caught.value)
    assert 5 < len(simulator.data[probe]) == simulator.n_steps < 100 and np.isfinite(simulator.data[probe]).all()


def test_host_steps_tell_what_ran_in_python_and_its_cost(simulate):
    with noisy_network() as network:
        clock = nengo.Node(np.sin)
        slow = nengo.Node(lambda _t, _x: threading.Event().wait(0.002) or 0, size_in=1)
        nengo.Connection(clock, slow)
    with simulate(network) as simulator:
        simulator.run_steps(20)
    first, second = simulator.host_steps
    assert (first.object, first.calls, first.waits) == (slow, 20, True) and first.seconds >= 0.04
    assert (second.object, second.calls, second.waits) == (clock, 20, False)


def test_a_long_run_takes_no_more_of_the_devices_memory(simulate):
    with nengo.Network() as network:
        table = np.arange(7 * 500.0).reshape(7, 500)
        probe = nengo.Probe(nengo.Node(nengo.processes.PresentInput(table, 0.001)))
    with simulate(network) as simulator:
        before = simulator.device.memory_use().in_buffers
        simulator.run_steps(12_000)
        assert simulator.device.memory_use().in_buffers <= before
    assert np.array_equal(simulator.data[probe], table[np.arange(12_000) % 7])


def test_the_profile_has_a_row_for_each_group_of_operators(simulate):
    with simulate(noisy_network()) as simulator:
        profile = simulator.profile(0.05)
    assert simulator.n_steps == 50
    neurons = next(row for row in profile.rows() if row.label == "step/LIF neurons")
    assert (
        neurons.calls == 50 and neurons.seconds > 0 and neurons.flops >= 50 * 60 * 14 and neurons.bytes > 50 * 60 * 24
    )
    calls = [row.calls for row in profile.rows(sort="calls")]
    assert calls == sorted(calls, reverse=True) and "GFLOP/s" in profile.table() and "GB/s" in profile.table()
    for heading in re.split(r"  +", profile.table().splitlines()[0].strip()):
        assert len(profile.rows(sort=heading)) == len(calls)
    rates = [row.flops / row.seconds for row in profile.rows(sort="GFLOP/s") if row.seconds]
    kinds = [row.kind for row in profile.rows(sort="kind")]
    assert rates == sorted(rates, reverse=True) and kinds == sorted(kinds)


def test_slow_learning_is_not_lost_in_float32(simulate):
    with nengo.Network(seed=1) as network:
        cells = nengo.Ensemble(100, 1, neuron_type=nengo.LIFRate())
        nengo.Connection(nengo.Node(0.5), cells)
        learned = nengo.Connection(cells, nengo.Node(size_in=1), learning_rule_type=nengo.PES(1e-7))
        nengo.Connection(nengo.Node(0.001), learned.learning_rule)
    changes = []
    for simulator in (simulate(network), nengo.Simulator(network, progress_bar=False)):
        with simulator:
            weights = simulator.model.sig[learned]["weights"]
            simulator.run_steps(500)
            changes.append(simulator.signals[weights] - weights.initial_value)
            simulator.signals.reset(weights)
            np.testing.assert_allclose(simulator.signals[weights], weights.initial_value, rtol=1e-13)
    np.testing.assert_allclose(*changes, atol=1e-3 * np.abs(changes[1]).max())


@pytest.mark.parametrize(("name", "value"), [("network", "a.spiking"), ("dt", "a"), ("seed", 1.5), ("seed", -1)])
def test_a_wrong_argument_is_named(name, value):
    with pytest.raises(nengo.exceptions.ValidationError, match=name):
        ks.nengo.Simulator(**{"network": nengo.Network(), name: value})
