"""A wrong value is followed back to where it was made: into helpers, sums and w."""

import pytest

from tests.verify.grader import faulty
from tests.verify.grader.faulty import (
    BY_CACHE,
    FITTING,
    PLATT,
    SIMPLIFIED,
    START,
    edited,
    line_of,
    lines_named,
)

RANDOM = slice(11, 18)
F = "return self.K[k] @ (self.__alpha * self.y) + self.b"
CURVATURE = "curvature = K[i, i] + K[j, j] - 2 * K[i, j]"
PARTNER = "new_i = ai + y[i] * y[j] * (aj - new_j)"
STORED = "self.__alpha[j] = new_j"
ENTRIES = """k11 = self.inner(i, i)
        k12 = self.inner(i, j)
        k22 = self.inner(j, j)
        curvature = k11 + k22 - 2 * k12"""
HELPERS = """
    def inner(self, i, j):
        return self.X[i] @ self.X[j]

    def weights(self):
        total = (self.__alpha * self.y) @ self.X
        return total

    def add(self, w, change):
        for k in range(len(w)):
            w[k] += change[k]

    def partner(self, ai, sign, change):
        return ai - sign * change
"""
RIGHT = edited(
    (FITTING, f"self.X, self.w = X, np.zeros(X.shape[1])\n        {FITTING}"),
    text=SIMPLIFIED + HELPERS,
)
BY_ENTRIES = [(CURVATURE, ENTRIES)]
BY_GRAM = [
    (
        FITTING,
        f"""for i, j in np.ndindex(self.K.shape):
            self.K[i, j] = self.inner(i, j)
        {FITTING}""",
    )
]
BY_SUM = [
    (
        F,
        """total = 0.0
        for t in range(len(self.y)):
            total += self.__alpha[t] * self.y[t] * self.K[k, t]
        total += self.b
        return total""",
    )
]
BY_S = [(PARTNER, "s = y[i] * y[j]\n        new_i = ai + s * (aj - new_j)")]
BY_HELPER = [
    ("self.__alpha[i] = new_i", "self.__alpha[i] = self.partner(ai, y[i] * y[j], new_j - aj)")
]
CHANGE = "y[i] * (new_i - ai) * self.X[i] + y[j] * (new_j - aj) * self.X[j]"


def by_w(update):
    return [(F, "return self.w @ self.X[k] + self.b"), (STORED, f"{STORED}\n        {update}")]


BY_OMEGA = [
    (F, "return self.omega @ self.X[k] + self.b"),
    (STORED, f"{STORED}\n        self.omega += {CHANGE}"),
    (FITTING, f"self.omega = np.zeros(X.shape[1])\n        {FITTING}"),
]


@pytest.mark.parametrize(
    ("style", "right", "wrong", "quantity"),
    [
        (BY_ENTRIES, "k12 = self.inner(i, j)", "k12 = self.inner(i, i)", "K"),
        (BY_ENTRIES, "k22 = self.inner(j, j)", "k22 = self.inner(i, i)", "K"),
        (BY_ENTRIES, "k11 = self.inner(i, i)", "k11 = self.inner(i, j)", "K"),
        (BY_ENTRIES, "self.X[i] @ self.X[j]", "self.X[i] @ self.X[i]", "K"),
        (BY_GRAM, "self.X[i] @ self.X[j]", "self.X[i].sum() * self.X[j].sum()", "K"),
        (BY_SUM, "self.y[t] * self.K[k, t]", "self.y[k] * self.K[k, t]", "E"),
        (BY_S, "s = y[i] * y[j]", "s = y[i] * y[i]", "s"),
        (BY_HELPER, "ai - sign * change", "ai - sign * change / 3", "equality"),
        (by_w(f"self.w += {CHANGE}"), "aj) * self.X[j]", "aj) * self.X[j] / 2", "w"),
        (by_w(f"self.add(self.w, {CHANGE})"), "aj) * self.X[j]", "aj) * self.X[j] / 2", "w"),
        (by_w(f"dw = {CHANGE}\n        self.w += dw"), "i] + y[j] * (", "i] + 3 * y[j] * (", "w"),
        (BY_OMEGA, "aj) * self.X[j]", "aj) * self.X[j] / 2", "w"),
        (by_w("self.w = self.weights()"), "(self.__alpha * self.y) @", "self.__alpha @", "w"),
        ([], "b2 = self.b - Ej", "b2 = self.b - Ei", "threshold"),
        ([], "Ej = self.f(j) - y[j]", "Ej = self.f(j) - y[i]", "E"),
    ],
)
def test_the_line_that_made_the_value_is_named(style, right, wrong, quantity, locations):
    text = edited(*style, text=RIGHT)
    # In the textbook problems, wrong numbers often equal other right ones.
    found = locations(edited((right, wrong), text=text), "SVM", most=1, problems=RANDOM)
    (first, *_) = filter(None, found)
    assert (first.line, first.quantity) == (line_of(right, text), quantity), first.message


