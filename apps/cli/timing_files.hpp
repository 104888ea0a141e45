#pragma once

#include <string>

#include "jobs/convert.hpp"

namespace otfmill::cli {

struct TimedRun {
  std::string strategy;
  std::string trace;
  std::size_t processes;
  double seconds;
};

/// Writes run_TIME.csv, phases_TIME.csv and tasks_TIME.csv, as FastOTF2's `--timings-csv` does. A task is a thread.
void write_timing_files(const std::string& folder, const TimedRun& run, const jobs::ConvertReport& report);

}  // namespace otfmill::cli
