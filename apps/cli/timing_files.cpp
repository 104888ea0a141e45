#include "cli/timing_files.hpp"

#include <fmt/format.h>

#include <array>
#include <ctime>

#include "output/csv/csv_text.hpp"
#include "output/staging.hpp"

namespace otfmill::cli {
namespace {

std::string time_stamp() {
  std::timespec now{};
  static_cast<void>(std::timespec_get(&now, TIME_UTC));
  std::tm local{};
  std::array<char, 32> text{};
  const std::size_t size =
      std::strftime(text.data(), text.size(), "%Y-%m-%dT%H-%M-%S", ::localtime_r(&now.tv_sec, &local));
  return fmt::format("{}.{:06}", std::string_view(text.data(), size), now.tv_nsec / 1000);
}

std::string tasks_csv(const jobs::ConvertReport& report) {
  std::string csv = "Task,Locale,Chunks,Events,ReadTotal (s),WriteTot (s),Wait (s),Total (s)\n";
  std::size_t task = 0;
  for (const scan::ThreadTiming& thread : report.scan.threads) {
    const double reading = thread.read_seconds + thread.decode_seconds + thread.in_order_seconds;
    csv += fmt::format("{},{},{},{},{:.6f},{:.6f},{:.6f},{:.6f}\n", task++, thread.process, thread.chunks,
                       thread.events, reading, thread.worker_seconds, thread.wait_seconds,
                       reading + thread.worker_seconds + thread.wait_seconds);
  }
  return csv;
}

}  // namespace

void write_timing_files(const std::string& folder, const TimedRun& run, const jobs::ConvertReport& report) {
  const std::string stamp = time_stamp();
  output::make_folders(folder);
  const auto write = [&](const char* kind, const std::string& csv) {
    output::StagedFile file(fmt::format("{}/{}_{}.csv", folder, kind, stamp));
    file.append(csv);
    file.commit();
  };
  write("run", fmt::format("timestamp,strategy,numLocales,tracePath,totalTime,throughput\n{},{},{},{},{:.6f},{:.0f}\n",
                           stamp, run.strategy, run.processes, output::csv_cell(run.trace, false, false), run.seconds,
                           static_cast<double>(report.scan.events) / run.seconds));
  std::string phases = "phase,time,pctTotal\n";
  for (const auto& [phase, seconds] : report.phases)
    phases += fmt::format("{},{:.6f},{:.2f}\n", phase, seconds, 100 * seconds / run.seconds);
  write("phases", phases + fmt::format("Total,{:.6f},100.00\n", run.seconds));
  write("tasks", tasks_csv(report));
}

}  // namespace otfmill::cli
