"""The errors. Each names its cause and what to do, and carries its evidence as attributes."""

from typing import Any


class SVMError(ValueError):
    """The base of every error raised here. Keyword arguments become attributes."""

    def __init__(self, message: str, **evidence: Any) -> None:
        super().__init__(message)
        self.__dict__.update(evidence)


class InvalidInputError(SVMError):
    """The data, a parameter or a file is malformed."""


class TooLargeError(SVMError):
    """The input is past a stated limit."""


class NotAKernelError(SVMError):
    """A Gram matrix is asymmetric at ``entry``, or has a negative ``eigenvalue``."""

    entry: tuple[int, int] | None = None
    eigenvalue: float | None = None
    eigenvector: Any = None


class NotSeparableError(SVMError):
    """The classes' convex hulls meet: Σ weightsᵢ yᵢ φ(xᵢ) = 0 over ``rows``.

    The weights are positive and sum to 1 within each class.
    """

    rows: Any
    weights: Any


class InfeasibleNuError(SVMError):
    """No alpha is feasible, because ν is above ``nu_max``."""

    nu_max: float


class DegenerateNuError(SVMError):
    """The optimum is w = 0 and ρ = 0, because ν does not exceed ``nu_min``."""

    nu_min: float
