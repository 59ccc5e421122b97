"""A search that finds its edit ends at once, so these tests give it all the time that it needs."""

import ast
import json
import re
from itertools import count

import pytest

import svm_qp as sq
from svm_qp.verify.grader.calling import Attributes, solve
from svm_qp.verify.grader.faults import Fault, Symptom
from svm_qp.verify.grader.mending.edits import (
    KINDS,
    asymmetry,
    edited,
    eligibility,
    membership,
    mix_up,
    position,
    reversal,
)
from svm_qp.verify.grader.mending.experiment import Experiment
from svm_qp.verify.grader.mending.mend import Lead, _in_turn
from svm_qp.verify.grader.mending.operands import Operands, Role, uses_in
from svm_qp.verify.grader.mending.patching import sites
from svm_qp.verify.grader.mending.search import (
    DEARER,
    FEWEST_PROBLEMS,
    Mend,
    Search,
    _cheapest_first,
    _Edit,
    likeliest,
    steps_rightly,
)
from svm_qp.verify.grader.tracing.locate import Locator, rightly_tested, wrong_lines
from svm_qp.verify.grader.tracing.recorder import CutOff
from tests.verify.grader import faulty
from tests.verify.grader.faulty import MAIN_LOOP, line_of

LINEAR = """
import numpy as np

class SVM:
    def __init__(self, C, kernel):
        self.C = C

    def __error(self, k):
        total = 0.0
        for w, x in zip(self.w, self.X[k]):
            total += w * x
        return total - self.y[k]

    def fit(self, X, y):
        self.X, self.y, C = X, y, self.C
        self.alpha, self.w = np.zeros(len(y)), np.zeros(X.shape[1])
        for _ in range(2000):
            E = np.array([self.__error(k) for k in range(len(y))])
            up = np.where(y > 0, C - self.alpha, self.alpha)
            down = np.where(y > 0, self.alpha, C - self.alpha)
            i = np.where(up > 1e-12 * C, E, np.inf).argmin()
            j = np.where(down > 1e-12 * C, E, -np.inf).argmax()
            if E[j] - E[i] <= 1e-3:
                break
            apart = X[i] - X[j]
            step = min((E[j] - E[i]) / (apart @ apart), up[i], down[j])
            self.alpha[i] += y[i] * step
            self.alpha[j] -= y[j] * step
            self.w = (self.alpha * y) @ X
        ends = E[i] + E[j]
        self.b = -ends / 2
"""
W = "self.w = (self.alpha * y) @ X", "self.w = self.alpha @ X"


@pytest.fixture
def located(tmp_path):
    def located(text, problem="overlap-40", edit_time=300, **options):
        (file := tmp_path / "smo.py").write_text(text)
        return sq.grade(f"{file}:SVM", problem=problem, edit_time=edit_time, **options)

    return located


@pytest.fixture
def solver(tmp_path):
    """LINEAR with edits, loaded in this process, as an Experiment takes it."""

    def solver(*edits):
        text = faulty.edited(*edits, text=LINEAR)
        names = faulty.loaded(text, tmp_path)
        return lambda problem: solve(names["SVM"], problem, Attributes())[0]

    return solver


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        pytest.param(*W, id="w"),
        pytest.param("total += w * x", "total = w * x", id="inside the sum for f"),
        pytest.param("ends = E[i] + E[j]", "ends = E[i] - E[j]", id="on the way to b"),
        pytest.param("C - self.alpha, self.alpha)", "C + self.alpha, self.alpha)", id="a vector"),
    ],
)
def test_the_line_is_named_with_an_edit_that_mends_it(right, wrong, located):
    text = faulty.edited((right, wrong), text=LINEAR)
    grade = located(text)
    line, edit = grade.location.line, grade.location.edit
    assert line == line_of(wrong, text)
    assert edit in repr(grade) and json.loads(json.dumps(grade.to_dict()))["location"]["edit"]
    mended = faulty.edited((text.split("\n")[line - 1].strip(), edit), text=text)
    assert located(mended).passed


def test_a_wrong_argument_of_a_call_is_mended(located):
    call = "np.copyto(self.w, self.alpha @ X)"
    location = located(faulty.edited((W[0], call), text=LINEAR)).location
    assert location.line == line_of(W[0], LINEAR) and location.edit.startswith("np.copyto")


def test_the_tracers_evidence_is_kept_where_the_edit_confirms_it(located):
    location = located(faulty.edited(faulty.PLANTED["L same"], text=faulty.PLATT)).location
    assert (location.quantity, location.edit) == ("L", "L = max(0, a1 + a2 - self.C)")
    assert "L is wrong here" in location.message and location.message.endswith(" on none.")


def test_an_edit_that_only_shortens_the_steps_is_no_mend(located):
    """With a plus before K12, eta is too large, and the run still reaches the optimum."""
    eta = "cross = K[i, i]\n        eta = K[i, i] + K[j, j] - 2 * cross"
    text = faulty.edited((faulty.PLANTED["eta"][0], eta), text=faulty.PLATT)
    location = located(text, time_limit=1).location
    assert location.edit in ("cross = K[i, j]", "cross = K[j, i]")
    assert f"line {location.line + 1}, in take_step" in location.message  # where the tracer saw it


