! The same calls through each of the three Fortran bindings, on two ranks.
program bindings
#if defined(USE_f08)
  use mpi_f08
  implicit none
  type(MPI_Comm) :: reversed
  type(MPI_Request) :: requests(2)
  type(MPI_Status) :: status
#else
#if defined(USE_mpi)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: reversed, requests(2), status(MPI_STATUS_SIZE)
#endif
  integer :: rank, error, length, total, outgoing(3), incoming(5), counts(2), places(2)
  integer(kind=MPI_ADDRESS_KIND) :: largest_tag
  logical :: found
  character(len=MPI_MAX_OBJECT_NAME) :: name

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  outgoing = 10 + rank
  if (rank == 0) then
    call MPI_Send(outgoing, 3, MPI_INTEGER, 1, 7, MPI_COMM_WORLD, error)
  else
    call MPI_Recv(incoming, 5, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, status, error)
    if (incoming(3) /= 10) error stop 'MPI_Recv'
  end if

  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
  call MPI_Comm_set_name(reversed, 'reversed', error)
  call MPI_Comm_get_name(reversed, name, length, error)
  if (name /= 'reversed') error stop 'MPI_Comm_get_name'
  call MPI_Irecv(incoming, 5, MPI_INTEGER, rank, 8, reversed, requests(1), error)
  call MPI_Isend(outgoing, 2, MPI_INTEGER, rank, 8, reversed, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Sendrecv(outgoing, 1, MPI_INTEGER, rank, 9, incoming, 5, MPI_INTEGER, rank, 9, reversed, &
                    MPI_STATUS_IGNORE, error)

  total = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  if (total /= 3) error stop 'MPI_Allreduce'
  counts = [1, 2]
  places = [0, 1]
  call MPI_Gatherv(outgoing, rank + 1, MPI_INTEGER, incoming, counts, places, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, largest_tag, found, error)
  if (.not. found .or. MPI_Wtime() < 0) error stop 'MPI_Comm_get_attr'
  call MPI_Comm_free(reversed, error)
  call MPI_Finalize(error)
end program bindings
