"""Fits: the published ones, scipy's, and those with a closed form."""

import json
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from formulas import ks, model, sphere
from scipy import optimize

Q = np.geomspace(0.005, 0.07, 60)
MICELLES = {"sld": -0.4, "sld_solvent": 6.36, "temperature": 298, "dielectconst": 78, "radius_effective_mode": 2}
FREE = ["radius_polar", "radius_equatorial", "volfraction", "charge", "background"]


def measured(random, radius=50, scale=0.02, background=0.1):
    clean = scale * sphere(Q, radius) + background
    return ks.scattering.Data(Q, clean * random.normal(1, 0.03, Q.size), 0.03 * clean)


def figures(result):
    return np.array([(each.value, each.uncertainty) for each in result.free.values()]).T


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_apoferritin(data_dir, device, dtype):
    values = {"sld_core": 6.36, "sld_shell": 3, "radius_pd_n": 35}
    values |= {"radius": 35, "thickness": 25, "radius_pd": 0.05, "scale": 0.001}
    free = {"radius": (10, 80), "thickness": (5, 60), "radius_pd": (0, 0.5), "scale": (0, 1), "background": (-0.1, 0.1)}
    options = {"ties": {"sld_solvent": "sld_core"}, "q_range": (0.015, 0.4), "cutoff": 0, "dtype": dtype}
    path = data_dir / "scattering/data/apoferritin.txt"
    result = ks.scattering.fit(model("core_shell_sphere", device), path, values, free, **options)
    assert (result.converged, result.degrees_of_freedom, result.notes) == (True, 380, [])
    assert result.chi_squared == pytest.approx(512.20, abs=0.01)
    np.testing.assert_allclose(figures(result)[0], [43.47, 16.91, 0.0746, 8.22e-4, 1.905e-3], rtol=3e-3)
    np.testing.assert_allclose(figures(result)[1], [0.91, 1.74, 0.010, 1.33e-4, 0.176e-3], rtol=0.05)


def test_charged_micelles_and_their_false_minimum(data_dir, device):
    def fit(radii, **options):
        start = MICELLES | dict(zip(FREE, (*radii, 0.02, 20, 0.01), strict=True))
        path = data_dir / "scattering/data/hSDS_D2O_2p0_percent.xml"
        return ks.scattering.fit(model("ellipsoid@hayter_msa", device), path, start, FREE, **options)

    assert fit((25, 15)).reduced_chi_squared == pytest.approx(3.061, abs=1e-3)
    for result in (fit((12, 22)), fit((25, 15), method="global"), fit((25, 15), method="global", seed=1)):
        assert result.converged and result.reduced_chi_squared == pytest.approx(1.335, abs=1e-3)
        np.testing.assert_allclose(figures(result)[0], [8.57, 24.07, 0.01064, 18.80, -0.0231], rtol=2e-3)
        np.testing.assert_allclose(figures(result)[1], [0.11, 0.15, 0.00006, 0.34, 0.0015], rtol=0.04, atol=5e-6)


def test_shared_separate_and_tied_parameters_give_what_scipy_gives(device, random):
    data = [measured(random, 50, 0.02), measured(random, 50, 0.05), measured(random, 40, 0.01, 0.3)]
    result = ks.scattering.fit(
        model("sphere", device),
        data,
        {"radius": 45, "scale": 0.03, "background[2]": 0.3},
        ["radius", "scale", "background[0]"],
        separate=["scale"],
        ties={"radius[2]": "0.8 * radius[0]", "background[1]": "background[0]"},
    )
    assert list(result.free) == ["radius", "scale[0]", "scale[1]", "scale[2]", "background[0]"]

    def residuals(x):
        rows = zip(data, (x[0], x[0], 0.8 * x[0]), x[1:4], (x[4], x[4], 0.3), strict=True)
        return np.concatenate([(s * sphere(Q, r) + b - each.intensity) / each.uncertainty for each, r, s, b in rows])

    best = optimize.least_squares(residuals, [45, 0.03, 0.03, 0.03, 0], "3-point", x_scale="jac", ftol=1e-14)
    covariance = np.linalg.inv(best.jac.T @ best.jac)
    deviations = np.sqrt(np.diag(covariance))
    np.testing.assert_allclose(figures(result), [best.x, deviations], rtol=1e-4)
    np.testing.assert_allclose(result.correlations, covariance / np.outer(deviations, deviations), atol=1e-4)
    np.testing.assert_allclose(np.concatenate([each.residuals for each in result.curves]), best.fun, atol=1e-3)
    assert result["radius[2]"].uncertainty == pytest.approx(0.8 * deviations[0], rel=1e-4)
    assert pickle.loads(pickle.dumps(result)).json() == result.json()
    last = result.curves[2]
    np.testing.assert_allclose(model("sphere", device).intensity(Q, last.parameters, dtype="d"), last.intensity, 1e-12)


