"""A right line that runs beside the fault is not blamed for it."""

import pytest

from tests.verify.grader.faulty import BY_CACHE, MAIN_LOOP, SIMPLIFIED, edited, line_of, lines_named

IN_PLACE = """
import numpy as np

def partner(old, sign, change):
    return old - sign * change

def solve(X, y, C, kernel):
    K, alpha = kernel(X, X), np.zeros(len(y))
    E = -y
    for i, j in np.argwhere(np.subtract.outer(y, y) > 0):
        E[i] = K[i] @ (alpha * y) - y[i]
        E[j] = K[j] @ (alpha * y) - y[j]
        old = alpha[j].copy()
        L = max(0, alpha[j] - alpha[i])
        H = min(C, C + alpha[j] - alpha[i])
        eta = K[i, i] + K[j, j] - 2 * K[i, j]
        alpha[j] = old + y[j] * (E[i] - E[j]) / eta
        alpha[j] = np.clip(alpha[j], L, H)
        if abs(alpha[j] - old) < 1e-9:
            alpha[j] = old
            continue
        new = partner(alpha[i], y[i] * y[j], alpha[j] - old)
        alpha[i] = new
    return alpha, 0.0
"""
CLIP = "alpha[j] = np.clip(alpha[j], L, H)"
LOOP = "    for i, j in"
ETA = "- 2 * K[i, j]", "- K[i, j]"
NO_STEP = "H = min(C, C + alpha[j] - alpha[i])", "H = L\n        if L == H:\n            continue"


def before_loop(code):
    return LOOP, f"    {code}\n{LOOP}"


LEAKY_CLIP = [
    ("old + y[j] * (E[i] - E[j]) / eta", "peak(old, y[j], E[i], E[j], eta)"),
    ("def solve", "def peak(a, y, E1, E2, eta):\n    return a + y * (E1 - E2) / eta\n\ndef solve"),
    (CLIP, "alpha[j] = limit(alpha[j], L, H)"),
    ("def solve", "def limit(a, L, H):\n    return L if a < L else a\n\ndef solve"),
]
GRAM = before_loop("for r in range(len(y)):\n        K[r] = X @ X[r]")
START = before_loop("for r in y.argmin(), y.argmax():\n        alpha[r] = C / 100")
MEAN = (
    "    return alpha, 0.0",
    """    total, rows = 0.0, np.flatnonzero(alpha)
    for r in rows:
        total += y[r] - K[r] @ (alpha * y)
    b = total / len(rows)
    return alpha, b""",
)
BY_FEATURE = [
    before_loop("w = np.zeros(X.shape[1])"),
    (
        "alpha[i] = new",
        """alpha[i] = new
        for d in range(len(w)):
            change = (alpha * y) @ X[:, d] - w[d]
            w[d] += change""",
    ),
]
SEARCH = [
    (
        "def solve",
        """def widest(E, i):
    for k in range(len(E)):
        error1, error2 = E[i], E[k]

def solve""",
    ),
    ("        old =", "        widest(E, i)\n        old ="),
]


PEAK = "        alpha[j] = old + y[j] * (E[i] - E[j]) / eta\n"
ENDS = IN_PLACE[IN_PLACE.index("        L = ") : IN_PLACE.index("        eta = ")]


def after_step(code):
    return "] = new_j\n", f"] = new_j\n        {code}\n"


