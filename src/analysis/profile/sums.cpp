#include "analysis/profile/sums.hpp"

#include <algorithm>
#include <cstring>

#include "otfmill/error.hpp"

namespace otfmill::analysis {
namespace {

template <class Items>
void pack_items(std::string& bytes, const Items& items) {
  const std::uint64_t count = items.size();
  bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
  if (count > 0) bytes.append(reinterpret_cast<const char*>(items.data()), count * sizeof items[0]);
}

void unpack_bytes(std::string_view& bytes, void* to, std::size_t size) {
  if (size > bytes.size()) throw UsageError("a share of a profile is cut short");
  if (size > 0) std::memcpy(to, bytes.data(), size);
  bytes.remove_prefix(size);
}

template <class Items>
Items unpack_items(std::string_view& bytes) {
  std::uint64_t count = 0;
  unpack_bytes(bytes, &count, sizeof count);
  Items items;
  items.resize(count);
  unpack_bytes(bytes, items.data(), count * sizeof items[0]);
  return items;
}

void pack_rows(std::string& bytes, const SumRows& rows) {
  pack_items(bytes, rows.keys.keys());
  pack_items(bytes, rows.sums);
  pack_items(bytes, rows.counts);
}

/// Calls `take(row, key, sums, counts)`, with the keys' nodes renumbered.
template <class Take>
void unpack_rows(std::string_view& bytes, std::size_t width, const std::vector<std::uint32_t>& our_nodes, Take take) {
  const auto keys = unpack_items<std::vector<base::KeyIndex::Key>>(bytes);
  const auto sums = unpack_items<std::vector<CallSums>>(bytes);
  const auto counts = unpack_items<std::vector<double>>(bytes);
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const base::KeyIndex::Key key{keys[row].first, our_nodes[keys[row].second]};
    take(row, key, sums[row], std::span(counts).subspan(row * width, width));
  }
}

}  // namespace

std::size_t SumRows::add(base::KeyIndex::Key key, const CallSums& more, std::span<const double> more_counts) {
  const std::size_t row = keys.number_of(key);
  if (row == sums.size()) {
    sums.push_back(more);
    counts.insert(counts.end(), more_counts.begin(), more_counts.end());
    return row;
  }
  sums[row].calls += more.calls;
  sums[row].inclusive += more.inclusive;
  sums[row].self += more.self;
  for (std::size_t i = 0; i < width; ++i) counts[row * width + i] += more_counts[i];
  return row;
}

void SumRows::clear() {
  keys.clear();
  sums.clear();
  counts.clear();
}

std::vector<std::uint32_t> ProfileSums::adopt(const std::vector<base::KeyIndex::Key>& their_nodes) {
  std::vector<std::uint32_t> ours;
  ours.reserve(their_nodes.size());
  for (const auto [parent, name] : their_nodes) {
    ours.push_back(nodes.number_of({parent == no_node ? no_node : ours[parent], name}));
  }
  return ours;
}

SumRows& ProfileSums::rows_of(std::uint32_t group) {
  return groups.try_emplace(group, layout.counters.size()).first->second;
}

void ProfileSums::add(std::uint32_t group, const std::vector<base::KeyIndex::Key>& their_nodes, const SumRows& rows) {
  if (rows.size() == 0) return;
  const std::vector<std::uint32_t> our_nodes = adopt(their_nodes);
  SumRows& ours = rows_of(group);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto [bin, node] = rows.keys[row];
    ours.add({bin, our_nodes[node]}, rows.sums[row], rows.counts_of(row));
  }
}

void ProfileSums::add_sampled(const std::vector<std::uint8_t>& more) {
  for (std::size_t counter = 0; counter < more.size(); ++counter) sampled[counter] |= more[counter];
}

void ProfileSums::add_total(base::KeyIndex::Key key, const CallSums& sums, std::span<const double> counts,
                            const Spread& spread) {
  const std::size_t row = totals.add(key, sums, counts);
  if (row == spreads.size()) spreads.emplace_back();
  Spread& total = spreads[row];
  total.least = std::min(total.least, spread.least);
  total.most = std::max(total.most, spread.most);
  total.processes += spread.processes;
}

void ProfileSums::finish(std::uint32_t group) {
  const auto found = groups.find(group);
  if (!layout.sums_processes() || found == groups.end()) return;
  const SumRows& rows = found->second;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto self = static_cast<std::int64_t>(rows.sums[row].self);
    add_total(rows.keys[row], rows.sums[row], rows.counts_of(row), {self, self, 1});
  }
  groups.erase(found);
}

void ProfileSums::finish_all() {
  while (layout.sums_processes() && !groups.empty()) finish(groups.begin()->first);
}

std::string ProfileSums::to_bytes(const base::Dictionary& names) const {
  std::string bytes;
  base::KeyIndex used_names;
  std::vector<base::KeyIndex::Key> packed_nodes = nodes.keys();
  for (base::KeyIndex::Key& node : packed_nodes) node.second = used_names.number_of({node.second, 0});
  pack_items(bytes, used_names.keys());
  for (const base::KeyIndex::Key name : used_names.keys()) pack_items(bytes, names[name.first]);
  pack_items(bytes, packed_nodes);
  pack_items(bytes, sampled);
  pack_items(bytes, spreads);
  pack_rows(bytes, totals);
  std::vector<std::uint32_t> unfinished;
  unfinished.reserve(groups.size());
  for (const auto& [group, rows] : groups) unfinished.push_back(group);
  pack_items(bytes, unfinished);
  for (const auto& [group, rows] : groups) pack_rows(bytes, rows);
  return bytes;
}

void ProfileSums::add_bytes(std::string_view bytes, base::Dictionary& names) {
  auto codes = unpack_items<std::vector<base::KeyIndex::Key>>(bytes);
  for (base::KeyIndex::Key& code : codes) code.first = names.code_of(unpack_items<std::string>(bytes));
  auto their_nodes = unpack_items<std::vector<base::KeyIndex::Key>>(bytes);
  for (base::KeyIndex::Key& node : their_nodes) node.second = codes[node.second].first;
  const std::vector<std::uint32_t> our_nodes = adopt(their_nodes);

  add_sampled(unpack_items<std::vector<std::uint8_t>>(bytes));
  const auto their_spreads = unpack_items<std::vector<Spread>>(bytes);
  unpack_rows(bytes, totals.width, our_nodes, [&](std::size_t row, auto key, const auto& sums, auto counts) {
    add_total(key, sums, counts, their_spreads[row]);
  });
  for (const std::uint32_t group : unpack_items<std::vector<std::uint32_t>>(bytes)) {
    SumRows& ours = rows_of(group);
    unpack_rows(bytes, totals.width, our_nodes,
                [&](std::size_t /*row*/, auto key, const auto& sums, auto counts) { ours.add(key, sums, counts); });
  }
}

}  // namespace otfmill::analysis
