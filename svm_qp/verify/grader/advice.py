"""The words for each fault, and where to look for it."""

from .faults import Fault
from .suite import Group

HEADLINES = {
    Fault.BOX: "the box 0 ≤ alpha ≤ C is broken",
    Fault.EQUALITY: "the equality Σ alpha y = 0 is broken",
    Fault.STOPPED_EARLY: "it stopped early",
    Fault.B_OUTSIDE: "the alphas are right, but b is outside its interval",
    Fault.B_SIGN: "the alphas are right, but b has the wrong sign",
    Fault.SIGNED_ALPHA: "it returned signed alphas",
    Fault.SCALE: "the alphas are right, but in another scale",
    Fault.PREDICTION: "the answer is right, but its predictions do not follow from it",
    Fault.NAN: "it returned NaN or infinity",
    Fault.SHAPE: "its answer has the wrong shape",
    Fault.CRASH: "it crashed",
    Fault.HANG: "it hangs, or is too slow",
}

HEADLINES_BY_FORM = {
    ("hard", Fault.BOX): "an alpha is negative",
    ("nu", Fault.BOX): "the box 0 ≤ alpha ≤ 1/n is broken",
    ("nu", Fault.EQUALITY): "the equalities Σ alpha y = 0 and Σ alpha = nu are not both kept",
}

INFEASIBLE_START = "it starts from an infeasible alpha"

CIRCUMSTANCES = {
    Group.DUPLICATES: "on duplicates",
    Group.RESCALED: "when rescaled",
    Group.KERNEL: "with a kernel",
}

_START = (
    "Start from a feasible alpha: all zeros, or for nu a total of nu/2 in each class. A pair step "
    "keeps Σ alpha y as it is, so it cannot mend an infeasible start."
)
_BOTH_MOVE = (
    "Move both alphas in every step: the first by y1 y2 times the clipped change in the second, in "
    "the opposite direction. A step that is given up as too small must change neither."
)
_CLIP = (
    "Clip the new alpha to [L, H] before you move its partner. L and H depend on whether the two "
    "labels are equal."
)
_STEP = "The new alpha2 is alpha2 + y2 (E1 - E2) / eta, clipped to [L, H]."
_STOP = (
    "Stop only when no pair violates the KKT conditions, not after a small step, an idle pass or a "
    "fixed count."
)
_FALLBACK = (
    "When the first choice of partner cannot move, fall back on the free rows and then on all the "
    "rows before you give a violating row up."
)
_ERRORS = (
    "E = f(x) - y uses f and not its sign, with the kernel. A step changes every row's E, by "
    "y1 d1 K(x1, x) + y2 d2 K(x2, x) for changes d in alpha, and by the change in b if E includes "
    "it. Set an E to 0 only for the row that b was taken from."
)
_FLAT = (
    "Two copies of a point have eta = K11 + K22 - 2 K12 = 0. Neither skip such a pair nor divide "
    "by 0: the dual is linear along it, so move to the better of L and H."
)
_REPEAT = "Look for a loop that picks the same pair again after a step that moved nothing."

BY_FAULT = {
    Fault.BOX: f"{_CLIP} The start must be inside the box too.",
    Fault.EQUALITY: f"{_START} {_BOTH_MOVE}",
    Fault.STOPPED_EARLY: (
        f"{_STOP} {_FALLBACK} If you do both, check that E = f(x) - y uses f and not its sign, "
        "that every cached E is up to date, and that a clipped alpha lands exactly on its bound."
    ),
    Fault.B_OUTSIDE: (
        "Compute b at the end, from the rows with 0 < alpha < C alone. If there are none, take the "
        "middle of the interval that the other rows allow."
    ),
    Fault.B_SIGN: (
        "The model here is f(x) = Σ alpha y K + b. Platt's threshold and LIBSVM's rho are -b."
    ),
    Fault.SIGNED_ALPHA: "Return alpha itself, which is never negative, not alpha times y.",
    Fault.SCALE: (
        "Here alpha is at most 1/n and sums to nu. LIBSVM divides its answer by rho. Multiply "
        "alpha and b by nu / Σ alpha."
    ),
    Fault.PREDICTION: (
        "Predict by f(x) = Σ alpha y K(x_i, x) + b, with the kernel, the labels and the b of the "
        "fit, and with every support vector."
    ),
    Fault.NAN: (
        "Look for a division by eta = 0, a mean over no free support vectors, or alphas that "
        "escape the clip and grow until they overflow."
    ),
    Fault.SHAPE: (
        "Give (alpha, b), with an alpha for every row, support vector or not, and a b even where "
        "no support vector is free."
    ),
    Fault.HANG: f"{_REPEAT} If the solver is only slow, raise the time limit.",
}

_NO_BOUND = "The hard margin has no C: nothing bounds alpha above, and H may be infinite."
_ONE_CLASS = "For nu, both rows of a pair are of one class, and 1/n takes C's place."

