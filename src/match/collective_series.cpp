#include "match/collective_series.hpp"

#include <deque>

#include "match/collective_needs.hpp"

namespace otfmill::match {
namespace {

class Aligner {
 public:
  Aligner(const trace::Locations& locations, const scan::Spool<Operation>& parts) : locations_(locations) {
    parts.each([&](const Operation& part) { left_ = std::max(left_, ++member_of(part).left); });
  }

  void add(const Operation& part) { member_of(part).parts.push_back(part); }

  /// Needs the parts of the next two collectives. Returns nothing after the last.
  std::span<const Operation> next() {
    taken_.clear();
    if (left_ == 0) return {};
    std::int64_t last_return = INT64_MIN;
    std::int64_t next_entry = INT64_MIN;
    for (const auto& [process, member] : members_) {
      if (member.left < left_) continue;
      last_return = std::max(last_return, member.parts[0].completing.end);
      next_entry = std::max(next_entry, member.parts.size() > 1 ? member.parts[1].posting.start : INT64_MAX);
    }
    for (auto& [process, member] : members_) {
      if (member.parts.empty()) continue;
      const Operation& part = member.parts[0];
      const bool is_later = part.posting.start > last_return && part.completing.end >= next_entry;
      if (member.left < left_ && is_later && needs_all(part)) continue;
      taken_.push_back(part);
      member.parts.pop_front();
      --member.left;
    }
    --left_;
    return taken_;
  }

 private:
  struct Member {
    std::deque<Operation> parts;
    std::uint64_t left = 0;
  };

  Member& member_of(const Operation& part) { return members_[locations_[part.posting.location].process]; }

  const trace::Locations& locations_;
  std::map<std::uint32_t, Member> members_;  ///< By process.
  std::uint64_t left_ = 0;
  std::vector<Operation> taken_;
};

}  // namespace

void match_by_order(const scan::Spool<Operation>& parts, const VisitCollective& visit) {
  std::vector<Operation> together;
  parts.each([&](const Operation& part) {
    if (!together.empty() && (part.sequence != together[0].sequence || (part.flags & Operation::alone) != 0)) {
      visit(together);
      together.clear();
    }
    together.push_back(part);
  });
  if (!together.empty()) visit(together);
}

void match_uneven(const trace::Locations& locations, const scan::Spool<Operation>& parts,
                  const VisitCollective& visit) {
  Aligner aligner(locations, parts);
  match_by_order(parts, [&](std::span<const Operation> by_order) {
    for (const Operation& part : by_order) aligner.add(part);
    if (by_order[0].sequence > 0) visit(aligner.next());
  });
  if (const auto last = aligner.next(); !last.empty()) visit(last);
}

}  // namespace otfmill::match
