"""The explorer under synthetic mouse events."""

import numpy as np
import pytest
from matplotlib.backend_bases import MouseButton, MouseEvent
from numpy.testing import assert_allclose, assert_array_equal

import svm_qp as sq
from svm_qp.teach.explorer import scene
from svm_qp.teach.plots import save
from tests.support import blobs
from tests.teach.drawn import distance_to, points

X, LABELS = [[-1, -1], [-2, 1], [1, 0], [2, 2]], ["no", "no", "yes", "yes"]


class User:
    """Works an explorer by the mouse alone."""

    def __init__(self, explorer):
        self.explorer, self.canvas = explorer, explorer.figure.canvas
        self.plane, self.controls = explorer.view.plane, explorer.controls
        self.canvas.draw_idle = self.ask_for_drawing  # as in a real canvas, it is deferred
        self.asked = True
        self.look()  # a label takes clicks only once it has been drawn

    def ask_for_drawing(self):
        self.asked = True

    def look(self):
        """The numbers on show, after any drawing that was asked for."""
        if self.asked:
            self.canvas.draw()
        self.asked = False
        return self.explorer.view.numbers.get_text()

    def drag(self, *places, button=MouseButton.LEFT, transform=None):
        pixels = (transform or self.plane.transData).transform(places)
        moves = [("motion_notify", pixel) for pixel in pixels[1:]]
        for name, pixel in [("button_press", pixels[0]), *moves, ("button_release", pixels[-1])]:
            event = MouseEvent(f"{name}_event", self.canvas, *pixel, button)
            self.canvas.callbacks.process(event.name, event)

    def right_click(self, place):
        self.drag(place, button=MouseButton.RIGHT)

    def press(self, name):
        self.drag((0.5, 0.5), transform=self.controls.buttons[name].ax.transAxes)

    def choose(self, name):
        labels = [label for choice in self.controls.choices.values() for label in choice.labels]
        (label,) = [label for label in labels if label.get_text() == name]
        self.drag(np.add(label.get_position(), (0.05, 0)), transform=label.axes.transAxes)

    def slide(self, name, value):
        self.drag((value, 0.5), transform=self.controls.sliders[name].ax.get_xaxis_transform())


@pytest.fixture
def user():
    return User(sq.explore(X, LABELS, show=False))


def test_points_are_added_dragged_flipped_and_deleted(user):
    user.drag((0, 2))
    user.right_click((-2, -1))
    user.drag((1, 0), (1.2, 0), (1.5, -1))
    user.drag((-2, 1))
    user.right_click((2, 2))
    problem = user.explorer.scene.problem
    assert_allclose(problem.X, [[-1, -1], [-2, 1], [1.5, -1], [0, 2], [-2, -1]], atol=0.02)
    assert problem.labels.tolist() == ["no", "yes", "yes", "yes", "no"]

    expected = sq.solve_smo(problem, "second-order")
    shown = dict(line.split()[:2] for line in user.look().splitlines())
    assert_allclose([float(shown["primal"]), float(shown["dual"])], expected.dual_objective, 1e-6)
    assert max(distance_to(user.plane, "margins", x) for x in problem.X[expected.free]) < 1e-6
    assert_allclose(
        points(user.explorer.view.side, "free")[:, 1], expected.alpha[expected.free], 1e-5
    )


def test_a_drag_stays_in_view_and_costs_one_solve(user, monkeypatch):
    solved, solve = [], scene.solve_smo
    monkeypatch.setattr(scene, "solve_smo", lambda *a, **k: solved.append(1) or solve(*a, **k))
    user.drag((1, 0), (1.5, 0), (2, 0), (50, 0))
    user.look()
    assert user.explorer.scene.X[2, 0] == user.plane.get_xlim()[1]
    assert len(solved) == 1


def test_controls_change_the_problem(user):
    user.slide("C", 1)
    user.choose("polynomial")
    user.slide("degree", 4)
    problem = user.explorer.scene.problem
    assert (problem.C, problem.kernel.degree) == (10, 4)
    user.choose("ν")
    user.choose("Gaussian")
    user.slide("ν", 0.8)
    user.slide("γ", -1)
    problem = user.explorer.scene.problem
    assert (problem.nu, problem.kernel, user.explorer.scene.C) == (0.8, sq.Gaussian(0.1), 10)
    user.look()
    assert user.plane.get_title() == "ν-SVM, ν = 0.8, Gaussian kernel"


