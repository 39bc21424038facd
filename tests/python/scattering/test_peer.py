"""Against an installed sasmodels: its tables, its rules, and its C models as plug-ins."""

import pickle

import numpy as np
import pytest
from formulas import Q, ks, model, sasmodels, spread

FEW = np.geomspace(2e-3, 0.1, 5)
IMAGE = FEW * np.cos(np.arange(5) + 0.3), FEW * np.sin(np.arange(5) + 0.3)
# Between them: lists, choices, tables of 80 KB, nested integrals, Iqxy, hollow shapes and conditions.
VARIED = "capped_cylinder onion rpa micromagnetic_FF_3D hollow_rectangular_prism hayter_msa".split()


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    return sasmodels(tmp_path_factory.getbasetemp())[0]


@pytest.fixture(scope="module")
def peer(core, tmp_path_factory):
    direct = sasmodels(tmp_path_factory.getbasetemp())[1]

    def intensity(name, q, values):
        kernel = core.load_model(str(name), dtype="double", platform="dll").make_kernel(list(np.atleast_2d(q)))
        return direct.call_kernel(kernel, values)

    return intensity


def test_names_units_defaults_and_limits(core):
    names = ks.scattering.models()
    assert len(names) == 27
    mixed = "sphere@hardsphere vesicle@hayter_msa fractal@squarewell sphere*dab+guinier+dab*cylinder@hardsphere"
    for name in [*names, *mixed.split()]:
        ours = model(name).parameters
        theirs = {each.name: each for each in core.load_model_info(name).parameters.call_parameters}
        # sasmodels has no magnetism in the models that it wrote in Python.
        assert set(ours) == set(theirs) or name == "teubner_strey", name
        plain = [key for key in ours if ours[key].role != "magnetic"]
        assert plain == list(theirs)[: len(plain)], name
        for key, each in theirs.items():
            expected = each.default, tuple(each.limits), each.units.replace("None", ""), each.polydisperse
            own = ours[key]
            assert (own.value, own.bounds, own.unit, own.role in ("size", "angle")) == expected, (name, key)


def test_charged_spheres_over_their_whole_range(peer, device, random):
    batch = [
        {
            "radius_effective": random.uniform(10, 200),
            "volfraction": 10 ** random.uniform(-2.5, -0.4),
            "charge": 10 ** random.uniform(0, 2.2),
            "concentration_salt": random.choice([0, 1e-3, 0.02]),
        }
        for _ in range(60)
    ]
    ours = model("hayter_msa", device).intensity(Q, batch, dtype="float64")
    errors = [np.max(abs(row / peer("hayter_msa", Q, values) - 1)) for row, values in zip(ours, batch, strict=True)]
    assert np.median(errors) < 1e-5 and max(errors) < 2e-3


def test_magnetism_in_a_sum(peer, device):
    values = {"A_sld_M0": 2, "A_sld_mtheta": 50, "A_sld_solvent_M0": 1, "up_frac_i": 0.2, "up_frac_f": 0.9, "up_phi": 9}
    name = "sphere+cylinder+dab"
    np.testing.assert_allclose(
        model(name, device).intensity(IMAGE, values, dtype="d"), peer(name, IMAGE, values), 1e-10
    )


def test_smearing_on_random_points(core, random):
    from sasmodels.resolution import Pinhole1D, Slit1D

    def sharp(q, **resolution):
        return model("sphere").intensity(q, {"background": 0}, dtype="float64", **resolution)

    for count in (1, 2, 3, 10, 40, 40, 40):
        q = random.uniform(0.001, 0.2, count)
        q[-1] = q[0] if count == 10 else q[-1]
        dq, length, width = random.uniform(0, 0.01, count), random.uniform(0.01, 0.2), random.uniform(0, 0.004)
        for rule, own in (
            (Pinhole1D(q, dq), {"dq": dq}),
            (Slit1D(q, q_length=length), {"slit": (length, 0)}),
            (Slit1D(q, q_length=length, q_width=width), {"slit": (length, width)}),
        ):
            np.testing.assert_allclose(sharp(q, **own), rule.apply(sharp(rule.q_calc)), rtol=1e-9)


