#pragma once

#include <cstdint>

#include "otfmill/record.h"

namespace otfmill::record {

/// An id's lowest bit says that its issue is in the trace. With hops alone it is not, and then no handler is either.
constexpr otfmill_message issue_recorded_bit = 1;

/// One thread's supply of ids for active messages, and its choice of the messages that get one.
class MessageIds {
 public:
  /// An even id, or 0 if the message is not sampled or MPI has not started.
  otfmill_message next() {
    if (skip_ > 0) {
      --skip_;
      return 0;
    }
    if (next_ == block_end_ && !take_block()) [[unlikely]]
      return 0;
    if (sample_ > 1) choose_next_sample();
    const otfmill_message id = next_;
    next_ += stride_;
    return id;
  }

 private:
  bool take_block();
  void choose_next_sample();

  std::uint64_t skip_ = 0;
  otfmill_message next_ = 0;
  otfmill_message block_end_ = 0;
  std::uint64_t stride_ = 0;
  std::uint64_t sample_ = 1;
  std::uint64_t place_in_period_ = 0;
  std::uint64_t random_ = 0;
};

}  // namespace otfmill::record
