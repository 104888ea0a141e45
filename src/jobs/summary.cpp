#include "jobs/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "scan/scan.hpp"

namespace otfmill::jobs {
namespace {

class EventCounter final : public scan::ScanWorker {
 public:
  explicit EventCounter(const trace::Filter& filter) : filter_(filter) {}

  void process(const scan::Piece& piece) override {
    const bool whole = filter_.window.is_whole() && filter_.regions.is_whole();
    for (std::size_t event = 0; event < piece.size(); ++event) {
      if (!whole && !keeps(piece, event)) continue;
      ++by_code[piece.codes[event]];
      span = {std::min(span.from, piece.times[event]), std::max(span.to, piece.times[event])};
    }
    for (const scan::Sample& sample : piece.samples) {
      if (sample.member >= by_member.size()) by_member.resize(sample.member + 1);
      by_member[sample.member] += filter_.window.contains(piece.times[sample.event]) ? 1 : 0;
    }
  }

  std::array<std::uint64_t, 256> by_code{};
  std::vector<std::uint64_t> by_member;
  trace::Window span{INT64_MAX, INT64_MIN};

 private:
  [[nodiscard]] bool keeps(const scan::Piece& piece, std::size_t event) const {
    return filter_.window.contains(piece.times[event]) &&
           (piece.steps[event] == 0 || filter_.regions.keeps(piece.regions[event]));
  }

