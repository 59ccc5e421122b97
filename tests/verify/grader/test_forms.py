"""The line and the advice beyond plain problems: other forms, kernels, and LIBSVM's Q and G."""

import ast
import json
from pathlib import Path

import pytest

import svm_qp as sq
from tests.verify.grader.faulty import CAPPED, RETURN, STEP, UPDATE, edited, line_of

NU = """import numpy as np

def solve(X, y, nu, kernel):
    n, Q = len(y), np.outer(y, y) * kernel(X, X)
    alpha = np.zeros(n)
    left = {1: nu / 2, -1: nu / 2}
    for t in range(n):
        alpha[t] = min(1 / n, left[y[t]])
        left[y[t]] -= alpha[t]
    G = Q @ alpha
    for _ in range(200):
        gaps = np.subtract.outer(G, G) * np.equal.outer(y, y) * np.outer(alpha > 0, alpha < 1 / n)
        j, i = map(int, np.unravel_index(gaps.argmax(), gaps.shape))
        gap = G[j] - G[i]
        if gap < 1e-9:
            break
        old_i, old_j = alpha[i], alpha[j]
        eta = Q[i, i] + Q[j, j] - 2 * Q[i, j]
        L = max(0, old_i + old_j - 1 / n)
        H = min(1 / n, old_i + old_j)
        alpha[j] = min(H, max(L, old_j - gap / eta))
        alpha[i] = old_i + old_j - alpha[j]
        G += Q[i] * (alpha[i] - old_i) + Q[j] * (alpha[j] - old_j)
    r1 = G[(alpha > 0) & (y > 0)].max()
    r2 = G[(alpha > 0) & (y < 0)].max()
    b = (r2 - r1) / 2
    return alpha, b
"""
HARD = """import numpy as np

def take_step(i, j, alpha, y, Q, E):
    ai, aj = alpha[i], alpha[j]
    if y[i] != y[j]:
        L = max(0, aj - ai)
        H = 1e12
        eta = Q[i, i] + Q[j, j] + 2 * Q[i, j]
    else:
        L, H = 0, ai + aj
        eta = Q[i, i] + Q[j, j] - 2 * Q[i, j]
    new_j = min(H, max(L, aj + y[j] * (E[i] - E[j]) / eta))
    new_i = ai + y[i] * y[j] * (aj - new_j)
    E += y * (Q[i] * (new_i - ai) + Q[j] * (new_j - aj))
    alpha[i], alpha[j] = new_i, new_j

def solve(X, y, kernel):
    Q = np.outer(y, y) * kernel(X, X)
    alpha, E = np.zeros(len(y)), -y
    for _ in range(200):
        i = np.where((y > 0) | (alpha > 1e-12), E, np.inf).argmin()
        j = np.where((y < 0) | (alpha > 1e-12), E, -np.inf).argmax()
        if E[j] - E[i] < 1e-3:
            break
        take_step(i, j, alpha, y, Q, E)
    return alpha, -(E[i] + E[j]) / 2
"""


def graded(folder, text, form, problem):
    (file := folder / "smo.py").write_text(text)
    return sq.grade(f"{file}:solve", form=form, problem=problem, edit_time=0, shrink_time=0)


@pytest.mark.parametrize(
    ("form", "problem", "old", "new", "quantity", "advice"),
    [
        ("nu", "five-points", "old_i) + Q[j]", "old_i) - Q[j]", "E", "one class"),
        ("nu", "five-points", "G = Q @ alpha", "G = np.zeros(n)", "E", "one class"),
        ("nu", "five-points", "H = min(1 / n, old_i + old_j)", "H = old_j / 3", "H", "- 1/n)"),
        ("nu", "none-free", "old_j - alpha[j]", "old_j - old_j", "equality", "one class"),
        ("nu", "two-points", "(r2 - r1)", "(r2 + r1)", "b", "y f = rho"),
        ("hard", "five-points", "H = 1e12", "H = 0.1 + aj - ai", "H", "H is infinite"),
        ("hard", "five-points", "L = max(0, aj - ai)", "L = max(5, aj - ai)", "L", "is infinite"),
        ("hard", "two-points", "(aj - new_j)", "(new_j - aj) * 2", "box", "has no C"),
        ("hard", "two-points", "Q = np.outer(y, y) * k", "Q = k", "Q", "np.outer"),
    ],
)
def test_a_slip_is_located_and_advised_on(tmp_path, form, problem, old, new, quantity, advice):
    right = {"nu": NU, "hard": HARD}[form]
    assert graded(tmp_path, right, form, problem).passed
    grade = graded(tmp_path, edited((old, new), text=right), form, problem)
    assert (grade.location.line, grade.location.quantity) == (line_of(old, right), quantity)
    assert advice in grade.advice and "starts from" not in grade.diagnosis


