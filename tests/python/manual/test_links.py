"""The links between the pages, and to files of the repository."""

import re

import pytest
from pages import PAGES, ROOT, prose_of


def links_of(page):
    """The file and the anchor of each relative link."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        if not re.match(r"\w+:", target):
            path, _, anchor = target.partition("#")
            yield (((ROOT / page).parent / path).resolve() if path else ROOT / page), anchor


def anchors_of(path):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if any(links_of(page))])
def test_each_link_resolves(page):
    links = list(links_of(page))
    assert [str(path) for path, _ in links if not path.exists()] == []
    assert [f"{path}#{anchor}" for path, anchor in links if anchor and anchor not in anchors_of(path)] == []


def test_the_index_has_every_page():
    listed = {path for path, _ in links_of("docs/README.md")}
    assert [page for page in PAGES if ROOT / page not in listed] == ["docs/README.md"]
