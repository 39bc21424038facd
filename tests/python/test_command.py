"""kernsmith run, compile and devices."""

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

SCALE = """
#define POWER 1
__constant__ float offsets[2];
__device__ int calls;
__global__ void scale(float* y, const float* x, float a) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = a * powf(x[i], POWER) + offsets[i % 2];
  atomicAdd(&calls, 1);
}
"""


def blur(work, root, device, path, sigma, kind):
    image = np.asarray(Image.open(path), dtype=np.float64)
    height, width = image.shape
    work.run(
        f"kernsmith run {root}/examples/blur.cu --device {device} --set T={kind} --set SIGMA={sigma} --set TILE=16 "
        f"--threads {width},{height} --block 16,16 image={path} out=zeros:{height}x{width} width={width} "
        f"height={height} --save out=out.npy"
    )
    return np.abs(np.load(work.path / "out.npy") - gaussian_filter(image, sigma)).max()


def test_the_blur_matches_scipy_on_a_photograph(work, root, device, data_dir):
    assert blur(work, root, device, data_dir / "images/ut_151.png", 2, "float") < 2e-4


def test_the_blur_matches_scipy_on_an_image_narrower_than_the_filter(work, root, device):
    Image.fromarray(np.random.default_rng(1).integers(0, 256, (37, 5), dtype=np.uint8)).save(work.path / "in.png")
    assert blur(work, root, device, work.path / "in.png", 1.7, "double") < 1e-11


def test_files_variables_and_macros(work, device):
    work.write("k.cu", SCALE)
    work.write("x.csv", "\ufeffRun 7\nleft;right\n1,5;2\n\n3;4,5\n")
    line = f"kernsmith run k.cu --device {device} --set POWER=2 --threads 4 y=zeros:2x2 x=x.csv a=2 offsets=10,20"
    assert work.run(line + " --save y=- --save calls=-").stdout == "14.5 28\n28 60.5\n4\n"


def test_arrays_saved_to_one_archive_go_in_together(work):
    work.write("k.cu", SCALE)
    line = "kernsmith run k.cu --device cpu --threads 2 y=zeros:2 x=1,2 a=3 --save y=all.npz --save calls=all.npz"
    if "lacks libzip" in work.run(line, status=None).stderr:
        pytest.skip("this build lacks libzip")
    assert {name: array.tolist() for name, array in np.load(work.path / "all.npz").items()} == {
        "y": [3, 6],
        "calls": [2],
    }


def test_arrays_in_either_order_vectors_structs_and_local_memory(work, device):
    work.write(
        "k.cl.j2",
        """typedef struct { double weight; int id; } Item;
        kernel void k(global double2* out, global const int* grid, global const Item* items, Item one, double2 shift,
                      local int* scratch, ulong big) {
          scratch[1] = grid[1];
          out[0] = shift + (double2)(scratch[1] + items[1].weight, one.id + (big >> 62));
        }""",
    )
    item = np.dtype([("weight", "f8"), ("id", "i4")], align=True)
    np.save(work.path / "grid.npy", np.asfortranarray(np.arange(6, dtype=">i4").reshape(2, 3)))
    np.save(work.path / "items.npy", np.array([(0, 0), (0.5, 0)], item))
    np.save(work.path / "one.npy", np.array((0, 7), item))
    report = work.json(
        f"kernsmith run k.cl.j2 --device {device} --threads 1 --block 1 out=zeros:1 grid=grid.npy items=items.npy "
        "one=one.npy shift=100,200 scratch=local:2 big=18446744073709551615 --save out=-"
    )
    assert report["arrays"]["out"] == {"dtype": "float64", "shape": [1, 2], "values": [101.5, 210]}


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("k.cu", r'__global__ void k(long long n) { printf("%d %.2f %lld %s\n", threadIdx.x + 3, 0.5f, n, "end"); }'),
        ("k.cl", r'__kernel void k(long n) { printf("%d %.2f %ld %s\n", (int)get_local_id(0) + 3, 0.5f, n, "end"); }'),
    ],
)
def test_printf(work, device, name, source):
    work.write(name, source)
    line = f"kernsmith run {name} --device {device} --grid 1 --block 1 n=1e9"
    assert work.run(line).stdout == "3 0.50 1000000000 end\n"
    assert work.json(line)["kernel"] == "k"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("--threads 2 y=zeros:2 x=double.npy a=1", 1, "'x' is const float32*, and got an array of float64"),
        ("--threads 2 y=zeros:2 x=3 a=1", 1, "'x' is const float32*, and got 1 number"),
        ("--threads 2 y=zeros:2 x=1,2 a=1e50", 1, "outside the range of float32"),
        ("--threads 2 y=zeros:2 x=1,2 a=one", 1, "'a' is float32, and got 'one'"),
        ("--threads 2 y=zeros:2 x=1,2", 1, "needs a value for 'a'"),
        ("--threads 2 y=zeros:2 x=1,2 a=1 b=2", 1, "no parameter 'b'; it has y, x, a, offsets, calls"),
        ("--threads 2 y=zeros:2 x=absent.npy a=1", 1, "absent.npy"),
        ("--threads 2 y=zeros:2 x=unclear.txt a=1", 1, "--decimal"),
        ("--threads 2 y=zeros:2 x=1,2 a=1 offsets=1,2,3", 1, "holds 2 of float32"),
        ("--threads 2 y=zeros:2 x=1,2 a=1 --save x=no/folder.npy", 1, "no/folder.npy"),
        ("--threads 2 y=zeros:2 x=1,2 a=1 --kernel other", 1, "it has scale"),
        ("y=zeros:2 x=1,2 a=1", 2, "--threads or --grid"),
        ("--threads two y=zeros:2", 2, "whole numbers"),
        ("--threads 2 y", 2, "PARAMETER=VALUE"),
        ("--threads 2 a=1 a=2", 2, "twice"),
        ("--threads 2 --precision quad", 2, "half, single or double"),
        ("--threads 2 --frobnicate", 2, "--frobnicate"),
    ],
)
def test_mistakes_are_named_and_write_nothing(work, words, status, message):
    work.write("k.cu", SCALE)
    work.write("unclear.txt", "1,234\n2,345\n")
    np.save(work.path / "double.npy", np.zeros(2))
    result = work.run(f"kernsmith run k.cu --device cpu {words} --save y=out.npy", status)
    assert message in result.stderr
    assert result.stdout == ""
    assert not (work.path / "out.npy").exists()