HELPERS = "def dot(u, v):\n    return u @ v\n"
WRAPPER = "    def k(u, v):\n        return kernel(u, v)\n    K = "
ETA = "K[i, i] + K[j, j] - 2 * K[i, j]"


@pytest.mark.parametrize(
    "slip", ["K[i, i] + K[j, j] - 2 * k12", "k(X[i] - X[j], X[i] - X[j])"], ids=["dot", "kernel"]
)
def test_a_right_helper_is_not_blamed_for_a_wrong_call(tmp_path, slip):
    call = "k12 = dot(X[i], X[j])\n        " * ("k12" in slip)
    text = HELPERS + edited((f"eta = {ETA}", f"{call}eta = {slip}"), ("    K = ", WRAPPER), CAPPED)
    grade = graded(tmp_path, text, "soft", "gaussian-random-2")
    assert grade.location.line == line_of(call or slip, text)
    assert grade.advice.count("--linear-only") == 1


def test_w_is_not_taken_for_an_alpha_that_ends_at_zero(tmp_path):
    moves = "        for t in (0, 1):\n            w[t] += 1\n            w[t] -= 1\n"
    text = edited(
        ("    K = ", "    w = np.zeros(2)\n    K = "),
        (f"        {UPDATE}", f"{moves}        {UPDATE}"),
        (RETURN, "return 0 * alpha, b"),
    )
    assert graded(tmp_path, text, "soft", "two-points").steps is None


def test_a_wrong_old_alpha_is_blamed_and_not_the_end_that_is_made_of_it(tmp_path):
    slip = "alpha_j = abs(E[i] - E[j])"
    text = HARD.replace("aj", "alpha_j").replace("H = 1e12", "H = 10 + min(0, alpha_j - ai)")
    text = edited(
        ("    if y[i]", f"    {slip}\n    if y[i]"), ("y, kernel", "y, C, kernel"), text=text
    )
    assert graded(tmp_path, text, "soft", "two-points").location.line == line_of(slip, text)


def test_the_advice_is_for_the_group_of_the_counterexample(tmp_path):
    text = edited((STEP, f"{STEP}\n        if eta <= 0 or eta > 1e5: break"))
    grade = graded(tmp_path, text, "soft", None)
    assert set(grade.only) == {"duplicates", "rescaled"}
    is_rescaled = "1000" in grade.counterexample.name
    assert ("Two copies" in grade.advice.split("\n")[0]) != is_rescaled


@pytest.mark.parametrize(
    "start",
    [
        "for c in (1, -1):\n        alpha[y == c] = nu / 2 / (y == c).sum()",
        "for p, q in (0, 2), (1, 3):\n        alpha[p] = nu / 4\n        alpha[q] = alpha[p]",
    ],
)
def test_any_loop_may_make_the_start_for_nu(tmp_path, start):
    text = NU[: NU.index("left =")] + start + NU[NU.index("\n    G = Q") :]
    text = edited(("L = max(0, old_i + old_j - 1 / n)", "L = 0"), text=text)
    assert graded(tmp_path, text, "nu", "none-free").location.line == line_of("L = 0", text)


@pytest.mark.parametrize(("slip", "problem"), [("0", "random-10"), ("aj - ai", "random-6")])
def test_a_wrong_L_is_found_where_H_is_only_large(tmp_path, slip, problem):
    grade = graded(tmp_path, edited(("max(0, aj - ai)", slip), text=HARD), "hard", problem)
    assert (grade.location.line, grade.location.quantity) == (line_of("L = max", HARD), "L")
    assert grade.steps.values[0][1] != grade.steps.values[0][2]


