#include <list>

#include "calls.hpp"

namespace kernsmith::python {

KERNSMITH_RECORD(ProfileRow, "ProfileRow", it.label, it.kind, it.device, it.calls, it.seconds, it.shortest, it.longest,
                 it.waiting, it.bytes, it.flops, it.bytes_are_guessed, it.bandwidth_share);

namespace {

using Text = const std::string&;

struct NamedSection {
  std::string name;
  std::unique_ptr<std::list<Section>> open = std::make_unique<std::list<Section>>();
};

}  // namespace

void bind_profiler(nb::module_& module) {
  using Self = const Profiler&;
  nb::class_<Profiler>(module, "Profiler",
                       "Times the work of all threads and devices from its creation on, or within `with`.")
      .def("__init__", released([](Profiler* self, Text report) { new (self) Profiler({report}); }),
           "report"_a = "table",
           "`report` says what `report()` writes, with commas between: 'table', file names, and 'sort=COLUMN'.")
      .def("stop", released([](Profiler& self) { self.stop(); }), "Stops timing.")
      .def("resume", released([](Profiler& self) { self.resume(); }), "Times again.")
      .def("__enter__", [](nb::handle_t<Profiler> self) { return self.attr("resume")(), self; })
      .def("__exit__", [](nb::handle self, const nb::args&) { self.attr("stop")(); })
      .def("rows", released([](Self self, Text sort) { return self.rows(sort); }), "sort"_a = "time",
           "The totals by label. A column is label, calls, time, mean, waiting, bandwidth, flops or share.")
      .def("table", released([](Self self, Text sort) { return self.table(sort); }), "sort"_a = "time",
           "The rows as text.")
      .def("json", released([](Self self, Text sort) { return self.json(sort); }), "sort"_a = "time",
           "The rows as JSON.")
      .def("html", released([](Self self, Text sort) { return self.html(sort); }), "sort"_a = "time",
           "A page whose table sorts.")
      .def("trace", released(&Profiler::trace), "The first million calls in Chrome's trace format.")
      .def("save", released([](Self self, Text path, Text sort) { self.save(path, sort); }), "path"_a,
           "sort"_a = "time", "By the ending: .txt, .html, .trace.json or .json.")
      .def("report", released(&Profiler::report), "Writes what it was asked for when it was made.");
  nb::class_<NamedSection>(module, "Section", "Within `with`, its name goes before the labels of this thread's work.")
      .def(
          "__init__", [](NamedSection* self, Text name) { new (self) NamedSection{name}; }, "name"_a)
      .def("__enter__", [](NamedSection& self) { self.open->emplace_back(self.name); })
      .def("__exit__", [](NamedSection& self, const nb::args&) {
        if (!self.open->empty()) self.open->pop_back();
      });
  module.def("copy_bandwidth", released([](Where device) { return copy_bandwidth(device); }), "device"_a = nb::none(),
             "Bytes read plus written per second in a large copy on the device.");
}

}  // namespace kernsmith::python
