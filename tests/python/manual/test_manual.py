"""Every fenced block of the README and the manual is used, by the rules in steps.py."""

import json
import os
import re
from pathlib import Path

import cpp_snippets
import pytest
from given import CPP_VARIABLES, FILES
from pages import PAGES, ROOT, blocks_in, blocks_of, commands_of, prose_of
from special_cases import NEEDS, REPLACED, RUN_ELSEWHERE
from steps import outputs_of, steps_of

# What a build says of a format whose optional library it does not have.
LEFT_OUT = r"this (build lacks|build cannot read|kernsmith was built without) .*"


@pytest.fixture(scope="session")
def snippets(tmp_path_factory, bin_dir):
    own = tmp_path_factory.getbasetemp()
    return cpp_snippets.build(own.parent if "PYTEST_XDIST_WORKER" in os.environ else own, bin_dir.parent / "lib")


@pytest.fixture
def follow(python, bin_dir, subtests):
    """Does what the blocks say, in a folder that looks like a checkout after `make build`."""
    for name, target in ("examples", ROOT / "examples"), ("Makefile", ROOT / "Makefile"), ("build/bin", bin_dir):
        (python.path / name).parent.mkdir(exist_ok=True)
        (python.path / name).symlink_to(target)
    python.env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    # Nengo's plug-in does not load in the pytest that a page starts.
    python.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    # The variables of the make that runs the tests would reach a page's.
    for name in "MAKEFLAGS", "BUILD":
        python.env.pop(name, None)

    def can_run(block):
        for words, (need, is_met) in NEEDS.items():
            if words in block.text:
                if is_met(bin_dir.parent, [each["id"] for each in python.json("kernsmith devices")["devices"]]):
                    continue
                with subtests.test("one block"):
                    pytest.skip(f"{block} needs {need}")
                return False
        return True

    def run(blocks):
        python.write("steps.json", json.dumps([step for block, step in steps_of(blocks) if can_run(block)]))
        runner = Path(__file__).with_name("runner.py")
        # Importing Nengo 4.1 gives that warning.
        result = python.run(f"python3 -W error -W ignore:numpy.core {runner} steps.json", status=None)
        printed = result.stdout + result.stderr
        if result.returncode != 0 and (lack := re.search(LEFT_OUT, result.stderr)):
            pytest.skip(lack[0])
        assert result.returncode == 0, printed
        assert "warning:" not in result.stderr, result.stderr
        for block in outputs_of(blocks):
            assert block.text in printed, f"{block}: the page prints something else:\n{printed}"

    return run


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)])
def test_the_page_runs(page, python, follow, request, monkeypatch):
    blocks = blocks_of(page)
    if any(block.language == "cpp" for block in blocks):
        (python.path / "snippets").symlink_to(request.getfixturevalue("snippets"))
    if page in FILES:
        monkeypatch.chdir(python.path)
        FILES[page]()
    follow(blocks)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("```sh\ntrue\nfalse && true\ntrue\n```", "page.md:3: wrong exit status"),
        ("```sh\ntrue  # exits with 1\n```", "page.md:2: wrong exit status"),
        ("```sh\necho kernsmith: warning: odd >&2\n```", "warning: odd"),
        ("```python\nx = 0\n```\n```python\n1 / x\n```", 'page.md", line 5'),
        ("```sh\necho 1\n```\n\n```text\n2\n```", "page.md:6: the page prints something else"),
        ("```\nls\n```", "nothing runs a block of the language ''"),
        ("```bash\nls\n```", "nothing runs a block of the language 'bash'"),
        ("In `a.cu`:\n```cuda\nint a;\n```", "no later block uses a.cu"),
        ("```cmake\nfind_package(kernsmyth)\n```", "does not build with"),
    ],
)
def test_a_broken_page_fails(follow, text, message):
    with pytest.raises(AssertionError, match=message):
        follow(list(blocks_in(text, "page.md")))


def test_no_code_lies_outside_the_blocks_that_are_found():
    """Such as behind an indented fence, one of tildes, or a blank line and four spaces."""
    assert len(PAGES) > 30
    assert [page for page in PAGES if re.search(r"```|~~~|\n\n {4}", prose_of(page))] == []


def test_the_special_cases_are_needed_and_true():
    blocks = [block for page in PAGES for block in blocks_of(page)]
    commands = [command for block in blocks if block.language == "sh" for _, command in commands_of(block)]
    for start, (path, words) in RUN_ELSEWHERE.items():
        assert any(command.startswith(start) for command in commands), start
        assert words in (ROOT / path).read_text(), start
    for page, replaced in REPLACED.items():
        assert [words for words in replaced if words not in "".join(block.text for block in blocks_of(page))] == []
    assert [words for words in NEEDS if all(words not in block.text for block in blocks)] == []
    assert {*FILES, *CPP_VARIABLES} <= set(PAGES)
