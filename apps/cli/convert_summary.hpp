#pragma once

// What a conversion tells its user at the end.

#include <string>

#include "jobs/convert.hpp"

namespace otfmill::cli {

/// One line: events, rows, files and time.
std::string convert_summary(const ConvertResult& result, const std::string& folder, double seconds);

/// The phases, and what each thread spent its time on.
std::string timings_text(const jobs::ConvertReport& report, double seconds);

}  // namespace otfmill::cli
