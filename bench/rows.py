"""The one shape in which every benchmark reports, and what follows from a row's figures."""

import re
from dataclasses import dataclass

TARGET = re.compile(r"at (least|most) ([0-9.]+) ?(.+)")


@dataclass(frozen=True)
class Row:
    """One line of the table. row.hpp has the same fields."""

    group: str
    work: str
    device: str
    #: kernsmith's. A row with neither a figure nor an error was skipped, and its note says why.
    figure: float | None = None
    #: A time, or a rate if it ends in "/s".
    unit: str = ""
    peer: str = ""
    #: In the same unit. None if the peer is missing.
    peer_figure: float | None = None
    #: Whether the peer is a limit, such as a copy, so that the ratio reads as a percentage.
    share: bool = False
    #: "at least 3x" as fast as the peer, "at most 1.1x" as long, "at least 97%" of its speed, or a bound on the figure
    #: itself in its own unit, such as "at most 1 ms".
    target: str = ""
    #: Whether the chart has it.
    headline: bool = False
    note: str = ""
    #: What went wrong: a wrong answer, a crash or the time limit.
    error: str = ""

    def __post_init__(self) -> None:
        found = TARGET.fullmatch(self.target)
        if self.target and not (found and found[3] in ("x", "%", self.unit)):
            raise ValueError(f"the target {self.target!r} does not suit a figure in {self.unit!r}")

    @property
    def speed(self) -> float | None:
        """How many times as fast as the peer kernsmith is."""
        if self.error or not self.figure or not self.peer_figure:
            return None
        return self.figure / self.peer_figure if self.unit.endswith("/s") else self.peer_figure / self.figure

    @property
    def needed_speed(self) -> float | None:
        """The `speed` that just meets the target, if that is about the peer."""
        found = TARGET.fullmatch(self.target)
        if not found or found[3] not in ("x", "%"):
            return None
        number = float(found[2]) / (100 if found[3] == "%" else 1)
        return number if found[1] == "least" else 1 / number

    @property
    def is_met(self) -> bool | None:
        """None without a target, or without the figures to judge it by."""
        found = TARGET.fullmatch(self.target)
        if not found or self.figure is None or self.error:
            return None
        if self.needed_speed is not None:
            return None if self.speed is None else self.speed >= self.needed_speed * (1 - 1e-12)
        return self.figure >= float(found[2]) if found[1] == "least" else self.figure <= float(found[2])

    @property
    def ratio(self) -> str:
        """The speed, in the terms of the target."""
        if self.speed is None:
            return ""
        if self.share:
            return f"{digits(100 * self.speed)}%"
        if self.needed_speed is not None and self.target.startswith("at most"):
            return f"{digits(1 / self.speed)}x as long"
        return f"{digits(self.speed)}x"


def digits(number: float) -> str:
    """Three significant ones, with no exponent."""
    rounded = f"{number:.2e}"
    return f"{float(rounded):,.{max(0, 2 - int(rounded.partition('e')[2] or 0))}f}"


def tally(rows: list[Row]) -> str:
    verdicts = [row.is_met for row in rows if row.target]
    counts = f"Targets: {verdicts.count(True)} met, {verdicts.count(False)} missed"
    return f"{counts}, {verdicts.count(None)} not measured. Failures: {sum(bool(row.error) for row in rows)}."
