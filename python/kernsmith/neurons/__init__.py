"""Groups of neurons from Brian 2's equations, with synapses and monitors.

from kernsmith.neurons import Group, Network, SpikeMonitor, ms

cells = Group(1000, "dv/dt = (2 - v) / (10*ms) : 1", threshold="v > 1", reset="v = 0")
spikes = SpikeMonitor(cells)
Network(cells, spikes).run(100 * ms)
"""

from .groups import Group, Synapses, Variable
from .monitors import SpikeMonitor, StateMonitor
from .network import Network, seed
from .quantities import UNITS, Quantity

__all__ = ["Group", "Network", "Quantity", "SpikeMonitor", "StateMonitor", "Synapses", "Variable", "seed"]
__all__ += list(UNITS)


def __getattr__(name: str) -> Quantity:
    if name not in UNITS:
        raise AttributeError(f"module 'kernsmith.neurons' has no attribute '{name}'")
    return UNITS[name]