def test_of_two_lines_that_disagree_one_is_named_and_the_other_given(located):
    change = "change = self.alpha[j] - (self.alpha[j] + y[j] * step)"
    text = faulty.edited(
        ("self.alpha[j] -= y[j] * step", f"{change}\n            self.alpha[j] -= change"),
        text=LINEAR,
    )
    location = located(text, time_limit=1).location
    assert location.edit == "self.alpha[j] += change"
    assert f"line {line_of('change =', text)}, in fit does about as well" in location.message


@pytest.mark.parametrize(
    ("flaws", "site", "is_rival"),
    [
        ((0, 1), "other", True),
        ((0, 2), "other", False),
        ((1, 0), "other", False),
        ((0, 0), "own", False),
    ],
)
def test_one_more_wrong_answer_does_not_rule_out_another_line(flaws, site, is_rival):
    assert Mend(flaws, 1, 1, site, "", 0).rivals(Mend((0, 0), 1, 0, "own", "", 0)) == is_rival


@pytest.mark.parametrize(
    ("elsewhere", "suspect", "named"),
    [((1, 2), (1, 3), "suspect"), ((1, 2), (1, 4), "elsewhere"), ((0, 0), (0, 1), "elsewhere")],
)
def test_half_a_mend_does_not_outweigh_the_tracer_by_one_answer(elsewhere, suspect, named):
    mends = [Mend(elsewhere, 1, 0, "elsewhere", "", 0), Mend(suspect, 1, 1, "suspect", "", 0)]
    assert likeliest(mends, {"suspect": 1, "elsewhere": 2}).site == named


def test_an_edit_that_leaves_a_wrong_value_loses_to_one_that_leaves_none(located):
    """A plus in b1 makes up for the reversed change wherever b2 is not used."""
    text = faulty.SIMPLIFIED.replace("(new_i - ai)", "change")
    text = faulty.edited(("b1 = self", "change = ai - new_i\n        b1 = self"), text=text)
    assert located(text, "five-points").location.edit == "change = new_i - ai"


def test_a_forgotten_b_is_added_and_not_dropped_from_the_other_error(located):
    bare = "Ej = K[j] @ (self.__alpha * y) - y[j]"
    text = faulty.edited(("Ej = self.f(j) - y[j]", bare), text=faulty.SIMPLIFIED)
    location = located(text, "five-points", time_limit=1).location
    assert location.line == line_of(bare, text) and location.edit == "Ej = self.f(j) - y[j]"


def test_a_fault_that_few_problems_show_is_mended(located):
    right = "L = max(0, a1 + a2 - self.C)"
    text = faulty.edited((right, right.replace("max", "min")), text=faulty.PLATT)
    location = located(text, time_limit=1).location
    drawn = int(re.search(r"Of (\d+) small problems", location.message)[1])
    assert location.edit == right and drawn > FEWEST_PROBLEMS


def test_an_edit_that_only_prolongs_the_run_is_no_mend(located):
    """It stops after one idle sweep of random partners. Any wrong `last` would keep it going."""
    sweeps = """for _ in range(60):
            last = np.copy(self.__alpha)
            for i in range(len(y)):
                self.step(i, (i + np.random.randint(1, len(y))) % len(y))
            if np.abs(self.__alpha - last).max() < 1e-9:
                break"""
    grade = located(faulty.edited((MAIN_LOOP, sweeps), text=faulty.SIMPLIFIED), "random-1")
    assert grade.location.quantity in ("exit", "partner") and not grade.location.edit


def test_no_edit_prolongs_a_run_that_ended_before_its_first_step(located):
    """A random partner may be the row itself."""
    sweeps = """for _ in range(60):
            last = np.copy(self.__alpha)
            for i in range(len(y)):
                if (j := np.random.randint(len(y))) != i:
                    self.step(i, j)
            if np.abs(self.__alpha - last).max() < self.C / 1e9:
                break"""
    text = faulty.edited((MAIN_LOOP, sweeps), text=faulty.SIMPLIFIED)
    grades = (located(text, "two-points", seed=seed) for seed in range(30))
    location = next(grade for grade in grades if not grade.passed).location
    assert location is None or (location.line == line_of("break", text) and not location.edit)


def test_the_choice_of_pair_is_not_edited_to_go_round_a_wrong_step(tmp_path):
    text = faulty.edited(("(apart @ apart)", "(apart @ apart + 1)"), text=LINEAR)
    names = faulty.loaded(text, tmp_path)
    experiment = experiment_on(names["SVM"])
    problem = sq.SoftMargin([[0, 0], [2, 1], [1, 2]], [-1, 1, 1], C=10)
    with experiment.confined():
        recorder = experiment.recorded(problem).recorder
    locator = Locator(problem, recorder, Symptom(Fault.HANG, ""), None, None, 1e-3)
    lead = Lead(locator, locator.locate(), 1e-3, 0)
    unedited = {line for (_, line), kinds in lead._kinds.items() if not kinds}
    assert unedited == {line_of("i = np.where", text), line_of("j = np.where", text)}


