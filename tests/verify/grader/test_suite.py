from itertools import islice

import numpy as np
import pytest

from svm_qp.verify.grader.suite import build_suite, small_problems


@pytest.mark.parametrize("seed", range(3))
def test_each_group_differs_in_one_way_only(seed):
    for trial in build_suite(seed):
        X, kernel = trial.problem.X, type(trial.problem.kernel).__name__
        assert (len(np.unique(X, axis=0)) < len(X)) == (trial.group == "duplicates")
        assert (kernel != "Linear") == (trial.group == "kernel")
        assert (not 0.1 < np.abs(X).max() < 100) == (trial.group == "rescaled")


def test_a_name_and_a_seed_fix_a_problem():
    def points(*arguments):
        return {trial.name: trial.problem.X.tolist() for trial in build_suite(*arguments)}

    assert len(points(0)) == len(build_suite(0))
    assert points(0, True).items() < points(0).items()
    assert points(0)["random-1"] != points(1)["random-1"]


@pytest.mark.parametrize("form", ["soft", "hard", "nu"])
def test_small_problems_are_of_the_form_and_fixed_by_the_seed(form):
    first, again = ([*islice(small_problems(3, form), 60)] for _ in range(2))
    assert all(p.form == form and p.n <= 8 and set(p.y) == {-1, 1} for p in first)
    assert [p.X.tolist() for p in first] == [p.X.tolist() for p in again]
