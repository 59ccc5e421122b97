"""The tracer runs in this process here, on small problems, so that every planted fault is quick."""

import pytest

import svm_qp as sq
from svm_qp.verify.grader.tracing import recorder
from tests.verify.grader.faulty import (
    CAPPED,
    FAULTY,
    PLANTED,
    PLATT,
    RETURN,
    RIGHT,
    SIMPLIFIED,
    START,
    B,
    edited,
    line_of,
    lines_named,
    loaded,
)


@pytest.mark.parametrize("name", PLANTED)
def test_the_planted_line_is_named(name, locations):
    # A wrong value is followed back from the alphas, but from b only to its last correction.
    in_b = name.startswith("b ")
    found = locations(edited(PLANTED[name], text=PLATT), "SVM", 1 if in_b else 3, in_b)
    lines = [location.line for location in found if location]
    assert lines and set(lines) == {line_of(PLANTED[name][0], PLATT)}, [
        (location.line, location.message) for location in found if location
    ]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "piece", "quantity"),
    [
        ("one end not clipped", "step = min", "box"),
        ("C ignored", "C = 1000", "C"),
        ("infeasible start", "np.full", "start"),
        ("stops on a small step", "if step <", "exit"),
        ("cache kept for the pair only", "E[[i, j]]", "E"),
        ("stale cache", "live =", "E"),
        ("sign of f in the error", "np.sign", "E"),
        ("alpha left off its bound", "alpha[i] +=", "bound"),
        ("b from all support vectors", "b = -E", "b"),
        ("threshold for b", "return alpha", "b"),
        ("signed alphas", "return alpha", "alpha"),
        ("absolute threshold on alpha", "return alpha", "alpha"),
        ("zero curvature skipped", "if eta <= 0", "exit"),
        ("zero curvature retried", "while True", "loop"),
        ("kernel ignored", "K = X @", "K"),
        ("mean of no free rows", "b = -E", "b"),
    ],
)
def test_faults_in_a_plain_function(name, piece, quantity, locations):
    text = FAULTY[name].text
    (first, *_) = locations(text, most=1, in_b=quantity != "E")
    assert (first.line, first.quantity, first.function) == (line_of(piece, text), quantity, "solve")


FALLBACK = "any(self.take_step(i, j) for i in [*self.free(), *range(len(self.y))])", "False"
FIRST = "first = np.abs(self.errors - self.errors[j]).argmax()"
ERRORS = "E1, E2 = self.errors[i], self.errors[j]"
UPDATE = "self.update(i, j, y[i] * (a1 - old1), y[j] * (a2 - old2))"
THRESHOLD = """
def solve(X, y, C, kernel):
    model = SVM(C, kernel).fit(X, y)
    return model.alpha, -model.threshold
"""
HELPERS = """
    def f(self, k):
        score = self.K[k] @ (self.alpha * self.y) + self.b
        return score

    def error(self, k):
        score = self.f(k)
        Ei = score - self.y[k]
        return Ei

    def both(self, i, j):
        first = self.error(i)
        second = self.error(j)
        return first, second
"""


