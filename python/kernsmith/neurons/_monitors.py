"""What a network records."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core
from .._errors import ArgumentError
from .._hints import ArrayLike, NDArray
from ._groups import Group, cells_of
from ._quantities import TIME, Quantity, joined


def native_of(group: Group) -> Any:
    if not isinstance(group, Group):
        raise ArgumentError(f"a monitor records a group, not {group!r:.60}")
    return group._native


class SpikeMonitor:
    """The spikes of a group, by time and then by cell."""

    __slots__ = ("__weakref__", "_groups", "_native")

    def __init__(self, group: Group) -> None:
        self._native, self._groups = _core.SpikeMonitor(native_of(group)), (group,)
        group._idle.add(self)

    @property
    def i(self) -> NDArray:
        """The cell of each spike."""
        return np.asarray(self._native.cells())

    @property
    def t(self) -> Quantity:
        """The time of each spike."""
        return Quantity(self._native.times(), TIME)

    @property
    def count(self) -> NDArray:
        """The spikes of each cell."""
        return np.asarray(self._native.counts())

    @property
    def num_spikes(self) -> int:
        """Of all cells."""
        return self._native.size()

    def spike_trains(self) -> dict[int, Quantity]:
        """The times for each cell."""
        times = np.split(self.t.value[np.argsort(self.i, kind="stable")], np.cumsum(self.count)[:-1])
        return {cell: Quantity(own, TIME) for cell, own in enumerate(times)}

    def clear(self) -> None:
        """Forgets them."""
        self._native.clear()


class StateMonitor:
    """Variables at the start of each step, or of `every` few. Each is an attribute, as recorded cells by times.

    `record` is True for all cells, or their numbers.
    """

    __slots__ = ("__weakref__", "_group", "_groups", "_names", "_native", "record")

    def __init__(self, group: Group, variables: str | Sequence[str], record: ArrayLike = True, every: int = 1) -> None:
        self._group = native_of(group)
        self._names = [variables] if isinstance(variables, str) else list(variables)
        #: The cells.
        self.record = cells_of(np.arange(len(group)) if record is True else record, "record").flatten()
        if not isinstance(every, int | np.integer):
            raise ArgumentError(f"`every` is a number of steps, not {every!r:.60}")
        self._native, self._groups = _core.StateMonitor(self._group, self._names, self.record, every), (group,)
        group._idle.add(self)

    @property
    def t(self) -> Quantity:
        """When they were recorded."""
        return Quantity(self._native.times(), TIME)

    def get(self, name: str) -> Any:
        """One of the variables."""
        return joined(self._native.values(name).reshape(len(self.record), -1), self._group.unit_of(name)[1])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._names:
            raise AttributeError(f"the monitor has not recorded '{name}'")
        return self.get(name)

    def clear(self) -> None:
        """Forgets all that was recorded."""
        self._native.clear()
