"""`Simulator.signals`."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy
from nengo.builder.signal import SignalDict

from .. import _core
from ._host import HostOperator
from ._storages import doubles
from ._translation import Translation


class Signals(Mapping[Any, Any]):
    """The present value of each signal, as a read-only copy. `signals[signal] = value` changes one."""

    def __init__(
        self, translation: Translation, simulation: _core.SpikingSimulation, hosts: list[HostOperator]
    ) -> None:
        self._translation = translation
        self._simulation = simulation
        self._hosts = hosts
        self._private = {base: host.signals for host in hosts for base in host.private}
        self._unused = SignalDict()

    @cached_property
    def _all(self) -> dict[Any, None]:
        operators = self._translation.model.operators
        return dict.fromkeys(each for op in operators for signal in op.all_signals for each in (signal.base, signal))

    def _on_host(self, signal: Any) -> Any:
        """The arrays that have it, or None if the engine has."""
        base = getattr(signal, "base", None)
        if base in self._private:
            return self._private[base]
        if base is not None and signal in self._translation.place and not base.readonly:
            return None
        if base not in self._all:
            raise KeyError(signal)
        if base not in self._unused:
            self._unused.init(base)
        return self._unused

    def __getitem__(self, signal: Any) -> Any:
        if (arrays := self._on_host(signal)) is None:
            values = self._simulation.read(self._translation.place(signal)).reshape(signal.shape)
        elif signal.sparse:
            return arrays[signal]
        else:
            values = arrays[signal]
        values = values.astype(signal.dtype)
        values.flags.writeable = False
        return values

    def __setitem__(self, signal: Any, value: Any) -> None:
        if (arrays := self._on_host(signal)) is not None:
            arrays[signal] = value
            return
        self._simulation.write(self._translation.place(signal), doubles(numpy.broadcast_to(value, signal.shape)))
        for host in self._hosts:
            if any(own.base is signal.base for own in (*host.op.sets, *host.op.updates)):
                host.signals[signal] = value

    def reset(self, signal: Any) -> None:
        """Gives a signal its first value again."""
        if not signal.readonly:
            self[signal] = signal.initial_value

    def __iter__(self) -> Iterator[Any]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)
