#include "native/rows.hpp"

#include <cerrno>

#include "native/interpreter.hpp"
#include "trace/filter.hpp"

namespace otfmill::python {
namespace {

using library::Packed;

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
      message = as_message(error);
      failure = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? ENOMEM : EIO;
    }
    return failure;
  }

  std::unique_ptr<Reader> reader;
  int failure = 0;
  std::string message;
};

}  // namespace

std::optional<ArrowArray> Reader::next() {
  if (ended_) return std::nullopt;
  if (const std::optional<Packed> batch = batches_.next())
    return exporter_.export_batch(*static_cast<const ArrowBatch*>(batch->get()));
  ended_ = true;
  warn(batches_.warnings());
  return std::nullopt;
}

ArrowArrayStream export_stream(std::unique_ptr<Reader> reader) {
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

Rows Rows::of_trace(const Trace& trace, const std::string& name, const ReadOptions& options) {
  const table::SchemaPtr schema = library::choose_table(trace.internal(), name).schema;
  [[maybe_unused]] const trace::Filter checked(trace.internal(), options.selection);
  const auto open = [=] {
    const auto pack = [arena = std::make_shared<Arena>()](const table::Batch& batch) {
      return std::make_shared<ArrowBatch>(batch, *arena);
    };
    return library::packed_batches(trace, name, interruptible(options), pack);
  };
  return {schema, std::nullopt, open};
}

Rows Rows::in_memory(const table::Batch& batch) {
  Arena arena;
  const Packed packed = std::make_shared<ArrowBatch>(batch, arena);
  return {batch.schema, batch.rows(), [packed] { return Stream<Packed>(std::make_unique<SingleBatch>(packed)); }};
}

}  // namespace otfmill::python
