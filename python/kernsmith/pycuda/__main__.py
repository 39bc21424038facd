"""Runs a PyCUDA script on kernsmith."""

import argparse
import os
import runpy
import sys

from . import install


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m kernsmith.pycuda", description=__doc__, allow_abbrev=False)
    parser.add_argument("--device", help="cuda:N or cpu; by default a GPU if there is one")
    parser.add_argument("--strict", action="store_true", help="make an argument that does not fit an error")
    parser.add_argument("--check", action="store_true", help="run on cpu, and look for stray accesses and races")
    parser.add_argument("-m", dest="is_module", action="store_true", help="the script is a module's name")
    parser.add_argument("script", nargs=argparse.PARSER, help="the script, and its own arguments")
    options = parser.parse_args()
    script = options.script[0]
    if not options.is_module and not os.path.exists(script):
        parser.error(f"there is no file '{script}'")
    if options.device or options.check:
        os.environ["KERNSMITH_DEVICE"] = options.device or "cpu"
    sys.argv = options.script
    if not options.is_module:
        sys.path[0] = os.path.dirname(os.path.realpath(script))
    install(strict=options.strict or None, check=options.check or None)
    if options.is_module:
        runpy.run_module(script, run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    main()
