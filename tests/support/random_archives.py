"""Archives that hold every kind of record, with random and extreme values drawn from libotf2's signatures alone."""

import random

from support import libotf2
from support.archives import Archive, Location

VALUE_TYPES = sorted(set(libotf2.enumeration("OTF2_Type").values()) - {0})
METRIC_TYPES = [libotf2.enumerator("OTF2_Type", word) for word in ("uint64", "int64", "double")]
MAPPING_TYPES = range(libotf2.enumerator("OTF2_MappingType", "max"))
TYPED = [("OTF2_Type", "OTF2_AttributeValue"), ("OTF2_Type*", "OTF2_AttributeValue*")]


class RandomArchive(Archive):
    """Its ids refer to nothing: it is for reading and writing record by record."""

    def __init__(self, seed, repeats=4):
        super().__init__()
        self.random = random.Random(seed)
        self.definitions = self._records("OTF2_GlobalDefWriter_Write", repeats)
        self.markers = self._records("OTF2_MarkerWriter_Write", repeats)
        self.locations = [self._location(id, repeats) for id in (0, 2**40 + seed)]

    def global_definitions(self):
        return self.definitions

    def _bits(self, size):
        top = 256**size
        boundary = 256 ** self.random.randint(1, size)
        extremes = [0, 1, top - 1, top - 2, top // 2, top // 2 - 1, boundary - 1, boundary % top]
        return self.random.choice(extremes) if self.random.random() < 0.5 else self.random.randrange(boundary)

    def _length(self):
        # From 255 bytes on, a record's length is stored in another way.
        return self.random.choice([0, 1, 2, 3, 30, 255, self.random.randint(240, 255)])

    def _value(self, kind, length):
        if kind == "char*":
            return bytes(self.random.randint(1, 255) for _ in range(self._length()))
        if kind.endswith("*"):
            return [self._value(kind[:-1], None) for _ in range(length)]
        if kind == "double":
            return self.random.choice([0.0, -1.5, 5e-324, float("inf"), self.random.random()])
        if kind == "OTF2_Type":
            return self.random.choice(VALUE_TYPES)
        return self._bits(libotf2.size_of(kind))

    def _arguments(self, function):
        types = [kind for kind, _ in libotf2.record_parameters(function)]
        length = self._length()
        arguments = [self._value(kind, length) for kind in types]
        lists = [index for index, kind in enumerate(types) if kind.endswith("*") and kind != "char*"]
        if lists:
            arguments[lists[0] - 1] = length
        if function == "OTF2_EvtWriter_Metric":
            arguments[2] = self.random.choices(METRIC_TYPES, k=length)
        elif tuple(types[-2:]) == TYPED[0]:
            arguments[-1] = self._bits(libotf2.type_size(arguments[-2]))
        elif tuple(types[-2:]) == TYPED[1]:
            arguments[-1] = [self._bits(libotf2.type_size(kind)) for kind in arguments[-2]]
        return arguments

    def _records(self, prefix, repeats, kinds=None):
        functions = [f for kind, f in libotf2.functions(prefix).items() if kinds is None or kind in kinds] * repeats
        self.random.shuffle(functions)
        return [(function, self._arguments(function)) for function in functions]

    def _attributes(self):
        ids = {self._bits(4) for _ in range(self.random.choice([0, 0, 0, 1, 2, 80]))}
        types = self.random.choices(VALUE_TYPES, k=len(ids))
        return [(id, kind, self._bits(libotf2.type_size(kind))) for id, kind in zip(ids, types, strict=True)]

    def _location(self, id, repeats):
        location = Location(self, id, None)
        events = self._records("OTF2_EvtWriter_", repeats, libotf2.event_kinds())
        times = sorted(min(self._bits(8), 2**64 - 2) for _ in events)
        location.events = [(f, self._attributes(), time, a) for (f, a), time in zip(events, times, strict=True)]

        plain = set(libotf2.functions("OTF2_DefWriter_Write")) - {"mapping_table", "clock_offset"}
        location.definitions = self._records("OTF2_DefWriter_Write", 1, plain)
        for time in sorted({self._bits(8) for _ in range(5)}):
            offset = [time, self._bits(8), self._value("double", None)]
            location.definitions.append(("OTF2_DefWriter_WriteClockOffset", offset))
        for kind in MAPPING_TYPES:
            ids = [self._bits(8) for _ in range(1 + self._length())]
            location.mapping(kind, ids if self.random.random() < 0.5 else {self._bits(8): id for id in ids})
        return location
