#include "cli/convert_summary.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace otfmill::cli {

std::string convert_summary(const ConvertResult& result, const std::string& folder, double seconds) {
  return fmt::format("Read {}; wrote {} in {} ({}) to {} in {:.3f} s\n", base::counted(result.events, "event"),
                     base::counted(result.rows, "row"), base::counted(result.files, "file"),
                     base::size_text(static_cast<double>(result.bytes)), base::printable(folder), seconds);
}

std::string timings_text(const jobs::ConvertReport& report, double seconds) {
  std::string text = fmt::format("{:<28}{:>10}{:>8}\n", "Phase", "Seconds", "Share");
  for (const auto& [phase, spent] : report.phases)
    text += fmt::format("{:<28}{:>10.4f}{:>7.1f}%\n", phase, spent, 100 * spent / seconds);
  text += fmt::format("{:<28}{:>10.4f}\n\n", "Total", seconds);
  text += fmt::format("{:<7}{:>8}{:>15}{:>9}{:>9}{:>10}{:>9}{:>9}\n", "Thread", "Chunks", "Events", "Read", "Decode",
                      "In order", "Write", "Wait");
  std::size_t thread = 0;
  for (const scan::ThreadTiming& timing : report.scan.threads) {
    text += fmt::format("{:<7}{:>8}{:>15}{:>9.4f}{:>9.4f}{:>10.4f}{:>9.4f}{:>9.4f}\n", thread++, timing.chunks,
                        base::with_separators(timing.events), timing.read_seconds, timing.decode_seconds,
                        timing.in_order_seconds, timing.worker_seconds, timing.wait_seconds);
  }
  return text + "\n";
}

}  // namespace otfmill::cli
