#include "solvers/neighbors/pairs/uses.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace kernsmith::neighbors::detail {
namespace {

bool is_assignment(const Word& word) {
  return word.text.ends_with('=') && word != "==" && word != "!=" && word != "<=" && word != ">=";
}

std::size_t past_members(const Words& words, std::size_t end) {
  while ((words[end] == "." || words[end] == "->") && words[end + 1].is_name) end += 2;
  return end;
}

// After a bracket, `&` may follow a cast.
bool may_give_address(const Words& words, std::size_t at) {
  return words[at - 1] == "&" && words[at - 2] != "]" && !words[at - 2].is_name;
}

}  // namespace

bool is_changed(const Words& words, std::size_t begin, std::size_t end) {
  const Word& next = words[past_members(words, end)];
  return is_assignment(next) || next == "++" || next == "--" || words[begin - 1] == "++" || words[begin - 1] == "--";
}

char particle_index(const Words& words, std::size_t at) {
  const bool is_plain = words[at + 1] == "[" && words[at + 3] == "]" && (words[at + 2] == "i" || words[at + 2] == "j");
  return is_plain ? words[at + 2].text[0] : '\0';
}

char plain_index(const Words& words, std::size_t at) {
  return words[at].in_directive || may_give_address(words, at) ? '\0' : particle_index(words, at);
}

bool is_atomic_target(const Words& words, std::size_t at) {
  if (words[at - 1] == "&") --at;
  return words[at - 1] == "(" && words[at - 2].text.starts_with("atomic");
}

bool index_has_j(const Words& words, std::size_t at) {
  if (words[at + 1] != "[") return false;
  for (std::size_t inside = at + 2, end = words.closing(at + 1); inside < end; ++inside) {
    if (words[inside] == "j" && words.is_variable(inside)) return true;
  }
  return false;
}

RaceCheck::Owner RaceCheck::owner_of(const Words& words, std::size_t begin, std::size_t end) const {
  Owner owner = Owner::Anyone;
  int lookups = 0;
  for (std::size_t at = begin; at < end; ++at) {
    lookups += int{words[at] == "["} - int{words[at] == "]"};
    const auto found = owners_.find(words[at].text);
    if (found == owners_.end() || !words.is_variable(at)) continue;
    const bool is_grouped = lookups > 0 || words[at + 1] == "/" || words[at + 1] == "%";
    owner = std::max(owner, is_grouped ? std::min(found->second, Owner::Grouped) : found->second);
  }
  return owner;
}

void RaceCheck::follow(const Words& words, std::size_t at) {
  if (!is_assignment(words[at + 1])) return;
  const int depth = words[at].depth;
  std::size_t end = at + 2;
  while (end < words.size() && words[end].depth >= depth &&
         (words[end].depth > depth || (words[end] != ";" && words[end] != ",")))
    ++end;
  const Owner owner = owner_of(words, at + 2, end);
  Owner& known = owners_[words[at].text];
  known = std::max(known, owner);
}

void RaceCheck::check(const Words& words, std::size_t at) const {
  if (is_atomic_target(words, at)) return;
  const std::string& name = words[at].text;
  const bool has_index = words[at + 1] == "[";
  const bool is_first = !has_index && (words[at - 1] == "*" || words[at + 1] == "->");
  const std::size_t end = has_index ? words.closing(at + 1) + 1 : at + 1;
  const bool is_written =
      (has_index || is_first) && is_changed(words, at - (is_first && words[at - 1] == "*" ? 1 : 0), end);
  if (index_has_j(words, at)) {
    if (is_written)
      words.refuse(at,
                   fmt::format("'{0}' is written for the neighbor j, which would race. Each pair comes twice, once for "
                               "either particle, so write {0}[i]; or use an atomic function",
                               name));
    if (plain_index(words, at) != 'j')
      words.refuse(at, fmt::format("'{0}' can be written, so a neighbor's element can be read only as {0}[j]; make it "
                                   "const, or give it a type such as real3",
                                   name));
  }
  const Owner needed = words[past_members(words, end)] == "=" ? Owner::Grouped : Owner::Own;
  if (is_written && owner_of(words, at + 2, end - 1) < needed)
    words.refuse(at, fmt::format("other particles may write the same element of '{0}', which would race; use an atomic "
                                 "function, as in atomicAdd(&{0}[k], 1), or an index such as 3 * i + k",
                                 name));
}

}  // namespace kernsmith::neighbors::detail
