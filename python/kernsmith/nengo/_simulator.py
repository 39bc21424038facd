from __future__ import annotations

import math
import numbers
import operator
import os
import warnings
from typing import Any

import numpy
from nengo import Network
from nengo.builder import Model
from nengo.cache import get_default_decoder_cache
from nengo.exceptions import ReadonlyError, SimulatorClosed, ValidationError
from nengo.utils.graphs import toposort
from nengo.utils.numpy import maxint
from nengo.utils.progress import Progress, ProgressTracker
from nengo.utils.simulator import operator_dependency_graph
from numpy.typing import NDArray

from .._core import Device, Profiler, devices
from .._errors import ArgumentError, FileError, warn
from .._hints import DeviceLike, DTypeLike
from ._data import Data
from ._host import HostStep
from ._loaded import Loaded
from ._signals import Signals

PICKLE_VERSION = 1


def checked_seed(seed: Any) -> int:
    if not isinstance(seed, numbers.Integral) or not 0 <= int(seed) < 2**32:
        raise ValidationError(f"must be a whole number from 0 to 2**32 - 1, not {seed!r}", attr="seed")
    return int(seed)


class Simulator:
    """Runs a Nengo network on a GPU or the CPU, with the interface of `nengo.Simulator`.

    `device` is a device or its id, and by default the best. `dtype` is what it computes in, float32 or float64.
    `optimize=False` carries out each of the builder's operators as it is written.
    """

    _loaded: Loaded | None = None
    _host_steps_at_close: tuple[HostStep, ...] = ()

    def __init__(
        self,
        network: Any,
        dt: float = 0.001,
        seed: int | None = None,
        model: Any = None,
        progress_bar: Any = True,
        optimize: bool = True,
        *,
        device: DeviceLike | None = None,
        dtype: DTypeLike = "float32",
    ) -> None:
        self._dtype = numpy.dtype(dtype)
        if self._dtype not in (numpy.float32, numpy.float64):
            raise ArgumentError(f"a simulator computes in float32 or float64, not in {self._dtype}")
        if device is None:
            device = Device.best(float64=bool(self._dtype == numpy.float64))
        self._device = device if isinstance(device, Device) else Device(device)
        if model is None:
            if not isinstance(network, Network):
                raise ValidationError(f"must be a nengo.Network, not {type(network).__name__}", attr="network")
            if isinstance(dt, str | None) or not 0 < dt < math.inf:
                raise ValidationError(f"must be finite and above 0, not {dt!r}", attr="dt")
            model = Model(dt=float(dt), label=f"{network}, dt={dt:f}", decoder_cache=get_default_decoder_cache())
        self.model = model
        self.progress_bar = progress_bar
        self.optimize = optimize
        if seed is None:
            has_seed = network is not None and network.seed is not None
            seed = network.seed + 1 if has_seed else numpy.random.randint(maxint)
        self.seed = checked_seed(seed)
        self._steps_at_close = 0
        with ProgressTracker(progress_bar, Progress("Building", "Build")) as tracker:
            if network is not None:
                model.build(network, progress=tracker.next_stage("Building", "Build"))
            self.data = Data(model)
            self._load(self.seed)

    def _load(self, seed: int) -> None:
        self._loaded = Loaded(self.model, seed, self._device, self._dtype, bool(self.optimize))
        self.data._connect(self._loaded.simulation)

    def _open(self, action: str) -> Loaded:
        if self._loaded is None:
            raise SimulatorClosed(f"The simulator is closed, so it cannot {action}.")
        return self._loaded

    def __enter__(self) -> Simulator:
        self._open("be opened again")
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        if not self.closed:
            warnings.warn(f"Simulator of {self.model} deallocated while open.", ResourceWarning, stacklevel=1)

    @property
    def dt(self) -> float:
        """The length of a step, in seconds."""
        return float(self.model.dt)

    @dt.setter
    def dt(self, _value: float) -> None:
        raise ReadonlyError(attr="dt", obj=self)

    @property
    def n_steps(self) -> int:
        """The steps since the last reset."""
        return self._steps_at_close if self._loaded is None else self._loaded.simulation.steps()

    @property
    def time(self) -> float:
        """The seconds since the last reset."""
        return self.n_steps * self.dt

    @property
    def closed(self) -> bool:
        """Whether it has given up its device's memory."""
        return self._loaded is None

    @property
    def signals(self) -> Signals | None:
        """A read-only copy of each signal; `signals[signal] = value` changes one. None once it is closed."""
        return None if self._loaded is None else self._loaded.signals

    @property
    def device(self) -> Device:
        """Where it runs."""
        return self._device

    @property
    def dtype(self) -> numpy.dtype[Any]:
        """What it computes in."""
        return self._dtype

    @property
    def dg(self) -> dict[Any, set[Any]]:
        """For each of the builder's operators, those that must follow it."""
        return dict(operator_dependency_graph(self.model.operators))

    @property
    def step_order(self) -> list[Any]:
        """The builder's operators in an order that has the effect of a step."""
        return list(toposort(self.dg))

    @property
    def host_steps(self) -> list[HostStep]:
        """What runs in Python, the costliest first."""
        return list(self._host_steps_at_close) if self._loaded is None else self._loaded.host_steps()

    def run(self, time_in_seconds: float, progress_bar: Any = None) -> None:
        """Runs the nearest whole number of steps."""
        if not 0 <= time_in_seconds < math.inf:
            raise ValidationError(f"must be finite and not negative, not {time_in_seconds}", attr="time_in_seconds")
        steps = round(float(time_in_seconds) / self.dt)
        if steps == 0:
            warn(f"{time_in_seconds} s is less than half a step, so the time stays at {self.time}.", UserWarning)
        else:
            self.run_steps(steps, progress_bar)

    def run_steps(self, steps: int, progress_bar: Any = None) -> None:
        """After Ctrl-C or an error, `data` holds all whole steps. `progress_bar` is by default the simulator's."""
        loaded, steps = self._open("run"), operator.index(steps)
        progress = Progress("Simulating", "Simulation", steps)
        with ProgressTracker(self.progress_bar if progress_bar is None else progress_bar, progress):
            if type(self).step is Simulator.step:
                loaded.run(steps, lambda done: progress.step(done - progress.n_steps))
                return
            # A subclass wants to see each step.
            for _ in range(steps):
                self.step()
                progress.step()

    def step(self) -> None:
        """Runs one step. `run_steps` is much faster than a loop of these."""
        self._open("run").run(1, lambda _done: None)

    def profile(self, time_in_seconds: float) -> Profiler:
        """Runs for that time, and returns what each group of operators cost; see `Profiler.table`."""
        with Profiler() as profiler:
            self.run(time_in_seconds, progress_bar=False)
        return profiler

    def reset(self, seed: int | None = None) -> None:
        """Goes back to the start, and forgets the data. A seed changes the processes, and not what was built."""
        loaded = self._open("be reset")
        seed = self.seed if seed is None else checked_seed(seed)
        loaded.reset(seed)
        if seed != self.seed and loaded.translation.depends_on_seed:
            self._load(seed)
        self.seed = seed
        self.clear_probes()

    def clear_probes(self) -> None:
        """Forgets the probes' samples."""
        self.data._clear()

    def close(self) -> None:
        """Frees the device's memory. `data`, `trange`, `host_steps` and the time stay."""
        if self._loaded is not None:
            self._steps_at_close, self._host_steps_at_close = self.n_steps, tuple(self.host_steps)
            self.data._connect(None)
            self._loaded = None

    def trange(self, dt: float | None = None, sample_every: float | None = None) -> NDArray[numpy.float64]:
        """The times of the samples of a probe with that period. `dt` is Nengo's old name for it."""
        if dt is not None:
            if sample_every is not None:
                raise ValidationError("is the old name of `sample_every`, so give only that", attr="dt", obj=self)
            warn("`dt` is deprecated: it is now called `sample_every`.", DeprecationWarning)
            sample_every = dt
        steps = numpy.arange(1.0, self.n_steps + 1)
        if sample_every is not None:
            steps = steps[numpy.fmod(steps, sample_every / self.dt) < 1]
        return steps * self.dt

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model as it was built, for `kernsmith spiking` and C++. It must have no host steps."""
        self._open("be saved").translation.engine.save(os.fspath(path))

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": PICKLE_VERSION,
            "model": self.model,
            "options": {"seed": self.seed, "progress_bar": self.progress_bar, "optimize": self.optimize},
            "dtype": self._dtype.name,
            "device": self._device.id,
            "steps": self.n_steps,
            "samples": [self.data[probe] for probe in self.model.probes],
            "state": None if self._loaded is None else self._loaded.state(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > PICKLE_VERSION:
            raise FileError(
                f"the simulator has format version {state['version']}, and this release reads up to {PICKLE_VERSION}"
            )
        vars(self).update(state["options"], model=state["model"], _steps_at_close=state["steps"])
        self._dtype = numpy.dtype(state["dtype"])
        is_here = any(info.id == state["device"] for info in devices())
        self._device = Device(state["device"]) if is_here else Device.best(float64=state["dtype"] == "float64")
        self.data = Data(self.model)
        for probe, samples in zip(self.model.probes, state["samples"], strict=True):
            self.data._collect(probe).extend(samples)
        if state["state"] is not None:
            self._load(self.seed)
            self._open("be restored").restore(*state["state"])
