"""The template engine against Jinja2, Python's % operator and string.Template."""

import json
import math
import random
import re
import string
import struct
import subprocess

import jinja2
import pytest

VALUES = {
    "n": 7,
    "m": -3,
    "big": 2**62 + 12345,
    "x": 0.1,
    "y": -2.5,
    "yes": True,
    "nothing": None,
    "s": "Float4",
    "code": "a = 1;\n\n  b = 2;\n",
    "xs": [3, 1, 2],
    "names": ["u", "V", "w", "v"],
    "pairs": [["a", 1], ["b", 2]],
    "cfg": {"tile": 16, "Type": "int", "dims": [4, 8]},
    "fields": [{"name": "u", "size": 2}, {"name": "v", "size": 3}],
}

FILES = {
    "part": "[{{ n }} {{ i|default('-') }}{% set n = 0 %}{{ n }}]\n",
    "lib": "dropped{% set width = 4 %}{% macro twice(v) %}{{ 2 * v }}/{{ n|default('?') }}{% endmacro %}",
}

EXPRESSIONS = """
n / 2; n // m; n % m; y // x; y % x; n ** 2; 2 ** m; -n ** 2; 2 ** n ** 2; big / 3; 3 / big; big > 4.6e18; +m
n ~ s ~ x; 1 + n * 2 - 3; s * 2; xs + [4]; 2 * xs; (n,); (n, s); {'a': n, 1: s}; [s, "it's", '\\n']; 'a' 'b' ~ n
1 < n <= 7; n == 7.0; xs < [3, 2]; n in xs; 'at' in s; 'tile' not in cfg; not n; n and s; m or s; nothing or n
s if n > 9; s if yes else n; xs[0]; xs[-1]; xs.1; pairs.0.1; xs[::-1]; s[1:-1]; s[:2]; xs[5:]; range(n)[2::2]|list
cfg.tile; cfg['dims'][1]; cfg.get('z', 5); cfg.keys()|list; cfg.values()|list; cfg.items()|list; cfg|items|list
gone is defined; cfg.z is undefined; xs[9] is defined; nothing is none; n is odd; n is not even; n is divisibleby 7
x is number; x is float; n is integer; s is string; cfg is mapping; xs is sequence; n is iterable; yes is boolean
n is gt 3; n is in xs; n is eq(7); yes is true; gone|default(4); 0|d(n, true); []|first|default(n); xs|first; s|last
'%d %5.2f %-4s| %#x %e %%' % (n, x, n, n, y); '%(tile)03d' % cfg; '%s' % xs; '%.3g'|format(x); '%(a)s'|format(a=n)
'{} {:>5} {:.3f} {:+04d} {:#b} {{}}'.format(n, s, x, n, n); '{1}{0}{k:*^9}'.format(n, m, k=s); '{:8}'.format(y)
xs|join(', '); fields|join('+', attribute='name'); xs|length; s|count; y|int; '12'|int + n; '1.5'|int + n; s|int(9)
n|float; '1e3'|float + n; y|round; x|round(3); y|round(0, 'ceil'); x|round(1, 'floor'); n|round; m|abs; y|abs
xs|min; names|max; xs|sum; fields|sum(attribute='size', start=1); s|upper; s|lower; s|capitalize; code|trim
s|replace('4', n); code|indent; code|indent(2, true, true); code|indent('// '); xs|reverse|list; s|reverse; s|list
names|sort; xs|sort(reverse=true); names|unique|list; cfg|dictsort; n|string ~ 1; xs|map('string')|join
fields|map(attribute='size')|list; xs|select('odd')|list; xs|reject('gt', 2)|list; range(n, 0, -2)|list; dict(a=n)
s.upper(); s.startswith('Fl'); s.endswith(('2', '4')); code.split(); code.split(';', 1); code.strip(); s.rstrip('4')
s.replace('t', 'tt'); '-'.join(names); xs.index(2); xs.count(1); n + 0x1F + 0b11 + 0o7 + 1_000; x * 1e17; x / 1e4
"""

