"""`audit`: judge a fitted scikit-learn model on the data that it was fitted to."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._support.arrays import Array, Indices, PointsLike, as_matrix, as_vector, dense
from .._support.pickles import Stored
from .._support.tables import Block, Report, Table, listing
from ..errors import InvalidInputError
from ..problems import SoftMargin
from ..tolerances import ROUNDING
from .comparison import Comparison, Outcome, beside_reference
from .hyperplane import PrimalReport, check_primal
from .libsvm.fitted import fitted_answers
from .libsvm.model import EPS
from .libsvm.training import OtherPointsError
from .wrappers import (
    binary_fits,
    is_liblinear,
    knows_its_rows,
    splits_classes,
    training_rows,
    transformed,
    unwrapped,
)

Results = Mapping[tuple[Any, Any], Comparison | PrimalReport]

WORSE_THAN_NONE = (
    "It has more slack on these rows than f = 0 would. Are they the rows that fit saw, scaled "
    "alike? LinearSVC keeps none to compare."
)

REBUILT = (
    "Its rows were made by fitting the Pipeline's steps again. They are the ones that it saw only "
    "if X is in its training order."
)

CRAMMER_SINGER_MAX_ITER = 100_000
"""Fixed in LIBLINEAR."""


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Stored, Report):
    """The audit of a model with several classes.

    Attributes:
        pairs: the result for each pair of labels. LinearSVC and OneVsRestClassifier set each
            label against "the rest".
    """

    pairs: Results

    @property
    def outcome(self) -> Outcome:
        """The worst of the pairs' outcomes."""
        found = {result.outcome for result in self.pairs.values()}
        return next(
            (o for o in (Outcome.DISAGREE, Outcome.INCONCLUSIVE) if o in found), Outcome.AGREE
        )

    @property
    def agree(self) -> bool:
        """The model is optimal for every pair."""
        return self.outcome == Outcome.AGREE

    ok = agree

    def __bool__(self) -> bool:
        return self.agree

    @property
    def verdict(self) -> str:
        """The outcome in words, with the reason for the first pair that fails."""
        failed = [pair for pair, result in self.pairs.items() if not result.agree]
        if not failed:
            return f"The model is optimal for all {len(self.pairs)} pairs of classes."
        first = self.pairs[failed[0]]
        remarks = first.solutions["smo"].stats.remarks if isinstance(first, Comparison) else ()  # type: ignore[attr-defined]
        lead = (
            f"{len(failed)} of the {len(self.pairs)} pairs do not hold. For {listing(failed[0])}:"
        )
        return "\n".join([lead, first.verdict, *remarks])

    def blocks(self) -> Sequence[Block]:
        """A line for each pair, and the verdict."""
        header = ("classes", "outcome", "model's objective", "optimum")
        rows = [(listing(p), r.outcome, *_objectives(r)) for p, r in self.pairs.items()]
        return [Table(header, rows, text_columns=2), self.verdict]


def audit(
    model: Any,
    X: PointsLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    tol: float | None = None,
    *,
    max_rows: int | None = None,
    whole: bool = False,
) -> Comparison | PrimalReport | Audit:
    """Set a fitted model beside the reference, on the data that it was fitted to.

    Args:
        model: a fitted SVC or NuSVC, scikit-learn's or ours, or a LinearSVC; or a Pipeline, a
            fitted search, a OneVsRestClassifier or a OneVsOneClassifier that holds one.
        X: its training points, as ``fit`` was given them.
        y: their labels.
        sample_weight: the weights that ``fit`` was given, if any.
        tol: what the judge demands, in units of the margin. The default is the model's own, or
            1e-3 for LinearSVC.
        max_rows: replaces the reference's limit on rows. Past it the model is judged alone.
        whole: give OSQP every row, as in `compare`.

    Returns:
        A `Comparison` in which the model stands in SMO's place; for LinearSVC a `PrimalReport`;
        for several classes an `Audit` of those. Each has ``agree``, ``outcome`` and ``verdict``.

    Raises:
        InvalidInputError: the model is not a fitted SVM classifier, or the data are not its own.
        NotAKernelError: its kernel is not positive semidefinite, as the sigmoid is not.

    Example:
        >>> import svm_qp as sq
        >>> from sklearn.svm import SVC
        >>> X, y = [[0, 0], [1, 0], [2, 2], [3, 1]], [0, 0, 1, 1]
        >>> sq.audit(SVC(kernel="linear").fit(X, y), X, y).agree
        True
    """
    results = _results(model, X, y, sample_weight, tol, {"max_rows": max_rows, "whole": whole})
    first, *others = results.values()
    return Audit(results) if others else first


def _results(
    model: Any, X: Any, y: ArrayLike, sample_weight: Any, tol: float | None, limits: dict[str, Any]
) -> Results:
    model, steps = unwrapped(model)
    rows = transformed(steps, X)
    if steps and knows_its_rows(model):  # then most Pipelines need not be fitted again
        with suppress(OtherPointsError):
            return _of_classifier(model, rows, y, sample_weight, tol, limits)
    seen = training_rows(steps, X, y, rows)
    results = dict(_of_classifier(model, seen, y, sample_weight, tol, limits))
    for pair, result in results.items():
        if seen is not rows and isinstance(result, PrimalReport) and not result:
            results[pair] = replace(result, remarks=(REBUILT, *result.remarks))
    return results


