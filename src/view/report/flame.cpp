#include "view/report/flame.hpp"

#include <algorithm>
#include <map>

#include "analysis/profile/profile.hpp"
#include "analysis/profile/rows.hpp"

namespace otfmill::view {
namespace {

using analysis::no_node;

table::SchemaPtr paths_schema(const trace::Regions& regions) {
  using enum ColumnType;
  using table::column;
  return table::make_schema(
      "paths", "",
      {column("node", uint32), column("parent", uint32), column("name", text).from(regions.names()),
       column("paradigm", text), column("calls", int64), column("inclusive_ns", int64), column("self_ns", int64)});
}

/// At most `most_nodes` are wider than this. Taking only those leaves no tie for the threads' timing to decide.
base::Int128 widest_left_out(std::vector<base::Int128> widths, std::size_t most_nodes) {
  if (widths.size() <= most_nodes) return 0;
  const auto first_left_out = widths.begin() + static_cast<std::ptrdiff_t>(most_nodes);
  std::nth_element(widths.begin(), first_left_out, widths.end(), std::greater());
  return *first_left_out;
}

}  // namespace

Flame::Flame(scan::Scanner& scanner)
    : Merging({{.window = scanner.filter().window, .owners = scan::OwnerDetail::frames}}),
      scanner_(scanner),
      names_(scanner.shared<analysis::KeptNames>()) {}

void Flame::add(const scan::Piece& piece, analysis::SumsByPath<FlameSums>& paths) const {
  const std::span<const scan::Frame> frames = piece.owners.frames;
  const trace::Window window = scanner_.filter().window;
  if (frames.empty() || !window.overlaps(frames[0].begin, frames[0].end)) return;
  const std::span<const std::uint32_t> nodes = paths.tree.place(frames, names_);
  const bool has_outside =
      analysis::shows_outside_unasked(scanner_.filter()) && piece.location->type != LocationType::metric;
  const std::uint32_t outside_node = has_outside ? paths.tree.child(no_node, names_.outside) : no_node;
  paths.sums.resize(paths.tree.size());

  constexpr std::size_t frames_ahead = 16;
  FlameSums* const sums = paths.sums.data();
  std::int64_t outside = window.within({frames[0].begin, frames[0].end}).length();
  for (std::size_t index = 1; index < frames.size(); ++index) {
    if (index + frames_ahead < frames.size() && nodes[index + frames_ahead] != no_node)
      __builtin_prefetch(sums + nodes[index + frames_ahead]);
    const std::uint32_t caller = nodes[frames[index].parent];
    if (nodes[index] == caller) continue;
    const std::int64_t time = window.within({frames[index].begin, frames[index].end}).length();
    sums[nodes[index]].inclusive += time;
    sums[nodes[index]].calls += piece.owners.counts_as_call(index, window) ? 1 : 0;
    outside -= caller == no_node ? time : 0;
  }
  if (has_outside) sums[outside_node].inclusive += outside;
}

Excerpt Flame::widest_paths(std::size_t most_nodes) const {
  const trace::Regions& regions = scanner_.archive().regions();
  const auto& [tree, sums] = result();
  std::vector<base::Int128> widths;
  std::vector<base::Int128> in_callees(sums.size());
  for (std::size_t node = 0; node < sums.size(); ++node) {
    if (sums[node].inclusive > 0 || sums[node].calls > 0) widths.push_back(sums[node].inclusive);
    if (tree.parent(node) != no_node) in_callees[tree.parent(node)] += sums[node].inclusive;
  }
  const std::size_t nodes = widths.size();
  const base::Int128 too_narrow = widest_left_out(std::move(widths), most_nodes);
  // By node and name.
  std::map<std::uint32_t, std::map<std::string_view, std::uint32_t>> callees;
  for (std::uint32_t node = 0; node < sums.size(); ++node) {
    if (sums[node].inclusive > too_narrow) callees[tree.parent(node)][(*regions.names())[tree.name(node)]] = node;
  }
  const auto paradigms = analysis::paradigms_by_name(scanner_);
  table::Batch table(paths_schema(regions));
  std::vector<std::uint32_t> listed{no_node};
  for (std::size_t caller = 0; caller < listed.size(); ++caller) {
    for (const auto& [text, node] : callees[listed[caller]]) {
      const std::uint32_t name = tree.name(node);
      const auto [inclusive, calls] = sums[node];
      table.add_row(listed.size(), caller, name, format::name_of(paradigms[name].value_or(Paradigm{})), calls,
                    base::saturated(inclusive), base::saturated(inclusive - in_callees[node]));
      listed.push_back(node);
    }
  }
  const std::size_t rows_of_whole = nodes <= most_nodes ? table.rows() : nodes;
  return {std::move(table), rows_of_whole};
}

}  // namespace otfmill::view
