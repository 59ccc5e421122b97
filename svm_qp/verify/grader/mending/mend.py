"""Put the tracer's line to the test, or find one where the tracer found none."""

from collections import defaultdict
from dataclasses import replace
from itertools import product

from ..faults import Fault
from ..location import Location
from ..suite import small_problems
from ..tracing.alphas import label_names
from ..tracing.locate import Locator, rightly_tested
from ..tracing.names import is_error, is_threshold, last_word
from ..tracing.places import place
from ..tracing.recorder import Event
from ..tracing.source import Statement
from .edits import KINDS, Kind, alias, asymmetry, eligibility, label, position, reversal, surplus
from .experiment import Experiment, Solve
from .patching import Line, sites
from .search import Mend, Search, likeliest

FARTHEST = 6.0
"""The remoteness of a statement that does not feed the suspect one."""


class Lead:
    """What the search needs from a recording, which is too large to keep."""

    def __init__(self, locator: Locator, suspect: Location | None, tol: float, seed: int) -> None:
        self._example, self._suspect, self._tol, self._seed = locator.problem, suspect, tol, seed
        events = locator.events_until_wrong
        remoteness = _remoteness(events, suspect)
        ran = {_line(event): event.statement for event in events}
        self._kinds = _kinds(ran, locator, suspect)
        stored = (_line(value.event) for value in locator.recorder.values)
        in_turn = _in_turn([line for line in dict.fromkeys((*stored, *ran)) if line in ran])
        self._lines = {line: remoteness[line] for line in in_turn}
        self._alpha = next((last_word(value.name) for value in locator.run.history), "alpha")
        self._y_names = label_names(locator.run.problem.y, locator.recorder)
        self._with_b = locator.symptom.optimal or bool(suspect and suspect.quantity == "nan")
        if late := _fails_after_loop(locator, suspect):
            # Other steps would only leave an alpha just off its bound, for b to be taken from.
            self._kinds |= {line: [] for line in ran.keys() - late}
            self._with_b = True

    def mended(self, solve: Solve, seconds: float) -> Location | None:
        """The line where one edit mends the solver, if that is found within these seconds."""
        example, lines = self._example, self._lines
        found = {
            site: lines[site.code, site.node.lineno] for site in sites([*lines], self._y_names)
        }
        kinds = {site: self._kinds[site.code, site.node.lineno] for site in found}
        experiment = Experiment(solve, self._alpha, self._with_b, self._tol)
        search = Search(experiment, example, found, seconds)
        problems = small_problems(self._seed, example.form)
        with experiment.confined():
            if not (fails_often := search.draw(problems)) and not experiment.with_b:
                experiment.with_b = True  # a wrong b spoils the alphas only now and then
                fails_often = search.draw(problems)
            mends = search.mends(kinds) if fails_often else []
        return _location(mends, search, self._suspect) if mends else None


def _in_turn(lines: list[Line]) -> list[Line]:
    """As they first store, so a helper's come before its call. A late branch keeps its place."""

    def turn(line: Line) -> tuple[int, int]:
        code, number = line
        return next(k for k, (c, n) in enumerate(lines) if c is code and n >= number), number

    return sorted(lines, key=turn)


def _kinds(
    ran: dict[Line, Statement], locator: Locator, suspect: Location | None
) -> dict[Line, list[Kind]]:
    """The edits that each line may get. The others could only go round the fault."""
    run = locator.run
    is_ending = suspect and run.steps and locator.steps is not None and locator.steps.ok
    prolonging = {*ran} if is_ending else _in_stopping_test(ran)
    kinds = {line: _for_an_ending(s) if line in prolonging else [*KINDS] for line, s in ran.items()}
    tests = run.tests if suspect and suspect.quantity == "test" else []
    for line in {_line(value.event) for test in tests for value in test.sources} & prolonging:
        if any(map(is_error, ran[line].reads)):  # the test's y E may lack its y
            kinds[line].append(label)
    if tests and not run.steps:  # any first b will do for a right test
        kinds |= {line: [] for line, each in ran.items() if any(map(is_threshold, each.stores))}
    right = locator.pair_choices  # any pair is right, so another only goes round a wrong step
    if is_ending or tests:  # and to spoil a right error only loosens the KKT test
        right = rightly_tested(run)
    return kinds | {_line(event): [] for event in right}


