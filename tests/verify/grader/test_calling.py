"""Solvers as they are written: classes, notebooks, kernels on two points, and the other forms."""

import json

import numpy as np
import pytest

import svm_qp as sq
from svm_qp.verify.grader.diagnosis import diagnose
from svm_qp.verify.grader.suite import build_suite
from tests.verify.grader.faulty import PLANTED, PLATT, SOLVERS, edited, function


def grade_class(folder, text, **options):
    (folder / "svm.py").write_text(text)
    return sq.grade(f"{folder / 'svm.py'}:SVM", problem="gaussian-three-points", **options)


def test_a_right_class_passes():
    assert sq.grade(f"{SOLVERS / 'platt.py'}:SVM").passed


def test_other_names_are_suggested_and_accepted(tmp_path):
    text = PLATT.replace("self.alpha", "self.lambdas").replace("def fit", "def train")
    assert "one of y, lambdas" in grade_class(tmp_path, text, fit="train").finding.evidence
    assert grade_class(tmp_path, text, fit="train", alpha="lambdas").passed


@pytest.mark.parametrize(
    ("edit", "method"),
    [
        (("self.y) + self.b", "self.y) + 1.05 * self.b"), "decision_function"),
        (("self.kernel(Z, self.X)", "Z @ self.X.T"), "decision_function"),
        (("> 0 else -1", "< 0 else -1"), "predict"),
    ],
)
def test_predictions_must_follow_from_the_alphas(tmp_path, edit, method):
    grade = grade_class(tmp_path, edited(edit, text=PLATT))
    assert grade.fault == "prediction" and f"its {method} gives" in grade.finding.evidence


def test_a_kernel_on_points():
    K = "np.array([[kernel(x, z) for z in X] for x in X]) / 2 + [kernel(X, x) / 2 for x in X]"
    assert sq.grade(function(edited(("kernel(X, X)", K))), problem="gaussian-random-1").passed


def test_a_notebook_runs_only_what_the_solver_needs(tmp_path):
    wrong = edited(PLANTED["H same"], text=PLATT)
    cells = ["%matplotlib inline\n!false", "X = open('absent.csv')", wrong, "while True: pass", "("]
    notebook = {"cells": [{"cell_type": "code", "source": c.splitlines(True)} for c in cells]}
    (file := tmp_path / "work.ipynb").write_text(json.dumps(notebook))
    place = sq.grade(f"{file}:SVM", problem="overlap-40", shrink_time=1).location
    assert (place.file, place.cell, place.function) == (str(file), 3, "ends")


@pytest.mark.parametrize("form", ["hard", "nu"])
def test_the_other_forms_have_problems_that_pair_steps_solve(form):
    trials = build_suite(1, form=form)
    assert len(trials) > 50 and len({trial.group for trial in trials}) == 4
    for trial in trials:
        found = sq.solve_smo(trial.problem, "max-violation", tol=1e-3, max_iter=20_000)
        assert diagnose(trial.problem, found.alpha, found.b, 1e-3) is None, trial.name
        assert diagnose(trial.problem, 0.9 * found.alpha, found.b, 1e-3), trial.name


@pytest.mark.parametrize("name", ["kernel", "k"])
def test_a_hard_margin_solver_needs_no_C(name):
    edits = ("C, kernel, tol=1e-3", f"{name}, tol=1e-3, C=np.inf"), ("kernel(X", f"{name}(X")
    assert sq.grade(function(edited(*edits)), form="hard").passed


def test_a_hard_margin_solver_that_caps_alpha_is_told_that_there_is_no_C():
    solve = function(edited(("C, kernel, tol=1e-3", "kernel, tol=1e-3, C=0.1")))
    assert "has no C" in sq.grade(solve, form="hard", problem="two-points", edit_time=0).advice


def test_a_solver_that_takes_its_arguments_in_another_order_is_shown_the_call():
    grade = sq.grade(function(edited(("C, kernel", "kernel, C"))), problem="two-points")
    assert "The call is solve(X, y, C, kernel)" in grade.finding.evidence


def test_a_hang_in_predict_is_not_blamed_on_the_fit(tmp_path):
    text = edited(
        ("        return 1 if", "        while True: pass\n        return 1 if"), text=PLATT
    )
    grade = grade_class(tmp_path, text, time_limit=1, shrink_time=0, edit_time=0)
    assert "Its fit ended" in grade.finding.evidence and "in predict" in grade.advice


def test_a_class_that_subtracts_b_throughout_has_one_cause(tmp_path):
    edits = (
        ("self.finish()", "self.finish(); self.b *= -1"),
        ("self.y) + self.b", "self.y) - self.b"),
    )
    (file := tmp_path / "svm.py").write_text(edited(*edits, text=PLATT))
    grade = sq.grade(f"{file}:SVM", shrink_time=0, edit_time=0)
    assert "prediction" in {outcome.fault for outcome in grade.outcomes}
    assert [cause.finding.fault for cause in grade.causes] == ["b_sign"]


def test_libsvms_scale_for_nu_is_named():
    alpha = np.array([1.0, 1.0])
    grade = sq.grade(lambda X, y, nu, kernel: (alpha, 0), form="nu", problem="two-points")
    assert grade.fault == "scale" and "form='nu'" in grade.counterexample.replay
    assert grade.to_dict()["counterexample"]["nu"] == 0.8
