#include "analysis/profile/sums.hpp"

#include <algorithm>

namespace otfmill::analysis {

void SumList::add_counts(std::size_t row, std::span<const Increase> more) {
  if (more.empty()) return;
  counts.resize(std::max(counts.size(), (row + 1) * width));
  for (std::size_t i = 0; i < width; ++i) counts[row * width + i] += more[i];
}

std::uint32_t SumRows::add(base::KeyIndex::Key key, const SumList& other, std::size_t other_row) {
  const std::uint32_t row = row_of(key);
  const CallSums& more = other.sums[other_row];
  sums[row].calls += more.calls;
  sums[row].samples += more.samples;
  sums[row].inclusive += more.inclusive;
  sums[row].self += more.self;
  add_counts(row, other.counts_of(other_row));
  return row;
}

SumRows& ProfileSums::rows_of(std::uint32_t group) {
  return groups.try_emplace(group, SumRows{{totals.width}}).first->second;
}

void ProfileSums::add(std::uint32_t group, std::span<const base::KeyIndex::Key> keys, const SumList& rows,
                      bool closes) {
  if (closes && !groups.contains(group)) return add_to_totals(keys, rows);
  SumRows& ours = rows_of(group);
  for (std::size_t row = 0; row < rows.size(); ++row) ours.add(keys[row], rows, row);
  if (closes) close(group);
}

void ProfileSums::widen_spread(std::size_t row, const Spread& more) {
  if (row == spreads.size()) return spreads.push_back(more);
  Spread& spread = spreads[row];
  spread = {std::min(spread.least, more.least), std::max(spread.most, more.most), spread.sum + more.sum,
            spread.processes + more.processes};
}

void ProfileSums::add_to_totals(std::span<const base::KeyIndex::Key> keys, const SumList& process) {
  for (std::size_t row = 0; row < process.size(); ++row) {
    const Int128 self = process.sums[row].self;
    widen_spread(totals.add(keys[row], process, row), {self, self, self, 1});
  }
  ++closed_groups;
}

void ProfileSums::close(std::uint32_t group) {
  if (const auto found = groups.extract(group)) add_to_totals(found.mapped().keys.keys(), found.mapped());
}

void ProfileSums::close_damaged(std::uint32_t group) {
  const auto found = groups.extract(group);
  const SumRows& rows = found.mapped();
  for (std::size_t row = 0; row < rows.size(); ++row) totals.add(rows.keys[row], rows, row);
  spreads.resize(totals.size());
}

void ProfileSums::add_missing_callers() {
  for (std::size_t row = 0; row < totals.size(); ++row) {
    const auto [bin, node] = totals.keys[row];
    if (nodes.parent(node) != no_node) totals.row_of({bin, nodes.parent(node)});
  }
  spreads.resize(totals.size());
}

void ProfileSums::merge(const ProfileSums& other, const scan::Renumbering& theirs) {
  std::vector<std::uint32_t> our_nodes;
  nodes.adopt(other.nodes, theirs, our_nodes);
  const auto add_row = [&](SumRows& ours, const SumRows& rows, std::size_t row) {
    return ours.add({rows.keys[row].first, our_nodes[rows.keys[row].second]}, rows, row);
  };
  for (const auto& [group, rows] : other.groups) {
    SumRows& ours = rows_of(group);
    for (std::size_t row = 0; row < rows.size(); ++row) add_row(ours, rows, row);
  }
  for (std::size_t row = 0; row < other.totals.size(); ++row)
    widen_spread(add_row(totals, other.totals, row), other.spreads[row]);
  closed_groups += other.closed_groups;
  failed_readings += other.failed_readings;
  falls += other.falls;
  for (std::size_t counter = 0; counter < sampled.size(); ++counter) sampled[counter] |= other.sampled[counter];
}

}  // namespace otfmill::analysis
