"""From a model file and its data to the problem that it solved, and its answer."""

from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..._support.arrays import Array, Indices, Matrix, PointsLike
from ..._support.tables import listing, plural
from ...errors import InvalidInputError
from ...kernels.base import Takes
from ...problems import FORMS, Problem, SoftMargin
from ...solution.answer import Answer, as_answer
from ...solution.scores import expand
from ...tolerances import CANCELLATION
from .file import ModelFile
from .matching import match, rescaling
from .model import EPS, answer_of, nu_tolerance, unseen_rows

WIDEST_TOL = 0.05
"""LIBSVM's own tolerance for ν is followed up to this many margins, and no further."""

SAME_PARAMETER = 1e-5
"""The relative error in a C or ν that is read off a file's coefficients."""


def model_answer(
    model: ModelFile,
    X: PointsLike,
    y: ArrayLike,
    parameter: float | None = None,
    tol: float | None = None,
    index_base: int = 1,
    weights: Array | None = None,
) -> Answer:
    """The model's answer for the two classes of y.

    ``parameter`` is C or ν, and ``weights`` each row's class weight, if they are known.
    """
    data = SoftMargin(X, y, kernel=model.kernel)
    classes, rows = _locate(model, data, index_base)
    positions, alpha, b = model.coefficients.pair(*classes)
    if (alpha <= 0).all():
        raise InvalidInputError(
            "no coefficient of the model has its class's sign, so it holds no answer"
            + "; LIBSVM writes that when nu is too small for these data" * (model.form == "nu")
        )
    rows, labels = rows[positions], [f"{model.labels[k]:g}" for k in classes]
    remarks = [
        f"The model's {plural(len(rows), 'support vector')} are rows of the data. Its labels "
        f"{labels[0]} and {labels[1]} are the classes {data.classes[0]} and {data.classes[1]}."
    ]
    value, factors, reading, fits = _parameter(model, data, rows, alpha, b, parameter, weights)
    problem = FORMS[model.form](X, y, value, model.kernel, factors)  # type: ignore[call-arg, arg-type]
    answer = answer_of(problem, rows, alpha, b, EPS if tol is None else tol, "LIBSVM")
    if tol is None and fits and (own := nu_tolerance(answer, EPS)) > EPS:
        answer = replace(answer, tol=min(float(f"{own:.2g}"), WIDEST_TOL))
        reading.append(
            f"LIBSVM applies its tolerance of {EPS:g} before it divides the nu answer by the "
            f"margin, so at this nu that is {own:.2g} of the margin. It is judged at "
            f"{answer.tol:g}."
        )
    if weights is None:
        reading += _unread_bounds(answer)
    return answer.with_remarks(*remarks, *reading, *_missing_rows(answer))


def _locate(model: ModelFile, data: Problem, index_base: int) -> tuple[tuple[int, int], Indices]:
    """The model's classes that are the data's −1 and +1, and each support vector's row."""
    class_of, sides = model.coefficients.class_of, [np.flatnonzero(data.y == s) for s in (-1, 1)]
    vectors, X = _comparable(model, data, index_base)
    names = data.classes.tolist()
    in_order = np.argsort(model.labels).tolist()
    if all(name in model.labels for name in names):
        pairs = [(model.labels.index(names[0]), model.labels.index(names[1]))]
        if sorted(model.labels) == [*range(1, len(in_order) + 1)]:  # they may be R's numbers
            pairs += combinations(in_order, 2)
    else:  # R numbers the classes from 1, whatever their names
        pairs = list(permutations(in_order, 2))
    found: dict[tuple[int, int], Indices] = {}
    for pair in pairs:
        rows = np.zeros(len(class_of), dtype=np.intp)
        for side, k in enumerate(pair):
            if (side, k) not in found:
                found[side, k] = match(vectors[class_of == k], X, sides[side])
            rows[class_of == k] = found[side, k]
        if rows.min() >= 0:
            return pair, rows
    raise InvalidInputError(f"the model is not of these data: {_difference(vectors, X)}")


def _comparable(model: ModelFile, data: Problem, index_base: int) -> tuple[Matrix, Matrix]:
    """The support vectors and the data, in the same columns."""
    vectors = sparse.csr_array(model.vectors)
    if data.kernel.takes == Takes.GRAM:
        numbers = vectors[:, [0]].toarray()
        if not (numbers.min() >= 1 and numbers.max() <= data.n):
            raise InvalidInputError(
                f"the model is not of these data: it uses row {numbers.max():g} of {data.n}"
            )
        return numbers, np.arange(1.0, data.n + 1)[:, None]
    index_base, width = 0 if (vectors.indices == 0).any() else index_base, data.X.shape[1]
    if vectors.shape[1] > width + index_base:
        raise InvalidInputError(
            f"the model is not of these data: it has {vectors.shape[1] - index_base} features, "
            f"and they have {width}"
        )
    vectors.resize((vectors.shape[0], width + index_base))
    return vectors[:, index_base:], data.X


