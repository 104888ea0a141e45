"""Whole MPI calls for the locations of an `Archive`, and the results of the analyses as plain rows.

Each call takes its Enter and Leave times. A send's record stands at the Enter, and every completion at the Leave.
"""

import io

from support.programs import otfmill

NO_ROOT = 2**32 - 1
ROOT_IS_SELF = 2**32 - 2
ROOT_IN_THIS_GROUP = 2**32 - 3


def envelope(location, tag=0, size=8, communicator=None):
    communicator = location.archive.world if communicator is None else communicator
    return {"communicator": communicator, "msg_tag": tag, "msg_length": size}


def send(location, start, end, to, **message):
    with location.call("MPI_Send", start, end):
        location.mpi_send(start, receiver=to, **envelope(location, **message))


def receive(location, start, end, source, **message):
    with location.call("MPI_Recv", start, end):
        location.mpi_recv(end, sender=source, **envelope(location, **message))


def post_send(location, start, end, to, request, **message):
    with location.call("MPI_Isend", start, end):
        location.mpi_isend(start, receiver=to, request_id=request, **envelope(location, **message))


def post_receive(location, start, end, request):
    with location.call("MPI_Irecv", start, end):
        location.mpi_irecv_request(start, request)


def complete(location, start, end, receives=None, sends=(), name="MPI_Waitall", **message):
    """`receives` maps requests to their sources; `sends` lists requests."""
    with location.call(name, start, end):
        for request, source in (receives or {}).items():
            location.mpi_irecv(end, sender=source, request_id=request, **envelope(location, **message))
        for request in sends:
            location.mpi_isend_complete(end, request)


def collective(location, operation, start, end, root=NO_ROOT, communicator=None, sent=0, received=0):
    communicator = location.archive.world if communicator is None else communicator
    with location.call("MPI_" + operation.capitalize(), start, end):
        location.mpi_collective_begin(start)
        location.mpi_collective_end(end, operation, communicator, root, sent, received)


def rows_of(frame, columns):
    """The named columns as tuples, with None for null."""
    chosen = frame[columns.split()].astype(object)
    return list(chosen.where(chosen.notna(), None).itertuples(index=False, name=None))


def _pandas():
    # The build writes an archive with this module, in a Python that may lack pandas.
    import pandas

    return pandas


def analyse(command, trace, *options):
    """The command's table, and what it wrote to standard error."""
    result = otfmill(command, trace, "--format", "csv", *options)
    return _pandas().read_csv(io.StringIO(result.stdout), dtype_backend="numpy_nullable"), result.stderr


def converted(table, trace, folder, *options):
    """One table of a conversion, and what that wrote to standard error."""
    result = otfmill("convert", trace, "-o", folder, "--tables", table, *options)
    return _pandas().read_parquet(folder / table, dtype_backend="numpy_nullable"), result.stderr
