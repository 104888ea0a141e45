#include "analysis/profile/rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "analysis/profile/tree_order.hpp"

namespace otfmill::analysis {
namespace {

table::SchemaPtr profile_schema(const trace::Archive& archive, const ProfileSums& sums) {
  const ProfileLayout& layout = sums.layout;
  using enum ColumnType;
  using table::column;
  const ProfileBy by = layout.options.by;
  std::vector<table::ColumnSchema> columns;
  if (layout.options.bins > 0) {
    columns = {column("bin", uint32, "The bin's number, from 0."), column("start_ns", int64, "Where the bin starts."),
               column("end_ns", int64, "Where the bin ends.")};
  }
  if (by == ProfileBy::thread) columns.push_back(column("location", uint64, "The thread's id."));
  if (!layout.sums_processes()) {
    columns.push_back(column("process", text, "The process's name.").from(archive.locations().process_names()));
  }
  if (by == ProfileBy::process) columns.push_back(column("rank", uint32, "In MPI_COMM_WORLD.").or_null());
  if (by == ProfileBy::thread) {
    columns.push_back(column("thread", text, "The thread's name.").from(archive.locations().thread_names()));
  }
  if (by == ProfileBy::path) {
    columns.push_back(column("node", uint32, "The row's number, from 0."));
    columns.push_back(column("parent", uint32, "The caller's node.").or_null());
    columns.push_back(column("depth", int32, "1 is outermost."));
  }
  columns.push_back(column("name", text, "The region's name.").from(archive.regions().names()));
  columns.push_back(column("paradigm", text, "That of the first region of this name.").or_null());
  columns.push_back(column("calls", int64, "Every call, recursive ones too."));
  columns.push_back(column("inclusive_ns", int64, "The time in the outermost calls, with their callees."));
  columns.push_back(column("self_ns", int64, "The time in the calls, without their callees."));
  if (layout.sums_processes()) {
    columns.push_back(column("min_ns", int64, "The least self time of a process."));
    columns.push_back(column("mean_ns", float64, "The mean self time of the processes."));
    columns.push_back(column("max_ns", int64, "The most self time of a process."));
    columns.push_back(column("imbalance", float64, "max_ns / mean_ns.").or_null());
  }
  for (std::size_t index = 0; index < layout.counters.size(); ++index) {
    if (sums.sampled[index] == 0) continue;
    const CallCounter& counter = layout.counters[index];
    const ColumnType type = counter.integer ? int64 : float64;
    columns.push_back(column(counter.name + "_inclusive", type, "The counter's increase, with callees."));
    columns.push_back(column(counter.name + "_self", type, "The counter's increase, without callees."));
  }
  return table::make_schema("profile", "Where the time went.", std::move(columns));
}

class ProfileTableMaker {
 public:
  ProfileTableMaker(const trace::Archive& archive, const trace::Filter& filter, const ProfileSums& sums)
      : sums_(sums), layout_(sums.layout), table_(profile_schema(archive, sums)) {
    const base::Dictionary& names = *archive.regions().names();
    std::vector<std::uint32_t> codes(names.size());
    std::iota(codes.begin(), codes.end(), 0);
    std::sort(codes.begin(), codes.end(), [&](std::uint32_t a, std::uint32_t b) { return names[a] < names[b]; });
    alphabetical_.resize(codes.size());
    for (std::uint32_t place = 0; place < codes.size(); ++place) alphabetical_[codes[place]] = place;

    paradigms_.resize(codes.size());
    base::Dictionary& paradigm_names = *table_.schema->columns[table_.schema->index_of("paradigm")].dictionary;
    const auto regions = archive.regions().defined();
    for (std::size_t index = 0; index < regions.size(); ++index) {
      std::optional<std::uint32_t>& paradigm = paradigms_[regions[index].name];
      if (!paradigm && filter.regions.keeps(index))
        paradigm = paradigm_names.code_of(format::name_of(regions[index].paradigm));
    }
  }

  table::Batch make() && {
    if (layout_.options.by == ProfileBy::path)
      add_tree();
    else if (layout_.options.by == ProfileBy::name)
      add_names();
    else
      add_groups();
    return std::move(table_);
  }

 private:
  [[nodiscard]] std::uint32_t name_of(const SumRows& rows, std::size_t row) const {
    return sums_.nodes[rows.keys[row].second].second;
  }

