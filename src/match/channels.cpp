#include "match/channels.hpp"

#include <deque>
#include <map>

namespace otfmill::match {
namespace {

using Operations = scan::Spool<Operation>;

/// Calls `take(end, is_send)` in the order of posting, as far as the clocks tell it. While the next of both streams are
/// in one channel, `take_both` may take them instead: it returns whether it has.
template <class Take, class TakeBoth>
void walk_ends(const Operations& all_sends, const Operations& all_receives, Take take, TakeBoth take_both) {
  Operations::Reader sends(all_sends);
  Operations::Reader receives(all_receives);
  while (sends.peek() != nullptr || receives.peek() != nullptr) {
    const Operation* const send = sends.peek();
    const Operation* const receive = receives.peek();
    if (send != nullptr && receive != nullptr && send->channel() == receive->channel() && !is_probe(receive) &&
        take_both(*send, *receive)) {
      sends.pop();
      receives.pop();
    } else if (receive == nullptr || (send != nullptr && send->posting.start <= receive->posting.start)) {
      take(*send, true);
      sends.pop();
    } else {
      take(*receive, false);
      receives.pop();
    }
  }
}

/// By channel: how many more sends than receives there are, unless that is 0.
std::map<std::uint64_t, std::int64_t> count_surplus(const Operations& sends, const Operations& receives) {
  std::map<std::uint64_t, std::int64_t> surplus;
  if (sends.fingerprint() == receives.fingerprint()) return surplus;
  const auto count = [&](const Operation& end, bool is_send) {
    if (is_probe(&end)) return;
    std::int64_t& more_sends = surplus[end.channel()];
    more_sends += is_send ? 1 : -1;
    if (more_sends == 0) surplus.erase(end.channel());
  };
  walk_ends(sends, receives, count, [](const auto&, const auto&) { return true; });
  return surplus;
}

/// The ends of one channel that wait for their partners. Where some ends are missing from the trace, lengths and times
/// tell which, so that one loss does not shift all later pairs.
class Channel {
 public:
  explicit Channel(std::int64_t surplus) : surplus_(surplus) {}

  void add(const Operation& end, bool is_send) { (is_send ? sends_ : receives_).push_back(end); }
  [[nodiscard]] bool is_settled() const {
    return sends_.empty() && receives_.empty() && surplus_ == 0 && skipped_sends_ == 0;
  }

  template <class Visit>
  void match(bool at_end, Visit visit) {
    constexpr std::int64_t most_ahead = 16;
    while (!sends_.empty() && !receives_.empty()) {
      const auto ahead = static_cast<std::size_t>(std::min(std::abs(surplus_), most_ahead));
      if (!at_end && (surplus_ > 0 ? sends_ : receives_).size() <= ahead) return;
      const bool probes = is_probe(&receives_.front());
      const bool lone_send = !probes && surplus_ > 0 && has_lost_its_receive(ahead);
      const bool lone_receive = !probes && !lone_send && has_lost_its_send(ahead);
      visit(lone_receive ? nullptr : &sends_.front(), lone_send ? nullptr : &receives_.front());
      if (!lone_receive && !probes) sends_.pop_front();
      if (!lone_send) receives_.pop_front();
      surplus_ += int{lone_receive} - int{lone_send};
      skipped_sends_ = std::max<std::int64_t>(skipped_sends_ + int{lone_send} - int{lone_receive}, 0);
    }
    if (!at_end) return;
    for (const Operation& send : sends_) visit(&send, nullptr);
    for (const Operation& receive : receives_) visit(nullptr, &receive);
  }

 private:
  /// Whether a later one of `ends`, but not the first, has the other's length.
  static bool later_one_fits(const std::deque<Operation>& ends, std::size_t ahead, const Operation& other) {
    const auto end = ends.begin() + static_cast<std::ptrdiff_t>(std::min(ahead + 1, ends.size()));
    return ends.front().bytes != other.bytes &&
           std::any_of(ends.begin() + 1, end, [&](const Operation& later) { return later.bytes == other.bytes; });
  }

  /// Or else the receive waited for a later send, though this one was there already.
  [[nodiscard]] bool has_lost_its_receive(std::size_t ahead) const {
    const Operation& receive = receives_.front();
    if (later_one_fits(sends_, ahead, receive)) return true;
    const std::size_t known = std::min(ahead + 1, sends_.size());
    std::size_t later = 0;
    while (later < known && sends_[later].posting.end < receive.completing.start) ++later;
    if (later == 0 || later == known || sends_[later].bytes != sends_[0].bytes) return false;
    const std::int64_t start = sends_[later].posting.start;
    return start <= receive.time && start - receive.completing.start > receive.time - start;
  }

  [[nodiscard]] bool has_lost_its_send(std::size_t ahead) const {
    const Operation& receive = receives_.front();
    // This also makes up for a send that was skipped by mistake.
    if ((surplus_ < 0 || skipped_sends_ > 0) && receive.time < sends_.front().posting.start) return true;
    return surplus_ < 0 &&
           ((receive.flags & Operation::posted_earlier) != 0 || later_one_fits(receives_, ahead, sends_.front()));
  }

  std::deque<Operation> sends_;
  std::deque<Operation> receives_;
  std::int64_t surplus_;
  std::int64_t skipped_sends_ = 0;
};

}  // namespace

void match_messages(const Operations& sends, const Operations& receives, const VisitMessage& visit,
                    Oddities& oddities) {
  const auto count_and_visit = [&](const Operation* send, const Operation* receive) {
    if (!is_probe(receive)) {
      oddities.add_if(receive == nullptr, Oddity::lone_send);
      oddities.add_if(send == nullptr, Oddity::lone_receive);
      oddities.add_if(send != nullptr && receive != nullptr && receive->time < send->time, Oddity::early_receive);
      oddities.add_if(send != nullptr && !is_plausible_length(send->bytes), Oddity::garbage_send);
    }
    visit(send, receive);
  };
  if (sends.blocks.empty()) return receives.each([&](const Operation& receive) { count_and_visit(nullptr, &receive); });
  if (receives.blocks.empty()) return sends.each([&](const Operation& send) { count_and_visit(&send, nullptr); });

  std::map<std::uint64_t, Channel> channels;
  for (const auto& [key, surplus] : count_surplus(sends, receives)) channels.emplace(key, surplus);
  const auto take = [&](const Operation& end, bool is_send) {
    const auto channel = channels.try_emplace(end.channel(), 0).first;
    channel->second.add(end, is_send);
    channel->second.match(false, count_and_visit);
    if (channel->second.is_settled()) channels.erase(channel);
  };
  walk_ends(sends, receives, take, [&](const Operation& send, const Operation& receive) {
    if (channels.contains(send.channel())) return false;
    count_and_visit(&send, &receive);
    return true;
  });
  for (auto& [key, channel] : channels) channel.match(true, count_and_visit);
}

}  // namespace otfmill::match