def test_each_data_set_can_have_its_own_model(random):
    data = [measured(random), ks.scattering.Data(Q, 2 * np.exp(-((Q * 50) ** 2) / 5) + 0.1, 0.01)]
    start = {"radius": 40, "scale": 0.01, "scale[1]": 2, "background": 0.1}
    result = ks.scattering.fit(
        ["sphere", "guinier"], data, start, ["radius", "scale[0]"], ties={"rg": "radius * sqrt(3/5)"}
    )
    assert result["radius"].value == pytest.approx(50, abs=0.05)


def test_bounds_hold_and_are_told(random):
    for _ in range(10):
        data, highest = measured(random), random.uniform(40, 49)
        free = {"radius": (30, highest), "scale": (0, None), "background": None}
        result = ks.scattering.fit(model("sphere"), data, {"radius": 35, "scale": 1}, free)
        # With the radius held, the rest is linear.
        columns = np.transpose([sphere(Q, highest), Q**0] / data.uncertainty)
        linear = np.linalg.lstsq(columns, data.intensity / data.uncertainty)[0]
        np.testing.assert_allclose(figures(result)[0], [highest, *linear], rtol=1e-5)
        assert [each.is_at_bound for each in result.free.values()] == [True, False, False]
        assert result.converged and "at a bound" in result.notes[0]


def test_what_the_data_do_not_determine_is_told(random):
    data = measured(random)
    data.intensity[3], data.uncertainty[7] = np.nan, 0
    result = ks.scattering.fit(model("sphere"), data, {"scale": 0.1}, ["radius", "scale", "sld", "sld_M0"])
    assert np.isinf(figures(result)[1]).tolist() == [False, True, True, True]
    assert result["radius"].value == pytest.approx(50, abs=1) and result.degrees_of_freedom == 54
    assert "2 points are left out" in result.notes[0] and "do not determine scale, sld, sld_M0" in result.notes[1]
    assert json.loads(result.json())["free"]["sld"]["uncertainty"] is None

    bare = ks.scattering.Data(Q, sphere(Q, 50) + random.normal(0, 0.5, Q.size))
    result = ks.scattering.fit(model("sphere"), bare, {}, ["background"])
    deviation = np.std(bare.intensity - sphere(Q, 50), ddof=1) / np.sqrt(Q.size)
    assert (
        result["background"].uncertainty == pytest.approx(deviation, rel=1e-4) and "no uncertainties" in result.notes[0]
    )


def test_the_global_search_takes_one_launch_for_each_generation(device, random):
    q = np.linspace(0.02, 0.2, 150)
    clean = sphere(q, 333)
    data = ks.scattering.Data(q, clean + random.normal(0, 0.01, q.size), 0.01 + 0.01 * clean)
    arguments = model("sphere", device), data, {"radius": 60}, {"radius": (20, 500), "scale": (0.1, 10)}
    assert ks.scattering.fit(*arguments).reduced_chi_squared > 10
    result = ks.scattering.fit(*arguments, method="global")
    assert result["radius"].value == pytest.approx(333, abs=0.1)
    assert figures(ks.scattering.fit(*arguments, method="global")).tolist() == figures(result).tolist()

    steps = []
    with ks.Profiler() as profiler:
        stopped = ks.scattering.fit(*arguments, method="global", progress=lambda at: steps.append(at) or at.step < 7)
    # Besides: the first population, the uncertainties and the curve.
    assert {row.label: row.calls for row in profiler.rows()}["sphere"] == 7 + 3
    assert [at.evaluations for at in steps] == [64 * (i + 2) for i in range(7)]
    assert not stopped.converged and stopped.reduced_chi_squared == steps[-1].reduced_chi_squared


