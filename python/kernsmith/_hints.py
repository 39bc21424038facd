"""Names for what kernsmith's functions take, for type checkers."""

import os
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
import numpy.typing

from ._core import Device, Scalar

#: A kernsmith or NumPy array, a number, nested lists, or another library's array with DLPack.
ArrayLike: TypeAlias = Any
DeviceLike: TypeAlias = Device | str
DType: TypeAlias = np.dtype[Any]
DTypeLike: TypeAlias = numpy.typing.DTypeLike
NDArray: TypeAlias = numpy.typing.NDArray[Any]
Number: TypeAlias = complex | np.number[Any] | np.bool_ | Scalar
#: It gets what is done, and the total.
Progress: TypeAlias = Callable[[int, int], object]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Text: TypeAlias = str | bytes | os.PathLike[str]
