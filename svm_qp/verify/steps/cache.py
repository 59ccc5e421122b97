"""Follow a solver's error cache, and learn which of the right conventions it keeps."""

import numpy as np

from ..._support.arrays import Array, Mask
from .pair import Iterate
from .rules import Breach, Quantity, moved_rows, right_step


class CacheRule:
    """E may include b, −b or neither, and may be kept for the free rows only.

    A run must keep to one convention. So each step narrows those that remain.
    """

    def __init__(self) -> None:
        self.signs_of_b = {0, 1, -1}
        self.kept_for_all = False
        self.previous: Array | None = None

    def explains(self, before: Iterate, alpha: Array) -> Breach | None:
        """For a wrong step: it is the one that the cache called for, so the cache was wrong."""
        if self.previous is None or not (right := right_step(before, alpha)):
            return None
        i, j = right.i, right.j
        cached, true = self.previous[i] - self.previous[j], before.E[i] - before.E[j]
        if not (np.isfinite(cached) and abs(cached - true) > 2 * before.allowance_in_f):
            return None
        if not before.takes(before.step(i, j, cached), alpha):
            return None
        text = f"The step used the cached E[{i}] - E[{j}] = {cached:.6g}, which is {true:.6g}."
        return Breach(Quantity.E, text)

    def check(
        self, before: Iterate, now: Iterate, E: Array | None, b: float | None
    ) -> Breach | None:
        """Test the cache as it stands after a step."""
        previous, self.previous = self.previous, E
        if E is None:
            return None
        problem, allowed = now.problem, 2 * now.allowance_in_f + now.tol * np.abs(now.E)
        if previous is not None:
            self.kept_for_all |= _updates_bounded_rows(before, now, previous, E)
        kept = np.isfinite(E) & (now.free | self.kept_for_all)
        if (lost := now.free & ~np.isfinite(E)).any():
            state = "missing or NaN" if np.isnan(E[row := lost.argmax()]) else "infinite"
            return Breach(Quantity.E, f"E[{row}] is {state}, though that row is free.")

        offsets = E - now.E
        pinned = not problem.has_rho and (before.alpha != now.alpha).any()
        for group in problem.groups:
            if not (rows := np.flatnonzero(kept & group)).size:
                continue
            offset = float(np.quantile(offsets[rows], 0.5, method="lower"))
            if b is not None and np.isfinite(b) and pinned:
                misses = {
                    sign: (np.abs(offsets - sign * b) > allowed)[rows].sum()
                    for sign in self.signs_of_b
                }
                self.signs_of_b = {s for s in misses if misses[s] == min(misses.values())}
                offset = max(self.signs_of_b) * b
            if (excess := (np.abs(offsets - offset) - allowed)[rows]).max() > 0:
                row = rows[excess.argmax()]
                text = (
                    f"The cached E[{row}] is {E[row]:.6g}, but f - y is {now.E[row] + offset:.6g}."
                )
                return Breach(Quantity.E, text)
        return None


def _updates_bounded_rows(before: Iterate, now: Iterate, previous: Array, E: Array) -> bool:
    """Whether the step updated the rows that stayed at a bound, as only a whole cache does.

    A partial cache may also refresh them before the step, shift them with b, or clear them.
    """
    idle: Mask = ~before.free & np.isfinite(E - previous)
    idle[moved_rows(before, now.alpha)] = False
    changed, allowed = idle & (previous != E) & (E != 0), 4 * now.allowance_in_f
    if 2 * changed.sum() <= idle.sum():
        return False
    if (now.free | changed).sum() > 1 and np.ptp((E - now.E)[now.free | changed]) <= allowed:
        return bool(np.ptp((now.E - before.E)[now.free | changed]) > allowed)
    return all(np.ptp((E - other)[changed]) > allowed for other in (before.E, previous))
