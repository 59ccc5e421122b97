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
        edited(("while True:", "for _ in range(50):")), "stopped_early", points=4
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
