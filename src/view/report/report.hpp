#pragma once

// One HTML file that shows a trace and all its analyses.

#include <string>

#include "base/note.hpp"
#include "otfmill/options.hpp"
#include "trace/archive.hpp"

namespace otfmill::view {

struct Report {
  std::string html;
  base::Notes warnings;
};

/// Its size is bounded whatever the trace's, but for the lengths of names.
Report make_report(const trace::Archive& archive, const ReadOptions& read);

}  // namespace otfmill::view
