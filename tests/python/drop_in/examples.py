"""Runs one of PyCUDA's examples as it is, and checks what it printed and what its variables hold.

python -m kernsmith.pycuda examples.py FOLDER NAME
"""

import contextlib
import ctypes
import io
import os
import re
import runpy
import sys
import tempfile
import threading
from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

CHECKS = {}


def example(*names, watching=None, arguments=()):
    """With `watching`, `it.calls` has the local variables at each return of the example's functions of those names."""

    def register(check):
        CHECKS.update(dict.fromkeys(names, (check, watching, arguments)))
        return check

    return register


def arrays_in(text):
    """Each printed array, flat."""
    return [
        np.array(re.findall(r"-?\d+\.?\d*(?:e[-+]\d+)?", each), float)
        for each in re.findall(r"\[+.*?\]+$(?!\n )", text, re.S | re.M)
    ]


@example("demo")
def _(it):
    original, doubled, again, second, second_doubled = arrays_in(it.printed)
    assert original.size == 16
    assert_allclose([doubled, again, second_doubled], [2 * original, 2 * original, 2 * second], atol=1e-6, rtol=1e-6)


@example("demo_elementwise")
def _(it):
    assert_allclose(it.c_gpu.get(), np.sin(30.0 * it.a_gpu.get() * it.b_gpu.get()), atol=1e-5)
    assert it.a_gpu.get().std() > 0.1


@example("demo_meta_codepy", "demo_meta_template", "from-wiki/demo_meta_cgen")
def _(it):
    assert_array_equal(it.c, it.a + it.b)


@example("demo_struct")
def _(it):
    factors = [(1, 1), (2, 2), (2, 4), (4, 8), (4, 16)]
    expected = [each for a, b in factors for each in ([a, 2 * a, 3 * a], [0, 4 * b])]
    assert [each.tolist() for each in arrays_in(it.printed)] == expected


@example("dump_properties")
def _(it):
    import kernsmith

    info = kernsmith.Device().info
    for line in (
        f": {info.name}",
        f"Total Memory: {info.memory // 1024} KB",
        "  WARP_SIZE: 32",
        f"  MULTIPROCESSOR_COUNT: {info.compute_units}",
    ):
        assert line + "\n" in it.printed


@example("hello_gpu")
def _(it):
    assert_array_equal(it.dest, it.a * it.b)


@example("fill_gpu_with_nans")
def _(it):
    assert it.ary.nbytes > 0.8 * it.free_bytes
    for start in np.linspace(0, it.ary.size - 1000, 50, dtype=int):
        assert np.isnan(it.ary[start : start + 1000].get()).all()


@example("cai_cupy_arrays")
def _(it):
    assert_array_equal(it.cupy_a.get(), 2 * it.original.get())


@example("from-wiki/arithmetic_example")
def _(it):
    assert_allclose(it.x_colors, it.values / 255, rtol=1e-6)


@example("from-wiki/c++_function_templates")
def _(it):
    assert_allclose(it.x_gpu.get(), it.x_orig + 1, rtol=1e-7)


@example("from-wiki/convolution", watching=["test_convolution_cuda"])
def _(it):
    from scipy.ndimage import convolve1d

    (call,) = it.calls
    rows = convolve1d(call.original.astype(float), call.filterx, 1, mode="constant")
    assert_allclose(call.destImage, convolve1d(rows, call.filterx, 0, mode="constant"), rtol=1e-5)


@example("from-wiki/demo_complex")
def _(it):
    assert_allclose(it.c_gpu.get(), it.a * it.b, rtol=1e-6)


@example("from-wiki/distance_element_wise3d", watching=["main"])
def _(it):
    (call,) = it.calls
    points, distances = call.n.get().view(np.float32).reshape(-1, 3).astype(float), call.r.get().ravel().astype(float)
    # The center is not kept, but |p|^2 - d^2 = 2 p.c - |c|^2 is linear in it.
    center = np.linalg.lstsq(np.c_[2 * points, np.ones(len(points))], (points**2).sum(1) - distances**2)[0][:3]
    assert points.std() > 30
    assert_allclose(distances, np.linalg.norm(points - center, axis=1), atol=1e-3)