@pytest.mark.parametrize(
    ("edits", "piece"),
    [
        pytest.param([(CLIP, "pass")], "alpha[j] = old +", id="no clip"),
        pytest.param([("L, H)", "L, 99)")], "np.clip", id="idle clip"),
        pytest.param([("L, H)", "L, L)")], "np.clip", id="clip to L"),
        pytest.param(LEAKY_CLIP, "return L if", id="helper that clips one end"),
        pytest.param([("< 1e-9", "< 100")], "if abs(", id="step undone"),
        pytest.param([("old - sign", "old + sign")], "return old", id="helper"),
        pytest.param(
            [("E = -y", "E = 0 * y"), ("E[j] = K[j] @ (alpha * y) - y[j]", "pass")],
            "E = 0 * y",
            id="row never cached",
        ),
        pytest.param(
            [("2 * K[i, j]", "2 * K[i, j] - 0.9"), ("H = min", "H = 1 + max")],
            "H = ",
            id="eta cannot break the box",
        ),
        pytest.param([("zeros(len(y))", "zeros(len(y), int)")], "K, alpha =", id="integers"),
        pytest.param(
            [("zeros(len(y))", "zeros(len(y), int)"), before_loop("alpha = 1.0 * alpha"), ETA],
            "eta = ",
            id="integers made floats",
        ),
        pytest.param([(ENDS, ""), (PEAK, PEAK + ENDS)], "L = ", id="ends of the moved alpha"),
        pytest.param([("alpha[i] = new", "pass")], "np.clip", id="partner never stored"),
        pytest.param([GRAM, NO_STEP], "H = ", id="loop that fills K"),
        pytest.param([START, ETA], "eta = ", id="loop that sets a start"),
    ],
)
def test_in_a_step(edits, piece, locations):
    text = edited(*edits, text=IN_PLACE)
    (found,) = locations(text, most=1, in_b=False, problems=slice(1, 3))
    assert found.line == line_of(piece, text), found.message


@pytest.mark.parametrize("edits", [BY_FEATURE, SEARCH], ids=["half a w", "a candidate's error"])
def test_after_right_steps(edits, locations):
    text = edited(*edits, ("< 1e-9", "< 0.1"), text=IN_PLACE)
    found = lines_named(locations(text, most=20, in_b=False))
    assert found and found <= {line_of("if abs(", text), line_of("for i, j", text)}


@pytest.mark.parametrize(
    ("edit", "piece"),
    [(("total += y[r] -", "total += y[r] +"), "total +="), (("len(rows)", "7"), "b = total")],
)
def test_in_a_mean(edit, piece, locations):
    text = edited(MEAN, edit, text=IN_PLACE)
    assert lines_named(locations(text, problems=slice(1))) == {line_of(piece, text)}


@pytest.mark.parametrize(
    ("packed", "unpacked"),
    [
        ("[alpha, b]", "alpha, b = smo(X, y, C, kernel)"),
        ("[alpha, b]", "fit = smo(X, y, C, kernel)\n    alpha, b = fit[0], float(fit[1])"),
        ("dict(a=alpha, b=b)", "r = smo(X, y, C, kernel)\n    alpha, b = r['a'], float(r['b'])"),
    ],
)
def test_a_b_that_is_returned_in_a_container_is_followed_back(packed, unpacked, locations):
    call = f"return {packed}\n\ndef solve(X, y, C, kernel):\n    {unpacked}"
    text = edited(
        ("def solve", "def smo"),
        ("return alpha, 0.0", f"b = y[0] + 7\n    {call}\n    return np.ravel(alpha), b"),
        text=IN_PLACE,
    )
    assert lines_named(locations(text, problems=slice(1))) == {line_of("b = y[0]", text)}


def test_a_kernel_of_one_row_with_itself_is_no_mix_up(locations):
    text = edited(
        ("class SVM", "def dot(x1, x2):\n    return x1 @ x2\n\nclass SVM"),
        ("        while any", "        self.X = X\n        while any"),
        ("b1 = self.b", "k11 = dot(self.X[i], self.X[i])\n        b1 = self.b"),
        ("(new_i - ai) * K[i, i]", "new_i * k11 * 2"),
        text=SIMPLIFIED,
    )
    assert lines_named(locations(text, "SVM", problems=slice(1))) == {line_of("b1 = ", text)}


@pytest.mark.parametrize("start", ["b = 0", "b = state['b']"])
def test_with_no_free_alpha_the_test_that_skips_b_is_named_and_not_its_start(start, locations):
    ending = f"""{start}
    free = (alpha > 0) & (alpha < C)
    if free.any():
        b = np.mean(y[free] - K[free] @ (alpha * y))
    return alpha, b"""
    text = edited(before_loop("state = {'b': 0}"), ("return alpha, 0.0", ending), text=IN_PLACE)
    text += "\ndef solve(*given, smo=solve):\n    alpha, b = smo(*given)\n    return alpha, b\n"
    found = [each for each in locations(text, most=20) if each and each.quantity == "b"]
    assert lines_named(found) == {line_of("if free.any()", text)}