@pytest.mark.parametrize(
    ("edits", "piece", "quantity"),
    [
        pytest.param([FALLBACK], "first = np.abs", "partner", id="no fallback"),
        pytest.param(
            [
                FALLBACK,
                (FIRST, "self.choose(j)"),
                ("self.take_step(first, j)", "self.take_step(self.first, j)"),
                (
                    "    def free(",
                    f"    def choose(self, j):\n        self.{FIRST}\n\n    def free(",
                ),
            ],
            "self.choose(j)",
            "partner",
            id="no fallback for a helper's choice",
        ),
        pytest.param(
            [FALLBACK, (FIRST, "first = np.random.default_rng(1).integers(len(self.y))")],
            "first = np.random",
            "partner",
            id="no fallback for a random partner",
        ),
        pytest.param(
            [("r > self.tol and self.alpha[j] > 0", "r > self.tol and self.alpha[j] > 1e9")],
            "if not ((r <",
            "test",
            id="KKT test",
        ),
        pytest.param(
            [(ERRORS, "E1, E2 = self.both(i, j)"), ("return score", "return np.sign(score)")],
            "return np.sign",
            "E",
            id="sign of f in a helper",
        ),
        pytest.param(
            [(ERRORS, "E1 = self.error(i)\n        E2 = 0")], "E2 = 0", "E", id="a default error"
        ),
        pytest.param(
            [
                (UPDATE, "pass"),
                (
                    "        self.alpha[i] = a1",
                    "        self.errors[[i, j]] = self.both(i, j)\n        self.alpha[i] = a1",
                ),
            ],
            "self.errors[[i, j]] =",
            "E",
            id="cache refreshed before the alphas",
        ),
    ],
)
def test_faults_that_are_not_where_they_show(edits, piece, quantity, locations):
    text = edited(*edits, text=PLATT + HELPERS)
    found = [location for location in locations(text, "SVM", in_b=False) if location]
    assert {location.line for location in found} == {line_of(piece, text)}, found
    assert quantity in {location.quantity for location in found}
    is_early = any("before alpha changed" in location.message for location in found)
    assert is_early == (piece == "self.errors[[i, j]] =")


def test_an_old_alpha_that_is_a_view_is_named(locations):
    text = edited(
        (START, "alpha = np.zeros((len(y), 1))"),
        ("(y > 0, alpha < C, alpha > 0)", "(y > 0, alpha[:, 0] < C, alpha[:, 0] > 0)"),
        ("(y > 0, alpha > 0, alpha < C)", "(y > 0, alpha[:, 0] > 0, alpha[:, 0] < C)"),
        ("alpha[i] +=", "old = alpha[i]\n        alpha[i] +="),
        ("alpha[j] -= y[j] * step", "alpha[j] += y[i] * y[j] * (old - alpha[i])"),
        (B, "b = 0"),
        ("while True:", "for _ in range(5):"),
    )
    assert {location.line for location in locations(text)} == {line_of("old =", text)}


def test_numbers_from_an_earlier_partner_are_not_judged(locations):
    text = edited(
        (
            "        first = np",
            "        for k in self.free(): self.take_step(k, k)\n        first = np",
        ),
        ("        L, H = self.ends", "        k11 = K[i, i]\n        L, H = self.ends"),
        PLANTED["small step"],
        text=PLATT,
    )
    found = locations(text, "SVM", in_b=False)
    assert {location.quantity for location in found if location} == {"skip"}


def test_a_row_of_minus_one_is_the_last_row(locations):
    text = edited(
        (FIRST, "first = -1"),
        ("        self.alpha[j] = a2\n", ""),
        (
            "self.alpha[i] = a1",
            "self.alpha[j] = a2\n        if i < 0:\n            return\n        self.alpha[i] = a1",
        ),
        text=PLATT,
    )
    (first, *_) = locations(text, "SVM", most=1)
    assert first.line == line_of("if i < 0", text) + 1


def test_a_wrong_threshold_is_followed_through_its_change_of_sign(locations):
    wrong = "self.threshold = 7 - self.b"
    text = edited(("        return self\n", f"        {wrong}\n        return self\n"), text=PLATT)
    assert {location.line for location in locations(text + THRESHOLD)} == {line_of(wrong, text)}


def test_a_right_formula_is_not_blamed_for_a_gradient_that_cannot_be_read(locations):
    start = "E = -y.astype(float)", "G = np.sqrt(np.arange(len(y))) / 7 - 3 * y"
    text = edited(start, CAPPED, ("E += step", "G += step")).replace("E[", "G[")
    found = locations(text.replace(", E, ", ", G, "), most=1, problems=slice(6))
    assert found and not any(found)