TEMPLATES = [
    "{% if n < 3 %}a{% elif n < 9 %}b{% else %}c{% endif %}\n",
    "{% for i in xs %}{{ loop.index }}{{ loop.revindex0 }}{{ loop.length }}{{ ',' if not loop.last }}{% endfor %}",
    "{% for i in xs %}{{ loop.cycle('a', 'b') }}{{ loop.previtem|d('^') }}{{ loop.nextitem|d('$') }}{% endfor %}",
    "{% for k, v in pairs if v > 1 %}{{ k }}{{ loop.index0 }}{% else %}none{% endfor %}",
    "{% for i in [] %}{% else %}{% set n = 1 %}{{ n }}{% endfor %}{{ n }}",
    "{% for a, (b, c) in [(1, (2, 3))] %}{{ a + b + c }}{% endfor %}{% for k in cfg %}{{ k }}{% endfor %}",
    "{% for i in xs %}{% set n = n + i %}{{ n }} {% endfor %}{{ n }}",
    "{% if yes %}{% set a, b = 1, 2 %}{% endif %}{{ a }}{{ b }}",
    "{% set ns = namespace(t=0) %}{% for i in xs if ns.t < 4 %}{% set ns.t = ns.t + i %}{% endfor %}{{ ns.t }}",
    "{% set body %}{% set n = 1 %} <{{ n }}> {% endset %}{{ body|trim }}{{ n }}",
    "{% macro f(a, b=a + 1, c=n) %}{{ a }}{{ b }}{{ c }}{% endmacro %}{{ f(1) }} {{ f(1, c=5) }} {{ f(b=0, a=2) }}",
    "{% macro f(k) %}{{ k }}{{ f(k - 1) if k }}{% endmacro %}{{ f(40) }}",
    "{% macro f(a) %}{{ a|d('-') }}{{ i|d('-') }}{% endmacro %}{% for i in xs %}{{ f() }}{% endfor %}",
    "{% for i in xs %}{% include 'part' %}{% endfor %}{{ n }}{% include 'gone' ignore missing %}",
    "{% import 'lib' as lib %}{{ lib.twice(lib.width) }}",
    "{% from 'lib' import twice as t, width with context %}{{ t(width) }}",
    "a {% raw %} {{ n }} {% if %} {% endraw %} b {%- raw -%} c {%- endraw -%} d",
    "a {# note\n{{ n }} #} b {#- note -#} c {#note#} d {{- n -}} e {%+ if yes +%} f {% endif %}",
    "// {% for i in xs %}\nx[{{i}}];\n/* {% endfor %} */",
    "{{ '{{' }} {{ \"}}\" ~ n }} {{ {'a': {'b': n}}.a.b }}",
]


@pytest.fixture(scope="module")
def render(bin_dir):
    """Renders (text, values) pairs; each answer has "text" or "error"."""

    def run(cases):
        requests = "".join(json.dumps({"text": t, "values": v, "files": FILES}) + "\n" for t, v in cases)
        done = subprocess.run([bin_dir / "test_render"], input=requests, capture_output=True, text=True, check=True)
        return [json.loads(line) for line in done.stdout.split("\n")[:-1]]

    return run


ENVIRONMENT = jinja2.Environment(
    loader=jinja2.DictLoader(FILES), undefined=jinja2.StrictUndefined, keep_trailing_newline=True
)


def jinja(text):
    """Jinja2's output with C's booleans, or None where it raises."""
    try:
        return ENVIRONMENT.from_string(text).render(VALUES).replace("True", "true").replace("False", "false")
    except Exception:
        return None


def compare_with_jinja(render, texts):
    """Asserts that no template gives another result. Returns how many agree, and those that only Jinja2 renders."""
    agreed, refused = 0, []
    for text, answer in zip(texts, render((text, VALUES) for text in texts), strict=True):
        if "64 bits" in answer.get("error", ""):
            continue  # Python could spend hours on such an integer.
        expected = jinja(text)
        if "text" in answer:
            assert answer["text"] == expected, text
            agreed += 1
        else:
            assert re.match(r"\w+(\.cu)?:\d+: ", answer["error"])
            if expected is not None:
                refused.append((text, answer["error"]))
    return agreed, refused


def test_the_subset_matches_jinja(render):
    expressions = re.split(r"\n|; ", EXPRESSIONS.strip())
    texts = ["{{ " + expression + " }}" for expression in expressions] + TEMPLATES
    assert [text for text in texts if jinja(text) is None] == []
    assert compare_with_jinja(render, texts) == (len(texts), [])


