"""sasmodels' plug-in models, a Python table with C source, as the text of a model file."""

import importlib.util
import math
import re
import runpy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._errors import ArgumentError, FileError

# What sasmodels defines before a plug-in's code.
HELPERS = """
#define FLOAT_SIZE (KS_DOUBLE ? 8 : 4)
#define SAS_DOUBLE double
#define M_PI_180 (M_PI / 180.0)
#define M_4PI_3 (4.0 * M_PI / 3.0)
#define SINCOS(angle, s, c) do { const double ks_angle = (angle); s = sin(ks_angle), c = cos(ks_angle); } while (0)
#define powr(x, y) pow((double)(x), (double)(y))
#define pown powr
inline double clip(double x, double low, double high) { return fmin(fmax(x, low), high); }
inline double sas_sinx_x(double x) { return ks_sinc(x); }
inline void SET_VEC(double* to, double x, double y, double z) { to[0] = x, to[1] = y, to[2] = z; }
inline void SCALE_VEC(double* v, double factor) { SET_VEC(v, factor * v[0], factor * v[1], factor * v[2]); }
inline void ADD_VEC(double* to, double* u, double* v) { SET_VEC(to, u[0] + v[0], u[1] + v[1], u[2] + v[2]); }
inline double SCALAR_VEC(double* u, double* v) { return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]; }
inline double MAG_VEC(double* v) { return sqrt(SCALAR_VEC(v, v)); }
inline void ORTH_VEC(double* to, double* u, double* v) {
  const double along = SCALAR_VEC(u, v) / SCALAR_VEC(v, v);
  SET_VEC(to, u[0] - along * v[0], u[1] - along * v[1], u[2] - along * v[2]);
}
"""
# A model file gives these a meaning, and C++ the last few.
RESERVED = (
    "Parameters real amplitude section intensity mean_amplitudes oriented_intensity detector_intensity "
    "structure_factor volume wall_volume effective_radius is_valid prepare "
    "class new delete this template private public operator namespace"
)
# What each function takes before the parameters.
LEADING = {"form_volume": "", "shell_volume": "", "Iq": "q", "Iqxy": "qx qy", "Iqac": "qab qc", "Iqabc": "qa qb qc"}
ROLES = {"volume": "size", "orientation": "angle", "sld": "sld", "magnetic": "plain", "": "plain"}


@dataclass
class Row:
    name: str
    unit: str
    default: float
    limits: tuple[float, float]
    kind: str
    description: str
    is_whole: bool

    @property
    def stem(self) -> str:
        return self.name.partition("[")[0]


def installed_models() -> Path | None:
    """The folder of sasmodels' own models and libraries. Finding it imports nothing."""
    package = importlib.util.find_spec("sasmodels")
    return Path(package.origin).parent / "models" if package and package.origin else None


def find(name: str) -> Path | None:
    """The plug-in that a part of a model's expression names: a file, or a model of an installed sasmodels."""
    if name.endswith(".py"):
        return Path(name)
    folder = installed_models() if name.isidentifier() else None
    return folder / f"{name}.py" if folder and (folder / f"{name}.py").is_file() else None


def one_line(text: object) -> str:
    return " ".join(str(text).replace("\\", " ").split())


def file_label(name: str) -> str:
    return re.sub(r"[^\w./() -]", "?", name, flags=re.ASCII)


def read_row(entry: Any) -> Row:
    cells: list[Any] = [*entry, *("", math.nan, None, "", "")[len(entry) - 1 :]]
    name, unit, default, limits, kind, description = cells
    name = name.replace(" ", "")
    if not re.fullmatch(r"[A-Za-z_]\w*(\[\w+\])?", name, re.ASCII) or kind not in ROLES:
        raise ValueError(f"the name {name!r} or the type {kind!r} is not one that sasmodels takes")
    has_choices = limits is not None and isinstance(limits[0], list | tuple)
    low, high = (0, len(limits[0]) - 1) if has_choices else limits or (-math.inf, math.inf)
    row = Row(name, unit, float(default), (float(low), float(high)), kind, description, has_choices)
    if not kind and (row.stem.startswith("sld") or row.stem.endswith("sld")):
        row.kind = "sld"
    return row


