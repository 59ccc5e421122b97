"""The record of a run, step by step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..._support.tables import Block, Report, Table
from .iterate import Iterate


@dataclass(frozen=True, slots=True)
class Step:
    """One pair step.

    Attributes:
        pair: the rows of α₁ and α₂.
        before, after: (α₁, α₂) on either side of the step.
        E1, E2: the errors f(x) − yρ before it.
        L, H: the limits of α₂.
        eta: the curvature K₁₁ + K₂₂ − 2K₁₂.
        unclipped, clipped: the new α₂ before and after clipping to [L, H].
        b, objective: the threshold and the dual objective after the step.
        violation: the largest violation by any pair before it.
    """

    pair: tuple[int, int]
    before: tuple[float, float]
    after: tuple[float, float]
    E1: float
    E2: float
    L: float
    H: float
    eta: float
    unclipped: float
    clipped: float
    b: float
    objective: float
    violation: float


class Trace(Report, tuple[Step, ...]):
    """The steps of a run, in order. It prints its first twenty."""

    def blocks(self) -> Sequence[Block]:
        fields = ("E1", "E2", "L", "H", "eta", "unclipped", "clipped", "b", "objective")
        rows = [
            (number, step.pair, *(f"{getattr(step, field):z.4g}" for field in fields))
            for number, step in enumerate(self[:20], 1)
        ]
        rest = [f"... and {len(self) - 20} more steps"] if len(self) > 20 else []
        return [Table(("step", "pair", *fields), rows, text_columns=2), *rest]


def recorder(now: Iterate, steps: list[Step]) -> Callable[[Step], None]:
    """Append each step. The run is on centred features; b is kept for the caller's own origin."""
    features = now.problem.features
    if features is None:
        return steps.append
    along_centre = features @ now.problem.centre
    return lambda step: steps.append(
        replace(step, b=step.b - float((now.alpha * now.y) @ along_centre))
    )
