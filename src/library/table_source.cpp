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
  QueueWorker(const trace::ScanPlan& plan, std::span<const tables::ChosenTable> chosen, BatchQueue& queue)
      : queue_(queue), builder_(plan, chosen, [this](Batch& batch) {
          auto taken = std::make_shared<Batch>(batch.schema);
          taken->columns.swap(batch.columns);
          batches_.emplace_back(std::move(taken));
        }) {}

  void process(const trace::Piece& piece) override { builder_.add(piece); }

  void end_unit(std::size_t unit) override {
    builder_.flush();
    queue_.put(unit, std::exchange(batches_, {}));
  }

 private:
  BatchQueue& queue_;
  std::vector<Table> batches_;
  tables::TableBuilder builder_;
};

std::vector<tables::ChosenTable> choose_one(const trace::Archive& archive, const std::string& name) {
  std::vector<tables::ChosenTable> chosen = tables::choose_tables(archive, {name});
  if (chosen.front().kind->name != trace::lower_case(name))
    throw UsageError("'" + name + "' is not the name of one table");
  return chosen;
}

class TableSource final : public detail::Source<Table> {
 public:
  TableSource(Trace trace, const std::string& name, ReadOptions options)
      : trace_(std::move(trace)),
        options_(std::move(options)),
        chosen_(choose_one(trace_.internal(), name)),
        plan_(trace::plan_scan(trace_.internal(), trace::Filter(trace_.internal(), options_.selection),
                               options_.threads, tables::pairing_for(chosen_))) {}

  TableSource(const TableSource&) = delete;
  TableSource& operator=(const TableSource&) = delete;
  ~TableSource() override { queue_.abandon(); }

  std::optional<Table> next() override {
    if (!producer_.joinable()) producer_ = std::jthread([this] { run_producer(); });
    for (;;) {
      BatchQueue::Taken taken = queue_.take();
      if (options_.progress) options_.progress(taken.progress);
      if (!taken.batch && !taken.ended) continue;
      ended_ = taken.ended;
      const bool is_first = !std::exchange(gave_batch_, true);
      return taken.ended && is_first ? Table(std::make_shared<Batch>(chosen_.front().schema)) : std::move(taken.batch);
    }
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    return ended_ ? warnings_ : std::vector<std::string>();
  }

 private:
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
                                  plan_, chosen_, queue_)
                     .findings;
      unit = plan_.units();
    }
    warnings_ = findings.warnings();
    tables::whole_table_rows(chosen_.front(), plan_, {options_.selection, options_.threads, progress}, findings,
                             warnings_, [&](const Batch& rows) {
                               tables::each_slice(rows, [&](const Batch& slice) {
                                 queue_.put(unit++, {Table(std::make_shared<Batch>(slice))});
                               });
                             });
  }

  Trace trace_;
  ReadOptions options_;
  std::vector<tables::ChosenTable> chosen_;
  trace::ScanPlan plan_;
  BatchQueue queue_;
  std::vector<std::string> warnings_;  ///< The producer's until the queue is closed.
  bool gave_batch_ = false;
  bool ended_ = false;
  std::jthread producer_;  ///< Last, so that it is joined first.
};

}  // namespace

Stream<Table> table_batches(Trace trace, const std::string& name, ReadOptions options) {
  return Stream<Table>(std::make_unique<TableSource>(std::move(trace), name, std::move(options)));
}

}  // namespace otfmill::library
