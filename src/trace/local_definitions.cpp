#include "trace/local_definitions.hpp"

#include <algorithm>

#include "format/definition_file.hpp"

namespace otfmill::trace {

std::uint64_t LocalDefinitions::Mapping::apply_sparse(std::uint64_t local) const {
  const auto found =
      std::partition_point(sparse.begin(), sparse.end(), [&](const IdMapping& entry) { return entry.local < local; });
  return found != sparse.end() && found->local == local ? found->global : local;
}

bool LocalDefinitions::read(const Location& location, Findings& findings,
                            const std::function<void(const format::Record&)>& on_record) {
  const std::string path = archive_->paths().definitions(location.id);
  const format::Bytes bytes = archive_->storage().read(path);
  format::Record record;
  record.items.reserve(std::min<std::size_t>(bytes.size() / 2, 4096));
  const std::uint64_t chunk_bytes = archive_->anchor().definition_chunk_bytes;
  const auto summary = format::decode_definition_file(
      bytes, chunk_bytes, format::Section::local_definition, record, [&](auto /*place*/) {
        if (detail::holds<definition::MappingTable>(record) && !add_mapping(record))
          findings.add(Anomaly::duplicate_id, location.id);
        if (detail::holds<definition::ClockOffset>(record) &&
            !correction_.add(detail::unpack<definition::ClockOffset>(record))) {
          findings.add(Anomaly::misplaced_clock_offset, location.id);
        }
        if (on_record) on_record(record);
      });
  findings.add(Anomaly::unknown_record, location.id, {}, summary.unknown_records);
  if (!summary.fault) return true;
  report_damage({path, *summary.fault, loss_without_local_definitions}, tolerates_damage_, findings);
  findings.survivors[location.id] = 0;
  return false;
}

bool LocalDefinitions::add_mapping(const format::Record& table) {
  const std::uint64_t space = table.fields[0];
  if (space >= mappings_.size()) return true;  // Of a later version.
  if (mappings_[space]) return false;
  Mapping& mapping = mappings_[space].emplace();
  const std::vector<format::Item>& items = table.items;
  std::size_t in_order = 0;
  while (in_order < items.size() && items[in_order].key == in_order) ++in_order;
  mapping.dense.resize(in_order);
  for (std::size_t i = 0; i < in_order; ++i) mapping.dense[i] = items[i].value.bits;
  for (std::size_t i = in_order; i < items.size(); ++i)
    mapping.sparse.push_back(detail::from_item<IdMapping>(items[i]));
  std::sort(mapping.sparse.begin(), mapping.sparse.end(),
            [](const IdMapping& a, const IdMapping& b) { return a.local < b.local; });
  if (static_cast<IdSpace>(space) == IdSpace::region) index_regions(mapping);
  return true;
}

void LocalDefinitions::index_regions(const Mapping& mapping) {
  const base::IdIndex<>& defined = archive_->regions().defined_by_id();
  // A sparse table leaves most ids as they are, so any global id may occur as a local one.
  const std::size_t size =
      mapping.sparse.empty() ? mapping.dense.size() : defined.dense().size() + mapping.sparse.size();
  region_indices_.resize(std::max<std::size_t>(size, 1));
  for (std::size_t local = 0; local < region_indices_.size(); ++local) {
    region_indices_[local] = defined[static_cast<std::uint32_t>(mapping.apply(local))];
  }
}

void LocalDefinitions::make_global(const format::RecordType& type, format::Record& event) const {
  format::each_reference(type, event, [&](IdSpace space, std::uint64_t& id) { id = global_id(space, id); });
  if (detail::holds<event::BufferFlush>(event)) event.fields[0] = correction_.correct(event.fields[0]).value;
}

void LocalDefinitions::make_global(std::vector<AttributeValue>& attributes) const {
  for (auto& [attribute, value] : attributes) {
    attribute.value = static_cast<std::uint32_t>(global_id(IdSpace::attribute, attribute.value));
    if (const auto space = format::space_of(value.type)) value.bits = global_id(*space, value.bits);
  }
}

LocalFiles survey_local_files(const Archive& archive) {
  LocalFiles found = LocalFiles::absent;
  for (const Location& location : archive.locations()) {
    if (!archive.storage().size_if_present(archive.paths().definitions(location.id))) continue;
    bool changes_events = false;
    Findings ignored;
    const bool sound = LocalDefinitions(archive, true).read(location, ignored, [&](const format::Record& record) {
      changes_events |= record.section == format::Section::local_definition;
    });
    if (changes_events || !sound) return LocalFiles::needed;
    found = LocalFiles::idle;
  }
  return found;
}

}  // namespace otfmill::trace
