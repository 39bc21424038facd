"""The layers of the source, and use from another project."""

import re
import shutil
from collections import defaultdict

import pytest

LAYERS = ["base", "source", "formula", "backend", "runtime", "array", "io", "tune", "solvers"]

CONSUMER = """
cmake_minimum_required(VERSION 3.25)
project(app CXX)
{}
add_executable(app saxpy.cpp)
target_link_libraries(app PRIVATE kernsmith::core)
"""


def includes(folder):
    for path in folder.rglob("*.[ch]pp"):
        for name in re.findall(r'^#include "(\w+/.*)"', path.read_text(), re.MULTILINE):
            yield path, name


def test_a_layer_includes_only_those_below_it(root):
    edges = [(path.relative_to(root / "src").parts, name.split("/")) for path, name in includes(root / "src")]
    assert len(edges) > 100
    for source, target in edges:
        assert LAYERS.index(target[0]) <= LAYERS.index(source[0]), (source, target)
        if target[0] == "backend" and source[0] != "backend":
            assert (source[0], target[1]) == ("runtime", "backend.hpp"), (source, target)
        if target[0] == "backend" and len(target) > 2 and len(source) > 2:
            assert source[1] == target[1], (source, target)
    assert {name.split("/")[0] for _, name in includes(root / "cli")} <= {"base", "formula", "io"}
    assert {name.split("/")[0] for _, name in includes(root / "python")} == {"base"}
    assert {name.split("/")[0] for _, name in includes(root / "src/solvers")} <= {"base", "formula", "io", "solvers"}
    assert list(includes(root / "include")) == []


def test_code_above_the_runtime_asks_for_capabilities_and_not_for_a_back_end(root):
    paths = [path for folder in LAYERS[LAYERS.index("array") :] for path in (root / "src" / folder).rglob("*.[ch]pp")]
    assert len(paths) > 100
    comparison = re.compile(r"""(==|!=|starts_with\() *"(cpu|cuda|opencl)|__builtin_cpu_supports""")
    assert [path for path in paths if comparison.search(path.read_text())] == []


def test_the_files_of_a_folder_give_their_own_functions_different_names(root):
    """They are compiled together, so that two of one name would be overloads, and a call might reach the wrong one."""
    owners = defaultdict(set)
    for folder in ("src", "cli", "python/native", "bench", "tests/unit", "tests/device", "tests/fuzz"):
        for path in (root / folder).rglob("*.cpp"):
            for block in re.findall(r"^namespace \{$(.*?)^\}  // namespace$", path.read_text(), re.M | re.S):
                for name in re.findall(r"^[a-zA-Z\[][^(=\n]*[ &*](\w+)\(", block, re.M):
                    owners[path.parent, name].add(path.name)
    assert len(owners) > 500
    assert {key: files for key, files in owners.items() if len(files) > 1} == {}


def build_and_run(work, root, finding, flags=""):
    work.write("app/CMakeLists.txt", CONSUMER.format(finding))
    shutil.copy(root / "examples/saxpy.cpp", work.path / "app")
    work.run(f"cmake -S app -B app/build -G Ninja {flags}")
    work.run("cmake --build app/build")
    assert work.run("app/build/app").stdout.startswith("2\n4\n6\n")


@pytest.mark.unsanitized
def test_the_installed_package(work, root, bin_dir):
    work.run(f"cmake --install {bin_dir.parent} --prefix prefix")
    (work.path / "prefix").rename(work.path / "moved")
    build_and_run(work, root, "find_package(kernsmith 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={work.path}/moved")
    work.run_main_job("moved/bin/kernsmith")
    assert "kernsmith_solvers" not in work.run("ldd app/build/app").stdout
    project = CONSUMER.format("find_package(kernsmith REQUIRED)").replace("saxpy", "scatter")
    work.write("fit/CMakeLists.txt", project.replace("::core", "::solvers"))
    shutil.copy(root / "examples/scatter.cpp", work.path / "fit")
    work.run(f"cmake -S fit -B fit/build -G Ninja -DCMAKE_PREFIX_PATH={work.path}/moved")
    work.run("cmake --build fit/build")
    assert re.search(r"radius +25\.00", work.run("fit/build/app").stdout)


@pytest.mark.unsanitized
def test_fetch_content_from_a_git_url(work, root):
    for name in ("cmake", "include", "src"):
        shutil.copytree(root / name, work.path / "origin" / name)
    shutil.copy(root / "CMakeLists.txt", work.path / "origin")
    for step in ("init -q -b main", "add .", "-c user.name=test -c user.email=test@example.com commit -qm test"):
        work.run(f"git -C origin {step}")
    finding = (
        "include(FetchContent)\n"
        f"FetchContent_Declare(kernsmith GIT_REPOSITORY file://{work.path}/origin GIT_TAG main)\n"
        "FetchContent_MakeAvailable(kernsmith)"
    )
    work.reuse_objects()
    build_and_run(work, root, finding)
