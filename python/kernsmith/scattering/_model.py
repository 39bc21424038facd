"""Models of scattering."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .. import _core
from .._errors import ArgumentError
from .._hints import ArrayLike, DeviceLike, DTypeLike, NDArray, Text
from .._pickles import restore
from . import _plugins
from ._points import Pair, columns
from ._records import Averages, ParameterInfo

Values = Mapping[str, Any]
# Looking up a name takes NumPy a twentieth of a small call.
KNOWN_DTYPES: dict[str, DTypeLike] = {"float32": np.float32, "float64": np.float64}


def models() -> list[str]:
    """The names of the built-in models."""
    return _core.ScatteringModel.names()


class Model:
    """A built-in name, a model file or a plug-in for sasmodels, or several joined by `@`, `*` and `+`.

    It compiles when it is first evaluated, and keeps its latest q on the device. `sources` gives the texts of model
    files by name. It pickles with the texts of its files and plug-ins.
    """

    def __init__(
        self, name: Text, *, device: DeviceLike | None = None, sources: Mapping[str, str] | None = None
    ) -> None:
        if not isinstance(name, str | bytes | os.PathLike):
            raise ArgumentError(f"a model is given by its name or its file, not by {name!r:.60}")
        expression = os.fsdecode(name)
        texts = dict(sources or {})
        for part in [expression] if os.path.isfile(expression) else map(str.strip, re.split("[+*@]", expression)):
            if part not in texts and part not in models() and (path := _plugins.find(part)):
                texts[part] = _plugins.translate(path)
        self._device = device if device is None or isinstance(device, _core.Device) else _core.Device(device)
        self._native = _core.ScatteringModel(expression, self._device, texts)

    @property
    def name(self) -> str:
        """The expression that it was made from."""
        return self._native.name

    @property
    def title(self) -> str:
        """What it describes."""
        return self._native.title

    @property
    def parameters(self) -> dict[str, ParameterInfo]:
        """By name, in sasmodels' order."""
        return {each.name: each for each in self._native.parameters()}

    @property
    def radius_modes(self) -> list[str]:
        """What `radius_effective_mode` 1, 2 and so on mean."""
        return self._native.radius_modes()

    @property
    def sources(self) -> dict[str, str]:
        """The model file of each part; for a plug-in, its translation."""
        return self._native.sources()

    @property
    def device(self) -> _core.Device:
        """Where it runs."""
        return self._native.device()

    def intensity(
        self,
        q: ArrayLike,
        parameters: Values | Iterable[Values] | None = None,
        *,
        cutoff: float = 0.0,
        dtype: DTypeLike | None = "float32",
        dq: ArrayLike | None = None,
        slit: Pair | None = None,
        dqxy: Pair | None = None,
        accuracy: str | None = "low",
    ) -> NDArray:
        """I in 1/cm, as a NumPy array with the shape of `q`, which is an array or `(qx, qy)` in 1/Ang.

        `parameters` has sasmodels' names; a list of such dicts is a batch, and adds a first axis to the result.
        `dq` is a pinhole's standard deviation, `slit` the half length and half width, and `dqxy` the radial and
        tangential deviations. `accuracy` is "low", "med", "high" or "xhigh" for sasmodels' rules, or "converged".
        """
        shape, points = columns(q, dq, slit, dqxy)
        batch: list[Any]
        if parameters is None or isinstance(parameters, dict | Mapping):
            batch = [parameters]
        elif isinstance(parameters, Iterable) and not isinstance(parameters, str):
            batch = list(parameters)
            shape = (len(batch), *shape)
        else:
            raise ArgumentError(f"parameters is a dict, or a list of them, not {parameters!r:.60}")
        dtype = np.float32 if dtype is None else KNOWN_DTYPES.get(dtype, dtype) if isinstance(dtype, str) else dtype
        result: NDArray = self._native.intensities(
            points, batch, cutoff, dtype, "low" if accuracy is None else accuracy
        )
        return result if result.shape == shape else result.reshape(shape)

    def distribution(self, name: str, parameters: Values) -> tuple[NDArray, NDArray]:
        """The points and weights of a size; or of an angle, as offsets from its mean."""
        points, weights = self._native.distribution(name, parameters)
        return points, weights

    def averages(self, parameters: Values | None = None, *, cutoff: float = 0.0) -> Averages:
        """The mean volume and effective radii of a shape."""
        return self._native.averages(parameters or {}, cutoff)

    def __repr__(self) -> str:
        return f"Model({self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        # A built-in model goes by its name, so that it gets a later release's corrections.
        own = {
            name: text
            for name, text in self.sources.items()
            if name not in models() or text != Model(name).sources[name]
        }
        return restore, (unpickle, self.name, own, self._device and self._device.id)


def unpickle(name: str, sources: dict[str, str], device: str | None) -> Model:
    """Stored pickles name this."""
    return Model(name, device=device, sources=sources)
