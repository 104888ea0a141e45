#include "analysis/profile/profile.hpp"

#include <algorithm>

#include "analysis/profile/consumer.hpp"
#include "analysis/profile/rows.hpp"
#include "base/text.hpp"

namespace otfmill::analysis {
namespace {

Result profile_result(table::Batch table, trace::Findings findings) {
  Result result{std::move(table), std::move(findings)};
  if (const std::uint64_t unfinished = result.findings.count(trace::Anomaly::unfinished_call); unfinished > 0) {
    result.notes.push_back(base::counted(unfinished, "call") +
                           " without an end: counted until the thread's last event.");
  }
  return result;
}

}  // namespace

std::optional<trace::Window> event_span(const scan::ScanPlan& plan) {
  std::vector<scan::EventFile> ends;
  for (const scan::EventFile& file : plan.files) {
    ends.push_back(file);
    if (file.end_chunk - file.first_chunk <= 2) continue;
    ends.back().end_chunk = file.first_chunk + 1;
    ends.push_back(file);
    ends.back().first_chunk = file.end_chunk - 1;
  }
  scan::ScanOptions options;
  options.pairing = scan::Pairing::none;
  options.needs_names = false;
  std::deque<scan::ScanWorker> workers;
  return scan::scan_with(workers, {plan.archive, plan.filter, std::move(ends), plan.threads, {}}, options).span;
}

Result profile(const trace::Archive& archive, const ProfileOptions& options, const ReadOptions& read) {
  const scan::ScanPlan plan = scan::plan_scan(archive, trace::Filter(archive, read.selection), read.threads);
  // The length that a trace declares is often wrong.
  const auto span = options.bins > 0 ? event_span(plan) : std::nullopt;
  const ProfileLayout layout(archive, plan.filter, options, span.value_or(trace::Window{0, 0}));
  ProfileSums sums(layout);
  scan::ScanReport report = scan_profile(plan, Planned::everything, sums, read.progress);
  return profile_result(profile_table(archive, plan.filter, sums), std::move(report.findings));
}

ProfileShare profile_share(const scan::ScanPlan& plan, const ProfileOptions& options, trace::Window span,
                           const std::function<void(const Progress&)>& progress) {
  const ProfileLayout layout(plan.archive, plan.filter, options, span);
  ProfileSums sums(layout);
  scan::ScanReport report = scan_profile(plan, Planned::a_share, sums, progress);
  return {sums.to_bytes(*plan.archive.regions().names()), std::move(report)};
}

Result merge_profile(const trace::Archive& archive, const trace::Filter& filter, const ProfileOptions& options,
                     trace::Window span, std::span<const std::string> shares, trace::Findings findings) {
  const ProfileLayout layout(archive, filter, options, span);
  ProfileSums sums(layout);
  for (const std::string& share : shares) sums.add_bytes(share, *archive.regions().names());
  return profile_result(profile_table(archive, filter, sums), std::move(findings));
}

}  // namespace otfmill::analysis
