"""Faulty solvers: each is the right one with a line or two changed."""

from dataclasses import dataclass
from pathlib import Path

SOLVERS = Path(__file__).parent / "solvers"
RIGHT = (SOLVERS / "plain.py").read_text()


def edited(*edits, text=RIGHT):
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def starting_with(code):
    """The right solver, which first runs this line."""
    imports = "import ctypes, os, subprocess, sys, time\nimport numpy"
    return edited(("import numpy", imports), ("    K = ", f"    {code}\n    K = "))


def loaded(text, folder):
    """What the text defines, run from a file so that the tracer can read its source."""
    (file := folder / "smo.py").write_text(text)
    exec(compile(text, str(file), "exec"), names := {})
    return names


def line_of(piece, text):
    return text[: text.index(piece)].count("\n") + 1


def function(text):
    """The solver in a text, as a function that belongs to no file."""
    names = {"__name__": "__main__"}
    exec(text, names)
    return names["solve"]


@dataclass(frozen=True)
class Faulty:
    """A solver's text, the diagnosis it must get, and the most points its example may have."""

    text: str
    fault: str
    only: tuple[str, ...] = ()
    points: int = 2


STEP = "step = min(peak, room_i, room_j)"
UPDATE = "E += step * (K[i] - K[j])"
PEAK = "peak = (E[j] - E[i]) / eta if eta > 0 else np.inf"
B = "b = -E[free].mean() if free.any() else -(E[i] + E[j]) / 2"
RETURN = "return alpha, b"
CAPPED = "while True:", "for _ in range(500):"
START = "alpha = np.zeros(len(y))"

