"""The drop-in under PyCUDA's own examples and tests, which come from its source release."""

import fcntl
import hashlib
import importlib.util
import os
import subprocess
import sys
import tarfile
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest
from examples import CHECKS

RELEASE = "pycuda-2026.1"
SHA256 = "759516160628ba06f32ce7e563e3f5b9214691dc9528a03ea99ea1073f4e14ba"
LARGE = os.environ.get("KERNSMITH_TEST_LARGE") == "1"

# docs/pycuda.md gives the reason for each.
FAILING = {
    "test_driver": {"test_register_host_memory", "test_recursive_launch", "test_jit_link_module"},
    "test_gpuarray": {"test_sum_allocator", "test_dot_allocator", "test_binary_ops_with_unequal_dtypes"},
    "test_cumath": set(),
}
HUGE = ["curand_wrappers_8gb", "curand_wrappers_16gb", "big_array_elementwise", "big_array_reduction", "big_array_scan"]
LONG_EXAMPLES = {"fill_gpu_with_nans", "from-wiki/matrix_transpose"}


@pytest.fixture(scope="session")
def release(bin_dir):
    """KERNSMITH_TEST_PYCUDA may name the archive; otherwise pip fetches it into the build folder."""
    folder = bin_dir.parent / "peers"
    folder.mkdir(exist_ok=True)
    archive = Path(os.environ.get("KERNSMITH_TEST_PYCUDA", folder / f"{RELEASE}.tar.gz"))
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not archive.exists():
            options = ["--no-deps", "--no-binary=pycuda", "--no-build-isolation", "--retries=1", f"--dest={folder}"]
            command = [sys.executable, "-m", "pip", "download", *options, RELEASE.replace("-", "==")]
            if (fetched := subprocess.run(command, capture_output=True, text=True)).returncode != 0:
                pytest.skip(f"pip cannot fetch {RELEASE}: {fetched.stderr[-200:]}")
        assert hashlib.sha256(archive.read_bytes()).hexdigest() == SHA256
        if not (folder / RELEASE).exists():
            with tarfile.open(archive) as opened:
                wanted = [each for each in opened if each.isfile() and each.name.split("/")[1] in ("examples", "test")]
                opened.extractall(folder, wanted, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    return folder / RELEASE


@pytest.mark.parametrize("name", CHECKS)
def test_an_example_runs_unchanged(python, release, addressed, name):
    if name in LONG_EXAMPLES and not LARGE:
        pytest.skip("it takes all memory, or minutes; set KERNSMITH_TEST_LARGE=1")
    if "cupy" in name and (addressed == "cpu" or importlib.util.find_spec("cupy") is None):
        pytest.skip("it needs CuPy and a GPU")
    python.env["MPLBACKEND"] = "Agg"
    runner = Path(__file__).with_name("examples.py")
    result = python.run(f"python3 -m kernsmith.pycuda --device {addressed} {runner} {release}/examples {name}")
    assert result.stderr.endswith("checked\n")


def test_enough_examples_run_on_any_machine():
    assert len(CHECKS.keys() - LONG_EXAMPLES - {"cai_cupy_arrays"}) >= 24


@pytest.mark.parametrize("file", FAILING)
def test_pycudas_tests_pass(python, release, addressed, file):
    """A function passes if all its cases do. One that is skipped, or not run, has failed."""
    left_out = HUGE if file == "test_gpuarray" and not LARGE else []
    chosen = "-k '" + " and ".join(f"not {name}" for name in left_out) + "'"
    python.write("pytest.ini", "[pytest]\nmarkers = cuda\n")
    options = f"-c pytest.ini -p no:cacheprovider -p no:nengo --junitxml=results.xml --tb=short {chosen}"
    result = python.run(
        f"python3 -m kernsmith.pycuda --device {addressed} -m pytest {options} {release}/test/{file}.py", None
    )
    passed = defaultdict(lambda: True, {f"test_{name}": False for name in left_out})
    for case in ElementTree.parse(python.path / "results.xml").iter("testcase"):
        passed[case.get("name").partition("[")[0]] &= len(case) == 0
    print(f"{file} on {addressed}: {sum(passed.values())} of {len(passed)}")
    failed = {name for name in passed if not passed[name]} - {f"test_{name}" for name in left_out}
    assert failed == FAILING[file], result.stdout[-6000:]
    assert sum(passed.values()) >= 0.88 * len(passed) > 20
