"""One grading: run the suite, shrink the leading failure, rerun it, and locate it."""

import math
import shlex
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ..._support.arrays import Array
from ...errors import SVMError
from .causes import by_cause, confined, merged, settle_sign_of_b
from .diagnosis import diagnose
from .faults import Fault, Symptom
from .results import Attempt, Cause, Counterexample, Grade
from .runners import Runner, Traced
from .shrinking import Rows, shrink
from .suite import Group, Trial

MOST_RESTARTS = 3
"""The run ends when the solver has crashed its process this often."""

MOST_HANGS = 4
"""After this many with no answer in a group of problems, the rest of that group is skipped."""

FAILING_SECONDS, FAILING_LIMITS = 60.0, 3
"""The time that a solver gets for failing, or so many time limits if that is longer."""

RERUNS = 5
"""How often a counterexample is run in all, to show whether the solver is random.

If the runs have taken half of `FAILING_SECONDS`, two will do.
"""

MOST_SHRUNK, FEW_ROWS = 5, 3
"""So many failures are shrunk, until one comes down to so few rows."""

MOST_TRACED, LARGEST_TRACED = 3, 20
"""If the counterexample shows no wrong value, so many more failures of so many rows are traced."""

ENDINGS = "exit", "partner", "skip", "test"

UNTRACED = Fault.SHAPE, Fault.PREDICTION, Fault.SCALE


