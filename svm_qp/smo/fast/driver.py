"""The fast SMO: in each round, choose a working set, optimise it alone, and update the rest."""

import math

import numpy as np

from ...arrays import Array, Indices
from ...feasibility import MOST_GRAM_ROWS, require_solvable
from ...levels import alpha_unit
from ...problems import NuSVM, Problem
from ...solution import Solution
from ...status import Stats, Status
from ...tolerances import CHECK_TOL, EPS
from ..budget import Budget
from .gram import fast_expand
from .newton import newton_steps
from .pairs import pair_steps
from .state import Block, FeatureState, KernelState, State
from .survey import Survey
from .threads import Team

FRESH_ROWS = 256
MOST_KEPT_ROWS = 1792
REDUCTION = 0.1
LEAST_SLEEPERS = 0.2
WAKE_EVERY = 0.01
MOST_IDLE_ROUNDS = 20
MOST_RECOMPUTATIONS = 3
POLISH = 1e-4
BOUND_DUST = 1e-10
PAIRS_PER_ROW = 8
DEBUG = False


def solve_fast(problem: Problem, start: Array, tol: float, budget: Budget) -> Solution:
    """Run from the feasible alpha ``start``."""
    with Team() as team:
        state = (KernelState if problem.features is None else FeatureState)(problem, start, team)
        run = Run(state, tol, budget)
        stop = run.solve()
    if stop == Status.PRECISION_LIMIT and problem.n > MOST_GRAM_ROWS:
        require_solvable(problem, state.alpha)
    stats = Stats("SMO (fast)", stop, budget.seconds, run.pair_steps, run.newton_steps)
    scores = state.linear - state.F if state.awake else None
    return Solution(problem, state.alpha, stats, tol, own_scores=scores, expansion=fast_expand)


