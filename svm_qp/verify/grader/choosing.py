"""Choose which of a submission's candidates to grade, by trying them on one problem."""

from collections.abc import Iterator
from contextlib import closing
from enum import IntEnum, auto
from pathlib import Path

from ..._support.tables import listing
from ...errors import InvalidInputError
from .definitions import Kind
from .diagnosis import diagnose
from .faults import Fault
from .grading import Settings
from .runners import PythonRunner
from .submission import Candidate, Role

MOST_TRIED = 6


class Outcome(IntEnum):
    """What a candidate did with the problem, from the surest sign that it is the work."""

    ALPHAS = auto()  # right or wrong
    INFEASIBLE = auto()  # as from a perceptron or a ridge regression, but also from faulty work
    FAILS = auto()
    EMPTY = auto()  # zeros, or no answer
    UNWRITTEN = auto()


def solvers(found: list[Candidate], path: Path, settings: Settings) -> list[Candidate]:
    """The one to grade, and then the others that a teacher should know of.

    A backup, a reference or a test is never graded: it would earn marks for work that is broken.

    Raises:
        InvalidInputError: only such files hold a solver.
    """
    named = [c for c in found if c.kind < Kind.UNLIKELY and c.kind != Kind.BORROWED]
    work = [c for c in found if c.role != Role.ASIDE]
    tried = [c for c in work if c.kind != Kind.NONE][:MOST_TRIED]
    chosen, outcome = next(iter(work), None), Outcome.EMPTY
    if tried[1:] or (named and tried and tried[0].kind == Kind.UNLIKELY):
        chosen, outcome = min(_trials(tried, path, settings), key=lambda trial: _rank(*trial))
    if chosen is None or (named and chosen.kind >= Kind.UNLIKELY and outcome >= Outcome.FAILS):
        places = [c.within(path) for c in named or found]
        raise InvalidInputError(
            f"the name of {listing(places)} marks it as a backup, a reference or a test, and no "
            "other solver was found; if it is the work, rename it"
        )
    return [chosen, *(other for other in named if other != chosen)]


def runner(solver: Candidate, path: Path, settings: Settings) -> PythonRunner:
    """The way to call a candidate of the submission at ``path``."""
    return PythonRunner((solver.file, solver.name), settings.tol, settings.names, path)


def _rank(solver: Candidate, outcome: Outcome) -> tuple[object, ...]:
    """Work that is written as asked and fails is still the work, though a helper or a copy runs."""
    is_work = solver.tier == (Kind.CLASS, Role.WORK) and outcome != Outcome.UNWRITTEN
    solves = outcome < Outcome.FAILS and solver.kind != Kind.HELPER
    return not (is_work or solves), solver.tier, outcome


def _trials(
    found: list[Candidate], path: Path, settings: Settings
) -> Iterator[tuple[Candidate, Outcome]]:
    """Up to the first that gives feasible alphas other than zeros."""
    for solver in found:
        yield solver, (outcome := _outcome(solver, path, settings))
        if outcome == Outcome.ALPHAS:
            return


def _outcome(solver: Candidate, path: Path, settings: Settings) -> Outcome:
    problem = settings.trials[0].problem
    try:
        with closing(runner(solver, path, settings)) as calls:
            reply = calls.ask(problem, settings.time_limit, settings.seed)
    except InvalidInputError:  # there is nothing of that name to call
        return Outcome.UNWRITTEN
    if reply.alpha is not None:
        symptom = diagnose(problem, reply.alpha, 0.0, settings.tol)
        if symptom and symptom.fault in (Fault.BOX, Fault.EQUALITY):
            return Outcome.INFEASIBLE
        return Outcome.ALPHAS if reply.alpha.any() else Outcome.EMPTY
    assert reply.finding is not None
    if "NotImplementedError" in reply.finding.evidence:
        return Outcome.UNWRITTEN
    return Outcome.EMPTY if reply.finding.fault == Fault.SHAPE else Outcome.FAILS
