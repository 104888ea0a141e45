// Two runs share no ids, so their rows are matched by names.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>

#include "analysis/profile/profile.hpp"
#include "analysis/profile/tree_order.hpp"
#include "base/key_index.hpp"

namespace otfmill::analysis {
namespace {

table::SchemaPtr comparison_schema(ProfileBy by, const std::shared_ptr<base::Dictionary>& texts) {
  using enum ColumnType;
  using table::column;
  std::vector<table::ColumnSchema> columns;
  if (by == ProfileBy::process || by == ProfileBy::thread)
    columns.push_back(column("process", text, "The process's name.").from(texts));
  if (by == ProfileBy::thread) columns.push_back(column("thread", text, "The thread's name.").from(texts));
  if (by == ProfileBy::path) add_tree_columns(columns);
  columns.push_back(column("name", text, "The region's name.").from(texts));
  for (const std::string figure : {"calls", "inclusive_ns", "self_ns"}) {
    const table::Unit unit = figure == "calls" ? table::Unit::none : table::Unit::nanoseconds;
    columns.push_back(column(figure, int64, "In this run.").in(unit));
    columns.push_back(column("other_" + figure, int64, "In the other run.").in(unit));
  }
  columns.push_back(table::time_column("change_ns", "self_ns - other_self_ns."));
  columns.push_back(column("ratio", float64, "self_ns / other_self_ns.").or_null());
  return table::make_schema({.name = "profile_comparison",
                             .doc = "Where two runs differ.",
                             .columns = std::move(columns),
                             .weight = "change_ns",
                             .is_tree = by == ProfileBy::path});
}

class ProfileComparison {
 public:
  explicit ProfileComparison(ProfileBy by) : by_(by), table_(comparison_schema(by, texts_)) {}

  /// `side` is 0 for this run and 1 for the other.
  void add(const table::Batch& profile, std::size_t side) {
    const auto text_codes = [&](const char* name) {
      std::vector<std::uint32_t> codes(profile.rows());
      const std::size_t column = profile.schema->index_of(name);
      for (std::size_t row = 0; row < codes.size(); ++row) codes[row] = texts_->code_of(profile.text(column, row));
      return codes;
    };
    const bool has_process = by_ == ProfileBy::process || by_ == ProfileBy::thread;
    const std::vector<std::uint32_t> names = text_codes("name");
    const std::vector<std::uint32_t> processes = has_process ? text_codes("process") : names;
    const std::vector<std::uint32_t> threads = by_ == ProfileBy::thread ? text_codes("thread") : processes;
    const table::Cells* parents = by_ == ProfileBy::path ? &profile["parent"] : nullptr;
    const std::array figures{&profile["calls"], &profile["inclusive_ns"], &profile["self_ns"]};

    std::vector<std::uint32_t> pair_by_row;
    for (std::size_t row = 0; row < profile.rows(); ++row) {
      std::uint32_t context = UINT32_MAX;
      if (has_process) context = places_.number_of({processes[row], threads[row]});
      if (parents != nullptr && !parents->is_null(row)) context = pair_by_row[parents->cells[row]];
      const std::uint32_t pair = keys_.number_of({context, names[row]});
      pair_by_row.push_back(pair);
      pairs_.resize(keys_.size());
      for (std::size_t i = 0; i < figures.size(); ++i) pairs_[pair][2 * i + side] += figures[i]->cells[row];
    }
  }

  table::Batch make() && {
    std::vector<std::uint32_t> order(pairs_.size());
    std::iota(order.begin(), order.end(), 0);
    const std::size_t figure = by_ == ProfileBy::path ? inclusive : self;
    const auto size = [&](std::uint32_t pair) { return std::abs(static_cast<double>(change(pair, figure))); };
    std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) { return size(a) > size(b); });
    if (by_ == ProfileBy::path)
      add_tree(order);
    else
      add_list(order);
    return std::move(table_);
  }

 private:
  /// Calls, inclusive time and self time, each of this run and then of the other.
  using Figures = std::array<std::uint64_t, 6>;
  static constexpr std::size_t inclusive = 2;
  static constexpr std::size_t self = 4;

  [[nodiscard]] std::int64_t change(std::uint32_t pair, std::size_t figure) const {
    return static_cast<std::int64_t>(pairs_[pair][figure] - pairs_[pair][figure + 1]);
  }

  void add_tree(const std::vector<std::uint32_t>& order) {
    std::vector<std::uint32_t> parents;
    for (const base::KeyIndex::Key key : keys_.keys()) parents.push_back(key.first);
    for (const TreeRow& row : depth_first(order, parents)) add_row(row.item, table_.rows(), row.parent, row.depth);
  }

  void add_list(const std::vector<std::uint32_t>& order) {
    for (const std::uint32_t pair : order) {
      const std::uint32_t place = keys_[pair].first;
      if (by_ == ProfileBy::thread)
        add_row(pair, places_[place].first, places_[place].second);
      else if (by_ == ProfileBy::process)
        add_row(pair, places_[place].first);
      else
        add_row(pair);
    }
  }

  template <class... Leading>
  void add_row(std::uint32_t pair, const Leading&... leading) {
    const Figures& figures = pairs_[pair];
    const auto ours = static_cast<double>(static_cast<std::int64_t>(figures[self]));
    const auto theirs = static_cast<double>(static_cast<std::int64_t>(figures[self + 1]));
    const auto ratio = table::only_if(theirs > 0, ours / theirs);
    std::apply(
        [&](auto... figure) { table_.add_row(leading..., keys_[pair].second, figure..., change(pair, self), ratio); },
        figures);
  }

  ProfileBy by_;
  std::shared_ptr<base::Dictionary> texts_ = std::make_shared<base::Dictionary>();
  table::Batch table_;
  base::KeyIndex places_;  ///< A process and a thread.
  base::KeyIndex keys_;    ///< A place or a parent, and a name.
  std::vector<Figures> pairs_;
};

}  // namespace

table::Batch compare_profiles(const table::Batch& ours, const table::Batch& theirs, ProfileBy by) {
  ProfileComparison comparison(by);
  comparison.add(ours, 0);
  comparison.add(theirs, 1);
  return std::move(comparison).make();
}

}  // namespace otfmill::analysis
