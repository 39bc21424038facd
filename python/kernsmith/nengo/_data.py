"""`Simulator.data`."""

import threading
from collections.abc import Iterator, Mapping
from typing import Any

import numpy
from numpy.typing import NDArray

from .. import _core


class Series:
    """A probe's samples, with room to grow. What it has handed out never changes."""

    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        self._room = self.samples = numpy.empty((0, *shape), dtype)
        self.samples.flags.writeable = False

    def extend(self, samples: NDArray[Any]) -> None:
        old, new = len(self.samples), len(self.samples) + len(samples)
        if new == old:
            return
        if new > len(self._room):
            self._room = numpy.empty((max(new, old + old // 4), *self._room.shape[1:]), self._room.dtype)
            self._room[:old] = self.samples
        self._room[old:new] = samples
        self.samples = self._room[:new]
        self.samples.flags.writeable = False


class Data(Mapping[Any, Any]):
    """For a probe, its samples as a read-only array. For any other object, what the builder made of it."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._positions = {probe: position for position, probe in enumerate(model.probes)}
        self._series: dict[Any, Series] = {}
        self._lock = threading.RLock()
        self._simulation: _core.SpikingSimulation | None = None

    def _connect(self, simulation: _core.SpikingSimulation | None) -> None:
        for probe in self._positions:
            self._collect(probe)
        self._simulation = simulation

    def _collect(self, probe: Any) -> Series:
        with self._lock:
            if probe not in self._series:
                signal = self._model.sig[probe]["in"]
                self._series[probe] = Series(signal.shape, signal.dtype)
            if self._simulation is not None:
                self._series[probe].extend(numpy.asarray(self._simulation.take_samples(self._positions[probe])))
            return self._series[probe]

    def _clear(self) -> None:
        with self._lock:
            if self._simulation is not None:
                for position in self._positions.values():
                    self._simulation.take_samples(position)
            self._series = {}

    def reset(self) -> None:
        """Does nothing. Nengo's empties a cache."""

    def __getitem__(self, key: Any) -> Any:
        return self._collect(key).samples if key in self._positions else self._model.params[key]

    def __iter__(self) -> Iterator[Any]:
        return iter({**self._model.params, **self._positions})

    def __len__(self) -> int:
        return len({*self._model.params, *self._positions})

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
