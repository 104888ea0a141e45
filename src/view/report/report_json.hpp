#pragma once

// The JSON that page/data.js describes, whole and in the parts that the viewer sends. Its times count from `origin`.

#include <span>

#include "base/json.hpp"
#include "view/report/pictures.hpp"
#include "view/report/tables.hpp"

namespace otfmill::view {

// A page's data is one object, with the members of both of these.
base::Json tables_json(const scan::Scanner& scanner, const Tables& tables);
base::Json pictures_json(const scan::Scanner& scanner, const Pictures& pictures);

/// Without its overlays.
base::Json timeline_json(const trace::Locations& locations, const Timeline& timeline, std::int64_t origin);
/// Those lines that reach into the window, and have rows.
base::Json overlays_json(const Timeline& timeline, trace::Window window, std::span<const Arrow> arrows,
                         std::span<const analysis::PathSegment> path, std::int64_t origin);
base::Json charts_json(const Charts& charts, std::int64_t origin);

}  // namespace otfmill::view