def _of_classifier(
    model: Any, X: Any, y: ArrayLike, sample_weight: Any, tol: float | None, limits: dict[str, Any]
) -> Results:
    if splits_classes(model):
        fits = binary_fits(model, X, *_classes_and_weights(model, y, sample_weight))
        return {
            pair: result
            for pair, fit in fits.items()
            for result in _results(*fit, tol, limits).values()
        }
    liblinear = is_liblinear(model)
    if not (hasattr(model, "classes_") and (liblinear or hasattr(model, "n_support_"))):
        raise InvalidInputError(f"audit needs a fitted SVC, NuSVC or LinearSVC, not {model!r}")
    codes, weights = _classes_and_weights(model, y, sample_weight)
    if liblinear:
        return _hyperplanes(model, X, codes, weights, EPS if tol is None else tol)
    answers = fitted_answers(model, X, codes, weights, model.tol if tol is None else tol)
    return {pair: beside_reference(answer, **limits) for pair, answer in answers.items()}


def _classes_and_weights(
    model: Any, y: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[Indices, Array]:
    """Each row's place in ``classes_``, or −1 for a row of no weight in another, and its weight."""
    classes, factors = model.classes_, getattr(model, "class_weight", None)
    labels, places = np.ravel(y).tolist(), {label: k for k, label in enumerate(classes.tolist())}
    codes = np.array([places.get(label, -1) for label in labels], dtype=np.intp)
    weights = np.ones(len(codes)) if sample_weight is None else sample_weight
    weights = as_vector(weights, len(codes), "sample_weight")
    if isinstance(factors, Mapping):  # our estimators leave out a class of weight 0
        weights = weights * ~((codes < 0) & [factors.get(label) == 0 for label in labels])
    if weightless := sorted(set(codes[codes >= 0].tolist()) - set(codes[weights > 0].tolist())):
        raise InvalidInputError(
            f"sample_weight gives the model's class {listing(classes[weightless])} no weight; "
            "leave its rows out of the fit"
        )
    if set(codes[weights > 0].tolist()) != set(places.values()):
        raise InvalidInputError(
            f"the model's classes are {listing(classes)}, but y has "
            f"{listing(list(dict.fromkeys(labels)))}; pass its training data"
        )
    return codes, weights


def _hyperplanes(
    model: Any, X: Any, codes: Indices, weights: Array, tol: float
) -> dict[tuple[Any, Any], PrimalReport]:
    """Each of LinearSVC's hyperplanes, against the soft margin at its C."""
    from sklearn.utils.class_weight import compute_class_weight

    X, classes, coef = as_matrix(X), model.classes_, dense(model.coef_)
    if X.shape != (len(codes), coef.shape[1]):
        raise InvalidInputError(
            f"X has the shape {X.shape}, but the model has {coef.shape[1]} features and y has "
            f"{len(codes)} labels; pass its training data"
        )
    factors = compute_class_weight(
        model.class_weight, classes=classes, y=classes[codes], sample_weight=weights
    )
    results, intercepts = {}, np.broadcast_to(model.intercept_, len(coef))
    scores = X @ coef.T + intercepts
    at_once = model.multi_class == "crammer_singer" and len(classes) > 2
    joint = (_leads(scores, codes), weights * factors[codes]) if at_once else None
    for k, (w, b) in enumerate(zip(coef, intercepts, strict=True)):
        if len(classes) == 2:
            pair, positive, scale = tuple(classes.tolist()), codes == 1, factors[codes]
        else:  # LIBLINEAR weights only the class that it sets against the rest
            pair, positive = (classes.tolist()[k], "the rest"), codes == k
            scale = np.where(positive, factors[k], 1)
        problem = SoftMargin(X, positive, model.C, None, weights * scale)
        margins, costs = joint or (problem.y * scores[:, k], problem.sample_weight)
        is_lost = np.average(np.maximum(1 - margins, 0), weights=costs) > 1 + ROUNDING
        remarks = (*[WORSE_THAN_NONE] * bool(is_lost), _other_problem(model))
        results[pair] = replace(check_primal(problem, w, b, tol), remarks=remarks)
    return results


def _leads(scores: Array, codes: Indices) -> Array:
    """Crammer and Singer's margins: how far each row's own class scores above the best other."""
    own = codes[:, None] == np.arange(scores.shape[1])
    return np.where(own, scores, 0).sum(axis=1) - np.where(own, -np.inf, scores).max(axis=1)


def _other_problem(model: Any) -> str:
    at_once = model.multi_class == "crammer_singer"  # which ignores loss, penalty and max_iter
    differences = {
        "penalises b as if it were a weight": model.fit_intercept,
        "has no b": not model.fit_intercept,
        "squares the slack": model.loss == "squared_hinge" and not at_once,
        "penalises the sum of |w|": model.penalty == "l1" and not at_once,
        "solves for all classes at once": at_once,
    }
    found = " and ".join(text for text, applies in differences.items() if applies)
    blame = "So a difference need be no fault of its solver."
    if model.n_iter_ >= (limit := CRAMMER_SINGER_MAX_ITER if at_once else model.max_iter):
        blame = f"It also stopped at max_iter={limit}, before it had solved its own."
    return (
        f"LinearSVC's LIBLINEAR solves another problem: it {found}. {blame} "
        'SVC(kernel="linear") solves this one.'
    )


def _objectives(result: Comparison | PrimalReport) -> tuple[str, str | None]:
    if isinstance(result, PrimalReport):
        return f"{result.primal_objective:.9g}", f"{result.optimum.primal_objective:.9g}"
    reference = result.solutions.get("dual")
    optimum = None if reference is None else f"{reference.dual_objective:.9g}"
    return f"{result.solutions['smo'].dual_objective:.9g}", optimum
