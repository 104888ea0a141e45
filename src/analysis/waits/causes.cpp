#include "analysis/waits/causes.hpp"

#include "analysis/kept_names.hpp"
#include "analysis/waits/past.hpp"
#include "base/memo.hpp"

namespace otfmill::analysis {
namespace {

using match::Wait;

struct TracedWait {
  Wait wait;
  std::int64_t since;  ///< When the two last met.

  [[nodiscard]] scan::SortKey order() const { return wait.order(); }
};

/// Two locations meet when one stops waiting for the other, or both for a third in a collective.
scan::Spool<TracedWait> with_meetings(const scan::Scanner& scanner, const match::Waits& waits) {
  using Gatherings = std::array<std::int64_t, 8>;  // The latest first.
  Gatherings none;
  none.fill(INT64_MIN);
  std::vector<Gatherings> gatherings(scanner.archive().locations().size(), none);
  base::KeyIndex pairs;
  std::vector<std::int64_t> last_met;
  scan::Spool<TracedWait> traced(scanner.scratch());
  waits.by_location.all().each([&](const Wait& wait) {
    const std::uint32_t pair =
        pairs.number_of({std::min(wait.location, wait.peer), std::max(wait.location, wait.peer)});
    last_met.resize(pairs.size(), INT64_MIN);
    std::int64_t since = std::exchange(last_met[pair], wait.end);
    const Gatherings& own = gatherings[wait.location];
    if (const auto* const common = std::ranges::find_first_of(own, gatherings[wait.peer]); common != own.end())
      since = std::max(since, *common);
    traced.push({wait, since});
    using enum match::WaitPattern;
    if (std::ranges::count(std::array{wait_at_barrier, wait_at_nxn, wait_at_thread_barrier, late_broadcast, management},
                           wait.pattern) == 0)
      return;
    for (Gatherings* times : {&gatherings[wait.location], &gatherings[wait.peer]}) {
      if (times->front() == wait.end) continue;
      std::shift_right(times->begin(), times->end(), 1);
      times->front() = wait.end;
    }
  });
  traced.flush();
  return traced;
}

/// Takes the waits from the last to the first, so that each knows what it has cost others.
class CostTracer {
 public:
  CostTracer(const scan::Scanner& scanner, const match::Waits& waits, scan::Spools<Effort> efforts, WaitChoice choice)
      : archive_(scanner.archive()),
        choice_(choice),
        waits_(waits.by_location),
        is_worker_(waits.workers()),
        efforts_(std::move(efforts)),
        pasts_(archive_.locations().size()) {}

  /// These end at once, so one may have been passed on to another.
  void trace_together(std::span<const TracedWait> waits) {
    if (waits.size() == 1) return trace(waits[0]);
    for (const auto& [chain, wait] : followers_first(waits)) trace(*wait);
  }

  [[nodiscard]] Causes causes() const {
    Causes all;
    all.reserve(costs_.size());
    for (std::size_t index = 0; index < costs_.size(); ++index)
      all.push_back({{places_[index].first, places_[index].second}, costs_[index]});
    return all;
  }

 private:
  /// A part of a round trip: from the end of a location's wait until it let the next one go on.
  struct Leg {
    std::uint32_t location;
    trace::Window time;
  };
  /// A location's share of the time that all legs spent in a function.
  struct Excess {
    std::uint32_t location;
    std::uint32_t name;
    double share;
  };

  std::span<const std::pair<std::size_t, const TracedWait*>> followers_first(std::span<const TracedWait> waits) {
    for (const TracedWait& one : waits) peer_of_[one.wait.location] = one.wait.peer;
    in_order_.clear();
    for (const TracedWait& one : waits) {
      std::size_t chain = 0;
      for (std::uint32_t next = one.wait.peer; peer_of_[next] != match::no_index && chain < waits.size();
           next = peer_of_[next])
        ++chain;
      in_order_.emplace_back(waits.size() - chain, &one);
    }
    for (const TracedWait& one : waits) peer_of_[one.wait.location] = match::no_index;
    std::ranges::sort(in_order_);
    return in_order_;
  }

  std::int64_t cover(Past& past, std::int64_t since, std::int64_t now) {
    auto name = [&](std::uint64_t what) { return names_by_key_.get(what, [&] { return name_of(what); }); };
    return past.cover(since, now, name);
  }

  Past& past_of(std::uint32_t location) {
    if (!pasts_[location])
      pasts_[location] = std::make_unique<Past>(efforts_.take({location, 0}), waits_.at({location, 0}));
    return *pasts_[location];
  }

  [[nodiscard]] std::uint32_t name_of(std::uint64_t what) const {
    if (what >= Effort::outside) return what == Effort::outside ? outside_ : late_start_;
    return choice_.filter.name_of(archive_.regions().index_of_key(what));
  }

  [[gnu::always_inline]] void charge(std::uint32_t location, std::uint32_t name, double cost) {
    if (name == outside_ && is_worker_[location]) name = fork_;
    const std::uint32_t place = places_.number_of({archive_.locations()[location].process, name});
    if (place == costs_.size()) costs_.push_back(0);
    costs_[place] += cost;
  }

