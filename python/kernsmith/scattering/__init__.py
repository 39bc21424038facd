"""Small-angle scattering: sasmodels' models, smearing, data files and fits.

model = ks.scattering.Model("cylinder")
intensity = model.intensity(q, {"radius": 25, "radius_pd": 0.1, "radius_pd_n": 35})
result = ks.scattering.fit(model, "sample.xml", {"radius": 25}, free=["radius", "scale"])
"""

from .data import Data, load, load_entries
from .fitting import fit, fit_series
from .model import Model, models
from .records import Averages, FitProgress, FitResult, FittedCurve, FittedParameter, Parameter

__all__ = [
    "Averages",
    "Data",
    "FitProgress",
    "FitResult",
    "FittedCurve",
    "FittedParameter",
    "Model",
    "Parameter",
    "fit",
    "fit_series",
    "load",
    "load_entries",
    "models",
]
