#include "analysis/runtime.hpp"

#include "base/text.hpp"

namespace otfmill::analysis {

void RuntimeEnds::merge(const RuntimeEnds& other, const scan::Renumbering& /*theirs*/) {
  last_init_end = std::max(last_init_end, other.last_init_end);
  last_finalize_start = std::max(last_finalize_start, other.last_finalize_start);
}

Runtime::Runtime(const scan::Scanner& scanner) : Merging(scan::Needs{}), scanner_(scanner) {
  const trace::Regions& regions = scanner.archive().regions();
  for (std::size_t region = 0; region < regions.defined().size(); ++region) {
    const std::string name = base::lower_case(regions.name(region));
    const Role otherwise = name == "mpi_finalize" ? Role::finalize : Role::none;
    roles_.push_back(name == "mpi_init" || name == "mpi_init_thread" ? Role::init : otherwise);
  }
}

void Runtime::add(const scan::Piece& piece, RuntimeEnds& ends) const {
  for (std::size_t event = 0; event < piece.size(); ++event) {
    if (piece.steps[event] == 0 || piece.regions[event] >= roles_.size()) continue;
    const bool enters = piece.steps[event] > 0;
    if (roles_[piece.regions[event]] != (enters ? Role::finalize : Role::init)) continue;
    std::int64_t& end = enters ? ends.last_finalize_start : ends.last_init_end;
    end = std::max(end, piece.times[event]);
  }
}

std::optional<trace::Window> Runtime::span() const {
  const std::optional<trace::Window> events = scanner_.find_span();
  const trace::Window window = scanner_.filter().window;
  if (!events || !window.overlaps(events->from, events->to)) return std::nullopt;
  if (!window.is_whole()) return events->within(window);
  const auto [start, end] = result();
  return events->within({start, end > start ? end : INT64_MAX});
}

}  // namespace otfmill::analysis
