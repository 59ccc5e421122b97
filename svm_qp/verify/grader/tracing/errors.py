"""Find the error cache that misled a solver, and the statement that spoiled it.

A cache may hold anything on the rows that it is not used for. So an array is blamed only if it
accounts for what the solver did: the wrong step that it took, or the violation that it missed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ...._support.arrays import Array, Mask
from ....tolerances import CANCELLATION
from ...steps.pair import Iterate, PairStep
from ..location import Location
from .names import ALPHA_NAME, ERRORS_NAME, FEATURES_NAME, GRADIENT, is_error, last_word
from .origins import (
    ancestry,
    array_behind,
    arrays_read,
    copies,
    is_b,
    score_in,
    scores_in,
    unfilled_gram,
    unsigned_Q,
)
from .places import at, dust_of, place, wrong_value
from .recorder import Event, Value, same, value_at
from .run import Run, Step
from .thresholds import wrong_threshold
from .weights import stale_product, unkept_w
from .working import Working


@dataclass(frozen=True)
class Cache:
    """An array read as E = ``scale`` · array + ``shift``, at one time for each of the iterates."""

    history: list[Value]
    scale: Array
    shift: Array
    times: list[int]

    @property
    def is_updated(self) -> bool:
        """Some statement makes it of its old values."""
        return any(value.event.statement.updates for value in self.history)

    def at(self, k: int) -> Array:
        """The errors that it holds for iterate k."""
        return self.held(self.times[k])

    def held(self, time: int) -> Array:
        """The errors that it holds at a time."""
        return self.scale * value_at(self.history, time).content + self.shift


def spoiled_cache(
    run: Run, k: int, i: int, j: int, accounts: Callable[[float], bool] | None, users: list[Event]
) -> Location | None:
    """The store that made Eᵢ − Eⱼ wrong at iterate k, if that wrong difference ``accounts``.

    That could be chance, so the array must look like a whole cache, or have reached the ``users``.
    With nothing to account for, it must do both, and have begun as E.
    """
    used, true, found = arrays_read(users), run.iterates[k].E[i] - run.iterates[k].E[j], []

    def misled(cache: Cache, is_unreadable: bool) -> bool:
        name = last_word(cache.history[0].name)
        is_kept, began_as_E = _is_kept(run, cache, k, [i, j]), _began_as_E(run, cache)
        if not accounts:
            return name in used and is_kept and began_as_E
        is_gradient = GRADIENT.fullmatch(name) and is_unreadable and cache.scale is run.problem.y
        is_read = name in used and (is_gradient or began_as_E or _gave_errors(run, cache, k))
        return (is_kept or is_read) and accounts(cache.at(k)[i] - cache.at(k)[j])

    for readings in _readings(run, k, used):
        wrong = _wrong_readings(run, readings, k, i, j)
        if not (cache := next((c for c in wrong if misled(c, len(wrong) == len(readings))), None)):
            continue
        last = next((m for m in range(k, 0, -1) if _dates_from(run, cache, m, k, i, j)), 0)
        if store := _store(run, cache, last, [i, j]):
            name, cached = last_word(store.name), cache.at(k)[i] - cache.at(k)[j]
            text = f"The cache {name} gave E[{i}] - E[{j}] = {cached:z.6g}, not {true:z.6g}."
            text += f" That dates from step {last}." * (last < k)
            found.append((store, last, text, _left_out(run, cache, last, [i, j])))
    if not found:
        return None
    return _behind(run, *min(found, key=lambda f: f[0].time))  # others may be derived from it


def _miss(run: Run, cache: Cache, k: int, i: int, j: int) -> float:
    """Its Eᵢ − Eⱼ at iterate k, less the true one."""
    error = cache.at(k) - run.iterates[k].E
    return float(np.nan_to_num(error[i] - error[j]))  # None marks a row as not cached


def _wrong_readings(run: Run, readings: list[Cache], k: int, i: int, j: int) -> list[Cache]:
    """Those of one array that give a wrong Eᵢ − Eⱼ. There are none if it is plainly right."""
    allowed = 2 * run.iterates[k].allowance_in_f
    right = [cache for cache in readings if abs(_miss(run, cache, k, i, j)) <= allowed]
    holds_E = any(cache is each for cache in right for each in readings[:2])
    is_minus_E = np.ptp(readings[3].at(k) - run.iterates[k].E) <= allowed
    holds_slopes = is_minus_E and not is_error(readings[3].history[0].name)  # of either sign
    if (holds_E or holds_slopes) and not _is_updated_gradient(run, readings):
        return []
    wrong = (cache for cache in readings if all(cache.scale is not each.scale for each in right))
    return [cache for cache in wrong if not _is_left_over(run, cache, k)]


def _dates_from(run: Run, cache: Cache, m: int, k: int, i: int, j: int) -> bool:
    """Step m changed iterate k's miss, or set a newly free row to 0, whatever it had held."""
    is_reset = run.iterates[m].free & ~run.iterates[m - 1].free & (cache.at(m) == 0)
    change = _miss(run, cache, m, i, j) - _miss(run, cache, m - 1, i, j)
    return bool(is_reset[[i, j]].any() or abs(change) > 2 * run.iterates[k].allowance_in_f)


