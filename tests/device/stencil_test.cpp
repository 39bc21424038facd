// The boundary modes are compared with scipy's in tests/python.
#include "fixture.hpp"

ON_EVERY_DEVICE(Stencils);

using ks::Boundary;

TEST_P(Stencils, MixFieldsPointersAndNumbers) {
  const ks::Stencil step("const cuFloatComplex* z, const float* weights, float k, cuFloatComplex* out, int* places",
                         "out(0, 0) = cuCaddf(out(0, 0), cuCmulf(RIGHT, make_cuFloatComplex(0, weights[i]))); "
                         "places(0, 0) = 100 * ni + 10 * i + j;",
                         {.mode = {Boundary::Constant}, .cval = "make_cuFloatComplex(k, 0)"},
                         {.preamble = "#define RIGHT z(0, 1)"});
  using Complex = std::complex<float>;
  const ks::Array out = ks::ones({2, 2}, ks::DType::Complex64, device());
  const ks::Array places = zeros<int>(4).reshape({2, 2});
  step(array<Complex>({1, {2, 1}, 3, 4}).reshape({2, 2}), array<float>({1, 10}), 7, out, places);
  EXPECT_THAT(out.to_vector<Complex>(), ElementsAre(Complex(0, 2), Complex(1, 7), Complex(1, 40), Complex(1, 70)));
  EXPECT_THAT(places.to_vector<int>(), ElementsAre(200, 201, 210, 211));
}

TEST_P(Stencils, RunCodeBeforeAndAfterEachLine) {
  const ks::Stencil running("const int* u, int* sums, int* totals",
                            "sum += u(0, 0, 0) - u(-1, 0, 1); sums(0, 0, 0) = sum;",
                            {.mode = {Boundary::Constant, Boundary::Nearest, Boundary::Wrap},
                             .before = "int sum = j;",
                             .after = "totals[j * nk + k] = sum;"});
  const auto u = random_values<int>(70 * 3 * 5, -99, 99);
  const ks::Array sums = zeros<int>(70 * 15).reshape({70, 3, 5});
  const ks::Array totals = zeros<int>(15);
  running(array(u).reshape({70, 3, 5}), sums, totals);
  std::vector<int> expected(u.size());
  for (int at = 0; at < 70 * 15; ++at)
    expected[at] = u[at] + (at < 15 ? at / 5 : expected[at - 15] - u[at - 15 - at % 5 + (at + 1) % 5]);
  EXPECT_EQ(sums.to_vector<int>(), expected);
  EXPECT_EQ(totals.to_vector<int>(), std::vector(expected.end() - 15, expected.end()));
}

TEST_P(Stencils, TakeOffsetsThatVaryOrReachFar) {
  const ks::Stencil window(
      "const int* u, unsigned radius, int* out",
      "out(0) = 1000 * u(-103); for (unsigned d = 0; d <= 2 * radius; ++d) out(0) += u(d - radius);",
      {.mode = {Boundary::Wrap}});
  const ks::Array out = zeros<int>(5);
  window(array(counting<int>(5)), 6, out);
  EXPECT_THAT(out.to_vector<int>(), ElementsAre(2025, 3023, 4026, 29, 1027));
  window(zeros<int>(0), 1, zeros<int>(0));
}

TEST_P(Stencils, ReturnEndsOnePointOrOneLine) {
  const ks::Array marks = zeros<int>(100 * 100).reshape({100, 100});
  ks::Stencil("int* o",
              "if (i == 0 || j == 0 || i == ni - 1 || j == nj - 1) return; const int one = 1; o(0, 0) = one;")(marks);
  EXPECT_EQ(sum(marks).item<int>(), 98 * 98);
  const ks::Stencil columns("const int* u, int* totals", "sum += u(0, 0);",
                            {.before = "if (j == 1) return; int sum = 0;", .after = "totals[j] = sum;"});
  const ks::Array totals = ks::full({100}, -1, ks::DType::Int32, device());
  columns(marks, totals);
  EXPECT_THAT((totals[ks::Slice{0, 3}].to_vector<int>()), ElementsAre(0, -1, 98));
  columns(marks[ks::Slice{0, 0}], totals);
  EXPECT_EQ(totals[2].item<int>(), 0);
}

TEST_P(Stencils, CheckTheirFields) {
  const ks::Stencil smooth("const float* u, float* out", "out(0, 0) = u(1, 0);", {.mode = {Boundary::Nearest}},
                           {.name = "smooth"});
  const ks::Array u = zeros<float>(6).reshape({2, 3});
  EXPECT_THAT(message_of([&] { smooth(u, u); }), HasSubstr("'u' shares memory with 'out'"));
  EXPECT_THAT(message_of([&] { smooth(u, zeros<float>(6).reshape({3, 2})); }), HasSubstr("'out' has the shape (3, 2)"));
  EXPECT_THAT(message_of([&] { smooth(u, zeros<float>(6)); }), HasSubstr("on 2 axes"));
  EXPECT_THAT(message_of([&] { smooth(u, zeros<int>(6).reshape({2, 3})); }),
              HasSubstr("'smooth': the parameter 'out' is float32*"));
}

TEST(StencilText, IsRefusedWhereItsResultWouldBeUndefined) {
  const auto refusal = [](const std::string& statements, const std::vector<Boundary>& boundary = {Boundary::Wrap}) {
    return message_of([&] {
      ks::Stencil("float* u, float2* z, float* v", statements, {.mode = boundary}, {.preamble = "#define LEFT u(-1)"});
    });
  };
  for (const char* statements :
       {"u(0) = u(1);", "u(0) += LEFT;", "u(1) = v(0);", "++u(0); v(0) = u(i);", "u[i] = u(1);"})
    EXPECT_THAT(refusal(statements), HasSubstr("the field 'u' is written")) << statements;
  EXPECT_THAT(refusal("z(0).x = z(1).y;"), HasSubstr("the field 'z' is written"));
  EXPECT_THAT(refusal("u(0) = u[i + 1];"), HasSubstr("cannot also be used as a plain pointer"));
  EXPECT_THAT(refusal("v(0) = u(1);", {}), HasSubstr("beyond the edges"));
  EXPECT_THAT(refusal("v(0) = u(1, 0);"), HasSubstr("offsets"));
  EXPECT_THAT(refusal("v(0) = u(i);", {Boundary::Skip}), HasSubstr("must be constants"));
  EXPECT_THAT(refusal("int d = 0; v(0) = u(d++);"), HasSubstr("cannot change a variable"));
  EXPECT_THAT(refusal("atomicAdd(&u(1), 1);"), HasSubstr("the field 'u' is written"));
  EXPECT_THAT(refusal("v[i] = 1;"), HasSubstr("no field"));
  EXPECT_THAT(refusal("u(0) *= u(1 - 1);", {}), HasSubstr("nothing was thrown"));
}
