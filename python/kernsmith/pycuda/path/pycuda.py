"""What a spawned worker finds as `pycuda`, once its parent has installed the drop-in."""

import sys

import kernsmith.pycuda

del sys.modules[__name__]
kernsmith.pycuda.install()