def test_a_new_alpha_of_any_name_is_not_taken_for_a_step_from_zero(tmp_path):
    clip = "min(H, max(L, aj + y[j] * (E[i] - E[j]) / eta))"
    target = "target = aj + (E[i] - E[j]) / eta\n    new_j ="
    text = edited(("new_j =", target), (clip, "min(H, max(L, target))"), text=HARD)
    assert graded(tmp_path, text, "hard", "two-points").location.line == line_of("target =", text)


def test_a_formula_of_any_name_is_named_and_not_the_store_that_copies_it(tmp_path):
    text = edited(("(aj - new_j)", "(aj - aj)"), text=HARD).replace("new_i", "rest")
    assert graded(tmp_path, text, "hard", "two-points").location.line == line_of("rest =", text)


def test_a_reversed_step_from_equal_alphas_is_not_put_down_to_the_clip(tmp_path):
    start = "alpha = nu / 2 / np.where(y > 0, sum(y > 0), sum(y < 0))"
    text = NU[: NU.index("alpha = np.zeros")] + start + NU[NU.index("\n    G = Q") :]
    in_place = "alpha[j] += gap / eta\n        alpha[j] = min(H, max(L, alpha[j]))"
    text = edited(("alpha[j] = min(H, max(L, old_j - gap / eta))", in_place), text=text)
    assert graded(tmp_path, text, "nu", "none-free").location.line == line_of("+= gap", text)


def exercise():
    """The solver of notebook 8, whose two parts a student writes."""
    file = Path(__file__).parents[3] / "notebooks/08-write-your-own-smo.ipynb"
    cells = ("".join(cell["source"]) for cell in json.loads(file.read_bytes())["cells"])
    parts = (node for cell in cells if "\ndef " in f"\n{cell}" for node in ast.parse(cell).body)
    names = "movable", "smo", "pair_step", "threshold"
    functions = (ast.unparse(node) for node in parts if getattr(node, "name", "") in names)
    return "\n".join(["import numpy as np", *functions, "solve = smo(pair_step, threshold)"])


@pytest.mark.parametrize(
    ("old", "new", "faulty", "problem"),
    [
        ("(free := (rise & fall)).any()", "(free := (rise & fall)).size", "E[free]", "two-points"),
        ("C + alpha2 - alpha1", "C + alpha1 - alpha2", "C + alpha1", "random-2"),
        ("y1 * y2 * (alpha2", "(alpha2", "new1 =", "two-points"),
    ],
)
def test_a_students_slip_in_the_exercise_is_named(tmp_path, old, new, faulty, problem):
    text = edited((old, new), text=exercise())
    assert graded(tmp_path, text, "soft", problem).location.line == line_of(faulty, text)


def test_a_spoiled_cache_that_only_chooses_the_pair_is_not_taken_for_a_missing_fallback(tmp_path):
    right = """import numpy as np

def choose(E, alpha, y, C):
    up, down = np.where(y > 0, C - alpha, alpha), np.where(y > 0, alpha, C - alpha)
    i, j = np.where(up > 0, E, np.inf).argmin(), np.where(down > 0, E, -np.inf).argmax()
    return int(i), int(j)

def solve(X, y, C, kernel):
    K, alpha, E = kernel(X, X), np.zeros(len(y)), -y
    for _ in range(100):
        i, j = choose(E, alpha, y, C)
        true = K @ (alpha * y) - y
        room = C - alpha[i] if y[i] > 0 else alpha[i], alpha[j] if y[j] > 0 else C - alpha[j]
        step = min((true[j] - true[i]) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12), *room)
        alpha[i] += y[i] * step
        alpha[j] -= y[j] * step
        E += step * (K[i] - K[j])
    return alpha, -(true[i] + true[j]) / 2
"""
    assert graded(tmp_path, right, "soft", "five-points").passed
    text = edited(("(K[i] - K[j])", "(K[i] - K[i])"), text=right)
    location = graded(tmp_path, text, "soft", "five-points").location
    assert (location.line, location.quantity) == (line_of("E += ", text), "E")


def test_a_nu_pair_of_two_classes_is_named_as_that(tmp_path):
    grade = graded(tmp_path, edited((" * np.equal.outer(y, y)", ""), text=NU), "nu", "five-points")
    assert "are of different classes" in grade.steps.message
