#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "scan/plan.hpp"

namespace otfmill::scan {

/// Hands out a plan's units, and gives each location's chunks their turns. Its lock is taken a few times per chunk.
class ScanSchedule {
 public:
  explicit ScanSchedule(const ScanPlan& plan);

  /// Nothing when all are taken, or after `stop`.
  std::optional<std::size_t> take_unit();
  void finish_unit(std::size_t unit);

  /// Each chunk gets two turns: one in which the scan settles it, and one for the consumers.
  enum class Turn : std::uint8_t { settle, consume };

  /// Waits until the file's earlier chunks have had this turn. Returns false after `stop`.
  bool await_turn(ScanPlan::Chunk chunk, Turn turn);
  void end_turn(ScanPlan::Chunk chunk, Turn turn);

  void stop();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t lead_;  ///< How far beyond the oldest unfinished unit work may start.
  std::size_t next_unit_ = 0;
  std::size_t oldest_unfinished_ = 0;
  std::vector<bool> finished_;
  std::vector<std::array<std::uint64_t, 2>> turns_;  ///< For each file and turn, the chunk that is next.
  bool stopped_ = false;
};

}  // namespace otfmill::scan
