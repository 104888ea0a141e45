#include "record/live/context_tree.hpp"

#include "record/live/recording.hpp"

namespace otfmill::record {
namespace {

/// A process's mapping table must fit into one chunk.
constexpr std::size_t most_contexts = 500'000;

std::int64_t number_of(CallingContextId context) { return context.defined() ? std::int64_t{context.value} : -1; }

}  // namespace

ContextTree& ContextTree::instance() {
  static auto* const tree = new ContextTree;
  return *tree;
}

CallingContextId ContextTree::child(CallingContextId parent, const StackFrame& frame) {
  Recording& recording = *Recording::instance();
  if (recording.stopped()) return {};
  const std::lock_guard lock(mutex_);
  if (frame.address != 0 && modules_.find(frame.address) == nullptr) refresh_modules();
  Journal::Context context{.parent = number_of(parent)};
  if (const LoadedModules::Loaded* const loaded = modules_.find(frame.address)) {
    const auto [entry, added] = module_numbers_.try_emplace(loaded->module, std::ssize(module_numbers_));
    if (added) recording.append({JournalEntry::Kind::module, {}, loaded->module.build_id + " " + loaded->module.path});
    context.module = entry->second;
    context.address = static_cast<std::int64_t>(frame.address - loaded->bias);
    context.function = static_cast<std::int64_t>(frame.function - loaded->bias);
  }
  return ids_.size() < most_contexts || ids_.contains(context) ? add(context) : CallingContextId{};
}

CallingContextId ContextTree::child(CallingContextId parent, RegionId region) {
  if (Recording::instance()->stopped()) return {};
  const std::lock_guard lock(mutex_);
  return add({.parent = number_of(parent), .region = region.value});
}

CallingContextId ContextTree::add(const Journal::Context& context) {
  using Kind = JournalEntry::Kind;
  const auto [entry, added] = ids_.try_emplace(context, CallingContextId{static_cast<std::uint32_t>(ids_.size())});
  if (added && context.region >= 0) {
    Recording::instance()->append({Kind::call, {context.parent, context.region}});
  } else if (added) {
    Recording::instance()->append({Kind::frame, {context.parent, context.module, context.address, context.function}});
  }
  return entry->second;
}

void ContextTree::note_libraries() {
  const std::lock_guard lock(mutex_);
  refresh_modules();
}

void ContextTree::refresh_modules() {
  if (modules_.refresh()) ++generation_;
}

}  // namespace otfmill::record