@pytest.mark.parametrize(
    "body",
    [
        "return np.zeros(len(y)), 0.0",
        "alpha = np.zeros(len(y))\n    for _ in y: alpha += 0.01\n    return alpha, 0",
        "s = sq.solve_dual(sq.SoftMargin(X, y, C / 9, kernel))\n    return s.alpha, s.b",
    ],
)
def test_a_solver_that_takes_no_pair_steps_gets_no_line(body, locations):
    text = f"import numpy as np, svm_qp as sq\ndef solve(X, y, C, kernel):\n    {body}\n"
    assert set(locations(text, problems=slice(3))) == {None}


def test_a_slow_solver_is_not_taken_for_an_endless_loop(locations, monkeypatch):
    monkeypatch.setattr(recorder, "MOST_EVENTS", 150)
    found = locations(RIGHT)
    assert found and not any(found)


def test_the_grade_and_its_json_carry_the_line(tmp_path):
    (file := tmp_path / "smo.py").write_text(text := edited(PLANTED["H same"], text=PLATT))
    grade = sq.grade(f"{file}:SVM", problem="overlap-40", shrink_time=1)
    place = {"file": str(file), "line": line_of("H = self.C", text), "quantity": "H"}
    assert place.items() <= grade.to_dict()["location"].items()
    assert f">  {place['line']}" in repr(grade) and "H of alpha" in repr(grade)
    assert not grade.steps.ok


def test_a_solver_with_no_source_gets_no_line():
    exec(edited((RETURN, "return alpha, -b")), names := {"__name__": "__main__"})
    grade = sq.grade(names["solve"], problem="two-points")
    assert grade.fault == "b_sign" and grade.to_dict()["location"] is None


UNDONE = """
import numpy as np

rng = np.random.default_rng(0)

def partner(i, n):
    j = i
    while j == i:
        j = int(rng.integers(n))
    return j

def solve(X, y, C, kernel):
    K, alpha = kernel(X, X), np.zeros(len(y))
    for _ in range(3):
        for i in range(len(y)):
            j = partner(i, len(y))
            ai = alpha[i].copy()
            aj = alpha[j].copy()
            Ei, Ej = K[[i, j]] @ (alpha * y) - y[[i, j]]
            L = max(0, ai - aj) if y[i] != y[j] else max(0, ai + aj - C)
            H = min(C, ai - aj + C) if y[i] != y[j] else min(C, ai + aj)
            eta = K[i, i] + K[j, j] - 2 * K[i, j]
            alpha[i] = min(H, max(L, ai + y[i] * (Ej - Ei) / eta))
            if abs(alpha[i] - ai) <= 100:
                alpha[i] = ai
            alpha[j] = (ai * y[i] + aj * y[j] - alpha[i] * y[i]) / y[j]
    return alpha, 0.0
"""


def test_row_0_is_not_taken_for_a_step_of_0(locations):
    found = locations(UNDONE, most=8)
    assert lines_named(found) == {line_of("alpha[i] = ai", UNDONE)}


def test_alphas_in_a_dict_are_followed(locations):
    text = edited(
        (
            "self.alpha = np.zeros(n)",
            "self.alpha = {}\n        for k in range(n): self.alpha[k] = 0.0",
        ),
        (
            "np.flatnonzero((self.alpha > 0) & (self.alpha < self.C))",
            "[k for k, a in self.alpha.items() if 0 < a < self.C]",
        ),
        ("self.finish()", "self.alpha = list(self.alpha.values())"),
        PLANTED["H same"],
        text=PLATT,
    )
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("H = self.C", text)}


SCRIPT = """
import numpy as np

def step(i, j):
    L = max(0, alpha[j] - alpha[i]) if y[i] != y[j] else max(0, alpha[i] + alpha[j] - C)
    H = min(C, C + alpha[j] - alpha[i]) if y[i] != y[j] else min(C, alpha[i] + alpha[j])
    eta = K[i, i] + K[j, j] - 2 * K[i, j]
    new = min(H, max(L, alpha[j] + y[j] * (errors[i] - errors[j]) / eta))
    move = y[j] * (new - alpha[j])
    alpha[i] -= y[i] * move
    alpha[j] = new
    errors[:] += move * K[j]

def train():
    for _ in range(3):
        for i in range(1, len(y)):
            step(i - 1, i)

def solve(X, labels, C, kernel):
    globals().update(K=kernel(X, X), y=labels, C=C, alpha=0 * labels, errors=-labels)
    train()
    return alpha, 0.0
"""


