#include "source/references.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "source/limits.hpp"

namespace kernsmith::source {
namespace {

// Operators, and members defined outside their class, are used without being named: they go with their types.
std::vector<std::string> owners(const Declaration& function) {
  const Tokens& tokens = function.tokens;
  std::vector<std::string> types;
  const std::size_t before = function.name_at - 1 - (at(tokens, function.name_at - 1) == "~");
  if (at(tokens, before) == "::") {
    std::size_t i = before - 1;
    if (at(tokens, i) == ">") {
      while (i > 0 && tokens[i + 1] != "<") --i;
    }
    types.push_back(at(tokens, i).text);
  } else if (function.names[0] == "operator") {
    for (const Variables& parameter : parse_parameters(function)) {
      for (std::size_t i = parameter.specifiers.begin; i < parameter.specifiers.end; ++i) {
        if (tokens[i].is_identifier() && !is_qualifier(tokens[i]) && !is_type_keyword(tokens[i])) {
          types.push_back(tokens[i].text);
        }
      }
    }
  }
  return types;
}

Names parameter_names(const Declaration& declaration) {
  Names names;
  for (const Variables& parameter : parse_parameters(declaration)) {
    names.insert(at(declaration.tokens, parameter.declarators[0].name).text);
  }
  return names;
}

// Whether `name` is declared as a variable somewhere in `tokens`.
bool declares(const Tokens& tokens, const std::string& name) {
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    const Token& before = tokens[i - 1];
    if (tokens[i] == name && (before == "*" || (before.is_identifier() && before != "return"))) return true;
  }
  return false;
}

}  // namespace

References::References(const Declarations& declarations) : edges_(declarations.size()) {
  std::unordered_map<std::string, std::vector<std::size_t>> by_owner;
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    const Declaration& declaration = declarations[i];
    if (declaration.kind == Declaration::Frame) continue;
    for (const std::string& name : declaration.names) {
      if (name != "operator") by_name_[name].push_back(i);
    }
    if (declaration.kind != Declaration::Function) continue;
    for (const std::string& type : owners(declaration)) by_owner[type].push_back(i);
  }
  std::size_t count = 0;
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    const Tokens& tokens = declarations[i].tokens;
    const Names parameters = parameter_names(declarations[i]);
    std::vector<std::size_t>& edges = edges_[i];
    for (std::size_t t = 0; t < tokens.size(); ++t) {
      if (!tokens[t].is_identifier() || at(tokens, t - 1) == "." || at(tokens, t - 1) == "->") continue;
      const std::string& name = tokens[t].text;
      if (count + edges.size() > max_references)
        reject(tokens[t], fmt::format("uses of names times their overloads come to more than {}", max_references));
      if (const auto owned = by_owner.find(name); owned != by_owner.end()) {
        edges.insert(edges.end(), owned->second.begin(), owned->second.end());
      }
      for (const std::size_t j : declaring(name)) {
        const Declaration& other = declarations[j];
        if (other.kind != Declaration::Type && parameters.contains(name) && at(tokens, t - 1) != "::") continue;
        const bool called = at(tokens, t + 1) == "(" || (at(tokens, t + 1) == "<" && other.is_template);
        if (other.kind != Declaration::Function || called || (!other.is_kernel() && !declares(tokens, name))) {
          edges.push_back(j);
        }
      }
    }
    for (const std::string& name : declarations[i].also_uses) {
      edges.insert(edges.end(), declaring(name).begin(), declaring(name).end());
      edges.insert(edges.end(), by_owner[name].begin(), by_owner[name].end());
    }
    count += edges.size();
    std::sort(edges.begin(), edges.end());
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  }
}

std::vector<std::size_t> References::reach(const std::vector<std::size_t>& roots) const {
  std::vector<bool> seen(edges_.size());
  std::vector<std::size_t> found;
  for (std::vector<std::size_t> open = roots; !open.empty();) {
    const std::size_t next = open.back();
    open.pop_back();
    if (seen[next]) continue;
    seen[next] = true;
    found.push_back(next);
    open.insert(open.end(), edges_[next].begin(), edges_[next].end());
  }
  std::sort(found.begin(), found.end());
  return found;
}

void References::flag_users(std::vector<bool>& flags,
                            const std::function<bool(std::size_t, std::size_t)>& stops) const {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (flags[i]) open.push_back(i);
  }
  if (open.empty()) return;
  std::vector<std::vector<std::size_t>> users(edges_.size());
  for (std::size_t i = 0; i < edges_.size(); ++i) {
    for (const std::size_t used : edges_[i]) users[used].push_back(i);
  }
  while (!open.empty()) {
    const std::size_t used = open.back();
    open.pop_back();
    for (const std::size_t user : users[used]) {
      if (flags[user] || (stops && stops(used, user))) continue;
      flags[user] = true;
      open.push_back(user);
    }
  }
}

const std::vector<std::size_t>& References::declaring(const std::string& name) const {
  static const auto* const none = new std::vector<std::size_t>;
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? *none : found->second;
}

void keep_only(Declarations& declarations, const std::vector<bool>& kept) {
  Declarations result;
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    if (kept[i] || declarations[i].kind == Declaration::Frame) result.push_back(std::move(declarations[i]));
  }
  declarations = std::move(result);
}

}  // namespace kernsmith::source
