"""Carries out the steps of one page, from a JSON file. Its Python blocks share their variables."""

import json
import subprocess
import sys
from pathlib import Path

variables = {"__name__": "__main__"}
for action, text, *name in json.loads(Path(sys.argv[1]).read_text()):
    if action == "python":
        exec(compile(text, *name, "exec"), variables)
    elif action == "write":
        Path(*name).write_text(text)
    elif status := subprocess.run(["bash", "-o", "pipefail", "-c", text]).returncode:
        sys.exit(status)
