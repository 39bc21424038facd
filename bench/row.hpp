#pragma once

#include <optional>
#include <string>

namespace bench {

/// One line of the table. rows.py has the same fields, and says what they mean.
struct Row {
  std::string work;
  std::optional<double> figure;
  std::string unit;
  std::string peer;
  std::optional<double> peer_figure;
  bool share = false;
  std::string target;
  bool headline = false;
  std::string note;
  std::string error;
};

/// What this process was asked to run.
struct Request {
  std::string group;
  std::string device;
  bool is_long = false;
};
Request& request();

/// `target` if the requested device belongs to `backend`, else none.
std::string target_on(const std::string& backend, const std::string& target);

/// Prints the row as a line of JSON.
void report(const Row& row);

}  // namespace bench
