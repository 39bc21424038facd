#include <kernsmith/program.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "formula/emit.hpp"
#include "formula/rewrite.hpp"
#include "formula/terms.hpp"
#include "fuzz/readers.hpp"
#include "io/formats.hpp"
#include "io/refusal.hpp"
#include "runtime/image_form.hpp"
#include "source/translation.hpp"
#include "tune/tuning_file.hpp"

namespace kernsmith::fuzz {
namespace {

using namespace std::string_literals;

// The last byte picks among options, so that the start stays that of a file.
unsigned choice_of(const std::string& input) { return input.empty() ? 0 : static_cast<unsigned char>(input.back()); }
std::string_view content_of(std::string_view input) { return input.substr(0, input.size() - 1); }

void try_template(const std::string& input) {
  static const Values values{{"n", 3},
                             {"x", 0.5},
                             {"T", "float"},
                             {"list", Value::List{1, 2.5, "a"}},
                             {"map", Value::Mapping{{"a", 1}, {"b", Value::List{}}}}};
  source::render({"a.cu", input}, values, [&](const std::string& name, const std::string&) {
    const std::string text = name == "self" ? input : "{% macro m(a, b=2) %}{{ a * b }}{% endmacro %}{% set v = 1 %}";
    return name.size() <= 4 ? std::optional(source::SourceFile{name, text}) : std::nullopt;
  });
}

void try_kernels(const std::string& input) {
  const unsigned choice = choice_of(input);
  source::SourceFiles files(std::map<std::string, std::string>{{"a.h", "#pragma once\n#define A(x) (x + 1)\n"}});
  ProgramOptions options{.values = {{"TILE", 16}}, .is_template = false};
  if ((choice & 12) != 0) options.precision = static_cast<Precision>((choice >> 2 & 3) - 1);
  const source::Input prepared = source::prepare({"a", std::string(content_of(input))}, options, files);
  const source::Target target{.dialect = static_cast<source::Dialect>((choice & 3) % 3),
                              .has_generic_pointers = (choice & 16) != 0,
                              .needs_whole_barriers = (choice & 32) != 0,
                              .mixes_samplers = (choice & 64) != 0};
  const source::Translation translation = source::translate(prepared, files, target, "");
  if (!translation.templates.empty()) source::translate(prepared, files, target, translation.templates[0] + "<float>");
}

std::vector<std::string> kernel_seeds() {
  const std::string sources[] = {
      project_file("examples/rings.cl"),
      // NOLINTNEXTLINE(bugprone-suspicious-missing-comma)
      "#include \"a.h\"\n#define J(a, ...) a ## __VA_ARGS__ __VA_OPT__(+) #a\n#if defined(A) && 1 ? A(2) << 1 : 0\n"
      "#line 7 \"b\"\n#pragma unroll TILE\n#else\n#error no\n#endif\n__global__ void k(int* y) { *y = J(A, B); }",
      "struct S { float* p; int n[2]; }; enum E { A, B }; __constant__ float w[] = {1, 2}; extern __shared__ int d[];"
      "__device__ float* f(float* p, int i) { __shared__ float s[4]; return i ? p + 1 : (float*)p; }"
      "__global__ void k(float* y, S* s, bool b) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= 4) return;"
      "for (int j = 0; j < 2; ++j) { __syncthreads(); y[i] = *f(y, static_cast<int>(w[j])) + pow(d[0], 2); } }",
      "namespace n { template <class T> __device__ T g(T x) { return std::abs(x); } }"
      "template <class T> __global__ void t(T* y) { y[0] = n::g(y[1]); } extern \"C\" __global__ void l(double* y, "
      "int n) { int i = threadIdx.x; if (i < n && i > 0) { y[i] = 1.0; } } int main() { l<<<1, 1>>>(0, 0); }",
      "texture<float, 2, cudaReadModeElementType> r; surface<void, 2> s; __device__ float f(cudaTextureObject_t t) {"
      "return tex1Dfetch<float>(t, 0); } __global__ void k(float* y, cudaTextureObject_t t) {"
      "*y = tex2D(r, 0, 1) + f(t); surf2Dwrite(*y, s, 0, 0); }",
      "typedef struct { float hi; } P; __constant int c[2] = {1, 2}; __kernel "
      "__attribute__((reqd_work_group_size(1, 1, 1))) void k(__global float4* y, __local int* s, P p) {"
      "__local int a[2]; if (get_local_id(0)) return; barrier(1); y->xy = (float2)(1 << s[0], convert_float(a[1])); }"};
  std::vector<std::string> seeds;
  for (const std::string& text : sources) {
    for (const char choice : {'\x48', '\x01', '\x22'}) {
      if (choice != '\x22' || text.find("template") == std::string::npos) seeds.push_back(text + choice);
    }
  }
  return seeds;
}

void try_formula(const std::string& input) {
  formula::Graph graph;
  const formula::Term x = graph.variable("x"), y = graph.variable("y");
  const auto meaning = [&](const std::string& name) { return name == "x" ? x : name == "y" ? y : formula::Term(); };
  for (const formula::Expression& statement : formula::parse(input)) {
    if (statement.kind == formula::Expression::Kind::Assignment) continue;
    const formula::Term term = formula::term_of(statement, input, graph, {meaning});
    const formula::Terms terms = formula::fuse_complements(
        formula::quicken_exponentials(formula::gather_factors({term, formula::derivative(term, x)}, {x}), {x}));
    formula::emit({{"a", terms[0]}, {"b", terms[1]}}, {{x, "x"}, {y, "y"}});
    formula::Evaluator(terms, {x, y})(std::array{0.5, 2.0});
  }
}

LoadOptions table_options(unsigned choice) {
  LoadOptions options;
  if ((choice & 15) > 0 && (choice & 15) < 15) options.dtype = static_cast<DType>((choice & 15) - 1);
  if ((choice & 48) != 0) options.separator = " ,;"[(choice >> 4 & 3) - 1];
  if ((choice & 64) != 0) options.decimal = ".,"[choice >> 7];
  return options;
}

void try_table(const std::string& input) {
  io::TableHeading heading;
  io::read_array(file_with(content_of(input)), table_options(choice_of(input)), &heading);
}

void try_labeled_table(const std::string& input) {
  io::read_columns(file_with(content_of(input)), {"2", "x"}, table_options(choice_of(input)));
}

void try_array(const std::string& input) { io::read_array(file_with(input)); }

std::string npy_with(const std::string& header, std::size_t bytes) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + std::string(bytes, '\1');
}

// What the project's own writer makes.
std::string written_as(const std::string& name, const Shape& shape) {
  const TemporaryFolder folder;
  io::write_array(folder.path() + "/" + name,
                  {DType::UInt8, shape, std::vector<std::byte>(byte_size(DType::UInt8, shape), std::byte{7})});
  return read_file(folder.path() + "/" + name);
}

std::string run_length_bmp() {
  return "BM\x4a\0\0\0\0\0\0\0\x3e\0\0\0\x28\0\0\0\4\0\0\0\2\0\0\0\1\0\x08\0\1\0\0\0\x0c\0\0\0\0\0\0\0\0\0\0\0"
         "\2\0\0\0\0\0\0\0\0\0\0\0\xff\0\xff\0\4\1\0\0\0\4\0\1\0\1\0\1"s;
}

void try_pickle(const std::string& input) {
  io::naming_the_file("read", "a.npz", [&] {
    const io::Pickle pickle({input.begin(), input.end()});
    pickle.as_row(pickle.entry(pickle.root(), "x"));
  });
}

std::string pickle_seed() {
  const auto array = [](const std::string& type, const std::string& elements) {
    return "cnumpy\n_reconstruct\n)R(K\1K\1\x85"
           "cnumpy\ndtype\nU\2" +
           type + "\x85R(K\3U\1>tb\x89" + elements + "tb";
  };
  return "\x80\3" + array("O8", "]}q\1U\1x" + array("f4", "C\4abcd") + "sa") + ".";
}

void try_cache_entry(const std::string& input) { detail::unpack_image(input); }

void try_saved_program(const std::string& input) { Program::deserialize(Program::deserialize(input).serialize()); }

std::string program_seed() {
  return Program("__global__ void k({{T}}* y) { *y = N; } // \xe9",
                 {.values = {{"T", "int"}, {"N", Value::List{1, 0.5}}}, .options = {"-DA=1", "-std=c++20"}})
      .serialize();
}

void try_tunings(const std::string& input) {
  for (detail::StoredTuning& tuning : detail::read_tunings(file_with(input))) detail::rank_trials(tuning.trials);
}

constexpr std::string_view table_words =
    "; , | \t \" ' # % // sep= nan inf NA #N/A 1,5 1.000 e D+ j ( ) - \u2212 \r Total";
constexpr std::string_view json_words =
    "null true [] {} -1 1e999 18446744073709551615 \"\" \\u0000 {\"bytes\":[255]} {\"float\":\"nan\"} {\"mapping\":[]}";

}  // namespace

