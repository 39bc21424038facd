"""Spiking neural P systems, against known answers and a plain simulation."""

import re
import runpy

import numpy as np
import pytest
from plain_snp import Plain, latex, random_guard

ks = pytest.importorskip("kernsmith")
Ending = ks.snp.Ending

CLASSIC = (
    [2, 1, 1],
    [[-1, 1, 1], [-2, 1, 1], [1, -1, 1], [0, 0, -1], [0, 0, -2]],
    [(1, 2), (1, 2), (2, 1), (3, 1), (3, 2)],
)


def one_neuron(spikes, *rules, weight=1):
    neurons = [{"id": "n", "content": spikes, "rules": list(rules)}, {"id": "out", "type": "output"}]
    return ks.snp.System({"neurons": neurons, "synapses": [{"from": "n", "to": "out", "weight": weight}]})


def test_the_classic_system_has_eight_configurations(where):
    found = ks.snp.System.from_matrix(*CLASSIC).explore(device=where)
    words = ["".join(map(str, each)) for each in found.spikes.tolist()]
    assert sorted(words) == sorted("211 212 112 201 111 011 101 100".split()) and found.complete
    assert [word for word, halts in zip(words, found.halts.tolist(), strict=True) if halts] == ["100"]


@pytest.mark.filterwarnings("ignore:snp")
def test_random_systems_against_their_definition(where, random):
    total = 0
    for _ in range(32):
        plain = Plain(random, 6)
        system, (states, transitions) = ks.snp.System(plain.description()), plain.explore(11)
        found = system.explore(max_spikes=11, keep_transitions=True, device=where)
        assert np.array_equal(np.dstack([found.spikes, found.waits]), np.array(states)[..., :2])
        assert found.transitions.tolist() == transitions and found.complete == all(each[1] >= 0 for each in transitions)
        assert found.halts.tolist() == [not any(plain.successors(each)) for each in states]
        first_sources = {to: source for source, to, _ in transitions[::-1]}
        assert found.parents.tolist() == [-1, *(first_sources[each] for each in range(1, len(states)))]
        total += len(states)

        runs = system.run(3, max_steps=40, max_spikes=12, keep_history=True, keep_trains=True, device=where)
        for ending, steps, history, train in zip(runs.endings, runs.steps, runs.history, runs.trains["7"], strict=True):
            possible = {plain.start}
            for step in range(steps - (ending == Ending.MAX_SPIKES)):
                nexts = (each for state in possible for each in plain.successors(state))
                possible = {
                    after
                    for after, sent in nexts
                    if [*(each[0] for each in after[:-1]), sent] == history[step + 1].tolist()
                }
                assert possible and train[step] == history[step + 1, -1]
            assert ending != Ending.HALTED or any(not any(plain.successors(each)) for each in possible)
    assert total > 1000


def test_guards_match_whole_words(random):
    for _ in range(60):
        guard = random_guard(random, 3)
        neurons = [{"id": n, "content": n, "rules": [rf"{latex(guard)}/a\to\lambda"]} for n in range(1, 21)]
        left = ks.snp.System({"neurons": neurons, "synapses": []}).run(max_steps=1, device="cpu").spikes[0]
        assert left.tolist() == [n - bool(re.fullmatch(guard, "a" * n)) for n in range(1, 21)], guard
    for rule, spikes, sent in [
        (r"a\left(a^{2}\right)^{*}/a^{3}\rightarrow a^2;0", 5, 2),
        ("2a/2a->3a;2", 2, 3),
        ("a^2000000000 → a", 2 * 10**9, 1),
        ("(a^6|a^10|a^15)+/a^29 -> a", 29, 0),
        ("(a^6|a^10|a^15)+/a^31 -> a", 31, 1),
    ]:
        assert one_neuron(spikes, rule).run(device="cpu").totals["out"][0] == sent


def test_the_generator_gives_every_number_above_one(where, root):
    system = ks.snp.load(root / "examples/generator.json")
    runs = system.run(4000, seed=5, device=where)
    counts = np.bincount(runs.intervals["out"])
    expected = 4000 * 0.5 ** np.arange(1, 7)
    assert (
        set(runs.endings) == {Ending.HALTED}
        and not counts[:2].any()
        and np.all(abs(counts[2:8] - expected) < 4 * np.sqrt(expected))
    )
    assert np.array_equal(runs.intervals["out"][:50], system.run(50, seed=5, device="cpu").intervals["out"])
    assert not np.array_equal(runs.steps[:50], system.run(50, seed=6, device=where).steps)
    run = system.run(seed=5, keep_trains=True, device=where)
    assert np.diff(np.flatnonzero(run.trains["out"]))[0] == run.intervals["out"][0] == runs.intervals["out"][0]


@pytest.mark.parametrize("count", [5, 40])
def test_a_generated_sorter_sorts(where, root, random, count):
    numbers = random.integers(45, size=count).tolist()
    run = ks.snp.System(runpy.run_path(root / "examples/snp_sorter.py")["sorter"](numbers)).run(device=where)
    assert run.endings[0] == Ending.HALTED and [each[0] for each in run.totals.values()] == sorted(numbers)


@pytest.mark.filterwarnings("ignore:snp")
def test_a_large_system_runs_alike_in_a_block_and_in_a_thread(where, random):
    system, options = ks.snp.System(Plain(random, 70).description()), {"max_steps": 12, "keep_history": True}
    # So many runs each get one thread.
    for limit in 10**6, 9:
        few, many = (system.run(runs, max_spikes=limit, device=where, **options) for runs in (2, 1200))
        assert np.array_equal(few.history, many.history[:2, : few.history.shape[1]])
        assert np.array_equal(few.steps, many.steps[:2]) and (few.endings[0] == Ending.MAX_SPIKES) == (limit == 9)


