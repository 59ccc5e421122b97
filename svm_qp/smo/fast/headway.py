"""Tell slow progress from going round in circles on rounding errors."""

import math

from .state import State

NEAR_NOISE = 100
"""A violation within this multiple of F's rounding error may be nothing else."""

MOST_IDLE_ROUNDS = 20
"""Near the noise, this many rounds in a row may neither cut the violation nor raise the dual."""

MOST_SLOW_ROUNDS = 500
"""Clear of it, this many may, and one more for every ten rows. Near it, as many may only raise the
dual, since a gain that is computed from a noisy F can be imaginary."""


class Headway:
    """Counts the rounds since the violation was last cut, and since anything last improved."""

    def __init__(self, state: State) -> None:
        self.state, self.patience = state, MOST_SLOW_ROUNDS + state.problem.n // 10
        self.lowest, self.gain = math.inf, 0.0
        self.uncut_rounds = self.idle_rounds = 0

    def is_stuck(self, violation: float, gain: float) -> bool:
        """Count one more round. ``gain`` is what all rounds have added to the dual."""
        if cut := violation < 0.8 * self.lowest:
            self.lowest, self.uncut_rounds = violation, 0
        if cut or gain - self.gain > 1e-12 * abs(gain):
            self.gain, self.idle_rounds = gain, 0
        self.uncut_rounds, self.idle_rounds = self.uncut_rounds + 1, self.idle_rounds + 1
        if self.idle_rounds <= MOST_IDLE_ROUNDS and self.uncut_rounds <= self.patience:
            return False
        return self.idle_rounds > self.patience or violation <= NEAR_NOISE * self.state.noise
