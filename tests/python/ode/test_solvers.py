import numpy as np
import pytest
import scipy.linalg
import scipy.stats
from scipy.integrate import solve_ivp

import kernsmith as ks
from kernsmith.ode import Model, Status

ROBERTSON = """
A -> B; k1 * A
2 B -> B + C; k2 * B^2
B + C -> A + C; k3 * B * C
A = 1; B = 0; C = 0
k1 = 0.04; k2 = 3e7; k3 = 1e4
"""
PUBLISHED = [2.083340149701255e-8, 8.333360770334713e-14, 0.9999999791665050]


@pytest.fixture
def place(form, monkeypatch):
    monkeypatch.setenv("KERNSMITH_TEST_GPU_FORMS", form[1])
    return form[0]


def test_robertson_meets_its_published_values(device):
    result = Model(ROBERTSON).simulate(times=[1e11], rtol=1e-9, atol=1e-20, device=device)
    np.testing.assert_allclose(np.asarray(result)[0, 0], PUBLISHED, rtol=1e-7)
    assert result.steps[0] < 2000


@pytest.mark.parametrize("method", ["explicit", "stiff"])
def test_both_methods_have_order_five_and_interpolate(method):
    model = Model("x' = -2 * t * x^2; x = 1\ny' = cos(t) + sin(t) - y * x * (1 + t^2); y = 0")
    times = np.linspace(0, 2, 38)
    exact = np.stack([1 / (1 + times**2), np.sin(times)], axis=1)
    errors = [
        np.abs(np.asarray(model.simulate(times=times, method=method, dt=dt, rtol=0.5, atol=1, device="cpu"))[0] - exact)
        for dt in (0.1, 0.05)
    ]
    assert errors[1].max() < 1e-7
    assert errors[0].max() / errors[1].max() > 20


def test_each_run_takes_the_method_that_it_needs():
    model = Model("x' = v; v' = mu * (1 - x^2) * v - x; x = 2; v = 0; mu = 1")
    mus, times = [0.5, 30, 1000], np.linspace(0, 50, 11)
    steps = {}
    for method in ("auto", "explicit"):
        result = model.simulate(times=times, grid={"mu": mus}, method=method, rtol=1e-8, atol=1e-10, device="cpu")
        steps[method] = np.asarray(result.steps)
        for mu, own in zip(mus, np.asarray(result["x"]), strict=True):
            rates = lambda _, y, mu=mu: [y[1], mu * (1 - y[0] ** 2) * y[1] - y[0]]  # noqa: E731
            expected = solve_ivp(rates, (0, 50), [2, 0], "LSODA", times, rtol=1e-11, atol=1e-12).y[0]
            np.testing.assert_allclose(own, expected, atol=2e-5)
    assert steps["auto"][0] == steps["explicit"][0]
    assert steps["auto"][2] < steps["explicit"][2] / 100


def test_a_stiff_solution_is_right_between_its_steps():
    times = np.linspace(0, 10, 200)
    result = Model("x' = -1e8 * (x - sin(t)) + cos(t); x = 0").simulate(times=times, dt=10, atol=1e-7, device="cpu")
    np.testing.assert_allclose(np.asarray(result["x"])[0], np.sin(times), atol=1e-5)


@pytest.mark.parametrize("size", [12, 200])
def test_random_stiff_networks_match_the_matrix_exponential(place, random, size):
    if size == 12 and place.startswith("opencl"):
        size = 30
    matrix, lines = np.zeros((size, size)), []
    for source in range(size):
        for target in {(source + 1) % size, (source + int(random.integers(2, 9))) % size}:
            rate = 10 ** random.uniform(-1, 5)
            lines.append(f"s{source} -> s{target}; scale * {rate!r} * s{source}")
            matrix[[target, source], source] += rate, -rate
    start = random.uniform(0, 1, size)
    model = Model("\n".join([*lines, "scale = 1", *(f"s{i} = {float(x)!r}" for i, x in enumerate(start))]))
    scales, select = np.linspace(0.5, 2, 35), [f"s{i}" for i in range(size)]
    values = np.asarray(model.simulate(times=[0.01, 3], grid={"scale": scales}, select=select, rtol=1e-8, device=place))
    for run in (0, 17, 34):
        expected = [scipy.linalg.expm(matrix * scales[run] * t) @ start for t in (0.01, 3)]
        np.testing.assert_allclose(values[run], expected, rtol=1e-6, atol=1e-10)


