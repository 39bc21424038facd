"""The public reference cases, which sasmodels produced."""

import json

import numpy as np
import pytest
from formulas import model


@pytest.fixture(scope="module")
def reference(data_dir):
    return json.loads((data_dir / "scattering/reference.json").read_text())


def error_of(case, device, dtype):
    result = model(case["model"], device).intensity(
        (case["qx"], case["qy"]) if "qx" in case else case["q"],
        case["parameters"],
        cutoff=case["cutoff"],
        dtype=dtype,
        dq=case.get("dq"),
        slit=(case["slit"]["length"], case["slit"]["width"]) if "slit" in case else None,
        dqxy=(case["dqx"], case["dqy"]) if "dqx" in case else None,
        accuracy=case.get("accuracy"),
    )
    assert result.dtype == dtype
    target = np.array(case.get("converged", case["intensity"]))
    return np.max(abs(result - target) / (abs(target) + 1e-300))


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.sampled(dtype=["float32"])
def test_every_case_meets_its_tolerance(reference, device, dtype):
    errors = {case["name"]: (error_of(case, device, dtype), case["rtol"]) for case in reference["cases"]}
    assert len(errors) == 115
    least = 1e-4 if dtype == "float32" else 0
    assert {name: error for name, (error, rtol) in errors.items() if not error <= max(rtol, least)} == {}
    assert np.median([error for error, _ in errors.values()]) < (3e-6 if dtype == "float32" else 1e-12)


def test_distributions(reference):
    for each in reference["distributions"]:
        name = each["parameter"]
        values = {name: each["value"]} | {f"{name}_{key}": each[key] for key in ("pd", "pd_n", "pd_nsigma", "pd_type")}
        points, weights = model("cylinder").distribution(name, values)
        np.testing.assert_allclose(points, each["points"], rtol=1e-13, atol=1e-12)
        np.testing.assert_allclose(weights, each["weights"], rtol=1e-11)


def test_effective_radii_and_volumes(reference, device):
    cases = {case["name"]: case for case in reference["cases"]}
    for each in reference["effective_radii"]:
        case = cases[each["case"]]
        radii = model(case["model"], device).averages(case["parameters"]).effective_radii
        np.testing.assert_allclose(radii, each["by_mode"], rtol=1e-12, err_msg=case["name"])
    for case in (case for case in cases.values() if "derived" in case and "qx" not in case):
        means = model(case["model"], device).averages(case["parameters"])
        assert means.wall_volume == pytest.approx(case["derived"]["shell_volume"], rel=1e-12)
        assert means.volume / means.wall_volume == pytest.approx(case["derived"]["volume_ratio"], rel=1e-12)