def test_an_adder_of_spike_trains(device):
    def train(name, number):
        return {"id": name, "type": "input", "content": f"{number:b}"[::-1]}

    rules = [r"a\to a;0", r"a^{2}/a\to\lambda", r"a^{3}/a^{2}\to a;0"]
    neurons = [
        train("x", 2**45 - 77),
        train("y", 12345),
        {"id": "+", "content": 0, "rules": rules},
        {"id": "sum", "type": "output"},
    ]
    synapses = [{"from": source, "to": target} for source, target in ("x+", "y+", ("+", "sum"))]
    run = ks.snp.System({"neurons": neurons, "synapses": synapses}).run(keep_trains=True, device=device)
    assert int("".join(map(str, run.trains["sum"][0, :0:-1])), 2) == 2**45 - 77 + 12345


def test_many_batches_of_transitions(device):
    # In a step, each neuron loses any number of its 5 spikes.
    matrix = [-taken * row for row in np.eye(6, dtype=int) for taken in range(1, 6)]
    found = ks.snp.System.from_matrix([5] * 6, matrix, [(i // 5 + 1, "a+") for i in range(30)]).explore(device=device)
    assert len(found) == len(np.unique(np.asarray(found.spikes) @ 6 ** np.arange(6))) == 5**6 + 1
    assert found.transition_count == 5**6 + (1 + 1 + 2 + 3 + 4) ** 6 - 1


def test_progress_counts_steps_and_can_end_the_runs():
    system, seen = one_neuron(100, "a+/a -> a"), []
    system.run(3, max_steps=500, progress=lambda *counts: seen.append(counts))
    assert len(seen) > 1 and seen == sorted(seen) and seen[-1] == (100, 500)
    with pytest.raises(ZeroDivisionError):
        system.run(progress=lambda done, total: 1 / 0)


def test_limits_are_reported(device):
    growing = ks.snp.System.from_matrix([1, 1], [[-1, 2], [2, -1], [1, -1]], [(1, "a+"), (2, "a+"), (2, "a+")])
    for limit, value in ("max_states", 10), ("max_spikes", 9), ("max_steps", 4), ("max_transitions", 7):
        with pytest.warns(ks.KernsmithWarning, match=limit):
            found = growing.explore(device=device, **{limit: value})
        reached = {
            "max_states": len(found),
            "max_spikes": found.spikes.max(),
            "max_steps": found.depth,
            "max_transitions": found.transition_count,
        }
        assert found.limits == [limit] and not found.complete and reached[limit] == value
    assert ks.snp.System.from_matrix(*CLASSIC).explore(max_states=8, max_spikes=2, device=device).complete
    run = growing.run(max_steps=1e2, keep_history=True, device=device)
    assert (run.endings[0], run.steps[0], run.history.shape) == (Ending.MAX_STEPS, 100, (1, 101, 2))
    assert one_neuron(3, "a+/a -> a").run(max_steps=3, device=device).endings[0] == Ending.HALTED
    with pytest.warns(ks.KernsmithWarning, match="1 of 1 run ended at the limit"):
        run = one_neuron(1, "a -> a^65536", weight=65536).run(device=device)
    assert run.endings[0] == Ending.MAX_SPIKES and run.spikes.tolist() == [[0, -1]]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("a", "expected an arrow at its end"),
        ("a+ -> a", "what a rule consumes"),
        ("a/a -> a*", "what a rule produces"),
        ("a+a^2/a -> a", "union or a repetition"),
        ("(a -> a", "closing bracket"),
        ("b -> a", "before 'b -> a'"),
        ("a -> a; -1", "whole number"),
        ("a^9999999999 -> a", "above 2147483647"),
        ("(a^99999)^99999 -> a", "more than 2147483647 spikes"),
        ("(a^99991|a^99989)*/a -> a", "too intricate"),
        ("(" * 200 + "a", "nest more than 100"),
    ],
)
def test_a_bad_rule_is_named(rule, message):
    with pytest.raises(ks.ArgumentError, match=f"neuron 'n': the rule '.*{message}"):
        one_neuron(1, rule)


def test_a_bad_system_is_refused():
    plain, out = {"id": "n", "content": 1, "rules": []}, {"id": "o", "type": "output"}
    for neurons, synapses, message in [
        ([plain, plain], [], "two neurons are named 'n'"),
        ([plain], [{"from": "n", "to": "m"}], "no neuron 'm'"),
        ([plain, out], [{"from": "o", "to": "n"}], "an output sends nothing"),
        ([plain, out], [{"from": "n", "to": "o", "weight": 0.5}], '"weight" is 0.5'),
        ([plain, out], [{"from": "n", "to": "o"}] * 2, "twice"),
        ([plain | {"content": -1}], [], "spikes is -1"),
        ([plain | {"type": "input", "content": "1x"}], [], "expected a train"),
        ([], [], "neurons is 0"),
    ]:
        with pytest.raises(ks.ArgumentError, match=message):
            ks.snp.System({"neurons": neurons, "synapses": synapses})
    for row, rule, message in (
        ([1, 1], (1, 1), "own neuron"),
        ([-1, -1], (1, 1), "sends to neuron 2"),
        ([-1, 1], (0, 1), "neuron is 0"),
    ):
        with pytest.raises(ks.ArgumentError, match=message):
            ks.snp.System.from_matrix([1, 1], [row], [rule])
