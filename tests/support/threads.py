"""Thread teams and devices for an `Archive`."""


def team(archive, setup, solving, end, waking=None):
    """A master that sets up alone, a team whose threads solve for the given times, and a master that finishes."""
    process = archive.process("one")
    threads = [archive.location(f"thread {number}", process) for number in range(len(solving))]
    members = archive.define("group", "", "comm_group", "openmp", 0, list(range(len(solving))))
    comm = archive.define("comm", "team", members)
    barrier = archive.region("!$omp implicit barrier", region_role="implicit_barrier", paradigm="openmp")
    starts = [setup + delay for delay in waking or [0] * len(solving)]
    joined = max(map(sum, zip(starts, solving, strict=True)))
    threads[0].leaf("setup", 0, setup)
    threads[0].thread_fork(setup, "openmp", len(solving))
    for thread, start, time in zip(threads, starts, solving, strict=True):
        thread.thread_team_begin(start, comm)
        thread.leaf("solve", start, start + time)
        thread.leaf(barrier, start + time, joined)
        thread.thread_team_end(joined, comm)
    threads[0].thread_join(joined, "openmp")
    threads[0].leaf("finish", joined, end)


def with_device(archive):
    """A host thread and its stream."""
    for name in ("cudaLaunchKernel", "cudaDeviceSynchronize"):
        archive.region(name, paradigm="cuda")
    process = archive.process("one")
    return archive.location("host", process), archive.location("stream", process, type="accelerator_stream")
