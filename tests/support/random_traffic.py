"""Random MPI traffic, with the messages and waits that a plain, slow matcher finds in it."""

import random
from collections import Counter, defaultdict

from support.archives import Archive
from support.mpi_calls import collective, complete, post_receive, receive, send


class Traffic:
    """Each round, every rank sends to some others and receives in a random order. Some rounds end in a barrier."""

    def __init__(self, seed, ranks, rounds):
        self.archive = Archive()
        self._chance = random.Random(seed)
        self._locations = self.archive.ranks(ranks)
        self._clocks = [0] * ranks
        # By sender, receiver and tag, in the order of posting.
        self._sends, self._receives = defaultdict(list), defaultdict(list)
        self._barriers = []
        # By rank: the start of each MPI call, and the work before it.
        self._work = [[] for _ in range(ranks)]
        for _ in range(rounds):
            self._round()

    def _call(self, rank, until=0):
        start = self._clocks[rank] + self._chance.randint(1, 30)
        self._locations[rank].leaf(self._chance.choice("abc"), self._clocks[rank], start)
        self._work[rank].append((start, start - self._clocks[rank]))
        self._clocks[rank] = max(start, until) + self._chance.randint(1, 9)
        return start, self._clocks[rank]

    def _round(self):
        ranks = range(len(self._locations))
        due = defaultdict(list)
        for rank in ranks:
            for _ in range(self._chance.randint(0, 4)):
                channel = (
                    rank,
                    self._chance.choice([other for other in ranks if other != rank]),
                    self._chance.randint(0, 2),
                )
                start, end = self._call(rank)
                send(self._locations[rank], start, end, to=channel[1], tag=channel[2])
                self._sends[channel].append((start, end))
                due[channel[1]].append(channel)
        for rank, channels in due.items():
            self._chance.shuffle(channels)
            self._receive_all(rank, channels)
        if self._chance.random() < 0.2:
            starts = [self._call(rank)[0] for rank in ranks]
            self._clocks = [max(starts) + 3] * len(starts)
            for location, start in zip(self._locations, starts, strict=True):
                collective(location, "barrier", start, max(starts) + 3)
            self._barriers.append(starts)

    def _receive_all(self, rank, channels):
        location, posted = self._locations[rank], []
        for request, channel in enumerate(channels):
            sent = self._sends[channel][len(self._receives[channel])][0]
            entry = {}
            self._receives[channel].append(entry)
            if self._chance.random() < 0.5:
                start, end = self._call(rank, sent)
                receive(location, start, end, source=channel[0], tag=channel[2])
                entry.update(posted=start, start=start, end=end)
            else:
                entry["posted"], end = self._call(rank)
                post_receive(location, entry["posted"], end, request)
                posted.append((request, channel, sent, entry))
        self._chance.shuffle(posted)
        for request, channel, sent, entry in posted:
            entry["start"], entry["end"] = self._call(rank, sent)
            complete(location, entry["start"], entry["end"], {request: channel[0]}, name="MPI_Wait", tag=channel[2])

    def _pairs(self):
        for channel, sends in self._sends.items():
            for sent, received in zip(sends, self._receives[channel], strict=True):
                yield channel, sent, received

    def messages(self):
        """Sender, receiver, tag, and the times of both ends."""
        return sorted((*channel, sent[0], received["end"]) for channel, sent, received in self._pairs())

    def ideal_runtime(self):
        """With calls that only wait for the peers that they need. Each call follows work of its own."""
        needs = defaultdict(list)
        for (sender, receiver, _), (start, end), received in self._pairs():
            needs[receiver, received["start"]].append((sender, start))
            if start < received["posted"] < end:
                needs[sender, start].append((receiver, received["posted"]))
        for starts in self._barriers:
            for call in enumerate(starts):
                needs[call] = list(enumerate(starts))
        # Raises the ideal time at which each call is entered until nothing changes.
        entered, before = Counter(), None
        while entered != before:
            before, ends = entered.copy(), []
            for rank, calls in enumerate(self._work):
                now = 0
                for start, work in calls:
                    entered[rank, start] = now = now + work
                    now = max([now, *(entered[peer] for peer in needs[rank, start])])
                ends.append(now)
        return max(ends)

    def work(self):
        return [sum(work for _, work in calls) for calls in self._work]

    def waits(self):
        """The time by pattern, rank and peer."""
        times = Counter()
        for (sender, receiver, _), (start, end), received in self._pairs():
            times["late_sender", receiver, sender] += max(start - received["start"], 0)
            if start < received["posted"] < end:
                times["late_receiver", sender, receiver] += received["posted"] - start
        for starts in self._barriers:
            for rank, start in enumerate(starts):
                times["wait_at_barrier", rank, starts.index(max(starts))] += max(starts) - start
        return dict(+times)
