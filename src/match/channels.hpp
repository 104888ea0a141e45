// The third step of matching: between two processes, on one communicator and with one tag, the nth send that was posted
// goes to the nth receive that was posted.
#pragma once

#include <functional>

#include "match/oddities.hpp"
#include "match/records.hpp"

namespace otfmill::match {

/// Either may be null, if the other has no partner. `receive` may be a probe, and then `send` comes again.
using VisitMessage = std::function<void(const Operation* send, const Operation* receive)>;

/// Matches the messages from one process to another. It holds only those that are under way.
void match_messages(const scan::Spool<Operation>& sends, const scan::Spool<Operation>& receives,
                    const VisitMessage& visit, Oddities& oddities);

}  // namespace otfmill::match
