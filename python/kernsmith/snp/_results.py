"""What runs and searches give. Spike counts have a column for each neuron, in the order of `System.names`."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .._core import Array, SnpSystem

if TYPE_CHECKING:
    from .._hints import NDArray


class Ending(enum.IntEnum):
    """Why a run ended."""

    HALTED = 0
    MAX_STEPS = 1
    MAX_SPIKES = 2


@dataclass(frozen=True, eq=False)
class Runs:
    """Runs, on the host, with a first axis for them. The dicts have an entry for each output neuron."""

    #: Each an `Ending`.
    endings: NDArray
    steps: NDArray
    #: At the end. A neuron that went past `max_spikes` has -1.
    spikes: NDArray
    totals: dict[str, NDArray]
    #: The steps between the first two that brought spikes, or -1: the generated number.
    intervals: dict[str, NDArray]
    #: These two only if they were kept. A run that has ended repeats its last configuration, and sends zeros.
    history: NDArray | None
    trains: dict[str, NDArray] | None


@dataclass(frozen=True, eq=False)
class Exploration:
    """The reachable configurations in breadth-first order, on the device."""

    spikes: Array
    #: In how many steps each closed neuron fires, and 0 for an open one.
    waits: Array
    halts: Array
    #: The configuration before each on a shortest way from the start, which has -1.
    parents: Array
    #: If they were kept, rows of: from, to, and what each output gets. A step that a limit cut off goes to -1.
    transitions: Array | None
    transition_count: int
    depth: int
    #: The names of those that were reached.
    limits: list[str]
    _system: SnpSystem = field(repr=False)

    def __len__(self) -> int:
        return self.halts.size

    @property
    def complete(self) -> bool:
        """Whether no limit was reached."""
        return not self.limits

    def dot(self) -> str:
        """The graph in Graphviz's language. It needs `keep_transitions=True`."""
        return self._system.dot(self.spikes, self.waits, self.halts, self.transitions, self.limits)