def _update_began(run: Run, cache: Cache, k: int) -> int:
    """When step k's update of the cache began. Rows may have been rightly filled in before it."""
    step, earlier = run.steps[k - 1], cache.times[k - 1]
    held = cache.held(step.began)
    is_true = np.ptp(held - step.before.E) <= step.before.allowance_in_f
    is_updated = not same(held, cache.at(k))
    return max(earlier, step.began) if is_true and is_updated else earlier


def _left_out(run: Run, cache: Cache, k: int, rows: list[int]) -> list[int]:
    """Those of these rows that step k passed over, if it set the others' errors rightly."""
    if not k:
        return []
    written, after = cache.at(k) != cache.held(_update_began(run, cache, k)), run.iterates[k]
    if written.sum() < 2 or np.ptp((cache.at(k) - after.E)[written]) > 2 * after.allowance_in_f:
        return []
    return [row for row in rows if not written[row]]


def _behind(run: Run, store: Value, k: int, text: str, left_out: list[int]) -> Location:
    """What made the value that was stored in the cache, in step k."""
    statement, began = store.event.statement, run.steps[k - 1].began if k else 0
    history = run.recorder.vectors[store.name]
    in_step = [store, *(v for v in history if k and began < v.time <= run.steps[k - 1].ended)]
    if k and any(value.event.statement.constant for value in in_step):
        # E = 0 is right if a right b came from a free row.
        step, effect = run.steps[k - 1], "That row then passes for a free one, and E is set by it."
        cause = wrong_threshold(run, run.recorder.between(began, step.ended))
        if cause := cause or dust_of(step, set(range(run.problem.n)), f"{effect} {text}"):
            return cause
    if left_out:
        text += f" The update here leaves out row {left_out[0]}."
        return place(store.event.call.code, statement.condition, "E", text)
    stored = [value for value in reversed(run.recorder.values) if value.event is store.event]
    if k and (change := _wrong_change(run.steps[k - 1], store)):
        return at(change.event, "E", f"{text} This is not the change in an alpha.")
    is_element = store in history and len(statement.indices) == 1 and not statement.constant
    own = (v for v in stored if (v.is_number if is_element else same(v.content, store.content)))
    origin = next((v for v in reversed(copies(next(own, store))) if v.time > began), store)
    if same(origin.content, run.problem.y):  # the labels are not at fault
        origin = store
    if run.is_stale(store, k) and not (statement.constant or _foresees(store, run.steps[k - 1])):
        return at(origin.event, "E", f"{text} It was last set here, before alpha changed.")
    rows = store.content != value_at(history, store.time - 1).content
    if k and not (is_element or statement.computes):  # a comprehension may call for each row
        returned = [v for v in store.event.sources if v.name == "return" and v.is_number]
        if same(np.array([v.content for v in returned]), store.content):
            miss = store.content - run.iterates[k].E
            origin = copies(returned[np.abs(miss - np.median(miss)).argmax()])[-1]
    score = score_in(origin) if origin.is_number else scores_in(origin, run.problem.y)
    order = f"{text} This suits the alpha and b of its moment, so check the order of the updates."
    is_true = np.ptp(store.content - run.iterates[k].E) <= run.iterates[k].allowance_in_f
    if k and is_true and not is_element and _is_early(run, run.steps[k - 1], store):
        return at(store.event, "E", order)
    if k and is_element:
        is_returned = origin.event.call is not store.event.call
        if is_returned and not score and _was_true(run, origin, rows, run.problem.y):
            return at(store.event, "E", f"{text} This stores f, without taking y from it.")
        if _is_early(run, run.steps[k - 1], store) and _was_true(run, origin, rows):
            return at(store.event, "E", order)
    labels = run.problem.y[rows if origin.is_number else ...]
    if score and np.isclose(score.content - origin.content, labels).any():
        origin = score  # the label was rightly taken from an f that was wrong
    return at(origin.event, "E", f"{text} This line left it so.")


