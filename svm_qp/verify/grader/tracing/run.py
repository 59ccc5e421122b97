"""Read a recording as a run of SMO: alpha, the main loop, the steps, and the pairs passed over."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from ...._support.arrays import Array
from ....problems import Problem
from ....solution.answer import check
from ....tolerances import CANCELLATION
from ...steps.pair import Iterate
from ...steps.rules import Breach, wrong_start
from .alphas import ScaledNu, agree, find_alpha, is_reordered, with_own_labels
from .names import last_word
from .recorder import Call, Event, Recorder, Value, same, value_at
from .source import Statement

KKT_COMPARISONS = 3
"""A statement that makes this many comparisons on one row's alpha is taken for the KKT test."""


@dataclass(frozen=True)
class Step:
    """One pass of the innermost loop that changed alpha.

    Attributes:
        began, ended: the times of the pass.
        stores: alpha after each statement that changed it.
    """

    before: Iterate
    after: Iterate
    began: int
    ended: int
    stores: list[Value]

    @property
    def reach(self) -> float:
        """The most that it changed the difference of two errors."""
        return float(np.ptp(self.after.E - self.before.E))


@dataclass(frozen=True)
class Visit:
    """The solver had a pair in hand here, and then gave it up or stored no change."""

    event: Event
    pair: tuple[Value, Value]
    rows: tuple[int, int]


