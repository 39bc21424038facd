"""NumPy's objects as values for templates."""

import os
from collections.abc import Mapping, Sequence

import numpy as np

from ._errors import ArgumentError

C_NAMES = {
    "bool": "bool",
    "int8": "signed char",
    "int16": "short",
    "int32": "int",
    "int64": "long",
    "uint8": "unsigned char",
    "uint16": "unsigned short",
    "uint32": "unsigned int",
    "uint64": "unsigned long",
    "float16": "half",
    "float32": "float",
    "float64": "double",
    "complex64": "float2",
    "complex128": "double2",
}


def plain(value: object) -> object:
    """The same in Python's own types. A dtype becomes its name in C."""
    is_type = isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic))
    if is_type and (name := C_NAMES.get(np.dtype(value).name)):  # type: ignore[call-overload]
        return name
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufU" and value.dtype != np.longdouble:
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return list(value)
    raise ArgumentError(f"a value is a number, a string, a dtype, or a list or dict of those, not {value!r:.60}")
