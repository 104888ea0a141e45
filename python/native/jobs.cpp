#include "native/jobs.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "base/text.hpp"
#include "jobs/json_reports.hpp"
#include "native/interpreter.hpp"
#include "otfmill/convert.hpp"
#include "otfmill/cut.hpp"
#include "otfmill/trace.hpp"
#include "output/staging.hpp"
#include "view/export/export.hpp"
#include "view/report/report.hpp"

namespace otfmill::python {
namespace nb = nanobind;

namespace {

Layout layout_named(const std::string& word) {
  if (base::lower_case(word) == "tables") return Layout::tables;
  if (base::lower_case(word) == "fastotf2") return Layout::fastotf2;
  throw UsageError("layout: '" + word + "' is not one of tables, fastotf2");
}

auto run_convert(const Trace& trace, const nb::bytes& encoded, const std::string& format, const std::string& layout,
                 const std::vector<std::string>& tables, bool force, bool raw_text, const std::string& compression,
                 const std::string& encoding, const Reading& reading) {
  const std::string folder = path_of(encoded);
  const nb::gil_scoped_release released;
  const ConvertOptions options{format, layout_named(layout), tables, force, raw_text, compression, encoding};
  const ConvertResult result = convert(trace, folder, options, reading.start());
  warn(result.warnings);
  return std::tuple(result.events, result.rows, result.files, result.bytes);
}

auto run_cut(const Trace& trace, const nb::bytes& encoded, bool force, const Reading& reading) {
  const std::string folder = path_of(encoded);
  const nb::gil_scoped_release released;
  const CutResult result = cut(trace, folder, {force}, reading.start());
  warn(result.warnings);
  return std::pair(result.events, result.locations);
}

std::string run_check(const Trace& trace, const Reading& reading) {
  const nb::gil_scoped_release released;
  return jobs::check_json(trace.path(), jobs::check_whole(trace.internal(), reading.start()));
}

std::string run_report(const Trace& trace, const Reading& reading) {
  const nb::gil_scoped_release released;
  view::Report report = view::make_report(trace.internal(), reading.start());
  warn(base::texts_of(report.warnings));
  return std::move(report.html);
}

auto run_export(const Trace& trace, const nb::bytes& encoded, const std::string& format, std::int64_t min_duration_ns,
                bool counters, bool flows, bool attributes, bool copies, const Reading& reading) {
  const std::string path = path_of(encoded);
  const nb::gil_scoped_release released;
  const view::ExportOptions options{
      view::export_format(path, format), min_duration_ns, counters, flows, attributes, copies};
  output::StagedFile file(path);
  const view::ExportSummary summary = view::export_trace(trace.internal(), options, reading.start(),
                                                         [&](std::string_view bytes) { file.append(bytes); });
  file.commit();
  warn(base::texts_of(summary.notes));
  return std::tuple(summary.slices, summary.samples, summary.flows, summary.bytes);
}

/// As the commands write their results: whole or not at all, and never over a file of an open trace.
void write_result(const nb::bytes& encoded, const std::string& text) {
  output::StagedFile file(path_of(encoded));
  file.append(text);
  file.commit();
}

}  // namespace

std::string path_of(const nb::bytes& encoded) {
  std::string path(encoded.c_str(), encoded.size());
  if (path.find('\0') != std::string::npos) throw UsageError("a path cannot hold a null character");
  return path;
}

void bind_jobs(nb::module_& module) {
  module.def("check", run_check);
  module.def("convert", run_convert);
  module.def("cut", run_cut);
  module.def("report", run_report);
  module.def("export", run_export);
  module.def("write_result", write_result);
}

}  // namespace otfmill::python
