// test_evaluate DEVICE: answers a line of JSON for each that it reads, so that many formulas share one process.
// {"formula", "arrays": {NAME: FILE}, "save": FILE} gets {"dtype", "shape"} or {"error"}. Without "save" nothing is
// evaluated that can wait.
#include <iostream>
#include <nlohmann/json.hpp>

#include "formula/evaluator.hpp"

namespace ks = kernsmith;
using nlohmann::json;

int main(int /*argc*/, char** argv) {
  const ks::Device device(argv[1]);
  for (std::string line; std::getline(std::cin, line);) {
    const json request = json::parse(line);
    json answer;
    try {
      ks::cli::Evaluator evaluator(request["formula"], device, request.value("seed", std::uint64_t{0}));
      for (const auto& [name, path] : request["arrays"].items()) evaluator.give(name, ks::load(path, device));
      const ks::Array result = evaluator.run();
      if (request.contains("save")) ks::save(request["save"], result);
      answer = {{"dtype", ks::name_of(result.dtype())}, {"shape", result.shape()}};
    } catch (const ks::Error& error) {
      answer = {{"error", error.what()}, {"refused", error.code() == ks::ErrorCode::Argument}};
    }
    std::cout << answer.dump(-1, ' ', false, json::error_handler_t::replace) << '\n' << std::flush;
  }
}
