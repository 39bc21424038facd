"""PyCUDA's interface on kernsmith: on CUDA without nvcc, and on the CPU without a GPU.

Run `python -m kernsmith.pycuda script.py`, or call `install()` before `import pycuda`.
"""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from .._errors import ArgumentError, UnsupportedError

#: The release of PyCUDA whose interface this is.
VERSION = (2026, 1)
VERSION_STATUS = ""
VERSION_TEXT = "2026.1"

_HERE = os.path.dirname(__file__)
_LEFT_OUT = {
    "gl": "kernsmith cannot share memory with OpenGL",
    "sparse": "kernsmith has no sparse solvers",
    "debug": "use `python -m kernsmith.pycuda --check` instead",
}


class UnsupportedModuleError(UnsupportedError, ImportError):
    """A part of PyCUDA that the drop-in does not have."""


class _Aliases:
    """Makes `pycuda.x` the very module `kernsmith.pycuda.x`."""

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        package, _, part = name.partition(".")
        if package != "pycuda" or not part:
            return None
        if reason := _LEFT_OUT.get(part):
            raise UnsupportedModuleError(f"{name} is not supported: {reason}")
        if importlib.util.find_spec(f"{__name__}.{part}") is None:
            raise UnsupportedModuleError(f"{name} is not supported: it is not part of PyCUDA's documented interface")
        return ModuleSpec(name, cls)  # type: ignore[arg-type]

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        return None

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(f"kernsmith.{module.__name__}")


def install(*, strict: bool | None = None, check: bool | None = None) -> None:
    """Makes `import pycuda` give this package, also in the workers of `multiprocessing`.

    With `strict`, an argument that PyCUDA would silently get wrong is an error, not a warning. With `check`, kernels
    run under kernsmith's checker, which needs the cpu device. Unset, they follow KERNSMITH_PYCUDA_STRICT and
    KERNSMITH_PYCUDA_CHECK.
    """
    this = sys.modules[__name__]
    if sys.modules.setdefault("pycuda", this) is not this:
        raise ArgumentError("PyCUDA itself has been imported already; call install() before that")
    for setting, value in (("KERNSMITH_PYCUDA_STRICT", strict), ("KERNSMITH_PYCUDA_CHECK", check)):
        if value is not None:
            os.environ[setting] = str(int(value))
    if _Aliases not in sys.meta_path:
        sys.meta_path.insert(0, _Aliases)
        # A spawned worker inherits the path and nothing else.
        sys.path.insert(0, os.path.join(_HERE, "path"))
