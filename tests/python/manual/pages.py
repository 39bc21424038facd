"""The README and the manual, as prose and fenced blocks."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PAGES = ["README.md", "examples/README.md", *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(.*)\n((?:.*\n)*?)```$", re.M)


@dataclass(frozen=True)
class Block:
    page: str
    line: int  # Of the first line inside the fence.
    language: str
    text: str
    lead: str  # The prose since the block before.

    def __str__(self):
        return f"{self.page}:{self.line}"


def blocks_in(text, page):
    end = 0
    for match in FENCED.finditer(text):
        yield Block(page, text.count("\n", 0, match.start()) + 2, match[1], match[2], text[end : match.start()].strip())
        end = match.end()


def blocks_of(page):
    return list(blocks_in((ROOT / page).read_text(), page))


def prose_of(page):
    return FENCED.sub("", (ROOT / page).read_text())


def commands_of(block):
    """Each command of a shell block with its line. It takes in continued lines and a here-document."""
    for match in re.finditer(r"^(?:.*<<'?(\w+)'?\n(?:.*\n)*?\1|(?:.*\\\n)*.*)\n", block.text, re.M):
        if match[0].strip() and not match[0].startswith("#"):
            yield block.line + block.text.count("\n", 0, match.start()), match[0]
