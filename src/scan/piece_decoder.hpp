#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "format/chunk_reader.hpp"
#include "scan/column_decoder.hpp"
#include "scan/needs.hpp"
#include "scan/piece.hpp"
#include "scan/slices.hpp"
#include "trace/filter.hpp"
#include "trace/local_definitions.hpp"

namespace otfmill::scan {

/// What holds for all consumers of a scan. Only the `fastotf2` layout changes any of it.
struct DecodeOptions {
  trace::TimeUnit unit = trace::TimeUnit::nanoseconds;
  /// The Enters and Leaves of the regions that this does not keep are taken as absent, so they add no depth.
  trace::Choice visible_regions{};
  /// If this is cleared, a Leave ends the innermost call whatever it names, and tasks are ignored.
  bool names_decide = true;
};

/// Counts anomalies of one piece.
struct AnomalyCounter {
  const trace::Clock& clock;
  trace::TimeUnit unit;
  Piece& piece;

  /// `time` is in the scan's unit.
  void add(trace::Anomaly anomaly, std::int64_t time) const {
    if (unit == trace::TimeUnit::ticks)
      time = clock.nanoseconds({clock.origin.value + static_cast<std::uint64_t>(time)});
    piece.findings.add(anomaly, piece.location->id, time);
  }
};

/// Turns one chunk into the columns of a `Piece`, all but its calls and owners. Not thread-safe: use one per thread.
class PieceDecoder {
 public:
  PieceDecoder(const trace::Archive& archive, const DecodeOptions& options) : archive_(archive), options_(options) {}

  /// Reads the chunk's bytes, or only about the first `most_bytes` of them, and finds its events.
  void read(const trace::Location& location, SliceReader& file, std::uint64_t chunk, std::size_t most_bytes = SIZE_MAX);
  /// Afterwards `chunk().fault()` tells whether the piece stops at damage. The window is in the options' unit.
  void decode(const trace::LocalDefinitions& local, const Contents& contents);
  /// Takes all events out of the piece.
  void drop_events();

  Piece& piece() { return piece_; }
  [[nodiscard]] const format::ChunkReader& chunk() const { return chunk_; }
  [[nodiscard]] const AnomalyCounter& anomalies() const { return anomalies_; }
  /// Whether all of the piece lies on one side of the window.
  [[nodiscard]] bool outside_window() const { return outside_window_; }

 private:
  void decode_events(const Contents& contents);
  void find_regions();
  void make_global(const format::RecordType& type, const KindColumns& columns);
  void follow_contexts(EventKind kind, std::int8_t step);
  void decode_samples();
  void decode_attributes();

  const trace::Archive& archive_;
  const DecodeOptions& options_;
  format::ChunkReader chunk_;
  Piece piece_;
  AnomalyCounter anomalies_{archive_.clock(), options_.unit, piece_};
  ColumnDecoder columns_;
  bool outside_window_ = false;
};

}  // namespace otfmill::scan
