#include "scan/piece_maker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "format/limits.hpp"
#include "otfmill/error.hpp"

namespace otfmill::scan {

LocationState::LocationState(const trace::Archive& archive, const EventFile& file, trace::Findings& findings)
    : local(std::make_unique<trace::LocalDefinitions>(archive, file.is_peer)),
      slices(archive, file.location->id, file.bytes),
      numbering(file.first_chunk) {
  trace::Findings counted_by_another_process;
  if (file.has_definitions && !local->read(*file.location, file.handover ? counted_by_another_process : findings))
    local.reset();
  if (!file.handover) return;
  const Handover& handover = *file.handover;
  numbering = EventNumbering::resumed_at(handover.next_event);
  times = TimeCheck(handover.last_ticks, handover.last_time);
  calls = {.open = handover.stack, .now = handover.last_time};
  events_read = handover.next_event - 1;
  for (const OpenCall& call : handover.stack) owners.regions.push_back(call.region);
  if (handover.last_ticks) owners.now = handover.last_time;
}

void PieceMaker::read(ScanPlan::Chunk chunk, LocationState& state) {
  state_ = &state;
  file_ = &plan_.files[chunk.file];
  decoder_.read(*file_->location, state.slices, chunk.index);
  piece_.first = chunk.index == file_->first_chunk;
  piece_.last = chunk.index + 1 == file_->end_chunk;
}

void PieceMaker::decode(const Contents& contents) {
  contents_ = &contents;
  decoder_.decode(*state_->local, contents);
  pair();
}

void PieceMaker::pair() {
  piece_.calls.resize(0);
  piece_.calls.unfinished = 0;
  piece_.calls.next_enter = 0;
  if (contents_->calls == CallDetail::none) return;
  if (contents_->calls == CallDetail::checked) return pairing_.pair_outer<false>(piece_);
  decoder_.outside_window() ? pairing_.pair_outer<true>(piece_) : pairing_.pair(piece_);
}

void PieceMaker::settle() {
  LocationState& state = *state_;
  const format::ChunkReader& reader = decoder_.chunk();
  const bool lost = state.rest_of_chunk_lost;
  std::optional<format::Fault> fault = lost ? std::nullopt : state.numbering.begin(reader);
  if (fault || lost) {
    decoder_.drop_events();
    pair();
  } else {
    fault = reader.fault();
  }
  const bool sound = !fault && !lost;
  state.rest_of_chunk_lost = !sound && !reader.ends_chunk();
  piece_.first_event = state.numbering.position();
  state.numbering.end(reader, sound);
  piece_.follows_gap = state.after_damage;
  ends_ = !sound || reader.ends_file();

  const bool pairs = contents_->calls != CallDetail::none;
  if (pairs && state.after_damage && piece_.size() > 0) resume_after_damage();
  if (fault) report(*fault);
  if (state.times.follow(plan_, decoder_, read_ahead())) pair();
  if (pairs) settle_calls();
  state.after_damage = fault || (state.after_damage && piece_.size() == 0);
  count_events(sound);
}

const Piece& PieceMaker::complete() {
  if (contents_->calls == CallDetail::rows) {
    if (piece_.calls.nest) pairing_.complete(piece_);
    if (!piece_.samples.empty() && piece_.samples.back().event + 1 == piece_.size()) find_next_enter();
  }
  if (owners_before_) own_by_calls(plan_.archive, *owners_before_, contents_->owners, ends_, piece_);
  owners_before_.reset();
  return piece_;
}

void PieceMaker::report(const format::Fault& fault) {
  trace::Damage damage = event_damage(decoder_.chunk(), fault, piece_.first_event + piece_.size());
  if (!state_->depths_known) damage.loss += ", and the calls since the damage before, whose depths are unknown";
  trace::report_damage(std::move(damage), plan_.archive.salvage() || file_->is_peer, piece_.findings);
  piece_.findings.sound_until[piece_.location->id] =
      piece_.size() > 0 ? piece_.times.back() : state_->times.last_time();
  state_->damaged = true;
}

/// The Enters of the calls that are open after a gap are lost, but their Leaves are still to come. If the rest of the
/// file is sound, counting those gives the later calls their true depths. If not, those calls are left out.
void PieceMaker::resume_after_damage() {
  ReadAhead ahead = read_ahead();
  CallPairing pairing(plan_.archive.regions());
  std::size_t open = 0;
  std::size_t lost = 0;
  for (std::uint64_t index = piece_.chunk; index < ahead.chunks(); ++index) {
    PieceDecoder& decoder = ahead.decode(index);
    state_->depths_known = !decoder.chunk().fault();
    if (!state_->depths_known) return;
    pairing.pair_outer<false>(decoder.piece());
    const std::size_t own = std::min(open, pairing.outer_leaves());
    lost += pairing.outer_leaves() - own;
    open += pairing.left_open() - own;
  }
  state_->calls.open.assign(std::min<std::size_t>(lost, format::limits::max_call_depth), OpenCall{});
}

void PieceMaker::settle_calls() {
  CallStack& stack = state_->calls;
  if (!state_->depths_known) {
    std::fill(piece_.steps.begin(), piece_.steps.end(), 0);
    pair();
  }
  const std::size_t open_before = stack.open.size();
  piece_.calls.nest =
      stack.nests_plainly() && !(options_.names_decide && switches_tasks(piece_)) && pairing_.nests_in(stack, piece_);
  if (piece_.calls.nest) {
    pairing_.settle(piece_, stack);
  } else {
    replay_calls(plan_.archive.regions(), options_.names_decide, decoder_.anomalies(), stack, state_->fates,
                 read_ahead());
  }
  if (stack.open.size() > format::limits::max_call_depth) {
    throw LimitError(fmt::format("{}: calls nest deeper than the limit of {}", decoder_.chunk().path(),
                                 format::limits::max_call_depth));
  }
  if (contents_->owners != OwnerDetail::none) settle_owners(open_before);
  if (contents_->calls == CallDetail::rows) piece_.calls.open = ends_ ? std::vector<OpenCall>() : stack.open;
  if (!ends_) return;
  end_open_calls(stack, decoder_.anomalies());
  state_->fates = {};
  state_->owners = {};
}

void PieceMaker::settle_owners(std::size_t open_before) {
  OwnerStack& owners = state_->owners;
  if (!is_owned_by_calls(owners, piece_)) return own_by_replay(plan_.archive, owners, open_before, ends_, piece_);
  owners_before_ = owners;
  owners.flush_end = flush_left_open(plan_.archive, owners, piece_);
  owners.regions.clear();
  for (const OpenCall& call : state_->calls.open) {
    if (call.event != 0) owners.regions.push_back(call.region);
  }
  if (piece_.size() == 0) return;
  const std::int64_t latest = piece_.latest_time();
  owners.now = std::max(latest, owners.now.value_or(latest));
}

void PieceMaker::count_events(bool sound) {
  LocationState& state = *state_;
  const format::ChunkReader& reader = decoder_.chunk();
  state.events_read += piece_.size();
  const bool counted_all = reader.ends_file() && (file_->handover || file_->first_chunk == 0);
  const std::uint64_t declared = piece_.location->declared_events;
  if (state.damaged && piece_.last)
    piece_.findings.survivors[piece_.location->id] =
        counted_all ? state.events_read : std::max<std::uint64_t>(declared, 1);
  const bool wrong_total = counted_all && !state.damaged && state.numbering.position() - 1 != declared;
  if (wrong_total || (sound && !reader.count_matches_header()))
    piece_.findings.add(trace::Anomaly::wrong_event_count, piece_.location->id);
}

void PieceMaker::find_next_enter() {
  const auto visit = [&](const Piece& piece, std::size_t index, std::uint64_t position) {
    if (piece.steps[index] > 0) piece_.calls.next_enter = position;
    return EventKind{piece.codes[index]} == EventKind::metric;
  };
  read_ahead().each_simultaneous(piece_, piece_.size() - 1, visit);
}

}  // namespace otfmill::scan
