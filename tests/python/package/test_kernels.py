"""Programs, launches, snippets, textures and the checker from Python."""

import ctypes

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

ks = pytest.importorskip("kernsmith")

SAXPY = """__global__ void saxpy({{ T }}* y, const {{ T }}* x, {{ T }} a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}"""


@pytest.fixture
def saxpy(device):
    return ks.Program(SAXPY, values={"T": np.float32}).kernel("saxpy", device)


@pytest.mark.parametrize(
    "geometry",
    [{"threads": 100}, {"threads": (100,), "block": np.int32(32)}, {"grid": [4, 1], "block": (25, 1, 1), "shared": 0}],
)
def test_a_launch(saxpy, device, random, geometry):
    host = random.random(100, "f")
    x = ks.asarray(host, device=device)
    y = ks.ones_like(x)
    saxpy(y, x * 3, 2.0, x.size, **geometry)
    assert_allclose(y, 1 + 6 * host, rtol=1e-6)
    assert [(each.name, each.type_name) for each in saxpy.parameters[1:3]] == [
        ("x", "const float32*"),
        ("a", "float32"),
    ]


def test_numpy_arrays_are_copied_in_and_back(saxpy, random):
    grid, x = np.zeros((4, 6), "f"), random.random((3, 4), "f")
    x.flags.writeable = False
    saxpy(grid[:, ::2].T, x, np.float64(2), np.array(12), threads=12, queue=ks.Queue(saxpy.device))
    assert_array_equal(grid[:, ::2].T, 2 * x)
    assert not grid[:, 1::2].any()
    both = np.ones(4, "f")
    saxpy(both, both, 2, 4, threads=4)
    assert both.tolist() == [3] * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y, y.astype('d'), 2, 4, threads=4", r"the parameter 'x' is const float32\*, and got an array of float64"),
        ("y, np.ones(4), 2, 4, threads=4", "'x' .* float64"),
        ("y, y, 2, 4.0, threads=4", "'n' is int32, and got the floating number 4"),
        ("y, y, 2, 2**40, threads=4", "outside the range of int32"),
        ("y, y, 2, threads=4", "'n' is missing"),
        ("y[::2], y, 2, 2, threads=2", "not contiguous"),
        ("y, [1.0], 2, 1, threads=1", "'x' got a list; make an array"),
        ("y, y, 'a', 1, threads=1", "'a' got a str"),
        ("np.broadcast_to(np.float32(0), 4), y, 2, 4, threads=4", "'y' .* read-only"),
        ("host[1:], host[:-1], 2, 3, threads=3", "'y' and 'x' overlap"),
        ("y, y, 2, 4", "give either threads or a grid"),
        ("y, y, 2, 4, threads=4.0", "threads: expected an integer"),
        ("y, y, 2, 4, threads=(1, 1, 1, 1)", "1 to 3 extents"),
        ("y, y, 2, n=4, threads=4", "no keyword 'n'"),
        ("y, y, 2, 4, threads=4, queue=0", "queue: expected a .*Queue"),
    ],
)
def test_a_misfit_is_refused(saxpy, device, text, message):
    names = {"saxpy": saxpy, "np": np, "y": ks.ones(4, "f", device=device), "host": np.ones(4, "f")}
    with pytest.raises(ks.ArgumentError, match=message):
        eval(f"saxpy({text})", names)
    assert names["y"].tolist() == names["host"].tolist() == [1] * 4


def test_structs_vectors_and_many_arguments(device):
    class Pair(ctypes.Structure):
        _fields_ = (("a", ctypes.c_float), ("b", ctypes.c_int))

    more = "".join(f", int n{i}" for i in range(20))
    source = f"""typedef struct {{ float a; int b; }} Pair;
    __global__ void k(Pair* pairs, Pair step, float3 v, float2 z, unsigned long long big, const int* none{more}) {{
      pairs[1].a += step.a + v.z + z.y; pairs[1].b += step.b + (big >> 63) + (none == 0) + n19;
    }}"""
    kernel, pairs = ks.Program(source).kernel("k", device), np.zeros(2, "f,i")
    for step, v in [
        (np.array((1, 2), "f,i"), (0, 0, 0.5)),
        (Pair(1, 2), [0, 0, 0.5]),
        (bytes(Pair(1, 2)), np.float32([0, 0, 0.5])),
    ]:
        kernel(pairs, step, v, 2j, 2**63, None, *range(20), threads=1)
    assert pairs.tolist() == [(0, 0), (10.5, 69)]
    swapped = pairs.astype(">f,>i")
    kernel(swapped, swapped[1], (0, 0, 0), 0j, 0, None, *[0] * 20, threads=1)
    assert swapped.tolist() == [(0, 0), (21, 139)]


def test_opencl_source_and_local_memory(device):
    source = """__kernel void k(__global int* x, __local int* tile) {
      tile[get_local_id(0)] = x[get_global_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);
      x[get_global_id(0)] = tile[3 - get_local_id(0)]; }"""
    program, x = ks.Program(source), np.arange(8, dtype="i")
    program.kernel("k", device)(x, ks.Local(4), threads=8, block=4)
    assert program.language == "opencl" and x.tolist() == [3, 2, 1, 0, 7, 6, 5, 4]


