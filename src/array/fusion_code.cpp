#include <fmt/core.h>

#include "array/fusion.hpp"
#include "array/launcher.hpp"
#include "array/types.hpp"
#include "base/text.hpp"

// Node N has the value vN, and its array or number is the parameter pN. Walker W is at place.atW.
namespace kernsmith::detail {

std::string Fusion::write_step(std::size_t group, std::vector<std::string>& parameters) const {
  std::string text;
  bool strided = false;
  for (std::size_t w = 0; w < walkers_.size(); ++w) {
    if (walkers_[w].steps[group] == One) text += fmt::format("  place.at{} += index;\n", w);
    strided |= walkers_[w].steps[group] == Strided;
  }
  for (std::size_t r = groups_[group].size(); strided && r-- > 0;) {
    const std::string run = fmt::format("{}_{}", group, r);
    if (r > 0) {
      parameters.insert(parameters.end(),
                        {"long long extent" + run, "unsigned long long magic" + run, "int shift" + run});
      text += fmt::format(
          "  const long long outer{0} = ks_divide(index, magic{0}, shift{0}), index{0} = index - outer{0} * "
          "extent{0};\n"
          "  index = outer{0};\n",
          run);
    }
    for (std::size_t w = 0; w < walkers_.size(); ++w) {
      if (walkers_[w].steps[group] != Strided) continue;
      parameters.push_back(fmt::format("long long stride{}_{}", run, w));
      text += fmt::format("  place.at{0} += index{1} * stride{2}_{0};\n", w, r > 0 ? run : "", run);
    }
  }
  return text;
}

std::string Fusion::write_value(const Node& node, DeviceCode& functions) const {
  const std::size_t n = index_of(&node);
  std::vector<std::string> inputs;
  for (const NodePtr& input : node.inputs) {
    if (input != nullptr) inputs.push_back(fmt::format("v{}", index_of(input.get())));
  }
  switch (node.kind) {
    case Node::Load: return unpack(node.dtype, fmt::format("loaded.v{}", n));
    case Node::Position: return fmt::format("loaded.v{}", n);
    case Node::Number:
      return is_complex(node.dtype) ? functions.call("from_parts", node.dtype, fmt::format("p{0}, q{0}", n))
                                    : fmt::format("p{}", n);
    case Node::Cast: return functions.convert(inputs[0], node.inputs[0]->dtype, node.dtype);
    case Node::Gather: return unpack(node.dtype, fmt::format("p{}[{}]", n, inputs[0]));
    case Node::Search: return functions.call(node.function, node.family, fmt::format("p{}, {}", n, join(inputs, ", ")));
    case Node::Scatter: {
      const std::string element = fmt::format("p{}[{}]", n, inputs[0]);
      // Devices add 64-bit integers only as unsigned ones, which gives the same bits.
      const std::string_view type = value_type(node.dtype == DType::Int64 ? DType::UInt64 : node.dtype);
      const std::string write = node.function.empty()
                                    ? fmt::format("{} = {}", element, pack(node.dtype, inputs[1]))
                                    : fmt::format("{0}(({1}*)&{2}, ({1}){3})", node.function, type, element, inputs[1]);
      return fmt::format("{};\n  {}{}", inputs[1], inputs.size() > 2 ? "if (" + inputs[2] + ") " : "", write);
    }
    default: {
      const std::string value = functions.call(node.function, node.family, join(inputs, ", "));
      return node.dtype == DType::Float16 ? round_to_half(value) : value;
    }
  }
}

std::string Fusion::code(DeviceCode& functions) const {
  std::vector<std::string> parameters;
  std::string values;
  for (std::size_t n = 0; n < nodes_.size(); ++n) {
    const Node& node = *nodes_[n];
    values += fmt::format("  const {} v{} = {};\n", value_type(node.dtype), n, write_value(node, functions));
    // A target may be one of the arrays that are loaded, but never one that is looked up in.
    if (node.view) {
      parameters.push_back(fmt::format("{}{}* {}p{}", node.kind == Node::Scatter ? "" : "const ",
                                       storage_type(node.family), node.kind == Node::Load ? "" : "__restrict__ ", n));
    }
    if (node.kind != Node::Number) continue;
    parameters.push_back(fmt::format("{} p{}", value_type(real_type(node.dtype)), n));
    if (is_complex(node.dtype)) parameters.push_back(fmt::format("{} q{}", value_type(real_type(node.dtype)), n));
  }
  if (target_ != nullptr) parameters.push_back(fmt::format("{}* target", storage_type(target_->dtype())));

  std::string places;
  std::string fields;
  std::string loads;
  std::string prefetches;
  for (std::size_t w = 0; w < walkers_.size(); ++w) {
    places += fmt::format(" long long at{};", w);
    const Node* node = walkers_[w].node;
    const std::size_t n = index_of(node);
    if (walkers_[w].steps[groups_[2].empty() ? 1 : 2] == One && (node == nullptr || node->view))
      prefetches += node == nullptr ? fmt::format(" KS_TOUCH(target + place.at{}, 1);", w)
                                    : fmt::format(" KS_TOUCH(p{} + place.at{}, 0);", n, w);
    if (node == nullptr) continue;
    fields += fmt::format(" {} v{};", storage_type(node->dtype), n);
    loads += fmt::format(
        fmt::runtime(node->view ? "  loaded.v{0} = p{0}[place.at{1}];\n" : "  loaded.v{0} = place.at{1};\n"), n, w);
  }
  std::string steps;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    steps += fmt::format(
        "__device__ inline ks_place ks_along{}(ks_place place, long long index, KS_PARAMETERS) {{\n{}  return "
        "place;\n}}\n",
        group, write_step(group, parameters));
  }
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const std::string& parameter : parameters) names.push_back(parameter.substr(parameter.rfind(' ') + 1));
  const std::string store = target_ == nullptr ? ""
                                               : fmt::format("target[place.at{}] = {};", walkers_.size() - 1,
                                                             pack(target_->dtype(), "result"));
  const DType root = nodes_.back()->dtype;
  return fmt::format(
      "#define KS_PARAMETERS {parameters}\n#define KS_ARGUMENTS {names}\n#define KS_IN_TARGET(place) "
      "(place).at{target}\n{divide}"
      "typedef {value} ks_value;\ntypedef {result} ks_result;\n"
      "typedef struct {{{places} }} ks_place;\ntypedef struct {{{fields} }} ks_loaded;\n{steps}"
      "__device__ inline ks_loaded ks_load(ks_place place, KS_PARAMETERS) {{\n"
      "  ks_loaded loaded;\n{loads}  return loaded;\n}}\n"
      "__device__ inline ks_value ks_compute(ks_loaded loaded, KS_PARAMETERS) {{\n{values}  return v{last};\n}}\n"
      "__device__ inline void ks_store(ks_place place, ks_result result, KS_PARAMETERS) {{ {store} }}\n{access}"
      "__device__ inline void ks_prefetch(ks_place place, KS_PARAMETERS) {{{prefetches} }}\n",
      fmt::arg("parameters", join(parameters, ", ")), fmt::arg("names", join(names, ", ")),
      fmt::arg("divide", steps.find("ks_divide") != std::string::npos ? kernel_file("divide.h") : ""),
      fmt::arg("value", value_type(root)), fmt::arg("result", value_type(target_ != nullptr ? target_->dtype() : root)),
      fmt::arg("places", places.empty() ? " char unused;" : places),
      fmt::arg("fields", fields.empty() ? " char unused;" : fields), fmt::arg("steps", steps),
      fmt::arg("loads", fields.empty() ? "  loaded.unused = 0;\n" : loads), fmt::arg("values", values),
      fmt::arg("target", walkers_.size() - 1), fmt::arg("prefetches", prefetches), fmt::arg("last", nodes_.size() - 1),
      fmt::arg("store", store), fmt::arg("access", kernel_file("access.h")));
}

}  // namespace kernsmith::detail
