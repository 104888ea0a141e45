"""Calling contexts for the samples and unwound calls of an `Archive`."""


class Contexts(dict):
    """`contexts["main solve"]` is the id of that call stack, outermost first. `timer` is an interrupt generator."""

    def __init__(self, archive, period_ns):
        super().__init__({"": None})
        self.archive = archive
        self.timer = archive.define(
            "interrupt_generator",
            "timer",
            interrupt_generator_mode="time",
            base="decimal",
            exponent=-9,
            period=period_ns,
        )

    def __missing__(self, path):
        callers, _, name = path.rpartition(" ")
        self[path] = self.archive.define("calling_context", region=name, parent=self[callers])
        return self[path]

    def sample(self, location, time, path):
        location.calling_context_sample(time, self[path], len(path.split()) + 1, self.timer)

    def leaf(self, location, path, start, end):
        location.calling_context_enter(start, self[path], 2)
        location.calling_context_leave(end, self[path])
