"""NumPy's types under their names in C, and CUDA's vector types."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import kernsmith as ks

from .._values import C_NAMES

if TYPE_CHECKING:
    from .._hints import DType

_NAMES: dict[DType, str] = {}
_DTYPES: dict[str, DType] = {}


def get_or_register_dtype(c_names: str | Sequence[str], dtype: Any = None) -> DType:
    """The dtype of these names. With one, they are registered for it, the first as its own."""
    names = [c_names] if isinstance(c_names, str) else list(c_names)
    if dtype is None:
        if names[0] not in _DTYPES:
            raise ks.ArgumentError(f"the type '{names[0]}' is not known; see register_dtype")
        return _DTYPES[names[0]]
    known: DType = np.dtype(dtype)
    _NAMES.setdefault(known, names[0])
    _DTYPES.update(dict.fromkeys(names, known))
    return known


def register_dtype(dtype: Any, c_names: str | Sequence[str], alias_ok: bool = False) -> None:
    get_or_register_dtype(c_names, dtype)


def dtype_to_ctype(dtype: Any, with_fp_tex_hack: bool = False) -> str:
    known = np.dtype(dtype)
    if with_fp_tex_hack and known.char in "fdFD":
        return "fp_tex_" + {"f": "float", "d": "double", "F": "cfloat", "D": "cdouble"}[known.char]
    if known not in _NAMES:
        raise ks.ArgumentError(f"{known} has no name in C; see register_dtype")
    return _NAMES[known]


class Argument:
    """A parameter of an elementwise kernel."""

    def __init__(self, dtype: Any, name: str) -> None:
        self.dtype, self.name = np.dtype(dtype), name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, {self.dtype})"


class VectorArg(Argument):
    struct_char = "P"

    def declarator(self) -> str:
        return f"{dtype_to_ctype(self.dtype)} *{self.name}"


class ScalarArg(Argument):
    @property
    def struct_char(self) -> str:
        return f"{self.dtype.itemsize}s" if self.dtype.kind == "V" else str(self.dtype.char)

    def declarator(self) -> str:
        return f"{dtype_to_ctype(self.dtype)} {self.name}"


def parse_c_arg(c_arg: str) -> Argument:
    plain = " ".join(re.sub(r"\b(const|volatile|__restrict__)\b", " ", c_arg).split())
    found = re.fullmatch(r"(.*?) ?(\**) ?\b(\w+) ?(\[\w*\])?", plain)
    if found is None or not found[1]:
        raise ks.ArgumentError(f"cannot read the parameter '{c_arg}'")
    return (VectorArg if found[2] or found[4] else ScalarArg)(get_or_register_dtype(found[1]), found[3])


def get_arg_type(c_arg: str) -> str:
    return str(parse_c_arg(c_arg).struct_char)  # type: ignore[attr-defined]


class _Vectors:
    """`vec.float3` is a dtype, and `vec.make_float3(x, y, z)` a value of it."""

    def __init__(self) -> None:
        self.types: dict[tuple[DType, int], DType] = {}
        self.type_to_scalar_and_count: dict[DType, tuple[DType, int]] = {}
        words = [
            "char",
            "uchar",
            "short",
            "ushort",
            "int",
            "uint",
            "long",
            "ulong",
            "longlong",
            "ulonglong",
            "float",
            "double",
        ]
        for word, lane in zip(words, map(np.dtype, "bBhHiIlLqQfd"), strict=True):
            for count in range(1, 5):
                self._add(f"{word}{count}", lane, count)

    def _add(self, name: str, lane: DType, count: int) -> None:
        dtype = get_or_register_dtype(name, [((f"s{i}", axis), lane) for i, axis in enumerate("xyzw"[:count])])
        self.types[lane, count] = dtype
        self.type_to_scalar_and_count[dtype] = lane, count

        def make(*lanes: Any) -> Any:
            return np.array(lanes + (0,) * (count - len(lanes)), dtype)

        vars(self).update({name: dtype, f"make_{name}": make, f"zeros_{name}": make})
        vars(self)[f"filled_{name}"] = lambda value: make(*[value] * count)
        vars(self)[f"ones_{name}"] = lambda: make(*[1] * count)


def _register_numbers() -> None:
    others = {
        "int8": ["char", "int8_t"],
        "int16": ["signed short", "short int", "int16_t"],
        "int32": ["signed int", "int32_t"],
        "int64": ["long int", "long long", "long long int", "ptrdiff_t", "int64_t"],
        "uint8": ["uint8_t"],
        "uint16": ["unsigned short int", "short unsigned int", "uint16_t"],
        "uint32": ["unsigned", "uint32_t"],
        "uint64": ["unsigned long int", "long unsigned int", "unsigned long long", "size_t", "uint64_t"],
    }
    for name, c_name in {
        **C_NAMES,
        "complex64": "pycuda::complex<float>",
        "complex128": "pycuda::complex<double>",
    }.items():
        register_dtype(name, [c_name, *others.get(name, ())])


_register_numbers()
vec: Any = _Vectors()
