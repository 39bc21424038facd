// A short, repeatable run of what `make fuzz` does at length.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <kernsmith/error.hpp>
#include <random>

#include "base/text.hpp"
#include "fuzz/readers.hpp"

namespace kernsmith::fuzz {
namespace {

std::string mutated(std::string input, const std::vector<std::string_view>& words, std::mt19937& random) {
  for (unsigned edits = 1 + random() % 2; edits > 0 && !input.empty(); --edits) {
    const std::size_t at = random() % input.size(), length = 1 + random() % 8;
    switch (random() % 5) {
      case 0: input[at] = static_cast<char>(random()); break;
      case 1: input[at] = static_cast<char>(input[at] + (length % 2 == 0 ? 1 : -1)); break;
      case 2: input.erase(at, length); break;
      case 3: input.insert(at, input.substr(random() % input.size(), length)); break;
      default: input.insert(at, words.empty() ? "\xff" : words[random() % words.size()]);
    }
  }
  return input;
}

class Fuzz : public ::testing::Test {
  void SetUp() override {
    before_ = set_warning_handler([](const std::string&) {});
  }
  void TearDown() override { set_warning_handler(before_); }

  WarningHandler before_;
};

TEST_F(Fuzz, EachReaderTakesItsSeedsAndRefusesDamageWithAnError) {
  for (const Reader& reader : all_readers()) {
    SCOPED_TRACE(reader.name);
    for (const std::string& seed : reader.seeds) EXPECT_EQ(refusal_of(reader, seed), "");
    const std::vector<std::string_view> words = split(reader.words, " ");
    std::mt19937 random(1);
    int refused = 0;
    for (std::size_t round = 0; round < 600; ++round) {
      const std::string input = mutated(reader.seeds[round % reader.seeds.size()], words, random);
      ASSERT_NO_THROW(refused += !refusal_of(reader, input).empty()) << ::testing::PrintToString(input);
    }
    EXPECT_GT(refused, 0);
    EXPECT_LT(refused, 600);
  }
}

TEST_F(Fuzz, WhatItHasFoundIsRefusedByName) {
  using namespace std::string_literals;
  const std::vector<Reader> readers = all_readers();
  const auto reader = [&](std::string_view name) { return *std::ranges::find(readers, name, &Reader::name); };
  const auto expect = [&](std::string_view name, const std::string& input, const char* message) {
    EXPECT_THAT(refusal_of(reader(name), input), ::testing::HasSubstr(message)) << input;
  };
  expect("kernels", "#line 7 \"\0\"\n#error no\n\0"s, "?:7: error: #error no");
  expect("kernels", "#if 0\n#else\n#else\n#endif\n\0"s, "this #else follows an #else");
  expect("kernels", "R\"x( )\" \0"s, "this raw string is never closed");
  expect("cache_entry", std::string(8, '\xff'), "not a compiled program");
  for (const std::string number : {"1e30", "1.5", "18446744073709551615"}) {
    expect("saved_program", replace_all(reader("saved_program").seeds[0], " 233", number), "not a whole number");
    expect("tunings", replace_all(reader("tunings").seeds[0], "[16]", "[" + number + "]"), "not a whole number");
    expect("tunings", replace_all(reader("tunings").seeds[0], ":16", ":" + number), "not a whole number");
  }
  // A stream of nothing but zeros would never give a normal number.
  std::string stuck = reader("spiking_checkpoint").seeds[0];
  std::fill(stuck.end() - std::ptrdiff_t{8} * 627, stuck.end(), '\0');
  expect("spiking_checkpoint", stuck, "an impossible random stream");
  expect("snp_tables", "1\f-1\fneuron,delay,guard\n1,0,1\n", "column 2 is the delay");
  EXPECT_EQ(refusal_of(reader("snp_tables"), "1\f-1\f1.0,1E+00,0.0\n"), "");
}

}  // namespace
}  // namespace kernsmith::fuzz