def test_a_script_that_keeps_its_arrays_in_globals_is_followed(locations):
    assert lines_named(locations(SCRIPT, in_b=False)) == {line_of("errors[:] +=", SCRIPT)}


def test_a_constant_added_to_the_kernel_is_no_fault(locations):
    text = edited(
        (
            "eta = K[i, i] + K[j, j] - 2 * K[i, j]",
            "k11, k22, k12 = K[i, i] + 1, K[j, j] + 1, K[i, j] + 1\n"
            "        eta = k11 + k22 - 2 * k12",
        ),
        PLANTED["small step"],
        text=PLATT,
    )
    assert {found.quantity for found in locations(text, "SVM", in_b=False) if found} == {"skip"}


def test_a_cache_that_starts_at_zero_hides_every_violation(locations):
    text = edited(("self.errors = -y", "self.errors = np.zeros(n)"), text=PLATT)
    assert lines_named(locations(text, "SVM")) == {line_of("self.errors = np.zeros", text)}


def test_old_errors_that_are_stored_again_are_named(locations):
    cached = """
    def cached(self, k):
        if self.cache[k] is None:
            self.cache[k] = self.error(k)
        return self.cache[k]
"""
    text = edited(
        ("self.errors = -y", "self.errors, self.cache = -y, [None] * n"),
        (ERRORS, "E1, E2 = self.cached(i), self.cached(j)"),
        (UPDATE, "self.cache[i], self.cache[j] = E1, E2"),
        ("r = self.y[j] * self.errors[j]", "r = self.y[j] * self.cached(j)"),
        ("np.abs(self.errors - self.errors[j]).argmax()", "j - 1"),
        text=PLATT + HELPERS + cached,
    )
    (first, *_) = locations(text, "SVM", most=1)
    assert first.line == line_of("self.cache[i], self", text)


def test_a_cache_that_is_spoiled_by_dust_leads_to_the_dust(locations):
    text = edited(
        ("        a1 = self.snap(a1)\n", "        a1 = max(a1, 1e-16)\n"),
        ("self.errors[inside or [i, j]].mean()", "self.errors[(inside or [i, j])[0]]"),
        ("self.errors -= shift", "self.errors -= shift\n        self.errors[inside] = 0"),
        text=PLATT,
    )
    (first, *_) = (found for found in locations(text, "SVM", most=1, in_b=False) if found)
    assert (first.line, first.quantity) == (line_of("a1 = max", text), "bound")


@pytest.mark.parametrize(
    ("edits", "piece"),
    [
        pytest.param([(FIRST, "first = len(self.y)")], "first = len", id="a row past the end"),
        pytest.param(
            [
                ("self.b -= shift", "self.b = self.b - shift if len(inside) > 2 else None"),
                ("r = self.y[j] *", "r = 0 * self.b + self.y[j] *"),
            ],
            "self.b = self.b - shift",
            id="None for b",
        ),
        pytest.param(
            [("        return value\n\n    def snap", "\n    def snap")],
            "if value < low",
            id="a function that returns nothing",
        ),
        pytest.param(
            [
                ("        self.b = 0.0\n", ""),
                ("kernel, tol\n", "kernel, tol\n        self.b = None\n"),
            ],
            "self.b -= shift",
            id="a constructor's None",
        ),
        pytest.param(
            [("self.errors[j]\n        if not", "self.errors[j][0]\n        if not")],
            "r = ",
            id="no such value",
        ),
    ],
)
def test_an_exception_is_followed_to_the_value_that_caused_it(edits, piece, locations):
    text = edited(*edits, text=PLATT)
    (first, *_) = (found for found in locations(text, "SVM", most=1) if found)
    assert (first.line, first.quantity) == (line_of(piece, text), "exception")
    assert ("no return" in first.message) == (piece == "if value < low")


