#pragma once

#include "convert.hpp"

namespace kernsmith::python {

/// The bytes of an object with the buffer protocol, which lie in C order without gaps. Needs the interpreter's lock to
/// be made and destroyed.
class HostMemory {
 public:
  HostMemory(nb::handle object, bool writable) {
    if (PyObject_GetBuffer(object.ptr(), &buffer_, writable ? PyBUF_WRITABLE : PyBUF_SIMPLE) != 0)
      throw nb::python_error();
  }
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory() { PyBuffer_Release(&buffer_); }

  void* data() const { return buffer_.buf; }
  std::size_t size() const { return buffer_.len; }

 private:
  Py_buffer buffer_{};
};

}  // namespace kernsmith::python
