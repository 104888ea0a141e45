"""Small archives for tests, written by libotf2.

    archive = Archive()                                  # a tick is a nanosecond
    first, second = archive.ranks(2)                     # defines archive.world too
    with first.call("main", 0, 100), first.call("MPI_Send", 10, 20):
        first.mpi_send(12, receiver=1, communicator=archive.world, msg_length=8)
    second.sample(50, archive.metric("power", unit="W"), 95.5)
    anchor = archive.write(tmp_path / "trace")

Every kind of event is a method of a location, and `Archive.define` takes every kind of definition. Kinds and
parameters have the names of libotf2's writers in snake_case, and those left out are undefined (ids) or zero. Text
will do for a string, a region or an enumerator. The lengths of lists are filled in.
"""

import contextlib
import ctypes
import functools
from collections import Counter

from support import libotf2

UNDEFINED = -1
SMALLEST_CHUNK = 256 * 1024

_FLUSH_ALWAYS = ctypes.CFUNCTYPE(ctypes.c_uint8)(lambda: 1)
_FLUSH_CALLBACKS = (ctypes.c_void_p * 2)(ctypes.cast(_FLUSH_ALWAYS, ctypes.c_void_p), None)
_VALUE_TYPES = {int: "int64", float: "double", str: "string", bytes: "string"}


class Location:
    def __init__(self, archive, id, group):
        self.archive, self.id, self.group = archive, id, group
        self.events, self.definitions, self.mappings = [], [], []

    def __getattr__(self, kind):
        if kind not in libotf2.functions("OTF2_EvtWriter_"):
            raise AttributeError(kind)
        return functools.partial(self.event, kind)

    def event(self, kind, time, *values, attributes=None, **named):
        """`attributes` maps names to values: numbers, text, or pairs such as `("uint8", 3)`."""
        function = libotf2.functions("OTF2_EvtWriter_")[kind]
        listed = [self.archive.attribute(name, value) for name, value in (attributes or {}).items()]
        self.events.append((function, listed, time, self.archive.arguments(function, 3, values, named)))

    @contextlib.contextmanager
    def call(self, region, start, end):
        """An Enter, the events of the block, and a Leave."""
        self.enter(start, region)
        yield
        self.leave(end, region)

    def leaf(self, region, start, end):
        """A call with nothing inside."""
        self.enter(start, region)
        self.leave(end, region)

    def sample(self, time, metric, *numbers):
        kinds = self.archive.metric_types[metric]
        bits = [libotf2.bits_of(kind, number) for kind, number in zip(kinds, numbers, strict=True)]
        self.metric(time, metric, type_ids=kinds, metric_values=bits)

    def clock_offset(self, time, offset):
        self.definitions.append(("OTF2_DefWriter_WriteClockOffset", [time, offset, 0.0]))

    def mapping(self, kind, global_by_local):
        """A mapping table: sparse, as in `mapping("region", {0: 5})`, or dense if given as a list."""
        self.mappings.append((kind, global_by_local))


