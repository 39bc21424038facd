#include "solvers/neighbors/pairs/code.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/neighbors/pairs/uses.hpp"

namespace kernsmith::neighbors::detail {
namespace {

using Parameter = PairCode::Parameter;

Parameter read_parameter(const Words& words, std::size_t begin, std::size_t end) {
  const Word& name = words[end - 1];
  if (end - begin < 2 || !name.is_name)
    words.refuse(begin, "a parameter needs a type and then a name, as in 'const real* m' or 'real3* v'");
  if (name == "i" || name == "j" || name.text.starts_with("ks_"))
    words.refuse(begin, fmt::format("a parameter cannot be named '{}'", name.text));
  Parameter parameter{.name = name.text};
  bool is_const = false;
  for (std::size_t at = begin; at < end; ++at) {
    parameter.declaration += words[at].text + " ";
    parameter.is_pointer |= words[at] == "*";
    if (parameter.is_pointer || at == end - 1) continue;
    is_const |= words[at] == "const";
    if (words[at] != "const") parameter.type += words[at].text + " ";
  }
  parameter.is_written = parameter.is_pointer && !is_const;
  return parameter;
}

std::vector<Parameter> read_parameters(const Words& words) {
  std::vector<Parameter> parameters;
  for (std::size_t begin = 0, end = 0; begin < words.size(); begin = ++end) {
    while (end < words.size() && (words[end] != "," || words[end].depth > 0)) ++end;
    parameters.push_back(read_parameter(words, begin, end));
  }
  return parameters;
}

enum class Piece { Before, Pair, After };

void check_word(const Words& words, std::size_t at, Piece piece) {
  const Word& word = words[at];
  if (word == "return") words.refuse(at, "a pair sum cannot return; 'continue' ends one pair");
  if (word == "break" && word.depth == 0) words.refuse(at, "a pair sum cannot be left early; 'continue' ends one pair");
  if (word == "continue" && word.depth == 0 && piece == Piece::Before)
    words.refuse(at, "'continue' ends one pair, and cannot stand in 'before'");
  if (word != "i" && word != "j") return;
  const Word& before = words[at - 1];
  if (is_changed(words, at, at + 1) || (before.is_name && before != "else" && before != "sizeof"))
    words.refuse(at, fmt::format("'{}' is the number of a particle; give this variable another name", word.text));
  if (word == "j" && piece != Piece::Pair) words.refuse(at, "there is no neighbor j before or after the pairs");
}

// As in f(r, h), and not f(r, h / 2).
bool is_called_with_name(const Words& words, std::size_t at) {
  if (words[at + 1] != "(") return false;
  const std::size_t end = words.closing(at + 1);
  return words[end - 1].is_name && words[end - 2] == ",";
}

void note_length(Parameter& array, char index) {
  array.is_for_queries |= index == 'i';
  array.is_for_sources |= index == 'j';
}

std::string titled(const Words& words, const std::string& code, const std::string& name) {
  return fmt::format("#line 1 \"{}\"\n{}\n\n#line 1 \"<{}>\"", words.title(), code, name);
}

class Reader {
 public:
  explicit Reader(PairCode& code) : code_(code) {}

  void survey(const Words& words, Piece piece) {
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (!words.is_variable(at)) continue;
      check_word(words, at, piece);
      code_.used.insert(words[at].text);
      Parameter* array = array_at(words, at);
      if (is_called_with_name(words, at)) code_.called.insert(words[at].text);
      races_.follow(words, at);
      if (array == nullptr) continue;
      if (array->is_written) races_.check(words, at);
      note_length(*array, particle_index(words, at));
      const char index = plain_index(words, at);
      (index == 'i' ? array->at_i : index == 'j' ? array->at_j : array->elsewhere) = true;
      if (is_atomic_target(words, at) && index_has_j(words, at)) scattered_.insert(array->name);
    }
  }