def _is_early(run: Run, step: Step, store: Value) -> bool:
    """The step stores an alpha or a b after it."""
    later = run.recorder.between(store.time, step.ended)
    return store.time < step.stores[-1].time or any(map(is_b, later))


def _was_true(run: Run, error: Value, rows: Mask, plus: Array | float = 0) -> bool:
    """It is E ``plus`` this, for the alpha and the b that the solver held when it was computed."""
    if not (error.is_number and error.event.statement.computes):
        return False
    then = run.first.moved_to(value_at(run.history, error.time).content)
    bs = [sign * v.content for v in ancestry([error.event]) if is_b(v) for sign in (1, -1)]
    misses = np.add.outer((then.E + plus)[rows], bs) - error.content
    return bool((np.abs(misses) <= then.allowance_in_f).any())


def _foresees(store: Value, step: Step) -> bool:
    """It is made of the step's new alphas, though they are stored after it."""
    new = step.after.alpha[step.after.alpha != step.before.alpha]
    made = (v for v in ancestry([store.event]) if v.is_number and v.time > step.began)
    return any(value.content in new for value in made)


def _wrong_change(step: Step, update: Value) -> Value | None:
    """A number in the update that is made of an old alpha and its new one, and is not the step."""
    old, new, tol = step.before.alpha, step.after.alpha, step.before.tol
    for value in (copies(v)[-1] for v in update.event.sources if v.is_number):
        if value.time <= step.began:  # the update was an earlier step's
            continue
        read = {v.content for v in value.event.sources if isinstance(v.content, float)}
        for row in np.flatnonzero(old != new) if value.event.statement.computes else ():
            is_made_of = {old[row], new[row]} <= read <= {old[row], new[row], 1, -1}
            if (
                is_made_of
                and not np.isclose(abs(value.content), [new, abs(new - old)], tol, 0).any()
            ):
                return value
    return None


def wrong_number(run: Run, k: int, numbers: Working) -> Location | None:
    """A wrong value under a book's name, at iterate k. An E may be wrong for being out of date."""
    if not (named := numbers.wrong_by_name()):
        return None
    if named[0] == "eta" and (Q := unsigned_Q(run.problem, named[1])):
        text = f"Line {named[1].event.statement.line} takes Q for y1 y2 K12, but this is K alone."
        return at(Q.event, "Q", text)
    if named[0] == "eta" and (K := unfilled_gram(run.problem, named[1])):
        text = f"Line {named[1].event.statement.line} reads an entry of this that is not filled in."
        return at(K.event, "K", text)
    if named[0] != "E" or not k:
        return wrong_value(*named)
    if stale := next((error for error in numbers.errors_used if run.is_stale(error, k)), None):
        return at(stale.event, "E", "This E is used again after a step has changed alpha.")
    is_drowned = CANCELLATION * abs(named[1].content) > run.iterates[k].allowance_in_f  # by b
    if is_drowned and (found := wrong_threshold(run, run.recorder.between(0, named[1].time))):
        return found
    return unkept_w(run, named[1]) or stale_product(run, k, named[1]) or _looked_up(run, named[1])


def _looked_up(run: Run, error: Value) -> Location:
    array = array_behind(error)
    if not array or array.time <= run.loop[0].time:
        return wrong_value("E", error)
    text = f"This gives the wrong E that line {error.event.statement.line} reads"
    return at(array.event, "E", f"{text}: {error.content:z.6g}.")


def reads_other_errors(run: Run, k: int, right: PairStep, user: Event) -> bool:
    """An event reads an array that the loop keeps up, and that is wrong however it is read.

    The event's own formula may then be right.
    """
    used, before = arrays_read([user]), run.iterates[k]
    for readings in _readings(run, k, used):
        first, *changes = readings[0].history
        if last_word(first.name) in used and changes and first.time <= run.loop[0].time:
            errors = [c.at(k) - before.E for c in readings if not _may_be_zeros(c, before)]
            if all(abs(e[right.i] - e[right.j]) > 2 * before.allowance_in_f for e in errors):
                return True
    return False