def test_old_alphas_that_are_no_copy_are_named_though_every_step_is_right(located):
    sweeps = """while True:
            last = self.__alpha
            for i in range(len(y)):
                self.examine(i)
            if np.abs(self.__alpha - last).max() < 1e-9:
                break"""
    text = faulty.edited((MAIN_LOOP, sweeps), text=faulty.SIMPLIFIED)
    location = located(text).location
    assert location.line == line_of("last = ", text) and location.edit.endswith("alpha.copy()")


def test_a_b_of_zero_is_shown_without_a_sign(located):
    text = faulty.edited(("self.b = -ends / 2", "self.b = -abs(ends - ends)"), text=LINEAR)
    assert located(text, edit_time=0).location.message == "b gets its value here: 0."


def test_a_solver_that_never_steps_has_no_run_to_prolong_and_gets_every_edit(located):
    right = "r = self.y[j] * self.errors[j]"
    text = faulty.edited((right, "r = self.alpha[j] * self.errors[j]"), text=faulty.PLATT)
    assert located(text, time_limit=1).location.line == line_of(right, faulty.PLATT)


def test_a_solver_that_idles_at_the_optimum_is_not_waited_for(solver):
    idler = solver(("range(2000)", "iter(int, 1)"), ("break", "continue"))
    problem = sq.SoftMargin([[0, 0], [2, 1]], [-1, 1], C=10)
    for name, verdict in (("alpha", True), ("w", None)):
        experiment = Experiment(idler, name, False, 1e-3)
        with experiment.confined():
            assert experiment.passes(problem, pace=0.05) is verdict
            assert experiment.returns_rightly(problem, pace=1e-4) is None


def test_short_steps_are_seen_after_a_first_that_is_right(solver):
    short = solver(("(apart @ apart)", "(apart @ apart + sum(self.alpha))"))
    experiment = Experiment(short, "alpha", True, 1e-3)
    problem = sq.SoftMargin([[0, 0], [2, 1], [1, 2], [-1, 1]], [-1, 1, 1, -1], C=10)
    with experiment.confined():
        assert experiment.passes(problem, pace=10)
        run = experiment.recorded(problem)
    assert steps_rightly(run, 1) and not steps_rightly(run)


def test_a_fault_that_spoils_mostly_b_is_mended_from_wrong_alphas(located):
    rare = "        if len(y) == 40 and self.b * ends > 0: self.alpha[:] = 0\n"
    text = faulty.edited(("self.b = -ends / 2\n", f"self.b = ends / 2\n{rare}"), text=LINEAR)
    grade = located(text, shrink_time=0)
    assert grade.fault == "stopped_early" and grade.location.edit == "self.b = -(ends / 2)"


def test_a_solver_that_seldom_fails_is_not_mended_by_chance(located):
    text = faulty.edited(
        ("        ends =", "        E *= len(y) != 9\n        ends ="), text=LINEAR
    )
    grade = located(text, "outlier")
    assert not grade.passed and not (grade.location and grade.location.edit)


def test_no_edit_is_run_if_there_is_no_time_for_it(located):
    assert not located(faulty.edited(W, text=LINEAR), edit_time=0).location.edit
    with pytest.raises(sq.InvalidInputError, match="edit_time must be 0 or more"):
        located(LINEAR, edit_time=-1)


@pytest.mark.parametrize("harm", ["os.remove({!r})", "open({!r}, 'w')", "os.system('rm ' + {!r})"])
def test_edited_code_cannot_alter_files(harm, located, tmp_path):
    """The last line is reached only when an edit has changed the sign of `safe`."""
    (kept := tmp_path / "kept").write_text("whole")
    last = f"safe = 1\n        self.b = safe * ends / 2\n        if self.b != ends / 2: {harm}"
    text = faulty.edited(("self.b = -ends / 2", last.format(str(kept))), text="import os" + LINEAR)
    assert located(text).location.edit == "ends = -(E[i] + E[j])"
    assert kept.read_text() == "whole"


def experiment_on(solver):
    return Experiment(lambda p: solve(solver, p, Attributes())[0], "alpha", True, 1e-3)


def operands_at(line, source):
    exec(source, names := {})
    return Operands(uses_in(tree := ast.parse(source)), tree, names["f"].__code__, line, set())


def tried_at(line, source, folder):
    (site,) = sites([(faulty.loaded(source, folder)["f"].__code__, line)], set())
    return {ast.unparse(e.statement) for e in _cheapest_first({site: 1}, [], {site: [*KINDS]})}


