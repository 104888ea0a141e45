// otfmill._native: plain arguments in, Arrow capsules out. The package around it is the public API.

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "analysis/energy/energy.hpp"
#include "analysis/energy/sensor_kinds.hpp"
#include "base/text.hpp"
#include "jobs/json_reports.hpp"
#include "library/arrow/arrow_stream.hpp"
#include "native/interpreter.hpp"
#include "native/jobs.hpp"
#include "output/text_table.hpp"
#include "trace/selection_text.hpp"

namespace otfmill::python {
namespace nb = nanobind;

namespace {

using Names = std::vector<std::string>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

constexpr const char* capsule_name(const ArrowSchema& /*exported*/) { return "arrow_schema"; }
constexpr const char* capsule_name(const ArrowArray& /*exported*/) { return "arrow_array"; }
constexpr const char* capsule_name(const ArrowArrayStream& /*exported*/) { return "arrow_array_stream"; }

template <class Struct>
nb::capsule capsule_of(Struct exported) {
  using Owned = library::Owned<Struct>;
  static_assert(std::is_standard_layout_v<Owned>, "consumers take it for the structure itself");
  return {new Owned(exported), capsule_name(exported), [](void* owned) noexcept { delete static_cast<Owned*>(owned); }};
}

/// A table, and how it is read.
struct Rows {
  [[nodiscard]] std::unique_ptr<library::ArrowReader> read() const {
    std::unique_ptr<library::ArrowReader> reader = table.read(reading.start());
    reader->warn = warn;
    reader->describe = as_message;
    return reader;
  }

