"""Recognise alpha among a recording's arrays, whether it is kept signed, scaled or plain."""

from copy import copy
from dataclasses import replace
from itertools import chain

import numpy as np

from ...._support.arrays import Array
from ....problems import NuSVM, Problem
from ....tolerances import CANCELLATION
from .names import ALPHA_NAME, LABEL, WEIGHTS, is_error, last_word
from .recorder import Recorder, Value, same, value_at


class ScaledNu(NuSVM):
    """The ν problem as LIBSVM poses it: each alpha is n times as large, and so at most 1."""

    def __init__(self, problem: Problem) -> None:
        vars(self).update(vars(problem))

    @property
    def upper(self) -> Array:
        """Ones."""
        return np.ones(self.n)

    @property
    def totals(self) -> tuple[float, ...]:
        """∓νn/2."""
        return tuple(self.n * total for total in super().totals)


def find_alpha(
    problem: Problem, recorder: Recorder, returned: Array | None
) -> tuple[float, list[Value]]:
    """The solver's scale, 1 or n, and alpha after each change: in that scale, without signs."""
    if returned is None:
        history = _likeliest(recorder, None) or _first_to_move(problem, recorder)
    else:
        forms = [returned, *[returned * problem.n] * problem.has_rho]
        plain = [_likeliest(recorder, held) for held in forms]
        fitting = (_likeliest(recorder, held * problem.y) for held in forms)
        signed = (each for each in fitting if _is_signed(problem, recorder, each, returned))
        history = next(filter(_element_stores, chain(plain, signed)), plain[0])
    history = _last_run(recorder, history)
    if _is_signed(problem, recorder, history, returned):
        history = [replace(value, content=problem.y * value.content + 0.0) for value in history]
    return _scale(problem, history, returned), history


def label_names(y: Array, recorder: Recorder) -> set[str]:
    """The variables and attributes that were seen to hold the labels, and no other array."""
    calls = {event.call for event in recorder.events}
    held = [*recorder.values, *(value for call in calls for value in call.arguments)]
    arrays = [value for value in held if np.ndim(value.content)]
    others = {last_word(value.name) for value in arrays if not same(value.content, y)}
    return {last_word(value.name) for value in arrays} - others


def with_own_labels(problem: Problem, recorder: Recorder) -> Problem:
    """With the classes exchanged, if the solver's loops read −y as the labels, and never y."""
    arrays = {v for e in recorder.events for v in e.sources if isinstance(v.content, np.ndarray)}
    named = {value for value in arrays if LABEL.fullmatch(last_word(value.name))}
    if not (negated := {value for value in named if same(value.content, -problem.y)}):
        return problem
    looped = [event for event in recorder.events if event.loops()]
    read = {value for event in looped for value in event.sources if value in named}
    steady = {value.name for value in read} - {value.name for value in read - negated}
    # The first call's own arguments are not recorded.
    first = (event for event in looped if not event.call.caller)
    given = {name for e in first for name in e.statement.reads if name not in e.call.scope}
    reads_given = any(name.isidentifier() and LABEL.fullmatch(name) for name in given)
    if not steady or reads_given or any(same(value.content, problem.y) for value in read):
        return problem
    vars(exchanged := copy(problem)).update(y=-problem.y)
    return exchanged


def is_reordered(y: Array, recorder: Recorder, alpha: list[Value]) -> bool:
    """Before alpha first changed, the solver had the labels in another order."""
    time = alpha[1].time - 1 if alpha[1:] else len(recorder.events)
    held = (value_at(h, time).content for h in recorder.vectors.values() if h and h[0].time <= time)
    return any(same(np.sort(v), np.sort(y)) and abs(v @ y) < len(y) for v in held)


def agree(a: Array, b: Array) -> bool:
    """Two alphas are equal, but for the rounding of a change of scale."""
    return np.allclose(a, b, CANCELLATION, 0, equal_nan=True)


def _likeliest(recorder: Recorder, held: Array | None) -> list[Value]:
    """The array that ends as ``held``, or failing that one named like alpha. Copies change less."""

    def fits(history: list[Value]) -> bool:
        name = last_word(history[0].name)
        last, named = history[-1].content, ALPHA_NAME.search(name)
        if held is None:
            return bool(named)
        if not held.any() and (WEIGHTS.fullmatch(name) or is_error(name)):
            return False  # w is then 0 too, and may be as long as alpha; a cache may be 0 as well
        if named:
            return _resembles(held, last)
        return any(agree(value.content, held) for value in history[1:][-2:] or history)

    def changes(history: list[Value]) -> tuple[bool, int, bool, int]:
        stores = _element_stores(history)
        is_scratch = held is None and (not stores or bool(history[0].event.loops()))
        is_named = bool(ALPHA_NAME.search(last_word(history[0].name)))
        return not is_scratch, stores, is_named, len(history)

    histories = (history for history in recorder.vectors.values() if history and fits(history))
    return max(histories, key=changes, default=[])


