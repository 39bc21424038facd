"""The same networks under Nengo's own simulator."""

import numpy as np
import pytest

ks = pytest.importorskip("kernsmith")
nengo = pytest.importorskip("nengo")


@pytest.fixture
def compare(form, monkeypatch):
    """Returns each probe's samples under both simulators."""
    monkeypatch.setenv("KERNSMITH_TEST_GPU_FORMS", form[1])

    def run(network, steps, dtype="float64", host_steps=0):
        with ks.nengo.Simulator(network, progress_bar=False, device=form[0], dtype=dtype) as ours:
            ours.run_steps(steps)
            assert len(ours.host_steps) == host_steps
        with nengo.Simulator(network, progress_bar=False, optimize=False) as theirs:
            theirs.run_steps(steps)
        assert network.all_probes
        return [(ours.data[probe], theirs.data[probe]) for probe in network.all_probes]

    return run


def assert_close(pairs, tolerance):
    for position, (ours, theirs) in enumerate(pairs):
        assert ours.shape == theirs.shape and np.abs(theirs).max() > 0, position
        assert np.abs(ours - theirs).max() <= tolerance * np.abs(theirs).max(), position


def wave(size, seed=1):
    return nengo.Node(nengo.processes.WhiteSignal(0.5, high=10, rms=0.4, seed=seed), size_out=size)


def chain(*neuron_types):
    with nengo.Network(seed=2) as network:
        source = wave(2)
        for neuron_type in neuron_types:
            a = nengo.Ensemble(70, 2, neuron_type=neuron_type)
            b = nengo.Ensemble(150, 1, neuron_type=neuron_type)
            nengo.Connection(source, a)
            nengo.Connection(a, b, function=np.prod)
            nengo.Probe(b, synapse=0.03)
    return network


RATES = [nengo.LIFRate(), nengo.AdaptiveLIFRate(), nengo.RectifiedLinear(), nengo.Sigmoid(), nengo.Tanh()]
SPIKES = [
    nengo.LIF(),
    nengo.LIF(tau_rc=0.004, min_voltage=-1, amplitude=0.5),
    nengo.AdaptiveLIF(),
    nengo.SpikingRectifiedLinear(),
    nengo.RegularSpiking(nengo.Tanh()),
    nengo.Izhikevich(),
]


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-10), ("float32", 1e-3)])
def test_rate_neurons_match_point_by_point(compare, dtype, tolerance):
    assert_close(compare(chain(*RATES), 300, dtype), tolerance)


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-6), ("float32", 0.02)])
def test_spiking_neurons_match_after_a_filter(compare, dtype, tolerance):
    *others, izhikevich = compare(chain(*SPIKES), 300, dtype)
    assert_close(others, tolerance)
    # With steps of 1 ms that one is chaotic, and rounding soon moves its spikes.
    assert_close([izhikevich], 15 * tolerance)


def test_random_spikes_have_the_same_mean_and_spread(compare):
    with nengo.Network(seed=1) as network:
        for kind in (nengo.PoissonSpiking, nengo.StochasticSpiking):
            bias = np.repeat([30.0, 700, 40_000], 300)
            cells = nengo.Ensemble(
                900, 1, neuron_type=kind(nengo.RectifiedLinear()), gain=np.ones(900), bias=bias + 300
            )
            nengo.Probe(cells.neurons)
    for pair in compare(network, 300, "float32"):
        ours, theirs = (each.reshape(-1, 3, 300) for each in pair)
        np.testing.assert_allclose(ours.mean((0, 2)), theirs.mean((0, 2)), rtol=0.03)
        np.testing.assert_allclose(ours.std((0, 2)), theirs.std((0, 2)), rtol=0.03)