def test_a_right_w_is_not_blamed_for_a_wrong_step(locations):
    text = edited(*by_w(f"self.w += {CHANGE}"), ("- 2 * K[i, j]", "- K[i, j]"), text=RIGHT)
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("curvature =", text)}


def test_a_w_that_no_step_reads_is_not_blamed(locations):
    unread = STORED, f"{STORED}\n        self.w = self.w + 1"
    text = edited(unread, ("- 2 * K[i, j]", "- K[i, j]"), text=RIGHT)
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("curvature =", text)}


def test_a_wrong_value_that_is_passed_to_the_step_is_named(locations):
    text = edited(
        ("self.step(i, j) for", "self.attempt(i, j) for"),
        (
            "def step(self, i, j):",
            """def attempt(self, i, j):
        eta = self.K[i, i] + self.K[j, j] - self.K[i, j]
        return self.step(i, j, eta)

    def step(self, i, j, eta):""",
        ),
        (CURVATURE, "pass"),
        ("/ curvature", "/ eta"),
        text=RIGHT,
    )
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("eta = self.K", text)}


def test_a_cache_that_a_comprehension_fills_is_followed_into_f(locations):
    refill = "self.E = [self.error(k) for k in range(len(y))]"
    text = edited(
        (FITTING, f"{refill}\n        {FITTING}"),
        (STORED, f"{STORED}\n        {refill}"),
        ("Ei = self.f(i) - y[i]", "Ei = self.E[i]"),
        ("Ej = self.f(j) - y[j]", "Ej = self.E[j]"),
        ("(self.__alpha * self.y) + self.b", "self.__alpha + self.b"),
        text=RIGHT + "\n    def error(self, k):\n        return self.f(k) - self.y[k]\n",
    )
    found = locations(text, "SVM", in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of("self.__alpha + self.b", text)}


def test_an_error_that_is_kept_across_steps_is_named(locations):
    text = """
import numpy as np

def f(K, beta):
    return K @ beta

def solve(X, y, C, kernel):
    K, alpha = kernel(X, X), np.zeros(len(y))
    for i in range(len(y)):
        Ei = f(K[i], alpha * y) - y[i]
        for j in np.flatnonzero(y != y[i]):
            Ej = f(K[j], alpha * y) - y[j]
            step = y[j] * (Ei - Ej) / (K[i, i] + K[j, j] - 2 * K[i, j])
            step = np.clip(step, -alpha[[i, j]].min(), C - alpha[[i, j]].max())
            alpha[j] += step
            alpha[i] += step
    return alpha, 0.0
"""
    (first, *_) = filter(None, locations(text, in_b=False))
    assert first.line == line_of("Ei = ", text) and "has changed alpha" in first.message


def test_a_wrong_L_that_suits_the_other_alpha_is_not_put_down_to_H(locations):
    text = """
import numpy as np

def solve(X, y, C, kernel):
    K, alpha = kernel(X, X), np.array([0.1, 0.5, 0.6])
    for i, j in [(0, 2)]:
        E = K @ (alpha * y) - y
        L = max(0, alpha[j] - alpha[j])
        H = min(C, C + alpha[j] - alpha[i])
        eta = K[i, i] + K[j, j] - 2 * K[i, j]
        new = np.clip(alpha[j] + y[j] * (E[i] - E[j]) / eta, L, H)
        alpha[i] += new - alpha[j]
        alpha[j] = new
    return alpha, 0.0
"""
    (found,) = locations(text, problems=slice(2, 3))
    assert (found.line, found.quantity) == (line_of("L = ", text), "L")