def test_a_loop_that_goes_on_at_the_optimum_is_named(locations):
    text = edited(
        ("if E[j] - E[i] <= tol:", "if i == j == -1:"),
        ("step = min(peak, room_i, room_j)", "step = min(peak + 1e-6, room_i, room_j)"),
    )
    (first,) = locations(text, problems=slice(1))
    assert first.line == line_of("while True", text) and "optimal already" in first.message


COUNTED = """
import numpy as np

def solve(X, y, C, kernel):
    K, alpha, i = kernel(X, X), np.zeros(len(y)), 0
    while i < 3 * len(y):
        k, j = i % len(y), (i + 1) % len(y)
        old_k, old_j = alpha[k], alpha[j]
        Ek, Ej = K[[k, j]] @ (alpha * y) - y[[k, j]]
        L = max(0, old_j - old_k) if y[k] != y[j] else max(0, old_k + old_j - C)
        H = min(C, old_j - old_k + C) if y[k] != y[j] else min(C, old_k + old_j)
        eta = K[k, k] + K[j, j] - 2 * K[k, j]
        alpha[j] = min(H, max(L, old_j + y[j] * (Ek - Ej) / eta))
        if alpha[j] - old_j < 1e-9:
            i += 1
            continue
        alpha[k] += y[k] * y[j] * (old_j - alpha[j])
        i += 1
    return alpha, 0.0
"""
NESTED = edited(
    ("< 1e-9:\n            i += 1\n            continue\n", "> 1e-9:\n    "), text=COUNTED
)


@pytest.mark.parametrize(("text", "piece"), [(COUNTED, "continue"), (NESTED, "if alpha[j] -")])
def test_the_way_past_the_second_store_is_named(text, piece, locations):
    found = [f for f in locations(text, most=12, in_b=False) if f and f.quantity == "equality"]
    assert lines_named(found) == {line_of(piece, text)}


def test_a_row_that_a_while_loop_counts_is_taken_before_the_count(locations):
    text = edited(
        ("i < 3 * len(y)", "i < len(y)"),
        ("k, j = i % len(y), (i + 1) % len(y)", "j = (i + 1) % len(y)"),
        ("alpha[j] = min(", "new = min("),
        ("alpha[j] - old_j < 1e-9", "abs(new - old_j) < 100"),
        ("        alpha[k] +=", "        alpha[j] = new\n        alpha[k] +="),
        text=COUNTED,
    )
    for k, i in (("[k", "[i"), ("k]", "i]")):
        text = text.replace(k, i)
    (first, *_) = locations(text, most=1)
    assert (first.line, first.quantity) == (line_of("< 100", text), "skip")


def test_a_call_that_leaves_C_at_its_default_is_named(locations):
    text = edited(
        ("def ends(self, a1, a2, same):", "def ends(self, a1, a2, same, C=1e3):"),
        ("H = min(self.C, self.C + a2 - a1)", "H = min(C, C + a2 - a1)"),
        text=PLATT,
    )
    (first, *_) = locations(text, "SVM", most=1)
    assert (first.line, first.quantity) == (line_of("L, H = self.ends", text), "C")


def test_rounding_in_two_idle_steps_is_not_taken_for_one_step(locations):
    text = edited(("abs(a2 - old2) <=", "abs(a2 - old1) <="), text=PLATT)
    found = locations(text, "SVM", in_b=False)
    assert found and not any(f and f.quantity != "loop" for f in found)


