"""Calls libotf2 by the types and parameter names that its installed headers declare."""

import ctypes
import ctypes.util
import functools
import operator
import re
import struct
from pathlib import Path

LIBRARY = ctypes.CDLL(ctypes.util.find_library("otf2"))
_HEADERS = "".join(path.read_text() for path in sorted(Path("/usr/include/otf2").glob("*.h")))
_HEADERS = re.sub(r"/\*.*?\*/", "", _HEADERS, flags=re.DOTALL)
_TYPEDEFS = {name: base for base, name in re.findall(r"typedef\s+(\w+)\s+(\w+);", _HEADERS)}
_ENUMERATORS = dict(re.findall(r"^\s+(OTF2_[A-Z0-9_]+)\s*=\s*([^,}]+)", _HEADERS, flags=re.MULTILINE))
# A union of eight bytes is passed as an integer is.
_UNIONS = {"OTF2_AttributeValue", "OTF2_MetricValue"}
_WIDE_TYPES = {"double": 8, "location": 8}


def snake_case(name):
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


@functools.cache
def functions(prefix):
    """The full names of the functions with this prefix, by the rest of their name in snake_case."""
    return {snake_case(rest): prefix + rest for rest in re.findall(rf"^{prefix}(\w+)\(", _HEADERS, flags=re.MULTILINE)}


@functools.cache
def parameters(function):
    """The type and the snake_case name of each parameter."""
    declaration = re.search(rf"^{function}\(([^)]*)\)", _HEADERS, flags=re.MULTILINE)[1]
    found = re.findall(r"(?:const\s+)?(\w+\*?)\s+(\w+)", declaration)
    return [(kind, snake_case(name)) for kind, name in found]


def event_kinds():
    """The kinds of event, in the order of their codes."""
    writers = functions("OTF2_EvtWriter_")
    return [kind for kind, function in writers.items() if ("OTF2_TimeStamp", "time") in parameters(function)]


def kind_of(function):
    """The prefix of a function that writes a record, and the record's kind."""
    prefix, rest = re.fullmatch(r"(OTF2_\w+Writer_(?:Write)?)(\w+)", function).groups()
    return prefix, snake_case(rest)


def record_parameters(function):
    """The parameters of a function that writes a record, less the writer, the attribute list and the time."""
    return parameters(function)[3 if function.startswith("OTF2_EvtWriter_") else 1 :]


def c_type(name):
    while name in _TYPEDEFS:
        name = _TYPEDEFS[name]
    return ctypes.c_uint64 if name in _UNIONS else getattr(ctypes, "c_" + name.removesuffix("_t"))


def size_of(kind):
    return ctypes.sizeof(c_type(kind))


def _evaluate(expression):
    def term(text):
        number, _, shift = text.strip("() \n").partition("<<")
        value = _evaluate(_ENUMERATORS[number]) if number in _ENUMERATORS else int(number, 0)
        return value << int(shift or 0)

    return functools.reduce(operator.or_, map(term, expression.split("|")))


@functools.cache
def enumeration(kind):
    """The values of an enumeration, by their full names."""
    body = re.search(rf"enum {kind}_enum\s*{{([^}}]*)}}", _HEADERS)[1]
    names = re.findall(r"^\s+(OTF2_\w+)\s*(?:=|,|\Z)", body, flags=re.MULTILINE)
    return {name: _evaluate(_ENUMERATORS.get(name, str(place))) for place, name in enumerate(names)}


@functools.cache
def enumerator(kind, word):
    """The value of the enumeration `kind` whose name ends in `word`: `enumerator("OTF2_Paradigm", "mpi")`."""
    names = [name for name in enumeration(kind) if name.endswith("_" + word.upper())]
    assert names, f"{kind} has no value {word}"
    return enumeration(kind)[min(names, key=len)]


def type_name(kind):
    """The word for an OTF2_Type that is given as a word or a number."""
    names = {number: name.removeprefix("OTF2_TYPE_").lower() for name, number in enumeration("OTF2_Type").items()}
    return names.get(kind, kind)


def type_size(kind):
    """The size of a value of this OTF2_Type."""
    name = type_name(kind)
    return int(name.partition("int")[2]) // 8 if re.fullmatch(r"u?int\d+", name) else _WIDE_TYPES.get(name, 4)


def bits_of(kind, number):
    """A number of the OTF2 type `kind`, as the bits of an OTF2_AttributeValue or OTF2_MetricValue."""
    if kind in ("double", "float"):
        return int.from_bytes(struct.pack("<d" if kind == "double" else "<f", number), "little")
    return number % 2**64


def _argument(kind, value):
    if kind == "char*":
        return value.encode() if isinstance(value, str) else value
    if kind.endswith("*") and isinstance(value, list | tuple | range):
        return (c_type(kind[:-1]) * len(value))(*(_argument(kind[:-1], element) for element in value))
    if kind.endswith("*") or "Callback" in kind:
        return ctypes.c_void_p(value) if isinstance(value, int | None) else value
    return c_type(kind)(enumerator(kind, value) if isinstance(value, str) else value)


def call(function, *values, returns=ctypes.c_int):
    """A list stands for an array, a word for an enumerator, and an integer, None or a ctypes object for a pointer."""
    target = LIBRARY[function]
    target.restype = returns
    result = target(*(_argument(kind, value) for (kind, _), value in zip(parameters(function), values, strict=True)))
    assert bool(result) == (returns is ctypes.c_void_p), f"{function}{values} returned {result}"
    return result


def create(function, *values):
    """Calls a function that returns a handle."""
    return call(function, *values, returns=ctypes.c_void_p)
