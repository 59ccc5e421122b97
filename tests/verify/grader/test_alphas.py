"""Alpha is read as it is kept: signed, in LIBSVM's scale for ν, or in a record."""

import pytest

import svm_qp as sq
from tests.verify.grader.faulty import edited, line_of
from tests.verify.grader.test_forms import HARD, NU, graded

SCALED = edited(
    ("{1: nu / 2, -1: nu / 2}", "{1: nu * n / 2, -1: nu * n / 2}"),
    ("min(1 / n, left", "min(1, left"),
    ("alpha < 1 / n", "alpha < 1"),
    ("old_j - 1 / n", "old_j - 1"),
    ("min(1 / n, old_i", "min(1, old_i"),
    ("return alpha, b", "return alpha / n, b / n"),
    text=NU,
)
IN_PLACE = edited(
    ("return alpha / n,", "for t in range(n):\n        alpha[t] /= n\n    return alpha,"),
    text=SCALED,
)
SIGNED = """import numpy as np

def solve(X, y, C, kernel):
    K, least, most = kernel(X, X), np.minimum(0, C * y), np.maximum(0, C * y)
    coef, g = np.zeros(len(y)), y.copy()
    for _ in range(200):
        i = np.where(coef < most - 1e-12, g, -np.inf).argmax()
        j = np.where(coef > least + 1e-12, g, np.inf).argmin()
        if g[i] - g[j] < 1e-4:
            break
        bend = K[i, i] + K[j, j] - 2 * K[i, j]
        step = min(most[i] - coef[i], coef[j] - least[j], (g[i] - g[j]) / max(bend, 1e-12))
        coef[i] += step
        coef[j] -= step
        g -= step * (K[i] - K[j])
    alpha = coef * y
    return alpha, (g[i] + g[j]) / 2
"""
ENDLESS = "for _ in range(200)", "while True"


def located(folder, right, form, slip, *more):
    assert graded(folder, right, form, "five-points").passed
    text = edited(slip, *more, text=right)
    location = graded(folder, text, form, "five-points").location
    assert location.line == line_of(slip[0], right)
    return location.quantity


@pytest.mark.parametrize("right", [SCALED, IN_PLACE, SCALED.replace("alpha", "u")])
@pytest.mark.parametrize(
    ("slip", "quantity"),
    [
        (("H = min(1, old_i + old_j)", "H = old_j / 3"), "H"),
        (("- 2 * Q[i, j]", "- 2.3 * Q[i, j]"), "eta"),
        (("old_i) + Q[j]", "old_i) - Q[j]"), "E"),
    ],
)
def test_a_slip_is_located_in_libsvms_scale(tmp_path, right, slip, quantity):
    assert located(tmp_path, right, "nu", slip) == quantity


@pytest.mark.parametrize("right", [NU, SCALED], ids=["plain", "scaled"])
def test_steps_in_another_scale_than_the_answer_say_so(tmp_path, right):
    text = edited(("old_i) + Q[j]", "old_i) - Q[j]"), text=right)
    message = graded(tmp_path, text, "nu", "five-points").steps.message
    assert ("own scale" in message) == (right is SCALED)


def test_a_start_in_libsvms_scale_is_blamed_if_that_is_returned(tmp_path):
    text = edited(("{1: nu / 2, -1: nu / 2}", "{1: nu * n / 2, -1: nu * n / 2}"), text=NU)
    assert graded(tmp_path, text, "nu", "five-points").location.quantity == "start"


@pytest.mark.parametrize("name", ["coef", "alpha"])
@pytest.mark.parametrize(
    ("slip", "quantity"),
    [
        (("- 2 * K[i, j]", "+ 2 * K[i, j]"), "eta"),
        (("step * (K[i] - K[j])", "step * (K[i] - K[j]) / 2"), "E"),
    ],
)
def test_a_slip_is_located_among_signed_alphas(tmp_path, name, slip, quantity):
    assert located(tmp_path, SIGNED.replace("coef", name), "soft", slip) == quantity


