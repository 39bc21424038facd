"""The groups of benchmarks, in the table's order, and the devices that suit each."""

from dataclasses import dataclass

CUDA, CPU = ("cuda",), ("cpu",)
NOT_POCL = ("cuda", "opencl-gpu", "cpu")
ANY = (*NOT_POCL, "opencl-cpu")


@dataclass(frozen=True)
class Group:
    name: str
    about: str
    #: The kinds of device that suit it.
    kinds: tuple[str, ...] = NOT_POCL
    #: Whether it is part of kernsmith_bench. Otherwise it is the script of its name.
    is_native: bool = False
    #: A script that times the peers on `cuda`, in a process of its own.
    peers: str = ""


GROUPS = [
    Group("launches", "Launches and transfers, beside the CUDA driver", CUDA, is_native=True),
    Group("compile", "From text to a kernel, beside NVRTC", ANY, is_native=True),
    Group("loops", "Straight-line kernels, beside hand-written loops and PoCL", CPU, is_native=True),
    Group("blur", "A kernel with barriers", ANY, is_native=True),
    Group("checker", "Checked launches, beside unchecked ones", CPU, is_native=True),
    Group("arrays", "Arrays, beside a copy, CuPy and PyTorch", is_native=True, peers="array_peers"),
    Group("plans", "Plans and the profiler, beside hand-built graphs", is_native=True),
    Group("ragged", "Ragged products, beside a copy", is_native=True),
    Group("tuner", "Tuning, beside trying candidates one by one", CUDA, is_native=True),
    Group("package", "Python's overhead, beside CuPy and PyTorch; on cpu, the import", (*CUDA, *CPU)),
    Group("scattering", "Scattering and fits, beside sasmodels"),
    Group("spiking", "Nengo models, beside nengo-ocl and Nengo"),
    Group("ode", "Differential equations, beside diffrax and libRoadRunner"),
    Group("neurons", "Neuron groups, beside JAX"),
    Group("neighbors", "Neighbor search, beside CuPy, scipy and PySPH"),
    Group("imaging", "Blur, warp, pansharpening and correlation, beside CuPy or scipy"),
    Group("nmf", "Nonnegative factorization, beside PyTorch or NumPy, and scikit-learn"),
    Group("spectra", "eigh and svd, beside PyTorch and CuPy, or NumPy"),
    Group("tridiagonal", "Tridiagonal systems, beside a copy and scipy"),
    Group("density", "Kernel density estimates, beside JAX"),
    Group("snp", "Spiking neural P systems, beside a plain search", is_native=True),
]
