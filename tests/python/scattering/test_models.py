"""The models against plain NumPy, their limits, and what they refuse."""

import json
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import formulas
import numpy as np
import pytest
from formulas import Q, gaussian, ks, mesh_mean, model, octant, spread
from scipy import constants, fft, special
from scipy.spatial.transform import Rotation

SHAPES = {
    "hollow_cylinder": (formulas.tube, ["radius", "thickness", "length"], ["theta", "phi"]),
    "parallelepiped": (formulas.box, ["length_a", "length_b", "length_c"], ["theta", "phi", "psi"]),
    "triaxial_ellipsoid": (
        formulas.egg,
        ["radius_equat_minor", "radius_equat_major", "radius_polar"],
        ["theta", "phi", "psi"],
    ),
}
PLAIN = {"sld": 1, "sld_solvent": 0, "background": 0}
EVALUATE = """if True:
    import json, sys, numpy, kernsmith as ks
    for name, q, values, cutoff in json.load(open("cases.json")):
        model = ks.scattering.Model(name, device=sys.argv[1])
        print(model.intensity(q, [values] * 2, cutoff=cutoff, dtype="float64")[1].tolist())
"""


def random_case(name, random, is_2d):
    shape, names, angles = SHAPES[name]
    values, sizes = dict(PLAIN), {}
    for size in names:
        center, width, count = random.uniform(10, 70), random.uniform(0.02, 0.3), int(random.choice([1, 3, 4, 7]))
        values |= {size: center} | spread(width, count)(size)
        sizes[size] = gaussian(center, width * center, count)
    cutoff = random.choice([0, 1e-4, 2e-3]) / (20 if is_2d else 1)
    if not is_2d:
        return (name, Q[:19:3].tolist(), values, cutoff), mesh_mean(shape, octant(Q[:19:3]), sizes, cutoff)
    q = np.append(random.uniform(-0.1, 0.1, (37, 2)), np.zeros((37, 1)), axis=1)
    jitter = {"psi": [(0, 1)]}
    for angle in angles:
        width, count = random.uniform(1, 40), int(random.choice([1, 3]))
        values |= {angle: random.uniform(-180, 180)} | spread(width, count)(angle)
        jitter[angle] = gaussian(0, width, count)
    view = Rotation.from_euler("ZYZ", [values["phi"], values["theta"], values.get("psi", 0)], degrees=True)
    directions = []
    for theta, first in jitter["theta"]:
        for phi, second in jitter["phi"]:
            for psi, third in jitter["psi"]:
                turned = (view * Rotation.from_euler("XYZ", [phi, theta, psi], degrees=True)).inv().apply(q)
                directions.append((*turned.T[:, :, None], [1], first * second * third * abs(np.cos(np.radians(theta)))))
    return (name, q.T[:2].tolist(), values, cutoff), mesh_mean(shape, directions, sizes, cutoff)


def test_random_meshes_with_cutoffs_give_what_loops_give(form, python, random):
    cases = [random_case(name, random, is_2d) for name in SHAPES for is_2d in (False, True) for _ in range(3)]
    python.write("cases.json", json.dumps([case for case, _ in cases]))
    python.write("evaluate.py", EVALUATE)
    python.env["KERNSMITH_TEST_GPU_FORMS"] = form[1]
    lines = python.run(f"python3 evaluate.py {form[0]}").stdout.splitlines()
    for (case, expected), line in zip(cases, lines, strict=True):
        np.testing.assert_allclose(json.loads(line), expected, rtol=1e-10, err_msg=str(case))


