"""`pycuda.characterize`."""

import struct

from .compiler import SourceModule


def platform_bits() -> int:
    return 8 * struct.calcsize("P")


def has_stack() -> bool:
    return True


def has_double_support() -> bool:
    return True


def sizeof(type_name: str, preamble: str = "") -> int:
    """As the device's compiler sees it."""
    module = SourceModule(f"{preamble}\ntypedef {type_name} measured;\n__global__ void measure(measured* value) {{}}")
    return module.get_function("measure")._parameters[0].size
