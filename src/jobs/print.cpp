#include "jobs/print.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/text.hpp"
#include "convert/tables/record_columns.hpp"
#include "scan/event_cursor.hpp"

namespace otfmill::jobs {
namespace {

using format::Meaning;

std::string seconds_text(std::int64_t time_ns) {
  const std::uint64_t size =
      time_ns < 0 ? 0 - static_cast<std::uint64_t>(time_ns) : static_cast<std::uint64_t>(time_ns);
  return fmt::format("{}{}.{:09}", time_ns < 0 ? "-" : "", size / trace::nanoseconds_per_second,
                     size % trace::nanoseconds_per_second);
}

std::string in_quotes(std::string_view text) {
  std::string escaped = "\"";
  for (const char letter : text) escaped.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
  return base::printable(escaped) + '"';
}

class RecordPrinter {
 public:
  explicit RecordPrinter(const trace::Archive& archive) : archive_(archive) {}

  /// A location's own definitions use its own ids, whose names are not looked up.
  void add_record(const format::Record& record, bool global_ids, std::string& line) {
    global_ids_ = global_ids;
    const format::RecordType& type = format::type_of(record);
    line += type.name;
    for (const format::FieldType& field : type.fields) {
      line.append(" ").append(field.name).append("=");
      if (field.is_list())
        line += list_text(field, record);
      else if (field.meaning == Meaning::value)
        line += value_text(record.items.front().value);
      else if (field.meaning == Meaning::text)
        line += in_quotes(record.text.c_str() + record.fields[field.index]);
      else
        line += scalar_text(field, record.fields[field.index]);
    }
  }

  void add_attributes(std::span<const AttributeValue> attributes, std::string& line) {
    for (const AttributeValue& entry : attributes) {
      line += fmt::format(" +{}={}", in_quotes(archive_.definitions().name(IdSpace::attribute, entry.attribute.value)),
                          value_text(entry.value));
    }
  }

 private:
  std::string id_text(IdSpace space, std::uint64_t id) {
    if (id == format::undefined_id(space)) return "undefined";
    if (!global_ids_) return fmt::format("<{}>", id);
    std::string& text = id_texts_[{space, id}];
    if (!text.empty()) return text;
    const std::string name = archive_.definitions().name(space, id);
    return text = space == IdSpace::string ? in_quotes(name)
                                           : fmt::format("{}<{}>", name.empty() ? "" : in_quotes(name), id);
  }

  std::string value_text(Value value) {
    const auto space = format::space_of(value.type);
    return space ? id_text(*space, value.bits) : conversion::value_text(archive_.definitions(), value);
  }

  std::string scalar_text(const format::FieldType& field, std::uint64_t bits) {
    switch (field.meaning) {
      case Meaning::id: return id_text(field.space, bits);
      case Meaning::enumeration: return field.enumeration->text(bits);
      case Meaning::real: return fmt::format("{}", std::bit_cast<double>(bits));
      case Meaning::time:
        return global_ids_ ? seconds_text(archive_.clock().nanoseconds({bits})) : std::to_string(bits);
      default:
        if (bits == field.undefined() && field.name != "value") return "undefined";
        return field.meaning == Meaning::signed_number ? std::to_string(static_cast<std::int64_t>(bits))
                                                       : std::to_string(bits);
    }
  }

  std::string list_text(const format::FieldType& field, const format::Record& record) {
    std::string text = "[";
    for (std::size_t place = 0; place < record.items.size(); ++place) {
      const format::Item& item = record.items[place];
      if (place > 0) text += ", ";
      if (field.wire == format::Wire::metric_value) {
        const std::uint32_t member = archive_.members().index_of({static_cast<std::uint32_t>(record.fields[0])}, place);
        text += in_quotes(archive_.members().name(member)) + ": " + value_text(item.value);
      } else if (field.wire == format::Wire::io_property) {
        text += format::name_of(detail::from_item<IoParadigmProperty>(item).property) + ": " + value_text(item.value);
      } else if (field.wire == format::Wire::id_mapping) {
        text += fmt::format("{}: {}", item.key, item.value.bits);
      } else {
        text += scalar_text(field, item.value.bits);
      }
    }
    return text + "]";
  }

  const trace::Archive& archive_;
  bool global_ids_ = true;
  std::map<std::pair<IdSpace, std::uint64_t>, std::string> id_texts_;
};

/// For each location, its names and id, padded to one width.
std::vector<std::string> location_labels(const trace::Locations& locations, const trace::Filter& filter) {
  constexpr std::size_t widest_padded = 48;
  std::vector<std::string> labels;
  std::size_t width = 0;
  for (const trace::Location& location : locations) {
    labels.push_back(base::printable(fmt::format("{}/{}<{}>", locations.process_name(location),
                                                 locations.thread_name(location), location.id.value)));
    if (filter.locations[location.index] != 0) width = std::max(width, std::min(labels.back().size(), widest_padded));
  }
  for (std::string& label : labels) label = fmt::format("{:<{}}  ", label, width);
  return labels;
}

}  // namespace

trace::Findings print_definitions(const trace::Archive& archive, const trace::Filter& filter, const TakeLine& take) {
  RecordPrinter printer(archive);
  const auto print = [&](const format::Record& record, std::string line) {
    printer.add_record(record, line.empty(), line);
    take(line + "\n");
  };
  archive.definitions().each([&](const format::Record& record) { print(record, ""); });
  trace::Findings findings = archive.findings();
  for (const scan::EventFile& file :
       scan::find_event_files(archive, scan::only_selected(archive, filter), 1, findings)) {
    if (!file.has_definitions) continue;
    const std::string prefix = fmt::format("in location {}: ", file.location->id.value);
    trace::LocalDefinitions(archive).read(*file.location, findings,
                                          [&](const format::Record& record) { print(record, prefix); });
  }
  return findings;
}

trace::Findings print_events(const trace::Archive& archive, const trace::Filter& filter, const TakeLine& take) {
  RecordPrinter printer(archive);
  const std::vector<std::string> labels = location_labels(archive.locations(), filter);
  scan::MergedCursor cursor(archive, filter);
  std::string line;
  while (const scan::EventData* event = cursor.next()) {
    line = fmt::format("{:>14}  ", seconds_text(event->time_ns));
    line += labels[archive.locations().find(event->location)->index];
    printer.add_record(event->record, true, line);
    printer.add_attributes(event->attributes, line);
    take(line += '\n');
  }
  return cursor.findings();
}

}  // namespace otfmill::jobs