  const trace::Filter& filter_;
};

std::optional<std::string> recording_date(const trace::Archive& archive) {
  const auto clocks = archive.definitions().all<definition::ClockProperties>();
  if (clocks.empty() || clocks.back().realtime_timestamp == UINT64_MAX || clocks.back().realtime_timestamp == 0)
    return std::nullopt;
  const auto seconds = static_cast<std::time_t>(clocks.back().realtime_timestamp / trace::nanoseconds_per_second);
  std::tm parts{};
  std::array<char, 32> text{};
  return std::string(text.data(),
                     std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", ::gmtime_r(&seconds, &parts)));
}

void count_locations(const trace::Archive& archive, const trace::Filter& filter, Summary& summary) {
  std::set<std::string_view> hosts;
  std::set<LocationGroupId> processes;
  std::set<LocationGroupId> devices;
  for (const trace::Location& location : archive.locations()) {
    if (filter.locations[location.index] == 0) continue;
    ++summary.locations;
    if (!location.host.empty()) hosts.insert(location.host);
    processes.insert(location.process_group);
    // Before OTF2 3.0 a stream belongs to its process, which then stands for one device.
    if (location.type == LocationType::accelerator_stream) devices.insert(location.group);
    summary.threads += location.type == LocationType::cpu_thread ? 1 : 0;
    summary.streams += location.type == LocationType::accelerator_stream ? 1 : 0;
    summary.sensors += location.type == LocationType::metric ? 1 : 0;
  }
  summary.hosts = hosts.size();
  summary.processes = processes.size();
  summary.devices = devices.size();
}

void count_events(const std::deque<EventCounter>& counters, Summary& summary) {
  std::uint64_t unknown = 0;
  for (std::size_t code = 0; code <= UINT8_MAX; ++code) {
    std::uint64_t count = 0;
    for (const EventCounter& counter : counters) count += counter.by_code[code];
    summary.events += count;
    const format::RecordType* type = format::find_record_type(format::Section::event, static_cast<std::uint8_t>(code));
    if (type == nullptr)
      unknown += count;
    else if (count > 0)
      summary.events_by_kind.emplace_back(type->name, count);
  }
  if (unknown > 0) summary.events_by_kind.emplace_back("unknown", unknown);
  std::sort(summary.events_by_kind.begin(), summary.events_by_kind.end(),
            [](const auto& a, const auto& b) { return std::tie(b.second, a.first) < std::tie(a.second, b.first); });
  trace::Window span{INT64_MAX, INT64_MIN};
  for (const EventCounter& counter : counters)
    span = {std::min(span.from, counter.span.from), std::max(span.to, counter.span.to)};
  if (summary.events > 0) summary.span = span;
}

Summary::Metric describe_member(const trace::Archive& archive, std::size_t index) {
  Summary::Metric metric{.name = archive.members().name(index)};
  const auto member = archive.definitions().find<definition::MetricMember>(archive.members()[index].id);
  if (!member) return metric;
  metric.unit = base::valid_utf8(archive.definitions().text(member->unit));
  if (member->exponent != 0)
    metric.unit = fmt::format("{}{} {}", member->base == Base::binary ? "2^" : "1e", member->exponent, metric.unit);
  metric.mode = format::name_of(member->metric_mode);
  return metric;
}

}  // namespace

Summary summarise(const trace::Archive& archive, const ReadOptions& options) {
  const scan::ScanPlan plan = scan::plan_scan(archive, trace::Filter(archive, options.selection), options.threads);
  std::deque<EventCounter> counters;
  const format::Anchor& anchor = archive.anchor();
  Summary summary;
  summary.findings =
      scan::scan_with(counters, plan, {.call_rows = scan::CallRows::none, .progress = options.progress}, plan.filter)
          .findings;
  summary.path = base::valid_utf8(archive.path());
  summary.producer = base::valid_utf8(anchor.creator);
  summary.version = fmt::format("{}.{}.{}", anchor.version[0], anchor.version[1], anchor.version[2]);
  summary.date = recording_date(archive);
  summary.ticks_per_second = archive.clock().ticks_per_second;
  summary.bytes = plan.bytes;
  summary.regions = archive.regions().defined().size();
  count_locations(archive, plan.filter, summary);
  count_events(counters, summary);
  for (std::size_t index = 0; index < archive.members().size(); ++index) {
    if (!plan.filter.members.keeps(index)) continue;
    Summary::Metric& metric = summary.metrics.emplace_back(describe_member(archive, index));
    for (const EventCounter& counter : counters)
      metric.samples += index < counter.by_member.size() ? counter.by_member[index] : 0;
  }
  return summary;
}

std::string summary_text(const Summary& summary) {
  using base::with_separators;
  std::string text;
  const auto line = [&](const char* label, const std::string& value) {
    text += fmt::format("{:<11}{}\n", label, base::printable(value));
  };
  line("Trace", summary.path);
  line("Producer", summary.producer.empty() ? "not given" : summary.producer);
  line("Version", "OTF2 " + summary.version);
  if (summary.date) line("Recorded", *summary.date);
  line("Duration",
       base::duration_text(static_cast<double>(summary.duration_ns())) +
           (summary.span ? fmt::format(" (from {:.9f} s to {:.9f} s)", static_cast<double>(summary.span->from) / 1e9,
                                       static_cast<double>(summary.span->to) / 1e9)
                         : ""));
  line("Processes",
       with_separators(summary.processes) + (summary.hosts > 0 ? " on " + base::counted(summary.hosts, "host") : ""));
  line("Threads", with_separators(summary.threads));
  line("Devices", with_separators(summary.devices) +
                      (summary.streams > 0 ? " with " + base::counted(summary.streams, "stream") : ""));
  if (summary.sensors > 0) line("Sensors", with_separators(summary.sensors));
  line("Regions", with_separators(summary.regions));
  line("Events",
       fmt::format("{} in {}", with_separators(summary.events), base::size_text(static_cast<double>(summary.bytes))));

  if (!summary.events_by_kind.empty()) text += fmt::format("\n{:>15}  Kind\n", "Events");
  for (const auto& [kind, count] : summary.events_by_kind)
    text += fmt::format("{:>15}  {}\n", with_separators(count), kind);
  if (!summary.metrics.empty()) text += fmt::format("\n{:>15}  {:<10}  {:<17}  Metric\n", "Samples", "Unit", "Mode");
  for (const Summary::Metric& metric : summary.metrics) {
    text += fmt::format("{:>15}  {:<10}  {:<17}  {}\n", with_separators(metric.samples), base::printable(metric.unit),
                        metric.mode, base::printable(metric.name));
  }
  return text;
}

}  // namespace otfmill::jobs
