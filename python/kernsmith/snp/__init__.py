"""Spiking neural P systems: one run, many seeded runs, or every reachable configuration.

system = ks.snp.load("adder.json")
system.run().trains["out"]
system.explore().complete
"""

from .results import Exploration, Run, Runs
from .system import System, load

__all__ = ["Exploration", "Run", "Runs", "System", "load"]
