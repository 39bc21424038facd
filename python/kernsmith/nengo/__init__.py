"""A back end for Nengo 4: `kernsmith.nengo.Simulator(network)` takes the place of `nengo.Simulator(network)`."""

from importlib.util import find_spec as _find_spec

if _find_spec("nengo") is None:
    raise ModuleNotFoundError("kernsmith.nengo needs Nengo 4: pip install 'kernsmith[nengo]'", name="nengo")

from .._public import publish as _publish
from ._host import HostStep
from ._simulator import Simulator

__all__ = ["HostStep", "Simulator"]
_publish(__name__, list(globals().values()))
