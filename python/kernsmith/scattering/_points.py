"""q and its resolution, as the six columns that the compiled half takes."""

from typing import Any

import numpy as np

from .._errors import ArgumentError
from .._hints import ArrayLike, NDArray

Pair = tuple[ArrayLike, ArrayLike]


def reals(name: str, values: ArrayLike) -> NDArray:
    try:
        # A masked point is a gap.
        array = values.astype(float).filled(np.nan) if hasattr(values, "filled") else np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        if not hasattr(values, "__dlpack__"):
            raise ArgumentError(f"{name}: {error}") from None
        from .._interop import asarray

        array = np.asarray(asarray(values))
    if array.dtype.kind not in "iuf":
        raise ArgumentError(f"{name} must be real numbers, not {values!r:.60}")
    return np.asarray(array, np.float64, order="C")


def halves(name: str, pair: Any) -> Pair:
    if not isinstance(pair, tuple | list | np.ndarray) or not np.iterable(pair) or len(pair) != 2:
        raise ArgumentError(f"{name} is a pair, not {pair!r:.60}")
    return pair[0], pair[1]


def is_detector(q: Any) -> bool:
    """Two arrays in a tuple or a list are qx and qy. Two numbers are two values of q."""
    return isinstance(q, tuple | list) and len(q) == 2 and not (np.isscalar(q[0]) and np.isscalar(q[1]))


def like(name: str, values: ArrayLike | None, shape: tuple[int, ...]) -> NDArray | None:
    if values is None:
        return None
    array = reals(name, values)
    try:
        return array if array.shape == shape else np.ascontiguousarray(np.broadcast_to(array, shape))
    except ValueError:
        raise ArgumentError(f"{name} has the shape {array.shape}, and q has {shape}") from None


def columns(
    q: ArrayLike, dq: ArrayLike | None, slit: Pair | None, dqxy: Pair | None
) -> tuple[tuple[int, ...], tuple[NDArray | None, ...]]:
    """The shape of the points, and their columns."""
    qy = None
    if is_detector(q):
        if dq is not None:
            raise ArgumentError("dq is for 1-D; in 2-D give dqxy=(radial, tangential)")
        qx, qy = reals("qx", q[0]), reals("qy", q[1])
        try:
            shape = np.broadcast_shapes(qx.shape, qy.shape)
        except ValueError:
            raise ArgumentError(f"qx has the shape {qx.shape}, and qy has {qy.shape}") from None
        q, qy = like("qx", qx, shape), like("qy", qy, shape)
    elif dqxy is not None:
        raise ArgumentError("dqxy is for 2-D, where q is (qx, qy); in 1-D give dq")
    else:
        q = reals("q", q)
        shape = q.shape
    if dq is None and slit is None and dqxy is None:
        return shape, (q, qy, None, None, None, None)
    radial, tangential = (dq, None) if dqxy is None else halves("dqxy", dqxy)
    length, width = (None, None) if slit is None else halves("slit", slit)
    named = {
        "dq" if dqxy is None else "dqx": radial,
        "dqy": tangential,
        "the slit's length": length,
        "its width": width,
    }
    return shape, (q, qy, *(like(name, values, shape) for name, values in named.items()))
