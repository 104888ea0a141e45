#include "analysis/energy.hpp"
#include "analysis/profile.hpp"
#include "otfmill/trace.hpp"

namespace otfmill {
namespace {

Table rows_of(analysis::Result result) { return Table(std::make_shared<tables::Batch>(std::move(result.table))); }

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

}  // namespace otfmill