  void trace(const TracedWait& traced) {
    const Wait& wait = traced.wait;
    Past& own = past_of(wait.location);
    Past& peer = past_of(wait.peer);
    cover(own, wait.end - 1, wait.end);
    own.entries().front().peer = match::no_index;
    const double cost =
        own.entries().front().passed_on +
        static_cast<double>(choice_(wait) ? choice_.filter.window.within({wait.start, wait.end}).length() : 0);
    if (cost == 0) return;
    const std::int64_t since = cover(peer, cover(own, traced.since, wait.end), wait.end);
    if (find_round_trip(wait, since) && charge_round_trip(own, cost)) return;
    std::int64_t lag = 0;
    peer.each_since(since, [&](const Past::Entry& entry, std::int64_t time) {
      if (entry.name != match::no_index) add_excess(entry.name, time);
      if (entry.peer != match::no_index) lag += time;
    });
    lag += take_off_own(own, since);
    if (lag == 0) charge(wait.peer, unknown_, cost);
    share_out(wait.peer, since, lag == 0 ? 0 : cost / static_cast<double>(lag));
  }

  /// Whether the peer was held up by a chain of waits that leads back to the waiter. Fills `legs_`, the latest first.
  bool find_round_trip(const Wait& wait, std::int64_t since) {
    constexpr std::size_t most_legs = 16;
    legs_.clear();
    std::int64_t until = wait.end;
    for (std::uint32_t location = wait.peer; location != wait.location;) {
      Past& past = past_of(location);
      if (!legs_.empty()) since = cover(past, since, wait.end);
      const std::span<Past::Entry> entries = past.entries();
      const auto held_up = std::ranges::find_if(entries, [&](const Past::Entry& entry) {
        return entry.end <= since || (entry.end <= until && entry.peer != match::no_index && entry.time > 0);
      });
      if (held_up == entries.end() || held_up->end <= since || legs_.size() == most_legs) return false;
      legs_.push_back({location, {held_up->end, until}});
      std::tie(location, until) = std::tie(held_up->peer, held_up->end);
    }
    return until <= wait.start;
  }

  /// What delayed the waiter before the trip began delayed both alike, so only the legs count. Returns false if they
  /// took longer in nothing.
  bool charge_round_trip(Past& own, double cost) {
    leg_excesses_.clear();
    for (const auto [location, leg] : legs_) {
      past_of(location).each_since(leg.from,
                                   [&, location = location, to = leg.to](const Past::Entry& entry, std::int64_t time) {
                                     if (entry.end <= to && entry.name != match::no_index) {
                                       leg_excesses_.push_back({location, entry.name, static_cast<double>(time)});
                                       add_excess(entry.name, time);
                                     }
                                   });
    }
    for (Excess& one : leg_excesses_) one.share /= static_cast<double>(excess_[one.name]);
    const std::int64_t lag = take_off_own(own, legs_.back().time.from);
    for (const auto [location, name, share] : leg_excesses_) {
      if (excess_[name] > 0)
        charge(location, name, cost * share * static_cast<double>(excess_[name]) / static_cast<double>(lag));
    }
    for (const std::uint32_t name : names_) excess_[name] = 0;
    names_.clear();
    return lag > 0;
  }

  void add_excess(std::uint32_t name, std::int64_t time) {
    if (name >= excess_.size()) excess_.resize(name + 1);
    if (std::exchange(excess_[name], excess_[name] + time) == 0) names_.push_back(name);
  }

  /// Returns the sum of the excess that is left.
  std::int64_t take_off_own(Past& own, std::int64_t since) {
    own.each_since(since, [&](const Past::Entry& entry, std::int64_t time) {
      if (entry.name < excess_.size()) excess_[entry.name] = std::max<std::int64_t>(excess_[entry.name] - time, 0);
    });
    std::int64_t sum = 0;
    for (const std::uint32_t name : names_) sum += excess_[name];
    return sum;
  }

  void share_out(std::uint32_t peer, std::int64_t since, double cost_per_ns) {
    for (const std::uint32_t name : names_) {
      if (const std::int64_t excess = std::exchange(excess_[name], 0); excess > 0)
        charge(peer, name, cost_per_ns * static_cast<double>(excess));
    }
    names_.clear();
    past_of(peer).each_since(since, [&](Past::Entry& entry, std::int64_t time) {
      entry.passed_on += cost_per_ns * static_cast<double>(time);
    });
  }

  const trace::Archive& archive_;
  WaitChoice choice_;
  const scan::Spools<Wait>& waits_;
  std::vector<bool> is_worker_;
  scan::Spools<Effort> efforts_;
  std::vector<std::unique_ptr<Past>> pasts_;
  std::uint32_t outside_ = archive_.regions().names()->code_of(outside_name);
  std::uint32_t fork_ = archive_.regions().names()->code_of(fork_name);
  std::uint32_t late_start_ = archive_.regions().names()->code_of(late_start_name);
  std::uint32_t unknown_ = archive_.regions().names()->code_of("(no delay seen)");
  /// By name: how much longer the peer spent in it. `names_` lists those that may not be 0.
  std::vector<std::int64_t> excess_;
  std::vector<std::uint32_t> names_;
  base::Memo<std::uint32_t> names_by_key_;
  std::vector<std::uint32_t> peer_of_ = std::vector(pasts_.size(), match::no_index);
  std::vector<std::pair<std::size_t, const TracedWait*>> in_order_;
  std::vector<Leg> legs_;
  std::vector<Excess> leg_excesses_;
  base::KeyIndex places_;
  std::vector<double> costs_;
};

}  // namespace

Causes find_causes(const scan::Scanner& scanner, const match::Waits& waits, scan::Spools<Effort> efforts,
                   WaitChoice choice) {
  CostTracer tracer(scanner, waits, std::move(efforts), choice);
  with_meetings(scanner, waits).each_moment(std::bind_front(&CostTracer::trace_together, &tracer), true);
  return tracer.causes();
}

}  // namespace otfmill::analysis
