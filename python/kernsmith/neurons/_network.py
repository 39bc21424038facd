"""The clock that groups, synapses and monitors share."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _core
from .._errors import ArgumentError, KernsmithWarning
from .._hints import DeviceLike, DTypeLike, Progress, Text
from .._plots import write_plot
from ._groups import Group, Synapses
from ._monitors import SpikeMonitor, StateMonitor
from ._quantities import TIME, Quantity, single

Part = Group | Synapses | SpikeMonitor | StateMonitor


def seed(value: int) -> None:
    """Starts again the stream of connections, initial values and the noise of new networks. At first it is 0."""
    _core.neuron_seed(value)


def parts_in(given: Iterable[Any]) -> list[Part]:
    parts = [each for part in given for each in (part if isinstance(part, list | tuple) else [part])]
    if not all(isinstance(part, Part) for part in parts):
        raise ArgumentError("a network is made of groups, synapses and monitors")
    return parts


class Network:
    """Of groups, synapses and monitors, or lists of them. The groups that the others name are included."""

    __slots__ = ("_groups", "_native")

    def __init__(
        self,
        *parts: Part | Iterable[Part],
        dt: Any = "0.1*ms",
        dtype: DTypeLike = np.float64,
        device: DeviceLike | None = None,
    ) -> None:
        every = parts_in(parts)
        self._native = _core.NeuronNetwork([part._native for part in every], single(dt, TIME, "dt"), dtype, device)
        self._groups: list[Group] = []
        self._note(every)

    def _note(self, parts: list[Part]) -> None:
        for part in parts:
            for group in [part] if isinstance(part, Group) else part._groups:
                self._groups.append(group)
                group._idle.discard(part)

    def add(self, *parts: Part | Iterable[Part]) -> None:
        """They join at the present time."""
        every = parts_in(parts)
        self._native.add([part._native for part in every])
        self._note(every)

    def run(self, duration: Any, *, progress: Progress | None = None) -> None:
        """Goes on for a time such as `100 * ms`. `progress` counts steps."""
        for group in self._groups:
            while group._idle:
                kinds = f"a {type(group._idle.pop()).__name__} object of {group._native.name()}"
                warnings.warn(f"{kinds} is in no network, and does nothing", KernsmithWarning, stacklevel=2)
        self._native.run(single(duration, TIME, "the duration"), progress)

    @property
    def t(self) -> Quantity:
        """How far it has run."""
        return Quantity(self._native.time(), TIME)

    @property
    def dt(self) -> Quantity:
        """The step."""
        return Quantity(self._native.dt(), TIME)

    @property
    def device(self) -> _core.Device:
        """Where it runs."""
        return self._native.device()

    def plot(self, path: Text | None = None, title: str = "") -> str:
        """A raster of each spike monitor and the traces of each state monitor, as SVG that also goes to `path`."""
        return write_plot(self._native.plot(title), path)
