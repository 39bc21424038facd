import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from engine import Engine
from scipy import ndimage

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KERNSMITH_BUILD_DIR", ROOT / "build")).resolve()


# The tests of the package import it from the build folder, and share that folder's cache.
sys.path.insert(0, str(BUILD / "python"))
IS_LARGE = os.environ.get("KERNSMITH_TEST_LARGE") == "1"
# The large suite must not find the quick one's unoptimized kernels.
CACHE = os.environ["KERNSMITH_CACHE_DIR"] = str(BUILD / ("test-cache-large" if IS_LARGE else "test-cache"))
os.environ.pop("KERNSMITH_DEVICE", None)
if not IS_LARGE:
    # PoCL otherwise compiles a kernel again for each size of block. The C++ tests leave that on.
    os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
# A shell's background job ignores Ctrl-C, and so would every process of the tests that press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def bin_dir():
    """Where the built programs are."""
    return BUILD / "bin"


@pytest.fixture(scope="session")
def data_dir():
    """The public reference data, which is not part of the repository."""
    path = os.environ.get("KERNSMITH_TEST_DATA")
    if not path or not Path(path).is_dir():
        pytest.skip("KERNSMITH_TEST_DATA does not name the reference data")
    return Path(path).resolve()


def _devices():
    """Every device's id, and a skipped entry for each back end that has none."""
    listing = subprocess.run(
        [BUILD / "bin/kernsmith", "devices", "--json"], capture_output=True, env=_environment(), check=True
    )
    report = json.loads(listing.stdout)
    return [pytest.param(device, id=device["id"]) for device in report["devices"]] + [
        pytest.param(None, id=each["backend"], marks=pytest.mark.skip(reason=f"no {each['backend']} device"))
        for each in report["missing"]
    ]


def _environment():
    return {
        "LSAN_OPTIONS": f"suppressions={ROOT}/tests/driver-leaks.txt:print_suppressions=0",
        "TSAN_OPTIONS": "ignore_noninstrumented_modules=1:die_after_fork=0",
        "ASAN_OPTIONS": "protect_shadow_gap=0:allocator_may_return_null=1",
        **{name: value for name, value in os.environ.items() if not name.startswith("KERNSMITH_DEVICE")},
    }


DEVICES = _devices()


def pytest_collection_modifyitems(items):
    """OpenCL for CPUs compiles slowly, so of a `sampled` test it gets only the cases that the mark names."""
    for item in items:
        mark = item.get_closest_marker("sampled")
        if IS_LARGE or mark is None:
            continue
        given = item.callspec.params
        info = given["form"][0] if "form" in given else given["device_info"]
        is_slow = info is not None and info["id"].startswith("opencl") and not info["is_gpu"]
        if is_slow and any(given[name] not in kept for name, kept in mark.kwargs.items()):
            item.add_marker(pytest.mark.skip(reason="slow on OpenCL for CPUs; set KERNSMITH_TEST_LARGE=1"))


@pytest.fixture(autouse=True)
def _spare_pocls_optimizer(request, monkeypatch):
    """It takes up to five times as long as the rest of a compile. The quick suite does without it for the kernels of
    GPUs, which PoCL's users never get, and for the engine's sweeps through every type. On the neighbor search's
    kernels for GPUs, that of PoCL 3 crashes."""
    is_as_gpu = "as-gpu" in request.node.name
    is_spared = not IS_LARGE and (is_as_gpu or "start_engine" in request.fixturenames)
    if is_spared or (is_as_gpu and request.path.parent.name == "neighbors"):
        monkeypatch.setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable")


@pytest.fixture(scope="session", params=DEVICES)
def device_info(request):
    return request.param


@pytest.fixture
def device(device_info):
    return device_info["id"]


# A compiler launcher that takes an object from the build folder, where that has it.
REUSE = """#!/bin/sh
for word; do [ "$last" = -o ] && object=$word; [ "$last" = -MF ] && list=$word; last=$word; done
built=BUILD/${object#_deps/kernsmith-build/}
case $object in
  *.gch) : > "$object" ;;
  *nanobind*) cp "$(find BUILD/python -name "$(basename "$object")" -path '*nanobind*')" "$object" ;;
  *) [ -e "$built" ] || exec "$@"; cp "$built" "$object" ;;
esac && [ -e "$last" ] && echo "$object:" > "$list"
"""


