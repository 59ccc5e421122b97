"""A quick slice of the correctness sweep."""

from dataclasses import replace

import pytest

import svm_qp as sq
from tests.support import ROOT, problem_of


@pytest.fixture
def sweep(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return __import__("sweep")


def test_a_slice_is_right_throughout(sweep):
    for seed, description, results, verdict in sweep.sweep(range(60), jobs=1):
        ours = [results[solver] for solver in ("primal", "dual", "smo")]
        assert (ours, verdict) == (["right"] * 3, "agree"), (seed, description)


def test_the_sweep_counts_a_wrong_answer_as_wrong(sweep):
    solution = sq.solve_dual(problem_of("five_points_C_1"))
    truth = sweep.proved_optimum([solution])
    spoiled = replace(solution, alpha=solution.alpha * 0.9999)
    assert sweep.outcome(solution, truth, sweep.OUR_BAR) == "right"
    assert sweep.outcome(spoiled, truth, sweep.OUR_BAR) == "wrong, yet claimed"