def test_a_b_that_is_made_afresh_from_each_row_is_checked(locations):
    afresh = """beta = self.__alpha * y
        b1 = y[i] - K[i] @ beta
        b2 = y[i] - K[j] @ beta
        self.b = (b1 + b2) / 2"""
    text = edited((STORED, f"{STORED}\n        {afresh}"), text=SIMPLIFIED)
    (first,) = locations(text, "SVM", problems=slice(1))
    assert (first.line, first.quantity) == (line_of("b2 = y[i]", text), "threshold")


def test_a_w_that_no_step_updates_is_named(locations):
    text = edited(*by_w("pass"), text=RIGHT)
    found = locations(text, "SVM", most=5, in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of("self.X, self.w =", text)}


def test_the_pairs_sum_without_its_labels_is_named(locations):
    right = "zeta = y[i] * ai + y[j] * aj"
    text = edited((PARTNER, f"{right}\n        new_i = y[i] * (zeta - y[j] * new_j)"), text=RIGHT)
    wrong = edited((right, "zeta = y[i] * (ai + aj)"), text=text)
    (first, *_) = filter(None, locations(wrong, "SVM", 1, in_b=False, problems=RANDOM))
    assert (first.line, first.quantity) == (line_of(right, text), "zeta")
    other = edited(("- 2 * K[i, j]", "- K[i, j]"), text=text)
    assert lines_named(locations(other, "SVM", in_b=False)) == {line_of("curvature =", text)}


def test_a_right_clip_is_not_blamed_for_the_ends_that_it_is_given(locations):
    text = edited(("self.clip(a2, L, H)", "self.clip(a2, 0.0, self.C)"), text=PLATT)
    lines = lines_named(locations(text, "SVM", in_b=False))
    # Where both alphas end at C, the wrong one may as well be the other's, stored by mistake.
    assert lines - {line_of("self.alpha[j] = a2", text)} == {line_of("a2 = self.clip", text)}


@pytest.mark.parametrize("row", "ij")
def test_an_old_alpha_that_is_saved_from_the_other_row_is_named(row, locations):
    saved = "a_i_old = self.__alpha[i]\n        a_j_old = self.__alpha[j]\n        b1 = self"
    text = edited(("b1 = self", saved), text=SIMPLIFIED)
    text = text.replace("new_i - ai)", "new_i - a_i_old)").replace("aj) * K", "a_j_old) * K")
    right = f"a_{row}_old = self.__alpha[{row}]"
    wrong = f"a_{row}_old = self.__alpha[{'ij'.replace(row, '')}]"
    found = locations(edited((right, wrong), text=text), "SVM", most=1, problems=RANDOM)
    assert lines_named(found) == {line_of(right, text)}


@pytest.mark.parametrize("classes", ["-1, 1", "1,"])
@pytest.mark.parametrize(("K12", "piece"), [("K[i, j]", "eta ="), ("2 * K[i, j]", "i, E =")])
def test_a_solver_that_is_run_for_each_class_in_turn_gets_its_line(classes, K12, piece, locations):
    text = """
import numpy as np

def solve(X, labels, C, kernel):
    K, alpha = kernel(X, X), np.zeros(len(labels))
    for label in (CLASSES):
        y, alpha = label * labels, np.zeros(len(labels))
        for j in np.flatnonzero(y != y[0]):
            i, E = 0, K @ (alpha * y) - y
            eta = K[i, i] + K[j, j] - K12
            step = y[j] * (E[i] - E[j]) / eta
            step = np.clip(step, -alpha[[i, j]].min(), C - alpha[[i, j]].max())
            alpha[j] += step
            alpha[i] += step
    return alpha, 0.0
"""
    found = locations(text.replace("CLASSES", classes).replace("K12", K12), in_b=False)
    assert lines_named(found) == {line_of(piece, text)}


