#pragma once

// One pass over a plan's chunks. Threads take the units in order, so one huge location keeps all of them busy.

#include <cstdint>
#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include "otfmill/options.hpp"
#include "scan/consumer.hpp"
#include "scan/piece_decoder.hpp"
#include "scan/plan.hpp"

namespace otfmill::scan {

using ProgressCallback = std::function<void(const Progress&)>;

struct ThreadTiming {
  std::uint64_t process = 0;  ///< Its rank, where several share the work.
  std::uint64_t chunks = 0;
  std::uint64_t events = 0;
  double read_seconds = 0;
  double decode_seconds = 0;
  double wait_seconds = 0;
  double in_order_seconds = 0;
  double worker_seconds = 0;
};

/// A time in which the tracer wrote its buffer out.
struct BufferFlush {
  std::uint32_t location;  ///< In `Locations`.
  trace::Window time;
};

struct ScanReport {
  std::uint64_t events = 0;
  /// From the first event that was read to the last.
  std::optional<trace::Window> span{};
  /// The archive's and the plan's too.
  trace::Findings findings{};
  std::vector<BufferFlush> flushes{};
  std::vector<ThreadTiming> threads{};

  /// Adds the report on other chunks.
  void merge(const ScanReport& other);

  static auto fields(auto& it) { return std::tie(it.events, it.span, it.findings, it.flushes, it.threads); }
};

/// What the consumers that read a location need of it together.
Contents contents_for(std::span<Consumer* const> consumers, const trace::Location& location);

/// Feeds the consumers, whose `needs.locations` are all filled in. Damage throws `DamageError` unless the archive is
/// being salvaged. No unit starts more than a few units after the oldest that is still unfinished, which bounds what
/// workers must hold to put their results in order.
ScanReport scan(const ScanPlan& plan, std::span<Consumer* const> consumers, const DecodeOptions& options,
                const ProgressCallback& progress);

}  // namespace otfmill::scan
