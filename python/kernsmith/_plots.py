"""The solvers' plots as files."""

import os
import pathlib

from ._errors import ArgumentError, FileError
from ._hints import Text


def write_plot(svg: str, path: Text | None) -> str:
    """Returns the text."""
    if path is not None:
        file = pathlib.Path(os.fsdecode(path))
        if file.suffix.lower() != ".svg":
            raise ArgumentError(f"a plot is an SVG file, and '{file}' is not named as one")
        try:
            file.write_text(svg, encoding="utf-8")
        except OSError as error:
            raise FileError(f"cannot write '{file}': {error.strerror}") from None
    return svg