def _is_left_over(run: Run, cache: Cache, k: int) -> bool:
    """It dates from before step k, and was not read again until it had been worked out anew."""
    held = value_at(cache.history, cache.times[k])
    if not run.is_stale(held, k):
        return False
    until = next((value.time for value in cache.history if value.time > held.time), None)
    events = run.recorder.events[run.steps[k - 1].ended : until]
    return not any(last_word(held.name) in map(last_word, e.statement.reads) for e in events)


def _began_as_E(run: Run, cache: Cache) -> bool:
    """Its first values were E's, or it is named as errors and is read as it stands."""
    if _may_be_zeros(cache, run.first):
        return False
    named = ERRORS_NAME.fullmatch(last_word(cache.history[0].name)) and (cache.scale == 1).all()
    return bool(named or np.ptp(cache.at(0) - run.first.E) <= run.first.allowance_in_f)


def _may_be_zeros(cache: Cache, iterate: Iterate) -> bool:
    """It is read as f where f is 0, so any array of zeros would fit."""
    f = iterate.E + iterate.problem.y
    return bool(cache.shift.any() and np.ptp(f) <= iterate.allowance_in_f)


def _is_updated_gradient(run: Run, readings: list[Cache]) -> bool:
    """It holds ±y E, so as ±E it could be right only by chance."""
    return readings[0].is_updated and any(np.ptp(c.scale) and _began_as_E(run, c) for c in readings)


def _gave_errors(run: Run, cache: Cache, k: int) -> bool:
    """It is an f that is kept up, of which the solver made an array of errors for iterate k."""
    if not (cache.shift.any() and cache.is_updated):
        return False
    errors = (
        v for name, history in run.recorder.vectors.items() if is_error(name) for v in history
    )
    return any(same(v.content, cache.at(k)) for v in errors)


def _readings(run: Run, k: int, used: dict[str, int]) -> Iterator[list[Cache]]:
    """Each array as ±E, ±y E, f or y f: just after a step, and when the next one used it."""
    y, nothing = run.problem.y, np.zeros(run.problem.n)
    after = [run.loop[0].time, *(step.ended for step in run.steps)]
    before = [*(step.stores[0].event.time for step in run.steps), run.end]
    forms = [(1 + nothing, nothing), (-1 + nothing, nothing), (y, nothing), (-y, nothing)]
    # A form is known by the identity of its scale, so y f gets a copy of y.
    forms += [(1 + nothing, -y), *[(y.copy(), -y)] * run.problem.has_rho]
    statements = {event.statement for event in run.recorder.events}
    read = {last_word(name) for statement in statements for name in statement.reads}
    read.discard(last_word(run.history[0].name))
    for history in run.recorder.vectors.values():
        name = last_word(history[0].name) if history else "alpha"
        is_data = history and any(
            same(history[-1].content, v) for v in (y, run.history[-1].content)
        )
        if (
            name in read
            and not FEATURES_NAME.fullmatch(name)
            and (ERRORS_NAME.fullmatch(name) or not (ALPHA_NAME.search(name) or is_data))
        ):
            use = [*before[:k], max(used.get(name, before[k]), after[k]), *before[k + 1 :]]
            yield [Cache(history, *form, times) for form in forms for times in (after, use)]


def _is_kept(run: Run, cache: Cache, k: int, rows: list[int]) -> bool:
    """It began as E on every row, and has been kept up for rows such as these."""
    iterates = run.iterates
    start = iterates[: 1 + _may_be_zeros(cache, run.first)]
    if not k or any(np.ptp(cache.at(m) - s.E) > s.allowance_in_f for m, s in enumerate(start)):
        return False
    is_unsigned = np.ptp(cache.scale) and all((value.content >= 0).all() for value in cache.history)
    if is_unsigned and not cache.is_updated:
        return False  # the size of each row's violation also begins as −y E
    written = [cache.at(m + 1) != cache.at(m) for m in range(k)]
    moved = [step.after.alpha != step.before.alpha for step in run.steps[:k]]
    whole = any((written[m] & ~moved[m] & ~iterates[m].free).any() for m in range(k))
    return bool(np.any(written) and (whole or (iterates[k].free | moved[-1])[rows].all()))


