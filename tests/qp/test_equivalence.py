"""`compare` names the side whose formulation is wrong, whichever part of it is spoiled."""

import inspect

import cvxpy as cp
import numpy as np
import pytest

import svm_qp as sq
from svm_qp.qp import formulations, stages
from tests.support import blobs

MARGIN = "cp.multiply(y, X @ w + b) >= "
W = {"cp.sum_squares(w) / 2": ["cp.sum_squares(w)", "cp.sum_squares(w[1:]) / 2"]}
SLACK = {"xi >= 0": ["", "xi >= -1e-3", "xi >= 1e-3", "xi[1:] >= 0"]}
DUAL = {
    "Q(alpha) / 2": ["Q(alpha)", "Q(alpha) / 2.00001", "Q(cp.multiply(y, alpha)) / 2"],
    "alpha >= 0": ["", "alpha >= -1e-6", "alpha >= 1e-6", "alpha[:-1] >= 0"],
    "y @ alpha == 0": ["", "y @ alpha >= 0", "y @ alpha <= 0", "y @ alpha == 1e-6"],
}
SUM = {"cp.sum(alpha) -": ["2 * cp.sum(alpha) -", "cp.sum(alpha[1:]) -", "1 + cp.sum(alpha) -"]}
EDITS = {
    "hard_margin_primal": W
    | {MARGIN + "1": ["", MARGIN + "0.999", MARGIN + "2", "cp.multiply(y, X @ w) >= 1"]},
    "hard_margin_dual": DUAL | SUM | {"== 0]": ["== 0, alpha <= 1e9]"]},
    "soft_margin_primal": W
    | SLACK
    | {
        "C * (s @ xi)": ["50 * C * (s @ xi)", "C * cp.sum(xi)", "C * cp.sum_squares(xi)"],
        MARGIN + "1 - xi": ["", MARGIN + "1", MARGIN + "0.9 - xi", MARGIN + "1 - 2 * xi"],
    },
    "soft_margin_dual": DUAL
    | SUM
    | {"alpha <= C * s": ["", "alpha <= 50 * C * s", "alpha <= 0.999 * C * s", "alpha <= C"]},
    "nu_primal": W
    | SLACK
    | {
        "nu * rho": ["2 * nu * rho", "0"],
        "share @ xi": ["cp.sum(xi)", "1.001 * share @ xi"],
        MARGIN + "rho - xi": ["", MARGIN + "1 - xi", MARGIN + "rho", MARGIN + "rho - xi - 1"],
        "rho >= 0": ["", "rho >= 1", "rho >= -1"],
    },
    "nu_dual": DUAL
    | {
        "-Q(alpha)": ["cp.sum(alpha) - Q(alpha)"],
        "alpha <= share": ["", "alpha <= 50 * share", "alpha <= share / 2"],
        "cp.sum(alpha) >= nu": ["", "cp.sum(alpha) >= nu / 2", "cp.sum(alpha) >= 1.001 * nu"],
    },
}


def problem_for(name, kernel=None, n=12):
    X, y = blobs(1, n, distance=8 if "hard" in name else 1.5)
    form = {"hard": sq.HardMargin, "soft": sq.SoftMargin, "nu": sq.NuSVM}[name.split("_")[0]]
    settings = {"nu": 0.8} if "nu" in name else {}
    return form(X, y, kernel=kernel, sample_weight=np.linspace(0.5, 2, n), **settings)


def spoil(monkeypatch, name, old, new):
    source = inspect.getsource(getattr(formulations, name))
    assert source.count(old) == 1
    namespace = dict(vars(formulations))
    exec(source.replace(old, new or "*[]"), namespace)
    monkeypatch.setattr(formulations, name, namespace[name])


@pytest.mark.parametrize("kernel", [None, sq.Gaussian(0.5)], ids=["linear", "gaussian"])
@pytest.mark.parametrize("name", EDITS)
def test_each_spoiled_part_is_found_and_its_side_named(monkeypatch, name, kernel):
    problem, side = problem_for(name, kernel), name.split("_")[-1]
    right = sq.compare(problem, "second-order")
    assert right.agree and not right.wrong_models
    for old, replacements in EDITS[name].items():
        for new in replacements:
            with monkeypatch.context() as patch:
                spoil(patch, name, old, new)
                result = sq.compare(problem, answer=right.solutions["smo"])
            assert result.outcome == "disagree" and result.wrong_models == [side], new
            assert f"The {side} model is wrong" in result.verdict
            assert not result.solutions[side].converged


