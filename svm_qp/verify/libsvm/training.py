"""Read X as a fitted model read it, and refuse data that are not the model's own."""

from typing import Any

import numpy as np
from scipy import sparse

from ..._support.arrays import Array, Indices, Points, dense
from ...errors import InvalidInputError
from ...kernels.base import Kernel, Takes
from ...kernels.custom import as_kernel
from ...kernels.precomputed import Precomputed
from ...problems import Problem
from .matching import SAME_POINT
from .model import kernel_of

ADVICE = (
    "pass the rows that it was fitted to, in their order, or the whole Pipeline if it is in one"
)
NOT_ITS_DATA = "these are not the model's training data"


class OtherPointsError(InvalidInputError):
    """The rows of X are not those that the model keeps."""


def is_ours(model: Any) -> bool:
    """Our estimators keep the problems that they solved."""
    return hasattr(model, "kernel_")


def kernel_and_points(model: Any, X: Any) -> tuple[Kernel, Points]:
    """The model's kernel, and X as a `Problem` takes it."""
    if is_ours(model):
        kernel = model.kernel_
        if hasattr(kernel, "converted"):  # a function that is given X as it is
            return kernel.converted(X)
    elif isinstance(model.kernel, str):  # _gamma is "scale" or "auto" as the fit resolved them
        kernel = kernel_of(model.kernel, model.degree, model._gamma, model.coef0)
    else:
        kernel, points = _of_function(model, X)
        if not same_points(points, _of_function(model, model._BaseLibSVM__Xfit)[1]):
            raise OtherPointsError(f"{NOT_ITS_DATA}: it keeps other points; {ADVICE}")
        return kernel, points
    points = kernel.prepare(X)
    if points.shape[1:2] not in ((), tuple(model.shape_fit_[1:2])):
        raise InvalidInputError(
            f"the model's training data had the shape {model.shape_fit_}, not {points.shape}; "
            f"{ADVICE}"
        )
    return kernel, points


def _of_function(model: Any, X: Any) -> tuple[Kernel, Points]:
    """scikit-learn gives a function X as it is, which may be a table or a list of anything."""
    kept = model._BaseLibSVM__Xfit
    if isinstance(model.kernel, Kernel) or (type(kept) is np.ndarray and kept.dtype == np.float64):
        kernel = as_kernel(model.kernel)
        return kernel, kernel.prepare(X)
    try:
        K = dense(model.kernel(X, X))
    except Exception as error:  # the caller's code can fail in any way
        raise InvalidInputError(f"the model's kernel fails on X ({error!r}); {ADVICE}") from error
    return Precomputed(), Precomputed().prepare(K)


def support_rows(
    model: Any, X: Points, codes: Indices, weights: Array, class_of: Indices
) -> Indices:
    """The support vectors' rows, once it is sure that they are the model's own."""
    support = np.asarray(model.support_)
    if not is_ours(model):  # LIBSVM drops the rows of weight 0, and numbers the rest
        kept = np.flatnonzero(weights)
        if support.max() >= len(kept):
            raise InvalidInputError("the model was not fitted with this sample_weight")
        support, vectors = kept[support], model.support_vectors_
        if vectors.shape[0] and not same_points(X[support], vectors):
            raise OtherPointsError(
                f"{NOT_ITS_DATA}: its support vectors are not the rows that support_ names, so "
                f"they were rescaled, reordered or replaced; {ADVICE}"
            )
    if not np.array_equal(codes[support], class_of):
        raise InvalidInputError(
            f"{NOT_ITS_DATA}: its support vectors have other labels here, or fit had a "
            f"sample_weight with zeros; {ADVICE}"
        )
    return support


def require_same_problem(given: Problem, solved: Problem) -> None:
    """Refuse a problem that is not the one that our estimator solved."""
    if not np.array_equal(given.y, solved.y):
        raise InvalidInputError(f"{NOT_ITS_DATA}: it was fitted to other labels; {ADVICE}")
    if not same_points(given.X, solved.X):
        what = "kernel values" if given.kernel.takes == Takes.GRAM else "points"
        raise OtherPointsError(f"{NOT_ITS_DATA}: it was fitted to other {what}; {ADVICE}")
    if not np.allclose(given.sample_weight, solved.sample_weight, SAME_POINT, 0):
        raise InvalidInputError(f"{NOT_ITS_DATA}: pass the sample_weight that fit was given")
    if (given.title, given.parameter) != (solved.title, solved.parameter):
        raise InvalidInputError(f"its parameters changed after the fit, which was to {solved!r}")


def same_points(given: Points, kept: Points) -> bool:
    """The same strings, or the same numbers to the digits that a file or float32 keeps."""
    if given.shape != kept.shape:
        return False
    if given.ndim == 1:
        return np.array_equal(given, kept)
    if sparse.issparse(given) or sparse.issparse(kept):
        given, kept = sparse.csr_array(given), sparse.csr_array(kept, dtype=float)
    return not (abs(given - kept).max(axis=0) > SAME_POINT * abs(kept).max(axis=0)).sum()
