import json
import sys
from functools import partial

import numpy as np
import pytest

import svm_qp as sq
from svm_qp.verify.grader.suite import build_suite
from tests.verify.grader.faulty import (
    CAPPED,
    FAULTY,
    RETURN,
    RIGHT,
    edited,
    function,
    starting_with,
)
from tests.verify.grader.solvers import others


def test_the_right_solver_passes():
    seen = []
    grade = sq.assert_passes(function(RIGHT), progress=seen.append)
    assert grade and grade.solved == grade.total == len(seen) > 50
    assert grade.fault is grade.counterexample is grade.diagnosis is None
    assert repr(grade).startswith("PASSED")
    assert {problem["result"] for problem in grade.to_dict()["problems"]} == {"passed"}


@pytest.mark.parametrize("name", FAULTY)
def test_a_faulty_solver_gets_its_diagnosis(name):
    faulty = FAULTY[name]
    always = {"problem": "three-points"} if name == "no test for the end" else {}
    time_limit = 1 if faulty.fault == "hang" else 30
    grade = sq.grade(function(faulty.text), time_limit=time_limit, shrink_time=120, **always)
    assert not grade.passed and not grade
    assert (grade.fault, grade.only) == (faulty.fault, faulty.only)
    example = grade.counterexample
    assert example.problem.n <= faulty.points
    assert example.reference.converged
    assert grade.diagnosis in repr(grade) and repr(grade).endswith(example.replay)
    assert json.loads(json.dumps(grade.to_dict(), allow_nan=False))["fault"] == faulty.fault
    if faulty.fault in ("box", "equality", "stopped_early", "b_outside", "b_sign"):
        assert not sq.check(example.problem, example.alpha, example.b, 1e-3).ok


def test_our_own_solver_passes_through_the_child():
    assert sq.grade(partial(others.readable, method="textbook", tol=1e-6), tol=1e-6, seed=1)


def test_the_claimed_tolerance_and_linear_only_are_honoured():
    loose = edited(("tol=1e-3", "tol=1e-2"), ("kernel(X, X)", "X @ X.T"))
    grade = sq.grade(function(loose), tol=1e-2, linear_only=True)
    assert grade.passed
    assert {type(outcome.trial.problem.kernel) for outcome in grade.outcomes} == {sq.Linear}


def test_the_replay_repeats_a_random_solver_exactly():
    solve = function(FAULTY["stops after idle random passes"].text)
    first = sq.grade(solve, seed=3, problem="overlap-40", tol=1e-4)
    again = eval(first.counterexample.replay, {"sq": sq, "solver": solve})
    assert first.counterexample.problem.n < 40 and first.counterexample.minimal
    assert again.total == 1 and again.finding == first.finding
    assert again.counterexample.to_dict()["X"] == first.counterexample.to_dict()["X"]


def test_the_replay_calls_the_solver_what_the_script_calls_it(monkeypatch):
    wrong = function(FAULTY["threshold for b"].text)
    monkeypatch.setattr(sys.modules["__main__"], "solve", function(RIGHT), raising=False)
    monkeypatch.setattr(sys.modules["__main__"], "second_try", wrong, raising=False)
    replay = sq.grade(wrong, problem="two-points").counterexample.replay
    assert replay.startswith("sq.grade(second_try, ")


def test_an_absolute_threshold_is_named_behind_a_fault_on_a_plain_problem():
    text = edited((RETURN, "return alpha * (alpha.max() > 1e-5) * (len(y) != 200), b"))
    grade = sq.grade(function(text), linear_only=True, shrink_time=0)
    assert grade.only == () and "absolute threshold" in grade.advice


def test_a_replay_does_not_claim_that_its_group_is_the_cause():
    zeros = function(edited((RETURN, "return 0 * alpha, b")))
    name = next(trial.name for trial in build_suite(0) if trial.group == "kernel")
    advice = sq.grade(zeros, problem=name, shrink_time=0, edit_time=0).advice
    assert "\n\nIf it fails only with a kernel: Look for a dot product" in advice


def test_assert_passes_raises_the_report():
    with pytest.raises(AssertionError, match="b has the wrong sign"):
        sq.assert_passes(function(FAULTY["threshold for b"].text), problem="two-points")


def test_a_rare_failure_is_not_blamed_on_its_group():
    rare = edited(("return alpha, b", "return alpha, b + (len(y) == 300)"))
    grade = sq.grade(function(rare), shrink_time=0)
    assert (grade.fault, grade.only, grade.solved) == ("b_outside", (), grade.total - 1)
    assert not grade.counterexample.minimal and "20 are shown" in repr(grade)


