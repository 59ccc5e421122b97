"""From a fitted scikit-learn SVC or NuSVC and its data to the answer for each pair of classes."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._support.arrays import Array, Indices, Points, dense
from ..._support.tables import plural
from ...errors import InvalidInputError
from ...kernels.base import Kernel, Takes
from ...problems import HardMargin, NuSVM, Problem, SoftMargin
from ...solution.answer import Answer
from ...tolerances import ROUNDING
from .matching import SAME_POINT
from .model import Coefficients, answer_of, nu_tolerance, unseen_rows
from .training import ADVICE, is_ours, kernel_and_points, require_same_problem, support_rows

FAR_OFF = 0.25
"""In margins. A row this far on the wrong side suggests other inputs, not a rough solve."""


def fitted_answers(
    model: Any, X: Any, codes: Indices, weights: Array, tol: float
) -> dict[tuple[Any, Any], Answer]:
    """The answers by pair of labels. ``codes`` holds each row's place in ``model.classes_``."""
    (kernel, X), classes = kernel_and_points(model, X), model.classes_
    if not X.shape[0] == len(codes) == model.shape_fit_[0]:
        raise InvalidInputError(
            f"the model's training data had the shape {model.shape_fit_}, but X has {X.shape[0]} "
            f"rows and y {len(codes)}; {ADVICE}"
        )
    # scikit-learn keeps LIBSVM's layout, but makes the second of only two classes positive.
    sign = -1 if len(classes) == 2 else 1
    coefficients = Coefficients(
        np.asarray(model.n_support_), sign * dense(model.dual_coef_), sign * model.intercept_
    )
    support = support_rows(model, X, codes, weights, coefficients.class_of)

    answers, name = {}, type(model).__name__
    for pair in combinations(range(len(classes)), 2):
        rows = np.flatnonzero(np.isin(codes, pair))
        points = X[rows][:, rows] if kernel.takes == Takes.GRAM else X[rows]
        labels, factors = classes[codes[rows]], np.asarray(model.class_weight_)[codes[rows]]
        positions, alpha, b = coefficients.pair(*pair)
        given = np.searchsorted(rows, support[positions]), alpha, b, tol, name
        problem = _problem(model, points, labels, kernel, weights[rows] * factors)
        key = tuple(classes[list(pair)].tolist())
        if is_ours(model):
            require_same_problem(problem, model.solutions_[key].problem)
        answer = answer_of(problem, *given)
        if problem.has_rho and np.ptp(factors) and not (answer.converged or is_ours(model)):
            plain = answer_of(_problem(model, points, labels, kernel, weights[rows]), *given)
            answer = answer.with_remarks(
                "scikit-learn's NuSVC ignores class_weight. Without it the model is "
                f"{'optimal' if plain.converged else 'still not optimal'}; give the weights to fit "
                "as sample_weight."
            )
        answers[key] = answer if is_ours(model) else _explained(answer, model)
    return answers


def _problem(model: Any, X: Points, y: NDArray[Any], kernel: Kernel, weights: Array) -> Problem:
    if "nu" in model.get_params():
        return NuSVM(X, y, model.nu, kernel, weights)
    if np.isinf(model.C):
        return HardMargin(X, y, kernel, weights)
    return SoftMargin(X, y, model.C, kernel, weights)


def _explained(answer: Answer, model: Any) -> Answer:
    """Refuse or remark on a failure that is not LIBSVM's."""
    problem, alpha, eps = answer.problem, answer.alpha, model.tol
    if answer.converged:
        return answer
    if not problem.has_rho and (alpha > problem.upper * (1 + ROUNDING)).any():
        raise InvalidInputError(
            "some alphas are above C times their weight, which LIBSVM never allows; pass the "
            "sample_weight that fit was given, and the model with the C that it was fitted at"
        )
    if model.fit_status_:
        return answer.with_remarks(f"The fit stopped at max_iter={model.max_iter}, unfinished.")
    answer = answer.with_remarks(*_other_inputs(answer))
    if (own := nu_tolerance(answer, eps)) > 2 * eps:
        answer = answer.with_remarks(
            f"LIBSVM applies tol={eps:g} before it divides the nu answer by the margin, so here "
            f"it aimed for only {own:.2g} of the margin."
        )
    return answer


def _other_inputs(answer: Answer) -> Iterator[str]:
    """What the model keeps no record of, where it fails by far more than a tolerance."""
    problem, alpha = answer.problem, answer.alpha
    off = answer.report.margins / answer.rho - 1
    below = alpha < problem.upper * (1 - SAME_POINT)
    if not ((off < -FAR_OFF) & below | (off > FAR_OFF) & (alpha > 0)).any():
        return
    if unseen := len(unseen_rows(answer)):
        yield (
            f"The model is optimal for these data without {plural(unseen, 'row')}, of alpha 0. "
            "Did fit see other values, labels or weights there?"
        )
        return
    if problem.kernel.takes == Takes.GRAM:
        yield "The model does not keep its kernel matrix. Is this the one that fit was given?"
    if not np.ptp(problem.sample_weight):
        top = alpha.max()
        if problem.has_slack and not problem.has_rho and below.all() and (alpha == top).sum() > 2:
            yield f"Its alphas stop at {top:.7g}. Was C changed after the fit?"
        yield "If fit was given a sample_weight, audit needs it too."
