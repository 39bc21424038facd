#pragma once

#include <cstring>
#include <kernsmith/geometry.hpp>

#include "solvers/spiking/lower/tables.hpp"

namespace kernsmith::spiking {

enum class Kind { Sums, Products, Ensembles, Filters, Learning, Convolutions, Noise, Host };

/// Which kernel does a job. The variant is the kernel's KS_VARIANT.
struct Worker {
  Kind kind = Kind::Sums;
  int variant = 0;

  auto operator<=>(const Worker&) const = default;
};

/// Records of one type, as the words that a kernel gets.
struct Records {
  std::vector<int> words;
  int count = 0;

  template <class Record>
  void add(const Record& record) {
    words.resize(words.size() + sizeof(Record) / sizeof(int));
    set(count++, record);
  }
  template <class Record>
  Record get(int index) const {
    Record record;
    std::memcpy(&record, words.data() + index * (sizeof(Record) / sizeof(int)), sizeof(Record));
    return record;
  }
  template <class Record>
  void set(int index, const Record& record) {
    std::memcpy(words.data() + index * (sizeof(Record) / sizeof(int)), &record, sizeof(Record));
  }
};

/// Records that may run in any order, and all the memory that they use which a step may change.
struct Job {
  Worker worker;
  Records teams = {};
  Records singles = {};
  std::vector<Range> reads = {};
  std::vector<Range> writes = {};
  double accesses = 0;  ///< How many numbers it reads and writes.
  double flops = 0;
  std::size_t call = 0;  ///< For the host: a position in `Step::calls`.
};

/// Sorts them, and joins those that touch.
void merge_ranges(std::vector<Range>& ranges);
/// Whether it meets one of the merged ranges.
bool overlaps(const std::vector<Range>& merged, Range range);

/// Few groups of jobs with one worker each. Running the groups in turn has the effect of running the jobs in turn.
std::vector<std::vector<std::size_t>> group_jobs(const std::vector<Job>& jobs);

}  // namespace kernsmith::spiking
