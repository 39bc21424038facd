"""Nengo's own operators as the engine's. Each is known by its `make_step`, so that a subclass with another is not."""

from typing import Any

import nengo
import numpy
from nengo.builder import learning_rules, operator
from nengo.builder.neurons import SimNeurons
from nengo.builder.processes import SimProcess
from nengo.builder.transforms import ConvInc
from nengo.exceptions import BuildError

from ._processes import add_process
from ._storages import doubles, integers, is_contiguous
from ._translation import Rule, Translation

LIF = "tau_rc tau_ref min_voltage amplitude"
# The parameters and the state, in the engine's order.
NEURONS = {
    getattr(nengo, name).step: (name, parameters.split(), state.split())
    for name, parameters, state in [
        ("LIF", LIF, "voltage refractory_time"),
        ("LIFRate", "tau_rc tau_ref amplitude", ""),
        ("AdaptiveLIF", LIF + " tau_n inc_n", "voltage refractory_time adaptation"),
        ("AdaptiveLIFRate", "tau_rc tau_ref amplitude tau_n inc_n", "adaptation"),
        ("RectifiedLinear", "amplitude", ""),
        ("SpikingRectifiedLinear", "amplitude", "voltage"),
        ("Sigmoid", "tau_ref", ""),
        ("Tanh", "tau_ref", ""),
        ("Izhikevich", "tau_recovery coupling reset_voltage reset_recovery", "voltage recovery"),
        ("RegularSpiking", "amplitude", "voltage"),
        ("StochasticSpiking", "amplitude", ""),
        ("PoissonSpiking", "amplitude", ""),
    ]
}


def add_neurons(to: Translation, op: Any) -> bool:
    # Adaptive types call the next `step` among their bases, so there must be no other in between.
    steps = [vars(kind)["step"] for kind in type(op.neurons).__mro__ if "step" in vars(kind)]
    if steps[0] not in NEURONS or "step" in vars(op.neurons) or any(s.__module__ != "nengo.neurons" for s in steps):
        return False
    name, parameters, names = NEURONS[steps[0]]
    given = op.state
    state = [given.get(key) for key in names]
    if not all(s is not None and s.size == op.J.size and is_contiguous(s) for s in [op.output, *state]):
        return False
    numbers = doubles([getattr(op.neurons, key) for key in parameters])
    to.add("Neurons", name, numbers, to.place(op.J), to.place(op.output), [to.place(signal) for signal in state])
    return True


def add_clock(to: Translation, op: Any) -> bool:
    if op.step.initial_value != 0 or op.step.is_view or op.time.is_view:
        return False
    to.add("Clock", to.place(op.step), to.place(op.time))
    return True


def add_fill(to: Translation, op: Any) -> bool:
    to.add("Fill", to.place(op.dst), op.value)
    return True


def chosen_elements(signal: Any, index: Any) -> Any:
    elements = numpy.arange(signal.size).reshape(signal.shape)
    return elements if index is None else elements[index]


def add_copy(to: Translation, op: Any) -> bool:
    targets = sources = None
    if op.dst_slice is not None or op.src_slice is not None or op.src.shape != op.dst.shape:
        targets, sources = chosen_elements(op.dst, op.dst_slice), chosen_elements(op.src, op.src_slice)
        if not op.inc and numpy.unique(targets).size < targets.size:
            raise BuildError(f"{op}: a copy with repeated indices in its target must be an increment")
        if targets.size == 0:
            return True
        sources = integers(sources if sources.size == targets.size else numpy.broadcast_to(sources, targets.shape))
        targets = integers(targets)
    to.add("Copy", to.place(op.dst), to.place(op.src), bool(op.inc), targets, sources)
    return True


def add_multiply(to: Translation, op: Any) -> bool:
    if max(op.A.ndim, op.X.ndim, op.Y.ndim) > 2:
        return False
    to.add("Multiply", to.place(op.Y), to.place(op.A), to.place(op.X))
    return True


