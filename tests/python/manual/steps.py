"""What each block of a page becomes. A block that would not be used is an error.

- `sh` and `python` blocks run in their order, in one folder. A command that fails on purpose says `# exits with 1`.
- The `cpp` blocks are one function, which runs at the last of them.
- A `cuda`, `opencl`, `jinja` or `json` block is the file that the prose before it names last, which a later block uses.
- A `text` block is no code. With no prose after the block before it, it is a part of what the page prints.
"""

import re

from pages import ROOT, commands_of
from special_cases import CMAKE_PROJECTS, CMAKE_URL, REPLACED, RUN_ELSEWHERE

PROGRAMS = ("sh", "python", "cpp")
FILES = ("cuda", "opencl", "jinja", "json")


def script_of(block):
    """It tests each status itself, since `set -e` lets a failure before `&&` pass."""
    script = ""
    for line, command in commands_of(block):
        if command.startswith(tuple(RUN_ELSEWHERE)):
            continue
        for written, run in REPLACED.get(block.page, {}).items():
            command = command.replace(written, run)
        status = match[1] if (match := re.search(r"# exits with (\d)", command)) else 0
        script += f'{command}[ $? = {status} ] || {{ echo "{block.page}:{line}: wrong exit status" >&2; exit 1; }}\n'
    return script


def file_name_of(block, later):
    names = re.findall(r"`([\w/]+\.[\w.]+)`", block.lead)
    assert names, f"{block}: the prose before it names no file"
    is_used = any(names[-1] in each.text for each in later if each.language in PROGRAMS)
    assert is_used, f"{block}: no later block uses {names[-1]}"
    return names[-1]


def check_cmake(block):
    projects = (ROOT / CMAKE_PROJECTS).read_text()
    for line in block.text.replace(*CMAKE_URL).splitlines():
        assert line in projects, f"{block}: {CMAKE_PROJECTS} does not build with {line}"


def steps_of(blocks):
    """Each block with what runner.py does for it."""
    for at, block in enumerate(blocks):
        later = blocks[at + 1 :]
        if block.language == "sh":
            yield block, ["shell", script_of(block)]
        elif block.language == "python":
            yield block, ["python", "\n" * (block.line - 1) + block.text, str(ROOT / block.page)]
        elif block.language == "cpp":
            if all(each.language != "cpp" for each in later):
                yield block, ["shell", f"./snippets {block.page}"]
        elif block.language in FILES:
            yield block, ["write", block.text, file_name_of(block, later)]
        elif block.language == "cmake":
            check_cmake(block)
        else:
            assert block.language == "text", f"{block}: nothing runs a block of the language '{block.language}'"


def outputs_of(blocks):
    return [block for block in blocks[1:] if block.language == "text" and not block.lead]