class Workspace:
    """A folder with a cache of its own, in which the built programs run."""

    shared_cache = CACHE

    def __init__(self, path):
        self.path = path
        self.env = {**_environment(), "KERNSMITH_CACHE_DIR": str(path / "cache")}
        self.env["PATH"] = f"{BUILD / 'bin'}:{Path(sys.executable).parent}:{self.env['PATH']}"

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def start(self, line, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(shlex.split(line), cwd=self.path, env=self.env, **(pipes | options))

    def run(self, line, status=0, **options):
        process = self.start(line, **options)
        out, err = process.communicate(timeout=900)
        if "this build lacks libtiff" in str(err):
            pytest.skip("this build lacks libtiff")
        assert status is None or process.returncode == status, err + out
        return subprocess.CompletedProcess(line, process.returncode, out, err)

    def json(self, line):
        return json.loads(self.run(line + " --json").stdout)

    def reuse_objects(self):
        """Spares a CMake build of the project the minutes of compiling, unless KERNSMITH_TEST_LARGE=1."""
        if not IS_LARGE:
            self.write("reuse", REUSE.replace("BUILD", str(BUILD)))
            (self.path / "reuse").chmod(0o755)
            self.env["CMAKE_CXX_COMPILER_LAUNCHER"] = str(self.path / "reuse")

    def run_main_job(self, command):
        """The README's blur, by an installed command."""
        self.write("blur.cu", (ROOT / "examples/blur.cu").read_text())
        image = np.random.default_rng(1).random((40, 50), np.float32)
        np.save(self.path / "image.npy", image)
        self.run(
            f"{command} run blur.cu --device cpu --set T=float --set SIGMA=2 --set TILE=16 --threads 50,40 "
            "--block 16,16 image=image.npy out=zeros:40x50 width=50 height=40 --save out=blurred.npy"
        )
        np.testing.assert_allclose(np.load(self.path / "blurred.npy"), ndimage.gaussian_filter(image, 2), atol=1e-6)

    def entries(self):
        return [path for path in self.path.glob("cache/*/*") if len(path.name) == 64]


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def python(work):
    """A folder in which `python3` has the package, and the cache that the build's tests share."""
    if not (BUILD / "python").is_dir():
        pytest.skip("the Python package is not built")
    work.env["PYTHONPATH"] = os.pathsep.join([str(BUILD / "python"), *filter(None, [os.environ.get("PYTHONPATH")])])
    work.env["KERNSMITH_CACHE_DIR"] = CACHE
    return work


@pytest.fixture(scope="session", params=[each for each in DEVICES if not each.id.startswith("opencl")])
def addressed(request):
    """The id of each device whose memory has addresses."""
    return request.param["id"]


@pytest.fixture
def nvrtc(work):
    work.write("empty.cu", "")
    if work.run("kernsmith compile empty.cu --arch sm_80 --show-source", status=None).returncode != 0:
        pytest.skip("NVRTC is not installed")


@pytest.fixture
def libtiff(work):
    """Skips in a build without it, as `work.run` does."""
    work.write("empty.tif", "II*\0")
    work.run("kernsmith eval x x=empty.tif --device cpu", status=1)
    (work.path / "empty.tif").unlink()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def random():
    return np.random.default_rng(2026)


@pytest.fixture
def start_engine(tmp_path):
    """Starts an engine on a device, with settings, on the cache that the build's tests share."""
    engines = []

    def start(device, **settings):
        environment = {**_environment(), "KERNSMITH_CACHE_DIR": CACHE, **settings}
        engines.append(Engine(BUILD / "bin/test_evaluate", device, tmp_path, environment))
        return engines[-1]

    yield start
    for engine in engines:
        engine.close()


@pytest.fixture
def ks(start_engine, device):
    return start_engine(device)


def _forms():
    """Each device, and each that is no GPU once more with the kernels that a GPU would get."""
    on_cpus = [each for each in DEVICES if each.values[0] is not None and not each.values[0]["is_gpu"]]
    return [pytest.param((each.values[0], "0"), id=each.id, marks=each.marks) for each in DEVICES] + [
        pytest.param((each.values[0], "1"), id=f"{each.id}-as-gpu") for each in on_cpus
    ]


@pytest.fixture(params=_forms())
def form(request):
    """A device, and the value of KERNSMITH_TEST_GPU_FORMS."""
    return request.param[0]["id"], request.param[1]


@pytest.fixture
def where(form, monkeypatch):
    """The id of each device, with each form of the kernels in this process."""
    monkeypatch.setenv("KERNSMITH_TEST_GPU_FORMS", form[1])
    return form[0]


@pytest.fixture
def forms(form, start_engine):
    """An engine for each form of the built-in kernels, without the vendors' libraries."""
    return start_engine(form[0], KERNSMITH_TEST_GPU_FORMS=form[1], KERNSMITH_LIBRARIES="0")
