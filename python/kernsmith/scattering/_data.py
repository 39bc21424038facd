"""Measured curves and images."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from .. import _core
from .._arguments import names
from .._errors import ArgumentError
from .._hints import NDArray, Text
from ._points import Pair, columns, like, reals


@dataclass(eq=False)
class Data:
    """One curve or detector image. `q`, `dq`, `slit` and `dqxy` are as `Model.intensity` takes them.

    `uncertainty` is one standard deviation of the intensity. `source` is what `load` takes to read it again.
    """

    q: Any
    intensity: NDArray
    uncertainty: NDArray | None = None
    _: KW_ONLY
    dq: NDArray | None = None
    slit: Pair | None = None
    dqxy: Pair | None = None
    unit: str = ""
    title: str = ""
    source: str = ""

    def __repr__(self) -> str:
        return f"<Data {self.title or self.source!r}: {reals('intensity', self.intensity).size} points>"

    def _columns(self) -> tuple[NDArray | None, ...]:
        shape, points = columns(self.q, self.dq, self.slit, self.dqxy)
        intensity = reals("intensity", self.intensity)
        if intensity.shape != shape:
            raise ArgumentError(f"intensity has the shape {intensity.shape}, and q has {shape}")
        return *points, intensity, like("uncertainty", self.uncertainty, shape)


def from_columns(*values: Any) -> Data:
    q, qy, dq, tangential, length, width, intensity, uncertainty, unit, title, source = values

    def pair(first: NDArray | None, second: NDArray | None) -> Pair | None:
        if first is None and second is None:
            return None
        return 0 * q if first is None else first, 0 * q if second is None else second

    data = Data(q, intensity, uncertainty, slit=pair(length, width), unit=unit, title=title, source=source)
    if qy is None:
        data.dq = dq
    else:
        data.q, data.dqxy = (q, qy), pair(dq, tangential)
    return data


def load(path: Text, *, q_unit: str = "", columns: Sequence[str] | str = (), decimal: str | None = None) -> Data:
    """Reads column text, NIST's 1-D or 2-D text, canSAS XML or NXcanSAS. "FILE:N" picks one of several entries.

    `q_unit`, such as "1/nm", and `columns`, such as "q,I,dI,-,dq", are for text that does not name them.
    `decimal`, "." or ",", settles its decimal mark, and allows thousands marks.
    """
    return _core.load_scattering(path, q_unit, names(columns), decimal, True)[0]


def load_entries(
    path: Text, *, q_unit: str = "", columns: Sequence[str] | str = (), decimal: str | None = None
) -> list[Data]:
    """Every entry of such a file."""
    return _core.load_scattering(path, q_unit, names(columns), decimal, False)
