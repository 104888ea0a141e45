#include "analysis/waits/causes.hpp"

#include <deque>
#include <unordered_map>

#include "analysis/kept_names.hpp"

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

/// What one location did before the time that the search has got to, the latest first.
class Past {
 public:
  struct Entry {
    std::int64_t end;
    std::int64_t time;
    std::uint32_t name;  ///< `no_index` for a wait.
    bool is_traced = false;
    double passed_on = 0;  ///< What a wait has cost others.
  };

  explicit Past(scan::Spool<Stretch> stretches) : reader_(std::move(stretches), true) {}

  /// Makes `entries` those from `since` to `now`, and perhaps more. Returns `since`, or a later time if they are too
  /// many.
  template <class NameOf>
  std::int64_t cover(std::int64_t since, std::int64_t now, NameOf name_of) {
    constexpr std::size_t most_entries = 1024;
    while (!entries.empty() && entries.front().end > now) entries.pop_front();
    for (; reader_.peek() != nullptr && reader_.peek()->end > since; reader_.pop()) {
      const auto [end, what, time] = *reader_.peek();
      if (entries.size() >= most_entries && end < entries.back().end) return end;
      if (what == Stretch::waiting) waits_from_ = end - time;
      if (end <= now && (what == Stretch::waiting || end <= waits_from_))
        entries.push_back({end, time, what == Stretch::waiting ? match::no_index : name_of(what)});
    }
    return since;
  }

  /// With the part of each entry's time that lies after `since`.
  template <class Visit>
  void each_since(std::int64_t since, Visit visit) {
    for (auto entry = entries.begin(); entry != entries.end() && entry->end > since; ++entry)
      visit(*entry, since < entry->end - entry->time ? entry->time : entry->end - since);
  }

  std::deque<Entry> entries;

 private:
  scan::Spool<Stretch>::Reader reader_;
  std::int64_t waits_from_ = INT64_MAX;
};

/// Takes the waits from the last to the first, so that each knows what it has cost others.
class CostTracer {
 public:
  CostTracer(const scan::Scanner& scanner, scan::Spools<Stretch> stretches, WaitChoice choice)
      : archive_(scanner.archive()),
        choice_(choice),
        stretches_(std::move(stretches)),
        pasts_(archive_.locations().size()) {}

  /// These end at once, so one may have been passed on to another.
  void trace_together(std::vector<TracedWait>& waits) {
    if (waits.size() > 1) put_followers_first(waits);
    for (const TracedWait& wait : waits) trace(wait);
    waits.clear();
  }

  [[nodiscard]] Causes causes() const {
    Causes all;
    for (std::size_t index = 0; index < costs_.size(); ++index)
      all[{places_[index].first, places_[index].second}] = costs_[index];
    return all;
  }

 private:
  static void put_followers_first(std::vector<TracedWait>& waits) {
    std::unordered_map<std::uint32_t, std::uint32_t> peer_of;
    for (const TracedWait& one : waits) peer_of[one.wait.location] = one.wait.peer;
    std::unordered_map<std::uint32_t, std::size_t> chain_of;
    for (const auto& [location, peer] : peer_of) {
      std::size_t& chain = chain_of[location];
      for (auto next = peer_of.find(peer); next != peer_of.end() && chain < waits.size();
           next = peer_of.find(next->second))
        ++chain;
    }
    std::ranges::stable_sort(waits, std::greater(), [&](const TracedWait& one) { return chain_of[one.wait.location]; });
  }

  Past& past_of(std::uint32_t location) {
    if (!pasts_[location]) pasts_[location] = std::make_unique<Past>(stretches_.take({location, 0}));
    return *pasts_[location];
  }

  [[nodiscard]] std::uint32_t name_of(std::uint64_t what) const {
    if (what >= Stretch::outside) return what == Stretch::outside ? outside_ : late_start_;
    return choice_.filter.name_of(archive_.regions().index_of_key(what));
  }

  void charge(std::uint32_t location, std::uint32_t name, double cost) {
    const std::uint32_t place = places_.number_of({archive_.locations()[location].process, name});
    costs_.resize(places_.size());
    costs_[place] += cost;
  }

  void trace(const TracedWait& traced) {
    const Wait& wait = traced.wait;
    const auto names = std::bind_front(&CostTracer::name_of, this);
    Past& own = past_of(wait.location);
    Past& peer = past_of(wait.peer);
    own.cover(wait.end - 1, wait.end, names);
    own.entries.front().is_traced = true;
    const double cost =
        own.entries.front().passed_on +
        static_cast<double>(choice_(wait) ? choice_.filter.window.within({wait.start, wait.end}).length() : 0);
    if (cost == 0) return;
    const std::int64_t since = peer.cover(own.cover(traced.since, wait.end, names), wait.end, names);
    std::int64_t lag = 0;
    peer.each_since(since, [&](const Past::Entry& entry, std::int64_t time) {
      if (entry.name == match::no_index) {
        lag += entry.is_traced ? 0 : time;
        return;
      }
      if (entry.name >= excess_.size()) excess_.resize(entry.name + 1);
      if (std::exchange(excess_[entry.name], excess_[entry.name] + time) == 0) names_.push_back(entry.name);
    });
    own.each_since(since, [&](const Past::Entry& entry, std::int64_t time) {
      if (entry.name < excess_.size()) excess_[entry.name] = std::max<std::int64_t>(excess_[entry.name] - time, 0);
    });
    for (const std::uint32_t name : names_) lag += excess_[name];
    if (lag == 0) charge(wait.peer, unknown_, cost);
    share_out(wait.peer, since, lag == 0 ? 0 : cost / static_cast<double>(lag));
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
  scan::Spools<Stretch> stretches_;
  std::vector<std::unique_ptr<Past>> pasts_;
  std::uint32_t outside_ = archive_.regions().names()->code_of(outside_name);
  std::uint32_t late_start_ = archive_.regions().names()->code_of(late_start_name);
  std::uint32_t unknown_ = archive_.regions().names()->code_of("(no delay seen)");
  /// By name: how much longer the peer spent in it. `names_` lists those that may not be 0.
  std::vector<std::int64_t> excess_;
  std::vector<std::uint32_t> names_;
  base::KeyIndex places_;
  std::vector<double> costs_;
};

}  // namespace

Causes find_causes(const scan::Scanner& scanner, const match::Waits& waits, scan::Spools<Stretch> stretches,
                   WaitChoice choice) {
  scanner.scratch().begin_phase(2 * waits.by_location.bytes() + stretches.bytes());
  CostTracer tracer(scanner, std::move(stretches), choice);
  std::vector<TracedWait> together;
  for (scan::Spool<TracedWait>::Reader reader(with_meetings(scanner, waits), true); reader.peek() != nullptr;
       reader.pop()) {
    if (!together.empty() && together[0].wait.end != reader.peek()->wait.end) tracer.trace_together(together);
    together.push_back(*reader.peek());
  }
  tracer.trace_together(together);
  scanner.scratch().begin_phase(0);
  return tracer.causes();
}

}  // namespace otfmill::analysis