def test_a_right_new_alpha_that_equals_the_other_old_one_is_not_blamed(locations):
    text = edited(
        (
            "        if abs(a2 - old2) <=",
            "        a2 = np.maximum(a2, L)\n        if a2 == old1 or abs(a2 - old2) <=",
        ),
        text=PLATT,
    )
    found = locations(text, "SVM", most=8, in_b=False)
    assert lines_named(found) == {line_of("if a2 == old1", text)}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("self.y) + self.b", "self.y) - self.b"),
        ("self.y) + self.b", "self.y)"),
        ("E = self.f(i) - y", "E = self.f(i) + y"),
        ("Ei = self.f(i) - y[i]", "Ei = self.f(i) + y[i]"),
        ("Ej = self.f(j) - y[j]", "Ej = self.f(j) + y[j]"),
        ("low = max(0, aj - ai)", "low = max(0, aj + ai)"),
        ("min(C, C + aj - ai)", "max(C, 2 * C + aj - ai)"),
        ("- 2 * K[i, j]", "- K[i, j]"),
        ("aj + y[j] * (Ei - Ej)", "aj - y[j] * (Ei - Ej)"),
        ("(Ei - Ej) /", "(Ei + Ej) /"),
        ("(aj - new_j)\n", "(aj + new_j / 2)\n"),
        ("K[i, i] - y[j]", "K[i, i] + y[j]"),
        ("K[i, j] - y[j]", "K[i, j] + y[j]"),
    ],
)
def test_faults_planted_in_a_solver_with_b1_b2_and_other_names(old, new, locations):
    (first, *_) = filter(None, locations(edited((old, new), text=SIMPLIFIED), "SVM", most=1))
    assert first.line == line_of(old, SIMPLIFIED), first


def test_the_rating_of_a_candidate_is_not_taken_for_the_step(locations):
    rating = """gains = []
        for t in range(len(y)):
            quad = K[i, i] + K[t, t] - 2 * K[i, t] + 1e-12
            gain = (E[t] - E[i]) ** 2 / quad
            gains.append(gain)
        room_i ="""
    text = edited(
        ("room_i =", rating),
        ("eta = K[i, i] + K[j, j] - 2 * K[i, j]", "pass"),
        ("/ eta if eta > 0 else np.inf", "/ (K[i, i] + K[j, j] - 2 * K[i, j])"),
        ("alpha[j] -= y[j] * step", "alpha[j] -= y[j] * step / 2"),
        CAPPED,
    )
    assert lines_named(locations(text)) == {line_of("alpha[j] -=", text)}


def test_a_helper_that_refreshes_one_row_rightly_is_not_blamed_for_the_others(locations):
    helper = "\n    def refresh(self, k):\n        self.errors[k] = self.error(k)\n"
    text = edited((UPDATE, "self.refresh(i); self.refresh(j)"), text=PLATT + HELPERS + helper)
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("self.refresh(i)", text)}


def test_the_sign_of_f_is_named_where_the_label_is_an_argument(locations):
    helper = """
    def miss(self, k, label):
        guess = np.sign(self.f(k))
        return guess - label
"""
    errors = "E1 = self.miss(i, y[i])\n        E2 = self.miss(j, y[j])"
    text = edited((ERRORS, errors), text=PLATT + HELPERS + helper)
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("guess =", text)}


def test_errors_that_began_as_the_returned_zeros_are_not_taken_for_alpha(locations):
    text = edited(
        ("self.errors = -y", "self.errors = np.zeros(n)\n        self.errors = -y"),
        ("abs(a2 - old2) <= 1e-14 * self.C", "abs(a2 - old2) <= self.C"),
        text=PLATT,
    )
    assert lines_named(locations(text, "SVM")) == {line_of("abs(a2 - old2)", text)}


@pytest.mark.parametrize(
    ("edits", "piece"),
    [
        pytest.param(
            [
                (
                    UPDATE,
                    "d2 = y[j] * (a2 + old2)\n        self.update(i, j, y[i] * (a1 - old1), d2)",
                )
            ],
            "d2 = y",
            id="a wrong change in alpha",
        ),
        pytest.param(
            [("self.errors -= shift", "self.errors += shift\n        self.errors[inside] = 0")],
            "self.errors += shift",
            id="E = 0 on a free row is right",
        ),
        pytest.param(
            [
                ("L = max(0, a1 + a2 - self.C)", "lb = max(0, a1 + a2)"),
                ("L = max(0, a2 - a1)", "lb = max(0, a2 - a1)"),
                ("return L, H", "return lb, H"),
            ],
            "lb = max(0, a1 + a2)",
            id="L under another name",
        ),
    ],
)
def test_a_wrong_value_is_named_before_the_line_that_uses_it(edits, piece, locations):
    text = edited(*edits, text=PLATT)
    (first, *_) = filter(None, locations(text, "SVM", most=1, in_b=False))
    assert first.line == line_of(piece, text), first


