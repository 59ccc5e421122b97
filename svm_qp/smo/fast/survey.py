"""One look at the active rows: how far from optimal they are, who should work and who can sleep."""

import numpy as np

from ...arrays import Array, Indices, Mask
from .state import State

PATIENCE = 1.0


class Survey:
    """The active rows' violations.

    Attributes:
        violation: the largest by any pair.
        levels: for each group, the middle of its highest F that can rise and lowest that can fall.
        rise, fall: how far F is beyond the level, for a row that can move that way; else −inf.
    """

    def __init__(self, state: State) -> None:
        self.state, self.rows = state, state.active
        F, beta = state.F[self.rows], state.beta[self.rows]
        can_rise, can_fall = beta < state.high[self.rows], beta > state.low[self.rows]
        self.free = can_rise & can_fall
        self.rise, self.fall = np.where(can_rise, F, -np.inf), np.where(can_fall, -F, -np.inf)
        self.members: list[Mask | slice] = [slice(None)]
        if len(state.totals) > 1:
            self.members = [state.group[self.rows] == g for g in (0, 1)]
        self.violation, self.levels, self.spans = -np.inf, [], []
        for members in self.members:
            top = float(self.rise[members].max(initial=-np.inf))
            bottom = -float(self.fall[members].max(initial=-np.inf))
            ends = [end for end in (top, bottom) if abs(end) < np.inf] or [0.0]
            level = sum(ends) / len(ends)
            self.rise[members] -= level
            self.fall[members] += level
            self.levels.append(level)
            self.violation = max(self.violation, top - bottom)

    @property
    def rho(self) -> float:
        """The margin, in the units of F."""
        return abs(self.levels[0] - self.levels[1]) / 2 if len(self.levels) > 1 else 1.0

    def working_set(self, keep: Indices, fresh: int) -> Indices:
        """The rows at the positions ``keep``, and about ``fresh`` of the worst violators."""
        if len(keep) + fresh >= len(self.rows):
            return self.rows
        chosen = np.zeros(len(self.rows), dtype=bool)
        chosen[keep] = True
        share = fresh // (2 * len(self.members))
        for members in self.members:
            for excess in (self.rise, self.fall):
                candidates = np.zeros(len(chosen), dtype=bool)
                candidates[members] = excess[members] > -np.inf
                candidates = np.flatnonzero(candidates & ~chosen)
                chosen[candidates[_largest(excess[candidates], share)]] = True
        return self.rows[chosen]

    def idle(self) -> Mask:
        """The rows at a bound that are too far on the right side of the level to be in any pair."""
        return np.maximum(self.rise, self.fall) < -PATIENCE * self.violation / 2


def _largest(values: Array, count: int) -> Indices | slice:
    return np.argpartition(values, -count)[-count:] if len(values) > count else slice(None)
