"""Is this matrix a Gram matrix?"""

import numpy as np
from scipy import linalg

from ..arrays import Array, Indices, Points
from ..errors import NotAKernelError
from ..tolerances import KERNEL_TOL
from .base import Kernel

MOST_TESTED_ROWS = 4000
"""The test is cubic in the rows, so larger data are tested on this many, evenly spaced."""


def require_kernel(kernel: Kernel, X: Points) -> None:
    """Raise `NotAKernelError`, with a witness, unless K on X is symmetric and semidefinite."""
    n = X.shape[0]
    rows: Indices = np.linspace(0, n - 1, min(n, MOST_TESTED_ROWS)).round().astype(np.intp)
    K: Array = kernel.against(X[rows], X, rows)
    rounding = KERNEL_TOL * len(K) * np.abs(K).max()

    i, j = np.unravel_index(np.argmax(np.abs(K - K.T)), K.shape)
    if abs(K[i, j] - K[j, i]) > rounding:
        raise NotAKernelError(
            f"the matrix is not symmetric: K[{rows[i]},{rows[j]}]={K[i, j]:.12g} but "
            f"K[{rows[j]},{rows[i]}]={K[j, i]:.12g}; a kernel has K(x, z) = K(z, x)",
            entry=(int(rows[i]), int(rows[j])),
        )

    if linalg.lapack.dpotrf(K + rounding * np.eye(len(K)))[1] == 0:
        return
    values, vectors = linalg.eigh(K, subset_by_index=(0, 0))
    if values[0] < -rounding:
        witness = np.zeros(n)
        witness[rows] = vectors[:, 0]
        raise NotAKernelError(
            f"the matrix is not positive semidefinite: it has the eigenvalue {values[0]:.6g}, so "
            "v'Kv < 0 for this error's eigenvector v. Use a valid kernel, computed in float64",
            eigenvalue=float(values[0]),
            eigenvector=witness,
        )
