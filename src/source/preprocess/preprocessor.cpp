#include "source/preprocess/preprocessor.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/limits.hpp"
#include "source/preprocess/constant.hpp"
#include "source/preprocess/headers.hpp"

namespace kernsmith::source {
namespace {

std::size_t end_of_line(const Tokens& tokens, std::size_t i) {
  for (++i; i < tokens.size() && !tokens[i].starts_line;) ++i;
  return i;
}

Tokens slice(const Tokens& tokens, Range range) { return {tokens.begin() + range.begin, tokens.begin() + range.end}; }

std::string as_written(const Tokens& tokens, Range range) {
  std::string text;
  for (std::size_t i = range.begin; i < range.end; ++i) {
    text += (tokens[i].after_space && i > range.begin ? " " : "") + tokens[i].text;
  }
  return text;
}

// The name in "name" or <name>; empty for anything else.
std::string literal_header_name(const Tokens& tokens, Range range) {
  if (range.empty()) return {};
  const std::string& first = tokens[range.begin].text;
  if (first.size() > 2 && first[0] == '"') return replace_all(first.substr(1, first.size() - 2), "\\", "/");
  const std::size_t close = first == "<" ? find_outside_brackets(tokens, range, ">") : nowhere;
  return close == nowhere ? std::string() : as_written(tokens, {range.begin + 1, close});
}

// 2 in the place of "#define DT 0.5f" is 2.0f, or "1 / DT" would become a division of integers.
void keep_floating(std::shared_ptr<const Macro>& pinned, const Tokens& tokens, Range own) {
  Macro macro = *pinned;
  if (macro.body.empty() || macro.body.size() != 1U + (macro.body[0] == "-")) return;
  std::string& digits = macro.body.back().text;
  if (digits.find_first_not_of("0123456789") != std::string::npos) return;
  for (std::size_t i = own.begin; i < own.end; ++i) {
    const std::string& text = tokens[i].text;
    if (tokens[i].kind != Token::Number || text.starts_with("0x") || text.starts_with("0X") ||
        text.find_first_of(".eE") == std::string::npos)
      continue;
    const bool only_arithmetic = std::none_of(&tokens[own.begin], &tokens[own.end - 1] + 1,
                                              [](const Token& token) { return token.is_identifier(); });
    if (only_arithmetic) digits += text.ends_with('f') || text.ends_with('F') ? ".0f" : ".0";
    break;
  }
  pinned = std::make_shared<Macro>(std::move(macro));
}

}  // namespace

Preprocessor::Preprocessor(SourceFiles& files, std::vector<std::string> search_path, const MacroTable& standard)
    : files_(files), search_path_(std::move(search_path)), macros_(standard) {}

void Preprocessor::predefine(std::string_view lines) {
  for (auto& [name, macro] : macro_table(lines)) macros_.table()[name] = std::move(macro);
}

void Preprocessor::pin(const std::string& name, std::string_view text) {
  macros_.table()[name] = std::make_shared<Macro>(Macro{.body = tokenize(text)});
  pinned_.insert(name);
}

Tokens Preprocessor::run(const Rendered& main) {
  std::vector<const std::string*> names;
  names.reserve(main.files.size());
  for (const std::string& name : main.files) names.push_back(files_.intern(name));
  Tokens tokens = tokenize(main.text, names.at(0));
  for (Token& token : tokens) {
    const LineOrigin& origin = main.lines.at(token.line - 1);
    token.file = names.at(origin.file);
    token.line = origin.line;
  }
  process({names[0], std::move(tokens), {}});
  macros_.expand(std::exchange(pending_, {}), output_);
  return std::move(output_);
}

void Preprocessor::process(File file) {
  tokens_read_ += file.tokens.size();
  if (tokens_read_ > max_tokens)
    reject(file.tokens[0], fmt::format("the source has more than {} tokens with its headers", max_tokens));
  for (std::size_t i = 0, end = 0; i < file.tokens.size(); i = end) {
    end = end_of_line(file.tokens, i);
    const bool live = file.conditionals.empty() || file.conditionals.back().live;
    if (file.tokens[i] != "#") {
      if (live) std::move(file.tokens.begin() + i, file.tokens.begin() + end, std::back_inserter(pending_));
    } else if (i + 1 < end && !conditional(file, {i + 1, end}) && live) {
      directive(file, {i + 1, end});
    }
  }
  if (!file.conditionals.empty()) reject(file.conditionals.back().opening, "this #if has no #endif");
}

bool Preprocessor::conditional(File& file, Range line) {
  const Token& name = file.tokens[line.begin];
  std::vector<Conditional>& open = file.conditionals;
  if (name == "if" || name == "ifdef" || name == "ifndef") {
    open.push_back({.opening = name, .taken = !open.empty() && !open.back().live, .live = false});
  } else if (name != "elif" && name != "elifdef" && name != "elifndef" && name != "else" && name != "endif") {
    return false;
  }
  if (open.empty()) reject(name, fmt::format("this #{} has no #if", name.text));
  if (name == "endif") {
    open.pop_back();
  } else {
    if (std::exchange(open.back().has_else, name == "else"))
      reject(name, fmt::format("this #{} follows an #else", name.text));
    open.back().live = !open.back().taken && (name == "else" || condition(file, line));
    open.back().taken |= open.back().live;
  }
  return true;
}

bool Preprocessor::condition(const File& file, Range line) {
  const Token& name = file.tokens[line.begin];
  if (name.text.ends_with("def")) {
    if (line.size() < 2) reject(name, fmt::format("#{} needs a name", name.text));
    return macros_.is_defined(file.tokens[line.begin + 1].text) != name.text.ends_with("ndef");
  }
  // Operators are resolved before expansion, which would replace their operands, and again after it.
  const auto resolve_operators = [&](Tokens& tokens) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i] != "defined" && !tokens[i].text.starts_with("__has_")) continue;
      const bool bracketed = at(tokens, i + 1) == "(";
      const std::size_t last = bracketed ? closing(tokens, i + 1) : i + 1;
      if (last >= tokens.size()) reject(name, fmt::format("'{}' needs an operand", tokens[i].text));
      bool value = tokens[i] == "defined" && macros_.is_defined(tokens[i + 1 + bracketed].text);
      if (tokens[i] == "__has_include") {
        const HeaderName header = header_name(tokens, {i + 2, last}, name);
        value = classify_header(header.name) != HeaderKind::Unknown || find(header, file);
      }
      tokens[i] = {.text = value ? "1" : "0", .kind = Token::Number};
      erase(tokens, {i + 1, last + 1});
      i = last;
    }
    std::erase(tokens, "");
  };
  Tokens written = slice(file.tokens, {line.begin + 1, line.end});
  Tokens expanded;
  resolve_operators(written);
  macros_.expand(std::move(written), expanded);
  resolve_operators(expanded);
  return evaluate_constant(expanded, {0, expanded.size()}, name) != 0;
}