  /// By bin, then the longest first.
  [[nodiscard]] std::vector<std::uint32_t> sorted(const SumRows& rows, std::uint64_t CallSums::*time) const {
    std::vector<std::tuple<std::uint32_t, std::int64_t, std::uint32_t, std::uint32_t>> keys;
    keys.reserve(rows.size());
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      keys.emplace_back(rows.keys[row].first, ~(rows.sums[row].*time), alphabetical_[name_of(rows, row)], row);
    }
    std::sort(keys.begin(), keys.end());
    std::vector<std::uint32_t> order(keys.size());
    std::transform(keys.begin(), keys.end(), order.begin(), [](const auto& key) { return std::get<3>(key); });
    return order;
  }

  void add_names() {
    for (const std::uint32_t row : sorted(sums_.totals, &CallSums::self)) {
      begin_row(sums_.totals.keys[row].first);
      end_row(sums_.totals, row);
    }
  }

  void add_tree() {
    const SumRows& rows = sums_.totals;
    std::vector<std::uint32_t> parents(rows.size(), no_node);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto [bin, node] = rows.keys[row];
      // A caller is open in every bin in which its callee is.
      if (const std::uint32_t parent = sums_.nodes[node].first; parent != no_node)
        parents[row] = rows.keys.number_of_known({bin, parent});
    }
    for (const TreeRow& row : depth_first(sorted(rows, &CallSums::inclusive), parents)) {
      const std::size_t node = table_.rows();
      begin_row(rows.keys[row.item].first);
      put(node, row.parent, row.depth);
      end_row(rows, row.item);
    }
  }

  void add_groups() {
    struct Entry {
      std::uint32_t bin;
      std::uint32_t row;
      const decltype(sums_.groups)::value_type* group;
    };
    std::vector<Entry> entries;
    for (const auto& group : sums_.groups) {
      for (const std::uint32_t row : sorted(group.second, &CallSums::self)) {
        entries.push_back({group.second.keys[row].first, row, &group});
      }
    }
    if (layout_.bins() > 1)
      std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.bin < b.bin; });
    for (const auto [bin, row, group] : entries) {
      const trace::Location& location = *layout_.groups[group->first];
      begin_row(bin);
      if (layout_.options.by == ProfileBy::thread)
        put(location.id.value, location.process, location.thread);
      else
        put(location.process, location.rank);
      end_row(group->second, row);
    }
  }

  template <class... Values>
  void put(const Values&... values) {
    (table_.add(column_++, values), ...);
  }

  void begin_row(std::uint32_t bin) {
    column_ = 0;
    if (layout_.options.bins > 0) put(bin, layout_.edges[bin], layout_.edges[bin + 1]);
  }

  void end_row(const SumRows& rows, std::size_t row) {
    const CallSums& sums = rows.sums[row];
    const std::uint32_t name = name_of(rows, row);
    put(name, paradigms_[name], sums.calls, sums.inclusive, sums.self);
    if (layout_.sums_processes()) put_spread(sums_.spreads[row], static_cast<std::int64_t>(sums.self));
    const auto counts = rows.counts_of(row);
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (sums_.sampled[i / 2] == 0) continue;
      if (layout_.counters[i / 2].integer)
        put(std::llround(counts[i]));
      else
        put(counts[i]);
    }
  }

  void put_spread(Spread spread, std::int64_t self) {
    if (spread.processes < layout_.selected_groups) {
      spread = {std::min<std::int64_t>(spread.least, 0), std::max<std::int64_t>(spread.most, 0),
                layout_.selected_groups};
    }
    const double mean = static_cast<double>(self) / static_cast<double>(spread.processes);
    const auto imbalance = mean > 0 ? std::optional(static_cast<double>(spread.most) / mean) : std::nullopt;
    put(spread.least, mean, spread.most, imbalance);
  }

  const ProfileSums& sums_;
  const ProfileLayout& layout_;
  table::Batch table_;
  std::size_t column_ = 0;
  // By the code of a name.
  std::vector<std::uint32_t> alphabetical_;
  std::vector<std::optional<std::uint32_t>> paradigms_;
};

}  // namespace

table::Batch profile_table(const trace::Archive& archive, const trace::Filter& filter, ProfileSums& sums) {
  sums.finish_all();
  return ProfileTableMaker(archive, filter, sums).make();
}

}  // namespace otfmill::analysis
