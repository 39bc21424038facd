#pragma once

#include <nanobind/nanobind.h>

#include <kernsmith/kernsmith.hpp>

#include "base/errors.hpp"

/// Python's values as C++ values, and back. Unlike nanobind's own conversions, these say what is wrong with a value.
namespace kernsmith::python {

namespace nb = nanobind;
using namespace nb::literals;

/// `name` is the type in the stubs; `read` and `write` convert, as far as the type has them.
template <class T>
struct Conversion;

template <class T>
concept Converted = requires { Conversion<T>::name; };

template <class T>
T read(nb::handle object) {
  if constexpr (Converted<T>) {
    return Conversion<T>::read(object);
  } else if (std::conditional_t<std::is_class_v<T>, T*, T> value{}; !object.is_none() && nb::try_cast(object, value)) {
    if constexpr (std::is_class_v<T>) {
      return *value;
    } else {
      return value;
    }
  } else if constexpr (std::is_class_v<T>) {
    fail<ArgumentError>("expected a {}, and got {}", nb::type_name(nb::type<T>()).c_str(),
                        Py_TYPE(object.ptr())->tp_name);
  } else {
    fail<ArgumentError>("expected {}, and got {:.60}",
                        std::is_same_v<T, bool> ? "True or False"
                        : std::is_integral_v<T> ? "an integer within range"
                                                : "a number",
                        nb::repr(object).c_str());
  }
}

/// Reads the entry `key` of a dict into `to`.
template <class T>
void read_into(T& to, nb::handle dict, const char* key) {
  try {
    // A count may be written as 1e6.
    if constexpr (std::is_same_v<T, std::int64_t> || std::is_same_v<T, int>) {
      if (const nb::object given = dict[key]; PyFloat_Check(given.ptr()) && nb::cast<bool>(given.attr("is_integer")()))
        return void(to = read<T>(nb::int_(given)));
    }
    to = read<T>(dict[key]);
  } catch (const ArgumentError& error) {
    fail<ArgumentError>("{}: {}", key, error.what());
  }
}

/// Something of the package's Python half, such as ("_interop", "asarray").
nb::object from_package(const char* module, const char* name);

#define KERNSMITH_READ(Type, Name)                             \
  template <>                                                  \
  struct Conversion<Type> {                                    \
    static constexpr auto name = nb::detail::const_name(Name); \
    static Type read(nb::handle object);                       \
  }
#define KERNSMITH_READ_WRITE(Type, In, Out)                    \
  template <>                                                  \
  struct Conversion<Type> {                                    \
    static constexpr auto name = nb::detail::io_name(In, Out); \
    static Type read(nb::handle object);                       \
    static nb::object write(const Type& value);                \
  }
/// A struct that becomes the dataclass of that name in records.py.
#define KERNSMITH_RECORD(Type, Name, ...)                                                           \
  template <>                                                                                       \
  struct Conversion<Type> {                                                                         \
    static constexpr auto name = nb::detail::const_name("kernsmith._records." Name);                \
    static nb::object write(const Type& it) { return from_package("_records", Name)(__VA_ARGS__); } \
  }

/// A device, its id, or None for the best.
struct Where {
  std::optional<Device> device;

