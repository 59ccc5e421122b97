"""Name the line that is at fault. Where the evidence does not single one out, name none."""

from typing import Any

import numpy as np

from ...._support.arrays import Array
from ....problems import Problem
from ....tolerances import CHECK_TOL
from ...steps.check import StepReport, report
from ...steps.rules import right_step, wrong_move, wrong_start
from ..faults import LEEWAY, Fault, Symptom
from ..location import Location
from .crashes import crash_site
from .endings import Endings
from .errors import spoiled_cache
from .missteps import Misstep
from .origins import copies, is_b, tested_error, wrong_C, wrong_gram
from .places import at, dust_store, source_of_b, working
from .recorder import Event, Recorder, Value, same
from .run import Run, Step
from .thresholds import (
    candidates_for,
    kept_b,
    skipped_b,
    unrecorded_b,
    wrong_candidates,
    wrong_choices,
    wrong_threshold,
    wrong_total,
)
from .weights import wrong_w

CHECKED_STEPS = 5


def wrong_lines(run: Run) -> set[int]:
    """The lines that store a wrong value under a book's name in a run's first steps."""
    lines = set()
    for step in run.steps[:CHECKED_STEPS]:
        before, alpha = step.before, step.after.alpha
        if right := right_step(before, alpha):
            numbers = working(run, before, right, step.began, step.stores[0].event, alpha)
            if named := numbers.wrong_by_name():
                lines.add(named[1].event.statement.line)
            elif error := numbers.error_with_minus_b():
                lines.add(error.event.statement.line)
        stored = run.recorder.between(step.began, step.ended)
        if found := wrong_threshold(run, stored):
            lines.add(found.line)
        lines.update(b.event.statement.line for b in wrong_choices(step, stored))
    return lines


def rightly_tested(run: Run) -> list[Event]:
    """What gave each row's last KKT test its E, if all are right, and a right y E."""
    tests = run.last_tests()
    if not (read := [(test, row, e) for row, test in tests.items() if (e := tested_error(test))]):
        return []
    last, y = run.last, run.problem.y
    misses = np.array([error.content - last.E[row] for _, row, error in read])  # each is b
    bs = -last.E[last.free] if run.steps else [0.0]
    if not any(np.abs(misses - b).max() <= 2 * last.allowance_in_f for b in bs):
        return []
    residuals = [
        (value, y[row] * error.content)
        for test, row, error in read
        for value in test.sources
        if value.is_number and error in value.event.sources
    ]
    right = [error for _, _, error in read if error.is_computed]
    if all(same(value.content, residual) for value, residual in residuals):
        right += [value for value, _ in residuals]
    return [value.event for value in right]


