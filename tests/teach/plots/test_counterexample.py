import numpy as np
import pytest
from matplotlib.figure import Figure

import svm_qp as sq
from svm_qp.teach.plots.counterexample import plot_counterexample


def graded(answer):
    return sq.grade(command=["echo", answer], problem="two-points")


def test_each_panel_draws_its_own_boundary():
    figure = plot_counterexample(graded('{"alpha": [0.4, 0.4], "b": -1.5}'), Figure())
    for ax, b in zip(figure.axes, (-1.5, -2.2), strict=True):
        (boundary,) = ax.findobj(lambda artist: artist.get_gid() == "boundary")
        assert np.allclose(boundary.get_xydata() @ [0.8, 0.4] + b, 0)


def test_without_an_answer_only_the_right_one_is_drawn():
    assert len(plot_counterexample(graded('{"alpha": [0, 0], "b": null}'), Figure()).axes) == 1


def test_a_pass_has_nothing_to_draw():
    with pytest.raises(sq.InvalidInputError, match="nothing to draw"):
        plot_counterexample(graded('{"alpha": [0.4, 0.4], "b": -2.2}'))
