"""What the searches for a wrong value and for a wrong ending share."""

import linecache
from typing import Any

import numpy as np

from ...._support.arrays import Array
from ...steps.pair import Iterate, PairStep
from ...steps.rules import Quantity, dust_rows
from ..location import Location
from .names import ERROR, ONE_ROW
from .origins import copies
from .recorder import Event, Value, same
from .run import Run, Step
from .working import Working


def at(event: Event, quantity: str, message: str) -> Location:
    """The line of an event."""
    return place(event.call.code, event.statement.line, quantity, message)


def wrong_value(quantity: str, value: Value) -> Location:
    """The line that stored a wrong number."""
    return at(value.event, quantity, f"{quantity} is wrong here: {value.content:z.6g}.")


def source_of_b(code: Any, line: int, b: float | None) -> Location:
    """The line that gave b its value."""
    return place(code, line, "b", f"b gets its value here: {b:z.6g}.")


def view_of_alpha(old: Value, quantity: str) -> Location:
    """The line that kept an old alpha without copying it."""
    text = f"{old.name} is a view of an alpha, and changes with it. Copy it."
    return at(old.event, quantity, text)


def other_row(values: list[Value], quantity: str) -> Location | None:
    """Of two variables that are named for the two rows and read from one, the misread one."""
    seen: dict[object, Value] = {}
    for value in values:
        event, statement = value.event, value.event.statement
        if len(event.subscripts) != 1 or statement.computes or statement.comparisons:
            continue
        if value.name not in statement.stores:  # an argument: K11 is the kernel of a row and itself
            continue
        ((index, row),) = event.subscripts.items()
        elements = (name for name in statement.reads if "[" in name)
        twin = seen.setdefault((value.name.translate(ONE_ROW), row, *elements), value)
        if twin.name != value.name and same(twin.content, value.content):
            own, wrong = sorted((twin, value), key=lambda v: v.name, reverse=index[-1] in "j2")
            return at(wrong.event, quantity, f"{wrong.name} is read from the row of {own.name}.")
    return None


def place(code: Any, line: int, quantity: str, message: str) -> Location:
    """A line of a function."""
    lines = linecache.getlines(code.co_filename)
    return Location.within(lines, code.co_filename, line, code.co_name, str(quantity), message)


def working(
    run: Run, before: Iterate, right: PairStep, began: int, user: Event, alpha: Array
) -> Working:
    """The numbers that were stored from a time until an event had run.

    With them come its arguments, and any errors from before that time that were read in it.
    """
    ended = user.after.time if user.after else user.time + 1
    caller = user.call.caller
    given = [v for v in caller.sources if v.event.call is caller.call] if caller else []
    read = (v for event in run.recorder.events[began:ended] for v in event.sources)
    errors = [v for v in read if ERROR.fullmatch(v.name) and v.event.call is user.call]
    earlier = [value for value in dict.fromkeys(given + errors) if value.time <= began]
    return Working(before, right, earlier + run.recorder.between(began, ended), user, alpha)


def dust_store(run: Run, rows: set[int], effect: str) -> Location | None:
    """The store that left one of these rows a rounding error off its bound, for good."""
    for step in reversed(run.steps):
        after, last, dusty = step.after.alpha, run.last.alpha, rows & _dust_rows(step)
        kept = {r for r in dusty if np.isclose(last[r], after[r], run.first.tol, dust_size(run, r))}
        if found := dust_of(step, kept, effect):
            return found
    return None


def dust_of(step: Step, rows: set[int], effect: str) -> Location | None:
    """The store with which this step left one of these rows a rounding error off its bound."""
    for row in rows & _dust_rows(step):
        dust = step.after.alpha[row]
        store = next(s for s in step.stores if s.content[row] == dust)
        value = Value("alpha", dust, store.event, store.time)
        text = f"This leaves alpha[{row}] at {float(dust)!r}, off its bound. {effect}"
        return at(copies(value)[-1].event, Quantity.BOUND, text)
    return None


def _dust_rows(step: Step) -> set[int]:
    return set(dust_rows(step.before, step.after.alpha).tolist())


def dust_size(run: Run, row: int) -> float:
    """A change in this alpha that is too small to count."""
    return run.last.allowance_in_alpha(np.array([row]))
