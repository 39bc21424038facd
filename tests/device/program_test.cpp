// Values, options, precision, errors and saved programs.
#include <cmath>
#include <filesystem>

#include "base/files.hpp"
#include "fixture.hpp"

namespace {

ON_EVERY_DEVICE(Programs);

TEST_P(Programs, ValuesInEverySpelling) {
  const ks::ProgramOptions options{.values = {{"T", "double"}, {"third", 1.0 / 3}, {"N", 3}}};
  for (const char* source :
       {"__global__ void k({{T}}* out) { {% for i in range(N) %} out[{{i}}] = {{third}}; {% endfor %} }",
        "__global__ void k(%(T)s* out) { for (int i = 0; i < %(N)d; ++i) out[i] = %(third)f; }",
        "__global__ void k($T* out) { for (int i = 0; i < ${N}; ++i) out[i] = $third; }",
        "#define N 1\n#undef T\n__kernel void k(__global T* out) { for (int i = 0; i < N; ++i) out[i] = third; }"}) {
    EXPECT_THAT(output<double>(source, 3, {.threads = 1}, options), ::testing::Each(1.0 / 3)) << source;
  }
  EXPECT_THAT(output<float>("#define DT (0.5f)\n__global__ void k(float* out) { *out = 1 / DT; }", 1, {.threads = 1},
                            {.values = {{"DT", -2}}}),
              ElementsAre(-0.5));
  const Warnings warnings;
  kernel("__global__ void k() {}", {.values = {{"TYPO", 1}}});
  EXPECT_THAT(warnings.text, HasSubstr("'TYPO' is not used"));
}

TEST_P(Programs, OptionsOfEveryVendorAreTakenOrNamed) {
  const ks::ProgramOptions options{.options = {"-DA=2 -D B=3", "-D", "SQUARE(x)=((x) * (x))", "-O2",
                                               "--maxrregcount=64", "-arch", "sm_35", "-cl-mad-enable", "-std=c++11"}};
  EXPECT_THAT(output<int>("__global__ void k(int* out) { *out = SQUARE(A + B); }", 1, {.threads = 1}, options),
              ElementsAre(25));
  EXPECT_THAT(message_of([] { ks::Program("", {.options = {"--no-such-thing"}}); }), HasSubstr("--no-such-thing"));
  const ks::Array x = array<float>({4097});
  kernel("__global__ void k(float* x) { *x = *x * *x - 16785408.f; }", {.options = {"--fmad=false"}})({.threads = 1},
                                                                                                      x);
  EXPECT_EQ(x.to_vector<float>()[0], 0);
  EXPECT_NEAR(output<float>("__global__ void k(float* x) { *x = sinf(*x + 1) / 3; }", 1, {.threads = 1},
                            {.fast_math = true})[0],
              std::sin(1) / 3, 1e-4);
}

TEST_P(Programs, PrecisionChangesTypesLiteralsAndFunctions) {
  for (const char* source : {"__global__ void k(float* out) { real x = 0.1f; double y = out[0] < 1 ? sqrtf(2.0) : 0; "
                             "out[0] = x; out[1] = y; out[2] = sizeof(1.0 * x); out[3] = DBL_EPSILON; }",
                             "__kernel void k(__global float* out) { real x = 0.1f; double2 y = sqrt((float2)(2.0)); "
                             "out[0] = x; out[1] = y.y; out[2] = sizeof(1.0 * x); out[3] = FLT_EPSILON; }"}) {
    const ks::Geometry one{.threads = 1};
    EXPECT_THAT(output<double>(source, 4, one, {.precision = ks::Precision::Double}),
                ElementsAre(0.1, std::sqrt(2.0), 8, 0x1p-52));
    EXPECT_THAT(output<float>(source, 4, one, {.precision = ks::Precision::Single}),
                ElementsAre(0.1F, std::sqrt(2.0F), 4, 0x1p-23));
    const auto in_half = [&] { return output<ks::Half>(source, 4, one, {.precision = ks::Precision::Half}); };
    if (on("opencl") && (!device().info().has_float16 || source[2] == 'g')) {
      EXPECT_THAT(message_of<ks::UnsupportedError>(in_half), HasSubstr("no half-precision"));
      continue;
    }
    const std::vector<ks::Half> halves = in_half();
    EXPECT_THAT(std::vector<float>(halves.begin(), halves.end()), ElementsAre(0x1.998p-4, 0x1.6ap0, 2, 0x1p-10));
  }
}

TEST_P(Programs, ErrorsNameTheUsersFileAndLine) {
  const ks::TemporaryFolder folder;
  const auto error_in = [&](const std::string& name, const std::string& text) {
    ks::write_file(folder.path() + "/" + name, text);
    return message_of<ks::CompileError>(
        [&] { ks::Program::from_file(folder.path() + "/" + name).kernel("k", device()); });
  };
  ks::write_file(folder.path() + "/inner.h", "\n\n__device__ int f() { return missing_name; }\n");
  EXPECT_THAT(error_in("a.cu", "#include \"inner.h\"\n__global__ void k(int* out) { *out = f(); }"),
              AllOf(HasSubstr("inner.h:3:"), HasSubstr("missing_name")));
  EXPECT_THAT(error_in("b.cu.j2",
                       "__global__ void k(int* out) {\n{% for i in range(9) %}\nout[{{i}}] = sinf(1);\n{% endfor "
                       "%}\nout[0] = oops;\n}"),
              HasSubstr("b.cu.j2:5:"));
  EXPECT_THAT(error_in("c \"d\".cl",
                       "#define TWICE(x) \\\n (2 * (x))\n__kernel void k(__global float4* out) {\r\n\r\n  out[0].xy = "
                       "TWICE(oops);\r\n}"),
              HasSubstr(".cl:5:"));
  EXPECT_THAT(error_in("e.cu", "\n#include \"absent.h\""), AllOf(HasSubstr("e.cu:2:"), HasSubstr("absent.h")));
  EXPECT_THAT(error_in("f.cu", "\n__global__ void k() {\n if (1) {\n}"), HasSubstr("f.cu:2:"));
  EXPECT_THAT(error_in("g.cu", "__global__ void k(int* global) {\n\n global.x = 1; }"),
              AllOf(HasSubstr("g.cu:3:"), Not(HasSubstr("ks_u_"))));
  EXPECT_THAT(message_of([&] { ks::Program("__global__ void a() {} __global__ void b() {}").kernel("c", device()); }),
              HasSubstr("it has a, b"));
}

TEST_P(Programs, CompilesLazilyAndOnce) {
  const auto builds = [] { return ks::cache_info().hits + ks::cache_info().compiles; };
  const std::uint64_t before = builds();
  const ks::Program program("__global__ void a() {} __global__ void b() {}");
  EXPECT_EQ(builds(), before);
  for (const char* name : {"a", "b", "a"}) program.kernel(name, device());
  EXPECT_EQ(builds(), before + 1);
}

TEST_P(Programs, ASavedProgramBringsItsHeadersAndValues) {
  std::string saved;
  {
    const ks::TemporaryFolder folder;
    std::filesystem::create_directory(folder.path() + "/lib");
    ks::write_file(folder.path() + "/lib/gpu.h", "#define BASE 100 // \xe9\n");
    ks::write_file(folder.path() + "/lib/other.h", "#include \"gpu.h\"\n");
    ks::write_file(folder.path() + "/body.j2", "{% for w in weights %}*out += {{w}};{% endfor %}");
    ks::write_file(folder.path() + "/k.cu",
                   "#if __CUDA_ARCH__ >= 800\n#include <gpu.h>\n#else\n#include <other.h>\n#endif\n"
                   "__global__ void k(float* out) { {% include 'body.j2' %} *out += BASE + EXTRA + isinf(BIG); }");
    saved = ks::Program::from_file(folder.path() + "/k.cu",
                                   {.values = {{"weights", std::vector{0.1, 2.0}}, {"BIG", INFINITY}},
                                    .include_dirs = {folder.path() + "/lib"},
                                    .options = {"-DEXTRA=1000"},
                                    .precision = ks::Precision::Double})
                .serialize();
  }
  const ks::Program program = ks::Program::deserialize(saved);
  const ks::Array out = zeros<double>(1);
  kernel(program)({.threads = 1}, out);
  EXPECT_EQ(out.to_vector<double>()[0], 0.1 + 2.0 + 1101);
  EXPECT_EQ(program.serialize(), saved);
  EXPECT_THROW(ks::Program::deserialize(saved.substr(0, saved.size() / 2)), ks::FileError);
  saved.replace(saved.find("\"version\": 1"), 12, "\"version\": 9");
  EXPECT_THAT(message_of<ks::FileError>([&] { ks::Program::deserialize(saved); }), HasSubstr("format version 9"));
}

TEST(Devices, AMissingOneIsAnError) {
  for (const char* id : {"cuda:99", "opencl:99", "cpu:1", "metal", "cuda:x", ""}) {
    EXPECT_THAT(message_of<ks::DeviceError>([&] { ks::Device{id}; }), HasSubstr(id));
    EXPECT_THROW(ks::Device{id}, ks::DeviceError);
  }
  EXPECT_TRUE(ks::Device::best({.float64 = true}).info().has_float64);
}

}  // namespace
