#include "analysis/comm/comm.hpp"
#include "analysis/critical_path/critical_path.hpp"
#include "analysis/energy/energy.hpp"
#include "analysis/profile/profile.hpp"
#include "analysis/waits/waits.hpp"
#include "library/table_rows.hpp"
#include "otfmill/analysis.hpp"
#include "otfmill/communication.hpp"
#include "otfmill/trace.hpp"

namespace otfmill {
namespace {

Table rows_of(analysis::Result result) {
  return Table(std::make_shared<detail::Batch>(std::move(result.table)), base::texts_of(result.notes));
}

Table rows_of(const analysis::Start& start, const Trace& trace, const ReadOptions& read) {
  return rows_of(analysis::run(start, trace.internal(), read));
}

}  // namespace

Table analyse(const Trace& trace, const std::string& name, const AnalysisOptions& options, const ReadOptions& read) {
  const analysis::Declaration& declaration = analysis::find_declaration(name);
  return rows_of(declaration.analyse(trace.internal(), {declaration.options, options}, read));
}

Table profile(const Trace& trace, const ProfileOptions& options, const ReadOptions& read) {
  return rows_of(analysis::start_profile({options}), trace, read);
}

Table compare_profiles(const Trace& trace, const Trace& other, const ProfileOptions& options, const ReadOptions& read) {
  const analysis::Declaration& declaration = analysis::find_declaration("profile");
  const analysis::Arguments arguments(
      declaration.options, {{"by", {declaration.options[0].choices.at(static_cast<std::size_t>(options.by))}},
                            {"bins", {std::to_string(options.bins)}},
                            {"against", {other.path()}}});
  return rows_of(declaration.analyse({&trace.internal(), &other.internal()}, arguments, read));
}

Table energy(const Trace& trace, const EnergyOptions& options, const ReadOptions& read) {
  return rows_of(analysis::start_energy(options), trace, read);
}

Table energy_sensors(const Trace& trace, const EnergyOptions& options, const ReadOptions& read) {
  return rows_of(analysis::start_energy_sensors(options), trace, read);
}

Table comm(const Trace& trace, const CommOptions& options, const ReadOptions& read) {
  return rows_of(analysis::start_comm(options), trace, read);
}

Table waits(const Trace& trace, const ReadOptions& read) { return rows_of(analysis::start_waits(), trace, read); }

Table critical_path(const Trace& trace, const CriticalPathOptions& options, const ReadOptions& read) {
  return rows_of(analysis::start_critical_path(options), trace, read);
}

}  // namespace otfmill
