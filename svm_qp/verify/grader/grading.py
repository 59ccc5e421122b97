"""`grade`, and its options."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._support.arrays import as_count, as_number, as_positive
from ..._support.limits import as_seconds
from ..._support.tables import listing
from ...errors import InvalidInputError
from ...problems import FORMS
from . import worker
from .calling import Attributes
from .procedure import Procedure
from .results import Grade
from .runners import ProgramRunner, PythonRunner, Runner, file_and_name
from .suite import Trial, build_suite

__all__ = ["Grade", "assert_passes", "grade"]

TOL = 1e-3

TIME_LIMIT = 20.0
"""Long enough for a solver that compiles itself on its first call."""

EDIT_TIME = 10.0

TOL_RANGE = 1e-10, 0.1
"""Below this a right solver's rounding shows, and above it a wrong answer passes."""

LONGEST_TIME_LIMIT = 86_400.0

REPLAYED = "form", "seed", "tol", "time_limit", "fit", "alpha", "b"
"""The options that a replay repeats, where they are not the default."""


def grade(
    solver: Callable[..., Any] | str | Path | None = None,
    *,
    command: str | Sequence[str | Path] | None = None,
    tol: float = TOL,
    linear_only: bool = False,
    seed: int = 0,
    time_limit: float = TIME_LIMIT,
    shrink_time: float = 5.0,
    problem: str | None = None,
    rows: Sequence[int] | None = None,
    progress: Callable[[str], object] | None = None,
    form: str = "soft",
    fit: str = "fit",
    alpha: str = "alpha",
    b: str = "b",
    edit_time: float = EDIT_TIME,
) -> Grade:
    """Put a solver through the suite, in a child process. This is no sandbox.

    Args:
        solver: ``solve(X, y, C, kernel) -> (alpha, b)``, a class that is used as
            ``Class(C=C, kernel=kernel).fit(X, y)``, or the place of either as "FILE.py:NAME" or
            "FILE.ipynb:NAME". y holds ±1, and ``kernel`` takes two matrices or two points.
        command: in place of ``solver``, a program that reads a problem as JSON and writes
            ``{"alpha": [...], "b": ...}``.
        tol: the KKT tolerance that the solver claims, in units of the margin.
        linear_only: leave out the problems with other kernels.
        seed: chooses the random problems.
        time_limit: seconds for each problem.
        shrink_time: seconds to spend on making a failing problem smaller.
        problem: run only the problem of this name.
        rows: and only these rows of it.
        progress: gets a few words on each problem as it starts.
        form: "soft"; "hard", where C is inf or is left out; or "nu", where ν takes C's place.
        fit: the name of a class's fitting method.
        alpha: the name of its attribute that holds the alphas. It may be dotted.
        b: the name of the one that holds b.
        edit_time: seconds to spend on running a failing Python solver with small edits, in search
            of the statement that is at fault. With 0, no edited code is run.

    Returns:
        The verdict, with a diagnosis, a small counterexample and the faulty line if it failed.

    Raises:
        InvalidInputError: an option is out of range, or the solver cannot be found or started.

    Example:
        >>> import svm_qp as sq
        >>> print(sq.grade(lambda X, y, C, kernel: (0 * y, 0), problem="two-points").fault)
        stopped_early
    """
    if worker.loading:  # the solver's own file grades it: importing that file must end here
        raise SystemExit("grade was called while the solver was being imported")
    options = tol, linear_only, seed, time_limit, shrink_time, problem, rows, form, fit, alpha, b
    settings = Settings(*options, edit_time)
    if (solver is None) == (command is None):
        raise InvalidInputError("give one solver: a function, FILE.py:FUNCTION or a command")
    if command is not None:
        return settings.grade(ProgramRunner(command, settings.tol), progress)
    source = solver if callable(solver) else file_and_name(solver)
    return settings.grade(PythonRunner(source, settings.tol, settings.names), progress)


def assert_passes(solver: Callable[..., Any] | str | Path | None = None, **options: Any) -> Grade:
    """`grade` for a test.

    Args:
        solver: as for `grade`.
        **options: the other arguments of `grade`.

    Returns:
        The grade, if the solver passed.

    Raises:
        AssertionError: it failed. The message is the report.
        InvalidInputError: as for `grade`.
    """
    __tracebackhide__ = True
    if not (result := grade(solver, **options)).passed:
        raise AssertionError(repr(result))
    return result


@dataclass
class Settings:
    """`grade`'s options, validated, with the problems that they choose."""

    tol: float = TOL
    linear_only: bool = False
    seed: int = 0
    time_limit: float = TIME_LIMIT
    shrink_time: float = 5.0
    problem: str | None = None
    rows: Sequence[int] | None = None
    form: str = "soft"
    fit: str = "fit"
    alpha: str = "alpha"
    b: str = "b"
    edit_time: float = EDIT_TIME

    def __post_init__(self) -> None:
        self.tol, self.seed = _validate_tol(self.tol), as_count(self.seed, "seed", least=0)
        self.time_limit = min(as_seconds(self.time_limit), LONGEST_TIME_LIMIT)
        for option in ("shrink_time", "edit_time"):
            if (seconds := as_number(vars(self)[option], option)) < 0:
                raise InvalidInputError(f"{option} must be 0 or more, not {vars(self)[option]}")
            setattr(self, option, min(seconds, LONGEST_TIME_LIMIT))
        if self.form not in FORMS:
            raise InvalidInputError(f"form must be one of {', '.join(FORMS)}, not {self.form!r}")
        self.names = Attributes(self.fit, self.alpha, self.b)
        for option, name in vars(self.names).items():
            if not (isinstance(name, str) and all(map(str.isidentifier, name.split(".")))):
                raise InvalidInputError(f"{option} must be the name of an attribute, not {name!r}")
        suite = build_suite(self.seed, self.linear_only, self.form)
        self.trials = _select(suite, self.problem, self.rows)

    def grade(
        self,
        runner: Runner,
        progress: Callable[[str], object] | None = None,
        for_marks: bool = False,
    ) -> Grade:
        """Grade one solver, and end its processes."""
        given = {k: vars(self)[k] for k in REPLAYED if vars(self)[k] != getattr(Settings, k)}
        limits = self.tol, self.seed, self.time_limit, self.shrink_time, self.edit_time
        procedure = Procedure(runner, self.form, *limits, given, progress or str, for_marks)
        with closing(runner):
            return procedure.run(self.trials)


def _validate_tol(tol: float) -> float:
    tol, (least, most) = as_positive(tol, "tol"), TOL_RANGE
    if not least <= tol <= most:
        raise InvalidInputError(f"tol must be between {least:g} and {most:g}, not {tol:g}")
    return tol


def _select(trials: list[Trial], name: str | None, rows: Sequence[int] | None) -> list[Trial]:
    if name is None:
        if rows is not None:
            raise InvalidInputError("rows needs the name of the problem that they belong to")
        return trials
    named = {trial.name: trial for trial in trials}
    if name not in named:
        raise InvalidInputError(f"the suite has no problem {name!r}; it has {listing(list(named))}")
    if rows is None:
        return [named[name]]
    kept, n = [as_count(row, "each row", least=0) for row in rows], named[name].problem.n
    if not kept or max(kept) >= n:
        raise InvalidInputError(f"choose some of the rows 0 to {n - 1} of {name}")
    return [named[name].part(kept)]
