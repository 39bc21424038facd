"""The C++ of all pages as one program, so that the headers are compiled once. Its argument is the page to run."""

import fcntl
import re
import subprocess

from given import CPP_VARIABLES
from pages import PAGES, ROOT, blocks_of

INCLUDE = re.compile(r"^#include.*", re.M)
# What docs/conventions.md says that snippets leave out.
START = "#include <algorithm>\n#include <iostream>\n#include <kernsmith/kernsmith.hpp>\nnamespace ks = kernsmith;\n"


def source():
    includes, functions, calls = START, "", ""
    for number, page in enumerate(PAGES):
        blocks = [block for block in blocks_of(page) if block.language == "cpp"]
        if not blocks:
            continue
        body = CPP_VARIABLES.get(page, "")
        for block in blocks:
            place = f'\n#line {block.line} "{ROOT / page}"\n'
            includes += place + "\n".join(INCLUDE.findall(block.text))
            # A block sees the variables of those before it, and may declare their names again.
            body += "{" + place + INCLUDE.sub("", block.text)
        functions += f"\nvoid page_{number}() {{ {body} {'}' * len(blocks)} }}"
        calls += f'if (page == "{page}") return page_{number}(), 0;\n'
    return f"{includes}{functions}\nint main(int, char** words) {{ std::string page = words[1];\n{calls}return 2; }}\n"


def build(folder, libraries):
    """Of the processes that share the folder, only the first compiles."""
    program = folder / "snippets"
    with open(folder / "snippets.cpp", "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not program.exists():
            (folder / "snippets.cpp").write_text(source())
            command = ["g++", "-std=c++20", "-O0", f"-I{ROOT}/include", file.name, "-o", program, f"-L{libraries}"]
            command += [f"-Wl,-rpath,{libraries}", "-lkernsmith_solvers", "-lkernsmith_core"]
            result = subprocess.run(command, capture_output=True, text=True)
            assert result.returncode == 0, result.stderr
    return program
