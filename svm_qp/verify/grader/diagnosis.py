"""From one answer to its most basic fault. The judge decides whether there is one."""

import numpy as np

from ..._support.arrays import Array
from ...problems import Problem
from ...solution.answer import as_answer, check
from ...solution.report import KKTReport
from .faults import LEEWAY, Fault, Symptom


def diagnose(problem: Problem, alpha: Array, b: float, tol: float) -> Symptom | None:
    """What is wrong with an answer from a solver that claims ``tol``, or None if it is right."""
    if not np.isfinite(alpha).all():
        row = np.argmin(np.isfinite(alpha))
        return Symptom(Fault.NAN, f"alpha[{row}] is {alpha[row]}.")
    limit = LEEWAY * tol
    if np.isfinite(b) and check(problem, alpha, b, limit).ok:
        return None
    with np.errstate(all="ignore"):  # an answer can be wild enough to overflow
        report = check(problem, alpha, tol=limit)
        if not _is_feasible(report):
            return _convention(problem, alpha, limit) or _infeasible(report)
        return _suboptimal(report, b)


def _in_box(report: KKTReport) -> bool:
    return all(c.ok for c in report.conditions if c.name in ("alpha sign", "mu sign"))


def _is_feasible(report: KKTReport) -> bool:
    equalities = (c for c in report.conditions if c.name.startswith("stationarity"))
    return _in_box(report) and all(condition.ok for condition in equalities)


def _convention(problem: Problem, alpha: Array, limit: float) -> Symptom | None:
    """The alphas are feasible once their signs are dropped, or for ν once they are rescaled."""
    for sign in (1, -1) if alpha.min() < 0 else ():
        if _is_feasible(report := check(problem, sign * problem.y * alpha, tol=limit)):
            verdict = "optimal" if report.ok else "feasible"
            text = f"The alphas of class {-sign:+d} are negative, and their sizes are {verdict}."
            return Symptom(Fault.SIGNED_ALPHA, text, optimal=report.ok)
    if problem.has_rho and 0 < (total := alpha.sum()) < np.inf:
        scaled = alpha * (problem.parameter / total)
        if np.isfinite(scaled).all() and check(problem, scaled, tol=limit).ok:
            text = f"The alphas sum to {total:.6g}. Scaled to sum to nu, they are optimal."
            return Symptom(Fault.SCALE, text, optimal=True)
    return None


def _infeasible(report: KKTReport) -> Symptom:
    problem, alpha = report.problem, report.alpha
    balanced = report["stationarity in b"].ok
    excess = np.maximum(-alpha, alpha - problem.upper)
    if not _in_box(report) and excess[row := excess.argmax()] > 0:
        bound = "1/n" if problem.has_rho else "C"
        side = "below 0" if alpha[row] < 0 else f"above {bound} = {problem.upper[row]:.6g}"
        # Clipping is not the cure if the equality is lost too: no pair step changes Σ alpha y.
        lost = abs(problem.y @ alpha) > report.limit * np.abs(alpha).max()
        text = f"alpha[{row}] is {alpha[row]:.6g}, which is {side}."
        return Symptom(Fault.BOX, text, hint="unbalanced" if lost else None)
    if balanced and problem.has_rho:
        text = f"Σ alpha is {alpha.sum():.6g}, and must be nu = {problem.parameter:.6g}."
        return Symptom(Fault.EQUALITY, text)
    return Symptom(Fault.EQUALITY, f"Σ alpha y is {problem.y @ alpha:.6g}, and must be 0.")


def _suboptimal(report: KKTReport, b: float) -> Symptom:
    """The fault of a feasible answer: in its alphas, or else in its b."""
    problem, alpha, limit = report.problem, report.alpha, report.tol
    answer, rows = as_answer(problem, alpha, tol=limit), np.arange(problem.n)
    above, below = np.isin(rows, answer.support), ~np.isin(rows, answer.bounded)
    rise, fall = np.where(problem.y > 0, below, above), np.where(problem.y > 0, above, below)
    gradient = problem.y * (problem.linear_term - report.margins)
    violation = np.subtract.outer(gradient, gradient) / (abs(report.rho) or 1.0)
    violation *= np.equal.outer(problem.group_of, problem.group_of)
    if not report.ok or violation[np.ix_(rise, fall)].max(initial=0) > limit:
        return _early_stop(report, violation)
    if not np.isfinite(b):
        return Symptom(Fault.NAN, f"The alphas are right, but b is {b}.", optimal=True)

    low, high = answer.b_interval
    pinned = high - low <= limit * report.rho
    needed = f"= {report.b:z.6g}" if pinned else f"in [{low:z.6g}, {high:z.6g}]"
    text = f"It gave b = {b:z.6g}, but these alphas need b {needed}."
    if check(problem, alpha, -b, limit).ok:  # in a wide interval that may be chance
        fault, hint = (Fault.B_SIGN, None) if pinned else (Fault.B_OUTSIDE, "mirrored")
        return Symptom(fault, text, hint=hint, optimal=True)
    dust = (alpha > 0) & (alpha < problem.upper) & ~(above & below)
    return Symptom(Fault.B_OUTSIDE, text, hint="dust" if dust.any() else None, optimal=True)


def _early_stop(report: KKTReport, violation: Array) -> Symptom:
    """Find the violating pair that gains most.

    Raising yᵢαᵢ and lowering yⱼαⱼ by t gains t · slope − t² · eta / 2.
    """
    problem, alpha, positive = report.problem, report.alpha, report.problem.y > 0
    rows, spare, slope = problem.rows, problem.upper - alpha, violation * (abs(report.rho) or 1.0)
    room = np.minimum.outer(np.where(positive, spare, alpha), np.where(positive, alpha, spare))
    eta = np.add.outer(problem.diagonal, problem.diagonal) - 2 * problem.gram(rows, rows)
    peak = np.divide(slope, eta, out=np.full_like(eta, np.inf), where=eta > 0)
    step = np.where(slope > 0, np.minimum(peak, room), 0).clip(min=0)
    gain = np.nan_to_num(step * slope - step**2 * eta / 2)
    serious = gain * (violation > report.limit)
    i, j = np.unravel_index(np.argmax(serious if serious.any() else gain), gain.shape)
    first, second = sorted((int(i), int(j)))
    return Symptom(
        Fault.STOPPED_EARLY,
        f"The answer is feasible, but rows {first} and {second} still violate the KKT conditions "
        f"by {violation[i, j]:.3g}. One more step on that pair would raise the dual objective, "
        f"{report.dual_objective:z.6g}, by {gain[i, j]:.3g}.",
        (first, second),
        float(gain[i, j]),
    )
