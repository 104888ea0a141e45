#include "view/arrows.hpp"

namespace otfmill::view {
namespace {

using match::no_index;

std::optional<ArrowEnd> end_outside_calls(std::uint32_t location, std::int64_t time, const trace::Filter& filter) {
  if (filter.locations[location] == 0 || !filter.window.contains(time)) return std::nullopt;
  return ArrowEnd{location, time};
}

std::optional<ArrowEnd> end_in(const match::Call& call, std::int64_t time, const CallFilter& shown) {
  if (call.region == no_index) {
    return shown.min_duration_ns == 0 ? end_outside_calls(call.location, time, shown.filter) : std::nullopt;
  }
  if (shown.filter.locations[call.location] == 0 || !shown.keeps(call.region, call.start, call.end)) {
    return std::nullopt;
  }
  return ArrowEnd{call.location, time, call.region, call.start};
}

}  // namespace

Arrows::Arrows(scan::Scanner& scanner)
    : regions_(scanner.archive().regions()),
      mpi_(scanner.shared<match::Matcher>().want({.messages = true})),
      active_(match::has_active_messages(scanner.archive()) ? &scanner.shared<match::ActiveMatcher>() : nullptr) {}

std::vector<Arrow> Arrows::between(const CallFilter& shown, base::Notes& oddities) const {
  return find(shown, {}, SIZE_MAX, oddities);
}

std::vector<Arrow> Arrows::under_way(trace::Filter filter, std::size_t most) const {
  const trace::Window flight = std::exchange(filter.window, {});
  base::Notes told_by_the_analyses;
  return find({filter}, flight, most, told_by_the_analyses);
}

std::vector<Arrow> Arrows::find(const CallFilter& shown, trace::Window flight, std::size_t most,
                                base::Notes& oddities) const {
  std::vector<Arrow> arrows;
  const auto add = [&](const std::optional<ArrowEnd>& from, const std::optional<ArrowEnd>& to, std::uint64_t bytes,
                       std::optional<std::uint32_t> tag) {
    if (!from || !to || arrows.size() > most) return;
    if (flight.overlaps(std::min(from->time_ns, to->time_ns), std::max(from->time_ns, to->time_ns)))
      arrows.push_back({*from, *to, bytes, tag});
  };
  const auto add_message = [&](const match::Operation* send, const match::Operation* receive) {
    if (send != nullptr && receive != nullptr && !match::is_probe(receive))
      add(end_in(send->posting, send->time, shown), end_in(receive->completing, receive->time, shown), send->bytes,
          send->tag);
  };
  match::Oddities found = mpi_.oddities;
  for (std::size_t lane = 0; lane < mpi_.lanes() && arrows.size() <= most; ++lane)
    mpi_.each_message(lane, add_message, found);
  oddities = found.notes();
  if (active_ != nullptr) {
    active_->each_message([&](const match::ActiveMessage& message) {
      const auto [issue, run, hops] = message;
      if (issue == nullptr || run == nullptr) return;
      const match::Call call{run->start_ns, run->end_ns().value_or(run->start_ns), 0,
                             static_cast<std::uint32_t>(run->location), *message.handler(regions_)};
      add(end_outside_calls(static_cast<std::uint32_t>(issue->location), issue->time_ns, shown.filter),
          end_in(call, run->start_ns, shown), issue->bytes, std::nullopt);
    });
  }
  return arrows;
}

}  // namespace otfmill::view
