#include "source/host_code.hpp"

#include <algorithm>

#include "source/references.hpp"

namespace kernsmith::source {
namespace {

bool uses_the_host(const Tokens& tokens) {
  static const Words anywhere(
      "cout cerr endl ostream istream ifstream ofstream fprintf fopen FILE throw cudaError_t "
      "cudaStream_t cudaEvent_t");
  static const Words in_std(
      "vector string map unordered_map set list deque function unique_ptr shared_ptr chrono "
      "mt19937 thread mutex device_vector host_vector");
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token == "<<" && at(tokens, i + 1) == "<" && at(tokens, i - 1) != "operator") return true;
    if (!token.is_identifier()) continue;
    if (anywhere(token) || (at(tokens, i - 1) == "::" && in_std(token))) return true;
    const bool runtime_call = token.text.size() > 4 && token.text.starts_with("cuda") && std::isupper(token.text[4]);
    if (runtime_call && at(tokens, i + 1) == "(") return true;
  }
  return false;
}

bool is_host_only(const Declaration& declaration) {
  if (is_marked_for_device(declaration)) return false;
  if (declaration.kind == Declaration::Variable && !declaration.has_specifier("const") &&
      !declaration.has_specifier("constexpr")) {
    // "struct Point { ... } origin;" also declares a type.
    return declaration.body.empty();
  }
  return declaration.has_specifier("__host__") || uses_the_host(declaration.tokens);
}

// In a class that has device members, the unmarked member functions are the host's, as they are to nvcc.
void remove_host_members(Declaration& type) {
  const Range inside{type.body.begin + 1, type.body.end - 1};
  if (!contains(type.tokens, inside, "(") || contains(type.tokens, {0, type.body.begin}, "enum")) return;
  const bool has_device_members = contains(type.tokens, inside, "__device__");
  std::size_t begin = inside.begin;
  for (const Declaration& member : split_declarations(type.tokens, inside)) {
    const Range range{begin, begin + member.tokens.size()};
    begin = range.end;
    if (member.kind != Declaration::Function || is_marked_for_device(member)) continue;
    // Constructors and destructors that are only declared or defaulted decide what the class allows.
    const bool plain = !member.body.empty() && !member.has_specifier("constexpr") && !member.has_specifier("virtual");
    const bool constructs = std::count(type.names.begin(), type.names.end(), member.names[0]) > 0;
    if (is_host_only(member) || (has_device_members && plain && !constructs)) erase(type.tokens, range);
  }
  type.refresh();
}

// "using namespace" and static_assert declare no name that could be referred to.
bool is_wanted_unnamed(const Declaration& declaration, const Declarations& all, const std::vector<bool>& kept,
                       const References& references, std::size_t index) {
  if (!matches(declaration.tokens, 0, "using namespace")) {
    const std::vector<std::size_t>& needs = references.of(index);
    return at(declaration.tokens, 0) == "static_assert" &&
           std::all_of(needs.begin(), needs.end(), [&](std::size_t j) { return kept[j]; });
  }
  static const Words libraries("std cooperative_groups cub thrust nvcuda cuda");
  const Token& name = at(declaration.tokens, 2);
  const bool declared = std::any_of(all.begin(), all.end(), [&](const Declaration& other) {
    return std::count(other.names.begin(), other.names.end(), name.text) > 0;
  });
  return declared || (libraries(name) && !uses_the_host(declaration.tokens));
}

}  // namespace

bool is_marked_for_device(const Declaration& declaration) {
  static const Words marks("__global__ __device__ __constant__ __shared__ __managed__");
  const Tokens& tokens = declaration.tokens;
  if (declaration.kind == Declaration::Frame) return false;
  const std::size_t end = declaration.kind == Declaration::Function ? declaration.name_at : tokens.size();
  for (std::size_t i = 0; i < end; i = is_opening(tokens[i]) ? closing(tokens, i) + 1 : i + 1) {
    if (marks(tokens[i]) || matches(tokens, i, "texture <") || matches(tokens, i, "surface <")) return true;
  }
  return false;
}

void remove_host_code(Declarations& declarations) {
  Names device_names;
  for (Declaration& declaration : declarations) {
    if (declaration.kind != Declaration::Function && !declaration.body.empty()) remove_host_members(declaration);
    if (is_marked_for_device(declaration)) device_names.insert(declaration.names.begin(), declaration.names.end());
  }
  const References references(declarations);
  const std::size_t count = declarations.size();
  std::vector<bool> host(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Declaration& declaration = declarations[i];
    const bool shadows = declaration.kind == Declaration::Function && !is_marked_for_device(declaration) &&
                         device_names.contains(declaration.names[0]) && !declaration.has_specifier("constexpr");
    host[i] = shadows || is_host_only(declaration);
  }
  // An unmarked function that needs something of the host's, with no device version of it, is the host's too.
  references.flag_users(host, [&](std::size_t used, std::size_t user) {
    const Declaration& other = declarations[used];
    const bool is_member = at(other.tokens, other.name_at - 1) == "::" || other.names[0] == "operator";
    return other.kind == Declaration::Variable || is_member || device_names.contains(other.names[0]) ||
           declarations[user].kind != Declaration::Function || is_marked_for_device(declarations[user]);
  });
  std::vector<bool> kept(count);
  const auto keep = [&](std::size_t root) {
    for (std::vector<std::size_t> open{root}; !open.empty();) {
      const std::size_t next = open.back();
      open.pop_back();
      if (kept[next] || host[next]) continue;
      kept[next] = true;
      open.insert(open.end(), references.of(next).begin(), references.of(next).end());
    }
  };
  for (std::size_t i = 0; i < count; ++i) {
    if (is_marked_for_device(declarations[i])) keep(i);
  }
  for (std::size_t i = 0; i < count; ++i) {
    const Declaration& declaration = declarations[i];
    if (declaration.kind == Declaration::Other && is_wanted_unnamed(declaration, declarations, kept, references, i)) {
      keep(i);
    }
  }
  keep_only(declarations, kept);
}

}  // namespace kernsmith::source
