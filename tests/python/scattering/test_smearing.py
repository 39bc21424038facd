"""Converged smearing against scipy's quadrature. test_peer.py has sasmodels' rules."""

import numpy as np
import pytest
from formulas import ks, model, sphere
from scipy import integrate

VALUES = {"radius": 300, "background": 0.25}


def integral(function, low, high, points=()):
    inside = [each for each in points if low < each < high]
    return integrate.quad(function, low, high, epsabs=0, epsrel=1e-10, limit=2000, points=inside or None)[0]


def converged(device, q, dtype="float64", **resolution):
    return model("sphere", device).intensity(q, VALUES, dtype=dtype, accuracy="converged", **resolution) - 0.25


def test_a_pinhole(device):
    q, dq = np.array([0.2, 0.002, 0.05, 0.01]), np.array([0.02, 0.003, 1e-5, 0.001])

    def mean(center, deviation, gap=0.02 * 0.002):
        def weight(x):
            return np.exp(-(((x - center) / deviation) ** 2) / 2) * (abs(x) > gap)

        ends = center - 2.5 * deviation, center + 3 * deviation, (-gap, gap)
        return integral(lambda x: weight(x) and weight(x) * sphere(abs(x), 300), *ends) / integral(weight, *ends)

    expected = list(map(mean, q, dq))
    np.testing.assert_allclose(converged(device, q, dq=dq), expected, rtol=1e-7)
    np.testing.assert_allclose(converged(device, q, "float32", dq=dq), expected, rtol=2e-4)
    # The rule by bins is far off on so few points, and a point without a width is not smeared.
    assert np.max(abs((model("sphere", device).intensity(q, VALUES, dq=dq) - 0.25) / expected - 1)) > 0.1
    assert converged(device, q, dq=dq * [1, 0, 1, 1])[1] == pytest.approx(sphere(0.002, 300), rel=1e-7)


@pytest.mark.parametrize(("length", "width"), [(0.117, 0), (0.03, 0.002), (0.002, 0.006), (0, 0.004), (0.02, 1e-7)])
def test_a_slit(device, length, width):
    q = np.array([1e-6, 0.001, 0.0201, 0.09])
    nodes, weights = np.polynomial.legendre.leggauss(300)
    radius = np.hypot(q[:, None, None] + width * nodes[:, None], length * (nodes + 1) / 2)
    expected = sphere(radius, 300) @ weights @ weights / 4
    np.testing.assert_allclose(converged(device, q, slit=(length, width)), expected, rtol=1e-6)


def test_a_detector(device):
    qx, qy, radial, tangential = np.array([0.03, -0.01, 0]), np.array([0.04, 0.002, 0]), 0.006, 0.002
    nodes, weights = np.polynomial.legendre.leggauss(80)
    rho, angle = 1.5 * (nodes + 1), np.pi * nodes[:, None]
    q = np.hypot(np.hypot(qx, qy)[:, None, None] + radial * rho * np.cos(angle), tangential * rho * np.sin(angle))
    density = weights * rho * np.exp(-(rho**2) / 2)
    expected = sphere(q, 300) @ density @ weights / (2 * density.sum())
    np.testing.assert_allclose(converged(device, (qx, qy), dqxy=(radial, tangential)), expected, rtol=1e-7)


def test_results_do_not_depend_on_earlier_calls_or_on_the_batch():
    own, q = ks.scattering.Model("sphere", device="cpu"), np.geomspace(1e-4, 0.01, 30)
    options = {"slit": (0.1, 0), "accuracy": "converged", "dtype": "float64"}
    first = own.intensity(q, {"radius": 100}, **options)
    both = own.intensity(q, [{"radius": 5000}, {"radius": 100}], **options)
    np.testing.assert_array_equal(own.intensity(q, {"radius": 100}, **options), first)
    np.testing.assert_allclose(both, [own.intensity(q, {"radius": 5000}, **options), first], rtol=1e-7)


def test_what_cannot_converge_is_an_error():
    with pytest.raises(ks.ArgumentError, match="does not converge at"):
        model("power_law").intensity(([0.001], [0.0]), dqxy=(0.01, 0.01), accuracy="converged")
    with pytest.raises(ks.ArgumentError, match="does not converge near"):
        model("sphere").intensity([0.1], {"radius": 1e8}, dq=0.01, accuracy="converged", dtype="float64")