@pytest.mark.parametrize(("dtype", "unit"), [("float32", 6e-8), ("float64", 1.1e-16)])
def test_the_functions_are_accurate(device, dtype, unit, random):
    source = """// scattering model: 1
// parameter: which - 0 0 4 count

real intensity(Parameters p, real x) {
  return p.which == 0 ? sine(x) : p.which == 1 ? cosine(x) : p.which == 2 ? sinc(x) : p.which == 3 ? ball_factor(x)
                                                                                                   : disc_factor(x);
}"""
    x = np.concatenate([random.uniform(0, 12, 3000), np.geomspace(1e-12, 1e5, 3000)]).astype(dtype).astype(float)
    own = ks.scattering.Model("own", device=device, sources={"own": source})
    results = own.intensity(x, [{"which": i, "background": 0} for i in range(5)], dtype=dtype)
    expected = [np.sin(x), np.cos(x), formulas.sinc(x), special.hyp0f1(2.5, -x * x / 4), 2 * special.jv(1, x) / x]
    # Against each function's envelope. Where an argument is rounded on the way, its error counts too.
    envelopes = [1, 1, 1, 3 / (1 + x / 3), 3 / np.sqrt(1 + x)]
    for result, exact, envelope in zip(results, expected, envelopes, strict=True):
        assert np.max(abs(result - exact) / envelope) < (6 if dtype == "float32" else 40) * unit


def test_large_particles_are_integrated_fully(device):
    q = np.array([1e-4, 0.01, 0.3, 1.0])
    x = q * 2e5
    needle = 1e-4 * np.pi * 1e-8 * 2e5 * (2 * special.sici(x)[0] / x - formulas.sinc(x / 2) ** 2)
    values = PLAIN | {"radius": 1e-4, "length": 2e5}
    np.testing.assert_allclose(model("cylinder", device).intensity(q, values, dtype="float64"), needle, rtol=1e-8)
    np.testing.assert_allclose(model("cylinder", device).intensity(q, values), needle, rtol=1e-4)
    spheroid = model("ellipsoid", device).intensity(Q, {"radius_polar": 1000, "radius_equatorial": 20}, dtype="float64")
    for radii in ((20, 20, 1000), (20, 1000, 20), (1000, 20, 20)):
        values = dict(zip(SHAPES["triaxial_ellipsoid"][1], radii, strict=True))
        result = model("triaxial_ellipsoid", device).intensity(Q, values, dtype="float64")
        np.testing.assert_allclose(result, spheroid, rtol=1e-10)


def test_a_large_mesh_keeps_its_digits_in_float32(device):
    values = {"n": 3} | spread(0.1, 40)("radius")
    for shell in ("thickness1", "thickness2", "thickness3"):
        values |= spread(0.2, 25)(shell)
    single, double = (model("core_multi_shell", device).intensity(Q, values, dtype=each) for each in ("f", "d"))
    np.testing.assert_allclose(single, double, rtol=3e-5)


def test_long_work_is_cut_into_short_launches(device_info):
    if not device_info["is_gpu"]:
        pytest.skip("only a GPU's launches are cut")
    own, q = model("core_shell_sphere", device_info["id"]), np.linspace(0.001, 0.3, 8000)
    values = spread(0.1, 2000)("radius") | spread(0.1, 2000)("thickness")
    with ks.Profiler() as profiler:
        whole = own.intensity(q, values)
    assert {row.label: row.calls for row in profiler.rows()}["core_shell_sphere"] > 2
    np.testing.assert_allclose(whole[::199], own.intensity(q[::199], values, dtype="float64"), rtol=3e-5)


def test_limits_where_formulas_cancel(device):
    def at(name, q, **values):
        return model(name, device).intensity(q, values | {"background": 0}, dtype="float64")

    assert at("hardsphere", 0, volfraction=0.3) == pytest.approx(0.7**4 / 1.6**2, rel=1e-13)
    for name in ("squarewell", "stickyhardsphere", "hayter_msa", "fractal", "poly_gauss_coil", "mono_gauss_coil"):
        np.testing.assert_allclose(at(name, [0, 1e-12]), at(name, 1e-8), rtol=1e-9)
    for name in ("hardsphere", "squarewell", "stickyhardsphere", "hayter_msa"):
        np.testing.assert_allclose(at(name, Q, volfraction=0), 1, rtol=1e-12)
    np.testing.assert_allclose(
        at("hayter_msa", Q, charge=1e-6), at("hardsphere", Q, radius_effective=20.75, volfraction=0.0192), rtol=1e-6
    )
    np.testing.assert_allclose(at("fractal", Q, fractal_dim=1), at("fractal", Q, fractal_dim=1 + 1e-9), rtol=1e-7)
    np.testing.assert_allclose(at("poly_gauss_coil", Q, polydispersity=1), at("mono_gauss_coil", Q), rtol=1e-12)
    assert at("lamellar", 0) == at("power_law", 0) == np.inf
    assert not at("sphere", Q, radius=0).any() and not at("cylinder", Q, length=0).any()
    equal = dict.fromkeys(SHAPES["triaxial_ellipsoid"][1], 30)
    np.testing.assert_allclose(model("triaxial_ellipsoid", device).averages(equal).effective_radii, 30, rtol=1e-14)
    # A factor that is zero at one q makes the product zero there, and only there.
    product = at("power_law*dab", [0, 0.1], A_power=-2)
    np.testing.assert_allclose(product, [0, 0.01 * 50**3 / 26**2], rtol=1e-13)


