#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"

namespace kernsmith::io {
namespace {

using namespace std::string_literals;

constexpr int dtype_count = static_cast<int>(DType::Complex128) + 1;

template <Element T>
HostArray array_of(const std::vector<T>& values, const Shape& shape = {}) {
  HostArray array = allocate(dtype_of<T>(), shape.empty() ? Shape{std::ssize(values)} : shape);
  for (std::size_t i = 0; i < values.size(); ++i) set_element<T>(array, i, values[i]);
  return array;
}

HostArray random_array(DType dtype, const Shape& shape, std::mt19937& random) {
  HostArray array = allocate(dtype, shape);
  for (std::byte& byte : array.data) byte = static_cast<std::byte>(random() % (dtype == DType::Bool ? 2 : 256));
  return array;
}

/// Such as "1 2/3 4".
std::string rows_of(const HostArray& array) { return replace_all(std::string(trim(format_table(array))), "\n", "/"); }

template <class Work>
std::string error_from(Work work) {
  try {
    work();
  } catch (const FileError& error) {
    return error.what();
  }
  return "no error";
}

testing::AssertionResult has(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << text << "\" lacks \"" << part << "\"";
}

bool lacks_libzip() {
  return has(error_from([] { check_writable("a.npz", DType::Int8, {}); }), "libzip");
}

class Files : public testing::Test {
 protected:
  Files() : previous_(set_warning_handler([this](const std::string& message) { warnings += message; })) {}
  ~Files() override { set_warning_handler(previous_); }

  std::string path(const std::string& name) const { return folder_.path() + "/" + name; }

  /// Not write_file, which waits for the disk.
  HostArray read(const std::string& bytes, const LoadOptions& options = {}, const std::string& name = "in.csv") const {
    std::filesystem::remove(path(name));
    std::FILE* file = std::fopen(path(name).c_str(), "wb");
    std::fwrite(bytes.data(), 1, bytes.size(), file);
    std::fclose(file);
    return read_array(path(name), options);
  }

  std::string refusal(const std::string& bytes, const LoadOptions& options = {}) const {
    return error_from([&] { read(bytes, options); });
  }

  std::string warnings;

