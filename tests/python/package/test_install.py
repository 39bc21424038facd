"""pip installs the package from a folder, a wheel and a git URL, and it then works with no checkout."""

import os
import shutil
import sys

import pytest

pytest.importorskip("kernsmith")

USE = """if True:
    import importlib.metadata, pathlib, sys, numpy, kernsmith as ks
    package = pathlib.Path(ks.__file__).parent
    assert package.is_relative_to(sys.prefix) and importlib.metadata.version("kernsmith") == ks.__version__
    assert (package / "_core.pyi").exists() and (package / "py.typed").exists()
    (point,) = importlib.metadata.entry_points(group="nengo.backends")
    assert (point.name, point.value) == ("kernsmith", "kernsmith.nengo:Simulator") and (package / "nengo").is_dir()
    loaded = {line.split()[-1] for line in open("/proc/self/maps") if "kernsmith" in line}
    assert len(loaded) == 3 and loaded < set(map(str, package.rglob("*")))
    import pycuda.autoinit, pycuda.curandom, pycuda.elementwise
    z = pycuda.curandom.XORWOWRandomNumberGenerator().gen_uniform(4, "f").astype("F")
    pycuda.elementwise.ElementwiseKernel("pycuda::complex<float>* z", "z[i] = z[i] / abs(z[i])")(z)
    assert z.get().tolist() == [1] * 4
    tunable = ks.Tunable("__global__ void k(int* x) { *x = B / B; }", threads=1)
    print(ks.tune(tunable, numpy.zeros(1, "i"), space={"B": [3]}).best.values)
"""


@pytest.mark.parametrize("way", ["folder", "wheel", "git URL"])
def test_pip_installs_it(work, root, way):
    pip = f"{sys.executable} -m pip --disable-pip-version-check --retries 1"
    if work.run(f"{pip} download -q --no-deps -d fetched scikit-build-core", None).returncode != 0:
        pytest.skip("pip cannot fetch the build's requirements")
    origin = work.path / "origin"
    for name in ("cli", "cmake", "include", "python", "src"):
        shutil.copytree(root / name, origin / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".gitignore", "CMakeLists.txt", "README.md", "pyproject.toml"):
        shutil.copy(root / name, origin)
    for step in ("init -q -b main", "add .", "-c user.name=test -c user.email=test@example.com commit -qm test"):
        work.run(f"git -C origin {step}")
    work.env.pop("PYTHONPATH", None)
    work.reuse_objects()
    work.run(f"{sys.executable} -m venv --without-pip home")
    install = f"{pip} --python home/bin/python install -q --no-compile"
    if way == "wheel":
        work.run(f"{pip} wheel -q --no-deps -w wheels ./origin")
        (wheel,) = work.path.glob("wheels/kernsmith-*.whl")
    work.run(f"{install} {wheel if way == 'wheel' else './origin' if way == 'folder' else f'git+file://{origin}'}")
    shutil.rmtree(origin)
    work.write("use.py", USE)
    work.env["KERNSMITH_CACHE_DIR"] = os.environ["KERNSMITH_CACHE_DIR"]
    assert work.run("home/bin/python -m kernsmith.pycuda --device cpu use.py").stdout == "{'B': 3}\n"
    for command in ("home/bin/kernsmith", "home/bin/python -m kernsmith"):
        work.run_main_job(command)
    assert work.run("home/bin/kernsmith --nonsense", 2).stderr
