"""Pickles, workers, threads, Ctrl-C and the import."""

import pickle
import signal
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

ks = pytest.importorskip("kernsmith")

SOURCE = """__constant__ int more; texture<int, 1> table;
__global__ void k(int* x) { x[threadIdx.x] += BY + more + tex1Dfetch(table, threadIdx.x); }"""


def prepared(device):
    program = ks.Program(SOURCE, {"BY": 1})
    program.set("more", 10, device)
    program.bind("table", ks.Texture(np.int32([100, 200]), device=device))
    return program.kernel("k", device), ks.arange(4, dtype="i", device=device)[::2]


def check_loaded(kernel, x, device):
    kernel(x, grid=1, block=2)
    assert x.tolist() == [111, 213] and x.device.id == kernel.device.id == device


def test_a_kernel_pickles_with_its_variables_and_textures(device):
    check_loaded(*pickle.loads(pickle.dumps(prepared(device))), device)


def test_a_stored_pickle_of_version_1_loads(root):
    check_loaded(*pickle.loads((root / "tests/compat/0.1/files/kernel-and-array-1.pickle").read_bytes()), "cpu")


def test_other_objects_pickle(device):
    def again(it):
        return pickle.loads(pickle.dumps(it))

    random, x = ks.Random(3, device), ks.ones(4, "f", device=device)
    random.bits(1)
    assert_array_equal(again(random).bits(2), random.bits(2))
    assert again(ks.Reduction("const float* x", "x[i] * W", values={"W": 2}))(x).item() == 8
    assert again(ks.Scalar(3, "h", device)).value == 3 and again(ks.Device(device).info) == ks.Device(device).info
    assert again(ks.RaggedArray(x, [(1,), (3,)]))[1].tolist() == [1] * 3
    assert str(again(ks.CompileError("text"))) == "text"


WORKERS = """if True:
    import multiprocessing, sys, kernsmith as ks
    def work(kernel, x):
        kernel(x, threads=x.size)
        return x * 2
    if __name__ == "__main__":
        source = "__global__ void k(long* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }"
        kernel = ks.Program(source).kernel("k", sys.argv[1])
        jobs = [(kernel, ks.full(50000, n, device=sys.argv[1])) for n in range(3)]
        work(kernel, jobs[0][1].copy())
        with multiprocessing.get_context(sys.argv[2]).Pool(2) as pool:
            print([(int(x.sum()), str(x.device)) for x in pool.starmap(work, jobs)])
"""


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_workers(python, device, method):
    python.write("script.py", WORKERS)
    if method == "fork" and device != "cpu":
        assert "ForkError" in python.run(f"timeout 60 python3 script.py {device} fork", 1).stderr
    else:
        assert (
            python.run(f"python3 script.py {device} {method}").stdout
            == f"{[(n * 100000, device) for n in (1, 2, 3)]}\n"
        )


def test_waiting_lets_other_threads_run(addressed):
    """The kernel ends only once another Python thread has set its flag."""
    pinned = ks.PinnedBuffer(4, addressed)
    flag = np.frombuffer(pinned, "i")
    flag[0] = 0
    kernel = ks.Program("__global__ void k(volatile int* flag) { *flag = 1; while (*flag != 2); *flag = 3; }").kernel(
        "k", addressed
    )

    def answer():
        while flag[0] != 1:
            time.sleep(0.001)
        flag[0] = 2

    threading.Thread(target=answer, daemon=True).start()
    kernel(ks.from_address(flag.ctypes.data, 1, "i", device=addressed), grid=1, block=1)
    kernel.device.synchronize()
    assert flag[0] == 3


def test_threads_share_kernels_and_arrays(device):
    add, base, results = ks.Elementwise("long* x, int by", "x[i] += by"), ks.arange(1000, device=device) * 2, {}

    def work(n):
        x = base + 0
        for _ in range(200):
            add(x, n)
        results[n] = int((x - base).sum())

    threads = [threading.Thread(target=work, args=[n]) for n in range(4)]
    [each.start() for each in threads], [each.join() for each in threads]
    assert results == {n: 200000 * n for n in range(4)}


