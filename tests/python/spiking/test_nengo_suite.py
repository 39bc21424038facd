"""Nengo's own tests, with kernsmith's simulator plugged in. KERNSMITH_TEST_LARGE=1 runs all of them."""

import os
import re
from pathlib import Path

import pytest

nengo = pytest.importorskip("nengo")
tomllib = pytest.importorskip("tomllib")

QUICK = """
    builder.tests tests.test_neurons tests.test_node tests.test_processes tests.test_simulator tests.test_synapses
    tests.test_transforms tests.test_copy
"""


def test_nengos_suite_passes(python, root, addressed):
    # The package in the build folder is not installed, so its entry points are written as pip would.
    points = tomllib.loads((root / "pyproject.toml").read_text())["project"]["entry-points"]["nengo.backends"]
    lines = "".join(f"{name} = {target}\n" for name, target in points.items())
    python.write("site/kernsmith-0.dist-info/entry_points.txt", f"[nengo.backends]\n{lines}")
    python.write("site/kernsmith-0.dist-info/METADATA", "Metadata-Version: 2.1\nName: kernsmith\nVersion: 0\n")
    python.env["PYTHONPATH"] += f":{python.path}/site:{root}/tests/nengo"
    python.env |= {"KERNSMITH_DEVICE": addressed, "OPENBLAS_NUM_THREADS": "1", "HOME": str(python.path)}
    is_large = os.environ.get("KERNSMITH_TEST_LARGE") == "1"
    part = "nengo --slow --spa -n auto" if is_large else " ".join(f"nengo.{name}" for name in QUICK.split())
    # A test's seed comes from its path, which this root makes the same as in Nengo's own runs.
    settings = f"-c {root}/tests/nengo/pytest.ini --rootdir {Path(nengo.__file__).parents[1]}"
    if addressed != "cpu":
        # It forks, which no GPU's driver survives.
        settings += " -k 'not test_cache_concurrency'"
    report = python.run(f"python3 -m pytest -q --tb=short {settings} --pyargs {part}").stdout
    print(report.splitlines()[-1])
    assert int(re.search(r"(\d+) passed", report)[1]) > (550 if is_large else 120)
