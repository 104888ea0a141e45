#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "jobs/cut/event_writer.hpp"

namespace otfmill::jobs {

/// The calls that are open on one location, as the scan pairs them, with all that it takes to enter them again.
class OpenCalls {
 public:
  OpenCalls(const trace::Archive& archive, const trace::Choice& regions) : archive_(archive), regions_(regions) {}

  void begin(const scan::Piece& piece);
  /// Takes the piece's events in order. Returns false for an Enter or a Leave that the cut does not keep.
  bool follow(const scan::EventData& event);
  /// Kept calls that the latest event has ended, though it is not kept itself.
  [[nodiscard]] const std::vector<HeldEvent>& owed_leaves() const { return owed_leaves_; }

  [[nodiscard]] bool empty() const { return stack_.empty() && suspended_.empty(); }
  void enter_all(EventWriter& out, Ticks time);
  void leave_all(EventWriter& out, Ticks time);
  /// Forgets all calls, as at a gap.
  void clear();

 private:
  /// The code and the fields of the switch to a task. All are 0 for the thread's own.
  using Task = std::array<std::uint64_t, 4>;

  /// The latest sampled call stack right in a call, and how much more time it may own.
  struct RunningSample {
    HeldEvent event;
    std::int64_t left_ns;
  };

  struct Call {
    HeldEvent enter;
    std::uint32_t region;
    bool kept;
    Task task;
    std::optional<RunningSample> sample{};
  };

  std::optional<RunningSample>& sample() { return stack_.empty() ? outer_sample_ : stack_.back().sample; }
  void follow_samples_and_tasks(const scan::EventData& event);
  bool follow_moves(const scan::EventData& event, scan::Transition transition);
  bool enter(const scan::EventData& event, std::uint32_t region);
  void resume(std::uint32_t region);
  void switch_to(const Task& task, EventWriter& out, Ticks time);

  const trace::Archive& archive_;
  const trace::Choice& regions_;
  const scan::Piece* piece_ = nullptr;
  std::size_t next_move_ = 0;
  bool after_gap_ = false;
  std::int64_t now_ns_ = INT64_MIN;
  std::vector<Call> stack_;
  std::map<Task, std::vector<Call>> suspended_;  ///< Innermost first.
  std::optional<RunningSample> outer_sample_;
  std::vector<HeldEvent> owed_leaves_;
  Task task_{};
  Task written_task_{};
};

}  // namespace otfmill::jobs
