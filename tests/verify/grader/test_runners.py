import linecache
import shutil
import subprocess
import sys
import threading

import pytest

import svm_qp as sq
from tests.verify.grader.faulty import RIGHT, SOLVERS, edited, function, starting_with

ANSWER = '{"alpha": [0.4, 0.4], "b": -2.2}'
"""The right answer to two-points."""


def grade_file(folder, text, **options):
    (folder / "my smo.py").write_text(text)
    return sq.grade(f"{folder / 'my smo.py'}:solve", edit_time=0, **options)


def grade_shell(script, **options):
    return sq.grade(command=["sh", "-c", script], **{"problem": "two-points"} | options)


def test_prints_input_and_changed_arguments_do_no_harm(tmp_path, capfd):
    noise = "print('{' * 99999); os.write(1, b'\\0\\xff'); ctypes.CDLL(None).puts(b'from C')"
    text = starting_with(f"{noise}; assert sys.stdin.read() == ''; os.chdir('/')")
    text = edited(("return alpha, b", "X[:] = y[:] = 0; return list(alpha), [b]"), text=text)
    assert grade_file(tmp_path, text).passed
    assert capfd.readouterr() == ("", "")


def test_a_file_may_import_its_siblings_and_grade_itself(tmp_path):
    (tmp_path / "sibling.py").write_text(RIGHT)
    text = "import svm_qp as sq\nfrom sibling import solve\nprint(sq.grade(solve))\n"
    assert grade_file(tmp_path, text, problem="two-points").passed
    assert {path.name for path in tmp_path.iterdir()} == {"sibling.py", "my smo.py"}


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "sibling.py").write_text(RIGHT)
    (tmp_path / "script.py").write_text(
        "import sibling, svm_qp as sq\n"
        "print(sq.grade(lambda *problem: sibling.solve(*problem), problem='square').passed)"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) == "True\n"


def test_a_closure_in_a_test_module():
    solve, tol = function(RIGHT), 1e-8

    def tight(X, y, C, kernel):
        assert ANSWER
        return solve(X, y, C, kernel, tol)

    assert sq.grade(tight, tol=tol, problem="five-points").passed


def test_a_traceback_quotes_a_notebook_cell(monkeypatch):
    text, names = starting_with("first = y[len(y)]"), {"__name__": "__main__"}
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, text.splitlines(True), "<cell>"))
    exec(compile(text, "<cell>", "exec"), names)
    evidence = sq.grade(names["solve"], problem="two-points").finding.evidence
    assert "first = y[len(y)]" in evidence and "IndexError" in evidence
    assert "worker" not in evidence


@pytest.mark.parametrize(
    ("code", "fault", "shown", "tried"),
    [
        ("kernel(X[0, 0], X[1, 0])", "crash", "two matrices", None),
        ("sys.exit(0)", "crash", "SystemExit", None),
        ("print('last words'); os._exit(0)", "crash", "last words", 3),
        ("ctypes.string_at(0)", "crash", "Segmentation fault", 3),
        ("while True: print('x' * 1000)", "hang", "no answer within 0.5 s", 0),
        ("time.sleep(60)", "hang", "line 8 in solve", 0),
    ],
)
def test_a_solver_that_never_answers(tmp_path, code, fault, shown, tried):
    options = {"time_limit": 0.5, "problem": "two-points"} if fault == "hang" else {}
    grade = grade_file(tmp_path, starting_with(code), **options)
    assert grade.fault == fault and shown in " ".join(repr(grade).split())  # however it wraps
    assert len(grade.outcomes) == (tried or grade.total) and len(repr(grade)) < 10_000


def test_a_hang_in_python_is_not_read_from_another_thread(tmp_path):
    # That can crash the process, and the hang would be reported as a crash.
    code = "while True: np.asmatrix(X) * np.asmatrix(X).T"
    grade = grade_file(tmp_path, starting_with(code), time_limit=0.3, problem="two-points")
    assert grade.fault == "hang" and "line 8 in solve" in grade.printed
    assert "Thread 0x" not in grade.printed


