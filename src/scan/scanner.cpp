#include "scan/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/parcel.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "trace/warnings.hpp"

namespace otfmill::scan {
namespace {

/// What one MPI rank has made of a pass.
struct PassParcel {
  /// A region that is not defined: its index and the code of its name on that rank, and its key.
  struct Placeholder {
    std::uint32_t region;
    std::uint32_t name;
    std::uint64_t key;
  };

  ScanReport report;
  std::vector<Placeholder> placeholders;
  std::vector<std::string> consumers;

  static auto fields(auto& it) { return std::tie(it.report, it.placeholders, it.consumers); }
};

std::vector<EventFile> ends_of(const std::vector<EventFile>& files) {
  std::vector<EventFile> ends;
  for (const EventFile& file : files) {
    ends.push_back(file);
    if (file.end_chunk - file.first_chunk <= 2) continue;
    ends.back().end_chunk = file.first_chunk + 1;
    ends.push_back(file);
    ends.back().first_chunk = file.end_chunk - 1;
  }
  return ends;
}

}  // namespace

Scanner::Scanner(const trace::Archive& archive, const ReadOptions& read, trace::Filter filter, DecodeOptions options)
    : archive_(archive),
      selection_(read.selection),
      filter_(std::move(filter)),
      options_(std::move(options)),
      threads_(base::thread_count(read.threads)),
      progress_(read.progress),
      scratch_(std::make_unique<Scratch>(read, threads_)),
      report_{.findings = archive.findings()} {}

void Scanner::enlist(Consumer& consumer) {
  if (consumer.needs.locations.empty()) consumer.needs.locations = only_selected(archive_, filter_);
  consumer.needs.locations.resize(archive_.locations().size(), Reach::none);
  waiting_.push_back(&consumer);
}

void Scanner::scan() {
  run(plan(), progress_);
  finish();
}

ScanPlan Scanner::plan() const {
  std::vector<Reach> reach(archive_.locations().size(), Reach::none);
  Order order = Order::ends_only;
  for (const Consumer* consumer : waiting_) {
    order = std::max(order, consumer->needs.order);
    for (std::size_t index = 0; index < reach.size(); ++index)
      reach[index] = std::max(reach[index], consumer->needs.locations[index]);
  }
  trace::Findings findings = archive_.findings();
  std::vector<EventFile> files = find_event_files(archive_, reach, threads_, findings);
  const auto is_windowed = [](const Consumer* consumer) { return !consumer->needs.contents.window.is_whole(); };
  if (std::any_of(waiting_.begin(), waiting_.end(), is_windowed)) {
    base::parallel_for(files.size(), threads_, [&](std::size_t index, unsigned /*thread*/) {
      const Contents contents = contents_for(waiting_, *files[index].location);
      if (contents.calls == CallDetail::none) skip_chunks_outside(archive_, contents.window, files[index]);
    });
  }
  return {archive_, order == Order::ends_only ? ends_of(files) : std::move(files), order, threads_,
          std::move(findings)};
}

std::vector<std::uint32_t> Scanner::together() const {
  const auto has_sets = [](const Consumer* consumer) { return !consumer->needs.together.empty(); };
  const auto found = std::find_if(waiting_.begin(), waiting_.end(), has_sets);
  return found != waiting_.end() ? (*found)->needs.together : std::vector<std::uint32_t>();
}

bool Scanner::may_split_locations() const {
  return std::ranges::all_of(waiting_, [](const Consumer* consumer) { return consumer->needs.splits; });
}

bool Scanner::needs_owners() const {
  return std::ranges::any_of(
      waiting_, [](const Consumer* consumer) { return consumer->needs.contents.owners != OwnerDetail::none; });
}

bool Scanner::merges_everywhere() const {
  return std::ranges::any_of(waiting_, [](const Consumer* consumer) { return consumer->needs.merged_everywhere; });
}

void Scanner::prepare() {
  for (Consumer* consumer : waiting_) consumer->prepare();
}

void Scanner::in_parallel(std::size_t count, std::uint64_t bytes,
                          const std::function<void(std::size_t, unsigned)>& work) const {
  scratch_->begin_phase(bytes);
  base::parallel_for(count, threads_, work);
  scratch_->begin_phase(0);
}

const bool& Scanner::defer(std::uint64_t bytes, std::function<void()> work) {
  return deferred_.emplace_back(Deferred{bytes, std::move(work)}).is_done;
}

void Scanner::do_deferred() {
  std::vector<Deferred*> due;
  std::uint64_t bytes = 0;
  for (Deferred& one : deferred_) {
    if (one.is_done) continue;
    due.push_back(&one);
    bytes += one.bytes;
  }
  if (due.empty()) return;
  scratch_->begin_phase(bytes);
  const auto work = [&](std::size_t index, unsigned /*thread*/) { std::exchange(due[index]->work, {})(); };
  base::run_while_polling([&] { base::parallel_for(due.size(), threads_, work); }, [&] { scratch_->report(); });
  scratch_->begin_phase(0);
  for (Deferred* one : due) one->is_done = true;
}

void Scanner::run(const ScanPlan& plan, const ProgressCallback& progress) {
  pass_ = scan::scan(plan, waiting_, options_, progress);
  if (std::any_of(waiting_.begin(), waiting_.end(), [](const Consumer* consumer) { return consumer->needs.names; }))
    archive_.require_sound_definitions(pass_.findings);
}

std::string Scanner::pack() {
  PassParcel parcel{std::exchange(pass_, {})};
  const trace::Regions& regions = archive_.regions();
  for (auto region = static_cast<std::uint32_t>(regions.defined().size()); region < regions.size(); ++region)
    parcel.placeholders.push_back({region, regions[region].name, regions.key_of(region)});
  for (Consumer* consumer : waiting_) parcel.consumers.push_back(consumer->pack());
  return base::pack(parcel);
}

void Scanner::merge(std::span<const std::string> parcels) {
  for (std::size_t rank = 0; rank < parcels.size(); ++rank) {
    auto parcel = base::unpack<PassParcel>(parcels[rank]);
    for (ThreadTiming& thread : parcel.report.threads) thread.process = rank;
    pass_.merge(parcel.report);
    Renumbering renumbering;
    for (const auto& [region, name, key] : parcel.placeholders) {
      const std::uint32_t ours = renumbering.regions[region] = archive_.regions().index_of_key(key);
      renumbering.names[name] = archive_.regions()[ours].name;
    }
    for (std::size_t index = 0; index < waiting_.size(); ++index) {
      if (crew_->leads() || waiting_[index]->needs.merged_everywhere)
        waiting_[index]->merge(parcel.consumers[index], renumbering);
    }
  }
}

void Scanner::finish() {
  if (pass_.events >= report_.events) std::swap(report_, pass_);
  report_.findings.unite(pass_.findings);
  pass_ = {};
  if (waiting_.empty()) do_deferred();
  for (Consumer* consumer : std::exchange(waiting_, {})) consumer->finish();
}

std::optional<trace::Window> Scanner::find_span() const {
  Scanner ends(archive_, {.threads = threads_}, filter_);
  ends.add<Idle>(Needs{.order = Order::ends_only, .names = false});
  ends.scan();
  return ends.report().span;
}

std::vector<bool> Scanner::damaged_processes() const {
  const trace::Locations& locations = archive_.locations();
  const trace::Findings& found = report_.findings;
  const auto counts = [&](const trace::Location& location) {
    return filter_.locations[location.index] != 0 && location.type != LocationType::metric;
  };
  std::vector<bool> damaged(locations.processes().size());
  const auto mark = [&](LocationId id) {
    if (const trace::Location& location = *locations.find(id); counts(location)) damaged[location.process] = true;
  };
  for (const auto& [id, events] : found.survivors) {
    if (!found.sound_until.contains(id)) mark(id);
  }
  for (const auto& [id, time] : found.sound_until) {
    if (time < filter_.window.to) mark(id);
  }
  const auto is_sound = [&](const trace::Location& location) {
    return counts(location) && location.declared_events > 0 && !damaged[location.process];
  };
  return std::ranges::any_of(locations, is_sound) ? damaged : std::vector<bool>(damaged.size());
}

base::Notes Scanner::warnings() const {
  base::Notes notes = trace::warnings(archive_, report_.findings);
  const auto in_window = [&](trace::Window span) { return filter_.window.overlaps(span.from, span.to); };
  if (filter_.window.is_whole() ||
      (options_.unit == trace::TimeUnit::nanoseconds && report_.span && in_window(*report_.span)))
    return notes;
  if (const auto span = find_span(); span && !in_window(*span)) {
    notes.push_back({base::Note::Kind::missing,
                     fmt::format("the time window holds no event: the selected ones run from {:.9f} s to {:.9f} s",
                                 static_cast<double>(span->from) / 1e9, static_cast<double>(span->to) / 1e9)});
  }
  return notes;
}

base::Notes Scanner::notes() const {
  base::Notes notes = warnings();
  const auto ends_early = [&](const auto& location) { return location.second < filter_.window.to; };
  if (std::ranges::count(damaged_processes(), true) > 0) {
    notes.push_back({base::Note::Kind::distortion,
                     "Processes that have lost events count in sums as far as they reach, but not in means, imbalance "
                     "and efficiency."});
  } else if (std::ranges::any_of(report_.findings.sound_until, ends_early)) {
    notes.push_back({base::Note::Kind::distortion,
                     "Incomplete threads count only as far as they reach, which can distort means, imbalance and "
                     "efficiency. A window that ends before the damage avoids that."});
  }
  if (!report_.span) return notes;
  const trace::Window run = report_.span->within(filter_.window);
  std::map<std::uint32_t, std::int64_t> by_location;
  std::int64_t most = 0;
  for (const auto& [location, time] : report_.flushes)
    most = std::max(most, by_location[location] += time.within(run).length());
  if (most > 0 && most >= run.length() / 100) {
    notes.push_back({base::Note::Kind::distortion,
                     fmt::format("The tracer's own buffer flushes take up to {} of a thread, {:.3g}% of the time. They "
                                 "count as (buffer flush), but other threads may have waited for them.",
                                 base::duration_text(static_cast<double>(most)),
                                 100 * static_cast<double>(most) / static_cast<double>(run.length()))});
  }
  return notes;
}

void Scanner::keep_alive() const {
  if (progress_) progress_({});
}

}  // namespace otfmill::scan
