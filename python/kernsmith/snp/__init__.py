"""Spiking neural P systems: one run, many seeded runs, or every reachable configuration.

system = ks.snp.load("adder.json")
system.run(1000).intervals["out"]
system.explore().complete
"""

from .._public import publish as _publish
from ._results import Ending, Exploration, Runs
from ._system import System, load

__all__ = ["Ending", "Exploration", "Runs", "System", "load"]
_publish(__name__, list(globals().values()))
