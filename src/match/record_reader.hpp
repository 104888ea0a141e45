// The first step of matching: each process's records, with the calls that they stand in.
#pragma once

#include <mutex>

#include "match/records.hpp"

namespace otfmill::match {

/// What the users of a matcher need of it together.
struct Wanted {
  bool messages = false;
  bool collectives = false;
  bool threads = false;  ///< Waits for other threads and for devices.
  bool work = false;     ///< `Call::work`, and each thread's times.
};

/// What the scan tells of one location.
struct LocationFacts {
  std::optional<trace::Window> span;  ///< From its first event to its last.
  bool uses_mpi = false;
  std::optional<std::int64_t> init_end;
  std::optional<std::int64_t> finalize_start;
};

struct RecordEncoding;

/// Reads every thread, whatever is selected.
class RecordReader final : public scan::PerLocation<LocationFacts> {
 public:
  explicit RecordReader(scan::Scanner& scanner);

  /// Call it before the pass.
  void want(Wanted more);
  [[nodiscard]] Wanted wanted() const { return wanted_; }

  std::unique_ptr<scan::Worker> make_worker(unsigned thread) override;
  void finish() override;

  /// Each has blocks of its own, so that those are nearly in order.
  enum Source : std::uint8_t { of_events, of_calls };
  /// By process and source. Each MPI rank has those that it has read.
  scan::Spools<Record> records;

 private:
  class PieceReader;

  const trace::Archive& archive_;
  const Roles& roles_;
  std::shared_ptr<const RecordEncoding> encoding_;
  Wanted wanted_;
  std::mutex mutex_;
  /// The records whose calls end in a later piece; and those calls' ends, by location and Enter.
  std::vector<Record> awaiting_end_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::int64_t> late_ends_;
};

}  // namespace otfmill::match
