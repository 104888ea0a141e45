#include "match/active_messages.hpp"

#include "format/active_message_encoding.hpp"
#include "match/named_ids.hpp"

namespace otfmill::match {

namespace parameter = format::active_message::parameter;
namespace attribute = format::active_message::attribute;

struct ActiveEncoding {
  const trace::Definitions& definitions;
  NamedIds<ParameterId> issued{definitions, parameter::issued};
  NamedIds<ParameterId> forwarded{definitions, parameter::forwarded};
  NamedIds<ParameterId> flushed{definitions, parameter::flushed};
  NamedIds<AttributeId> id{definitions, attribute::id};
  NamedIds<AttributeId> handler{definitions, attribute::handler};
  NamedIds<AttributeId> bytes{definitions, attribute::bytes};
  NamedIds<AttributeId> destination{definitions, attribute::destination};
  NamedIds<AttributeId> parent{definitions, attribute::parent};
  NamedIds<AttributeId> next{definitions, attribute::next};
  NamedIds<AttributeId> messages{definitions, attribute::messages};
  NamedIds<AttributeId> sent{definitions, attribute::sent};
  NamedIds<AttributeId> handled{definitions, attribute::handled};
  NamedIds<AttributeId> pending_bytes{definitions, attribute::pending_bytes};
};

class ActiveMatcher::PieceReader final : public scan::Worker {
 public:
  explicit PieceReader(ActiveMatcher& matcher)
      : matcher_(matcher),
        ids_(*matcher.encoding_),
        issues_(matcher.issues_),
        runs_(matcher.runs_),
        hops_(matcher.hops),
        flushes_(matcher.flushes),
        barriers_(matcher.barriers) {}

  void in_order(const scan::Piece& piece) override {
    OpenCalls& open = matcher_.open_[piece.location->index];
    auto next = piece.attributes.begin();
    const auto begin_calls_before = [&](std::uint64_t position) {
      for (; next != piece.attributes.end() && piece.first_event + next->event < position; ++next)
        begin_call(piece, *next, open);
    };
    for (std::size_t row = 0; row < piece.calls.size(); ++row) {
      const std::uint64_t enter = piece.calls.event[row];
      begin_calls_before(std::max(piece.calls.end_event[row], enter + 1));
      if (!open.runs.empty() || !open.barriers.empty()) end_call(piece, row, open);
    }
    begin_calls_before(UINT64_MAX);
  }

  void process(const scan::Piece& piece) override {
    for (const scan::OtherEvent& other : piece.others.in_order) {
      if (other.kind == EventKind::parameter_unsigned_int) add_parameter(piece, other);
    }
    std::apply([](auto&... writer) { (writer.flush(), ...); }, std::tie(issues_, runs_, hops_, flushes_, barriers_));
  }

 private:
  /// Ids that follow each other stay together.
  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> key_of(std::uint64_t id) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return {((id >> 10) * golden_ratio >> 32) % matcher_.scanner_.crew().size, 0};
  }

  void add_parameter(const scan::Piece& piece, const scan::OtherEvent& other) {
    const auto [name, value] = piece.others.as<event::ParameterUnsignedInt>(other);
    const auto given = [&](const NamedIds<AttributeId>& ids, std::uint64_t otherwise = not_given) {
      return find_attribute(piece, other.event, ids).value_or(otherwise);
    };
    const std::int64_t time = piece.times[other.event];
    const std::uint32_t location = piece.location->index;
    if (ids_.issued.has(name))
      issues_.add(key_of(value), {value, given(ids_.parent, 0), given(ids_.bytes, 0), time, location,
                                  given(ids_.handler), given(ids_.destination)});
    if (ids_.forwarded.has(name)) hops_.add(key_of(value), {value, time, location, given(ids_.next)});
    if (ids_.flushed.has(name))
      flushes_.add(
          {}, {location, piece.first_event + other.event, time, value, given(ids_.messages), given(ids_.destination)});
  }

  void begin_call(const scan::Piece& piece, const scan::EventAttribute& attribute, OpenCalls& open) const {
    const std::uint32_t event = attribute.event;
    const std::uint64_t position = piece.first_event + event;
    if (piece.steps[event] <= 0) return;
    if (ids_.id.has(attribute.entry.attribute)) {
      open.runs[position] = {attribute.entry.value.bits, piece.times[event], not_given, piece.location->index,
                             matcher_.scanner_.archive().regions()[piece.regions[event]].id.value};
    } else if (ids_.sent.has(attribute.entry.attribute)) {
      open.barriers[position] = {piece.location->index, position, piece.times[event], not_given, counts(piece, event)};
    }
  }

  void end_call(const scan::Piece& piece, std::size_t row, OpenCalls& open) {
    const scan::Calls& calls = piece.calls;
    const bool ends = row < calls.finished();
    const std::uint64_t duration = ends ? std::max<std::int64_t>(calls.end[row] - calls.start[row], 0) : not_given;
    if (const auto run = open.runs.extract(calls.event[row])) {
      run.mapped().duration_ns = duration;
      runs_.add(key_of(run.mapped().id), run.mapped());
    } else if (const auto barrier = open.barriers.extract(calls.event[row])) {
      barrier.mapped().duration_ns = duration;
      if (ends)
        barrier.mapped().at_end = counts(piece, static_cast<std::uint32_t>(calls.end_event[row] - piece.first_event));
      barriers_.add({}, barrier.mapped());
    }
  }

