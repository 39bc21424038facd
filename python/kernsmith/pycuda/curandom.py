"""`pycuda.curandom`. Unseeded, everything takes its seeds from `numpy.random`."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any

import numpy as np

import kernsmith as ks

from . import _sobol
from ._array import GPUArray, deliver, elements_of, to_gpu
from ._constants import _enumeration
from ._context import Stream, home, queue_for
from ._host_memory import as_shape
from ._memory import BYTE, DeviceAllocation
from ._types import dtype_to_ctype

direction_vector_set = _enumeration(
    "direction_vector_set", "VECTOR_32=101 SCRAMBLED_VECTOR_32 VECTOR_64 SCRAMBLED_VECTOR_64"
)


def get_curand_version() -> tuple[int, int, int]:
    return 11, 8, 0


def rand(shape: Any, dtype: Any = np.float32, stream: Stream | None = None) -> GPUArray:
    """Floats from 0 up to, and without, 1; or integers with all their bits."""
    source, extents = ks.Random(int(np.random.randint(2**63, dtype=np.uint64)), home()), as_shape(shape)
    return deliver(
        source.bits(extents).astype(dtype) if np.dtype(dtype).kind in "iu" else source.uniform(extents, dtype)
    )


def seed_getter_uniform(N: int) -> GPUArray:
    return to_gpu(np.full(N, np.random.randint(2**31), np.int32))


def seed_getter_unique(N: int) -> GPUArray:
    return to_gpu(np.random.randint(2**31, size=N, dtype=np.int32))


def generate_direction_vectors(count: int, direction: int | None = None) -> GPUArray:
    bits = 64 if (direction or 0) >= direction_vector_set.VECTOR_64 else 32
    return to_gpu(np.array(_sobol.direction_vectors(count, bits), f"uint{bits}"))


def generate_scramble_constants32(count: int) -> GPUArray:
    return deliver(ks.Random(32, home()).bits(count).astype(np.uint32))


def generate_scramble_constants64(count: int) -> GPUArray:
    return deliver(ks.Random(64, home()).bits(count))


@functools.cache
def _program(kind: str, bits: int, c_type: str, draw: str) -> ks.Program:
    values = {kind: 1, "BITS": bits, "T": c_type, "DRAW": draw}
    return ks.Program.from_file(
        os.path.join(os.path.dirname(__file__), "generators.cu"),
        values,
        is_template=False,
        warns_of_unused_values=False,
    )


class _Generators:
    """`block_count` times `generators_per_block` generators, whose states are in `state`."""

    _kind = ""
    _bits = 32

    def __init__(self, generators_per_block: int, block_count: int) -> None:
        self._device = home()
        self.generators_per_block, self.block_count = generators_per_block, block_count
        self._count = generators_per_block * block_count

    def _kernel(self, name: str, c_type: str = "float", draw: str = "uniform(state)") -> ks.Kernel:
        return _program(self._kind, self._bits, c_type, draw).kernel(name, self._device)

    def _begin(self, seeds: ks.Array, offset: int) -> None:
        begin = self._kernel("begin")
        self._states = ks.zeros((self._count, begin.parameters[0].size), BYTE, device=self._device)
        self.state = DeviceAllocation(self._states.ravel())
        begin(self._states, seeds, seeds.size // self._count, offset, threads=self._count)

    def _fill(self, data: GPUArray, draw: str, stream: Stream | None, a: float = 0, b: float = 0) -> None:
        if data.dtype.char not in ("fd" if "normal" in draw else "fdiIlLqQ"):
            raise ks.ArgumentError(f"cannot fill {data.dtype} with these numbers")
        rounds = -(-data.size // self._count)
        each, parts = (256, -(-rounds // 256)) if self._kind == "SOBOL" else (rounds, 1)
        fill = self._kernel("fill", dtype_to_ctype(data.dtype), draw)
        arguments = self._states, elements_of(data.ravel()), data.size, self._count, each, a, b
        fill(*arguments, threads=parts * self._count, queue=queue_for(stream, self._device))
        if self._kind == "SOBOL":
            self._skip(rounds, False)

    def fill_uniform(self, data: GPUArray, stream: Stream | None = None) -> None:
        """Floats above 0 and up to 1; or integers with all their bits."""
        self._fill(data, "uniform(state)" if data.dtype.kind == "f" else "bits(state)", stream)

    def fill_normal(self, data: GPUArray, stream: Stream | None = None) -> None:
        self._fill(data, "normal(state)", stream)

    def fill_log_normal(self, data: GPUArray, mean: float, stddev: float, stream: Stream | None = None) -> None:
        self._fill(data, "exp((T)a + (T)b * normal(state))", stream, mean, stddev)

    def fill_poisson(self, data: GPUArray, lambda_value: float | None = None, stream: Stream | None = None) -> None:
        """Without `lambda_value`, each element holds its own mean."""
        self._fill(
            data, "poisson(state, out[i])" if lambda_value is None else "poisson(state, a)", stream, lambda_value or 0
        )

    def gen_uniform(self, shape: Any, dtype: Any, stream: Stream | None = None) -> GPUArray:
        self.fill_uniform(data := GPUArray(shape, dtype), stream)
        return data

    def gen_normal(self, shape: Any, dtype: Any, stream: Stream | None = None) -> GPUArray:
        self.fill_normal(data := GPUArray(shape, dtype), stream)
        return data

    def gen_log_normal(
        self, shape: Any, dtype: Any, mean: float, stddev: float, stream: Stream | None = None
    ) -> GPUArray:
        self.fill_log_normal(data := GPUArray(shape, dtype), mean, stddev, stream)
        return data

    def gen_poisson(self, shape: Any, dtype: Any, lambda_value: float, stream: Stream | None = None) -> GPUArray:
        self.fill_poisson(data := GPUArray(shape, dtype), lambda_value, stream)
        return data

    def _skip(self, counts: Any, sequences: bool) -> None:
        each = ks.empty(self._count, np.uint64, device=self._device)
        each[...] = elements_of(counts)
        self._kernel("skip_ahead")(self._states, each, sequences, threads=self._count)

    def call_skip_ahead(self, i: Any, stream: Stream | None = None) -> None:
        """By one number for all generators, or by an array with one for each."""
        self._skip(i, False)

    call_skip_ahead_array = call_skip_ahead


class XORWOWRandomNumberGenerator(_Generators):
    """cuRAND's default generator. `state` is an array of curandState, which other kernels can use."""

    _kind = "XORWOW"

    def __init__(self, seed_getter: Callable[[int], GPUArray] | None = None, offset: int = 0) -> None:
        info = home().info
        super().__init__(*((256, 3 * info.compute_units) if info.is_gpu else (32, 32)))
        seeds = (seed_getter or seed_getter_unique)(self._count)
        if not isinstance(seeds, GPUArray) or seeds.shape != (self._count,) or seeds.dtype.kind not in "iu":
            raise ks.ArgumentError(f"seed_getter must give a GPUArray of {self._count} integers")
        self._begin(seeds._array.astype(np.uint64), offset)

    def call_skip_ahead_sequence(self, i: Any, stream: Stream | None = None) -> None:
        self._skip(i, True)

    call_skip_ahead_sequence_array = call_skip_ahead_sequence


