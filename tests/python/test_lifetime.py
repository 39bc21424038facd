"""Fork, exit, leaks, faults and other libraries in the process."""

import json
import os
import signal

import pytest


def lines(work, words):
    return work.run(f"test_lifetime {words}").stdout.splitlines()


def test_a_child_forked_before_any_device_was_opened_works(work, device):
    assert lines(work, f"fork-first {device}") == ["child: 1", "child status: 0", "parent: 1"]


def test_a_child_forked_later_gets_clear_errors(work, device):
    work.env["ASAN_OPTIONS"] += ":detect_leaks=0"  # The child leaves the parent's objects alone.
    assert lines(work, f"fork-later {device}") == [
        "launch: ForkError",
        "download: ForkError",
        "allocate: ForkError",
        "reopen: 1" if device == "cpu" else "reopen: ForkError",
        "child status: 0",
        "parent: 1",
    ]


def test_exit_with_static_and_leaked_objects_finishes_queued_work(work, device):
    work.env["POCL_CACHE_DIR"] = str(work.path / "pocl")
    assert lines(work, f"exit {device}") == ["greetings"]


def test_a_library_that_used_kernsmith_can_be_closed(work, device):
    assert lines(work, f"plugin {device}") == ["plugin: 5000"] * 2


@pytest.mark.unsanitized
def test_launches_and_programs_leave_nothing_behind(work, device):
    is_large = os.environ.get("KERNSMITH_TEST_LARGE") == "1"
    launches, programs, sources = (1_000_000, 10_000, 1200) if is_large else (20_000, 1000, 2)
    # What malloc keeps ready for each thread would count as used.
    work.env["GLIBC_TUNABLES"] = "glibc.malloc.tcache_count=0"
    growth = json.loads(work.run(f"test_leaks {device} {launches} {programs} {sources}").stdout)
    print(growth)
    # The least that malloc hands out is 32 bytes.
    assert growth["launches"]["heap"] < 8 * launches
    # PoCL's LLVM keeps up to 110 bytes for each program, and what else it holds moves by some 40,000 in all.
    assert growth["programs"]["heap"] < (16 * programs if device == "cpu" else 200 * programs)
    for part in growth.values():
        assert part["buffers"] == part["files"] == 0 and part["mappings"] < 20
        # A GPU's free memory also moves with other processes.
        assert part["device"] < 2**23 or "PYTEST_XDIST_WORKER" in os.environ


WILD_WRITE = "x[(1L << 44) * (threadIdx.x + 1)] = 1;"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (WILD_WRITE, "invalid or misaligned address"),
        ("x[blockIdx.x * 64 + threadIdx.x] = 1;", "invalid or misaligned address"),
        ("__syncthreads(); " + WILD_WRITE, "invalid or misaligned address"),
        ("__syncthreads(); x[0] = deep(x);", "overflowed its stack"),
        ("x[0] = 5 / x[1];", "divided by zero"),
        ("assert(x[0] == 1);", "the assertion 'x[0] == 1' failed at <source>:2"),
        ("if (threadIdx.x < 5) __syncwarp(); else __syncthreads();", "waits for ever"),
    ],
)
def test_a_fault_on_cpu_is_an_error_and_the_device_goes_on(work, body, cause):
    fault, afterwards = lines(work, f"fault cpu '{body}'")
    assert fault.startswith("fault: KernelFaultError: the kernel 'broken' faulted on cpu")
    assert cause in fault
    assert afterwards == "afterwards: 1"


@pytest.mark.unsanitized
def test_a_fault_is_named_on_every_device(work, device_info):
    result = work.run(f"test_lifetime fault {device_info['id']} '{WILD_WRITE}'", status=None)
    if device_info["backend"] == "opencl" and not device_info["is_gpu"]:
        assert "a kernel touched an invalid address" in result.stderr
    else:
        assert "KernelFaultError" in result.stdout
        assert "'broken'" in result.stdout


@pytest.mark.unsanitized
def test_a_fault_of_the_host_is_not_swallowed(work):
    work.run("test_lifetime host-fault cpu", status=-signal.SIGSEGV)


@pytest.fixture
def old_driver(work, bin_dir):
    work.env["LD_LIBRARY_PATH"] = f"{bin_dir.parent / 'old_driver'}:{work.env.get('LD_LIBRARY_PATH', '')}"


def test_the_callers_cuda_context_is_put_back(work, old_driver):
    assert lines(work, "context cuda") == ["restored: 1"]


def test_a_driver_older_than_nvrtc_names_both_versions(work, nvrtc, old_driver):
    work.write("k.cu", "__global__ void k() {}")
    message = work.run("kernsmith compile k.cu --device cuda", 1).stderr
    assert "CUDA 11.4, cannot load what NVRTC 1" in message
