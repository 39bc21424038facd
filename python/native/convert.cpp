#include "convert.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "calls.hpp"
#include "host_memory.hpp"

namespace kernsmith::python {
namespace {

constexpr int dtype_count = static_cast<int>(DType::Complex128) + 1;
constexpr int deepest_value = 100;

// What the binding needs of NumPy. It lives as long as the process.
struct NumPy {
  nb::handle dtype;
  nb::handle generic;
  std::array<nb::handle, dtype_count> dtypes;
  std::array<nb::handle, dtype_count> scalars;
};

// Not a guarded static: importing lets go of the interpreter's lock, and another thread could wait here holding it.
const NumPy& numpy() {
  static NumPy known;
  if (known.generic.is_valid()) return known;
  const nb::module_ module = nb::module_::import_("numpy");
  known.dtype = nb::object(module.attr("dtype")).release();
  for (int i = 0; i < dtype_count; ++i) {
    known.dtypes[i] = known.dtype(std::string(name_of(static_cast<DType>(i)))).release();
    known.scalars[i] = nb::object(known.dtypes[i].attr("type")).release();
  }
  known.generic = nb::object(module.attr("generic")).release();
  return known;
}

std::optional<DType> find_dtype(nb::handle dtype) {
  for (int i = 0; i < dtype_count; ++i) {
    if (dtype.is(numpy().dtypes[i]) || dtype.is(numpy().scalars[i])) return static_cast<DType>(i);
  }
  return std::nullopt;
}

Argument integer_of(nb::handle object) {
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0) return value;
  if (std::uint64_t large = 0; nb::try_cast(object, large)) return large;
  return read<double>(object);
}

template <class... Types>
Argument typed_number(DType dtype, const void* data) {
  std::optional<Argument> number;
  const auto attempt = [&]<class T>(T value) {
    if (dtype_of<T>() != dtype) return;
    std::memcpy(static_cast<void*>(&value), data, sizeof value);
    number.emplace(value);
  };
  (attempt(Types{}), ...);
  return *number;
}

Value value_of(nb::handle object, int depth) {
  if (depth > deepest_value) fail<ArgumentError>("a value is nested more than {} deep", deepest_value);
  if (object.is_none()) return {};
  if (PyBool_Check(object.ptr())) return object.is(Py_True);
  if (PyFloat_Check(object.ptr())) return PyFloat_AsDouble(object.ptr());
  if (PyLong_Check(object.ptr())) return read<std::int64_t>(object);
  if (PyUnicode_Check(object.ptr())) return read<std::string>(object);
  if (PyDict_Check(object.ptr())) {
    Value::Mapping entries;
    for (const auto& [key, item] : nb::borrow<nb::dict>(object)) {
      Value value = value_of(item, depth + 1);
      entries.emplace_back(read<std::string>(key), std::move(value));
    }
    return entries;
  }
  if (!PyList_Check(object.ptr()) && !PyTuple_Check(object.ptr()))
    return value_of(from_package("_values", "plain")(object), depth + 1);
  Value::List items;
  for (const nb::handle item : object) items.push_back(value_of(item, depth + 1));
  return items;
}

}  // namespace

nb::object from_package(const char* module, const char* name) {
  const nb::str path(fmt::format("kernsmith.{}", module).c_str());
  const nb::object loaded = nb::steal(PyImport_GetModule(path.ptr()));
  return (loaded.is_valid() ? loaded : nb::module_::import_(path)).attr(name);
}

std::optional<Argument> number_of(nb::handle object, bool* is_typed) {
  PyObject* const it = object.ptr();
  if (PyFloat_CheckExact(it)) return PyFloat_AS_DOUBLE(it);
  if (PyBool_Check(it)) return it == Py_True;
  if (PyLong_Check(it)) return integer_of(object);
  if (PyObject_TypeCheck(it, reinterpret_cast<PyTypeObject*>(numpy().generic.ptr()))) {
    std::optional<DType> dtype = find_dtype(object.type());
    if (!dtype) dtype = find_dtype(numpy().dtype(object.attr("dtype").attr("str")));
    if (!dtype) return std::nullopt;
    if (is_typed != nullptr) *is_typed = true;
    return typed_number<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                        std::uint32_t, std::uint64_t, Half, float, double, std::complex<float>, std::complex<double>>(
        *dtype, HostMemory(object, false).data());
  }
  if (PyFloat_Check(it)) return PyFloat_AS_DOUBLE(it);
  if (PyComplex_Check(it)) return std::complex(PyComplex_RealAsDouble(it), PyComplex_ImagAsDouble(it));
  return std::nullopt;
}

Array to_array(nb::handle object, const std::optional<Device>& home) {
  if (const Array* array = array_of(object)) return *array;
  return read<Array>(from_package("_interop", "operand")(object, home));
}