def test_three_calls_that_make_eta_are_kernel_values(locations):
    inner = "\n    def inner(self, i, j):\n        return self.K[i, j] / 7\n"
    eta = "eta = self.inner(i, i) + self.inner(j, j) - 2 * self.inner(i, j)"
    text = edited((PLANTED["eta"][0], eta), text=PLATT + inner)
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("return self.K[", text)}


def test_an_alpha_that_follows_its_wrong_partner_is_not_blamed(locations):
    text = edited(
        ("a2 = self.clip(a2, L, H)", "a2 = min(max(a2, 0), self.C)"),
        ("        a1 = self.snap(a1)\n", ""),
        ("        a2 = self.snap(a2)\n", ""),
        text=PLATT,
    )
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("a2 = min(", text)}


def test_a_run_that_idles_past_the_end_of_the_recording_still_gets_its_line(tmp_path):
    idle = f"for _ in range({recorder.MOST_EVENTS // 5}):"
    skip = "if step < 0.2:\n            continue\n        alpha[i] +="
    (file := tmp_path / "smo.py").write_text(
        text := edited(("while True:", idle), ("alpha[i] +=", skip))
    )
    grade = sq.grade(f"{file}:solve", problem="five-points", shrink_time=0, edit_time=0)
    assert (grade.location.line, grade.location.quantity) == (line_of("< 0.2", text), "skip")


@pytest.mark.parametrize(("returned", "is_named"), [("b", True), ("0 * b + 1", False)])
def test_a_wrong_b_is_named_if_it_was_set_before_the_recording_ended(returned, is_named, tmp_path):
    (file := tmp_path / "smo.py").write_text(
        text := edited(
            ("while True:", f"for _ in range({recorder.MOST_EVENTS // 5}):"),
            ("break", "continue"),
            ("        E += step", "        one = 1.0\n        b = step + 7\n        E += step"),
            ("    b = -E[free].mean() if free.any() else -(E[i] + E[j]) / 2\n", ""),
            ("return alpha, b", f"return alpha, {returned}"),
        )
    )
    found = sq.grade(f"{file}:solve", problem="two-points", shrink_time=0, edit_time=0).location
    assert (found and found.line) == (line_of("b = step", text) if is_named else None)


def test_a_call_of_exit_is_named(locations):
    text = edited(("break", "raise SystemExit"))
    (first,) = locations(text, problems=slice(1))
    assert (first.line, first.quantity) == (line_of("SystemExit", text), "exception")


def test_a_rescaled_problem_does_not_stand_in_for_a_fault_on_plain_ones(tmp_path):
    """Its own fault, here a wrong eta, would be shown as the cause of the early stops."""
    eta = "eta = K[i, i] + K[j, j] - 2 * K[i, j]"
    short = "while changed or everything:", "for _ in range(1 if n > 20 or self.C < 1e-4 else 99):"
    text = edited(short, (eta, f"{eta} + 1e7 * (self.C < 1e-4)"), text=PLATT)
    (file := tmp_path / "smo.py").write_text(text)
    grade = sq.grade(f"{file}:SVM", linear_only=True, shrink_time=0, edit_time=0)
    assert grade.fault == "stopped_early" and grade.counterexample.problem.n > 20
    assert grade.location.line == line_of("for _ in", text)


def test_a_statements_indices_come_in_the_same_order_in_every_process(tmp_path):
    text = "def total(a):\n    i = j = k = m = p = 0\n    return a[p], a[k], a[i], a[m], a[j]"
    total, record = loaded(text, tmp_path)["total"], recorder.Recorder((2, 1))
    record.run(lambda: total([1, 2]))
    assert [*record.events[-1].subscripts] == [*"ijkmp"]