FAULTY = {
    "one end not clipped": Faulty(
        edited((STEP, "step = min(peak, room_i)"), CAPPED), "box", points=3
    ),
    "C ignored": Faulty(edited((START, f"{START}; C = 1000 * C"), CAPPED), "box"),
    "infeasible start": Faulty(
        edited(
            (START, "alpha = np.full(len(y), C / 2)"), ("-y.astype(float)", "K @ (alpha * y) - y")
        ),
        "equality",
        points=3,
    ),
    "step on one alpha only": Faulty(
        edited(("alpha[j] -= y[j] * step", "pass"), CAPPED), "equality"
    ),
    "stops on a small step": Faulty(
        edited((UPDATE, f"{UPDATE}\n        if step < C / 100: break")), "stopped_early", points=4
    ),
    "stops after 50 steps": Faulty(
        edited(("while True:", "for _ in range(50):")), "stopped_early", points=5
    ),
    "stops after idle random passes": Faulty(
        edited(
            (START, f"{START}; idle = 0"),
            ("while True:", "while idle < 5:"),
            ("        room_i = ", "        j = np.random.randint(len(y))\n        room_i = "),
            (STEP, f"{STEP} * (E[j] > E[i]); idle = 0 if step > 0 else idle + 1"),
        ),
        "stopped_early",
        points=4,
    ),
    "looser than it claims": Faulty(edited(("tol=1e-3", "tol=1e-2")), "stopped_early", points=4),
    "stale cache": Faulty(
        edited(
            (UPDATE, "live = alpha < C; live[[i, j]] = True; E += live * step * (K[i] - K[j])"),
            CAPPED,
        ),
        "stopped_early",
        points=4,
    ),
    "cache kept for the pair only": Faulty(
        edited((UPDATE, "E[[i, j]] += step * (K[i] - K[j])[[i, j]]"), CAPPED),
        "stopped_early",
        points=3,
    ),
    "alpha left off its bound": Faulty(
        edited(
            ("room_j = alpha[j] if", "room_j = (alpha[j] + C) - C if"),
            (UPDATE, f"{UPDATE}\n        if step == 0: break"),
            CAPPED,
        ),
        "stopped_early",
        points=6,
    ),
    "sign of f in the error": Faulty(
        edited(
            (UPDATE, "E = np.sign(K @ (alpha * y) - (K[i] + K[j]) @ (alpha * y) / 2) - y"), CAPPED
        ),
        "stopped_early",
        points=3,
    ),
    "b from all support vectors": Faulty(
        edited((B, "b = -E[alpha > 0].mean()")), "b_outside", points=4
    ),
    "b from the first support vector": Faulty(
        edited((B, "b = -E[alpha > 0][0]")), "b_outside", points=4
    ),
    "b left at 0": Faulty(edited((B, "b = 0")), "b_outside"),
    "threshold for b": Faulty(edited((RETURN, "return alpha, -b")), "b_sign"),
    "signed alphas": Faulty(edited((RETURN, "return alpha * y, b")), "signed_alpha"),
    "absolute threshold on the step": Faulty(
        edited((STEP, f"{STEP}\n        if peak < 1e-7: break")), "stopped_early", ("rescaled",), 3
    ),
    "absolute threshold on alpha": Faulty(
        edited((RETURN, "return alpha * (alpha.max() > 1e-5), b")), "stopped_early", ("rescaled",)
    ),
    "zero curvature skipped": Faulty(
        edited((PEAK, f"if eta <= 0: break\n        {PEAK}")), "stopped_early", ("duplicates",)
    ),
    "zero curvature divided by": Faulty(
        edited((PEAK, "peak = float(E[j] - E[i]) / float(eta)")), "crash", ("duplicates",)
    ),
    "zero curvature retried": Faulty(edited(("else np.inf", "else 0")), "hang", ("duplicates",)),
    "kernel ignored": Faulty(edited(("kernel(X, X)", "X @ X.T")), "stopped_early", ("kernel",)),
    "kernel ignored in the errors": Faulty(
        edited((UPDATE, "E = X @ (X.T @ (alpha * y)) - y"), CAPPED), "stopped_early", ("kernel",)
    ),
    "kernel ignored in b": Faulty(
        edited((B, f"E = X @ (X.T @ (alpha * y)) - y; {B}")), "b_outside", ("kernel",)
    ),
    "mean of no free rows": Faulty(edited((B, "b = -E[free].mean()")), "nan"),
    "support vectors only": Faulty(
        edited((RETURN, "return alpha[alpha > 0], b")), "shape", points=3
    ),
    "b forgotten": Faulty(edited((RETURN, "return alpha")), "shape"),
    "no violator left": Faulty(
        edited(
            (
                "np.where(fall, E, -np.inf).argmax()",
                "max(np.flatnonzero(fall & (E > E[i] + tol)), key=E.item)",
            )
        ),
        "crash",
    ),
    "two shortcuts": Faulty(
        edited((PEAK, f"if not 0 < eta < 1e5: break\n        {PEAK}")),
        "stopped_early",
        ("duplicates", "rescaled"),
    ),
    "no test for the end": Faulty(edited(("            break", "            continue")), "hang"),
}


PLATT = (SOLVERS / "platt.py").read_text()

