"""How the benchmarks of the solvers take a time."""

import statistics
import time
from collections.abc import Callable
from typing import Any


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The median seconds of at least three calls and one second, after one that compiles; and the last answer."""
    answer, seconds = work(), list[float]()
    while len(seconds) < 3 or sum(seconds) < 1:
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), answer
