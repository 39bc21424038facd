"""Model files."""

import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .. import _core
from .._hints import Text
from ._groups import Group, Synapses
from ._monitors import SpikeMonitor, StateMonitor
from ._network import Part
from ._quantities import TIME, Quantity, split


@dataclass(frozen=True)
class ModelFile:
    """What a model file describes, connected and with its initial values. Each is under its name."""

    dt: Quantity
    groups: dict[str, Group]
    synapses: dict[str, Synapses]
    #: Of each group that has a threshold.
    spikes: dict[str, SpikeMonitor]
    #: Of each group that records variables.
    states: dict[str, StateMonitor]

    def parts(self) -> list[Part]:
        """For a `Network`."""
        return [*self.groups.values(), *self.synapses.values(), *self.spikes.values(), *self.states.values()]


def _members(kind: Any, native: Any, **more: Any) -> Any:
    made = kind.__new__(kind)
    vars(made).update(_native=native, _namespace={}, _declared=frozenset(native.units()), **more)
    return made


def load(path: Text, constants: Mapping[str, Any] | None = None) -> ModelFile:
    """`constants` replace those of the file."""
    pairs = {name: split(each) for name, each in (constants or {}).items()}
    dt, natives = _core.load_neurons(path, pairs)
    model = ModelFile(Quantity(dt, TIME), {}, {}, {}, {})
    for native in natives:
        if isinstance(native, _core.NeuronGroup):
            model.groups[native.name()] = _members(Group, native, _idle=weakref.WeakSet())
        elif isinstance(native, _core.NeuronSynapses):
            groups = tuple(_members(Group, each, _idle=model.groups[each.name()]._idle) for each in native.groups())
            model.synapses[native.name()] = _members(Synapses, native, _groups=groups)
        else:
            name = native.group().name()
            if isinstance(native, _core.SpikeMonitor):
                model.spikes[name] = SpikeMonitor(model.groups[name])
            else:
                model.states[name] = StateMonitor(
                    model.groups[name], native.variables(), native.cells(), native.every()
                )
    return model
