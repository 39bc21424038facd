#include <set>

#include "base/errors.hpp"
#include "flags.hpp"
#include "formula/evaluator.hpp"
#include "saves.hpp"

namespace kernsmith::cli {
namespace {

Operand read_value(const std::string& name, const std::string& text, const Device& device, const LoadOptions& options) {
  if (const std::optional<double> real = parse_real(text)) {
    const std::optional<std::int64_t> whole =
        text.find_first_of(".eE") == std::string::npos ? parse_integer(text) : std::nullopt;
    return whole ? Operand(*whole) : *real;
  }
  try {
    return load(text, device, options);
  } catch (const FileError& error) {
    fail<FileError>("'{}': {}", name, error.what());
  }
}

}  // namespace

void eval(const EvalFlags& flags, bool json) {
  const LoadOptions load_options = parse_load_options(flags.tables);
  const Device device = open_device(flags.device);
  std::optional<Evaluator> evaluator;
  try {
    evaluator.emplace(flags.formula, device, flags.seed);
  } catch (const ArgumentError& error) {
    throw UsageError(error.what());
  }
  // Before any file is read, which may take long.
  std::set<std::string> names;
  for (const std::string& word : flags.arguments) {
    const std::string name = split_assignment(word, "NAME=VALUE").first;
    if (!names.insert(name).second) fail<UsageError>("'{}' is given twice", name);
    if (!evaluator->mentions(name)) fail<UsageError>("the formula has no '{}'", name);
  }
  for (const std::string& word : flags.arguments) {
    const auto [name, text] = split_assignment(word, "NAME=VALUE");
    evaluator->give(name, read_value(name, text, device, load_options));
  }
  const Array result = evaluator->run();
  const std::vector<Save> saves{{"result", flags.save, result}};
  check_saves(saves);
  const Json printed = write_saves(saves, json);
  if (!json) return;
  Json report{{"device", device.id()}, {"dtype", name_of(result.dtype())}, {"shape", result.shape()}};
  if (!printed.empty()) report["values"] = printed["result"]["values"];
  print_json(report);
}

}  // namespace kernsmith::cli
