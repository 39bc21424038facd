"""Nengo models beside nengo-ocl and Nengo's own simulator, each from one model that the builder made."""

import statistics
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from harness import Bench, Job, Peers, is_installed

Opener = Callable[[Any], Any]


@dataclass
class Workload:
    title: str
    network: Any
    probe: Any
    #: How far a run's samples are from the right answer, and how far they may be.
    error: Callable[[Any], float]
    tolerance: float


def convolution(dimensions: int, has_arrays: bool = True, is_large: bool = False) -> Workload:
    """Of two random vectors. The arrays are ensembles that hold each element of the inputs and of the output.

    A large one has fewer points for the decoders, which spares the builder minutes, and its arrays have the range of
    its small elements, which their noise would otherwise drown. Neither changes the work of a step.
    """
    import nengo

    random = np.random.RandomState(0)
    element = 1 / dimensions**0.5
    vectors = random.randn(2, dimensions) * element
    with nengo.Network(seed=0) as network:
        network.config[nengo.Ensemble].n_eval_points = 100 if is_large else None
        radius = 4 * element if is_large else 1
        arrays = [nengo.networks.EnsembleArray(50, dimensions, radius=radius) for _ in range(3 if has_arrays else 0)]
        product = nengo.networks.CircularConvolution(200, dimensions)
        sources, result = [nengo.Node(vector) for vector in vectors], product.output
        if has_arrays:
            for source, array in zip((*sources, result), arrays, strict=True):
                nengo.Connection(source, array.input)
            *sources, result = (array.output for array in arrays)
        nengo.Connection(sources[0], product.input_a)
        nengo.Connection(sources[1], product.input_b)
        probe = nengo.Probe(result, synapse=0.01)
    exact = np.fft.irfft(np.prod(np.fft.rfft(vectors), axis=0), dimensions)

    def error(samples: Any) -> float:
        return float(np.sqrt(np.mean((samples[-500:].mean(axis=0) - exact) ** 2) / np.mean(exact**2)))

    tolerance = 0.25 if is_large or dimensions <= 64 else 0.55
    return Workload(f"Convolution, D = {dimensions:,}", network, probe, error, tolerance)


def learning(dimensions: int = 16) -> Workload:
    """Ensembles learn by PES to pass a signal on. A Python node works out the error in each step."""
    import nengo

    with nengo.Network(seed=0) as network:
        signal = nengo.Node(nengo.processes.WhiteSignal(2, high=2, rms=0.4, seed=1), size_out=dimensions)
        teacher = nengo.Node(lambda _t, x: x[:dimensions] - x[dimensions:], size_in=2 * dimensions)
        nengo.Connection(signal, teacher[dimensions:], synapse=0.015)
        for i in range(dimensions):
            pre, post = nengo.Ensemble(1000, 1), nengo.Ensemble(1000, 1)
            nengo.Connection(signal[i], pre)
            learned = nengo.Connection(pre, post, function=lambda _x: 0, learning_rule_type=nengo.PES(3e-4))
            nengo.Connection(post, teacher[i])
            nengo.Connection(teacher[i], learned.learning_rule, synapse=None)
        probe = nengo.Probe(teacher, synapse=0.01)
    # Without learning, the error is 0.4.
    return Workload("PES learner", network, probe, lambda x: float(np.sqrt(np.mean(x[-500:] ** 2))), 0.15)


def openers(bench: Bench, has_peers: bool) -> dict[str, Opener]:
    """Nengo's own is last, since its optimizer changes the model."""
    import nengo

    from kernsmith.nengo import Simulator

    def ours(dtype: str) -> Opener:
        return lambda model: Simulator(None, model=model, progress_bar=False, device=bench.device, dtype=dtype)

    found = {"kernsmith": ours("float32")}
    if not has_peers:
        return found
    found["kernsmith, float64"] = ours("float64")
    if bench.is_gpu and is_installed("nengo_ocl") and is_installed("pyopencl"):
        # It is older than NumPy 1.24.
        vars(np).update(float=float, int=int, bool=vars(np).get("bool", bool))
        import nengo_ocl
        import pyopencl as cl

        gpus = [each for p in cl.get_platforms() for each in p.get_devices() if each.type & cl.device_type.GPU]
        context = cl.Context(gpus[:1])
        found["nengo-ocl"] = lambda model: nengo_ocl.Simulator(None, model=model, context=context, progress_bar=False)
    found["Nengo"] = lambda model: nengo.Simulator(None, model=model, progress_bar=False)
    return found


