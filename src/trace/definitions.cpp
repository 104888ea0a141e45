#include "trace/definitions.hpp"

#include <fmt/core.h>

namespace otfmill::trace {
namespace {

const format::FieldType* self_field(const format::Record& record) {
  const format::FieldType& first = format::type_of(record).fields.front();
  return first.meaning == format::Meaning::self ? &first : nullptr;
}

}  // namespace

bool Definitions::add(const format::Record& record) {
  records_.push_back(record);
  const format::FieldType* self = self_field(record);
  if (self == nullptr) return true;
  base::IdIndex<>& index = by_id_[static_cast<std::size_t>(self->space)];
  const bool fresh = !index.contains(record.fields[0]);
  index.set(record.fields[0], static_cast<std::uint32_t>(records_.size() - 1));
  return fresh;
}

bool Definitions::is_replaced(const format::Record& record) const {
  const format::FieldType* self = self_field(record);
  return self != nullptr && find(self->space, record.fields[0]) != &record;
}

std::string Definitions::name(IdSpace space, std::uint64_t id) const {
  const format::Record* record = find(space, id);
  if (record == nullptr) return id == format::undefined_id(space) ? "" : placeholder_name(space, id);
  if (space == IdSpace::string) return record->text.substr(0, record->text.size() - 1);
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