def test_a_crash_shows_behind_a_more_basic_fault():
    grade = sq.grade(function(edited(("-np.inf).argmax()", "-np.inf).argmax() + 1"), CAPPED)))
    assert {"stopped_early", "crash"} <= {cause.finding.fault for cause in grade.causes}
    assert "IndexError" in repr(grade)


def test_the_commonest_plain_fault_leads_and_each_other_cause_has_a_replay():
    text = edited((RETURN, "return alpha * (9 if len(y) == 2 else 1), b + (len(y) > 2)"))
    grade = sq.grade(solve := function(text), linear_only=True, shrink_time=0)
    assert [cause.finding.fault for cause in grade.causes][:2] == ["b_outside", "box"]
    assert grade.fault == "b_outside" and grade.causes[1].replay in repr(grade)
    assert eval(grade.causes[1].replay, {"sq": sq, "solver": solve}).fault == "box"


def test_an_infeasible_start_is_not_told_to_clip():
    grade = sq.grade(function(edited(("np.zeros(len(y))", "np.ones(len(y))"), CAPPED)))
    assert "feasible alpha" in grade.advice and "Clip" not in grade.advice


def test_an_infeasible_start_is_one_cause(tmp_path):
    (file := tmp_path / "smo.py").write_text(
        edited(("np.zeros(len(y))", "np.ones(len(y))"), CAPPED)
    )
    grade = sq.grade(f"{file}:solve", linear_only=True, shrink_time=0, edit_time=0)
    assert {"box", "equality"} <= {outcome.fault for outcome in grade.outcomes}
    assert not {"box", "equality"} & {cause.finding.fault for cause in grade.causes[1:]}


def test_a_minus_b_that_falls_in_a_wide_interval_is_no_wrong_sign():
    solve = function(edited((RETURN, "return alpha, -0.2")))  # b may be from 0 to 0.25
    assert sq.grade(solve, problem="five-points-small-C", shrink_time=0).fault == "b_outside"


def test_dust_gets_advice_of_its_own():
    dusty = "alpha = alpha.clip(1e-10 * C, C - 1e-10 * C); return alpha, -E[alpha > 0].mean()"
    grade = sq.grade(function(edited((RETURN, dusty))), problem="five-points-one-at-C")
    assert grade.fault == "b_outside" and "interior-point" in grade.advice


def test_the_run_goes_on_after_a_hang():
    grade = sq.grade(
        function(starting_with("while len(y) == 6: pass")), time_limit=2, shrink_time=0
    )
    assert (grade.fault, grade.skipped) == ("hang", ()) and grade.solved > 55


def test_a_solver_with_its_own_randomness_is_rerun(tmp_path):
    count = f"f = open({str(tmp_path / 'calls')!r}, 'a'); f.write('.'); wrong = f.tell() < 4"
    text = edited((RETURN, "return alpha, b + wrong"), text=starting_with(count))
    grade = sq.grade(function(text), problem="two-points")
    assert grade.counterexample.runs == (2, 5) and "2 of 5 runs" in " ".join(repr(grade).split())


def test_a_hang_is_not_shrunk_to_a_problem_that_is_only_slow():
    program = "read line; case $line in *'\"n\": 3'*) sleep 60;; *) sleep 0.7;; esac; echo"
    grade = sq.grade(command=["sh", "-c", program], problem="three-points", time_limit=1.5)
    assert grade.fault == "hang" and grade.counterexample.problem.n == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"solver": None}, "give one solver"),
        ({"command": sys.executable}, "give one solver"),
        ({"solver": np.zeros(2)}, "must be a function"),
        ({"solver": "smo.py"}, "FILE.py:FUNCTION"),
        ({"solver": "absent.py:solve"}, "no file absent.py"),
        ({"solver": f"{sys.executable}:solve"}, "not a .py file"),
        ({"solver": None, "command": "./absent-smo"}, "cannot run ./absent-smo"),
        ({"solver": None, "command": " "}, "empty"),
        ({"solver": None, "command": "node 'smo.js"}, "closing quotation"),
        ({"tol": 0}, "tol must be positive"),
        ({"tol": 0.5}, "tol must be between"),
        ({"form": "firm"}, "form must be"),
        ({"alpha": "a b"}, "name of an attribute"),
        ({"seed": -1}, "seed"),
        ({"time_limit": np.nan}, "time_limit"),
        ({"shrink_time": -1}, "shrink_time"),
        ({"problem": "absent"}, "no problem 'absent'"),
        ({"rows": [0, 1]}, "name of the problem"),
        ({"problem": "three-points", "rows": [0, 3]}, "rows 0 to 2"),
        ({"problem": "three-points", "rows": [0, 1]}, "only one class"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(sq.InvalidInputError, match=message):
        sq.grade(**{"solver": function(RIGHT)} | options)