class Run:
    """The steps of one solve."""

    def __init__(self, state: State, tol: float, budget: Budget) -> None:
        self.state, self.tol, self.budget = state, tol, budget
        self.pair_steps = self.newton_steps = 0
        self.zigzag = 0.0
        self.gain = 0.0
        problem = state.problem
        self.reach = 1.0
        if not isinstance(problem, NuSVM):
            lighter = min(state.high.sum(), -state.low.sum())
            self.reach = min(1.0, lighter * state.radius**2) or 1.0 if state.radius else 1.0

    def solve(self) -> Status:
        state = self.state
        stop = self.converge()
        if stop == Status.OPTIMAL and self.tol <= CHECK_TOL:
            stop = self.polish()
        for attempt in range(MOST_RECOMPUTATIONS):
            if stop.cut_short:
                break
            survey = Survey(state)
            drifted = state.drift > max(self.target(survey), state.noise) / 4
            snapped = attempt < 2 and self.round_to_bounds(survey)
            if drifted:
                state.recompute()
            if not (drifted or snapped):
                break
            stop = self.polish()
        return stop

    def target(self, survey: Survey) -> float:
        return max(self.tol, 8 * EPS) * survey.rho * self.reach

    def converge(self) -> Status:
        state = self.state
        lowest, gain, idle, woken_at = math.inf, self.gain, 0, math.inf
        while True:
            survey = Survey(state)
            violation, target = survey.violation, self.target(survey)
            if violation < lowest / 2 or self.gain - gain > 1e-12 * abs(self.gain):
                lowest, gain, idle = min(lowest, violation), self.gain, 0
            idle += 1
            stuck = idle > MOST_IDLE_ROUNDS
            if state.awake:
                woken_at = violation
                if violation <= target:
                    return Status.OPTIMAL
                if stuck:
                    return Status.PRECISION_LIMIT
            elif stuck or violation <= max(target, WAKE_EVERY * woken_at):
                state.wake()
                if DEBUG:
                    print("wake", self.budget.seconds)
                continue
            in_margins = violation / survey.rho if survey.rho else math.inf
            if stop := self.budget.spent(self.pair_steps, in_margins, state.alpha):
                return stop
            if isinstance(state, KernelState) and state.noise > (
                1.0 if len(state.totals) == 1 else math.inf
            ):
                state.wake()
                return Status.PRECISION_LIMIT

            rows = self.working_set(survey)
            self.shrink(survey, rows)
            goal = max(REDUCTION * violation, 0.9 * target)
            free = min(np.count_nonzero(survey.free), len(rows))
            if self.zigzag >= self.newton_cost(free, len(rows)):
                self.newton_round(rows, goal, free)
            else:
                self.pair_round(rows, goal, free)
            if DEBUG:
                print(
                    f"{self.budget.seconds:.4f} viol {violation:.2e} active {len(state.active)} free {free} q {len(rows)} steps {self.pair_steps} {self.newton_steps} changed {self.changed}"
                )

    def working_set(self, survey: Survey) -> Indices:
        free = np.flatnonzero(survey.free)
        if len(free) > MOST_KEPT_ROWS:
            return survey.working_set(free[:0], 4 * FRESH_ROWS)
        return survey.working_set(free, FRESH_ROWS)

    def shrink(self, survey: Survey, rows: Indices) -> None:
        if len(survey.rows) <= 2 * len(rows):
            return
        idle = survey.idle()
        idle[np.searchsorted(survey.rows, rows)] = False
        if np.count_nonzero(idle) >= LEAST_SLEEPERS * len(idle):
            self.state.keep_awake(survey.rows[~idle], survey.rows[idle])

    def newton_cost(self, free: int, size: int) -> float:
        """In pair steps."""
        if isinstance(self.state, FeatureState):
            free = min(free, len(self.state.w))
        return PAIRS_PER_ROW * size + free**3 / (10 * size)

    def pair_round(self, rows: Indices, goal: float, free: int) -> None:
        state = self.state
        block, K = state.block(rows), state.gram.matrix(rows, rows)
        most = 2 * len(rows) + self.newton_cost(free, len(rows))
        most = int(min(most, 2e8 / len(rows), self.budget.max_iter - self.pair_steps))
        limits = block.low, block.high, block.group, len(state.totals)
        steps = pair_steps(K, block.F, block.change, *limits, goal, most)
        self.pair_steps += steps
        self.zigzag += max(steps - 2 * len(rows), 0) if steps else math.inf
        self.commit(block)

    def newton_round(self, rows: Indices, goal: float, free: int) -> None:
        state = self.state
        block, points, nothing = state.block(rows), state.points(rows), np.empty((0, 0))
        if points is None:
            K, points, w_change = state.gram.matrix(rows, rows), nothing, np.empty(0)
        else:
            K, block.w_change = nothing, np.zeros(points.shape[1])
            w_change = block.w_change
        lengths = np.sort(state.lengths[rows])
        marker = lengths[len(rows) // 2] or lengths[-1] or 1.0
        most = int(min(8 * len(rows) + 50, 3e8 / (len(rows) * (free + 32))))
        limits = block.low, block.high, block.group
        self.newton_steps += newton_steps(
            K, points, w_change, block.F, block.change, *limits, marker, goal, most
        )
        self.zigzag = 0.0
        self.commit(block)

    def commit(self, block: Block) -> None:
        self.changed = np.count_nonzero(block.change)
        self.gain += float((block.change * (self.state.F[block.rows] + block.F)).sum()) / 2
        self.state.apply(block)

    def polish(self) -> Status:
        survey = Survey(self.state)
        free = np.count_nonzero(survey.free)
        if free <= 1000:
            goal = max(POLISH * self.target(survey), 64 * EPS * survey.rho * self.reach)
            self.newton_round(self.working_set(survey), goal, free)
        return self.converge()

    def round_to_bounds(self, survey: Survey) -> bool:
        state = self.state
        block = state.block(survey.rows[survey.free])
        if not len(block.rows):
            return False
        alpha = state.alpha
        norm_squared = float((state.beta * (state.linear - state.F)).sum())
        unit = alpha_unit(state.problem, alpha, norm_squared, survey.rho)
        rounding = 8 * EPS * alpha.max()
        nearest = np.where(block.high < -block.low, block.high, block.low)
        creeping = np.abs(nearest) <= BOUND_DUST * unit + rounding
        block.change[creeping] = nearest[creeping]
        for g, total in enumerate(state.totals):
            members = block.group == g
            beta = state.beta[(state.group == g) & (alpha > 0)]
            excess = math.fsum([*beta.tolist(), *block.change[members].tolist(), -total])
            room = np.where(members & ~creeping, np.abs(nearest), 0)
            if room.max() > abs(excess):
                block.change[room.argmax()] -= excess
            elif abs(excess) > 1e-13 * unit + 4 * rounding:
                block.change[members] = 0
        snapped = bool(block.change[creeping].any())
        if snapped or state.drift > self.target(survey) / 4:
            state.apply(block)
            return True
        return False