def _resembles(returned: Array, last: Array) -> bool:
    """It may have been rounded, signed or cleared of dust on its way out."""
    kept = np.isclose(np.abs(returned), np.abs(last), 0.01, 0.01 * np.abs(last).max())
    return bool((kept | (returned == 0) | ~np.isfinite(returned)).all())


def _element_stores(history: list[Value]) -> int:
    return sum(bool(value.event.statement.indices) for value in history)


def _first_to_move(problem: Problem, recorder: Recorder) -> list[Value]:
    """The first array to leave zero as alpha does, or for ν to share it out between the classes."""

    def is_move(value: Value, first: Value, alpha: Array) -> bool:
        if problem.has_rho:
            return any(_is_shared_out(problem, alpha / n) for n in (1, problem.n))
        is_pair = np.count_nonzero(alpha) == 2 and not first.content.any()
        is_balanced = abs(problem.y @ alpha) <= CANCELLATION * np.abs(alpha).max()
        return is_pair and is_balanced and bool(value.event.statement.indices)

    moves = []
    for history in filter(_element_stores, recorder.vectors.values()):
        begun = [value for value in history if np.count_nonzero(value.content) > 1]
        early = begun[: problem.n if problem.has_rho else 1]
        signs = problem.y if _is_signed(problem, recorder, history, None) else 1
        moves += [(v.time, history) for v in early if is_move(v, history[0], signs * v.content)]
    return min(moves, key=lambda pair: pair[0])[1] if moves else []


def _is_shared_out(problem: Problem, alpha: Array) -> bool:
    """Each class's alphas sum to ν/2."""
    return np.allclose([problem.y[rows] @ alpha[rows] for rows in problem.groups], problem.totals)


def _scale(problem: Problem, history: list[Value], returned: Array | None) -> int:
    """n if it ended at n times what is returned, or with nothing returned began at a sum of νn."""
    n = problem.n
    if not problem.has_rho:
        return 1
    if returned is None or not returned.any():
        is_scaled = any(_is_shared_out(problem, abs(v.content) / n) for v in history[: n + 1])
    else:
        is_scaled = any(_resembles(returned * n, v.content) for v in history[-n - 1 :])
    return n if is_scaled else 1


def _is_signed(
    problem: Problem, recorder: Recorder, history: list[Value], returned: Array | None
) -> bool:
    """It holds each αᵢyᵢ. A wrong sign in a step looks the same, so the steps are no evidence."""
    y = problem.y
    if not (negative := [v.content for v in history if (v.content[y < 0] < 0).any()]):
        return False
    scale = _scale(problem, history, returned)
    if problem.has_rho and _is_shared_out(problem, y * negative[0] / scale):
        return True
    ends = (y * beta / scale for beta in negative[-2:])
    is_returned = returned is not None and any(agree(alpha, returned) for alpha in ends)
    looks_signed = is_returned or _has_signed_box(problem, recorder, scale)
    return looks_signed and not _is_multiplied(last_word(history[0].name), y, recorder)


def _is_multiplied(name: str, y: Array, recorder: Recorder) -> bool:
    """A loop multiplies that array, or what it stores there, by labels. So it has no signs."""
    labels = label_names(y, recorder)
    for statement in {event.statement for event in recorder.events if event.loops()}:
        factors = {*map(last_word, statement.factors)}
        is_by_label = factors & labels or any(map(LABEL.fullmatch, factors))
        if is_by_label and name in {*factors, *map(last_word, statement.arrays)}:
            return True
    return False


def _has_signed_box(problem: Problem, recorder: Recorder, scale: float) -> bool:
    """Some array holds the least value of each αᵢyᵢ."""
    least = np.minimum(0, scale * problem.y * problem.upper)
    return any(agree(history[0].content, least) for history in recorder.vectors.values() if history)


def _last_run(recorder: Recorder, history: list[Value]) -> list[Value]:
    """From the last time that a loop, such as one over the classes, made alpha afresh."""
    for value in reversed(recorder.values) if history else ():
        first, event = history[0], value.event
        if (
            last_word(value.name) == last_word(first.name)
            and same(value.content, first.content)
            and event.loops()
            and not event.statement.arrays
            and not any(same(source.content, first.content) for source in event.sources)
        ):
            return [replace(value, name=first.name), *(v for v in history if v.time > value.time)]
    return history
