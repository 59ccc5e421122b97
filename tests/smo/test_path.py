import numpy as np
import pytest

import svm_qp as sq
from tests.support import assert_close, blobs


@pytest.mark.parametrize("kernel", [sq.Linear(), sq.Gaussian(0.5)])
@pytest.mark.parametrize(
    ("form", "values"), [(sq.SoftMargin, [10, 0.001, 1, 1e4, 1]), (sq.NuSVM, [0.6, 0.9, 0.7])]
)
def test_a_path_equals_cold_fits_in_the_order_given(form, values, kernel):
    X, y = blobs(0, n=150)
    weights = np.random.default_rng(0).choice([0, 1, 2], 150)
    path = sq.solve_path(form(X, y, values[0], kernel, weights), values)
    for value, solution in zip(values, path, strict=True):
        cold = sq.solve_smo(form(X, y, value, kernel, weights))
        assert solution.converged
        assert_close(solution.dual_objective, cold.dual_objective, 1e-9)
        assert_close(solution.decision_function(X), cold.decision_function(X), 1e-6)


def test_a_path_takes_fewer_steps_than_cold_fits():
    problem = sq.SoftMargin(*blobs(1, n=800, features=4), kernel=sq.Gaussian(0.3))
    values = np.geomspace(0.1, 10, 12)
    warm = sq.solve_path(problem, values, tol=1e-3)
    cold = [sq.solve_smo(problem.with_C(C), tol=1e-3) for C in values]
    assert sum(s.stats.iterations for s in warm) < sum(s.stats.iterations for s in cold)


def test_a_warm_start_at_the_optimum_takes_no_pair_step():
    problem = sq.SoftMargin(*blobs(2, n=300), 5, sq.Gaussian())
    assert sq.solve_smo(problem, warm_start=sq.solve_smo(problem)).stats.iterations == 0


def test_the_scores_of_other_data_are_not_reused():
    X, y = blobs(3, n=100)
    earlier = sq.solve_smo(sq.SoftMargin(X, y, 1, sq.Gaussian(1)))
    for problem in (
        sq.SoftMargin(X, y, 1, sq.Gaussian(3)),
        sq.NuSVM(X[::-1], y, 0.5, sq.Gaussian()),
    ):
        assert sq.solve_smo(problem, warm_start=earlier).converged


def test_a_callback_that_stops_one_solve_stops_the_rest():
    answers = iter([True])
    problem = sq.SoftMargin(*blobs(4))
    path = sq.solve_path(problem, [1, 2, 3], callback=lambda _: next(answers, False))
    assert [solution.status for solution in path] == ["interrupted"] * 3


@pytest.mark.parametrize(
    ("form", "values", "message"),
    [
        (sq.HardMargin, [1], "no C or nu"),
        (sq.SoftMargin, 3, "list of numbers"),
        (sq.SoftMargin, [1, -1], "C must be positive"),
        (sq.NuSVM, [0.5, 2], "at most 1"),
    ],
)
def test_bad_requests(form, values, message):
    with pytest.raises(sq.InvalidInputError, match=message):
        sq.solve_path(form(*blobs(5)), values)
