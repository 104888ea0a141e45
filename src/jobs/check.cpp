#include "jobs/check.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "scan/scanner.hpp"

namespace otfmill::jobs {
namespace {

std::string anomaly_line(const trace::Archive& archive, LocationId id, const trace::AnomalyCount& entry) {
  std::string line = fmt::format("{:>12}  ", base::with_separators(entry.count));
  if (const trace::Location* location = archive.locations().find(id)) {
    const trace::Locations& all = archive.locations();
    line += base::printable(
        fmt::format("location {} ({}, {})", id.value, all.process_name(*location), all.thread_name(*location)));
  } else {
    line += "in the archive as a whole";
  }
  if (entry.first_ns) line += fmt::format(", first at {:.9f} s", static_cast<double>(*entry.first_ns) / 1e9);
  return line + "\n";
}

std::string anomalies_text(const trace::Archive& archive, const trace::Findings& findings) {
  constexpr std::size_t most_locations_shown = 10;
  std::string text;
  for (auto entry = findings.anomalies.begin(); entry != findings.anomalies.end();) {
    const trace::Anomaly anomaly = entry->first.first;
    const trace::AnomalyKind& kind = trace::anomaly_kinds()[static_cast<std::size_t>(anomaly)];
    text +=
        fmt::format("Anomaly: {} {}. {}.\n", base::with_separators(findings.count(anomaly)), kind.name, kind.meaning);
    std::size_t locations = 0;
    for (; entry != findings.anomalies.end() && entry->first.first == anomaly; ++entry) {
      if (++locations <= most_locations_shown) text += anomaly_line(archive, entry->first.second, entry->second);
    }
    if (locations > most_locations_shown) {
      text += fmt::format("{:>12}  and in {}; --json lists all\n", "",
                          base::counted(locations - most_locations_shown, "more location"));
    }
  }
  return text;
}

}  // namespace

CheckReport check(const trace::Archive& archive, const ReadOptions& options) {
  scan::Scanner scanner(archive, options);
  scanner.add<scan::Idle>(scan::Needs{
      .contents = scan::Contents::everything(scan::CallDetail::checked, scanner.filter().window), .names = false});
  const scan::ScanPlan plan = scanner.plan();
  scanner.run(plan, options.progress);
  scanner.finish();
  return {scanner.report().events, plan.files.size(), scanner.report().findings, scanner.warnings()};
}

CheckReport check_whole(const trace::Archive& archive, const ReadOptions& options) {
  return archive.salvage() ? check(archive, options)
                           : check(trace::Archive(archive.path(), {.salvage = true}), options);
}

std::string check_text(const trace::Archive& archive, const CheckReport& report) {
  const trace::Findings& findings = report.findings;
  std::string text;
  for (const trace::Damage& damage : findings.damage)
    text += base::printable(fmt::format("Damage: {}; --salvage loses {}", damage.message(), damage.loss)) + "\n";
  text += anomalies_text(archive, findings);
  std::uint64_t anomalies = 0;
  for (const auto& [key, entry] : findings.anomalies) anomalies += entry.count;
  return text + fmt::format("{}: {} in {}; {}; {} {}\n", base::printable(archive.path()),
                            base::counted(report.events, "event"), base::counted(report.locations, "location"),
                            findings.damage.empty() ? "no damage"
                                                    : "damage in " + base::counted(findings.damage.size(), "place"),
                            anomalies == 0 ? "no" : base::with_separators(anomalies),
                            anomalies == 1 ? "anomaly" : "anomalies");
}

}  // namespace otfmill::jobs
