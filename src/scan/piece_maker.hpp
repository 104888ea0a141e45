#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "scan/call_pairing.hpp"
#include "scan/call_replay.hpp"
#include "scan/event_numbering.hpp"
#include "scan/owner_tracking.hpp"
#include "scan/piece_decoder.hpp"
#include "scan/plan.hpp"
#include "scan/time_check.hpp"

namespace otfmill::scan {

/// What a location's chunks share while it is being read.
struct LocationState {
  /// Reads the file's definitions. If they are damaged, `local` stays null and there is nothing to read.
  LocationState(const trace::Archive& archive, const EventFile& file, trace::Findings& findings);

  std::unique_ptr<trace::LocalDefinitions> local;
  SliceReader slices;

  // The rest is used only in a chunk's turn.
  EventNumbering numbering;
  TimeCheck times;
  CallStack calls;
  Fates fates;
  OwnerStack owners;
  std::uint64_t events_read = 0;
  bool damaged = false;
  bool after_damage = false;
  bool rest_of_chunk_lost = false;  ///< A fault in one slice takes the later ones too.
  bool depths_known = true;
};

/// Makes a chunk into a piece in four steps, of which only `settle` must wait for the location's earlier chunks.
/// Not thread-safe: use one per thread.
class PieceMaker {
 public:
  PieceMaker(const ScanPlan& plan, const DecodeOptions& options)
      : plan_(plan), options_(options), decoder_(plan.archive, options), pairing_(plan.archive.regions()) {}

  void read(ScanPlan::Chunk chunk, LocationState& state);
  /// The window of `contents` is in the options' unit. It and the state must last until `complete`.
  void decode(const Contents& contents);
  /// Throws `DamageError` at damage, unless the archive is being salvaged or the location is a peer.
  void settle();
  const Piece& complete();

 private:
  [[nodiscard]] ReadAhead read_ahead() const {
    return {plan_.archive, options_, *file_, *state_->local, state_->slices};
  }
  void pair();
  void report(const format::Fault& fault);
  void resume_after_damage();
  void settle_calls();
  void settle_owners(std::size_t open_before);
  void count_events(bool sound);
  void find_next_enter();

  const ScanPlan& plan_;
  const DecodeOptions& options_;
  PieceDecoder decoder_;
  Piece& piece_ = decoder_.piece();
  CallPairing pairing_;

  const EventFile* file_ = nullptr;
  LocationState* state_ = nullptr;
  const Contents* contents_ = nullptr;
  /// Whether the calls that are open at the piece's end stay so for ever.
  bool ends_ = false;
  /// If the owners are left for `complete`, those at the piece's start.
  std::optional<OwnerStack> owners_before_;
};

}  // namespace otfmill::scan
