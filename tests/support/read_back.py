"""Reads every record of an archive through libotf2, as the arguments that its writer would take."""

import ctypes
from types import SimpleNamespace

from support import libotf2


def _pointer_or_number(kind):
    if kind.endswith("*"):
        return ctypes.c_char_p if kind == "char*" else ctypes.c_void_p
    return libotf2.c_type(kind)


def _id_map(handle):
    pairs = {}
    visit = ctypes.CFUNCTYPE(None, ctypes.c_uint64, ctypes.c_uint64)(pairs.__setitem__)
    libotf2.call("OTF2_IdMap_Traverse", handle, visit, None)
    return pairs


def _copy_lists(types, arguments):
    """A list is as long as the last number before it says."""
    result, length = [], 0
    for kind, value in zip(types, arguments, strict=True):
        if kind == "OTF2_IdMap*":
            value = _id_map(value)
        elif kind.endswith("*") and kind != "char*":
            value = list((libotf2.c_type(kind[:-1]) * length).from_address(value)) if length else []
        else:
            length = value
        result.append(value)
    return result


def _attributes(handle):
    entries = []
    for index in range(libotf2.LIBRARY.OTF2_AttributeList_GetNumberOfElements(ctypes.c_void_p(handle))):
        entry = ctypes.c_uint32(), ctypes.c_uint8(), ctypes.c_uint64()
        libotf2.call("OTF2_AttributeList_GetAttributeByIndex", handle, index, *map(ctypes.byref, entry))
        entries.append(tuple(part.value for part in entry))
    return entries


def _callback(function, records):
    types = [kind for kind, _ in libotf2.record_parameters(function)]
    is_event = function.startswith("OTF2_EvtWriter_")
    # An event's callback starts with its location, time, position, user data and attribute list.
    leading = [ctypes.c_uint64] * 3 + [ctypes.c_void_p] * 2 if is_event else [ctypes.c_void_p]

    def keep(*values):
        arguments = _copy_lists(types, values[len(leading) :])
        records.append((function, _attributes(values[4]), values[1], arguments) if is_event else (function, arguments))
        return 0

    return ctypes.CFUNCTYPE(ctypes.c_int, *leading, *map(_pointer_or_number, types))(keep)


def _read(reader, source, family, writer_prefix, read_all):
    records, alive = [], []
    callbacks = libotf2.create(f"OTF2_{family}ReaderCallbacks_New")
    setters = libotf2.functions(f"OTF2_{family}ReaderCallbacks_Set")
    for kind, function in libotf2.functions(writer_prefix).items():
        if setter := setters.get(f"{kind}_callback"):
            alive.append(_callback(function, records))
            libotf2.call(setter, callbacks, alive[-1])
    libotf2.call(f"OTF2_Reader_Register{family}Callbacks", reader, source, callbacks, None)
    libotf2.call(f"OTF2_Reader_ReadAll{read_all}", reader, source, ctypes.byref(ctypes.c_uint64()))
    libotf2.call(f"OTF2_{family}ReaderCallbacks_Delete", callbacks, returns=None)
    return records


def _read_location(reader, anchor, id, as_stored):
    events = libotf2.create("OTF2_Reader_GetEvtReader", reader, id)
    libotf2.call("OTF2_EvtReader_ApplyMappingTables", events, not as_stored)
    libotf2.call("OTF2_EvtReader_ApplyClockOffsets", events, not as_stored)
    location = SimpleNamespace(id=id, definitions=[], mappings=[])
    if (anchor.with_suffix("") / f"{id}.def").exists():
        source = libotf2.create("OTF2_Reader_GetDefReader", reader, id)
        for function, arguments in _read(reader, source, "Def", "OTF2_DefWriter_Write", "LocalDefinitions"):
            if function.endswith("MappingTable"):
                location.mappings.append(arguments)
            else:
                location.definitions.append((function, arguments))
        libotf2.call("OTF2_Reader_CloseDefReader", reader, source)
    location.events = _read(reader, events, "Evt", "OTF2_EvtWriter_", "LocalEvents")
    libotf2.call("OTF2_Reader_CloseEvtReader", reader, events)
    return location


def read_back(anchor, location_ids=None, as_stored=False):
    """Has the lists of an `Archive`. With `as_stored`, neither mapping tables nor clock offsets are applied."""
    reader = libotf2.create("OTF2_Reader_Open", str(anchor))
    libotf2.call("OTF2_Reader_SetSerialCollectiveCallbacks", reader)
    source = libotf2.create("OTF2_Reader_GetGlobalDefReader", reader)
    definitions = _read(reader, source, "GlobalDef", "OTF2_GlobalDefWriter_Write", "GlobalDefinitions")
    markers = []
    if anchor.with_suffix(".marker").exists():
        source = libotf2.create("OTF2_Reader_GetMarkerReader", reader)
        markers = _read(reader, source, "Marker", "OTF2_MarkerWriter_Write", "Markers")

    if location_ids is None:
        location_ids = [arguments[0] for function, arguments in definitions if function.endswith("WriteLocation")]
    for id in location_ids:
        libotf2.call("OTF2_Reader_SelectLocation", reader, id)
    libotf2.call("OTF2_Reader_OpenDefFiles", reader)
    libotf2.call("OTF2_Reader_OpenEvtFiles", reader)
    locations = [_read_location(reader, anchor, id, as_stored) for id in location_ids]
    libotf2.call("OTF2_Reader_Close", reader)
    return SimpleNamespace(global_definitions=lambda: definitions, locations=locations, markers=markers)