PLANTED = {
    "start": ("self.alpha = np.zeros(n)", "self.alpha = np.full(n, 2 * self.C)"),
    "gram": ("self.K = self.kernel(X, X)", "self.K = self.kernel(X, X) + np.eye(n)"),
    "C": ("self.C, self.kernel, self.tol = C,", "self.C, self.kernel, self.tol = 1.0,"),
    "L same": ("L = max(0, a1 + a2 - self.C)", "L = max(0, a1 - a2 - self.C)"),
    "H same": ("H = min(self.C, a1 + a2)", "H = self.C"),
    "L other": ("L = max(0, a2 - a1)", "L = max(0, a1 - a2)"),
    "H other": ("H = min(self.C, self.C + a2 - a1)", "H = min(self.C, self.C + a1 - a2)"),
    "clip": ("return high", "return low"),
    "no clip below": ("a2 = self.clip(a2, L, H)", "a2 = min(a2, H)"),
    "eta": ("eta = K[i, i] + K[j, j] - 2 * K[i, j]", "eta = (K[i, i] + K[j, j]) / 9"),
    "peak sign": ("a2 = old2 + y[j] * (E1 - E2) / eta", "a2 = old2 + y[j] * (E2 - E1) / eta"),
    "peak label": ("a2 = old2 + y[j] * (E1 - E2) / eta", "a2 = old2 + y[i] * (E1 - E2) / eta"),
    "peak twice": ("a2 = old2 + y[j] * (E1 - E2) / eta", "a2 = old2 + 2 * y[j] * (E1 - E2) / eta"),
    "partner sign": ("a1 = old1 + y[i] * y[j] * (old2 - a2)", "a1 = old1 + y[i] * (old2 - a2)"),
    "partner still": ("a1 = old1 + y[i] * y[j] * (old2 - a2)", "a1 = old1 + y[i] * (a2 - a2)"),
    "stores swapped": ("self.alpha[i] = a1", "self.alpha[i] = a2"),
    "store rounded": ("self.alpha[j] = a2", "self.alpha[j] = round(a2, 2)"),
    "errors start": ("self.errors = -y", "self.errors = -2 * y"),
    "errors first": ("self.errors + d1 * self.K[i]", "self.errors + d1 * self.K[j]"),
    "errors second": ("self.errors += d2 * self.K[j]", "self.errors -= d2 * self.K[j]"),
    "errors shift": ("self.errors -= shift", "self.errors[[i, j]] -= shift"),
    "b sign": ("self.b -= shift", "self.b += shift"),
    "b at the end": ("self.errors[~rises].max()) / 2", "self.errors[~rises].max()) * 9"),
    "small step": (
        "if abs(a2 - old2) <= 1e-14 * self.C:\n           ",
        "if abs(a2 - old2) < 0.01:",
    ),
    "one pass": ("while changed or everything:", "for _ in range(2):"),
}
"""One edit each of the class in platt.py. The tracer must name the line that was edited."""


def lines_named(found):
    return {location.line for location in found if location}


SIMPLIFIED = """
import numpy as np

class SVM:
    def __init__(self, C, kernel):
        self.C, self.kernel = C, kernel

    def f(self, k):
        return self.K[k] @ (self.__alpha * self.y) + self.b

    def fit(self, X, y):
        self.K, self.y, self.__alpha, self.b = self.kernel(X, X), y, np.zeros(len(y)), 0.0
        while any([self.examine(i) for i in range(len(y))]):
            pass
        self.alpha = self.__alpha

    def examine(self, i):
        y, a = self.y[i], self.__alpha[i]
        E = self.f(i) - y
        if (y * E < -1e-4 and a < self.C) or (y * E > 1e-4 and a > 0):
            return any([self.step(i, j) for j in range(len(self.y)) if j != i])

    def step(self, i, j):
        K, y, C, ai, aj = self.K, self.y, self.C, self.__alpha[i], self.__alpha[j]
        Ei = self.f(i) - y[i]
        Ej = self.f(j) - y[j]
        low = max(0, aj - ai) if y[i] != y[j] else max(0, ai + aj - C)
        high = min(C, C + aj - ai) if y[i] != y[j] else min(C, ai + aj)
        curvature = K[i, i] + K[j, j] - 2 * K[i, j]
        new_j = aj + y[j] * (Ei - Ej) / curvature
        new_j = min(high, max(low, new_j))
        if abs(new_j - aj) < 1e-9:
            return False
        new_i = ai + y[i] * y[j] * (aj - new_j)
        b1 = self.b - Ei - y[i] * (new_i - ai) * K[i, i] - y[j] * (new_j - aj) * K[i, j]
        b2 = self.b - Ej - y[i] * (new_i - ai) * K[i, j] - y[j] * (new_j - aj) * K[j, j]
        self.b = b1 if 1e-9 < new_i < C - 1e-9 else b2 if 1e-9 < new_j < C - 1e-9 else (b1 + b2) / 2
        self.__alpha[i] = new_i
        self.__alpha[j] = new_j
        return True
"""
FITTING = "while any("
MAIN_LOOP = "while any([self.examine(i) for i in range(len(y))]):\n            pass"
BY_CACHE = [
    (FITTING, f"self.E = -y\n        {FITTING}"),
    ("Ei = self.f(i) - y[i]", "Ei = self.E[i]"),
    ("Ej = self.f(j) - y[j]", "Ej = self.E[j]"),
]