def test_a_right_f_is_not_blamed_for_an_error_that_is_cached_in_mid_step(locations):
    text = edited(
        *BY_CACHE,
        ("= new_i\n", "= new_i\n        self.E[i] = self.f(i) - y[i]\n"),
        after_step("self.E[j] = self.f(j) - y[j]"),
        text=SIMPLIFIED,
    )
    found = locations(text, "SVM", most=1, in_b=False)
    assert lines_named(found) == {line_of("self.E[i] = ", text)}


def test_an_old_alpha_is_not_blamed_for_a_right_step_that_is_too_small_to_take(locations):
    text = edited(
        (
            "        new_j = aj +",
            "        if low < high:\n            old = aj\n        new_j = aj +",
        ),
        ("abs(new_j - aj) < 1e-9", "abs(new_j - old) < 100"),
        text=SIMPLIFIED,
    )
    assert lines_named(locations(text, "SVM", problems=slice(1))) == {line_of("if abs(", text)}


def test_two_wrong_steps_that_cancel_are_not_read_as_one(locations):
    text = edited(
        ("np.argwhere(np.subtract.outer(y, y) > 0)", "(0, 1), (1, 0)"),
        ("alpha[j] = old + y[j] * (E[i] - E[j]) / eta", "pass"),
        (CLIP, "alpha[j] = 0.25"),
        ("partner(alpha[i], y[i] * y[j], alpha[j] - old)", "alpha[i]"),
        text=IN_PLACE,
    )
    (found,) = locations(text, problems=slice(1))
    assert found.quantity == "equality"


def test_the_main_loop_is_not_blamed_for_a_violator_that_is_given_no_partner(locations):
    loop = """for j in np.flatnonzero(self.__alpha):
                if self.step(i, j):
                    return True
        return False"""
    tried = "return any([self.step(i, j) for j in range(len(self.y)) if j != i])"
    text = edited((tried, loop), text=SIMPLIFIED)
    (found,) = locations(text, "SVM", problems=slice(1))
    assert (found.line, found.quantity) == (line_of("return False", text), "partner")


def test_an_old_alpha_is_not_blamed_for_a_clip_to_0_that_moves_its_partner_as_far(locations):
    text = edited(
        (
            "        new_j = aj +",
            "        if i != j:\n            old = aj\n        new_j = aj +",
        ),
        ("min(high, max(low, new_j))", "0 if new_j < low else min(high, new_j)"),
        ("(aj - new_j)", "(old - new_j)"),
        text=SIMPLIFIED,
    )
    found = [each for each in locations(text, "SVM", 20, False) if each and each.quantity == "box"]
    assert lines_named(found) == {line_of("new_j = 0 if", text)}


def test_a_right_f_is_not_blamed_when_a_search_hands_over_its_last_rows_error(locations):
    search = """def partner_error(self, j):
        for k in range(len(self.y)):
            error = self.f(k) - self.y[k]
        return error

    def step("""
    text = edited(
        ("def step(", search),
        ("Ej = self.f(j) - y[j]", "Ej = self.partner_error(j)"),
        text=SIMPLIFIED,
    )
    found = locations(text, "SVM", most=1, in_b=False)
    assert lines_named(found) == {line_of("return error", text)}


def test_a_right_filling_of_the_cache_is_not_blamed_for_an_update_of_the_pair_alone(locations):
    fill = """def error(self, k):
        if np.isnan(self.E[k]):
            self.E[k] = self.f(k) - self.y[k]
        return self.E[k]

    def examine("""
    text = edited(
        ("def examine(", fill),
        *BY_CACHE,
        ("self.E = -y", "self.E = np.full(len(y), np.nan)"),
        ("E = self.f(i) - y\n", "E = [self.error(k) for k in range(len(self.y))][i]\n"),
        after_step("self.E[[i, j]] = self.f([i, j]) - y[[i, j]]"),
        text=SIMPLIFIED,
    )
    found = locations(text, "SVM", most=1, in_b=False)
    assert lines_named(found) == {line_of("self.E[[i, j]] = ", text)}
    assert "leaves out row" in found[-1].message


