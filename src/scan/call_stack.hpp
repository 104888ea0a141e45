#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "scan/calls.hpp"

namespace otfmill::scan {

/// What one location's calls carry over from piece to piece.
struct CallStack {
  /// A thread team and a number in it. The default is the thread's own, implicit task.
  using TaskId = std::pair<std::uint64_t, std::uint64_t>;

  struct RunningTask {
    TaskId id{};
    TaskId interrupted{};  ///< The task that ran before it first did.
    std::size_t base = 0;  ///< Its calls start here in `open`, above those of the implicit task.
  };

  struct SuspendedTask {
    TaskId interrupted{};
    std::vector<OpenCall> calls;
  };

  /// A Leave that has come before its Enter.
  struct EarlyLeave {
    std::uint64_t leave;
    std::uint64_t enter;
  };

  /// Outermost first.
  std::vector<OpenCall> open;
  /// The time of the last event, up to which the calls' `self` is counted.
  std::int64_t now = 0;

  // The rest stays as it is here for as long as calls nest plainly.
  std::size_t calls_aside = 0;  ///< Of those in `open`.
  std::uint64_t ever_set_aside = 0;
  std::vector<EarlyLeave> early_leaves;
  RunningTask task;
  std::map<TaskId, SuspendedTask> suspended;
  /// The tasks that began the nested thread teams which are at work.
  std::vector<RunningTask> team_masters;

  [[nodiscard]] bool nests_plainly() const {
    return calls_aside == 0 && early_leaves.empty() && task.id == TaskId{} && team_masters.empty();
  }
};

}  // namespace otfmill::scan