def test_overlap_under_a_hard_margin_shows_the_certificate(user):
    user.choose("hard margin")
    user.right_click((2.3, 1))
    assert "convex hulls meet" in " ".join(user.look().split())
    assert len(points(user.plane, "common")) == 1
    user.right_click((2.3, 1))
    assert "primal" in user.look()
    assert not len(points(user.plane, "common"))


def test_an_infeasible_nu_and_an_empty_plane_are_explained(user):
    user.drag((0, 2))
    user.choose("ν")
    user.slide("ν", 0.95)
    assert "infeasible" in user.look()
    user.press("Clear")
    assert "add a point of each class" in user.look()
    user.drag((0, 0))
    assert "add a point of each class" in user.look()
    user.press("Reset")
    assert_array_equal(user.explorer.scene.X, X)


def test_stepping_follows_the_trace():
    user = User(sq.explore(*blobs(0, 10), show=False))
    explorer = user.explorer
    user.choose("max-violation")
    assert not explorer.solution.alpha.any()
    for name in ("Back", "Step", "Step", "Back"):
        user.press(name)
    (first, *_) = sq.solve_smo(explorer.scene.problem, "max-violation", trace=True).trace
    assert f"α₂ 0 → {first.after[1]:.3g}" in user.look()
    assert_array_equal(points(user.plane, "pair"), explorer.scene.X[list(first.pair)])
    assert_allclose(points(explorer.view.side, "after"), [first.after])
    for _ in range(9):
        user.press("Step 10")
    assert explorer.solution.converged
    user.press("Solve")
    assert explorer.step is None


def test_a_solve_that_runs_out_of_time_is_shown_as_such(monkeypatch):
    monkeypatch.setattr(scene, "TIME_LIMIT", 1e-9)
    assert "not converged" in sq.explore(*blobs(0), show=False).view.plane.get_title()


def test_kept_layers_give_the_pixels_of_a_fresh_drawing(user, tmp_path):
    user.look()
    for act in (
        lambda: user.drag((1, 0), (1, 1)),
        lambda: user.slide("C", -1),
        lambda: user.choose("ν"),
    ):
        before = np.array(user.canvas.buffer_rgba())
        act()
        user.look()
        quick = np.array(user.canvas.buffer_rgba())
        user.explorer.figure._kept.clear()
        user.canvas.draw()
        assert_array_equal(quick, user.canvas.buffer_rgba())
        assert (quick != before).any()
    save(user.explorer.figure, tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text().count('id="boundary"') == 2  # once in each panel


def test_zooming_redraws_the_new_window_and_edits_nothing(user):
    user.canvas.widgetlock(user)  # as the toolbar does
    user.drag((0, 2))
    user.plane.set_ylim(-4, 4)
    user.canvas.draw_idle()
    user.look()
    assert len(user.explorer.scene.y) == 4
    assert_allclose(np.sort(points(user.plane, "boundary")[:, 1]), [-4, 4])


def test_the_toolbar_describes_a_point(user):
    alpha = user.explorer.solution.alpha[2]
    assert user.plane.format_coord(1, 0) == f"row 2: α = {alpha:.4g}, ξ = 0, on margin"


def test_a_problem_opens_as_it_is():
    problem = sq.NuSVM(X, LABELS, 0.437, sq.FeatureMap(np.sinh), sample_weight=[1, 2, 3, 4])
    shown = sq.explore(problem, show=False).solution
    assert_allclose(shown.dual_objective, sq.solve_smo(problem).dual_objective)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(blobs(0, features=3), "two features"), (blobs(0, 2002), "up to 2,000"), ([X], "labels y")],
)
def test_what_cannot_be_explored_is_refused(arguments, message):
    with pytest.raises(sq.SVMError, match=message):
        sq.explore(*arguments)
