#include "otfmill/communication.hpp"

#include "analysis/comm.hpp"
#include "analysis/critical_path.hpp"
#include "analysis/waits.hpp"
#include "otfmill/trace.hpp"

namespace otfmill {
namespace {

Table into_table(analysis::Result result) { return Table(std::make_shared<tables::Batch>(std::move(result.table))); }

}  // namespace

Table comm(const Trace& trace, const CommOptions& options, const ReadOptions& read) {
  return into_table(analysis::comm(trace.internal(), options, read));
}

Table waits(const Trace& trace, const ReadOptions& read) { return into_table(analysis::waits(trace.internal(), read)); }

Table critical_path(const Trace& trace, const CriticalPathOptions& options, const ReadOptions& read) {
  return into_table(analysis::critical_path(trace.internal(), options, read));
}

}  // namespace otfmill
