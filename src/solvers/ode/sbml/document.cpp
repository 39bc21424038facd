#include "solvers/ode/sbml/document.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace kernsmith::ode {
namespace {

// Before the errors, since libSBML may not know the package. Layout and render only hold drawings.
void refuse_packages(SBMLDocument_t* document) {
  const XMLNamespaces_t* spaces = KS_SBML(SBMLDocument_getNamespaces)(document);
  for (int i = 0; spaces != nullptr && i < KS_SBML(XMLNamespaces_getLength)(spaces); ++i) {
    const std::unique_ptr<char, void (*)(void*)> owned(KS_SBML(XMLNamespaces_getURI)(spaces, i), std::free);
    const std::string uri = or_empty(owned.get());
    const std::vector<std::string_view> parts = split(uri, "/");
    if (parts.size() < 7 || parts[1] != "www.sbml.org" || parts[3] != "level3") continue;
    if (parts[5] != "core" && parts[5] != "layout" && parts[5] != "render")
      fail<UnsupportedError>("the SBML package '{:.60}' is not supported", printable(parts[5]));
  }
}

// Those about annotations, units, ontology terms and notes change no number.
bool is_harmless(unsigned code) { return (code >= 10400 && code < 10600) || (code >= 10700 && code < 10900); }

void refuse_errors(SBMLDocument_t* document) {
  for (unsigned i = 0; i < KS_SBML(SBMLDocument_getNumErrors)(document); ++i) {
    const XMLError_t* error = KS_SBML(SBMLDocument_getError)(document, i);
    if (KS_SBML(XMLError_getSeverity)(error) < LIBSBML_SEV_ERROR || is_harmless(KS_SBML(XMLError_getErrorId)(error)))
      continue;
    // The last line of a message is about this file, and those before it quote the specification.
    const std::string message = or_empty(KS_SBML(XMLError_getMessage)(error));
    const std::vector<std::string_view> lines = split(message, "\n");
    const bool has_detail = lines.size() > 1 && !trim(lines.back()).starts_with("Reference");
    fail<ArgumentError>("line {}: not valid SBML: {}{}{:.400}", KS_SBML(XMLError_getLine)(error),
                        or_empty(KS_SBML(XMLError_getShortMessage)(error)), has_detail ? ". " : "",
                        has_detail ? printable(trim(lines.back())) : "");
  }
}

// The position of the > that ends the markup at `at`.
std::size_t end_of_markup(std::string_view text, std::size_t at) {
  for (const auto& [opening, closing] : {std::pair{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}}) {
    if (text.substr(at).starts_with(opening)) return text.find('>', text.find(closing, at + 2));
  }
  while ((at = text.find_first_of("\"'>", at + 1)) < text.size() && text[at] != '>') {
    at = text.find(text[at], at + 1);
    if (at == text.npos) break;
  }
  return at;
}

// libSBML recurses over elements, and over the chain of pairs that it makes of a sum.
void refuse_deep_xml(std::string_view text) {
  constexpr std::size_t deepest_xml = 1000, longest_chain = 10'000;
  struct Open {
    bool is_apply;
    std::size_t operands = 0, chain = 0;
  };
  std::vector<Open> open{{false}};
  for (std::size_t at = text.find('<'), end = 0; at != text.npos; at = text.find('<', end)) {
    end = end_of_markup(text, at);
    if (end == text.npos) return;
    const std::string_view tag = text.substr(at + 1, end - at - 1);
    if (tag.starts_with('!') || tag.starts_with('?')) continue;
    if (!tag.starts_with('/')) open.push_back({tag.substr(0, tag.find_first_of(" \t\n/")).ends_with("apply")});
    if (open.size() > deepest_xml + 1) fail<ArgumentError>("its elements are nested more than {} deep", deepest_xml);
    if (open.size() == 1 || (!tag.starts_with('/') && !tag.ends_with('/'))) continue;
    const std::size_t chain = open.back().chain + open.back().operands;
    open.pop_back();
    open.back().chain = std::max(open.back().chain, chain), open.back().operands += open.back().is_apply;
    if (open.back().chain + open.back().operands > longest_chain)
      fail<ArgumentError>("a formula in it chains more than {} operands", longest_chain);
  }
}

// The text is UTF-8 by now, whatever an editor wrote here, and libSBML insists on being told.
std::string with_declaration(const std::string& text) {
  const std::size_t start = text.find('<'), end = text.find("?>");
  const bool has_one = text.compare(start, 6, "<?xml ") == 0 && end != std::string::npos;
  return R"(<?xml version="1.0" encoding="UTF-8"?>)" + text.substr(0, start) + text.substr(has_one ? end + 2 : start);
}

}  // namespace

const Library& sbml_library() {
  try {
    static const Library library("libsbml.so.5");
    return library;
  } catch (const DeviceError& error) {
    fail<UnsupportedError>("reading SBML needs libSBML (Debian's libsbml5): {}", error.what());
  }
}

std::shared_ptr<Model_t> parse_sbml(const std::string& text) {
  if (text.find('\0') != std::string::npos) fail<ArgumentError>("not valid SBML: it holds a zero byte");
  if (text.find("<!ENTITY") != std::string::npos) fail<ArgumentError>("not valid SBML: it declares XML entities");
  refuse_deep_xml(text);
  const std::shared_ptr<SBMLDocument_t> document(KS_SBML(readSBMLFromString)(with_declaration(text).c_str()),
                                                 KS_SBML(SBMLDocument_free));
  refuse_packages(document.get());
  refuse_errors(document.get());
  if (KS_SBML(SBMLDocument_getLevel)(document.get()) < 2) fail<UnsupportedError>("SBML level 1 is not supported");
  Model_t* const model = KS_SBML(SBMLDocument_getModel)(document.get());
  if (model == nullptr) fail<ArgumentError>("the SBML document has no model");
  return {document, model};
}

}  // namespace kernsmith::ode
