import re
import shutil
import subprocess
import sys
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose

import svm_qp as sq
from svm_qp.teach.explain.exact import Worked
from svm_qp.teach.explain.notation import maths, vector
from tests.support import CASES, SOLVABLE, assert_close, blobs, each, problem_of

RATIONAL = [case for case in SOLVABLE if case["kernel"]["name"] != "gaussian"]
AWKWARD = "50%_$x$ & {\\", "é猫 `#~^|--<<"


def as_sympy(tex):
    """The polynomial that this TeX shows."""
    text = re.sub(r"\\tfrac\{(\d+)\}\{(\d+)\}", r"(\1/\2)", tex.replace("{-}", "-"))
    text = re.sub(r"\\?([a-z]+)_\{(\d+)\}", r"\1\2", text)
    text = re.sub(r"\^\{(\d+)\}", r"**\1", re.sub(r"\\\\|&|\\qquad \{\}", "", text))
    text = re.sub(r"(?<=[\d)]) ?(?=[a-z])", "*", " ".join(text.replace("\\rho", "rho").split()))
    return sympy.sympify(text)


@each(RATIONAL)
def test_the_printed_equations_and_answers_are_right(case):
    problem, expect = problem_of(case), case["expect"]
    worked, text = Worked(problem), sq.explain(problem).markdown
    assert_close(float(worked.objective), expect["dual_objective"], 1e-14)
    assert rf"\alpha = {vector(worked.alpha)}" in text
    assert ("not the only optimum" in text) == ("alpha_range" in expect)
    if "alpha" in expect:
        assert_close(worked.alpha.astype(float), np.array(expect["alpha"])[problem.rows], 1e-14)
    if "b" in expect.get("exact", {}):
        assert f"b = {maths(Fraction(expect['exact']['b']))[1:-1]}" in text

    values = {f"alpha{i}": a for i, a in zip(worked.rows, worked.alpha, strict=True)}
    values |= {"b": worked.b, "rho": worked.rho}
    equations = re.findall(r"&& (.*) &= (.*?)(?: \\\\)?\n", text)
    assert len(equations) >= worked.free.sum()
    for left, right in equations:
        assert (as_sympy(left) - as_sympy(right)).subs(values) == 0
    for name in ("primal", "dual"):
        line = re.search(rf"\\text\{{{name}\}} &= (.*?)[,.]", text)[1]
        assert all(as_sympy(side) == worked.objective for side in line.split(" = "))
    if len(worked.rows) <= 6:
        expanded = re.search(r"phantom\{D\} = (.*?)\\text\{subject", text, re.DOTALL)[1]
        assert as_sympy(expanded).subs(values) == worked.objective


@pytest.mark.parametrize("kernel", [sq.Linear(), sq.Polynomial(3, 0.5, 2), sq.Polynomial(2, 1, 0)])
def test_the_printed_classifier_is_the_solvers(kernel):
    case = CASES["five_points"]
    problem = sq.SoftMargin(case["X"], case["y"], 2, kernel)
    display = re.search(r"f\(u\) &= (.*?)\n\\end", sq.explain(problem).markdown, re.DOTALL)[1]
    f = as_sympy(display.split("&= ")[-1]).subs({"u1": 7, "u2": -3})
    assert float(f) == pytest.approx(sq.solve_dual(problem).decision_function([[7, -3]])[0])


@pytest.mark.parametrize("name", ["five_points", "five_points_C_1", "line_quadratic"])
def test_the_steps_are_those_of_the_readable_smo(name):
    problem = problem_of(name)
    trace = sq.solve_smo(problem, "max-violation", max_iter=2, trace=True).trace
    for exact, step in zip(islice(Worked(problem).smo(), 2), trace, strict=True):
        assert (exact.i, exact.j) == step.pair
        mine = [exact.eta, exact.unclipped, exact.objective, *exact.alpha[[exact.i, exact.j]]]
        theirs = [step.eta, step.unclipped, step.objective, *step.after]
        assert_allclose(np.array(mine, dtype=float), theirs, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("five_points_C_1_4", r"$0 \le b \le \tfrac{1}{4}$"),
        ("nu_at_maximum", r"$b - \rho \le -9$ and $-4 \le b + \rho \le -3$"),
        (
            "five_points_C_1",
            r"| $4$ | $\tfrac{1}{3}$ | $1$ | $\tfrac{2}{3}$ | $0$ | inside margin |",
        ),
        ("five_points", r"\sqrt{\tfrac{1}{5}} \approx 0.4472"),
        ("soft_duplicate_opposite", "on boundary"),
        ("alpha_not_unique_w_zero", "Here $w = 0$"),
        ("zero_weight_indices", "A weight of 0 leaves out row 0."),
        ("xor", r"so this $\alpha$ is optimal"),
        ("line_quadratic", "SMO goes on"),
    ],
)
def test_special_cases_are_spelled_out(name, phrase):
    assert phrase in sq.explain(problem_of(name))._repr_markdown_()