def _difference(vectors: Matrix, X: Matrix) -> str:
    lost = int((match(vectors, X, np.arange(X.shape[0])) < 0).sum())
    if not lost:
        return (
            "its support vectors are rows of them, but with other labels. If e1071 wrote it, the "
            "labels are the positions of the factor's levels"
        )
    if how := rescaling(vectors, X):
        return f"it was fitted to them rescaled {how}; give the data that it saw"
    return (
        f"{lost} of its {vectors.shape[0]} support vectors are not among the rows. It was fitted "
        "to other data, or to these rescaled; give the data that it saw"
    )


def _parameter(
    model: ModelFile,
    data: Problem,
    rows: Indices,
    alpha: Array,
    b: float,
    given: float | None,
    weights: Array | None,
) -> tuple[float, Array | None, list[str], bool]:
    """C or ν, each row's weight, how they were read, and whether the coefficients allow them."""
    f = expand(data, np.bincount(rows, alpha, data.n).astype(float), data.X[rows]) + b
    alpha = alpha if weights is None else alpha / weights[rows]
    sides = [data.y[rows] == sign for sign in (-1, 1)]
    tops = _tops(alpha, data.y[rows])
    # Free alphas tie too, where K is nearly diagonal. But their rows are on the margin.
    inside = data.y[rows] * f < 1 - (WIDEST_TOL if model.form == "nu" else 2 * EPS)
    tied = [side & (alpha == top) for side, top in zip(sides, tops, strict=True)]
    shared = np.array([each.sum() > 1 and inside[each].any() for each in tied])
    bounds = np.where(shared & (model.form == "soft" and weights is None), tops, tops.max())
    name, read = "C", bounds.min()
    if model.form == "nu":
        name, read = "nu", alpha.sum() / (data.n * tops.max())
        read = min(float(f"{read:.12g}"), 2 * min(np.bincount(data.y > 0)) / data.n)
    value, remarks = read if given is None else float(given), []

    if bounds[0] != bounds[1]:
        is_above = not shared.all() and value > bounds.max()
        if not (is_above or np.isclose(value, bounds, SAME_PARAMETER, 0).any()):
            raise InvalidInputError(
                f"C = {value:g} was given, but the model's classes have the bounds "
                f"{listing(bounds)}; if both were weighted, give --class-weight or leave C out"
            )
        weights = (bounds / value)[(data.y > 0).astype(int)]
        remarks = [f"The classes have the bounds {listing(bounds)}, read as C times class weights."]
        if not shared.all():
            remarks.append("No two coefficients share the larger, so it may be larger still.")
    if given is None:
        source = "read off the coefficients at their bound"
        at_bound = np.isclose(alpha, bounds.min(), CANCELLATION, 0)
        if at_bound.sum() == 1 or not inside[at_bound].any():
            end = "greatest" if name == "nu" else "least"
            source = f"the {end} that the coefficients allow, since no two of them share a bound"
            if name == "nu":
                source += ". Give the model's own nu: a smaller one has a wider tolerance"
        remarks.insert(0, f"The file has no {name}. {name} = {read:.7g} is {source}.")
    is_known = bounds[0] == bounds[1] and (shared.any() or (name == "nu" and value > read))
    fits = not is_known or bool(np.isclose(value, read, SAME_PARAMETER, 0))
    if not fits:
        remarks = [f"{name} = {value:g} was given, but the coefficients suggest {read:.7g}."]
    return value, weights, remarks, fits


def _tops(alpha: Array, y: Array) -> Array:
    """The largest alpha of class −1, and of class +1."""
    return np.array([alpha[y == sign].max(initial=0) for sign in (-1, 1)])


def _unread_bounds(answer: Answer) -> list[str]:
    """A class's bound does not show in the file unless two coefficients share it."""
    problem, alpha = answer.problem, answer.alpha
    tops = _tops(alpha, problem.y)
    if answer.converged or problem.has_rho or tops.min() <= 0:
        return []

    def holds(C: float, weights: Array | None = None) -> bool:
        other = SoftMargin(problem.X, problem.y, C, problem.kernel, weights)
        return as_answer(other, alpha, answer.b, tol=answer.tol).converged

    if holds(tops.max()):
        return [f"The model is optimal at C = {tops.max():.7g}, its largest coefficient."]
    if holds(1.0, tops[(problem.y > 0) * 1]):
        return [
            f"The model is optimal if its classes have the bounds {listing(tops)}. If it was "
            "trained with class weights, give them with --class-weight."
        ]
    return []


def _missing_rows(answer: Answer) -> list[str]:
    if not len(unseen := unseen_rows(answer)):
        return []
    return [
        f"The model is optimal for these data without {plural(len(unseen), 'row')} "
        f"({listing(unseen)}). Was it fitted to a part of them?"
    ]
