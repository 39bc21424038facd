#include "base/text.hpp"
#include "calls.hpp"
#include "host_memory.hpp"

namespace kernsmith::python {

KERNSMITH_RECORD(DeviceInfo, "DeviceInfo", it.id, it.name, it.architecture, it.driver, it.is_gpu, it.has_float64,
                 it.has_float16, it.has_addresses, it.shares_host_memory, it.memory, it.max_allocation, it.max_shared,
                 it.compute_units, it.max_block_threads, Shape(it.max_block.begin(), it.max_block.end()),
                 Shape(it.max_grid.begin(), it.max_grid.end()), it.has_warps, it.has_texture_hardware, it.vector_bytes);
KERNSMITH_RECORD(MissingBackend, "MissingBackend", it.name, it.reason);
KERNSMITH_RECORD(MemoryUse, "MemoryUse", it.in_buffers, it.in_pool);
KERNSMITH_RECORD(CacheInfo, "CacheInfo", it.directory, it.problem, it.entries, it.bytes, it.max_bytes, it.hits,
                 it.compiles);

namespace {

void bind_device(nb::module_& module) {
  nb::class_<Device>(module, "Device", "A CUDA or OpenCL device, or the CPU. It stays open until the process ends.")
      .def("__init__", released([](Device* self, Where id) { new (self) Device(id); }), "id"_a = nb::none(),
           "Opens 'cuda:0', 'opencl:1' or 'cpu'; by default the best. A missing one raises DeviceError.")
      .def_static("best", released([](bool float64) { return Device::best({.float64 = float64}); }), nb::kw_only(),
                  "float64"_a = false, "KERNSMITH_DEVICE, else CUDA, else an OpenCL GPU, else cpu.")
      .def_static("missing_backends", released(&Device::missing_backends), "The back ends without a device, and why.")
      .def_prop_ro("id", &Device::id, "What opens it.")
      .def_prop_ro("info", &Device::info, "What it is, and its limits.")
      .def_prop_ro("queue", &Device::queue, "The queue that work goes to when none is named.")
      .def("synchronize", released(&Device::synchronize), "Waits for all its queues.")
      .def("synchronize_all", released(&Device::synchronize_all), "Also waits for other libraries' work on it.")
      .def("memory_use", released(&Device::memory_use), "The bytes that kernsmith holds on it.")
      .def("free_memory", released(&Device::free_memory), "The bytes that new arrays could still get.")
      .def("release_memory", released(&Device::release_memory),
           "Waits, and returns the pool's free memory to the system.")
      .def("native_attribute", released(&Device::native_attribute), "number"_a,
           "CUDA's CUdevice_attribute of this number; None on other devices.")
      .def(
          "__eq__",
          [](const Device& self, nb::handle other) {
            return nb::isinstance<Device>(other) && self == read<Device>(other);
          },
          "other"_a.none())
      .def("__hash__", [](const Device& self) { return std::hash<std::string>()(self.id()) >> 2; })
      .def("__str__", &Device::id)
      .def("__repr__", [](const Device& self) { return fmt::format("Device('{}')", self.id()); })
      .def("__reduce__", [](const Device& self) { return pickled_as(nb::type<Device>(), self.id()); });
  module.def("devices", released(&devices), "Describes every device of this machine, and opens none.");
}

// These wait for the copies that use it, and the array that they give keeps it alive.
int offer_buffer(PyObject* self, Py_buffer* buffer, int flags) {
  try {
    const auto pinned = read<PinnedBuffer>(self);
    std::byte* data = without_lock([&] { return pinned.data(); });
    return PyBuffer_FillInfo(buffer, self, data, static_cast<Py_ssize_t>(pinned.size()), 0, flags);
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const Error& error) {
    if (PyErr_CheckSignals() == 0) PyErr_SetString(PyExc_BufferError, error.what());
  }
  return -1;
}

void bind_pinned(nb::module_& module) {
  static PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(offer_buffer)}, {0, nullptr}};
  nb::class_<PinnedBuffer>(module, "PinnedBuffer", nb::type_slots(slots),
                           "Host memory that a device copies at full speed, while the host goes on.\n\n"
                           "numpy.frombuffer(pinned, dtype) waits for the queued copies, and gives its elements.")
      .def("__init__", released([](PinnedBuffer* self, std::size_t bytes, Where device) {
             new (self) PinnedBuffer(bytes, device);
           }),
           "nbytes"_a, "device"_a = nb::none())
      .def_prop_ro("nbytes", &PinnedBuffer::size, "Its size.")
      .def_prop_ro("device", &PinnedBuffer::device, "The device that it is pinned for.");
}

