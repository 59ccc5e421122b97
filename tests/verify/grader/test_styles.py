"""A slip is found on its line, in whatever style the rest of the solver is written."""

import pytest

from svm_qp.verify.grader.tracing.source import statements
from tests.verify.grader.faulty import (
    CAPPED,
    MAIN_LOOP,
    PEAK,
    PLANTED,
    PLATT,
    SIMPLIFIED,
    START,
    edited,
    line_of,
    lines_named,
)

CALLED = """
def solve(X, y, C, kernel):
    model = SVM(C, kernel).fit(X, y)
    return model.alpha, model.b
"""
DECORATED = """
def counted(function):
    def wrapper(*arguments):
        result = function(*arguments)
        return result
    return wrapper

for name in "examine", "take_step", "ends", "clip", "update":
    setattr(SVM, name, counted(getattr(SVM, name)))
"""
STYLES = {
    "the other class is +1": [("fit(X, y)", "fit(X, -y)"), ("model.b", "-model.b")],
    "integer labels": [("fit(X, y)", "fit(X, y.astype(int))")],
    "decorated": [("def solve", f"{DECORATED}def solve")],
    "a Series": [("as np", "as np, pandas as pd"), ("np.zeros(n)", "pd.Series(np.zeros(n))")],
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("slip", ["H other", "peak sign", "errors start", "errors first"])
def test_the_line_does_not_depend_on_the_style(style, slip, locations):
    text = edited(PLANTED[slip], *STYLES[style], text=PLATT + CALLED)
    found = locations(text, most=1, in_b=False)
    assert lines_named(found) == {line_of(PLANTED[slip][0], PLATT)}


def test_minus_y_under_a_labels_name_does_not_exchange_the_classes(locations):
    slip = PLANTED["errors first"]
    style = ("self.b = 0.0", "self.b, self.y_not = 0.0, -y"), ("self.y[j] *", "-self.y_not[j] *")
    found = locations(edited(slip, *style, text=PLATT), "SVM", in_b=False)
    assert lines_named(found) == {line_of(slip[0], PLATT)}


def test_the_gram_matrix_is_not_blamed_for_rows_that_are_shuffled_within_a_class(locations):
    order = "order = np.arange(len(y))\n    order[y > 0] = order[y > 0][::-1]\n    model ="
    style = ("model =", order), ("fit(X, y)", "fit(X[order], y)"), ("l.alpha", "l.alpha[order]")
    found = locations(edited(PLANTED["one pass"], *style, text=PLATT + CALLED), in_b=False)
    assert found and not any(each and each.quantity == "K" for each in found)


def test_minus_y_beside_the_labels_that_were_given_does_not_exchange_the_classes(locations):
    errors = "E1 = K[i] @ (alpha * y) + neg_y[i]\n        E2 = K[j] @ (alpha * y) - neg_y[j]"
    text = edited(
        (START, f"{START}\n    neg_y = -y"),
        (PEAK, f"{errors}\n        peak = (E2 - E1) / eta"),
        CAPPED,
    )
    assert lines_named(locations(text, in_b=False)) == {line_of("E2 =", text)}


@pytest.mark.parametrize(
    ("body", "is_traced"),
    [
        ("return f(*args)", False),
        ("result = f(self, *args, **options); print(result); return result", False),
        ("f(*args)", True),
        ("result = f(*args); result += 1; return result", True),
        ("seen[args] = f(*args); return seen[args]", True),
        ("i, j = args; return f(i)", True),
    ],
)
def test_only_a_wrapper_that_passes_a_call_on_is_not_traced(body, is_traced, tmp_path):
    (file := tmp_path / "smo.py").write_text(f"def wrapper(self, *args, **options):\n    {body}")
    assert bool(statements(str(file))) == is_traced


def test_a_right_step_along_a_direction_is_not_blamed_for_moving_both_of_two_rows(locations):
    text = edited(
        ("alpha[i] += y[i] * step", "d = 0 * y\n        d[i], d[j] = y[i], -y[j]"),
        ("alpha[j] -= y[j] * step", "alpha += step * d\n        alpha[j] = alpha[j] / 2"),
        CAPPED,
    )
    assert lines_named(locations(text, problems=slice(1))) == {line_of("alpha[j] = a", text)}


def test_a_triangle_of_k_is_not_blamed_for_the_entries_that_are_never_read(locations):
    upper = "cross = K[min(i, j), max(i, j)]\n        eta = gram[i, i] + gram[j, j] + 2 * cross"
    text = edited(
        (START, f"{START}\n    gram = np.triu(K)"),
        ("eta = K[i, i] + K[j, j] - 2 * K[i, j]", upper),
        ("while True:", "for _ in range(2):"),
    )
    assert lines_named(locations(text, problems=slice(1))) == {line_of("eta =", text)}


@pytest.mark.parametrize(
    "test",
    [
        "violates = {}\n        if violates:",
        "violates = {}\n        for _ in range(violates):",
    ],
)
def test_a_kkt_test_whose_answer_is_kept_is_not_blamed_for_a_lack_of_partners(test, locations):
    kkt = "(y * E < -1e-4 and a < self.C) or (y * E > 1e-4 and a > 0)"
    text = edited(
        (f"if {kkt}:", test.format(f"int({kkt})")),
        ("j in range(len(self.y))", "j in np.flatnonzero(self.__alpha)"),
        (
            MAIN_LOOP,
            "for i in range(len(y)):\n            if self.examine(i):\n                break",
        ),
        text=SIMPLIFIED,
    )
    (found,) = locations(text, "SVM", problems=slice(1))
    assert found.quantity == "exit"


GATHERED = """
import numpy as np

def violates(k, alpha, y, E, C):
    if {kkt}:{yes}
    return False

def solve(X, y, C, kernel):
    K, alpha = kernel(X, X), np.zeros(len(y))
    for _ in range(500):
        E, bad = K @ (alpha * y) - y, []
        for k in range(len(y)):
            if {test}: bad.append(k)
        if bad: break
        i, j = E.argmin(), E.argmax()
        step = (E[j] - E[i]) / (K[i, i] + K[j, j] - 2 * K[i, j])
        alpha[i] += y[i] * step
        alpha[j] -= y[j] * step
    return alpha, 0.0
"""
KKT = "(y[k] * E[k] < -1e-4 and alpha[k] < C) or (y[k] * E[k] > 1e-4 and alpha[k] > 0)"
ASKED = "violates(k, alpha, y, E, C)"


@pytest.mark.parametrize(
    ("yes", "test"), [("\n        return True", ASKED), (" return True", ASKED), (" pass", KKT)]
)
def test_a_kkt_test_that_only_gathers_the_violators_is_not_blamed(yes, test, locations):
    text = GATHERED.format(kkt=KKT, yes=yes, test=test)
    assert lines_named(locations(text, problems=slice(1))) == {line_of("if bad", text)}
