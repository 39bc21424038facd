#include <algorithm>
#include "arguments.hpp"
#include "calls.hpp"
#include "options.hpp"

// snippets.py gives these their faces.
namespace kernsmith::python {
namespace {

using Text = const std::string&;
using Count = std::optional<std::int64_t>;

template <class T>
nb::class_<T> bind_folding(nb::module_& module, const char* name) {
  return nb::class_<T>(module, name)
      .def("__init__", released([](T* self, Text parameters, DType dtype, Text map, Text combine, Text neutral,
                                   Text type, const SnippetOptions& options) {
             const Folding folding{dtype, map, combine, neutral, type};
             new (self) T(parameters, folding, options);
           }));
}

}  // namespace

void bind_snippets(nb::module_& module) {
  nb::class_<Elementwise>(module, "Elementwise")
      .def("__init__", released([](Elementwise* self, Text parameters, Text statements, const SnippetOptions& options) {
             new (self) Elementwise(parameters, statements, options);
           }))
      .def(
          "launch",
          [](const Elementwise& self, const nb::tuple& given, Count count) {
            Arguments arguments(given);
            without_lock([&] { self.launch(arguments.get(), count); });
          },
          "arguments"_a, "count"_a.none())
      .def_prop_ro("program", [](const Elementwise& self) { return self.program(); });
  bind_folding<Reduction>(module, "Reduction")
      .def(
          "launch",
          [](const Reduction& self, const nb::tuple& given, Count count) {
            Arguments arguments(given);
            return without_lock([&] { return self.launch(arguments.get(), count); });
          },
          "arguments"_a, "count"_a.none());
  bind_folding<Scan>(module, "Scan")
      .def(
          "launch",
          [](const Scan& self, const nb::tuple& given, bool exclusive, Count count) {
            Arguments arguments(given);
            return without_lock([&] { return self.launch(arguments.get(), exclusive, count); });
          },
          "arguments"_a, "exclusive"_a, "count"_a.none());
  nb::class_<Stencil>(module, "Stencil")
      .def("__init__",
           released([](Stencil* self, Text parameters, Text statements, const std::vector<std::string>& modes,
                       Text cval, Text before, Text after, const SnippetOptions& options) {
             StencilRules rules{{}, cval, before, after};
             std::ranges::transform(modes, std::back_inserter(rules.mode), parse_boundary);
             new (self) Stencil(parameters, statements, rules, options);
           }))
      .def("launch", [](const Stencil& self, const nb::tuple& given) {
        Arguments arguments(given);
        without_lock([&] { self.launch(arguments.get()); });
      });
  nb::class_<FamilyKernel>(module, "FamilyKernel")
      .def_prop_ro("is_whole", &FamilyKernel::is_whole)
      .def_prop_ro("program", [](const FamilyKernel& self) { return self.program(); })
      .def("launch", [](const FamilyKernel& self, const nb::tuple& given, const nb::dict& keywords) {
        Arguments arguments(given);
        const nb::tuple names(keywords.keys());
        const nb::tuple values(keywords.values());
        const LaunchOptions options(items_of(names), items_of(values).data());
        if (options.queue != nullptr) fail<ArgumentError>("a family's kernel runs on its device's default queue");
        without_lock([&] { self.launch(options.geometry, arguments.get()); });
      });
  nb::class_<KernelFamily>(module, "KernelFamily")
      .def("__init__", released([](KernelFamily* self, Text source, const ProgramOptions& options) {
             new (self) KernelFamily(source, options);
           }))
      .def("kernel", released(&KernelFamily::kernel));
}

}  // namespace kernsmith::python
