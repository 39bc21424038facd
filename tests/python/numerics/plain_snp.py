"""Spiking neural P systems by their definition, with Python's regular expressions."""

import itertools
import re


def random_guard(random, depth=2):
    """An expression that is both Python's and, with braces after a caret, LaTeX."""
    kind = random.integers(6) if depth else 0
    if kind == 0:
        return f"a{{{random.integers(1, 4)}}}"
    first, second = random_guard(random, depth - 1), random_guard(random, depth - 1)
    return [f"({first})*", f"({first})+", first + second, f"({first}|{second})", f"({first}){{2}}"][kind - 1]


def latex(guard):
    return guard.replace("{", "^{").replace("*", r"^{\ast}").replace("+", "^{+}").replace("|", r" \cup ")


class Plain:
    """Neuron 0 is an input and the last is an output. A rule is (guard, consumed, produced, delay)."""

    def __init__(self, random, size):
        def rule():
            return (
                random_guard(random),
                int(random.integers(1, 3)),
                int(random.integers(3)),
                int(random.integers(5)) // 2 % 3,
            )

        self.train = random.integers(3, size=4).tolist()
        self.rules = [[], *([rule() for _ in range(random.integers(1, 4))] for _ in range(size)), []]
        self.start = tuple((each, 0, 0) for each in [4, *random.integers(5, size=size).tolist(), 0])
        pairs = itertools.product(range(size + 1), range(1, size + 2))
        self.weights = {(i, j): int(random.integers(1, 3)) for i, j in pairs if i != j and random.random() < 2 / size}

    def description(self):
        def text(guard, consumed, produced, delay):
            return (
                rf"{latex(guard)}/a^{{{consumed}}}\to "
                + (f"a^{{{produced}}}" if produced else r"\lambda")
                + f";{delay}"
            )

        neurons = [
            {"id": i, "content": self.start[i][0], "rules": [text(*each) for each in rules]}
            for i, rules in enumerate(self.rules)
        ]
        neurons[0] |= {"type": "input", "content": self.train}
        neurons[-1]["type"] = "output"
        return {
            "neurons": neurons,
            "synapses": [{"from": i, "to": j, "weight": w} for (i, j), w in self.weights.items()],
        }

    def moves(self, i, spikes, wait, held):
        """Each of a neuron's next (spikes, wait, held, sent); None if it can do nothing."""
        if i == 0:
            return [(spikes - 1, 0, 0, self.train[-spikes])] if spikes else None
        if wait:
            return [(spikes, wait - 1, held, 0) if wait > 1 else (spikes, 0, 0, held)]
        sends = any(source == i for source, _ in self.weights)
        return [
            (spikes - consumed, delay, produced * sends, 0) if delay else (spikes - consumed, 0, 0, produced)
            for guard, consumed, produced, delay in self.rules[i]
            if spikes >= consumed and re.fullmatch(guard, "a" * spikes)
        ]

    def successors(self, state):
        """Each next state with what the output gets; the first neuron's choice varies fastest."""
        moves = [self.moves(i, *each) for i, each in enumerate(state)]
        choices = [each or [(own[0], 0, 0, 0)] for each, own in zip(moves, state, strict=True)]
        for backward in itertools.product(*choices[::-1]) if any(moves) else ():
            after = [list(each) for each in backward[::-1]]
            for (i, j), weight in self.weights.items():
                after[j][0] += after[i][3] * weight * (after[j][1] == 0)
            yield (*(tuple(each[:3]) for each in after[:-1]), (0, 0, 0)), after[-1][0]

    def explore(self, max_spikes):
        numbers, states, transitions = {self.start: 0}, [self.start], []
        for source, state in enumerate(states):
            for after, sent in self.successors(state):
                if max(sent, *(each[0] for each in after)) > max_spikes:
                    transitions.append([source, -1, 0])
                    continue
                if after not in numbers:
                    numbers[after] = len(states)
                    states.append(after)
                transitions.append([source, numbers[after], sent])
        return states, transitions
