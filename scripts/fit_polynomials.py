"""Prints src/solvers/scattering/kernels/polynomials.h. Needs mpmath; run `make format` afterwards."""

from collections.abc import Callable
from typing import Any

from mpmath import mp

mp.dps = 80
NEAR = 6
Function = Callable[[Any], Any]


def disc(t: Any) -> Any:
    x = NEAR * mp.sqrt((t + 1) / 2)
    return 2 * mp.besselj(1, x) / x


def modulus(t: Any) -> Any:
    x = NEAR / mp.sqrt((t + 1) / 2)
    return 2 * mp.sqrt(x) * mp.hypot(mp.besselj(1, x), mp.bessely(1, x))


def phase(t: Any) -> Any:
    x = NEAR / mp.sqrt((t + 1) / 2)
    return x * mp.arg(mp.hankel1(1, x) * mp.expj(3 * mp.pi / 4 - x))


def ball(s: Any) -> Any:
    x = mp.sqrt(s)
    return (3 * (mp.sin(x) - x * mp.cos(x)) / x**3 - 1) / s


QUARTER = [0, (mp.pi / 2) ** 2]
# Each with its meaning, its interval, and how many times the type's rounding error it may be off.
FITS: dict[str, tuple[str, Function, list[Any], float]] = {
    "sine": ("(sin x / x - 1) / t, where t = x^2 <= (pi/2)^2", lambda s: (mp.sinc(mp.sqrt(s)) - 1) / s, QUARTER, 0.5),
    "cosine": ("(cos x - 1) / t, likewise", lambda s: (mp.cos(mp.sqrt(s)) - 1) / s, QUARTER, 0.5),
    "ball": ("(3 (sin x - x cos x) / x^3 - 1) / t, where t = x^2 <= 4", ball, [0, 4], 0.5),
    "disc": (f"2 J1(x) / x, where t = 2 (x/{NEAR})^2 - 1 <= 1", disc, [-1, 1], 0.5),
    "modulus": (f"M of 2 J1(x) = M sin(x - pi/4 + P/x) / sqrt(x), where t = 2 ({NEAR}/x)^2 - 1", modulus, [-1, 1], 4),
    "phase": ("P, likewise", phase, [-1, 1], 16),
}


def horner(function: Function, interval: list[Any], tolerance: float, digits: int) -> str:
    for count in range(2, 40):
        coefficients, error = mp.chebyfit(lambda t: function(t + mp.mpf("1e-24")), interval, count, error=True)
        if error < tolerance:
            break
    first, *rest = (str(mp.nstr(each, digits, min_fixed=0, max_fixed=0)) for each in coefficients)
    return "(" * len(rest) + first + "".join(f" * t + {each})" for each in rest).replace("+ -", "- ")


def main() -> None:
    print("// Written by scripts/fit_polynomials.py: Chebyshev fits to the type's precision.")
    for name, (meaning, function, interval, slack) in FITS.items():
        print(f"\n// {meaning}\ninline real ks_{name}_fit(real t) {{\n#if KS_DOUBLE")
        print(f"  return {horner(function, interval, slack * 2**-53, 18)};\n#else")
        print(f"  return {horner(function, interval, slack * 2**-24, 10)};\n#endif\n}}")


if __name__ == "__main__":
    main()
