"""The clock that groups, synapses and monitors share."""

import os
import pathlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .. import _core
from ..errors import ArgumentError
from ..hints import DeviceLike, DTypeLike, Text
from .groups import Group, Synapses
from .monitors import SpikeMonitor, StateMonitor
from .quantities import TIME, Quantity, single

Part = Group | Synapses | SpikeMonitor | StateMonitor


def seed(value: int) -> None:
    """Starts again the stream of connections, initial values and the noise of new networks. At first it is 0."""
    _core.neuron_seed(value)


class Network:
    """Of groups, synapses and monitors, or lists of them. The groups that the others name are included."""

    def __init__(
        self,
        *parts: Part | Iterable[Part],
        dt: Any = "0.1*ms",
        dtype: DTypeLike = np.float64,
        device: DeviceLike | None = None,
    ) -> None:
        every = [each for part in parts for each in (part if isinstance(part, list | tuple) else [part])]
        natives = [part._native for part in every if isinstance(part, Part)]
        if len(natives) < len(every):
            raise ArgumentError("a network is made of groups, synapses and monitors")
        self._native = _core.NeuronNetwork(natives, single(dt, TIME, "dt"), dtype, device)

    def run(self, duration: Any, progress: Callable[[int, int], object] | None = None) -> None:
        """Goes on for a time such as `100 * ms`. `progress` gets the steps that are done, and all."""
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
        text = self._native.plot(title)
        if path is not None:
            pathlib.Path(os.fsdecode(path)).write_text(text, encoding="utf-8")
        return text
