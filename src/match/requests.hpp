// The second step of matching: from one process's records to operations, with each request's posting and completion
// joined.
#pragma once

#include <map>
#include <unordered_map>

#include "match/records.hpp"

namespace otfmill::match {

struct OperationSpools {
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

 private:
  enum class Kind : std::uint8_t { send, receive, collective, message };
  struct Request {
    Kind kind;
    Operation operation;
  };
  using Requests = std::unordered_multimap<std::uint64_t, Request>;

  Operation begin(const Record& record, const Call& call);
  void post(Kind kind, std::uint64_t id, const Operation& operation);
  const Request* take(std::uint64_t id, std::uint32_t location, std::optional<Kind> kind);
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
  Requests open_;
  std::vector<Requests::node_type> spare_;  ///< Saves an allocation for each request.
  std::uint64_t uncompleted_ = 0;
  /// Once a collective has been posted without blocking, the later ones must be sorted before they are numbered.
  bool defers_parts_ = false;
  scan::Spool<Operation> deferred_parts_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> next_in_series_;
};

}  // namespace otfmill::match
