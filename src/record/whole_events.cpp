#include "record/whole_events.hpp"

#include "format/decode.hpp"

namespace otfmill::record {
namespace {

bool defines_all(const Journal& journal, const format::RecordType& type, const detail::Record& record,
                 const std::vector<AttributeValue>& attributes) {
  bool all = true;
  const auto check = [&](IdSpace space, std::uint64_t id) {
    all = all && (id == format::undefined_id(space) || journal.defines(space, id));
  };
  format::each_reference(type, record, check);
  for (const auto& [attribute, value] : attributes) {
    check(IdSpace::attribute, attribute.value);
    if (const auto space = format::space_of(value.type)) check(*space, value.bits);
  }
  return all;
}

template <class Event>
void note_context(const detail::Record& record, LastContext::Event kind, LastContext& last) {
  if (detail::holds<Event>(record)) last = {detail::unpack<Event>(record).calling_context, kind};
}

}  // namespace

WholeEvents::WholeEvents(format::ByteSpan chunk, const Journal& journal, std::uint64_t ticks_before)
    : end(format::chunk_header_bytes), last_ticks(ticks_before) {
  if (chunk.size() <= end) return;
  format::ByteReader reader(chunk, end, false);
  detail::Record record;
  std::vector<AttributeValue> attributes;
  std::uint64_t ticks = ticks_before;
  try {
    while (reader.remaining() > 0) {
      const std::uint8_t code = reader.byte();
      if (code == format::code::timestamp) {
        ticks = reader.fixed(sizeof ticks);
        continue;
      }
      if (code == format::code::attribute_list) {
        format::decode_attribute_list(reader, attributes);
        continue;
      }
      const format::RecordType* const type = format::find_record_type(detail::Section::event, code);
      if (type == nullptr || ticks < last_ticks) return;
      format::decode_record(*type, reader, record);
      lacks_definition = !defines_all(journal, *type, record, attributes);
      if (lacks_definition) return;
      attributes.clear();
      follow_calls(record);
      end = reader.offset();
      last_ticks = ticks;
      ++count;
    }
  } catch (const format::Malformed&) {  // NOLINT(bugprone-empty-catch): `end` says where the damage begins.
  }
}

void WholeEvents::follow_calls(const detail::Record& record) {
  if (detail::holds<event::Enter>(record)) open_regions.push_back(detail::unpack<event::Enter>(record).region);
  if (detail::holds<event::Leave>(record) && !open_regions.empty()) open_regions.pop_back();
  note_context<event::CallingContextEnter>(record, LastContext::Event::enter, last_context);
  note_context<event::CallingContextLeave>(record, LastContext::Event::leave, last_context);
  note_context<event::CallingContextSample>(record, LastContext::Event::sample, last_context);
}

}  // namespace otfmill::record
