#include "analysis/profile/profile.hpp"

#include <gtest/gtest.h>

#include "library/table_rows.hpp"
#include "otfmill/energy.hpp"
#include "otfmill/trace.hpp"

namespace otfmill {
namespace {

Trace sample_trace() { return Trace(OTFMILL_SAMPLE); }

/// As `count` processes would, each with every `count`th location.
Table profile_in_shares(const trace::Archive& archive, const ProfileOptions& options, std::size_t count) {
  std::vector<std::string> parcels;
  for (std::size_t share = 0;; ++share) {
    scan::Scanner scanner(archive, {.threads = 2});
    const analysis::Step step = analysis::start_profile({options})(scanner);
    const scan::ScanPlan whole = scanner.plan();
    std::vector<scan::EventFile> files;
    for (std::size_t file = share; file < whole.files.size(); file += count) files.push_back(whole.files[file]);
    scanner.run({archive, files, whole.order, 2, {}}, {});
    parcels.push_back(scanner.pack());
    if (parcels.size() < count) continue;
    scanner.merge(parcels);
    scanner.finish();
    return Table(std::make_shared<detail::Batch>(step().value().table));
  }
}

std::vector<std::string> cells_as_text(const Table& table) {
  std::vector<std::string> cells;
  for (std::size_t index = 0; index < table.columns(); ++index) {
    const Column column = table.column(index);
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (column.is_null(row))
        cells.emplace_back("null");
      else
        cells.push_back(column.type() == ColumnType::text ? std::string(column.text(row))
                                                          : std::to_string(column.real(row)));
    }
  }
  return cells;
}

TEST(Profile, SharesAddUpToTheWhole) {
  const Trace trace = sample_trace();
  for (const ProfileBy by : {ProfileBy::name, ProfileBy::process, ProfileBy::thread, ProfileBy::path}) {
    for (const std::uint32_t bins : {0, 3}) {
      const Table whole = profile(trace, {by, bins});
      ASSERT_GT(whole.rows(), 0U);
      EXPECT_EQ(cells_as_text(profile_in_shares(trace.internal(), {by, bins}, 3)), cells_as_text(whole));
    }
  }
}

TEST(Profile, ARunDoesNotDifferFromItself) {
  const Trace trace = sample_trace();
  const Table changes = compare_profiles(trace, trace);
  ASSERT_EQ(changes.rows(), profile(trace).rows());
  for (std::size_t row = 0; row < changes.rows(); ++row) EXPECT_EQ(changes.column("change_ns").integer(row), 0);
}

TEST(Energy, AnUnknownSensorIsRefused) {
  const EnergyOptions options{.sensors = {{.name = "no such meter", .kind = SensorKind::power}}};
  EXPECT_THROW(energy(sample_trace(), options), SelectionError);
  EXPECT_THROW(energy_sensors(sample_trace(), options), SelectionError);
}

}  // namespace
}  // namespace otfmill
