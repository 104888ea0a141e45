#include "match/mpi_traffic.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "match/mpi_requests.hpp"
#include "match/oddities.hpp"

namespace otfmill::match {
namespace {

/// Within one of these, messages do not overtake each other.
struct Channel {
  std::uint32_t sender;
  std::uint32_t receiver;
  std::uint32_t communicator;
  std::uint32_t tag;

  bool operator==(const Channel&) const = default;
};

struct ChannelHash {
  std::size_t operator()(const Channel& channel) const noexcept {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(&channel), sizeof channel});
  }
};

void match_messages(const trace::Locations& locations, MpiTraffic& traffic) {
  // Each channel's sends form a list, from its entry here through `next_send`.
  std::unordered_map<Channel, std::uint32_t, ChannelHash> first_send;
  std::vector<std::uint32_t> next_send(traffic.sends.size());
  for (auto index = static_cast<std::uint32_t>(traffic.sends.size()); index-- > 0;) {
    const MessageEnd& send = traffic.sends[index];
    if (send.peer == no_index) continue;
    const Channel channel{locations[send.location].process, locations[send.peer].process, send.communicator.value,
                          send.tag};
    next_send[index] = std::exchange(first_send.try_emplace(channel, no_index).first->second, index);
  }
  for (std::uint32_t index = 0; index < traffic.receives.size(); ++index) {
    MessageEnd& receive = traffic.receives[index];
    if (receive.peer == no_index) continue;
    const auto found = first_send.find({locations[receive.peer].process, locations[receive.location].process,
                                        receive.communicator.value, receive.tag});
    if (found == first_send.end() || found->second == no_index) continue;
    receive.partner = std::exchange(found->second, next_send[found->second]);
    traffic.sends[receive.partner].partner = index;
  }
}

/// Gives each part the number of its collective. All ranks of a communicator start its collectives in the same order.
/// Counting each kind of operation by itself keeps a record that one rank lacks from upsetting all the others.
std::vector<std::uint32_t> number_collectives(const trace::Archive& archive, MpiTraffic& traffic) {
  const trace::Locations& locations = archive.locations();
  struct Series {
    std::vector<std::uint32_t> collectives;
    std::uint32_t process = no_index;
    std::size_t next = 0;
  };
  std::map<std::pair<CommId, CollectiveOp>, Series> all_series;
  std::vector<std::uint32_t> numbers;
  numbers.reserve(traffic.collective_parts.size());
  for (const CollectivePart& part : traffic.collective_parts) {
    Series& series = all_series[{part.communicator, part.operation}];
    const std::uint32_t process = locations[part.location].process;
    const bool shared = archive.communicators().participants(part.communicator) > 1;
    if (std::exchange(series.process, process) != process && shared) series.next = 0;
    if (series.next == series.collectives.size()) {
      series.collectives.push_back(static_cast<std::uint32_t>(traffic.collectives.size()));
      traffic.collectives.emplace_back();
    }
    numbers.push_back(series.collectives[series.next++]);
  }
  return numbers;
}

void match_collectives(const trace::Archive& archive, MpiTraffic& traffic) {
  const std::vector<std::uint32_t> numbers = number_collectives(archive, traffic);
  for (const std::uint32_t number : numbers) ++traffic.collectives[number].end;
  std::uint32_t begin = 0;
  for (Collective& collective : traffic.collectives) {
    collective.begin = begin;
    begin += std::exchange(collective.end, begin);
  }
  std::vector<CollectivePart> grouped(numbers.size());
  for (std::size_t index = 0; index < numbers.size(); ++index)
    grouped[traffic.collectives[numbers[index]].end++] = traffic.collective_parts[index];
  traffic.collective_parts = std::move(grouped);
}

base::Notes describe_oddities(const trace::Archive& archive, const MpiTraffic& traffic) {
  const auto unmatched = [](const MessageEnd& end) { return end.partner == no_index; };
  const auto before_its_send = [&](const MessageEnd& receive) {
    return !unmatched(receive) && receive.time_ns < traffic.sends[receive.partner].time_ns;
  };
  const auto lacks_ranks = [&](const Collective& collective) {
    const CollectivePart& part = traffic.collective_parts[collective.begin];
    return !is_management(part.operation) &&
           collective.end - collective.begin < archive.communicators().participants(part.communicator);
  };
  const auto garbage = [](const MessageEnd& send) { return !is_plausible_length(send.bytes); };
  const auto garbage_sizes = [](const CollectivePart& part) {
    return !is_plausible_length(std::max(part.bytes_sent, part.bytes_received));
  };
  Oddities oddities;
  oddities.count(traffic.sends, unmatched, "send", "without a receive");
  oddities.count(traffic.receives, unmatched, "receive", "without a send");
  oddities.count(traffic.receives, before_its_send, "message", "received before being sent: the clocks may differ");
  oddities.add(traffic.uncompleted_requests, "non-blocking request", "never completed");
  oddities.count(traffic.collectives, lacks_ranks, "collective", "not recorded on every rank");
  oddities.count(traffic.sends, garbage, "send", "with an impossible length, which no sum includes");
  oddities.count(traffic.collective_parts, garbage_sizes, "collective call",
                 "with an impossible size, which no sum includes");
  return oddities.notes;
}

}  // namespace

void MpiMatcher::finish() {
  for (const MpiLog& log : states()) traffic_.spans.push_back(log.span);
  for (const trace::Process& process : archive_.locations().processes()) {
    std::vector<std::deque<MpiRecord>> threads;
    for (const trace::Location* location : process.locations) {
      MpiLog log = std::move(states()[location->index]);
      const auto first_call = static_cast<std::uint32_t>(traffic_.calls.size());
      for (const MpiCall& call : log.calls) {
        const MpiRole role = call.region != no_index ? roles_[call.region] : MpiRole::none;
        const auto index = static_cast<std::uint32_t>(traffic_.calls.size());
        if (role == MpiRole::initialization) traffic_.initializations.push_back(index);
        if (role == MpiRole::finalization) traffic_.finalizations.push_back(index);
        traffic_.calls.push_back(call);
      }
      for (MpiRecord& record : log.records) record.call += first_call;
      threads.push_back(std::move(log.records));
    }
    add_operations(std::move(threads), traffic_);
  }
  match_messages(archive_.locations(), traffic_);
  match_collectives(archive_, traffic_);
  traffic_.oddities = describe_oddities(archive_, traffic_);
}

bool keeps_operation(const trace::Filter& filter, const MpiTraffic& traffic, const MpiOperation& operation) {
  const auto keeps_call = [&](std::uint32_t call) {
    return call != no_index && filter.regions.keeps(traffic.calls[call].region);
  };
  return filter.locations[operation.location] != 0 &&
         (keeps_call(operation.posting_call) || keeps_call(operation.completing_call));
}

bool keeps_either_end(const trace::Filter& filter, const MpiTraffic& traffic, const MessageEnd& send) {
  return keeps_operation(filter, traffic, send) ||
         (send.partner != no_index && keeps_operation(filter, traffic, traffic.receives[send.partner]));
}

}  // namespace otfmill::match
