#include "arguments.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace kernsmith::python {
namespace {

template <class T>
const T* instance(nb::handle object) {
  return nb::isinstance<T>(object) && nb::inst_ready(object) ? nb::inst_ptr<T>(object) : nullptr;
}

// The usual case, which a launch should not pay a conversion for.
std::optional<std::int64_t> plain_integer(nb::handle object) {
  int overflow = 1;
  const std::int64_t value =
      PyLong_CheckExact(object.ptr()) ? PyLong_AsLongLongAndOverflow(object.ptr(), &overflow) : 0;
  return overflow == 0 ? std::optional(value) : std::nullopt;
}

std::int64_t extent_of(nb::handle object) {
  const std::optional<std::int64_t> plain = plain_integer(object);
  return plain ? *plain : read<std::int64_t>(object);
}

Dim3 extents_of(nb::handle object) {
  if (!PyTuple_CheckExact(object.ptr()))
    return PyLong_CheckExact(object.ptr()) ? extent_of(object) : extents_of(nb::cast(read<Shape>(object)));
  const std::span<PyObject* const> given = items_of(object);
  if (given.empty() || given.size() > 3)
    fail<ArgumentError>("expected 1 to 3 extents, x first, and got {}", given.size());
  return {extent_of(given[0]), given.size() > 1 ? extent_of(given[1]) : 1, given.size() > 2 ? extent_of(given[2]) : 1};
}

enum Keyword { Threads, Grid, Block, Shared, OnQueue, Label, Bytes, Flops, KeywordCount };
constexpr std::array<const char*, KeywordCount> keyword_names{"threads", "grid",  "block", "shared",
                                                              "queue",   "label", "bytes", "flops"};

// Names in source code are interned, so that their addresses tell them apart.
Keyword keyword_of(PyObject* name) {
  static const auto interned = [] {
    std::array<PyObject*, KeywordCount> names{};
    std::transform(keyword_names.begin(), keyword_names.end(), names.begin(), PyUnicode_InternFromString);
    return names;
  }();
  const auto* found = std::find(interned.begin(), interned.end(), name);
  if (found == interned.end())
    found = std::find_if(interned.begin(), interned.end(),
                         [&](PyObject* each) { return PyUnicode_Compare(each, name) == 0; });
  if (found == interned.end()) {
    fail<ArgumentError>("a launch has no keyword '{}'; it has {}. A kernel's arguments go by position",
                        nb::str(name).c_str(),
                        join(std::vector<std::string>(keyword_names.begin(), keyword_names.end()), ", "));
  }
  return static_cast<Keyword>(found - interned.begin());
}

}  // namespace

Arguments::Arguments(std::span<PyObject* const> objects)
    : count_(objects.size()), many_(count_ > usual ? count_ : 0), slots_(count_ > usual ? many_.data() : few_.data()) {
  for (std::size_t i = 0; i < count_ && is_complete_; ++i) {
    const nb::handle object = objects[i];
    if (const std::optional<std::int64_t> count = plain_integer(object)) {
      new (&slots_[i].argument) Argument(*count);
    } else if (const Array* array = array_of(object); array == nullptr) {
      const std::optional<Argument> argument = read_argument(object);
      is_complete_ = argument.has_value();
      if (argument) new (&slots_[i].argument) Argument(*argument);
    } else if (array->is_pending()) {
      pending_.emplace_back(i, array);
    } else {
      new (&slots_[i].argument) Argument(array->view());
    }
  }
}

std::optional<Argument> Arguments::read_argument(nb::handle object) {
  if (std::optional<Argument> number = number_of(object)) return number;
  if (object.is_none()) return Argument(nullptr);
  if (PyBytes_Check(object.ptr()))
    return Argument::bytes(PyBytes_AS_STRING(object.ptr()), PyBytes_GET_SIZE(object.ptr()));
  if (PyTuple_Check(object.ptr())) return read_lanes(object);
  if (const auto* scalar = instance<Scalar>(object)) return Argument(*scalar);
  if (const auto* texture = instance<Texture>(object)) return Argument(*texture);
  if (const auto* local = instance<Local>(object)) return Argument(*local);
  return std::nullopt;
}

// As int64, or as uint64 or float64 if one needs that.
std::optional<Argument> Arguments::read_lanes(nb::handle sequence) {
  DType type = DType::Int64;
  for (const nb::handle lane : sequence) {
    const std::optional<Argument> number = number_of(lane);
    if (!number || is_complex(number->dtype())) return std::nullopt;
    type = std::max(type, is_floating(number->dtype())       ? DType::Float64
                          : number->dtype() == DType::UInt64 ? DType::UInt64
                                                             : type);
  }
  std::vector<std::uint64_t>& lanes = lanes_.emplace_back();
  for (const nb::handle lane : sequence) {
    lanes.push_back(type == DType::Float64  ? std::bit_cast<std::uint64_t>(read<double>(lane))
                    : type == DType::UInt64 ? read<std::uint64_t>(nb::int_(lane))
                                            : static_cast<std::uint64_t>(read<std::int64_t>(nb::int_(lane))));
  }
  return Argument::numbers(type, lanes.data(), lanes.size());
}

std::span<const Argument> Arguments::get() {
  static_assert(sizeof(Slot) == sizeof(Argument));
  if (!is_complete_)
    fail<ArgumentError>("an argument is not an array, a number, a tuple of numbers, bytes or a texture");
  for (const auto& [index, array] : pending_) new (&slots_[index].argument) Argument(array->view());
  return {&slots_->argument, count_};
}

LaunchOptions::LaunchOptions(std::span<PyObject* const> names, PyObject* const* values) {
  for (PyObject* name : names) {
    const Keyword keyword = keyword_of(name);
    PyObject* value = *values++;
    if (value == Py_None) continue;
    try {
      switch (keyword) {
        case Threads: geometry.threads = extents_of(value); break;
        case Grid: geometry.grid = extents_of(value); break;
        case Block: geometry.block = extents_of(value); break;
        case Shared: geometry.shared = read<std::size_t>(value); break;
        case Bytes: geometry.work.bytes = read<double>(value); break;
        case Flops: geometry.work.flops = read<double>(value); break;
        case Label:
          if (const char* text = PyUnicode_AsUTF8(value)) {
            geometry.label = text;
            break;
          }
          throw nb::python_error();
        default:
          queue = instance<Queue>(value);
          if (queue == nullptr) read<Queue>(value);
      }
    } catch (const ArgumentError& error) {
      fail<ArgumentError>("{}: {}", keyword_names[keyword], error.what());
    }
  }
}

}  // namespace kernsmith::python
