#include "library/table_source.hpp"

#include <thread>

#include "library/batch_queue.hpp"
#include "tables/table_builder.hpp"
#include "trace/text.hpp"

namespace otfmill::library {
namespace {

using tables::Batch;

class QueueWorker final : public trace::ScanWorker {
 public:
  QueueWorker(const trace::ScanPlan& plan, std::span<const tables::ChosenTable> chosen, const Packer& pack,
              BatchQueue& queue)
      : queue_(queue), builder_(plan, chosen, [this, &pack](Batch& batch) { batches_.push_back(pack(batch)); }) {}

  void process(const trace::Piece& piece) override { builder_.add(piece); }

  void end_unit(std::size_t unit) override {
    builder_.flush();
    queue_.put(unit, std::exchange(batches_, {}));
  }

 private:
  BatchQueue& queue_;
  std::vector<Packed> batches_;
  tables::TableBuilder builder_;
};

class PackedSource final : public detail::Source<Packed> {
 public:
  PackedSource(Trace trace, const std::string& name, ReadOptions options, Packer pack)
      : trace_(std::move(trace)),
        options_(std::move(options)),
        pack_(std::move(pack)),
        chosen_{choose_table(trace_.internal(), name)},
        plan_(trace::plan_scan(trace_.internal(), trace::Filter(trace_.internal(), options_.selection),
                               options_.threads, tables::pairing_for(chosen_))) {}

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
  [[nodiscard]] Packed packed(Batch batch) const { return pack_(batch); }

  void run_producer() {
    try {
      produce();
      queue_.close(nullptr);
    } catch (...) {
      queue_.close(std::current_exception());
    }
  }

  void produce() {
    const auto progress = [this](const Progress& so_far) { queue_.set_progress(so_far); };
    trace::Findings findings = plan_.findings;
    std::size_t unit = 0;
    if (tables::needs_scan(chosen_)) {
      std::deque<QueueWorker> workers;
      findings = trace::scan_with(workers, plan_, {.pairing = tables::pairing_for(chosen_), .progress = progress},
                                  plan_, chosen_, pack_, queue_)
                     .findings;
      unit = plan_.units();
    }
    warnings_ = findings.warnings();
    tables::whole_table_rows(chosen_.front(), plan_, {options_.selection, options_.threads, progress}, findings,
                             warnings_, [&](const Batch& rows) {
                               tables::each_slice(rows,
                                                  [&](const Batch& slice) { queue_.put(unit++, {packed(slice)}); });
                             });
  }

  Trace trace_;
  ReadOptions options_;
  Packer pack_;
  std::vector<tables::ChosenTable> chosen_;
  trace::ScanPlan plan_;
  BatchQueue queue_;
  std::vector<std::string> warnings_;  ///< The producer's until the queue is closed.
  bool gave_batch_ = false;
  bool ended_ = false;
  std::jthread producer_;  ///< Last, so that it is joined first.
};

Packed take_columns(Batch& batch) {
  auto taken = std::make_shared<Batch>(batch.schema);
  taken->columns.swap(batch.columns);
  return taken;
}

class TableSource final : public detail::Source<Table> {
 public:
  explicit TableSource(Stream<Packed> batches) : batches_(std::move(batches)) {}

  std::optional<Table> next() override {
    const std::optional<Packed> batch = batches_.next();
    if (!batch) return std::nullopt;
    return Table(std::static_pointer_cast<const Batch>(*batch));
  }

  [[nodiscard]] std::vector<std::string> warnings() const override { return batches_.warnings(); }

 private:
  Stream<Packed> batches_;
};

}  // namespace

tables::ChosenTable choose_table(const trace::Archive& archive, const std::string& name) {
  tables::ChosenTable chosen = tables::choose_tables(archive, {name}).front();
  if (chosen.kind->name != trace::lower_case(name)) throw UsageError("'" + name + "' is not the name of one table");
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
