#include "distributed/profile.hpp"

#include <algorithm>

#include "distributed/reading.hpp"
#include "distributed/shares.hpp"

namespace otfmill::distributed {
namespace {

/// The times of the first and the last event of all ranks' plans.
trace::Window joint_span(Team& team, const scan::ScanPlan& plan) {
  std::optional<trace::Window> own;
  team.step([&] { own = analysis::event_span(plan); });
  std::optional<trace::Window> joint;
  for (const std::optional<trace::Window>& span : gather(team, own)) {
    if (!span) continue;
    const trace::Window before = joint.value_or(*span);
    joint = trace::Window{std::min(before.from, span->from), std::max(before.to, span->to)};
  }
  return broadcast(team, joint.value_or(trace::Window{0, 0}));
}

}  // namespace

std::optional<analysis::Result> profile(Team& team, const trace::Archive& archive, const ProfileOptions& options,
                                        const ReadOptions& read) {
  const unsigned threads = team.threads(read.threads);
  std::unique_ptr<trace::Filter> filter;
  std::vector<Share> shares;
  trace::Findings findings_of_planning;
  team.step([&] {
    filter = std::make_unique<trace::Filter>(archive, read.selection);
    if (!team.leads()) return;
    const scan::ScanPlan whole = scan::plan_scan(archive, *filter, threads);
    shares = share_locations(whole, team.size());
    findings_of_planning = whole.findings;
  });
  scan::ScanPlan plan = plan_share(archive, *filter, scatter(team, shares), threads);
  plan.findings = std::move(findings_of_planning);
  const trace::Window span = options.bins > 0 ? joint_span(team, plan) : trace::Window{0, 0};

  analysis::ProfileShare own;
  team.long_step(
      [&](const Team::ProgressCallback& progress) { own = analysis::profile_share(plan, options, span, progress); },
      read.progress);
  const std::vector<std::string> sums = team.gather(own.sums);
  scan::ScanReport report = gather_reports(team, own.report);
  std::optional<analysis::Result> result;
  team.leader_step(
      [&] { result = analysis::merge_profile(archive, *filter, options, span, sums, std::move(report.findings)); });
  return result;
}

}  // namespace otfmill::distributed