void Preprocessor::directive(File& file, Range line) {
  const Tokens& tokens = file.tokens;
  const Token& name = tokens[line.begin];
  const Range operands{line.begin + 1, line.end};
  if (name == "pragma") return pragma(file, line);
  macros_.expand(std::exchange(pending_, {}), output_);
  if (name == "define" || name == "undef") {
    if (operands.empty()) reject(name, fmt::format("#{} needs a name", name.text));
    const std::string& macro = tokens[operands.begin].text;
    if (pinned_.contains(macro)) {
      macros_.is_defined(macro);
      if (name == "define") keep_floating(macros_.table()[macro], tokens, {operands.begin + 1, operands.end});
    } else if (name == "define") {
      define(macros_.table(), tokens, operands);
    } else {
      macros_.table()[macro] = nullptr;
    }
  } else if (name == "include") {
    include(file, line);
  } else if (name == "line" || name.kind == Token::Number) {
    renumber(file, name == "line" ? operands : line);
  } else if (name == "error") {
    reject(name, "#error " + as_written(tokens, operands));
  } else if (name == "warning") {
    warnings_.push_back(fmt::format("{}: #warning {}", place(name), as_written(tokens, operands)));
  } else {
    reject(name, fmt::format("#{} is not a directive", name.text));
  }
}

Preprocessor::HeaderName Preprocessor::header_name(const Tokens& tokens, Range range, const Token& where) {
  Tokens operand = range.empty() ? Tokens() : slice(tokens, range);
  if (at(operand, 0).is_identifier()) macros_.expand(std::exchange(operand, {}), operand);
  HeaderName header{literal_header_name(operand, {0, operand.size()}), at(operand, 0) != "<"};
  if (header.name.empty()) reject(where, "expected a header's name, in quotes or angle brackets");
  return header;
}

