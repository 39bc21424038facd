"""What kernsmith raises and warns of. A message gives the operation, what came and what was expected."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Sequence
from types import FrameType
from typing import TYPE_CHECKING

from numpy.linalg import LinAlgError

if TYPE_CHECKING:
    from ._records import Finding


class Error(Exception):
    """The base of everything that kernsmith raises."""


class ArgumentError(Error, TypeError, ValueError):
    """A value that the operation cannot take."""


class IndexingError(ArgumentError, IndexError):
    """An index that the array does not have, or a value that does not fit there."""


class TemplateError(Error):
    """The source could not be rendered with the given values."""


class CompileError(Error):
    """The source does not compile, or holds a construct that the device cannot run."""


class DeviceError(Error, RuntimeError):
    """A device is missing, or its driver failed."""


class UnsupportedError(Error, NotImplementedError):
    """The device or this build lacks what was asked for."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation does not fit."""


class KernelFaultError(Error, RuntimeError):
    """A kernel faulted while it ran."""


class FileError(Error, OSError):
    """A file could not be read or written, or is not in its format."""


class ForkError(Error, RuntimeError):
    """A device of the parent was used in a forked child."""


class InterruptedError(Error):
    """A plan was asked to stop. Ctrl-C raises KeyboardInterrupt instead."""


class CheckError(Error):
    """The checker found mistakes in a kernel, which `findings` lists."""

    findings: Sequence[Finding] = ()


class NonFiniteError(Error, FloatingPointError):
    """A simulation reached a value that is infinite or not a number."""


class ConvergenceError(Error, LinAlgError):
    """An iteration did not reach its answer."""


class KernsmithWarning(UserWarning):
    """Something that runs, and may not do what was meant."""


# In the order of the library's codes, from 1.
_BY_CODE = (
    ArgumentError,
    TemplateError,
    CompileError,
    DeviceError,
    UnsupportedError,
    OutOfMemoryError,
    KernelFaultError,
    FileError,
    ForkError,
    InterruptedError,
    CheckError,
    NonFiniteError,
    ConvergenceError,
)


def _make(code: int, message: str, findings: Sequence[Finding]) -> Error:
    error = _BY_CODE[code - 1](message)
    if isinstance(error, CheckError):
        error.findings = findings
    return error


def warn(message: str, category: type[Warning] = KernsmithWarning) -> None:
    """Warns at the first line outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and str(frame.f_globals.get("__name__")).partition(".")[0] == "kernsmith":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
