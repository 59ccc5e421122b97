"""What a grading found, as a report and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..._console import legible
from ..._support.arrays import Array, json_ready
from ..._support.pickles import Stored
from ..._support.tables import Block, Report, Table, cell, listing, printable
from ...problems import Problem
from ...solution.result import Solution
from ..steps.check import ROUNDED, StepReport
from .advice import (
    BY_FAULT,
    BY_FORM,
    BY_GROUP,
    BY_HINT,
    BY_QUANTITY,
    CIRCUMSTANCES,
    ENDS_BY_FORM,
    INFEASIBLE_START,
    ON_ANY_PROBLEM,
    headline,
)
from .faults import Fault, Symptom
from .location import Location
from .runners import Reply, describe
from .suite import Group, Trial

SHOWN_ROWS = 20
"""The most rows of a counterexample that are printed."""

REPLAY = "To replay it:"
OTHERS = "The other causes, each with a replay that shrinks and locates it:"


@dataclass(frozen=True, eq=False)
class Attempt:
    """A trial, the solver's reply, and what is wrong with it, if anything."""

    trial: Trial
    reply: Reply
    finding: Symptom | None

    @property
    def fault(self) -> Fault | None:
        return self.finding.fault if self.finding else None


@dataclass(frozen=True)
class Cause:
    """The failures that seem to share a cause.

    Attributes:
        group: `PLAIN`, unless the fault shows only on another group's problems.
        finding, problem, replay: the symptom on the smallest of them, its name, and how to run it.
    """

    finding: Symptom
    group: Group
    count: int
    problem: str
    replay: str


