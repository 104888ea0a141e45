// What is read and written. docs/io.md has the columns.

#include <array>
#include <map>

#include "analysis/declaration.hpp"
#include "base/key_index.hpp"
#include "base/sorted_entries.hpp"
#include "base/text.hpp"
#include "base/wide_sum.hpp"
#include "match/io_operations.hpp"

namespace otfmill::analysis {
namespace {

enum class IoBy : std::uint8_t { file, rank, layer };

struct IoSums {
  std::int64_t operations = 0;
  base::Int128 bytes = 0;
  base::Int128 time = 0;
  base::Int128 serving_bytes = 0;
  base::Int128 serving_time = 0;

  void add(const IoSums& more) {
    *this = {operations + more.operations, bytes + more.bytes, time + more.time, serving_bytes + more.serving_bytes,
             serving_time + more.serving_time};
  }
};

struct IoOddities {
  std::uint64_t without_completion = 0;
  std::uint64_t without_begin = 0;
  std::uint64_t without_size = 0;
  std::uint64_t overlapping = 0;

  void add(const IoOddities& more) {
    *this = {without_completion + more.without_completion, without_begin + more.without_begin,
             without_size + more.without_size, overlapping + more.overlapping};
  }
};

struct LocationIo {
  base::KeyIndex layers_and_modes;
  /// A file, and a number of `layers_and_modes`.
  base::KeyIndex keys;
  std::vector<IoSums> sums;
  IoOddities oddities;

  void add(const match::IoOperation& operation, trace::Window window) {
    const std::uint32_t kind =
        layers_and_modes.number_of({operation.layer, static_cast<std::uint32_t>(operation.mode)});
    const std::uint32_t row = keys.number_of({operation.file, kind});
    if (row == sums.size()) sums.emplace_back();
    const std::int64_t bytes = operation.bytes_in(window);
    const std::int64_t time = operation.time_in(window);
    const bool serves = operation.serves_higher_layer;
    sums[row].add({1, bytes, time, serves ? bytes : 0, serves ? time : 0});
    oddities.without_completion += operation.completed ? 0 : 1;
    oddities.without_size +=
        operation.completed && !operation.bytes && operation.mode != IoOperationMode::flush ? 1 : 0;
    oddities.overlapping += operation.overlaps ? 1 : 0;
  }

  static auto fields(auto& it) { return std::tie(it.layers_and_modes, it.keys, it.sums, it.oddities); }
};

class IoSummer final : public scan::PerLocation<LocationIo> {
 public:
  explicit IoSummer(const scan::Scanner& scanner)
      : PerLocation(scanner.archive(), {.contents = {.events = match::IoJoiner::kinds()}}),
        window_(scanner.filter().window),
        handles_(scanner.archive().definitions(), *files, *layers),
        joiners_(scanner.archive().locations().size()) {}

  void in_order(const scan::Piece& piece) override {
    LocationIo& state = state_of(piece);
    const auto add = [&](const match::IoOperation& operation) {
      if (window_.overlaps(operation.start, operation.end)) state.add(operation, window_);
    };
    state.oddities.without_begin += joiners_[piece.location->index].join(handles_, piece, false, add);
  }

  const std::shared_ptr<base::Dictionary> files = std::make_shared<base::Dictionary>();
  const std::shared_ptr<base::Dictionary> layers = std::make_shared<base::Dictionary>();

