// The public API, on archives whose contents are worked out here.

#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "library/arrow/arrow_abi.hpp"
#include "otfmill/arrow.hpp"
#include "otfmill/check.hpp"
#include "otfmill/convert.hpp"
#include "otfmill/cut.hpp"
#include "otfmill/profile.hpp"
#include "otfmill/trace.hpp"
#include "otfmill/writer.hpp"

namespace otfmill {
namespace {

/// Two locations, each with `main` from tick 0 to 10 * (steps + 1) and a `step` of 4 ticks every 10; location 1 is one
/// tick later. A tick is a microsecond. Location 0 sends 100 bytes in its first step.
class Library : public ::testing::Test {
 protected:
  static constexpr RegionId main_region{7};
  static constexpr RegionId step_region{1'600'000'000};

  void SetUp() override {
    folder_ = std::filesystem::temp_directory_path() / "otfmill-library-XXXXXX";
    ASSERT_NE(::mkdtemp(folder_.data()), nullptr);
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] Writer defined_writer() const {
    Writer writer(folder_, {.producer = "test"});
    writer.define(definition::ClockProperties{.timer_resolution = 1'000'000});
    writer.define(definition::LocationGroup{.location_group = {0}, .name = writer.string("Process")});
    writer.define(definition::Region{.region = main_region, .name = writer.string("main")});
    writer.define(definition::Region{.region = step_region, .name = writer.string("step")});
    for (const std::uint64_t id : {0U, 1U}) {
      writer.define(definition::Location{
          .location = {id}, .name = writer.string("thread " + std::to_string(id)), .location_group = {0}});
    }
    return writer;
  }

  [[nodiscard]] Trace written(std::uint64_t steps) const {
    Writer writer = defined_writer();
    for (const std::uint64_t id : {0U, 1U}) {
      writer.write({id}, {id}, event::Enter{main_region});
      for (std::uint64_t step = 1; step <= steps; ++step) {
        writer.write({id}, {10 * step + id}, event::Enter{step_region});
        if (id == 0 && step == 1) writer.write({id}, {12}, event::MpiSend{.receiver = 1, .msg_length = 100});
        writer.write({id}, {10 * step + 4 + id}, event::Leave{step_region});
      }
      writer.write({id}, {10 * (steps + 1) + id}, event::Leave{main_region});
    }
    writer.finish();
    return Trace(folder_);
  }

  /// Enough for two chunks in each location.
  static constexpr std::uint64_t many_steps = 40'000;

  std::string folder_;
};

TEST_F(Library, LooksUpDefinitions) {
  const Trace trace = written(1);
  EXPECT_EQ(trace.producer(), "test");
  EXPECT_EQ(trace.name(step_region), "step");
  EXPECT_EQ(trace.name(RegionId{8}), "<undefined region 8>");
  EXPECT_EQ(trace.definitions<definition::Region>().size(), 2U);
  EXPECT_EQ(trace.find<definition::Location>(LocationId{0}).value_or(definition::Location{}).number_of_events, 5U);
  EXPECT_FALSE(trace.find<definition::Region>(RegionId{8}).has_value());
  EXPECT_EQ(trace.locations().at(1).thread, "thread 1");
}

TEST_F(Library, MergesLocationsInTimeOrder) {
  std::string seen;
  for (const Event& event : written(1).events()) {
    seen += std::to_string(event.time_ns() / 1000) + ":" + std::string(event.kind_name()) + "@" +
            std::to_string(event.location().value) + " ";
  }
  EXPECT_EQ(seen,
            "0:enter@0 1:enter@1 10:enter@0 11:enter@1 12:mpi_send@0 14:leave@0 15:leave@1 20:leave@0 21:leave@1 ");
}

TEST_F(Library, GivesTypedEventsOfOneLocation) {
  const Trace trace = written(1);
  std::vector<std::uint64_t> sends;
  for (const Event& event : trace.events(LocationId{0})) {
    if (const auto send = event.as<event::MpiSend>())
      sends.insert(sends.end(), {event.position(), send->receiver, send->msg_length});
  }
  EXPECT_EQ(sends, (std::vector<std::uint64_t>{3, 1, 100}));
  EXPECT_THROW(static_cast<void>(trace.events(LocationId{2})), SelectionError);
}

TEST_F(Library, KeepsPositionsInAWindowThatSkipsChunks) {
  std::vector<std::uint64_t> positions;
  for (const Event& event : written(many_steps).events(LocationId{1}, {.from_ns = 399'991'000, .to_ns = 399'995'000}))
    positions.push_back(event.position());
  EXPECT_EQ(positions, (std::vector<std::uint64_t>{2 * (many_steps - 1), 2 * (many_steps - 1) + 1}));
}

TEST_F(Library, ScansEveryEventOnce) {
  std::atomic<std::uint64_t> position_sum = 0;
  written(many_steps)
      .scan(
          [&](unsigned /*thread*/, Stream<Event>& events) {
            for (const Event& event : events) position_sum += event.position();
          },
          {.threads = 3});
  constexpr std::uint64_t events = 2 * many_steps + 2;
  EXPECT_EQ(position_sum, events * (events + 1) / 2 + (events + 1) * (events + 2) / 2);
}

TEST_F(Library, PullsBatchesInOrder) {
  std::uint64_t rows = 0;
  std::vector<std::int64_t> outermost;
  for (const Table& batch : written(many_steps).table("calls", {.threads = 3})) {
    const Column names = batch.column("name");
    for (std::size_t row = 0; row < batch.rows(); ++row, ++rows) {
      if (names.text(row) == "main")
        outermost.insert(outermost.end(), {static_cast<std::int64_t>(rows), batch.column("self_ns").integer(row)});
    }
  }
  constexpr std::int64_t steps = many_steps;
  constexpr std::int64_t self_ns = (10 * (steps + 1) - 4 * steps) * 1000;
  EXPECT_EQ(outermost, (std::vector<std::int64_t>{steps, self_ns, 2 * steps + 1, self_ns}));
}

TEST_F(Library, AnEmptyTableHasItsColumnsAndAStreamMayBeLeftEarly) {
  const Trace trace = written(many_steps);
  std::size_t batches = 0;
  for (const Table& batch : trace.table("io_seek")) {
    ++batches;
    EXPECT_EQ(batch.rows(), 0U);
    EXPECT_EQ(batch.column("whence").type(), ColumnType::text);
  }
  EXPECT_EQ(batches, 1U);
  EXPECT_TRUE(trace.table("calls").next().has_value());
}

TEST_F(Library, AnAnalysisSaysWhatSalvagingLost) {
  static_cast<void>(written(2));
  std::filesystem::remove(folder_ + "/traces/1.evt");
  const Table table = profile(Trace(folder_, {.salvage = true}), {}, {.selection = {.regions = {"step"}}});
  EXPECT_EQ(table.column("inclusive_ns").integer(0), 8000);
  EXPECT_EQ(table.notes().at(0), "missing: thread 1 of Process; 46.2% of the trace's events are lost");
  EXPECT_NE(table.notes().at(1).find("1.evt: the file is missing"), std::string::npos);
}

TEST_F(Library, AScanRefusesARepeatedChunk) {
  const Trace trace = written(many_steps);
  const std::string path = folder_ + "/traces/1.evt";
  std::string bytes(std::filesystem::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  constexpr std::size_t chunk_bytes = 1 << 20;
  ASSERT_GT(bytes.size(), chunk_bytes);
  std::ofstream(path, std::ios::binary) << bytes.substr(0, chunk_bytes) << bytes;
  const auto read_all = [](unsigned /*thread*/, Stream<Event>& events) {
    for (const Event& event : events) EXPECT_GT(event.position(), 0U);
  };
  for (const unsigned threads : {1U, 3U}) EXPECT_THROW(trace.scan(read_all, {.threads = threads}), DamageError);
}

TEST_F(Library, ThrowsTypedErrors) {
  EXPECT_THROW(Trace(folder_ + "/absent.otf2"), FileError);
  EXPECT_THROW(Trace{folder_}, FormatError);
  const Trace trace = written(1);
  EXPECT_THROW(static_cast<void>(trace.table("cals")), UsageError);
  EXPECT_THROW(static_cast<void>(trace.events({.regions = {"stop"}})), SelectionError);
  std::filesystem::resize_file(folder_ + "/traces/1.evt", 40);
  EXPECT_THROW(trace.table("calls").next(), DamageError);
}

TEST_F(Library, AnExceptionFromProgressStopsAConversionAndLeavesNothing) {
  const ReadOptions stopping{.progress = [](const Progress&) { throw std::out_of_range("stop"); }};
  const Trace trace = written(1);
  EXPECT_THROW(convert(trace, folder_ + "/out", {}, stopping), std::out_of_range);
  EXPECT_FALSE(std::filesystem::exists(folder_ + "/out"));
  EXPECT_EQ(convert(trace, folder_ + "/out", {.tables = {"calls"}}).rows, 4U);
}

TEST_F(Library, TheWriterRefusesWhatOtherReadersWould) {
  {
    Writer writer = defined_writer();
    writer.write({0}, {5}, event::Enter{main_region});
    EXPECT_THROW(writer.write({0}, {4}, event::Leave{main_region}), UsageError);
    EXPECT_THROW(writer.write({0}, {6}, event::Metric{{0}, std::vector<MetricValue>(256)}), LimitError);
    writer.write({9}, {5}, event::Enter{main_region});
    EXPECT_THROW(writer.finish(), UsageError);
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder_));
  static_cast<void>(written(1));
  EXPECT_THROW(Writer{folder_}, FileError);
}

TEST_F(Library, ColumnsAreSpans) {
  const Trace trace = written(3);
  std::vector<std::int64_t> durations;
  for (const Table& batch : trace.table("calls", {.selection = {.locations = {"0"}}})) {
    const std::span<const std::int64_t> cells = batch.column("duration_ns").integers();
    durations.insert(durations.end(), cells.begin(), cells.end());
  }
  EXPECT_EQ(durations, (std::vector<std::int64_t>{4000, 4000, 4000, 40'000}));

  const Table times = profile(trace);
  EXPECT_EQ(times.column("mean_ns").reals().front(), 56'000);
  EXPECT_THROW((void)times.column("name").integers(), UsageError);
  EXPECT_THROW((void)times.column("self_ns").reals(), UsageError);
}

/// The sum of a column of int64.
std::int64_t sum_of_stream(ArrowArrayStream& stream, std::string_view name) {
  library::Owned<ArrowSchema> schema({});
  EXPECT_EQ(stream.get_schema(&stream, &schema.value), 0);
  std::int64_t column = 0;
  while (schema.value.children[column]->name != name) ++column;
  for (std::int64_t sum = 0;;) {
    library::Owned<ArrowArray> batch({});
    EXPECT_EQ(stream.get_next(&stream, &batch.value), 0);
    if (batch.value.release == nullptr) return sum;
    const auto* cells = static_cast<const std::int64_t*>(batch.value.children[column]->buffers[1]);
    for (std::int64_t row = 0; row < batch.value.length; ++row) sum += cells[row];
  }
}

TEST_F(Library, TablesAreArrowStreams) {
  const Trace trace = written(100'000);
  library::Owned<ArrowArrayStream> calls({});
  library::Owned<ArrowArrayStream> times({});
  EXPECT_THROW(export_arrow(trace, "no such table", &calls.value), UsageError);
  export_arrow(trace, "calls", &calls.value);
  export_arrow(profile(trace), &times.value);
  EXPECT_EQ(sum_of_stream(calls.value, "self_ns"), 2 * 1'000'010'000LL);
  EXPECT_EQ(sum_of_stream(times.value, "calls"), 2 * 100'001);
}

TEST_F(Library, ChecksAndCuts) {
  const Trace trace = written(3);
  const CutResult piece = cut(trace, folder_ + "/piece", {}, {.selection = {.locations = {"1"}}});
  EXPECT_EQ(piece.events, 8U);
  EXPECT_EQ(check(Trace(folder_ + "/piece")).events, 8U);

  std::filesystem::remove(folder_ + "/traces/0.evt");
  const CheckResult found = check(trace);
  ASSERT_EQ(found.damage.size(), 1U);
  EXPECT_EQ(found.damage[0].file, folder_ + "/traces/0.evt");
  EXPECT_EQ(found.events, 8U);
}

}  // namespace
}  // namespace otfmill
