#include "analysis/profile/sums.hpp"

#include <algorithm>

namespace otfmill::analysis {

std::uint32_t SumRows::add(base::KeyIndex::Key key, const SumRows& other, std::size_t other_row) {
  const std::uint32_t row = row_of(key);
  const CallSums& more = other.sums[other_row];
  sums[row].calls += more.calls;
  sums[row].samples += more.samples;
  sums[row].inclusive += more.inclusive;
  sums[row].self += more.self;
  for (std::size_t i = 0; i < width; ++i) counts[row * width + i] += other.counts[other_row * width + i];
  return row;
}

void SumRows::clear() {
  keys.clear();
  sums.clear();
  counts.clear();
}

std::vector<std::uint32_t> ProfileSums::adopt(const base::KeyIndex& their_nodes, const scan::Renumbering& theirs) {
  std::vector<std::uint32_t> ours;
  ours.reserve(their_nodes.size());
  for (const auto [parent, name] : their_nodes.keys())
    ours.push_back(nodes.number_of({parent == no_node ? no_node : ours[parent], theirs.name(name)}));
  return ours;
}

void ProfileSums::add(std::uint32_t group, const base::KeyIndex& their_nodes, const SumRows& rows) {
  add_group(group, adopt(their_nodes, {}), rows);
}

void ProfileSums::add_group(std::uint32_t group, const std::vector<std::uint32_t>& our_nodes, const SumRows& rows) {
  SumRows& ours = groups.try_emplace(group, SumRows{rows.width}).first->second;
  for (std::size_t row = 0; row < rows.size(); ++row)
    ours.add({rows.keys[row].first, our_nodes[rows.keys[row].second]}, rows, row);
}

void ProfileSums::widen_spread(std::size_t row, const Spread& more) {
  if (row == spreads.size()) return spreads.push_back(more);
  Spread& spread = spreads[row];
  spread = {std::min(spread.least, more.least), std::max(spread.most, more.most), spread.sum + more.sum,
            spread.processes + more.processes};
}

void ProfileSums::close(std::uint32_t group) {
  const auto found = groups.extract(group);
  if (!found) return;
  const SumRows& rows = found.mapped();
  for (std::size_t row = 0; row < rows.size(); ++row)
    widen_spread(totals.add(rows.keys[row], rows, row),
                 {rows.sums[row].self, rows.sums[row].self, rows.sums[row].self, 1});
  ++closed_groups;
}

void ProfileSums::close_damaged(std::uint32_t group) {
  const auto found = groups.extract(group);
  const SumRows& rows = found.mapped();
  for (std::size_t row = 0; row < rows.size(); ++row) totals.add(rows.keys[row], rows, row);
  spreads.resize(totals.size());
}

void ProfileSums::merge(const ProfileSums& other, const scan::Renumbering& theirs) {
  const std::vector<std::uint32_t> our_nodes = adopt(other.nodes, theirs);
  for (const auto& [group, rows] : other.groups) add_group(group, our_nodes, rows);
  for (std::size_t row = 0; row < other.totals.size(); ++row) {
    const auto [bin, node] = other.totals.keys[row];
    widen_spread(totals.add({bin, our_nodes[node]}, other.totals, row), other.spreads[row]);
  }
  closed_groups += other.closed_groups;
  failed_readings += other.failed_readings;
  falls += other.falls;
  for (std::size_t counter = 0; counter < sampled.size(); ++counter) sampled[counter] |= other.sampled[counter];
}

}  // namespace otfmill::analysis
