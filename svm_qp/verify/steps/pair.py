"""An alpha with its true errors, and the right step from it on any pair."""

import math
from dataclasses import dataclass

import numpy as np

from ..._support.arrays import Array, Indices, Mask
from ...problems import Problem
from ...solution.scores import expand
from ...tolerances import CANCELLATION


@dataclass(frozen=True)
class PairStep:
    """The maximum of the dual when only rows i and j move. L, H and the peak are for αⱼ.

    Attributes:
        new: αᵢ and αⱼ after the step.
        slope: the dual's derivative in αⱼ along the pair.
        move: the change in αⱼ.
    """

    i: int
    j: int
    L: float
    H: float
    eta: float
    slope: float
    peak: float
    move: float
    new: tuple[float, float]


@dataclass(frozen=True)
class Iterate:
    """An alpha on the way, with E = f − y less b.

    Attributes:
        tol: the relative error that is allowed in a step.
        noise: the rounding that any solver's E can have gathered by now.
    """

    problem: Problem
    alpha: Array
    E: Array
    tol: float
    noise: float = 0.0

    @classmethod
    def at(cls, problem: Problem, alpha: Array, tol: float) -> "Iterate":
        """From nothing but alpha."""
        return cls(problem, np.zeros(problem.n), -problem.y, tol).moved_to(alpha)

    def moved_to(self, alpha: Array) -> "Iterate":
        """The next one. It costs a column of K for each alpha that changed."""
        problem, change = self.problem, alpha - self.alpha
        scores = expand(problem, change, problem.X)
        largest = problem.magnitudes.max()
        if problem.features is not None:  # a solver need not centre them
            largest += problem.centre @ problem.centre
        noise = self.noise + CANCELLATION * largest * np.abs(change).sum()
        return Iterate(problem, alpha, self.E + scores, self.tol, noise)

    @property
    def allowance_in_f(self) -> float:
        """An error this small in f does not count. For ν, f's spread stands in for the margin."""
        margin = np.ptp(self.E + self.problem.y) / 2 if self.problem.has_rho else 1.0
        return float(self.tol * margin + self.noise)

    def allowance_in_alpha(self, rows: Indices) -> float:
        """An error this small in these alphas shows neither in f nor in their box."""
        problem = self.problem
        unseen = self.allowance_in_f / (problem.magnitudes.max() or 1.0)
        rounding = CANCELLATION * np.abs(self.alpha[rows]).max(initial=0)
        return float(min(unseen, self.tol * problem.upper.max()) + rounding)

    @property
    def free(self) -> Mask:
        """The rows that are clearly inside their box."""
        room = np.minimum(self.alpha, self.problem.upper - self.alpha)
        return room > self.allowance_in_alpha(self.problem.rows)

    def can_pair(self, i: int, j: int) -> bool:
        """A step on these rows can keep the equalities. For ν, they must be of one class."""
        return bool(self.problem.group_of[i] == self.problem.group_of[j])

    def step(self, i: int, j: int, difference: float | None = None) -> PairStep:
        """The right step on a pair, or the one that this value of Eᵢ − Eⱼ would give."""
        y, upper, old_i, old_j = self.problem.y, self.problem.upper, self.alpha[i], self.alpha[j]
        if y[i] == y[j]:
            L, H = max(0, old_j + old_i - upper[i]), min(upper[j], old_j + old_i)
        else:
            L, H = max(0, old_j - old_i), min(upper[j], upper[i] + old_j - old_i)
        K = self.problem.gram(np.array([i, j]), np.array([i, j]))
        eta = max(K[0, 0] + K[1, 1] - 2 * K[0, 1], 0.0)
        slope = y[j] * (self.E[i] - self.E[j] if difference is None else difference)
        peak = old_j + (slope / eta if eta else math.copysign(math.inf, slope) if slope else 0)
        new_j = min(max(peak, L), H)
        new = float(old_i + y[i] * y[j] * (old_j - new_j)), float(new_j)
        L, H, eta, slope, peak, move = map(float, (L, H, eta, slope, peak, new_j - old_j))
        return PairStep(i, j, L, H, eta, slope, peak, move, new)

    def tidy(self, row: int, new: float) -> float:
        """A row's new alpha, put on a bound that it is within rounding of."""
        rounding = CANCELLATION * max(self.alpha.max(), new)
        return next(
            (float(b) for b in (0, self.problem.upper[row]) if abs(new - b) <= rounding), new
        )

    def takes(self, step: PairStep, alpha: Array) -> bool:
        """Whether αⱼ ends where this step does, or so near the peak that f cannot tell."""
        move = alpha[step.j] - self.alpha[step.j]
        allowed = self.allowance_in_alpha(np.array([step.i, step.j])) + self.tol * abs(move)
        flat = abs(step.slope - step.eta * move) <= 2 * self.allowance_in_f
        return bool(abs(move - step.move) <= allowed or flat)