def test_no_step_is_blamed_where_signed_alphas_lose_their_signs_wrongly(tmp_path):
    text = edited(("coef * y", "np.maximum(coef, 0)"), text=SIGNED)
    assert graded(tmp_path, text, "soft", "two-points").location.line == line_of("alpha =", text)
    assert graded(tmp_path, text, "soft", "five-points").location is None


@pytest.mark.parametrize(
    ("right", "form", "slip"),
    [
        (SIGNED, "soft", ("step * (K[i] - K[j])", "step * (K[j] - K[i])")),
        (SCALED.replace("alpha", "u"), "nu", ("G += Q[i]", "G -= Q[i]")),
    ],
    ids=["signed", "scaled"],
)
def test_they_are_recognised_in_a_run_that_returns_nothing(tmp_path, right, form, slip):
    never = ("break", "pass")
    (file := tmp_path / "smo.py").write_text(edited(slip, ENDLESS, never, text=right))
    options = {"problem": "five-points", "edit_time": 0, "shrink_time": 0, "time_limit": 0.5}
    grade = sq.grade(f"{file}:solve", form=form, **options)
    assert (grade.fault, grade.location.line) == ("hang", line_of(slip[0], right))


@pytest.mark.parametrize("name", ["alpha", "x"])
@pytest.mark.parametrize("returned", ["alpha", "np.abs(alpha)"])
def test_a_step_that_forgets_a_label_is_not_taken_for_a_signed_one(tmp_path, name, returned):
    right = edited(
        ("coef < most", "y * coef < most"),
        ("coef > least", "y * coef > least"),
        ("- coef[i], coef[j] -", "- y[i] * coef[i], y[j] * coef[j] -"),
        ("+= step", "+= y[i] * step"),
        ("coef[j] -= step", "coef[j] -= y[j] * step"),
        ("    alpha = coef * y\n", ""),
        text=SIGNED,
    ).replace("coef", "alpha")
    right = edited(("return alpha", f"return {returned}"), text=right).replace("alpha", name)
    text = edited(("-= y[j] * step", "-= step"), text=right)
    location = graded(tmp_path, text, "soft", "five-points").location
    is_unrecognised = (name, returned) == ("x", "np.abs(alpha)")
    assert (location and location.line) == (None if is_unrecognised else line_of("-= step\n", text))


def test_signed_alphas_are_recognised_where_the_labels_are_taken_from_their_f(tmp_path):
    right = edited(("g -= step * (K[i] - K[j])", "g = y - K @ coef"), text=SIGNED)
    assert located(tmp_path, right, "soft", ("- 2 * K[i, j]", "+ 2 * K[i, j]")) == "eta"


def test_a_signed_step_that_goes_the_wrong_way_is_not_put_down_to_the_cache(tmp_path):
    text = edited(("coef[j] -= step", "coef[j] += step"), text=SIGNED)
    location = graded(tmp_path, text, "soft", "five-points").location
    assert location is None or location.line == line_of("coef[j] +=", text)


def test_a_start_in_libsvms_scale_is_right_though_the_answer_is_rounded(tmp_path):
    right = edited(("return alpha / n", "return np.round(alpha / n, 9)"), text=SCALED)
    assert located(tmp_path, right, "nu", ("H = min(1, old_i + old_j)", "H = old_j / 3")) == "H"


@pytest.mark.parametrize("divisor", ["max(tau, bend)", "max(1 * bend, tau)"])
def test_a_floor_is_not_taken_for_eta(tmp_path, divisor):
    floor = "        bend =", "        tau = 10 ** -12\n        bend ="
    right = edited(floor, ("max(bend, 1e-12)", divisor), text=SIGNED)
    assert located(tmp_path, right, "soft", ("(g[i] - g[j]) / max", "3 * (g[i] - g[j]) / max"))


def test_a_part_of_eta_is_not_blamed_for_the_line_that_finishes_it(tmp_path):
    two_lines = "\n        eta = max(eta + 2 * Q[i, j], 1e-12)"
    right = edited((" + 2 * Q[i, j]", two_lines), text=HARD)
    assert located(tmp_path, right, "hard", ("eta + 2 * Q", "eta + 9 * Q")) == "eta"