def read_sources(path: Path, names: list[str]) -> Iterator[tuple[str, str]]:
    folders = [folder for folder in (path.parent, installed_models()) if folder]
    for name in names:
        found = next((folder / name for folder in folders if (folder / name).is_file()), None)
        if not found:
            hint = "" if len(folders) > 1 else "; sasmodels, which has the lib/ files, is not installed"
            raise FileError(f"{path}: its source '{name}' is not in {' or '.join(map(str, folders))}{hint}")
        yield name, found.read_text(errors="replace")


def adapt(code: str) -> str:
    """sasmodels' C as CUDA C++, line for line, without its comments."""
    code = re.sub(
        r'"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?\*/',
        lambda found: found[0] if found[0][0] == '"' else " " + "\n" * found[0].count("\n"),
        code,
        flags=re.S,
    )
    code = re.sub(rf"\b({'|'.join(RESERVED.split())})\b", r"plugin_\1", code)
    # Its largest tables would overflow constant memory, so all go to global memory.
    code = re.sub(r"\b(?:static\s+)?p?constant\b(?=[\w\s]+\[[^\]]*\]\s*=)", "__device__", code)
    code = re.sub(r"\bp?constant\b(?=[\w\s]+\*)", "KS_GLOBAL const", code)
    return re.sub(r"\bp?constant\b", "const", re.sub(r"\bpglobal\b", "", code))


def lift_tables(code: str) -> tuple[str, list[str]]:
    """Takes the long tables of plain numbers out of the code, as lines for the header."""
    lines = []

    def lift(found: re.Match[str]) -> str:
        numbers = found[3].replace(",", " ").split()
        if len(numbers) < 256 or found[2] not in ("", str(len(numbers))) or code.count(f"double {found[1]}[") > 1:
            return found[0]
        lines.append(f"table: {found[1]} {' '.join(each.lstrip('+') for each in numbers)}")
        return "\n" * found[0].count("\n")

    return re.sub(r"__device__\s+double\s+(\w+)\[(\d*)\]\s*=\s*\{([-+.,\deE\s]*)\}\s*;", lift, code), lines


def declared(rows: list[Row]) -> list[str]:
    return [f"double {'*' * (row.stem != row.name)}{row.stem}" for row in rows]


def bridge(module: Mapping[str, Any], rows: list[Row], defined: set[str]) -> Iterator[str]:
    """The functions of a model file, each as a call of the plug-in's."""

    def call(function: str, leading: str, chosen: list[Row]) -> str:
        return f"{function}({', '.join([*leading.split(), *(f'ks_p.{row.stem}' for row in chosen)])})"

    def define(name: str, leading: str, function: str, chosen: list[Row]) -> str:
        own = "".join(f", double {each}" for each in leading.split())
        return f"double {name}(Parameters ks_p{own}) {{ return {call(function, leading, chosen)}; }}"

    sizes = [row for row in rows if row.kind == "volume"]
    angles = [row for row in rows if row.kind == "orientation"]
    inputs = [row for row in rows if row.kind not in ("orientation", "magnetic")]
    if module.get("have_Fq"):
        yield (
            "void mean_amplitudes(Parameters ks_p, double q, double* f1, double* f2) "
            f"{{ {call('Fq', 'q f1 f2', inputs)}; }}"
        )
    else:
        yield define("structure_factor" if module.get("structure_factor") else "intensity", "q", "Iq", inputs)
    if oriented := next((name for name in ("Iqabc", "Iqac") if name in defined), None):
        yield define("oriented_intensity", LEADING[oriented], oriented, inputs)
    elif "Iqxy" in defined:
        yield define("detector_intensity", "qx qy", "Iqxy", inputs + angles)
    if sizes and "form_volume" in defined:
        yield define("volume", "", "form_volume", sizes)
    if sizes and "shell_volume" in defined:
        yield define("wall_volume", "", "shell_volume", sizes)
    if sizes and module.get("radius_effective_modes"):
        radius = call("radius_effective", "mode", sizes)
        yield f"double effective_radius(Parameters ks_p, int mode) {{ return {radius}; }}"
    if valid := module.get("valid"):
        stems = {row.stem for row in rows}
        test = re.sub(r"\b[A-Za-z_]\w*", lambda word: f"ks_p.{word[0]}" if word[0] in stems else word[0], valid)
        yield f"bool is_valid(Parameters ks_p) {{ return {test}; }}"


