#include "jobs/check.hpp"
#include "jobs/convert.hpp"
#include "jobs/cut/cut.hpp"
#include "otfmill/check.hpp"
#include "otfmill/cut.hpp"
#include "otfmill/trace.hpp"

namespace otfmill {

ConvertResult convert(const Trace& trace, const std::string& folder, const ConvertOptions& options,
                      const ReadOptions& read) {
  return jobs::convert(trace.internal(), {folder, options, read}).result();
}

CheckResult check(const Trace& trace, const ReadOptions& read) {
  const jobs::CheckReport report = jobs::check_whole(trace.internal(), read);
  CheckResult result{.events = report.events};
  for (const trace::Damage& damage : report.findings.damage)
    result.damage.push_back({damage.path, damage.message(), damage.loss});
  for (const auto& [key, entry] : report.findings.anomalies)
    result.anomalies.push_back({std::string(trace::name_of(key.first)), key.second, entry.count, entry.first_ns});
  return result;
}

CutResult cut(const Trace& trace, const std::string& folder, const CutOptions& options, const ReadOptions& read) {
  const jobs::CutReport report = jobs::cut(trace.internal(), folder, options.force, read);
  return {report.events, report.locations, base::texts_of(report.warnings)};
}

}  // namespace otfmill