def test_a_file_that_cannot_be_imported_fails_once(tmp_path):
    grade = grade_file(tmp_path, "def solve(:\n")
    assert (grade.fault, grade.counterexample, len(grade.outcomes)) == ("crash", None, 1)
    assert "SyntaxError" in repr(grade) and "importlib" not in repr(grade)


def test_a_missing_function_is_bad_input(tmp_path):
    with pytest.raises(sq.InvalidInputError, match="no function named solve"):
        grade_file(tmp_path, "solve = 1")


def test_a_function_that_cannot_be_sent_is_bad_input():
    lock = threading.Lock()
    with pytest.raises(sq.InvalidInputError, match="cannot be sent"):
        sq.grade(lambda *problem: lock)


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_a_solver_in_c(tmp_path):
    def compiled(text):
        (tmp_path / "smo.c").write_text(text)
        subprocess.run(["cc", "-o", "smo", "smo.c"], cwd=tmp_path, check=True)
        return [tmp_path / "smo"]

    text = (SOLVERS / "smo.c").read_text()
    assert sq.grade(command=compiled(text), tol=1e-6).passed
    grade = sq.grade(command=compiled(edited((": INFINITY", ": 0"), text=text)), time_limit=1)
    assert (grade.fault, grade.only) == ("hang", ("duplicates",))


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        (f"""printf '{{"alpha": 1}} {{ step 1 ... '; echo '{ANSWER}'; echo done""", None),
        ("""echo '{\n "alpha": [0.4, 0.4],\n "b": [-2.2], "stats": {"steps": 1}\n}'""", None),
        (f"yes | head -c 3000000; echo '{ANSWER}'", None),
        ("""echo '{"alpha": [-nan, inf], "b": 0}'""", "nan"),
        ("""echo '{"alpha": [0.4, 0.4], "b": null}'""", "nan"),
        ("""echo '{"alpha": {}, "b": 0}'""", "shape"),
        ("echo 0.4 0.4 -2.2", "shape"),
        (f"echo '{ANSWER}'; exit 3", "crash"),
    ],
)
def test_what_a_program_may_print(script, fault):
    assert grade_shell(script).fault == fault


def test_a_program_may_print_its_steps():
    steps = 'echo \'{"alpha": [0, 0]}\'; echo \'{"alpha": [0.3, 0.3], "b": 0, "eta": 6}\''
    script = (
        f"""grep -q '"steps": true' && {{ {steps}; }}; echo '{{"alpha": [0.3, 0.3], "b": 0}}'"""
    )
    grade = grade_shell(script)
    assert (grade.steps.step, grade.steps.quantity, grade.location) == (1, "pair", None)
    assert grade.to_dict()["steps"]["values"][2] == ["eta", 6, 5]


def test_steps_that_cannot_be_read_are_not_dropped_in_silence():
    grade = grade_shell("""echo '{"alpha": [0, 0], "E": [1]}' '{"alpha": [0, 0], "b": 0}'""")
    assert grade.steps is None and "in step 0, E must be 2 numbers" in grade.finding.evidence


def test_a_programs_own_numbers_are_shown_as_it_meant_them():
    step = '{"alpha": [0.3, 0.3], "j": [0], "L": [0], "H": inf, "eta": ["Inf"]}'
    grade = grade_shell(f"""echo '{{"alpha": [0, 0]}} {step} {{"alpha": [0, 0], "b": 0}}'""")
    assert grade.steps.values[:2] == (("L of alpha[0]", 0, 0), ("H of alpha[0]", float("inf"), 10))


def test_steps_that_move_nothing_are_remarked_on():
    grade = grade_shell("""for k in 1 2 3; do echo '{"alpha": [0, 0], "b": 0}'; done""")
    assert "No step that it printed moves alpha" in grade.finding.evidence
    grade = grade_shell("""for k in 1 2 3; do echo '{"alpha": [0.4, 0.4], "b": 0}'; done""")
    assert grade.fault == "b_outside" and "No step" not in grade.finding.evidence


def test_a_program_need_not_read_a_large_request():
    assert grade_shell("true", problem="gaussian-300", shrink_time=0).fault == "shape"
    stuck = grade_shell("yes", problem="gaussian-300", shrink_time=0, time_limit=0.2)
    assert stuck.fault == "hang"
