"""`pycuda.autoprimaryctx`: the same as `autoinit`, since every context is the primary one."""

from .autoinit import context, device

__all__ = ["context", "device"]