def test_a_spoiled_gradient_for_nu_is_named_and_not_the_b_that_is_made_of_it(tmp_path):
    right = NU.replace("G", "margins")
    slip = "margins += Q[i]", "margins -= Q[i]"
    grade = graded(tmp_path, edited(slip, text=right), "nu", "none-free")
    assert (grade.fault, grade.location.line) == ("b_outside", line_of(slip[0], right))


def test_a_wrong_eta_is_named_and_not_the_floor_that_follows_it(tmp_path):
    right = edited(("    new_j = ", "    eta = max(eta, 1e-12)\n    new_j = "), text=HARD)
    assert located(tmp_path, right, "hard", ("+ 2 * Q[i, j]", "+ 9 * Q[i, j]")) == "eta"
    assert located(tmp_path, right, "hard", ("max(eta, 1e-12)", "min(eta, 1e-12)")) == "eta"


def test_a_wrong_array_of_f_is_named_and_not_the_errors_that_are_made_of_it(tmp_path):
    afresh = "        f = y * (Q @ alpha)\n        E = f - y\n        i = "
    right = edited(("        i = ", afresh), ("    E += y * (Q[i]", "    _ = y * (Q[i]"), text=HARD)
    assert located(tmp_path, right, "hard", ("f = y * (Q @ alpha)", "f = Q @ alpha")) == "E"


IN_A_RECORD = """import numpy as np
from collections import namedtuple
from dataclasses import make_dataclass
from types import SimpleNamespace

def step(s, y, K, C):
    up, down = np.where(y > 0, C - s.alpha, s.alpha), np.where(y > 0, s.alpha, C - s.alpha)
    i, j = np.where(up > 0, s.E, np.inf).argmin(), np.where(down > 0, s.E, -np.inf).argmax()
    if s.E[j] - s.E[i] <= 1e-3:
        return False
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    move = min((s.E[j] - s.E[i]) / eta, up[i], down[j])
    s.alpha[i] += y[i] * move
    s.alpha[j] -= y[j] * move
    s.E[:] += move * (K[i] - K[j])
    return True

def train(s, y, K, C):
    for _ in range(200):
        if not step(s, y, K, C):
            break
    return s.alpha, 0.0

def solve(X, y, C, kernel):
    return train(Record(alpha=np.zeros(len(y)), E=-y), y, kernel(X, X), C)
"""


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize(
    "record",
    [
        "SimpleNamespace",
        "make_dataclass('State', ['alpha', 'E'], slots=True)",
        "namedtuple('State', 'alpha E')",
        "dict",
    ],
)
@pytest.mark.parametrize(
    ("slip", "quantity"), [(("- 2 * K", "+ 2 * K"), "eta"), (("K[i] - K", "K[i] + K"), "E")]
)
def test_alpha_is_found_in_a_record_that_is_made_in_one_call(
    locations, record, is_named, slip, quantity
):
    text = edited(slip, text=f"{IN_A_RECORD}\nRecord = {record}")
    if is_named:
        text = edited(
            ("return train(Record(", "s = Record("),
            ("y), y, k", "y)\n    return train(s, y, k"),
            text=text,
        )
    if record == "dict":
        text = text.replace("s.alpha", "s['alpha']").replace("s.E", "s['E']")
    found = {(each.line, each.quantity) for each in locations(text, in_b=False) if each}
    assert found == {(line_of(slip[0], IN_A_RECORD), quantity)}


@pytest.mark.parametrize(
    "record",
    [
        "SimpleNamespace(alpha=s.alpha * y, E=abs(s.E))",
        "make_dataclass('Lazy', [('E', float, property(lambda _: 1 / 0, lambda *_: None))])()",
    ],
)
def test_a_log_with_the_same_fields_is_not_taken_for_the_state(locations, record):
    slip = "K[i] - K", "K[i] + K"
    logged = "    return True", f"    log = {record}\n    return True"
    text = edited(slip, logged, text=f"{IN_A_RECORD}\nRecord = SimpleNamespace")
    found = {(each.line, each.quantity) for each in locations(text, in_b=False) if each}
    assert found == {(line_of(slip[0], IN_A_RECORD), "E")}
