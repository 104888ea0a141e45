#pragma once

#include <cstdint>
#include <memory>

#include "scan/piece_decoder.hpp"
#include "scan/plan.hpp"

namespace otfmill::scan {

/// Decodes other chunks of a location, for the rare events whose meaning depends on what comes later. It reports
/// nothing: the scan meets those chunks again. Not thread-safe.
class ReadAhead {
 public:
  ReadAhead(const trace::Archive& archive, const DecodeOptions& options, const EventFile& file,
            const trace::LocalDefinitions& local, SliceReader& slices)
      : archive_(archive), options_(options), file_(file), local_(local), slices_(slices) {}

  [[nodiscard]] std::uint64_t chunks() const { return slices_.grid.size(); }

  /// Holds the chunk's piece until the next call. Its calls and its `first_event` are not filled in.
  PieceDecoder& decode(std::uint64_t chunk, std::size_t most_bytes = SIZE_MAX) {
    if (!decoder_) decoder_ = std::make_unique<PieceDecoder>(archive_, options_);
    decoder_->read(*file_.location, slices_, chunk, most_bytes);
    // Salvaging must find the same damage here as in the scan.
    const Contents plain{.calls = CallDetail::checked};
    decoder_->decode(local_, archive_.salvage() || file_.is_peer ? Contents::everything(plain.calls) : plain);
    return *decoder_;
  }

  /// Calls `visit(piece, index, position)` for the events that follow `event` at the same time, also in later chunks,
  /// until it returns false.
  template <class Visit>
  void each_simultaneous(const Piece& first, std::size_t event, Visit visit) {
    constexpr std::size_t head_bytes = 16 << 10;
    const Piece* piece = &first;
    std::size_t index = event + 1;
    for (std::uint32_t distance = 1; distance < Piece::most_simultaneous; ++distance, ++index) {
      while (index == piece->size()) {
        const bool is_whole = piece == &first || index == 0 || archive_.anchor().event_chunk_bytes <= head_bytes;
        if (!is_whole || piece->bytes->fault() || piece->chunk + 1 >= chunks()) return;
        piece = &decode(piece->chunk + 1, head_bytes).piece();
        index = 0;
      }
      if (piece->times[index] != first.times[event]) return;
      if (!visit(*piece, index, first.first_event + event + distance)) return;
    }
  }

  /// Another one for the same location.
  [[nodiscard]] ReadAhead fresh() const { return {archive_, options_, file_, local_, slices_}; }

 private:
  const trace::Archive& archive_;
  const DecodeOptions& options_;
  const EventFile& file_;
  const trace::LocalDefinitions& local_;
  SliceReader& slices_;
  std::unique_ptr<PieceDecoder> decoder_;
};

}  // namespace otfmill::scan
