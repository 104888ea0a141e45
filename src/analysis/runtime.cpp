#include "analysis/runtime.hpp"

namespace otfmill::analysis {

void RuntimeEnds::merge(const RuntimeEnds& other, const scan::Renumbering& /*theirs*/) {
  last_init_end = std::max(last_init_end, other.last_init_end);
  last_finalize_start = std::max(last_finalize_start, other.last_finalize_start);
}

Runtime::Runtime(scan::Scanner& scanner)
    : Merging(scan::Needs{}), scanner_(scanner), roles_(scanner.shared<match::Roles>()) {}

void Runtime::add(const scan::Piece& piece, RuntimeEnds& ends) const {
  for (std::size_t event = 0; event < piece.size(); ++event) {
    if (piece.steps[event] == 0) continue;
    const bool enters = piece.steps[event] > 0;
    if (roles_[piece.regions[event]] != (enters ? match::Role::mpi_finalize : match::Role::mpi_init)) continue;
    std::int64_t& end = enters ? ends.last_finalize_start : ends.last_init_end;
    end = std::max(end, piece.times[event]);
  }
}

std::optional<trace::Window> Runtime::span() const {
  const std::optional<trace::Window> events = scanner_.find_span();
  const trace::Window window = scanner_.filter().window;
  if (!events || !window.overlaps(events->from, events->to)) return std::nullopt;
  return match::measured_run(*events, window, result().last_init_end, result().last_finalize_start);
}

}  // namespace otfmill::analysis