@pytest.mark.parametrize(
    ("radius", "fraction", "charge", "salt", "permittivity"),
    [(34.2, 0.273, 1.64, 0, 78), (7.61, 0.414, 79.6, 0.231, 78), (7.82, 0.0895, 60, 0, 2), (784, 0.05, 90, 1e-3, 78)],
)
def test_charged_spheres_obey_their_closure(radius, fraction, charge, salt, permittivity):
    """Within a core of at least the diameter there are no neighbors, and beyond it c(r) is minus the potential."""
    step, count = 1 / 2000, 2**17 - 1
    r = step * np.arange(1, count + 1)
    k = r * np.pi / (step * step * (count + 1))
    values = {"radius_effective": radius, "volfraction": fraction, "charge": charge, "temperature": 300}
    values |= {"concentration_salt": salt, "dielectconst": permittivity}
    s = model("hayter_msa").intensity(k / (2 * radius), values, dtype="float64")

    def in_space(transform):
        smoothed = transform * np.exp(-((6 * k / k[-1]) ** 2))
        return fft.dst(k * smoothed, 1) * k[0] / (4 * np.pi**2 * r * 6 * fraction / np.pi)

    bjerrum = 1e10 * constants.e**2 / (4 * np.pi * constants.epsilon_0 * permittivity * constants.k * 300)
    ions = charge * fraction / (4 / 3 * np.pi * radius**3) + 2 * 6.022e-4 * salt
    z = 2 * radius * np.sqrt(4 * np.pi * bjerrum * ions)
    potential = (charge / (1 + z / 2)) ** 2 * bjerrum / (2 * radius) * np.exp(-z * (r - 1)) / r
    pairs, direct = 1 + in_space(s - 1), in_space(1 - 1 / s)
    core = r[np.argmax((pairs > 0.02) & (r > 0.1))]
    inside, outside = (r > 0.1) & (r < core - 0.02), (r > core + 0.02) & (r < 8)
    assert core > 0.99 and np.max(abs(pairs[inside])) < 1e-5
    np.testing.assert_allclose(-direct[outside], potential[outside], rtol=5e-3, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "values", "options", "message"),
    [
        ("sphere", {"radius": -1}, {}, "radius is -1; expected at least 0"),
        ("sphere", {"radius": np.nan}, {}, "radius is nan"),
        ("sphere", {"radius": "big"}, {}, "radius must be a number"),
        ("sphere", {"radios": 1}, {}, "no parameter 'radios'; the model has scale, background, sld, sld_solvent, rad"),
        ("sphere", {"sld_pd": 0.1}, {}, "sld cannot have a distribution"),
        ("sphere", spread(-0.1, 5)("radius"), {}, "radius_pd is -0.1"),
        ("sphere", spread(0.1, 2.5)("radius"), {}, "radius_pd_n is 2.5; expected a whole number"),
        ("sphere", spread(0.1, 5, type="gauss")("radius"), {}, "radius_pd_type is 'gauss'; expected one of gaussian"),
        ("sphere", spread(0.1, 2, type="rectangle")("radius"), {}, "no point of the distribution of radius"),
        ("sphere", spread(0.1, 35)("radius"), {"cutoff": 0.5}, "cutoff of 0.5 leaves no point of the mesh of radius"),
        ("sphere", {"radius": 1e12}, {"q": 1e-13}, "with radius = 1e.12; float64 has more range"),
        ("sphere", {}, {"cutoff": -1}, "cutoff is -1"),
        ("sphere", {}, {"dtype": "int32"}, "dtype is int32"),
        ("sphere", {}, {"accuracy": "best"}, "best"),
        ("sphere", {}, {"q": [0.1, -0.1, 0.2]}, r"q\[1\] is -0.1"),
        ("sphere", {}, {"q": (Q, Q[1:])}, "qx has the shape"),
        ("sphere", {}, {"dq": Q[1:]}, "dq has the shape"),
        ("sphere", {}, {"dq": 0.01, "slit": (0.1, 0)}, "dq or a slit"),
        ("sphere", {}, {"slit": (0, 0.1)}, "a width and no length"),
        ("sphere", {}, {"dqxy": (0.1, 0.1)}, "dqxy is for 2-D"),
        ("sphere", [{}, {"scale": -1}], {}, "set 1: scale is -1"),
        ("cylinder", {"length": 1e9}, {}, "radius, length give a diameter of 1e.09"),
        ("cylinder", spread(5, 5, type="schulz")("theta"), {"q": (Q, Q)}, "theta_pd_type cannot be"),
        ("core_multi_shell", {"n": 11}, {}, "n is 11; expected at most 10"),
        ("core_shell_sphere", spread(0.1, 50000)("radius") | spread(0.1, 50000)("thickness"), {}, "radius, thickness"),
        ("guinier_porod", {"porod_exp": 0.5}, {}, "porod_exp >= s"),
        ("stickyhardsphere", {"stickiness": 0.01}, {}, "stickiness = 0.01.*no solution"),
        ("squarewell", {"wellwidth": 3}, {}, "wellwidth = 3.*unstable"),
        ("sphere@hayter_msa", {"temperature": 0}, {}, "temperature = 0"),
        ("vesicle@hardsphere", {"volfraction": 0.6}, {}, "at volfraction = 0.6"),
        ("sphere@hardsphere", {"radius_effective_mode": 2}, {}, "radius_effective_mode is 2"),
        ("sphere@hardsphere", {"structure_factor_mode": 1}, {"q": (Q, Q)}, "structure_factor_mode is 1"),
        ("sphere+cylinder", {"B_length": -1}, {}, "B_length is -1"),
        ("spear", {}, {}, "no model 'spear'"),
        ("sphere+", {}, {}, "no model ''"),
        ("sphere@cylinder", {}, {}, "a structure factor after it"),
        ("sphere@hardsphere@hardsphere", {}, {}, "more than one structure factor"),
    ],
)
def test_nonsense_is_refused(name, values, options, message):
    with pytest.raises(ks.ArgumentError, match=message):
        model(name).intensity(**{"q": Q, "parameters": values, **options})


