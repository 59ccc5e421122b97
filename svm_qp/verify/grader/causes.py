"""Sort a solver's failures by cause, with the one to mend first at the head."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..steps.check import StepReport
from ..steps.rules import Quantity
from .faults import Fault
from .results import Attempt
from .suite import Group


def settle_sign_of_b(attempts: Sequence[Attempt]) -> tuple[Attempt, ...]:
    """Where −b is in a wide interval, the sign is at fault only if the other problems say so."""
    votes = Counter(a.fault for a in attempts if a.finding and a.finding.hint != "mirrored")
    flipped = votes[Fault.B_SIGN] > votes[Fault.B_OUTSIDE]

    def settled(attempt: Attempt) -> Attempt:
        symptom = attempt.finding
        if not symptom or not (symptom.hint == "mirrored" or symptom.fault == Fault.B_SIGN):
            return attempt
        fault = Fault.B_SIGN if flipped else Fault.B_OUTSIDE
        doubtful = replace(symptom, fault=fault, hint="mirrored")
        return attempt if fault == symptom.fault else replace(attempt, finding=doubtful)

    return tuple(map(settled, attempts))


def by_cause(attempts: Sequence[Attempt]) -> list[list[Attempt]]:
    """The failures of each cause, best example first. The commonest on plain problems leads.

    A fault that shows on plain problems is one cause. Any other is a cause for each group.
    """
    on_plain = Counter(a.fault for a in attempts if a.fault and a.trial.group == Group.PLAIN)
    causes = defaultdict(list)
    for attempt in attempts:
        if fault := attempt.fault:
            causes[fault, Group.PLAIN if on_plain[fault] else attempt.trial.group].append(attempt)

    def precedence(key: tuple[Fault, Group]) -> tuple[int, ...]:
        return -on_plain[key[0]], -len(causes[key]), list(Fault).index(key[0])

    def fitness(attempt: Attempt) -> tuple[bool, bool, int]:
        assert attempt.finding is not None
        doubtful = attempt.finding.hint == "mirrored"
        return attempt.trial.group != Group.PLAIN, doubtful, attempt.trial.problem.n

    return [sorted(causes[key], key=fitness) for key in sorted(causes, key=precedence)]


def merged(causes: list[list[Attempt]], steps: StepReport | None) -> list[list[Attempt]]:
    """The causes, with those that follow from the leading one counted as a part of it.

    An infeasible start breaks both constraints. A model that subtracts b also predicts with −b.
    """
    lead, *others = causes
    effects: tuple[Fault, ...] = (Fault.PREDICTION,) if lead[0].fault == Fault.B_SIGN else ()
    if steps is not None and steps.quantity == Quantity.START:
        effects = Fault.BOX, Fault.EQUALITY
    joined = [failure for cause in others if cause[0].fault in effects for failure in cause]
    return [lead + joined, *(cause for cause in others if cause[0].fault not in effects)]


def confined(attempts: Sequence[Attempt], example: Attempt) -> tuple[Group, ...]:
    """The groups that bring the example's fault on, if the evidence points to any.

    Every plain problem must have passed. A rare fault lands in some group by chance, so a quarter
    of each group must have failed, and an example of duplicates must have kept some.
    """
    failed = {group: [bool(a.fault) for a in attempts if a.trial.group == group] for group in Group}
    groups = tuple(dict.fromkeys(a.trial.group for a in attempts if a.fault == example.fault))
    X = example.trial.problem.X
    controlled = failed[Group.PLAIN] and not any(failed[Group.PLAIN])
    common = all(4 * sum(failed[group]) >= len(failed[group]) for group in groups)
    needless = example.trial.group == Group.DUPLICATES and len(np.unique(X, axis=0)) == len(X)
    return groups if controlled and common and not needless else ()
