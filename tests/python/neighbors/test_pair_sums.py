"""Pair sums against NumPy, and the smoothing kernels against calculus."""

import pickle

import numpy as np
import pytest
from brute_force import are_neighbors, offsets_between

ks = pytest.importorskip("kernsmith")
nb = ks.neighbors

SMOOTHINGS = {
    "cubic_spline": 2,
    "quintic_spline": 3,
    "gaussian": 3,
    "wendland_c2": 2,
    "wendland_c4": 2,
    "wendland_c6": 2,
}


@pytest.mark.parametrize("dtype", ["f", "d"])
@pytest.mark.sampled(dtype=["f"])
def test_a_sum_between_two_sets(form, monkeypatch, random, dtype):
    monkeypatch.setenv("KERNSMITH_TEST_GPU_FORMS", form[1])
    box = (1, None, 0.6)
    points, queries = (random.uniform(-0.5, 1, (count, 3)).astype(dtype) for count in (1500, 333))
    h, query_h = (random.uniform(0.02, 0.25, len(each)).astype(dtype) for each in (points, queries))
    v, own = random.normal(size=(1500, 3)).astype(dtype), random.normal(size=333).astype(dtype)
    kind, table = random.integers(0, 3, 1500, "i"), np.array([1, 10, 100], dtype)
    force, last, visits = np.ones((333, 3), dtype), np.zeros((333, 2), "i"), np.zeros(1500, "i")
    work = nb.PairSum(
        "real scale, const real3* v, const real* own, const int* kind, const real* table, real3* force, int* last, "
        "int* visits",
        """atomicAdd(&visits[j], 1);
           if (kind[j] == SKIPPED) continue;  // kind[j] = 0 in a comment is no write.
           force[i].x += scale * v[j].x * dx + v[j].y * dy + v[j].z * dz;
           force[i].y += twice(own[i]) * table[kind[j]] * r;
           force[i].z += h_ij * r2 + h_j - h_i;
           greatest = max(greatest, (int)j);""",
        before="int greatest = -1; force[i].z = h_i;",
        after="last[2 * i] = greatest, last[2 * i + 1] = i;",
        preamble="__device__ real twice(real x) { return TWO * x; }",
        values={"SKIPPED": 1, "TWO": 2.0},
    )
    index, asking = (nb.Index(x, h=each, box=box, device=form[0]) for x, each in [(points, h), (queries, query_h)])
    work(index, 0.5, v, own, kind, table, force, last, visits, queries=asking)

    near = are_neighbors(points, h=h, queries=queries, query_h=query_h, box=box)
    np.testing.assert_array_equal(visits, near.sum(0))
    near &= kind != 1
    d = offsets_between(queries, points, box)
    r2 = (d**2).sum(-1)
    terms = [
        (d * v * [0.5, 1, 1]).sum(-1),
        2 * own[:, None] * table[kind] * np.sqrt(r2),
        (h + query_h[:, None]) / 2 * r2 + h - query_h[:, None],
    ]
    expected = np.stack([(term * near).sum(1) for term in terms], 1) + np.c_[np.ones((333, 2)), query_h]
    tolerance = 2e-5 if dtype == "f" else 1e-12
    np.testing.assert_allclose(force, expected, rtol=tolerance, atol=5 * tolerance)
    np.testing.assert_array_equal(last, np.c_[np.where(near, np.arange(1500), -1).max(1), np.arange(333)])


def test_a_neighbors_element_is_that_from_before_the_call_also_in_a_plan(device, random):
    points, start = random.random((400, 3), "f"), random.random(400, "f")
    smooth = nb.PairSum(
        "real* u", "sum += u[j], ++count;", before="real sum = 0; int count = 0;", after="u[i] = sum / count;"
    )
    u, index = ks.asarray(start, device=device), nb.Index(points, 0.2, device=device)
    plan = ks.Plan(device)
    plan.record(lambda: pickle.loads(pickle.dumps(smooth))(index, u))
    plan.run(3)
    near = are_neighbors(points, 0.2)
    np.testing.assert_allclose(u, np.linalg.matrix_power(near / near.sum(1)[:, None], 3) @ start, rtol=1e-5)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_smoothing_kernels_integrate_to_one_and_have_their_gradients(dimensions):
    h, r = 0.7, np.linspace(0, 0.7 * 3.2, 6401)
    lines = (f"w[12 * i + {2 * k}] = {n}(r, h_ij), w[12 * i + {2 * k + 1}] = {n}_gradient(r, h_ij);"
             for k, n in enumerate(SMOOTHINGS))  # fmt: skip
    table = np.zeros((len(r), 6, 2))
    index = nb.Index(np.zeros((1, dimensions)), 4 * h, radius_scale=4)
    nb.PairSum("real* w", "\n".join(lines))(index, table, queries=r[:, None] * np.eye(dimensions)[0])
    shell = [2 + 0 * r, 2 * np.pi * r, 4 * np.pi * r**2][dimensions - 1]
    for (name, support), (w, gradient) in zip(SMOOTHINGS.items(), table.transpose(1, 2, 0), strict=True):
        inside = r < support * h * 0.99
        assert np.trapezoid(w * shell, r) == pytest.approx(1, abs=5e-4 if name == "gaussian" else 1e-6), name
        assert (w[inside] > 0).all() and not w[r > support * h * 1.001].any(), name
        np.testing.assert_allclose((gradient * r)[inside][1:], np.gradient(w, r)[inside][1:], atol=2e-5, err_msg=name)
        assert gradient[0] == pytest.approx(gradient[1], rel=2e-3), name


