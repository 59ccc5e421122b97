"""How long the grader stays with a solver. These solvers only say how long they took."""

from collections import Counter
from dataclasses import replace

import pytest

import svm_qp as sq
from svm_qp.verify.grader.grading import Settings
from svm_qp.verify.grader.runners import PythonRunner, Reply, Runner, Traced
from tests.verify.grader.faulty import RETURN, edited


class Slow(Runner):
    """It returns zeros where it `fails`, and they differ from one seed to the next."""

    name = "slow"

    def __init__(self, seconds, fails=lambda problem: True):
        self.seconds, self.fails = seconds, fails

    def ask(self, problem, seconds, seed):
        if self.fails(problem):
            return Reply(0 * problem.y + 1e-30 * seed, 0.0, seconds=self.seconds)
        right = sq.solve_smo(problem, tol=1e-6)
        return Reply(right.alpha, right.b, seconds=self.seconds)

    def trace(self, problem, fault, seed):
        return Traced()


def tried(solver, **options):
    grade = Settings(shrink_time=0, **options).grade(solver)
    assert grade.total == 64
    return Counter(str(outcome.trial.group) for outcome in grade.outcomes)


def test_a_solver_that_is_slow_to_fail_still_meets_each_group():
    assert tried(Slow(11)) == {"plain": 6, "duplicates": 2, "rescaled": 2, "kernel": 2}


def test_a_group_that_is_quick_to_fail_is_not_cut_short():
    solver = Slow(11)

    def speed_up(text):
        solver.seconds = 0.1 if "gaussian" in text else solver.seconds

    grade = Settings(shrink_time=0).grade(solver, speed_up)
    assert sum(outcome.trial.group == "kernel" for outcome in grade.outcomes) == 12


def test_a_longer_time_limit_allows_longer_failures():
    assert tried(Slow(11), time_limit=100)["plain"] == 28


def test_quick_failures_and_slow_successes_end_nothing():
    assert tried(Slow(0.1)).total() == 64
    assert tried(Slow(19, lambda problem: problem.n == 6)).total() == 64


@pytest.mark.parametrize(("seconds", "runs"), [(1, 5), (11, 3), (19, 2)])
def test_a_slow_counterexample_is_rerun_less_often(seconds, runs):
    grade = Settings(problem="two-points").grade(Slow(seconds))
    assert grade.counterexample.runs == (runs, runs)


def test_a_mark_does_not_depend_on_how_slowly_the_solver_fails(tmp_path, monkeypatch):
    (tmp_path / "flipped.py").write_text(edited((RETURN, "return alpha, -b")))
    quick = sq.grade_folder(tmp_path, edit_time=0).rows
    ask = PythonRunner.ask
    monkeypatch.setattr(PythonRunner, "ask", lambda *call: replace(ask(*call), seconds=11))
    assert sq.grade_folder(tmp_path, edit_time=0).rows == quick
