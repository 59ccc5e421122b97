"""Check the weights that a solver keeps beside alpha: w = Σ αᵢyᵢxᵢ, or each αᵢyᵢ."""

import numpy as np

from ....kernels.vector import Linear
from ..location import Location
from .names import WEIGHTS, last_word
from .origins import ancestry, arrays_read
from .places import at
from .recorder import Event, Value, same, value_at
from .run import Run


def wrong_w(run: Run, made_by: int, read_by: int) -> Location | None:
    """A w that belongs to no alpha of the run, and was made and then read by these times."""
    problem = run.problem
    if not isinstance(problem.kernel, Linear):
        return None
    alphas = np.array([value.content for value in run.history if value.time <= read_by])
    right = (alphas * problem.y) @ problem.X
    allowed = 2 * run.last.allowance_in_f / np.abs(problem.X).max()
    for history in run.recorder.features.values():
        if not (history and WEIGHTS.fullmatch(name := last_word(history[0].name))):
            continue
        writers = {event.statement for value in history for event in value.event.stack()}
        for event in run.recorder.events[history[0].time : read_by]:
            if event.statement in writers or name not in map(last_word, event.statement.reads):
                continue
            w = value_at(history, event.time)
            if w.event.statement.indices and w.event.loops() == event.loops():
                continue  # it is being updated, a feature at a time
            is_wrong = (np.abs(right - w.content).max(axis=1) > allowed).all()
            if is_wrong and run.loop[0].time < w.time <= made_by and event.loops():
                text = f"This leaves {name} unequal to Σ alpha y x, and line {event.statement.line}"
                return at(_maker(run, w, value_at(history, w.time - 1)), "w", f"{text} reads it.")
    return None


def unkept_w(run: Run, error: Value) -> Location | None:
    """A w that this error is made of, and that no step before it has changed."""
    events = [error.event, *(value.event for value in ancestry([error.event]) if value.is_number)]
    read = {last_word(name) for event in events for name in event.statement.reads}
    made = [v for history in run.recorder.features.values() for v in history if v.time < error.time]
    ws = [v for v in made if last_word(v.name) in filter(WEIGHTS.fullmatch, read)]
    if not ws or (w := max(ws, key=lambda value: value.time)).time > run.loop[0].time:
        return None
    stores = (
        e.statement.stores | e.statement.arrays for e in run.recorder.events[w.time : run.end]
    )
    if last_word(w.name) in {last_word(name) for names in stores for name in names}:
        return None
    return at(w.event, "w", f"The errors are made of {last_word(w.name)}, which no step updates.")


def stale_product(run: Run, k: int, error: Value) -> Location | None:
    """An array of the αᵢyᵢ that this error is made of, and that step k left behind on some row."""
    before, after = (iterate.alpha * run.problem.y for iterate in run.iterates[k - 1 : k + 1])
    read = arrays_read([error.event])
    for history in filter(None, run.recorder.vectors.values()):
        held = value_at(history, error.time)
        is_new, is_old = held.content == after, held.content == before
        is_mixed = (is_new | is_old).all() and not (is_new.all() or is_old.all())
        if is_mixed and (name := last_word(held.name)) in read:
            text = f"{name} holds each alpha times y, and this leaves out row {is_new.argmin()}."
            return at(held.event, "E", text)
    return None


def _maker(run: Run, w: Value, old: Value) -> Event:
    """The formula for w or for its change. A helper that adds to any array only does as told."""
    event, last = w.event, run.recorder.events[w.time - 1]
    if event.call.caller and event.statement.arrays.keys() & {*event.call.code.co_varnames}:
        return event if w.name.startswith(f"{event.call.code.co_name}.") else event.call.caller
    made = [v for history in run.recorder.features.values() for v in history if v.time <= w.time]
    if event.statement.computes:
        read = (v for v in made if last_word(v.name) in event.statement.reads)
        changes = (v for v in read if np.allclose(v.content, w.content - old.content, atol=0))
        own = (
            v.event for v in changes if v.event.call is event.call and v.event.statement.computes
        )
        return max(own, key=lambda each: each.time, default=event)
    own = (v.event for v in made if v.time > event.time and same(v.content, w.content))
    returned = event if last.statement.plain else last
    return max([*own, returned], key=lambda each: each.time)
