#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "format/chunk_reader.hpp"
#include "scan/piece.hpp"
#include "trace/filter.hpp"
#include "trace/local_definitions.hpp"

namespace otfmill::scan {

struct DecodeOptions {
  trace::TimeUnit unit = trace::TimeUnit::nanoseconds;
  /// The Enters and Leaves of the regions that this does not keep are taken as absent, so they add no depth.
  trace::Choice visible_regions;
};

/// Turns one chunk into the columns of a `Piece`, all but its calls. Not thread-safe: use one per thread.
class PieceDecoder {
 public:
  /// `window` is in the options' unit.
  PieceDecoder(const trace::Archive& archive, const DecodeOptions& options, trace::Window window,
               trace::Findings& findings)
      : archive_(archive), options_(options), window_(window), findings_(findings) {}

  /// Reads the chunk's bytes and finds its events.
  void read(const trace::Location& location, format::ChunkExtent extent);
  /// Afterwards `chunk().fault()` tells whether the piece stops at damage.
  void decode(const trace::LocalDefinitions& local, Piece& piece);

  [[nodiscard]] const format::ChunkReader& chunk() const { return chunk_; }

  /// Whether all of the last piece lies on one side of the window.
  [[nodiscard]] bool outside_window() const { return outside_window_; }

  /// Counts an anomaly at a time in the options' unit.
  void note(trace::Anomaly anomaly, std::int64_t time, std::uint64_t count = 1);

 private:
  static std::array<const format::RecordType*, 256> list_plain_types();
  void decode_others(const trace::LocalDefinitions& local, bool in_window, Piece& piece);
  void decode_samples(const trace::LocalDefinitions& local, const std::uint32_t*& next, Piece& piece);
  void decode_numbers(const trace::LocalDefinitions& local, const format::RecordType& type, std::uint32_t event,
                      Piece& piece);
  void decode_other(const trace::LocalDefinitions& local, std::uint32_t event, bool in_window, Piece& piece);
  void decode_attributes(const trace::LocalDefinitions& local, Piece& piece);
  void stop_at(std::uint32_t event, const format::Malformed& malformed, Piece& piece);
  void find_regions(const trace::LocalDefinitions& local, Piece& piece);
  void set_region(RegionId region, std::uint32_t event, Piece& piece);
  void check_time_order(const Piece& piece);

  const trace::Archive& archive_;
  const DecodeOptions& options_;
  trace::Window window_;
  trace::Findings& findings_;
  const trace::Location* location_ = nullptr;
  /// By code: the kinds whose fields are all numbers and ids, and that do nothing to the call stack.
  std::array<const format::RecordType*, 256> plain_types_ = list_plain_types();
  bool outside_window_ = false;
  format::ChunkReader chunk_;
  format::Record record_;
  std::vector<AttributeValue> attributes_;
};

}  // namespace otfmill::scan
