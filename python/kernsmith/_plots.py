"""The solvers' plots as files."""

import os
import pathlib

from . import _core
from ._errors import ArgumentError
from ._hints import Text


def write_plot(svg: str, path: Text | None) -> str:
    """Returns the text."""
    if path is not None:
        file = pathlib.Path(os.fsdecode(path))
        if file.suffix.lower() != ".svg":
            raise ArgumentError(f"a plot is an SVG file, and '{file}' is not named as one")
        _core.write_file(path, svg)
    return svg
