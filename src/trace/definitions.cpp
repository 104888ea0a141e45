#include "trace/definitions.hpp"

#include <fmt/format.h>

#include "format/decode.hpp"

namespace otfmill::trace {
namespace {

std::size_t index_of_type(const format::RecordType& type) { return &type - format::record_types().data(); }

std::string_view text_of_string(const format::Record& record) { return {record.text.data(), record.text.size() - 1}; }

}  // namespace

format::DefinitionFileSummary Definitions::read(format::Bytes file, std::uint64_t chunk_bytes, format::Section section,
                                                const Visit& check) {
  const bool marker = section == format::Section::marker;
  const format::Bytes& bytes = (marker ? marker_file_ : definition_file_) = std::move(file);
  format::Record record;
  constexpr std::size_t strings_at_once = 32;
  std::array<std::string, strings_at_once> texts;
  std::vector<std::uint64_t> ids;
  const auto code_strings = [&] {
    const std::vector<std::uint32_t> codes = texts_->codes_of(std::span(texts).first(ids.size()));
    for (std::size_t i = 0; i < ids.size(); ++i) code_by_string_.set(ids[i], codes[i]);
    ids.clear();
  };
  auto summary = format::decode_definition_file(bytes, chunk_bytes, section, record, [&](format::RecordPlace place) {
    check(record);
    add(record, {place.offset, place.big_endian, marker, false});
    if (!detail::holds<definition::String>(record)) return;
    texts[ids.size()] = text_of_string(record);
    ids.push_back(record.fields[0]);
    if (ids.size() == strings_at_once) code_strings();
  });
  code_strings();
  return summary;
}

void Definitions::add(const format::Record& record, Entry entry) {
  const auto index = static_cast<std::uint32_t>(entries_.size());
  const format::RecordType& type = format::type_of(record);
  entries_.push_back(entry);
  by_type_[index_of_type(type)].push_back(index);

  bool resolved = true;
  format::each_reference(type, record, [&](IdSpace space, std::uint64_t id) { resolved &= resolves(space, id); });
  if (!resolved) unresolved_when_read_.push_back(index);

  const format::FieldType& self = type.fields.front();
  if (self.meaning != format::Meaning::self) return;
  const std::uint64_t id = record.fields[0];
  base::IdIndex<>& by_id = by_id_[static_cast<std::size_t>(self.space)];
  if (by_id.contains(id)) {
    entries_[by_id[id]].replaced = true;
    ++duplicate_ids_;
  }
  by_id.set(id, index);
}

void Definitions::decode(Entry entry, format::Record& record) const {
  format::ByteReader reader(entry.marker ? marker_file_ : definition_file_, entry.offset, entry.big_endian);
  const format::Section section = entry.marker ? format::Section::marker : format::Section::definition;
  const format::RecordType& type = *format::find_record_type(section, reader.byte());
  format::decode_record(type, reader, record);
}

std::uint64_t Definitions::undefined_ids() const {
  std::uint64_t count = 0;
  format::Record record;
  for (const std::uint32_t index : unresolved_when_read_) {
    decode(entries_[index], record);
    format::each_reference(format::type_of(record), record,
                           [&](IdSpace space, std::uint64_t id) { count += resolves(space, id) ? 0 : 1; });
  }
  return count;
}

std::optional<format::Record> Definitions::find(IdSpace space, std::uint64_t id) const {
  std::optional<format::Record> record;
  const std::uint32_t index = by_id_[static_cast<std::size_t>(space)][id];
  if (index != base::IdIndex<>::absent) decode(entries_[index], record.emplace());
  return record;
}

void Definitions::each(const Visit& visit) const {
  format::Record record;
  for (const Entry entry : entries_) {
    decode(entry, record);
    visit(record);
  }
}

void Definitions::each(const format::RecordType& type,
                       const std::function<void(const format::Record&, bool)>& visit) const {
  format::Record record;
  for (const std::uint32_t index : by_type_[index_of_type(type)]) {
    decode(entries_[index], record);
    visit(record, entries_[index].replaced);
  }
}

std::string Definitions::name(IdSpace space, std::uint64_t id) const {
  const auto record = find(space, id);
  if (!record) return id == format::undefined_id(space) ? "" : placeholder_name(space, id);
  if (space == IdSpace::string) return std::string(text_of_string(*record));
  for (const format::FieldType& field : format::type_of(*record).fields) {
    if (field.name == "name") return name(IdSpace::string, record->fields[field.index]);
  }
  return "";
}

std::string placeholder_name(IdSpace space, std::uint64_t id) {
  std::string_view noun = "metric";  // Defined by classes and instances alike.
  for (const format::RecordType& type : format::record_types()) {
    const bool defines =
        !type.fields.empty() && type.fields[0].meaning == format::Meaning::self && type.fields[0].space == space;
    if (defines && space != IdSpace::metric) {
      noun = type.name;
      break;
    }
  }
  return fmt::format("<undefined {} {}>", noun, id);
}

}  // namespace otfmill::trace
