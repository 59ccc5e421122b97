import numpy as np

from svm_qp.verify.grader.shrinking import shrink

Y = np.resize([1, -1], 200)


def test_it_finds_the_rows_that_matter():
    assert shrink(Y, lambda rows: {3, 50, 197} <= set(rows), 60) == ((3, 50, 197), True)


def test_both_classes_stay():
    assert sorted(Y[list(shrink(Y, lambda rows: True, 60)[0])]) == [-1, 1]


def test_it_finds_a_pair_that_no_single_drop_leads_to():
    assert shrink(Y[:8], lambda rows: rows == (1, 6), 60) == ((1, 6), True)


def test_it_stops_when_the_time_is_up():
    assert shrink(Y[:4], lambda rows: True, 0) == ((0, 1, 2, 3), False)
