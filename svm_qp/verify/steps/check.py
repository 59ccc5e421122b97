"""`check_steps`: the first step of a run that is wrong, and which quantity."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._support.arrays import Array, as_positive, json_ready
from ..._support.pickles import Stored
from ..._support.tables import Block, Report, Table, plural
from ...errors import InvalidInputError
from ...problems import Problem, require_problem
from ...tolerances import CHECK_TOL
from .cache import CacheRule
from .pair import Iterate
from .rules import Breach, Quantity, left_dust, right_step, wrong_move, wrong_start

Row = tuple[str, float | None, float]

ROUNDED_DECIMALS = range(3, 9)
ROUNDED = "It is the right step with its last digits rounded off, so keep every digit."


@dataclass(frozen=True, repr=False)
class StepReport(Stored, Report):
    """What `check_steps` found. It is true if every step is right.

    Attributes:
        checked: how many entries were read, up to and including a wrong one.
        step: the position of the first wrong entry, where the start is 0. None if there is none.
        quantity: what is wrong with it.
        message: the evidence in words.
        values: for a step on a pair, rows of (name, the solver's value, the right value).
    """

    checked: int
    step: int | None = None
    quantity: Quantity | None = None
    message: str = ""
    values: tuple[Row, ...] = ()

    @property
    def ok(self) -> bool:
        """Every step is right. That does not say that the run reached the optimum."""
        return self.step is None

    def __bool__(self) -> bool:
        return self.ok

    def blocks(self) -> Sequence[Block]:
        """The verdict, and the right step beside the solver's."""
        if self.ok:
            return [f"The start and {plural(self.checked - 1, 'step')} are right."]
        text = f"Step {self.step} is the first that is wrong. " * bool(self.step) + self.message
        return [text, Table(("", "yours", "right"), self.values)] if self.values else [text]

    def to_dict(self) -> dict[str, Any]:
        """The report as JSON values.

        Returns:
            The attributes by name, and ``ok``.
        """
        return json_ready({"ok": self.ok, **vars(self)})


def check_steps(
    problem: Problem, steps: Iterable[Mapping[str, Any] | ArrayLike], tol: float = CHECK_TOL
) -> StepReport:
    """Find the first wrong step of a run, and say which quantity is wrong.

    Any pair may be chosen, b may have either sign, and E may include b or not, and may be kept for
    the free rows only. A step that moves more than two rows need only stay feasible and rise.

    Args:
        problem: what the run was solving.
        steps: the start, then the state after each step. Each is an alpha, or a mapping with
            ``alpha`` and optionally ``b`` and the error cache ``E``. Any ``L``, ``H`` and ``eta``
            are shown beside the right ones, for the row ``j``.
        tol: the relative error that is allowed. Raise it for numbers that were rounded.

    Returns:
        The first wrong step, if there is one.

    Raises:
        InvalidInputError: there are no steps, or one is malformed.

    Example:
        >>> import svm_qp as sq
        >>> problem = sq.SoftMargin([[1, 1], [3, 2]], [-1, 1], C=10)
        >>> sq.check_steps(problem, [[0, 0], [0.4, 0.4]]).ok
        True
        >>> report = sq.check_steps(problem, [{"alpha": [0, 0]}, {"alpha": [0.3, 0.3]}])
        >>> print(report.step, report.quantity)
        1 pair
    """
    require_problem(problem)
    tol, cache, before, position = as_positive(tol, "tol"), CacheRule(), None, -1
    if isinstance(steps, str | Mapping) or not isinstance(steps, Iterable):
        raise InvalidInputError("steps must be a list, such as [{'alpha': [0, 0]}, ...]")
    for position, step in enumerate(steps):
        entry = step if isinstance(step, Mapping) else {"alpha": step}
        alpha, b, E = _read(entry, problem.n, position)
        with np.errstate(all="ignore"):  # a run that blows up is reported, not warned of
            if before is None:
                before = now = Iterate.at(problem, alpha, tol)
                breach = wrong_start(now)
            else:
                now = before.moved_to(alpha)
                if breach := wrong_move(before, now):
                    by_cache = breach.quantity in (Quantity.OBJECTIVE, Quantity.PAIR)
                    breach = (by_cache and cache.explains(before, alpha)) or breach
            breach = breach or left_dust(before, alpha) or cache.check(before, now, E, b)
            if breach:
                return report(position, breach, before, alpha, entry)
        before = now
    if position < 0:
        raise InvalidInputError(
            "there are no steps; give at least the alpha that the run starts at"
        )
    return StepReport(position + 1)


def report(
    position: int, breach: Breach, before: Iterate, alpha: Array, given: Mapping[str, Any]
) -> StepReport:
    """A wrong step, with the right one beside whatever the solver ``given`` shows of its own."""
    rows: list[Row] = []
    text = breach.message
    boxed = {name: _numbers(given.get(name), 1) for name in ("j", "L", "H", "eta")}
    own: dict[str, Any] = {name: None if x is None else x.item() for name, x in boxed.items()}
    if right := right_step(before, alpha, own["j"]):
        pair = alpha[[right.i, right.j]]
        is_rounded = any((np.round(right.new, k) == pair).all() for k in ROUNDED_DECIMALS)
        text += f" {ROUNDED}" * (is_rounded and breach.quantity == Quantity.PAIR)
        ends = f" of alpha[{right.j}]"
        rows = [
            ("L" + ends, own["L"], right.L),
            ("H" + ends, own["H"], right.H),
            ("eta", own["eta"], right.eta),
        ] + [
            (
                f"alpha[{row}], from {before.alpha[row]:.6g}",
                float(alpha[row]),
                before.tidy(row, new),
            )
            for row, new in zip((right.i, right.j), right.new, strict=True)
        ]
    return StepReport(position + 1, position, breach.quantity, text, tuple(rows))


def _numbers(value: Any, size: int) -> Array | None:
    """So many numbers, or None. R writes one as ``[0.5]`` or ``["Inf"]``."""
    try:
        return None if value is None else np.array(value, dtype=float).reshape(size)
    except (TypeError, ValueError, OverflowError):
        return None


def _read(entry: Mapping[str, Any], n: int, position: int) -> tuple[Array, Any, Any]:
    """Alpha, b and E, where NaN stands for an entry that the cache does not hold."""

    def numbers(name: str, value: Any, size: int) -> Array:
        if (array := _numbers(value, size)) is not None:
            return array
        wanted = "one number" if size == 1 else f"{size} numbers, one for each row"
        raise InvalidInputError(f"in step {position}, {name} must be {wanted}")

    b, E = entry.get("b"), entry.get("E")
    if isinstance(E, Mapping):  # by row; JSON makes the keys text
        E = [E.get(row, E.get(str(row))) for row in range(n)]
    if isinstance(E, list) and all(error is None for error in E):  # the cache was cleared
        E = None
    return (
        numbers("alpha", entry.get("alpha"), n),
        None if b is None else numbers("b", b, 1).item(),
        None if E is None else numbers("E", E, n),
    )
