#include "record/live/thread_contexts.hpp"

#include <algorithm>
#include <utility>

#include "record/live/context_tree.hpp"
#include "record/unfinished.hpp"

namespace otfmill::record {

CallingContextId ThreadContexts::child(std::uint64_t key, const auto& frame_or_region) {
  const Child wanted{current(), key};
  if (const auto known = children_.find(wanted); known != children_.end()) return known->second;
  const CallingContextId id = ContextTree::instance().child(wanted.parent, frame_or_region);
  if (id.defined()) children_.emplace(wanted, id);
  return id;
}

CallStack ThreadContexts::below_open_region(CallStack stack) const {
  if (open_.empty()) return stack;
  const CallStack opened = CallStack(open_stacks_).subspan(open_.back().stack_begin);
  const auto same_address = [](const StackFrame& a, const StackFrame& b) { return a.address == b.address; };
  auto [own, other] = std::mismatch(stack.begin(), stack.end(), opened.begin(), opened.end(), same_address);
  if (own != stack.end() && other != opened.end() && own->function == other->function) ++own;
  return {own, stack.end()};
}

std::uint32_t ThreadContexts::move_to(CallStack stack) {
  const std::uint64_t generation = ContextTree::generation();
  const bool addresses_hold = std::exchange(generation_, generation) == generation;
  if (!addresses_hold) children_.clear();

  stack = below_open_region(stack);
  auto next = stack.begin();
  std::size_t depth = open_.empty() ? 0 : open_.back().depth;
  const auto may_share = [&] { return addresses_hold && next != stack.end() && depth < path_.size(); };
  for (; may_share() && path_[depth].frame.address == next->address; ++next) ++depth;
  // A function that has only moved on to another instruction is not entered anew.
  const bool moved_on = may_share() && path_[depth].frame.function == next->function;

  path_.resize(depth);
  for (; next != stack.end(); ++next) {
    const CallingContextId id = child(next->address, *next);
    if (!id.defined()) break;
    path_.push_back({*next, id});
  }
  const auto added = static_cast<std::uint32_t>(path_.size() - depth);
  return moved_on && added > 0 ? added - 1 : added;
}

event::CallingContextEnter ThreadContexts::enter(CallStack stack, RegionId region) {
  constexpr std::uint64_t no_address = std::uint64_t{1} << 63;
  const std::uint32_t entered = move_to(stack) + 1;
  path_.push_back({{}, child(no_address | region.value, region)});
  open_.push_back({path_.size(), open_stacks_.size()});
  open_stacks_.insert(open_stacks_.end(), stack.begin(), stack.end());
  return {current(), entered + 1};
}

event::CallingContextLeave ThreadContexts::leave() {
  const auto [depth, stack_begin] = open_.back();
  const CallingContextId id = path_[depth - 1].id;
  open_.pop_back();
  open_stacks_.resize(stack_begin);
  path_.resize(depth - 1);
  return {id};
}

std::optional<event::CallingContextSample> ThreadContexts::sample(CallStack stack) {
  if (stack.empty()) return std::nullopt;
  const std::uint32_t entered = move_to(stack);
  if (path_.empty()) return std::nullopt;
  return event::CallingContextSample{current(), entered + 1};
}

}  // namespace otfmill::record
