"""Docstrings, stubs, and the manual's Python."""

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


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(
            f"docs/{name}.md"
            for name in "python pycuda scattering scattering-fits nengo ode ode-sweeps neurons".split()
        ),
        *(f"docs/{name}.md" for name in "neighbors pair-sums imaging correlation pansharpening".split()),
    ],
)
def test_the_manuals_python_runs(python, root, page):
    blocks = re.findall(r"^```python\n(.*?)^```", (root / page).read_text(), re.S | re.M)
    runnable = [block for block in blocks if not re.search(r"import (torch|cupy)", block)]
    assert runnable
    python.write("page.py", "\n".join(runnable))
    # Importing Nengo 4.1 gives that warning.
    python.run("python3 -W error -W ignore:numpy.core page.py")