def test_slopes_that_are_worked_out_for_each_row_are_not_taken_for_a_stale_cache(locations):
    text = """
import numpy as np

def solve(X, y, C, kernel):
    K, alpha, f = kernel(X, X), np.zeros(len(y)), np.zeros(len(y))
    for sweep in range(2):
        for i in range(len(y)):
            slopes = y[i] * (f[i] - y[i] - (f - y))
            low = np.maximum(-alpha[i], np.where(y == y[i], alpha - C, -alpha))
            high = np.minimum(C - alpha[i], np.where(y == y[i], alpha, C - alpha))
            moves = np.clip(-slopes / (K[i, i] + K.diagonal() - 2 * K[i] + 1e-300), low, high)
            j = np.abs(moves).argmax()
            if -slopes[j] * moves[j] > 0.05:
                alpha[i] += moves[j]
                alpha[j] -= y[i] * y[j] * moves[j]
                f += y[i] * moves[j] * (K[i] - K[j])
    return alpha, 0.0
"""
    found = locations(text, most=20, in_b=False)
    assert found and line_of("slopes =", text) not in lines_named(found)


def test_an_f_that_equals_b_by_chance_is_not_taken_for_a_copy_of_it(locations):
    text = edited((F, "return np.mean(self.__alpha * self.y + self.b)"), text=SIMPLIFIED)
    text = edited(("while any(", "for _ in range(3):\n            any("), text=text)
    text = edited(("]):\n            pass", "])"), text=text)
    assert lines_named(locations(text, "SVM", most=8, in_b=False)) == {line_of("np.mean", text)}


@pytest.mark.parametrize(
    ("refresh", "piece"),
    [
        ("for k in i, j:\n            self.E[k] = self.f(k) - y[k]", "self.E[k] ="),
        (
            "for k in range(len(y)):\n            if self.__alpha[k] > 0:\n"
            "                self.E[k] = self.f(k) - y[k]",
            "if self.__alpha[k] > 0",
        ),
    ],
)
def test_a_right_f_is_not_blamed_for_the_rows_that_a_refresh_leaves_out(refresh, piece, locations):
    text = edited(
        *BY_CACHE,
        (STORED, f"{STORED}\n        {refresh}"),
        text=SIMPLIFIED,
    )
    found = locations(text, "SVM", in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of(piece, text)}


def test_a_b_that_grows_until_it_drowns_the_errors_is_named(locations):
    text = edited(("b1 = self.b - Ei", "b1 = self.b + 1e5 * Ei"), text=SIMPLIFIED)
    found = locations(text, "SVM", most=5, in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of("b1 =", text)}


@pytest.mark.parametrize("order", ["np.argsort(y)", "np.argsort(-y)"])
def test_the_steps_of_a_solver_that_reorders_its_rows_are_not_judged_on_ours(order, locations):
    text = edited(
        ("    K = ", f"    order = {order}\n    X, y = X[order], y[order]\n    K = "),
        ("<= tol", "<= 1"),
        ("return alpha,", "return alpha[np.argsort(order)],"),
    )
    found = locations(text, most=20, in_b=False)
    assert found and lines_named(found) <= {line_of("break", text)}


def test_a_cache_that_no_step_refreshes_is_named_where_it_was_made(locations):
    text = edited(*BY_CACHE, text=SIMPLIFIED)
    found = locations(text, "SVM", in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of("self.E =", text)}


@pytest.mark.parametrize(
    ("clip", "wrong"),
    [
        ("new_j = max(low, new_j)\n        new_j = min(C, new_j)", "min(C, new_j)"),
        ("new_j = min(high, new_j)\n        new_j = max(0, new_j)", "max(0, new_j)"),
        ("new_j = max(0, new_j)\n        new_j = min(high, new_j)", "max(0, new_j)"),
    ],
)
def test_of_a_clip_in_two_halves_the_wrong_half_is_named(clip, wrong, locations):
    text = edited(("new_j = min(high, max(low, new_j))", clip), text=SIMPLIFIED)
    found = locations(text, "SVM", in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of(wrong, text)}


