import numpy as np
import pytest
from numpy.testing import assert_allclose

import svm_qp as sq
from tests.support import blobs

X, y = blobs(0, n=12)
L, G = sq.Linear(), sq.Gaussian(0.5)
NAMES = {"Linear": sq.Linear, "Gaussian": sq.Gaussian, "sum": np.sum}


@pytest.mark.parametrize(
    "formula",
    [
        lambda a, b: 2 * b + a * b,
        lambda a, b: np.float64(2) * a + b * np.int32(3) + np.float32(0.5),
        lambda a, b: (1 + a / 4) ** 3 * b,
        lambda a, b: sum([a, b, a]),
    ],
)
def test_operators_act_on_each_entry(formula):
    assert_allclose(formula(L, G)(X), formula(L(X), G(X)), rtol=1e-14)


def test_weighting_and_normalising():
    f = X.sum(axis=1)
    assert_allclose(G.weighted(np.sum)(X), np.outer(f, f) * G(X))
    cosines = L.normalized()([[3, 4], [0, 0], [-2, 0], [0, 1e-150]])
    assert_allclose(cosines, [[1, 0, -0.6, 0.8], [0] * 4, [-0.6, 0, 1, 0], [0.8, 0, 0, 1]])


def test_what_cannot_be_normalised_says_why():
    with pytest.raises(sq.InvalidInputError, match="overflows"):
        sq.Polynomial(400).normalized()([[10.0]])
    with pytest.raises(sq.NotAKernelError, match=r"K\(x, x\) = -1"):
        sq.Custom(lambda x, z: x @ z - 1).normalized()([[0.0], [2.0]])


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: G - L,
        lambda: 1 - G,
        lambda: G - 1,
        lambda: G + -1,
        lambda: -G,
        lambda: np.float64(-2) * G,
        lambda: 0 * G,
        lambda: L / G,
        lambda: L**0.5,
        lambda: G**-1,
    ],
)
def test_what_need_not_be_a_kernel_is_refused(attempt):
    with pytest.raises(sq.NotAKernelError):
        attempt()


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: G + sq.Spectrum(2), "takes vectors but .* takes strings"),
        (lambda: (sq.Custom(min) + sq.Spectrum(2)).normalized() * L, "takes strings but"),
        (lambda: 2 * sq.Precomputed(), "Gram matrices themselves"),
        (lambda: L + sq.Precomputed(), "Gram matrices themselves"),
        (lambda: sq.Precomputed().normalized(), "Gram matrices themselves"),
        (lambda: np.nan * G, "finite number"),
        (lambda: np.ones(2) * G, "finite number"),
        (lambda: G.weighted(2), "function of one point"),
        (lambda: G.weighted(np.exp)(X), "one entry for each"),
    ],
)
def test_mismatches_are_named(attempt, cause):
    with pytest.raises(sq.InvalidInputError, match=cause):
        attempt()


@pytest.mark.parametrize(
    "kernel",
    [2 * (L + G), (L + 1) * G, ((2 * L) ** 2) ** 3, (L * G).normalized(), (L + G).weighted(np.sum)],
    ids=repr,
)
def test_the_repr_is_the_formula(kernel):
    assert eval(repr(kernel), dict(NAMES)) == kernel


def test_properties_carry_over_only_where_they_hold():
    untested = sq.Custom(np.dot)
    assert all(k.strictly_positive for k in (2 * G, G + L, G * G, G**2, (G + 1).normalized()))
    assert not any(k.strictly_positive for k in (G * L, G.weighted(np.sum), G + untested, L + 1))
    assert all(k.explicit for k in (2 * L, L + L, L + 1, L.normalized(), L.weighted(np.sum)))
    assert not any(k.explicit for k in (L + G, L * L, L**2, L + sq.Polynomial()))


def test_w_is_in_the_derived_features():
    scaled = sq.solve_smo(sq.SoftMargin(X, y, kernel=4 * L + 1), "second-order")
    plain = sq.solve_smo(sq.SoftMargin(2 * X, y), "second-order")
    assert_allclose(scaled.w, [*plain.w, 0], atol=1e-7)


def test_a_long_sum_asks_each_term_a_bounded_number_of_times():
    asked = []

    class Counted(sq.Linear):
        @property
        def takes(self):
            asked.append(1)
            return L.takes

    kernel = sum([Counted(), *[G] * 15])
    assert_allclose(kernel(X), L(X) + 15 * G(X))
    assert len(asked) < 100
