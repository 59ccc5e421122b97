import numpy as np
from numpy.testing import assert_allclose

import svm_qp as sq
from svm_qp.teach.plots import plot_agreement
from tests.support import blobs
from tests.teach.drawn import axes, points


def test_only_a_wrong_answer_leaves_the_diagonal():
    problem = sq.SoftMargin(*blobs(0))
    reference = sq.solve_smo(problem, "second-order")
    right = plot_agreement(sq.solve_smo(problem, "textbook"), reference, axes())
    assert_allclose(*points(right, "free", "bounded").T, atol=1e-5)
    wrong = plot_agreement(sq.solve_smo(problem, "textbook", max_iter=3), reference, axes())
    assert np.ptp(points(wrong, "inside_margin+1", "inside_margin-1"), axis=1).max() == 1
    assert "1.0e+00\nnot converged" in wrong.get_title()