std::optional<SourceFile> Preprocessor::find(const HeaderName& header, const File& from) {
  // The toolkit's and the standard headers are never read from the search path: it often holds the toolkit's folder.
  const HeaderKind kind = classify_header(header.name);
  const bool searched =
      kind == HeaderKind::Unknown || (kind != HeaderKind::Toolkit && header.quoted && !header.name.starts_with("cu"));
  std::optional<SourceFile> found =
      files_.find(header.name, header.quoted ? *from.path : "", searched ? search_path_ : std::vector<std::string>());
  if (found) bytes_included_ += found->text.size();
  if (bytes_included_ > max_included_bytes) {
    fail<CompileError>("{}: error: headers come to more than {}, with '{}' counted each time that it is included",
                       *from.path, format_bytes(max_included_bytes), header.name);
  }
  return found;
}

void Preprocessor::include(const File& from, Range line) {
  const Token& where = from.tokens[line.begin];
  const HeaderName header = header_name(from.tokens, {line.begin + 1, line.end}, where);
  const std::optional<SourceFile> found = find(header, from);
  if (!found) {
    const HeaderKind kind = classify_header(header.name);
    if (kind == HeaderKind::Unknown) {
      reject(where, fmt::format("cannot find the header '{}'{}; the search path {}", header.name,
                                header.quoted ? " beside this file" : "",
                                search_path_.empty() ? "is empty (add to it with -I or include_dirs)"
                                                     : "is " + join(search_path_, ", ")));
    }
    const bool listed = std::count(library_headers_.begin(), library_headers_.end(), header.name) > 0;
    if (kind != HeaderKind::Implied && !listed) library_headers_.push_back(header.name);
    return;
  }
  // One header has many paths, so #pragma once goes by content.
  if (once_.contains(found->text)) return;
  if (++depth_ > max_include_depth || ++includes_ > max_includes) {
    reject(where,
           fmt::format("includes are nested more than {} deep, or number more than {}; does '{}' include itself?",
                       max_include_depth, max_includes, header.name));
  }
  const std::string* path = files_.intern(found->name);
  process({path, tokenize(found->text, path), {}});
  --depth_;
}

void Preprocessor::pragma(const File& file, Range line) {
  const Range operands{line.begin + 1, line.end};
  if (operands.empty()) return;
  const Token& kind = file.tokens[operands.begin];
  if (kind == "once") {
    if (depth_ > 0) once_.insert(files_.find(*file.path, "", {""})->text);
    return;
  }
  Tokens words = slice(file.tokens, operands);
  if (kind == "unroll" || kind == "pack") macros_.expand(std::exchange(words, {}), words);
  Token token = file.tokens[line.begin];
  token.text = "#pragma " + as_written(words, {0, words.size()});
  token.kind = Token::Directive;
  token.column = 0;
  pending_.push_back(std::move(token));
}

void Preprocessor::renumber(File& file, Range line) {
  Tokens& tokens = file.tokens;
  const Token where = tokens[line.begin - 1];
  Tokens operands;
  macros_.expand(slice(tokens, line), operands);
  if (at(operands, 0).kind != Token::Number) reject(where, "#line needs a number");
  const auto shift = static_cast<int>(evaluate_constant(operands, {0, 1}, where) & 0x3fffffff) - where.line - 1;
  const std::string name = literal_header_name(operands, {1, operands.size()});
  const std::string* file_name = name.empty() ? where.file : files_.intern(name);
  for (std::size_t i = line.end; i < tokens.size(); ++i) {
    tokens[i].line += shift;
    tokens[i].file = file_name;
    // The next #line starts afresh, and needs only its own number.
    const Token& next = at(tokens, i + 1);
    if (tokens[i].starts_line && tokens[i] == "#" && (next == "line" || next.kind == Token::Number)) {
      for (const std::size_t end = end_of_line(tokens, i); ++i < end;) tokens[i].file = file_name;
      break;
    }
  }
}

void gather_headers(SourceFiles& files, const SourceFile& file, const std::vector<std::string>& search_path) {
  std::set<std::string> seen;
  for (std::vector<SourceFile> queue{file}; !queue.empty();) {
    const SourceFile next = std::move(queue.back());
    queue.pop_back();
    const Tokens tokens = tokenize(next.text);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (!tokens[i].starts_line || !matches(tokens, i, "# include")) continue;
      const std::string name = literal_header_name(tokens, {i + 2, end_of_line(tokens, i)});
      const bool quoted = at(tokens, i + 2) != "<";
      if (name.empty() || (!quoted && classify_header(name) != HeaderKind::Unknown)) continue;
      auto found = files.find(name, quoted ? next.name : "", search_path);
      if (found && seen.insert(found->text).second) queue.push_back(std::move(*found));
    }
  }
}

}  // namespace kernsmith::source