  operator Device() const { return device ? *device : Device::best(); }
};

/// A number of Python's or NumPy's.
struct Number : Argument {};

/// Any object, with a type for the stubs.
#define KERNSMITH_OBJECT(Type, Name)                         \
  struct Type : nb::object {                                 \
    NB_OBJECT_DEFAULT(Type, nb::object, Name, is_anything)   \
    Type(nb::object value) : nb::object(std::move(value)) {} \
  }
inline bool is_anything(PyObject*) { return true; }
KERNSMITH_OBJECT(Anything, "typing.Any");
KERNSMITH_OBJECT(ArrayLike, "kernsmith._hints.ArrayLike");

KERNSMITH_READ_WRITE(std::string, "kernsmith._hints.Text", "str");
KERNSMITH_READ_WRITE(DType, "kernsmith._hints.DTypeLike", "kernsmith._hints.DType");
KERNSMITH_READ_WRITE(Shape, "kernsmith._hints.ShapeLike", "tuple[int, ...]");
KERNSMITH_READ_WRITE(Value, "typing.Any", "typing.Any");
KERNSMITH_READ(Axes, "kernsmith._hints.ShapeLike");
KERNSMITH_READ(Where, "kernsmith._hints.DeviceLike");
KERNSMITH_READ(Number, "kernsmith._hints.Number");
KERNSMITH_READ(View, "kernsmith._hints.ArrayLike");

/// Unset unless it is a number. `is_typed` tells a NumPy scalar from a number of Python's.
std::optional<Argument> number_of(nb::handle object, bool* is_typed = nullptr);

/// Python's class of arrays, which spares the short calls nanobind's look-up. Python cannot make an empty one.
inline nb::handle array_type;

/// The array itself, or null.
inline const Array* array_of(nb::handle object) {
  return object.type().is(array_type) ? nb::inst_ptr<Array>(object) : nullptr;
}

inline nb::object wrap(Array array) {
  nb::object object = nb::inst_alloc(array_type);
  new (nb::inst_ptr<Array>(object)) Array(std::move(array));
  nb::inst_mark_ready(object);
  return object;
}

/// As `asarray` makes it. Data of the host's goes to `home`.
Array to_array(nb::handle object, const std::optional<Device>& home = {});

inline std::optional<Array> array_or_none(nb::handle given) {
  return given.is_none() ? std::nullopt : std::optional(to_array(given));
}
inline nb::object wrap_or_none(const std::optional<Array>& array) { return array ? wrap(*array) : nb::none(); }

/// The position of the word among `choices`, which have blanks between them.
std::size_t read_choice(nb::handle object, std::string_view choices);
nb::object write_choice(std::size_t position, std::string_view choices);

#define KERNSMITH_CHOICE(Type, Choices)                                                                    \
  template <>                                                                                              \
  struct Conversion<Type> {                                                                                \
    static constexpr auto name = nb::detail::const_name("str");                                            \
    static Type read(nb::handle object) { return static_cast<Type>(read_choice(object, Choices)); }        \
    static nb::object write(Type value) { return write_choice(static_cast<std::size_t>(value), Choices); } \
  }
KERNSMITH_CHOICE(AddressMode, "wrap clamp mirror border");
KERNSMITH_CHOICE(Filter, "point linear");
KERNSMITH_CHOICE(Language, "cuda opencl");
KERNSMITH_CHOICE(Precision, "half single double");
KERNSMITH_CHOICE(IndexMode, "raise wrap clip");
KERNSMITH_CHOICE(fft::Norm, "backward ortho forward");
KERNSMITH_CHOICE(Parameter::Kind, "value pointer local texture surface");

template <class T>
struct Conversion<std::optional<T>> {
  static constexpr auto name = nb::detail::optional_name(nb::detail::make_caster<T>::Name);
  static std::optional<T> read(nb::handle object) {
    return object.is_none() ? std::nullopt : std::optional(python::read<T>(object));
  }
  static nb::object write(const std::optional<T>& value) {
    return value ? nb::cast(*value, nb::rv_policy::copy) : nb::none();
  }
};

/// Whether it stands for a list of itself alone, as a number or a string does.
bool is_single(nb::handle object);

template <class T>
struct Conversion<std::vector<T>> {
  static constexpr auto name = nb::detail::io_name("collections.abc.Sequence", "list") + nb::detail::const_name("[") +
                               nb::detail::make_caster<T>::Name + nb::detail::const_name("]");
  static std::vector<T> read(nb::handle object) {
    if (is_single(object)) return {python::read<T>(object)};
    std::vector<T> items;
    for (const nb::handle item : object) items.push_back(python::read<T>(item));
    return items;
  }
  static nb::object write(const std::vector<T>& items) {
    nb::list list;
    for (const T& item : items) list.append(nb::cast(item, nb::rv_policy::copy));
    return list;
  }
};

/// A dict with strings as keys.
template <class Pairs>
struct MappingConversion {
  static constexpr auto name = nb::detail::io_name("collections.abc.Mapping[str, typing.Any]", "dict[str, typing.Any]");
  static Pairs read(nb::handle object) {
    Pairs pairs;
    if (object.is_none()) return pairs;
    if (!nb::hasattr(object, "items"))
      fail<ArgumentError>("expected a dict, and got {}", Py_TYPE(object.ptr())->tp_name);
    for (const nb::handle item : object.attr("items")()) {
      std::string key = python::read<std::string>(item[0]);
      auto value = python::read<typename Pairs::value_type::second_type>(item[1]);
      pairs.insert(pairs.end(), typename Pairs::value_type(std::move(key), std::move(value)));
    }
    return pairs;
  }
  static nb::object write(const Pairs& pairs) {
    nb::dict dict;
    for (const auto& [key, value] : pairs) dict[nb::cast(key)] = value;
    return dict;
  }
};
template <class T, class Order>
struct Conversion<std::map<std::string, T, Order>> : MappingConversion<std::map<std::string, T, Order>> {};
template <class T>
struct Conversion<std::vector<std::pair<std::string, T>>> : MappingConversion<std::vector<std::pair<std::string, T>>> {
};

}  // namespace kernsmith::python

namespace nanobind::detail {

// It converts when the function is called, where nanobind lets an exception through.
template <class T>
struct late_caster {
  using Value = T;
  static constexpr auto Name = kernsmith::python::Conversion<T>::name;
  template <class>
  using Cast = T;
  template <class>
  static constexpr bool can_cast() {
    return true;
  }

  bool from_python(handle object, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    source = object;
    return true;
  }
  explicit operator T() const { return kernsmith::python::Conversion<T>::read(source); }

  static handle from_cpp(const T& value, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
    return kernsmith::python::Conversion<T>::write(value).release();
  }

  handle source;
};

template <class T>
struct type_caster<T, enable_if_t<kernsmith::python::Converted<T> && !std::is_enum_v<T>>> : late_caster<T> {};

// This is more special than nanobind's own for enums.
template <class T>
  requires kernsmith::python::Converted<T>
struct type_caster<T, enable_if_t<std::is_enum_v<T>>> : late_caster<T> {};

}  // namespace nanobind::detail
