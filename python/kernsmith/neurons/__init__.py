"""Groups of neurons from Brian 2's equations, with synapses and monitors.

from kernsmith.neurons import Group, Network, SpikeMonitor, ms

cells = Group(1000, "dv/dt = (2 - v) / (10*ms) : 1", threshold="v > 1", reset="v = 0")
spikes = SpikeMonitor(cells)
Network(cells, spikes).run(100 * ms)
"""

from .._public import publish as _publish
from ._files import ModelFile, load
from ._groups import Group, Synapses, Variable
from ._monitors import SpikeMonitor, StateMonitor
from ._network import Network, seed
from ._quantities import UNITS as _UNITS
from ._quantities import Quantity

__all__ = [
    "Group",
    "ModelFile",
    "Network",
    "Quantity",
    "SpikeMonitor",
    "StateMonitor",
    "Synapses",
    "Variable",
    "load",
    "seed",
]
_publish(__name__, list(globals().values()))
__all__ += list(_UNITS)


def __getattr__(name: str) -> Quantity:
    if name not in _UNITS:
        raise AttributeError(f"module 'kernsmith.neurons' has no attribute '{name}'")
    return _UNITS[name]


def __dir__() -> list[str]:
    return __all__
