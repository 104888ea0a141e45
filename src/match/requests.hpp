// The second step of matching: from one process's records to operations, with each request's posting and completion
// joined.
#pragma once

#include <map>

#include "base/flat_map.hpp"
#include "match/records.hpp"

namespace otfmill::match {

/// A communicator, and a kind of collective on it.
using CollectiveSeries = std::pair<std::uint32_t, std::uint32_t>;

struct OperationSpools {
  static constexpr int kind_bits = 9;
  static CollectiveSeries series_of(scan::Spools<Operation>::Key of_parts) {
    return {of_parts.first, of_parts.second % (1U << kind_bits)};
  }

  explicit OperationSpools(scan::Scratch& scratch) : sends(scratch), receives(scratch), parts(scratch) {}

  /// By the processes of sender and receiver. An unknown one is `no_index`.
  scan::Spools<Operation> sends;
  scan::Spools<Operation> receives;
  /// By communicator, and by kind of collective with a range of sequence numbers.
  scan::Spools<Operation> parts;
};

/// An operation takes its place in the order when it is posted, though a receive names its peer only on completion.
class RequestJoiner {
 public:
  RequestJoiner(const scan::Scanner& scanner, const Roles& roles, std::uint32_t process, OperationSpools& out);

  /// Takes the process's records in their order, and ignores those that are not MPI's.
  void add(const Record& record, const Call& call);
  /// Returns the number of requests that were never completed, so that their peers are unknown.
  std::uint64_t finish();

  /// After `finish`: the process's number of collectives in each series.
  [[nodiscard]] const std::map<CollectiveSeries, std::uint64_t>& collectives() const { return next_in_series_; }

 private:
  enum class Kind : std::uint8_t { send, receive, collective, message };
  struct Request {
    Kind kind;
    std::uint32_t next;  ///< The place of another one with the same id, or `no_index`.
    Operation operation;
  };

  Operation& begin(Operation& operation, const Record& record, const Call& call);
  Operation& post(Kind kind, std::uint64_t id, std::uint32_t location);
  Request* take(std::uint64_t id, std::uint32_t location, std::optional<Kind> kind);
  void abandon(const Request& request);
  void complete(Kind kind, const Record& record, const Call& call);
  void add_probe(const Record& record, const Call& call);
  void add_matched_receive(const Record& record, const Call& call);
  void add_meeting(const Record& record, const Call& call);
  void emit(Kind kind, const Operation& operation);
  void number_part(Operation part);

  const trace::Archive& archive_;
  const Roles& roles_;
  std::uint32_t process_;
  scan::Spools<Operation>::Writer sends_;
  scan::Spools<Operation>::Writer receives_;
  scan::Spools<Operation>::Writer parts_;
  std::uint64_t sequence_ = 0;
  std::vector<Request> requests_;
  std::vector<std::uint32_t> free_places_;
  base::FlatMap<std::uint32_t> open_;  ///< By id: the place of a request.
  std::uint64_t uncompleted_ = 0;
  /// Once a collective has been posted without blocking, the later ones must be sorted before they are numbered.
  bool defers_parts_ = false;
  scan::Spool<Operation> deferred_parts_;
  std::map<CollectiveSeries, std::uint64_t> next_in_series_;
};

}  // namespace otfmill::match
