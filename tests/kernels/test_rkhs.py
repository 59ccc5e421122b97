import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import svm_qp as sq
from tests.support import blobs

X, y = blobs(4, n=10)
a = np.linspace(-1, 2, 10)


def test_the_linear_space_is_that_of_the_weight_vectors():
    f = sq.RKHSFunction(sq.Linear(), X, a)
    g = sq.RKHSFunction(sq.Linear(), sparse.csr_array(X[:3]))
    v, w, many = a @ X, X[:3].sum(axis=0), blobs(5, n=2500)[0]
    assert f.inner(g) == pytest.approx(v @ w)
    assert (np.float64(2) * f - g).norm() == pytest.approx(np.linalg.norm(2 * v - w))
    assert_allclose((f + g)(many), many @ (v + w))
    assert_allclose(sq.RKHSFunction(sq.Linear(), many)(X), X @ many.sum(axis=0))


@pytest.mark.parametrize(
    ("kernel", "points"),
    [(sq.Gaussian(0.5), X), (sq.Subsequence(2, 0.5), ["cat", "cart", "bat", "at", "tab"] * 2)],
)
def test_the_kernel_reproduces_values(kernel, points):
    f, section = sq.RKHSFunction(kernel, points, a), sq.RKHSFunction(kernel, points[2:3])
    assert section.inner(f) == pytest.approx(kernel(points)[2] @ a)
    assert f.norm() ** 2 == pytest.approx(a @ kernel(points) @ a)
    assert (f - f).norm() < 1e-7


def test_the_margin_is_one_over_the_norm_of_the_solution():
    solution = sq.solve_smo(sq.SoftMargin(X, y, kernel=sq.Gaussian()), "second-order")
    w = sq.RKHSFunction.from_solution(solution)
    assert 1 / w.norm() == pytest.approx(solution.margin)
    assert_allclose(w(X + 1) + solution.b, solution.decision_function(X + 1))


def test_what_has_no_inner_product_is_refused():
    with pytest.raises(sq.InvalidInputError, match="in the space of Gaussian"):
        sq.RKHSFunction(sq.Gaussian(1), X).inner(sq.RKHSFunction(sq.Gaussian(2), X))
    with pytest.raises(sq.InvalidInputError, match="one entry for each"):
        sq.RKHSFunction(sq.Linear(), X, [1, 2])
    with pytest.raises(sq.InvalidInputError, match="Precomputed"):
        sq.RKHSFunction(sq.Precomputed(), np.eye(2))
    with pytest.raises(sq.NotAKernelError):
        sq.RKHSFunction(lambda x, z: -x @ z, X)
