"""Every step was right, but the run ended early or never: find where."""

from collections import Counter
from itertools import islice

import numpy as np

from ...._support.tables import listing
from ...steps.pair import Iterate, PairStep
from ...steps.rules import Quantity, moved_rows
from ..faults import LEEWAY
from ..location import Location
from .errors import reads_other_errors, spoiled_cache, wrong_number
from .names import RANDOM, is_error
from .origins import ancestry, tested_error
from .places import at, dust_size, dust_store, other_row, place, working, wrong_value
from .recorder import Event, Value
from .run import Run, Visit
from .source import Statement
from .thresholds import diverged_b, wrong_threshold
from .weights import unkept_w
from .working import Working

REPEATS_PER_ROW = 20
"""A loop that has come round this often for each row is not just going over the rows."""


class Endings:
    """``limit`` is the violation, in units of the margin, at which an answer fails."""

    def __init__(self, run: Run, limit: float, tol: float) -> None:
        self.run, self.problem, self.recorder = run, run.problem, run.recorder
        self.limit, self.tol = limit, tol

    def early_end(self, i: int, j: int) -> Location | None:
        """Why the run ended while rows i and j could move."""
        if not (worst := self._can_move(i, j)):
            return None
        users = [self.run.loop[-1], *self.run.idle_tests, *self._lookups(i, j)]
        if found := self._missed(i, j, users):
            return found
        visits = [*self.run.visits(self.run.idle_since, self.run.end)]
        if found := self._drowned(visits):
            return found
        for visit in reversed(visits):
            if (right := self._can_move(*visit.rows)) and (found := self._given_up(visit, right)):
                return found
        if visits and (found := self._stuck_on_dust(visits) or self._misled_choice(visits[-1])):
            return found

        tried = [
            visit
            for visit in visits
            for value, row in zip(visit.pair, visit.rows, strict=True)
            if row in (i, j) and value.time == min(v.time for v in visit.pair)
        ]
        if tried and not any(self._can_move(*visit.rows) for visit in tried):
            return self._no_partner(i, j, tried)
        if error := self._wrong_error(i, j, worst):
            unkept = unkept_w(self.run, error) if self.run.steps else None
            return unkept or wrong_value("E", error)
        began = self.run.steps or visits
        if tests := self._passed_over(i, j) if began else self._never_failed(i, j):
            text = f"This lets rows {i} and {j} pass, though one of them violates the conditions."
            # With no step to go by, a helper's answer may as well be misread as wrong.
            test = tests[0] if self.run.steps else _guard(tests[0]) or tests[0]
            return at(test, "test", text) if self._saw_true_errors(tests, i, j) else None
        if reads_other_errors(self.run, len(self.run.steps), worst, self.run.loop[-1]):
            return None
        if found := self._left_untried(i, j) or self._refused(i, j) or self._ended_on_dust(i):
            return found
        text = f"This line left the loop, while rows {i} and {j} could still move."
        return at(self.run.loop[-1], "exit", text)

    def stall(self) -> Location | None:
        """The wrong value that holds up a run, where the recording was cut off."""
        run, n = self.run, self.problem.n
        if found := self._drowned(visits := [*islice(run.visits(run.idle_since, run.end), n**2)]):
            return found
        for visit in visits:
            right = self._can_move(*visit.rows)
            if right and (found := self._wrong_number(visit, self._working(visit, right))):
                return found
        # A wrong b keeps the KKT test failing, so the steps may have dwindled to nothing since.
        steps = [s for s in run.steps if s.reach > s.before.allowance_in_f][-2 * n :]
        values = (v for step in steps for v in self.recorder.between(step.began, step.ended))
        return wrong_threshold(run, values)

    def _drowned(self, visits: list[Visit]) -> Location | None:
        """A pair that can move was given up for errors that b had drowned."""
        latest = islice(reversed(visits), self.problem.n**2)
        stuck = [visit.event for visit in latest if self._can_move(*visit.rows)]
        return diverged_b(self.run, self.run.last, stuck)

    def _working(self, visit: Visit, right: PairStep) -> Working:
        began, last = min(value.time for value in visit.pair) - 1, self.run.last
        return working(self.run, last, right, began, visit.event, last.alpha)

    def _wrong_number(self, visit: Visit, numbers: Working) -> Location | None:
        """A value that was surely wrong, on the way to a step that was not taken."""
        if found := other_row(numbers.values, Quantity.PAIR):
            return found
        if found := self._missed(*visit.rows, [visit.event]):
            return found
        if found := wrong_number(self.run, len(self.run.steps), numbers):
            return found
        peak = numbers.wrong_peak()
        return _leaves_no_step(peak, numbers.right) if peak else None

    def _given_up(self, visit: Visit, right: PairStep) -> Location | None:
        """Why it took no step on a pair that could move."""
        run, event, numbers = self.run, visit.event, self._working(visit, right)
        if found := self._wrong_number(visit, numbers):
            return found
        origin = self._unmoved(visit, right) and numbers.origin(event, [*visit.rows])
        if origin and not _undoes_step(origin, event):
            return _leaves_no_step(origin, right)
        if not event.statement.jumps or event is run.loop[-1]:
            return None
        text = (
            f"This gives up on rows {right.i} and {right.j}, though alpha[{right.j}] "
            f"could move by {right.move:.3g} (eta is {right.eta:.3g})."
        )
        return place(event.call.code, event.statement.condition, "skip", text)

    def _misled_choice(self, visit: Visit) -> Location | None:
        """One statement chose two rows that cannot move, by a cache that set them further apart."""
        first, second = (index.event for index in visit.pair)
        if first is not second or self._can_move(*visit.rows):
            return None
        true = float(np.ptp(self.run.last.E[[*visit.rows]]))

        def accounts(difference: float) -> bool:
            return abs(difference) > true + self.limit

        return spoiled_cache(self.run, len(self.run.steps), *visit.rows, accounts, [first])

    def _no_partner(self, i: int, j: int, tried: list[Visit]) -> Location:
        """The choice of partner needs a fallback, unless the main loop draws it at random."""
        first, second = sorted(tried[-1].pair, key=lambda value: value.time)
        choosing, end = self.recorder.events[first.time : second.time], self.run.loop[-1]
        pairs = listing(sorted({tuple(sorted(visit.rows)) for visit in tried}), 4)
        text = (
            f"Rows {i} and {j} could still move, but since the last step they were tried only in "
            f"pairs that cannot: {pairs}. Line {second.event.statement.line} chose the partner, "
            f"and line {end.statement.line} left the loop."
        )
        by_chance = any(RANDOM.search(name) for e in choosing for name in e.statement.reads)
        # The fallback belongs where the choice is used, and not in a helper that only makes it.
        stepping = {event.call for event in tried[-1].event.stack()}
        choice = next((e for e in second.event.stack() if e.call in stepping), second.event)
        return at(end if by_chance and choice.call is end.call else choice, "partner", text)

    def _left_untried(self, i: int, j: int) -> Location | None:
        """The end of a function that found one of the rows in violation, and took no step."""
        for test in reversed(self.run.idle_tests):
            row, event = self.run.row_of(test), test.after
            is_for_one_row = test.statement.guarded and not test.statement.loops
            if row in (i, j) and is_for_one_row and event and not event.statement.jumps:
                text = f"This gives up on row {row}, which could move with row {i + j - row}."
                return at(event.call.current or event, "partner", text)
        return None

    def _refused(self, i: int, j: int) -> Location | None:
        """The one test that ended each pass short of the step, until the main loop ran out."""
        run = self.run
        if not (run.steps and run.loop[-1].statement.is_loop):
            return None
        store = run.steps[-1].stores[0].event
        jumps = [
            event
            for event in self.recorder.events[run.idle_since : run.end]
            if event.call.code is store.call.code and event.statement.jumps
        ]
        statements = {event.statement for event in jumps}
        if len(statements) != 1 or len(jumps) < REPEATS_PER_ROW * self.problem.n:
            return None
        text = f"Every pass since the last step ends here, though rows {i} and {j} could move."
        return place(store.call.code, statements.pop().condition, "skip", text)

    def _passed_over(self, i: int, j: int) -> list[Event]:
        """The KKT test on each row, if both times it went the other way than before a step."""
        run = self.run
        stored = run.steps[-1].stores[0].time if run.steps else 0
        if not (took := [e for e in run.tests if e.time < stored]):
            return []
        last, stepping = run.last_tests(took[-1].statement), _outcome(took[-1])
        passed = all(row in last and _outcome(last[row]) != stepping for row in (i, j))
        return [last[i], last[j]] if passed else []

    def _never_failed(self, i: int, j: int) -> list[Event]:
        """The KKT test on each row, if an ``if`` on it cut that row's turn short both times."""

        def ends_turn(test: Event) -> bool:
            guard = _guard(test)
            is_direct = guard is test or (test.statement.jumps and guard is test.call.caller)
            if not (guard and is_direct and self._guards_work(guard)):
                return False
            after = _outcome(test)
            return not after or _only_jumps(after) or after.line in (n for _, n in test.loops())

        last = self.run.last_tests()
        return [last[i], last[j]] if all(r in last and ends_turn(last[r]) for r in (i, j)) else []

    def _guards_work(self, guard: Event) -> bool:
        """More follows this ``if`` in its loop or function than a return of its answer."""
        test, statements = guard.statement, self.recorder.statements(guard.call.code.co_filename)
        return any(
            each.line > test.line and not _only_jumps(each)
            for each in statements.values()
            if each.function == test.function and {*test.loops} <= {*each.loops}
        )

    def _wrong_error(self, i: int, j: int, right: PairStep) -> Value | None:
        """The error that a KKT test last read for row i or j, if the two are wrongly apart."""
        run, last = self.run, self.run.last_tests()
        errors = [*filter(None, (tested_error(last[row]) for row in (i, j) if row in last))]
        if len(errors) < 2 or not errors[0].event.statement.computes:
            return None
        found, true = errors[0].content - errors[1].content, run.last.E[i] - run.last.E[j]
        if not found or abs(found - true) <= 2 * run.last.allowance_in_f:
            return None
        return Working(run.last, right, [], last[j], run.last.alpha).wrong_error(errors)

    def _saw_true_errors(self, tests: list[Event], i: int, j: int) -> bool:
        """Each test read its row's E or f, from one statement and with one b."""
        last, y = self.run.last, self.problem.y
        true = last.E[i] - last.E[j] + np.array([0, y[i] - y[j]])
        first, second = (set(ancestry([test])) for test in tests)
        found = [v.content[i] - v.content[j] for v in first & second if np.ndim(v.content) == 1]
        found += [
            a.content - b.content
            for a in first - second
            for b in second - first
            if a.event.statement is b.event.statement and a.is_number and b.is_number
        ]
        return bool((np.abs(np.subtract.outer(found, true)) <= 2 * last.allowance_in_f).any())

    def _unmoved(self, visit: Visit, right: PairStep) -> bool:
        """The jump tested a new alpha that had been worked out, and came to the old one."""
        old = [a for a in self.run.last.alpha[[*visit.rows]] if a not in right.new]
        tested = [v for v in visit.event.sources if v.is_number]
        fresh = (v.content for v in tested if v.time > visit.pair[0].time and v.content not in old)
        if any(np.isclose(alpha, right.new, self.tol, 0).any() for alpha in fresh):
            return False  # the step was worked out rightly
        made = (v for v in tested if v.event.statement.branch or not v.event.statement.plain)
        return any(v.content in old and len(v.name) > 1 and v.event.sources for v in made)

    def _missed(self, i: int, j: int, users: list[Event]) -> Location | None:
        """The cache hid this pair's violation."""
        true = self.run.last.E[i] - self.run.last.E[j]

        def accounts(difference: float) -> bool:
            return difference * np.sign(true) <= self.limit

        return spoiled_cache(self.run, len(self.run.steps), i, j, accounts, users)

    def _can_move(self, i: int, j: int) -> PairStep | None:
        """The right step on a pair that violates the conditions and has room, else None."""
        last, right = self.run.last, self.run.last.step(i, j)
        limit = last.allowance_in_f / self.tol * self.limit / (2 if self.problem.has_rho else 1)
        has_room = last.can_pair(i, j) and abs(right.move) > dust_size(self.run, j)
        return right if has_room and abs(right.slope) > limit / LEEWAY else None

    def _lookups(self, i: int, j: int) -> list[Event]:
        """Each unconditional read of row i's or j's error from a cache, since the last step."""
        return [
            event
            for event in self.recorder.events[self.run.idle_since : self.run.end]
            if (statement := event.statement).plain or statement.computes
            if not (statement.comparisons or statement.branch or statement.indices)
            if any(is_error(name) and "[" in name for name in statement.reads)
            if {i, j} & {index.content for index in event.subscripts.values()}
        ]

    def _stuck_on_dust(self, visits: list[Visit]) -> Location | None:
        """It keeps to the pair that violates most, which has no room but for a rounding error."""
        if len(pairs := {frozenset(visit.rows) for visit in visits[len(visits) // 2 :]}) != 1:
            return None
        rows = set(pairs.pop())
        if rows != set(_worst_pair(self.run.last, min(rows))):
            return None
        return dust_store(self.run, rows, "That row is then chosen again, and has no room to move.")

    def _ended_on_dust(self, row: int) -> Location | None:
        """Each step took the pair that violates most, and the next has only a rounding error."""
        for step in self.run.steps:
            E, rows = step.before.E, moved_rows(step.before, step.after.alpha)
            worst = E[[*_worst_pair(step.before, row)]]
            if not rows.size or np.ptp(E[rows]) < np.ptp(worst) - step.before.allowance_in_f:
                return None
        if self._can_move(*(pair := _worst_pair(self.run.last, row))):
            return None
        return dust_store(self.run, set(pair), "That row then violates most, and cannot move.")

    def endless_loop(self) -> Location | None:
        """The loop that repeats with no progress."""
        run, late = self.run, self.recorder.events[len(self.recorder.events) // 2 :]
        if not late:
            return None
        moves = [s for s in run.steps if s.ended > late[0].time]
        moving = [s for s in moves if s.reach > s.before.noise]
        ends = moving[:1] + moving[-1:]
        if not all(run.is_optimal(step.before, self.limit) for step in ends):
            return None  # it may only be slow
        watched = [run.history] if run.history else self.recorder.vectors.values()
        if not run.loop and any(h and h[-1].time > late[0].time for h in watched):
            return None
        places = {(event.call, event.statement): event for event in late}.values()
        around = set.intersection(*(set(event.loops()) for event in places))
        if not (loops := [loop for loop in late[0].loops() if loop in around]):
            return None
        turns = Counter((event.call, event.statement.line) for event in late)
        if turns[loops[-1]] < REPEATS_PER_ROW * self.problem.n:
            return None

        state = "is optimal already" if moving else "does not change"
        text, visits = f"This loop repeats, and alpha {state}.", []
        if run.loop:
            visits = [*run.visits(late[0].time, run.end)]
            if found := self._stuck_on_dust(visits):
                return found
        if len(pairs := {visit.rows for visit in visits}) == 1:
            text += " It takes rows {} and {} every time.".format(*pairs.pop())
        return at(next(e for e in late if (e.call, e.statement.line) == loops[-1]), "loop", text)


def _guard(test: Event) -> Event | None:
    """The ``if`` that made a test, or that called it."""
    return next((event for event in test.stack() if event.statement.guarded), None)


def _outcome(test: Event) -> Statement | None:
    """What ran after that ``if``."""
    return guard.after.statement if (guard := _guard(test)) and guard.after else None


def _only_jumps(statement: Statement) -> bool:
    return statement.jumps and (statement.plain or not statement.reads)


def _worst_pair(iterate: Iterate, row: int) -> tuple[int, int]:
    """The pair in a row's group that violates most, by exact tests of alpha's bounds."""
    problem, E = iterate.problem, iterate.E
    above, below = iterate.alpha > 0, iterate.alpha < problem.upper
    rises, falls = np.where(problem.y > 0, below, above), np.where(problem.y > 0, above, below)
    group = problem.group_of == problem.group_of[row]
    low, high = np.where(rises & group, E, np.inf), np.where(falls & group, E, -np.inf)
    return int(low.argmin()), int(high.argmax())


def _undoes_step(value: Value, jump: Event) -> bool:
    """It is stored under the test that gives the pair up, so it only puts the old alpha back."""
    statement = jump.statement
    is_beside = value.event.statement.condition == statement.condition
    return is_beside and statement.jumps and not statement.guarded


def _leaves_no_step(value: Value, right: PairStep) -> Location:
    text = f"This leaves no step for rows {right.i} and {right.j}, which can move."
    return at(value.event, Quantity.PAIR, text)