class Archive:
    def __init__(self, ticks_per_second=10**9, global_offset=0, creator="test", chunk_bytes=SMALLEST_CHUNK):
        self.ticks_per_second, self.global_offset = ticks_per_second, global_offset
        self.creator, self.chunk_bytes = creator, chunk_bytes
        self.definitions, self.locations, self.markers = [], [], []
        self.metric_types = {}
        self.world = None
        self._next_ids, self._known, self._declared = Counter(), {}, {}

    def define(self, kind, *values, id=None, **named):
        """Adds a global definition, and returns its id if it has one: `id`, or else the next that is free."""
        function = libotf2.functions("OTF2_GlobalDefWriter_Write")[kind]
        id_type, first = libotf2.parameters(function)[1]
        if first == "self":
            id = self._next_ids[id_type] if id is None else id
            self._next_ids[id_type] = max(self._next_ids[id_type], id + 1)
            values = (id, *values)
        self.definitions.append((function, self.arguments(function, 1, values, named)))
        return id

    def arguments(self, function, skipped, values, named):
        parameters = libotf2.parameters(function)[skipped:]
        names = [name for _, name in parameters]
        assert set(named) <= set(names) and len(values) <= len(names), f"{function} takes {names}"
        given = dict(zip(names, values, strict=False)) | named
        if "value" in given and "type" in names and "type" not in given:
            given["type"], given["value"] = self.typed(given["value"])
        result = [self._resolve(kind, given.get(name)) for kind, name in parameters]
        for index, name in enumerate(names[:-1]):
            if name.startswith("number_of_") and isinstance(result[index + 1], list):
                result[index] = len(result[index + 1])
        return result

    def _resolve(self, kind, value):
        if kind == "char*":
            return value or ""
        if kind.endswith("*"):
            return [self._resolve(kind[:-1], element) for element in value or []]
        if isinstance(value, Location):
            return value.id
        if kind == "OTF2_StringRef" and not isinstance(value, int):
            return self.string(value or "")
        if kind == "OTF2_RegionRef" and isinstance(value, str | bytes):
            return self.region(value)
        if value is None:
            return UNDEFINED if kind.endswith("Ref") else 0
        return value

    def _once(self, kind, key, **fields):
        if (kind, key) not in self._known:
            self._known[kind, key] = self.define(kind, **fields)
        return self._known[kind, key]

    def string(self, text):
        return self._once("string", text, string=text)

    def region(self, name, **fields):
        """The region of this name. The first use may give its fields; `MPI_...` has the paradigm MPI."""
        paradigm = "mpi" if name[:4] == "MPI_" else "user"
        defaults = {"name": name, "canonical_name": name, "region_role": "function", "paradigm": paradigm}
        return self._once("region", name, **defaults | fields)

    def typed(self, value):
        """The OTF2 type and the bits of a number, of text, or of a pair of a type and either."""
        kind, value = value if isinstance(value, tuple) else (_VALUE_TYPES[type(value)], value)
        return kind, libotf2.bits_of(kind, self.string(value) if isinstance(value, str | bytes) else value)

    def attribute(self, name, value):
        kind, bits = self.typed(value)
        return self._once("attribute", name, name=name, type=kind), kind, bits

    def host(self, name="node"):
        return self._once("system_tree_node", name, name=name, class_name="node")

    def process(self, name, host="node", creator=None):
        """A location group. With the group that created it, it is a GPU context."""
        kind = "process" if creator is None else "accelerator"
        return self.define("location_group", name, kind, self.host(host), creator)

    def location(self, name="Master thread", process=None, type="cpu_thread", id=None, declared_events=None):
        if process is None:
            process = self.process(f"Process {self._next_ids['OTF2_LocationGroupRef']}")
        location = Location(self, self.define("location", name, type, 0, process, id=id), process)
        self._declared[location] = (self.definitions[-1][1], declared_events)
        self.locations.append(location)
        return location

    def ranks(self, count, hosts=None):
        """The main threads of an MPI program, whose communicator becomes `self.world`."""
        hosts = hosts or ["node"] * count
        threads = [self.location(process=self.process(f"MPI Rank {rank}", hosts[rank])) for rank in range(count)]
        self.define("group", group_type="comm_locations", paradigm="mpi", members=threads)
        self.world = self.communicator("MPI_COMM_WORLD", range(count))
        return threads

    def rank_group(self, world_ranks):
        return self.define("group", group_type="comm_group", paradigm="mpi", members=world_ranks)

    def communicator(self, name, world_ranks):
        return self.define("comm", name, self.rank_group(world_ranks), self.world)

    def metric(self, *names, type="double", unit="", mode="absolute_point", exponent=0, occurrence="asynchronous"):
        """A metric class with a member for each name."""
        members = [self.define("metric_member", n, "", "other", mode, type, "decimal", exponent, unit) for n in names]
        metric = self.define("metric_class", metric_members=members, metric_occurrence=occurrence)
        self.metric_types[metric] = [type] * len(names)
        return metric

    def marker(self, time, text, duration=0, group="group", category="category", severity="low"):
        marker = len(self.markers) // 2
        self.markers.append(("OTF2_MarkerWriter_WriteDefMarker", [marker, group, category, severity]))
        self.markers.append(("OTF2_MarkerWriter_WriteMarker", [time, duration, marker, "global", 0, text]))

    def write(self, folder, name="traces"):
        """Returns the anchor's path."""
        chunks = (self.chunk_bytes, self.chunk_bytes)
        handle = libotf2.create("OTF2_Archive_Open", str(folder), name, "write", *chunks, "posix", "none")
        libotf2.call("OTF2_Archive_SetFlushCallbacks", handle, ctypes.addressof(_FLUSH_CALLBACKS), None)
        libotf2.call("OTF2_Archive_SetSerialCollectiveCallbacks", handle)
        libotf2.call("OTF2_Archive_SetCreator", handle, self.creator)
        for files, write in (("EvtFiles", _write_events), ("DefFiles", _write_local_definitions)):
            libotf2.call(f"OTF2_Archive_Open{files}", handle)
            for location in self.locations:
                write(handle, location)
            libotf2.call(f"OTF2_Archive_Close{files}", handle)
        _write_all(libotf2.create("OTF2_Archive_GetGlobalDefWriter", handle), self.global_definitions())
        if self.markers:
            _write_all(libotf2.create("OTF2_Archive_GetMarkerWriter", handle), self.markers)
        libotf2.call("OTF2_Archive_Close", handle)
        return folder / f"{name}.otf2"

    def global_definitions(self):
        for location, (arguments, declared) in self._declared.items():
            arguments[3] = len(location.events) if declared is None else declared
        end = max((location.events[-1][2] for location in self.locations if location.events), default=0)
        clock = [self.ticks_per_second, self.global_offset, max(0, end - self.global_offset), UNDEFINED]
        return [("OTF2_GlobalDefWriter_WriteClockProperties", clock), *self.definitions]


def _write_all(writer, records):
    for function, arguments in records:
        libotf2.call(function, writer, *arguments)


def _write_events(handle, location):
    writer = libotf2.create("OTF2_Archive_GetEvtWriter", handle, location.id)
    attribute_list = libotf2.create("OTF2_AttributeList_New")
    for function, attributes, time, arguments in location.events:
        for attribute in attributes:
            libotf2.call("OTF2_AttributeList_AddAttribute", attribute_list, *attribute)
        libotf2.call(function, writer, attribute_list, time, *arguments)
    libotf2.call("OTF2_AttributeList_Delete", attribute_list)
    libotf2.call("OTF2_Archive_CloseEvtWriter", handle, writer)


def _write_local_definitions(handle, location):
    writer = libotf2.create("OTF2_Archive_GetDefWriter", handle, location.id)
    for kind, global_by_local in location.mappings:
        dense = isinstance(global_by_local, list)
        table = libotf2.create("OTF2_IdMap_Create", "dense" if dense else "sparse", len(global_by_local))
        for pair in enumerate(global_by_local) if dense else global_by_local.items():
            libotf2.call("OTF2_IdMap_AddIdPair", table, *pair)
        libotf2.call("OTF2_DefWriter_WriteMappingTable", writer, kind, table)
        libotf2.call("OTF2_IdMap_Free", table, returns=None)
    _write_all(writer, location.definitions)
    libotf2.call("OTF2_Archive_CloseDefWriter", handle, writer)