CTRL_C = """if True:
    import os, signal, sys, time, numpy, kernsmith as ks
    device, work = sys.argv[1:]
    source = "__global__ void k(volatile int* x) { %s while (x[0] == 0); }" % ("__syncthreads();" * (work == "fibers"))
    endless, x = ks.Program(source).kernel("k", device), ks.zeros(2, "i", device=device)
    plan = ks.Plan(device)
    plan.record(lambda: x[1:].__iadd__(1))
    plan.run(1)
    for _ in range(2 if device == "cpu" or work == "plan" else 1):
        # As Jupyter does for each cell.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        time.sleep(0.02)
        try:
            print("ready", flush=True)
            if work == "plan":
                plan.run(10**15)
            endless(x, grid=64, block=2)
            x.device.synchronize() if work == "wait" else numpy.asarray(x)
        except KeyboardInterrupt:
            print("stopped", flush=True)
    if device == "cpu" or work == "plan":
        assert int(x[1]) == plan.steps() and int((x + 1)[0]) == 1
    os._exit(0)
"""


@pytest.mark.parametrize("during", ["wait", "download", "fibers", "plan"])
def test_ctrl_c(python, device, during):
    python.write("script.py", CTRL_C)
    process = python.start(
        f"python3 script.py {device} {during}", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    watchdog = threading.Timer(90, process.kill)
    watchdog.start()
    lines = []
    for line in process.stdout:
        lines.append(line.strip())
        if line == "ready\n":
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
    watchdog.cancel()
    assert process.wait() == 0, process.stderr.read()
    assert lines in (["ready", "stopped"], ["ready", "stopped"] * 2)


def test_ctrl_c_and_faults_outlast_the_start_of_opencl(python):
    python.write(
        "script.py",
        """if True:
    import os, signal, threading, kernsmith as ks
    ks.devices()
    kernel = ks.Program("__global__ void k(volatile int* x) { while (*x == 0); }").kernel("k", "cpu")
    for x in (None, ks.zeros(1, "i", device="cpu")) * 2:
        try:
            if x is not None:
                threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            kernel(x, grid=4, block=1)
        except (KeyboardInterrupt, ks.KernelFaultError) as error:
            print(type(error).__name__)
    """,
    )
    result = python.run("timeout -s KILL 60 env --default-signal=INT python3 script.py")
    assert result.stdout.split() == ["KernelFaultError", "KeyboardInterrupt"] * 2


def test_a_daemon_thread_and_a_forked_child_end_cleanly(python, device):
    python.write(
        "script.py",
        f"""if True:
    import os, threading, time, kernsmith as ks
    x, plan = ks.ones(100000, device="{device}"), ks.Plan("{device}")
    plan.record(lambda: x.fill(1))
    plan.run(2), float((x + 1).sum())
    if os.fork() == 0:
        try:
            x.sum()
        except ks.ForkError:
            os._exit(7)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
    def work():
        while True:
            float((x + 1).sum())
    threading.Thread(target=work, daemon=True).start()
    threading.Thread(target=plan.run, args=[10**15], daemon=True).start()
    time.sleep(0.3)
    """,
    )
    assert python.run("timeout -s KILL 60 python3 script.py").stdout == "7\n"


def test_the_import_opens_no_device_and_exit_is_clean(python, device):
    python.write(
        "script.py",
        f"""if True:
    import os, numpy
    threads = len(os.listdir("/proc/self/task"))
    import kernsmith as ks, kernsmith.pycuda
    assert len(os.listdir("/proc/self/task")) == threads
    assert not any(name in open("/proc/self/maps").read() for name in ("libcuda", "libnvrtc", "libOpenCL"))
    kept = [ks.from_dlpack(numpy.ones(3)), numpy.from_dlpack(ks.ones(3, device="cpu"))]
    kept.append(ks.ones(9, device="{device}") * 2)
    plan = ks.Plan("{device}")
    plan.record(lambda: plan.host(print))
    kept.append(kept)
    """,
    )
    assert python.run("python3 script.py").stderr == ""