def test_synapses_and_processes(compare):
    steps = {0.013: [1, 2], 0.05: [-1, 0], 0.0777: [3, 1], 0.15: [0, 1], 0.18: [2, 2]}
    uniform = nengo.dists.Uniform(-1, 2)
    with nengo.Network() as network:
        source = wave(3)
        high_pass = nengo.LinearFilter([0.02, 0], [0.02, 1])
        third_order = nengo.LinearFilter([1], np.poly([-40, -70, -90]))
        for synapse in (0, 0.005, 3, nengo.Alpha(0.01), nengo.Triangle(0.012), high_pass, third_order):
            nengo.Probe(source, synapse=synapse, sample_every=0.0025 if synapse == 3 else None)
        for process in (
            nengo.processes.WhiteNoise(seed=1),
            nengo.processes.WhiteNoise(uniform, scale=False, seed=2),
            nengo.processes.FilteredNoise(nengo.Alpha(0.01), seed=3),
            nengo.processes.BrownNoise(seed=4),
            nengo.processes.PresentInput(np.arange(6.0).reshape(3, 2), 0.0215),
            *(nengo.processes.Piecewise(steps, way) for way in ("zero", "linear", "nearest", "quadratic", "cubic")),
        ):
            nengo.Probe(nengo.Node(process, size_out=2))
    assert_close(compare(network, 250), 1e-9)


def test_transforms_slices_and_repeated_indices(compare, random):
    with nengo.Network(seed=3) as network:
        source = wave(72)
        places = random.integers(0, (40, 72), (200, 2))
        image = (6, 6, 2)
        for transform in (
            random.normal(size=(300, 72)),
            random.normal(size=72),
            nengo.Sparse((40, 72), places, random.normal(size=200)),
            nengo.Convolution(3, image, strides=(2, 1), padding="same"),
            nengo.Convolution(4, (2, 6, 6), (2, 3), channels_last=False, groups=2),
            nengo.ConvolutionTranspose(2, image, strides=(2, 2), padding="same"),
            nengo.Convolution(2, (24, 3), (5,), (3,)),
        ):
            target = nengo.Node(size_in=getattr(transform, "size_out", None) or len(transform))
            nengo.Connection(source, target, transform=transform)
            nengo.Probe(target)
        target = nengo.Node(size_in=5)
        nengo.Connection(source[[3, 3, 70, -1]], target[[0, 4, 0, 0]], synapse=None)
        nengo.Connection(source[9:0:-3], target[1:4], transform=-2)
        nengo.Probe(target[::2])
    assert_close(compare(network, 30), 1e-10)


def test_learning_rules(compare):
    with nengo.Network(seed=4) as network:
        network.config[nengo.Ensemble].neuron_type = nengo.LIFRate()
        source, pre = wave(2), nengo.Ensemble(140, 2)
        nengo.Connection(source, pre)
        for rule in (nengo.PES(1e-3), nengo.RLS(), nengo.Voja(), nengo.BCM(1e-9), nengo.Oja(1e-7)):
            post = nengo.Ensemble(33, 2)
            solver = nengo.solvers.LstsqL2(weights=rule.modifies == "weights")
            connection = nengo.Connection(pre, post, solver=solver, learning_rule_type=rule)
            if rule.modifies == "decoders":
                nengo.Connection(post, connection.learning_rule)
                nengo.Connection(source, connection.learning_rule)
            nengo.Probe(post, synapse=0.01)
            nengo.Probe(*((post, "scaled_encoders") if rule.modifies == "encoders" else (connection, "weights")), 0.05)
    assert_close(compare(network, 150), 1e-7)


class Squared(nengo.neurons.RectifiedLinear):
    def step(self, dt, J, output):
        output[...] = np.maximum(J, 0) ** 2 / 100


class Delay(nengo.Process):
    def make_state(self, shape_in, shape_out, dt, dtype=None):
        return {"past": np.zeros((3, *shape_in))}

    def make_step(self, shape_in, shape_out, dt, rng, state):
        def step(_t, x):
            state["past"][...] = np.vstack([state["past"][1:], x])
            return state["past"][0]

        return step


def test_users_nodes_neurons_and_processes(compare):
    with nengo.Network(seed=5) as network:
        clock = nengo.Node(lambda t: [np.sin(30 * t), t])
        cells = nengo.Ensemble(40, 2, neuron_type=Squared())
        direct = nengo.Ensemble(1, 2, neuron_type=nengo.Direct())
        delay = nengo.Node(Delay(), size_in=1, size_out=1)
        nengo.Connection(clock, cells)
        nengo.Connection(cells, direct, synapse=None)
        nengo.Connection(direct, delay, function=np.prod)
        nengo.Connection(delay, cells[0], transform=0.5)
        nengo.Probe(delay)
    assert_close(compare(network, 100, host_steps=4), 1e-10)
