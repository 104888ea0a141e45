#include "match/mpi_requests.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace otfmill::match {
namespace {

/// An operation takes its place in the order when it is posted, though a receive names its peer only on completion.
class RequestJoiner {
 public:
  explicit RequestJoiner(MpiTraffic& traffic) : traffic_(traffic) {}

  void add(const MpiRecord& record) {
    switch (record.kind) {
      case EventKind::mpi_send: return describe(record, place(Kind::send, record), true);
      case EventKind::mpi_recv: return describe(record, place(Kind::receive, record), true);
      case EventKind::mpi_collective_end: return describe(record, place(Kind::collective, record), true);
      case EventKind::mpi_isend: return describe(record, post(Kind::send, record), false);
      case EventKind::mpi_irecv_request: post(Kind::receive, record); return;
      case EventKind::non_blocking_collective_request: post(Kind::collective, record); return;
      case EventKind::mpi_irecv: return complete(Kind::receive, record);
      case EventKind::non_blocking_collective_complete: return complete(Kind::collective, record);
      case EventKind::mpi_isend_complete:
        if (const auto request = take(record, Kind::send)) operation(*request).completing_call = record.call;
        return;
      default:
        if (const auto request = take(record, std::nullopt)) operation(*request).posting_call = cancelled;
    }
  }

  /// Drops what was cancelled, and what never told its peer.
  void finish() {
    drop_from(first_send_, traffic_.sends, false);
    drop_from(first_receive_, traffic_.receives, true);
    drop_from(first_part_, traffic_.collective_parts, true);
  }

 private:
  static constexpr std::uint32_t cancelled = no_index;
  enum class Kind : std::uint8_t { send, receive, collective };
  struct Request {
    std::size_t index;  ///< In the list of its kind.
    std::uint32_t location;
    Kind kind;
  };

  MpiOperation& operation(const Request& request) {
    if (request.kind == Kind::collective) return traffic_.collective_parts[request.index];
    return ends(request.kind)[request.index];
  }
  std::vector<MessageEnd>& ends(Kind kind) { return kind == Kind::send ? traffic_.sends : traffic_.receives; }

  Request place(Kind kind, const MpiRecord& record) {
    const auto add_to = [&](auto& list) {
      list.emplace_back().posting_call = record.call;
      return Request{list.size() - 1, record.location, kind};
    };
    return kind == Kind::collective ? add_to(traffic_.collective_parts) : add_to(ends(kind));
  }

  Request post(Kind kind, const MpiRecord& record) {
    const Request request = place(kind, record);
    // A tracer that writes no completions uses an id again while it seems open.
    for (auto [open, end] = open_.equal_range(record.request); open != end; ++open) {
      if (open->second.location == record.location) return open->second = request;
    }
    open_.emplace(record.request, request);
    return request;
  }

  /// Any thread may complete a request, but threads may also number theirs alike: one's own comes first.
  std::optional<Request> take(const MpiRecord& record, std::optional<Kind> kind) {
    auto best = open_.end();
    const auto rank = [&](const Request& request) {
      return std::pair(request.location == record.location, request.index);
    };
    for (auto [open, end] = open_.equal_range(record.request); open != end; ++open) {
      if (kind && open->second.kind != kind) continue;
      if (best == open_.end() || rank(open->second) > rank(best->second)) best = open;
    }
    if (best == open_.end()) return std::nullopt;
    const Request request = best->second;
    open_.erase(best);
    return request;
  }

  /// One whose posting was not recorded counts as posted now.
  void complete(Kind kind, const MpiRecord& record) {
    const std::optional<Request> request = take(record, kind);
    describe(record, request ? *request : place(kind, record), true);
  }

  void describe(const MpiRecord& record, const Request& request, bool completed) {
    MpiOperation& described = operation(request);
    described.event = record.event;
    described.time_ns = record.time_ns;
    described.location = record.location;
    described.peer = record.peer;
    described.communicator = record.communicator;
    if (completed) described.completing_call = record.call;
    if (request.kind == Kind::collective) {
      CollectivePart& part = traffic_.collective_parts[request.index];
      part.operation = record.operation;
      part.bytes_sent = record.bytes;
      part.bytes_received = record.bytes_received;
    } else {
      MessageEnd& end = ends(request.kind)[request.index];
      end.tag = record.tag;
      end.bytes = record.bytes;
    }
  }

  template <class Operation>
  void drop_from(std::size_t first, std::vector<Operation>& list, bool needs_completion) {
    const auto useless = [&](const MpiOperation& listed) {
      if (listed.posting_call == cancelled) return true;
      const bool uncompleted = needs_completion && listed.completing_call == no_index;
      traffic_.uncompleted_requests += uncompleted ? 1 : 0;
      return uncompleted;
    };
    list.erase(std::remove_if(list.begin() + static_cast<std::ptrdiff_t>(first), list.end(), useless), list.end());
  }

  MpiTraffic& traffic_;
  std::size_t first_send_ = traffic_.sends.size();
  std::size_t first_receive_ = traffic_.receives.size();
  std::size_t first_part_ = traffic_.collective_parts.size();
  std::unordered_multimap<std::uint64_t, Request> open_;
};

using MpiRecords = std::deque<MpiRecord>;

template <class Visit>
void drain(MpiRecords& thread, Visit visit) {
  for (; !thread.empty(); thread.pop_front()) visit(thread.front());
}

/// Threads take turns by time, and each keeps its own order even where its time runs backwards.
std::vector<std::pair<std::int64_t, MpiRecord>> interleave(std::vector<MpiRecords>& threads) {
  std::vector<std::pair<std::int64_t, MpiRecord>> order;
  for (MpiRecords& thread : threads) {
    std::int64_t time = INT64_MIN;
    drain(thread, [&](const MpiRecord& record) {
      time = std::max(time, record.time_ns);
      order.emplace_back(time, record);
    });
  }
  std::sort(order.begin(), order.end(), [](const auto& a, const auto& b) {
    return std::tie(a.first, a.second.location, a.second.event) < std::tie(b.first, b.second.location, b.second.event);
  });
  return order;
}

}  // namespace

void add_operations(std::vector<MpiRecords> threads, MpiTraffic& traffic) {
  std::erase_if(threads, [](const MpiRecords& thread) { return thread.empty(); });
  RequestJoiner joiner(traffic);
  if (threads.size() == 1) {
    drain(threads[0], [&](const MpiRecord& record) { joiner.add(record); });
  } else {
    for (const auto& [time, record] : interleave(threads)) joiner.add(record);
  }
  joiner.finish();
}

}  // namespace otfmill::match
