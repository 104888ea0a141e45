#include "jobs/convert_workers.hpp"

#include <algorithm>

#include "convert/fastotf2/builder.hpp"
#include "convert/fastotf2/names.hpp"
#include "convert/tables/table_builder.hpp"
#include "jobs/table_folder.hpp"

namespace otfmill::jobs {
namespace {

/// Deals a plan's units out to parts. A file takes one write at a time, which eight threads do not saturate; beyond
/// that, several parts are written side by side.
struct PartDealer {
  static constexpr std::size_t units_per_part = 1024;
  static constexpr std::size_t threads_per_part = 8;
  static constexpr std::size_t fewest_units_per_part = 64;

  explicit PartDealer(const scan::ScanPlan& plan)
      : side_by_side(std::min((plan.threads + threads_per_part - 1) / threads_per_part,
                              1 + plan.units() / fewest_units_per_part)) {}

  [[nodiscard]] std::size_t part_of(std::size_t unit) const {
    return unit / (units_per_part * side_by_side) * side_by_side + unit % side_by_side;
  }
  [[nodiscard]] bool ends_part(std::size_t unit) const { return part_of(unit + side_by_side) != part_of(unit); }

  std::size_t side_by_side;
};

class TablesWorker final : public scan::Worker {
 public:
  TablesWorker(const scan::Scanner& scanner, const scan::ScanPlan& plan,
               std::span<const conversion::ChosenTable> tables, std::size_t share, output::FileSet& files)
      : tables_(tables),
        share_(share),
        dealer_(plan),
        writer_(files),
        builder_(scanner, tables,
                 [this](const table::Batch& batch) { writer_.add(part_name(batch.schema->name), batch, true); }) {}

  void begin_unit(std::size_t unit) override { part_ = dealer_.part_of(unit); }
  void in_order(const scan::Piece& piece) override { builder_.follow(piece); }
  void process(const scan::Piece& piece) override { builder_.add(piece); }

  void end_unit(std::size_t unit) override {
    builder_.flush();
    if (dealer_.ends_part(unit)) {
      for (const conversion::ChosenTable& table : tables_) writer_.close(part_name(table.kind->name));
    }
    writer_.commit(unit);
  }

 private:
  [[nodiscard]] std::string part_name(std::string_view table) const { return staged_part_name(table, share_, part_); }

  std::span<const conversion::ChosenTable> tables_;
  std::size_t share_;
  PartDealer dealer_;
  std::size_t part_ = 0;
  output::FileSet::Writer writer_;
  conversion::TableBuilder builder_;
};

class FastOtf2Worker final : public scan::Worker {
 public:
  FastOtf2Worker(conversion::FastOtf2Tables& shared, const conversion::FastOtf2Names& names, output::FileSet& files)
      : names_(names), writer_(files), builder_(shared, writing_to(names.callgraph), writing_to(names.metrics)) {}

  void in_order(const scan::Piece& piece) override { builder_.in_order(piece); }

  void process(const scan::Piece& piece) override {
    builder_.process(piece);
    if (piece.last) writer_.close(names_.callgraph[piece.location->index]);
  }

  void end_unit(std::size_t unit) override { writer_.commit(unit); }

 private:
  conversion::FastOtf2Builder::Take writing_to(const std::vector<std::string>& names) {
    return [this, &names](const trace::Location& location, const table::Batch& batch) {
      writer_.add(names[location.index], batch, false);
    };
  }

  const conversion::FastOtf2Names& names_;
  output::FileSet::Writer writer_;
  conversion::FastOtf2Builder builder_;
};

}  // namespace

void start_writing_tables(scan::Scanner& scanner, std::span<conversion::ChosenTable> tables, const Staging& staging) {
  conversion::start_tables(
      tables, scanner, [&scanner, tables, &staging](const scan::ScanPlan& plan, unsigned /*thread*/) {
        return std::make_unique<TablesWorker>(scanner, plan, tables, staging.share, *staging.files);
      });
}

void start_writing_fastotf2(scan::Scanner& scanner, const output::FileFormat& format, bool sorted,
                            const Staging& staging) {
  using Columns = conversion::FastOtf2Tables::Columns;
  auto& shared = scanner.add<conversion::FastOtf2Tables>(format.name == "csv" ? Columns::csv : Columns::binary, sorted);
  scan::Needs needs{{.window = scanner.filter().window, .samples = true, .calls = scan::CallDetail::rows}};
  const trace::Locations& locations = scanner.archive().locations();
  for (const trace::Location& location : locations) needs.together.push_back(location.creator_name);
  scanner.add<scan::PerThread>(std::move(needs), [&shared, &staging, names = conversion::FastOtf2Names(locations)](
                                                     const scan::ScanPlan& /*plan*/, unsigned /*thread*/) {
    return std::make_unique<FastOtf2Worker>(shared, names, *staging.files);
  });
}

}  // namespace otfmill::jobs