def edits_of(statement, kinds=KINDS):
    source = "def f(y, i, j, old, new, C, b, unread):\n"
    source += "    s = y[i] * y[j] * (C - old) + b - new\n    "
    source += statement
    exec(source, names := {})
    tree = ast.parse(source)
    operands = Operands(uses_in(tree), tree, names["f"].__code__, 3, set())
    node = tree.body[0].body[-1]
    return {ast.unparse(new) for kind in kinds for _, new in edited(node, kind, operands)}


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("s = old + new", "s = old - new"),
        ("s += new", "s -= new"),
        ("y[i] = 0", "pass"),
        ("s = min(old, C)", "s = max(old, C)"),
        ("s = C + old - new", "s = C + new - old"),
        ("s = abs(new - old)", "s = new - old"),
        ("s = old + new / 2", "s = (old + new) / 2"),
        ("s = y[i] * new", "s = y[j] * new"),
        ("y[i] = new", "y[j] = new"),
        ("s = new", "s = y[i] * new"),
        ("return new", "return new + b"),
        ("s = y[i]", "s = y[i].copy()"),
        ("s = y[i] @ y[i]", "s = y[j] @ y[j]"),
        ("s = b + (old - new)", "s = b + y[i] * (old - new)"),
        ("s = old", "s = unread"),
        ("s = b * new", "s = b * (new - old)"),
        ("s = old.dot(new)", "s = (y[i] * old).dot(new)"),
        ("s = y[j]", "s = unread[j] * y[j]"),
        ("max(old, new)", "max(old, y[j] * new)"),
        ("old.append(y[i])", "old.append(-y[i])"),
        ("b_old = C; s = b_old; s = new", "s = new + (b - b_old)"),
        ("s = len(f'{old} of {new}') + b", "s = len(f'{old} of {new}') - b"),
        ("L, H = min(C, old), max(0, new)", "L, H = (max(0, new), min(C, old))"),
        ("s = y[y > 0].mean()", "s = y[y > 0].max()"),
        ("s = min(old, new)", "s = min(old, new, C)"),
        ("s = sum(old) / len(i)", "s = sum(old) / len(old)"),
    ],
)
def test_each_kind_of_slip_has_its_edit(slip, meant):
    assert meant in edits_of(slip)


@pytest.mark.parametrize(
    ("statements", "meant"),
    [
        ("Ei = b + C * y[i] - i; Ej = b", "Ej = b + C * y[j] - j"),
        ("k11 = k12 = C * y[i]; k22 = b", "k22 = C * y[j]"),
        ("y[i] = C * i if y[i] else b; y[j] = 0", "y[j] = C * j if y[j] else b"),
        ("k11 = k22 = b; k12 = y[i] * C; k21 = b", "k21 = y[j] * C"),
        ("L = H = 0; s = min(s, L)", "s = min(s, H)"),
        ("L = H = 0; s = max(0.0, min(s, C))", "s = max(L, min(s, H))"),
        ("L = H = 0; s = max(y[0], 0)", "s = max(y[0], L)"),
        ("low = high = 0; s = y.C if s > y.C else s", "s = high if s > high else s"),
    ],
)
def test_the_other_rows_statement_and_the_other_end_are_tried(statements, meant):
    assert meant in edits_of(statements, [asymmetry])


def test_a_statement_with_no_index_is_tried_with_the_rows_near_it(tmp_path):
    text = "def f(a, y, i, j, C):\n    s = y[i] * (C - a[i]) + b[j]\n    return min(s, C)"
    assert {"return min(s, C, a[j])", "return y[j] * min(s, C)"} <= tried_at(3, text, tmp_path)


def test_no_edit_adds_a_term_to_itself():
    edits = edits_of("s = (old + new) / 2")
    assert "s = (C + new) / 2" in edits and "s = (new + new) / 2" not in edits


def test_a_statement_that_reads_the_wrong_row_is_not_mirrored():
    assert not edits_of("x2 = y[i]; x1 = y[i]", [asymmetry])


@pytest.mark.parametrize(("helper", "is_tried"), [("f1", True), ("g", True), ("f2", False)])
def test_the_other_rows_helper_is_not_called_to_go_round_this_rows(helper, is_tried):
    edits = edits_of(f"b2 = b - {helper}(y[j], C); b1 = b - f1(y[i], b)", [asymmetry])
    assert edits == ({f"b1 = b - {helper}(y[i], C)"} if is_tried else set())


@pytest.mark.parametrize(("other", "is_tried"), [("b", False), ("change", True)])
def test_no_edit_leaves_a_variable_unread(other, is_tried, tmp_path):
    text = f"def f(b, E):\n    change = E / 2\n    b = b - change\n    return {other}"
    tried = tried_at(3, text, tmp_path)
    assert "b = b + change" in tried and ("b = b" in tried) == is_tried


@pytest.mark.parametrize(
    ("statements", "kept", "refused"),
    [
        ("b1, b2 = E1, E2; s = b2; s = b1", "s = -b1", "s = b2"),
        ("b2 = b - E2; b1 = b - E2", "b1 = b - E1", "b1 = b + E2"),
        ("b2 = b - E2; b1 = b + E1", "b1 = b - E1", "b1 = b + E1"),
        ("b = E2; b = E2", "b = E1", "b = E2"),
        ("b = E2; b = E1", None, "b = E2"),
        ("s = b[0]; E1[0] = E2", "E1[0] = -E2", "b[0] = E2"),
    ],
)
def test_no_edit_goes_round_b1_or_a_store(statements, kept, refused, tmp_path):
    lines = ["def f(b, E1, E2):", *statements.split("; "), "return b + E1 + E2"]
    tried = tried_at(len(lines) - 1, "\n    ".join(lines), tmp_path)
    assert (kept in tried if kept else not tried) and refused not in tried