def test_a_view_of_an_old_alpha_that_spoils_only_b_is_named(locations):
    text = edited(
        ("        b1 =", "        old = self.__alpha[i : i + 1]\n        b1 ="),
        ("        self.__alpha[i] = new_i\n", ""),
        ("        b1 =", "        self.__alpha[i] = new_i\n        b1 ="),
        ("(new_i - ai) * K[i, i]", "(new_i - old[0]) * K[i, i]"),
        text=SIMPLIFIED,
    )
    found = locations(text, "SVM", most=1, problems=slice(1))
    assert lines_named(found) == {line_of("old =", text)}


def test_a_cache_updated_just_before_alpha_is_stored_is_not_called_stale(locations):
    update = "self.E += y[i] * (new_i - ai) * K[i] + y[i] * (new_j - aj) * K[j]"
    text = edited(
        *BY_CACHE,
        ("        b1 =", f"        {update}\n        b1 ="),
        text=SIMPLIFIED,
    )
    found = locations(text, "SVM", in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of(update, text)}
    assert all(each.message.endswith("This line left it so.") for each in found if each)


@pytest.mark.parametrize("name", ["y1", "y2", "a1", "a2"])
def test_a_value_that_is_read_from_the_other_row_is_named(name, locations):
    reads = ["y1 = y[i]", "y2 = y[j]", "a1 = self.__alpha[i]", "a2 = self.__alpha[j]"]
    steps = "\n        ".join([*reads, "new_i = a1 + y1 * y2 * (a2 - new_j)"])
    text = edited((PARTNER, steps), text=SIMPLIFIED)
    right = next(read for read in reads if read.startswith(name))
    wrong = f"{right[:-2]}{'j' if '1' in name else 'i'}]"
    found = locations(edited((right, wrong), text=text), "SVM", 1, in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of(right, text)}


def test_bounds_that_are_the_same_for_both_rows_are_not_blamed(locations):
    bounds = "Ci, Cj = [C / 7, C / 7][int(y[i] > 0)], [C / 7, C / 7][int(y[i] < 0)]"
    text = edited((CURVATURE, f"{bounds}\n        {CURVATURE} / 3"), text=SIMPLIFIED)
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("curvature =", text)}


@pytest.mark.parametrize(
    ("gaps", "mean", "piece"),
    [
        ("y - K @ alpha", "/ 2", "gaps ="),
        ("y", "/ 2", "gaps ="),
        ("y - K @ (alpha * y)", "* 2", "b = (gaps"),
    ],
)
def test_the_array_that_b_is_picked_from_is_named_only_if_it_is_wrong(gaps, mean, piece, locations):
    b = f"gaps = {gaps}\n    b = (gaps[i] + gaps[j]) {mean}"
    text = edited((faulty.B, b))
    assert lines_named(locations(text, problems=RANDOM)) == {line_of(piece, text)}


def test_a_b_that_is_only_passed_on_gets_no_line(locations):
    text = edited((faulty.B, "b = np.full(99, 1e3)"), ("return alpha, b", "return alpha, b[0]"))
    found = locations(text, problems=RANDOM)
    assert found and not any(found)


def test_products_of_alpha_and_y_that_are_refreshed_for_one_row_are_named(locations):
    refresh = "self.signed[j] = new_j * y[j]"
    text = edited(
        (FITTING, f"self.signed = np.zeros(len(y))\n        {FITTING}"),
        ("(self.__alpha * self.y)", "self.signed"),
        (STORED, f"{STORED}\n        {refresh}"),
        text=SIMPLIFIED,
    )
    found = locations(text, "SVM", 1, in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of(refresh, text)}


def test_a_wrong_sign_in_the_second_of_two_helpers_is_named(locations):
    helpers = """
    def first(self, j, new):
        self.__alpha[j] = new

    def second(self, i, j, old):
        self.__alpha[i] += self.y[i] * self.y[j] * (self.__alpha[j] - old)
"""
    calls = (STORED, "self.second(i, j, aj)"), ("self.__alpha[i] = new_i", "self.first(j, new_j)")
    text = edited(*calls, text=SIMPLIFIED) + helpers
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("self.__alpha[i] +=", text)}


