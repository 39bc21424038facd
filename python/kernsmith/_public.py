"""The names under which classes and functions show in messages and are stored in pickles."""

from collections.abc import Iterable
from typing import Any


def publish(module: str, objects: Iterable[Any]) -> None:
    """Makes the objects that come from the private files of `module` its own."""
    for each in objects:
        home = getattr(each, "__module__", "")
        if callable(each) and home.startswith(f"{module}._") and home != "kernsmith._core":
            each.__module__ = module