def test_a_copy_is_never_dropped():
    assert "s = old" in edits_of("s = np.abs(old)") and "s = old" not in edits_of(
        "s = np.copy(old)"
    )


def test_the_other_rows_name_and_the_plain_b_are_tried_first():
    source = "def f(y1, y2, a1, b1, b2, threshold):\n    s = y2 * threshold\n"
    source += "\n" * 40 + "    return y1 * a1 + a1 * a1 * a1 + b1 + b2"
    operands = operands_at(43, source)
    assert operands.in_place_of("y1", Role.FACTOR)[0] == "y2"
    assert operands.thresholds[0] == "threshold"


def test_the_other_rows_name_may_be_an_attribute():
    source = "def f(self, y1, a1):\n    s = self.y2 * a1\n" + "\n" * 40 + "    return y1 * a1 * a1"
    operands = operands_at(43, source)
    assert operands.in_place_of("y1", Role.FACTOR)[0] == "self.y2"


def test_a_wrong_old_value_is_mended_and_not_made_up_for_where_it_is_read(located):
    text = faulty.SIMPLIFIED.replace("= self.b -", "= b_old -")
    text = faulty.edited(("b1 = b_old", "b_old = 0\n        b1 = b_old"), text=text)
    assert located(text, time_limit=1).location.edit == "b_old = self.b"


@pytest.mark.parametrize(("cut_off", "verdict"), [({0, 4}, True), ({3}, None)])
def test_an_edit_is_waited_for_only_if_the_solver_idled_too(cut_off, verdict):
    calls = count()

    def idler(_):
        alpha = [0.4, 0.4]
        if next(calls) in cut_off:
            raise CutOff
        return {"alpha": alpha, "b": -2.2}

    experiment = Experiment(idler, "alpha", True, 1e-3)
    problem = sq.SoftMargin([[1, 1], [3, 2]], [-1, 1], C=10)
    with experiment.confined():
        assert experiment.passes(problem, pace=10)
        Search(experiment, problem, {}, 300).mends({})
        assert experiment.passes(problem, pace=10) is verdict


def test_tolerances_and_tests_are_left_alone():
    assert not any("0.001" not in edit for edit in edits_of("s = 0.001"))
    assert not edits_of("kkt_tol = C") and not edits_of("y.eps = C") and edits_of("steps = C")
    assert not edits_of("j = -1") and not edits_of("j = random.randint(0, C)", [reversal])
    assert all("True" in edit for edit in edits_of("y[i] = True"))
    assert all(
        "old < new" in edit or "if" not in edit for edit in edits_of("s = C if old < new else b")
    )


def test_the_two_arms_of_a_vector_choice_are_exchanged():
    assert "R = np.where(y > 0, C, old)" in edits_of("R = np.where(y > 0, old, C)")


@pytest.mark.parametrize(("sign", "lines"), [("+", []), ("-", ["Ei = self.f"])])
def test_errors_that_hold_minus_b_count_against_a_mend(sign, lines, tmp_path):
    """b and every step are right either way."""
    text = faulty.SIMPLIFIED.replace("self.y) + self.b", f"self.y) {sign} self.b")
    text = text.replace("= self.b -", f"= {sign}self.b -")
    names = faulty.loaded(text, tmp_path)
    experiment = experiment_on(names["SVM"])
    problem = sq.SoftMargin([[1, 1], [4, 2], [2, 3], [0, 2]], [-1, 1, 1, -1], C=10)
    with experiment.confined():
        run = experiment.recorded(problem)
    assert steps_rightly(run) and wrong_lines(run) == {line_of(line, text) for line in lines}


@pytest.mark.parametrize(("end", "is_mend"), [("(new_j - aj) * K[i, j]", True), ("K[i, j]", False)])
def test_an_edit_that_spoils_its_own_b_is_no_mend(end, is_mend, tmp_path):
    """A wrong b keeps a loop going, and so can cure a solver that stops early."""
    text = faulty.SIMPLIFIED
    names = faulty.loaded(text, tmp_path)
    (site,) = sites([(names["SVM"].step.__code__, line_of("b1 = ", text))], set())
    b1 = ast.parse(f"b1 = self.b - Ei - y[i] * (new_i - ai) * K[i, i] - y[j] * {end}").body[0]
    experiment = experiment_on(names["SVM"])
    problem = sq.SoftMargin([[1, 1], [4, 2], [2, 3], [0, 2]], [-1, 1, 1, -1], C=10)
    search = Search(experiment, problem, {site: 1}, 300)
    search.failed = [problem]
    with experiment.confined(), site.replaced_by(b1):
        assert bool(search._examine(_Edit(1, 0, site, b1), 0, 1)) == is_mend


