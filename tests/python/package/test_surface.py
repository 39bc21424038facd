"""Docstrings and stubs."""

import inspect
import re
from pathlib import Path

import pytest

ks = pytest.importorskip("kernsmith")


def test_every_public_name_has_a_docstring():
    def lacks(it):
        # nanobind puts the signature first.
        return not re.sub(r"^\w+\(.*", "", it.__doc__ or "", flags=re.M).strip()

    ours = {name: it for name in ks.__all__ if "kernsmith" in str(getattr(it := getattr(ks, name), "__module__", ""))}
    members = {
        f"{name}.{member}": it
        for name, kind in ours.items()
        if inspect.isclass(kind) and not issubclass(kind, Exception)
        for member, it in vars(kind).items()
        if not member.startswith("_")
    }
    assert len(ours) > 180 and len(members) > 120
    assert [name for name, it in (ours | members).items() if lacks(it)] == []


def test_the_stubs_have_every_compiled_name():
    stubs = (Path(ks.__file__).parent / "_core.pyi").read_text()
    names = [name for it in (ks._core, ks.Array, ks.Kernel) for name in vars(it) if not name.startswith("_")]
    assert len(names) > 200
    assert [name for name in names if not re.search(rf"^ *(def |class )?{name}\b", stubs, re.M)] == []
