"""A step is wrong: find the statement that made it so."""

from functools import cached_property
from itertools import pairwise, product

import numpy as np

from ...steps.check import StepReport, report
from ...steps.pair import PairStep
from ...steps.rules import Breach, Quantity, moved_rows, right_step
from ..location import Location
from .errors import reads_other_errors, spoiled_cache, wrong_number
from .origins import chooser, copies, first_nan, is_from_clip
from .places import at, other_row, view_of_alpha, working, wrong_value
from .recorder import Event, Value
from .run import Run
from .thresholds import diverged_b
from .weights import wrong_w
from .working import Working

STORED = "The wrong value is stored here."


class Misstep:
    """Step k of a run, which broke a rule.

    Attributes:
        stores: for each row that moved, its last store. The earlier one comes first.
    """

    def __init__(self, run: Run, k: int, breach: Breach) -> None:
        self.run, self.k, self.breach, self.quantity = run, k, breach, breach.quantity
        self.step = step = run.steps[k]
        self.before, self.alpha = step.before, step.after.alpha
        states = pairwise([self.before.alpha, *(store.content for store in step.stores)])
        last = {}
        for (old, new), store in zip(states, step.stores, strict=True):
            last.update(dict.fromkeys(np.flatnonzero(old != new).tolist(), store))
        rows = sorted(moved_rows(self.before, self.alpha).tolist(), key=lambda r: last[r].time)
        self.stores: dict[int, Value] = {row: last[row] for row in rows}
        self._shown: dict[str, float] = {}

    @property
    def report(self) -> StepReport:
        """The step beside the right one, with any L, H and eta that `locate` has found."""
        return report(self.k + 1, self.breach, self.before, self.alpha, self._shown)

    def locate(self) -> Location | None:
        """The earliest statement that accounts for it."""
        if found := self._view() or self._misread():
            return found
        if len(self.stores) == 1 and self.quantity == Quantity.EQUALITY:
            return self._half_step()
        if right := right_step(self.before, self.alpha, next(iter(self.stores))):
            return self._wrong_working(right)
        return at(self.step.stores[-1].event, self.quantity, STORED)

    def _view(self) -> Location | None:
        """An old alpha that was kept as a view, and was read after it had changed."""
        step, rows = self.step, () if self.quantity == Quantity.BOX else self.stores
        for (old, reader), row in product(self.run.recorder.shifted, rows):
            if step.began < reader.time < step.ended and old.content == self.before.alpha[row]:
                return view_of_alpha(old, Quantity.EQUALITY)
        return None

    def _misread(self) -> Location | None:
        """The step read the other row's value, a b that had diverged, or a NaN."""
        step, recorder = self.step, self.run.recorder
        if found := other_row(recorder.between(step.began, step.ended), self.quantity):
            return found
        if found := diverged_b(self.run, self.before, [step.stores[0].event]):
            return found
        if nan := first_nan(step.stores[-1].event):
            text = "This makes NaN of finite numbers, as 0 / 0 or the mean of no rows does."
            return at(nan.event, "nan", text)
        return None

    def _half_step(self) -> Location | None:
        """Only one alpha moved. The other was passed over, or was stored unchanged."""
        run, step, (row,) = self.run, self.step, self.stores
        if event := run.left_at(step):
            return at(event, self.quantity, "This leaves the step with one alpha moved.")
        visits = [*run.visits(step.began, step.ended)]
        stores = [v.event for v in visits if v.event.statement.indices]
        if stores and run.stores_one_row:
            text = "This stores one alpha of the pair, and no statement stores the other."
            return at(stores[-1], self.quantity, text)
        # By another statement, or by one that stores both.
        idle = [v for v in visits if all(v.event is not s.event for s in step.stores)]
        idle = idle or [v for v in visits if len(v.event.statement.indices) == 2]
        if not idle or len(others := set(idle[-1].rows) - {row}) != 1:
            return None
        other, event = others.pop(), idle[-1].event
        self.stores[other] = Value("alpha", self.alpha, event, event.time + 1)
        return self._wrong_working(self.before.step(other, row))

    def _wrong_working(self, right: PairStep) -> Location | None:
        """A wrong number on the way to the pair's alphas, or else the wrong alpha itself."""
        run, k = self.run, self.k
        early = self._working(right, self.step.stores[0].event)
        self._shown = early.shown()
        is_feasible = self.quantity in (Quantity.OBJECTIVE, Quantity.PAIR)
        if is_feasible and (found := self._wrong_errors(right)):
            return found
        if not is_feasible and (named := early.wrong_constraint()):
            return wrong_value(*named)
        if found := wrong_number(run, k, early):
            return found
        if not early.ends:  # they may come after a first store, and be made of the moved alpha
            late = self._working(right, self.step.stores[-1].event)
            named = late.wrong_constraint() if late.ends else None
            if named and run.row_of(named[1].event) is not None:
                return wrong_value(*named)
        store, origin = self._wrong_alpha(early)
        if is_feasible and reads_other_errors(run, k, right, origin):
            return None
        arises = f"The wrong value arises here, and line {store.event.statement.line} stores it."
        return at(origin, self.quantity, STORED if origin is store.event else arises)

    def _wrong_errors(self, right: PairStep) -> Location | None:
        """A w or a cache that accounts for the step."""
        run, before, users = self.run, self.before, [store.event for store in self.step.stores]

        def accounts(difference: float) -> bool:
            return before.takes(before.step(right.i, right.j, difference), self.alpha)

        found = wrong_w(run, users[0].time, self.step.ended)
        return found or spoiled_cache(run, self.k, right.i, right.j, accounts, users)

    def _wrong_alpha(self, early: Working) -> tuple[Value, Event]:
        """Of the pair's stores, the wrong one, and the event that made it so."""
        before, alpha, rows = self.before, self.alpha, [*self.stores]
        wrong = [row for row in rows if not before.takes(early.sides[row], alpha)]
        at_peak = [
            r for r in rows if not np.isclose(alpha[r], early.sides[r].new[1], before.tol, 0)
        ]
        if not wrong and len(at_peak) == 1:  # the other was clipped
            wrong = at_peak
        is_unclipped = not wrong and self.quantity == Quantity.BOX  # both are at the peak
        wrong = wrong or (rows if is_unclipped else rows[::-1])
        store = self.stores[wrong[0]]
        if is_unclipped:  # a clip may have stored it again, unchanged
            later = self.run.recorder.between(store.time, self.step.ended)
            store = [store, *(v for v in later if v.name in store.event.statement.stores)][-1]
        stored = Value("alpha", alpha[wrong[0]], store.event, store.time)
        returns = (v for v in copies(stored) if v.name == "return" and v.time > self._began)
        if is_unclipped and (clipped := next(filter(is_from_clip, returns), None)):
            return store, chooser(clipped)  # the peak is right, and the clip let it through
        whole = self._working(early.right, store.event)
        made = whole.origin(store.event, wrong) or whole.copied_into(store.event, alpha[wrong[0]])
        returned = copies(made or stored, lambda word: word == "return")[-1]
        origin = chooser(returned if returned.event.statement.computes else made or store)
        peak = whole.wrong_peak()
        if peak and (peak.event.statement.computes or origin is store.event):
            origin = peak.event
        return store, origin

    def _working(self, right: PairStep, user: Event) -> Working:
        return working(self.run, self.before, right, self._began, user, self.alpha)

    @cached_property
    def _began(self) -> int:
        """A helper or a loop that only stores the pair comes after the step's division."""
        run, step = self.run, self.step
        if any(event.statement.divisors for event in run.recorder.events[step.began : step.ended]):
            return step.began
        passes = (e.time for e in run.loop if e.statement is run.loop[0].statement)
        began = max(time for time in passes if time <= step.began)
        return max(began, run.steps[self.k - 1].ended) if self.k else began
