"""A slip is found on its line, in whatever style the rest of the solver is written."""

import pytest

from tests.verify.grader.faulty import PLANTED, PLATT, edited, line_of, lines_named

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
