"""What every step must keep: the box, the equality, the ascent, the clipped optimum, the bounds."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ..._support.arrays import Array, Indices
from ...tolerances import CANCELLATION
from .pair import Iterate, PairStep


class Quantity(StrEnum):
    """What is wrong with a step.

    Attributes:
        START: the first alpha is infeasible.
        BOX: an alpha left its box.
        EQUALITY: Σ αᵢyᵢ changed.
        OBJECTIVE: the dual objective fell.
        PAIR: the pair was not taken to its clipped optimum.
        E: a cached error is not f − y.
        BOUND: an alpha was left a rounding error off its bound.
    """

    START = "start"
    BOX = "box"
    EQUALITY = "equality"
    OBJECTIVE = "objective"
    PAIR = "pair"
    E = "E"
    BOUND = "bound"


@dataclass(frozen=True)
class Breach:
    """A rule that was broken, and the evidence in words."""

    quantity: Quantity
    message: str


def moved_rows(before: Iterate, alpha: Array) -> Indices:
    """The rows that a step changed. If there are over two, those changed by rounding are left."""
    change = np.nan_to_num(np.abs(alpha - before.alpha), nan=np.inf)
    rows = np.flatnonzero(change)
    clear = rows[change[rows] > before.allowance_in_alpha(rows)]
    return clear if len(rows) > 2 and len(clear) >= 2 else rows


def right_step(before: Iterate, alpha: Array, second: int | None = None) -> PairStep | None:
    """The right step on the pair that moved, if it was a pair that can. ``second`` is its j."""
    rows = moved_rows(before, alpha)
    if len(rows) != 2 or not before.can_pair(*rows):
        return None
    i, j = rows.tolist()
    return before.step(j, i) if second == i else before.step(i, j)


def wrong_start(start: Iterate) -> Breach | None:
    """A run starts from a feasible alpha."""
    problem, alpha = start.problem, start.alpha
    allowed = start.allowance_in_alpha(problem.rows)
    text = _outside_box(start, alpha, allowed)
    allowed += start.tol * np.abs(alpha).max()
    for group, total in zip(problem.groups, problem.totals, strict=True):
        if not text and abs((found := (problem.y * alpha)[group].sum()) - total) > allowed:
            text = f"{_sum_name(start)} is {found:.6g}, and must be {total:.6g}"
    return Breach(Quantity.START, f"The start is infeasible: {text}.") if text else None


def wrong_move(before: Iterate, after: Iterate) -> Breach | None:
    """A step stays feasible and rises. A step on a pair ends at that pair's maximum."""
    problem, change = before.problem, after.alpha - before.alpha
    rows, beta = moved_rows(before, after.alpha), problem.y * change
    allowed = before.allowance_in_alpha(rows) + before.tol * np.abs(change).max()
    if text := _outside_box(before, after.alpha, allowed):
        return Breach(Quantity.BOX, f"{text}.")
    for group in problem.groups:
        if abs(drift := beta[group].sum()) > allowed:
            who = f"Only alpha[{rows[0]}] moved, so " if len(rows) == 1 else ""
            if len(rows) == 2 and not before.can_pair(*rows):
                who = f"Rows {rows[0]} and {rows[1]} are of different classes, so "
            return Breach(Quantity.EQUALITY, f"{who}{_sum_name(before)} changed by {drift:.6g}.")

    mean_E = (before.E + after.E) / 2  # the dual is quadratic, so this gives the exact gain
    gain = -sum(beta[group] @ (mean_E[group] - mean_E[group].mean()) for group in problem.groups)
    if gain < -before.allowance_in_f * np.abs(change).sum() - allowed * np.ptp(mean_E):
        return Breach(Quantity.OBJECTIVE, f"The dual objective fell by {-gain:.6g}.")
    if (step := right_step(before, after.alpha)) and not before.takes(step, after.alpha):
        text = f"Rows {step.i} and {step.j} were not taken to their clipped optimum."
        return Breach(Quantity.PAIR, text)
    return None


def dust_rows(before: Iterate, alpha: Array) -> Indices:
    """The rows that a step took to within rounding of a bound, but not onto it."""
    rows, upper = np.flatnonzero(alpha != before.alpha), before.problem.upper
    sizes = np.r_[before.alpha[rows], alpha[rows], upper[rows]]
    rounding = CANCELLATION * sizes[np.isfinite(sizes)].max(initial=0)
    distance = np.minimum(np.abs(alpha), np.abs(upper - alpha))[rows]
    negligible = np.minimum(rounding, before.tol * np.abs(alpha - before.alpha)[rows])
    return rows[(distance > 0) & (distance <= negligible)]


def left_dust(before: Iterate, alpha: Array) -> Breach | None:
    """An alpha that reaches its bound is exactly there, or it will pass for a free one."""
    if not (rows := dust_rows(before, alpha)).size:
        return None
    row, upper = rows[0], before.problem.upper[rows[0]]
    bound = upper if 2 * alpha[row] > upper else 0.0
    text = f"alpha[{row}] was left {abs(alpha[row] - bound):.2g} off its bound, {bound:.6g}."
    return Breach(Quantity.BOUND, text)


def _outside_box(iterate: Iterate, alpha: Array, allowed: float) -> str | None:
    upper = iterate.problem.upper
    outside = ~np.isfinite(alpha) | (alpha < -allowed) | (alpha > upper + allowed)
    if not outside.any():
        return None
    row = outside.argmax()
    return f"alpha[{row}] is {alpha[row]:.6g}, outside its box [0, {upper[row]:.6g}]"


def _sum_name(iterate: Iterate) -> str:
    return "Σ alpha y over a class" if iterate.problem.has_rho else "Σ alpha y"
