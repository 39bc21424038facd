"""Nengo's own synapses and processes as the engine's operators."""

import math
from collections.abc import Callable
from typing import Any

import nengo
import numpy
from nengo import processes

from ._storages import Place, doubles, integers, is_contiguous
from ._translation import Translation

MAX_ORDER = 64
DEGREES = {"nearest": 0, "linear": 1, "slinear": 1, "quadratic": 2, "cubic": 3}


def is_a(thing: Any, kind: type, method: str = "make_step") -> bool:
    return getattr(type(thing), method) is getattr(kind, method)


def is_native_filter(synapse: Any, state: dict[str, Any]) -> bool:
    if is_a(synapse, nengo.LinearFilter):
        return bool(state["X"].shape[0] <= MAX_ORDER)
    return type(synapse) is nengo.Triangle


def state_space(synapse: Any, dt: float) -> tuple[Any, ...]:
    """With Nengo's meaning of the state, and with its habit of reading the output from the new state if it can."""
    a, b, c, d = synapse._get_ss(dt)
    if a.size > 0 and not d.any():
        if a.size == 1:
            b, c = b * c, numpy.ones((1, 1))
        c, d = c @ a, c @ b
    return doubles(a), doubles(b), doubles(c), d.item()


def add_filter(to: Translation, synapse: Any, state: dict[str, Any], source: Place, target: Place, lags: bool) -> None:
    dt = to.model.dt
    if type(synapse) is nengo.Triangle:
        taps = numpy.arange(round(synapse.t / dt) + 1.0, 0, -1)
        to.add("FirFilter", source, target, taps / taps.sum(), lags)
        return
    key: Any = synapse
    if is_a(synapse, nengo.LinearFilter, "_get_ss"):
        key = (*synapse.num.tolist(), None, *synapse.den.tolist(), synapse.analog, synapse.method)
    if key not in to.filters:
        to.filters[key] = state_space(synapse, dt)
    to.add("LinearFilter", source, target, to.place(state["X"]), *to.filters[key], lags)


def is_native_distribution(dist: Any) -> bool:
    return type(dist) is nengo.dists.Gaussian or (type(dist) is nengo.dists.Uniform and not dist.integer)


def add_noise(to: Translation, op: Any, target: Place) -> None:
    process, dist = op.process, op.process.dist
    is_uniform = type(dist) is nengo.dists.Uniform
    offset, scale = (dist.low, dist.high - dist.low) if is_uniform else (dist.mean, dist.std)
    factor = 1 / math.sqrt(to.model.dt) if process.scale else 1
    seed = None if process.seed is None else int(process.seed)
    to.add("Noise", target, float(offset * factor), float(scale * factor), is_uniform, seed)


def add_filtered_noise(to: Translation, op: Any, target: Place) -> None:
    noise = to.place.variable(f"{op.output.name}.noise", op.output.size)
    add_noise(to, op, noise)
    add_filter(to, op.process.synapse, op.state, noise, target, False)


def own_step(to: Translation, op: Any) -> Any:
    """It also makes the process's own checks."""
    return op.process.make_step((0,), op.output.shape, to.model.dt, op.process.get_rng(to.rng_of(op)), {})


def add_white_signal(to: Translation, op: Any, target: Place) -> None:
    dt, step = to.model.dt, own_step(to, op)
    table = numpy.empty((2 * math.ceil(op.process.period / dt / 2), op.output.size))
    for row in range(len(table)):
        table[row] = step((row + 1) * dt).ravel()
    to.depends_on_seed |= op.process.seed is None
    to.add("Playback", target, to.place.table(f"{op.output.name}.signal", table), 1.0)


def add_presentation(to: Translation, op: Any, target: Place) -> None:
    inputs = op.process.inputs
    table = to.place.table(f"{op.output.name}.inputs", inputs.reshape(len(inputs), -1))
    to.add("Playback", target, table, op.process.presentation_time / to.model.dt)


def add_piecewise(to: Translation, op: Any, target: Place) -> None:
    """Between knots it is a polynomial. The steps next to a knot are pieces of their own, whichever way it rounds."""
    process, dt = op.process, to.model.dt
    own_step(to, op)
    times = doubles(sorted(process.data))
    values = doubles([process.data[time] for time in sorted(process.data)])
    degree = DEGREES.get(process.interpolation, 0)
    knots = times if process.interpolation == "zero" else numpy.append(times, (times[1:] + times[:-1]) / 2)
    near = numpy.floor(numpy.clip(knots / dt, 0, 2**53))[:, None] + numpy.arange(-1, 3)
    starts = numpy.unique(numpy.append(near[near > 0], 0))
    spans = numpy.append(numpy.diff(starts) - 1, 0)[:, None]
    nodes = numpy.linspace(0, 1, degree + 1)
    at = (starts[:, None] + spans * nodes) * dt
    if process.interpolation == "zero":
        samples = numpy.vstack([numpy.zeros_like(values[0]), values])[numpy.searchsorted(times, at + dt / 2)]
    else:
        from scipy.interpolate import interp1d

        samples = interp1d(times, values, process.interpolation, axis=0, bounds_error=False, fill_value=0)(at)
    coefficients = numpy.linalg.solve(numpy.vander(nodes, increasing=True), samples)
    coefficients /= (numpy.maximum(spans, 1) ** numpy.arange(degree + 1))[:, :, None]
    to.add("Piecewise", target, integers(starts), doubles(coefficients))


def source_for(op: Any) -> Callable[[Translation, Any, Place], None] | None:
    process = op.process
    if op.input is not None or not is_a(process, nengo.Process, "get_rng"):
        return None
    if is_a(process, processes.WhiteNoise) and is_native_distribution(process.dist):
        return add_noise
    if is_a(process, processes.FilteredNoise) and is_native_distribution(process.dist):
        return add_filtered_noise if is_native_filter(process.synapse, op.state) else None
    if is_a(process, processes.WhiteSignal):
        return add_white_signal
    if is_a(process, processes.PresentInput):
        return add_presentation
    if is_a(process, processes.Piecewise) and not any(map(callable, process.data.values())):
        return add_piecewise
    return None


def add_process(to: Translation, op: Any) -> bool:
    output, state = op.output, op.state
    is_filter = op.input is not None and is_native_filter(op.process, state)
    source = source_for(op) if op.t is to.model.time else None
    if not (is_filter or source) or not is_contiguous(output):
        return False
    is_direct = op.mode == "set" or (op.mode == "update" and is_filter)
    target = to.place(output) if is_direct else to.place.variable(f"{output.name}.{op.process}", output.size)
    if source:
        source(to, op, target)
    else:
        add_filter(to, op.process, state, to.place(op.input), target, op.mode == "update")
    if op.mode == "inc":
        to.add("Copy", to.place(output), target, True, None, None)
    elif not is_direct:
        to.add("LinearFilter", target, to.place(output), None, None, None, None, 1.0, True)
    return True
