#include "match/active_messages.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "format/active_message_encoding.hpp"
#include "match/oddities.hpp"

namespace otfmill::match {

namespace encoding = format::active_message;

/// The ids that have one name. An archive that was merged from several may have more than one.
template <class AnyId>
struct NamedIds {
  std::vector<AnyId> ids;

  [[nodiscard]] bool has(AnyId id) const { return std::find(ids.begin(), ids.end(), id) != ids.end(); }
};

class EncodingIds {
  const trace::Definitions& definitions_;

  template <class Typed, class AnyId>
  [[nodiscard]] NamedIds<AnyId> named(std::string_view name, AnyId Typed::*id) const {
    NamedIds<AnyId> found;
    for (const Typed& defined : definitions_.all<Typed>()) {
      if (definitions_.text(defined.name) == name) found.ids.push_back(defined.*id);
    }
    return found;
  }
  [[nodiscard]] NamedIds<ParameterId> parameter(std::string_view name) const {
    return named(name, &definition::Parameter::parameter);
  }
  [[nodiscard]] NamedIds<AttributeId> attribute(std::string_view name) const {
    return named(name, &definition::Attribute::attribute);
  }

 public:
  explicit EncodingIds(const trace::Definitions& definitions) : definitions_(definitions) {}

  NamedIds<ParameterId> issued = parameter(encoding::parameter::issued);
  NamedIds<ParameterId> forwarded = parameter(encoding::parameter::forwarded);
  NamedIds<ParameterId> flushed = parameter(encoding::parameter::flushed);
  NamedIds<AttributeId> id = attribute(encoding::attribute::id);
  NamedIds<AttributeId> handler = attribute(encoding::attribute::handler);
  NamedIds<AttributeId> bytes = attribute(encoding::attribute::bytes);
  NamedIds<AttributeId> destination = attribute(encoding::attribute::destination);
  NamedIds<AttributeId> parent = attribute(encoding::attribute::parent);
  NamedIds<AttributeId> next = attribute(encoding::attribute::next);
  NamedIds<AttributeId> messages = attribute(encoding::attribute::messages);
  NamedIds<AttributeId> sent = attribute(encoding::attribute::sent);
  NamedIds<AttributeId> handled = attribute(encoding::attribute::handled);
  NamedIds<AttributeId> pending_bytes = attribute(encoding::attribute::pending_bytes);
};

namespace {

/// The attributes of one event.
class AttributeList {
 public:
  AttributeList(const scan::Piece& piece, std::uint32_t event) {
    const auto before = [&](const scan::EventAttribute& attribute) { return attribute.event < event; };
    const auto after = [&](const scan::EventAttribute& attribute) { return attribute.event > event; };
    const auto begin = std::partition_point(piece.attributes.begin(), piece.attributes.end(), before);
    entries_ = {begin, std::find_if(begin, piece.attributes.end(), after)};
  }

  template <class Number = std::uint64_t>
  [[nodiscard]] std::optional<Number> find(const NamedIds<AttributeId>& name) const {
    for (const scan::EventAttribute& attribute : entries_) {
      if (name.has(attribute.entry.attribute)) return static_cast<Number>(attribute.entry.value.bits);
    }
    return std::nullopt;
  }

 private:
  std::span<const scan::EventAttribute> entries_;
};

class ActiveReader {
 public:
  ActiveReader(const trace::Regions& regions, const EncodingIds& ids) : regions_(regions), ids_(ids) {}

  void read(const scan::Piece& piece, ActiveRecords& found) const {
    for (const scan::OtherEvent& other : piece.others.in_order) {
      if (other.kind == EventKind::parameter_unsigned_int) add_parameter(piece, other, found);
    }
    std::size_t next_attribute = 0;
    const auto begin_calls_before = [&](std::uint64_t position) {
      for (; next_attribute < piece.attributes.size(); ++next_attribute) {
        if (piece.first_event + piece.attributes[next_attribute].event >= position) return;
        begin_call(piece, piece.attributes[next_attribute], found);
      }
    };
    for (std::size_t row = 0; row < piece.calls.finished(); ++row) {
      begin_calls_before(std::max(piece.calls.end_event[row], piece.calls.event[row] + 1));
      if (const auto call = found.open.extract(piece.calls.event[row])) end_call(piece, row, call.mapped(), found);
    }
    begin_calls_before(UINT64_MAX);
  }

