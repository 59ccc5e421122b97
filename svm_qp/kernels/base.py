"""What every kernel offers."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ..arrays import Array, Indices, Matrix, Points, as_matrix
from ..errors import InvalidInputError


class Kernel(ABC):
    """K(x, z) = φ(x)·φ(z). Call it for a matrix: ``kernel(X)`` or ``kernel(X, Z)``.

    A subclass defines `matrix`. The other methods take points that `prepare` has returned.
    """

    @property
    def trusted(self) -> bool:
        """Positive semidefinite by construction. A problem tests any other kernel on its data."""
        return False

    @property
    def strictly_positive(self) -> bool:
        """Distinct points always have a nonsingular Gram matrix, and so are separable."""
        return False

    @property
    def explicit(self) -> bool:
        """The caller knows φ, so w means something to them."""
        return False

    def __call__(self, X: Any, Z: Any = None) -> Array:
        X = self.prepare(X)
        return self.matrix(X, X if Z is None else self.prepare_like(Z, X))

    def prepare(self, X: Any) -> Points:
        """A validated, read-only copy of the caller's points."""
        return as_matrix(X)

    def prepare_like(self, Z: Any, X: Points) -> Points:
        """`prepare` for new points, which must have the width of X."""
        Z = self.prepare(Z)
        if Z.shape[1:] != X.shape[1:]:
            raise InvalidInputError(
                f"the new points have {Z.shape[-1]} columns, but {X.shape[-1]} are expected"
            )
        return Z

    @abstractmethod
    def matrix(self, X: Points, Z: Points) -> Array:
        """The dense matrix of K(xᵢ, zⱼ)."""

    def against(self, Z: Points, X: Points, columns: Indices) -> Array:
        """K(zᵢ, xⱼ) for the training rows j in ``columns``."""
        return self.matrix(Z, X[columns])

    def diagonal(self, X: Points) -> Array:
        """K(xᵢ, xᵢ) for each row, without the whole matrix."""
        blocks = (X[start : start + 32] for start in range(0, X.shape[0], 32))
        return np.concatenate([self.matrix(block, block).diagonal() for block in blocks])

    def features(self, X: Points) -> Matrix | None:
        """φ(x) for each row, or None where φ is unknown or too wide to be worth writing out."""
        return None
