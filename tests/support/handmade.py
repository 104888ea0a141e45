"""Writes an `Archive` without libotf2, for what libotf2 will not write.

That is: the other byte order, tiny chunks, time that runs backwards, and the records of older and newer versions.
The fields follow libotf2's function signatures, and tests/format has libotf2 confirm the result.
"""

import struct
from dataclasses import dataclass

from support import libotf2

# fmt: off
_CODES = {
    "OTF2_EvtWriter_": dict(zip(libotf2.event_kinds(), range(10, 89), strict=True)),
    "OTF2_GlobalDefWriter_Write": dict(zip(libotf2.functions("OTF2_GlobalDefWriter_Write"),
                                           [5, 6, 7, 8, *range(10, 44)], strict=True)),
    "OTF2_MarkerWriter_Write": {"def_marker": 5, "marker": 6},
}
_CODES["OTF2_DefWriter_Write"] = _CODES["OTF2_GlobalDefWriter_Write"] | {"clock_offset": 6}
WITHOUT_LENGTH = {"enter", "leave", "mpi_isend_complete", "mpi_irecv_request", "mpi_request_test",
                  "mpi_request_cancelled", "omp_fork", "omp_task_create", "omp_task_switch", "omp_task_complete"}
# Where the file's order is not the signature's. Bytes stand for a field that only older versions use.
_STORED_ORDER = {
    "attribute": [0, 1, 3, 2],
    "region": [0, 1, 3, b"\0", 7, 8, 9, 2, 4, 5, 6],
    "group": [0, 1, b"\0", 5, 6, 2, 3, 4],
    **{f"{owner}_property": [0, 1, b"\xff", 2, 3] for owner in ("system_tree_node", "location_group", "location")},
}
# fmt: on
_FIXED_VALUES = {"uint8": 1, "int8": 1, "uint16": 2, "int16": 2, "float": 4, "double": 8}


@dataclass(frozen=True)
class Raw:
    """A record of any code, with a body given as bytes. It takes a function's place in an archive's lists."""

    code: int
    body: bytes = b""


