#include "view/export/copies.hpp"

#include <algorithm>
#include <queue>

namespace otfmill::view {

Copies::Copies(const scan::Scanner& scanner, const CallFilter& shown)
    : Consumer({.contents = {.events = match::TransferJoiner::kinds()}}),
      lanes(scanner.archive().locations().size()),
      archive_(scanner.archive()),
      shown_(shown),
      joiners_(lanes.size()),
      found_(lanes.size()) {}

void Copies::in_order(const scan::Piece& piece) {
  joiners_[piece.location->index].join(archive_, piece, false, [&](const match::Transfer& copy) {
    if (copy.is_copy() && shown_.filter.window.overlaps(copy.start, copy.end) &&
        copy.end - copy.start >= shown_.min_duration_ns)
      found_[piece.location->index].push_back({{copy.start, copy.end}, copy.bytes, copy.direction});
  });
}

void Copies::finish() {
  using EndAndLane = std::pair<std::int64_t, std::size_t>;
  for (std::size_t location = 0; location < lanes.size(); ++location) {
    std::vector<Copy> copies = std::move(found_[location]);
    std::ranges::stable_sort(copies, {}, [](const Copy& copy) { return copy.time.from; });
    std::priority_queue<EndAndLane, std::vector<EndAndLane>, std::greater<>> ends;
    for (const Copy& copy : copies) {
      std::size_t lane = lanes[location].size();
      if (!ends.empty() && ends.top().first <= copy.time.from) {
        lane = ends.top().second;
        ends.pop();
      } else {
        lanes[location].emplace_back();
      }
      lanes[location][lane].push_back(copy);
      ends.emplace(copy.time.to, lane);
    }
  }
}

}  // namespace otfmill::view
