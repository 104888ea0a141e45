#include "scan/schedule.hpp"

namespace otfmill::scan {

ScanSchedule::ScanSchedule(const ScanPlan& plan) : lead_(2 * std::size_t{plan.threads}), finished_(plan.units()) {
  for (const EventFile& file : plan.files) turns_.push_back({file.first_chunk, file.first_chunk});
}

std::optional<std::size_t> ScanSchedule::take_unit() {
  std::unique_lock lock(mutex_);
  const auto over = [&] { return stopped_ || next_unit_ == finished_.size(); };
  changed_.wait(lock, [&] { return over() || next_unit_ < oldest_unfinished_ + lead_; });
  if (over()) return std::nullopt;
  return next_unit_++;
}

void ScanSchedule::finish_unit(std::size_t unit) {
  const std::lock_guard lock(mutex_);
  finished_[unit] = true;
  while (oldest_unfinished_ < finished_.size() && finished_[oldest_unfinished_]) ++oldest_unfinished_;
  changed_.notify_all();
}

bool ScanSchedule::await_turn(ScanPlan::Chunk chunk, Turn turn) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return stopped_ || turns_[chunk.file][static_cast<std::size_t>(turn)] == chunk.index; });
  return !stopped_;
}

void ScanSchedule::end_turn(ScanPlan::Chunk chunk, Turn turn) {
  const std::lock_guard lock(mutex_);
  turns_[chunk.file][static_cast<std::size_t>(turn)] = chunk.index + 1;
  changed_.notify_all();
}

void ScanSchedule::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  changed_.notify_all();
}

}  // namespace otfmill::scan
