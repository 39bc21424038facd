"""Sharing memory with NumPy, CuPy, PyTorch and JAX."""

import contextlib
import gc
import os
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

ks = pytest.importorskip("kernsmith")
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

# It takes some 30 ms on a GPU, so that what does not wait for it shows.
SLOW = """__global__ void add(float* x, float by) {
  unsigned v = 1;
  for (int i = 0; i < 4000000; ++i) v = v * 3 + (v >> 30);
  x[threadIdx.x] += v == 0 ? 0 : by;
}"""


def test_cpu_arrays_are_shared_with_numpy():
    host = np.arange(12, dtype="f").reshape(3, 4)
    x = ks.from_dlpack(host[::-1, 1::2])
    lazy = x + 0
    host += 1
    x *= 2
    assert host[0].tolist() == [1, 4, 3, 8] and lazy[2].tolist() == [1, 3]
    y = ks.arange(6, device="cpu").reshape(2, 3)
    shared = np.asarray(y.T, copy=False)
    shared[2, 0] = 9
    assert y[0].tolist() == [0, 1, 9]
    del y
    assert ks.ones(6, int, device="cpu").sum() == 6 and shared.tolist() == [[0, 3], [1, 4], [9, 5]]


def test_shared_memory_lives_as_long_as_it_is_used_and_keeps_its_rules():
    host = np.arange(4.0)
    host.flags.writeable = False
    alive, x = weakref.ref(host), ks.from_dlpack(host)[1:]
    del host
    gc.collect()
    assert alive() is not None and x.is_read_only and not np.from_dlpack(x).flags.writeable
    del x
    assert alive() is None
    with pytest.raises(ks.ArgumentError, match="not a multiple of 8"):
        ks.from_address(np.zeros(2).ctypes.data + 1, 1, "d", device="cpu")


def test_two_imports_of_the_same_memory_are_known_to_overlap():
    host = np.arange(100000.0)
    early, late = ks.from_dlpack(host[:-1]), ks.from_dlpack(host[1:])
    late[...] = early + 0.5
    assert_array_equal(host[1:], np.arange(99999) + 0.5)
    late[...] = early
    assert_array_equal(host[2:], np.arange(99998) + 0.5)


def test_an_address_leads_back_to_its_array(addressed):
    x = ks.zeros(4, "i", device=addressed)
    ks.from_address(x[1:].address(), 2, "i", device=addressed)[...] = 5
    assert x.tolist() == [0, 5, 5, 0]
    with pytest.raises(ks.ArgumentError, match="do not fit a buffer of 16"):
        ks.from_address(x.address(), 5, "i", device=addressed)
    with pytest.raises(ks.ArgumentError, match="not memory of"):
        ks.from_address(4096, 1, "i", device=addressed)


def test_any_device_can_give_the_host_a_copy(device):
    x = ks.arange(3, device=device)
    assert np.from_dlpack(x, device="cpu").tolist() == [0, 1, 2]
    assert hasattr(x, "__cuda_array_interface__") == device.startswith("cuda")
    if device.startswith("opencl"):
        with pytest.raises(BufferError, match="cannot be shared"):
            np.from_dlpack(x)


class OnlyTheInterface:
    def __init__(self, array):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__


class CuPy:
    def __init__(self):
        self.xp = cupy = pytest.importorskip("cupy")
        self.from_dlpack, self.from_interface = cupy.from_dlpack, cupy.asarray
        self.wait = cupy.RawKernel('extern "C" ' + SLOW, "add")

    def side_stream(self):
        return self.xp.cuda.Stream(non_blocking=True)

    def slow_ones(self):
        x = self.xp.zeros(32, "f")
        self.wait((1,), (32,), (x, np.float32(1)))
        return x

    def address(self, x):
        return x.data.ptr


class PyTorch:
    def __init__(self):
        self.xp = torch = pytest.importorskip("torch")
        self.from_dlpack, self.from_interface = torch.from_dlpack, lambda x: torch.as_tensor(x, device="cuda")

    def side_stream(self):
        return self.xp.cuda.stream(self.xp.cuda.Stream())

    def slow_ones(self):
        x = self.xp.zeros(32, device="cuda")
        self.xp.cuda._sleep(60_000_000)
        return x.add_(1)

    def address(self, x):
        return x.data_ptr()


@pytest.fixture
def slow():
    if not any(each.id == "cuda:0" for each in ks.devices()):
        pytest.skip("no cuda device")
    return ks.Program(SLOW).kernel("add", "cuda")


@pytest.fixture(params=[CuPy, PyTorch])
def peer(slow, request):
    return request.param()


@pytest.fixture(params=["default stream", "side stream"])
def stream(peer, request):
    with peer.side_stream() if request.param == "side stream" else contextlib.nullcontext():
        yield request.param


# Each is tried twice, since a first use loads kernels, which waits for the device.
@pytest.mark.parametrize("way", ["dlpack", "interface"])
def test_we_wait_for_a_peers_array(peer, stream, way):
    if (way, stream) == ("interface", "side stream") and isinstance(peer, PyTorch):
        pytest.skip("PyTorch's interface names no stream")
    for _ in range(2):
        theirs = peer.slow_ones()
        ours = ks.asarray(theirs if way == "dlpack" else OnlyTheInterface(theirs))
        assert ours.tolist() == [1] * 32 and ours.address() == peer.address(theirs)


@pytest.mark.parametrize("way", ["dlpack", "interface"])
def test_a_peer_waits_for_our_array(slow, peer, stream, way):
    if (way, stream) == ("interface", "side stream") and isinstance(peer, PyTorch):
        pytest.skip("PyTorch ignores the interface's stream")
    for _ in range(2):
        ours = ks.zeros(32, "f", device="cuda")
        slow(ours, 3, grid=1, block=32, queue=ks.Queue("cuda"))
        theirs = peer.from_dlpack(ours[::2]) if way == "dlpack" else peer.from_interface(OnlyTheInterface(ours[::2]))
        assert theirs.tolist() == [3] * 16 and peer.address(theirs) == ours.address()


def test_a_kernel_takes_a_peers_array_in_order(slow, peer, stream):
    for queue in (None, None, ks.Queue("cuda")):
        theirs = peer.slow_ones()
        slow(theirs, 3, grid=1, block=32, queue=queue)
        assert theirs.tolist() == [4] * 32


def test_a_peers_memory_is_kept_until_our_work_is_done(slow, peer, stream):
    for _ in range(2):
        slow(ks.asarray(peer.slow_ones()), 3, grid=1, block=32)
        fresh = peer.slow_ones() * 0
        ks.Device("cuda").synchronize_all()
        assert fresh.tolist() == [0] * 32


def test_jax(slow):
    jax = pytest.importorskip("jax")
    for _ in range(2):
        ours = ks.zeros(32, "f", device="cuda")
        slow(ours, 3, grid=1, block=32)
        theirs = jax.numpy.from_dlpack(ours)
        assert (theirs + 1).tolist() == [4] * 32 and theirs.unsafe_buffer_pointer() == ours.address()
        big = jax.numpy.ones((8192, 8192))
        product = big @ big
        shared = ks.asarray(product)
        assert shared[-1, -1].item() == 8192 and shared.address() == product.unsafe_buffer_pointer()
    with pytest.raises(ks.ArgumentError, match="read-only"):
        slow(product, 1, grid=1, block=1)
