"""From a wrong value back to the statement that first went wrong."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from ...._support.arrays import Array
from ....problems import Problem
from ....tolerances import CHECK_TOL
from .names import GRAM, is_error, is_threshold, last_word
from .recorder import Event, Value, same


def copies(value: Value, named: Callable[[str], object] = bool) -> list[Value]:
    """The value, what it was copied from, and so on back to where it was computed.

    It goes only through variables that are ``named`` so.
    """
    chain = [value]
    while not (statement := chain[-1].event.statement).computes or statement.passed:
        fresh = [v for v in chain[-1].event.sources if v not in chain and v.time <= value.time]
        fresh = [v for v in fresh if not statement.computes or v.name in statement.passed]
        indices = chain[-1].event.subscripts  # a row's number may equal its value by chance
        fresh = [v for v in fresh if named(last_word(v.name)) and v.name not in indices]
        if not (earlier := [v for v in fresh if same(v.content, value.content)]):
            break
        chain.append(max(earlier, key=lambda v: v.time))
    return chain


def chooser(value: Value) -> Event:
    """The event that made it. A helper that rightly clips one number to two only does as told."""
    call = value.event.call
    given = sorted(argument.content for argument in call.arguments if argument.is_number)
    is_right = is_from_clip(value) and same(value.content, given[1])
    return call.caller if call.caller and is_right else value.event


def is_from_clip(value: Value) -> bool:
    """It was chosen, not computed, in a helper that takes three numbers."""
    given = sum(argument.is_number for argument in value.event.call.arguments)
    return given == 3 and not value.event.statement.computes


def ancestry(events: list[Event]) -> list[Value]:
    """What these events compute with, directly or by way of other numbers."""
    found, waiting, seen = [], list(events), set(events)
    while waiting:
        for value in waiting.pop().sources:
            found.append(value)
            if _is_quantity(value) and value.event not in seen:
                seen.add(value.event)
                waiting.append(value.event)
    return found


def _is_quantity(value: Value) -> bool:
    """It is a number, and no index. The first errors are integers if the labels are."""
    return isinstance(value.content, float) or (value.is_number and is_error(value.name))


def tested_error(test: Event) -> Value | None:
    """Where the error that a KKT test reads was made. Its alpha was made of earlier errors."""
    errors = [v for v in ancestry([test]) if v.is_number and is_error(v.name)]
    return copies(max(errors, key=lambda value: value.time))[-1] if errors else None


def first_nan(event: Event) -> Value | None:
    """The first NaN behind an event, if a formula made it of finite numbers."""

    def earliest(values: list[Value]) -> Value | None:
        nans = (v for v in values if v.content is not None and np.isnan(v.content).any())
        return min(nans, key=lambda value: value.time, default=None)

    if not (nan := earliest(ancestry([event]))):
        return None
    while (earlier := earliest(nan.event.sources)) and earlier.event is not nan.event:
        nan = earlier
    numbers = [v.content for v in nan.event.sources if v.content is not None]
    is_made = nan.is_number and nan.event.statement.computes and numbers
    return nan if is_made and all(np.isfinite(number).all() for number in numbers) else None


def arrays_read(users: list[Event]) -> dict[str, int]:
    """The arrays that these events compute with, and when each was last read for them."""
    behind = ancestry(users)
    readers = users + [v.event for v in behind if _is_quantity(v) or _is_derived(v)]
    return {
        last_word(name): event.time
        for event in sorted(readers, key=lambda event: event.time)
        for name in (
            *(value.name for value in event.sources if np.ndim(value.content) == 1),
            *(name.partition("[")[0] for name in event.statement.reads if "[" in name),
        )
    }


def _is_derived(value: Value) -> bool:
    """It is an array that a loop makes afresh of others, such as y G."""
    statement = value.event.statement
    is_afresh = statement.computes and not (statement.updates or statement.arrays)
    return np.ndim(value.content) == 1 and is_afresh and bool(value.event.loops())


def array_behind(error: Value) -> Value | None:
    """The array of errors that this one was only read from, where it was made as a whole."""
    for value in () if error.event.statement.computes else error.event.sources:
        if is_error(value.name) and np.ndim(value.content) == 1 and error.content in value.content:
            return None if (made := copies(value)[-1]).event.statement.arrays else made
    return None


def wrong_gram(problem: Problem, values: list[Value], tol: float) -> Value | None:
    """A matrix that is named as the Gram matrix, is filled in, and gives other curvatures."""

    def curvatures(K: Array) -> Array:
        return np.add.outer(K.diagonal(), K.diagonal()) - 2 * K

    named = {value.name: value for value in values if _is_gram(value)}
    K = problem.kernel(problem.X)
    for value in named.values():
        own, allowed = np.asarray(value.content, dtype=float), tol * np.abs(K).max()
        if np.allclose(np.sort(own, None), np.sort(K, None), 0, allowed):
            continue  # its rows are in another order
        wrong = np.abs(np.abs(own) - np.abs(K)) > allowed
        if len(set(own[wrong])) > 1 and np.abs(curvatures(own) - curvatures(K)).max() > allowed:
            made = copies(value)[-1]
            # What is no entry of K at all does not come of asking for the wrong rows.
            entries = (
                v for v in values if v.is_number and v.event.statement is made.event.statement
            )
            strange = (v for v in entries if np.abs(np.abs(K) - abs(v.content)).min() > allowed)
            return copies(next(strange, made))[-1]
    return None


def unfilled_gram(problem: Problem, eta: Value) -> Value | None:
    """The matrix named as the Gram matrix, if an eta read an entry of it that is still 0."""
    true, names = problem.kernel(problem.X), eta.event.statement.reads
    reads = [name for name in names if GRAM.fullmatch(last_word(name.partition("[")[0]))]
    entries = [
        (i.content, j.content)
        for (a, i), (b, j) in product(eta.event.subscripts.items(), repeat=2)
        if any(name.endswith((f"[({a}, {b})]", f"[{a}][{b}]")) for name in reads)
    ]
    entries = [entry for entry in entries if abs(true[entry]) > CHECK_TOL * true.max()]
    for K in (copies(value)[-1] for value in eta.event.sources if _is_gram(value)):
        is_made = K.name in ("return", *K.event.statement.stores, *K.event.statement.arrays)
        if is_made and any(K.content[entry] == 0 for entry in entries):
            return K
    return None


def _is_gram(value: Value) -> bool:
    return np.ndim(value.content) == 2 and bool(GRAM.fullmatch(last_word(value.name)))


def unsigned_Q(problem: Problem, eta: Value) -> Value | None:
    """The matrix named Q that lacks its labels, if an eta adds 2 Qᵢⱼ as LIBSVM's does."""
    rows = [index.content for index in eta.event.subscripts.values()]
    for Q in (v for v in eta.event.sources if last_word(v.name) == "Q" and np.ndim(v.content) == 2):
        K = problem.kernel(problem.X)
        adds = len(rows) == 2 and math.isclose(eta.content, K[np.ix_(rows, rows)].sum())
        if adds and problem.y[rows].prod() < 0 and np.allclose(Q.content, K):
            return copies(Q)[-1]
    return None


