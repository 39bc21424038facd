#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace kernsmith::spiking {

/// The 32-bit Mersenne Twister, with the ways in which NumPy's RandomState makes real numbers of it.
struct Twister {
  static constexpr std::size_t size = 624;

  std::array<std::uint32_t, size> words{};
  std::size_t next = 0;
  bool has_spare = false;
  double spare = 0;

  explicit Twister(std::uint32_t seed = 0) {
    for (std::uint32_t i = 0; i < size; ++i) {
      words[i] = seed;
      seed = 1812433253U * (seed ^ seed >> 30) + i + 1;
    }
  }

  /// With all its words zero, but for the low bits of the next, it would give zeros for ever.
  bool is_possible() const { return next < size && std::ranges::count(words, 0U) < std::ssize(words) - 1; }

  std::uint32_t word() {
    const std::size_t after = next + 1 < size ? next + 1 : 0, far = next + 397 < size ? next + 397 : next + 397 - size;
    const std::uint32_t joined = (words[next] & 0x80000000U) | (words[after] & 0x7fffffffU);
    std::uint32_t x = words[next] = words[far] ^ joined >> 1 ^ (joined & 1) * 0x9908b0dfU;
    next = after;
    x ^= x >> 11;
    x ^= x << 7 & 0x9d2c5680U;
    x ^= x << 15 & 0xefc60000U;
    return x ^ x >> 18;
  }

  double uniform() {
    const double high = word() >> 5, low = word() >> 6;
    return (high * 0x1p26 + low) * 0x1p-53;
  }

  /// Marsaglia's polar method, which gives two at a time.
  double normal() {
    has_spare = !has_spare;
    if (!has_spare) return spare;
    for (;;) {
      const double x = 2 * uniform() - 1, y = 2 * uniform() - 1, square = x * x + y * y;
      if (square >= 1 || square == 0) continue;
      const double scale = std::sqrt(-2 * std::log(square) / square);
      spare = scale * x;
      return scale * y;
    }
  }
};

}  // namespace kernsmith::spiking
