import numpy as np
from numpy.testing import assert_allclose

import svm_qp as sq
from svm_qp.teach.plots import plot_losses
from tests.support import blobs
from tests.teach.drawn import axes, distance_to, points


def test_rows_sit_on_the_hinge_at_their_slack():
    solution = sq.solve_smo(sq.NuSVM(*blobs(0, distance=2.5)), "second-order")
    ax = plot_losses(solution, axes())
    rows = points(ax, "bounded")
    assert_allclose(rows[:, 1], solution.slack[solution.bounded] / solution.rho, atol=1e-6)
    assert max(distance_to(ax, "hinge", row) for row in rows) < 1e-9


def test_the_smooth_losses_are_one_on_the_boundary():
    hinge, _, _, logistic, squared = plot_losses(None, axes()).lines
    heights = [np.interp(0, *line.get_data()) for line in (hinge, logistic, squared)]
    assert_allclose(heights, 1, rtol=1e-3)
