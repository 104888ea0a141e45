#include "view/arrows.hpp"

namespace otfmill::view {
namespace {

using match::no_index;

std::optional<ArrowEnd> end_outside_calls(std::uint32_t location, std::int64_t time, const trace::Filter& filter) {
  if (filter.locations[location] == 0 || !filter.window.contains(time)) return std::nullopt;
  return ArrowEnd{location, time};
}

std::optional<ArrowEnd> end_in(const match::MpiCall& call, std::int64_t time, const CallFilter& shown) {
  if (call.region == no_index) {
    return shown.min_duration_ns == 0 ? end_outside_calls(call.location, time, shown.filter) : std::nullopt;
  }
  if (shown.filter.locations[call.location] == 0 || !shown.keeps(call.region, call.start_ns, call.end_ns)) {
    return std::nullopt;
  }
  return ArrowEnd{call.location, time, call.region, call.start_ns};
}

void add_arrows(const match::MpiTraffic& traffic, const CallFilter& shown, std::vector<Arrow>& arrows) {
  for (const match::MessageEnd& send : traffic.sends) {
    if (send.partner == no_index) continue;
    const match::MessageEnd& receive = traffic.receives[send.partner];
    const auto from = end_in(traffic.calls[send.posting_call], send.time_ns, shown);
    const auto to = end_in(traffic.calls[receive.completing_call], receive.time_ns, shown);
    if (from && to) arrows.push_back({*from, *to});
  }
}

void add_arrows(const match::ActiveTraffic& traffic, const CallFilter& shown, std::vector<Arrow>& arrows) {
  for (const match::ActiveMessage& message : traffic.messages) {
    if (!message.issue || !message.run) continue;
    const match::HandlerRun& run = *message.run;
    const match::MpiCall call{run.start_ns, run.end_ns.value_or(run.start_ns), run.location, run.handler};
    const auto from = end_outside_calls(message.issue->location, message.issue->time_ns, shown.filter);
    const auto to = end_in(call, run.start_ns, shown);
    if (from && to) arrows.push_back({*from, *to});
  }
}

}  // namespace

Arrows::Arrows(scan::Scanner& scanner)
    : mpi_(scanner.shared<match::MpiMatcher>()),
      active_(match::has_active_messages(scanner.archive()) ? &scanner.shared<match::ActiveMatcher>() : nullptr) {}

std::vector<Arrow> Arrows::find(const CallFilter& shown) const {
  std::vector<Arrow> arrows;
  add_arrows(mpi_.traffic(), shown, arrows);
  if (active_ != nullptr) add_arrows(active_->traffic(), shown, arrows);
  return arrows;
}

}  // namespace otfmill::view
