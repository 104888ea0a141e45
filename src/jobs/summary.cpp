#include "jobs/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "scan/scanner.hpp"

namespace otfmill::jobs {
namespace {

struct EventCounts {
  std::array<std::uint64_t, 256> by_code{};
  std::vector<std::uint64_t> by_member;
  trace::Window span{INT64_MAX, INT64_MIN};

  void merge(const EventCounts& other, const scan::Renumbering& /*theirs*/) {
    for (std::size_t code = 0; code < by_code.size(); ++code) by_code[code] += other.by_code[code];
    by_member.resize(std::max(by_member.size(), other.by_member.size()));
    for (std::size_t member = 0; member < other.by_member.size(); ++member)
      by_member[member] += other.by_member[member];
    span = {std::min(span.from, other.span.from), std::max(span.to, other.span.to)};
  }
  static auto fields(auto& it) { return std::tie(it.by_code, it.by_member, it.span); }
};

class EventCounter final : public scan::Merging<EventCounts> {
 public:
  explicit EventCounter(const scan::Scanner& scanner)
      : Merging({scan::Contents::everything(scan::CallDetail::checked, scanner.filter().window)}),
        filter_(scanner.filter()) {}

 private:
  void add(const scan::Piece& piece, EventCounts& counts) const override {
    const bool whole = filter_.window.is_whole() && filter_.regions.is_whole();
    trace::Window span = counts.span;
    for (std::size_t event = 0; event < piece.size(); ++event) {
      if (!whole && !piece.is_kept(filter_, event)) continue;
      ++counts.by_code[piece.codes[event]];
      span = {std::min(span.from, piece.times[event]), std::max(span.to, piece.times[event])};
    }
    counts.span = span;
    for (const scan::Sample& sample : piece.samples) {
      if (sample.member >= counts.by_member.size()) counts.by_member.resize(sample.member + 1);
      counts.by_member[sample.member] += filter_.window.contains(piece.times[sample.event]) ? 1 : 0;
    }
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
  std::set<std::uint32_t> hosts;
  std::set<std::uint32_t> processes;
  std::set<LocationGroupId> devices;
  for (const trace::Location& location : archive.locations()) {
    if (filter.locations[location.index] == 0) continue;
    ++summary.locations;
    if (!archive.locations().host_name(location).empty()) hosts.insert(location.host);
    processes.insert(location.process);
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

void count_events(const EventCounts& counts, Summary& summary) {
  std::uint64_t unknown = 0;
  for (std::size_t code = 0; code <= UINT8_MAX; ++code) {
    const std::uint64_t count = counts.by_code[code];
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
  if (summary.events > 0) summary.span = counts.span;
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
  scan::Scanner scanner(archive, options);
  const EventCounts& counts = scanner.add<EventCounter>().result();
  const scan::ScanPlan plan = scanner.plan();
  scanner.run(plan, options.progress);
  scanner.finish();
  const format::Anchor& anchor = archive.anchor();
  Summary summary{.warnings = scanner.warnings()};
  summary.path = base::valid_utf8(archive.path());
  summary.producer = base::valid_utf8(anchor.creator);
  summary.version = fmt::format("{}.{}.{}", anchor.version[0], anchor.version[1], anchor.version[2]);
  summary.date = recording_date(archive);
  summary.ticks_per_second = archive.clock().ticks_per_second;
  summary.bytes = plan.bytes;
  summary.regions = archive.regions().defined().size();
  count_locations(archive, scanner.filter(), summary);
  count_events(counts, summary);
  for (std::size_t index = 0; index < archive.members().size(); ++index) {
    if (!scanner.filter().members.keeps(index)) continue;
    Summary::Metric& metric = summary.metrics.emplace_back(describe_member(archive, index));
    metric.samples = index < counts.by_member.size() ? counts.by_member[index] : 0;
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
