import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import chi2_kernel, rbf_kernel

import svm_qp as sq
from tests.support import blobs

DOT = [
    np.dot,
    np.inner,
    lambda x, z: x @ z,
    lambda x, z: (x * z).sum(),
    lambda x, z: (x * z).sum(axis=0),
    lambda x, z: (x * z).sum(axis=-1, keepdims=True),
    lambda x, z: sum(a * b for a, b in zip(x, z, strict=False)),
    lambda x, z: x.T @ z,
    lambda X, Z: X @ Z.T,
    lambda X, Z: (X[:, None] * Z[None]).sum(axis=-1),
    lambda X, Z: [[np.dot(x, z) for z in Z] for x in X],
    lambda X, Z: np.atleast_2d(X) @ np.atleast_2d(Z).T,
]


@pytest.mark.parametrize("function", DOT)
@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_either_convention_is_read_correctly_at_every_shape(function, width):
    X = np.random.default_rng(width).normal(size=(9, width))
    kernel = sq.Custom(function)
    for m, n in (1, 1), (1, 3), (width, width), (2, width), (5, 4):
        assert_allclose(kernel(X[:m], X[-n:]), X[:m] @ X[-n:].T)
    assert_allclose(kernel.diagonal(X), (X * X).sum(axis=1))


@pytest.mark.parametrize(
    "function",
    [
        lambda s, t: len(set(s) & set(t)),
        lambda S, T: [[len(set(s) & set(t)) for t in T] for s in S],
    ],
)
def test_either_convention_takes_strings(function):
    assert sq.Custom(function)(["ab", "abc"], ["b", "ca", ""]).tolist() == [[1, 1, 0], [1, 2, 0]]
    assert sq.Custom(function)(["1", "2"]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    "function",
    [
        rbf_kernel,
        lambda X, Z: np.exp(-cdist(X, Z, "sqeuclidean") / 2),
        lambda x, z: np.exp(-(np.linalg.norm(x - z) ** 2) / 2),
    ],
)
def test_a_bare_function_is_a_kernel(function):
    X, y = blobs(1, n=12)
    ours = sq.solve_smo(sq.SoftMargin(X, y, kernel=function))
    built_in = sq.solve_smo(sq.SoftMargin(X, y, kernel=sq.Gaussian(0.5)))
    assert_allclose(ours.decision_function(X + 1), built_in.decision_function(X + 1), atol=1e-6)


def test_a_function_of_matrices_is_not_called_for_each_pair():
    calls = []
    sq.Custom(lambda X, Z: calls.append(1) or X @ Z.T)(np.ones((100, 2)))
    assert len(calls) < 20


def test_two_readings_that_differ_must_be_told_apart():
    def ambiguous(x, z):
        return x @ z.T / x.ndim

    with pytest.raises(sq.InvalidInputError, match="pairwise=True"):
        sq.Custom(ambiguous)([[2.0]])
    assert sq.Custom(ambiguous, pairwise=True)([[2.0]]).item() == 4
    assert sq.Custom(ambiguous, pairwise=False)([[2.0]]).item() == 2


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        ("rbf", "such as Linear"),
        (sq.Linear, "such as Linear"),
        (lambda x: x, "FeatureMap"),
        (lambda x, z: x * z, r"shape \(2,\), not one number"),
        (lambda x, z: None, "returns None"),
        (lambda x, z: 1j, "must be real"),
        (lambda x, z: np.inf, "must be finite"),
        (lambda x, z: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_bad_function_is_explained(kernel, cause):
    with pytest.raises(sq.InvalidInputError, match=cause):
        sq.SoftMargin(*blobs(0, n=4), kernel=kernel)


def test_a_function_gets_arrays_that_it_may_write_to():
    X, y = blobs(0, n=20)
    X = np.abs(X)
    assert sq.compare(sq.SoftMargin(X, y, kernel=chi2_kernel)).agree
    problem = sq.SoftMargin(X, y, kernel=sq.FeatureMap(lambda x: np.square(x, out=x)))
    assert_allclose(problem.features + problem.centre, X**2)
    assert_allclose(problem.X, X)