def _fails_after_loop(locator: Locator, suspect: Location | None) -> set[Line]:
    """The lines after a loop that reached the optimum, if one of them raised or made a NaN."""
    run = locator.run
    if not (suspect and run.loop and locator.symptom.fault in (Fault.CRASH, Fault.NAN)):
        return set()
    late = {_line(event) for event in locator.recorder.events[run.end :]}
    is_late = any(_is_at(place(*line, "", ""), suspect) for line in late)
    return late if is_late and run.is_optimal(run.last, locator.limit) else set()


def _for_an_ending(statement: Statement) -> list[Kind]:
    """The edits that are tried after steps that were all right. Odd ones prolong a run."""
    is_formula = statement.computes and not statement.constant
    kinds: list[Kind] = [asymmetry, reversal, surplus] if is_formula else [asymmetry, alias]
    return [*kinds, eligibility, position]


def _in_stopping_test(ran: dict[Line, Statement]) -> set[Line]:
    """The lines whose values are read only by the test before a ``break``."""
    test = {line for each in ran.values() if each.breaks for line in (each.line, each.condition)}
    read = {name for each in ran.values() if each.line not in test for name in each.reads}
    tested = {name for each in ran.values() if each.line in test for name in each.reads} - read
    return {line for line, each in ran.items() if each.stores and {*each.stores} <= tested}


def _location(mends: list[Mend], search: Search, suspect: Location | None) -> Location:
    best, before = likeliest(mends, search.sites), len(search.failed)
    location = _place(best)
    text = (
        f"Of {before + len(search.passed)} small problems, the solver gets "
        f"{'the answer' if search.experiment.with_b else 'alpha'} wrong on {before}. "
        f"With one edit here, it does so on {best.left or 'none'}."
    )
    if suspect and _is_at(location, suspect):
        location, text = suspect, f"{suspect.message} {text}"
    elif suspect:  # the edit may only make up for a fault there
        text += f" The fault first showed at {suspect}."
    if rival := next((mend for mend in mends if mend.rivals(best)), None):
        text += f" An edit at {_place(rival)} does about as well, so the two may disagree:"
        text += f" {rival.statement}"
    return replace(location, message=text, edit=best.statement)


def _place(mend: Mend) -> Location:
    return place(mend.site.code, mend.site.node.lineno, "edit", "")


def _remoteness(events: list[Event], suspect: Location | None) -> dict[Line, float]:
    """For each line that ran, 1 plus the number of formulas between it and the suspect."""
    feeders: dict[Line, set[Line]] = defaultdict(set)
    for event in events:
        feeders[_line(event)].update(_line(value.event) for value in event.sources)
    statements = {_line(event): event.statement for event in events}
    reads = {line: {*map(last_word, s.reads)} for line, s in statements.items()}
    stores = {line: {*map(last_word, s.stores | s.arrays)} for line, s in statements.items()}
    for line, other in product(statements, repeat=2):
        if reads[line] & stores[other]:
            feeders[line].add(other)  # the recording has only numbers and arrays over the rows
    waiting = [line for line in feeders if suspect and _is_at(place(*line, "", ""), suspect)]
    found = dict.fromkeys(feeders, FARTHEST) | dict.fromkeys(waiting, 1.0)
    for line in waiting:
        further = found[line] + (1 if statements[line].computes else 0.25)
        nearer = [feeder for feeder in feeders[line] if further < found.get(feeder, 0)]
        found |= dict.fromkeys(nearer, further)
        waiting += nearer
    return found


def _line(event: Event) -> Line:
    return event.call.code, event.statement.line


def _is_at(one: Location, other: Location) -> bool:
    return (one.file, one.cell, one.line) == (other.file, other.cell, other.line)
