"""The results as one table in Markdown."""

import re

from results import Run, all_rows
from rows import Row, digits, tally

COLUMNS = ["Group", "Work", "Device", "kernsmith", "Peer", "Peer's figure", "Times as fast, or share", "Target", "Met"]


def plain(text: str) -> str:
    """On one line, and with nothing that Markdown would take for its own."""
    return re.sub(r"([\\`*_|<>\[\]&~$])", r"\\\1", " ".join(text.split()))


def cells(row: Row) -> list[str]:
    ours = "**failed**" if row.error else "skipped" if row.figure is None else f"{digits(row.figure)} {row.unit}"
    theirs = "" if not row.peer else "missing" if row.peer_figure is None else f"{digits(row.peer_figure)} {row.unit}"
    verdict = {True: "yes", False: "**no**", None: "not measured" if row.target else ""}[row.is_met]
    names = [plain(each) for each in (row.group, row.work, row.device)]
    return [*names, ours, plain(row.peer), theirs, row.ratio, row.target, verdict, plain(row.error or row.note)]


def header(runs: list[Run]) -> list[str]:
    """Runs from different machines give a title several lines."""
    facts = dict.fromkeys(fact for run in runs for fact in run.machine.items())
    titles = list(dict.fromkeys(title for title, _ in facts))
    return [f"- {plain(title)}: {plain(text)}" for title, text in sorted(facts, key=lambda f: titles.index(f[0]))]


def table(runs: list[Run]) -> str:
    rows = all_rows(runs)
    lines = [[*COLUMNS, "Note"], ["---"] * (len(COLUMNS) + 1), *map(cells, rows)]
    body = [f"| {' | '.join(line)} |" for line in lines]
    return "\n".join(["# Benchmarks", "", *header(runs), "", tally(rows), "", *body, ""])
