"""Try edits, the likeliest first, and rank those that make the solver pass."""

import ast
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from heapq import heappop, heappush
from itertools import count, islice
from statistics import median
from typing import Any

from ....problems import Problem
from ...steps.rules import wrong_move
from ..tracing.locate import wrong_lines
from ..tracing.recorder import same
from ..tracing.run import Run, Step
from .edits import KINDS, Kind, edited
from .experiment import Experiment
from .operands import breaks_symmetry, reads_in
from .patching import Site

FIRST_PACE, LAST_PACE = 0.00025, 0.01
"""Many edits hang, so each gets little time at first."""

RETURNING_PACE = 0.0025
"""For an edit that has passed all else, and must now be seen to end."""

ROOMIER = 3
"""Once it has solved a problem, an edit gets so many times as long."""

LONGER, DEARER = 5, 15
"""An edit that runs out of time goes back in the queue, with so many times the time and cost."""

NEAR, MARGIN = 2, 1.3
"""One that is less remote is recorded, for so many times as long as the first wrong step took.

If it cures that step, it keeps its cost. Recording is too slow to do for every edit.
"""

FEWEST_PROBLEMS, MOST_PROBLEMS = 30, 200
FEWEST_FAILURES, ENOUGH_FAILURES = 5, 12
"""A solver that fails fewer problems might come to pass them by chance."""

DRAWING_SHARE = 0.25
"""Of the time, for finding problems that the solver fails."""

SHARE_LEFT = 1 / 6
"""The share of its failures that a mended solver may keep, since it may have a rarer fault too."""

BEFORE_STEPS = 4
"""Recording its steps is slow, so an edit is first run on so many problems."""

RECORDED, WITH_B = 2, 8
"""The problems on which a mend's working is checked, and those on which its b is."""

ELSEWHERE = 2.5
"""In the ranking, an edit off the suspect's line counts as so many times rarer."""

DEAREST_RIVAL = 60
"""Once there is a mend, the queue ends at this cost."""


@dataclass(frozen=True, order=True)
class Mend:
    """A statement for a site. The least is the best.

    Attributes:
        flaws: the statements that still store a wrong value, and then the answers that are still
            wrong. An edit that only makes up for the fault often leaves some.
        rarity: that of the slip that it undoes.
        turn: of its site. Where two lines disagree, the one that runs first is named.
        left: the problems that are still failed.
    """

    flaws: tuple[int, int]
    rarity: float
    turn: int
    site: Site = field(compare=False)
    statement: str = field(compare=False)
    left: int = field(compare=False)

    def rivals(self, best: "Mend") -> bool:
        """It edits another statement, and is no worse but for one answer, which may be chance."""
        lines, answers = best.flaws
        return self.site is not best.site and self.flaws <= (lines, answers + 1)


@dataclass(order=True)
class _Edit:
    cost: float
    number: int
    site: Site = field(compare=False)
    statement: Any = field(compare=False)
    rarity: float = 0
    tries: int = 0