class Run:
    """The steps of a solver that stores alpha an element at a time, inside a loop.

    Attributes:
        problem: in the solver's own scale, and with its own labels.
        history: alpha after each change. If it is solved for each class in turn, for the last.
        is_reordered: it holds the rows in an order of its own, so its steps cannot be read.
        loop: the events of the main loop. It is empty for a solver of any other kind.
        start: the change that gave alpha its value at the top of that loop.
    """

    def __init__(self, problem: Problem, recorder: Recorder, alpha: Array | None, tol: float):
        problem = with_own_labels(problem, recorder)
        self._scale, self.history = find_alpha(problem, recorder, alpha)
        self._given, self.recorder = problem, recorder
        self.problem = problem = problem if self._scale == 1 else ScaledNu(problem)
        self.loop: list[Event] = []
        self.steps: list[Step] = []
        self.is_reordered = is_reordered(problem.y, recorder, self.history)
        if self.is_reordered:
            self.history = []
        if not self.history:
            return
        self._find_stores()
        self.start = self.history[0]
        self.first = Iterate.at(problem, self.start.content, tol)
        events = recorder.events[self.start.event.time :]
        events = [event for event in events if not self._fills(event)]
        if not (chosen := self._in_main_loop(events)):
            return
        outside = self.start.event.loops()
        if not (loops := [loop for loop in chosen[0].loops() if loop not in outside]):
            return  # what is made inside the loop is not alpha
        call, line = loops[0]
        self.loop = [e for e in events if e.call is call and line in e.statement.loops]
        is_cut = alpha is not None and not recorder.is_whole
        if is_cut:  # it went on idly until its loop ran out
            self.loop.append(next(e for e in reversed(self.loop) if e.statement.line == line))
            if self.end <= self.history[-1].time:  # a pass that moved alpha was not idle
                self.loop = []
                return
        self.start = value_at(self.history, self.loop[0].time)
        self.first = Iterate.at(problem, self.start.content, tol)
        self._split(chosen)

    @property
    def never_began(self) -> bool:
        """It has statements for a pair step, and alpha is still what it first was."""
        return len(self.history) == 1 and any(len(lines) > 1 for lines in self._stores.values())

    @property
    def stores_one_row(self) -> bool:
        """Its stores of an alpha are in one function, with one index, and no call may make more."""
        stores = ((key, names) for key, lines in self._stores.items() for names in lines.values())
        if len({(function, name) for function, names in stores for name in names}) != 1:
            return False
        ran = {event.statement for event in self.recorder.events[self.loop[0].time : self.end]}
        readers = (s for s in ran if self._names & {*map(last_word, s.reads)})
        return all(
            s.jumps or s.guarded or (s.stores and self._names.isdisjoint(map(last_word, s.stores)))
            for s in readers
        )

    @cached_property
    def tests(self) -> list[Event]:
        """Each run of a KKT test on one row."""
        tests = (e for e in self.recorder.events if e.statement.comparisons >= KKT_COMPARISONS)
        return [test for test in tests if self.row_of(test) is not None]

    @cached_property
    def iterates(self) -> list[Iterate]:
        """The start, and alpha after each step."""
        return [self.first, *(step.after for step in self.steps)]

    @property
    def last(self) -> Iterate:
        """Alpha when the main loop ended."""
        return self.iterates[-1]

    @property
    def end(self) -> int:
        """The time at which it ended."""
        return (self.loop[-1].after or self.recorder.events[-1]).time + (not self.loop[-1].after)

    @property
    def idle_since(self) -> int:
        """The time of its last step's end, or with no step of its start."""
        return self.steps[-1].ended if self.steps else self.loop[0].time

    @cached_property
    def idle_tests(self) -> list[Event]:
        """The KKT tests since then."""
        return [test for test in self.tests if test.time >= self.idle_since]

    def last_tests(self, statement: Statement | None = None) -> dict[int, Event]:
        """The last of those for each row, by any statement or by this one."""
        tests = (test for test in self.idle_tests if statement in (None, test.statement))
        return {row: test for test in tests if (row := self.row_of(test)) is not None}

    def is_optimal(self, iterate: Iterate, limit: float) -> bool:
        """No pair violates the conditions by more than this."""
        return check(self._given, iterate.alpha / self._scale, tol=limit).ok

    def worded(self, breach: Breach) -> Breach:
        """With a word on its numbers, if they are not in the scale of the answer."""
        text = " These alphas are in the solver's own scale, n times those that it returns."
        return Breach(breach.quantity, breach.message + text * (self._scale != 1))

    def ended_at(self, alpha: Array) -> bool:
        """The main loop left this alpha, whatever its own signs and scale."""
        return agree(alpha, self.last.alpha / self._scale)

    def is_stale(self, value: Value, k: int) -> bool:
        """It was stored before the step that led to iterate k."""
        return k > 0 and value.time <= self.steps[k - 1].stores[0].event.time

    def visits(self, began: int, ended: int) -> Iterator[Visit]:
        """The pairs that were given up, or stored, between two times."""
        for event in self.recorder.events[began:ended]:
            names, line = self._index_names(event), event.statement.line
            if not (names and event.scope is not None):
                continue
            stores = self._stores_beside(event)
            if line not in stores and not (line < max(stores) and _jumped(event)):
                continue
            indices = (_index(v, event) for name in names for v in event.scope.get(name, ()))
            held = [index for index in indices if index]
            n = self.problem.n
            rows = [v.content % n for v in held if isinstance(v.content, int) and v.content < n]
            if len(held) == len(set(rows)) == 2:
                yield Visit(event, (held[0], held[1]), (rows[0], rows[1]))

    def left_at(self, step: Step) -> Event | None:
        """The jump or the ``if`` that passed over every store of a step's second alpha."""
        for store in step.stores[-1].event.stack():
            stores = self._stores.get((store.call.code.co_filename, store.statement.function), {})
            events = [
                e for e in self.recorder.events[step.began : step.ended] if e.call is store.call
            ]
            stored = self._stored_by(events)
            due = max((line for line, names in stores.items() if set(names) - stored), default=0)
            for event in events:
                line, after = event.statement.line, event.after
                goes_on = after and line < after.statement.line <= due
                if event.time >= store.time and line < due and not goes_on:
                    is_exit = event.statement.jumps or event.statement.guarded
                    return event if is_exit and len(stored) < 2 else None
        return None

    def row_of(self, event: Event) -> int | None:
        """The row whose alpha this event read, itself or by way of one variable."""
        for reader in (event, *(value.event for value in event.sources)):
            reads = {last_word(name) for name in reader.statement.reads}
            for index, value in reader.subscripts.items():
                if any(f"{name}[{index}]" in reads for name in self._names):
                    return value.content
        return None

    def _stored_by(self, events: list[Event]) -> set[str]:
        """The index variables at which these events store an alpha, changed or not."""
        indices = (pair for event in events for pair in event.statement.indices)
        return {index for root, index in indices if last_word(root) in self._names}

    def _find_stores(self) -> None:
        """The statements of each function that store an element of alpha, run or not."""
        self._names = names = {last_word(self.history[0].name)}
        for value in self.history:  # a helper may know it by another name
            if len(arrays := value.event.statement.arrays) == 1:
                names |= {last_word(name) for name in arrays}
        self._stores: dict[tuple[str, int], dict[int, list[str]]] = {}
        self._read: dict[tuple[str, int], list[str]] = defaultdict(list)
        for file in {event.call.code.co_filename for event in self.recorder.events}:
            for statement in self.recorder.statements(file).values():
                if found := [i for root, i in statement.indices if last_word(root) in names]:
                    self._stores.setdefault((file, statement.function), {})[statement.line] = found
                reads = (re.fullmatch(r"(\w+)\[(\D\w*)\]", last_word(r)) for r in statement.reads)
                self._read[file, statement.function] += [m[2] for m in reads if m and m[1] in names]

    def _in_main_loop(self, events: list[Event]) -> list[Event]:
        """Its stores, or failing that other events. A loop that sets a start reads no alpha."""
        stores = [value.event for value in self.history[1:] if value.event.statement.indices]
        writers = [e for e in stores if e.loops() and self._index_names(e) and not self._fills(e)]
        readers = (e for e in events if self._names & {*map(last_word, e.statement.reads)})
        began = next((e.time for e in readers if e.loops()), 0)
        if later := [e for e in writers if e.time >= began]:
            return later
        inside = [e for e in events if self._stores_beside(e) and e.loops()]
        later = [e for e in inside if e.time >= began]
        return later or writers or inside or [e for e in self.tests if e.loops()]

    def _fills(self, event: Event) -> bool:
        return bool(self._filling) and any(loop in self._filling for loop in event.loops()[:1])

    @cached_property
    def _filling(self) -> set[tuple[Call, int]]:
        """The loops that share ν out. They begin at an infeasible alpha, and lower none."""
        found: set[tuple[Call, int]] = set()
        changes = pairwise(self.history) if self.problem.has_rho else ()
        for loop, group in groupby(changes, lambda change: change[1].event.loops()[:1]):
            old, new = np.array([(a.content, b.content) for a, b in group]).swapaxes(0, 1)
            if (new < old).any() or not wrong_start(self.first.moved_to(old[0])):
                break
            found.update(loop)
        return found

    def _stores_beside(self, event: Event) -> dict[int, list[str]]:
        """Its function's stores of an element of alpha, less those in another of its loops."""
        file, statement = event.call.code.co_filename, event.statement
        stores, known = self._stores.get((file, statement.function), {}), self.recorder.statements
        own = (), statement.loops[:1]
        return {line: names for line, names in stores.items() if known(file)[line].loops[:1] in own}

    def _index_names(self, event: Event) -> list[str]:
        """The variables that hold the pair, in this event's function."""
        names = [name for names in self._stores_beside(event).values() for name in names]
        if len(set(names)) == 1:  # a helper stores the other alpha
            names += self._read[event.call.code.co_filename, event.statement.function]
        return list(dict.fromkeys(names))

    def _split(self, writers: list[Event]) -> None:
        """A step ends where a loop around its stores comes round, or their function starts anew."""
        loops = {(call.code, line) for event in writers for call, line in event.loops()}
        functions = {e.call.code for event in writers for e in event.stack()}
        cuts, entered = [], set()
        for event in self.recorder.events[self.loop[0].time : self.end]:
            if (event.call.code, event.statement.line) in loops:
                cuts.append((event.time, True))
            elif event.call.code in functions and event.call not in entered:
                cuts.append((event.time, False))
            entered.add(event.call)

        before, times, began = self.first, [value.time for value in self.history], None
        # A pass in which the recording was cut off may not have clipped or balanced its alphas yet.
        is_cut = not (self.recorder.is_whole or self.recorder.error)
        if not (is_cut and self.end >= len(self.recorder.events)):
            cuts.append((self.end, True))
        for (time, _), (ended, by_loop) in pairwise(cuts):
            began = time if began is None else began
            stores = self.history[bisect_right(times, began) : bisect_right(times, ended)]
            if stores and not same(alpha := stores[-1].content, before.alpha):
                if ended != self.end and self._is_half(before.alpha, alpha, began, ended, by_loop):
                    continue
                self.steps.append(Step(before, before.moved_to(alpha), began, ended, stores))
                before = self.steps[-1].after
            began = None

    def _is_half(self, before: Array, alpha: Array, began: int, time: int, by_loop: bool) -> bool:
        """One alpha has moved, and a helper or a loop over the pair is about to move the other."""
        if np.count_nonzero(change := alpha - before) != 1:
            return False
        if by_loop and len(self._stored_by(self.recorder.events[began:time])) > 1:
            return False  # the other was stored too, unchanged
        later = next((value for value in self.history if value.time > time), None)
        storing = {event.call.code for event in value_at(self.history, time).event.stack()}
        if not by_loop and self.recorder.events[time].call.code not in storing:
            return True
        if later is None or np.abs(change).max() <= CANCELLATION * np.abs(before).max():
            return False
        total = later.content - before
        balanced = abs(self.problem.y @ total) <= self.first.tol * np.abs(change).max()
        return bool(np.count_nonzero(total) == 2 and balanced)


def _index(value: Value, event: Event) -> Value | None:
    """The row that an index stood for in this pass of the loop, if it was set in this pass."""
    made = value.event
    if made.statement.computes and (earlier := [v for v in made.sources if v.name == value.name]):
        return earlier[0] if made.after is event else value  # a while loop's own count
    is_left_over = made.call is event.call and made.statement.line >= event.statement.line
    return None if is_left_over else value


def _jumped(event: Event) -> bool:
    """A jump on one line with its ``if`` may not have been taken."""
    after, statement = event.after, event.statement
    if not (statement.jumps and statement.guarded and after):
        return statement.jumps
    innermost = set(statement.loops[-1:])
    return after.statement.line < statement.line or not innermost <= set(after.statement.loops)
