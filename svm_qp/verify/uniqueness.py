"""Each alpha's range over all optima.

All optima share w and Σα, and only rows on the margin can differ. So the optima are one optimum
plus the *trades* δ among those rows that stay in the box and have

    Σ δᵢ yᵢ φ(xᵢ) = 0   and   Σ δᵢ = 0 within each class.

Each end of a range is a linear programme over these trades.
"""

from collections.abc import Iterator
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from ..arrays import Array, Indices, dense, frozen
from ..errors import SVMError, TooLargeError
from ..problems import Problem
from ..solution import Solution
from ..tolerances import EPS
from .extremes import extremes
from .optimum import copies, require_solution, sharpen

TIE = 1e-10
"""A row this near the margin is on it, and a point this near the span of others is in it."""

MOST_MARGIN_ENTRIES = 20_000_000
"""The most distinct rows on the margin times their features (or times themselves, without any)."""


class Role(StrEnum):
    """The optima in which a row is a support vector."""

    EVERY = "every"
    SOME = "some"
    NONE = "none"


def alpha_range(solution: Solution) -> Array:
    """The least and greatest value of each alpha over all optima, as an (n, 2) array.

    The two are equal where alpha is unique, and an end at a bound is that bound exactly. An answer
    that is not yet at the optimum is first carried there.

    Raises:
        SVMError: the optimum could not be reached.
        TooLargeError: so many rows lie on the margin that the linear programmes would take minutes.
    """
    require_solution(solution)
    optimum = sharpen(solution)
    if not optimum.converged:
        raise SVMError(
            "the range of alpha needs an optimum, and none was reached from this answer: "
            + (optimum if solution.converged else solution).status.meaning
        )
    problem, sets = optimum.problem, copies(optimum.problem)
    bounds = problem.upper
    rows = np.array([members[0] for members in sets])
    total = np.array([optimum.alpha[members].sum() for members in sets])
    upper = np.array([bounds[members].sum() for members in sets])
    ends = np.c_[total, total]

    if not problem.kernel.strictly_positive:  # else only copies can trade, however singular K looks
        report = optimum.report
        band = TIE + 4 * (report.residual + report.limit - report.tol)
        near = np.abs(report.margins[rows] / report.rho - 1) <= band
        margin = np.flatnonzero(near | (total > 0) & (total < upper))
        for block, equations in _trades(problem, rows[margin]):
            at = margin[block]
            ends[at] = extremes(equations, total[at], upper[at])

    ranges = np.zeros((problem.n, 2))
    ranges[rows] = ends
    for members, (low, high) in zip(sets, ends, strict=True):
        if len(members) > 1:
            ranges[members] = _shares(low, high, bounds[members])
    return frozen(ranges)


def support_roles(solution: Solution, ranges: Array | None = None) -> NDArray[np.str_]:
    """The `Role` of each row. Pass ``ranges`` if `alpha_range` has already been called."""
    low, high = (alpha_range(solution) if ranges is None else np.asarray(ranges)).T
    return frozen(
        np.select([low > 0, high > 0], [Role.EVERY.value, Role.SOME.value], Role.NONE.value)
    )


def _shares(low: float, high: float, upper: Array) -> Array:
    """The range of each copy, when their total ranges from low to high."""
    if np.isinf(upper[0]):
        return np.tile([0.0, high], (len(upper), 1))
    dust, spare = 64 * EPS * high + TIE * np.minimum(upper, high), upper.sum() - low
    least = np.where(spare <= dust, upper, np.where(upper - spare <= dust, 0, upper - spare))
    return np.c_[least, np.where(upper - high <= dust, upper, high)] if high else np.zeros(2)


def _trades(problem: Problem, rows: Indices) -> Iterator[tuple[Indices, Array]]:
    """The sets of rows that can trade only with each other, each with its equations Aδ = 0."""
    if len(rows) < 3:
        return
    R, order = _factor(problem, rows)
    rank = len(R)
    if rank == len(rows):
        return
    equations = np.empty((rank, len(rows)))
    equations[:, order] = linalg.solve_triangular(R[:, :rank], R)
    equations[np.abs(equations) <= 10 * TIE] = 0
    equations *= problem.y[rows]

    equation, row = np.nonzero(equations)
    links = sparse.coo_array((np.ones(len(row)), (order[equation], row)), shape=(len(rows),) * 2)
    component = connected_components(links, directed=False)[1]
    for label in np.flatnonzero(np.bincount(component) > 1):
        block = np.flatnonzero(component == label)
        yield block, equations[component[order[:rank]] == label][:, block]


def _factor(problem: Problem, rows: Indices) -> tuple[Array, Indices]:
    """A pivoted triangular factor, cut at its rank, of the columns (φ(xᵢ), class of i)."""
    y = problem.y[rows]
    classes = np.c_[y > 0, y < 0].astype(float)
    if problem.features is None:
        _require_size(len(rows), len(rows))
        K = problem.gram(rows, rows)
        K = K + classes @ classes.T * (np.median(K.diagonal()) or K.max() or 1.0)
        size = np.sqrt(K.diagonal())
        R, order, rank, _ = linalg.lapack.dpstrf(K / size / size[:, None], tol=8 * len(K) * EPS)
        return np.triu(R[:rank]) * size[order - 1], order - 1

    features = problem.features[rows]
    used = np.flatnonzero(abs(features).sum(axis=0))
    _require_size(len(rows), len(used))
    points = dense(features[:, used])
    # A class's Σδ is 0, so each class may have its own origin. Dependence does not change with a
    # column's unit either, so level the columns, but not so far that their last bits count.
    last_bits = 4 * EPS * np.abs(points + problem.centre[used]).max(axis=0)
    points = points - points[np.where(y > 0, y.argmax(), y.argmin())]
    unit = np.maximum(np.abs(points).max(axis=0), last_bits / TIE)
    columns = np.c_[points / np.where(unit > 0, unit, 1), classes].T
    R, order = linalg.qr(columns, mode="r", pivoting=True)
    return R[: np.count_nonzero(np.abs(R.diagonal()) > TIE)], order


def _require_size(rows: int, width: int) -> None:
    if rows * width > MOST_MARGIN_ENTRIES:
        raise TooLargeError(
            f"{rows:,} rows on the margin with {width:,} coordinates each are more than the "
            f"{MOST_MARGIN_ENTRIES:,} numbers that the range of alpha is limited to",
            limit=MOST_MARGIN_ENTRIES,
        )
