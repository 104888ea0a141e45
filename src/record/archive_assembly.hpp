#pragma once

#include <cstdint>
#include <map>

#include "format/anchor.hpp"
#include "record/clock_correction.hpp"
#include "record/global_definitions.hpp"
#include "record/process_archive.hpp"

namespace otfmill::record {

/// The part of finishing a recording that needs all processes: the global definitions and the anchor. It takes one
/// journal at a time and keeps none. Throws the errors of otfmill/error.hpp.
class ArchiveAssembly {
 public:
  /// `first` is the first journal that is usable.
  ArchiveAssembly(RecordingPaths paths, const Journal& first);

  /// Call this for each rank in turn.
  LocalDefinitions add_process(std::int64_t rank, const Journal& journal, const EventTotals& totals);
  /// Whether the process is known to be on rank 0's clock, or to have the offsets that take it there.
  [[nodiscard]] bool knows_clock_of(const Journal& journal) const;

  Symbols& symbols() { return definitions_.symbols(); }

  /// Call this last of all, since an anchor says that the archive is whole.
  void write(const std::string& description);

 private:
  [[nodiscard]] definition::ClockProperties clock_properties() const;

  RecordingPaths paths_;
  GlobalDefinitions definitions_;
  format::Anchor anchor_;
  double ticks_per_second_;
  std::map<std::int64_t, ClockCorrection> corrections_;  ///< By the rank that measured for its host.
  ClockReading first_reading_;                           ///< In the archive's ticks.
  std::uint64_t begin_ = UINT64_MAX;
  std::uint64_t end_ = 0;
  std::uint64_t longest_definition_bytes_;
};

}  // namespace otfmill::record
