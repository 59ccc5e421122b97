import itertools
import json

import numpy as np
import pytest

import svm_qp as sq
from svm_qp.verify.steps.check import check_steps
from tests.support import blobs

PROBLEM = sq.SoftMargin(*blobs(0, 16), C=0.3, kernel=sq.Gaussian(0.5))


def run(problem, sign=1, with_b=True, cache="all", count=40):
    """Right steps on random pairs, in one of the conventions."""
    rng, y, upper = np.random.default_rng(0), problem.y, problem.upper
    K, alpha, b = problem.kernel(problem.X), np.zeros(problem.n), 0.0
    if problem.has_rho:
        alpha = problem.nu / 2 / np.where(y > 0, (y > 0).sum(), (y < 0).sum())
    E = K @ (alpha * y) - y
    steps = [{"alpha": alpha.copy(), "b": b, "E": E}]
    while len(steps) <= count:
        i, j = rng.choice(
            np.flatnonzero(problem.groups[-rng.integers(len(problem.groups))]), 2, False
        )
        true = K @ (alpha * y) - y
        i, j = (i, j) if true[i] < true[j] else (j, i)
        ends = upper[i] * 1.0 if y[i] > 0 else 0.0, 0.0 if y[j] > 0 else upper[j]
        rooms = abs(ends[0] - alpha[i]), abs(ends[1] - alpha[j])
        t = min((true[j] - true[i]) / (K[i, i] + K[j, j] - 2 * K[i, j]), *rooms)
        for row, end, room, move in zip((i, j), ends, rooms, (t, -t), strict=True):
            alpha[row] = end if room <= t * (1 + 1e-12) else alpha[row] + y[row] * move
        true = K @ (alpha * y) - y
        b, free = -(true[i] + true[j]) / 2, (alpha > 0) & (alpha < upper)
        other = {"all": true + b * with_b, "stale": E, "nan": np.nan, "zero": 0}[cache]
        E = np.where(free, true + b * with_b, other)
        steps.append({"alpha": alpha.copy(), "b": sign * b, "E": E})
    return steps


@pytest.mark.parametrize(
    "variant", list(itertools.product((1, -1), (True, False), ("all", "stale", "nan", "zero")))
)
def test_every_right_variant_is_accepted(variant):
    steps = run(PROBLEM, *variant)
    assert check_steps(PROBLEM, steps).ok
    assert check_steps(PROBLEM, ({"alpha": s["alpha"], "E": s["E"]} for s in steps)).ok


X, Y = blobs(1, 12, distance=6)


@pytest.mark.parametrize(
    "problem",
    [
        sq.HardMargin(X, Y),
        sq.NuSVM(X, Y, 0.4),
        sq.SoftMargin(X * 1e4, Y, 1e-8),
        sq.SoftMargin(X + 2000, Y, 1e6),
        sq.SoftMargin(X, Y, 0.01, sq.Polynomial(2), np.arange(12) + 1),
    ],
    ids=repr,
)
def test_any_form_and_scale(problem):
    steps = run(problem)
    assert check_steps(problem, steps).ok
    k = next(k for k in range(1, 40) if (steps[k]["alpha"] != steps[k - 1]["alpha"]).any())
    steps[k]["alpha"] = 0.99 * steps[k]["alpha"] + 0.01 * steps[k - 1]["alpha"]
    assert (report := check_steps(problem, steps)).step == k and report.quantity == "pair"


@pytest.mark.parametrize(
    ("steps", "step", "quantity"),
    [
        ([[1, 1, 1]], 0, "start"),
        ([[11, 0, 11]], 0, "start"),
        ([[0, 0, 0], [12, 0, 12]], 1, "box"),
        ([[0, 0, 0], [np.nan, 0, 0.25]], 1, "box"),
        ([[0, 0, 0], [0.25, 0, 0]], 1, "equality"),
        ([[0, 0, 0], [0.25, 0, 0.2501]], 1, "equality"),
        ([[0, 0, 0], [0.25, 0, 0.25], [0.3, 0.3, 0.6]], 2, "objective"),
        ([[0, 0, 0], [0.2499, 0, 0.2499]], 1, "pair"),
        ([[0.1, 0.15, 0.25], [0.25, 2e-17, 0.25]], 1, "bound"),
        ([[0, 0, 0], [0.05, 0.05, 0.1], [0.05, 0.05, 0.1]], None, None),
    ],
)
def test_each_wrong_alpha(steps, step, quantity):
    report = check_steps(sq.SoftMargin([[3, 3], [4, 3], [1, 1]], [1, 1, -1], C=10), steps)
    assert (report.step, report.quantity, bool(report)) == (step, quantity, step is None)
    json.dumps(report.to_dict(), allow_nan=False)


@pytest.mark.parametrize("where", ["free", "bounded", "b"])
def test_a_nearly_right_cache(where):
    steps = run(PROBLEM, count=80)
    k = next(k for k in range(60, 80) if (steps[k]["alpha"] != steps[k - 1]["alpha"]).any())
    free = (steps[k]["alpha"] > 0) & (steps[k]["alpha"] < PROBLEM.C)
    steps[k]["E"][{"free": free.argmax(), "bounded": free.argmin(), "b": ...}[where]] += 1e-4
    assert (report := check_steps(PROBLEM, steps)).step == k and report.quantity == "E"


def test_the_right_step_stands_beside_the_solvers():
    problem = sq.SoftMargin([[1, 1], [3, 2]], [-1, 1], C=10)
    report = check_steps(problem, [[0, 0], {"alpha": [0.3, 0.3], "H": 0.3}])
    assert [row[1:] for row in report.values[:4]] == [(None, 0), (0.3, 10), (None, 5), (0.3, 0.4)]


def test_a_right_alpha_that_is_within_rounding_of_its_bound_is_shown_on_it():
    problem = sq.SoftMargin([[0.0], [0.1]], [-1, 1], C=0.9)
    report = check_steps(problem, [[0.3, 0.3], [0.5, 0.5]])
    assert [row[2] for row in report.values[3:]] == [0.9, 0.9]


@pytest.mark.parametrize("steps", [[], 3, {"alpha": [0]}, [[0, 0]], [{"b": 0}], [{"alpha": "x"}]])
def test_bad_input(steps):
    with pytest.raises(sq.InvalidInputError, match="step"):
        check_steps(PROBLEM, steps)


TWO = sq.SoftMargin([[1, 1], [3, 2]], [-1, 1], C=10)


@pytest.mark.parametrize(
    ("b", "E", "ok"),
    [
        (np.nan, [5, -70], False),
        (np.inf, [5, -70], False),
        (-2.2, [np.inf, -np.inf], False),
        (-2.2, [np.nan, np.nan], False),
        (-2.2, [None, None], True),
        (np.nan, [0, 0], True),
    ],
)
def test_a_b_or_a_cache_that_blew_up_hides_no_wrong_error(b, E, ok):
    assert check_steps(TWO, [[0, 0], {"alpha": [0.4, 0.4], "b": b, "E": E}]).ok == ok


@pytest.mark.parametrize(("alpha", "is_rounded"), [(0.2222, True), (0.2221, False)])
def test_a_step_that_was_rounded_is_told_so(alpha, is_rounded):
    report = check_steps(sq.SoftMargin([[0], [3]], [-1, 1]), [[0, 0], [alpha, alpha]])
    assert report.quantity == "pair" and ("every digit" in report.message) == is_rounded
