#include "convert/tables/message_tables.hpp"

#include <algorithm>
#include <array>

#include "match/active_messages.hpp"
#include "match/matcher.hpp"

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
std::optional<Field> field_of(const Whole* whole, Field Whole::*field) {
  return table::only_if(whole != nullptr, whole != nullptr ? whole->*field : Field{});
}

std::optional<std::uint64_t> if_given(std::uint64_t number) {
  return table::only_if(number != match::not_given, number);
}

/// Collects the rows of one part into batches.
class Part {
 public:
  Part(const table::SchemaPtr& schema, const RowSink& sink, std::size_t number = 0, unsigned thread = 0)
      : rows_(schema), sink_(sink), number_(number), thread_(thread) {}

  template <class... Values>
  void add_row(const Values&... values) {
    rows_.add_row(values...);
    if (rows_.rows() == table::batch_rows) flush();
  }
  void flush() {
    if (rows_.rows() > 0) sink_.take(rows_, number_, thread_);
    rows_.clear();
  }

 private:
  table::Batch rows_;
  const RowSink& sink_;
  std::size_t number_;
  unsigned thread_;
};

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

void add_message(const scan::Scanner& scanner, const match::Operation& send, const match::Operation& receive,
                 Part& part) {
  if (!under_way_in(scanner.filter().window, send.time, receive.time) ||
      !match::keeps_either_end(scanner.filter(), send, &receive))
    return;
  const trace::Location& sender = scanner.archive().locations()[send.posting.location];
  const trace::Location& receiver = scanner.archive().locations()[receive.completing.location];
  part.add_row(sender.rank, receiver.rank, sender.id.value, send.event, receiver.id.value, receive.event,
               send.communicator, send.tag, send.bytes, send.time, receive.time,
               table::only_if(send.call_event != 0, send.call_event),
               table::only_if(receive.call_event != 0, receive.call_event));
}

FillRows start_messages(scan::Scanner& scanner) {
  return [&scanner, &matcher = scanner.shared<match::Matcher>().want({.messages = true})](
             const table::SchemaPtr& schema, const RowSink& sink) {
    std::vector<match::Oddities> found(matcher.lanes());
    const auto fill = [&](std::size_t lane, unsigned thread) {
      Part part(schema, sink, lane, thread);
      const auto visit = [&](const match::Operation* send, const match::Operation* receive) {
        if (send != nullptr && receive != nullptr && !match::is_probe(receive))
          add_message(scanner, *send, *receive, part);
      };
      matcher.each_message(lane, visit, found[lane]);
      part.flush();
    };
    if (sink.is_parallel) scanner.in_parallel(matcher.lanes(), matcher.message_bytes(), fill);
    for (std::size_t lane = 0; !sink.is_parallel && lane < matcher.lanes(); ++lane) fill(lane, 0);
    match::Oddities all = matcher.oddities;
    for (const match::Oddities& more : found) all += more;
    return all.notes(scanner.crew());
  };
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

match::Oddities add_active_messages(const scan::Scanner& scanner, const match::ActiveMatcher& matcher, Part& part) {
  const trace::Locations& locations = scanner.archive().locations();
  const auto location_of = [&](const auto* end) {
    return table::only_if(end != nullptr, end != nullptr ? locations[end->location].id.value : 0);
  };
  return matcher.each_message([&](const match::ActiveMessage& message) {
    const auto [issue, run, hops] = message;
    const std::int64_t first = issue != nullptr ? issue->time_ns : run->start_ns;
    const std::optional<std::int64_t> end = run != nullptr ? run->end_ns() : std::nullopt;
    const std::int64_t last = end.value_or(run != nullptr ? run->start_ns : first);
    if (!under_way_in(scanner.filter().window, first, last) || !match::keeps_either_end(scanner, message)) return;
    std::optional<std::string_view> handler;
    if (const auto region = message.handler(scanner.archive().regions()))
      handler = scanner.archive().regions().name(*region);
    const std::uint64_t parent = issue != nullptr ? issue->parent : 0;
    part.add_row(message.id(), table::only_if(parent != 0, parent), handler,
                 issue != nullptr ? locations[issue->location].rank : std::nullopt, message.destination(locations),
                 field_of(issue, &match::MessageIssue::bytes), field_of(issue, &match::MessageIssue::time_ns),
                 field_of(run, &match::HandlerRun::start_ns), end, hops, location_of(issue), location_of(run));
  });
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

match::Oddities add_hops(const scan::Scanner& scanner, const match::ActiveMatcher& matcher, Part& part) {
  matcher.hops.all().each([&](const match::Hop& hop) {
    const trace::Location& location = scanner.archive().locations()[hop.location];
    if (keeps_moment(scanner.filter(), location.index, hop.time_ns))
      part.add_row(hop.id, location.id.value, location.rank, if_given(hop.next), hop.time_ns);
  });
  return {};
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

match::Oddities add_flushes(const scan::Scanner& scanner, const match::ActiveMatcher& matcher, Part& part) {
  matcher.flushes.all().each([&](const match::Flush& flush) {
    const trace::Location& location = scanner.archive().locations()[flush.location];
    if (keeps_moment(scanner.filter(), location.index, flush.time_ns))
      part.add_row(location.id.value, location.rank, if_given(flush.destination), if_given(flush.messages), flush.bytes,
                   flush.time_ns);
  });
  return {};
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

match::Oddities add_barriers(const scan::Scanner& scanner, const match::ActiveMatcher& matcher, Part& part) {
  matcher.barriers.all().each([&](const match::RuntimeBarrier& barrier) {
    const auto& [index, event, start, duration, at_start, at_end] = barrier;
    const auto end = table::only_if(duration != match::not_given, static_cast<std::int64_t>(start + duration));
    if (scanner.filter().locations[index] == 0 || !scanner.filter().window.overlaps(start, end.value_or(INT64_MAX)))
      return;
    const trace::Location& location = scanner.archive().locations()[index];
    part.add_row(location.id.value, location.rank, start, end, if_given(at_start[0]), if_given(at_start[1]),
                 if_given(at_start[2]), if_given(at_end[0]), if_given(at_end[1]), if_given(at_end[2]));
  });
  return {};
}

template <auto AddRows>
FillRows start_active(scan::Scanner& scanner) {
  return [&scanner, &matcher = scanner.shared<match::ActiveMatcher>()](const table::SchemaPtr& schema,
                                                                       const RowSink& sink) {
    Part part(schema, sink);
    const match::Oddities oddities = AddRows(scanner, matcher, part);
    part.flush();
    return oddities.notes(scanner.crew());
  };
}

}  // namespace

std::span<const MatchedTable> matched_tables() {
  static constexpr std::array<MatchedTable, 5> all = {{
      {"messages", messages_schema, start_messages},
      {"active_messages", active_messages_schema, start_active<add_active_messages>},
      {"hops", hops_schema, start_active<add_hops>},
      {"flushes", flushes_schema, start_active<add_flushes>},
      {"barriers", barriers_schema, start_active<add_barriers>},
  }};
  return all;
}

}  // namespace otfmill::conversion
