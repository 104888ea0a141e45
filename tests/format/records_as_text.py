"""Brings libotf2's view of an archive and otfmill's to one form: the lines of record_text.cpp, as sets of fields."""

import struct

from support import libotf2
from support.programs import run

# Where otfmill's name is not libotf2's: names that SQL reserves or that tables spell in one way.
KIND_NAMES = {"def_marker": "marker_definition"}
FIELD_NAMES = {
    "group": "group_id",
    "comm": "communicator",
    "io_file": "file",
    "io_handle": "handle",
    "metric_members": "members",
    ("parameter_string", "string"): "value",
    ("string", "string"): "text",
    ("marker", "timestamp"): "time_ticks",
    ("marker", "duration"): "duration_ticks",
    ("marker", "scope"): "marker_scope",
    ("marker", "scope_ref"): "scope",
}


def _typed_items(keys, types, values):
    """Only the bytes of a value's own type count, and otfmill extends their sign."""
    text = ""
    for key, kind, bits in zip(keys, types, values, strict=True):
        name, top = libotf2.type_name(kind), 256 ** libotf2.type_size(kind)
        negative = name in ("int8", "int16", "int32") and bits % top >= top // 2
        text += f"{key}:{kind}:{(bits % top - top * negative) % 2**64},"
    return text


def _field(value):
    if isinstance(value, bytes):
        return "x" + value.hex()
    if isinstance(value, list):
        return "".join(f"0:0:{element}," for element in value)
    return str(int.from_bytes(struct.pack("<d", value), "little") if isinstance(value, float) else value % 2**64)


def _record(file, function, arguments, extra=None):
    kind = libotf2.kind_of(function)[1]
    names = [name for _, name in libotf2.record_parameters(function)]
    named = dict(zip(names, arguments, strict=True))
    fields = dict(extra or {})
    lists = [index for index, value in enumerate(arguments) if isinstance(value, list)]
    length = named.pop(names[lists[0] - 1]) if lists else None
    if kind == "metric":
        fields["values"] = _typed_items([0] * length, named.pop("type_ids"), named.pop("metric_values"))
    elif kind == "io_paradigm":
        fields["properties"] = _typed_items(named.pop("properties"), named.pop("types"), named.pop("values"))
    elif names[-2:] == ["type", "value"]:
        fields["value"] = _typed_items([0], [named.pop("type")], [named.pop("value")])
    for name, value in named.items():
        fields[FIELD_NAMES.get((kind, name), FIELD_NAMES.get(name, name))] = _field(value)
    return file, KIND_NAMES.get(kind, kind), fields


def _location_records(location):
    for kind, table in location.mappings:
        pairs = enumerate(table) if isinstance(table, list) else sorted(table.items())
        fields = {"mapping_type": str(kind), "id_map": "".join(f"{local}:0:{id}," for local, id in pairs)}
        yield f"/{location.id}.def", "mapping_table", fields
    for record in location.definitions:
        yield _record(f"/{location.id}.def", *record)
    for function, attributes, time, arguments in location.events:
        listed = _typed_items(*zip(*attributes, strict=True)) if attributes else ""
        yield _record(f"/{location.id}.evt", function, arguments, {"@time": str(time), "@attributes": listed})


def records_of(archive):
    """The records of an `Archive`, or of what `read_back` returns."""
    records = [_record(".def", *record) for record in archive.global_definitions()]
    records += [_record(".marker", *record) for record in archive.markers]
    return records + [record for location in archive.locations for record in _location_records(location)]


def read_with_otfmill(anchor, location_ids):
    files = [".def", ".marker"] if anchor.with_suffix(".marker").exists() else [".def"]
    files += [f"/{id}.{ending}" for id in location_ids for ending in ("def", "evt")]
    lines = [line.split() for line in run("record_text", "read", anchor.with_suffix(""), *files).stdout.splitlines()]
    return [(file, kind, dict(word.split("=") for word in words)) for file, kind, *words in filter(None, lines)]


def write_with_otfmill(records, folder):
    (folder / "traces").mkdir(parents=True)
    with (folder / "records.txt").open("w+") as text:
        for file, kind, fields in records:
            print(file, kind, *(f"{name}={value}" for name, value in fields.items()), file=text)
        text.seek(0)
        run("record_text", "write", folder / "traces", stdin=text)
    return folder / "traces.otf2"


def assert_same_records(got, expected):
    for got_record, expected_record in zip(got, expected, strict=True):
        assert got_record == expected_record