 private:
  TemporaryFolder folder_;
  WarningHandler previous_;
};

TEST_F(Files, OneTableInManySpellings) {
  for (const std::string& text : {
           "1.5,-2\n3,4.25"s,
           "1.5;-2\r\n3;4.25\r\n"s,
           "1,5;-2\r3;4,25\r"s,
           "1,5\t-2\n3\t4,25\n"s,
           "  1,5   -2\n  3   4,25\n"s,
           "1.5,\t-2\n3,\t4.25\n"s,
           "| x | y |\n|---|---|\n| 1.5 | -2 |\n| 3 | 4.25 |\n"s,
           "\"1,5\",\"-2\"\n3,\"4,25\"\n"s,
           "'1.5','-2'\n'3','4.25'\n"s,
           "sep=:\r\n1.5:-2\r\n3:4.25\r\n"s,
           "\ufeff\ufeff1.5,-2,,\n,,,\n\n3,4.25,,\n\x1a"s,
           ",x,y\n,1.5,-2\n,3,4.25\n"s,
           "Run 3, 2024-05-01\nRate,1000\n\n\"x, mm\",2theta\ns,m/s\n1.5,-2\n3,4.25\n"s,
           "Results of run 3\n1.5 -2\n3 4.25\n"s,
           "# x y\n% a\n1.5 -2 # first\n// b\n! c\n3 4.25\n"s,
           "+.15D+01 \u22122.\n3e0\u00a0 425E\u22122\n"s,
           "BMI,\xb5m\n1.5,-2\n3,4.25\n"s,
           "\xff\xfe"s + "1\0.\0005\0\t\0-\0002\0\n\0003\0\t\0004\0.\0002\0005\0"s,
           "1\0.\0005\0\t\0-\0002\0\n\0003\0\t\0004\0.\0002\0005\0"s,
       }) {
    SCOPED_TRACE(text);
    EXPECT_EQ(rows_of(read(text)), "1.5 -2/3 4.25");
    EXPECT_EQ(std::exchange(warnings, ""), "");
  }
}

TEST_F(Files, OneRowOrColumnHasOneAxis) {
  EXPECT_EQ(read("1 2 3").shape, Shape{3});
  EXPECT_EQ(read("x\n1\n2\n").shape, Shape{2});
  EXPECT_EQ(read("Run 3\n\"\"\nx\n1\n2\n").shape, Shape{2});
  EXPECT_EQ(read("7").shape, Shape{1});
}

TEST_F(Files, FaultyTablesNameTheLineAndTheValue) {
  const std::pair<std::string, std::string> cases[] = {
      {"1,x,3\n4,5,6", "line 1, column 2: 'x'"},
      {"a,b\nx,2\n4,5", "line 2, column 1: 'x'"},
      {"NA,NA\n4,5.5", "line 1, column 1: 'NA'"},
      {"#N/A,2\n4,5.5", "line 1, column 1: '#N/A'"},
      {"1\t2\n#DIV/0!\t2\n4\t5", "line 2, column 1: '#DIV/0!'"},
      {"1O\n2\n3", "line 1, column 1: '1O'"},
      {"O.5\n2\n3", "line 1, column 1: 'O.5'"},
      {"x\n<0.5\n2", "line 2, column 1: '<0.5'"},
      {"about 1.5\n2\n3", "line 1, column 1: 'about'"},
      {"x;\nabout 1,5;\n2;", "line 2, column 1: 'about 1,5'"},
      {"x\n\uff11\n2", "line 2, column 1"},
      {"1\t2.000\n3\t4", "line 1: '2.000' could have a decimal mark"},
      {"12 kg\n2\n3", "line 1, column 2: 'kg'"},
      {"\u20ac12\n2\n3", "line 1, column 1"},
      {"first 1 2\n3 4", "line 1, column 1: 'first'"},
      {"1 2 first point\n3 4", "line 1, column 3: 'first'"},
      {"1\n1.#INF\n", "line 2, column 1: '1.#INF'"},
      {"1\n(2)\n", "line 2, column 1: '(2)'"},
      {"1\n0x10\n", "line 2, column 1: '0x10'"},
      {"1\n\"\"\n2", "line 2, column 1: the cell is empty"},
      {"1,,3\n4,5,6", "line 1, column 2: the cell is empty"},
      {",2,3\n4,5,6", "line 1, column 1: the cell is empty"},
      {"1,2,3\n4,5,", "line 2: '4,5,' has 2 values, but line 1 has 3"},
      {"3\n1 2\n3 4", "line 2: '1 2' has 2 values, but line 1 has 1"},
      {"1 2\n\nend\n3 4", "line 3, column 1: 'end'"},
      {"id,x\na,1\nb,2", "no row is all numbers: in line 3, 'b'"},
      {"1,234\n2,345", "line 1: '1,234' could be 2 columns"},
      {"1,234.5\n2,345.5", "thousands marks"},
      {"1,000,000\n2,500,000", "thousands marks"},
      {"1,05\n2,5", "--decimal ,"},
      {"x\n1,5\n2,5", "--decimal ,"},
      {"Length, mm\n1,5\n2", "--decimal ,"},
      {"1 000\n2 500", "line 1: '1 000' could be columns"},
      {"1;1,234\n2;2,345", "line 1: '1,234' could have a decimal mark"},
      {"1;1.234\n2;2.345", "line 1: '1.234' could have a decimal mark"},
      {"1.5\t1,234\n", "'1,234' seems to have thousands marks; to read them, give --decimal ."},
      {"1.234,5;2\n", "'1.234,5' seems to have thousands marks; to read them, give --decimal ,"},
      {"1,5;2.5\n", "'2.5' does not use the table's decimal mark"},
      {"1\n1e999", "line 2, column 1: float64 cannot hold '1e999'"},
      {"x,y\n", "no row of numbers"},
      {"", "empty"},
  };
  for (const auto& [text, message] : cases) EXPECT_TRUE(has(refusal(text), message)) << text;
}

TEST_F(Files, OptionsSettleAmbiguousTables) {
  EXPECT_EQ(rows_of(read("1,234\n2,345", {.separator = ','})), "1 234/2 345");
  EXPECT_EQ(rows_of(read("1,234\n2,345", {.decimal = ','})), "1.234/2.345");
  EXPECT_EQ(rows_of(read("1,234\n2,345", {.separator = ';', .decimal = '.'})), "1234/2345");
  EXPECT_EQ(rows_of(read("1.234,5;1 000\n1.234;2", {.decimal = ','})), "1234.5 1000/1234 2");
  EXPECT_EQ(rows_of(read("1\t\t2\n3\t4", {.separator = ' '})), "1 2/3 4");
  EXPECT_EQ(warnings, "");
  EXPECT_TRUE(has(refusal("1,23;4", {.decimal = '.'}), "'1,23'"));
  EXPECT_TRUE(has(refusal("1", {.decimal = ';'}), "expected '.' or ','"));
}

TEST_F(Files, PairsOfIntegers) {
  EXPECT_EQ(rows_of(read("i,j\n1,234\n3,4")), "1 234/3 4");
  EXPECT_EQ(rows_of(read("1,2\n3,4", {.dtype = DType::Int32}, "in.txt")), "1 2/3 4");
  EXPECT_EQ(rows_of(read("1,2\n3,-4")), "1 2/3 -4");
  EXPECT_EQ(rows_of(read("x\n1,5\n2\n3,05")), "1.5/2/3.05");
  EXPECT_EQ(warnings, "");
  EXPECT_THROW(read("1,2\n3,4", {}, "in.txt"), FileError);
  EXPECT_EQ(rows_of(read("1,2\n3,4")), "1 2/3 4");
  EXPECT_TRUE(has(warnings, "it is read as columns"));
}

TEST_F(Files, DoubtfulTablesWarn) {
  for (const auto& [text, message] : {std::pair{"x,y\n1,5,2,5", "names 2 columns, but the rows have 4"},
                                      {"a,1\nb,2\nc,3\n6", "lines 1 to 3 are skipped"},
                                      {"9007199254740993", "float64 rounds"}}) {
    read(text);
    EXPECT_TRUE(has(std::exchange(warnings, ""), message));
  }
}

TEST_F(Files, TablesAreReadExactlyInTheWantedType) {
  EXPECT_EQ(rows_of(read("-9223372036854775808 9007199254740993.0 1.2e3 -0.0", {.dtype = DType::Int64})),
            "-9223372036854775808/9007199254740993/1200/0");
  EXPECT_EQ(rows_of(read("+18446744073709551615", {.dtype = DType::UInt64})), "18446744073709551615");
  // Just above a midpoint of two floats; through a double it would fall on it, and round down.
  EXPECT_EQ(rows_of(read("1.00000005960464477539062500001 1e-60 1e-45", {.dtype = DType::Float32})),
            "1.0000001/0/1e-45");
  EXPECT_EQ(rows_of(read("NaN -Infinity +inf 5e-324 -1e-999")), "nan/-inf/inf/5e-324/-0");
  EXPECT_EQ(rows_of(read("(1+2j) 1+-2j 3 2j 1e1-1i")), "(1+2j)/(1-2j)/(3+0j)/(0+2j)/(10-1j)");
  const std::pair<std::string, DType> misfits[] = {{"1.5", DType::Int32},    {"300", DType::UInt8},
                                                   {"-1", DType::UInt64},    {"nan", DType::Int64},
                                                   {"2", DType::Bool},       {"1e60", DType::Float32},
                                                   {"7e4", DType::Float16},  {"9223372036854775808", DType::Int64},
                                                   {"1+1j", DType::Float64}, {"1.00000000000000000001", DType::Int64}};
  for (const auto& [text, dtype] : misfits) EXPECT_TRUE(has(refusal(text, {.dtype = dtype}), "cannot hold '" + text));
}

TEST_F(Files, WhatIsWrittenReadsBack) {
  std::mt19937 random(1);
  for (const char* name : {"a.npy", "a.csv", "a.TSV", "a.txt"}) {
    for (int type = 0; type < dtype_count; ++type) {
      const HostArray array = random_array(static_cast<DType>(type), {40, 2 + type % 3}, random);
      write_array(path(name), array);
      const HostArray back = read_array(path(name), {.dtype = array.dtype});
      EXPECT_EQ(back.shape, array.shape);
      EXPECT_EQ(format_table(back), format_table(array)) << name;
    }
  }
}

TEST_F(Files, WrittenTablesNeedNoOptions) {
  std::mt19937 random(2);
  constexpr double values[] = {0, -0.0, 1, 5, 12, 100, 234, 999, -345, 1.234, 123.456, 1e20, 1e-7, NAN, -INFINITY};
  for (int trial = 0; trial < 3000; ++trial) {
    const Shape shape{1 + trial % 2, 1 + trial / 2 % 3};
    std::vector<double> elements(shape[0] * shape[1]);
    for (double& element : elements) element = values[random() % std::size(values)];
    const HostArray array = array_of(elements, shape);
    const std::string text = format_table(array, ", \t"[trial / 6 % 3]);
    ASSERT_EQ(read(text, {}, "in.dat").data, array.data) << text;
  }
  EXPECT_EQ(warnings, "");
}

TEST_F(Files, DamagedFilesAreRefusedOrRead) {
  std::mt19937 random(3);
  for (const std::string name : {"a.npy", "a.npz", "a.png", "a.csv", "a.tsv", "a.txt"}) {
    if (name == "a.npz" && lacks_libzip()) continue;
    const HostArray array = random_array(DType::UInt16, {5, 4}, random);
    write_array(path(name), array);
    const std::string whole = read_file(path(name));
    for (int trial = 0; trial < 1500; ++trial) {
      std::string bytes = whole;
      const std::string_view marks = "0919-.,;()[]'\"# \n\tej";
      for (int edit = 0; edit <= trial % 3; ++edit) {
        bytes[random() % bytes.size()] = trial % 2 == 0 ? static_cast<char>(random()) : marks[random() % marks.size()];
      }
      if (trial % 5 == 0) bytes.resize(random() % bytes.size());
      error_from([&] {
        const HostArray back = read(bytes);
        EXPECT_EQ(byte_count(back.shape, size_of(back.dtype)), back.data.size());
        const bool has_checksum = name == "a.npz" || name == "a.png";
        EXPECT_TRUE(!has_checksum || back.data == array.data);
      });
    }
  }
}

TEST_F(Files, OtherFormatsAreRefusedByName) {
  EXPECT_TRUE(has(refusal("\x89HDF\r\n\x1a\n\0\0"s), "HDF5"));
  EXPECT_TRUE(has(refusal("%%MatrixMarket matrix\n2 2 1\n1 1 5\n"), "Matrix Market"));
  EXPECT_TRUE(has(refusal("\0\0\x80\x3f"s), "binary data"));
  EXPECT_TRUE(has(error_from([&] { read_array(path("absent.npy")); }), "absent.npy': No such file"));
  EXPECT_TRUE(has(error_from([&] { read_array(path("")); }), "directory"));
}

TEST_F(Files, ArchivesHoldSeveralArrays) {
  if (lacks_libzip()) GTEST_SKIP() << "this build lacks libzip";
  const HostArray one = array_of<float>({1, 2});
  write_archive(path("a.npz"), {{"x", one}, {"none", allocate(DType::Int8, {0, 3})}});
  EXPECT_EQ(read_array(path("a.npz:x")).data, one.data);
  EXPECT_EQ(read_array(path("a.npz:none")).shape, (Shape{0, 3}));
  EXPECT_TRUE(has(error_from([&] { read_array(path("a.npz")); }), "(x, none)"));
  EXPECT_TRUE(has(error_from([&] { read_array(path("a.npz:y")); }), "no array 'y'; it holds x, none"));
  EXPECT_TRUE(has(error_from([&] { write_archive(path("a.npz"), {{"x", one}, {"x", one}}); }), "two arrays"));
}

TEST_F(Files, RefusedWritesLeaveNothing) {
  EXPECT_THROW(check_writable("a.gif", DType::UInt8, {2, 2}), FileError);
  EXPECT_THROW(check_writable("a.png", DType::UInt8, {4}), FileError);
  EXPECT_THROW(check_writable("a.png", DType::UInt8, {2, 2, 5}), FileError);
  EXPECT_THROW(check_writable("a.png", DType::Complex64, {2, 2}), FileError);
  EXPECT_THROW(check_writable("a.csv", DType::Float32, {2, 2, 2}), FileError);
  EXPECT_THROW(write_array(path("a.png"), array_of<float>({1, -1}, {1, 2})), FileError);
  EXPECT_THROW(write_array(path("a.npy"), {.shape = {3}}), FileError);
  EXPECT_TRUE(std::filesystem::is_empty(path("")));
}

TEST(FormatTable, PrintsRowsOfTheLastAxis) {
  EXPECT_EQ(format_table(array_of<std::int8_t>({1, 2, 3, -4}, {2, 1, 2}), ';'), "1;2\n3;-4\n");
  EXPECT_EQ(format_table(array_of<int>({1, 2}, {1, 2}), ','), "1, 2\n");
  EXPECT_EQ(format_table(array_of<Half>({Half(0.1), Half(65504)})), "0.1\n65500\n");
  EXPECT_EQ(format_table(allocate(DType::Bool, {})), "0\n");
  EXPECT_EQ(format_table(allocate(DType::Bool, {3, 0})), "");
}

TEST(Convert, AllowsRoundingAndNothingElse) {
  EXPECT_EQ(rows_of(convert(array_of<double>({0.1, NAN, -INFINITY}), DType::Float32)), "0.1/nan/-inf");
  EXPECT_EQ(rows_of(convert(array_of<double>({-0x1p63}), DType::Int64)), "-9223372036854775808");
  EXPECT_EQ(rows_of(convert(array_of<std::complex<float>>({2}), DType::UInt8)), "2");
  EXPECT_THROW(convert(array_of<double>({0x1p63}), DType::Int64), ArgumentError);
  EXPECT_THROW(convert(array_of<float>({0x1p31F}), DType::Int32), ArgumentError);
  EXPECT_THROW(convert(array_of<double>({1e60}), DType::Complex64), ArgumentError);
  EXPECT_THROW(convert(array_of<double>({1.5}), DType::Int32), ArgumentError);
  EXPECT_THROW(convert(array_of<int>({-1}), DType::UInt64), ArgumentError);
  EXPECT_THROW(convert(array_of<std::uint16_t>({65535}), DType::Float16), ArgumentError);
}

}  // namespace
}  // namespace kernsmith::io