def test_a_helpers_scratch_array_is_not_taken_for_alpha_in_a_run_that_is_cut_off(locations):
    squares = """def squares(E):
    A = list(E)
    for k in range(len(A)):
        A[k] = A[k] ** 2 + 1
    return A

def solve"""
    text = edited(
        ("def solve", squares),
        ("np.argwhere(np.subtract.outer(y, y) > 0)", "[(0, 1)] * 10**6"),
        ("        old =", "        squares(E)\n        old ="),
        ("zeros(len(y))", "arange(len(y)) / 10"),
        text=IN_PLACE,
    )
    assert lines_named(locations(text, problems=slice(1))) == {line_of("K, alpha =", text)}


def test_the_start_of_b_is_not_blamed_where_no_branch_of_the_step_updates_it(locations):
    update = """if 0 < new_i < C:
            self.b = b1
        elif 0 < new_j < C:
            self.b = b2
        # """
    text = edited(("self.b = b1 if", update), text=SIMPLIFIED)
    found = [each for each in locations(text, "SVM", most=20) if each and each.quantity == "b"]
    assert lines_named(found) == {line_of("elif 0 < new_j", text)}


def test_a_wrong_b2_is_named_and_not_its_mean_when_the_last_passes_move_nothing(locations):
    text = edited(
        (MAIN_LOOP, "for _ in range(3):\n            self.step(0, 1)"),
        ("abs(new_j - aj) < 1e-9", "curvature == 0"),
        ("self.b = b1 if", "self.b = (b1 + b2) / 2  #"),
        ("b2 = self.b - Ej", "b2 = self.b + Ej"),
        text=SIMPLIFIED,
    )
    assert lines_named(locations(text, "SVM", problems=slice(1))) == {line_of("b2 = ", text)}


VECTORISED_CHOICE = """
import numpy as np

def step(K, y, C, alpha):
    E = K @ (alpha * y) - y
    up, down = np.where(y > 0, C - alpha, alpha), np.where(y > 0, alpha, C - alpha)
    i = np.where(up > 0, E, np.inf).argmin()
    eta = np.maximum(K[i, i] + K.diagonal() - 2 * K[i], 1e-12)
    moves = np.clip((E - E[i]) / eta, 0, np.minimum(up[i], down))
    if alpha.any() and moves.max() < 100:
        return
    j = moves.argmax()
    alpha[i] += y[i] * moves[j]
    alpha[j] -= y[j] * moves[j]

def solve(X, y, C, kernel):
    K, alpha = kernel(X, X), np.zeros(len(y))
    for _ in range(400):
        step(K, y, C, alpha)
    return alpha, 0.0
"""


def test_a_loop_that_runs_out_is_not_blamed_when_one_test_refuses_every_step(locations):
    found = locations(VECTORISED_CHOICE, most=1, in_b=False)
    assert lines_named(found) == {line_of("if alpha.any()", VECTORISED_CHOICE)}


def test_a_right_f_is_not_blamed_when_it_is_cached_as_the_error(locations):
    refresh = after_step("for k in range(len(y)):\n            self.E[k] = self.f(k)")
    text = edited(*BY_CACHE, refresh, ("E = self.f(i) - y\n", "E = self.E[i]\n"), text=SIMPLIFIED)
    found = locations(text, "SVM", most=1, in_b=False)
    assert lines_named(found) == {line_of("self.E[k] = ", text)}


@pytest.mark.parametrize("first", ["self.E[i]", "self.f(i) - y[i]"], ids=["wrong b", "wrong step"])
def test_a_refresh_with_minus_b_is_named_and_not_the_lines_that_read_it(first, locations):
    text = edited(
        *BY_CACHE,
        ("Ei = self.E[i]", f"Ei = {first}"),
        ("E = self.f(i) - y\n", "E = self.E[i]\n"),
        after_step("self.E = K @ (self.__alpha * y) - self.b - y"),
        text=SIMPLIFIED,
    )
    assert lines_named(locations(text, "SVM")) == {line_of("self.E = K @", text)}