BY_FORM = {
    ("hard", Fault.BOX): _NO_BOUND,
    ("hard", Fault.STOPPED_EARLY): _NO_BOUND,
    ("hard", Fault.B_OUTSIDE): _NO_BOUND,
    ("nu", Fault.BOX): _ONE_CLASS,
    ("nu", Fault.EQUALITY): _ONE_CLASS,
    ("nu", Fault.STOPPED_EARLY): (
        f"{_ONE_CLASS} The tolerance is in units of rho, which can be far below 1, so stop at tol "
        "times rho."
    ),
    ("nu", Fault.B_OUTSIDE): (
        "For nu, 1/n takes C's place, and the free rows of each class have y f = rho, not 1. b is "
        "in alpha's scale: do not divide it by rho."
    ),
}
"""Added to the other advice, which speaks of the soft margin."""

BY_HINT = {
    "predicting": "Look for a loop that does not end in predict or decision_function.",
    "unbalanced": f"{_START} {_BOTH_MOVE}",
    "dust": (
        "Some of these alphas are next to a bound but not on it, as an interior-point method "
        "leaves all of them. Take b only from rows that are clear of both bounds by a share of the "
        "alphas' size, such as 1e-5. If there are none, take the middle of the interval that the "
        "other rows allow."
    ),
}

BY_QUANTITY = {
    "start": _START,
    "dtype": "Make alpha an array of floats, as np.zeros(n) does.",
    "box": _CLIP,
    "equality": _BOTH_MOVE,
    "objective": _STEP,
    "pair": _STEP,
    "E": _ERRORS,
    "bound": (
        "Put an alpha that is within rounding of 0 or C exactly on that bound. Make the test "
        "relative to C, and apply it to both alphas of the pair."
    ),
    "threshold": (
        "b1 = b - E1 - y1 d1 K11 - y2 d2 K12 and b2 = b - E2 - y1 d1 K12 - y2 d2 K22, for changes "
        "d in alpha. If f subtracts b, each minus is a plus."
    ),
    "eta": "eta = K11 + K22 - 2 K12, with the kernel. In LIBSVM's terms, K12 is y1 y2 Q12.",
    "nan": (
        "Handle the case that has no value: eta = 0 in a step, or no free row for b, where the "
        "middle of the interval that the other rows allow will do."
    ),
    "old_alpha": "Read both old alphas from alpha, before either is changed.",
    "Q": "Q = np.outer(y, y) * K.",
    "zeta": "A step keeps y1 alpha1 + y2 alpha2 as it was. Both labels belong in that sum.",
    "C": "Use the C that is passed in.",
    "K": "Use the kernel that is passed in. A linear solver can be graded with --linear-only.",
    **dict.fromkeys(
        "LH",
        "For equal labels, L = max(0, alpha1 + alpha2 - C) and H = min(C, alpha1 + alpha2). For "
        "unequal ones, L = max(0, alpha2 - alpha1) and H = min(C, C + alpha2 - alpha1).",
    ),
    "skip": (
        "Take every step that can move a violating pair. If a step is too small to matter, judge "
        "that relative to the alphas."
    ),
    "test": (
        "A row violates the KKT conditions if y E < -tol and alpha < C, or if y E > tol and "
        "alpha > 0, where E includes b. If your tol is looser than the grader's, give it as --tol."
    ),
    "edit": (
        "The edit was found by trial, and may only make up for a fault in another line, so check "
        "it against the derivation. Where two lines disagree about a sign, either may be edited."
    ),
    "exit": f"{_STOP} {_FALLBACK}",
    "partner": f"{_FALLBACK} {_STOP}",
    "loop": f"{_REPEAT} {_FALLBACK}",
}

ON_ANY_PROBLEM = "L", "H", "K", "Q", "C", "s", "zeta", "old_alpha", "start"
"""The quantities whose advice holds whichever group of problems showed the fault."""

ENDS_BY_FORM = {
    "hard": (
        "For equal labels, L = 0 and H = alpha1 + alpha2. For unequal ones, "
        "L = max(0, alpha2 - alpha1) and H is infinite."
    ),
    "nu": (
        "Both rows of a pair are of one class, so L = max(0, alpha1 + alpha2 - 1/n) and "
        "H = min(1/n, alpha1 + alpha2)."
    ),
}

BY_GROUP = {
    Group.DUPLICATES: _FLAT,
    Group.RESCALED: (
        "Look for an absolute threshold, such as 1e-5, on alpha, a step or eta: multiplying X by "
        "1000 divides every alpha by a million."
    ),
    Group.KERNEL: (
        "Look for a dot product or a vector w where the kernel belongs: in the errors, in eta or "
        "in b. A solver that is meant to be linear can be graded with --linear-only, or "
        "linear_only=True."
    ),
}


def headline(fault: Fault, form: str, only: tuple[Group, ...] = ()) -> str:
    """A fault in a few words, with the groups that it is confined to."""
    when = " or ".join(CIRCUMSTANCES[group] for group in only)
    return HEADLINES_BY_FORM.get((form, fault), HEADLINES[fault]) + (
        f", only {when}" if when else ""
    )