def test_values_variables_and_files(device, tmp_path):
    (tmp_path / "k.cu").write_bytes(b"""// caf\xe9
    __constant__ float2 table[2];
    __global__ void k(float* out) {
      *out = 0{% for w in weights %} + {{ w }}{% endfor %} + {{ more.a }} + PLAIN + table[1].y; }""")
    program = ks.Program.from_file(tmp_path / "k.cu", {"weights": np.array([1, 2]), "more": {"a": 10}, "PLAIN": 100})
    program.save(tmp_path / "saved.json")
    out = np.zeros((), "f")
    for each, total in [
        (program, 1113),
        (ks.Program.load(tmp_path / "saved.json"), 1113),
        (program.replace({"PLAIN": 200}), 1213),
    ]:
        each.set("table", [(0, 0), (0, 1000)], device)
        each.kernel("k", device)(out, threads=1)
        assert out == total and each.variable("table", device).tolist() == [[0, 0], [0, 1000]]
    assert [each.name for each in program.compile(device).kernels] == ["k"] and "table" in program.generated_source(
        device
    )
    assert program.source.encode(errors="surrogateescape").startswith(b"// caf\xe9")


def test_errors_and_warnings_are_pythons(device):
    with pytest.raises(ks.CompileError, match=r"mine.cu.2"):
        ks.Program("\n__global__ void k() { oops; }", name="mine.cu").kernel("k", device)
    with pytest.raises(ks.TemplateError, match="'T'"):
        ks.Program(SAXPY)
    for options, message in [
        ({"fastmath": True}, "no option 'fastmath'"),
        ({"precision": "quad"}, "precision: 'quad' is not one of"),
        ({"values": {"T": object()}}, "a value is"),
    ]:
        with pytest.raises(ks.ArgumentError, match=message):
            ks.Program("", **options)
    with pytest.warns(ks.KernsmithWarning, match="UNUSED") as caught:
        ks.Program(SAXPY, {"T": "float", "UNUSED": 1}).kernel("saxpy", device)
    assert caught[0].filename == __file__


def test_queues_events_and_pinned_memory(saxpy, device):
    queue, pinned, x = ks.Queue(device), ks.PinnedBuffer(32, device), ks.empty(4, "f", device=device)
    np.frombuffer(pinned, "f")[:] = range(8)
    start = queue.record()
    queue.upload(x, pinned, 16)
    saxpy(x, x, 1, 4, threads=4)
    queue.download(pinned, x)
    assert np.frombuffer(pinned, "f")[:4].tolist() == [8, 10, 12, 14] and queue.record().seconds_since(start) >= 0
    queue.synchronize()
    assert queue.is_done()
    with pytest.raises(ks.ArgumentError, match="int32"):
        queue.upload(x, np.ones(4, "i"))


def test_snippets(device, random):
    x, y = random.random(1000, "f"), np.ones(1000, "f")
    on_device = ks.asarray(x, device=device)
    ks.Elementwise("float a, const float* x, float* y", "y[i] += a * F(x[i])", values={"F": "sqrtf"})(
        2, on_device, y, count=900
    )
    assert_allclose(y, np.r_[1 + 2 * np.sqrt(x[:900]), [1] * 100], rtol=1e-6)
    gap = ks.Reduction("const float* x, const float* y", "fabsf(x[i] - y[i])", "fmaxf(a, b)", 0)(x, y, device=device)
    assert gap.item() == abs(x - y).max() and gap.device.id == device
    slots = ks.Scan("const float* x", "x[i] > 0.5f", dtype="i")(on_device, exclusive=True)
    assert_array_equal(slots, np.cumsum(x > 0.5) - (x > 0.5))
    field, out = x.reshape(20, 50), np.zeros((20, 50), "f")
    ks.Stencil("const float* u, float* out", "out(0,0) = u(1,0) + u(0,-1);", ["wrap", "nearest"])(
        field, out, device=device
    )
    assert_allclose(out, np.roll(field, -1, 0) + ndimage.shift(field, (0, 1), order=0, mode="nearest"))


def test_a_family(device, tmp_path):
    (tmp_path / "f.cu.j2").write_text(
        "{% macro add_args() %}{{ data_t }}* x{% endmacro %}{% macro add_src(by) %}x[i] += {{ by }};{% endmacro %}"
    )
    x = np.zeros(3, "h")
    ks.KernelFamily.from_file(tmp_path / "f.cu.j2").kernel("add", {"by": 5}, "h")(x, threads=2, device=device)
    assert x.tolist() == [5, 5, 0]


def test_textures(device, random):
    program = ks.Program("""texture<float, 2> image;
    __global__ void k(cudaSurfaceObject_t out) {
      int x = threadIdx.x, y = threadIdx.y; surf2Dwrite(tex2D(image, x + 1.0f, y + 0.5f), out, 4 * x, y); }""")
    pixels = random.random((3, 4), "f")
    image, out = ks.Texture(pixels, "border", "linear", device=device), ks.Surface(ks.zeros((3, 4), "f", device=device))
    program.bind("image", image)
    image.update(2 * pixels)
    kernel = program.kernel("k", device)
    kernel(out, grid=1, block=(4, 3))
    assert_allclose(out.read(), pixels + np.pad(pixels[:, 1:], ((0, 0), (0, 1))), rtol=1e-5)
    assert [(each.name, each.dimensions) for each in kernel.references] == [("image", 2)]


def test_the_checker_and_faults():
    source = "__global__ void k(int* x) {\n x[threadIdx.x] = 1; }"
    with pytest.raises(ks.CheckError) as caught:
        ks.Program(source, check=True).kernel("k", "cpu")(ks.zeros(4, "i", device="cpu"), grid=1, block=5)
    assert [(each.kind, each.line, each.thread) for each in caught.value.findings] == [("out of bounds", 2, (4, 0, 0))]
    with pytest.raises(ks.KernelFaultError, match="'k' faulted"):
        ks.Program(source).kernel("k", "cpu")(None, grid=1, block=1)