def add_dot(to: Translation, op: Any) -> bool:
    if op.A.sparse:
        matrix = op.A.initial_value
        if isinstance(matrix, nengo.transforms.SparseMatrix):
            (rows, columns), values = matrix.indices.T, matrix.data
        else:
            matrix = matrix.tocoo()
            rows, columns, values = matrix.row, matrix.col, matrix.data
        to.add("SparseDot", to.place(op.Y), to.place(op.X), integers(rows), integers(columns), doubles(values))
    elif op.A.ndim == 0 or op.X.ndim == 0:
        return add_multiply(to, op)
    elif op.A.ndim == 2 or (op.A.ndim == 1 and op.Y.size == 1):
        to.add("Dot", to.place(op.Y), to.place(op.A), to.place(op.X))
    else:
        return False
    return True


def add_blocks(to: Translation, op: Any) -> bool:
    _, height, width = op.A.shape
    for row in range(len(op.indptr) - 1):
        for block in range(op.indptr[row], op.indptr[row + 1]):
            places = []
            for signal, position, count in ((op.Y, row, height), (op.X, int(op.indices[block]), width)):
                storage, offset = to.place(signal)[:2]
                stride = signal.elemstrides[0]
                places.append((storage, offset + position * count * stride, 1, count, 0, stride))
            storage, offset = to.place(op.A)[:2]
            to.add("Dot", places[0], (storage, offset + block * height * width, height, width, width, 1), places[1])
    return True


def padding_of(conv: Any, is_transposed: bool, inputs: int, outputs: int, kernel: int, stride: int) -> int:
    if conv.padding == "valid":
        return 0
    if not is_transposed:
        return max((outputs - 1) * stride + kernel - inputs, 0) // 2
    # The input is spread out by the stride, and gets zeros around it, of which the larger half goes before.
    zeros = min(max(outputs - (inputs - 1) * stride + kernel - 2, 0), 2 * (kernel - 1))
    return kernel - 1 - (zeros + 1) // 2


def add_convolution(to: Translation, op: Any) -> bool:
    conv = op.conv
    if conv.dimensions > 2:
        return False
    given = (conv.input_shape.spatial_shape, conv.output_shape.spatial_shape, conv.kernel_size, conv.strides)
    sizes = [(1, *map(int, pair))[-2:] for pair in given]
    padding = [padding_of(conv, op.is_transpose, *along) for along in zip(*sizes, strict=True)]
    places = to.place(op.Y), to.place(op.W), to.place(op.X)
    to.add("Convolve", *places, *sizes, padding, conv.groups, bool(conv.channels_last), op.is_transpose)
    return True


def learning(kind: str, signals: str, numbers: str = "") -> Rule:
    def add(to: Translation, op: Any) -> bool:
        places = [
            to.place.table("scale", numpy.reshape(op.scale, (1, -1)))
            if name == "scale"
            else to.place(getattr(op, name))
            for name in signals.split()
        ]
        to.add(kind, to.place(op.delta), *places, *[float(getattr(op, name)) for name in numbers.split()])
        return True

    return add


RULES: dict[Any, Rule] = {
    kind.make_step: rule
    for kind, rule in {
        operator.TimeUpdate: add_clock,
        operator.Reset: add_fill,
        operator.Copy: add_copy,
        operator.ElementwiseInc: add_multiply,
        operator.DotInc: add_dot,
        operator.BsrDotInc: add_blocks,
        ConvInc: add_convolution,
        SimNeurons: add_neurons,
        SimProcess: add_process,
        learning_rules.SimPES: learning("Pes", "pre_filtered error", "learning_rate"),
        learning_rules.SimBCM: learning("Bcm", "pre_filtered post_filtered theta", "learning_rate"),
        learning_rules.SimOja: learning("Oja", "pre_filtered post_filtered weights", "learning_rate beta"),
        learning_rules.SimVoja: learning(
            "Voja", "pre_decoded post_filtered scaled_encoders scale learning_signal", "learning_rate"
        ),
        learning_rules.SimRLS: learning("Rls", "pre_filtered error inv_gamma"),
    }.items()
}


def add_natively(to: Translation, op: Any) -> bool:
    """Returns False, with nothing added, for what only Python can run."""
    rule = RULES.get(type(op).make_step)
    return rule is not None and rule(to, op)
