"""How the benchmarks of the solvers take a time."""

import math
import statistics
import time
from collections.abc import Callable
from typing import Any

#: In seconds: the least for all rounds, and that beyond which one more round is not worth its wait.
LEAST, ENOUGH = 0.3, 2


def timed(work: Callable[[], Any], compiles: bool = True, most: float = math.inf) -> tuple[float, Any]:
    """The median seconds of the calls after a first, and the last answer.

    It times at least three unless they are slow. A slow first call is itself the figure if nothing `compiles` in it.
    """
    seconds: list[float] = []
    total = 0.0
    while len(seconds) < most and total < (LEAST if len(seconds) > 3 else ENOUGH):
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
        total += seconds[-1] if len(seconds) > 1 else 0
        if not compiles and seconds[0] > ENOUGH:
            return seconds[0], answer
    return statistics.median(seconds[1:]), answer
