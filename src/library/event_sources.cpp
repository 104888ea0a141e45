#include "library/event_sources.hpp"

#include <atomic>

#include "base/threads.hpp"
#include "scan/event_cursor.hpp"

namespace otfmill::library {
namespace {

class MergedSource final : public detail::Source<Event> {
 public:
  MergedSource(Trace trace, trace::Filter filter)
      : trace_(std::move(trace)),
        cursor_(scan::plan_scan(trace_.internal(), std::move(filter), 1, scan::Pairing::none)) {}

  std::optional<Event> next() override {
    const detail::EventData* event = cursor_.next();
    return event != nullptr ? std::optional(Event(*event)) : std::nullopt;
  }
  [[nodiscard]] std::vector<std::string> warnings() const override { return cursor_.findings().warnings(); }

 private:
  Trace trace_;  ///< Keeps the archive alive.
  scan::MergedCursor cursor_;
};

class ChunkSource final : public detail::Source<Event> {
 public:
  ChunkSource(const scan::ScanPlan& plan, const scan::EventFile& chunk,
              std::shared_ptr<const trace::LocalDefinitions> local, trace::Findings findings, std::uint64_t& count)
      : plan_(plan),
        findings_(std::move(findings)),
        cursor_(plan.archive, chunk, std::move(local), findings_, portion_bytes),
        count_(count) {}

  std::optional<Event> next() override {
    for (; cursor_.next(); ++count_) {
      if (!scan::keeps(plan_.archive, plan_.filter, cursor_.event())) continue;
      ++count_;
      return Event(cursor_.event());
    }
    return std::nullopt;
  }
  [[nodiscard]] std::vector<std::string> warnings() const override { return findings_.warnings(); }

 private:
  /// Small enough for the allocator to keep from one chunk to the next.
  static constexpr std::size_t portion_bytes = 16 << 10;

  const scan::ScanPlan& plan_;
  trace::Findings findings_;
  scan::LocationCursor cursor_;
  std::uint64_t& count_;
};

}  // namespace

Stream<Event> merged_events(Trace trace, trace::Filter filter) {
  return Stream<Event>(std::make_unique<MergedSource>(std::move(trace), std::move(filter)));
}

void scan_events(const trace::Archive& archive, const ReadOptions& options,
                 const std::function<void(unsigned, Stream<Event>&)>& visit) {
  const scan::ScanPlan plan =
      scan::plan_scan(archive, trace::Filter(archive, options.selection), options.threads, scan::Pairing::none);
  struct LastFile {
    std::optional<std::uint32_t> index;
    std::shared_ptr<const trace::LocalDefinitions> local;
  };
  std::vector<LastFile> last_files(plan.threads);
  std::atomic<std::uint64_t> bytes_read = 0;
  std::atomic<std::uint64_t> events = 0;
  base::parallel_for(plan.chunks.size(), plan.threads, [&](std::size_t index, unsigned thread) {
    const scan::ScanPlan::Chunk chunk = plan.chunks[index];
    scan::EventFile file = plan.files[chunk.file];
    file.first_chunk = chunk.index;
    file.end_chunk = chunk.index + 1;
    trace::Findings findings = index == 0 ? plan.findings : trace::Findings();
    LastFile& last = last_files[thread];
    if (last.index != chunk.file) last = {chunk.file, scan::read_local_definitions(archive, file, findings)};
    std::uint64_t count = 0;
    Stream<Event> stream(std::make_unique<ChunkSource>(plan, file, last.local, std::move(findings), count));
    visit(thread, stream);
    events += count;
    bytes_read += plan.extent(chunk).bytes;
    if (thread == 0 && options.progress) options.progress({bytes_read, plan.bytes, events});
  });
}

}  // namespace otfmill::library
