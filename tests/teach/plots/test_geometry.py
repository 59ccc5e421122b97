import numpy as np
import pytest
from matplotlib.path import Path
from numpy.testing import assert_allclose

import svm_qp as sq
from svm_qp.teach import plots
from tests.support import blobs
from tests.teach.drawn import axes, distance_to, points, same_rows


def solve(problem):
    return sq.solve_smo(problem, "second-order")


def certificate(problem):
    with pytest.raises(sq.NotSeparableError) as caught:
        solve(problem)
    return caught.value, plots.plot_certificate(problem, caught.value, axes())


@pytest.mark.parametrize("form", [sq.HardMargin, sq.NuSVM])
def test_the_width_runs_from_margin_to_margin(form):
    solution = solve(form(*blobs(0, distance=7)))
    (arrow,) = [t for t in plots.plot_width(solution, axes()).texts if t.get_gid() == "width"]
    ends = np.array([arrow.xyann, arrow.xy])
    assert_allclose(solution.decision_function(ends), [-solution.rho, solution.rho])
    assert_allclose(np.linalg.norm(ends[1] - ends[0]), 2 * solution.margin)


def test_the_lifted_boundary_is_straight_with_the_same_support_vectors():
    data = sq.load("ellipse")
    solution = solve(sq.HardMargin(data.X, data.y, sq.FeatureMap(np.square)))
    ax = plots.plot_feature_space(solution, axes())
    assert_allclose(points(ax, "boundary") @ solution.w, -solution.b)
    assert max(distance_to(ax, "margins", x**2) for x in data.X[solution.support]) < 1e-6


@pytest.mark.parametrize("plot", [plots.plot_width, plots.plot_feature_space])
def test_a_gaussian_kernel_has_neither(plot):
    with pytest.raises(sq.InvalidInputError):
        plot(solve(sq.SoftMargin(*blobs(0), kernel=sq.Gaussian())), axes())


def test_the_common_point_is_in_both_hulls():
    X, y = blobs(0)
    error, ax = certificate(sq.HardMargin(X, y))
    assert same_rows(points(ax, "rows"), X[error.rows])
    (common,) = points(ax, "common")
    assert len(ax.patches) == 2
    for hull in (Path(patch.get_xy()) for patch in ax.patches):
        assert hull.contains_point(common, radius=1e-9) or hull.contains_point(common, radius=-1e-9)


def test_collinear_points_have_hulls_too():
    _, ax = certificate(sq.HardMargin(np.c_[np.arange(10), np.zeros(10)], np.arange(10) % 2))
    assert [np.ptp(patch.get_xy()[:, 0]) for patch in ax.patches] == [8, 8]


def test_with_a_kernel_no_common_point_is_claimed_in_the_plane():
    _, ax = certificate(sq.HardMargin(*blobs(0), sq.Polynomial(2)))
    assert "feature space" in ax.get_title()
    assert not len(points(ax, "common"))
