#include <gtest/gtest.h>

#include <cmath>
#include <kernsmith/error.hpp>
#include <map>

#include "base/text.hpp"
#include "source/template/render.hpp"

namespace kernsmith::source {
namespace {

using Files = std::map<std::string, std::string>;

Rendered run(const std::string& text, const Values& values = {}, const Files& files = {}) {
  return render({"main.cu", text}, values, [&](const std::string& name, const std::string&) {
    return files.contains(name) ? std::optional(SourceFile{name, files.at(name)}) : std::nullopt;
  });
}

std::string text_of(const std::string& text, const Values& values = {}) { return run(text, values).text; }

testing::AssertionResult fails_with(const std::string& part, const std::string& text, const Values& values = {},
                                    const Files& files = {}) {
  try {
    return testing::AssertionFailure() << "rendered as: " << run(text, values, files).text.substr(0, 200);
  } catch (const TemplateError& error) {
    if (std::string_view(error.what()).find(part) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << error.what();
  }
}

std::string origins(const Rendered& rendered) {
  std::vector<std::string> places;
  places.reserve(rendered.lines.size());
  for (const auto& [file, line] : rendered.lines) {
    places.push_back((file == 0 ? "" : rendered.files.at(file) + ":") + std::to_string(line));
  }
  return join(places, " ");
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

constexpr const char* plain_c[] = {
    "int a[2][2] = {{1,2},{3,4}};",
    "{{0}}",
    "S s = {{0}}, t = {{ 1 }}, u = {{-1}}, v = {{}}, w = {{{}}}, z = {{{0}}};",
    "S s = {{1.0f}}, t = {{1.f}}, u = {{1u}}, v = {{2*8}}, w = {{'a'}}, z = {{\"abc\"}};",
    "S s = {{a,b},{c,d}}, t = {{x}, {y}}, u = {{.x = 1}}, v = {{N, 0}};",
    "void f(float x) { S s = {{x}}; g({{x}}); return {{-x}}; }",
    "void f(int x, int y) { S s = {{x|y}}, t = {{sinf(x)}}, u = {{x ? y : 0}}, v = {{NULL}}; }",
    "void f(int* in, int d) { S s = {{in[0]}}, t = {{{in[0]|d}}}, u = {{d|max(d, 1)}}, v = {{'c' % d}}; }",
    "A(int x) : x{{x}} {}",
    "// {# of rows}\nint rows;",
    "if (c) {{ stmt; }} else {{ while (c) {} }}",
    "enum { M }; int a[1][1][1] = {{{M}}};",
    "int a, b; S s = { {{a}}, {{b}} };",
    "#define ZERO {{0}}\n#define ONE(x) {{x}}\n",
    "k = i%(n) + i%(n)*d + i%(n)-d + i%(n)+e + i%(n)+1.f + i%(n)-size + i%(N)+d + a[i]%(N)-s;",
    "i%(n) d",
    "k = i%(int)d + i%(size_t)size + i % (unsigned)floor(x);",
    "typedef int T; int d; k = i%(T)d;",
    R"(printf("%d %%\n", i); printf("{%d} {%i} {%f} {%s%}", i); printf("$%d {{%d}}", i);)",
    R"(printf("i%(n) is %d, $HOME $$ {#} {#x}", i);)",
    "void f() {#pragma unroll\n}",
    "void f() {#if A\n#endif\n}",
    "#define ENTRY(x) {#x, x}\n#define NAME(x) { #x }\n#define SPACED(x) {# x, x}\n",
    R"(asm("mov.b64 {%0, %1}, %%laneid; $L_1: bra $L_1;" : "=r"(a));)",
    "/* $Id$ $x$ $N$ $N \\times M$ ${a + b} {{unknown}} %(unknown)s */ const char* id = \"$Id$\";",
    "int sys$call = 1'000; char c = '$', q = '\"'; // $ and \"",
    "auto s = R\"x(\" $HOME\n% if {%d} )x\";",
};

TEST(Template, LeavesCAlone) {
  for (const std::string text : plain_c) {
    EXPECT_EQ(text_of(text), text);
    const Rendered rendered = run(text, {{"N", 4}});
    EXPECT_EQ(rendered.text, text);
    EXPECT_TRUE(rendered.used.empty()) << text;
  }
}

TEST(Template, LeavesCAloneAmongJinja) {
  for (const std::string text : plain_c) {
    EXPECT_EQ(text_of("{% if K %}int k{{K}};\n" + text + "\n{# note #}{% endif %}", {{"K", 4}}),
              "int k4;\n" + text + "\n");
  }
}

TEST(Template, FindsPlaceholdersAmongBraces) {
  const Values values = {{"N", 4}, {"a", 1}, {"b", "two"}};
  EXPECT_EQ(text_of("{{{N}}} { {{a}}, {{b}} } {{{a}}, {{b}}} {{1, {{N}}}}", values),
            "{4} { 1, two } {1, two} {{1, 4}}");
  EXPECT_EQ(text_of("= {{%(a)d, $N}, {${a}}}, {{\"%(b)s\"}};", values), "= {{1, 4}, {1}}, {{\"two\"}};");
  EXPECT_EQ(text_of("int n; f({{n|default(4)}}, {{2.5|int}}, {{n|d(1)}});"), "int n; f(4, 2, 1);");
  EXPECT_EQ(text_of("int n = {{ 2 * 8 }}; real x = {{ 1 / 2 }}; f({{7 // 2}});"), "int n = 16; real x = 0.5; f(3);");
}

TEST(Template, FillsStringsAndComments) {
  EXPECT_EQ(text_of("\"{{N}} %(N)d $N\" // {{N}} %(N)d ${N}", {{"N", 4}}), "\"4 4 4\" // 4 4 4");
}

TEST(Template, UndoublesOnlyInItsOwnKind) {
  EXPECT_EQ(text_of("%(N)d %% i % 2 %%(N)d \"$$\"", {{"N", 4}}), "4 % i % 2 %(N)d \"$$\"");
  EXPECT_EQ(text_of("$N \"%% $$N\"", {{"N", 4}}), "4 \"%% $N\"");
  EXPECT_EQ(text_of("{% raw %}$N %(N)d %%{% endraw %} %(N)d", {{"N", 4}}), "$N %(N)d %% 4");
}

TEST(Template, ScansNoValueAgain) {
  const std::string value = "{{N}} %(N)d $N %% $$";
  EXPECT_EQ(text_of("{{v}}|%(v)s|$v", {{"v", value}, {"N", 4}}), value + "|" + value + "|" + value);
}

TEST(Template, TellsACastFromAPlaceholder) {
  EXPECT_EQ(text_of("int size; k = i%(T)size;", {{"T", "int"}}), "int size; k = i%(T)size;");
  EXPECT_EQ(text_of("void f_%(T)s_2(const %(T)s4* p);", {{"T", "int"}}), "void f_int_2(const int4* p);");
  EXPECT_EQ(text_of("#define X %(x)+.1f", {{"x", 2}}), "#define X +2.0");
}

TEST(Template, NamesAMissingValue) {
  for (const std::string text : {"{{n}} x;", "x = 2 * {{n}};", "S s = {{n}};", "#define n {{n}}", "real n = {{n}};",
                                 "real n[2] = {{n}};", "void f(int n) { float y = {{n}}; }", "{% if n %}{% endif %}",
                                 "{{K}}; int n; S s = {{ n }};", "{{K}} \"{{n}}\"", "%(n)s", "float%(n)d x;",
                                 "#define n %(n)d", "puts(\"%(n)s\");", "$n", "${n}", "$K \"$n\"", "$K f_$n();"}) {
    EXPECT_TRUE(fails_with("main.cu:2: ", "\n" + text, {{"K", 1}})) << text;
    EXPECT_TRUE(fails_with("'n' has no value; give it with --set n=VALUE", "\n" + text, {{"K", 1}})) << text;
  }
  EXPECT_TRUE(fails_with("{ {x} }", "S s = {{FROM_HEADER}};"));
  EXPECT_TRUE(fails_with("with context", "{% import 'a' as a %}", {{"N", 1}}, {{"a", "{{N}}"}}));
  EXPECT_EQ(text_of("{% if false %}{{n}} %(n)s $n{% endif %}"), "");
}

TEST(Template, KeepsEveryDigit) {
  for (const double x : {0.1, 1.0 / 3, 1e-9, 1e22, 123456789.125, 5e-324, 1.7976931348623157e308, -2.5e-7}) {
    for (const char* text : {"{{x}}", "%(x)s", "$x", "%(x)f", "%(x)g", "%(x)e"}) {
      EXPECT_EQ(std::strtod(text_of(text, {{"x", x}}).c_str(), nullptr), x) << text;
    }
  }
  EXPECT_EQ(text_of("%(x)f %(x).2f %(y)f", {{"x", 1e-9}, {"y", 0.5}}), "0.000000001 0.00 0.500000");
  EXPECT_EQ(text_of("%(x)d", {{"x", 3.0}}), "3");
  EXPECT_TRUE(fails_with("%(x)d: the format 'd' needs a whole number, not 2.5", "%(x)d", {{"x", 2.5}}));
}

TEST(Template, WritesValidC) {
  const std::string literals = "{{x}}f %(x)ff %(x)gf ${x}F";
  EXPECT_EQ(text_of(literals, {{"x", 2}}), "2.0f 2.000000f 2.0f 2.0F");
  EXPECT_EQ(text_of(literals, {{"x", 1e-7}}), "1e-07f 0.0000001f 1e-07f 1e-07F");
  EXPECT_EQ(text_of(literals, {{"x", -INFINITY}}), "-INFINITY -INFINITY -INFINITY -INFINITY");
  EXPECT_EQ(text_of("vec{{n}}f 0.{{n}}f 1e-{{n}}f {{n}}.f \"%{{n}}f\"", {{"n", 3}}), "vec3f 0.3f 1e-3f 3.f \"%3f\"");
  EXPECT_EQ(text_of("{{b}} %(b)s %(b)d $b {{ b ~ x }}", {{"b", true}, {"x", NAN}}), "true true 1 true trueNAN");
  for (const char* text : {"{{x}}", "%(x)s", "$x", "{{ [x]|join }}"}) {
    EXPECT_TRUE(fails_with("none cannot be written", text, {{"x", Value()}}));
  }
}

TEST(Template, SpellsMacros) {
  EXPECT_EQ(macro_text("x", 1e-9), "1e-09");
  EXPECT_EQ(macro_text("x", "unsigned int"), "unsigned int");
  EXPECT_EQ(macro_text("x", Value::List{1, 2.0, false, Value::List{INFINITY, "a"}}), "{1, 2.0, false, {INFINITY, a}}");
  EXPECT_THROW(macro_text("x", Value()), TemplateError);
  EXPECT_THROW(macro_text("x", Value::Mapping{}), TemplateError);
}

TEST(Template, ShowsTheJinjaForMako) {
  EXPECT_TRUE(fails_with("main.cu:2: this is Mako", "${a}\n<%def name=\"f()\">"));
  EXPECT_TRUE(fails_with("{% macro", "<%def name=\"f()\">"));
  EXPECT_TRUE(fails_with("{% for i in range(3) %}", "  % for i in range(3):\n"));
  EXPECT_TRUE(fails_with("{{ a + b }}", "x = ${a + b};"));
  EXPECT_EQ(text_of("vector<%(T)s>", {{"T", "int"}}), "vector<int>");
}

TEST(Template, RefusesWhatIsOutsideTheSubset) {
  const std::pair<const char*, const char*> cases[] = {
      {"{% extends 'a' %}", "'extends'"},
      {"// {% call f() %}", "'call'"},
      {"{% fro x in y %}", "'fro'"},
      {"{% if false %}{{ N|wordwrap }}{% endif %}", "'wordwrap'"},
      {"{{ N is sameas N }}", "'sameas'"},
      {"{{ N ** 64 }}", "64 bits"},
      {"{{ N + 9223372036854775808 }}", "64 bits"},
      {"{{ (-1) ** N }}", "-(1 ** n)"},
      {"{{ range(N) }}", "|list"},
      {"{{ 'é'|length }}", "not ASCII"},
      {"{% set a = [] %}{{ a.append(1) }}", "namespace"},
      {"x = 1 + {{ N << 2 }};", "found '<'"},
      {"{% for i in [1] %}\n", "no 'endfor'"},
      {"{% if N %}{% endfor %}", "'endfor'"},
      {"{% if N }", "does not end"},
      {"{% include 'gone' %}", "'gone'"},
  };
  for (const auto& [text, part] : cases) {
    EXPECT_TRUE(fails_with(part, text, {{"N", 2}})) << text;
    EXPECT_TRUE(fails_with("main.cu:2: ", std::string("\n") + text, {{"N", 2}})) << text;
  }
}

TEST(Template, StopsAtItsLimits) {
  const auto grown = [](const std::string& start, const std::string& step) {
    return "{% set ns = namespace(x=" + start + ") %}{% for i in range(9999) %}{% set ns.x = " + step +
           " %}{% endfor %}";
  };
  EXPECT_TRUE(fails_with("nested", "{% set x = " + repeated("(", 60) + "1" + repeated(")", 60) + " %}"));
  EXPECT_TRUE(fails_with("nested", "{% set x = " + repeated("-", 99999) + "1 %}"));
  EXPECT_TRUE(fails_with("chains", "{% set x = 1" + repeated("+1", 99999) + " %}"));
  EXPECT_TRUE(fails_with("nested", repeated("{% if 1 %}", 9999)));
  EXPECT_TRUE(fails_with("recursion", "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}"));
  EXPECT_TRUE(fails_with("recursion", "{% include 'a' %}", {}, {{"a", "{% include 'a' %}"}}));
  EXPECT_TRUE(fails_with("items", "{% for i in range(10 ** 12) %}{% endfor %}"));
  EXPECT_TRUE(fails_with("steps", "{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}"));
  EXPECT_TRUE(fails_with("MiB", "{% for i in range(99) %}{{ 'x ' * 999999 }}{% endfor %}"));
  EXPECT_TRUE(fails_with("MiB", grown("'x'", "ns.x ~ ns.x")));
  EXPECT_TRUE(fails_with("nested", grown("0", "[ns.x]")));
  EXPECT_TRUE(fails_with("items", grown("0", "[ns.x, ns.x]")));
  EXPECT_TRUE(fails_with("at most 1000", "%(x)99999999999d", {{"x", 1}}));
  const std::string braces = repeated("{", 9999) + repeated("}", 9999);
  EXPECT_EQ(text_of(braces), braces);
}

TEST(Template, MapsLines) {
  EXPECT_EQ(origins(run("")), "");
  EXPECT_EQ(origins(run("a\n\nb")), "1 2 3");
  EXPECT_EQ(origins(run("a\nb\n")), "1 2");
  EXPECT_EQ(origins(run("a\n{% for i in [1, 2] -%}\n  b\n{% endfor -%}\n\nc\n")), "1 3 3 6");
  EXPECT_EQ(origins(run("a\n{{v}}\n%(v)s\nb", {{"v", "x\ny"}})), "1 2 2 3 3 4");
  EXPECT_EQ(origins(run("{# one\ntwo #}a\n{% raw -%}\n\nb\n{% endraw %}{{ 1 +\n2 }}\nc")), "2 5 6 8");
  EXPECT_EQ(origins(run("a\n  {% include 'x' %}b\n", {}, {{"x", "{# #}c\nd\n"}})), "1 x:1 x:2 2");
}

TEST(Template, MapsLinesThroughMacros) {
  const Files files = {{"m", "{% macro f() %}\na\nb\n{% endmacro %}"}};
  const auto called = [&](const std::string& call) {
    return origins(run("{% from 'm' import f -%}\n  {{ " + call + " }}\nz", {}, files));
  };
  EXPECT_EQ(called("f()"), "m:1 m:2 m:3 2 3");
  EXPECT_EQ(called("f()|trim|indent(2)|upper"), "m:2 m:3 3");
  EXPECT_EQ(called("'x' ~ f()|trim"), "2 m:3 3");
  EXPECT_TRUE(fails_with("m:2: division by zero", "{% from 'm' import f %}{{ f(0) }}", {},
                         {{"m", "{% macro f(x) %}\n{{ 1 / x }}{% endmacro %}"}}));
}

TEST(Template, ReportsTheValuesThatItNames) {
  Values values;
  for (const char* name : {"a", "b", "c", "d", "e", "i", "macro", "shown"}) values.emplace(name, 0);
  const Rendered rendered =
      run("{% if a %}{{b}} %(c)d $d {% include 'x' %}{% include 'broken' %}{% endif %}"
          "{% for i in [1] %}{{i}}{% endfor %} macro // {{shown}}",
          values, {{"x", "{{e}}"}, {"broken", "{% if %}"}});
  EXPECT_EQ(join(rendered.used, " "), "a b c d e");
}

}  // namespace
}  // namespace kernsmith::source
