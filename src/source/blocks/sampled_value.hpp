#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace kernsmith::source {

/// What a kernel can read of its place, along each axis.
enum class PlaceWord { Thread, Block, BlockSize, GridSize, Global, GlobalSize };

/// What an expression comes to for some threads, each launched in two different blocks. Sums and products of a thread's
/// place are polynomials, so one that agrees for all those is the same in any block.
struct SampledValue {
  /// A literal, or a hash that stands for an unknown number. It counts if there are no samples.
  std::uint64_t number = 0;
  /// Only of a value that tells blocks apart.
  std::vector<std::uint64_t> samples = {};
  /// The first word that made it so.
  PlaceWord word = PlaceWord::Thread;
  int axis = 0;
  bool has_thread = false;
  /// Which ends of the grid its tests ask for.
  bool tests_first = false, tests_last = false;
  /// It has just been given to a variable, and is lost to nothing if the statement ends here.
  bool is_stored = false;

  bool depends_on_block() const { return !samples.empty(); }
};

/// Stands for `name` applied to values that are the same in any block.
SampledValue unknown_value(std::string_view name, std::uint64_t first = 0, std::uint64_t second = 0);

/// Works on SampledValues, and notes the first that depends on the block and goes where it cannot be followed.
class Sampler {
 public:
  /// Along an axis that `is_flat`, a block is one thread.
  explicit Sampler(const std::array<bool, 3>& is_flat);

  SampledValue place(PlaceWord word, int axis);
  SampledValue apply(std::string_view binary, const SampledValue& left, const SampledValue& right);
  /// Returns a number that stands for the value.
  std::uint64_t lose(const SampledValue& value);

  /// Null if the kernel does the same in any block.
  const SampledValue* stray() const;

 private:
  std::vector<std::uint64_t> numbering_by_tiles(int rank) const;
  SampledValue settle(std::string_view binary, SampledValue result);

  /// For each axis, the words up to GridSize.
  std::array<std::array<std::vector<std::uint64_t>, 4>, 3> places_;
  std::array<std::vector<std::uint64_t>, 2> tiled_;
  SampledValue stray_;
  /// Numbering the threads block by block gives each number once, and only beside another index does the block show.
  SampledValue tiled_index_;
  bool has_index_ = false;
};

}  // namespace kernsmith::source
