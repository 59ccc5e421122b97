"""Turn what callers pass into validated, read-only float64 arrays."""

import math
import sys
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from ..errors import InvalidInputError

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Any
"""A 2-D float64 array or a ``scipy.sparse.csr_array``."""
Points: TypeAlias = Any
"""What a kernel takes: a `Matrix` with a row for each point, or an object array of strings."""
PointsLike: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix
"""Points as a caller gives them: an array, list, DataFrame or sparse matrix, or strings."""


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """The same array, made read-only."""
    array.flags.writeable = False
    return array


def dense(matrix: Matrix) -> Array:
    """The matrix as a NumPy array."""
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def squared_norms(matrix: Matrix) -> Array:
    """‖row‖² for each row."""
    if sparse.issparse(matrix):
        return (matrix * matrix).sum(axis=1)
    return np.einsum("ij,ij->i", matrix, matrix)


def as_matrix(X: Any, name: str = "X") -> Matrix:
    """A finite float64 copy of an array, list, DataFrame or sparse matrix. Sparse stays sparse."""
    matrix = X if sparse.issparse(X) else _as_floats(X, name)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InvalidInputError(
            f"{name} must be a table with a row for each point and at least one column, but its "
            f"shape is {matrix.shape}; write one point as [[1, 2]], and a single feature as "
            "[[1], [2]]"
        )
    if sparse.issparse(matrix):
        given = X.tocsr()
        parts = _as_floats(given.data, name), given.indices.copy(), given.indptr.copy()
        matrix = sparse.csr_array(parts, shape=given.shape)
        matrix.sum_duplicates()
        if not matrix.data.all():
            matrix.eliminate_zeros()
    values: Any = matrix.data if sparse.issparse(matrix) else matrix
    if not np.isfinite(values).all():
        entries = sparse.coo_array(matrix)
        k = np.argmin(np.isfinite(entries.data))
        raise InvalidInputError(
            f"{name} has {_spell(entries.data[k])} at row {entries.row[k]}, column "
            f"{entries.col[k]}; fill in the value or drop the row"
        )
    frozen(values)
    return matrix


def as_vector(values: Any, length: int, name: str) -> Array:
    """A finite float64 copy with one entry for each row. A single column will do."""
    vector = _as_floats(values, name)
    if vector.shape not in ((length,), (length, 1)):
        raise InvalidInputError(
            f"{name} must have one entry for each of the {length} rows, "
            f"but its shape is {vector.shape}"
        )
    vector = vector.ravel()
    if not np.isfinite(vector).all():
        row = np.argmin(np.isfinite(vector))
        raise InvalidInputError(f"{name} has {_spell(vector[row])} at row {row}")
    return frozen(vector)


def as_number(value: Any, name: str) -> float:
    """A finite float."""
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        value = math.inf if value > 0 else -math.inf
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InvalidInputError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def as_positive(value: Any, name: str) -> float:
    """A finite float above 0."""
    number = as_number(value, name)
    if number <= 0:
        raise InvalidInputError(f"{name} must be positive, not {number:g}")
    return number


def as_count(value: Any, name: str, least: int = 1) -> int:
    """A whole number of at least ``least``. 1e6 will do."""
    if not (isinstance(value, Integral) or as_number(value, name).is_integer()) or value < least:
        raise InvalidInputError(f"{name} must be a whole number of at least {least}, not {value}")
    return int(value)


def column_medians(X: Matrix) -> Array:
    """A robust centre: each column's lower median, over at most about a thousand rows.

    It is a value from the data, so subtracting it is exact where an offset dwarfs the spread.
    It is 0 for a column of mostly zeros, so sparse data stay sparse.
    """
    sample = X[:: max(1, X.shape[0] // 512)]
    if not sparse.issparse(sample):
        return np.sort(sample, axis=0)[(len(sample) - 1) // 2].copy()
    columns, counts = np.unique(sample.indices, return_counts=True)
    full = columns[2 * counts > sample.shape[0]]
    centre = np.zeros(X.shape[1])
    if full.size:
        centre[full] = column_medians(sample[:, full].toarray())
    return centre


def shifted(X: Matrix, centre: Array) -> Matrix:
    """X − centre, sparse if X is."""
    if not sparse.issparse(X):
        return X - centre
    if not centre.any():
        return X
    return X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(centre[None, :])


def without_empty_columns(*matrices: Matrix) -> tuple[Matrix, ...]:
    """Sparse matrices with more columns than entries, cut to the columns that any of them uses."""
    if not all(map(sparse.issparse, matrices)):
        return matrices
    if not 0 < sum(matrix.nnz for matrix in matrices) < matrices[0].shape[1]:
        return matrices
    used = np.unique(np.concatenate([matrix.indices for matrix in matrices]))
    return tuple(on_columns(matrix, used) for matrix in matrices)


def on_columns(X: Matrix, columns: Indices) -> Matrix:
    """X[:, columns] for sorted columns, in a time that does not grow with the width of X."""
    if not sparse.issparse(X):
        return X[:, columns]
    at = columns.searchsorted(X.indices)
    kept = np.flatnonzero(columns.take(at, mode="clip") == X.indices)
    parts = X.data[kept], at[kept], kept.searchsorted(X.indptr)
    return sparse.csr_array(parts, (X.shape[0], len(columns)))


def identical_rows(X: Points, rows: Indices) -> list[list[int]]:
    """The given rows, in sets that hold the same point."""
    sets: dict[Any, list[int]] = {}
    for i in rows.tolist():
        if sparse.issparse(X):
            span = slice(X.indptr[i], X.indptr[i + 1])
            point = X.indices[span].tobytes(), X.data[span].tobytes()
        else:
            point = X[i] if X.ndim == 1 else (X[i] + 0.0).tobytes()  # adding 0 turns −0 into 0
        sets.setdefault(point, []).append(i)
    return list(sets.values())


def _as_floats(values: Any, name: str) -> Array:
    try:
        if np.iscomplexobj(values):
            raise TypeError("it holds complex numbers")
        if np.ma.is_masked(values):
            values = np.ma.filled(values.astype(float), np.nan)
        return np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InvalidInputError(
            f"{name} must hold real numbers only, in rows of equal length: {error}"
        ) from error


def _spell(value: float) -> str:
    return "NaN" if np.isnan(value) else "an infinite value"


def json_ready(value: Any) -> Any:
    """Lists and dictionaries of JSON's own types. JSON has no infinity, so that becomes null."""
    if isinstance(value, np.ndarray | np.generic):
        if value.ndim and (value.dtype.kind != "f" or np.isfinite(value).all()):
            return value.tolist()  # w may be millions long
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
