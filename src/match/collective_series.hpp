// The third step of matching, for collectives: the nth part that each process has in a series belongs to its nth
// collective.
#pragma once

#include <functional>
#include <span>

#include "match/records.hpp"
#include "trace/archive.hpp"

namespace otfmill::match {

using VisitCollective = std::function<void(std::span<const Operation> parts)>;

void match_by_order(const scan::Spool<Operation>& parts, const VisitCollective& visit);

/// For a whole series in which some processes have fewer parts than others. Where no rank can return before all have
/// entered, times tell which parts are missing, so that one loss does not shift all later ones.
void match_uneven(const trace::Locations& locations, const scan::Spool<Operation>& parts, const VisitCollective& visit);

}  // namespace otfmill::match