def test_a_width_without_points_draws_a_warning():
    with pytest.warns(ks.KernsmithWarning, match="radius_pd_n is 0"):
        result = model("sphere").intensity(Q, {"radius_pd": 0.2}, dtype="float64")
    np.testing.assert_allclose(result, formulas.sphere(Q, 50) + 0.001, rtol=1e-11)


def test_new_values_compile_nothing_and_a_batch_is_one_launch(device, random):
    own = ks.scattering.Model("cylinder", device=device)
    image = (Q[:, None], Q[None, :5])
    assert own.intensity(Q).shape == Q.shape and own.intensity(image).shape == (23, 5)
    built = ks.programs_built()
    batch = [
        {"radius": random.uniform(5, 50), "sld_M0": i % 2}
        | spread(0.1, int(random.integers(40)))("length")
        | spread(5, i % 4)("phi")
        for i in range(50)
    ]
    for q in (Q, image):
        singly = [own.intensity(q, values) for values in batch]
        with ks.Profiler() as profiler:
            together = own.intensity(q, batch)
        rows = {row.label: row for row in profiler.rows()}
        # Only the parameters go up; q stays.
        assert rows["cylinder"].calls == rows["upload"].calls == 1
        np.testing.assert_allclose(together, singly, rtol=2e-5)
    assert ks.programs_built() == built
    assert own.intensity(Q, []).shape == (0, 23) and own.intensity([]).shape == (0,)
    np.testing.assert_array_equal(own.intensity(ks.asarray(Q, device=device)), own.intensity(Q))


