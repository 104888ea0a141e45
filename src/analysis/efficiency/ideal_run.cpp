// A thread's ideal time is its work so far plus its delay so far. A call that needs a peer raises the delay until that
// is no earlier than the ideal time at which the peer's call began. The recorded times give an order in which each
// peer comes before those who need it, so the replay holds only what is under way.
#include "analysis/efficiency/ideal_run.hpp"

#include "base/flat_map.hpp"
#include "match/collective_needs.hpp"

namespace otfmill::analysis {
namespace {

using match::Call;
using match::Operation;

constexpr unsigned most_threads = 1U << 16;

class AttendanceWriter final : public match::MatchWriter {
 public:
  AttendanceWriter(const scan::Scanner& scanner, trace::Window run, scan::Spools<Attendance>& spools, unsigned thread)
      : run_(run),
        out_(spools),
        needs_(scanner.archive()),
        meeting_(std::uint64_t{thread} * scanner.crew().size + scanner.crew().rank),
        stride_(std::uint64_t{most_threads} * scanner.crew().size) {}

  void add_message(const Operation& send, const Operation& receive) override {
    link(receive.completing, send.posting);
    if (match::awaits_receiver(send, receive)) link(send.completing, receive.posting);
  }

  void add_collective(std::span<const Operation> parts) override {
    if (!needs_.take(parts)) return;
    // Parts that need the start of one list share a meeting, so a collective of N ranks takes 2 N records.
    std::vector<std::pair<std::span<const Operation* const>, std::vector<const Call*>>> shared;
    for (const Operation& part : parts) {
      const std::span<const Operation* const> needed = needs_.needed_by(part);
      if (needed.empty() || !counts(part.completing)) continue;
      if ((part.flags & Operation::neighbourhood) != 0) {
        for (const Operation* neighbour : needed) link(part.completing, neighbour->posting);
        continue;
      }
      auto found = std::ranges::find(shared, needed.data(), [](const auto& one) { return one.first.data(); });
      if (found == shared.end()) found = shared.insert(found, {needed, {}});
      if (needed.size() > found->first.size()) found->first = needed;
      found->second.push_back(&part.completing);
    }
    for (const auto& [needed, calls] : shared) {
      meeting_ += stride_;
      for (const Operation* part : needed) arrive(part->posting, part->posting.start, calls.size());
      for (const Call* call : calls) depart(*call);
    }
  }

  void flush() override { out_.flush(); }

 private:
  [[nodiscard]] bool counts(const Call& call) const { return call.end > run_.from && call.start < run_.to; }

  void link(const Call& own, const Call& awaited) {
    if (!counts(own)) return;
    meeting_ += stride_;
    arrive(awaited, std::min(awaited.start, own.end), 1);
    depart(own);
  }

  /// `time` is before the call's start only where the clocks differ.
  void arrive(const Call& call, std::int64_t time, std::size_t needed_by) {
    out_.add({},
             {time, call.work - (call.start - time), meeting_, call.location, static_cast<std::uint32_t>(needed_by)});
  }
  void depart(const Call& call) { out_.add({}, {call.end, call.work, meeting_, call.location, 0}); }

  trace::Window run_;
  scan::Spools<Attendance>::Writer out_;
  match::CollectiveNeeds needs_;
  /// No two writers of any MPI rank use the same number.
  std::uint64_t meeting_;
  std::uint64_t stride_;
};

class Replay {
 public:
  explicit Replay(const match::Matcher& matcher) : start_(matcher.run().from) {
    for (const match::LocationFacts& facts : matcher.facts())
      run.delays.push_back(facts.span ? matcher.run().within({INT64_MIN, facts.span->from}).length() : 0);
  }

  /// Takes all of one instant. Coarse clocks put whole chains of messages into one, in any order.
  void take(std::span<const Attendance> instant) {
    const bool may_chain = instant.front().needed_by > 0 && instant.back().needed_by == 0;
    for (std::size_t round = 0; pass_on(instant) && may_chain && round < instant.size();) ++round;
    for (const Attendance& one : instant) {
      if (one.needed_by > 0) continue;
      ++run.dependencies;
      if (Meeting* const meeting = open_.find(one.meeting); meeting != nullptr && --meeting->waiting == 0)
        open_.erase(one.meeting);
    }
  }

  IdealRun run;

 private:
  struct Meeting {
    std::int64_t latest_arrival;
    std::uint32_t waiting;
  };

  /// Returns whether an ideal time has risen that others may need.
  bool pass_on(std::span<const Attendance> instant) {
    bool has_risen = false;
    for (const Attendance& one : instant) {
      std::int64_t& delay = run.delays[one.location];
      if (one.needed_by > 0) {
        Meeting& meeting = open_.find_or_add(one.meeting, {INT64_MIN, one.needed_by});
        meeting.latest_arrival = std::max(meeting.latest_arrival, one.work + delay);
      } else if (const Meeting* const meeting = open_.find(one.meeting)) {
        // No thread is later than it really was, whatever the clocks say.
        const std::int64_t needed = std::min(meeting->latest_arrival, one.time - start_) - one.work;
        has_risen |= needed > delay;
        delay = std::max(delay, needed);
      }
    }
    return has_risen;
  }

  std::int64_t start_;
  base::FlatMap<Meeting> open_;
};

}  // namespace

IdealReplay::IdealReplay(scan::Scanner& scanner)
    : scanner_(scanner),
      matcher_(scanner.shared<match::Matcher>().want({.work = true})),
      attendances_(scanner.scratch()) {
  matcher_.feed([this](unsigned thread) {
    return std::make_unique<AttendanceWriter>(scanner_, matcher_.run(), attendances_, thread);
  });
}

const bool& IdealReplay::defer(std::function<void(IdealRun)> take) {
  attendances_.gather(scanner_.crew());
  return scanner_.defer(attendances_.bytes(), [this, take = std::move(take)] {
    Replay replay(matcher_);
    attendances_.take({}).each_moment([&](std::span<const Attendance> instant) { replay.take(instant); });
    take(std::move(replay.run));
  });
}

}  // namespace otfmill::analysis
