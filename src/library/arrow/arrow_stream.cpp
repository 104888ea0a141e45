#include "library/arrow/arrow_stream.hpp"

#include <cerrno>
#include <numeric>

#include "library/table_rows.hpp"
#include "otfmill/arrow.hpp"
#include "trace/filter.hpp"

namespace otfmill::library {
namespace {

class SingleBatch final : public detail::Source<Packed> {
 public:
  explicit SingleBatch(Packed batch) : batch_(std::move(batch)) {}

  std::optional<Packed> next() override { return std::exchange(batch_, std::nullopt); }
  [[nodiscard]] std::vector<std::string> warnings() const override { return {}; }

 private:
  std::optional<Packed> batch_;
};

struct StreamState {
  static StreamState& of(ArrowArrayStream* stream) { return *static_cast<StreamState*>(stream->private_data); }

  /// No exception may cross the C interface: it becomes an errno and a message. A stream that has failed stays so.
  template <class Step>
  int guarded(const Step& step) {
    if (failure != 0) return failure;
    try {
      step();
    } catch (const std::exception& error) {
      message = reader->describe(error);
      failure = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? ENOMEM : EIO;
    }
    return failure;
  }

  std::unique_ptr<ArrowReader> reader;
  int failure = 0;
  std::string message;
};

/// The places of the named columns, or of all if there are none.
std::vector<std::size_t> places_of(const table::Schema& schema, const std::vector<std::string>& names) {
  std::vector<std::size_t> places(names.empty() ? schema.columns.size() : 0);
  std::iota(places.begin(), places.end(), 0);
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) throw UsageError("the column '" + name + "' is named twice");
    places.push_back(schema.index_of(name));
  }
  return places;
}

table::SchemaPtr part_of(const table::Schema& schema, std::span<const std::size_t> places) {
  auto part = std::make_shared<table::Schema>(schema);
  part->columns.clear();
  for (const std::size_t place : places) part->columns.push_back(schema.columns[place]);
  return part;
}

}  // namespace

std::optional<ArrowArray> ArrowReader::next() {
  if (ended_) return std::nullopt;
  if (const std::optional<Packed> batch = batches_.next())
    return exporter_.export_batch(*static_cast<const ArrowBatch*>(batch->get()));
  ended_ = true;
  if (warn) warn(batches_.warnings());
  return std::nullopt;
}

ArrowArrayStream export_stream(std::unique_ptr<ArrowReader> reader) {
  ArrowArrayStream exported{};
  exported.get_schema = [](ArrowArrayStream* stream, ArrowSchema* out) {
    StreamState& state = StreamState::of(stream);
    return state.guarded([&] { *out = export_schema(state.reader->schema()); });
  };
  exported.get_next = [](ArrowArrayStream* stream, ArrowArray* out) {
    StreamState& state = StreamState::of(stream);
    return state.guarded([&] { *out = state.reader->next().value_or(ArrowArray{}); });
  };
  exported.get_last_error = [](ArrowArrayStream* stream) { return StreamState::of(stream).message.c_str(); };
  exported.release = [](ArrowArrayStream* stream) {
    delete &StreamState::of(stream);
    stream->release = nullptr;
  };
  exported.private_data = new StreamState{std::move(reader)};
  return exported;
}

ArrowTable ArrowTable::of_trace(const Trace& trace, const std::string& name, const std::vector<std::string>& columns,
                                const Selection& selection) {
  const table::SchemaPtr whole = choose_table(trace.internal(), name).schema;
  const std::vector<std::size_t> kept = places_of(*whole, columns);
  [[maybe_unused]] const trace::Filter checked(trace.internal(), selection);
  const auto open = [=](const ReadOptions& options) {
    // Each pass has dictionaries of its own, which come with its batches.
    const auto pack = [kept, arena = std::make_shared<Arena>()](const table::Batch& batch) {
      return std::make_shared<ArrowBatch>(batch, kept, part_of(*batch.schema, kept), *arena);
    };
    return packed_batches(trace, name, options, pack);
  };
  return {part_of(*whole, kept), std::nullopt, open};
}

ArrowTable ArrowTable::in_memory(const table::Batch& batch) {
  Arena arena;
  const Packed packed = std::make_shared<ArrowBatch>(batch, places_of(*batch.schema, {}), batch.schema, arena);
  return {batch.schema, batch.rows(),
          [packed](const ReadOptions& /*options*/) { return Stream<Packed>(std::make_unique<SingleBatch>(packed)); }};
}

}  // namespace otfmill::library

namespace otfmill {

void export_arrow(const Trace& trace, const std::string& name, ArrowArrayStream* out, const ReadOptions& read) {
  *out = export_stream(library::ArrowTable::of_trace(trace, name, {}, read.selection).read(read));
}

void export_arrow(const Table& table, ArrowArrayStream* out) {
  *out = export_stream(library::ArrowTable::in_memory(*table.internal()).read({}));
}

}  // namespace otfmill
