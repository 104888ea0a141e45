#include "record/live/message_ids.hpp"

#include <atomic>

#include "record/live/recording.hpp"

namespace otfmill::record {

/// Ranks interleave their ids, which keeps them short in the file.
bool MessageIds::take_block() {
  constexpr std::uint64_t block = 1024;
  constexpr otfmill_message limit = otfmill_message{1} << 53;
  static std::atomic<std::uint64_t> next_serial = 1;

  const Recording& recording = *Recording::instance();
  const std::uint64_t ranks = recording.ranks();
  if (ranks == 0) return false;
  stride_ = 2 * ranks;
  const otfmill_message first =
      next_serial.fetch_add(block) * stride_ + 2 * static_cast<std::uint64_t>(recording.rank());
  if (first + block * stride_ >= limit) return false;
  next_ = first;
  block_end_ = first + block * stride_;
  sample_ = recording.options().sample;
  random_ += first;
  return true;
}

/// One in each period, at a random place: every Nth might always hit the same destination or handler.
void MessageIds::choose_next_sample() {
  random_ = random_ * 6364136223846793005U + 1442695040888963407U;
  const std::uint64_t place = (random_ >> 32) * sample_ >> 32;
  skip_ = sample_ - 1 - place_in_period_ + place;
  place_in_period_ = place;
}

}  // namespace otfmill::record
