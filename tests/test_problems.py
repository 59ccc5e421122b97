import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import svm_qp as sq

X = [[3, 3], [4, 3], [1, 1]]
Y = [1, 1, -1]


@pytest.mark.parametrize(
    "kind", [list, np.array, pd.DataFrame, sparse.csr_matrix, sparse.coo_array, np.float32]
)
@pytest.mark.parametrize("solve", [sq.solve_primal, sq.solve_dual, sq.solve_smo])
def test_any_kind_of_table(kind, solve):
    solution = solve(sq.HardMargin(kind(X), Y))
    assert solution.w == pytest.approx([0.5, 0.5])
    assert solution.decision_function(kind(X)) == pytest.approx([1, 1.5, -1])


@pytest.mark.parametrize(
    "labels",
    [
        ["yes", "yes", "no"],
        [4, 4, 2],
        [True, True, False],
        pd.Series(list("bba"), dtype="category"),
    ],
)
def test_the_larger_label_is_positive(labels):
    solution = sq.solve_dual(sq.HardMargin(X, labels))
    assert solution.b == pytest.approx(-2)
    assert solution.predict(X).tolist() == list(labels)


def test_the_boundary_takes_the_smaller_label():
    solution = sq.solve_smo(sq.HardMargin([[-1], [1]], ["b", "a"]), "textbook")
    assert solution.predict([[0]]).tolist() == ["a"]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: sq.SoftMargin([[1, 2], [np.nan, 0]], [0, 1]), "NaN at row 1, column 0"),
        (lambda: sq.SoftMargin(sparse.csr_array([[0, np.inf], [1, 0]]), [0, 1]), "row 0, column 1"),
        (lambda: sq.SoftMargin([[1, "a"], [2, 3]], [0, 1]), "real numbers"),
        (lambda: sq.SoftMargin([[1, 2], [3]], [0, 1]), "equal length"),
        (lambda: sq.SoftMargin([[1j], [2]], [0, 1]), "complex"),
        (lambda: sq.SoftMargin([1, 2], [0, 1]), "single feature"),
        (lambda: sq.SoftMargin([[1e200], [0]], [0, 1]), "standardise"),
        (lambda: sq.SoftMargin([[1e-200], [0]], [0, 1]), "standardise"),
        (lambda: sq.SoftMargin(X, [1, 1, 1]), "only one class"),
        (lambda: sq.SoftMargin(X, [1, 2, 3]), "3 classes"),
        (lambda: sq.SoftMargin(X, [1, 2]), "3 rows but y has 2 labels"),
        (lambda: sq.SoftMargin(X, ["a", np.nan, "a"]), "missing at row 1"),
        (lambda: sq.SoftMargin(X, ["a", None, "b"]), "missing at row 1"),
        (lambda: sq.SoftMargin(X, pd.array(["a", pd.NA, "b"])), "missing"),
        (lambda: sq.SoftMargin(X, ["a", 1, 1]), "cannot be sorted"),
        (lambda: sq.SoftMargin(X, Y, C=0), "C must be positive"),
        (lambda: sq.SoftMargin(X, Y, C=np.inf), "hard margin"),
        (lambda: sq.SoftMargin(X, Y, C="1"), "C must be a finite number"),
        (lambda: sq.SoftMargin(X, Y, C=10**400), "C must be a finite number"),
        (lambda: sq.SoftMargin(X, Y, sample_weight=[1, -1, 1]), "negative"),
        (lambda: sq.SoftMargin(X, Y, sample_weight=[1, 1]), "each of the 3 rows"),
        (lambda: sq.SoftMargin(X, Y, kernel=sq.Precomputed()), "square"),
        (lambda: sq.NuSVM(X, Y, nu=0), "above 0 and at most 1"),
        (lambda: sq.NuSVM(X, Y, nu=1.5), "above 0 and at most 1"),
        (lambda: sq.solve_smo(X), "expected a problem"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(sq.InvalidInputError, match=message):
        build()


def test_problems_and_solutions_are_immutable():
    data = np.array(X, dtype=float)
    problem = sq.SoftMargin(data, Y)
    data[:] = 0
    solution = sq.solve_dual(problem)
    assert solution.b == pytest.approx(-2)
    for owner, name in ((problem, "C"), (solution, "alpha"), (solution, "b")):
        with pytest.raises(AttributeError):
            setattr(owner, name, 1)
    for array in (problem.X, problem.y, solution.alpha, solution.w, solution.slack):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


def test_new_points_are_matched_by_column_name():
    frame = pd.DataFrame([[0, 0], [2, 0]], columns=["a", "b"])
    solution = sq.solve_dual(sq.HardMargin(frame, [0, 1]))
    assert solution.decision_function(frame[["b", "a"]]) == pytest.approx([-1, 1])
    with pytest.raises(sq.InvalidInputError, match="lack the columns b"):
        solution.predict(frame[["a"]])
    with pytest.raises(sq.InvalidInputError, match="3 columns, but 2"):
        solution.predict([[1, 2, 3]])


def test_w_says_why_it_is_missing():
    solution = sq.solve_dual(sq.HardMargin(X, Y, sq.Gaussian(sigma=2)))
    with pytest.raises(sq.SVMError, match="no explicit features"):
        _ = solution.w


def test_solutions_and_errors_pickle():
    solution = sq.solve_smo(sq.HardMargin(X, Y), trace=True)
    assert repr(pickle.loads(pickle.dumps(solution))) == repr(solution)
    error = pickle.loads(pickle.dumps(sq.InfeasibleNuError("too large", nu_max=0.5)))
    assert (str(error), error.nu_max) == ("too large", 0.5)


def test_fractions_are_numbers():
    third, weights = Fraction(1, 3), [Fraction(1, 2), 1]
    soft = sq.SoftMargin([[third], [1]], [0, 1], C=third, sample_weight=weights)
    assert (soft.X[0, 0], soft.upper.tolist()) == (1 / 3, [1 / 6, 1 / 3])
    assert sq.NuSVM([[third], [1]], [0, 1], nu=third).with_nu(2 * third).nu == 2 / 3
