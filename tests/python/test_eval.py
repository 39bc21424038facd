"""The command `kernsmith eval`, and the syntax of formulas."""

import numpy as np
import pytest
from engine import Refused


def test_a_formula_on_files(work, device, random):
    x, y, z = random.random((3, 50, 20), "float32")
    np.save(work.path / "x.npy", x)
    np.save(work.path / "y.npy", y[0])
    np.save(work.path / "z.npy", z)
    work.run(f"kernsmith eval 'a*x + y*sin(z)' a=2 x=x.npy y=y.npy z=z.npy --save out.npy --device {device}")
    result = np.load(work.path / "out.npy")
    assert result.dtype == "float32"
    np.testing.assert_allclose(result, 2 * x + y[0] * np.sin(z), 1e-6)


def test_it_prints_and_reads_tables(work):
    work.write("t.csv", "1,2\n3,5\n")
    assert work.run("kernsmith eval 'sum((t[:, 0] - t[:, 1])^2)' t=t.csv --device cpu").stdout == "5\n"
    report = work.json("kernsmith eval 't > limit' t=t.csv limit=2.5 --device cpu")
    assert report == {"device": "cpu", "dtype": "bool", "shape": [2, 2], "values": [0, 0, 1, 1]}


def test_mistakes_are_pointed_at(work):
    np.save(work.path / "x.npy", np.ones(3))

    def message(arguments, status):
        return work.run(f"kernsmith eval {arguments} --device cpu --save out.npy", status=status).stderr

    assert message("'2 * (x + ) - 1' x=x.npy", 2).endswith(
        "expected a number, a name or a bracket\n  2 * (x + ) - 1\n           ^\n"
    )
    assert "'y' has no value; give it as y=FILE" in message("'x + y' x=x.npy", 1)
    assert "no function 'sine'" in message("'sine(x)' x=x.npy", 1)
    assert "sum(x, axis, keepdims) takes no 'dim'" in message("'sum(x, dim=0)' x=x.npy", 1)
    assert "the formula has no 'z'" in message("x x=x.npy z=x.npy", 2)
    assert "'x': " in message("x x=missing.npy", 1)
    assert "nested more than 100" in message("(" * 5000 + "1", 2)
    assert "more than 2000 operations" in message("+".join("1" * 5000), 2)
    assert not (work.path / "out.npy").exists()


def test_precedence_is_pythons(start_engine, random):
    ks = start_engine("cpu")
    for formula in (
        "-2**2",
        "2**-1",
        "2**3**2",
        "7 - 2 - 1",
        "1 + 2 * 3 / 4",
        "+-+3",
        "1.5e1 + .5 + 2j",
        "(1 + 2) * 3",
        "-9223372036854775808",
    ):
        assert ks(formula) == eval(formula), formula
    for formula in ("not 1 < 2 or 7 // 2 % 2 == 1 and 0 > 1", "1 | 6 & 3 << 1 + 1"):
        assert ks(formula) == eval(formula), formula
    for formula in ("2**63 - 1", "10**19 // 7", "3**40 % -7", "1 << 63", "True + True", "-7 >> 1", "(2**63 + 1) & 3"):
        assert (ks(formula).item(), ks(formula).dtype.kind in "iu") == (eval(formula), True), formula
    for formula, message in (("1 << 70", "more than 64 bits"), ("arange(2) ^ arange(2)", "two things")):
        with pytest.raises(Refused, match=message):
            ks(formula)
    assert ks("a = 2  # two\n(a +\n1) ^ 2") == 9
    assert ks("+".join("1" * 1500)) == 1500
    # Numbers alone stay numbers, and so do not widen the array.
    assert ks("sqrt(2) * pi * x", x=np.ones(1, "float32")).dtype == "float32"


def test_any_text_gives_a_result_or_a_refusal(start_engine, random):
    ks = start_engine("cpu")
    words = [*"()[],:;=+-*.x1", "...", "None", "+=", "1e", "flip(", "axis=", "é", "\n", "'"]
    refused = 0
    for _ in range(1500):
        try:
            ks.ask("".join(random.choice(words, random.integers(1, 9))), {"x": np.ones((2, 2))})
        except Refused:
            refused += 1
    assert 1000 < refused < 1500