class Search:
    """A mend must solve the ``example``, and nearly all of the problems that are drawn.

    Attributes:
        sites: in the order that they run, each with its remoteness, which is 1 for the suspect.
        failed, passed: the problems, as the solver did on them with no edit.
    """

    def __init__(
        self, experiment: Experiment, example: Problem, sites: dict[Site, float], seconds: float
    ) -> None:
        self.experiment, self.example, self.sites = experiment, example, sites
        self.seconds, self.deadline = seconds, time.monotonic() + seconds
        self.failed: list[Problem] = []
        self.passed: dict[Problem, float] = {}  # with its pace on each

    def draw(self, problems: Iterator[Problem]) -> bool:
        """Run the solver as it is, until it has failed enough. False if it seldom does."""
        self.failed, self.passed = [], {}
        end = time.monotonic() + DRAWING_SHARE * self.seconds
        for number, problem in enumerate(islice(problems, MOST_PROBLEMS), 1):
            if self.experiment.passes(problem, ROOMIER * FIRST_PACE):
                self.passed[problem] = self.experiment.pace
            else:
                self.failed.append(problem)
            is_enough = len(self.failed) >= ENOUGH_FAILURES and number >= FEWEST_PROBLEMS
            if is_enough or time.monotonic() > end:
                break
        self.failed.sort(key=lambda problem: problem.n)
        return len(self.failed) >= FEWEST_FAILURES

    def mends(self, kinds: dict[Site, list[Kind]]) -> list[Mend]:
        """The best first, of these kinds of edit to each site."""
        steps = self.experiment.recorded(self.example).steps
        wrong_step = next((step for step in steps if wrong_move(step.before, step.after)), None)
        first = max(FIRST_PACE, 2 * median(self.passed.values() or [0]))
        if self.experiment.with_b:  # a run that fails only for its b is as slow once it is mended
            self.experiment.passes(self.example, ROOMIER * FIRST_PACE)
            first = max(first, 2 * self.experiment.pace)
        self.experiment.waits = self.experiment.has_idled  # else to idle is to hang
        found, again = list[Mend](), list[_Edit]()
        for edit in _cheapest_first(self.sites, again, kinds):
            if time.monotonic() > self.deadline or (found and edit.cost > DEAREST_RIVAL):
                break
            if found and not any(found[0].flaws) and edit.rarity > max(found[0].rarity, ELSEWHERE):
                continue
            if any(mend.site is edit.site and not mend.left for mend in found):
                continue
            mend = self._try(edit, pace := first * LONGER**edit.tries)
            if mend is None and pace < LAST_PACE:
                if dearer := self._dearer(edit, wrong_step):
                    heappush(again, replace(edit, cost=edit.cost * dearer, tries=edit.tries + 1))
            elif isinstance(mend, Mend):
                if self._still_fails(max(FEWEST_FAILURES, round(mend.left / SHARE_LEFT)), pace):
                    found = sorted([*found, mend])
                elif not mend.left:
                    break
        return found

    def _dearer(self, edit: _Edit, wrong_step: Step | None) -> float | None:
        """The factor on the cost of an edit that ran out of time. None if a step is still wrong."""
        if not wrong_step or self.sites[edit.site] >= NEAR:
            return DEARER
        with edit.site.replaced_by(edit.statement):
            run = self.experiment.recorded(self.example, round(MARGIN * wrong_step.ended))
        if not steps_rightly(run):
            return None
        is_past = any(same(step.before.alpha, wrong_step.before.alpha) for step in run.steps)
        return 1 if is_past else DEARER

    def _try(self, edit: _Edit, pace: float) -> Mend | bool | None:
        """False if it is no mend, or None if more time might help."""
        left, allowed = 0, len(self.failed) * SHARE_LEFT
        # Python refuses some edits, such as one to the variables that a closure holds.
        with suppress(ValueError, KeyError, SyntaxError), edit.site.replaced_by(edit.statement):
            for number, (verdict, is_required) in enumerate(self._verdicts(pace)):
                left += not verdict
                if not verdict and (is_required or left > min(allowed, 1 + number * SHARE_LEFT)):
                    return verdict
            return self._examine(edit, left, pace) or False
        return False

    def _examine(self, edit: _Edit, left: int, pace: float) -> Mend | None:
        """Look at the working and the b of an edit that has passed."""
        experiment, sites = self.experiment, self.sites
        runs = [experiment.recorded(problem) for problem in self.failed[:RECORDED]]
        if not all(steps_rightly(run, 1) for run in runs):  # a rarer fault may show later
            return None
        wrong = {line for run in runs for line in wrong_lines(run)}
        if edit.site.node.lineno in wrong:  # such as a spoilt b, which only keeps the loop going
            return None
        if experiment.with_b and self._evades_suspect():
            return None
        unjudged = [] if experiment.with_b else self.failed[:WITH_B]
        wrong_b = sum(experiment.returns_rightly(p, pace, with_b=True) is False for p in unjudged)
        if wrong_b > len(unjudged) / 2 and sites[edit.site] > 1 and 1 in sites.values():
            return None  # half a mend does not outweigh the tracer
        flaws = len(wrong), left + wrong_b
        turn = [*sites].index(edit.site)
        return Mend(flaws, edit.rarity, turn, edit.site, ast.unparse(edit.statement), left)

    def _evades_suspect(self) -> bool:
        """The suspect no longer runs, as when an emptied list sends b to its fallback."""
        lines = {site.node.lineno for site, remoteness in self.sites.items() if remoteness == 1}
        recorders = (self.experiment.recorded(p).recorder for p in self.failed[:WITH_B])
        return bool(lines) and all(
            r.is_whole and not any(e.statement.line in lines for e in r.events) for r in recorders
        )

    def _verdicts(self, pace: float) -> Iterator[tuple[bool | None, bool]]:
        """Each test of the solver as it stands, the quickest first, and whether it must pass."""
        experiment, example = self.experiment, self.example
        # A large example is slow to hang on, so it waits behind smaller problems.
        at = sum(problem.n < example.n - 1 for problem in self.failed[: BEFORE_STEPS - 1])
        problems = [*self.failed[:at], example, *self.failed[at:], *self.passed]
        for number, problem in enumerate(problems):
            if number == BEFORE_STEPS:
                yield steps_rightly(experiment.recorded(example)), True
            yield experiment.passes(problem, pace * (ROOMIER if number else 1)), problem is example
        yield experiment.returns_rightly(example, max(pace, RETURNING_PACE)), True

    def _still_fails(self, least: int, pace: float) -> bool:
        """Without the edit. More time, or a state that some edit left, may have been the cure."""
        failed = (p for p in self.failed if not self.experiment.passes(p, ROOMIER * pace))
        return len([*islice(failed, least)]) == least