 private:
  trace::Window window_;
  match::IoHandles handles_;
  std::vector<match::IoJoiner> joiners_;  ///< By location.
};

table::SchemaPtr io_schema(const trace::Locations& locations, const IoSummer& summer, IoBy by) {
  using enum ColumnType;
  using table::column;
  constexpr std::array names{"io_files", "io_ranks", "io_layers"};
  std::vector<table::ColumnSchema> columns;
  if (by == IoBy::file) columns.push_back(column("file", text, "The file's name.").from(summer.files).titled("File"));
  if (by == IoBy::rank) {
    columns = {column("process", text, "The process's name.").from(locations.process_names()).titled("Process"),
               table::rank_column("rank", "In MPI_COMM_WORLD.").as(table::InText::hidden)};
  }
  columns.insert(columns.end(),
                 {column("layer", text, "The name of the I/O paradigm.").from(summer.layers).titled("Layer"),
                  column("mode", text, "read, write or flush.").in(table::Unit::words).titled("Mode"),
                  column("operations", int64, "How many.").titled("Operations"),
                  table::bytes_column("bytes", "What they read or wrote.").titled("Volume"),
                  table::time_column("time_ns", "The sum of their times.").titled("Time"),
                  column("bytes_per_second", float64, "bytes / time_ns.")
                      .or_null()
                      .in(table::Unit::bytes_per_second)
                      .titled("Bandwidth"),
                  table::bytes_column("serving_bytes", "The part of bytes that serves a higher layer.")
                      .titled("For a higher layer"),
                  table::time_column("serving_ns", "The same of time_ns.").as(table::InText::hidden)});
  return table::make_schema({.name = names[static_cast<std::size_t>(by)],
                             .doc = "What was read and written.",
                             .columns = std::move(columns),
                             .weight = "time_ns"});
}

base::Notes io_notes(const IoOddities& oddities, const IoSums& all) {
  base::Notes notes;
  const auto note = [&](std::uint64_t count, std::string_view noun, std::string_view rest) {
    if (count > 0) notes.push_back({NoteKind::distortion, base::counted(count, noun).append(rest)});
  };
  if (all.operations == 0) return {{NoteKind::no_data, "No data: the selection has no I/O operations."}};
  note(oddities.without_completion, "operation",
       " without a completion on the same thread: counted with no bytes and no time.");
  note(oddities.without_begin, "completion", " without a begin on the same thread: left out.");
  note(oddities.without_size, "operation", " with no known size, as after a failure: counted with no bytes.");
  note(oddities.overlapping, "operation",
       " began while another of the same thread and layer was under way: the time that they share counts for each.");
  if (all.serving_bytes + all.serving_time > 0)
    notes.push_back({NoteKind::remark, "Do not add layers up: a lower one moves the bytes of a higher one again."});
  return notes;
}

Result io_result(const trace::Locations& locations, const IoSummer& summer, IoBy by) {
  // A file or a process, a layer and a mode.
  std::map<std::array<std::uint32_t, 3>, IoSums> rows;
  IoOddities oddities;
  IoSums all;
  for (const trace::Location& location : locations) {
    const LocationIo& state = summer.states()[location.index];
    oddities.add(state.oddities);
    for (std::size_t row = 0; row < state.sums.size(); ++row) {
      const auto [file, kind] = state.keys[row];
      const auto [layer, mode] = state.layers_and_modes[kind];
      const std::uint32_t place = by == IoBy::file ? file : location.process;
      rows[{by == IoBy::layer ? 0 : place, layer, mode}].add(state.sums[row]);
      all.add(state.sums[row]);
    }
  }
  Result result{table::Batch(io_schema(locations, summer, by)), io_notes(oddities, all)};
  for (const auto& entry : base::largest_first(std::move(rows), [](const IoSums& sums) { return sums.time; })) {
    const auto add_row = [&](const auto&... leading) {
      const auto& [key, sums] = entry;
      const double rate = 1e9 * static_cast<double>(sums.bytes) / static_cast<double>(sums.time);
      result.table.add_row(leading..., key[1], format::name_of(static_cast<IoOperationMode>(key[2])), sums.operations,
                           base::saturated(sums.bytes), base::saturated(sums.time),
                           table::only_if(sums.time > 0 && sums.bytes > 0, rate), base::saturated(sums.serving_bytes),
                           base::saturated(sums.serving_time));
    };
    if (by == IoBy::file) add_row(entry.first[0]);
    if (by == IoBy::layer) add_row();
    if (by != IoBy::rank) continue;
    const trace::Location& first = *locations.processes()[entry.first[0]].locations[0];
    add_row(first.process_name, first.rank);
  }
  return result;
}

bool has_io(const trace::Archive& archive) { return !archive.definitions().all<definition::IoHandle>().empty(); }

Start start_io(IoBy by) {
  return [by](scan::Scanner& scanner) -> Step {
    return [&scanner, &summer = scanner.shared<IoSummer>(), by] {
      return io_result(scanner.archive().locations(), summer, by);
    };
  };
}

}  // namespace

Declaration declare_io() {
  return {
      .name = "io",
      .summary = "Show what is read and written, and how fast",
      .examples = {"run", "run --by layer", "run --by rank -o io.csv"},
      .options = {{"by", Option::Kind::value, "What to have a row for (default: file)", "", {"file", "rank", "layer"}}},
      .configure = [](const Arguments& arguments) { return start_io(arguments.choice<IoBy>("by")); },
      .sections = {{"io",
                    "I/O",
                    "Times are summed over all threads, so the bandwidth is that of one operation at a time.",
                    {{"io_layers", "By layer", {{"by", {"layer"}}}},
                     {"io_files", "By file"},
                     {"io_ranks", "By process", {{"by", {"rank"}}}}},
                    has_io}}};
}

}  // namespace otfmill::analysis
