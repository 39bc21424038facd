"""The methods of an Array that bring it to the host, or let NumPy's functions take it."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._core import Array
from ._errors import ArgumentError
from ._interop import asarray
from ._pickles import restore

if TYPE_CHECKING:
    from ._hints import DTypeLike, NDArray


def to_numpy(array: Array, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray:
    if copy is False:
        if array.device.id != "cpu" or (dtype is not None and np.dtype(dtype) != array.dtype):
            raise ArgumentError(f"{array.dtype} on {array.device} cannot become this NumPy array without a copy")
        return np.from_dlpack(array)
    host = np.empty(array.shape, array.dtype)
    _core.download(host, array)
    return host if dtype is None else host.astype(dtype, copy=False)


def item(array: Array) -> Any:
    if array.size != 1:
        raise ArgumentError(f"expected one element, and the shape is {array.shape}")
    return to_numpy(array).item()


def tolist(array: Array) -> Any:
    return to_numpy(array).tolist()


def tobytes(array: Array) -> bytes:
    return to_numpy(array).tobytes()


def assign(array: Array, value: Any) -> None:
    array[...] = value


def rounded(array: Array, ndigits: int | None = None) -> Any:
    return round(item(array), ndigits)


def divided(array: Array, other: Any) -> tuple[Array, Array]:
    return array // other, array % other


def truth(array: Array) -> bool:
    if array.size != 1:
        raise ArgumentError(f"an array of {array.size} elements is neither true nor false; use any() or all()")
    return bool(item(array))


def integer(array: Array) -> int:
    return int(item(array))


def index(array: Array) -> int:
    if array.ndim != 0 or array.dtype.kind not in "iu":
        raise ArgumentError(f"an array of {array.dtype} with shape {array.shape} is not an integer")
    return integer(array)


def real_number(array: Array) -> float:
    return float(item(array))


def complex_number(array: Array) -> complex:
    return complex(item(array))


def rows(array: Array) -> Iterator[Array]:
    return map(array.__getitem__, range(len(array)))


def contains(array: Array, value: Any) -> bool:
    return truth(_core.equal(array, value).any())


def describe(array: Array) -> str:
    elements = np.array2string(to_numpy(array), separator=", ", prefix="Array(")
    shape = f"shape={array.shape}, " if "..." in elements or array.size == 0 else ""
    return f"Array({elements}, {shape}dtype={array.dtype}, device='{array.device}')"


def formatted(array: Array, spec: str = "") -> str:
    return format(to_numpy(array), spec) if spec else str(to_numpy(array))


def reduce(array: Array) -> Any:
    return restore, (functools.partial(asarray, device=array.device.id), to_numpy(array))


def ufunc(_array: Array, function: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
    outputs = options.get("out", ())
    own = getattr(_core, function.__name__, None) if function is getattr(np, function.__name__, None) else None
    if own is not None and method == "__call__" and not options:
        return own(*inputs)
    if function is np.add and method == "at" and isinstance(inputs[0], Array):
        return inputs[0].add_at(*inputs[1:])
    written = [*outputs, *inputs[: method == "at"]]
    copies = {id(each): to_numpy(each) for each in (*inputs, *outputs, *options.values()) if isinstance(each, Array)}

    def on_host(value: Any) -> Any:
        return tuple(map(on_host, value)) if isinstance(value, tuple) else copies.get(id(value), value)

    result = getattr(function, method)(*on_host(inputs), **{name: on_host(each) for name, each in options.items()})
    for each in written:
        if isinstance(each, Array):
            each[...] = copies[id(each)]
    return outputs[0] if len(outputs) == 1 else result


def function(_array: Array, function: Any, _types: object, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    # A write through a copy of these would be lost.
    views: dict[Any, Any] = {
        np.ravel: Array.ravel,
        np.expand_dims: _core.expand_dims,
        np.broadcast_to: _core.broadcast_to,
    }
    if function in views and not kwargs.keys() & {"order", "subok"} and len(args) <= (1 if function is np.ravel else 2):
        return views[function](*args, **kwargs)
    # The methods that NumPy would call have no such keywords.
    if kwargs.keys() & {"where", "initial"} and kwargs.get("out") is None and function is not np.copyto:
        args = tuple(to_numpy(each) if isinstance(each, Array) else each for each in args)
    return np.empty(0).__array_function__(function, (np.ndarray,), args, kwargs)