# Productions by the type of their result: N is a number, S a string, L a list of numbers, A any of those.
GRAMMAR = {
    "N": (
        "n; m; x; y; big; yes; 0; 1; 2; 3; 0.5; 2.675; 1e-7; cfg.tile",
        "N + N; N - N; N * N; N / N; N // N; N % N; (N) ** 2; n ** (N % 5); -N; (N); (N); (N)|abs; N|int; N|float; "
        "(N)|round(2); (N)|round; (N)|round(1, 'ceil'); (L)|sum; (L)|max; (L)|length; (S)|length; (L)[N]; (N < N); "
        "(A == A); (N <= N < N); (N in L); (S in S); (not A); (N and N); (N or N); (N if A else N); (N is odd)",
    ),
    "S": (
        "s; code; 'a b'; ''; cfg.Type",
        "(S ~ (N + 0)); (S + S); (S * 2); (S)|upper; (S)|trim; (S)|reverse; (S)|indent(n); (S)[N:N]; (S)[::N]; "
        "(S)|replace('a', S); (L)|join(S); ('%+8.3f' % (N)); ('%#g' % (N)); ('%d' % (N)); '{:<12.4e}'.format(N)",
    ),
    "L": (
        "xs; []; cfg.dims",
        "[N + 0, N + 0]; (L + L); (L)[N:N:m]; (L)[N:]; (L)|sort; (L)|reverse|list; (L)|unique|list; range(N % 6)|list",
    ),
}


def random_expression(rng, kind, depth):
    leaves, branches = GRAMMAR[rng.choice("NSL") if kind == "A" else kind]
    production = rng.choice((branches if depth > 0 and rng.random() < 0.85 else leaves).split("; "))
    return re.sub(r"\b[NSLA]\b", lambda match: random_expression(rng, match[0], depth - 1), production)


def test_random_expressions_match_jinja(render):
    rng = random.Random(1)
    texts = ["{% set r = " + random_expression(rng, "A", rng.randint(1, 4)) + " %}{{ r }}" for _ in range(2500)]
    agreed, refused = compare_with_jinja(render, texts)
    assert agreed > 0.7 * len(texts)
    assert [case for case in refused if not re.search("needs an integer|a slice|real number", case[1])] == []


def random_block(rng, depth, in_loop=False):
    def tag(content, marks="%%"):
        closer = "}}" if marks == "{}" else marks[1] + "}"
        return "{" + marks[0] + rng.choice(["", "-"]) + f" {content} " + rng.choice(["", "-"]) + closer

    def inner(loops=in_loop):
        return random_block(rng, depth - 1, loops)

    def value():
        names = ["a", "b", "ns.t", "f(a)|length"] + (["loop.index", "loop.revindex"] if in_loop else [])
        return f"({rng.choice(names)} + {rng.choice(names)}) % 5"

    pieces = [
        lambda: rng.choice([" ", "\n", "  k;\n  ", "\t", "q", " { ", " } "]),
        lambda: tag(value(), "{}"),
        lambda: tag("note", "##"),
        lambda: tag(f"set {rng.choice(['a', 'b', 'ns.t'])} = {value()}"),
        lambda: tag("raw") + " {{ a }} " + tag("endraw"),
        lambda: tag("include 'part'"),
    ]
    if depth > 0:
        pieces += [
            lambda: tag(f"if {value()} > 2") + inner() + tag("elif b") + inner() + tag("else") + inner() + tag("endif"),
            lambda: tag(f"for {rng.choice('abi')} in range({value()}) if ns.t != 3") + inner(True) + tag("endfor"),
            lambda: tag(f"for i in range({value()})") + inner(True) + tag("else") + inner(False) + tag("endfor"),
            lambda: tag("set text") + inner() + tag("endset") + tag("text|indent(1)", "{}"),
        ]
    return "".join(rng.choice(pieces)() for _ in range(rng.randint(0, 5)))


def test_random_templates_match_jinja(render):
    rng = random.Random(2)
    head = "{% set a, b, ns = 1, 2, namespace(t=0) %}{% macro f(v) %}{{ s[:v + b] }}{% endmacro %}"
    texts = [head + random_block(rng, 3) for _ in range(300)]
    assert compare_with_jinja(render, texts) == (len(texts), [])


def random_float(rng):
    bits = struct.unpack("d", rng.randbytes(8))[0]
    return rng.choice(
        [bits if math.isfinite(bits) else 0.0, round(rng.uniform(-1e3, 1e3), 2), 10.0 ** rng.randint(-9, 22)]
    )


