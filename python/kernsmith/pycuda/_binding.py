"""A script's arguments, held against a kernel's signature.

PyCUDA lays its arguments one after the other, each by its own type. Where that gives the kernel what was meant, the
argument passes in silence. Where it does not, that is a misfit: a warning, or an error in strict mode.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import kernsmith as ks

from .. import _interop
from ._errors import misfit
from ._host_memory import ManagedAllocation, host_address, host_bytes, pinned_under
from ._layout import is_dense
from ._memory import BYTE, DeviceAllocation, PointerHolderBase, address_of, bytes_from

if TYPE_CHECKING:
    from .._hints import DType


def _is_pointer(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return isinstance(pinned_under(value), ManagedAllocation)
    if isinstance(value, PointerHolderBase | ks.Array):
        return True
    return hasattr(value, "gpudata") or hasattr(value, "__cuda_array_interface__")


def _address(value: Any) -> int:
    if isinstance(value, ks.Array):
        return value.address()
    return host_address(value) if isinstance(value, np.ndarray) else address_of(value)


def _as_pycuda_packs(value: Any) -> tuple[bytes, int]:
    """Its bytes and their alignment."""
    if value is None or _is_pointer(value):
        value = np.uint64(0 if value is None else _address(value))
    if isinstance(value, np.number | np.bool_):
        return value.tobytes(), value.dtype.alignment
    if isinstance(value, int | float | complex):
        return b"", 0
    return host_bytes(value).tobytes(), 1


def holds(parameter: ks.Parameter, held: DType) -> bool:
    """Whether memory with such elements is read rightly through this pointer."""
    wanted = parameter.dtype
    if held.fields is not None and len({field[0] for field in held.fields.values()}) == 1:
        held = held[0].base
    if wanted is None or held == wanted or held.kind == "V":
        return True
    # Bytes are storage for anything, and addresses and packed words are kept in any integers.
    if wanted.itemsize == 1 and wanted.kind != "b":
        return True
    if wanted.kind in "biu" and held.kind in "biu":
        return wanted.itemsize == held.itemsize
    return wanted.kind in "fc" and held.kind in "fc" and np.finfo(wanted).dtype == np.finfo(held).dtype


def _converted(value: Any, wanted: DType) -> Any:
    if wanted.kind in "iu" and isinstance(value, int):
        value = np.uint64(value % 2**64)
    with np.errstate(all="ignore"):
        return np.asarray(value if wanted.kind == "c" else np.real(value)).astype(wanted)[()]


class Binding:
    """The arguments of one launch as kernsmith takes them."""

    def __init__(self, kernel: ks.Kernel, parameters: Sequence[ks.Parameter], given: Sequence[Any]) -> None:
        self._kernel = kernel
        self._parameters = parameters
        self._given = given
        #: Arrays of other libraries, whose streams must wait for the launch.
        self.lenders: list[Any] = []
        if len(given) != len(parameters):
            given = self._regrouped()
        self.arguments = [
            (self._pointer if parameter.kind == "pointer" else self._value)(parameter, value)
            for parameter, value in zip(parameters, given, strict=True)
        ]

    def _message(self, parameter: ks.Parameter, got: str) -> str:
        start = f"in a launch of '{self._kernel.name}'"
        return f"{start}, the parameter '{parameter.name}' is {parameter.type_name}, and got {got}"

    def _seen_by_kernel(self) -> list[bytes] | None:
        """Each parameter's bytes under PyCUDA; None unless the arguments end where the parameters do."""
        packed = b""
        for content, alignment in map(_as_pycuda_packs, self._given):
            if alignment == 0:
                return None
            packed += bytes(-len(packed) % alignment) + content
        pieces, end = [], 0
        for parameter in self._parameters:
            size, alignment = (parameter.size, parameter.alignment) if parameter.kind == "value" else (8, 8)
            end += -end % alignment + size
            pieces.append(packed[end - size : end])
        return pieces if end <= len(packed) <= end + -end % 8 else None

    def _regrouped(self) -> list[Any]:
        """A struct or a vector may come as its members."""
        compound = any(
            each.kind == "value" and (each.lanes != 1 or each.type_name.startswith("complex"))
            for each in self._parameters
        )
        pieces = self._seen_by_kernel() if compound else None
        if pieces is None:
            signature = ", ".join(f"{each.type_name} {each.name}" for each in self._parameters)
            raise ks.ArgumentError(
                f"cannot launch '{self._kernel.name}': it takes {len(self._parameters)} arguments ({signature}), "
                f"and got {len(self._given)}"
            )
        return [
            piece if parameter.kind == "value" else int(np.frombuffer(piece, np.uint64)[0])
            for parameter, piece in zip(self._parameters, pieces, strict=True)
        ]

    def _pointer(self, parameter: ks.Parameter, value: Any) -> ks.Array | None:
        if isinstance(value, DeviceAllocation):
            return self._allocation(parameter, value)
        if isinstance(value, int | np.integer) and getattr(value, "itemsize", 8) == 8:
            return self._typed(parameter, self._memory_at(parameter, int(value))) if value else None
        if value is None or (isinstance(value, np.integer) and value == 0):
            return None
        if not _is_pointer(value):
            hint = "; wrap it in In, Out or InOut" if isinstance(value, np.ndarray) else ""
            raise ks.ArgumentError(self._message(parameter, f"a {type(value).__name__}, which is no pointer{hint}"))
        elements = getattr(value, "_array", value)
        if isinstance(elements, ks.Array):
            memory = elements.base[elements.offset :]
        elif self._kernel.device.id != "cpu" and _interop.is_foreign(value):
            elements = ks.asarray(value)
            memory = elements.base[elements.offset :]
            self.lenders.append(value)
        else:
            memory = self._memory_at(parameter, _address(value))
        if isinstance(elements, ks.Array | np.ndarray):
            self._check_elements(
                parameter, value.dtype if isinstance(getattr(value, "dtype", None), np.dtype) else elements.dtype
            )
            if not is_dense(elements):
                got = f"an array with gaps (shape {elements.shape}, strides {elements.strides})"
                misfit(self._message(parameter, got), "the kernel gets the address of its first element")
        return self._typed(parameter, memory)

    def _memory_at(self, parameter: ks.Parameter, address: int) -> ks.Array:
        try:
            return bytes_from(address % 2**64, self._kernel.device)
        except ks.ArgumentError:
            raise ks.ArgumentError(
                self._message(parameter, f"{address:#x}, which is no address of the device's")
            ) from None

    def _allocation(self, parameter: ks.Parameter, allocation: DeviceAllocation) -> ks.Array:
        if allocation._holds is not None:
            self._check_elements(parameter, allocation._holds)
            if allocation._array is None:
                allocation._holds = None
        key = parameter.dtype, parameter.size
        if (view := allocation._views.get(key)) is None:
            if allocation._memory is None:
                raise ks.ArgumentError(self._message(parameter, "an allocation that has been freed"))
            view = allocation._views[key] = self._typed(parameter, allocation._memory)
        return view

    def _check_elements(self, parameter: ks.Parameter, held: DType) -> None:
        if not holds(parameter, held):
            misfit(self._message(parameter, f"an array of {held}"), "its bytes are read as they are")

    def _typed(self, parameter: ks.Parameter, memory: ks.Array) -> ks.Array:
        dtype = BYTE if parameter.dtype is None else parameter.dtype
        if memory.offset % dtype.itemsize != 0:
            raise ks.ArgumentError(self._message(parameter, f"an address that is not a multiple of {dtype.itemsize}"))
        size = memory.size - memory.size % (parameter.size or 1)
        return ks.as_strided(memory, size // dtype.itemsize, dtype.itemsize, 0, dtype)

    def _value(self, parameter: ks.Parameter, value: Any) -> Any:
        wanted = parameter.dtype
        is_number = wanted is not None and parameter.lanes == 1
        if (
            parameter.kind != "value"
            or isinstance(value, tuple)
            or (is_number and getattr(value, "dtype", None) is wanted and isinstance(value, np.generic))
        ):
            return value
        if value is None or _is_pointer(value):
            value = np.uint64(0 if value is None else _address(value))
            if parameter.size != 8 or (wanted is not None and wanted.kind not in "iu"):
                misfit(self._message(parameter, "a pointer"), "it gets the bytes of the address")
            value = value.tobytes().ljust(parameter.size, b"\0")[: parameter.size]
        elif isinstance(value, np.ndarray) and value.size == 1 and value.dtype.kind != "V":
            value = value.reshape(())[()]
        if wanted is not None and is_number and isinstance(value, int | float | complex | np.number | np.bool_):
            return self._number(parameter, wanted, value)
        if isinstance(value, int | float | complex) and not isinstance(value, np.generic):
            return value
        content = host_bytes(value).tobytes()
        if len(content) != parameter.size:
            misfit(self._message(parameter, f"{len(content)} bytes"), "they are cut or padded with zeros")
            content = content.ljust(parameter.size, b"\0")[: parameter.size]
        elif wanted is not None and isinstance(value, np.ndarray | np.generic) and not holds(parameter, value.dtype):
            misfit(self._message(parameter, f"numbers of {value.dtype}"), "their bytes are read as they are")
        return np.frombuffer(content, wanted)[0] if is_number else content

    def _number(self, parameter: ks.Parameter, wanted: DType, value: Any) -> Any:
        result = _converted(value, wanted)
        given = getattr(value, "dtype", None)
        if given is None:
            # PyCUDA takes Python's numbers only where it knows their type.
            is_whole = wanted.kind in "biu"
            fits = isinstance(value, int) and -(2 ** (8 * wanted.itemsize - 1)) <= value < 2 ** (8 * wanted.itemsize)
            is_right = fits if is_whole else wanted.kind == "c" or not isinstance(value, complex)
        elif given.kind in "biu" and wanted.kind in "biu":
            is_right = given.itemsize == wanted.itemsize or (result == value and self._keeps_layout())
        else:
            is_right = given == wanted
        if not is_right:
            misfit(
                self._message(parameter, f"the {given or type(value).__name__} {value}"), f"it is converted to {result}"
            )
        return result

    def _keeps_layout(self) -> bool:
        """Whether integers of other widths still leave every parameter with its value."""
        pieces = self._seen_by_kernel()
        if pieces is None:
            return False
        for parameter, piece, value in zip(self._parameters, pieces, self._given, strict=True):
            is_number = isinstance(value, np.number | np.bool_) and parameter.kind == "value" and parameter.lanes == 1
            meant = _converted(value, np.dtype(parameter.dtype)).tobytes() if is_number else _as_pycuda_packs(value)[0]
            if piece != meant:
                return False
        return True
