"""The faulty line for the hard margin and for ν, and in solvers that keep LIBSVM's Q and G."""

import pytest

import svm_qp as sq
from tests.verify.grader.faulty import edited, line_of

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