@dataclass(frozen=True)
class Procedure:
    """``options`` are those of the caller's that a replay must repeat.

    ``for_marks``, a solver that is slow to fail still gets every problem, since each one counts.
    """

    runner: Runner
    form: str
    tol: float
    seed: int
    time_limit: float
    shrink_time: float
    edit_time: float
    options: dict[str, Any]
    progress: Callable[[str], object]
    for_marks: bool

    def run(self, trials: list[Trial]) -> Grade:
        """The grade."""
        attempts = settle_sign_of_b(self._attempt_all(trials))
        tried = {attempt.trial.name for attempt in attempts}
        skipped = tuple(trial for trial in trials if trial.name not in tried)
        grade = Grade(self.runner.name, self.tol, self.seed, attempts, skipped, form=self.form)
        if not (causes := by_cause(attempts)):
            return grade
        lead = causes[0][0]
        if self.runner.unloadable and len(attempts) == 1:
            return replace(grade, finding=lead.finding, printed=lead.reply.printed)

        small, minimal = self._smallest(causes[0], _patience(attempts))
        self.progress(f"tracing {lead.trial.name}")
        location, steps, remark = self._trace(small)
        # A wrong value says more than the end of a loop, and may show only on another problem.
        alike = (a for a in causes[0] if a is not small and a.trial.group == lead.trial.group)
        others = [a for a in alike if a.trial.problem.n <= LARGEST_TRACED]
        for other in others[:MOST_TRACED] if lead.fault != Fault.HANG else ():
            if (location and location.quantity not in ENDINGS) or (
                location is None and steps is not None and not steps.ok
            ):
                break
            found, its_steps, _ = self._trace(other)
            if found and not (location and found.quantity in ENDINGS):
                small, minimal, location, steps = other, False, found, its_steps
        runs = self._rerun(small, _patience(attempts))
        if self.edit_time:
            self.progress("trying small edits")
            location = self.runner.mend(small.trial.problem, self.edit_time) or location

        trial, reply, finding = small.trial, small.reply, small.finding
        assert finding is not None
        rows = trial.rows or tuple(range(trial.problem.n))
        example = Counterexample(
            trial.problem,
            trial.name,
            rows,
            reply.alpha,
            reply.b,
            minimal,
            self._replay(trial),
            runs,
        )
        return replace(
            grade,
            finding=replace(finding, evidence=finding.evidence + remark),
            only=confined(attempts, small),
            counterexample=example,
            printed=reply.printed,
            location=location,
            steps=steps,
            causes=tuple(self._cause(failures) for failures in merged(causes, steps)),
        )

    def _attempt(self, trial: Trial, seconds: float, rerun: int = 0) -> Attempt:
        reply = self.runner.ask(trial.problem, seconds, self.seed + rerun)
        if reply.alpha is None:
            return Attempt(trial, reply, reply.finding)
        if reply.b is None:  # only optimal alphas are kept
            alone = diagnose(trial.problem, reply.alpha, math.nan, self.tol)
            assert alone is not None and reply.finding is not None
            finding = replace(reply.finding, optimal=alone.optimal)
            return Attempt(trial, reply if alone.optimal else replace(reply, alpha=None), finding)
        symptom = diagnose(trial.problem, reply.alpha, reply.b, self.tol)
        if symptom and reply.finding and reply.is_late:
            symptom = replace(symptom, evidence=f"{symptom.evidence} {reply.finding.evidence}")
        return Attempt(trial, reply, symptom or reply.finding)

    def _attempt_all(self, trials: list[Trial]) -> list[Attempt]:
        """After a hang, the solver gets only a short time for each problem."""
        attempts: list[Attempt] = []
        for number, trial in enumerate(trials, 1):
            if self._has_seen_enough(attempts, trial.group):
                continue
            self.progress(f"problem {number} of {len(trials)}: {trial.name}")
            short = 2 * _patience(attempts) * max(1, trial.problem.n / 40)
            has_hung = any(attempt.reply.is_late for attempt in attempts)
            seconds = min(short, self.time_limit) if has_hung else self.time_limit
            attempts.append(self._attempt(trial, seconds))
            crashes = sum(a.reply.restart and a.fault != Fault.HANG for a in attempts)
            if crashes == MOST_RESTARTS or self.runner.unloadable:
                break
        return attempts

    def _has_seen_enough(self, attempts: list[Attempt], group: Group) -> bool:
        """It hangs on this group, or has spent its time for failing and this group's share."""
        own = [a.reply for a in attempts if a.fault and a.trial.group == group]
        if sum(reply.is_late and reply.alpha is None for reply in own) >= MOST_HANGS:
            return True
        if self.for_marks or len(own) < 2:  # one failure could be chance
            return False
        allowed = max(FAILING_SECONDS, FAILING_LIMITS * self.time_limit)
        is_spent = sum(a.reply.seconds for a in attempts if a.fault) > allowed
        return is_spent and sum(reply.seconds for reply in own) > allowed / len(Group)

    def _smallest(self, failures: list[Attempt], patience: float) -> tuple[Attempt, bool]:
        """Shrink the first failure, and if that leaves many rows, the next few."""
        deadline = time.monotonic() + self.shrink_time
        found = [self._shrink(failures[0], patience, self.shrink_time)]
        for failure in failures[1:MOST_SHRUNK] if failures[0].fault != Fault.HANG else ():
            left, alike = (
                deadline - time.monotonic(),
                failure.trial.group == failures[0].trial.group,
            )
            if found[-1][0].trial.problem.n <= FEW_ROWS or left <= 0 or not alike:
                break
            found.append(self._shrink(failure, patience, left))
        return min(found, key=lambda pair: pair[0].trial.problem.n)

    def _shrink(self, failure: Attempt, patience: float, budget: float) -> tuple[Attempt, bool]:
        """The same fault on fewer rows, and whether those are minimal.

        The search waits only ``patience`` seconds for an answer, so a hang is confirmed after it.
        """
        if failure.trial.rows is not None:
            return failure, False
        self.progress(f"shrinking {failure.trial.name}")
        found, seconds = [failure], min(patience, self.time_limit)

        def fails(rows: Rows) -> bool:
            try:
                part = failure.trial.part(rows)
            except SVMError:  # ν does not suit these rows
                return False
            if (attempt := self._attempt(part, seconds)).fault == failure.fault:
                found.append(attempt)
            return found[-1] is attempt

        minimal = shrink(failure.trial.problem.y, fails, budget)[1]
        small = found[-1]
        if small is not failure and small.fault == Fault.HANG and seconds < self.time_limit:
            small = self._attempt(small.trial, self.time_limit)
        return (small, minimal) if small.fault == failure.fault else (failure, False)

    def _rerun(self, failure: Attempt, patience: float) -> tuple[int, int] | None:
        """(failures, runs), if the solver's result changes from one run to the next."""

        def result(attempt: Attempt) -> tuple[Fault | None, Any]:
            alpha: Array | None = attempt.reply.alpha
            return attempt.fault, None if alpha is None else alpha.tobytes()

        if failure.reply.restart:
            return None
        seconds = min(2 * patience, self.time_limit)
        runs = [failure, self._attempt(failure.trial, seconds, 1)]
        while len(runs) < RERUNS and sum(run.reply.seconds for run in runs) < FAILING_SECONDS / 2:
            runs.append(self._attempt(failure.trial, seconds, len(runs)))
        varies = len({result(attempt) for attempt in runs}) > 1
        return (sum(bool(attempt.fault) for attempt in runs), len(runs)) if varies else None

    def _trace(self, failure: Attempt) -> Traced:
        assert failure.fault is not None
        if failure.fault in UNTRACED:
            return Traced()
        for _ in range(RERUNS):  # a solver with its own randomness may need a few tries
            if found := self.runner.trace(failure.trial.problem, failure.fault, self.seed):
                return found
        return Traced()

    def _cause(self, failures: list[Attempt]) -> Cause:
        first = failures[0]
        assert isinstance(first.finding, Symptom)
        return Cause(
            first.finding,
            first.trial.group,
            len(failures),
            first.trial.name,
            self._replay(first.trial),
        )

    def _replay(self, trial: Trial) -> str:
        given = {"problem": trial.name, **({"rows": list(trial.rows)} if trial.rows else {})}
        given |= self.options
        if self.runner.arguments is None:
            keywords = ", ".join(f"{name}={value!r}" for name, value in given.items())
            return f"sq.grade({self.runner.variable}, {keywords})"
        words = ["svm-qp", "grade", *self.runner.arguments]
        for name, value in given.items():
            text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
            words += [f"--{name.replace('_', '-')}", text]
        return shlex.join(words)


def _patience(attempts: tuple[Attempt, ...] | list[Attempt]) -> float:
    """The seconds after which a small problem is taken to hang."""
    answered = (a.reply.seconds for a in attempts if not a.reply.is_late)
    return max(0.5, 5 * max(answered, default=0))
