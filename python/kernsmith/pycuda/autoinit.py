"""`pycuda.autoinit`: makes a context on the default device."""

from .tools import make_default_context

context = make_default_context()
device = context.get_device()
