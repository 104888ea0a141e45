#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "otfmill/record_kinds.hpp"
#include "record/unwind/unwinder.hpp"

namespace otfmill::record {

/// Turns one thread's call stacks into calling-context events. An open region keeps its place in every later context:
/// below it come the frames that the stack does not share with the one at its beginning.
class ThreadContexts {
 public:
  event::CallingContextEnter enter(CallStack stack, RegionId region);
  /// Of the innermost open region.
  event::CallingContextLeave leave();
  std::optional<event::CallingContextSample> sample(CallStack stack);

  /// For events that are taken back: the next one's unwind distance then counts from the context that was kept.
  void keep_context() { kept_path_ = path_; }
  void restore_context() { path_ = kept_path_; }

 private:
  struct Step {
    StackFrame frame;
    CallingContextId id;
  };
  struct OpenRegion {
    std::size_t depth;        ///< Of its own step, counted from 1.
    std::size_t stack_begin;  ///< In `open_stacks_`.
  };
  struct Child {
    CallingContextId parent;
    std::uint64_t address_or_region;
    bool operator==(const Child&) const = default;
  };
  struct ChildHash {
    std::size_t operator()(const Child& child) const noexcept {
      return child.address_or_region + (std::uint64_t{child.parent.value} << 32);
    }
  };

  /// Returns the number of functions that were newly entered.
  std::uint32_t move_to(CallStack stack);
  [[nodiscard]] CallStack below_open_region(CallStack stack) const;
  [[nodiscard]] CallingContextId current() const { return path_.empty() ? CallingContextId{} : path_.back().id; }
  CallingContextId child(std::uint64_t key, const auto& frame_or_region);

  std::vector<Step> path_;  ///< The context of the last event, outermost first.
  std::vector<Step> kept_path_;
  std::vector<OpenRegion> open_;
  std::vector<StackFrame> open_stacks_;
  std::unordered_map<Child, CallingContextId, ChildHash> children_;  ///< Spares the tree's lock.
  std::uint64_t generation_ = 0;
};

}  // namespace otfmill::record