@pytest.mark.parametrize("start", ["E = 0 * y", "E = []\n    for _ in y:\n        E.append(0)"])
def test_the_loop_is_not_blamed_when_a_cache_of_zeros_hides_every_violation(start, locations):
    violates = "def violates(E, k):\n    r = E[k]\n    return bool(r)\n\ndef solve"
    loop = """while True:
        rows = [k for k in range(len(y)) if violates(E, k)]
        if not rows:
            break
        i, j = rows[0], rows[-1]"""
    text = edited(
        ("def solve", violates),
        ("E = -y", start),
        ("for i, j in np.argwhere(np.subtract.outer(y, y) > 0):", loop),
        text=IN_PLACE,
    )
    found = locations(text, problems=slice(1))
    assert lines_named(found) == {line_of(start.splitlines()[-1].strip(), text)}


def test_a_right_peak_is_not_blamed_for_the_nan_that_a_diverging_b_leads_to(locations):
    text = edited(
        (MAIN_LOOP, "for _ in range(9):\n            self.step(0, 1)"),
        ("Ei = self.f(i) - y[i]", "first = self.f(i) - y[i]"),
        ("Ej = self.f(j) - y[j]", "second = self.f(j) - y[j]"),
        ("(Ei - Ej)", "(first - second)"),
        ("min(high, max(low, new_j))", "np.clip(new_j, low, high)"),
        ("abs(new_j - aj) < 1e-9", "curvature == 0"),
        ("b1 = self.b - Ei", "b1 = self.b - 1e200 * first"),
        ("b2 = self.b - Ej", "b2 = self.b - second"),
        ("self.b = b1 if", "self.b = b1 * 1e200  #"),
        text=SIMPLIFIED,
    )
    assert lines_named(locations(text, "SVM", problems=slice(1))) == {line_of("b1 = ", text)}


def test_a_right_clip_is_not_blamed_for_a_wrong_peak_that_is_stored_in_an_attribute(locations):
    text = edited(
        ("new_j = aj + y[j] *", "self.new_j = aj + y[i] *"),
        ("max(low, new_j)", "max(low, self.new_j)"),
        text=SIMPLIFIED,
    )
    found = locations(text, "SVM", problems=slice(1))
    assert lines_named(found) == {line_of("self.new_j = ", text)}


def test_the_store_is_not_blamed_for_a_partner_that_is_moved_by_the_unclipped_step(locations):
    text = edited(
        ("new_j = aj + y[j] *", "peak = aj + y[j] *"),
        ("max(low, new_j)", "max(low, peak)"),
        ("(aj - new_j)", "(aj - peak)"),
        text=SIMPLIFIED,
    )
    found = locations(text, "SVM", 20, in_b=False)
    assert lines_named(found) == {line_of("new_i = ai", text)}


def test_a_right_zero_for_the_pair_is_not_blamed_for_a_wrong_update_of_other_free_rows(locations):
    update = """for k in np.flatnonzero(was_free):
            self.E[k] += y[i] * (new_i - ai) * K[i, k] + y[j] * (new_j - aj) * K[j, k] + b - self.b
        self.E[[i, j]] = 0"""
    error = """def error(self, k):
        return self.E[k] if 0 < self.__alpha[k] < self.C else self.f(k) - self.y[k]

    def examine("""
    text = edited(
        ("def examine(", error),
        ("        while any", "        self.E = 0 * y\n        while any"),
        ("E = self.f(i) - y\n", "E = self.error(i)\n"),
        ("Ei = self.f(i) - y[i]", "Ei = self.error(i)"),
        ("Ej = self.f(j) - y[j]", "Ej = self.error(j)"),
        ("b1 = self", "b, was_free = self.b, self.__alpha % C > 0\n        b1 = self"),
        after_step(update),
        text=SIMPLIFIED,
    )
    found = locations(text, "SVM", most=4, in_b=False)
    assert lines_named(found) == {line_of("self.E[k] += ", text)}
    assert not any("order of the updates" in each.message for each in filter(None, found))


