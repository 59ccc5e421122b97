"""Reach the classifiers inside scikit-learn's wrappers, with the data that each was given."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from .._support.arrays import Array, Indices, Mask, as_matrix
from ..errors import InvalidInputError
from .libsvm.training import same_points

UNRECOVERED = (
    "the rows that the model saw cannot be recovered: the Pipeline's transform differs from its "
    "fit_transform, and fitting its steps again, with no fit parameters, gives others still. If "
    "these are its training data, in order, give each step an integer random_state before the fit"
)


def final_step(
    model: Any, X: Any, through: Callable[[Any, Any], Any] = lambda steps, X: steps.transform(X)
) -> tuple[Any, Any]:
    """The classifier inside searches and Pipelines, and X as it reaches it."""
    while True:
        if hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        elif hasattr(model, "cv_results_"):
            raise InvalidInputError("the search kept no model; fit it with refit=True")
        elif hasattr(model, "steps"):
            try:
                model, X = model[-1], through(model[:-1], X) if len(model) > 1 else X
            except ValueError as error:
                raise InvalidInputError(f"the Pipeline cannot transform X: {error}") from error
        else:
            return model, X


def refitted(model: Any, X: Any, y: Any) -> tuple[Any, Any] | None:
    """As `final_step`, by fitting copies of the steps, if that gives rows that transform does not.

    A randomized PCA, an NMF and a TargetEncoder are such steps. The copies must transform X as
    the steps do, or a new scaler would undo a change to the data.
    """
    from sklearn.base import clone

    differs, repeats = [], []

    def through(steps: Any, X: Any) -> Any:
        rows = (copy := clone(steps)).fit_transform(X, y)
        transformed = as_matrix(copy.transform(X))
        differs.append(not same_points(transformed, as_matrix(rows)))
        repeats.append(same_points(transformed, as_matrix(steps.transform(X))))
        return rows

    try:
        found = final_step(model, X, through)
    except Exception:  # a step may need arguments of its own, and can fail in any way
        return None
    if any(differs) and not all(repeats):
        raise InvalidInputError(UNRECOVERED)
    return found if any(differs) else None


def splits_classes(model: Any) -> bool:
    """It is a fitted OneVsRestClassifier or OneVsOneClassifier."""
    from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier

    if getattr(model, "multilabel_", False):
        raise InvalidInputError("the model has several labels a row; audit each of its estimators_")
    is_fitted = hasattr(model, "classes_")
    return is_fitted and isinstance(model, OneVsOneClassifier | OneVsRestClassifier)


def binary_fits(
    model: Any, X: Any, codes: Indices, weights: Array
) -> dict[tuple[Any, Any], tuple[Any, Any, Mask, Array]]:
    """Each model inside one that `splits_classes`, with its X, y and weights, by pair of labels."""
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.utils import _safe_indexing, indexable  # both in its public API

    classes, fits = model.classes_.tolist(), {}
    if (count := X.shape[0] if hasattr(X, "shape") else len(X)) != len(codes):
        raise InvalidInputError(f"X has {count} rows and y {len(codes)}; pass its training data")
    if isinstance(model, OneVsRestClassifier) and len(classes) > 2:
        return {
            (classes[k], "the rest"): (inner, X, codes == k, weights)
            for k, inner in enumerate(model.estimators_)
        }
    for (j, k), inner in zip(combinations(range(len(classes)), 2), model.estimators_, strict=True):
        points = _safe_indexing(*indexable(X), rows := np.flatnonzero(np.isin(codes, (j, k))))
        if getattr(model, "pairwise_indices_", None) is not None:  # X is a Gram matrix
            points = as_matrix(points)[:, rows]
        fits[classes[j], classes[k]] = inner, points, codes[rows] == k, weights[rows]
    return fits
