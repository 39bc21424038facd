"""The programs and files of each release, which tests/compat freezes."""

import hashlib
import json
from pathlib import Path

import pytest
import surface

RELEASES = sorted(path.parent for path in Path(__file__).parents[1].glob("compat/*/SHA256SUMS"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def user(python):
    python.env["KERNSMITH_DEVICE"] = "cpu"
    return python


def test_nothing_was_edited():
    assert RELEASES
    for release in RELEASES:
        files = [path for path in release.rglob("*") if path.is_file() and path.name != "SHA256SUMS"]
        sums = {f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(release)}" for path in files}
        assert sums == set((release / "SHA256SUMS").read_text().splitlines())


@pytest.mark.parametrize("part", ["kernels", "arrays", "simulations", "analyses"])
def test_the_programs_in_cxx(work, release, part):
    work.env |= {"KERNSMITH_DEVICE": "cpu", "KERNSMITH_CACHE_DIR": work.shared_cache}
    assert work.run(f"compat_{release.name} {part} {release}/files").stdout == "ok\n"


def test_the_programs_in_python(user, release):
    assert user.run(f"python3 {release}/package.py {release}/files").stdout == "ok\n"
    assert user.run(f"python3 -m kernsmith.pycuda {release}/drop_in.py").stdout == "ok\n"


def test_the_shell_script(user, release):
    assert user.run(f"sh {release}/commands.sh {release}/files").stdout.endswith("ok\n")


def test_no_name_parameter_default_or_flag_is_gone(release, bin_dir):
    pytest.importorskip("kernsmith.nengo")
    frozen = json.loads((release / "surface.json").read_text())
    package, command = surface.of_package(), surface.of_command(bin_dir / "kernsmith")
    assert len(frozen["package"]) > 1000 and len(frozen["command"]) > 30
    assert [
        name for name, old in frozen["package"].items() if name not in package or surface.breaks(old, package[name])
    ] == []
    assert [name for name, old in frozen["command"].items() if not set(old) <= set(command.get(name, ()))] == []


@pytest.mark.parametrize(
    ("new", "is_break"),
    [
        ("x n=3 *device=None", False),
        ("x=0 n=3 device=None more=1 *last=2", False),
        ("x n=4 *device=None", True),
        ("y n=3 *device=None", True),
        ("x more=1 n=3 *device=None", True),
        ("x *n=3 *device=None", True),
        ("x n=3", True),
        ("x n=3 *device=None *needed", True),
    ],
)
def test_what_counts_as_a_break(new, is_break):
    assert surface.breaks(["x", "n=3", "*device=None"], new.split()) == is_break