@pytest.mark.parametrize("slip", [("Ei", "i", "j"), ("Ej", "j", "i")])
def test_a_right_error_function_is_not_blamed_for_a_call_with_the_other_row(slip, locations):
    name, right, wrong = slip
    text = edited(
        (
            "def examine(",
            "def error(self, k):\n        return self.f(k) - self.y[k]\n\n    def examine(",
        ),
        ("Ei = self.f(i) - y[i]", "Ei = self.error(i)"),
        ("Ej = self.f(j) - y[j]", "Ej = self.error(j)"),
        (f"{name} = self.error({right})", f"{name} = self.error({wrong})"),
        text=SIMPLIFIED,
    )
    assert lines_named(locations(text, "SVM")) == {line_of(f"{name} = ", text)}


@pytest.mark.parametrize(
    ("halves", "piece"),
    [
        ("min(H, alpha[j])\n        alpha[j] = max(-9, alpha[j])", "max(-9"),
        ("max(L, alpha[j])\n        alpha[j] = min(99, alpha[j])", "min(99"),
    ],
    ids=["L", "H"],
)
def test_the_right_half_of_a_clip_in_place_is_not_blamed_for_the_other(halves, piece, locations):
    text = edited(("np.clip(alpha[j], L, H)", halves), text=IN_PLACE)
    found = [each for each in locations(text, most=20, in_b=False) if each]
    assert {each.line for each in found if each.quantity == "box"} == {line_of(piece, text)}


def test_the_store_is_not_blamed_for_the_nan_of_a_row_that_is_paired_with_itself(locations):
    text = edited(
        (MAIN_LOOP, "for k in range(2):\n            self.step(k, k)"),
        ("min(high, max(low, new_j))", "np.clip(new_j, low, high)"),
        text=SIMPLIFIED,
    )
    assert lines_named(locations(text, "SVM")) == {line_of("new_j = aj + ", text)}


@pytest.mark.parametrize(
    "reader", ["K[i] @", "alpha[len(y) - 1] * K[i] @"], ids=["whole", "by row"]
)
def test_the_reader_is_not_blamed_for_an_alpha_that_is_as_long_as_a_point(reader, locations):
    text = edited(("zeros(len(y))", "zeros(X.shape[1])"), ("K[i] @", reader), text=IN_PLACE)
    assert lines_named(locations(text, in_b=False)) == {line_of("K, alpha =", text)}


MOST_VIOLATING = """
import numpy as np

def choose(alpha, y, C, E):
    rise, fall = np.where(y > 0, [C - alpha, alpha], [alpha, C - alpha])
    i, j = np.where(rise > 0, E, np.inf).argmin(), np.where(fall > 0, E, -np.inf).argmax()
    room = min(rise[i], fall[j])
    return (i, j, room) if E[j] - E[i] > 1e-3 and room > 1e-9 else None

def move(alpha, y, K, E, i, j, room):
    step = min((E[j] - E[i]) / (K[i, i] + K[j, j] - 2 * K[i, j]), room)
    alpha[i] += y[i] * step
    alpha[j] = max(alpha[j] - y[j] * step, 1e-17)

def solve(X, y, C, kernel):
    K, alpha = kernel(X, X), np.zeros(len(y))
    while True:
        E = K @ (alpha * y) - y
        pair = choose(alpha, y, C, E)
        if pair is None:
            break
        move(alpha, y, K, E, *pair)
    return alpha, 0.0
"""


@pytest.mark.parametrize(
    ("edits", "piece"),
    [([], "alpha[j] = max"), ([("1e-17", "0"), ("> 1e-3", "> 0.5")], "break")],
    ids=["dust", "loose test"],
)
def test_the_break_is_not_blamed_for_dust_on_the_pair_that_violates_most(edits, piece, locations):
    text = edited(*edits, text=MOST_VIOLATING)
    assert lines_named(locations(text, most=2, in_b=False)) == {line_of(piece, text)}