def likeliest(mends: list[Mend], sites: dict[Site, float]) -> Mend:
    """The best. But one with flaws yields to an edit of the suspect that does about as well."""
    best = min(mends)
    own = (mend for mend in mends if sites[mend.site] == 1 and mend.rivals(best))
    return min(own, default=best) if any(best.flaws) and sites[best.site] > 1 else best


def steps_rightly(run: Run, most: int | None = None) -> bool:
    """Its first steps go to their pair's optimum. Shorter ones reach the right answer too."""
    return not any(wrong_move(step.before, step.after) for step in run.steps[:most])


def _cheapest_first(
    sites: dict[Site, float], queue: list[_Edit], kinds: dict[Site, list[Kind]]
) -> Iterator[_Edit]:
    """Each kind of edit waits in the queue at its least cost, and is worked out in its turn."""
    numbers, seen = count(), {(site, ast.unparse(site.node), 0) for site in sites}
    needed = {site: site.operands.needed_in(site.node) for site in sites}
    twins = {site: site.operands.twins_of(site.node) for site in sites}
    for site, remoteness in sites.items():
        for kind in kinds[site]:
            heappush(queue, _Edit(remoteness * KINDS[kind], next(numbers), site, kind))
    while queue:
        site = (edit := heappop(queue)).site
        if edit.statement in KINDS:
            for cost, statement in edited(site.node, edit.statement, site.operands):
                rarity = cost if sites[site] == 1 else cost * ELSEWHERE
                heappush(queue, _Edit(sites[site] * cost, next(numbers), site, statement, rarity))
        elif (key := (site, text := ast.unparse(edit.statement), edit.tries)) not in seen:
            seen.add(key)
            # To leave a variable unread only goes round the statement that made it.
            reads_all = needed[site] <= reads_in(edit.statement).keys()
            if reads_all and not breaks_symmetry(text, twins[site]):
                yield edit
