"""The benchmarks' table, chart and file of results, from given rows."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

BENCH = Path(__file__).resolve().parents[2] / "bench"
sys.path.append(str(BENCH))
try:
    import chart
    from results import Run, all_rows, load, merged, to_json
    from rows import Row, digits
    from table import cells, table
finally:
    # Its scripts have the names of folders of tests.
    sys.path.remove(str(BENCH))


def row(figure=2.0, peer_figure=6.0, **fields):
    usual = {"group": "arrays", "work": "sum", "device": "cuda:0", "unit": "ms", "peer": "CuPy"}
    return Row(figure=figure, peer_figure=peer_figure, **usual | fields)


def run(*rows, started="1", seconds=1.0, group="arrays", device="cuda:0", **fields):
    return Run(group, device, started, seconds, rows=list(rows), **fields)


def shapes(rows, tag):
    return ElementTree.fromstring(chart.chart(rows)).findall(f"{{http://www.w3.org/2000/svg}}{tag}")


@pytest.mark.parametrize(
    ("given", "ratio", "is_met"),
    [
        (row(), "3.00x", None),
        (row(target="at least 3x"), "3.00x", True),
        (row(target="at least 3.1x"), "3.00x", False),
        (row(40, 8, unit="GB/s", target="at least 2x"), "5.00x", True),
        (row(3.3, 3, target="at most 1.1x"), "1.10x as long", True),
        (row(3.6, 3, target="at most 1.1x"), "1.20x as long", False),
        (row(1, 0.98, share=True, target="at least 97%"), "98.0%", True),
        (row(1, 0.96, share=True, target="at least 97%"), "96.0%", False),
        (row(target="at most 1.5 ms"), "3.00x", False),
        (row(600, None, peer="", unit="frames/s", target="at least 500 frames/s"), "", True),
        (row(2, None, target="at least 3x"), "", None),
        (row(target="at least 2x", error="off by 1"), "", None),
    ],
)
def test_ratios_and_targets(given, ratio, is_met):
    assert (given.ratio, given.is_met) == (ratio, is_met)


@pytest.mark.parametrize("target", ["3x", "at most 1 s", "over 3x"])
def test_a_target_that_cannot_be_judged_is_refused(target):
    with pytest.raises(ValueError, match="does not suit"):
        row(target=target)


def test_figures_have_three_digits():
    assert [digits(each) for each in (0, 0.03214, 9.996, 245.4, 13349)] == ["0.00", "0.0321", "10.0", "245", "13,300"]


def test_the_cells_of_each_outcome():
    assert cells(row(target="at least 4x"))[3:9] == ["2.00 ms", "CuPy", "6.00 ms", "3.00x", "at least 4x", "**no**"]
    missing = row(2, None, target="at least 4x", note="not installed")
    assert cells(missing)[3:] == ["2.00 ms", "CuPy", "missing", "", "at least 4x", "not measured", "not installed"]
    assert cells(Row("ode", "MAPK", "cpu", note="no data"))[3:] == ["skipped", *[""] * 5, "no data"]
    assert cells(Row("ode", "MAPK", "cpu", error="crashed"))[3:] == ["**failed**", *[""] * 5, "crashed"]


def test_the_table_has_each_fact_once_and_counts_the_targets():
    first = run(row(target="at least 2x"), row(target="at least 9x"), machine={"cuda:0": "H100", "CPU": "Xeon"})
    second = run(row(2, None, target="at least 2x"), row(error="wrong"), device="cpu", machine={"CPU": "Xeon"})
    text = table([first, second])
    assert "- cuda:0: H100\n- CPU: Xeon\n\nTargets: 1 met, 1 missed, 1 not measured. Failures: 1.\n" in text
    assert sum(line.startswith("|") for line in text.splitlines()) == 2 + 4


def test_text_is_escaped():
    awkward = row(work="2*x | <y> & z\x1b", note="two\nlines", headline=True)
    assert cells(awkward)[1].startswith(r"2\*x \| \<y\> \& z") and cells(awkward)[-1] == "two lines"
    assert "2*x | <y> & z  (cuda:0) vs. CuPy" in [each.text for each in shapes([awkward], "text")]


def test_bars_start_at_one_on_a_logarithmic_axis():
    rows = [row(1, 10, headline=True), row(1, 100, headline=True), row(10, 1, headline=True), row(target="at least 9x")]
    bars = [each for each in shapes(rows, "rect") if each.get("height") == "11"]
    assert [each.get("fill") for each in bars] == [chart.FASTER, chart.FASTER, chart.SLOWER, chart.MISSED]
    (one, ten), (also_one, hundred), (start, tenth), _ = ((float(b.get("x")), float(b.get("width"))) for b in bars)
    assert [also_one, hundred, start + tenth, tenth] == pytest.approx([one, 2 * ten, one, ten], abs=0.2)


def test_the_chart_keeps_to_headlines_and_the_worst_misses():
    headline, worst = row(headline=True), row(target="at least 1000x")
    others = [row(), row(target="at least 2x"), row(2, None, headline=True), row(headline=True, error="wrong")]
    assert chart.chosen([*others, headline]) == [headline]
    shown = chart.chosen([*(row(target=f"at least {4 + k}x") for k in range(100)), worst, headline])
    assert len(shown) == chart.MOST_ROWS and shown[-2:] == [worst, headline]
    assert shapes([], "text")


def test_a_peer_of_its_own_process_joins_its_work():
    both = run(row(peer="a copy"), row(5, work="sort"))
    both.add(row(None, 8))
    assert [(each.work, each.speed) for each in both.rows] == [("sum", 3), ("sum", 4), ("sort", 1.2)]


def test_a_later_run_replaces_only_its_own_rows():
    old, new = run(row(), row(work="sort")), run(row(1), started="2")
    others = [run(row(), device="cpu"), run(row(), group="plans")]
    assert merged([new, old, *others]) == [new, *others]


def test_a_run_that_was_cut_off_loses_nothing_and_has_failed():
    (both,) = merged([run(row(), row(work="sort"), row(work="x", error="old")), run(row(1), started="2", seconds=None)])
    assert both.rows == [row(1), row(work="sort")] and both.has_failed
    assert all_rows([both])[-1].error == "the run was cut off"


def test_merging_files(tmp_path):
    def merge(*names):
        line = [sys.executable, BENCH / "run.py", "--out", "out", "--merge", *names]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    good, bad = run(row(unit="µs"), group="plans"), run(row(error="wrong"))
    for name, content in (("good", to_json([good])), ("bad", to_json([bad])), ("other", json.dumps({"runs": [1]}))):
        (tmp_path / name).write_text(content, encoding="utf-8")
    assert [merge("good").returncode, merge("bad").returncode] == [0, 1]
    refusal = merge("other")
    assert refusal.returncode == 2 and "other is not a file of results" in refusal.stderr
    assert load(tmp_path / "out/results.json") == [bad, good]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["results.json", "results.md", "results.svg"]
