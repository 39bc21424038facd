#pragma once

#include <bitset>
#include <deque>
#include <unordered_map>

#include "runtime/plan/recorded.hpp"

namespace kernsmith::detail {

/// Works out which earlier commands each must wait for. Commands are numbered as they are added.
class Order {
 public:
  /// These return the commands that the new one waits for, without those that it already does through others.
  std::vector<std::size_t> add(const Recorded& command);
  std::vector<std::size_t> add_barrier();

 private:
  // A longer way round is not looked for: the needless edge that stays is harmless.
  static constexpr std::size_t window = 1024;

  struct Users {
    std::optional<std::size_t> writer;
    std::vector<std::size_t> readers;
  };

  std::vector<std::size_t> append(std::vector<std::size_t> conflicts);

  std::size_t count_ = 0;
  std::optional<std::size_t> barrier_;
  std::unordered_map<const Usage*, Users> users_;
  /// For the latest commands, the last first. Bit d: it comes after the one that was added d + 1 before it.
  std::deque<std::bitset<window>> ancestors_;
};

}  // namespace kernsmith::detail
