"""Ensembles of differential equations and reactions, from SBML, text or CUDA.

model = ks.ode.Model("dx/dt = -k * x; x = 1; k = 2")
result = model.simulate(until=1, steps=10, grid={"k": [1, 2, 3]})
result["x"]  # runs by times
"""

from .._public import publish as _publish
from ._model import Model, load
from ._result import Result, Statistics, Status, Symbol

__all__ = ["Model", "Result", "Statistics", "Status", "Symbol", "load"]
_publish(__name__, list(globals().values()))
