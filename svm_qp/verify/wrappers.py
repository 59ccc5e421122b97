"""Reach the classifiers inside scikit-learn's wrappers, with the data that each was given."""

from copy import deepcopy
from itertools import combinations
from typing import Any

import numpy as np

from .._support.arrays import Array, Indices, Mask, as_matrix, dense
from ..errors import InvalidInputError
from ..kernels.base import Takes
from .libsvm.training import OtherPointsError, same_points


def unwrapped(model: Any) -> tuple[Any, list[Any]]:
    """The classifier inside searches and Pipelines, and the steps that come before it."""
    steps = []
    while True:
        if hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        elif hasattr(model, "cv_results_"):
            raise InvalidInputError("the search kept no model; fit it with refit=True")
        elif hasattr(model, "steps"):
            steps += [step for _, step in model.steps[:-1] if step not in (None, "passthrough")]
            model = model[-1]
        else:
            return model, steps


def transformed(steps: list[Any], X: Any) -> Any:
    """X as it reaches the classifier in ``predict``."""
    try:
        X = deepcopy(X) if steps else X  # a step may work in place
        for step in steps:
            X = step.transform(X)
    except Exception as error:  # the caller's code can fail in any way
        raise InvalidInputError(f"the Pipeline cannot transform X: {error}") from error
    return X


def training_rows(steps: list[Any], X: Any, y: Any, rows: Any) -> Any:
    """X as it reached the classifier in ``fit``, given the ``rows`` that `transformed` makes of it.

    They differ behind a randomized PCA, an NMF or a TargetEncoder, so copies of the steps are
    fitted. These must transform X as the steps do, or a new scaler would undo a change to the
    data. They must also repeat themselves, since random folds do not show in ``transform``.
    """
    if not steps:
        return rows
    _require_label_each(rows, y)
    try:
        fitted = _fit_transformed(copies := deepcopy(steps), X, y)
        if _same(again := transformed(copies, X), fitted):
            return rows
        if _same(again, rows) and _same(_fit_transformed(copies, X, y), fitted):
            return fitted
        cause = (
            "the Pipeline's transform differs from its fit_transform, and fitting its steps again, "
            "with no fit parameters, gives others still. If these are its training data, in order, "
            "give each step an integer random_state before the fit, or"
        )
    except Exception as error:  # a step may need arguments of its own, and can fail in any way
        cause = (
            f"fitting the Pipeline's steps again, with no fit parameters, fails ({error!r}). If "
            "these are its training data,"
        )
    raise OtherPointsError(
        f"the rows that the model saw cannot be recovered: {cause} pass the last step and the rows "
        "that it saw"
    )


def _require_label_each(X: Any, y: Any) -> None:
    if not (labels := np.asarray(y, dtype=object)).ndim:
        raise InvalidInputError(f"y must hold a label for each row; its type is {type(y).__name__}")
    if (count := X.shape[0] if hasattr(X, "shape") else len(X)) != len(labels):
        raise InvalidInputError(f"X has {count} rows and y {len(labels)}; pass its training data")


def _fit_transformed(steps: list[Any], X: Any, y: Any) -> Any:
    X = deepcopy(X)
    for step in steps:
        both = hasattr(step, "fit_transform")
        X = step.fit_transform(X, y) if both else step.fit(X, y).transform(X)
    return X


def _same(rows: Any, others: Any) -> bool:
    from pandas import Series

    try:
        return same_points(as_matrix(rows), as_matrix(others))
    except InvalidInputError:  # text or gaps, for a kernel or a later step that takes them
        first, second = (Series(np.asarray(dense(r), dtype=object).ravel()) for r in (rows, others))
        return first.equals(second)


def is_liblinear(model: Any) -> bool:
    """It is a LinearSVC."""
    return hasattr(model, "intercept_scaling") and hasattr(model, "loss")


def knows_its_rows(model: Any) -> bool:
    """Rows other than its own will raise `OtherPointsError`."""
    if splits_classes(model):
        return all(knows_its_rows(unwrapped(inner)[0]) for inner in model.estimators_)
    kernel = getattr(model, "kernel", None)
    takes_gram = kernel == "precomputed" or getattr(kernel, "takes", None) == Takes.GRAM
    return not (takes_gram or is_liblinear(model))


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
    _require_label_each(X, codes)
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