def test_devices_and_the_default(work):
    work.env["KERNSMITH_DEVICE"] = "cpu"
    assert [each["id"] for each in work.json("kernsmith devices")["devices"] if each["default"]] == ["cpu"]
    work.write("k.cu", SCALE)
    work.env["KERNSMITH_DEVICE"] = "cuda:99"
    assert "KERNSMITH_DEVICE: there is no device cuda:99" in work.run("kernsmith compile k.cu", 1).stderr
    work.env["KERNSMITH_CXX"] = "no-such-compiler"
    assert "no-such-compiler" in work.run("kernsmith compile k.cu --device cpu", 1).stderr


def test_compile_reports_signatures_and_shows_source(work, device):
    work.write("k.cu", SCALE)
    report = work.json(f"kernsmith compile k.cu --device {device}")
    assert [each["type"] for each in report["kernels"][0]["parameters"]] == ["float32*", "const float32*", "float32"]
    assert [each["name"] for each in report["variables"]] == ["offsets", "calls"]
    assert "12345" in work.run(f"kernsmith compile k.cu --device {device} --set POWER=12345 --show-source").stdout


def test_a_bundle_runs_without_its_files(work, device):
    work.write("lib/value.h", "#define VALUE (BASE + 1)")
    work.write("k.cu", "#include <value.h>\n__global__ void k(int* out) { *out = VALUE; }")
    work.run("kernsmith compile k.cu -I lib --option -DBASE=41 --device cpu --save k.json")
    (work.path / "lib/value.h").unlink()
    assert work.run(f"kernsmith run k.json --device {device} --threads 1 out=zeros:1 --save out=-").stdout == "42\n"


def test_without_toolkit_headers_standard_ones_work_and_half_says_what_is_missing(work, nvrtc):
    work.env["KERNSMITH_CUDA_INCLUDE"] = str(work.path)
    work.write(
        "k.cu",
        "#include <stdint.h>\n#include <math.h>\n#include <type_traits>\n"
        "__global__ void k(uint32_t* x) { *x = std::is_same<uint, unsigned>::value + M_PI + (FLT_MAX < INFINITY); }",
    )
    assert work.run("kernsmith compile k.cu --arch sm_80").stdout == "k(uint32* x)\n"
    work.write("h.cu", "#include <cuda_fp16.h>\n__global__ void k(__half* x) {}")
    assert "needs cuda_fp16.h" in work.run("kernsmith compile h.cu --arch sm_80", 1).stderr


def test_the_cpp_example(work):
    assert work.run("example_saxpy").stdout.startswith("2\n4\n6\ncannot launch 'saxpy': the parameter 'x'")
