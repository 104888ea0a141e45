#pragma once

// The records of point-to-point messages.

#include "record/mpi/mpi_header.hpp"
#include "record/mpi/requests.hpp"

namespace otfmill::record {

/// One side of a message, as the program gave it.
struct Envelope {
  MPI_Count count;
  MPI_Datatype type;
  int peer;
  int tag;
  MPI_Comm comm;
  bool partitioned = false;
};

/// Surrounds a blocking call that sends a message, receives one, or both.
class Transfer {
 public:
  explicit Transfer(Function function) : call_(function) {}

  void send(const Envelope& envelope);
  /// Returns the status to give to MPI.
  MPI_Status* receive(const Pending& matched, MPI_Status* status);
  MPI_Status* receive(MPI_Comm comm, MPI_Status* status);
  /// Takes what MPI returned, and returns it.
  int finish(int result);

 private:
  Call call_;
  bool sending_ = false;
  CommId receiving_on_;
  const Pending* matched_ = nullptr;
  MPI_Status* status_ = nullptr;
  MPI_Status own_status_;
};

/// These follow a call that succeeded.
void start_send(Call& call, const Envelope& envelope, const MPI_Request* request);
void start_receive(Call& call, const Envelope& envelope, const MPI_Request* request);
void start_exchange(Call& call, const Envelope& out, const Envelope& in, const MPI_Request* request);
void start_matched_receive(Call& call, const Pending& matched, const MPI_Request* request);
void prepare_message(Pending::Kind kind, const Envelope& envelope, const MPI_Request* request);
void write_probe(Call& call, MPI_Comm comm, const MPI_Status& status);

}  // namespace otfmill::record
