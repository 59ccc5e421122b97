"""Check the candidates for b, such as a step's b₁ and b₂. Each puts one row on its margin."""

from collections.abc import Iterable, Iterator
from itertools import product
from types import CodeType

import numpy as np

from ...._support.arrays import Array
from ....tolerances import CANCELLATION
from ...steps.pair import Iterate
from ...steps.rules import moved_rows
from ..location import Location
from .names import LABEL, is_error, is_threshold, last_word
from .origins import ancestry, array_behind, copies, is_b, score_in
from .places import at, other_row, place, source_of_b, view_of_alpha
from .recorder import Event, Value
from .run import Run, Step
from .source import Statement

FEWEST_INPUTS = 5
"""A formula for b that reads fewer values only averages or shifts others."""


def candidates_for(run: Run, b: Value) -> list[Value]:
    """The numbers that b is the mean of or is chosen from, or else b itself.

    If they come from a pass that moved nothing, they are taken from the last step instead.
    """
    found = [b] if _is_formula(b) else [copies(value)[-1] for value in b.event.sources]
    if not (run.steps and run.steps[-1].ended < b.time <= run.end):
        return found
    statements = {value.event.statement for value in found}
    stored = run.recorder.between(run.steps[-1].began, run.steps[-1].ended)
    return [value for value in stored if value.event.statement in statements]


def wrong_threshold(run: Run, values: Iterable[Value]) -> Location | None:
    """The first of these that is a step's formula for b and came out wrong, or the f behind it."""
    formulas = [*filter(_is_formula, values)]
    for value in formulas:
        step = next((s for s in run.steps if s.began < value.time <= s.ended), None)
        if step and (found := _check(step, value, formulas)):
            views = (old for old, reader in run.recorder.shifted if reader is value.event)
            alphas = (old for old in views if old.content in step.before.alpha)
            return next((view_of_alpha(old, "threshold") for old in alphas), found)
    return None


def diverged_b(run: Run, iterate: Iterate, users: list[Event]) -> Location | None:
    """The first wrong formula for b, if these events depend on a b so large that it drowns f."""
    sizes = [abs(value.content) for value in ancestry(users) if is_b(value)]
    is_drowned = not all(CANCELLATION * size <= iterate.allowance_in_f for size in sizes)
    return wrong_threshold(run, run.recorder.values) if is_drowned else None


def wrong_choices(step: Step, values: list[Value]) -> Iterator[Value]:
    """Each b among these that is made of a step's b₁ and b₂, and is neither, nor their mean."""
    for b in filter(is_b, values):
        given = [v.content for v in {*b.event.sources} if _is_formula(v) and v in values]
        if len(given) == 2:
            misses = np.abs(np.subtract([*given, np.mean(given)], b.content))
            if misses.min() > step.after.allowance_in_f:
                yield b


def wrong_candidates(run: Run, b: Value) -> Location | None:
    """The one array that b is picked from after the last step, if it is not y − f."""
    last, since = run.last, run.history[-1].time
    arrays = {v for v in ancestry([b.event]) if np.ndim(v.content) == 1 and v.time > since}
    if len(arrays) != 1 or run.problem.has_rho:
        return None
    (array,) = arrays
    if LABEL.fullmatch(name := last_word(array.name)) or array.event.statement.arrays:
        return None
    held, allowed = array.content, 2 * last.allowance_in_f
    picks = np.r_[np.add.outer(held, held).ravel() / 2, held @ last.free / max(last.free.sum(), 1)]
    is_picked = (np.abs(np.abs(picks) - abs(b.content)) <= allowed).any()
    signs = 1, -1, run.problem.y, -run.problem.y  # y E is the gradient
    if not is_picked or min(np.ptp(held - sign * last.E) for sign in signs) <= allowed:
        return None
    text = f"Line {b.event.statement.line} takes b from {name}, which does not hold y - f or f - y."
    return at(array.event, "threshold", text)


def wrong_total(run: Run, b: Value) -> Location | None:
    """The sum that b is the mean of, if it is rightly divided and is not Σ (y − f) on free rows."""
    last, totals = run.last, [v for v in b.event.sources if isinstance(v.content, float)]
    if len(totals) != 1 or not (total := totals[0]).event.statement.computes or not b.content:
        return None
    if run.problem.has_rho:
        return None
    counts = [last.free.sum(), np.count_nonzero(last.alpha)]
    is_mean = b.time > run.end and np.isclose(total.content / b.content, counts).any()
    is_right = abs(total.content + last.E @ last.free) <= counts[0] * last.allowance_in_f
    text = (
        f"Line {b.event.statement.line} makes b of this sum, which is not of the free rows' y - f."
    )
    return at(total.event, "b", text) if is_mean and not is_right else None


