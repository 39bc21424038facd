"""Operators that only Python can run."""

import copy
import dataclasses
import types
import weakref
from collections.abc import Callable
from typing import Any

import numpy
from nengo.builder.neurons import SimNeurons
from nengo.builder.operator import SimPyFunc
from nengo.builder.processes import SimProcess
from nengo.builder.signal import SignalDict
from nengo.exceptions import SimulationError
from numpy.typing import NDArray

from ._storages import Place
from ._translation import Translation

SET, INCREMENT, UPDATE = 0, 1, 3


@dataclasses.dataclass(frozen=True)
class HostStep:
    """Something that runs in Python in each step, and what it has cost since the last reset."""

    object: Any
    """The node, ensemble, connection, probe or learning rule."""
    calls: int
    seconds: float
    waits: bool
    """Whether it needs the device's results. If one does, all host steps run in turn with the device."""


def spans_of(arrays: list[NDArray[Any]]) -> list[tuple[NDArray[Any], slice]]:
    ends = numpy.cumsum([array.size for array in arrays], dtype=int).tolist()
    return [(array, slice(end - array.size, end)) for array, end in zip(arrays, ends, strict=True)]


class HostOperator:
    """Runs an operator's own step on signals of its own, and exchanges with the engine those that others use."""

    def __init__(self, to: Translation, op: Any) -> None:
        self.op = op
        self.owner = to.owners.owner_of(op)
        self.signals = SignalDict()
        op.init_signals(self.signals)
        inputs = [(signal, to.place(signal)) for signal in op.reads if not signal.base.readonly and not signal.sparse]
        outputs = []
        # What nothing else uses never leaves the host, so a state may hold any number.
        self.private = set()
        for signals, access in ((op.sets, SET), (op.incs, INCREMENT), (op.updates, UPDATE)):
            for signal in signals:
                is_shared = to.writers[signal.base] > 1
                if not is_shared and access != INCREMENT and signal.base not in to.read:
                    self.private.add(signal.base)
                    continue
                outputs.append((signal, access))
                if is_shared and access != INCREMENT and signal is not getattr(op, "output", None):
                    inputs.append((signal, self._old_value(to, signal, access)))
        self.waits = any(signal not in (to.model.time, to.model.step) for signal, _ in inputs)

        self._inputs = spans_of([self.signals[signal] for signal, _ in inputs])
        self._outputs = spans_of([self.signals[signal] for signal, _ in outputs])
        self._sums = [self.signals[signal] for signal in op.incs]
        self._results = numpy.empty(sum(signal.size for signal, _ in outputs))
        self._step: Callable[[], None]
        if type(op) not in (SimNeurons, SimProcess, SimPyFunc):
            self._protect_reads()
        # The engine must not keep the user's functions alive, since they may refer to the simulator.
        written = [(to.place(signal), access) for signal, access in outputs]
        to.add("HostStep", str(self.owner), [place for _, place in inputs], written, weakref.proxy(self))

    @staticmethod
    def _old_value(to: Translation, signal: Any, access: int) -> Place:
        """A state that others also write, as the operator would find it."""
        old = to.place.variable(f"{signal.name}.before", signal.size, signal.initial_value)
        if access == UPDATE:
            to.add("Copy", old, to.place(signal), False, None, None)
        else:
            to.add("LinearFilter", to.place(signal), old, None, None, None, None, 1.0, True)
        return old

    def _protect_reads(self) -> None:
        """A write to them would be lost, so let it fail."""
        for signal in self.op.reads:
            if not signal.sparse:
                view = self.signals[signal].view()
                view.flags.writeable = False
                dict.__setitem__(self.signals, signal, view)

    def reset(self, to: Translation) -> None:
        for signal in (*self.op.sets, *self.op.updates):
            self.signals.reset(signal)
        op, self.stream = self.op, to.rng_of(self.op)
        if type(op) is SimProcess:
            # A pickle needs the stream, which Nengo would hand to the process alone.
            stream = self.stream = op.process.get_rng(self.stream)
            op = copy.copy(op)
            op.process = types.SimpleNamespace(get_rng=lambda _rng: stream, make_step=op.process.make_step)
        self._step = op.make_step(self.signals, to.model.dt, self.stream)

    def state(self) -> tuple[list[NDArray[Any]], Any]:
        arrays = [self.signals[signal].copy() for signal in (*self.op.sets, *self.op.updates)]
        return arrays, self.stream.get_state() if isinstance(self.stream, numpy.random.RandomState) else None

    def restore(self, arrays: list[NDArray[Any]], stream: Any) -> None:
        for signal, array in zip((*self.op.sets, *self.op.updates), arrays, strict=True):
            self.signals[signal] = array
        if stream is not None:
            self.stream.set_state(stream)

    def __call__(self, inputs: NDArray[numpy.float64]) -> NDArray[numpy.float64]:
        for array, span in self._inputs:
            array.flat[:] = inputs[span]
        for array in self._sums:
            array[...] = 0
        try:
            self._step()
        except SimulationError as error:
            # Nengo names only the function.
            if type(error) is SimulationError:
                error.args = (f"{self.owner}: {error}",)
            raise
        for array, span in self._outputs:
            self._results[span] = array.ravel()
        return self._results
