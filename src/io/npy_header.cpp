#include "io/npy_header.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <vector>

#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/refusal.hpp"

namespace kernsmith::io {
namespace {

// In the order of DType.
constexpr std::array<std::string_view, 14> type_codes = {"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                                         "u4", "u8", "f2", "f4", "f8", "c8", "c16"};
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char foreign_order = native_order == '<' ? '>' : '<';
constexpr std::size_t max_axes = 64;

[[noreturn]] void damaged(std::string_view cause) { fail<Refusal>("the .npy header is damaged: {}", cause); }

/// A Python literal. Tuples, lists and dictionaries are all sequences; the last has keys and values in turn.
struct Literal {
  enum class Kind { Word, String, Sequence } kind = Kind::Word;
  std::string_view text;
  std::vector<Literal> items;
};

Literal take_literal(std::string_view& rest, int depth) {
  rest = trim(rest);
  if (rest.empty()) damaged("it ends early");
  if (depth > 64) damaged("it is nested more than 64 deep");
  Literal literal;
  if (const std::size_t bracket = std::string_view("([{").find(rest[0]); bracket != std::string_view::npos) {
    literal.kind = Literal::Kind::Sequence;
    for (rest = trim(rest.substr(1)); !rest.starts_with(")]}"[bracket]);) {
      literal.items.push_back(take_literal(rest, depth + 1));
      rest = trim(rest);
      if (rest.starts_with(',') || rest.starts_with(':')) {
        rest = trim(rest.substr(1));
      } else if (!rest.starts_with(")]}"[bracket])) {
        damaged("a comma or bracket is missing");
      }
    }
    rest.remove_prefix(1);
    return literal;
  }
  // Python 2 marks its Unicode strings.
  if (rest.starts_with("u'")) rest.remove_prefix(1);
  if (rest[0] == '\'' || rest[0] == '"') {
    std::size_t end = 1;
    while (end < rest.size() && rest[end] != rest[0]) end += rest[end] == '\\' ? 2 : 1;
    if (end >= rest.size()) damaged("a string is not closed");
    literal = {.kind = Literal::Kind::String, .text = rest.substr(1, end - 1)};
    rest.remove_prefix(end + 1);
    return literal;
  }
  literal.text = rest.substr(0, rest.find_first_of(" ,:)]}"));
  if (literal.text.empty()) damaged("a value is missing");
  rest.remove_prefix(literal.text.size());
  return literal;
}

const Literal& entry(const Literal& dictionary, std::string_view key) {
  for (std::size_t i = 0; i + 1 < dictionary.items.size(); i += 2) {
    if (dictionary.items[i].text == key) return dictionary.items[i + 1];
  }
  damaged(fmt::format("it has no '{}'", key));
}

std::int64_t parse_size(std::string_view text) {
  if (text.ends_with('L')) text.remove_suffix(1);
  std::int64_t size = -1;
  if (std::from_chars(text.data(), text.data() + text.size(), size).ptr != text.data() + text.size() || size < 0) {
    damaged(fmt::format("'{}' is not a possible size", text.substr(0, 40)));
  }
  return size;
}

Shape parse_shape(const Literal& literal) {
  if (literal.kind != Literal::Kind::Sequence) damaged("a shape is not a tuple");
  if (literal.items.size() > max_axes)
    damaged(fmt::format("a shape has {} axes, and may have {}", literal.items.size(), max_axes));
  Shape shape;
  for (const Literal& item : literal.items) shape.push_back(parse_size(item.text));
  return shape;
}

/// Such as "f4" for "<f4". Refuses objects, which are pickled even inside a record.
std::string_view type_code(std::string_view description) {
  if (description.find_first_of("<>|=") == 0) description.remove_prefix(1);
  if (description.empty()) damaged("a type is missing");
  if (description[0] == 'O') throw Refusal("it holds pickled Python objects; expected an array of numbers");
  return description;
}

std::size_t field_size(const Literal& type) {
  constexpr std::int64_t limit = std::int64_t{1} << 31;
  if (type.kind != Literal::Kind::Sequence) {
    const std::string_view code = type_code(type.text);
    if (type.text[0] == foreign_order) {
      fail<Refusal>("its records have a field of type '{}', in the other byte order; in NumPy, save {}", type.text,
                    "a.astype(a.dtype.newbyteorder('='))");
    }
    const std::int64_t count = parse_size(code.substr(1, code.find('[') - 1));
    if (count > limit) damaged("a field is impossibly large");
    return code[0] == 'U' ? 4 * count : count;
  }
  // NumPy lists padding as unnamed fields, so the sizes add up to the struct's.
  std::size_t total = 0;
  for (const Literal& field : type.items) {
    if (field.items.size() != 2 && field.items.size() != 3) damaged("a field is not (name, type[, shape])");
    const Shape shape = field.items.size() == 3 ? parse_shape(field.items[2]) : Shape{};
    const auto bytes = byte_count(shape, field_size(field.items[1]));
    if (!bytes || total + *bytes > limit) damaged("a record is impossibly large");
    total += *bytes;
  }
  return total;
}

DType plain_type(std::string_view description) {
  const std::string_view code = type_code(description);
  const auto index = static_cast<std::size_t>(std::ranges::find(type_codes, code) - type_codes.begin());
  if (index < type_codes.size()) return static_cast<DType>(index);
  std::string_view content = "an unknown type";
  if (code[0] == 'S' || code[0] == 'U') content = "strings";
  if (code[0] == 'M' || code[0] == 'm') content = "datetimes or timedeltas";
  if (code[0] == 'V') content = "untyped bytes";
  if (code == "f12" || code == "f16" || code == "c24" || code == "c32") content = "long doubles";
  fail<Refusal>("it holds {} ('{}'); expected booleans, integers, or real or complex numbers up to double precision",
                content, description.substr(0, 40));
}

}  // namespace

NpyHeader parse_npy_header(std::string_view dictionary) {
  const Literal root = take_literal(dictionary, 0);
  const std::string_view order = entry(root, "fortran_order").text;
  if (order != "True" && order != "False") damaged("'fortran_order' is neither True nor False");
  NpyHeader header{.shape = parse_shape(entry(root, "shape")), .fortran_order = order == "True"};
  const Literal& type = entry(root, "descr");
  header.record = type.kind == Literal::Kind::Sequence;
  if (header.record) {
    header.item_size = field_size(type);
  } else {
    header.dtype = plain_type(type.text);
    header.item_size = size_of(header.dtype);
    header.swapped = type.text[0] == foreign_order;
  }
  return header;
}

std::string format_npy_header(DType dtype, const Shape& shape) {
  if (shape.size() > max_axes) fail<Refusal>("the array has {} axes; a .npy takes {}", shape.size(), max_axes);
  std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                       size_of(dtype) == 1 ? '|' : native_order,
                                       type_codes.at(static_cast<std::size_t>(dtype)), format_shape(shape));
  // The elements start at a multiple of 64, for readers that map the file.
  dictionary.append(63 - (npy_magic.size() + 4 + dictionary.size()) % 64, ' ') += '\n';
  const char version_and_length[] = {1, 0, static_cast<char>(dictionary.size() & 255),
                                     static_cast<char>(dictionary.size() >> 8)};
  return std::string(npy_magic).append(version_and_length, 4) + dictionary;
}

}  // namespace kernsmith::io