@example("from-wiki/game_of_life", arguments=["64", "10"])
def _(it):
    cells = it.C
    for _ in range(10):
        count = sum(np.roll(cells, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1)) - cells
        cells = ((count == 3) | (count == 2) & (cells == 1)).astype(int)
    assert f"{cells.sum()} live cells after 10 iterations" in it.printed
    assert_array_equal(it.C_gpu.get(), cells)


@example("from-wiki/gpu_scalar_mult", watching=["main", "main_no_tex"])
def _(it):
    assert len(it.calls) == 2
    for call in it.calls:
        assert_allclose(call.z[::101].get(), 5 * call.x[::101].get() + 7 * call.y[::101].get(), rtol=1e-6)


@example("from-wiki/kernel_concurrency")
def _(it):
    assert it.printed.count("passed.") == 2
    assert_array_equal(it.data, 1024 * np.array(it.data_check))


@example("from-wiki/manhattan_distance_for_2D_array")
def _(it):
    assert_array_equal(it.res, np.full((7, 7), -4))


@example("from-wiki/matrixmul_simple", "from-wiki/matrixmul_tiled")
def _(it):
    assert_allclose(it.c_gpu.get(), it.a_cpu @ it.b_cpu, atol=1e-5)


@example("from-wiki/matrix_transpose", watching=["run_benchmark"])
def _(it):
    (call,) = it.calls
    assert_array_equal(call.target.get(), call.source.get().T)


@example("from-wiki/multiple_threads", watching=["test_kernel"])
def _(it):
    assert "successful exit from thread 0" in it.printed
    assert_array_equal(it.calls[0].output_array.view(np.float32)[0, :512], 7)


@example("from-wiki/plot_random_data")
def _(it):
    from scipy.stats import kstest

    assert kstest(it.a, "uniform").pvalue > 1e-6
    assert os.path.getsize("plot-random-data.png") > 1000


@example("from-wiki/select_to_list")
def _(it):
    assert_array_equal(np.sort(it.selec[it.selec >= 0]), np.flatnonzero(it.a >= 0.9))


@example("from-wiki/simple_speed_test")
def _(it):
    results = arrays_in(it.printed)
    assert len(results) == 5
    # The iterated sine falls as the root of 3 / n.
    assert_allclose(results, (3 / 100000) ** 0.5, rtol=5e-3)


@example("from-wiki/threads_and_blocks")
def _(it):
    seen = re.findall(
        r"I am (\d+)th thread in threadIdx.x:(\d).threadIdx.y:(\d)  blockIdx.:(\d) blockIdx.y:(\d)", it.printed
    )
    places = [(x + 4 * y + 16 * (i + j), x, y, i, j) for x, y, i, j in np.ndindex(4, 4, 2, 2)]
    assert sorted(tuple(map(int, each)) for each in seen) == sorted(places)


@example("from-wiki/using_printf")
def _(it):
    assert sorted(it.printed.splitlines()) == [f"I am {x}.{y}" for x, y in np.ndindex(4, 4)]


class ClosedWindow(BaseException):
    """Ends an example that would go on drawing."""


def run(path, watching, arguments):
    import pycuda.driver

    calls, names = [], {}

    def watch(frame, event, _):
        if event == "return" and frame.f_code.co_filename == path and frame.f_code.co_name in watching:
            calls.append(SimpleNamespace(**frame.f_locals))

    def close_window(_):
        names.update(sys._getframe(1).f_globals)
        raise ClosedWindow

    if "game_of_life" in path:
        import matplotlib.pyplot

        matplotlib.pyplot.pause = close_window
    sys.argv, sys.stdin = [path, *arguments], io.StringIO("\n")
    np.random.seed(5)
    if watching:
        sys.setprofile(watch)
        threading.setprofile(watch)
    # Kernels print past Python.
    with tempfile.TemporaryFile("w+") as printed:
        os.dup2(printed.fileno(), 1)
        with contextlib.suppress(ClosedWindow):
            names = runpy.run_path(path, run_name="__main__")
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join()
        sys.setprofile(None)
        pycuda.driver.Context.synchronize()
        sys.stdout.flush()
        ctypes.CDLL(None).fflush(None)
        printed.seek(0)
        return SimpleNamespace(**{**names, "printed": printed.read(), "calls": calls})


if __name__ == "__main__":
    folder, name = sys.argv[1:]
    check, watching, arguments = CHECKS[name]
    check(run(f"{folder}/{name}.py", watching, arguments))
    print("checked", file=sys.stderr)
