"""A built model on a device."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy
from nengo.exceptions import BuildError, SimulationError

from .. import _core, _errors
from .._hints import DeviceLike, DTypeLike
from ._host import HostOperator, HostStep
from ._operators import add_natively
from ._signals import Signals
from ._translation import Translation


class NonFiniteError(SimulationError, _errors.NonFiniteError):  # type: ignore[misc]
    """Both Nengo's error and ours."""


@contextlib.contextmanager
def deferred_interrupt() -> Iterator[list[int]]:
    """Notes Ctrl-C in the list, where it would otherwise end a node's function halfway. A second is not deferred."""
    noted: list[int] = []
    if threading.current_thread() is not threading.main_thread() or (
        signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield noted
        return

    def note(number: int, _frame: Any) -> None:
        if noted:
            raise KeyboardInterrupt
        noted.append(number)

    signal.signal(signal.SIGINT, note)
    try:
        yield noted
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if noted:
        raise KeyboardInterrupt


class Loaded:
    def __init__(self, model: Any, seed: int, device: DeviceLike, dtype: DTypeLike, optimize: bool) -> None:
        self.translation = to = Translation(model, seed)
        self.hosts = []
        self.has_fault = False
        for op in to.operators:
            try:
                if not add_natively(to, op):
                    self.hosts.append(HostOperator(to, op))
            except _errors.ArgumentError as error:
                raise BuildError(f"{to.owners.owner_of(op)}: {error}") from None
        try:
            to.add_probes()
            self.simulation = _core.SpikingSimulation(to.engine, device, dtype, seed, optimize)
        except _errors.ArgumentError as error:
            raise BuildError(str(error)) from None
        self._start_hosts()

    def _start_hosts(self) -> None:
        for host in self.hosts:
            host.reset(self.translation)
        self.signals = Signals(self.translation, self.simulation, self.hosts)

    def reset(self, seed: int) -> None:
        self.translation.reseed(seed)
        self.simulation.reset(seed)
        self.has_fault = False
        self._start_hosts()

    def host_steps(self) -> list[HostStep]:
        costs = zip(self.hosts, self.simulation.host_costs(), strict=True)
        steps = [HostStep(host.owner, calls, seconds, host.waits) for host, (calls, seconds) in costs]
        return sorted(steps, key=lambda step: -step.seconds)

    def run(self, steps: int, progress: Callable[[int], None]) -> None:
        try:
            if not self.hosts:
                self.simulation.run(steps, lambda done, _total: progress(done))
                return
            # Users' functions meet the same settings as under Nengo.
            with numpy.errstate(invalid="raise", divide="ignore"), deferred_interrupt() as interrupts:

                def look(done: int) -> None:
                    progress(done)
                    if interrupts:
                        raise KeyboardInterrupt

                self.simulation.run(steps, look)
        except _errors.NonFiniteError as error:
            self.has_fault = True
            raise NonFiniteError(str(error)) from None
        except SimulationError as error:
            # Nengo itself checks what a function returns.
            if type(error) is not SimulationError or not str(error).endswith("non-finite value"):
                raise
            step = self.simulation.steps() + 1
            raise NonFiniteError(f"{error} in step {step} (t = {step * self.translation.model.dt:g} s)") from None

    def state(self) -> tuple[bytes, list[Any]] | None:
        """None if it cannot go on."""
        return None if self.has_fault else (self.simulation.checkpoint(), [host.state() for host in self.hosts])

    def restore(self, checkpoint: bytes, held: list[Any]) -> None:
        self.simulation.restore(checkpoint)
        for host, state in zip(self.hosts, held, strict=True):
            host.restore(*state)