class Locator:
    """Reads one recording. ``steps`` is the report on the first wrong step, if there was one."""

    def __init__(
        self,
        problem: Problem,
        recorder: Recorder,
        symptom: Symptom,
        alpha: Array | None,
        b: float | None,
        tol: float,
    ) -> None:
        self.problem, self.recorder = problem, recorder
        self.symptom, self.alpha, self.b = symptom, alpha, b
        self.limit, self.tol = LEEWAY * tol, max(tol / 10, CHECK_TOL)
        self.run = Run(problem, recorder, alpha, self.tol)
        self.steps: StepReport | None = None

    def locate(self) -> Location | None:
        """The earliest thing that went wrong."""
        fault, run = self.symptom.fault, self.run
        if fault == Fault.SIGNED_ALPHA and (self.symptom.optimal or self._is_altered):
            return self._returned_alpha()
        gram = not run.is_reordered and wrong_gram(self.problem, self.recorder.values, self.tol)
        if gram:
            return at(gram.event, "K", "This is not the Gram matrix of the kernel that was given.")
        if C := wrong_C(self.problem, self.recorder.events):
            return at(
                C.event, "C", f"This sets C to {C.content:g}, which is not the C that was given."
            )
        if self.symptom.optimal:
            return (wrong_w(run, run.end, run.end) if run.loop else None) or self._b()
        if (run.loop or run.never_began) and (found := self._wrong_start() or self._wrong_step()):
            return found
        if self.steps is None and run.loop and (found := wrong_w(run, run.end, run.end)):
            return found
        endings = Endings(run, self.limit, self.tol)
        if self.steps is not None:  # a step was wrong, so the way that it ended says nothing
            return None
        if fault == Fault.CRASH:
            return crash_site(self.recorder)
        if self.alpha is None and run.loop and (found := endings.stall()):
            return found
        if fault == Fault.HANG:
            return endings.endless_loop()
        if self._is_altered and run.is_optimal(run.last, self.limit):
            return self._returned_alpha()
        if not (run.loop and self.symptom.pair):
            return None
        found = endings.early_end(*self.symptom.pair)
        if found and found.quantity in ("exit", "partner", "skip", "test"):
            self.steps = StepReport(len(run.steps) + 1)
        return found

    @property
    def events_until_wrong(self) -> list[Event]:
        """The recording, up to the end of the first wrong step if there was one."""
        step = self._reported_step
        return self.recorder.events[: step.ended if step else None]

    @property
    def pair_choices(self) -> list[Event]:
        """The events that chose the pair of the first wrong step, if there was one."""
        if not (step := self._reported_step):
            return []
        indices = (index for v in self.run.visits(step.began, step.ended) for index in v.pair)
        chosen = [value for index in indices for value in copies(index)]
        helpers = {value.event.call for value in chosen if value.name == "return"}
        for value in self.recorder.between(0, step.ended):  # it may hand on or keep an error too
            is_handed_on = value.name == "return" and not isinstance(value.content, int | None)
            if is_handed_on or not value.name.isidentifier():
                helpers.discard(value.event.call)
        within = (event for event in self.events_until_wrong if event.call in helpers)
        return [*(value.event for value in chosen), *within]

    @property
    def _reported_step(self) -> Step | None:
        """The step that ``steps`` finds wrong. A wrong start is not one."""
        number = self.steps.step if self.steps is not None else None
        return self.run.steps[number - 1] if number else None

    @property
    def _is_altered(self) -> bool:
        """The alphas that were returned are not those that the loop left."""
        run = self.run
        return bool(run.loop) and self.alpha is not None and not run.ended_at(self.alpha)

    def _wrong_start(self) -> Location | None:
        run = self.run
        if run.start.name not in self.recorder.fractional:
            text = "This makes alpha an array of integers, which drops the fraction of each step."
            return at(self._stored(run.history[0]).event, "dtype", text)
        if not (breach := wrong_start(run.first)):
            return None
        self.steps = report(0, run.worded(breach), run.first, run.first.alpha, {})
        return at(self._stored(run.start).event, breach.quantity, "Alpha gets that value here.")

    def _wrong_step(self) -> Location | None:
        for k, step in enumerate(self.run.steps):
            if breach := wrong_move(step.before, step.after):
                misstep = Misstep(self.run, k, self.run.worded(breach))
                found = misstep.locate()
                self.steps = misstep.report
                return found
        return None

    def _b(self) -> Location | None:
        b, run, problem = self.b, self.run, self.run.problem
        if run.loop and not self.recorder.is_whole and (found := unrecorded_b(run, b)):
            return found
        if not (chain := self._chain(b)):
            return skipped_b(run) if run.loop and b == 0 else None
        while self.symptom.fault != Fault.B_SIGN and (last := chain[-1]).event.statement.negates:
            # A threshold becomes b by a change of sign, and was as wrong before.
            if not (mirrored := [v for v in last.event.sources if same(v.content, -last.content)]):
                break
            chain += copies(mirrored[-1])
        if run.loop and self.symptom.fault != Fault.B_SIGN:
            alpha, E = run.last.alpha, run.last.E * problem.y * self.problem.y  # as b is returned
            inside = (alpha > 0) & (alpha < problem.upper)
            dust = inside & ~run.last.free
            by_dust = [*-E[dust], -E[inside].mean()] if dust.any() else []
            if np.isclose(by_dust, b or 0.0, self.tol, self.tol).any():
                effect = "That row then passes for a free one, and b is taken from it."
                if found := dust_store(self.run, set(np.flatnonzero(dust).tolist()), effect):
                    return found
            if found := wrong_threshold(run, candidates_for(run, chain[-1])):
                return found
            is_left_over = chain[-1].time <= run.end or chain[-1].event.statement.plain
            if is_left_over and (found := skipped_b(run) or kept_b(run, chain[-1])):
                return found
            for j in range(1, problem.n) if chain[-1].time > run.end else ():
                if found := spoiled_cache(run, len(run.steps), 0, j, None, [chain[-1].event]):
                    return found
            if found := wrong_candidates(run, chain[-1]):
                return found
            # The b that puts some row on its margin is wrong only where it is chosen.
            choices = [k for k, v in enumerate(chain[:-1]) if v.event.statement.branch]
            if choices and np.isclose(-E, b or 0.0, self.tol, self.tol).any():
                chain = chain[: choices[-1] + 1]
        if run.loop and (found := wrong_total(run, chain[-1])):
            return found
        event = chain[-1].event
        is_picked = event.subscripts or any(np.ndim(v.content) for v in event.sources)
        is_passed_on = event.statement.jumps or not is_picked
        if event.statement.plain and is_passed_on and not event.statement.constant:
            return None  # it came from code that was not traced
        return source_of_b(event.call.code, event.statement.line, b)

    def _returned_alpha(self) -> Location | None:
        chain = self._chain(self.alpha)
        if not chain or (self.run.loop and chain[-1].time <= self.run.end):
            return None
        event = chain[-1].event
        if event.statement.plain and not event.statement.arrays:
            return None
        if self.run.loop and not chain[-1].content.any():  # it may only make room for them
            last = self.run.last.alpha
            if not any(same(value.content, last) for value in event.sources):
                return None
        return at(event, "alpha", "The alphas that are returned get their values here.")

    def _chain(self, content: Any) -> list[Value]:
        """Where a result came from."""
        values = [v for v in self.recorder.values if np.ndim(v.content) == np.ndim(content)]
        values = [v for v in values if same(v.content, content)]
        top = [v for v in values if v.name == "return" and not v.event.call.caller]
        kept = top or [v for v in values if v.name.startswith(".")] or values
        if not (self.recorder.is_whole or np.ndim(content)):  # other numbers may equal b by chance
            kept = [*filter(is_b, kept)]
        return copies(kept[-1]) if kept else []

    def _stored(self, change: Value) -> Value:
        stored = [v for v in self.recorder.values if v.event is change.event]
        return copies(next((v for v in stored if same(v.content, change.content)), change))[-1]
