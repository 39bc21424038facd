#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace kernsmith {
namespace {

TEST(Half, EveryValueSurvivesAndMidpointsGoToEven) {
  for (std::uint16_t bits = 0; bits < 0x7bff; ++bits) {
    Half low;
    Half high;
    low.bits = bits;
    high.bits = bits + 1;
    const double middle = (double{static_cast<float>(low)} + static_cast<float>(high)) / 2;
    ASSERT_EQ(Half(static_cast<float>(low)).bits, bits);
    ASSERT_EQ(Half(middle).bits, bits + bits % 2);
    ASSERT_EQ(Half(-std::nextafter(middle, 1e9)).bits, 0x8000 + bits + 1);
  }
  EXPECT_EQ(Half(1.0).bits, 0x3c00);
  EXPECT_EQ(Half(65520.0).bits, 0x7c00);
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(NAN))));
}

TEST(Text, NormalizesMarksAndLineEndings) {
  EXPECT_EQ(normalize_text("\xef\xbb\xbfx\r\ny\rz\n"), "x\ny\nz\n");
  EXPECT_EQ(normalize_text(std::string("\xff\xfex\0\xe9\0\r\0\n\0", 10)), "x\xc3\xa9\n");
  EXPECT_EQ(normalize_text(std::string("\xfe\xff\xd8\x3d\xde\0", 6)), "\xf0\x9f\x98\x80");
}

TEST(OutputFile, LeavesTheOldContentUntilCommitted) {
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/out";
  write_file(path, "old");
  OutputFile(path).write("abandoned");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  EXPECT_THROW(write_file(folder.path() + "/missing/out", "x"), FileError);
}

}  // namespace
}  // namespace kernsmith
