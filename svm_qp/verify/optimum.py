"""What the uniqueness test and the proofs both start from: a sharp optimum, and its copies."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Indices
from ..errors import InvalidInputError
from ..problems import Problem
from ..qp.geometry import Geometry, row_limit
from ..qp.refinement import Refinement
from ..smo.solve import solve_smo
from ..solution import Solution
from ..status import Status
from ..tolerances import REFERENCE_TOL

SHARP_TOL = 1e-12
"""An answer that holds to this, in units of the margin, needs no more work."""

SHARPENING_SECONDS = 30.0
"""The longest that is spent on finishing a solver's work."""


def require_solution(solution: Any) -> None:
    """Refuse anything else where a solution belongs."""
    if not isinstance(solution, Solution):
        raise InvalidInputError(
            f"expected a solution such as solve_smo(problem), not {type(solution).__name__}"
        )


def sharpen(solution: Solution) -> Solution:
    """The answer carried on to float64's floor. Its ``converged`` says whether it got there.

    Which rows lie on the margin cannot be read from an answer that stopped at a tolerance.
    """
    problem, stats = solution.problem, replace(solution.stats, stop=Status.OPTIMAL)
    sharp = Solution(problem, solution.alpha, stats, REFERENCE_TOL)
    if sharp.report.residual <= SHARP_TOL:
        return sharp
    if len(problem.rows) > row_limit(problem):
        alpha = solve_smo(
            problem, tol=SHARP_TOL, time_limit=SHARPENING_SECONDS, warm_start=solution.alpha
        ).alpha
    else:
        geometry, deadline = Geometry(problem), time.monotonic() + SHARPENING_SECONDS
        refinement = Refinement(geometry, solution.alpha[problem.rows])
        refinement.run(lambda _: Status.TIME_LIMIT if time.monotonic() > deadline else None)
        alpha = geometry.on_all_rows(refinement.alpha)
    refined = replace(sharp, alpha=alpha)
    return sharp if sharp.converged and not refined.converged else refined


def copies(problem: Problem) -> list[Indices]:
    """The rows of positive weight, in sets that share a point and a label.

    Only a set's total alpha reaches w, so it acts as one row whose bound is the sum of theirs.
    """
    X = problem.X
    sets: dict[Any, list[int]] = {}
    for i in problem.rows.tolist():
        point = X[i : i + 1] if sparse.issparse(X) else X[i]
        if sparse.issparse(point):
            point = point.indices.tobytes(), point.data.tobytes()
        elif not isinstance(point, str):
            point = (point + 0.0).tobytes()
        sets.setdefault((point, problem.y[i]), []).append(i)
    return [np.array(rows) for rows in sets.values()]
