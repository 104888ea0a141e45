#pragma once

// What the wrappers of point-to-point calls do. A count is an `int`, or an MPI_Count in the large-count forms.

#include "record/mpi/messages.hpp"

namespace otfmill::record::action {

int send(auto mpi, const void* buffer, auto count, MPI_Datatype type, int peer, int tag, MPI_Comm comm) {
  Transfer transfer(mpi.function);
  transfer.send({count, type, peer, tag, comm});
  return transfer.finish(mpi(buffer, count, type, peer, tag, comm));
}

int recv(auto mpi, void* buffer, auto count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Status* status) {
  Transfer transfer(mpi.function);
  return transfer.finish(mpi(buffer, count, type, peer, tag, comm, transfer.receive(comm, status)));
}

int sendrecv(auto mpi, const void* out, auto out_count, MPI_Datatype out_type, int destination, int out_tag, void* in,
             auto in_count, MPI_Datatype in_type, int source, int in_tag, MPI_Comm comm, MPI_Status* status) {
  Transfer transfer(mpi.function);
  transfer.send({out_count, out_type, destination, out_tag, comm});
  return transfer.finish(mpi(out, out_count, out_type, destination, out_tag, in, in_count, in_type, source, in_tag,
                             comm, transfer.receive(comm, status)));
}

int sendrecv_replace(auto mpi, void* buffer, auto count, MPI_Datatype type, int destination, int out_tag, int source,
                     int in_tag, MPI_Comm comm, MPI_Status* status) {
  Transfer transfer(mpi.function);
  transfer.send({count, type, destination, out_tag, comm});
  return transfer.finish(
      mpi(buffer, count, type, destination, out_tag, source, in_tag, comm, transfer.receive(comm, status)));
}

int isend(auto mpi, const void* buffer, auto count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
          MPI_Request* request) {
  Call call(mpi.function);
  const int result = mpi(buffer, count, type, peer, tag, comm, request);
  if (result == MPI_SUCCESS) start_send(call, {count, type, peer, tag, comm}, request);
  return result;
}

int irecv(auto mpi, void* buffer, auto count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
          MPI_Request* request) {
  Call call(mpi.function);
  const int result = mpi(buffer, count, type, peer, tag, comm, request);
  if (result == MPI_SUCCESS) start_receive(call, {count, type, peer, tag, comm}, request);
  return result;
}

int isendrecv(auto mpi, const void* out, auto out_count, MPI_Datatype out_type, int destination, int out_tag, void* in,
              auto in_count, MPI_Datatype in_type, int source, int in_tag, MPI_Comm comm, MPI_Request* request) {
  Call call(mpi.function);
  const int result =
      mpi(out, out_count, out_type, destination, out_tag, in, in_count, in_type, source, in_tag, comm, request);
  if (result == MPI_SUCCESS)
    start_exchange(call, {out_count, out_type, destination, out_tag, comm}, {in_count, in_type, source, in_tag, comm},
                   request);
  return result;
}

int isendrecv_replace(auto mpi, void* buffer, auto count, MPI_Datatype type, int destination, int out_tag, int source,
                      int in_tag, MPI_Comm comm, MPI_Request* request) {
  Call call(mpi.function);
  const int result = mpi(buffer, count, type, destination, out_tag, source, in_tag, comm, request);
  if (result == MPI_SUCCESS)
    start_exchange(call, {count, type, destination, out_tag, comm}, {count, type, source, in_tag, comm}, request);
  return result;
}

/// A persistent request is noted even while nothing is recorded, since it may be started later.
int persistent(Pending::Kind kind, const Envelope& envelope, MPI_Request* request, auto mpi, auto... arguments) {
  const Call call(mpi.function);
  const int result = mpi(arguments..., request);
  if (result == MPI_SUCCESS) prepare_message(kind, envelope, request);
  return result;
}

int send_init(auto mpi, const void* buffer, auto count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  const Envelope envelope{count, type, peer, tag, comm};
  return persistent(Pending::Kind::send, envelope, request, mpi, buffer, count, type, peer, tag, comm);
}

int recv_init(auto mpi, void* buffer, auto count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  const Envelope envelope{count, type, peer, tag, comm};
  return persistent(Pending::Kind::receive, envelope, request, mpi, buffer, count, type, peer, tag, comm);
}

int psend_init(auto mpi, auto* buffer, int parts, MPI_Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
               MPI_Info info, MPI_Request* request) {
  const Envelope envelope{parts * count, type, peer, tag, comm, true};
  return persistent(Pending::Kind::send, envelope, request, mpi, buffer, parts, count, type, peer, tag, comm, info);
}

int precv_init(auto mpi, auto* buffer, int parts, MPI_Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
               MPI_Info info, MPI_Request* request) {
  const Envelope envelope{parts * count, type, peer, tag, comm, true};
  return persistent(Pending::Kind::receive, envelope, request, mpi, buffer, parts, count, type, peer, tag, comm, info);
}

int probe(auto mpi, int peer, int tag, MPI_Comm comm, MPI_Status* status) {
  Call call(mpi.function);
  MPI_Status own_status;
  if (status == MPI_STATUS_IGNORE) status = &own_status;
  const int result = mpi(peer, tag, comm, status);
  if (result == MPI_SUCCESS && call.recorded()) write_probe(call, comm, *status);
  return result;
}

int iprobe(auto mpi, int peer, int tag, MPI_Comm comm, int* found, MPI_Status* status) {
  Call call(mpi.function);
  const int result = mpi(peer, tag, comm, found, status);
  call.set_failed_poll(result == MPI_SUCCESS && *found == 0);
  return result;
}

int mprobe(auto mpi, int peer, int tag, MPI_Comm comm, MPI_Message* message, MPI_Status* status) {
  Call call(mpi.function);
  const int result = mpi(peer, tag, comm, message, status);
  if (result == MPI_SUCCESS) requests::add_matched(call, *message, comm);
  return result;
}

int improbe(auto mpi, int peer, int tag, MPI_Comm comm, int* found, MPI_Message* message, MPI_Status* status) {
  Call call(mpi.function);
  const int result = mpi(peer, tag, comm, found, message, status);
  call.set_failed_poll(result == MPI_SUCCESS && *found == 0);
  if (result == MPI_SUCCESS && *found != 0) requests::add_matched(call, *message, comm);
  return result;
}

int mrecv(auto mpi, void* buffer, auto count, MPI_Datatype type, MPI_Message* message, MPI_Status* status) {
  Transfer transfer(mpi.function);
  const Pending matched = requests::take_matched(message);
  return transfer.finish(mpi(buffer, count, type, message, transfer.receive(matched, status)));
}

int imrecv(auto mpi, void* buffer, auto count, MPI_Datatype type, MPI_Message* message, MPI_Request* request) {
  Call call(mpi.function);
  const Pending matched = requests::take_matched(message);
  const int result = mpi(buffer, count, type, message, request);
  if (result == MPI_SUCCESS) start_matched_receive(call, matched, request);
  return result;
}

}  // namespace otfmill::record::action
