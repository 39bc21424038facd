#include <cmath>
#include <kernsmith/solvers/snp.hpp>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"

namespace kernsmith::snp {
namespace {

using Json = nlohmann::json;

[[noreturn]] void refuse_member(const std::string& place, const char* key, const Json& value, const char* expected) {
  const std::string got = value.is_null()         ? "missing"
                          : value.is_structured() ? std::string("an ") + value.type_name()
                                                  : value.dump(-1, ' ', true).substr(0, 60);
  fail<ArgumentError>("{}: \"{}\" is {}; expected {}", place, key, got, expected);
}

const Json& member(const Json& object, const char* key) {
  static const Json missing;
  return object.is_object() && object.contains(key) ? object[key] : missing;
}

std::int64_t whole(const Json& value, const std::string& place, const char* key) {
  // Forms in a browser give numbers as text.
  const Json parsed = value.is_string() ? Json::parse(value.get<std::string>(), nullptr, false) : Json();
  const Json& number = value.is_string() ? parsed : value;
  const double real = number.is_number() ? number.get<double>() : NAN;
  if (real != std::floor(real) || std::abs(real) > 1e15) refuse_member(place, key, value, "a whole number");
  return static_cast<std::int64_t>(real);
}

std::string name_in(const Json& object, const char* key, const std::string& place) {
  const Json& value = member(object, key);
  if (value.is_number_integer()) return value.dump();
  if (!value.is_string()) refuse_member(place, key, value, "a neuron's name");
  return value;
}

std::vector<std::int64_t> train_in(const Json& content, const std::string& place) {
  std::vector<std::int64_t> train;
  if (content.is_array()) {
    for (const Json& each : content) train.push_back(whole(each, place, "content"));
  } else if (content.is_string() && content.get<std::string>().find_first_not_of("0123456789") == std::string::npos) {
    for (const char digit : content.get<std::string>()) train.push_back(digit - '0');
  } else {
    refuse_member(place, "content", content, "a train: a text with a digit for each step, or a list of numbers");
  }
  return train;
}

Neuron neuron_in(const Json& object, std::size_t number) {
  Neuron neuron{name_in(object, "id", fmt::format("neuron {}", number))};
  const std::string place = fmt::format("neuron '{}'", printable(neuron.name.substr(0, 80)));
  const Json &type = member(object, "type"), &content = member(object, "content"), &rules = member(object, "rules");
  if (type == "input") {
    neuron.kind = NeuronKind::Input, neuron.train = train_in(content, place);
  } else if (type == "output") {
    neuron.kind = NeuronKind::Output;
  } else if (type == "regular" || type.is_null()) {
    neuron.spikes = whole(content, place, "content");
    if (rules.is_null()) refuse_member(place, "rules", rules, "a list of texts, which may be empty");
  } else {
    refuse_member(place, "type", type, "regular, input or output");
  }
  if (!rules.is_null() && !rules.is_array()) refuse_member(place, "rules", rules, "a list of texts");
  for (const Json& rule : rules) {
    if (!rule.is_string()) refuse_member(place, "rules", rule, "a text for each rule");
    neuron.rules.push_back(rule);
  }
  return neuron;
}

}  // namespace

System System::from_json(std::string_view text) {
  const std::string plain = normalize_text(std::string(text));
  if (const std::string excess = json_excess(plain); !excess.empty()) fail<ArgumentError>("it {}", excess);
  Json all;
  try {
    all = Json::parse(plain);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail<ArgumentError>("it is not JSON: {}", printable(message.substr(message.find(' ') + 1, 200)));
  }
  for (const char* key : {"neurons", "synapses"}) {
    if (!member(all, key).is_array())
      refuse_member("the system", key, member(all, key), "a list, as WebSnapse writes it");
  }
  std::vector<Neuron> neurons;
  for (const Json& each : all["neurons"]) neurons.push_back(neuron_in(each, neurons.size() + 1));
  std::vector<Synapse> synapses;
  for (const Json& each : all["synapses"]) {
    const std::string place = fmt::format("synapse {}", synapses.size() + 1);
    const Json& weight = member(each, "weight");
    synapses.push_back({name_in(each, "from", place), name_in(each, "to", place),
                        weight.is_null() ? 1 : whole(weight, place, "weight")});
  }
  return {neurons, synapses};
}

System load(const std::string& path) {
  try {
    return System::from_json(read_text_file(path, max_json_bytes));
  } catch (const ArgumentError& error) {
    fail<FileError>("cannot read '{}': {}", path, error.what());
  }
}

}  // namespace kernsmith::snp