def test_percent_matches_python(render):
    rng = random.Random(3)
    cases = []
    for _ in range(3000):
        kind = rng.choice("sdixXofgeEG")
        value = random_float(rng) if kind in "sfgeEG" else rng.randint(-(10**9), 10**9)
        precision = f".{rng.randint(0, 20)}" if kind in "fgeEG" or rng.random() < 0.3 else ""
        flags = "".join(rng.sample("-+ #0", rng.randint(0, 3)))
        cases.append((f'a = %(v){flags}{rng.choice(["", 3, 14])}{precision}{kind}; puts("%%");', {"v": value}))
    assert render(cases) == [{"text": text % values} for text, values in cases]


def test_floats_read_back(render):
    rng = random.Random(4)
    numbers = [random_float(rng) for _ in range(1000)]
    answers = render(("{{v}} %(v)s $v %(v)f %(v)g %(v)e", {"v": number}) for number in numbers)
    for number, answer in zip(numbers, answers, strict=True):
        words = answer["text"].split()
        assert words[:3] == [repr(number)] * 3
        for word, python in zip(words[3:], [f"{number:f}", f"{number:g}", f"{number:e}"], strict=True):
            assert float(word) == number
            assert word == python or float(python) != number


def test_dollar_matches_string_template(render):
    rng = random.Random(5)
    pieces = ["$n ", "${s}_k", "$s$n;", "$$", "$$n ", '"$x"', "/* $y */", "{", "}", " i %% 2", "\n", "v$n.", "$code "]
    texts = ["$n " + "".join(rng.choices(pieces, k=8)) for _ in range(500)]
    expected = [{"text": string.Template(text).substitute(VALUES)} for text in texts]
    assert render((text, VALUES) for text in texts) == expected


def random_c(rng):
    def value(depth):
        if depth == 0:
            return rng.choice(
                ["0", "1", "1.0f", "2.f", "1e-3", "0x1f", "'c'", 'g("{%d}")', "i", "d", "e", "size", "p[i]"]
            )
        form = rng.choice(["@%(@)", "@%(d)+@", "@%(size)-@", "@%(int)@", "@|@", "-@", "g(@, @)", "@ ? @ : @", "@<<@"])
        return re.sub("@", lambda _: value(rng.randrange(depth)), form)

    def initializer(depth):
        if depth == 0:
            return value(rng.randint(0, 2))
        return "{" + rng.choice([",", ", "]).join(initializer(depth - 1) for _ in range(rng.randint(0, 2))) + "}"

    statements = [
        lambda: f"S v = {initializer(rng.randint(1, 4))};",
        lambda: f"g({initializer(2)}, {value(2)});",
        lambda: "{{ i = " + value(3) + "; }}",
        lambda: 'printf("' + "".join(rng.choices(["%d", "%%", "{", "}", "$", "%f", " ", "\\n"], k=6)) + '");',
        lambda: rng.choice(["/* $i$ {{d}} $Id$ */", "// it's $5\n", "\n#define E(i) {#i, i}\n", "\n"]),
    ]
    return (
        "void h(int i, int d, int e, int size, int* p) {\n" + " ".join(rng.choice(statements)() for _ in range(6)) + "}"
    )


def test_random_c_is_unchanged(render):
    rng = random.Random(6)
    texts = [random_c(rng) for _ in range(2000)]
    alone = render((text, {}) for text in texts)
    mixed = render(("{% if N %}int k{{N}};" + text + "{% endif %}", {"N": 4}) for text in texts)
    for text, first, second in zip(texts, alone, mixed, strict=True):
        assert first == {"text": text}
        assert second == {"text": "int k4;" + text}


def test_damaged_templates_end_in_a_result_or_an_error(render):
    rng = random.Random(7)
    texts = []
    for _ in range(3000):
        text = rng.choice(TEMPLATES)
        start = rng.randrange(len(text))
        texts.append(text[:start] + rng.choice(["", *"{}%#$()[]'\"\\-.|"]) + text[start + rng.choice([0, 1, 5, 999]) :])
    for answer in render((text, VALUES) for text in texts):
        assert "text" in answer or re.match(r"\w+(\.cu)?:\d+: ", answer["error"])