def plug_in_error(name, peer, device):
    own = ks.scattering.Model(ks.scattering._plugins.installed_models() / f"{name}.py", device=device)
    sizes = [key for key, each in own.parameters.items() if each.role == "size"]
    values = spread(0.05, 3)(sizes[0]) if sizes else {}
    errors = [own.intensity(FEW, values, dtype="float64") / peer(name, FEW, values)]
    if "theta" in own.parameters or "magnetic" in name:
        values |= {"theta": 40} | spread(5, 3)("theta") if "theta" in own.parameters else {}
        errors.append(own.intensity(IMAGE, values, dtype="float64") / peer(name, IMAGE, values))
    return np.max(abs(np.array(errors) - 1))


@pytest.mark.parametrize("half", [0, 1])
def test_its_c_models_run_as_plug_ins(core, peer, device_info, half):
    names = core.list_models("c")
    assert len(names) >= 60
    # A CPU's OpenCL compiles slowly.
    names = VARIED if device_info["id"] != "cpu" and not device_info["is_gpu"] else names
    errors = {name: plug_in_error(name, peer, device_info["id"]) for name in names[half::2]}
    # A few cancel to 7 digits in themselves.
    assert {name: error for name, error in errors.items() if not error < 1e-6} == {}
    assert np.median(list(errors.values())) < 1e-11


PLUG_IN = '''
from numpy import inf
name = "own"
title = "Text */ stays \\\\\\n text"
parameters = [
    ["sld", "1e-6/Ang^2", 2, [-inf, inf], "", "Scattering length density\\\\"],
    ["radius", "Ang", 30, [0, inf], "volume", ""],
    ["volume", "", 2, [0, inf], "", "A name that a model file reserves"],
]
source = ["lib/sas_3j1x_x.c", "helper.c"]
valid = "radius > 25"
form_volume = "return M_4PI_3 * cube(radius);"
Iq = """return 1e-4 * volume * square(sld * form_volume(radius) * intensity(q * radius));"""
'''


def test_a_users_plug_in(peer, device, tmp_path):
    (tmp_path / "helper.c").write_text("static double intensity(double x) { return sas_3j1x_x(x); }")
    (path := tmp_path / "own.py").write_text(PLUG_IN)
    values = spread(0.1, 9)("radius") | {"volume": 3}
    expected = peer(f"{path}@hardsphere", Q, values)
    stored = pickle.dumps(ks.scattering.Model(f"{path}@hardsphere", device=device))
    path.unlink()
    for dtype, rtol in (("float64", 1e-7), ("float32", 1e-4)):
        np.testing.assert_allclose(pickle.loads(stored).intensity(Q, values, dtype=dtype), expected, rtol=rtol)
    with pytest.raises(ks.ArgumentError, match=r"radius = 20.*it needs radius > 25"):
        pickle.loads(stored).intensity(Q, {"radius": 20})


def test_what_is_no_c_plug_in_is_refused(core, tmp_path):
    assert "radius_bell" in model("barbell").parameters
    with pytest.raises(ks.ArgumentError, match="plain Python"):
        model("porod")
    for text, error, message in (
        (PLUG_IN, ks.FileError, "its source 'helper.c' is not in"),
        ("1 / 0", ks.ArgumentError, "raised ZeroDivisionError"),
        ("parameters = [['a b;', '', 1]]", ks.ArgumentError, "a row of its parameters"),
        ("parameters = []", ks.ArgumentError, "defines no Iq"),
    ):
        (tmp_path / "own.py").write_text(text)
        with pytest.raises(error, match=message):
            ks.scattering.Model(tmp_path / "own.py")
