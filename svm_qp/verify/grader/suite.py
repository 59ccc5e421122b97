"""The problems that a solver must get right.

Coordinates are multiples of 1/16, so linear and polynomial kernel values are exact even in a
single-precision cache, and C is small enough for pair steps alone to converge quickly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import cycle
from typing import Any

import numpy as np

from ..._support.arrays import Array
from ...data.builtin import sample
from ...errors import InvalidInputError
from ...feasibility import nu_range
from ...kernels.vector import Gaussian, Polynomial
from ...problems import FORMS, Problem, SoftMargin

LEAST_NU_SHARE = 0.1
"""ν stays this far up its useful range. At the lower end w vanishes, and pair steps crawl."""


class Group(StrEnum):
    """What sets a problem apart. Each group differs from `PLAIN` in one way only."""

    PLAIN = "plain"
    DUPLICATES = "duplicates"
    RESCALED = "rescaled"
    KERNEL = "kernel"


@dataclass(frozen=True)
class Trial:
    """A named problem, or the part of it in ``rows``."""

    name: str
    group: Group
    problem: Problem
    rows: tuple[int, ...] | None = None

    @property
    def twin(self) -> str | None:
        """The name of the plain problem that this one rescales."""
        return self.name.rsplit("-", 2)[0] if self.group == Group.RESCALED else None

    def part(self, rows: Sequence[int]) -> "Trial":
        """Some rows of a whole trial."""
        problem = _on_rows(self.problem, list(rows), type(self.problem), self.problem.parameter)
        if problem.has_rho:
            low, high = nu_range(problem)
            if not low + (high - low) * LEAST_NU_SHARE < problem.parameter <= high:
                raise InvalidInputError(f"nu = {problem.parameter} does not suit these rows")
        return replace(self, problem=problem, rows=tuple(rows))


def build_suite(seed: int, linear_only: bool = False, form: str = "soft") -> list[Trial]:
    """The trials, with the plain ones first: they are the control for the other groups."""
    rng = np.random.default_rng(seed)
    plain = dict(_plain(rng))
    groups = {
        Group.PLAIN: plain,
        Group.DUPLICATES: dict(_duplicates(rng)),
        Group.RESCALED: dict(_rescaled(plain)),
        Group.KERNEL: {} if linear_only else dict(_kernels(rng)),
    }
    trials = [
        Trial(name, group, problem)
        for group, problems in groups.items()
        for name, problem in problems.items()
    ]
    if FORMS[form].parameter_name != "C":  # these are the same points again
        trials = [trial for trial in trials if not trial.name.endswith("-C")]
    return [replace(t, problem=problem) for t in trials if (problem := _posed(t.problem, form))]


def small_problems(seed: int, form: str) -> Iterator[Problem]:
    """Plain random problems of 3 to 8 rows, without end."""
    rng = np.random.default_rng(seed)
    for n, C in zip(cycle((3, 4, 5, 4, 6, 5, 8)), cycle((0.3, 1.9, 0.7, 4.3))):
        X, y = _clouds(rng, n, features=2 + (n == 6), distance=1)
        if len(set(y)) == 2 and (problem := _posed(SoftMargin(X, y, C=C), form)):
            yield problem


def _posed(problem: Problem, form: str) -> Problem | None:
    kind = FORMS[form]
    if kind.parameter_name == "C":
        return problem
    return _at_some_nu(problem, kind) if kind.has_rho else _separated(problem, kind)


def _on_rows(problem: Problem, rows: Any, kind: type[Problem], parameter: float) -> Problem:
    setting: Any = {kind.parameter_name: parameter} if kind.parameter_name else {}
    return kind(problem.X[rows], problem.y[rows], kernel=problem.kernel, **setting)


def _at_some_nu(problem: Problem, kind: type[Problem]) -> Problem | None:
    """The same points, at a round ν that is well inside its useful range."""
    low, high = nu_range(problem)
    nu = round(low + (high - low) * (0.4, 0.6, 0.8)[problem.n % 3], 2)
    return _on_rows(problem, problem.rows, kind, nu) if high - low >= 0.05 else None


def _separated(problem: Problem, kind: type[Problem]) -> Problem | None:
    """The same points if they are few and separable, else those clearly nearer their own class."""
    y, rows = problem.y, problem.rows
    if problem.n >= 10 or nu_range(problem)[0] > 0:
        scores = problem.kernel(problem.X) @ (y / np.where(y > 0, (y > 0).sum(), (y < 0).sum()))
        means = scores[y > 0].mean(), scores[y < 0].mean()
        rows = np.flatnonzero(y * (scores - np.mean(means)) > (means[0] - means[1]) / 8)
    return _on_rows(problem, rows, kind, np.inf) if len(set(y[rows])) == 2 else None


Named = Iterator[tuple[str, SoftMargin]]


def _plain(rng: np.random.Generator) -> Named:
    three, square, five = map(sample, ("three_points", "square", "five_points"))
    yield "two-points", SoftMargin([[1, 1], [3, 2]], [-1, 1], C=10)
    yield "two-points-at-C", SoftMargin([[3, 2], [2, 2]], [1, -1], C=0.5)
    yield "three-points", SoftMargin(*three, C=10)
    yield "three-on-the-margin", SoftMargin([[-1, 0], [1, 0], [1, 1]], [-1, 1, 1], C=10)
    yield "square", SoftMargin(*square, C=10)
    yield "none-free", SoftMargin([[0], [1], [3], [7]], [-1, -1, 1, 1], C=1 / 128)
    yield "five-points", SoftMargin(*five, C=10)
    yield "five-points-one-at-C", SoftMargin(*five, C=1)
    yield "five-points-small-C", SoftMargin(*five, C=0.25)
    yield "w-is-zero", SoftMargin([[-3], [-1], [2], [4], [0], [1]], [1, 1, 1, 1, -1, -1], C=1)
    line = [[9], [0], [1], [2], [3], [6], [7], [8], [5]]
    yield "outlier", SoftMargin(line, [-1, -1, -1, -1, -1, 1, 1, 1, 1], C=1)
    # A stale cache or an alpha left just off its bound shows on about one problem in ten.
    for number in range(30):
        X, y = _clouds(rng, n=10 + number, features=2 + 3 * (number % 5 == 4))
        yield f"random-{number + 1}", SoftMargin(X, y, C=(0.03, 0.3, 0.7, 1.9)[number % 4])
    yield "overlap-40", SoftMargin(*_clouds(rng, 40, distance=1), C=1)
    yield "separable-60", SoftMargin(*_clouds(rng, 60, distance=8), C=10)
    yield "overlap-200", SoftMargin(*_clouds(rng, 200, features=4), C=0.1)


def _duplicates(rng: np.random.Generator) -> Named:
    yield "one-point-both-labels", SoftMargin([[1, 2], [1, 2]], [1, -1], C=1)
    yield "both-labels", SoftMargin([[1, 2], [1, 2], [0, 0], [3, 3]], [-1, 1, -1, 1], C=2)
    line = [[0], [1], [1], [1], [3], [3], [6]]
    yield "repeated-rows", SoftMargin(line, [-1, -1, -1, -1, 1, 1, 1], C=0.3)
    X, y = _clouds(rng, 20)
    yield "random-repeats", SoftMargin(np.r_[X[:10], X], np.r_[-y[:5], y[5:10], y], C=0.7)


def _rescaled(plain: dict[str, SoftMargin]) -> Named:
    """Plain problems in other units: X times s and C over s² divides alpha by s², and no more."""
    for name, suffix, scale in (
        ("three-points", "times-1000", 1000),
        ("three-points", "over-1024", 1 / 1024),
        ("five-points-one-at-C", "times-1024", 1024),
        ("overlap-40", "times-1024", 1024),
    ):
        twin = plain[name]
        yield f"{name}-{suffix}", SoftMargin(twin.X * scale, twin.y, C=twin.C / scale**2)


def _kernels(rng: np.random.Generator) -> Named:
    yield (
        "gaussian-three-points",
        SoftMargin([[0, 0], [1, 1], [3, 1]], [1, -1, 1], 4, Gaussian(0.5)),
    )
    yield "polynomial-xor", SoftMargin(*sample("xor"), C=10, kernel=Polynomial(2))
    line = [[-1.5], [-1], [0], [0.5], [1]]
    yield "polynomial-line", SoftMargin(line, [1, 1, -1, -1, 1], C=10, kernel=Polynomial(2))

    for number in range(8):
        kernel = Polynomial(2, gamma=0.25) if number % 4 == 3 else Gaussian((0.5, 2)[number % 2])
        problem = SoftMargin(*_clouds(rng, 12 + 4 * number), (0.3, 1, 3)[number % 3], kernel)
        yield f"{type(kernel).__name__.lower()}-random-{number + 1}", problem
    yield "gaussian-300", SoftMargin(*_clouds(rng, 300, distance=2.5), 1, Gaussian(0.5))


def _clouds(
    rng: np.random.Generator, n: int, features: int = 2, distance: float = 2.0
) -> tuple[Array, Array]:
    """Draw n distinct points from two Gaussian clouds of unequal size, placed so that b ≠ 0."""
    positives = rng.integers(n // 4, n - n // 4)
    y = rng.permutation(np.where(np.arange(n) < positives, 1.0, -1.0))
    centres = 0.5 + y[:, None] * distance / 2 / np.sqrt(features)
    X, redraw = np.empty((n, features)), np.arange(n)
    while redraw.size:
        X[redraw] = np.round(16 * rng.normal(centres[redraw], size=(len(redraw), features))) / 16
        redraw = np.setdiff1d(np.arange(n), np.unique(X, axis=0, return_index=True)[1])
    return X, y