def test_a_users_names_come_first():
    work = nb.PairSum(
        "real dx, real* out",
        "out[i] += gaussian(dx) + r + TWICE + place * x;",
        before="const real r = 100;",
        preamble="__device__ real gaussian(real q) { return -q; }\n#define TWICE (2 * dx)",
        values={"place": 3, "x": 0.5},
    )
    out = np.zeros(2, "f")
    work(nb.Index(np.float32([[0, 0, 0], [1, 0, 0]]), 2), 7, out)
    np.testing.assert_array_equal(out, [217, 217])


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ({"pair": "a[i] += 1;\na[j] -= 1;"}, r"<pair_sum.pair>:2: error: 'a' is written for the neighbor j"),
        ({"pair": "a[3 * i] += a[3 * j];"}, "can be read only as a"),
        ({"pair": "atomicAdd(&a[j], 1); a[i] += 1;"}, "would race"),
        ({"pair": "int bin = r * 10; a[bin] += 1;"}, "other particles may write the same element of 'a'"),
        ({"pair": "a[0] = a[0] + m[i];"}, "other particles may write"),
        ({"pair": "const int kind = m[i]; ++a[kind];"}, "other particles may write"),
        ({"pair": "", "after": "*a += m[i];"}, "other particles may write"),
        ({"pair": "a[i / 2] += 1;"}, "other particles may write"),
        ({"pair": "for (int i = 0; i < 3; ++i) a[i] = 0;"}, "'i' is the number of a particle"),
        ({"pair": "if (r == 0) return;"}, "cannot return"),
        ({"pair": "a[i] += (1;"}, r"this \( is not closed"),
        ({"pair": "", "after": "a[i] = m[j];"}, "<pair_sum.after>:1: error: there is no neighbor j"),
        ({"pair": "", "before": "a[3 * i] = 0;"}, "'before' can write only"),
        ({"pair": "a[i] += 1;\n\na[i] += mass;"}, r"<pair_sum.pair>:3\b.*mass"),
    ],
)
def test_bad_code_is_refused_with_its_line(code, message):
    with pytest.raises(ks.CompileError, match=message):
        nb.PairSum("const real* m, real* a", **code)(nb.Index(np.zeros((2, 3), "f"), 1), *np.zeros((2, 2), "f"))


def test_arguments_are_checked():
    index = nb.Index(np.zeros((4, 3), "f"), 1)
    work = nb.PairSum("const real* m, real* a, real* b", "a[i] += m[j] * quintic_spline(r, h_i); b[i] = 1;", name="sph")
    m, a, b = (ks.ones(4, "f") for _ in range(3))
    for arguments, message in [
        ((m, a), r"takes 3 arguments \(m, a, b\), and got 2"),
        ((m[:3], a, b), r"'m' has 3 elements, and is used as m\[j\] for 4 particles"),
        ((m, ks.ones(4, "d"), b), "'a' is float32., and got an array of float64"),
        ((1.0, a, b), "'m' needs an array"),
        ((ks.ones(8, "f")[::2], a, b), "'m' is not contiguous"),
        ((m, a, a), "'a' is written, and shares memory with 'b'"),
    ]:
        with pytest.raises(ks.ArgumentError, match=f"cannot launch 'sph': .*{message}"):
            work(index, *arguments)
    with pytest.warns(ks.KernsmithWarning, match="quintic_spline reaches 3 h, and the index's radius_scale is 2"):
        work(index, m, a, b)
    with pytest.warns(ks.KernsmithWarning, match="index's reach is more than half a period"):
        work(nb.Index(np.zeros((4, 3), "f"), 1, radius_scale=3, box=1.9), m, a, b)


def test_histograms_of_all_and_of_each(random):
    points = random.random((200, 3), "f")
    work = nb.PairSum(
        "int* total, int* own, int* visits",
        "const int bin = r * 10, at = 3 * i + bin; atomicAdd(&total[bin], 1); ++own[at]; atomicAdd(&visits[j], 1);",
    )
    index, total, own = nb.Index(points, 0.299), np.zeros(3, "i"), np.zeros((200, 3), "i")
    work(index, total, own, np.zeros(200, "i"))
    bins = np.where(are_neighbors(points, 0.299), np.linalg.norm(offsets_between(points, points), axis=-1) // 0.1, -1)
    np.testing.assert_array_equal(own, (bins[..., None] == np.arange(3)).sum(1))
    np.testing.assert_array_equal(total, own.sum(0))
    with pytest.raises(ks.ArgumentError, match=r"'visits' has 3 elements, and is used as visits\[j\] for 200"):
        work(index, total, own, total.copy())