class MRG32k3aRandomNumberGenerator(XORWOWRandomNumberGenerator):
    """Its seeding and its states are not cuRAND's."""

    _kind = "MRG"


class Sobol32RandomNumberGenerator(_Generators):
    """Quasi-random points, one after the other, with 256 dimensions or one for each row of `dir_vector`."""

    _kind = "SOBOL"

    def __init__(self, dir_vector: GPUArray | None = None, offset: int = 0) -> None:
        self._set_up(dir_vector, lambda count: to_gpu(np.zeros(count, np.uint32)), offset)

    def _set_up(self, dir_vector: GPUArray | None, scrambling: Callable[[int], GPUArray], offset: int) -> None:
        given = _sobol.direction_vectors(256, self._bits) if dir_vector is None else dir_vector.get()
        vectors = np.array(given, np.uint64).reshape(-1, self._bits)
        _Generators.__init__(self, len(vectors), 1)
        seeds = np.column_stack([scrambling(len(vectors)).get().astype(np.uint64), vectors]) << np.uint64(
            64 - self._bits
        )
        self._begin(ks.asarray(seeds, device=self._device), offset)


class Sobol64RandomNumberGenerator(Sobol32RandomNumberGenerator):
    _bits = 64


class ScrambledSobol32RandomNumberGenerator(Sobol32RandomNumberGenerator):
    def __init__(
        self, dir_vector: GPUArray | None = None, scramble_vector: GPUArray | None = None, offset: int = 0
    ) -> None:
        default = generate_scramble_constants64 if self._bits == 64 else generate_scramble_constants32
        self._set_up(dir_vector, default if scramble_vector is None else lambda _: scramble_vector, offset)


class ScrambledSobol64RandomNumberGenerator(ScrambledSobol32RandomNumberGenerator):
    _bits = 64