std::vector<Reader> core_readers() {
  return {
      {"template",
       try_template,
       {"{% for i in range(n) if i %}a[{{ loop.index0 }}] = {{ '%5.2f' | format(x ** i) }};{% else %}b{% endfor %}",
        "{% from 'h' import m %}{% import 'h' as h %}{{ m(n, b=h.v) }}{% include 'other' ignore missing %}{# c #}",
        "{%- macro f(k, s='a') -%}{{ f(k - 1) if k > 0 else s ~ T | upper }}{% endmacro %}{{ f(2)[::-1] }}",
        "{% set d = {'k': (1, [2])} %}{% for a, b in map.items() %}{{ a in d }}{% endfor %}{{ list | join(',') }}",
        "{% set s %}a b{% endset %}{{ '{:>4} {}'.format(n // 2, s.split()[0]) }}{% raw %}{{{% endraw %}",
        "%(T)s a[2][1] = {{1}, {%(n)03d}}; $T b = ${x}; /* $n */ char* c = \"%(n)s\"; int d = n %(n);"},
       "{{ }} {% %} {# #} -%} if elif else endif for in endfor set endset macro endmacro include import from as 'self' "
       "with context raw endraw is not and or defined divisibleby none range( namespace( dict( loop. length revindex "
       "| abs default( first last float int join( list lower map( max min replace( reverse round( sort string sum trim "
       "indent( batch( select( unique .append( .get( .keys() .strip( .format( ** // % ~ [:: 9223372036854775807 1e308 "
       "%( )s ${ R\"("},
      {"kernels", try_kernels, kernel_seeds(),
       "\n#define \n#undef \n#if \n#ifdef \n#elif \n#else \n#endif \n#include \n#pragma \n#line __has_include( ## ... "
       "_Pragma( __global__ __device__ __host__ __shared__ __constant__ __launch_bounds__( __kernel __global __local "
       "__constant __attribute__(( extern static const volatile struct class union enum typedef using namespace "
       "template< typename operator auto void float4 double half real bool size_t unsigned return if( else for( while( "
       "do switch( case goto break continue :: -> <<< >>> [[ ]] asm( assert( printf( sizeof( __syncthreads() barrier( "
       "__shfl_sync( atomicAdd( threadIdx.x gridDim.y get_global_id( reinterpret_cast< texture< tex3D< .s01 .lo R\"("},
      {"formula",
       try_formula,
       {"exp(x / 10 + 4) * (1 - x) * y ** 2 - where(x > 0 and not y < 1, log(x), -1.5e-3) / exprel(x / 5)",
        "a[1, ::2, ...] += f(2j, k=[x, (y,)]); max(x, y, 2) // 3 % x ^ y"},
       "x y ( ) , ** ^ // <= == and or not pi inf 0 1e308 exp( log( sqrt( tanh( atan2( clip( abs( sign( factorial("},
      {"table",
       try_table,
       {"Run 3\nt,x\n1,2.5\n\"2\",nan # c\n\0"s, "sep=;\n1,5;2\r\n-3,25;1e3\r\n\0"s, "(1+2j)\t1.0D+03\n\0"s,
        "\xff\xfe"
        "1\0 \0"
        "2\0\n\0\0"s},
       table_words},
      {"labeled_table",
       try_labeled_table,
       {"name,y,x\na,1,2.5\n\"b, c\",NA,3\n#d,1,1\nTotal,1,5.5\n\0"s, ";y;x\n1;1,5;2\n2;;3\n\0"s},
       table_words},
      {"npy",
       try_array,
       {npy_with("{'descr': '>f4', 'fortran_order': True, 'shape': (2, 3), }\n", 24),
        npy_with("{'descr': [('a', '<i2', (2,)), ('b', [('c', '|u1')])], 'fortran_order': False, 'shape': ()}\n", 5)},
       "'<c16' '|b1' '|O' '|V8' '<U2' ( ) [ ] , 0, -1 2L 4294967296 9223372036854775807"},
#ifdef KERNSMITH_HAS_LIBZIP
      {"npz", try_array, {written_as("a.npz", {2, 2})}},
#endif
      {"pickle", try_pickle, {pickle_seed()}},
      {"bmp", try_array, {written_as("a.bmp", {2, 3, 3}), written_as("a.bmp", {2, 2, 4}), run_length_bmp()}},
      {"cache_entry", try_cache_entry, {detail::pack_image({"code", "log", {"k", "v"}, {{1, 2}, {}}, {"a"}})}},
      {"saved_program", try_saved_program, {program_seed()}, json_words},
      {"tunings", try_tunings, {project_file("tests/compat/0.1/files/tunings-1.json")}, json_words}};
}

}  // namespace kernsmith::fuzz