def header(module: Mapping[str, Any], rows: list[Row], code: str, has_jitter: bool) -> Iterator[str]:
    yield "scattering model: 1"
    yield f"title: {one_line(module.get('title', ''))}"
    controls = {row.name.partition("[")[2][:-1] for row in rows}
    for row in rows:
        role = "count" if row.is_whole or row.name in controls else ROLES[row.kind]
        unit = one_line(row.unit).replace(" ", "_") if row.unit not in ("", "None") else "-"
        yield (
            f"parameter: {row.name} {unit} {row.default} {row.limits[0]} {row.limits[1]} "
            f"{'plain' if role == 'angle' and not has_jitter else role} {one_line(row.description)}"
        )
    if (modes := module.get("radius_effective_modes")) and any(row.kind == "volume" for row in rows):
        yield f"radii: {', '.join(one_line(mode).replace(',', ' ') for mode in modes)}"
    if valid := module.get("valid"):
        yield f"needs: {one_line(valid)}"
    if not module.get("single", True):
        yield "precision: float64"
    if re.search(r"\b(gauss_weights|GAUSS_N|Gauss\d+Z)\b", code):
        yield "cost: 1000"


def translate(path: Path) -> str:
    """Runs the plug-in's Python, as sasmodels would, and returns a model file that stands alone."""
    if not path.is_file():
        raise FileError(f"there is no plug-in '{path}'")
    try:
        module = runpy.run_path(str(path), run_name=path.stem)
    except Exception as error:
        raise ArgumentError(f"{path}: running the plug-in raised {type(error).__name__}: {error}") from error
    if "parameters" not in module or callable(module.get("Iq")) or "translation" in module:
        raise ArgumentError(
            f"{path}: expected a table of `parameters` with C source. A model in plain Python, and one that is "
            "made of others or has their parameters translated, cannot run here"
        )
    try:
        rows = [read_row(entry) for entry in module["parameters"]]
    except (TypeError, ValueError, AttributeError, IndexError) as error:
        raise ArgumentError(f"{path}: a row of its parameters is wrong: {error}") from None

    files = list(read_sources(path, module.get("source", [])))
    if module.get("c_code"):
        files.append((f"{path.name} (c_code)", module["c_code"]))
    for function, leading in LEADING.items():
        if isinstance(body := module.get(function), str):
            chosen = [row for row in rows if row.kind == "volume" or (leading and row.kind != "orientation")]
            chosen += [row for row in rows if row.kind == "orientation" and function == "Iqxy"]
            arguments = ", ".join([*(f"double {each}" for each in leading.split()), *declared(chosen)])
            files.append((f"{path.name} ({function})", f"double {function}({arguments or 'void'}) {{ {body}\n}}"))
    code = "".join(f'#line 1 "{file_label(name)}"\n{adapt(text)}\n' for name, text in files)
    defined = set(re.findall(r"\b(?:double|void)\s+(\w+)\s*\(", code))
    if ("Fq" if module.get("have_Fq") else "Iq") not in defined:
        raise ArgumentError(f"{path}: its C source defines no {'Fq' if module.get('have_Fq') else 'Iq'}")
    if "form_volume" not in defined and any(row.kind == "volume" for row in rows):
        raise ArgumentError(f"{path}: it has parameters of the type 'volume', and no form_volume in C")

    code, tables = lift_tables(code)
    settings = header(module, rows, code, bool({"Iqac", "Iqabc"} & defined))
    lines = "".join(f"// {line}\n" for line in (*settings, *tables))
    return f'{lines}{HELPERS}{code}#line 1 "<plug-in>"\n' + "\n".join(bridge(module, rows, defined)) + "\n"
