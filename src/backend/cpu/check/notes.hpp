#pragma once

#include <kernsmith/check.hpp>
#include <map>
#include <set>

#include "backend/backend.hpp"
#include "backend/cpu/check/ordering.hpp"
#include "backend/cpu/check/sites.hpp"

namespace kernsmith::backend::cpu {

/// What a launch has met so far, by the sites that were involved.
class Notes {
 public:
  enum Topic { StrayAccess, BadIndex, Barrier, Race, ReadBesideAtomic, AtomicBesideRead, Fault, Misaligned };

  explicit Notes(const LaunchShape& shape) : shape_(shape) {}

  /// `describe` is called only the first time. In its text, "<other>" stands for the other thread and "<there>" for
  /// that one's place.
  template <class Describe>
  void add(Topic topic, const Stamp& who, const Stamp& other, const void* subject, Describe describe) {
    const auto [entry, is_new] = index_.try_emplace({topic, who.site, other.site, subject}, notes_.size());
    if (is_new) notes_.push_back({topic, who, other, subject, describe()});
    ++notes_[entry->second].count;
  }

  /// A read there comes before an atomic update of the same element, which makes up for a stale value.
  void excuse_read(std::uint32_t site) { excused_.insert(site); }

  /// One for each kind of mistake and line, or pair of lines, in the order in which they were met.
  std::vector<Finding> findings(const Sites& sites) const;

 private:
  struct Note {
    Topic topic;
    Stamp who, other;
    const void* subject;
    std::string text;
    std::uint64_t count = 0;
  };

  Finding finding_of(const Note& note, const SourceLine& here, const SourceLine& there) const;

  LaunchShape shape_;
  std::vector<Note> notes_;
  std::map<std::tuple<Topic, std::uint32_t, std::uint32_t, const void*>, std::size_t> index_;
  std::set<std::uint32_t> excused_;
};

}  // namespace kernsmith::backend::cpu
