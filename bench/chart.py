"""The headline rows as one SVG: a bar of times as fast for each, on a logarithmic axis."""

import itertools
import math
from html import escape

from rows import Row, tally

MOST_ROWS = 48
WIDTH, LINE, TOP = 980, 17, 78
LABELS_END, LEFT, RIGHT = 530, 545, 915
# It has a background of its own, since an image cannot tell the color of the page around it.
PAPER, INK, FAINT, GRID = "#ffffff", "#1f2328", "#59636e", "#d1d9e0"
FASTER, SLOWER, MISSED = "#2f7fd1", "#e69f00", "#c62828"


def chosen(rows: list[Row]) -> list[Row]:
    """The headline rows, and as many of the other missed targets as there is room for, the worst first."""
    measured = [row for row in rows if row.speed]
    missed = [row for row in measured if not row.headline and row.needed_speed and not row.is_met]
    missed.sort(key=lambda row: (row.speed or 1) / (row.needed_speed or 1))
    kept = [*(row for row in measured if row.headline), *missed][:MOST_ROWS]
    return [row for row in measured if row in kept]


def text(x: float, y: float, words: str, anchor: str = "start", color: str = INK, weight: str = "normal") -> str:
    words = escape("".join(each if each.isprintable() else " " for each in words))
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" fill="{color}" font-weight="{weight}">{words}</text>'


def box(x: float, y: float, width: float, height: float, color: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{color}"/>'


def legend() -> list[str]:
    parts = [text(16, 26, "kernsmith: times as fast as the peer or baseline", weight="bold")]
    for x, color, words in ((LEFT, FASTER, "faster"), (LEFT + 75, SLOWER, "slower"), (LEFT + 155, MISSED, "missed")):
        parts += [box(x, 17, 14, 10, color), text(x + 19, 26, words)]
    return [*parts, box(LEFT + 240, 14, 2, 15, INK), text(LEFT + 248, 26, "target")]


def shortened(words: str, most: int) -> str:
    return words if len(words) <= most else words[: most - 1] + "…"


def chart(rows: list[Row]) -> str:
    shown = chosen(rows)
    speeds = [1, *(each for row in shown for each in (row.speed, row.needed_speed) if each)]
    low, high = math.log10(min(speeds) / 1.5), math.log10(max(speeds) * 1.5)

    def place(speed: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(speed) - low) / (high - low)

    rules, bars, y = [], [], TOP - 18
    for group, members in itertools.groupby(shown, lambda row: row.group):
        rules.append(box(16, y, WIDTH - 32, 0.5, GRID))
        bars.append(text(16, y + 15, group, weight="bold"))
        y += 2
        for row in members:
            speed = row.speed or 1
            start, end = sorted([place(1), place(speed)])
            color = MISSED if row.is_met is False else FASTER if speed >= 1 else SLOWER
            label = shortened(f"{row.work} ({row.device}) vs. {row.peer}", 72)
            bars += [text(LABELS_END, y + 13, label, "end"), box(start, y + 3, max(end - start, 1), 11, color)]
            if row.needed_speed:
                bars.append(box(place(row.needed_speed) - 1, y + 1, 2, 15, INK))
                end = max(end, place(row.needed_speed))
            bars.append(text(end + 6, y + 13, row.ratio, color=MISSED if row.is_met is False else INK))
            y += LINE
        y += 3
    steps = (1, 2, 5) if high - low < 2.5 else (1,)
    for tick in (step * 10.0**power for power in range(math.floor(low), math.ceil(high)) for step in steps):
        if low <= math.log10(tick) <= high:
            rules.append(box(place(tick) - 0.5, TOP - 22, 1, y - TOP + 26, FAINT if tick == 1 else GRID))
            rules += [text(place(tick), at, f"{tick:,g}", "middle", FAINT) for at in (TOP - 27, y + 17)]
    height = y + 48
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" height="{height}" '
        'font-family="Helvetica, Arial, sans-serif" font-size="12">'
    )
    paper = f'<rect width="{WIDTH}" height="{height}" rx="6" fill="{PAPER}"/>'
    footer = text(16, y + 36, f"{len(shown)} of the table's {len(rows)} rows. {tally(rows)}", color=FAINT)
    return "\n".join([opening, paper, *legend(), *rules, *bars, footer, "</svg>", ""])