 private:
  void add_parameter(const scan::Piece& piece, const scan::OtherEvent& other, ActiveRecords& found) const {
    const auto record = piece.others.as<event::ParameterUnsignedInt>(other);
    const AttributeList attributes(piece, other.event);
    const std::int64_t time = piece.times[other.event];
    const std::uint32_t location = piece.location->index;
    if (ids_.issued.has(record.parameter)) {
      const auto handler = attributes.find<std::uint32_t>(ids_.handler);
      found.issues.push_back({.id = record.value,
                              .parent = attributes.find(ids_.parent).value_or(0),
                              .bytes = attributes.find(ids_.bytes).value_or(0),
                              .time_ns = time,
                              .location = location,
                              .handler = handler ? std::optional(regions_.index_of({*handler})) : std::nullopt,
                              .destination = attributes.find<std::uint32_t>(ids_.destination)});
    } else if (ids_.forwarded.has(record.parameter)) {
      found.hops.push_back({record.value, time, location, attributes.find<std::uint32_t>(ids_.next)});
    } else if (ids_.flushed.has(record.parameter)) {
      found.flushes.push_back({time, record.value, attributes.find(ids_.messages), location,
                               attributes.find<std::uint32_t>(ids_.destination)});
    }
  }

  void begin_call(const scan::Piece& piece, const scan::EventAttribute& attribute, ActiveRecords& found) const {
    const std::uint32_t event = attribute.event;
    if (piece.steps[event] <= 0) return;
    if (ids_.id.has(attribute.entry.attribute)) {
      found.open[piece.first_event + event] = {found.runs.size(), false};
      found.runs.push_back({.id = attribute.entry.value.bits,
                            .start_ns = piece.times[event],
                            .location = piece.location->index,
                            .handler = piece.regions[event]});
    } else if (ids_.sent.has(attribute.entry.attribute)) {
      found.open[piece.first_event + event] = {found.barriers.size(), true};
      found.barriers.push_back(
          {.location = piece.location->index, .start_ns = piece.times[event], .at_start = counts(piece, event)});
    }
  }

  void end_call(const scan::Piece& piece, std::size_t row, ActiveRecords::OpenCall call, ActiveRecords& found) const {
    if (call.is_barrier) {
      found.barriers[call.index].end_ns = piece.calls.end[row];
      found.barriers[call.index].at_end =
          counts(piece, static_cast<std::uint32_t>(piece.calls.end_event[row] - piece.first_event));
    } else {
      found.runs[call.index].end_ns = piece.calls.end[row];
    }
  }

  [[nodiscard]] RuntimeCounts counts(const scan::Piece& piece, std::uint32_t event) const {
    const AttributeList attributes(piece, event);
    return {attributes.find(ids_.sent), attributes.find(ids_.handled), attributes.find(ids_.pending_bytes)};
  }