@pytest.mark.parametrize(("free", "is_mend"), [("alpha > 0", True), ("alpha < 0", False)])
def test_an_edit_that_goes_round_the_suspect_is_no_mend(free, is_mend, tmp_path):
    text = faulty.edited(
        (
            "    b = -E[free].mean() if free.any() else -(E[i] + E[j]) / 2",
            "    b = -(E[i] + E[j]) / 2\n    if free.any():\n        b = -E[free].mean()",
        )
    )
    names = faulty.loaded(text, tmp_path)
    code = names["solve"].__code__
    site, suspect = sites(
        [(code, line_of(piece, text)) for piece in ("free =", "b = -E[free]")], set()
    )
    edit = ast.parse(f"free = {free}").body[0]
    experiment = experiment_on(names["solve"])
    problem = sq.SoftMargin([[1, 1], [3, 2]], [-1, 1], C=10)
    search = Search(experiment, problem, {site: 2, suspect: 1}, 300)
    search.failed = [problem]
    with experiment.confined(), site.replaced_by(edit):
        assert bool(search._examine(_Edit(1, 0, site, edit), 0, 1)) == is_mend


@pytest.mark.parametrize(
    ("cross", "remoteness", "dearer"), [("- 2 *", 1, 1), ("+ 2 *", 1, None), ("- 2 *", 6, DEARER)]
)
def test_a_slow_edit_keeps_its_turn_if_it_cures_the_wrong_step(cross, remoteness, dearer, tmp_path):
    text = faulty.edited(("- 2 * K[i, j]", "- K[i, j]"), text=faulty.SIMPLIFIED)
    names = faulty.loaded(text, tmp_path)
    (site,) = sites([(names["SVM"].step.__code__, line_of("curvature =", text))], set())
    edit = ast.parse(f"curvature = K[i, i] + K[j, j] {cross} K[i, j]").body[0]
    experiment = experiment_on(names["SVM"])
    problem = sq.SoftMargin([[1, 1], [3, 2]], [-1, 1], C=10)
    search = Search(experiment, problem, {site: remoteness}, 300)
    with experiment.confined():
        first = experiment.recorded(problem).steps[0]
        assert search._dearer(_Edit(1, 0, site, edit), first) == dearer


def test_labels_are_known_by_their_values(located):
    text = faulty.edited(W, text=LINEAR)
    grade = located(re.sub(r"\by\b", "t", text))
    assert grade.location.edit in {
        "self.w = t * self.alpha @ X",
        "self.w = self.t * self.alpha @ X",
    }


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("free = (alpha > 0) & (alpha < C)", "free = (alpha > 0) & (alpha <= C)"),
        ("free = (alpha > 0) & (alpha < C)", "free = alpha > 0"),
        ("free = (alpha > 0) & (alpha < C)", "free = alpha < C"),
        ("free = (alpha > 0) & (alpha < C)", "free = (alpha > 0) | (alpha < C)"),
        ("np.where(y > 0, alpha < C, alpha > 0)", "np.where(y > 0, alpha < C, alpha < 0)"),
        ("np.where(y > 0, alpha > 0, alpha < C)", "np.where(y > 0, alpha >= 0, alpha < C)"),
    ],
)
def test_a_wrong_index_set_is_mended(right, wrong, tmp_path):
    (file := tmp_path / "smo.py").write_text(faulty.edited((right, wrong), faulty.CAPPED))
    location = sq.grade(f"{file}:solve", problem="overlap-40", edit_time=300).location
    assert location.line == line_of(right, faulty.RIGHT)
    assert location.edit.replace("(alpha < C) & (alpha > 0)", "(alpha > 0) & (alpha < C)").endswith(
        right
    )


@pytest.mark.parametrize(
    ("statement", "is_edited"),
    [
        ("s = y[i] == y[j]", True),
        ("s = y[i] > 0 and b.alpha[i] < C", True),
        ("s = old and b.alpha[i] == C", True),
        ("s = (old & new) | b", False),
        ("s = b.delta_alpha < C", False),
        ("s = y[i] * b < -0.001 and b.alpha[i] < C", False),
        ("s = y.yE < -C", False),
        ("s = abs(b.alpha - old) < C", False),
        ("s = old or new", False),
    ],
)
def test_only_tests_of_alphas_and_labels_are_edited(statement, is_edited):
    assert bool(edits_of(statement, [membership])) == is_edited


@pytest.mark.parametrize(("right", "wrong"), [("high", "C"), ("low", "0.0")])
def test_one_arm_of_a_clip_gets_its_end(right, wrong):
    clip = f"low = high = b; is_out = s > {right}; s = {wrong}"
    assert f"s = {right}" in edits_of(clip, [asymmetry])
    assert not edits_of(clip.replace("; s = ", "; passes = "), [asymmetry])


def test_a_rows_label_is_tried_where_the_labels_are_only_read_whole(tmp_path):
    text = "def f(G, y, total):\n    for t in range(len(y)):\n        total += G[t]"
    (site,) = sites([(faulty.loaded(text, tmp_path)["f"].__code__, 3)], {"y"})
    assert site.operands.labels[0] == "y[t]"


def test_infinity_is_no_factor():
    edits = edits_of("INF = C; s = -INF * new; s = old")
    assert "s = new * old" in edits and "s = INF * old" not in edits


