#pragma once

#include <kernsmith/snippets.hpp>

#include "source/program_tokens.hpp"

namespace kernsmith::detail {

/// A user's parameter list and pieces of code, read after their templates and macros.
class Snippet {
 public:
  struct Piece {
    std::string title;  ///< For messages.
    std::string text;
  };
  struct Parameter {
    std::string name;
    std::string before;   ///< The text of its declaration up to the name,
    std::string after;    ///< and from there on.
    std::string element;  ///< The type without pointers and qualifiers.
    bool is_pointer = false;
  };

  /// `kind` is the kernel's name unless the options give one.
  Snippet(std::string_view kind, const std::string& parameters, std::vector<Piece> pieces,
          const SnippetOptions& options);

  const std::string& name() const { return name_; }
  const std::vector<Parameter>& parameters() const { return parameters_; }
  bool has_parameter(std::string_view name) const;
  const source::Tokens& tokens(std::size_t piece) const { return tokens_[piece + 1]; }

  /// The preamble, with which a program starts.
  std::string head() const;
  /// A piece as it was written, on lines of its own that errors name by its title.
  std::string text(std::size_t piece) const;
  /// The parameters, each with a comma in front. Messages drop the prefix of `renamed` ones.
  std::string declarations(bool renamed) const;
  /// "const long long NAME = value;", unless a parameter has that name.
  std::string offer(std::string_view name, std::string_view value) const;
  Program program(std::string source) const;

  /// Throws ArgumentError for a wrong number of arguments. The device is that of the first array.
  Device check_arguments(std::span<const Argument> arguments) const;
  /// How many elements a launch visits; `signature` starts at the user's parameters. Throws ArgumentError.
  std::int64_t count_elements(std::span<const kernsmith::Parameter> signature, std::span<const Argument> arguments,
                              std::optional<std::int64_t> count) const;

 private:
  struct Uses {
    bool at_index = false;  ///< As `x[i]`.
    bool elsewhere = false;
    bool writes = false;  ///< Plainly; it may also be written through a function.
  };

  void read_parameters();

  std::string name_;
  std::string written_parameters_;
  std::vector<Piece> pieces_;
  SnippetOptions options_;
  std::unique_ptr<source::SourceFiles> files_;
  std::vector<source::Tokens> tokens_;  ///< Of the parameters, and of each piece.
  std::vector<Parameter> parameters_;
  std::vector<Uses> uses_;  ///< Of each parameter.
};

/// The places where `tokens` name the variable `name`.
std::vector<std::size_t> uses_of(const source::Tokens& tokens, const std::string& name);

/// Whether the access from `name` up to `end`, or a member of it, is plainly written.
bool is_written(const source::Tokens& tokens, std::size_t name, std::size_t end);

/// The first assignment, increment or atomic operation in `range`; null if there is none.
const source::Token* find_change(const source::Tokens& tokens, source::Range range);

/// How many of a pointer's elements the view holds.
std::int64_t elements_in(const View& view, const Parameter& pointer);

/// The device of the first array among `arguments`, else the best.
Device device_of(std::span<const Argument> arguments);

}  // namespace kernsmith::detail
