#include "otfmill/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "jobs/archive_writer.hpp"

namespace otfmill {

class Writer::State {
 public:
  State(const std::string& folder, const WriterOptions& options)
      : folder(folder), archive(folder, anchor_for(options), options.force) {}

  struct LocationFile {
    format::ChunkWriter events;
    Ticks last;
  };

  std::string folder;
  jobs::ArchiveWriter archive;
  std::vector<format::Record> records;
  std::map<LocationId, LocationFile> locations;
  std::unordered_map<std::string, StringId> chosen_strings;
  std::unordered_set<std::uint64_t> string_ids;
  std::uint32_t next_string = 0;

 private:
  static format::Anchor anchor_for(const WriterOptions& options) {
    format::Anchor anchor;
    anchor.creator = options.producer;
    return anchor;
  }
};

Writer::Writer(const std::string& folder, const WriterOptions& options)
    : state_(std::make_unique<State>(folder, options)) {}
Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

Writer::State& Writer::state() {
  if (!state_) throw UsageError("the writer has finished");
  return *state_;
}

StringId Writer::string(std::string_view text) {
  State& open = state();
  const auto [entry, added] = open.chosen_strings.try_emplace(std::string(text));
  if (!added) return entry->second;
  while (open.string_ids.contains(open.next_string)) ++open.next_string;
  entry->second = {open.next_string};
  define(definition::String{entry->second, entry->first});
  return entry->second;
}

void Writer::define_record(detail::Record record) {
  if (detail::holds<definition::String>(record) && !state().string_ids.insert(record.fields[0]).second) {
    throw UsageError(fmt::format("{}: the string id {} is taken", state().folder, record.fields[0]));
  }
  state().records.push_back(std::move(record));
}

void Writer::write_record(LocationId location, Ticks time, const detail::Record& record,
                          std::span<const AttributeValue> attributes) {
  State& open = state();
  auto found = open.locations.find(location);
  if (found == open.locations.end())
    found = open.locations.emplace(location, State::LocationFile{open.archive.events_of(location), time}).first;
  State::LocationFile& file = found->second;
  if (time < file.last) {
    throw UsageError(fmt::format("{}: location {} has an event at tick {} after one at {}", open.folder, location.value,
                                 time.value, file.last.value));
  }
  file.events.write(time, record, attributes);
  file.last = time;
}

void Writer::finish() {
  State& open = state();
  if (std::none_of(open.records.begin(), open.records.end(), detail::holds<definition::ClockProperties>)) {
    throw UsageError(open.folder + ": the clock's properties are not defined");
  }
  std::unordered_set<std::uint64_t> defined;
  for (const format::Record& record : open.records) {
    if (detail::holds<definition::Location>(record)) defined.insert(record.fields[0]);
  }
  for (const auto& [id, file] : open.locations) {
    if (!defined.contains(id.value))
      throw UsageError(fmt::format("{}: location {} has events but no definition", open.folder, id.value));
  }
  const std::unique_ptr<State> ending = std::move(state_);
  for (auto& [id, file] : open.locations) file.events.finish();
  open.archive.finish(open.records, [&](LocationId id) {
    const auto found = open.locations.find(id);
    return found == open.locations.end() ? std::nullopt : std::optional(found->second.events.records());
  });
}

}  // namespace otfmill