BY_RESIDUAL = faulty.edited(
    ("if (y * E < -1e-4", "r = y * E\n        if (r < -1e-4"),
    ("(y * E > 1e-4", "(r > 1e-4"),
    (
        "([self.step(i, j) for j in range(len(self.y)) if j != i])",
        "(self.step(i, j) for j in range(len(self.y)) if j != i)",
    ),
    text=faulty.SIMPLIFIED,
)


def test_a_kkt_test_gets_its_label_and_its_right_error_is_not_spoiled(located):
    """With a partner from every row, any error that fails the test would keep the loop going."""
    text = faulty.edited(("r = y * E", "r = E"), text=BY_RESIDUAL)
    location = located(text, "five-points", time_limit=1).location
    assert location.line == line_of("r = E", text) and location.edit.endswith(" * E")
    assert f"line {location.line + 1}, in examine" in location.message


@pytest.mark.parametrize(("end", "is_right"), [("", True), (" - self.b / 100", False)])
def test_an_error_is_kept_from_edits_only_if_its_b_is_right_too(end, is_right, tmp_path):
    error = "E = self.f(i) - y"
    text = faulty.edited(("r = y * E", "r = E"), (error, error + end), text=BY_RESIDUAL)
    experiment = experiment_on(faulty.loaded(text, tmp_path)["SVM"])
    problem = sq.SoftMargin([[3, 3], [2, 1], [3, 2]], [1, -1, -1], C=10)
    with experiment.confined():
        run = experiment.recorded(problem)
    assert run.recorder.is_whole and run.steps
    lines = {event.statement.line for event in rightly_tested(run)}
    assert lines == ({line_of(error, text)} if is_right else set())


def test_the_tracer_reads_a_tests_own_error_and_not_one_behind_its_alpha(located):
    text = faulty.edited(
        ("r = y * E", "r = E"), ("np.zeros(len(y))", "[0] * len(y)"), text=BY_RESIDUAL
    )
    location = located(text, "five-points", edit_time=0).location
    assert (location.line, location.quantity) == (line_of("if (r <", text), "test")


def test_a_wider_index_set_does_not_stand_in_for_a_fallback(located):
    partners = """free = (self.__alpha > 0) & (self.__alpha < self.C)
            return any([self.step(i, j) for j in [*np.flatnonzero(free), 0] if j != i])"""
    every = "return any([self.step(i, j) for j in range(len(self.y)) if j != i])"
    grade = located(faulty.edited((every, partners), text=faulty.SIMPLIFIED), "random-1")
    assert grade.location.quantity == "partner" and not grade.location.edit


def test_a_loose_tolerance_is_not_mended_by_spoiling_b_or_y_times_e(located):
    sweeps = """for _ in range(60):
            if not any([self.examine(i) for i in range(len(y))]):
                break"""
    text = faulty.edited(
        ("r < -1e-4", "r < -0.3"),
        ("r > 1e-4", "r > 0.3"),
        (MAIN_LOOP, sweeps),
        text=BY_RESIDUAL,
    )
    location = located(text, "random-2").location
    assert (location.line, location.edit) == (line_of("if (r <", text), None)


def test_a_b_that_is_made_anew_after_the_loop_is_not_left_unread(tmp_path):
    text = "def f(E, b1):\n    b = 0\n    for e in E:\n        b = b1 = b + e\n"
    tried = tried_at(6, f"{text}    b = sum(E) * b1\n    return b", tmp_path)
    assert "return -b" in tried and not {"return b1", "return b - (b - b1)"} & tried


def test_each_rows_error_is_followed_back_once_however_long_the_run_idles(tmp_path):
    idle = "for i in 20 * [*range(len(y))]:\n            self.examine(i)"
    text = faulty.edited((MAIN_LOOP, idle), text=faulty.SIMPLIFIED)
    experiment = experiment_on(faulty.loaded(text, tmp_path)["SVM"])
    with experiment.confined():
        run = experiment.recorded(sq.SoftMargin([[1, 1], [3, 2]], [-1, 1], C=10))
    assert len(run.tests) == 40 and len(rightly_tested(run)) == 2


@pytest.mark.parametrize(
    "statements",
    [
        "a1 = old - new; a1 = min(a1, C); a2 = b; a2 = min(a2, C)",
        "E2 = b - y[j]; E2 = old[j]; E1 = b - y[i]; E1 = old[i]",
    ],
)
def test_a_statement_that_has_its_twin_does_not_become_another_of_the_other_rows(statements):
    assert not edits_of(statements, [asymmetry])


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("s = [k for k in y if y[k] and (k != i or k != j)]", "k != i and k != j"),
        ("s = [k for k in y if 0 < b.alpha[k] < C]", "if 0 < b.alpha[k]]"),
        ("s = (b.alpha > 0) & (b.alpha < C)", "s = b.alpha > 0"),
        ("s = old[new].argmin()", "s = new[old[new].argmin()]"),
        ("s = np.argmax(old[new])", "s = new.nonzero()[0][np.argmax(old[new])]"),
    ],
)
def test_each_slip_in_a_set_of_rows_has_its_edit(slip, meant):
    assert any(meant in edit for edit in edits_of(slip, [membership, position]))


