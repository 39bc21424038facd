"""Stored pickles name `restore`."""

from collections.abc import Callable
from typing import Any, NoReturn

from ._errors import ForkError


class Unusable:
    """Stands for what cannot exist in a forked process, and says so when it is used.

    An exception while a task is unpickled would end the worker of a `multiprocessing.Pool`, and leave that waiting.
    """

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def __getattr__(self, *_arguments: Any, **_keywords: Any) -> NoReturn:
        raise ForkError(self._reason)

    __call__ = __getitem__ = __setitem__ = __len__ = __neg__ = __abs__ = __float__ = __int__ = __getattr__
    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = __matmul__ = __lt__ = __le__ = __gt__ = __ge__ = __getattr__
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __eq__ = __ne__ = __getattr__


def restore(make: Callable[..., Any], *arguments: Any) -> Any:
    for argument in arguments:
        if type(argument) is Unusable:
            return argument
    try:
        return make(*arguments)
    except ForkError as error:
        return Unusable(str(error))
