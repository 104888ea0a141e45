#include "trace/archive.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "format/limits.hpp"
#include "otfmill/error.hpp"
#include "trace/earlier_damage.hpp"

namespace otfmill::trace {

Archive::Archive(ArchiveHead head, OpenOptions options)
    : path_(head.anchor_path),
      paths_(head.paths()),
      storage_(head.storage),
      salvage_(options.salvage),
      anchor_(format::decode_anchor(head.anchor, path_)),
      definitions_(read_definitions(head)),
      clock_(read_clock()),
      locations_(definitions_),
      regions_(definitions_, path_),
      members_(definitions_, path_),
      communicators_(definitions_, locations_),
      calling_contexts_(definitions_, regions_) {
  check_definitions();
  findings_.sound_until = read_earlier_damage(anchor_, locations_);
}

Definitions Archive::read_definitions(ArchiveHead& head) {
  Definitions definitions;
  const auto read = [&](const std::string& path, format::Bytes& bytes, format::Section section) {
    const auto check_limits = [&](const format::Record& record) {
      if (record.text.size() > format::limits::max_string_bytes + 1) {
        throw LimitError(
            fmt::format("{}: a string is longer than the limit of {} bytes", path, format::limits::max_string_bytes));
      }
      if (definitions.size() == format::limits::max_definitions) {
        throw LimitError(
            fmt::format("{}: more definitions than the limit of {}", path, format::limits::max_definitions));
      }
    };
    const auto summary = definitions.read(std::move(bytes), anchor_.definition_chunk_bytes, section, check_limits);
    findings_.add(Anomaly::unknown_record, {}, {}, summary.unknown_records);
    if (summary.fault) report_damage({path, *summary.fault, "the records from there on"}, salvage_, findings_);
    return summary;
  };
  if (!head.definitions) {
    report_damage(missing_file(paths_.definitions(), "all definitions"), salvage_, findings_);
  } else {
    const auto summary = read(paths_.definitions(), *head.definitions, format::Section::definition);
    if (!summary.fault && summary.records != anchor_.definition_count) findings_.add(Anomaly::wrong_definition_count);
  }
  if (head.markers) read(paths_.markers(), *head.markers, format::Section::marker);
  return definitions;
}

Clock Archive::read_clock() {
  const auto clocks = definitions_.all<definition::ClockProperties>();
  if (!clocks.empty() && clocks.back().timer_resolution != 0)
    return {clocks.back().timer_resolution, {clocks.back().global_offset}, clocks.back().trace_length};
  findings_.add(Anomaly::no_clock);
  return {.origin = {clocks.empty() ? 0 : clocks.back().global_offset}};
}

void Archive::check_definitions() {
  if (findings_.damage.empty() && anchor_.location_count != locations_.size())
    findings_.add(Anomaly::wrong_definition_count);
  findings_.add(Anomaly::duplicate_id, {}, {}, definitions_.duplicate_ids());
  findings_.add(Anomaly::undefined_id, {}, {}, definitions_.undefined_ids());
}

void Archive::require_sound_definitions(const Findings& findings) const {
  for (const Damage& damage : findings_.damage) {
    const bool needed =
        findings.count(Anomaly::undefined_id) + findings.count(Anomaly::no_clock) > 0 || locations_.size() == 0;
    if (damage.path == paths_.definitions() && needed) {
      throw DamageError(damage.message() + "; nothing can be salvaged, because the events need the lost definitions");
    }
  }
}

}  // namespace otfmill::trace