def wrong_C(problem: Problem, events: list[Event]) -> Value | None:
    """A number that the solver's loops read as C, and is not the one that was given."""
    if problem.parameter_name != "C":
        return None
    for event in events:
        for value in event.sources:
            is_C = last_word(value.name) == "C" and value.is_number
            if is_C and abs(value.content / problem.parameter - 1) > CHECK_TOL and event.loops():
                return value
    return None


def is_b(value: Value) -> bool:
    """It is a number that is named as b."""
    return value.is_number and is_threshold(value.name)


def without_b(score: Value) -> Value:
    """The sum in an f, if b is added to it by a statement of its own."""
    match sorted(score.event.sources, key=is_b):
        case [total, b] if is_b(b) and isinstance(total.content, float) and not is_b(total):
            if math.isclose(abs(score.content - total.content), abs(b.content), abs_tol=CHECK_TOL):
                return copies(total)[-1]
    return score


def score_in(error: Value) -> Value | None:
    """Where the f was computed from which an error takes a label."""
    scores = [
        value
        for value in error.event.sources
        if (isinstance(value.content, float) or (value.is_number and value.name == "return"))
        and math.isclose(abs(value.content - error.content), 1)
        and (value.name == "return" or not value.event.statement.plain)
        and (value.name == "return" or value.event.call is error.event.call)
    ]
    numbers = {value for value in error.event.sources if isinstance(value.content, float)}
    is_short = error.event.statement.computes and len(numbers) <= 3  # f, b and y
    return copies(scores[-1])[-1] if scores and is_short else None


def scores_in(errors: Value, y: Array) -> Value | None:
    """Where the array of f was worked out afresh, from which these errors take the labels."""
    arrays = (copies(v)[-1] for v in errors.event.sources if np.ndim(v.content) == 1)
    afresh = (v for v in arrays if _is_derived(v) and v.event.loops() == errors.event.loops())
    return next((v for v in afresh if np.allclose(v.content - y, errors.content)), None)