def test_other_rational_kernels():
    X, y = np.array(CASES["three_points"]["X"]), [1, 1, -1]
    for points, kernel in ((X @ X.T, sq.Precomputed()), (X, sq.FeatureMap(lambda x: x[::-1]))):
        text = sq.explain(sq.HardMargin(points, y, kernel)).markdown
        assert r"\alpha = (\tfrac{1}{4},\ 0,\ \tfrac{1}{4}), \qquad b = -2" in text
    text = sq.explain(sq.HardMargin(["a|b", "`b"], [0, 1], sq.Spectrum(1))).markdown
    assert r"| `a\|b` |" in text
    assert "| `` `b `` |" in text


def test_it_needs_no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "flint", None)
    assert "b = -2" in str(sq.explain(problem_of("three_points")))


@pytest.mark.parametrize(
    ("problem", "error", "message"),
    [
        (problem_of("rbf_timestamp_offset"), sq.InvalidInputError, "needs a rational kernel"),
        (problem_of("hard_not_separable"), sq.NotSeparableError, "no separating"),
        (sq.SoftMargin(*blobs(0, 13)), sq.TooLargeError, "limited to 12 rows"),
        (sq.SoftMargin(*blobs(0, 4, 13)), sq.TooLargeError, "limited to 12 columns"),
        (sq.SoftMargin(*blobs(0, 6)), sq.TooLargeError, "round the data"),
        (
            sq.SoftMargin([[1, 1], [1, 0.9999999999999999]], [0, 1], 1, sq.Precomputed()),
            sq.InvalidInputError,
            "not positive semidefinite",
        ),
    ],
)
def test_refusals(problem, error, message):
    with pytest.raises(error, match=message):
        sq.explain(problem)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("form", [sq.HardMargin, sq.SoftMargin, sq.NuSVM])
def test_the_latex_compiles_and_labels_stay_text(form, tmp_path):
    X, y = blobs(3, 5 if form is sq.HardMargin else 12, 4, distance=4)
    problem = form(X.round(1), np.where(y > 0, *AWKWARD))
    (tmp_path / "key.tex").write_text(sq.explain(problem).latex, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "key.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log
    if shutil.which("pdftotext"):
        text = subprocess.check_output(["pdftotext", "key.pdf", "-"], cwd=tmp_path).decode()
        assert AWKWARD[0] in " ".join(text.split())
        assert "é[U+732B] `#~^|--<<" in " ".join(text.split())


def test_the_command(run, tmp_path):
    data, key = tmp_path / "points.csv", tmp_path / "key.tex"
    data.write_text("x1,x2,label\n3,3,yes\n4,3,yes\n1,1,no\n")
    status, printed, _ = run("explain", data, "--form", "hard")
    assert status == 0
    assert r"\alpha = (\tfrac{1}{4},\ 0,\ \tfrac{1}{4}), \qquad b = -2" in printed
    assert run("explain", data, "--out", key)[0] == 0
    assert key.read_text() == run("explain", data, "--format", "latex")[1]

    saved = key.read_text()
    for arguments, message in (
        ((data, "--kernel", "rbf", "--out", key), "rational kernel"),
        ((data, "--out", data), "is an input"),
        ((data, "--out", tmp_path / "key.pdf"), "run pdflatex"),
        ((), "needs DATA"),
    ):
        status, _, errors = run("explain", *arguments)
        assert status == 2
        assert message in errors
    assert key.read_text() == saved
