#pragma once

#include <string_view>

#include "source/template/c_cursor.hpp"
#include "source/template/site.hpp"
#include "source/template/syntax.hpp"

namespace kernsmith::source::templates {

/// Tells template syntax from C that is spelled the same, by the rules in docs/templates.md. Some sites speak for
/// themselves; the rest are settled by what the whole file shows.
class Judge {
 public:
  /// `variables` are the names that Jinja tags use, in this file and those that led to it. `accept` adds to them.
  Judge(std::string_view text, const Values& values, Names& variables)
      : text_(text), values_(values), variables_(variables) {}

  /// Whether `site` is template syntax, whatever the rest of the file holds.
  bool is_certain(const Site& site) const;

  /// Takes note of a site that is template syntax.
  void accept(const Site& site);

  /// Decides a site that was not certain, once `code` has walked the whole file.
  bool is_template(const Site& site, const CCursor& code) const;

  /// Whether C could have a braced initializer where the `{{ }}` of `site` stands.
  bool fits_initializer(const Site& site) const;

 private:
  bool names_variable(const Tag& tag) const;
  bool is_certain_print(const Site& site) const;
  bool is_print(const Site& site, const CCursor& code) const;
  bool is_comment(const Site& site) const;
  bool follows_operand(const Site& site) const;
  bool is_sum_with_remainder(const Site& site) const;
  bool is_certain_percent(const Site& site) const;
  bool is_percent(const Site& site, const CCursor& code) const;
  bool is_between_dollars(const Site& site) const;

  std::string_view text_;
  const Values& values_;
  Names& variables_;
  bool has_jinja_ = false;
  bool has_percent_ = false;
  bool has_dollar_ = false;
};

}  // namespace kernsmith::source::templates