  [[nodiscard]] RuntimeBarrier::Counts counts(const scan::Piece& piece, std::uint32_t event) const {
    const auto given = [&](const NamedIds<AttributeId>& ids) {
      return find_attribute(piece, event, ids).value_or(not_given);
    };
    return {given(ids_.sent), given(ids_.handled), given(ids_.pending_bytes)};
  }

  ActiveMatcher& matcher_;
  const ActiveEncoding& ids_;
  scan::Spools<MessageIssue>::Writer issues_;
  scan::Spools<HandlerRun>::Writer runs_;
  scan::Spools<Hop>::Writer hops_;
  scan::Spools<Flush>::Writer flushes_;
  scan::Spools<RuntimeBarrier>::Writer barriers_;
};

std::optional<std::int64_t> HandlerRun::end_ns() const {
  if (duration_ns == not_given) return std::nullopt;
  return start_ns + static_cast<std::int64_t>(duration_ns);
}

std::optional<std::uint32_t> ActiveMessage::handler(const trace::Regions& regions) const {
  const std::uint64_t id = run != nullptr ? run->handler : issue->handler;
  if (id == not_given) return std::nullopt;
  return regions.index_of({static_cast<std::uint32_t>(id)});
}

std::optional<std::uint32_t> ActiveMessage::destination(const trace::Locations& locations) const {
  if (run != nullptr && locations[run->location].rank) return locations[run->location].rank;
  if (issue == nullptr || issue->destination == not_given) return std::nullopt;
  return static_cast<std::uint32_t>(issue->destination);
}

bool has_active_messages(const trace::Archive& archive) {
  const ActiveEncoding ids{archive.definitions()};
  return !ids.issued.ids.empty() || !ids.forwarded.ids.empty() || !ids.flushed.ids.empty() || !ids.id.ids.empty() ||
         !ids.sent.ids.empty();
}

ActiveMatcher::ActiveMatcher(const scan::Scanner& scanner)
    : Consumer({{.events = {EventKind::parameter_unsigned_int}, .attributes = true, .calls = scan::CallDetail::rows},
                all_threads(scanner)}),
      hops(scanner.scratch()),
      flushes(scanner.scratch()),
      barriers(scanner.scratch()),
      scanner_(scanner),
      encoding_(std::make_shared<ActiveEncoding>(ActiveEncoding{scanner.archive().definitions()})),
      open_(scanner.archive().locations().size()),
      issues_(scanner.scratch()),
      runs_(scanner.scratch()) {}

std::unique_ptr<scan::Worker> ActiveMatcher::make_worker(unsigned /*thread*/) {
  return std::make_unique<PieceReader>(*this);
}

void ActiveMatcher::finish() {
  const auto owner = [](auto key) -> std::size_t { return key.first; };
  issues_.redistribute(scanner_.crew(), owner);
  runs_.redistribute(scanner_.crew(), owner);
  hops.redistribute(scanner_.crew(), owner);
}

Oddities ActiveMatcher::each_message(const std::function<void(const ActiveMessage&)>& visit) const {
  scanner_.scratch().begin_phase(issues_.bytes() + runs_.bytes() + hops.bytes());
  scan::Spool<MessageIssue>::Reader issues(issues_.all());
  scan::Spool<HandlerRun>::Reader runs(runs_.all());
  scan::Spool<Hop>::Reader forwards(hops.all());
  Oddities oddities;
  const auto count_and_visit = [&](const ActiveMessage& message) {
    const auto [issue, run, forwarded] = message;
    oddities.add_if(run == nullptr, Oddity::unhandled);
    oddities.add_if(issue == nullptr, Oddity::unissued);
    oddities.add_if(issue != nullptr && run != nullptr && run->start_ns < issue->time_ns, Oddity::early_handler);
    oddities.add_if(issue != nullptr && !is_plausible_length(issue->bytes), Oddity::garbage_issue);
    visit(message);
  };
  const auto next_id = [](const auto& reader) {
    return reader.peek() != nullptr ? std::optional(reader.peek()->order()[0]) : std::nullopt;
  };
  while (next_id(issues) || next_id(runs)) {
    const std::int64_t id = std::min(next_id(issues).value_or(INT64_MAX), next_id(runs).value_or(INT64_MAX));
    ActiveMessage message{next_id(issues) == id ? issues.peek() : nullptr, nullptr, 0};
    for (; next_id(forwards) && next_id(forwards) <= id; forwards.pop())
      message.hops += next_id(forwards) == id ? 1 : 0;
    if (next_id(runs) != id) count_and_visit(message);
    for (; next_id(runs) == id; runs.pop()) count_and_visit({message.issue, runs.peek(), message.hops});
    if (message.issue != nullptr) issues.pop();
  }
  scanner_.scratch().begin_phase(0);
  return oddities;
}

bool keeps_either_end(const scan::Scanner& scanner, const ActiveMessage& message) {
  const trace::Filter& filter = scanner.filter();
  const bool located = (message.issue != nullptr && filter.locations[message.issue->location] != 0) ||
                       (message.run != nullptr && filter.locations[message.run->location] != 0);
  return located && filter.regions.keeps(message.handler(scanner.archive().regions()).value_or(no_index));
}

}  // namespace otfmill::match