def test_a_hand_written_right_hand_side(device):
    source = """
    // states: A = 1, B = 0, C = 0
    // parameters: k1 = 0.04, k2 = 3e7, k3 = 1e4
    #define h p[0]
    __device__ void rhs(real t, const real* y, const real* p, real* dydt) {
      dydt[0] = -h * y[0] + p[2] * y[1] * y[2];
      dydt[2] = p[1] * y[1] * y[1];
      dydt[1] = -dydt[0] - dydt[2];
    }"""
    settings = {"times": [1, 1e4], "grid": {"k1": [0.02, 0.04]}, "rtol": 1e-8}
    expected = Model(ROBERTSON).simulate(**settings, device="cpu")
    np.testing.assert_allclose(Model(source).simulate(**settings, device=device), expected, rtol=1e-5)


def test_a_ball_bounces_and_a_pulse_is_not_missed(device):
    model = Model("""
        y' = v; v' = -2; y = 1; v = 0
        when y < 0: v = -v / 2; y = 0; last = t
        dose' = where(t > 1.7 and t < 1.7001, 1e4, 0); dose = 0; last = 0
    """)
    result = model.simulate(times=[0.5, 1.5, 2.25], select="y last dose", method="explicit", device=device)
    np.testing.assert_allclose(np.asarray(result)[0], [[0.75, 0, 0], [0.25, 1, 0], [0.0625, 2, 1]], atol=1e-8)


def test_a_saturated_enzyme_stops_at_zero(device):
    model = Model("S -> P; V * S / (K + S)\nS = 1; P = 0; V = 1; K = 1\nx' = -1 - 1 / (5 + x^2); x = 0.5")
    grid = {"V": np.linspace(2, 50, 30), "K": [1e-9, 1e-6, 1e-3]}
    s, p, x = np.asarray(model.simulate(times=[1], grid=grid, device=device))[:, 0].T
    np.testing.assert_allclose([s, p - 1], 0, atol=1e-9)
    assert (x < -0.6).all()


def test_no_dose_or_pulse_of_a_long_run_is_lost():
    model = Model("""
        when t % 0.1 == 0: doses += 1
        when t == 0: doses += 500
        when sin(2 * pi * t / 2.4) > 0: days += 1
        noon' = where(sin(2 * pi * t / 2.4) > 0.9, 1, 0)
        light' = max(0, sin(2 * pi * t / 2.4))
        flash' = where(abs(t - 53) < 0.005, 100, 0)
        clock' = 1; window' = where(clock > 50.01 and clock < 50.02, 100, 0)
        doses = 0; days = 0; noon = 0; light = 0; flash = 0; clock = 0; window = 0
    """)
    result = model.simulate(times=[875.95], select="doses days noon light flash window", rtol=1e-9, device="cpu")
    expected = [9260, 365, 876 * np.arccos(0.9) / np.pi, 876 / np.pi, 1, 1]
    np.testing.assert_allclose(np.asarray(result)[0, 0], expected, rtol=1e-6)


def test_events_that_pile_up_at_a_limit_let_the_run_go_on():
    # Each gap is half the last. From t = 1 on the reset leaves x above y, so that the trigger stays true.
    model = Model("x' = 1; y' = -1; x = 0; y = 1\nwhen x > y: x = 0")
    result = model.simulate(times=[0.6, 3], device="cpu")
    np.testing.assert_allclose(np.asarray(result)[0], [[0.1, 0.4], [2, -2]], atol=1e-9)


@pytest.mark.parametrize("bounce", ["v = -e * v", "v = -e * v; h = 0"])
def test_events_that_pile_up_end_the_run(bounce):
    model = Model(f"h' = v; v' = -9.81; h = 1; v = 0; e = 1\nwhen h < 0: {bounce}")
    with pytest.warns(ks.KernsmithWarning, match="3 with endless_events"):
        result = model.simulate(times=[0.3, 20], grid={"e": [0.2, 0.5, 0.8, 1]}, device="cpu")
    assert 0 < result["h"][3, 1] < 1


def test_a_failure_spoils_no_other_run():
    model = Model("x' = a * x^2 + sqrt(b) * 0.5; x = 1; a = 0; b = 0\nz' = w * cos(w * t); z = 0; w = 0")
    table = {"a": [-1, 1, 0, 0, -1], "b": [0, 0, -1, 0, 0], "w": [0, 0, 0, 1e5, 0]}
    with pytest.warns(ks.KernsmithWarning, match="3 of 5 runs failed"):
        result = model.simulate(times=[0, 0.5, 2], table=table, max_steps=3000, method="explicit", device="cpu")
    assert result.status.tolist() == [0, Status.STEP_TOO_SMALL, Status.NOT_FINITE, Status.TOO_MANY_STEPS, 0]
    good, nan = [1, 2 / 3, 1 / 3], np.nan
    np.testing.assert_allclose(result["x"], [good, [1, 2, nan], [1, nan, nan], [1, nan, nan], good], rtol=1e-5)


