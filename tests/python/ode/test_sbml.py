import os

import numpy as np
import pytest
from sbml_text import compartment, document, element, event, math, parameter, reaction, rule, species

import kernsmith as ks


def cases(data_dir):
    """The model, settings and results of each."""
    for settings in sorted((data_dir / "sbml").glob("*/*-settings.txt")):
        stem = str(settings).removesuffix("-settings.txt")
        model = f"{stem}.xml" if os.path.exists(f"{stem}.xml") else f"{stem}-sbml-l3v2.xml"
        pairs = (line.split(":") for line in settings.read_text().splitlines() if ":" in line)
        yield model, {key: value.replace(",", " ").split() for key, value in pairs}, f"{stem}-results.csv"


@pytest.mark.parametrize("share", range(2))
def test_the_suites_cases(data_dir, device_info, share):
    every = list(cases(data_dir))
    assert len(every) > 40
    # An OpenCL driver for CPUs takes two seconds for each.
    is_slow = device_info["id"].startswith("opencl") and not device_info["is_gpu"]
    for model, settings, results in every[share :: 14 if is_slow and not os.environ.get("KERNSMITH_TEST_LARGE") else 2]:
        select = [f"[{name}]" if name in settings.get("concentration", []) else name for name in settings["variables"]]
        start, duration, steps, absolute, relative = (
            float(settings[key][0]) for key in ("start", "duration", "steps", "absolute", "relative")
        )
        times = np.linspace(start, start + duration, int(steps) + 1)
        result = ks.ode.load(model).simulate(times=times, select=select, rtol=1e-9, device=device_info["id"])
        expected = np.loadtxt(results, delimiter=",", skiprows=1)[:, 1:]
        np.testing.assert_allclose(np.asarray(result)[0], expected, rtol=relative, atol=absolute, err_msg=model)


def simulate(parts, select, device, times=(0, 1, 2), **more):
    return np.asarray(ks.ode.Model(document(*parts)).simulate(times=times, select=select, device=device, **more))


def test_amounts_concentrations_and_a_volume_that_changes(device):
    parts = [
        compartment("c", 2, constant=False),
        species("A", initialConcentration=3),
        species("B", initialAmount=3, hasOnlySubstanceUnits=True),
        species("Held", initialConcentration=5, boundaryCondition=True),
        parameter("k", 100, constant=True),
        parameter("seen"),
        element("functionDefinition", math("lambda k, x: k * x"), id="_law"),
        rule("rate", "c", "1"),
        rule("assignment", "seen", "A + B"),
        reaction("r", {"A": 1, "Held": 1}, {"B": 2}, "c * _law(k, A)", local={"k": 0.5}),
    ]
    t = np.array([0.0, 1, 2])
    values = simulate(parts, "A [A] B [B] Held [Held] seen r", device, grid={"r.k": [0.5, 2]}, rtol=1e-9)
    for own, k in zip(values, [0.5, 2], strict=True):
        a, volume = 6 * np.exp(-k * t), 2 + t
        b = 3 + 2 * (6 - a)
        expected = [a, a / volume, b, b / volume, 10 + 0 * t, 10 / volume, a / volume + b, k * a]
        np.testing.assert_allclose(own.T, expected, rtol=1e-7)


def test_the_order_and_the_moment_of_events(device):
    names = "order early late lost kept at_start not_at_start chained".split()
    parts = [
        *(parameter(name, 0) for name in names),
        event("time >= 1", {"order": "10 * order + 1"}, priority="1", early=False),
        event("time >= 1", {"order": "10 * order + 2"}, priority="5", early=False),
        event("time >= 1", {"early": "order + 7"}, priority="0"),
        event("time >= 1", {"late": "order + 7"}, priority="0", early=False),
        event("time >= 1 and order < 1", {"lost": "1"}, priority="0", persistent=False),
        event("time >= 1 and order < 1", {"kept": "1"}, priority="0"),
        event("time >= 0", {"at_start": "1"}, initially=False),
        event("time >= 0", {"not_at_start": "1"}),
        event("late > 0", {"chained": "time"}),
    ]
    before, at, after = simulate(parts, names, device)[0].tolist()
    assert before == [0, 0, 0, 0, 0, 1, 0, 0]
    assert at == after == [21, 7, 28, 0, 1, 1, 0, 1]


def test_events_that_tie_take_turns_by_chance():
    parts = [parameter("last", 0), *(event("time >= 1", {"last": n}, priority="1") for n in "12")]
    last = simulate(parts, "last", "cpu", repeats=400)[:, -1, 0]
    assert set(last) == {1, 2}
    assert 160 < np.sum(last == 1) < 240


def test_setting_a_value_goes_through_initial_assignments():
    parts = [
        compartment("c", 1),
        species("A", initialConcentration=1),
        species("B"),
        element("initialAssignment", math("2 * A"), symbol="B"),
    ]
    assert simulate(parts, "A B [B]", "cpu", values={"c": 4, "[A]": 3})[0, 0].tolist() == [12, 24, 6]


def test_a_broken_constraint_ends_only_its_run():
    parts = [parameter("x", 0), parameter("v", 1), rule("rate", "x", "v"), element("constraint", math("x < 1.5"))]
    with pytest.warns(ks.KernsmithWarning, match="1 of 2 runs failed: 1 with constraint_broken"):
        values = simulate(parts, "x", "cpu", grid={"v": [0.5, 1]})
    np.testing.assert_allclose(values[:, :, 0], [[0, 0.5, 1], [0, 1, np.nan]])


X = [compartment("c", 1), species("A", initialAmount=1), parameter("x", 1)]
COMP = 'xmlns:comp="http://www.sbml.org/sbml/level3/version1/comp/version1" comp:required="true"'


@pytest.mark.parametrize(
    ("text", "word"),
    [
        (document(*X, rule("rate", "x", "delay(x, 1)")), "delay"),
        (document(*X, event("time > 1", {"x": "2"}, extra=element("delay", math("1")))), "delay"),
        (document(*X, element("algebraicRule", math("x - 1"))), "algebraic"),
        (document(*X, reaction("r", {"A": 1}, {}, "A", fast=True), version=1), "fast"),
        (document(*X, more=COMP), "comp"),
    ],
)
def test_what_is_not_simulated_is_refused_by_name(text, word):
    with pytest.raises(ks.UnsupportedError, match=word):
        ks.ode.Model(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (document(*X)[:-30], "not valid SBML"),
        ("<html></html>", "not valid SBML"),
        (document(*X, rule("rate", "x", "y")), "y"),
        (document(*X, parameter("y"), rule("assignment", "x", "y"), rule("assignment", "y", "x")), "circle"),
        (
            document(*X, element("functionDefinition", math("lambda a: _f(a)"), id="_f"), rule("rate", "x", "_f(1)")),
            "_f",
        ),
        ("<sbml>" + "<a>" * 100_000, "deep|not valid"),
    ],
    ids=range(6),
)
def test_mistakes_are_named(text, words):
    with pytest.raises(ks.ArgumentError, match=words):
        ks.ode.Model(text)
