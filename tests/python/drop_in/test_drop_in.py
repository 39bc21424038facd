"""What PyCUDA's own files do not try: the checks of a launch, the rest of the driver, and the headers."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, stats

ks = pytest.importorskip("kernsmith")

from kernsmith.pycuda import characterize, compiler, cumath, curandom, gpuarray, tools  # noqa: E402
from kernsmith.pycuda import driver as drv  # noqa: E402
from kernsmith.pycuda.compiler import SourceModule  # noqa: E402
from kernsmith.pycuda.elementwise import ElementwiseKernel  # noqa: E402
from kernsmith.pycuda.reduction import ReductionKernel  # noqa: E402
from kernsmith.pycuda.scan import ExclusiveScanKernel, InclusiveScanKernel  # noqa: E402

pytestmark = pytest.mark.filterwarnings("error::kernsmith.KernsmithWarning")
ONE = {"block": (1, 1, 1)}


@pytest.fixture(autouse=True)
def context(addressed, monkeypatch):
    monkeypatch.setenv("KERNSMITH_DEVICE", addressed)
    yield from tools.init_cuda_context_fixture()


@pytest.fixture
def scale():
    source = "__global__ void scale(float* x, int n, float by) { if (threadIdx.x < n) x[threadIdx.x] *= by; }"
    return SourceModule(source).get_function("scale")


def floats(count=4):
    return np.arange(count, dtype="f")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: (drv.InOut(floats()), np.float32(4), np.float32(2)), "'n' is int32, and got the float32 4"),
        (lambda: (drv.InOut(floats()), np.int32(4), np.float64(2)), "'by' is float32, and got the float64 2"),
        (lambda: (drv.InOut(floats()), np.int32(4), np.int32(2)), "'by' is float32, and got the int32 2"),
        (lambda: (drv.InOut(floats()), np.int64(4), np.float32(2)), "'n' is int32, and got the int64 4"),
        (lambda: (drv.InOut(floats()), np.int32(0), drv.In(floats())), "'by' is float32, and got a pointer"),
        (lambda: (drv.In(np.ones(4)), np.int32(4), np.float32(2)), r"'x' is float32\*, and got an array of float64"),
        (lambda: (drv.Out(np.ones(4, "i")), np.int32(4), np.float32(2)), "'x' .* an array of int32"),
        (lambda: (gpuarray.ones(4), np.int32(4), np.float32(2)), "'x' .* an array of float64"),
        (lambda: (gpuarray.ones(4).gpudata, np.int32(4), np.float32(2)), "'x' .* an array of float64"),
        (lambda: (drv.to_device(np.ones(4)), np.int32(4), np.float32(2)), "'x' .* an array of float64"),
        (lambda: (gpuarray.ones(8, "f")[::2], np.int32(4), np.float32(2)), "'x' .* an array with gaps"),
    ],
)
def test_a_misfit_warns_and_in_strict_mode_is_an_error(scale, monkeypatch, make, message):
    with pytest.warns(drv.ArgumentWarning, match=message) as caught:
        scale(*make(), block=(4, 1, 1))
    assert [each.filename for each in caught] == [__file__]
    monkeypatch.setenv("KERNSMITH_PYCUDA_STRICT", "1")
    with pytest.raises(drv.LogicError, match=message):
        scale(*make(), block=(4, 1, 1))


def test_a_number_that_drew_a_warning_is_converted(scale):
    x = floats()
    with pytest.warns(drv.ArgumentWarning):
        scale(drv.InOut(x), np.float32(3), np.float64(2), block=(4, 1, 1))
    assert x.tolist() == [0, 2, 4, 3]


def test_what_pycuda_gets_right_is_silent():
    source = """struct Pair { float a; int b; };
    __global__ void k(unsigned* out, const float2* pairs, const char* raw, size_t address,
                      Pair pair, unsigned all, int last) {
      out[0] = all, out[1] = last, out[2] = pairs[1].y, out[3] = raw[4];
      out[4] = *(float*)address, out[5] = pair.a + pair.b;
    }"""
    function, out = SourceModule(source).get_function("k"), np.zeros(6, "i")
    head = drv.Out(out), drv.In(np.array([0, 7j], "F")), drv.In(np.array([0, 5], "i")), gpuarray.to_gpu(floats() + 9)
    for pair in ([np.array((1.0, 2), "f,i")], [np.float32(1), np.int32(2)]):
        function(*head, *pair, np.int32(-1), np.int32(3), **ONE)
        assert out.tolist() == [-1, 3, 7, 5, 9, 3]
    last = SourceModule("__global__ void k(int* out, int n) { *out = n; }").get_function("k")
    last(drv.Out(out), np.int64(-6), **ONE)
    assert out[0] == -6


def test_what_cannot_run_is_an_error_that_names_the_parameter(scale):
    freed = drv.mem_alloc(16)
    freed.free()
    for pointer, message in [
        (floats(), "In, Out or InOut"),
        (np.float32(1), "no pointer"),
        (np.intp(4096), "no address"),
        (freed, "freed"),
    ]:
        with pytest.raises(drv.LogicError, match=f"'x'.*{message}"):
            scale(pointer, np.int32(4), np.float32(2), **ONE)
    with pytest.raises(drv.LogicError, match="takes 3 arguments"):
        scale(drv.mem_alloc(16), np.int32(4), **ONE)
    with pytest.raises(drv.LogicError, match="block"):
        scale(drv.mem_alloc(16), np.int32(4), np.float32(2), block=(2048, 1, 1))


def test_grids_and_reused_memory(scale):
    memory = drv.to_device(np.ones(4))
    drv.memset_d32(memory, 0, 8)
    with pytest.warns(drv.ArgumentWarning, match=r"the grid is \(1.5, 1\)"):
        scale(memory, np.int32(4), np.float32(2), grid=(6 / 4, 1), **ONE)
    with pytest.raises(drv.LogicError, match="at least 1"):
        scale(memory, np.int32(4), np.float32(2), grid=(4 // 256, 1), **ONE)


def test_plain_memory_of_another_type_under_a_reference():
    module = SourceModule("texture<float> t; __global__ void k(float* out) { *out = tex1Dfetch(t, 1); }")
    out = np.zeros(1, "f")
    module.get_texref("t").set_address(drv.to_device(floats()), 16)
    module.get_function("k")(drv.Out(out), **ONE)
    assert out[0] == 1
    for dtype in "di":
        module.get_texref("t").set_address(drv.to_device(np.ones(4, dtype)), 16)
        with pytest.warns(drv.ArgumentWarning, match=f"the reference 't' .* got {np.dtype(dtype)}"):
            module.get_function("k")(drv.Out(out), **ONE)


def test_prepared_calls_are_checked(scale):
    x = gpuarray.to_gpu(floats())
    assert scale.prepare("Pif").prepared_timed_call((1, 1), (4, 1, 1), x.gpudata, 4, 2)() >= 0
    scale.prepare([np.intp, np.int32, np.float32]).prepared_async_call((1,), (2, 1, 1), drv.Stream(), x.ptr + 8, 2, 10)
    assert x.get().tolist() == [0, 2, 40, 60]
    with pytest.warns(drv.ArgumentWarning, match="'by' is float32, and got the float64"):
        scale.prepare("Pid").prepared_call((1, 1), (4, 1, 1), x.gpudata, 4, 2)
    with pytest.raises(drv.LogicError, match="prepared for int32"):
        scale.prepared_call((1, 1), (4, 1, 1), x.gpudata, 4.5, 2)


def test_source_is_no_template_and_options_apply(tmp_path):
    (tmp_path / "more.h").write_text("#define MORE 100")
    source = """#include "more.h"
    __constant__ int table[2];
    template <int N> __global__ void k(int* out) { int a = N, b[1][1] = {{a}};
      *out = b[0][0] %(a+1) + MORE + GIVEN + table[1]; }"""
    options = {"options": ["-DGIVEN=20", "-O3", "--ptxas-options=-v", "-lcudadevrt"], "include_dirs": [str(tmp_path)]}
    for module in (
        SourceModule(source, no_extern_c=True, arch="sm_35", **options),
        drv.module_from_buffer(compiler.compile(source, **options)),
    ):
        address, size = module.get_global("table")
        drv.memcpy_htod(address + 4, np.int32(4000))
        out = np.zeros(1, "i")
        module.get_function("_Z1kILi3EEvPi")(drv.Out(out), **ONE)
        assert (out[0], size) == (4123, 8)
    with pytest.raises(drv.CompileError, match=r"kernel.cu.2") as caught:
        SourceModule("\n__global__ void k() { oops; }")
    assert "oops" in caught.value.stderr


def test_attributes(scale):
    device = drv.Context.get_device()
    assert device.warp_size == 32 and device.get_attributes()[drv.device_attribute.MAX_BLOCK_DIM_Z] == 64
    assert 32 <= scale.max_threads_per_block <= device.max_threads_per_block and scale.shared_size_bytes == 0
    assert (scale.num_regs > 0) == (device.name() != ks.Device("cpu").info.name)
    assert tools.OccupancyRecord(tools.DeviceData(), 1024).occupancy == 1
    assert characterize.sizeof("S", "struct S { char a; double b; };") == 16
    assert 0 < drv.mem_get_info()[0] <= device.total_memory()


def test_copies_and_fills_stay_within_their_allocation():
    memory = drv.to_device(np.zeros(4, "i"))
    drv.memset_d16(int(memory) + 4, 0x0101, 2)
    drv.memset_d32(int(memory) + 8, -1, 1)
    drv.memcpy_dtod(int(memory) + 12, int(memory) + 4, 2)
    assert drv.from_device(memory, 4, "i").tolist() == [0, 0x01010101, -1, 0x0101]
    for overrun in (
        lambda: drv.memcpy_htod(memory, np.zeros(4)),
        lambda: drv.memcpy_dtoh(np.zeros(2), int(memory) + 4),
        lambda: drv.memset_d32(memory, 0, 5),
    ):
        with pytest.raises(drv.LogicError, match="do not fit"):
            overrun()
    with pytest.raises(ValueError, match="not contiguous"):
        drv.memcpy_htod(memory, np.zeros(8, "i")[::2])
    with pytest.raises(drv.MemoryError):
        drv.mem_alloc(1 << 50)


def test_pitched_memory(random):
    host, back = random.integers(0, 99, (5, 7), dtype="i"), np.zeros((4, 9), "i")
    memory, pitch = drv.mem_alloc_pitch(28, 5, 4)
    up, down = drv.Memcpy2D(), drv.Memcpy2D()
    up.set_src_host(host), up.set_dst_device(memory), down.set_src_device(memory), down.set_dst_host(back)
    vars(up).update(width_in_bytes=28, src_pitch=28, dst_pitch=pitch, height=5)
    vars(down).update(width_in_bytes=12, src_pitch=pitch, dst_pitch=36, height=3, src_x_in_bytes=8, src_y=2, dst_y=1)
    up(aligned=True)
    drv.memset_d2d32(int(memory) + 12, pitch, 500, 1, 4)
    down(drv.Stream())
    host[:4, 3] = 500
    assert_array_equal(back, np.pad(host[2:, 2:5], ((1, 0), (0, 6))))
    down.height = 4
    with pytest.raises(drv.LogicError, match="do not fit"):
        down(aligned=True)


def test_kernels_reach_pinned_and_managed_memory(scale):
    mapped, managed = drv.pagelocked_zeros(4, "f", mem_flags=drv.host_alloc_flags.DEVICEMAP), drv.managed_zeros(6, "f")
    mapped += 1
    managed += 2
    scale(np.intp(mapped.base.get_device_pointer()), np.int32(4), np.float32(3), block=(4, 1, 1))
    scale(managed[2:], np.int32(4), np.float32(3), block=(4, 1, 1))
    drv.Context.synchronize()
    assert mapped.tolist() == [3] * 4 and managed.tolist() == [2, 2, 6, 6, 6, 6]
    registered = drv.register_host_memory(drv.aligned_zeros(4, "f"))
    drv.memcpy_dtoh_async(registered, gpuarray.ones(4, "f").gpudata, stream := drv.Stream())
    stream.synchronize()
    assert registered.base.base.tolist() == [1] * 4 and registered.ctypes.data % 4096 == 0 and stream.is_done()


def test_the_null_stream_waits_for_the_others():
    source = """__global__ void k(unsigned* x) {
      unsigned v = 1; for (int i = 0; i < 20000000; ++i) v = v * 3 + (v >> 30); *x = v | 1; }"""
    slow, stream, x, pinned = (
        SourceModule(source).get_function("k"),
        drv.Stream(),
        drv.mem_alloc(4),
        drv.pagelocked_zeros(1, "I"),
    )
    start = drv.Event().record()
    slow(x, stream=stream, **ONE)
    drv.memcpy_dtoh_async(pinned, x, stream)
    end = drv.Event().record().synchronize()
    assert pinned[0] != 0 and end.query() and start.time_till(end) > 0


SAMPLE = """texture<%s, 2, %s> t;
__global__ void k(float* out, const float2* at) {
  out[threadIdx.x] = tex2D(t, at[threadIdx.x].x, at[threadIdx.x].y); }"""


def sampled(module, points):
    out = np.zeros(len(points), "f")
    module.get_function("k")(drv.Out(out), drv.In(np.float32(points)), block=(len(points), 1, 1))
    return out


@pytest.mark.parametrize(
    ("mode", "scipy_mode"),
    [("WRAP", "grid-wrap"), ("CLAMP", "nearest"), ("MIRROR", "reflect"), ("BORDER", "grid-constant")],
)
def test_a_reference_follows_its_setters(random, mode, scipy_mode):
    module, image, points = (
        SourceModule(SAMPLE % ("float", "cudaReadModeElementType")),
        random.random((4, 8), "f"),
        random.uniform(-1, 2, (64, 2)),
    )
    reference = module.get_texref("t")
    with pytest.raises(drv.LogicError, match="nothing is bound to the texture reference 't'"):
        sampled(module, points)
    drv.matrix_to_texref(image, reference, "C")
    assert sampled(module, [(2.7, 1.2), (99, -3)]).tolist() == [image[1, 2], image[0, 7]]
    reference.set_filter_mode(drv.filter_mode.LINEAR)
    reference.set_flags(drv.TRSF_NORMALIZED_COORDINATES)
    for axis in range(2):
        reference.set_address_mode(axis, getattr(drv.address_mode, mode))
    expected = ndimage.map_coordinates(image, (points * (8, 4) - 0.5).T[::-1], order=1, mode=scipy_mode)
    assert_allclose(sampled(module, points), expected, atol=0.01)
    drv.memcpy_htoa(reference.get_array(), 0, 2 * image)
    assert_allclose(sampled(module, points), 2 * expected, atol=0.02)


def test_a_reference_on_plain_memory_sees_later_writes():
    module, image = (
        SourceModule(SAMPLE % ("unsigned char", "cudaReadModeNormalizedFloat")),
        gpuarray.zeros((3, 64), "B"),
    )
    module.get_texref("t").set_address_2d(
        image.gpudata, drv.ArrayDescriptor(5, 3, drv.array_format.UNSIGNED_INT8, 1), 64
    )
    for value in (51, 255):
        image[2, 4] = value
        assert_allclose(sampled(module, [(4, 2), (9, 9), (3, 2)]), [value / 255, value / 255, 0], rtol=1e-6)


def test_what_a_surface_writes_reaches_its_array_and_its_textures():
    module = SourceModule(
        SAMPLE % ("float", "cudaReadModeElementType")
        + """surface<void, 2> s;
    __global__ void add() {
      float v; surf2Dread(&v, s, threadIdx.x * 4, 1); surf2Dwrite(v + 10, s, threadIdx.x * 4, 1); }"""
    )
    array, back = drv.np_to_array(floats(6).reshape(2, 3), "C", allowSurfaceBind=True), np.zeros(6, "f")
    module.get_surfref("s").set_array(array)
    module.get_texref("t").set_array(array)
    for step in (1, 2):
        module.get_function("add")(block=(2, 1, 1))
        assert sampled(module, [(1, 1), (2, 1)]).tolist() == [4 + 10 * step, 5]
    drv.memcpy_atoh(back, array, 0)
    assert back.tolist() == [0, 1, 2, 23, 24, 5]


@pytest.mark.parametrize(("dtype", "tolerance"), [("F", 2e-5), ("D", 1e-13)])
def test_the_complex_header(random, dtype, tolerance):
    z, w = (random.normal(size=(2, 200)) + 1j * random.normal(size=(2, 200))).astype(dtype)
    cases = {
        f"{name}(z)": getattr(np, name)(z)
        for name in "exp log log10 sqrt sin cos tan sinh cosh tanh conj abs real imag".split()
    }
    cases |= {
        "z * w - 2 * z + w / 3.0 - 1": z * w - 2 * z + w / 3 - 1,
        "z / w + 2 / z": z / w + 2 / z,
        "arg(z) + norm(w)": np.angle(z) + abs(w) ** 2,
        "pow(z, 3) + pow(w, -2)": z**3 + w**-2,
        "pow(z, w)": z**w,
        "pow(z, 0.5)": z**0.5,
        "pycuda::polar(abs(z), arg(z))": z,
        "(z * 1e30f) / (w * 1e30f)": z / w,
        "sum += z, sum *= w, sum /= 2, sum": z * w / 2,
        "tile[threadIdx.x] = z": z,
    }
    body = "".join(f"out[{200 * k} + threadIdx.x] = ({code});\n" for k, code in enumerate(cases))
    source = f"""#include <pycuda-complex.hpp>
    typedef {tools.dtype_to_ctype(dtype)} C;
    __global__ void k(C* out, const C* zs, const C* ws, C one) {{
      __shared__ C tile[200];
      C z = zs[threadIdx.x] * one, w = ws[threadIdx.x], sum; {body} }}"""
    out = np.zeros((len(cases), 200), dtype)
    SourceModule(source).get_function("k")(drv.Out(out), drv.In(z), drv.In(w), z.dtype.type(1), block=(200, 1, 1))
    for row, (code, expected) in zip(out, cases.items(), strict=True):
        assert_allclose(row, expected, rtol=tolerance, atol=tolerance, err_msg=code)


@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
def test_arrays_go_by_index_whatever_their_order(random, orders):
    a, b = (np.asarray(random.random((3, 4)), order=order) for order in orders)
    x, y = gpuarray.to_gpu(a), gpuarray.to_gpu(b)
    total = cumath.fabs(x + y)
    assert total.strides == a.strides
    assert_array_equal(drv.from_device_like(total.gpudata, a), a + b)
    x.set(b)
    assert_array_equal(x.get(np.zeros_like(a)), b)
    y[1:, ::2] = a[1:, ::2]
    b[1:, ::2] = a[1:, ::2]
    assert_array_equal(pickle.loads(pickle.dumps(y)).get(), b)


def test_arrays_are_eager_and_lie_over_pointers(scale):
    x = gpuarray.to_gpu(floats())
    doubled, over = x * 2, gpuarray.GPUArray(2, "f", gpudata=x.ptr + 8)
    scale(over, np.int32(2), np.float32(10), block=(2, 1, 1))
    assert doubled.get().tolist() == [0, 2, 4, 6] and x.get().tolist() == [0, 1, 20, 30]
    ks.asarray(x)[0] = 5
    assert x.get()[0] == 5 and (gpuarray.arange(3) / 2).get().tolist() == [0, 0.5, 1]
    with pytest.raises(drv.LogicError, match="do not fit"):
        gpuarray.GPUArray(5, "f", gpudata=x.gpudata)
    x.gpudata.free()
    with pytest.raises(drv.LogicError, match="freed"):
        x.get()


def test_elementwise_kernels(monkeypatch):
    x, y = gpuarray.to_gpu(floats(1000)), gpuarray.zeros(1000, "f")
    add = ElementwiseKernel("float* y, const float* x, float a", "y[i] += a * x[i] + n", "add")
    add(y, x, np.float64(2))
    assert_array_equal(y.get(), 2 * floats(1000) + 1000)
    total = gpuarray.zeros(1, "f")
    ElementwiseKernel(
        "float* x, float* total", "own += x[i]", loop_prep="float own = 0", after_loop="atomicAdd(total, own)"
    )(x, total, range=slice(1, 10, 2))
    assert total.get()[0] == 25
    with pytest.raises(drv.LogicError, match="'x' has 10 elements, and 'y' has 1000"):
        add(y, x[:10], 1)
    with pytest.warns(drv.ArgumentWarning, match="'x' .* float64"):
        add(y, gpuarray.zeros(1000), 1)
    with pytest.warns(drv.ArgumentWarning, match="'x' has another order"):
        add(y.reshape(10, 100), x.reshape(10, 100, order="F"), 1)


def test_reductions_and_scans_of_any_type(random):
    z = (random.normal(size=5000) + 1j * random.normal(size=5000)).astype("D")
    inner = ReductionKernel(
        "D", "0", "a + b", "conj(x[i]) * y[i] * by", "pycuda::complex<double>* x, pycuda::complex<double>* y, int by"
    )
    assert_allclose(inner(gpuarray.to_gpu(z), gpuarray.to_gpu(z[::-1].copy()), 3).get(), 3 * np.vdot(z, z[::-1]))
    assert_allclose(ExclusiveScanKernel("D", "a + b", "0")(gpuarray.to_gpu(z)).get(), np.cumsum(z) - z, atol=1e-9)
    x = random.integers(-1000, 0, 70000, dtype="i") + np.arange(70000, dtype="i") // 50
    assert_array_equal(InclusiveScanKernel("i", "max(a, b)")(gpuarray.to_gpu(x), "new").get(), np.maximum.accumulate(x))
    # Composing x -> p x + q does not commute.
    maps = random.integers(0, 2**32, (3000, 2), dtype="I") | 1
    composed = InclusiveScanKernel(gpuarray.vec.uint2, "make_uint2(a.x * b.x, a.y * b.x + b.y)", "make_uint2(1, 0)")
    result, value = composed(gpuarray.to_gpu(maps.view(gpuarray.vec.uint2).ravel())).get()["y"], 0
    assert result.tolist() == [value := (value * p + q) % 2**32 for p, q in maps.tolist()]


@pytest.mark.parametrize("kind", ["XORWOW", "MRG32k3a", "ScrambledSobol64"])
def test_generators_have_their_distributions(kind):
    np.random.seed(1)
    generator = getattr(curandom, f"{kind}RandomNumberGenerator")()
    assert stats.kstest(generator.gen_uniform(50000, "f").get(), "uniform").pvalue > 1e-4
    assert stats.kstest(np.log(generator.gen_log_normal(50000, "d", 1, 2).get()), stats.norm(1, 2).cdf).pvalue > 1e-4
    counts = np.bincount(generator.gen_poisson(50000, "I", 13).get(), minlength=30)[:30]
    assert_allclose(counts / 50000, stats.poisson.pmf(range(30), 13), atol=0.007)


def test_mrg32k3a_is_the_published_recurrence_and_skips_ahead():
    generator = curandom.MRG32k3aRandomNumberGenerator(curandom.seed_getter_uniform)
    x, y = drv.from_device(generator.state, (2, 3), "L").tolist()
    for _ in range(1001):
        x = [*x[1:], (1403580 * x[1] - 810728 * x[0]) % 4294967087]
        y = [*y[1:], (527612 * y[2] - 1370589 * y[0]) % 4294944443]
    generator.call_skip_ahead(1000)
    first, second = generator.gen_uniform(2, "d").get()
    assert first == (x[2] - y[2]) % 4294967087 / 4294967088 != second


def test_sobol_points_fill_each_dimension_evenly():
    generator = curandom.Sobol32RandomNumberGenerator()
    points = np.concatenate([generator.gen_uniform((count, 256), "d").get() for count in (700, 324)])
    assert_array_equal(np.sort(np.floor(points * 1024), axis=0), np.tile(np.arange(1024)[:, None], 256))
    assert_allclose(points[:, :2], stats.qmc.Sobol(2, scramble=False).random(1024), atol=1e-9)
    assert_array_equal(curandom.Sobol32RandomNumberGenerator(offset=77).gen_uniform(256, "d").get(), points[77])


def test_the_command(python, addressed):
    python.write("helper.py", "")
    python.write(
        "script.py",
        """if True:
    import multiprocessing, sys, helper, numpy, pycuda.autoinit, pycuda.gpuarray
    from pycuda import driver
    from pycuda.compiler import SourceModule
    def doubled(x):
        return x * 2
    if __name__ == "__main__":
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            result = pool.apply(doubled, [pycuda.gpuarray.arange(3)])
        print(sys.argv, result, driver is sys.modules["kernsmith.pycuda.driver"])
        k = SourceModule("__global__ void k(float* x) { x[threadIdx.x] = 1; }").get_function("k")
        k(driver.Out(numpy.ones(2)), block=(5, 1, 1))
    """,
    )
    result = python.run(f"python3 -m kernsmith.pycuda --device {addressed} script.py --strict a")
    assert result.stdout == "['script.py', '--strict', 'a'] [0 2 4] True\n"
    assert "script.py:12: ArgumentWarning" in result.stderr
    assert "ArgumentError: in a launch of 'k'" in python.run("python3 -m kernsmith.pycuda --strict script.py", 1).stderr
    assert "CheckError" in python.run("python3 -m kernsmith.pycuda --check script.py", 1).stderr
    assert "no file 'none.py'" in python.run("python3 -m kernsmith.pycuda none.py", 2).stderr


def test_what_is_not_supported_says_so(python):
    for module in ("gl.autoinit", "sparse.cg", "compyte"):
        python.write("script.py", f"import kernsmith.pycuda; kernsmith.pycuda.install(); import pycuda.{module}")
        assert "is not supported" in python.run("python3 script.py", 1).stderr
    for call in (
        lambda: drv.mem_get_ipc_handle(0),
        lambda: drv.module_from_buffer(b"\x7fELF"),
        compiler.DynamicModule,
        drv.Event().ipc_handle,
    ):
        with pytest.raises(ks.UnsupportedError, match="is not supported"):
            call()
    with pytest.raises(drv.CompileError, match="launch from inside a kernel"):
        SourceModule("__global__ void a() {} __global__ void k() { a<<<1, 1>>>(); }").get_function("k")


def test_pools_and_queued_transfers_of_arrays(random):
    device_pool, host_pool, first, second = (
        tools.DeviceMemoryPool(),
        tools.PageLockedMemoryPool(),
        drv.Stream(),
        drv.Stream(),
    )
    source, target = (host_pool.allocate((30, 20), "f") for _ in range(2))
    source[...] = random.random((30, 20))
    x = gpuarray.to_gpu_async(source, device_pool.allocate, first)
    second.wait_for_event(drv.Event().record(first))
    doubled = x * 2
    doubled.get_async(second, target)
    second.synchronize()
    assert_array_equal(target, 2 * source)
    assert (device_pool.active_blocks, device_pool.active_bytes, host_pool.active_blocks) == (2, 4800, 2)
    del x, doubled
    assert device_pool.active_blocks == 0


def test_copies_between_arrays_and_memory():
    first, second = drv.matrix_to_array(floats(6).reshape(2, 3), "C"), drv.Array(drv.ArrayDescriptor(3, 2))
    memory, other = drv.mem_alloc(24), drv.mem_alloc(24)
    drv.memcpy_atoa(second, 4, first, 8, 8)
    drv.memcpy_dtoa(second, 20, drv.to_device(np.float32([9])), 4)
    drv.memcpy_atod(memory, second, 0, 24)
    drv.memcpy_peer(other, memory, 24)
    assert drv.from_device(other, 6, "f").tolist() == [0, 2, 3, 0, 0, 9]


def test_picking_and_placing(random):
    a, b = random.random((2, 9))
    x, y, at, to = map(gpuarray.to_gpu, (a, b, np.int32([7, 1, 4]), np.int32([2, 0, 3])))
    (placed,) = gpuarray.multi_take_put([x], to, at, dest_shape=4, src_offsets=[1])
    assert placed.get().tolist() == [a[2], 0, a[8], a[5]]
    assert gpuarray.multi_put([y], to, dest_shape=4)[0].get().tolist() == [b[1], 0, b[0], b[2]]
    assert gpuarray.multi_take([x, y], at)[1].get().tolist() == b[[7, 1, 4]].tolist()
    assert gpuarray.subset_max(at, x).get() == a[[7, 1, 4]].max()
    assert_allclose(gpuarray.subset_dot(at, x, y).get(), a[[7, 1, 4]] @ b[[7, 1, 4]])
    assert_array_equal(gpuarray.if_positive(x - 0.5, x, y).get(), np.where(a > 0.5, a, b))


def test_a_generators_state_serves_other_kernels():
    source = "#include <curand_kernel.h>\n__global__ void k(curandState* s, float* out) { *out = curand_uniform(s); }"
    mine, theirs = (curandom.XORWOWRandomNumberGenerator(lambda n: gpuarray.ones(n, "i")) for _ in range(2))
    out = np.zeros(1, "f")
    SourceModule(source).get_function("k")(mine.state, drv.Out(out), **ONE)
    assert out[0] == theirs.gen_uniform(1, "f").get()[0] > 0
