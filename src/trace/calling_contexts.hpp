#pragma once

#include <cstdint>
#include <vector>

#include "base/id_index.hpp"
#include "trace/definitions.hpp"
#include "trace/regions.hpp"

namespace otfmill::trace {

/// The call stacks that samples and unwound calls refer to, numbered from 0.
class CallingContexts {
 public:
  static constexpr std::uint32_t none = base::IdIndex<>::absent;

  CallingContexts(const Definitions& definitions, const Regions& regions);

  [[nodiscard]] bool empty() const { return contexts_.empty(); }
  /// `none` if the id has no definition.
  [[nodiscard]] std::uint32_t index_of(std::uint64_t id) const { return by_id_[id]; }
  /// Of the innermost frame, in `Regions`.
  [[nodiscard]] std::uint32_t region(std::uint32_t index) const { return contexts_[index].region; }
  /// `none` for an outermost frame.
  [[nodiscard]] std::uint32_t parent(std::uint32_t index) const { return contexts_[index].parent; }
  /// Replaces `regions` with those of all frames, outermost first.
  void unwind(std::uint32_t index, std::vector<std::uint32_t>& regions) const;
  /// How long a sample of this generator may stand for, in nanoseconds: four periods of a timer, else without end.
  [[nodiscard]] std::int64_t reach_ns(std::uint64_t generator) const;

 private:
  struct Context {
    std::uint32_t region;
    std::uint32_t parent;
  };

  void break_cycles();

  std::vector<Context> contexts_;
  base::IdIndex<> by_id_;
  base::IdIndex<std::uint64_t> reach_by_generator_;
};

}  // namespace otfmill::trace
