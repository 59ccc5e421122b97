"""Laws that hold for every SVM, on seeded random problems."""

from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import svm_qp as sq
from tests.support import blobs

seeds = st.integers(0, 10_000)
kernels = st.sampled_from([sq.Linear(), sq.Polynomial(2, 0.5), sq.Gaussian(0.5)])
solvers = st.sampled_from(
    [sq.solve_primal, sq.solve_dual, sq.solve_smo, partial(sq.solve_smo, method="second-order")]
)
prices = st.sampled_from([0.03, 1.0, 10.0])
shares = st.floats(0.1, 0.95)


def nu_problem(X, y, share, kernel, weights=None):
    """The ν problem at a share of the way through ν's useful range."""
    low, high = sq.nu_range(sq.SoftMargin(X, y, kernel=kernel, sample_weight=weights))
    low = max(low, 0.3)  # below it a Gaussian's margin on overlapping classes is all but 0
    assume(high - low > 0.05)
    return sq.NuSVM(X, y, low + share * (high - low), kernel, weights)


@given(seeds, kernels, prices)
def test_strong_duality(seed, kernel, C):
    problem = sq.SoftMargin(*blobs(seed), C, kernel)
    primal, dual = sq.solve_primal(problem), sq.solve_dual(problem)
    from_primal = (primal.rho / primal.margin) ** 2 / 2 + C * primal.slack.sum()
    assert from_primal == pytest.approx(dual.dual_objective, rel=1e-9)
    assert max(abs(primal.gap), abs(dual.gap)) <= 1e-9


@given(seeds, kernels, solvers, st.booleans())
def test_weights_equal_repeated_rows(seed, kernel, solve, nu):
    X, y = blobs(seed, 24)
    weights = np.random.default_rng(seed).integers(0, 4, len(y))
    repeated = X.repeat(weights, axis=0), y.repeat(weights)
    if nu:
        weighted = nu_problem(X, y, 0.5, kernel, weights)
        plain = sq.NuSVM(*repeated, weighted.nu, kernel)
    else:
        weighted, plain = (
            sq.SoftMargin(X, y, 1, kernel, weights),
            sq.SoftMargin(*repeated, 1, kernel),
        )
    first, second = solve(weighted), solve(plain)
    assert first.decision_function(X) == pytest.approx(
        second.decision_function(X), abs=1e-5 * first.rho
    )
    assert not first.alpha[weights == 0].any()


@given(seeds, kernels, solvers, prices)
def test_row_order_does_not_matter(seed, kernel, solve, C):
    X, y = blobs(seed)
    order = np.random.default_rng(seed).permutation(len(y))
    first, second = (solve(sq.SoftMargin(X[i], y[i], C, kernel)) for i in (slice(None), order))
    assert first.decision_function(X) == pytest.approx(second.decision_function(X), abs=1e-5)


@given(seeds, kernels, solvers)
def test_a_large_C_gives_the_hard_margin(seed, kernel, solve):
    X, y = blobs(seed, 20, distance=9)
    hard, soft = solve(sq.HardMargin(X, y, kernel)), solve(sq.SoftMargin(X, y, 1e6, kernel))
    assert soft.decision_function(X) == pytest.approx(hard.decision_function(X), abs=1e-5)
    assert not soft.slack.any()


@given(seeds, kernels, solvers, prices)
def test_the_slacks_bound_the_errors(seed, kernel, solve, C):
    X, y = blobs(seed, distance=1)
    solution = solve(sq.SoftMargin(X, y, C, kernel))
    errors = solution.predict(X) != y
    assert errors.sum() <= solution.slack.sum()
    assert errors[solution.categories == "misclassified"].all()


@given(seeds, kernels, solvers, shares)
def test_nu_lies_between_margin_errors_and_support_vectors(seed, kernel, solve, share):
    problem = nu_problem(*blobs(seed), share, kernel)
    solution = solve(problem)
    assert solution.converged
    assert (solution.slack > 0).mean() <= problem.nu <= len(solution.support) / problem.n + 1e-15


@given(seeds, kernels, solvers, shares)
def test_nu_equals_the_soft_margin_at_its_C(seed, kernel, solve, share):
    X, y = blobs(seed)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y))
    nu = solve(nu_problem(X, y, share, kernel, weights))
    soft = sq.solve_dual(sq.SoftMargin(X, y, 1 / (nu.rho * weights.sum()), kernel, weights))
    assert nu.equivalent_C == soft.problem.C
    assert nu.decision_function(X) / nu.rho == pytest.approx(soft.decision_function(X), abs=1e-5)