def test_a_wrong_bound_is_found_where_no_alpha_reaches_it(monkeypatch):
    spoil(monkeypatch, "soft_margin_dual", "alpha <= C * s", "alpha <= 50 * C * s")
    result = sq.compare(sq.SoftMargin([[3, 3], [4, 3], [1, 1]], [1, 1, -1], C=10), "second-order")
    assert not result.agree and "α ≤ C s is missing or altered" in str(result)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("C", [1e285, 1e300])
def test_an_objective_that_overflows_is_no_fault_and_hides_none(monkeypatch, C):
    problem = sq.SoftMargin([[3, 3], [4, 3], [1, 1]], [1, 1, -1], C=C)
    assert sq.compare(problem, "second-order").agree
    assert sq.solve_primal(problem).alpha == pytest.approx([0.25, 0, 0.25])
    spoil(monkeypatch, "soft_margin_primal", "C * ", "C / 2 * ")
    assert sq.compare(problem, "second-order").wrong_models == ["primal"]


@pytest.mark.parametrize("C", [1e-100, 1e100, 1e300])
@pytest.mark.parametrize(("square", "loss"), [(1, 1), (1.001, 1), (1, 1.001), (0, 1), (1, 0)])
def test_neither_term_of_the_primal_hides_the_other_at_an_extreme_C(C, square, loss):
    problem = sq.SoftMargin([[3, 3], [4, 3], [1, 1]], [1, 1, -1], C=C)
    w, b, xi = cp.Variable(2, name="w"), cp.Variable(name="b"), cp.Variable(3, name="xi")
    objective = cp.Minimize(square * cp.sum_squares(w) / 2 + loss * C * cp.sum(xi))
    margins = cp.multiply(problem.y, problem.X @ w + b)
    model = cp.Problem(objective, [margins >= 1 - xi, xi >= 0])
    assert bool(sq.check_model(problem, model)) == (square == loss)


@pytest.mark.parametrize("C", [1e-30, 1e30, 1e140])
@pytest.mark.parametrize(("square", "loss"), [(1, 1), (1.001, 1), (1, 1.001), (0, 1), (1, 0)])
def test_the_hinge_loss_does_not_hide_the_square_at_an_extreme_C(C, square, loss):
    problem = sq.SoftMargin([[3, 3], [4, 3], [1, 1], [5, 4]], [1, 1, -1, -1], C=C)
    w, b = cp.Variable(2, name="w"), cp.Variable(name="b")
    hinge = cp.sum(cp.pos(1 - cp.multiply(problem.y, problem.X @ w + b)))
    model = cp.Problem(cp.Minimize(square * cp.sum_squares(w) / 2 + loss * C * hinge))
    assert bool(sq.check_model(problem, model)) == (square == loss)


def test_osqp_falling_short_on_a_right_model_is_reported_and_is_no_disagreement(monkeypatch):
    problem = sq.SoftMargin(*blobs(0), C=10)
    assert "more than polish" not in str(sq.compare(problem, "second-order"))
    monkeypatch.setattr(stages, "STAGES", (10.0,))
    result = sq.compare(problem, "second-order")
    assert result.agree and "On the dual, refinement did more than polish" in str(result)


@pytest.mark.parametrize("name", EDITS)
def test_a_spoiled_model_is_found_on_the_undecided_rows_too(monkeypatch, name):
    problem = problem_for(name, sq.Gaussian(0.5), n=600)
    answer = sq.solve_smo(problem)
    for old, (new, *_) in EDITS[name].items():
        with monkeypatch.context() as patch:
            spoil(patch, name, old, new)
            result = sq.compare(problem, answer=answer)
        assert result.outcome == "disagree" and result.wrong_models == [name.split("_")[-1]], old
        assert result.solutions["dual"].stats.rows < 300
