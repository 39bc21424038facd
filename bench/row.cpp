#include "row.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

namespace bench {

Request& request() {
  static Request current;
  return current;
}

std::string target_on(const std::string& backend, const std::string& target) {
  return request().device.starts_with(backend) ? target : "";
}

void report(const Row& row) {
  using Json = nlohmann::ordered_json;
  const auto number = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  const Json line{{"group", request().group},
                  {"work", row.work},
                  {"device", request().device},
                  {"figure", number(row.figure)},
                  {"unit", row.unit},
                  {"peer", row.peer},
                  {"peer_figure", number(row.peer_figure)},
                  {"share", row.share},
                  {"target", row.target},
                  {"headline", row.headline},
                  {"note", row.note},
                  {"error", row.error}};
  std::puts(line.dump(-1, ' ', false, Json::error_handler_t::replace).c_str());
  std::fflush(stdout);
}

}  // namespace bench
