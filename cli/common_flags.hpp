#pragma once

#include <CLI/CLI.hpp>

#include "commands.hpp"

/// The kinds of flags that many subcommands have.
namespace kernsmith::cli {

template <class Value>
CLI::Option* add_value(CLI::App& command, const char* name, Value& value, const char* type, const char* help) {
  return command.add_option(name, value, help)->type_name(type);
}

// An option that may be repeated, and takes one word each time.
inline void add_list(CLI::App& command, const std::string& name, std::vector<std::string>& words,
                     const std::string& type, const std::string& help) {
  command.add_option_function<std::string>(
             name, [&words](const std::string& word) { words.push_back(word); }, help)
      ->type_name(type)
      ->trigger_on_parse();
}

inline void add_device_flag(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "cpu, cuda[:N] or opencl[:N]; by default the best")->type_name("D");
}

inline void add_decimal_flag(CLI::App& command, TableFlags& flags) {
  command.add_option("--decimal", flags.decimal, "A table's decimal mark, . or ,")->type_name("C");
}

inline void add_table_flags(CLI::App& command, TableFlags& flags) {
  command.add_option("--separator", flags.separator, "The character between a table's columns, or tab")->type_name("C");
  add_decimal_flag(command, flags);
}

inline void add_seed_flag(CLI::App& command, std::uint64_t& seed, const std::string& help) {
  command.add_option("--seed", seed, help)->type_name("N")->check([](const std::string& word) {
    return std::string(word.starts_with('-') ? "a seed cannot be negative" : "");
  });
}

}  // namespace kernsmith::cli
