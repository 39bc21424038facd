"""All that is not run just as it is written. A test fails on an entry that no page needs."""

import importlib.util
import shutil

# Commands that install, build or wait for a person, by how they start: the file that runs them, and its words for it.
RUN_ELSEWHERE = {
    "make test": (".ci/run", "make test"),
    "scripts/install-packages": (".ci/run", "make lint-tools"),
    "pip install": ("tests/python/package/test_install.py", "def test_pip_installs_it"),
    "cmake --install": ("tests/python/test_project.py", "cmake --install"),
    "gdb": ("tests/python/test_inspect.py", "def test_gdb_stops_at_a_line_of_the_kernel"),
}

# Each line of a `cmake` block must be in the projects that this file builds, with the URL as it is there.
CMAKE_PROJECTS = "tests/python/test_project.py"
CMAKE_URL = ("${KERNSMITH_URL}", "file://{work.path}/origin")

# Words of a page's commands, and what runs in their place.
REPLACED = {
    "README.md": {
        "make demo": "make --assume-old=build demo",
        "--samples 1e6": "--samples 1e3",
    },
}

# A block that has these words runs only where the machine has what they need.
NEEDS = {
    "import torch": ("PyTorch and CUDA", lambda build, ids: "cuda:0" in ids and importlib.util.find_spec("torch")),
    "nsys profile": ("Nsight Systems and CUDA", lambda build, ids: "cuda:0" in ids and shutil.which("nsys")),
    "mpirun ": ("MPI", lambda build, ids: shutil.which("mpirun") and (build / "lib/libkernsmith_mpi.so").exists()),
}
