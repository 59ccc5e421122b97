"""`solve_smo`: validate the request and hand it to one of the SMOs."""

import math
from typing import Any

from ..arrays import as_count, as_positive
from ..errors import InvalidInputError
from ..feasibility import require_solvable
from ..problems import Problem, require_problem
from ..solution import Solution
from ..status import Callback
from ..tolerances import SMO_TOL
from .budget import Budget
from .readable import solve_readable
from .selection import RULES
from .start import feasible_start

METHODS = tuple(RULES)

READABLE_STEP_CAP = 2_000_000
"""Where a readable SMO ends when ``max_iter`` is None."""


def solve_smo(
    problem: Problem,
    method: str | None = None,
    tol: float = SMO_TOL,
    max_iter: int | None = None,
    time_limit: float | None = None,
    warm_start: Any = None,
    trace: bool = False,
    *,
    callback: Callback | None = None,
) -> Solution:
    """Solve the dual by sequential minimal optimisation.

    Args:
        method: one of the readable rules "textbook", "max-violation" and "second-order".
        tol: stop when no pair violates the KKT conditions by more, in units of the margin.
        max_iter, time_limit: stop after this many pair steps or seconds, with a feasible answer.
        warm_start: a solution or an alpha for the same rows, at any C or ν.
        trace: record each step in ``solution.trace``.
        callback: gets a `Progress` about ten times a second, and returns True to stop.
    """
    require_problem(problem)
    method = method or "second-order"
    if method not in METHODS:
        raise InvalidInputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    tol = as_positive(tol, "tol")
    steps = READABLE_STEP_CAP if max_iter is None else as_count(max_iter, "max_iter", least=0)
    seconds = math.inf if time_limit in (None, math.inf) else as_positive(time_limit, "time_limit")
    budget = Budget(problem, steps, seconds, callback)

    require_solvable(problem)
    start = feasible_start(problem, warm_start)
    return solve_readable(problem, start, method, tol, budget, trace)