def test_the_global_search_needs_no_start_for_the_scale(random):
    q = np.linspace(0.01, 0.2, 150)
    clean = 0.003 * sphere(q, 170) + 0.001
    data = ks.scattering.Data(q, clean * random.normal(1, 0.02, q.size), 0.02 * clean)
    for seed in range(3):
        result = ks.scattering.fit(model("sphere"), data, {}, ["radius", "scale"], method="global", seed=seed)
        np.testing.assert_allclose(figures(result)[0], [170, 0.003], rtol=0.01)


def test_an_image(device, random, tmp_path):
    q = np.meshgrid(*[np.linspace(-0.1, 0.1, 20)] * 2)
    truth = {"radius": 25, "length": 90, "theta": 70, "phi": 20, "phi_pd": 10, "phi_pd_n": 5}
    clean = model("cylinder", device).intensity(q, truth, dqxy=(0.003, 0.002), dtype="float64")
    data = ks.scattering.Data(q, clean * random.normal(1, 0.02, clean.shape), 0.02 * clean, dqxy=(0.003, 0.002))
    free = ["radius", "length", "phi", "phi_pd"]
    result = ks.scattering.fit(
        model("cylinder", device), data, truth | {name: 1.1 * truth[name] for name in free}, free
    )
    assert np.all(abs(figures(result)[0] - [truth[name] for name in free]) < 4 * figures(result)[1])
    result.save(tmp_path / "image.csv")
    assert (
        np.loadtxt(tmp_path / "image.csv", delimiter=",", skiprows=1)[:, 4].tolist()
        == result.curves[0].intensity.tolist()
    )
    assert {"data", "model", "residuals"} <= set(ElementTree.fromstring(result.plot()).itertext())
    assert "<run> 7" in ElementTree.fromstring(result.plot(title="<run> 7")).itertext()
    with pytest.raises(ks.ArgumentError, match="'y' was not fitted; the result has " + ", ".join(result.free)):
        result["y"]


def test_a_series_goes_on_after_a_failure(random):
    radii = [30, 36, 44, 53]
    data = [measured(random, radius) for radius in radii]
    data.insert(2, ks.scattering.Data(Q, Q * np.nan))
    starts = {}
    for chained in (False, True):
        results = ks.scattering.fit_series(
            model("sphere"), data, {"radius": 30, "scale": 0.02, "background": 0.1}, ["radius"], chained=chained
        )
        assert "no point" in results.pop(2).error
        np.testing.assert_allclose([each["radius"].value for each in results], radii, rtol=0.01)
        halted = ks.scattering.fit_series(model("sphere"), data[:2], {}, ["radius"], chained=chained, max_iterations=1)
        starts[chained] = halted[1]["radius"].value
    assert starts[False] != starts[True]


@pytest.mark.parametrize(
    ("values", "free", "options", "message"),
    [
        ({}, [], {}, "0 parameters are free"),
        ({}, ["radios"], {}, "no parameter 'radios'"),
        ({}, ["radius[1]"], {}, "number of a data set"),
        ({}, ["radius_pd"], {}, "radius_pd_n is below 2"),
        ({}, ["radius_pd_n"], {}, "cannot be free"),
        ({"radius": 5}, {"radius": (10, 20)}, {}, "radius starts at 5, outside"),
        ({}, {"radius": (-20, -10)}, {}, "leave no room"),
        ({"scale": -1}, ["radius"], {}, "at the start of the fit: scale is -1"),
        ({"scale": -1}, ["radius"], {"method": "global"}, "scale is -1"),
        ({}, ["radius"], {"ties": {"radius": "3"}}, "both free and tied"),
        ({}, ["radius"], {"ties": {"sld": "scale", "scale": "sld"}}, "depends on itself"),
        ({}, ["radius"], {"ties": {"sld": "open(radius)"}}, "the tie of sld"),
        ({}, ["radius"], {"separate": ["scale"]}, "not free"),
        ({}, ["radius"], {"q_range": (1, 2)}, "no point"),
        ({}, ["radius", "scale"], {"q_range": (0, 0.0051)}, "1 points cannot determine 2"),
        ({}, ["radius"], {"method": "de"}, "method"),
        ({}, ["radius"], {"bounds": {}}, "no option 'bounds'"),
    ],
)
def test_a_wrong_fit_is_refused(values, free, options, message, random):
    with pytest.raises(ks.ArgumentError, match=message):
        ks.scattering.fit(model("sphere"), measured(random), values, free, **options)


