"""Reading what otf2-print prints."""

import re
from collections import Counter

# otf2-print's names for the kinds that libotf2's functions name otherwise.
_KINDS = {"parameter_int64": "parameter_int", "parameter_uint64": "parameter_unsigned_int"}


def printed_events(text):
    """The kind, the location and the ticks of each event."""
    found = re.findall(r"^([A-Z][A-Z0-9_]+) +(\d+) +(\d+)", text, flags=re.MULTILINE)
    return [(_KINDS.get(kind.lower(), kind.lower()), int(location), int(ticks)) for kind, location, ticks in found]


def event_counts(text):
    return Counter(kind for kind, _, _ in printed_events(text))
