"""Nengo models beside nengo-ocl and Nengo's own simulator, each from one model that the builder made."""

import argparse
import importlib.util
import statistics
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import kernsmith as ks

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
    return Workload(f"Circular convolution, D = {dimensions}", network, probe, error, tolerance)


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
    return Workload("PES with a Python node", network, probe, lambda x: float(np.sqrt(np.mean(x[-500:] ** 2))), 0.15)


def openers(device: ks.Device, has_peers: bool) -> dict[str, Opener]:
    """Nengo's own is last, since its optimizer changes the model."""
    import nengo

    from kernsmith.nengo import Simulator

    def ours(dtype: str) -> Opener:
        return lambda model: Simulator(None, model=model, progress_bar=False, device=device, dtype=dtype)

    found = {"kernsmith": ours("float32")}
    if not has_peers:
        return found
    found["kernsmith, float64"] = ours("float64")
    if device.info.is_gpu and importlib.util.find_spec("nengo_ocl") is None:
        print("skipped: nengo-ocl is not installed")
    elif device.info.is_gpu:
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
        while len(times) < 2 or (len(times) < 8 and sum(times) < 3):
            start = time.perf_counter()
            simulator.run_steps(1000, progress_bar=False)
            samples.append(simulator.data[work.probe])
            times.append(time.perf_counter() - start)
            # Nengo makes an array of all its samples at each look.
            simulator.clear_probes()
    errors = [work.error(each) for each in samples[1:]]
    assert max(errors) < work.tolerance, f"the errors are {errors}"
    return set_up, statistics.median(times[1:]) / 1000, errors[0]


def compare(work: Workload, device: ks.Device, has_peers: bool = True) -> None:
    import nengo

    start = time.perf_counter()
    model = nengo.builder.Model()
    model.build(work.network)
    built = time.perf_counter() - start
    print(f"\n{work.title}: {work.network.n_neurons:,} neurons on {device}; the builder took {built:.1f} s")
    ours = None
    for name, opener in openers(device, has_peers).items():
        set_up, step, error = measure(work, model, opener, warms=has_peers and name != "Nengo")
        ours = ours or step
        print(
            f"  {name:20} {step * 1e6:9.1f} us a step {step / ours:7.1f} times"
            f"  set-up {set_up:7.3f} s  error {error:.4f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="*")
    parser.add_argument("--alone", type=int, metavar="D", help="only a convolution of this size, without the peers")
    flags = parser.parse_args()
    if importlib.util.find_spec("nengo") is None:
        print("skipped: nengo is not installed")
        return
    warnings.simplefilter("ignore")
    for device in map(ks.Device, flags.devices or dict.fromkeys([ks.Device().id, "cpu"])):
        if flags.alone:
            compare(convolution(flags.alone, is_large=True), device, has_peers=False)
            continue
        for dimensions in (16, 512) if device.info.is_gpu else (64,):
            compare(convolution(dimensions, has_arrays=device.info.is_gpu), device)
        compare(learning(), device)


if __name__ == "__main__":
    main()
