"""A long run is recorded only in part, and the rest must not be guessed at."""

from contextlib import suppress

import numpy as np
import pytest

import svm_qp as sq
from svm_qp.verify.grader.diagnosis import diagnose
from svm_qp.verify.grader.faults import Fault, Symptom
from svm_qp.verify.grader.tracing.locate import Locator
from svm_qp.verify.grader.tracing.recorder import CutOff, Recorder
from tests.verify.grader.faulty import edited, line_of, loaded

PROBLEM = sq.SoftMargin([[1, 1], [3, 2]], [-1, 1], C=0.25)
IDLING = """
import numpy as np

def solve(X, y, C):
    K, alpha, b = X @ X.T, np.zeros(2), 0.0
    for _ in range(100):
        i, j, E = 0, 1, K @ (alpha * y) - y
        old = alpha[j]
        if old < C + 1:
            alpha[j] = old + y[j] * (E[i] - E[j]) / (K[i, i] + K[j, j] - 2 * K[i, j])
            alpha[j] = min(C, alpha[j])
            alpha[i] += alpha[j] - old
    b = 0 * E[0]
    return alpha, b
"""


@pytest.fixture
def recorded(tmp_path):
    def recorded(text, most):
        names = loaded(text, tmp_path)
        recorder, given = Recorder(PROBLEM.X.shape, most), (PROBLEM.X, PROBLEM.y, 0.25)
        with suppress(CutOff):
            recorder.run(lambda: names["solve"](*given))
        return recorder, *names["solve"](*given)

    return recorded


@pytest.mark.parametrize("most", range(30, 37))
def test_a_step_that_was_cut_off_before_its_clip_is_not_judged(most, recorded):
    recorder, _, _ = recorded(IDLING, most)
    locator = Locator(PROBLEM, recorder, Symptom(Fault.SHAPE, ""), None, None, 1e-3)
    assert locator.locate() is None and locator.steps is None
    assert np.array_equal(locator.run.last.alpha, [0.25, 0.25])


def test_the_formula_for_b_past_the_end_of_the_recording_is_named(recorded):
    """It gives what b started as, and the start is not to blame."""
    text = edited(("old < C + 1", "old < C"), text=IDLING)
    recorder, alpha, b = recorded(text, 60)
    symptom = diagnose(PROBLEM, alpha, b, 1e-3)
    location = Locator(PROBLEM, recorder, symptom, alpha, b, 1e-3).locate()
    assert (location.line, location.quantity) == (line_of("b = 0 *", text), "b")


def test_alpha_of_any_name_is_known_by_its_first_step(recorded):
    """Its old values are stored in the same way, and the errors start at zero too."""
    saved = "kept[i], kept[j] = mu[i], mu[j]\n        e[i], e[j] = E[i], E[j]\n        old ="
    text = edited(
        ("    for _", "    kept, e = np.zeros(2), np.zeros(2)\n    for _"),
        ("old =", saved),
        ("min(C, mu[j])", "max(C, mu[j])"),
        text=IDLING.replace("alpha", "mu"),
    )
    recorder, _, _ = recorded(text, 60)
    location = Locator(PROBLEM, recorder, Symptom(Fault.SHAPE, ""), None, None, 1e-3).locate()
    assert (location.line, location.quantity) == (line_of("max(C", text), "box")