  library::ArrowTable table;
  Reading reading{};
};

void bind_options(nb::module_& module) {
  module.def("parse_time", [](const std::string& text) { return trace::parse_time(text); });
  nb::class_<Reading>(module, "ReadOptions")
      .def(
          "__init__",
          [](Reading* self, std::optional<std::int64_t> from_ns, std::optional<std::int64_t> to_ns,
             const std::optional<std::string>& ranks, const std::vector<Names>& names, unsigned threads,
             const std::optional<std::string>& memory, const std::string& scratch, bool progress) {
            std::vector<RankRange> ranges = ranks ? trace::parse_ranks(*ranks) : std::vector<RankRange>();
            ReadOptions options{.selection = {from_ns, to_ns, std::move(ranges), names.at(0), names.at(1), names.at(2),
                                              names.at(3), names.at(4), names.at(5), names.at(6)},
                                .threads = threads,
                                .scratch_folder = scratch};
            if (memory) options.memory_bytes = trace::parse_size(*memory);
            new (self) Reading{std::move(options), progress};
          },
          nb::arg("from_ns").none(), nb::arg("to_ns").none(), nb::arg("ranks").none(), nb::arg("names"),
          nb::arg("threads"), nb::arg("memory").none(), nb::arg("scratch"), nb::arg("progress"));
}

std::vector<std::tuple<std::string, std::string, std::string>> describe_columns(const Rows& rows) {
  static constexpr const char* type_names[] = {"int32", "int64", "uint32", "uint64", "float64", "text"};
  std::vector<std::tuple<std::string, std::string, std::string>> described;
  for (const table::ColumnSchema& column : rows.table.schema->columns) {
    const std::string type = type_names[static_cast<std::size_t>(column.type)];
    described.emplace_back(base::valid_utf8(column.name), column.list ? "list of " + type : type,
                           base::printable(column.doc));
  }
  return described;
}

void bind_rows(nb::module_& module) {
  nb::class_<library::ArrowReader>(module, "Reader").def("next", [](library::ArrowReader& reader) -> nb::object {
    const std::optional<ArrowArray> array = [&] {
      const nb::gil_scoped_release released;
      return reader.next();
    }();
    return array ? nb::object(capsule_of(*array)) : nb::none();
  });
  nb::class_<Rows>(module, "Rows")
      .def("name", [](const Rows& rows) { return rows.table.schema->name; })
      .def("count", [](const Rows& rows) { return rows.table.count; })
      .def("columns", describe_columns)
      .def("schema", [](const Rows& rows) { return capsule_of(library::export_schema(*rows.table.schema)); })
      .def("read", &Rows::read, WithoutGil())
      .def("stream", [](const Rows& rows) {
        std::unique_ptr<library::ArrowReader> reader = [&] {
          const nb::gil_scoped_release released;
          return rows.read();
        }();
        return capsule_of(export_stream(std::move(reader)));
      });
}

std::string summary_as_json(const Trace& trace, const Reading& reading) {
  const jobs::Summary summary = jobs::summarise(trace.internal(), reading.start());
  warn(base::texts_of(summary.warnings));
  return jobs::summary_json(summary);
}

Rows table_of_trace(const Trace& trace, const std::string& name, const Names& columns, const Reading& reading) {
  return {library::ArrowTable::of_trace(trace, name, columns, reading.options.selection), reading};
}

void bind_trace(nb::module_& module) {
  nb::class_<Trace>(module, "Trace")
      .def("__init__",
           [](Trace* self, const nb::bytes& encoded, bool salvage) {
             const std::string path = path_of(encoded);
             const nb::gil_scoped_release released;
             new (self) Trace(path, {salvage});
           })
      .def("path", [](const Trace& trace) { return nb::bytes(trace.path().data(), trace.path().size()); })
      .def("producer", [](const Trace& trace) { return base::valid_utf8(trace.producer()); })
      .def("location_count", [](const Trace& trace) { return trace.internal().locations().size(); })
      .def("info", summary_as_json, WithoutGil())
      .def("table", table_of_trace, WithoutGil());
  module.def("table_names", [] {
    Names names;
    for (const conversion::TableKind& kind : conversion::table_kinds()) names.emplace_back(kind.name);
    return names;
  });
}

/// The rows, the notes that go with them, and the table as text.
using Analysed = std::tuple<Rows, Names, std::string>;

Analysed deliver(const analysis::Result& result) {
  warn(base::texts_of(result.notes, base::Which::warnings));
  Names notes = base::texts_of(result.notes, base::Which::others);
  for (std::string& note : notes) note = base::printable(note);
  return {Rows{library::ArrowTable::in_memory(result.table)}, std::move(notes), output::text_table(result.table)};
}

Analysed run_analysis(const std::string& name, const std::vector<const Trace*>& traces,
                      const std::map<std::string, Names>& values, const Reading& reading) {
  const analysis::Declaration& declaration = analysis::find_declaration(name);
  std::vector<const trace::Archive*> archives;
  archives.reserve(traces.size());
  for (const Trace* trace : traces) archives.push_back(&trace->internal());
  return deliver(declaration.analyse(archives, {declaration.options, {values.begin(), values.end()}}, reading.start()));
}

/// By name: the summary, and each option's name, kind, help and choices.
auto describe_analyses() {
  constexpr std::array kinds{"flag", "value", "values", "trace", "traces"};
  std::map<std::string, std::pair<std::string, std::vector<std::tuple<std::string, std::string, std::string, Names>>>>
      all;
  for (const analysis::Declaration& declaration : analysis::declarations()) {
    auto& [summary, options] = all[declaration.name];
    summary = declaration.summary;
    for (const analysis::Option& option : declaration.options)
      options.emplace_back(option.name, kinds.at(static_cast<std::size_t>(option.kind)), option.help, option.choices);
  }
  return all;
}

using SensorFields =
    std::tuple<std::string, std::optional<std::string>, std::optional<double>, std::optional<double>, Names>;

Analysed run_energy(const Trace& trace, const std::vector<SensorFields>& sensors, bool only_sensors,
                    const Reading& reading) {
  EnergyOptions options;
  for (const auto& [name, kind, scale, wrap, covers] : sensors) {
    options.sensors.push_back({name, std::nullopt, scale, wrap, covers});
    if (kind) options.sensors.back().kind = analysis::sensor_kind_named(*kind);
  }
  const auto start = only_sensors ? analysis::start_energy_sensors : analysis::start_energy;
  return deliver(analysis::run(start(options), trace.internal(), reading.start()));
}

void bind_analyses(nb::module_& module) {
  module.def("analyses", describe_analyses);
  module.def("analyse", run_analysis, WithoutGil());
  module.def("energy", run_energy, WithoutGil());
}

}  // namespace
}  // namespace otfmill::python

NB_MODULE(_native, module) {
  namespace python = otfmill::python;
  // Notebooks keep objects alive past the end of the interpreter, which is no fault to report.
  nanobind::set_leak_warnings(false);
  module.attr("version") = OTFMILL_VERSION;
  python::translate_errors();
  python::bind_options(module);
  python::bind_rows(module);
  python::bind_trace(module);
  python::bind_analyses(module);
  python::bind_jobs(module);
}