def measure(work: Workload, model: Any, opener: Opener, warms: bool) -> tuple[float, float, float]:
    """Seconds to set up, seconds for a step with its sample in NumPy, and the error."""
    if warms:
        opener(model).close()
    start = time.perf_counter()
    with opener(model) as simulator:
        set_up = time.perf_counter() - start
        times: list[float] = []
        samples = []
        while len(times) < 2 or (len(times) < 8 and sum(times) < 1.5):
            start = time.perf_counter()
            simulator.run_steps(1000, progress_bar=False)
            samples.append(simulator.data[work.probe])
            times.append(time.perf_counter() - start)
            # Nengo makes an array of all its samples at each look.
            simulator.clear_probes()
    errors = [work.error(each) for each in samples[1:]]
    assert max(errors) < work.tolerance, f"the errors are {errors}"
    return set_up, statistics.median(times[1:]) / 1000, errors[0]


def compare(bench: Bench, work: Workload, target: str = "", has_peers: bool = True) -> None:
    import nengo

    start = time.perf_counter()
    model = nengo.builder.Model()
    model.build(work.network)
    built = time.perf_counter() - start
    neurons, simulators = work.network.n_neurons, openers(bench, has_peers)
    absent = dict.fromkeys(["nengo-ocl"] * (has_peers and bench.is_gpu), bench.missing("nengo-ocl"))
    if has_peers and neurons > 100_000 and not bench.is_long:
        del simulators["Nengo"]
        absent["Nengo"] = "it takes over a minute, and runs only with --long"
    found = {
        name: measure(work, model, opener, warms=has_peers and name != "Nengo") for name, opener in simulators.items()
    }
    title, (set_up, step, error) = f"{work.title}, {neurons:,} neurons", found["kernsmith"]
    rival = "nengo-ocl" if bench.is_gpu else "Nengo"
    names: list[str] = [name for name in ("nengo-ocl", "Nengo") if name in found or name in absent]

    def peer(name: str, column: int) -> Peers:
        return {name: found[name][column] if name in found else absent[name]} if name else {}

    for name in names or [""]:
        note = f"error {error:.4f}" + (f", the peer's {found[name][2]:.4f}" if name in found else "")
        bench.report(f"{title}, a step", step, peer(name, 1), unit="µs", target=target * (name == rival), note=note)
    if has_peers:
        bench.report(f"{title}, a step in float64", found["kernsmith, float64"][1], unit="µs")
    for name in names or [""]:
        aim, note = bench.target(cuda="at least 1x") * (name == rival), f"after the builder's {built:.1f} s"
        bench.report(f"{title}, set-up", set_up, peer(name, 0), unit="s", target=aim, headline=False, note=note)


def convolve(bench: Bench, dimensions: int, target: str) -> None:
    compare(bench, convolution(dimensions, has_arrays=bench.is_gpu), target)


def learn(bench: Bench) -> None:
    compare(bench, learning())


def largest_in_real_time(bench: Bench) -> None:
    compare(bench, convolution(10240, is_large=True), has_peers=False)


def main() -> None:
    bench = Bench(__doc__)
    if not is_installed("nengo"):
        return bench.row("All models", note="Nengo, which builds them, is not installed")
    warnings.simplefilter("ignore")
    sizes = {16: "at least 10x", 512: "at least 8x"} if bench.is_gpu else {64: "at least 5x"}
    jobs: list[Job] = [(convolve, size, bench.target(cuda=target, cpu=target)) for size, target in sizes.items()]
    bench.run([*jobs, (learn,), *[(largest_in_real_time,)] * (bench.is_gpu and bench.is_long)])


if __name__ == "__main__":
    main()