bool is_single(nb::handle object) {
  if (PyUnicode_Check(object.ptr()) || PyBytes_Check(object.ptr())) return true;
  if (PyObject_Size(object.ptr()) >= 0) return false;
  PyErr_Clear();
  return PyIter_Check(object.ptr()) == 0;
}

std::size_t read_choice(nb::handle object, std::string_view choices) {
  const std::vector<std::string_view> words = split(choices, " ");
  const auto found =
      PyUnicode_Check(object.ptr()) ? std::find(words.begin(), words.end(), read<std::string>(object)) : words.end();
  if (found == words.end()) fail<ArgumentError>("{:.60} is not one of {}", nb::repr(object).c_str(), join(words, ", "));
  return found - words.begin();
}

nb::object write_choice(std::size_t position, std::string_view choices) {
  return nb::cast(std::string(split(choices, " ").at(position)));
}

// Old source is often Latin-1. Its bytes travel as Python carries those of a file name.
std::string Conversion<std::string>::read(nb::handle object) {
  nb::object text = nb::steal(PyOS_FSPath(object.ptr()));
  if (!text.is_valid()) {
    PyErr_Clear();
    fail<ArgumentError>("expected a string, and got {}", Py_TYPE(object.ptr())->tp_name);
  }
  if (PyUnicode_Check(text.ptr())) text = nb::steal(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (!text.is_valid()) throw nb::python_error();
  std::string bytes(PyBytes_AS_STRING(text.ptr()), PyBytes_GET_SIZE(text.ptr()));
  if (bytes.find('\0') != std::string::npos) fail<ArgumentError>("a string holds a null character");
  return bytes;
}

nb::object Conversion<std::string>::write(const std::string& value) {
  return nb::steal(PyUnicode_DecodeUTF8(value.data(), std::ssize(value), "surrogateescape"));
}

DType Conversion<DType>::read(nb::handle object) {
  if (const std::optional<DType> known = find_dtype(object)) return *known;
  const nb::object dtype = numpy().dtype(object);
  if (const std::optional<DType> known = find_dtype(numpy().dtype(dtype.attr("str")))) return *known;
  fail<ArgumentError>(
      "an array cannot hold {}; expected bool, or integers, floats or complex numbers in the machine's byte order",
      nb::str(dtype).c_str());
}

nb::object Conversion<DType>::write(const DType& value) { return nb::borrow(numpy().dtypes[static_cast<int>(value)]); }

Shape Conversion<Shape>::read(nb::handle object) {
  if (is_single(object)) return {python::read<std::int64_t>(object)};
  Shape shape;
  for (const nb::handle extent : object) shape.push_back(python::read<std::int64_t>(extent));
  return shape;
}

nb::object Conversion<Shape>::write(const Shape& value) {
  nb::object tuple = nb::steal(PyTuple_New(std::ssize(value)));
  for (Py_ssize_t i = 0; i < std::ssize(value); ++i) PyTuple_SET_ITEM(tuple.ptr(), i, PyLong_FromLongLong(value[i]));
  return tuple;
}

Value Conversion<Value>::read(nb::handle object) { return value_of(object, 0); }

nb::object Conversion<Value>::write(const Value& value) {
  const auto cast = []<class T>(const T& content) -> nb::object {
    if constexpr (std::is_same_v<T, std::monostate>) {
      return nb::none();
    } else {
      return nb::cast(content);
    }
  };
  return std::visit(cast, value.data());
}

Axes Conversion<Axes>::read(nb::handle object) {
  if (PyBool_Check(object.ptr())) fail<ArgumentError>("an axis is an integer, not True or False");
  return object.is_none() ? Axes() : Axes(python::read<std::vector<int>>(object));
}

Where Conversion<Where>::read(nb::handle object) {
  if (object.is_none()) return {};
  if (nb::isinstance<Device>(object)) return {python::read<Device>(object)};
  if (!PyUnicode_Check(object.ptr()))
    fail<ArgumentError>("a device is a Device, or an id such as 'cuda:0' or 'cpu', not {:.60}",
                        nb::repr(object).c_str());
  const std::string id = python::read<std::string>(object);
  return {without_lock([&] { return Device(id); })};
}

Number Conversion<Number>::read(nb::handle object) {
  if (nb::isinstance<Scalar>(object)) return {Argument(*nb::inst_ptr<Scalar>(object))};
  if (const std::optional<Argument> number = number_of(object)) return {*number};
  fail<ArgumentError>("expected a number, and got {}", Py_TYPE(object.ptr())->tp_name);
}

View Conversion<View>::read(nb::handle object) {
  const Array array = to_array(object);
  return without_lock([&] { return array.view(); });
}

}  // namespace kernsmith::python