def unrecorded_b(run: Run, b: float | None) -> Location | None:
    """The one formula for b after the main loop, where the recording ended in that loop."""
    match [*_after_loop(run).items()]:
        case [(only, code)] if only.computes and not (only.branch or only.negates):
            return source_of_b(code, only.line, b)
    return None


def skipped_b(run: Run) -> Location | None:
    """The test that passes over the one formula for b after the main loop, with no alpha free."""
    later = _after_loop(run).items()
    match [(s, code) for s, code in later if s.computes or (s.branch and not s.plain)]:
        case [(only, code)] if only.branch and not run.last.free.any():
            if all(event.statement is not only for event in run.recorder.events[run.end :]):
                text = f"No alpha is free, so line {only.line} does not run. Nothing else finds b."
                return place(code, only.condition, "b", text)
    return None


def kept_b(run: Run, b: Value) -> Location | None:
    """The branch in which the last step passed over its updates of b, and left an older one."""
    if not run.steps or b.time > (step := run.steps[-1]).began:
        return None
    events = run.recorder.events[step.began : step.ended]
    for test in (event for event in reversed(events) if event.statement.guarded):
        statements = run.recorder.statements(test.call.code.co_filename).values()
        under = [s for s in statements if s.condition == test.statement.line]
        if any(is_threshold(name) for statement in under for name in statement.stores):
            if any(e.statement in under and e is not test for e in events):
                return None
            text = "The last step took no branch here that updates b, so b is left as it was."
            return at(test, "b", text)
    return None


def _after_loop(run: Run) -> dict[Statement, CodeType]:
    """The statements that store b after the main loop, run or not, each with its function."""
    top = run.loop[0]
    later = {e.statement.function: e.call.code for e in [*run.recorder.events[run.end :], top]}
    return {
        each: later[each.function]
        for each in run.recorder.statements(top.call.code.co_filename).values()
        if each.function in later and any(map(is_threshold, each.stores))
        if each.function != top.statement.function
        or (each.line > top.statement.line and top.statement.line not in each.loops)
    }


def _is_formula(value: Value) -> bool:
    statement = value.event.statement
    is_long = len(set(statement.reads)) >= FEWEST_INPUTS and not statement.comparisons
    return is_b(value) and statement.computes and is_long


def _check(step: Step, b: Value, formulas: list[Value]) -> Location | None:
    rows, before, after = moved_rows(step.before, step.after.alpha), step.before.E, step.after.E

    def close(x: float, y: float) -> bool:
        return abs(x - y) <= 2 * step.after.allowance_in_f

    def is_right(value: Value) -> bool:
        is_own = step.began < value.time <= step.ended
        return is_own and any(close(abs(value.content), abs(after[row])) for row in rows)

    if len(rows) != 2 or is_right(b):
        return None
    sources = b.event.sources
    if found := other_row(ancestry([b.event]), "threshold"):
        return found
    old = [value.content for value in sources if is_b(value)]
    if not old:  # it may be the change in b, unless another like it gives b itself
        afresh = (other for other in formulas if not any(map(is_b, other.event.sources)))
        return _off_margin(b, rows, after) if any(map(is_right, afresh)) else None
    named = [v for v in sources if is_error(v.name) and np.ndim(v.content) < 2]
    for E, row, sign in product(named or [v for v in sources if v.is_number], rows, (1, -1)):
        error = E.content[row] if np.ndim(E.content) else E.content
        # With sign −1 the solver's b is Platt's threshold, which is subtracted.
        if error is not None and close(
            b.content, old[0] - sign * (error + after[row] - before[row])
        ):
            held, origin = sign * (error - before[row]), copies(E)[-1]
            array = array_behind(origin) if E.is_number else origin
            is_refreshed = array and array.event.loops() and not array.event.statement.arrays
            is_computed = is_refreshed or (E.is_number and origin.event.statement.computes)
            if not (is_computed and (close(held, 0) or close(held, -old[0]))):
                if close(sign * (error - before[rows.sum() - row]), old[0]):
                    continue  # it is the other row's error
                return None  # the formula is right, for an error that is not
            how = "leaves out b" if close(held, 0) else "has b with the wrong sign"
            text = f"This {how}, for the update of b on line {b.event.statement.line}."
            return at((array or score_in(origin) or origin).event, "E", text)
    return _off_margin(b, rows, after)


def _off_margin(b: Value, rows: Iterable[int], after: Array) -> Location:
    i, j = rows
    text = (
        f"This gives {b.content:z.6g}. Row {i} is on its margin at b = {-after[i]:z.6g}, and "
        f"row {j} at b = {-after[j]:z.6g}."
    )
    return at(b.event, "threshold", text)