def test_q_that_changes_in_place_is_seen(device):
    q = Q.copy()
    model("sphere", device).intensity(q)
    q[5] = 0.123
    assert model("sphere", device).intensity(q)[5] == pytest.approx(formulas.sphere(0.123, 50) + 0.001, rel=1e-4)


def test_threads_share_a_model(device):
    def evaluate(radius):
        return model("sphere", device).intensity(Q * radius / 50, {"radius": radius, "background": 0}, dtype="float64")

    with ThreadPoolExecutor(4) as pool:
        for radius, result in enumerate(pool.map(evaluate, range(10, 60)), 10):
            np.testing.assert_allclose(result, formulas.sphere(Q * radius / 50, radius), rtol=1e-9)


PAIR = """// scattering model: 1
// title: Two points on a diagonal
// parameter: distance Ang 40 0 inf size Between them
// parameter: theta degrees 0 -180 180 angle
// parameter: phi degrees 0 -360 360 angle
// parameter: psi degrees 0 -360 360 angle
// diameter: distance

real volume(Parameters p) { return 1; }
real amplitude(Parameters p, real qa, real qb, real qc) {
  return 100 * cosine(p.distance * (qa + 2 * qb - 2 * qc) / 6);
}
"""


def test_a_users_model_runs_and_pickles_without_its_file(device, tmp_path):
    path = tmp_path / "a+b" / "pair.cu"
    path.parent.mkdir()
    path.write_text(PAIR)
    stored = pickle.dumps(ks.scattering.Model(path, device=device))
    path.unlink()
    own = pickle.loads(stored)
    assert (own.device.id, own.title, own.parameters["distance"].value) == (device, "Two points on a diagonal", 40)
    # It has no mirror planes, so all longitudes count.
    expected = (1 + formulas.sinc(Q * 40)) / 2 + 0.001
    np.testing.assert_allclose(own.intensity(Q, dtype="float64"), expected, rtol=1e-12)
    assert len(pickle.dumps(model("cylinder@hardsphere"))) < 200


def test_the_manuals_model(root):
    (source,) = re.findall(r"^```cuda\n(.*?)^```", (root / "docs/scattering-models.md").read_text(), re.S | re.M)
    rod = ks.scattering.Model("rod", device="cpu", sources={"rod": source})
    expected = model("cylinder").intensity(Q, {"radius": 30}, dtype="float64")
    np.testing.assert_allclose(rod.intensity(Q, {"radius_a": 30}, dtype="float64"), expected, rtol=1e-11)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("model: 1", "model: 2", "own:1: its format is version 2"),
        ("// scattering", "// a", "starts with"),
        ("40 0 inf", "-4 0 inf", "own:3: the default of 'distance'"),
        ("size Between", "length Between", "own:3: the role is 'length'"),
        ("parameter: distance", "parameter: a;b", "not a name"),
        ("parameter: distance", "parameter: d[1000]", "at most 200"),
        ("diameter: distance", "diameter: radius", "own:7: there is no parameter 'radius'"),
        ("diameter: distance", "diametre: distance", "own:7: unknown line 'diametre'"),
        ("// diameter: distance", "", "needs a 'diameter:' line"),
        ("real amplitude", "real form", "exactly one of"),
        ("distance Ang", "distance Ang 1 0 1 size\n// parameter: scale Ang", "two parameters called 'scale'"),
        ("p.distance *", "p.length *", "own:11"),
        ("real volume", "real form_volume", "needs the function volume"),
    ],
)
def test_a_wrong_model_file_is_refused(old, new, message):
    with pytest.raises((ks.ArgumentError, ks.CompileError), match=message):
        ks.scattering.Model("own", device="cpu", sources={"own": PAIR.replace(old, new)}).intensity(Q)
