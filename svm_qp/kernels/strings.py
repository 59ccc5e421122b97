"""Kernels on strings. Characters are compared as they are, so case and spaces count."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Array, Points, as_count, as_positive, frozen
from ..errors import InvalidInputError
from .base import Kernel, Takes

SMALLEST_MATCH = 1e-200
"""The least that a gapless match may be worth. Much below it, matches underflow to 0."""


def as_strings(X: Any) -> Points:
    """A read-only 1-D object array of str, from a list, a single column or one string."""
    if sparse.issparse(X):
        raise InvalidInputError("a string kernel takes a list of strings, not a sparse matrix")
    points = np.array(X, dtype=object, ndmin=1)
    if points.shape[1:] not in ((), (1,)) or not points.size:
        raise InvalidInputError(
            f"a string kernel takes one string for each point, but X has shape {points.shape}"
        )
    for row, point in enumerate(points.flat):
        if not isinstance(point, str):
            raise InvalidInputError(
                f"a string kernel takes one string for each point, but row {row} of X is "
                f"{point!r:.40} ({type(point).__name__})"
            )
    return frozen(points.ravel())


class _StringKernel(Kernel):
    takes = Takes.STRINGS
    trusted = True

    def prepare(self, X: Any) -> Points:
        return as_strings(X)


@dataclass(frozen=True)
class Spectrum(_StringKernel):
    """φᵤ(s) counts the occurrences in s of u, for every string u of this length."""

    length: int = 3

    def __post_init__(self) -> None:
        object.__setattr__(self, "length", as_count(self.length, "length"))

    def matrix(self, X: Points, Z: Points) -> Array:
        counts = self._counts([*X, *Z])
        return (counts[: len(X)] @ counts[len(X) :].T).toarray()

    def diagonal(self, X: Points) -> Array:
        squares = (sum(n * n for n in Counter(self._substrings(s)).values()) for s in X)
        return np.fromiter(squares, float)

    def _substrings(self, s: str) -> list[str]:
        return [s[i : i + self.length] for i in range(len(s) - self.length + 1)]

    def _counts(self, strings: list[str]) -> sparse.csr_array:
        """φ, with a column for each substring that occurs. Repeated entries add up."""
        column: dict[str, int] = {}
        entries, ends = list[int](), [0]
        for s in strings:
            entries += [column.setdefault(u, len(column)) for u in self._substrings(s)]
            ends.append(len(entries))
        shape = len(strings), len(column)
        counts = sparse.csr_array((np.ones(len(entries)), entries, ends), shape=shape)
        counts.sum_duplicates()
        return counts


@dataclass(frozen=True)
class Subsequence(_StringKernel):
    """The gap-weighted kernel of Lodhi et al. (2002).

    φᵤ(s) sums decay^span over the ways in which u, of this length, occurs in s with gaps allowed.
    The span runs from the first matched character to the last.
    """

    length: int = 3
    decay: float = 0.5

    def __post_init__(self) -> None:
        object.__setattr__(self, "length", as_count(self.length, "length"))
        object.__setattr__(self, "decay", as_positive(self.decay, "decay"))
        if self.decay > 1:
            raise InvalidInputError(f"decay must be above 0 and at most 1, not {self.decay:g}")
        if self.decay ** (2 * self.length) < SMALLEST_MATCH:
            raise InvalidInputError(
                f"a match is worth decay^(2 length), which is below {SMALLEST_MATCH:g} at length "
                f"{self.length} and decay {self.decay:g}; raise the decay or lower the length"
            )

    def matrix(self, X: Points, Z: Points) -> Array:
        from . import subsequence

        return subsequence.matrix(X, Z, self.length, self.decay)

    def diagonal(self, X: Points) -> Array:
        from . import subsequence

        return subsequence.diagonal(X, self.length, self.decay)
