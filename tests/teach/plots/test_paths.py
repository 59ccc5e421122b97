import numpy as np
import pytest
from numpy.testing import assert_allclose

import svm_qp as sq
from svm_qp.teach import plots
from tests.support import blobs
from tests.teach.drawn import axes

X, Y = blobs(0, 20, distance=3)


def solve(problem, **options):
    return sq.solve_smo(problem, "second-order", **options)


@pytest.mark.parametrize("relative", [True, False])
def test_the_alpha_path_is_in_order_of_C(relative):
    solutions = [solve(sq.SoftMargin(X, Y, C)) for C in (2, 0.01, 0.3)]
    ax = plots.plot_alpha_path(solutions, axes(), relative=relative)
    curves = np.array([line.get_xydata() for line in ax.lines if line.get_gid() == "class+1"])
    assert_allclose(curves[0, :, 0], [0.01, 0.3, 2])
    assert_allclose(curves[:, -1, 1], solutions[0].alpha[Y > 0] / (2 if relative else 1))


def test_nu_lies_between_its_weighted_bounds():
    weights = 1 + 4 * (np.arange(20) % 3)
    solutions = [solve(sq.NuSVM(X, Y, nu, sq.Gaussian(), weights)) for nu in (0.2, 0.4, 0.6)]
    support, nu, errors = (
        line.get_ydata() for line in plots.plot_nu_bounds(solutions, axes()).lines
    )
    assert (errors <= nu).all() and (nu <= support).all()
    assert_allclose(support[0], np.average(solutions[0].alpha > 0, weights=weights))
    assert_allclose(errors[2], np.average(solutions[2].slack > 0, weights=weights))


def test_unconverged_solutions_are_counted():
    solutions = [solve(sq.SoftMargin(X, Y, 1), max_iter=1), solve(sq.SoftMargin(X, Y, 2))]
    assert "not converged: 1 of 2" in plots.plot_alpha_path(solutions, axes()).get_title()


def test_what_is_no_path_is_refused():
    soft, nu = solve(sq.SoftMargin(X, Y)), solve(sq.NuSVM(X, Y))
    for solutions in ([], [soft, nu], [soft], [nu.problem]):
        with pytest.raises(sq.InvalidInputError):
            plots.plot_nu_bounds(solutions, axes())
