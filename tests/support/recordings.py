"""Recording real MPI ranks, and reading the result through otf2-print."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from support.programs import BUILD, mpirun_options, program, run

MPIS = ["openmpi", "mpich"]
EVENT = re.compile(r"([A-Z_0-9]+) +(\d+) +(\d+) *(.*)")
FIELD = re.compile(r'([A-Za-z#][A-Za-z. ]*): ((?:"[^"]*"|[^,"])*)')
CONTEXT = re.compile(
    r'CALLING_CONTEXT +(\d+) +Region: "(.*)" <\d+>, Source code location: (?:"(.*)" <\d+>|UNDEFINED), Parent: (.*)'
)
ATTRIBUTE = re.compile(r'\("([^"]*)" <\d+>; \w+; ("[^"]*"|[^)]*)(?: <(\d+)>)?')


def launch(mpi, *groups, **options):
    """Runs one job, of groups that are each a number of ranks and their command."""
    if mpi == "openmpi":
        command = mpirun_options(1)[2:]
    else:
        command = ["-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1", "-genv", "UCX_TLS", "self,sm"]
    for ranks, words in groups:
        command += ["-np", ranks, *words, ":"]
    return run(f"mpirun.{mpi}", *command[:-1], timeout=60, **options)


def recorded(folder, name, *arguments, flags=()):
    """The command of one rank."""
    return [program("otfmill"), "record", "-o", folder, *flags, "--", program(name), *arguments]


def record(mpi, ranks, folder, name, *arguments, flags=(), **options):
    return launch(mpi, (ranks, recorded(folder, name, *arguments, flags=flags)), **options)


def on_bad_host(command, **settings):
    """The command, with the faults of programs/bad_host.c."""
    return ["env", f"LD_PRELOAD={BUILD}/tools/libbad_host.so", *(f"{k}={v}" for k, v in settings.items()), *command]


def warnings_in(result):
    return [line for line in result.stderr.splitlines() if line.startswith("otfmill:")]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def quoted(text):
    return re.search(r'"(.*)"', text).group(1)


def last_id(text):
    return int(re.findall(r"<(\d+)>", text)[-1])


@dataclass(frozen=True)
class Frame:
    """A node of a calling context."""

    id: int
    name: str
    line: str


@dataclass
class Event:
    kind: str
    location: int
    time: int
    text: str
    stack: tuple = ()
    frames: tuple = ()
    attributes: dict = field(default_factory=dict)
    attribute_ids: dict = field(default_factory=dict)

    def __getitem__(self, name):
        return dict(FIELD.findall(self.text))[name]

    @property
    def rank(self):
        return self.location % 2**32

    @property
    def region(self):
        return self.frames[-1].name if self.frames else quoted(self["Region"])

    @property
    def path(self):
        return tuple(frame.name for frame in self.frames)


class Recording:
    """An archive that otf2-print accepts, whose calls nest and whose event counts and unwind distances are true.

    The Enter and Leave of a calling context count as ENTER and LEAVE, and have `frames`.
    """

    def __init__(self, folder):
        self.anchor = folder / "traces.otf2"
        assert not run("otf2-print", "--silent", "-Werror", self.anchor).stderr
        assert sorted(path.name for path in folder.glob("*")) == ["traces", "traces.def", "traces.otf2"]
        self.definitions = run("otf2-print", "-G", self.anchor).stdout.splitlines()
        self.events = []
        self.open_calls = defaultdict(tuple)
        self._read_contexts()
        for line in run("otf2-print", self.anchor).stdout.splitlines():
            assert "INVALID" not in line
            if match := EVENT.fullmatch(line):
                self._add(Event(match[1], int(match[2]), int(match[3]), match[4]))
            elif "ADDITIONAL ATTRIBUTES" in line:
                values = ATTRIBUTE.findall(line)
                self.events[-1].attributes = {name: int(v) if v.isdigit() else v.strip('"') for name, v, _ in values}
                self.events[-1].attribute_ids = {name: int(number) for name, _, number in values if number}
        self._check_counts_and_times()

    def _read_contexts(self):
        self._contexts = []
        self._last_frames = defaultdict(tuple)
        for line in self.definitions:
            if match := CONTEXT.fullmatch(line):
                parent = self._contexts[last_id(match[4])] if "<" in match[4] else ()
                self._contexts.append((*parent, Frame(int(match[1]), match[2], match[3] or "")))

    def _add_context(self, event):
        number, distance = re.search(r'" <(\d+)>(?:, Unwind Distance: (\d+)|$)', event.text).groups()
        event.frames = self._contexts[int(number)]
        event.kind = event.kind.removeprefix("CALLING_CONTEXT_")
        # Down to the function that made progress, the stack is that of the event before.
        kept = event.frames[: len(event.frames) + 1 - int(distance or 1)]
        before = self._last_frames[event.location][: len(kept)]
        assert int(distance or 1) in range(2 if event.kind == "ENTER" else 1, len(event.frames) + 2)
        assert kept[:-1] == before[:-1]
        assert [frame.name for frame in kept] == [frame.name for frame in before]
        self._last_frames[event.location] = event.frames[:-1] if event.kind == "LEAVE" else event.frames

    def _add(self, event):
        if event.kind.startswith("CALLING_CONTEXT_"):
            self._add_context(event)
        elif event.kind in ("ENTER", "LEAVE"):
            assert not self._contexts
        stack = self.open_calls[event.location]
        event.stack = (*stack, event.region) if event.kind == "ENTER" else stack
        if event.kind == "LEAVE":
            assert stack[-1] == event.region
        self.open_calls[event.location] = stack[:-1] if event.kind == "LEAVE" else event.stack
        self.events.append(event)

    def _check_counts_and_times(self):
        times = defaultdict(list)
        for event in self.events:
            times[event.location].append(event.time)
        declared = {int(line.split()[1]): int(fields["# Events"]) for line, fields in self.defined("LOCATION")}
        assert {location: n for location, n in declared.items() if n} == {key: len(times[key]) for key in times}
        assert all(ticks == sorted(ticks) for ticks in times.values())
        [(_, clock)] = self.defined("CLOCK_PROPERTIES")
        self.ticks_per_second = int(clock["Ticks per Seconds"])
        assert int(clock["Global Offset"]) == min(ticks[0] for ticks in times.values())
        assert int(clock["Global Offset"]) + int(clock["Length"]) == max(ticks[-1] for ticks in times.values())

    def defined(self, kind):
        """The line and the fields of each definition of that kind."""
        return [(line, dict(FIELD.findall(line[40:]))) for line in self.definitions if line.startswith(kind + " ")]

    def select(self, *kinds, rank=None, case=None):
        return [
            event
            for event in self.events
            if (not kinds or event.kind in kinds) and rank in (None, event.rank) and case in (None, *event.stack)
        ]

    def calls(self, rank, case=None):
        return [event.region for event in self.select("ENTER", rank=rank, case=case) if event.region != case]

    def traffic(self, rank, case=None):
        """Its messages and collective operations, as `CALL: RECORD FIELDS`.

        A peer is shown as the location that otf2-print resolves it to, a communicator only if it is not the world, and
        a request by a letter.
        """
        letters = defaultdict(lambda: chr(ord("a") + len(letters)))
        events = [e for e in self.select(rank=rank, case=case) if e.kind.startswith(("MPI_", "NON_BLOCKING_"))]
        return [describe(event, letters) for event in events if event.kind != "MPI_COLLECTIVE_BEGIN"]


def describe(event, letters):
    fields = dict(FIELD.findall(event.text))
    words = [fields["Operation"].lower() if "Operation" in fields else event.kind.removeprefix("MPI_").lower()]
    if event.kind == "NON_BLOCKING_COLLECTIVE_REQUEST":
        words = ["request"]
    for name, word in {"Receiver": "to", "Sender": "from", "Root": "root"}.items():
        if fields.get(name, "NONE") != "NONE":
            words += [word, last_id(fields[name]) if "<" in fields[name] else fields[name].lower()]
    if "Communicator" in fields and quoted(fields["Communicator"]) != "MPI_COMM_WORLD":
        words += ["on", f"[{quoted(fields['Communicator'])}]"]
    if "Tag" in fields:
        words += ["tag", fields["Tag"], "bytes", fields["Length"]]
    if "Sent" in fields:
        words += [f"{fields['Sent']}/{fields['Received']}"]
    if "Request" in fields:
        words += [f"({letters[fields['Request']]})"]
    return f"{event.stack[-1].removeprefix('MPI_')}: {' '.join(map(str, words))}"