@dataclass(frozen=True)
class Encoder:
    order: str = "little"

    def fixed(self, number, size=8):
        return (number % 256**size).to_bytes(size, self.order)

    def packed(self, number, size=4):
        number %= 256**size
        used = (number.bit_length() + 7) // 8
        return b"\xff" if number == 256**size - 1 else bytes([used]) + self.fixed(number, used)

    def framed(self, code, body):
        return bytes([code]) + (bytes([len(body)]) if len(body) < 255 else b"\xff" + self.fixed(len(body))) + body

    def value(self, kind, bits):
        name = libotf2.type_name(kind)
        if name in _FIXED_VALUES:
            return self.fixed(bits, _FIXED_VALUES[name])
        return self.packed(bits, libotf2.type_size(kind))

    def field(self, kind, value):
        if kind == "char*":
            return (value.encode() if isinstance(value, str) else value) + b"\0"
        if kind.endswith("*"):
            return b"".join(self.field(kind[:-1], element) for element in value)
        if kind == "double":
            return self.fixed(int.from_bytes(struct.pack("<d", value), "little"))
        number = libotf2.enumerator(kind, value) if isinstance(value, str) else value
        size = libotf2.size_of(kind)
        return self.fixed(number, 1) if size == 1 else self.packed(number, size)

    def record(self, function, arguments):
        if isinstance(function, Raw):
            return self.framed(function.code, function.body)
        prefix, kind = libotf2.kind_of(function)
        types = [type for type, _ in libotf2.record_parameters(function)]
        body = b"".join(self._fields(kind, types, arguments))
        code = _CODES[prefix][kind]
        return bytes([code]) + body if kind in WITHOUT_LENGTH else self.framed(code, body)

    def _fields(self, kind, types, arguments):
        fields = [self.field(*pair) for pair in zip(types, arguments, strict=True)]
        if kind in ("buffer_flush", "clock_offset"):
            fields[0] = self.fixed(arguments[0])
        elif kind == "metric":
            fields[2:] = [self.field("OTF2_Type", t) + self.packed(v, 8) for t, v in zip(*arguments[2:], strict=True)]
        elif kind == "io_paradigm":
            fields[6:] = [bytes([key, t]) + self.value(t, v) for key, t, v in zip(*arguments[6:], strict=True)]
        elif types[-1:] == ["OTF2_AttributeValue"]:
            fields[-1] = self.value(*arguments[-2:])
        order = _STORED_ORDER.get(kind, range(len(fields)))
        return [index if isinstance(index, bytes) else fields[index] for index in order]

    def event(self, function, attributes, time, arguments):
        listed = b"".join(self.packed(id) + self.field("OTF2_Type", t) + self.value(t, v) for id, t, v in attributes)
        attribute_list = self.framed(6, self.packed(len(attributes)) + listed) if attributes else b""
        return b"\5" + self.fixed(time) + attribute_list + self.record(function, arguments)

    def mapping(self, kind, table):
        sparse = isinstance(table, dict)
        ids = [id for pair in sorted(table.items()) for id in pair] if sparse else table
        head = self.field("OTF2_MappingType", kind) + self.packed(len(table), 8) + bytes([sparse])
        return self.framed(5, head + self.field("uint64_t*", ids))

    @property
    def header(self):
        return b"\3" + (b"\x42" if self.order == "little" else b"\x23")

    def file(self, records, chunk_bytes, numbered=False):
        chunks, used = [[]], 0
        room = chunk_bytes - 20
        for record in records:
            assert len(record) <= room
            if used + len(record) > room:
                chunks.append([])
                used = 0
            chunks[-1].append(record)
            used += len(record)
        parts, count = [], 0
        for chunk in chunks:
            first, count = count + 1, count + len(chunk) * numbered
            parts.append(self.header + self.fixed(first) + self.fixed(count) + b"".join(chunk))
        return b"".join(part.ljust(chunk_bytes, b"\0") for part in parts[:-1]) + parts[-1] + b"\2\1"


def write_by_hand(archive, folder, order="little", event_chunk_bytes=None, version=(3, 0, 2)):
    """Returns the anchor's path."""
    encoder = Encoder(order)
    event_chunk_bytes = event_chunk_bytes or archive.chunk_bytes

    def write_definitions(name, records, encoded=()):
        encoded = [*encoded, *(encoder.record(*record) for record in records)]
        (folder / name).write_bytes(encoder.file(encoded, archive.chunk_bytes))

    (folder / "traces").mkdir(parents=True)
    for location in archive.locations:
        events = [encoder.event(*event) for event in location.events]
        (folder / f"traces/{location.id}.evt").write_bytes(encoder.file(events, event_chunk_bytes, numbered=True))
        mappings = [encoder.mapping(*mapping) for mapping in location.mappings]
        write_definitions(f"traces/{location.id}.def", location.definitions, mappings)
    definitions = archive.global_definitions()
    write_definitions("traces.def", definitions)
    if archive.markers:
        write_definitions("traces.marker", archive.markers)

    anchor = [
        encoder.header + b"OTF2\0" + bytes([3, 2, *version]),
        encoder.fixed(event_chunk_bytes) + encoder.fixed(archive.chunk_bytes),
        b"\1\1",  # Plain files, not compressed.
        encoder.fixed(len(archive.locations)) + encoder.fixed(len(definitions)),
        encoder.field("char*", "") + encoder.field("char*", archive.creator) + encoder.field("char*", ""),
        encoder.fixed(0, 4) + encoder.fixed(1) + encoder.fixed(0),  # Properties, the trace's id, snapshots.
        b"\2\1\0",
    ]
    (folder / "traces.otf2").write_bytes(b"".join(anchor))
    return folder / "traces.otf2"
