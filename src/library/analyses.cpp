#include "analysis/comm/comm.hpp"
#include "analysis/critical_path/critical_path.hpp"
#include "analysis/energy/energy.hpp"
#include "analysis/profile/profile.hpp"
#include "analysis/waits/waits.hpp"
#include "library/table_rows.hpp"
#include "otfmill/communication.hpp"
#include "otfmill/trace.hpp"

namespace otfmill {
namespace {

Table rows_of(analysis::Result result) {
  std::vector<std::string> notes = result.findings.warnings();
  notes.insert(notes.end(), result.notes.begin(), result.notes.end());
  return Table(std::make_shared<detail::Batch>(std::move(result.table)), std::move(notes));
}

}  // namespace

Table profile(const Trace& trace, const ProfileOptions& options, const ReadOptions& read) {
  return rows_of(analysis::profile(trace.internal(), options, read));
}

Table compare_profiles(const Trace& trace, const Trace& other, const ProfileOptions& options, const ReadOptions& read) {
  return rows_of(analysis::compare_profiles(trace.internal(), other.internal(), options, read));
}

Table energy(const Trace& trace, const EnergyOptions& options, const ReadOptions& read) {
  return rows_of(analysis::energy(trace.internal(), options, read));
}

Table energy_sensors(const Trace& trace, const EnergyOptions& options, const ReadOptions& read) {
  return rows_of(analysis::energy_sensors(trace.internal(), options, read));
}

Table comm(const Trace& trace, const CommOptions& options, const ReadOptions& read) {
  return rows_of(analysis::comm(trace.internal(), options, read));
}

Table waits(const Trace& trace, const ReadOptions& read) { return rows_of(analysis::waits(trace.internal(), read)); }

Table critical_path(const Trace& trace, const CriticalPathOptions& options, const ReadOptions& read) {
  return rows_of(analysis::critical_path(trace.internal(), options, read));
}

}  // namespace otfmill