@dataclass(frozen=True, eq=False, repr=False)
class Counterexample(Stored, Report):
    """A small problem that the solver gets wrong.

    Attributes:
        name, rows: the problem of the suite that it was cut from, and the rows that were kept.
        alpha, b: the solver's answer, or None if it gave none.
        minimal: dropping any one row makes the fault go away.
        replay: a command, or for a function a Python call, that runs just this problem.
        runs: (failures, runs) on this problem, if the solver's result is random.
    """

    problem: Problem
    name: str
    rows: tuple[int, ...]
    alpha: Array | None
    b: float | None
    minimal: bool
    replay: str
    runs: tuple[int, int] | None = None

    @cached_property
    def reference(self) -> Solution:
        """A right answer."""
        from ...qp.solve import solve_dual  # slow to import, and not needed for a pass

        return solve_dual(self.problem)

    def blocks(self) -> Sequence[Block]:
        problem, right = self.problem, self.reference
        given = [None] * problem.n if self.alpha is None else self.alpha
        shown = np.arange(problem.n)
        if self.alpha is not None:
            shown = np.argsort(-np.abs(self.alpha - right.alpha), kind="stable")
        rows: list[Sequence[Any]] = [
            (i, f"({listing(problem.X[i])})", f"{problem.y[i]:+.0f}", given[i], right.alpha[i])
            for i in sorted(shown[:SHOWN_ROWS])
        ]
        low, high = (_tidy(end) for end in right.b_interval)
        rows += [("b", "", "", self.b, low if low == high else f"{cell(low)} to {cell(high)}")]
        name = problem.parameter_name
        title = (
            f"It fails on these {problem.n} points of the problem {self.name}, with "
            + (f"{name} = {problem.parameter:.6g} and " if name else "")
            + f"the kernel {problem.kernel!r}"
            + (f" ({SHOWN_ROWS} are shown)" if problem.n > SHOWN_ROWS else "")
            + (". It is random, and fails {} of {} runs:".format(*self.runs) if self.runs else ":")
        )
        return [title, Table(("row", "x", "y", "your alpha", "a right alpha"), rows, 2)]

    def to_dict(self) -> dict[str, Any]:
        right = self.reference
        return {
            "name": self.name,
            "rows": list(self.rows),
            "minimal": self.minimal,
            "runs": self.runs and dict(zip(("failed", "total"), self.runs, strict=True)),
            **describe(self.problem),
            "alpha": json_ready(self.alpha),
            "b": json_ready(self.b),
            "reference": {
                "alpha": right.alpha.tolist(),
                "b": right.b,
                "b_interval": list(right.b_interval),
                "dual_objective": right.dual_objective,
            },
            "replay": self.replay,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Grade(Stored, Report):
    """The verdict on a solver. It is true if the solver passed.

    Attributes:
        solver: its name.
        tol: the tolerance that it claimed.
        seed: chose the random problems.
        outcomes: one for each problem that was run.
        skipped: the problems that were not, after slow failures, hangs or deaths of the process.
        finding: the commonest fault on the plain problems, with the counterexample's evidence.
        only: the groups of problems to which that fault is confined, if it is.
        counterexample: a small problem that shows it.
        printed: the last lines that the solver printed on the counterexample.
        form: "soft", "hard" or "nu".
        location: the faulty line, with ``file``, ``line`` and ``quantity``. It is None where the
            tracer cannot tell, and for a program.
        steps: the check of its steps on the counterexample, if they could be seen.
        causes: every cause of failure, with the leading one first.
    """

    solver: str
    tol: float
    seed: int
    outcomes: tuple[Attempt, ...]
    skipped: tuple[Trial, ...] = ()
    finding: Symptom | None = None
    only: tuple[Group, ...] = ()
    counterexample: Counterexample | None = None
    printed: str = ""
    form: str = "soft"
    location: Location | None = None
    steps: StepReport | None = None
    causes: tuple[Cause, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether it got every problem right."""
        return self.finding is None

    def __bool__(self) -> bool:
        return self.passed

    @property
    def fault(self) -> Fault | None:
        """The fault that the report leads with."""
        return self.finding.fault if self.finding else None

    @property
    def solved(self) -> int:
        """How many problems it got right."""
        return sum(outcome.finding is None for outcome in self.outcomes)

    @property
    def total(self) -> int:
        """How many problems there were."""
        return len(self.outcomes) + len(self.skipped)

    @property
    def diagnosis(self) -> str | None:
        """The fault in one sentence."""
        if self.fault is None:
            return None
        text = INFEASIBLE_START if self._began_wrong else headline(self.fault, self.form, self.only)
        return f"{text[0].upper()}{text[1:]}."

    @property
    def advice(self) -> str | None:
        """Where to look for the bug."""
        if self.finding is None or self.counterexample is None:
            return None
        if self.location and self.location.quantity in ("L", "H") and self.form in ENDS_BY_FORM:
            return ENDS_BY_FORM[self.form]
        advice = self._by_group(self.finding, self.counterexample)
        advice.append(BY_FORM.get((self.form, self.finding.fault), ""))
        solved = {outcome.trial.name for outcome in self.outcomes if not outcome.fault}
        by_scale = [o.trial.name for o in self.outcomes if o.fault and o.trial.twin in solved]
        if len(by_scale) > 1 and self.counterexample.name not in by_scale:  # one could be chance
            text = f"It fails {by_scale[0]}, which it solves in other units."
            advice.append(f"{text} {BY_GROUP[Group.RESCALED]}")
        return "\n\n".join(filter(None, advice)) or None

    def blocks(self) -> Sequence[Block]:
        """The report."""
        score = (
            f"{self.solver} solved {self.solved} of {self.total} problems "
            f"at tol {self.tol:g} (seed {self.seed})."
        )
        if self.finding is None:
            return [f"PASSED: {score}"]
        if self.skipped:
            score += f" {len(self.skipped)} were not tried."
        example = self.counterexample
        blocks = [
            f"FAILED: {score}",
            self._causes() if example and self.total > 1 else None,
            f"Diagnosis: {self.diagnosis}",
            *(example.blocks() if example else ()),
            self.finding.evidence,
            self.printed and f"Its last output:\n{self.printed}",
            *(() if self.steps is None else self.steps.blocks()),
            *self._located(),
            self.advice,
            self._other_crash(),
            example and self._replays(),
        ]
        return [block for block in blocks if block]

    def __repr__(self) -> str:
        text = super().__repr__()
        if self.counterexample is None:
            return text
        # A command must survive a copy and paste, so it is not wrapped with the rest.
        return text[: text.rindex(OTHERS if self.causes[1:] else REPLAY)] + legible(
            printable(self._replays())
        )

    def to_dict(self) -> dict[str, Any]:
        """The grade as JSON values.

        Returns:
            What ``svm-qp grade --json`` prints.
        """
        finding = self.finding
        runs = [(o.trial, o.fault or "passed") for o in self.outcomes]
        return {
            "format": 1,
            "passed": self.passed,
            "solver": self.solver,
            "form": self.form,
            "tol": self.tol,
            "seed": self.seed,
            "solved": self.solved,
            "total": self.total,
            "fault": self.fault,
            "only": list(self.only),
            "diagnosis": self.diagnosis,
            "evidence": finding and finding.evidence,
            "pair": finding and finding.pair and list(finding.pair),
            "gain": finding and finding.gain,
            "location": self.location and asdict(self.location),
            "steps": None if self.steps is None else self.steps.to_dict(),
            "advice": self.advice,
            "printed": self.printed,
            "counterexample": self.counterexample and self.counterexample.to_dict(),
            "causes": [
                {"fault": c.finding.fault, "group": c.group, "count": c.count}
                | {"problem": c.problem, "evidence": c.finding.evidence, "replay": c.replay}
                for c in self.causes
            ],
            "problems": [
                {"name": trial.name, "group": trial.group, "n": trial.problem.n, "result": result}
                for trial, result in runs + [(trial, "skipped") for trial in self.skipped]
            ],
        }

    @property
    def _began_wrong(self) -> bool:
        return self.steps is not None and self.steps.quantity == "start"

    def _other_crash(self) -> str | None:
        """A traceback is always worth seeing, even behind a more basic fault."""
        for outcome in self.outcomes:
            if outcome.finding and outcome.fault == Fault.CRASH != self.fault:
                return f"It also crashed on {outcome.trial.name}. {outcome.finding.evidence}"
        return None

    def _by_group(self, symptom: Symptom, example: Counterexample) -> list[str]:
        """The advice for the counterexample's group, as far as the plain problems bear it out."""
        group = next(o.trial.group for o in self.outcomes if o.trial.name == example.name)
        if group == Group.PLAIN or (self.location and self.location.quantity in ON_ANY_PROBLEM):
            return [self._specific_advice(symptom)]
        is_apart = symptom.pair and len(np.unique(example.problem.X[[*symptom.pair]], axis=0)) > 1
        if group in self.only and not (group == Group.DUPLICATES and is_apart):
            return [BY_GROUP[group]]
        specific = self._specific_advice(symptom)
        return [specific, f"If it fails only {CIRCUMSTANCES[group]}: {BY_GROUP[group]}"]

    def _specific_advice(self, symptom: Symptom) -> str:
        """For the line or the step that went wrong, if that is known, else for the symptom."""
        is_rounded = self.steps is not None and self.steps.message.endswith(ROUNDED)
        wrong = self.location or (None if is_rounded else self.steps)
        quantity = None if wrong is None else wrong.quantity
        if quantity == "box" and symptom.fault == Fault.NAN:  # no clip mends a NaN
            quantity = None
        hint = symptom.hint
        if symptom.fault == Fault.BOX and any(
            a.fault == Fault.EQUALITY or (a.finding and a.finding.hint == "unbalanced")
            for a in self.outcomes
        ):
            hint = "unbalanced"
        return (
            BY_QUANTITY.get(quantity or "")
            or BY_HINT.get(hint or "")
            or BY_FAULT.get(symptom.fault, "")
        )

    def _located(self) -> list[Block]:
        if (location := self.location) is None:
            return []
        edit = location.edit and f"Try instead:\n    {location.edit}"
        return [f"Look at {location}:\n{location.source}", location.message, edit or ""]

    def _title(self, cause: Cause) -> str:
        when = f" ({CIRCUMSTANCES[cause.group]})" if cause.group in CIRCUMSTANCES else ""
        if self._began_wrong and cause is self.causes[0]:
            return INFEASIBLE_START + when
        return headline(cause.finding.fault, self.form) + when

    def _causes(self) -> Table:
        rows = [(self._title(cause), cause.problem, cause.count) for cause in self.causes]
        return Table(("fault", "for example on", "problems"), rows, text_columns=2)

    def _replays(self) -> str:
        assert self.counterexample is not None
        others = "".join(f"\n# {self._title(cause)}\n{cause.replay}" for cause in self.causes[1:])
        return f"{OTHERS}{others}\n\n" * bool(others) + f"{REPLAY}\n{self.counterexample.replay}"


def _tidy(b: float) -> float:
    """As b is in units of the margin, 1e-17 is rounding and reads better as 0."""
    return round(b, 10)
