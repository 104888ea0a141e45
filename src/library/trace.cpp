#include "otfmill/trace.hpp"

#include "base/threads.hpp"
#include "library/event_sources.hpp"
#include "library/table_source.hpp"
#include "trace/archive.hpp"

namespace otfmill {

std::string_view Event::kind_name() const { return format::type_of(data_->record).name; }

unsigned thread_count(const ReadOptions& options) { return base::thread_count(options.threads); }

Trace::Trace(const std::string& path, OpenOptions options)
    : archive_(std::make_shared<trace::Archive>(path, options)) {}

const std::string& Trace::path() const { return archive_->path(); }

const std::string& Trace::producer() const { return archive_->anchor().creator; }

std::vector<Location> Trace::locations() const {
  const trace::Locations& all = archive_->locations();
  std::vector<Location> locations;
  for (const trace::Location& location : all) {
    locations.push_back({location.id, location.type, all.process_name(location), all.thread_name(location),
                         location.rank, all.host_name(location)});
  }
  return locations;
}

void Trace::each_record(detail::Section section, std::uint8_t code,
                        const std::function<void(const detail::Record&)>& visit) const {
  archive_->definitions().each(*format::find_record_type(section, code),
                               [&](const detail::Record& record, bool /*replaced*/) { visit(record); });
}

std::optional<detail::Record> Trace::find_record(IdSpace space, std::uint64_t id) const {
  return archive_->definitions().find(space, id);
}

std::string Trace::name_in(IdSpace space, std::uint64_t id) const { return archive_->definitions().name(space, id); }

std::vector<MetricMemberId> Trace::members(MetricId metric) const {
  std::vector<MetricMemberId> ids;
  for (const std::uint32_t index : archive_->members().of(metric)) ids.push_back(archive_->members()[index].id);
  return ids;
}

Stream<Event> Trace::events(LocationId location, const Selection& selection) const {
  const trace::Location* found = archive_->locations().find(location);
  if (found == nullptr) throw SelectionError(path() + ": no location has the id " + std::to_string(location.value));
  trace::Filter filter(*archive_, selection);
  const std::uint8_t selected = filter.locations[found->index];
  filter.locations.assign(filter.locations.size(), 0);
  filter.locations[found->index] = selected;
  return library::merged_events(*this, std::move(filter));
}

Stream<Event> Trace::events(const Selection& selection) const {
  return library::merged_events(*this, trace::Filter(*archive_, selection));
}

void Trace::scan(const std::function<void(unsigned, Stream<Event>&)>& visit, const ReadOptions& options) const {
  library::scan_events(*archive_, options, visit);
}

Stream<Table> Trace::table(const std::string& name, const ReadOptions& options) const {
  return library::table_batches(*this, name, options);
}

}  // namespace otfmill