  const trace::Regions& regions_;
  const EncodingIds& ids_;
};

/// Empties one list of every location into one.
template <class Item>
std::vector<Item> gather(std::vector<ActiveRecords>& by_location, std::vector<Item> ActiveRecords::*list) {
  std::size_t count = 0;
  for (const ActiveRecords& found : by_location) count += (found.*list).size();
  std::vector<Item> all;
  all.reserve(count);
  for (ActiveRecords& found : by_location) {
    const std::vector<Item> items = std::move(found.*list);
    all.insert(all.end(), items.begin(), items.end());
  }
  return all;
}

template <class Item, class Key>
void sort_by(std::vector<Item>& items, Key key) {
  std::sort(items.begin(), items.end(), [&](const Item& a, const Item& b) { return key(a) < key(b); });
}

/// All three are in the order of their ids. Should an id be issued twice, its runs go to the first.
std::vector<ActiveMessage> join_by_id(const std::vector<MessageIssue>& issues, const std::vector<HandlerRun>& runs,
                                      const std::vector<Hop>& hops) {
  std::vector<ActiveMessage> messages;
  messages.reserve(std::max(issues.size(), runs.size()));
  auto issue = issues.begin();
  auto run = runs.begin();
  auto hop = hops.begin();
  while (issue != issues.end() || run != runs.end()) {
    ActiveMessage message;
    if (issue != issues.end() && (run == runs.end() || issue->id <= run->id)) message.issue = *issue++;
    const std::uint64_t id = message.issue ? message.issue->id : run->id;
    for (; hop != hops.end() && hop->id <= id; ++hop) message.hops += hop->id == id ? 1 : 0;
    if (run == runs.end() || run->id != id) messages.push_back(message);
    for (; run != runs.end() && run->id == id; ++run) {
      message.run = *run;
      messages.push_back(message);
    }
  }
  return messages;
}

base::Notes describe_oddities(const ActiveTraffic& traffic) {
  const auto unhandled = [](const ActiveMessage& message) { return !message.run; };
  const auto unissued = [](const ActiveMessage& message) { return !message.issue; };
  const auto early = [](const ActiveMessage& message) {
    return message.issue && message.run && message.run->start_ns < message.issue->time_ns;
  };
  const auto garbage = [](const ActiveMessage& message) {
    return message.issue && !is_plausible_length(message.issue->bytes);
  };
  Oddities oddities;
  oddities.count(traffic.messages, unhandled, "active message", "never handled");
  oddities.count(traffic.messages, unissued, "handler run", "without an issue");
  oddities.count(traffic.messages, early, "active message", "handled before being issued: the clocks may differ");
  oddities.count(traffic.messages, garbage, "active message", "with an impossible length, which no sum includes");
  return oddities.notes;
}

}  // namespace

bool has_active_messages(const trace::Archive& archive) {
  const EncodingIds ids(archive.definitions());
  return !ids.issued.ids.empty() || !ids.forwarded.ids.empty() || !ids.flushed.ids.empty() || !ids.id.ids.empty() ||
         !ids.sent.ids.empty();
}

void ActiveRecords::renumber(const scan::Renumbering& theirs) {
  for (HandlerRun& run : runs) run.handler = theirs.region(run.handler);
  for (MessageIssue& issue : issues) {
    if (issue.handler) issue.handler = theirs.region(*issue.handler);
  }
}

ActiveMatcher::ActiveMatcher(const scan::Scanner& scanner)
    : PerLocation(scanner.archive(),
                  {{.events = {EventKind::parameter_unsigned_int}, .attributes = true, .calls = scan::CallDetail::rows},
                   all_threads(scanner)}),
      regions_(scanner.archive().regions()),
      ids_(std::make_shared<EncodingIds>(scanner.archive().definitions())) {}

void ActiveMatcher::in_order(const scan::Piece& piece) { ActiveReader(regions_, *ids_).read(piece, state_of(piece)); }

void ActiveMatcher::finish() {
  std::vector<ActiveRecords>& by_location = states();
  ActiveTraffic& traffic = traffic_;
  traffic.flushes = gather(by_location, &ActiveRecords::flushes);
  traffic.barriers = gather(by_location, &ActiveRecords::barriers);
  traffic.hops = gather(by_location, &ActiveRecords::hops);
  std::vector<MessageIssue> issues = gather(by_location, &ActiveRecords::issues);
  std::vector<HandlerRun> runs = gather(by_location, &ActiveRecords::runs);
  sort_by(issues, [](const MessageIssue& issue) { return std::tie(issue.id, issue.time_ns, issue.location); });
  sort_by(runs, [](const HandlerRun& run) { return std::tie(run.id, run.location, run.start_ns); });
  sort_by(traffic.hops, [](const Hop& hop) { return std::tie(hop.id, hop.time_ns, hop.location); });
  traffic.messages = join_by_id(issues, runs, traffic.hops);
  traffic.oddities = describe_oddities(traffic);
}

bool keeps_either_end(const trace::Filter& filter, const ActiveMessage& message) {
  const bool located = (message.issue && filter.locations[message.issue->location] != 0) ||
                       (message.run && filter.locations[message.run->location] != 0);
  return located && filter.regions.keeps(message.handler().value_or(UINT32_MAX));
}

}  // namespace otfmill::match
