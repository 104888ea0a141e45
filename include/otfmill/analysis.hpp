#pragma once

#include <map>
#include <string>
#include <vector>

#include "otfmill/options.hpp"
#include "otfmill/table.hpp"

namespace otfmill {

class Trace;

/// The values of each option, by its name on the command line without the dashes. A flag has none.
using AnalysisOptions = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Any analysis, by the name of its command: `analyse(trace, "waits", {{"by", {"pattern"}}})`. Throws `UsageError` if
/// there is no such analysis, or the options do not fit it.
Table analyse(const Trace& trace, const std::string& name, const AnalysisOptions& options = {},
              const ReadOptions& read = {});

}  // namespace otfmill