def test_the_sizes_of_the_violations_are_not_taken_for_a_cache(locations):
    text = """
import numpy as np

def worst(margins, alpha, C):
    error = np.zeros(len(alpha))
    for k, margin in enumerate(margins):
        error[k] = max((1 - margin) * (alpha[k] < C), (margin - 1) * (alpha[k] > 0), 0)
    return error.argmax()

def solve(X, y, C, kernel):
    K, alpha, b = kernel(X, X), np.zeros(len(y)), 0.0
    for _ in range(30):
        E = K @ (alpha * y) + b - y
        i = worst(y * E + 1, alpha, C)
        j = E.argmin() if E[i] > 0 else E.argmax()
        Ei, Ej = E[i], E[j]
        eta = K[i, i] + K[j, j] - 2 * K[i, j]
        if eta <= 0:
            continue
        rest, s = alpha[i] + y[i] * y[j] * alpha[j], y[i] * y[j]
        u, v = sorted([s * rest, s * (rest - C)])
        alpha[j] = np.clip(alpha[j] + y[j] * (Ei - Ej) / eta, max(u, 0), min(v, C))
        alpha[i] = rest - s * alpha[j]
        b = (y - K @ (alpha * y))[[i, j]].mean()
    return alpha, b
"""
    found = lines_named(locations(text, most=20, in_b=False))
    assert found and min(found) >= line_of("for _ in", text)


def test_an_f_that_is_left_at_its_start_is_named_and_not_the_error_made_of_it(locations):
    f = "return self.K[k] @ (self.__alpha * self.y) + self.b"
    skipped = f"total = 0\n        if isinstance(k, str):\n            {f}\n        return total"
    text = edited((f, skipped), text=SIMPLIFIED)
    assert lines_named(locations(text, "SVM", in_b=False)) == {line_of("total = 0", text)}


BY_PARTS = """
import numpy as np

def put(values, k, value):
    values[k] = value

def solve(X, y, C, kernel):
    K, alpha = kernel(X, X), np.zeros(len(y))
    for i, j in np.argwhere(np.subtract.outer(y, y) > 0):
        E = K @ (alpha * y) - y
        ai, aj = alpha[i], alpha[j]
        s = y[i] * y[j]
        total = ai + s * aj
        eta = K[i, i] + K[j, j] - 2 * K[i, j]
        U, V = max(0, aj - ai), min(C, C + aj - ai)
        step = y[j] * (E[i] - E[j]) / eta
        target = aj + step
        new_j = min(V, max(U, target))
        shift = s * (aj - new_j)
        new_i = total - s * new_j
        alpha[j] = new_j
        alpha[i] = new_i
    return alpha, 0.0
"""
PARTNER = "new_i = total - s * new_j"
BOX_LAST = "alpha[i] = new_i", "lo, hi = 0.0, C / 2\n        alpha[i] = min(2 * hi, max(lo, new_i))"
IN_TUPLE = "aj = alpha[i], alpha[j]\n        s =", "aj, s = alpha[i], alpha[j],"
UNCLIPPED = "min(V, max(U, target))", "min(9 * C, step)"


@pytest.mark.parametrize(
    ("edits", "piece"),
    [
        pytest.param([("[i] = new_i", "[i] = total")], "[i] = total", id="stores the pair's sum"),
        pytest.param([("[j] = new_j", "[j] = target")], "[j] = target", id="stores the peak"),
        pytest.param(
            [START, (PARTNER, "pass"), ("[i] = new_i", "[i] = shift")],
            "[i] = shift",
            id="stores the step",
        ),
        pytest.param([("max(U, target)", "max(U, aj - step)")], "new_j =", id="clipped to no step"),
        pytest.param([("[i] = new_i", "[j] = new_i")], "[j] = new_i", id="stores one row twice"),
        pytest.param([BOX_LAST, (PARTNER, "new_i = ai + 3 * shift")], "new_i =", id="box last"),
        pytest.param([IN_TUPLE, (PARTNER, "new_i = ai - shift")], "new_i =", id="old in a tuple"),
        pytest.param(
            [("(E[i] - E[j]) / eta", "E[i] / eta - y[j] * E[j] / eta"), START, UNCLIPPED],
            "new_j =",
            id="step in two terms",
        ),
        pytest.param(
            [(") / eta", ") / eta if eta else V - aj"), START, UNCLIPPED],
            "new_j =",
            id="step in two arms",
        ),
    ],
)
def test_a_right_part_of_a_step_is_not_blamed_for_its_misuse(edits, piece, locations):
    text = edited(*edits, text=BY_PARTS)
    assert lines_named(locations(text, in_b=False)) == {line_of(piece, text)}


