#include "match/mpi_traffic.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "match/mpi_records.hpp"
#include "match/mpi_requests.hpp"
#include "match/oddities.hpp"

namespace otfmill::match {
namespace {

/// Ranks come first, since some producers put several into one location group.
std::vector<std::uint32_t> number_processes(const trace::Locations& locations) {
  std::map<std::pair<bool, std::uint32_t>, std::uint32_t> numbers;
  std::vector<std::uint32_t> process_of;
  for (const trace::Location& location : locations) {
    const std::pair identity(location.rank.has_value(), location.rank.value_or(location.process_group.value));
    process_of.push_back(numbers.try_emplace(identity, numbers.size()).first->second);
  }
  return process_of;
}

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

void match_messages(MpiTraffic& traffic) {
  const std::vector<std::uint32_t>& process_of = traffic.process_of;
  // Each channel's sends form a list, from its entry here through `next_send`.
  std::unordered_map<Channel, std::uint32_t, ChannelHash> first_send;
  std::vector<std::uint32_t> next_send(traffic.sends.size());
  for (auto index = static_cast<std::uint32_t>(traffic.sends.size()); index-- > 0;) {
    const MessageEnd& send = traffic.sends[index];
    if (send.peer == no_index) continue;
    const Channel channel{process_of[send.location], process_of[send.peer], send.communicator.value, send.tag};
    next_send[index] = std::exchange(first_send.try_emplace(channel, no_index).first->second, index);
  }
  for (std::uint32_t index = 0; index < traffic.receives.size(); ++index) {
    MessageEnd& receive = traffic.receives[index];
    if (receive.peer == no_index) continue;
    const auto found = first_send.find(
        {process_of[receive.peer], process_of[receive.location], receive.communicator.value, receive.tag});
    if (found == first_send.end() || found->second == no_index) continue;
    receive.partner = std::exchange(found->second, next_send[found->second]);
    traffic.sends[receive.partner].partner = index;
  }
}

/// Gives each part the number of its collective. All ranks of a communicator start its collectives in the same order.
/// Counting each kind of operation by itself keeps a record that one rank lacks from upsetting all the others.
std::vector<std::uint32_t> number_collectives(const trace::Communicators& communicators, MpiTraffic& traffic) {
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
    const std::uint32_t process = traffic.process_of[part.location];
    const bool shared = communicators.participants(part.communicator) > 1;
    if (std::exchange(series.process, process) != process && shared) series.next = 0;
    if (series.next == series.collectives.size()) {
      series.collectives.push_back(static_cast<std::uint32_t>(traffic.collectives.size()));
      traffic.collectives.emplace_back();
    }
    numbers.push_back(series.collectives[series.next++]);
  }
  return numbers;
}

void match_collectives(const trace::Communicators& communicators, MpiTraffic& traffic) {
  const std::vector<std::uint32_t> numbers = number_collectives(communicators, traffic);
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

}  // namespace

MpiTraffic read_mpi_traffic(const trace::Archive& archive, const ReadOptions& options) {
  MpiTraffic traffic{.process_of = number_processes(archive.locations())};
  std::vector<MpiRecords> by_location = scan_mpi_records(archive, options, traffic);
  std::vector<std::vector<MpiRecords>> by_process(by_location.size());
  for (std::size_t location = 0; location < by_location.size(); ++location)
    by_process[traffic.process_of[location]].push_back(std::move(by_location[location]));
  for (std::vector<MpiRecords>& threads : by_process) add_operations(std::move(threads), traffic);
  match_messages(traffic);
  match_collectives(archive.communicators(), traffic);
  return traffic;
}

std::vector<std::string> describe_oddities(const trace::Archive& archive, const MpiTraffic& traffic) {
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
  return oddities.lines;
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
