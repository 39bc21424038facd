"""Direction vectors for Sobol sequences.

Dimension 0 is van der Corput's. Each later one has the next primitive polynomial over GF(2), and first direction
numbers that a fixed seed chooses. Any odd ones below their power of two are valid; these are not cuRAND's.
"""

from __future__ import annotations

import functools
import itertools
import random
from collections.abc import Iterator


def _power_of_x(exponent: int, modulus: int) -> int:
    degree, result = modulus.bit_length() - 1, 1
    for bit in f"{exponent:b}":
        # Squaring spreads the bits apart.
        result = int(f"{result:b}", 4) << int(bit)
        while (excess := result.bit_length() - 1 - degree) >= 0:
            result ^= modulus << excess
    return result


def primitive_polynomials() -> Iterator[int]:
    """Each as its bits. Modulo such a one of degree d, x has the order 2^d - 1."""
    for degree in itertools.count(1):
        order = 2**degree - 1
        divisors = [each for each in range(2, order + 1) if order % each == 0]
        primes = [each for each in divisors if all(each % other for other in divisors if other < each)]
        for candidate in range(2**degree + 1, 2 ** (degree + 1), 2):
            if _power_of_x(order, candidate) == 1 and all(
                _power_of_x(order // each, candidate) != 1 for each in primes
            ):
                yield candidate


@functools.cache
def direction_vectors(count: int, bits: int) -> list[list[int]]:
    rows = [[1] * bits]
    chooser = random.Random(0)
    for polynomial in itertools.islice(primitive_polynomials(), max(count - 1, 0)):
        degree = polynomial.bit_length() - 1
        numbers = [2 * int(chooser.random() * 2**k) + 1 for k in range(degree)]
        while len(numbers) < bits:
            number = numbers[-degree]
            for back in range(1, degree + 1):
                number ^= (polynomial >> (degree - back) & 1) * numbers[-back] << back
            numbers.append(number)
        rows.append(numbers)
    return [[number << (bits - 1 - k) for k, number in enumerate(row)] for row in rows[:count]]