def _first_error(run: Run, cache: Cache, rows: list[int]) -> Value:
    """What set the wrong one of these rows before any step. Later stores may be for other rows."""
    row = max(rows, key=np.abs(cache.at(0) - run.first.E).item)
    held = value_at(cache.history, cache.times[0])
    for earlier in reversed(cache.history[: cache.history.index(held)]):
        if not (held.event.statement.indices and same(earlier.content[row], held.content[row])):
            break
        held = earlier
    return held


def _store(run: Run, cache: Cache, k: int, rows: list[int]) -> Value | None:
    """The statement whose change to the cache, in step k, is no part of the right update."""
    if k == 0:
        return _first_error(run, cache, rows)
    problem, before, after = run.problem, run.iterates[k - 1], run.iterates[k]
    added = cache.at(k) - cache.at(k - 1) - (after.E - before.E)
    row = max(rows, key=lambda row: abs(added[row] - np.median(added)))

    since = _update_began(run, cache, k)
    changes: dict[object, tuple[Value, Array]] = {}
    for old, new in zip(cache.history, cache.history[1:], strict=False):
        if since < new.time <= cache.times[k]:
            total = changes.get(new.event.statement, (new, 0.0))[1]
            changes[new.event.statement] = (
                new,
                total + np.nan_to_num(cache.scale * (new.content - old.content)),
            )
    beta = problem.y * (after.alpha - before.alpha)
    terms = (problem.kernel(problem.X) * beta)[:, np.flatnonzero(beta)[:2]]
    updates = [terms @ used for used in product((0, 1), repeat=terms.shape[1])]

    covered = np.any([change != 0 for _, change in changes.values()], axis=0)

    def is_right(change: Array) -> bool:
        """It adds whole terms of the update, or b's shift to every row that the others reach."""
        allowed = 2 * after.allowance_in_f
        reached = covered if np.ptp(change[change != 0]) <= allowed else change != 0
        miss = min(np.ptp((change - update)[reached]) for update in updates)
        return bool(reached.sum() > 1 and miss <= allowed)

    def is_afresh(change: Array) -> bool:
        """It sets the pair's errors rightly, which also mends what earlier steps left wrong."""
        pair, allowed = beta != 0, 2 * after.allowance_in_f
        is_true = np.ptp((cache.at(k) - after.E)[pair]) <= allowed
        return bool(is_true and same(change != 0, pair) and np.ptp(change[pair]) > allowed)

    def doubt(store: tuple[Value, Array]) -> tuple[bool, bool]:
        """A formula that is wrong for several rows comes before a store to one."""
        is_formula = store[0].event.statement.computes and np.count_nonzero(store[1]) > 1
        return not is_formula, not store[1][row]

    made = [(value, change) for value, change in changes.values() if change.any()]
    # E = 0 suits a free row, so it is the formula beside it that has the wrong b.
    at_bound = [row for row in rows if not after.free[row]]
    formulas = [p for p in made if not p[0].event.statement.constant or p[1][at_bound].any()]
    made = formulas or made
    made = [pair for pair in made if not is_afresh(pair[1])] or made
    wrong = sorted((pair for pair in made if not is_right(pair[1])), key=doubt)
    if made:
        store = (wrong or made[::-1])[0][0]
        event = store.event
        stepping = {e.call for e in run.steps[k - 1].stores[-1].event.stack()}
        is_for_one_row = event.statement.indices and not event.statement.loops
        if is_for_one_row and event.call not in stepping and event.call.caller and not covered[row]:
            return replace(store, event=event.call.caller)  # the caller chose the rows
        return store
    name = last_word(cache.history[0].name)  # it may have been given the values that it had
    stores = run.recorder.between(cache.times[k - 1], cache.times[k])
    stores = [v for v in stores if "[" in v.name or not v.is_number]  # one row's E is another name
    idle = next((v for v in stores[::-1] if last_word(v.name.partition("[")[0]) == name), None)
    if idle:
        return replace(value_at(cache.history, idle.time), event=idle.event, time=idle.time)
    return value_at(cache.history, cache.times[k]) if is_error(name) else None
