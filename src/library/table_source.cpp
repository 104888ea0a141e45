#include "library/table_source.hpp"

#include <thread>

#include "base/text.hpp"
#include "convert/tables/table_builder.hpp"
#include "library/batch_queue.hpp"
#include "library/table_rows.hpp"

namespace otfmill::library {
namespace {

using table::Batch;

class QueueWorker final : public scan::Worker {
 public:
  QueueWorker(const scan::Scanner& scanner, std::span<const conversion::ChosenTable> chosen, const Packer& pack,
              BatchQueue& queue)
      : queue_(queue), builder_(scanner, chosen, [this, &pack](Batch& batch) { batches_.push_back(pack(batch)); }) {}

  void in_order(const scan::Piece& piece) override { builder_.follow(piece); }
  void process(const scan::Piece& piece) override { builder_.add(piece); }

  void end_unit(std::size_t unit) override {
    builder_.flush();
    queue_.put(unit, std::exchange(batches_, {}));
  }

 private:
  BatchQueue& queue_;
  std::vector<Packed> batches_;
  conversion::TableBuilder builder_;
};

class PackedSource final : public detail::Source<Packed> {
 public:
  PackedSource(Trace trace, const std::string& name, ReadOptions options, Packer pack)
      : trace_(std::move(trace)),
        options_(std::move(options)),
        pack_(std::move(pack)),
        chosen_{choose_table(trace_.internal(), name)},
        scanner_(trace_.internal(), on_producer(options_)),
        plan_(start()) {}
  PackedSource(const PackedSource&) = delete;
  PackedSource& operator=(const PackedSource&) = delete;
  ~PackedSource() override { queue_.abandon(); }

  std::optional<Packed> next() override {
    if (!producer_.joinable()) producer_ = std::jthread([this] { run_producer(); });
    for (;;) {
      BatchQueue::Taken taken = queue_.take();
      if (options_.progress) options_.progress(taken.progress);
      if (!taken.batch && !taken.ended) continue;
      ended_ = taken.ended;
      const bool is_first = !std::exchange(gave_batch_, true);
      return taken.ended && is_first ? packed(Batch(chosen_.front().schema)) : std::move(taken.batch);
    }
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    return ended_ ? warnings_ : std::vector<std::string>();
  }

 private:
  /// The caller's thread shows the progress, but this one must notice when it has given up.
  ReadOptions on_producer(ReadOptions options) {
    options.progress = [this](const Progress& so_far) { queue_.set_progress(so_far); };
    return options;
  }

  [[nodiscard]] Packed packed(Batch batch) const { return pack_(batch); }

  scan::ScanPlan start() {
    conversion::start_tables(chosen_, scanner_, [this](const scan::ScanPlan& /*plan*/, unsigned /*thread*/) {
      return std::make_unique<QueueWorker>(scanner_, chosen_, pack_, queue_);
    });
    scan::ScanPlan plan = scanner_.plan();
    if (!conversion::needs_scan(chosen_)) plan.read_no_events();
    return plan;
  }

  void run_producer() {
    try {
      produce();
      queue_.close(nullptr);
    } catch (...) {
      queue_.close(std::current_exception());
    }
  }

  void produce() {
    scanner_.run(plan_, [this](const Progress& so_far) { queue_.set_progress(so_far); });
    scanner_.finish();
    base::Notes notes = scanner_.warnings();
    std::size_t unit = plan_.units();
    const conversion::ChosenTable& chosen = chosen_.front();
    const auto take = [&](const Batch& rows, auto... /*place*/) {
      table::each_slice(rows, [&](const Batch& slice) { queue_.put(unit++, {packed(slice)}); });
    };
    conversion::whole_table_rows(chosen, scanner_, plan_, take);
    if (chosen.fill) base::append(notes, chosen.fill(chosen.schema, {false, take}));
    warnings_ = base::texts_of(notes);
  }

  Trace trace_;
  ReadOptions options_;
  Packer pack_;
  std::vector<conversion::ChosenTable> chosen_;
  scan::Scanner scanner_;
  scan::ScanPlan plan_;
  BatchQueue queue_;
  std::vector<std::string> warnings_;  ///< The producer's until the queue is closed.
  bool gave_batch_ = false;
  bool ended_ = false;
  std::jthread producer_;  ///< Last, so that it is joined first.
};

Packed take_columns(Batch& batch) {
  auto taken = std::make_shared<detail::Batch>(Batch(batch.schema));
  taken->columns.swap(batch.columns);
  return taken;
}

class TableSource final : public detail::Source<Table> {
 public:
  explicit TableSource(Stream<Packed> batches) : batches_(std::move(batches)) {}

  std::optional<Table> next() override {
    const std::optional<Packed> batch = batches_.next();
    if (!batch) return std::nullopt;
    return Table(std::static_pointer_cast<const detail::Batch>(*batch));
  }

  [[nodiscard]] std::vector<std::string> warnings() const override { return batches_.warnings(); }

 private:
  Stream<Packed> batches_;
};

}  // namespace

conversion::ChosenTable choose_table(const trace::Archive& archive, const std::string& name) {
  conversion::ChosenTable chosen = conversion::choose_tables(archive, {name}).front();
  if (chosen.kind->name != base::lower_case(name)) throw UsageError("'" + name + "' is not the name of one table");
  return chosen;
}

Stream<Packed> packed_batches(Trace trace, const std::string& name, ReadOptions options, Packer pack) {
  return Stream<Packed>(std::make_unique<PackedSource>(std::move(trace), name, std::move(options), std::move(pack)));
}

Stream<Table> table_batches(Trace trace, const std::string& name, ReadOptions options) {
  return Stream<Table>(
      std::make_unique<TableSource>(packed_batches(std::move(trace), name, std::move(options), take_columns)));
}

}  // namespace otfmill::library
