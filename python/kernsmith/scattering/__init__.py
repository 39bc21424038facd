"""Small-angle scattering: sasmodels' models, smearing, data files and fits.

model = ks.scattering.Model("cylinder")
intensity = model.intensity(q, {"radius": 25, "radius_pd": 0.1, "radius_pd_n": 35})
result = ks.scattering.fit(model, "sample.xml", {"radius": 25}, free=["radius", "scale"])
"""

from .._public import publish as _publish
from ._data import Data, load, load_entries
from ._fitting import fit, fit_series
from ._model import Model, models
from ._records import Averages, FitProgress, FitResult, FittedCurve, FittedParameter, ParameterInfo

__all__ = [
    "Averages",
    "Data",
    "FitProgress",
    "FitResult",
    "FittedCurve",
    "FittedParameter",
    "Model",
    "ParameterInfo",
    "fit",
    "fit_series",
    "load",
    "load_entries",
    "models",
]
_publish(__name__, list(globals().values()))