def test_float32(device):
    result = Model("x' = -k * x; x = 1; k = 1").simulate(2, 4, grid={"k": [1, 1e6]}, dtype="float32", device=device)
    assert result.values.dtype == np.float32
    np.testing.assert_allclose(result["x"], np.exp(-np.outer([1, 1e6], result.times)), rtol=1e-3, atol=1e-7)


def test_gillespie_gives_poisson_counts_whatever_the_batch(device):
    model = Model("-> X; where(t < 1, 20, 0)\nX -> ; X\nX = 0")
    settings = {"times": [1, 2], "method": "gillespie", "repeats": 20_000, "seed": 5}
    counts = np.asarray(model.simulate(**settings, device=device))[:, :, 0]
    for own, mean in zip(counts.T, 20 * (1 - np.exp(-1)) * np.array([1, np.exp(-1)]), strict=True):
        grid = np.arange(40)
        assert np.abs((own[:, None] <= grid).mean(0) - scipy.stats.poisson.cdf(grid, mean)).max() < 0.012
    assert np.array_equal(np.asarray(model.simulate(**settings, batch=777, device=device))[:, :, 0], counts)
    assert np.array_equal(np.asarray(model.simulate(**settings, device="cpu"))[:, :, 0], counts)
    assert not np.array_equal(np.asarray(model.simulate(**{**settings, "seed": 6}, device=device))[:, :, 0], counts)


def test_euler_maruyama_has_the_right_variances(device):
    model = Model(
        "u' = -2 * u + 3 * xi; u = 0\ng' = g * xi_2 / 2; g = 1\nA <-> B; 3 * A - 0.5 * B - B / 2\nA = 400; B = 0"
    )
    settings = {"times": [2], "dt": 0.005, "repeats": 10_000, "select": "u g A"}
    u, g, a = np.asarray(model.simulate(**settings, device=device))[:, 0].T
    np.testing.assert_allclose(
        [u.var(), g.mean(), np.log(g).var(), a.mean(), a.var()], [2.25, 1, 0.5, 100, 75], rtol=0.05
    )
    assert abs(np.corrcoef(u, np.log(g))[0, 1]) < 0.04
    assert np.array_equal(np.asarray(model.simulate(**settings, batch=999, device=device))[:, 0, 0], u)


def test_gillespie_wants_whole_counts():
    with pytest.warns(ks.KernsmithWarning, match="2 with bad_count"):
        result = Model("X -> ; k\nX = 1; k = 1").simulate(
            50, 1, table={"X": [0.5, 2, 1000]}, method="gillespie", device="cpu"
        )
    assert result.status.tolist() == [Status.BAD_COUNT, Status.BAD_COUNT, Status.OK]


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("x' = -x + y; x = 1", {}, "line 1: y is not defined"),
        ("x' = -x", {}, "x has no value"),
        ("x' = a; x = 0; a = b; b = a", {}, "circle"),
        ("x' = 1; x' = 2", {}, "already has a rate"),
        ("k = 2", {}, "nothing in it changes"),
        ("x' = " + "(" * 5000 + "1" + ")" * 5000, {}, "nest"),
        ("x' = xi; x = 0", {}, "needs its step"),
        ("x' = xi; x = 0", {"method": "stiff"}, "only euler_maruyama"),
        ("x' = xi^2; x = 0", {"dt": 0.1}, "linear"),
        ("x' = 1; x = 0", {"select": "y"}, "has no 'y'; it has x"),
        ("x' = 1; x = 0", {"values": {"x": 1}, "grid": {"x": [1]}}, "set twice"),
        ("x' = f; x = 0; f = 2 * x", {"values": {"f": 1}}, "follows a formula"),
        ("x' = 1; x = 0", {"rtol": 0}, "rtol"),
        ("x' = 1; x = 0", {"start": 2}, "after the start"),
        ("x' = 1; x = 0", {"grid": {"x": []}}, "no runs"),
        ("x' = 1; x = 0", {"random": {"x": ("loguniform", 0, 1)}, "samples": 3}, "above 0"),
        ("x' = 1; x = 0", {"data": [1, 2]}, "shape"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_mistakes_are_named(text, settings, words):
    with pytest.raises(ks.ArgumentError, match=words):
        Model(text).simulate(1, device="cpu", **settings)
