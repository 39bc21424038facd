#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kernsmith::backend::cpu {

struct SourceLine {
  std::string file;
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

/// Numbers the places in a program's code, each together with the calls that led there. 0 is outside all calls.
class Sites {
 public:
  /// `image` is the library, and `base` where it is loaded.
  Sites(std::string image, std::uint64_t base) : image_(std::move(image)), base_(base) {}

  /// `code` is the address after an instruction of the function that `caller` called.
  std::uint32_t inside(std::uint32_t caller, const void* code) {
    const auto address = reinterpret_cast<std::uint64_t>(code);
    for (std::size_t slot = slot_of(caller, address);; slot = (slot + 1) % slots_.size()) {
      const std::uint32_t site = slots_[slot];
      if (site == 0) return add(slot, caller, address);
      if (entries_[site].code == address && entries_[site].caller == caller) return site;
    }
  }
  bool covers(const void* code) const { return reinterpret_cast<std::uint64_t>(code) - base_ < image_.size(); }
  std::uint32_t caller_of(std::uint32_t site) const { return entries_[site].caller; }

  /// For each, the innermost line on its way that is the user's. Without addr2line that is unknown, with a warning.
  std::vector<SourceLine> lines_of(const std::vector<std::uint32_t>& sites) const;

 private:
  struct Entry {
    std::uint64_t code = 0;
    std::uint32_t caller = 0;
  };

  std::size_t slot_of(std::uint32_t caller, std::uint64_t code) const {
    return (code + (std::uint64_t{caller} << 24)) * 0x9e3779b97f4a7c15 >> 32 & (slots_.size() - 1);
  }
  std::uint32_t add(std::size_t slot, std::uint32_t caller, std::uint64_t code);

  std::string image_;
  std::uint64_t base_;
  std::vector<Entry> entries_{1};
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(1024);
};

}  // namespace kernsmith::backend::cpu
