import numpy as np
import pytest

import svm_qp as sq
from svm_qp.kernels import mercer
from tests.support import blobs

X, y = blobs(2, n=30)


def sigmoid(X, Z):
    return np.tanh(X @ Z.T + 1)


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_a_singular_gram_matrix_passes_at_any_scale(scale):
    report = sq.mercer_test(scale * X @ X.T)
    assert report.ok and report.witness is None
    assert "0, to rounding" in report.verdict


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_the_witness_makes_the_quadratic_form_negative(scale):
    report = sq.mercer_test(lambda X, Z: scale * sigmoid(X, Z), X)
    v = report.witness
    assert not report and "not positive semidefinite" in repr(report)
    assert v @ sigmoid(X, X) @ v == pytest.approx(report.eigenvalue / scale)
    assert report.eigenvalue / scale == pytest.approx(np.linalg.eigvalsh(sigmoid(X, X))[0])


def test_a_problem_refuses_with_the_same_witness():
    with pytest.raises(sq.NotAKernelError) as caught:
        sq.SoftMargin(X, y, kernel=0.01 * sq.Gaussian() + sq.Custom(sigmoid))
    v = caught.value.eigenvector
    assert v @ sigmoid(X, X) @ v < caught.value.eigenvalue < 0


def test_asymmetry_names_its_entry():
    report = sq.mercer_test(lambda x, z: x @ z + x[0], [[0.0], [1.0], [3.0]])
    assert report.witness == (0, 2) and "K[0,2]=0 but K[2,0]=3" in report.verdict


def test_past_the_sample_symmetry_and_the_diagonal_are_still_tested(monkeypatch):
    monkeypatch.setattr(mercer, "MOST_TESTED_ROWS", 3)
    K = np.eye(600)
    assert "3 of the 600 rows" in sq.mercer_test(K).verdict
    K[7, 7] = -1
    assert np.flatnonzero(sq.mercer_test(K).witness).tolist() == [7]
    K[550, 570] = 0.5
    assert sq.mercer_test(K).witness == (550, 570)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((sigmoid,), "points"), ((X,), "square"), ((sq.Polynomial(400), [[9.0]]), "not finite")],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(sq.InvalidInputError, match=cause):
        sq.mercer_test(*arguments)