  // The preamble's macros may use the arrays too.
  void survey_preamble(const Words& words) {
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (!words.is_variable(at)) continue;
      const bool is_defined = words[at].in_directive ? words[at - 1] == "define" : words[at].depth == 0;
      if (is_defined) code_.taken.insert(words[at].text);
      if (Parameter* array = array_at(words, at); array != nullptr && words[at].in_directive) array->elsewhere = true;
    }
  }

  std::string rewrite(const Words& words, Piece piece) const {
    std::string text;
    std::size_t done = 0;
    for (std::size_t at = 0; at < words.size(); ++at) {
      const Parameter* array = words.is_variable(at) ? array_at(words, at) : nullptr;
      if (array == nullptr) continue;
      const char index = plain_index(words, at);
      if (scattered_.contains(array->name) && !is_atomic_target(words, at) && index != 'j')
        words.refuse(at, fmt::format("neighbors change '{}' atomically, so this use of it would race", array->name));
      if (index != 'j' && !(index == 'i' && array->is_held())) {
        if (array->is_written && piece == Piece::Before)
          words.refuse(at,
                       fmt::format("'before' can write only to arrays that are used as x[i] and x[j] alone, and '{}' "
                                   "is not; set it ahead of the call, or in 'after'",
                                   array->name));
        continue;
      }
      const std::size_t end = words[at + 3].begin + 1;
      text += words.code().substr(done, words[at].begin - done);
      text += fmt::format(fmt::runtime(index == 'i' ? "ks_i_{}" : "ks_j_{}[ks_place]"), array->name);
      text.append(words[at + 3].line - words[at].line, '\n');
      done = end;
    }
    return titled(words, text + words.code().substr(done), code_.name);
  }

 private:
  Parameter* array_at(const Words& words, std::size_t at) const {
    const auto found = std::ranges::find(code_.parameters, words[at].text, &Parameter::name);
    return found != code_.parameters.end() && found->is_pointer ? &*found : nullptr;
  }

  PairCode& code_;
  RaceCheck races_;
  std::set<std::string> scattered_;
};

}  // namespace

PairCode::PairCode(const std::string& parameter_list, const std::string& pair_code, const PairSumOptions& options)
    : name(options.name.empty() ? "pair_sum" : options.name) {
  if (!is_c_name(name))
    fail<ArgumentError>("'{}' cannot be a pair sum's name, which has letters, digits and underscores", printable(name));
  const auto read = [&](const std::string& text, const char* title) {
    return Words(normalize_text(text), fmt::format("<{}.{}>", name, title));
  };
  parameters = read_parameters(read(parameter_list, "parameters"));
  const Words head = read(options.preamble, "preamble");
  const Words first = read(options.before, "before");
  const Words each = read(pair_code, "pair");
  const Words last = read(options.after, "after");

  Reader reader(*this);
  reader.survey_preamble(head);
  reader.survey(first, Piece::Before);
  // What only a pair is offered can mean nothing else there than a variable of the user's.
  for (const char* offered : {"dx", "dy", "dz", "r", "r2", "h_j", "h_ij"}) {
    if (used.contains(offered)) taken.insert(offered);
  }
  reader.survey(each, Piece::Pair);
  reader.survey(last, Piece::After);
  for (const Parameter& parameter : parameters) taken.insert(parameter.name);
  for (const auto& [key, value] : options.values) {
    if (!is_c_name(key) || key == "i" || key == "j" || key.starts_with("ks_"))
      fail<ArgumentError>("{}: a value cannot be named '{}'", name, printable(key));
    const auto* text = value.get_if<std::string>();
    if (text != nullptr ? text->find('\n') != std::string::npos
                        : !value.get_if<double>() && !value.get_if<std::int64_t>() && !value.get_if<bool>())
      fail<ArgumentError>("{}: the value '{}' must be a number, a truth value or one line of code", name, key);
    taken.insert(key);
    if (text != nullptr) reader.survey_preamble(Words("#define " + key + " " + *text, head.title()));
  }

  preamble = titled(head, head.code(), name);
  before = reader.rewrite(first, Piece::Before);
  pair = reader.rewrite(each, Piece::Pair);
  after = reader.rewrite(last, Piece::After);
}

}  // namespace kernsmith::neighbors::detail
