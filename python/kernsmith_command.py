"""Starts the `kernsmith` command. It stands outside the package, whose import would load NumPy first."""

import importlib.util
import os
import signal
import sys


def main() -> None:
    package = importlib.util.find_spec("kernsmith")
    if package is None or package.origin is None:
        sys.exit("kernsmith: its package is not installed")
    # Python ignores these, and a program that it starts would too.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(package.origin), "lib", "kernsmith"), ["kernsmith", *sys.argv[1:]])
