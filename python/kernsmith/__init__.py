"""GPU kernels generated at run time: on CUDA, OpenCL or a plain CPU, with every launch checked.

    import kernsmith as ks

    saxpy = ks.Program(source, values={"T": "float"}).kernel("saxpy")
    x = ks.asarray(numpy_array)
    y = ks.zeros_like(x)
    saxpy(y, x, 2.0, x.size, threads=x.size)
    numpy.asarray(2 * x + y * ks.sin(x))

Importing it opens no device. `kernsmith.pycuda` runs PyCUDA scripts unchanged.
"""

# isort: skip_file
# fmt: off
from typing import TYPE_CHECKING

from numpy import (
    bool_, complex128, complex64, e, float16, float32, float64, inf, int16, int32, int64, int8, nan, newaxis, pi,
    uint16, uint32, uint64, uint8,
)

from . import _core, fft
from ._core import (
    Array, Device, Event, Kernel, Local, PinnedBuffer, Probe, Profiler, Queue, RaggedArray, RaggedGemv, Random,
    Scalar, Section, Surface, Texture, Tuning, abs, absolute, acos, acosh, add, all, angle, any, arccos, arccosh,
    arcsin, arcsinh, arctan, arctan2, arctanh, argmax, argmin, as_strided, ascontiguousarray, asin, asinh, atan,
    atan2, atanh, bitwise_and, bitwise_not, bitwise_or, bitwise_xor, broadcast_to, cache_info, cbrt, ceil,
    clear_cache, clip, concatenate, conj, conjugate, copy_bandwidth, copysign, cos, cosh, cumprod, cumsum, devices,
    divide, dot, empty, empty_like, equal, erf, erfc, exp, exp2, expand_dims, expm1, flip, floor, floor_divide,
    fmax, fmin, fmod, from_address, greater, greater_equal, hypot, imag, invert, isfinite, isinf, isnan, left_shift,
    less, less_equal, load, log, log10, log1p, log2, logical_and, logical_not, logical_or, logical_xor,
    make_complex, matmul, max, maximum, mean, min, minimum, mod, moveaxis, multiply, negative, nonzero, not_equal,
    ones, ones_like, pow, power, prod, programs_built, real, reciprocal, remainder, right_shift, rint, save,
    searchsorted, sign, signbit, sin, sinh, sqrt, square, squeeze, stack, std, subtract, sum, swapaxes, take,
    take_along_axis, tan, tanh, true_divide, trunc, var, where, zeros, zeros_like,
)
from ._interop import asarray, from_dlpack
from ._errors import (
    ArgumentError, CheckError, CompileError, ConvergenceError, DeviceError, Error, FileError, ForkError,
    IndexingError, InterruptedError, KernelFaultError, KernsmithWarning, NonFiniteError, OutOfMemoryError,
    TemplateError, UnsupportedError,
)
from ._plan import Plan
from ._public import publish as _publish
from ._program import Program
from ._routines import (
    allclose, arange, argsort, argwhere, array, bincount, copy, count_nonzero, diff, eye, full, full_like,
    histogram, isclose, linspace, meshgrid, outer, ravel, reshape, roll, round, savez, sort, transpose,
)
from ._snippets import Elementwise, FamilyKernel, KernelFamily, Reduction, Scan, Stencil
from ._tuning import Tunable, TunedKernel, tune

if TYPE_CHECKING:
    from . import imaging, linalg, neighbors, neurons, ode, scattering, snp, stats
    from ._records import (
        CacheInfo, Choice, CompileReport, DeviceInfo, Finding, KernelAttributes, KernelReport, MemoryUse,
        MissingBackend, Parameter, ProfileRow, Trial, TuneProgress,
    )

__all__ = [  # noqa: RUF022
    "ArgumentError", "Array", "CacheInfo", "CheckError", "Choice", "CompileError", "CompileReport",
    "ConvergenceError", "Device", "DeviceError", "DeviceInfo", "Elementwise", "Error", "Event", "FamilyKernel",
    "FileError", "Finding", "ForkError", "IndexingError", "InterruptedError", "Kernel", "KernelAttributes",
    "KernelFamily", "KernelFaultError", "KernelReport", "KernsmithWarning", "Local", "MemoryUse", "MissingBackend",
    "NonFiniteError", "OutOfMemoryError", "Parameter", "PinnedBuffer", "Plan", "Probe", "ProfileRow", "Profiler",
    "Program", "Queue", "RaggedArray", "RaggedGemv", "Random", "Reduction", "Scalar", "Scan", "Section", "Stencil",
    "Surface", "TemplateError", "Texture", "Trial", "Tunable", "TuneProgress", "TunedKernel", "Tuning",
    "UnsupportedError", "abs", "absolute", "acos", "acosh", "add", "all", "allclose", "angle", "any", "arange",
    "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2", "arctanh", "argmax", "argmin", "argsort",
    "argwhere", "array", "as_strided", "asarray", "ascontiguousarray", "asin", "asinh", "atan", "atan2", "atanh",
    "bincount", "bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor", "bool_", "broadcast_to", "cache_info",
    "cbrt", "ceil", "clear_cache", "clip", "complex128", "complex64", "concatenate", "conj", "conjugate", "copy",
    "copy_bandwidth", "copysign", "cos", "cosh", "count_nonzero", "cumprod", "cumsum", "devices", "diff", "divide",
    "dot", "e", "empty", "empty_like", "equal", "erf", "erfc", "exp", "exp2", "expand_dims", "expm1", "eye", "fft",
    "flip", "float16", "float32", "float64", "floor", "floor_divide", "fmax", "fmin", "fmod", "from_address",
    "from_dlpack", "full", "full_like", "greater", "greater_equal", "histogram", "hypot", "imag", "imaging", "inf",
    "int16", "int32", "int64", "int8", "invert", "isclose", "isfinite", "isinf", "isnan", "left_shift", "less",
    "less_equal", "linalg", "linspace", "load", "log", "log10", "log1p", "log2", "logical_and", "logical_not",
    "logical_or", "logical_xor", "make_complex", "matmul", "max", "maximum", "mean", "meshgrid", "min", "minimum",
    "mod", "moveaxis", "multiply", "nan", "negative", "neighbors", "neurons", "newaxis", "nonzero", "not_equal",
    "ode", "ones", "ones_like", "outer", "pi", "pow", "power", "prod", "programs_built", "ravel", "real",
    "reciprocal", "remainder", "reshape", "right_shift", "rint", "roll", "round", "save", "savez", "scattering",
    "searchsorted", "sign", "signbit", "sin", "sinh", "snp", "sort", "sqrt", "square", "squeeze", "stack", "stats",
    "std", "subtract", "sum", "swapaxes", "take", "take_along_axis", "tan", "tanh", "transpose", "true_divide",
    "trunc", "tune", "uint16", "uint32", "uint64", "uint8", "var", "where", "zeros", "zeros_like",
]
# fmt: on

__version__: str = _core.version
_publish(__name__, list(globals().values()))

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Defining the solvers and the records would double the import's time.
        if name in ("imaging", "linalg", "neighbors", "nengo", "neurons", "ode", "scattering", "snp", "stats"):
            return __import__(f"kernsmith.{name}", fromlist=["*"])
        if name not in __all__:
            raise AttributeError(f"module 'kernsmith' has no attribute '{name}'")
        from . import _records

        return getattr(_records, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
