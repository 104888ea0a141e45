"""Archives with GPUs and I/O, as Score-P writes them."""

import contextlib
import random

from support.archives import Archive


class Gpus:
    """A host's thread and its streams. Rank 0 of their window is the thread."""

    def __init__(self, archive, host, *names):
        self.archive, self.host = archive, host
        self.streams = [archive.location(name, host.group, "accelerator_stream") for name in names]
        self.window = None

    def copy(self, stream, direction, start, end, size, id=42):
        """Without an end it has no completion."""
        record = stream.rma_put if direction == "out" else stream.rma_get
        record(start, self.window, 1 + self.streams.index(stream) if direction == "within" else 0, size, id)
        if end is not None:
            stream.rma_op_complete_blocking(end, self.window, id)

    def launch(self, start, stream=None, site=None, name="cuLaunchKernel"):
        self.host.enter(start, name, attributes=stream and {"CUDA_STREAM_REF": ("location", stream.id)})
        self._call_site(self.host, start + 1, site)
        self.host.leave(start + 2, name)

    def kernel(self, stream, name, start, end, site=None):
        with stream.call(name, start, end):
            self._call_site(stream, start, site)

    def _call_site(self, location, time, site):
        if site is not None:
            location.parameter_unsigned_int(time, self.archive.call_site, site)


def with_gpus(*names_by_rank):
    """An archive, and the `Gpus` of each rank."""
    archive = Archive()
    hosts = archive.ranks(len(names_by_rank))
    ranks = [Gpus(archive, host, *names) for host, names in zip(hosts, names_by_rank, strict=True)]
    everyone = [location for rank in ranks for location in (rank.host, *rank.streams)]
    archive.define("group", group_type="comm_locations", paradigm="cuda", members=everyone)
    for rank in ranks:
        members = [everyone.index(location) for location in (rank.host, *rank.streams)]
        group = archive.define("group", group_type="comm_group", paradigm="cuda", members=members)
        rank.window = archive.define("rma_win", "CUDA_WINDOW", archive.define("comm", "", group))
    archive.call_site = archive.define("parameter", "callsite id", "uint64")
    return archive, ranks


def random_gpus(seed):
    """Three ranks, each with two devices whose streams overlap freely. Also each kernel's name and delay."""
    draw = random.Random(seed)
    archive, ranks = with_gpus(*[["CUDA[0:1]", "CUDA[0:2]", "CUDA[1:1]"]] * 3)
    delays = []
    for number, rank in enumerate(ranks):
        free = dict.fromkeys(rank.streams, 0)
        for now in range(10, 8000, 10):
            stream = draw.choice(rank.streams)
            start = max(now, free[stream]) + draw.randint(0, 10)
            free[stream] = end = start + draw.randint(0, 40)
            if draw.random() < 0.4:
                rank.copy(stream, draw.choice(["in", "out", "within"]), start, end, draw.randint(1, 999))
                continue
            name, site = draw.choice("abc"), stream.id if number == 0 else None
            rank.launch(now, None if site else stream, site)
            rank.kernel(stream, name, start, end, site)
            delays.append((name, start - now))
    return archive, delays


class Files:
    def __init__(self, archive):
        self.archive, self._layers, self._files = archive, {}, {}

    def handle(self, layer, file=None, parent=None, name=""):
        if layer not in self._layers:
            self._layers[layer] = self.archive.define("io_paradigm", layer.split()[0], layer)
        if file and file not in self._files:
            self._files[file] = self.archive.define("io_regular_file", file, self.archive.host())
        return self.archive.define("io_handle", name, self._files.get(file), self._layers[layer], parent=parent)


@contextlib.contextmanager
def operation(thread, handle, mode, start, end, size, asked=None):
    """A blocking one inside a call. All have the same id."""
    with thread.call(mode, start, end):
        thread.io_operation_begin(start, handle, mode, 0, asked or size, 1)
        yield
        thread.io_operation_complete(end, handle, size, 1)


def leaf_operation(*arguments, **named):
    with operation(*arguments, **named):
        pass


def random_io(seed):
    """Three ranks whose operations nest in up to three layers."""
    draw = random.Random(seed)
    archive = Archive()
    files = Files(archive)

    def operate(thread, layers, start, end):
        with operation(thread, draw.choice(layers[0]), draw.choice(["read", "write"]), start, end, draw.randint(1, 99)):
            if layers[1:] and draw.random() < 0.7:
                middle = (start + end) // 2
                operate(thread, layers[1:], start + 1, middle)
                operate(thread, layers[1:], middle + 1, end - 1)

    for thread in archive.ranks(3):
        layers = [[files.handle(layer, file) for file in "ab"] for layer in ("MPI-IO", "ISO C I/O", "POSIX I/O")]
        for start in range(0, 20_000, 100):
            operate(thread, layers[draw.randint(0, 2) :], start, start + draw.randint(40, 99))
    return archive
