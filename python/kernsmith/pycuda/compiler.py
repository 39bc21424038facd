"""`pycuda.compiler`. kernsmith compiles and caches, so what names nvcc, its files or its target has no effect."""

# Scripts import these names from here too.
# ruff: noqa: F401
from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from typing import Any

import kernsmith as ks

from ._errors import CompileError, compiling, is_set, unsupported
from ._functions import Module

DEFAULT_NVCC_FLAGS = shlex.split(os.environ.get("PYCUDA_DEFAULT_NVCC_FLAGS", ""))
INCLUDE_DIR = os.path.join(os.path.dirname(__file__), "include")

# For nvcc's own steps and for linking.
_OF_NVCC = re.compile(
    r"--?(rdc=.*|relocatable-device-code=.*|dc|keep|v|verbose|cudart=.*|allow-unsupported-compiler|disable-warnings"
    r"|res-usage|resource-usage|use-local-env|L.+|l(?!ineinfo).+)"
)


def compiler_options(options: Sequence[str] | None, include_dirs: Sequence[str] | None = None) -> dict[str, Any]:
    flags = DEFAULT_NVCC_FLAGS if options is None else shlex.split(options) if isinstance(options, str) else options
    return {
        "options": [flag for flag in flags if not _OF_NVCC.fullmatch(flag)],
        "include_dirs": [*(include_dirs or ()), INCLUDE_DIR],
        "language": "cuda",
        "check": is_set("CHECK"),
    }


def _program(source: object, options: Sequence[str] | None, include_dirs: Sequence[str] | None) -> ks.Program:
    with compiling():
        text = source if isinstance(source, bytes) else str(source)
        return ks.Program(text, name="kernel.cu", is_template=False, **compiler_options(options, include_dirs))


class SourceModule(Module):
    """Compiles CUDA C++. A kernel is found by its plain name, with or without `extern "C"`."""

    def __init__(
        self,
        source: object,
        nvcc: str = "nvcc",
        options: Sequence[str] | None = None,
        keep: bool = False,
        no_extern_c: bool = False,
        arch: str | None = None,
        code: str | None = None,
        cache_dir: object = None,
        include_dirs: Sequence[str] | None = None,
        cuda_libdir: str | None = None,
    ) -> None:
        super().__init__(_program(source, options, include_dirs))


#: A kernel that launches others is an error when it is asked for; the rest of its module runs.
DynamicSourceModule = SourceModule
DynamicModule = unsupported("linking several sources", "give them to one SourceModule")


def compile(
    source: object,
    nvcc: str = "nvcc",
    options: Sequence[str] | None = None,
    keep: bool = False,
    no_extern_c: bool = False,
    arch: str | None = None,
    code: str | None = None,
    cache_dir: object = None,
    include_dirs: Sequence[str] | None = None,
    target: str = "cubin",
) -> bytes:
    """Gives a saved kernsmith program, for `driver.module_from_buffer`."""
    if target != "cubin":
        raise ks.UnsupportedError(f"compiling to {target} is not supported; Program.generated_source shows the source")
    return Module(_program(source, options, include_dirs))._program.serialize().encode()
