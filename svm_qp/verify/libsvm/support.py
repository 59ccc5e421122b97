"""An answer that lists its support vectors and their αy, as LIBSVM's wrappers do."""

import numpy as np

from ..._support.arrays import Array, Indices
from ...errors import InvalidInputError
from ...problems import Problem
from ...solution.answer import Answer, as_answer
from .model import EPS


def support_answer(
    problem: Problem, support: Array, signed: Array, b: float | None, rho: float | None, tol: float
) -> Answer:
    """Rows count from 0, or from 1 as in R where only that fits the signs or is optimal."""
    if (support % 1).any() or len(np.unique(support)) < len(support):
        raise InvalidInputError("support must hold the numbers of rows, each once")
    if rho is not None and not problem.has_rho:
        raise InvalidInputError("only nu has a rho here; LIBSVM's rho is -b, so give b instead")
    if len(signed) > 1 and (signed > 0).all():
        raise InvalidInputError("dual_coef must hold alpha times y, but no entry is negative")
    answers = [
        _reading(problem, (support - base).astype(np.intp), signed, b, rho, tol).with_remarks(
            *["The rows in support were taken to count from 1, as in R."] * base
        )
        for base in (0, 1)
        if ((base <= support) & (support < problem.n + base)).all()
    ]
    if not answers:
        raise InvalidInputError(
            f"support runs from {support.min():g} to {support.max():g}, but the data have "
            f"{problem.n} rows"
        )
    return max(answers, key=lambda a: (a.check(max(tol, 10 * EPS)).ok, (a.alpha >= 0).all()))


def _reading(
    problem: Problem, rows: Indices, signed: Array, b: float | None, rho: float | None, tol: float
) -> Answer:
    alpha, factor, remarks = signed * problem.y[rows], 1.0, []
    if alpha.any() and (alpha <= 0).all():
        factor = -1.0
        remarks.append(f"dual_coef makes {problem.classes[0]} the positive class, so f is negated.")
    if (
        problem.has_rho
        and rho is None
        and alpha.sum()
        and not np.isclose(abs(alpha.sum()), problem.parameter, EPS, 0)
    ):
        rho = problem.parameter / abs(alpha.sum())
        factor *= rho
        remarks.append(f"It is read in LIBSVM's scale for nu, and multiplied by rho = {rho:.6g}.")
    full = np.bincount(rows, alpha * factor, problem.n)
    answer = as_answer(problem, full, None if b is None else b * factor, rho, tol=tol)
    return answer.with_remarks(*remarks)
