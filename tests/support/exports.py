"""Reads both formats of `otfmill export` as a viewer does: sorted by time, with ties in the file's order.

The protobuf is decoded by protoc.
"""

import codecs
import json
import os
from collections import defaultdict, namedtuple
from decimal import Decimal
from pathlib import Path

from support.programs import run

SCHEMA = Path(os.environ.get("OTFMILL_PERFETTO_SCHEMA", Path(__file__).with_name("perfetto_subset.proto")))

Slice = namedtuple("Slice", "process thread depth name start end")
Sample = namedtuple("Sample", "process name unit time value")
Anchor = namedtuple("Anchor", "process name time")


class Export:
    def __init__(self, path):
        self.processes, self.threads = {}, {}
        self.slices, self.samples, self.categories = [], [], {}
        self.arguments = {}  # By slice, for those that have any.
        self._stacks, self._flow_ends = defaultdict(list), defaultdict(list)
        (self._read_json if path.suffix == ".json" else self._read_protobuf)(path)
        assert not any(self._stacks.values()), "slices were left open"
        assert all(len(ends) == 2 for ends in self._flow_ends.values()), "a flow has a loose end"
        # Perfetto points an arrow from the earlier slice to the later.
        self.flows = sorted(tuple(ends) for ends in self._flow_ends.values())

    def _begin(self, thread, time, name, category, arguments):
        self._stacks[thread].append((name, time, arguments))
        self.categories[name] = category

    def _end(self, thread, time, arguments):
        depth = len(self._stacks[thread])
        name, start, earlier = self._stacks[thread].pop()
        self.slices.append(Slice(*self.threads[thread], depth, name, start, time))
        if earlier | arguments:
            self.arguments[self.slices[-1]] = earlier | arguments

    def _add_flow_end(self, flow, thread, name, time):
        self._flow_ends[flow].append(Anchor(self.threads[thread][0], name, time))

    def _read_json(self, path):
        events = json.loads(path.read_text(), parse_float=Decimal)["traceEvents"]
        for event in sorted(events, key=lambda event: event.get("ts", -1)):
            phase, thread, time = event["ph"], event.get("tid"), int(event.get("ts", 0) * 1000)
            if phase == "M" and event["name"] == "process_name":
                self.processes[event["pid"]] = event["args"]["name"]
            elif phase == "M" and event["name"] == "thread_name":
                self.threads[thread] = (self.processes[event["pid"]], event["args"]["name"])
            elif phase == "B":
                self._begin(thread, time, event["name"], event["cat"], event.get("args", {}))
            elif phase == "E":
                self._end(thread, time, event.get("args", {}))
            elif phase == "C":
                ((unit, value),) = event["args"].items()
                unit = "" if unit == "value" else unit
                self.samples.append(Sample(self.processes[event["pid"]], event["name"], unit, time, float(value)))
            if phase in "Bi":
                latest = event["name"]
            elif phase in "sf":
                self._add_flow_end(event["id"], thread, latest, time)

    def _read_protobuf(self, path):
        packets = decode(path)["packet"]
        (interned,) = packets[0]["interned_data"]
        assert packets[0]["sequence_flags"] == [1]
        names = {entry["iid"][0]: entry["name"][0] for entry in interned["event_names"]}
        categories = {entry["iid"][0]: entry["name"][0] for entry in interned["event_categories"]}
        counters = self._read_tracks([track for packet in packets for track in packet["track_descriptor"]])
        for packet in sorted((p for p in packets if p["track_event"]), key=lambda packet: packet["timestamp"]):
            assert packet["trusted_packet_sequence_id"] == packets[0]["trusted_packet_sequence_id"] != []
            (event,), (time,) = packet["track_event"], packet["timestamp"]
            (kind,), (track,) = event["type"], event["track_uuid"]
            if kind == "TYPE_SLICE_BEGIN":
                name, category = names[event["name_iid"][0]], categories[event["category_iids"][0]]
                self._begin(track, time, name, category, annotations_of(event))
            elif kind == "TYPE_SLICE_END":
                self._end(track, time, annotations_of(event))
            elif kind == "TYPE_COUNTER":
                self.samples.append(Sample(*counters[track], time, float(event["double_counter_value"][0])))
            assert all(flow in self._flow_ends for flow in event["terminating_flow_ids"]), (
                "a flow ends before it starts"
            )
            for flow in event["flow_ids"] + event["terminating_flow_ids"]:
                self._add_flow_end(flow, track, names[event["name_iid"][0]], time)

    def _read_tracks(self, tracks):
        assert tracks[0]["process_ordering"] == ["PROCESS_ORDERING_EXPLICIT"]
        assert tracks[0]["thread_ordering"] == ["THREAD_ORDERING_EXPLICIT"]
        process_by_uuid, counters = {}, {}
        for track in sorted(tracks[1:], key=lambda track: track["sibling_order_rank"]):
            (uuid,) = track["uuid"]
            for process in track["process"]:
                process_by_uuid[uuid] = self.processes[process["pid"][0]] = process["process_name"][0]
            for thread in track["thread"]:
                self.threads[uuid] = (self.processes[thread["pid"][0]], thread["thread_name"][0])
            for counter in track["counter"]:
                counters[uuid] = (process_by_uuid[track["parent_uuid"][0]], track["name"][0], counter["unit_name"][0])
        return counters


def annotations_of(event):
    readers = {"uint_value": int, "int_value": int, "double_value": float, "string_value": str}
    return {
        annotation["name"][0]: read(value)
        for annotation in event["debug_annotations"]
        for field, read in readers.items()
        for value in annotation[field]
    }


def decode(path):
    """Each message maps the names of its fields to lists of values."""
    with path.open("rb") as file:
        text = run("protoc", "--decode=perfetto.protos.Trace", f"-I{SCHEMA.parent}", SCHEMA.name, stdin=file).stdout
    stack = [defaultdict(list)]
    for line in map(str.strip, text.splitlines()):
        assert not line[0].isdigit(), f"the schema has no field {line}"
        name, separator, value = line.partition(": ")
        if separator and value[0] == '"':
            stack[-1][name].append(codecs.escape_decode(value[1:-1])[0].decode())
        elif separator:
            stack[-1][name].append(int(value) if value.isdigit() else value)
        elif line == "}":
            stack.pop()
        else:
            stack.append(defaultdict(list))
            stack[-2][line.removesuffix(" {")].append(stack[-1])
    return stack[0]