def test_a_clip_to_the_other_end_is_not_put_down_to_the_test_that_skips_it(locations):
    clip = """if new_j > high:
            new_j = low
        elif new_j < low:
            new_j = 1 * low"""
    text = edited(("new_j = min(high, max(low, new_j))", clip), text=SIMPLIFIED)
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("new_j = low", text)}


@pytest.mark.parametrize("name", ["b", "intercept", "beta0"])
def test_of_two_errors_the_one_without_b_is_named(name, locations):
    bare = "Ej = K[j] @ (self.__alpha * y) - y[j]"
    text = edited(("Ej = self.f(j) - y[j]", bare), text=SIMPLIFIED).replace(
        "self.b", f"self.{name}"
    )
    text = edited(("self.alpha =", f"self.b = self.{name}\n        self.alpha ="), text=text)
    found = locations(text, "SVM", in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of(bare, text)}


def test_a_sign_that_is_taken_of_f_is_named_and_not_the_sum_in_it(locations):
    sign = "total += self.b\n        return total", "return np.sign(total + self.b)"
    text = edited(*BY_SUM, sign, text=RIGHT)
    found = locations(text, "SVM", in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of("np.sign", text)}


def test_an_f_that_is_an_element_of_a_formula_is_not_blamed_for_being_cached_as_e(locations):
    refresh = "for k in range(len(y)):\n            self.E[k] = self.f(k)"
    element = F, "return (self.K @ (self.__alpha * self.y) + self.b)[k]"
    text = edited(*BY_CACHE, element, (STORED, f"{STORED}\n        {refresh}"), text=SIMPLIFIED)
    found = locations(text, "SVM", in_b=False)
    assert lines_named(found) == {line_of("self.E[k] =", text)}


def test_a_gram_matrix_that_is_partly_filled_is_named_and_not_eta(locations):
    fill = f"self.K = np.diag(self.K.diagonal())\n        {FITTING}"
    text = edited((FITTING, fill), text=SIMPLIFIED)
    found = locations(text, "SVM", in_b=False, problems=slice(1))
    assert [(each.line, each.quantity) for each in found] == [(line_of("np.diag", text), "K")]


def test_a_b_that_drowns_errors_of_no_usual_name_is_named(locations):
    text = edited(("b1 = self.b - Ei", "b1 = self.b + 1e5 * Ei"), text=SIMPLIFIED)
    text = text.replace("Ei", "first").replace("Ej", "second")
    found = locations(text, "SVM", most=5, in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of("b1 =", text)}


def test_a_kkt_test_that_no_row_ever_fails_is_named(locations):
    text = edited(("y * E < -1e-4", "y * E > -1e-4"), text=SIMPLIFIED)
    found = {(each.line, each.quantity) for each in locations(text, "SVM")}
    assert found == {(line_of("if (y * E", text), "test")}


def test_a_b_that_drowns_an_array_of_errors_is_named(locations):
    errors = "E = K @ (self.__alpha * y) + self.b - y\n        Ei = E[i]"
    text = edited(
        ("b1 = self.b - Ei", "b1 = self.b + 1e5 * Ei"),
        ("Ei = self.f(i) - y[i]", errors),
        ("Ej = self.f(j) - y[j]", "Ej = E[j]"),
        text=SIMPLIFIED,
    )
    found = locations(text, "SVM", most=5, in_b=False, problems=RANDOM)
    assert lines_named(found) == {line_of("b1 =", text)}


def test_a_feature_is_not_taken_for_an_entry_of_the_gram_matrix(locations):
    eta = "for k in range(8):\n            eta = (Z[i][k] - Z[j][k]) ** 2 + 40"
    text = edited(
        (START, f"{START}\n    Z = np.tile(X, 8)"),
        ("eta = K[i, i] + K[j, j] - 2 * K[i, j]", eta),
        ("while True:", "for _ in range(2):"),
    )
    assert lines_named(locations(text, problems=slice(1))) == {line_of("eta =", text)}