@pytest.mark.parametrize("store", ["put(alpha, i, ai)", "np.put(alpha, i, ai)"])
def test_a_partner_that_a_call_stores_is_not_said_to_be_missing(store, locations):
    text = edited(("alpha[i] = new_i", store), text=BY_PARTS)
    found = locations(text, in_b=False)
    assert found and lines_named(found) <= {line_of(store, text)}


@pytest.mark.parametrize(
    "update", ["g = np.maximum(0, g - fall)", "g = abs(g - fall)", "g[[i, j]] -= fall[[i, j]]"]
)
def test_a_spoilt_gradient_is_named_and_not_the_array_made_of_it(update, locations):
    text = f"""
import numpy as np

def solve(X, y, C, kernel):
    Q, alpha, g = np.outer(y, y) * kernel(X, X), np.zeros(len(y)), np.ones(len(y))
    for _ in range(50):
        up, down = np.where(y > 0, C - alpha, alpha), np.where(y > 0, alpha, C - alpha)
        yg = y * g
        i, j = np.where(up > 0, yg, -np.inf).argmax(), np.where(down > 0, yg, np.inf).argmin()
        if yg[i] - yg[j] <= 1e-3:
            break
        eta = Q[i, i] + Q[j, j] - 2 * y[i] * y[j] * Q[i, j]
        step = min((yg[i] - yg[j]) / eta, up[i], down[j])
        alpha[i] += y[i] * step
        alpha[j] -= y[j] * step
        fall = step * (y[i] * Q[i] - y[j] * Q[j])
        {update}
    return alpha, (yg[i] + yg[j]) / 2
"""
    assert lines_named(locations(text, in_b=False)) == {line_of(update, text)}


BY_HELPER = """
import numpy as np

def move(alpha, k, amount):
    alpha[k] += amount

def solve(X, y, C, kernel):
    K, alpha, f = kernel(X, X), np.zeros(len(y)), np.zeros(len(y))
    for _ in range(50):
        E = f - y
        up, down = np.where(y > 0, C - alpha, alpha), np.where(y > 0, alpha, C - alpha)
        i, j = np.where(up > 0, E, np.inf).argmin(), np.where(down > 0, E, -np.inf).argmax()
        if E[j] - E[i] <= 1e-3:
            break
        a = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        t = (E[j] - E[i]) / a
        t = min(t, up[i], down[j])
        move(alpha, i, y[i] * t)
        move(alpha, j, -y[j] * t)
        f += t * (K[i] - K[j])
    return alpha, -(E[i] + E[j]) / 2
"""
BY_LOOP = (
    "move(alpha, i, y[i] * t)\n        move(alpha, j, -y[j] * t)",
    "for k, amount in (i, y[i] * t), (j, -y[j] * t):\n            alpha[k] = alpha[k] + amount",
)


@pytest.mark.parametrize(
    ("edits", "piece"),
    [
        pytest.param([ETA], "a = max", id="eta with a floor"),
        pytest.param([ETA, BY_LOOP], "a = max", id="loop over the pair"),
        pytest.param([("+= amount", "-= amount")], "-= amount", id="right step, wrong way"),
        pytest.param([("(K[i] - K[j])", "K[i]")], "f += ", id="f behind E"),
    ],
)
def test_a_step_that_is_stored_a_row_at_a_time_is_read_from_its_start(edits, piece, locations):
    text = edited(*edits, text=BY_HELPER)
    assert lines_named(locations(text, in_b=False)) == {line_of(piece, text)}