// A NumPy array must match in more than its bytes.
void check_host_array(nb::handle host, const Array& array, std::size_t offset) {
  if (offset != 0) fail<ArgumentError>("an offset needs a PinnedBuffer");
  if (!nb::hasattr(host, "dtype")) return;
  if (!host.attr("dtype").equal(nb::cast(array.dtype())) || read<Shape>(host.attr("shape")) != array.shape()) {
    fail<ArgumentError>("the host's array is {} with shape {}, and the device's {} with shape {}",
                        nb::str(nb::handle(host.attr("dtype"))).c_str(), format_shape(read<Shape>(host.attr("shape"))),
                        name_of(array.dtype()), format_shape(array.shape()));
  }
}

void upload(const Queue& queue, const Array& to, const Anything& from, std::size_t offset) {
  if (nb::isinstance<PinnedBuffer>(from))
    return without_lock([&, pinned = read<PinnedBuffer>(from)] { queue.upload(to, pinned, offset); });
  check_host_array(from, to, offset);
  const HostMemory host(from, false);
  without_lock([&] { queue.upload(to, host.data(), host.size()); });
}

void download(const Queue& queue, const Anything& to, const Array& from, std::size_t offset) {
  if (nb::isinstance<PinnedBuffer>(to))
    return without_lock([&, pinned = read<PinnedBuffer>(to)] { queue.download(pinned, from, offset); });
  check_host_array(to, from, offset);
  const HostMemory host(to, true);
  without_lock([&] { queue.download(host.data(), host.size(), from); });
}

void bind_queue(nb::module_& module) {
  nb::class_<Event>(module, "Event", "A point in a queue's work.")
      .def("wait", released(&Event::wait), "Waits until the work before it is done.")
      .def("is_done", released(&Event::is_done), "Whether the work before it is done.")
      .def("seconds_since", released(&Event::seconds_since), "start"_a,
           "Waits for both, and gives the device's time between them.");
  nb::class_<Queue>(
      module, "Queue",
      "A sequence of work on one device. Queues may overlap, but wait for each other where they share an array.")
      .def("__init__", released([](Queue* self, Where device) { new (self) Queue(device); }), "device"_a = nb::none())
      .def_prop_ro("device", &Queue::device, "The device that it feeds.")
      .def(
          "copy",
          [](const Queue& self, const Array& to, const Array& from) { without_lock([&] { self.copy(to, from); }); },
          "to"_a, "source"_a, "Copies between arrays of one type and shape.")
      .def(
          "fill",
          [](const Queue& self, const Array& to, const Number& number) {
            without_lock([&] { self.fill(to, number); });
          },
          "to"_a, "number"_a, "Sets every element.")
      .def(
          "upload", upload, "to"_a, "source"_a, "offset"_a = 0,
          "Copies from a C-ordered NumPy array or bytes; or, without waiting, from `offset` bytes into a PinnedBuffer.")
      .def("download", download, "to"_a, "source"_a, "offset"_a = 0, "The reverse of `upload`.")
      .def("record", released(&Queue::record), "An event after its work so far.")
      .def("wait", released(&Queue::wait), "event"_a, "Makes its later work wait for the event.")
      .def("synchronize", released(&Queue::synchronize), "Waits for its work.")
      .def("is_done", released(&Queue::is_done), "Whether its work is done. It does not wait.")
      .def_prop_ro("native_stream", &Queue::native_stream, "Its CUDA stream, for other libraries; 0 on other devices.")
      .def("wait_for_stream", released(&Queue::wait_for_stream), "stream"_a,
           "Makes it wait for another library's CUDA stream.")
      .def("make_stream_wait", released(&Queue::make_stream_wait), "stream"_a,
           "Makes such a stream wait for its work so far.")
      .def(
          "wait_for_uses",
          [](const Queue& self, const Array& array) { without_lock([&] { self.wait_for_uses(array); }); }, "array"_a,
          "Makes it wait for the work of all queues on this array.");
}

}  // namespace

void bind_devices(nb::module_& module) {
  bind_device(module);
  bind_pinned(module);
  bind_queue(module);
  module.def("cache_info", released(&cache_info), "Where the cache of compiled programs is, and what it holds.");
  module.def("clear_cache", released(&clear_cache), "Removes every entry of the cache.");
  module.def("programs_built", &programs_built, "How many programs this process has compiled or taken from the cache.");
}

}  // namespace kernsmith::python
