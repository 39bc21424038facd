"""PyCUDA's exceptions, and what happens when an argument does not fit."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from .. import _errors


class CompileError(_errors.CompileError):
    """The compiler's messages are in `msg`, and in `stderr` too."""

    def __init__(
        self, msg: str, command_line: Any = None, stdout: str | None = None, stderr: str | None = None
    ) -> None:
        super().__init__(msg)
        self.msg, self.command_line, self.stdout, self.stderr = msg, command_line or [], stdout or "", stderr or msg


class ArgumentWarning(_errors.KernsmithWarning):
    """An argument that PyCUDA would pass on silently, with a wrong result."""


@contextlib.contextmanager
def compiling() -> Iterator[None]:
    try:
        yield
    except (_errors.CompileError, _errors.TemplateError) as error:
        raise CompileError(str(error)) from None


def is_set(setting: str) -> bool:
    return os.environ.get(f"KERNSMITH_PYCUDA_{setting}", "") not in ("", "0")


def misfit(message: str, remedy: str) -> None:
    """An error in strict mode, and else a warning that says what is done instead."""
    if is_set("STRICT"):
        raise _errors.ArgumentError(message)
    _errors.warn(f"{message}; {remedy}", ArgumentWarning)


def unsupported(what: str, reason: str) -> Callable[..., NoReturn]:
    def refuse(*_arguments: Any, **_keywords: Any) -> NoReturn:
        raise _errors.UnsupportedError(f"{what} is not supported: {reason}")

    return refuse