@pytest.mark.parametrize(
    ("statement", "is_edited"),
    [
        ("s = old & (b.alpha >= 0)", True),
        ("s = (y > 0) & (b.alpha > 0)", True),
        ("s = old & (b.alpha > 0)", False),
        ("s = new[old[new].argmin()]", False),
    ],
)
def test_after_right_steps_only_a_working_set_is_edited(statement, is_edited):
    assert bool(edits_of(statement, [eligibility, position])) == is_edited


@pytest.mark.parametrize(("kept", "is_edited"), [("pass", False), ("self.gaps = gaps", True)])
def test_a_helper_that_only_chooses_a_row_is_not_edited_for_a_wrong_step(kept, is_edited, tmp_path):
    helper = f"""
    def partner(self, E, down):
        gaps = np.where(down > 0, E, -np.inf)
        {kept}
        return gaps.argmax()
"""
    choice = "np.where(down > 1e-12 * C, E, -np.inf).argmax()", "self.partner(E, down)"
    text = faulty.edited(("(apart @ apart)", "(apart @ apart + 1)"), choice, text=LINEAR) + helper
    experiment = experiment_on(faulty.loaded(text, tmp_path)["SVM"])
    problem = sq.SoftMargin([[0, 0], [2, 1], [1, 2]], [-1, 1, 1], C=10)
    with experiment.confined():
        recorder = experiment.recorded(problem).recorder
    locator = Locator(problem, recorder, Symptom(Fault.HANG, ""), None, None, 1e-3)
    lead = Lead(locator, locator.locate(), 1e-3, 0)
    edited_lines = {line for (_, line), kinds in lead._kinds.items() if kinds}
    assert (line_of("gaps = ", text) in edited_lines) == is_edited


def test_a_branch_that_first_runs_late_keeps_its_turn():
    f, g = object(), object()
    assert _in_turn([(f, 1), (g, 9), (f, 5), (f, 3)]) == [(f, 1), (g, 9), (f, 3), (f, 5)]


def test_an_unread_argument_is_among_the_first_edits(tmp_path):
    text = "def f(x1, x2):\n    return x1 @ x1.T"
    (site,) = sites([(faulty.loaded(text, tmp_path)["f"].__code__, 2)], set())
    costs = {ast.unparse(new): cost for cost, new in edited(site.node, mix_up, site.operands)}
    assert costs["return x2 @ x1.T"] < 3 <= costs["return x1 @ x1"]


def test_an_edit_for_b_gets_as_long_as_the_solver_took_on_its_counterexample(monkeypatch):
    experiment, paces = Experiment(lambda _: {}, "alpha", True, 1e-3), []
    monkeypatch.setattr(experiment, "passes", lambda *_: setattr(experiment, "pace", 0.004))
    monkeypatch.setattr(
        f"{Search.__module__}._cheapest_first", lambda *_: [_Edit(1, 0, None, None)]
    )
    monkeypatch.setattr(Search, "_try", lambda _, edit, pace: paces.append(pace) or False)
    with experiment.confined():
        Search(experiment, sq.SoftMargin([[1, 1], [3, 2]], [-1, 1], C=10), {}, 300).mends({})
    assert paces == [0.008]


def test_the_free_rows_are_not_widened_to_every_row():
    edits = edits_of(mask := "s = (C > b.alpha) & (b.alpha > 0)", [membership])
    assert not any(" + " in edit for edit in edits_of(mask))
    assert "s = b.alpha > 0" in edits and not any("|" in e or e == "s = C > b.alpha" for e in edits)


def test_a_reversed_kkt_test_is_not_mended_by_spoiling_the_first_errors(located):
    text = faulty.edited(("y * E < -1e-4", "y * E > -1e-4"), text=faulty.SIMPLIFIED)
    text = faulty.edited((", 0.0\n", ", 0.0\n        self.b = 0.0\n"), text=text)
    location = located(text, "five-points", time_limit=1).location
    assert (location.line, location.edit) == (line_of("if (y * E", text), None)


@pytest.mark.parametrize("b", ["F[free][0]", "sum(F[free]) / len(F[free])", "F[free].mean()"])
def test_a_missing_fallback_for_b_is_not_mended_by_other_rows_or_steps(b, located):
    end = f"""
        F = y - self.K @ (self.alpha * y)
        free = (self.alpha > 1e-9) & (self.alpha < self.C - 1e-9)
        self.b = {b}"""
    kept = "self.alpha = self.__alpha"
    text = faulty.edited((kept, kept + end), text=faulty.SIMPLIFIED)
    location = located(text, "none-free", edit_time=20).location
    assert (location.line, location.edit) == (line_of(b, text), None)


def test_no_edit_brings_a_tolerance_into_a_formula():
    assert not any("tol" in edit for edit in edits_of("t = b.tol * C - b.tol; s = old * new"))


def test_no_edit_leaves_only_the_argument_of_a_call_that_is_a_statement():
    assert "i" not in edits_of("new.append(i)") and "s = i" in edits_of("s = abs(i)")
