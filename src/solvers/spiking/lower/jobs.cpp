#include "solvers/spiking/lower/jobs.hpp"

#include <algorithm>

namespace kernsmith::spiking {
namespace {

using JobLists = std::vector<std::vector<std::size_t>>;

// For each job, the later ones that must wait for it. Memory is cut only where a write starts or ends.
JobLists followers_of(const std::vector<Job>& jobs) {
  std::vector<Address> cuts{0};
  for (const Job& job : jobs) {
    for (const Range& range : job.writes) cuts.insert(cuts.end(), {range.first, range.end});
  }
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());

  JobLists followers(jobs.size()), readers(cuts.size());
  std::vector<std::size_t> writers(cuts.size(), jobs.size());
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const auto follow = [&](std::size_t earlier) {
      if (earlier < index && (followers[earlier].empty() || followers[earlier].back() != index))
        followers[earlier].push_back(index);
    };
    for (const bool writes : {false, true}) {
      for (const Range& range : writes ? jobs[index].writes : jobs[index].reads) {
        std::size_t segment = std::ranges::upper_bound(cuts, range.first) - cuts.begin() - 1;
        for (; segment < cuts.size() && cuts[segment] < range.end; ++segment) {
          follow(writers[segment]);
          if (writes) {
            std::ranges::for_each(readers[segment], follow);
            readers[segment].clear();
            writers[segment] = index;
          } else {
            readers[segment].push_back(index);
          }
        }
      }
    }
  }
  return followers;
}

}  // namespace

void merge_ranges(std::vector<Range>& ranges) {
  std::ranges::sort(ranges);
  std::size_t kept = 0;
  for (const Range range : ranges) {
    if (kept > 0 && range.first <= ranges[kept - 1].end) {
      ranges[kept - 1].end = std::max(ranges[kept - 1].end, range.end);
    } else if (range.size() > 0) {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
}

bool overlaps(const std::vector<Range>& merged, Range range) {
  const auto next = std::ranges::upper_bound(merged, range.first, {}, &Range::end);
  return next != merged.end() && next->first < range.end;
}

// The worker of the ready job with the longest chain behind it goes next, and takes all that is ready for it.
JobLists group_jobs(const std::vector<Job>& jobs) {
  const JobLists followers = followers_of(jobs);
  std::vector<int> heights(jobs.size(), 1), waits(jobs.size());
  for (std::size_t index = jobs.size(); index-- > 0;) {
    for (const std::size_t next : followers[index]) {
      heights[index] = std::max(heights[index], heights[next] + 1);
      ++waits[next];
    }
  }

  struct Ready {
    int height = 0;
    std::vector<std::size_t> jobs;
  };
  std::map<Worker, Ready> ready;
  const auto offer = [&](std::size_t index) {
    Ready& entry = ready[jobs[index].worker];
    entry.height = std::max(entry.height, heights[index]);
    entry.jobs.push_back(index);
  };
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    if (waits[index] == 0) offer(index);
  }

  JobLists groups;
  while (!ready.empty()) {
    const auto best = std::ranges::max_element(ready, {}, [](const auto& entry) { return entry.second.height; });
    std::vector<std::size_t> group = std::move(best->second.jobs);
    ready.erase(best);
    std::ranges::sort(group);
    for (const std::size_t index : group) {
      for (const std::size_t next : followers[index]) {
        if (--waits[next] == 0) offer(next);
      }
    }
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace kernsmith::spiking
