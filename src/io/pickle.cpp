#include "io/pickle.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <span>

#include "io/elements.hpp"
#include "io/refusal.hpp"

namespace kernsmith::io {
namespace {

using Object = Pickle::Object;

// Each byte could make an object, which takes fifty times as much.
constexpr std::size_t most_instructions = 1 << 22;

// The stack machine of Python's pickletools, for the instructions that plain data needs.
class Unpickler {
 public:
  Unpickler(std::string_view bytes, std::vector<Object>& objects) : rest_(bytes), objects_(objects) {}

  std::uint32_t run() {
    if (!rest_.starts_with('\x80')) throw Refusal("it is not a pickle of protocol 2 or later");
    for (std::size_t count = 0; count < most_instructions; ++count) {
      const char code = take(1)[0];
      if (code == '.') return pop();
      if (!read_value(code) && !read_container(code) && !read_other(code))
        fail<Refusal>("its pickle is damaged, or holds more than data (instruction {:#04x})", code & 0xff);
    }
    fail<Refusal>("its pickle has more than {} instructions", most_instructions);
  }

 private:
  bool read_value(char code) {
    switch (code) {
      case 'N': push({}); break;
      case '\x88': push({Object::Integer, 1}); break;
      case '\x89': push({Object::Integer, 0}); break;
      case 'K': push({Object::Integer, static_cast<std::int64_t>(number(1))}); break;
      case 'M': push({Object::Integer, static_cast<std::int64_t>(number(2))}); break;
      case 'J': push({Object::Integer, static_cast<std::int32_t>(number(4))}); break;
      case '\x8a': take(number(1)), push({}); break;  // A long integer, or a float: no array has them.
      case 'G': take(8), push({}); break;
      case 'U':
      case 'C':
      case '\x8c': push({Object::Text, 0, take(number(1))}); break;
      case 'T':
      case 'B':
      case 'X': push({Object::Text, 0, take(number(4))}); break;
      case '\x8d':
      case '\x8e':
      case '\x96': push({Object::Text, 0, take(number(8))}); break;
      default: return false;
    }
    return true;
  }

  bool read_container(char code) {
    switch (code) {
      case '(': marks_.push_back(stack_.size()); break;
      case ')':
      case ']':
      case '\x8f': push({Object::Sequence}); break;
      case '}': push({Object::Dictionary}); break;
      case '\x85':
      case '\x86':
      case '\x87': push({Object::Sequence, 0, {}, pop_last((code & 0xff) - 0x84)}); break;
      case 't':
      case '\x91': push({Object::Sequence, 0, {}, pop_to_mark()}); break;
      case 'a':
      case 'b': add_to_top(pop_last(1)); break;
      case 's': add_to_top(pop_last(2)); break;
      case 'e':
      case 'u':
      case '\x90': add_to_top(pop_to_mark()); break;
      default: return false;
    }
    return true;
  }

  bool read_other(char code) {
    switch (code) {
      case '\x80': take(1); break;
      case '\x95': take(8); break;
      case 'q': memo_[number(1)] = top(); break;
      case 'r': memo_[number(4)] = top(); break;
      case '\x94': memo_.emplace(memo_.size(), top()); break;
      case 'h': recall(number(1)); break;
      case 'j': recall(number(4)); break;
      case 'c': line(), push({Object::Name, 0, line()}); break;
      case '\x93': push({Object::Name, 0, objects_[pop_last(2)[1]].text}); break;
      case 'R':
      case '\x81': push({Object::Call, 0, {}, pop_last(2)}); break;
      default: return false;
    }
    return true;
  }

  [[noreturn]] static void refuse() { throw Refusal("its pickle is truncated or damaged"); }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) refuse();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  std::uint64_t number(int bytes) {
    std::uint64_t value = 0;
    for (int k = 0; k < bytes; ++k) value |= std::uint64_t{static_cast<unsigned char>(take(1)[0])} << 8 * k;
    return value;
  }
  std::string_view line() {
    const std::string_view text = take(rest_.find('\n'));
    take(1);
    return text;
  }

  void push(Object object) {
    stack_.push_back(static_cast<std::uint32_t>(objects_.size()));
    objects_.push_back(std::move(object));
  }
  std::uint32_t top() const { return stack_.empty() ? (refuse(), 0) : stack_.back(); }
  std::uint32_t pop() { return pop_last(1)[0]; }
  std::vector<std::uint32_t> pop_last(std::size_t count) {
    if (count > stack_.size()) refuse();
    std::vector<std::uint32_t> items(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }
  std::vector<std::uint32_t> pop_to_mark() {
    if (marks_.empty() || marks_.back() > stack_.size()) refuse();
    const std::size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop_last(count);
  }
  void add_to_top(const std::vector<std::uint32_t>& items) {
    std::vector<std::uint32_t>& own = objects_[top()].items;
    own.insert(own.end(), items.begin(), items.end());
  }
  void recall(std::uint64_t key) {
    const auto found = memo_.find(key);
    if (found == memo_.end()) refuse();
    stack_.push_back(found->second);
  }

  std::string_view rest_;
  std::vector<Object>& objects_;
  std::vector<std::uint32_t> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint64_t, std::uint32_t> memo_;
};

constexpr std::pair<std::string_view, DType> row_types[] = {{"f4", DType::Float32}, {"f8", DType::Float64},
                                                            {"i4", DType::Int32},   {"i8", DType::Int64},
                                                            {"u4", DType::UInt32},  {"u8", DType::UInt64}};

}  // namespace

Pickle::Pickle(std::vector<char> bytes) : bytes_(std::move(bytes)), objects_(1) {
  top_ = Unpickler({bytes_.data(), bytes_.size()}, objects_).run();
}

const Object& Pickle::item(const Object& object, std::size_t index) const {
  static const Object other;
  return index < object.items.size() ? objects_[object.items[index]] : other;
}

const Object& Pickle::entry(const Object& dictionary, std::string_view key) const {
  std::size_t index = 0;
  while (index < dictionary.items.size() && item(dictionary, index).text != key) index += 2;
  return item(dictionary, dictionary.kind == Object::Dictionary ? index + 1 : dictionary.items.size());
}

// An array's state is a version, the shape, the type, whether it is in Fortran's order, and the elements.
const Object& Pickle::root() const { return item(item(item(objects_[top_], 2), 4), 0); }

std::optional<HostArray> Pickle::as_row(const Object& object) const {
  const Object& state = item(object, 2);
  const Object& shape = item(state, 1);
  const Object& type = item(state, 2);
  const Object& elements = item(state, 4);
  const auto* known =
      std::ranges::find(row_types, item(item(type, 1), 0).text, &std::pair<std::string_view, DType>::first);
  if (item(object, 0).text != "_reconstruct" || known == std::end(row_types) || shape.items.size() != 1 ||
      elements.kind != Object::Text)
    return std::nullopt;
  const std::int64_t count = item(shape, 0).integer;
  const std::size_t size = size_of(known->second);
  if (byte_count({count}, size) != elements.text.size()) return std::nullopt;
  HostArray row = allocate(known->second, {count});
  std::ranges::copy(std::as_bytes(std::span(elements.text)), row.data.begin());
  if (item(item(type, 2), 1).text == (std::endian::native == std::endian::little ? ">" : "<")) {
    for (std::size_t at = 0; at < row.data.size(); at += size) std::reverse(&row.data[at], &row.data[at] + size);
  }
  return row;
}

}  // namespace kernsmith::io