def test_an_exception_in_progress_ends_the_fit(random):
    with pytest.raises(ZeroDivisionError):
        ks.scattering.fit(model("sphere"), measured(random), {}, ["radius"], progress=lambda _: 1 / 0)


@pytest.mark.parametrize(
    ("name", "truth", "start"),
    [
        ("fuzzy_sphere", {"fuzziness": 10, "radius": 60}, {"fuzziness": 0, "radius": 58}),
        ("cylinder", {"theta": 70, "radius": 20}, {"theta": 90, "radius": 22}),
        ("cylinder", {"theta": 10, "phi": 20}, {"theta": 0, "phi": 0}),
        ("cylinder", {"theta": 70, "radius": 20}, {"theta": 425, "radius": 22}),
        ("cylinder", {"phi_pd": 15, "radius": 20}, {"phi_pd": 0, "radius": 20}),
        ("sphere", {"sld_M0": 2, "radius": 50}, {"sld_M0": 0, "radius": 50}),
        ("sphere", {"scale": 1e10, "background": 1e7, "radius": 50}, {"scale": 1, "background": 0, "radius": 48}),
        ("sphere", {"scale": 1e-12, "background": 1e-15, "radius": 50}, {"scale": 1, "background": 1e-3, "radius": 48}),
    ],
)
def test_starts_with_no_slope_or_of_another_magnitude(name, truth, start):
    q = np.meshgrid(*[np.linspace(-0.03, 0.03, 12)] * 2) if name == "cylinder" or "sld_M0" in truth else Q
    fixed = {"length": 150, "phi_pd_n": 9} if name == "cylinder" else {"up_frac_i": 0.5, "up_frac_f": 0.5}
    clean = model(name).intensity(q, fixed | truth, dtype="float64")
    result = ks.scattering.fit(model(name), ks.scattering.Data(q, clean, 0.01 * clean), fixed | start, list(truth))
    assert result.converged and result.chi_squared < 1e-6
    # Up to the symmetries of the model.
    assert all(
        min(abs(x), 180 - abs(x)) == pytest.approx(y, rel=1e-3) or x == pytest.approx(y, rel=1e-3)
        for x, y in zip(figures(result)[0], truth.values(), strict=True)
    )


def test_a_fit_against_the_end_of_a_model_does_not_claim_a_minimum():
    q, sticky = np.geomspace(0.004, 0.3, 80), model("sphere@stickyhardsphere")
    clean = sticky.intensity(q, {"stickiness": 0.1, "volfraction": 0.3}, dtype="float64")
    for stickiness in (0.2, 0.3, 0.5):
        start = {"stickiness": stickiness, "volfraction": 0.02}
        result = ks.scattering.fit(sticky, ks.scattering.Data(q, clean, 0.01 * clean), start, [*start, "radius"])
        assert result.converged == (result.chi_squared < 1e-6) == (result.notes == [])


def test_clashes_and_doubts_are_told(random):
    data = measured(random)
    for free, ties in ((["background"], {}), (["radius"], {"background": "scale"})):
        with pytest.raises(ks.ArgumentError, match=r"background\[1\] is given a value of its own"):
            ks.scattering.fit(model("sphere"), [data, data], {"background[1]": 0}, free, ties=ties)
    with pytest.raises(ks.ArgumentError, match="unless radius_effective_mode is 0"):
        ks.scattering.fit(model("sphere@hardsphere"), data, {}, ["radius_effective"])
    with pytest.warns(ks.KernsmithWarning, match="unless radius_effective_mode is 0"):
        model("sphere@hardsphere").intensity(Q, {"radius_effective": 100})

    coarse = ks.scattering.Data(Q[::12], data.intensity[::12], data.uncertainty[::12] / 10, dq=0.01)
    for accuracy, count in (("low", 1), ("converged", 0)):
        notes = ks.scattering.fit(model("sphere"), coarse, {}, ["scale"], accuracy=accuracy).notes
        assert sum("off the true integral" in each for each in notes) == count
    masked = ks.scattering.Data(Q, np.ma.masked_array(data.intensity, Q > 0.05), data.uncertainty)
    result = ks.scattering.fit(model("sphere"), masked, {}, ["radius"], method="global", max_generations=2)
    assert len(result.curves[0].residuals) == sum(Q <= 0.05) and "radius from 5 to 500" in result.notes[1]
