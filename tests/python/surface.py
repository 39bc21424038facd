"""The public names of the package and the command. Run, it prints them as JSON."""

import ast
import enum
import importlib
import inspect
import json
import re
import subprocess

MODULES = [
    "",
    ".fft",
    ".imaging",
    ".linalg",
    ".neighbors",
    ".nengo",
    ".neurons",
    ".ode",
    ".scattering",
    ".snp",
    ".stats",
]


def compiled_parameters(function):
    text, _, defaults = function.__nb_signature__[0]
    text = re.sub(r"\\=?(\d+)", lambda number: repr(repr(defaults[int(number[1])])), text)
    given = ast.parse(f"{text}: ...").body[0].args
    values = [None] * (len(given.posonlyargs + given.args) - len(given.defaults)) + given.defaults + given.kw_defaults
    names = (
        ["/"] * len(given.posonlyargs)
        + [each.arg for each in given.args]
        + ["*" + each.arg for each in given.kwonlyargs]
    )
    return [
        name + ("" if value is None else f"={ast.literal_eval(value)}")
        for name, value in zip(names, values, strict=True)
    ]


def parameters(function):
    """Such as "x", "n=3", "*keyword=None", "/" for one without a name, and "..." for any number."""
    if hasattr(function, "__nb_signature__"):
        return compiled_parameters(function)
    if not inspect.isfunction(function):
        return []
    marks = {"KEYWORD_ONLY": "*{}", "POSITIONAL_ONLY": "/", "VAR_POSITIONAL": "...", "VAR_KEYWORD": "*..."}
    return [
        marks.get(each.kind.name, "{}").format(each.name) + ("" if each.default is each.empty else f"={each.default!r}")
        for each in inspect.signature(function).parameters.values()
    ]


def of_package():
    found = {}
    for suffix in MODULES:
        try:
            module = importlib.import_module("kernsmith" + suffix)
        except ModuleNotFoundError:
            continue
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            found[path] = parameters(value)
            if inspect.isclass(value) and value.__module__.startswith("kernsmith"):
                own = [base for base in value.__mro__ if base.__module__.startswith("kernsmith")]
                for member in {each for base in own for each in (*vars(base), *vars(base).get("__annotations__", ()))}:
                    if member[0] != "_" or (member in ("__init__", "__call__") and not issubclass(value, enum.Enum)):
                        function = inspect.getattr_static(value, member, None)
                        found[f"{path}.{member}"] = parameters(getattr(function, "__func__", function))
    return found


def of_command(program, words=()):
    text = subprocess.run([program, *words, "--help"], capture_output=True, text=True, check=True).stdout
    options, _, subcommands = text.partition("\nSubcommands:")
    flags = re.findall(r"^  (-\S+)", options, re.MULTILINE)
    found = {" ".join(["kernsmith", *words]): sorted(re.findall(r"(?<![\w-])-[\w-]+", " ".join(flags)))}
    for name in re.findall(r"^  ([a-z][\w-]*)", subcommands, re.MULTILINE):
        found |= of_command(program, (*words, name))
    return found


def breaks(old, new):
    """Whether a call that suits the parameters `old` could fail or change with `new`."""

    def kept(was, now):
        return now == was or ("=" not in was and now.partition("=")[0] == was)

    old_places, new_places = ([each for each in side if each[0] != "*"] for side in (old, new))
    if len(new_places) < len(old_places) or not all(map(kept, old_places, new_places)):
        return True
    if not all(any(kept(was.lstrip("*"), now.lstrip("*")) for now in new) for was in old):
        return True
    known = {each.lstrip("*").partition("=")[0] for each in old}
    return any("=" not in each and each.lstrip("*") not in {*known, "..."} for each in new)


if __name__ == "__main__":
    parts = {"package": of_package(), "command": of_command("kernsmith")}
    lines = {
        part: ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in sorted(each.items()))
        for part, each in parts.items()
    }
    print("{" + ", ".join(f'"{part}": {{\n{text}\n}}' for part, text in lines.items()) + "}")
