#include "convert/tables/message_tables.hpp"

#include <algorithm>
#include <array>

#include "match/active_messages.hpp"
#include "match/mpi_traffic.hpp"

namespace otfmill::conversion {
namespace {

/// Wrong clocks can put the two times in either order.
bool under_way_in(trace::Window window, std::int64_t one, std::int64_t other) {
  return window.overlaps(std::min(one, other), std::max(one, other));
}

bool keeps_moment(const trace::Filter& filter, std::uint32_t location, std::int64_t time) {
  return filter.locations[location] != 0 && filter.window.contains(time);
}

/// A field of something that may be absent.
template <class Whole, class Field>
std::optional<Field> field_of(const std::optional<Whole>& whole, Field Whole::*field) {
  return whole ? std::optional(*whole.*field) : std::nullopt;
}

table::SchemaPtr messages_schema() {
  using enum ColumnType;
  return table::make_schema(
      "messages", "One row for each MPI send that has a matching receive.",
      {table::column("sender", int64, "The sender's rank in MPI_COMM_WORLD.").or_null(),
       table::column("receiver", int64, "The receiver's rank in MPI_COMM_WORLD.").or_null(),
       table::column("send_location", uint64, "The location that sent it."),
       table::column("send_event", uint64, "The position there of the MpiSend or MpiIsend."),
       table::column("receive_location", uint64, "The location that completed the receive."),
       table::column("receive_event", uint64, "The position there of the MpiRecv or MpiIrecv."),
       table::column("communicator", uint32, "The communicator's id."), table::column("tag", uint32, "The tag."),
       table::column("bytes", uint64, "The length, as the send recorded it."),
       table::column("send_ns", int64, "The time of the send's event."),
       table::column("receive_ns", int64, "The time of the receive's event."),
       table::column("send_call", int64, "The `event` of the call that the send's event is in.").or_null(),
       table::column("receive_call", int64, "The same for the receive's event.").or_null()});
}

void add_messages(const trace::Archive& archive, const trace::Filter& filter, const match::MpiTraffic& traffic,
                  table::Batch& batch) {
  const auto call_of = [&](std::uint32_t call) {
    return table::only_if(traffic.calls[call].event != 0, traffic.calls[call].event);
  };
  for (const match::MessageEnd& send : traffic.sends) {
    if (send.partner == match::no_index) continue;
    const match::MessageEnd& receive = traffic.receives[send.partner];
    if (!under_way_in(filter.window, send.time_ns, receive.time_ns) || !match::keeps_either_end(filter, traffic, send))
      continue;
    const trace::Location& sender = archive.locations()[send.location];
    const trace::Location& receiver = archive.locations()[receive.location];
    batch.add_row(sender.rank, receiver.rank, sender.id.value, send.event, receiver.id.value, receive.event,
                  send.communicator.value, send.tag, send.bytes, send.time_ns, receive.time_ns,
                  call_of(send.posting_call), call_of(receive.completing_call));
  }
}

table::SchemaPtr active_messages_schema() {
  using enum ColumnType;
  return table::make_schema(
      "active_messages", "One row for each run of a handler, and one for each message that was never handled.",
      {table::column("id", int64, "The message's id. The rows of a broadcast share one."),
       table::column("parent", int64, "The id of the message in whose handler this one was issued.").or_null(),
       table::column("handler", text, "The handler's name.").or_null(),
       table::column("origin", int64, "The rank that issued it; null if the issue is not in the trace.").or_null(),
       table::column("destination", int64, "The rank that handled it, or else the one that was meant to.").or_null(),
       table::column("bytes", uint64, "Its size, as the runtime counts it.").or_null(),
       table::column("sent_ns", int64, "When it was issued.").or_null(),
       table::column("start_ns", int64, "When its handler began; null if it was never handled.").or_null(),
       table::column("end_ns", int64, "When its handler ended.").or_null(),
       table::column("hops", int64, "How many forwards of this id were recorded."),
       table::column("origin_location", uint64, "The location that issued it.").or_null(),
       table::column("handler_location", uint64, "The location that ran its handler.").or_null()});
}

void add_active_messages(const trace::Archive& archive, const trace::Filter& filter,
                         const match::ActiveTraffic& traffic, table::Batch& batch) {
  const trace::Locations& locations = archive.locations();
  const auto location_of = [&](const auto& end) {
    return end ? std::optional(locations[end->location].id.value) : std::nullopt;
  };
  for (const match::ActiveMessage& message : traffic.messages) {
    const auto& [issue, run, hops] = message;
    const std::int64_t first = issue ? issue->time_ns : run->start_ns;
    const std::int64_t last = run ? run->end_ns.value_or(run->start_ns) : first;
    if (!under_way_in(filter.window, first, last) || !match::keeps_either_end(filter, message)) continue;
    std::optional<std::string_view> handler;
    if (const auto region = message.handler()) handler = archive.regions().name(*region);
    batch.add_row(message.id(), issue && issue->parent != 0 ? std::optional(issue->parent) : std::nullopt, handler,
                  issue ? locations[issue->location].rank : std::nullopt, message.destination(locations),
                  field_of(issue, &match::MessageIssue::bytes), field_of(issue, &match::MessageIssue::time_ns),
                  field_of(run, &match::HandlerRun::start_ns), run ? run->end_ns : std::nullopt, hops,
                  location_of(issue), location_of(run));
  }
}

table::SchemaPtr hops_schema() {
  using enum ColumnType;
  return table::make_schema(
      "hops", "One row for each time that an active message was forwarded.",
      {table::column("id", int64, "The message's id."), table::column("location", uint64, "Who forwarded it."),
       table::column("rank", int64, "That location's rank.").or_null(),
       table::column("next", int64, "The rank that it was passed on to.").or_null(),
       table::column("time_ns", int64, "When it was forwarded.")});
}

void add_hops(const trace::Archive& archive, const trace::Filter& filter, const match::ActiveTraffic& traffic,
              table::Batch& batch) {
  for (const match::Hop& hop : traffic.hops) {
    const trace::Location& location = archive.locations()[hop.location];
    if (keeps_moment(filter, hop.location, hop.time_ns))
      batch.add_row(hop.id, location.id.value, location.rank, hop.next, hop.time_ns);
  }
}

table::SchemaPtr flushes_schema() {
  using enum ColumnType;
  return table::make_schema(
      "flushes", "One row for each buffer of active messages that was sent off.",
      {table::column("location", uint64, "Who flushed it."),
       table::column("rank", int64, "That location's rank.").or_null(),
       table::column("destination", int64, "The rank that the buffer went to.").or_null(),
       table::column("messages", uint64, "How many messages it held.").or_null(),
       table::column("bytes", uint64, "Its size."), table::column("time_ns", int64, "When it was flushed.")});
}

void add_flushes(const trace::Archive& archive, const trace::Filter& filter, const match::ActiveTraffic& traffic,
                 table::Batch& batch) {
  for (const match::Flush& flush : traffic.flushes) {
    const trace::Location& location = archive.locations()[flush.location];
    if (keeps_moment(filter, flush.location, flush.time_ns))
      batch.add_row(location.id.value, location.rank, flush.destination, flush.messages, flush.bytes, flush.time_ns);
  }
}

table::SchemaPtr barriers_schema() {
  using enum ColumnType;
  return table::make_schema(
      "barriers", "One row for each rank's time in a barrier of an active-message runtime, with the runtime's counts.",
      {table::column("location", uint64, "Who was in the barrier."),
       table::column("rank", int64, "That location's rank.").or_null(),
       table::column("start_ns", int64, "When it began."), table::column("end_ns", int64, "When it ended.").or_null(),
       table::column("sent_at_start", uint64, "The messages that the rank had sent when it began.").or_null(),
       table::column("handled_at_start", uint64, "Those that it had handled.").or_null(),
       table::column("pending_bytes_at_start", uint64, "The bytes that waited in its buffers.").or_null(),
       table::column("sent", uint64, "The messages that the rank had sent when it ended.").or_null(),
       table::column("handled", uint64, "Those that it had handled.").or_null(),
       table::column("pending_bytes", uint64, "The bytes that waited in its buffers.").or_null()});
}

void add_barriers(const trace::Archive& archive, const trace::Filter& filter, const match::ActiveTraffic& traffic,
                  table::Batch& batch) {
  for (const auto& [index, start, end, at_start, at_end] : traffic.barriers) {
    if (filter.locations[index] == 0 || !filter.window.overlaps(start, end.value_or(INT64_MAX))) continue;
    const trace::Location& location = archive.locations()[index];
    batch.add_row(location.id.value, location.rank, start, end, at_start.sent, at_start.handled, at_start.pending_bytes,
                  at_end.sent, at_end.handled, at_end.pending_bytes);
  }
}

template <class Matcher, auto AddRows>
FillRows start_matching(scan::Scanner& scanner) {
  return [&scanner, &matcher = scanner.shared<Matcher>()](table::Batch& rows, base::Notes& notes) {
    AddRows(scanner.archive(), scanner.filter(), matcher.traffic(), rows);
    base::append(notes, matcher.traffic().oddities);
  };
}

}  // namespace

std::span<const MatchedTable> matched_tables() {
  static constexpr std::array<MatchedTable, 5> all = {{
      {"messages", messages_schema, start_matching<match::MpiMatcher, add_messages>},
      {"active_messages", active_messages_schema, start_matching<match::ActiveMatcher, add_active_messages>},
      {"hops", hops_schema, start_matching<match::ActiveMatcher, add_hops>},
      {"flushes", flushes_schema, start_matching<match::ActiveMatcher, add_flushes>},
      {"barriers", barriers_schema, start_matching<match::ActiveMatcher, add_barriers>},
  }};
  return all;
}

}  // namespace otfmill::conversion
