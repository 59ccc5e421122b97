"""Which of a student's files and names is graded, and how a notebook's cells are read."""

import json

import pytest

import svm_qp as sq
from tests.verify.grader.faulty import FAULTY, PLATT, RIGHT

FLIPPED = FAULTY["threshold for b"].text
TEMPLATE = "def solve(X, y, C, kernel):\n    'Write me.'\n    raise NotImplementedError"
ZEROS = "def solve(X, y, C, kernel):\n    return 0 * y, 0"
RENAMED = RIGHT.replace("solve", "smo")
SCALER = "class Scaler:\n    def fit(self, X):\n        self.mean = X.mean()"
SUBCLASS = "class Mine(SVM):\n    def finish(self):\n        self.b = -self.b"
GIVES_UP = "import inner\ndef solve(*a):\n    return inner.solve(*a)\n    raise RuntimeError"
HALF_FILLED = "def solve(X, y, C, kernel):\n    for _ in y: pass\n    raise NotImplementedError"
RIDGE = "class Ridge:\n    def fit(self, X, y):\n        self.alpha = solve(self.kernel(X), y)"
PERCEPTRON = "def solve(X, y, C, kernel):\n    return list(map(float, y > 0)), 0"
LIBRARY = f"import scipy.optimize as so\n{RIGHT}".replace("    K = ", "    so.minimize\n    K = ")
IDLE = "def solve(X, y, C, kernel):\n    for _ in y: pass\n    return 0 * y, 0"
TESTS = f"{RIGHT}\ndef test_it(): assert solve"
QUICKLY = {"problem": "two-points", "shrink_time": 0, "edit_time": 0}


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


@pytest.fixture
def marked(tmp_path):
    def marked(files, **options):
        for name, text in files.items():
            (file := tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        return sq.grade_folder(tmp_path / "class", tmp_path / "m.csv", **QUICKLY | options).rows

    return marked


@pytest.mark.parametrize(
    ("files", "solver", "fault"),
    [
        ({"backup/smo.py": RIGHT, "smo.py": FLIPPED}, "smo.py:solve", "b_sign"),
        ({"a.py": TEMPLATE, "main.py": "from smo import solve", "smo.py": RIGHT}, "smo.py", ""),
        ({"a.py": TEMPLATE, "b.py": GIVES_UP, "inner/__init__.py": RIGHT}, "b.py:solve", ""),
        ({"a.py": SCALER, "env/site-packages/x.py": RIGHT, "b.py": PLATT}, "b.py:SVM", ""),
        ({"a.py": ZEROS, "work/smo.py": FLIPPED}, "work/smo.py", "b_sign"),
        ({"a.py": SCALER, "b.py": "from c import smo as solve", "c.py": RENAMED}, "b.py", ""),
        ({"a.py": PLATT, "src/b.py": FLIPPED}, "src/b.py", "b_sign"),
        ({"a.py": f"{PLATT}\nclass Linear(SVM):\n    def __init__(self): pass"}, "a.py:SVM", ""),
        ({"a.ipynb": notebook(PLATT, SUBCLASS.replace("Mine", "SVM"))}, "a.ipynb:SVM", "b_sign"),
        ({"code/code.py": f"from . import b\n{RIGHT}", "code/b.py": ""}, "code/code.py", ""),
        ({"a.py": "x = 1", "smo.py": "def solve(:"}, "smo.py:solve", "crash"),
        ({"a.py": f"{PLATT}\n{SUBCLASS}"}, "a.py:Mine", "b_sign"),
        ({"a.py": f"{PLATT}\nfrom numpy.linalg import solve"}, "a.py:SVM", ""),
        ({"a.py": f"open('data.csv').close()\n{RIGHT}", "data.csv": ""}, "a.py", ""),
        ({"p/a.py": f"from . import b\nimport p.b\n{RIGHT}", "p/b.py": ""}, "p/a.py", ""),
        ({"old.py": RIGHT, "solver.py": FLIPPED}, "solver.py", "b_sign"),
        ({"old/smo.py": RIGHT, "src/smo.py": f"absent\n{RIGHT}"}, "src/smo.py", "crash"),
        ({"test_svm.py": RIGHT, "svm.py": f"{PLATT}\n{SUBCLASS}"}, "svm.py:Mine", "b_sign"),
        ({"a.py": SCALER, "svm_test.py": RIGHT}, "svm_test.py", ""),
        ({"template.py": ZEROS, "my_solution.py": f"absent\n{RIGHT}"}, "my_solution.py", "crash"),
        ({"template.py": RIGHT, "main.py": "from absent import solve"}, "template.py", ""),
        ({"smo_template.py": FLIPPED, "a.py": RENAMED}, "smo_template.py", "b_sign"),
        ({"svm_test.py": RIGHT, "plot.py": "print 1", "template.py": ZEROS}, "svm_test.py", ""),
        ({"smo.py": f"absent\n{RIGHT}", "a.py": RENAMED, "smoOld.py": RIGHT}, "smo.py", "crash"),
        (
            {
                "smo.py": f"absent\n{RIGHT}",
                "a.py": "from reference import solve",
                "reference.py": RIGHT,
            },
            "smo.py",
            "crash",
        ),
        ({"a.py": ZEROS, "b.py": RENAMED}, "b.py:smo", ""),
        ({"a.py": RENAMED.replace("kernel", "kernel_func")}, "a.py:smo", ""),
        ({"smo.py": "def solve(:", "smo_old.py": RIGHT}, "smo.py", "crash"),
        ({"smo.py": "def solve(:", "template.py": ZEROS}, "smo.py", "crash"),
        ({"smo.py": ZEROS, "reference.py": RIGHT}, "smo.py", "stopped_early"),
        ({"hw.py": f"{RENAMED}\nsolve = smo", "hw_old.py": FLIPPED}, "hw.py", ""),
        ({"smo.py": FLIPPED.replace("solve", "smo"), "smo_old.py": RIGHT}, "smo.py", "b_sign"),
        ({"smo_template.py": f"absent\n{RIGHT}", "reference.py": RIGHT}, "smo_template", "crash"),
        ({"starter/smo.py": FLIPPED, "work/my_smo.py": RIGHT}, "work/my_smo.py", ""),
        ({"svm/svm.py": f"from svm.b import *\n{RIGHT}", "svm/b.py": ""}, "svm/svm.py", ""),
        ({"A.IPYNB": notebook("%run helpers.py"), "helpers.py": RIGHT}, "A.IPYNB", ""),
        ({"smo.py": TEMPLATE, "reference.py": RIGHT, "backup/smo.py": RIGHT}, "smo.py", "crash"),
        ({"smo.py": TEMPLATE, "test_smo.py": TESTS}, "smo.py", "crash"),
        (
            {"smo.py": ZEROS, "a.py": "from ref import solve", "ref.py": RIGHT},
            "smo",
            "stopped_early",
        ),
        ({"hw.ipynb": "{", "template.py": ZEROS, "old.py": RIGHT}, "hw.ipynb", "crash"),
        ({"hw.py": f"{RENAMED}\n(", "template.py": ZEROS}, "hw.py:smo", "crash"),
        ({"hw.ipynb": notebook(f"{PLATT}\n("), "template.py": ZEROS}, "hw.ipynb:SVM", "crash"),
        ({"hw.py": PLATT.replace("alpha", "lambdas"), "template.py": ZEROS}, "hw.py:SVM", "shape"),
        ({"a.py": f"{SCALER}\n(", "hw.py": RENAMED}, "hw.py:smo", ""),
        ({"a.py": RIDGE, "hw.py": RENAMED}, "hw.py:smo", ""),
        ({"starter_code/smo.py": f"absent\n{RIGHT}", "starter_code/a.py": RENAMED}, "st", "crash"),
        ({"smo_train_test.py": FLIPPED, "smo.py": TEMPLATE}, "smo_train_test.py", "b_sign"),
        ({"smo copy.py": RIGHT, "smo_final_v2.py": f"absent\n{RIGHT}"}, "smo_final", "crash"),
        ({"Copy of hw.ipynb": notebook(f"{RIGHT}\n("), "draft.py": RIGHT}, "Copy of", "crash"),
        ({"a.py": HALF_FILLED, "hw.py": RENAMED}, "hw.py:smo", ""),
        ({"a.py": HALF_FILLED, "work/hw.py": f"absent\n{RIGHT}"}, "work/hw.py", "crash"),
        ({"a.py": f"solve = ...\n{PLATT}"}, "a.py:SVM", ""),
        ({"a.py": f"from numpy.linalg import solve\n{RENAMED}"}, "a.py:smo", ""),
        ({"a.py": f"{RENAMED}\nsolve = smo\nabsent", "draft.py": RIGHT}, "a.py:solve", "crash"),
        ({"a.py": f"def gram(X, Y, kernel): return kernel(X, Y)\n{TEMPLATE}"}, "a.py:so", "crash"),
        ({"smo_old.py": RIGHT}, "smo_old.py", ""),
        ({"smo.py": IDLE, "a.py": RENAMED, "draft.py": RIGHT}, "smo.py", "stopped_early"),
        ({"a.py": f"{TEMPLATE}\n{LIBRARY.replace('solve', 'check')}"}, "a.py:solve", "crash"),
        ({"a.py": f"{TEMPLATE}\n{RIGHT.replace('solve', 'solve_old')}"}, "a.py:solve", "crash"),
        (
            {"a.py": f"{LIBRARY}\n{IDLE.replace('solve', 'score')}", "b.py": HALF_FILLED},
            "a.py:so",
            "",
        ),
        ({"a.py": LIBRARY.replace("solve", "qp"), "b.py": SCALER}, "a.py:qp", ""),
        ({"a.py": RENAMED.replace("C, kernel", "C, kernel: dict[int, int]")}, "a.py:smo", ""),
        ({"smo.py": FLIPPED, "smo_v1.py": RIGHT, "demo_3d.py": RIGHT}, "smo.py", "b_sign"),
        ({"a.py": "", "train_test.py": f"{RIGHT}\ndef test_error(): pass"}, "train_test.py", ""),
        ({"a.py": f"absent\n{PLATT}", "b.py": PLATT.replace("SVM", "Ridge")}, "a.py", "crash"),
        ({"a.py": f"{SCALER}{' + 1' * 600}\n{RIGHT}\ndef f(): f{'.f()' * 300}"}, "a.py:solve", ""),
        ({"a.py": IDLE, "work/smo.py": f"absent\n{RIGHT}"}, "work/smo.py", "crash"),
        ({"a.py": "def solve(A, b): return A.inverse() @ b", "b.py": RENAMED}, "b.py:smo", ""),
        ({"a.py": PERCEPTRON, "model.py": FLIPPED}, "model.py", "b_sign"),
        ({"a.py": PERCEPTRON, "draft.py": RIGHT, "b.py": RENAMED}, "a.py", "equality"),
        ({"a.py": LIBRARY, "b.py": FLIPPED.replace("solve", "smo")}, "b.py:smo", "b_sign"),
        ({"a.py": f"import scipy.optimize\n{FLIPPED}", "b.py": RENAMED}, "a.py", "b_sign"),
        ({"smo.py": RIGHT, "smo_v9.py": RIGHT, "smo_v10.py": FLIPPED}, "smo_v10.py", "b_sign"),
        ({"v2.py": RIGHT, "final.py": RIGHT, "final_FIXED.py": FLIPPED}, "final_FIXED", "b_sign"),
    ],
)
def test_the_students_own_solver_is_graded_and_named(marked, files, solver, fault):
    (row,) = marked({f"ann/{name}": text for name, text in files.items()})
    assert row["solver"].startswith(f"ann/{solver}") and row["fault"] == fault


def test_the_solvers_that_were_not_graded_are_named(marked):
    (row,) = marked({"ann/smo (old).py": RIGHT, "ann/smo.py": FLIPPED})
    assert (row["fault"], row["other_solvers"]) == ("b_sign", "ann/smo (old).py:solve")
    assert marked({"bob.py": f"{PLATT}\n{SUBCLASS}"})[1]["other_solvers"] == "bob.py:SVM"
    wrapped = f"{RENAMED}\ndef solve(*a): return smo(*a)\n{RIGHT.replace('solve', 'solve2')}"
    assert marked({"cy.py": wrapped})[2]["other_solvers"] == "cy.py:solve2"


@pytest.mark.parametrize("other", [{"plot.py": "x = 1"}, {"a.py": SCALER}, {"old.py": "x = 1"}])
def test_a_reference_earns_no_marks_where_there_is_no_work(marked, other):
    (row,) = marked({f"ann/{name}": text for name, text in ({"ref.py": RIGHT} | other).items()})
    assert (row["mark"], row["fault"]) == (0, "not_graded")
    assert "the name of ann/ref.py:solve marks it" in row["diagnosis"]


def test_a_class_that_is_named_is_judged_by_its_fit(marked):
    compares = f"{PLATT}\n    def compare(self):\n        import cvxopt"
    files = {"ann/a.py": "class SVM:\n    def fit(self, X, y): pass", "ann/template.py": compares}
    assert marked(files, name="SVM")[0]["passed"]


def test_a_students_name_does_not_set_the_work_aside(marked):
    (row,) = marked({"bak/bak_smo.py": RIGHT, "bak/plot.py": ""})
    assert row["passed"]


def test_a_students_folder_cannot_import_a_classmates_file(marked):
    bob, other = marked({"bob/main.py": "from smo import solve", "smo.py": RIGHT})
    assert "No module named 'smo'" in bob["diagnosis"] and other["passed"]


def test_the_search_for_a_class_goes_by_the_name_of_its_fitting_method(marked):
    (row,) = marked({"a.py": PLATT.replace("def fit", "def train")}, fit="train")
    assert row["mark"] == 100 and "duplicates" not in row


def test_everybody_gets_a_row_but_old_feedback_does_not(marked, tmp_path):
    names = ["__ann__.py", "kim.zip", f"{'x' * 250}.py", f"{'x' * 251}.py", "z.py.txt"]
    rows = marked(dict.fromkeys([*names, "old-feedback/a.py.txt", "__init__.py", "a.md"], ""))
    assert [row["submission"] for row in rows] == names
    assert len([*(tmp_path / "m-feedback").iterdir()]) == len(names)


def test_right_alphas_without_a_b_earn_their_marks(marked):
    files = {"a.py": RIGHT.replace("alpha, b\n", "alpha, None\n")}
    right, wrong = marked(files | {"b.py": RIGHT.replace("alpha, b\n", "-alpha, None\n")})
    assert (right["feasible"], right["alphas_optimal"], right["b_right"]) == (100, 100, 0)
    assert wrong["mark"] == 0 and right["fault"] == wrong["fault"] == "shape"


def test_a_hang_in_predict_costs_the_alphas_no_marks(marked):
    text = PLATT.replace("return 1 if", "while True: pass\n        return 1 if")
    (row,) = marked({"a.py": text}, time_limit=0.5)
    assert (row["fault"], row["alphas_optimal"], row["b_right"]) == ("hang", 100, 0)


def test_a_ready_solver_is_flagged_behind_a_star_but_not_in_a_lectures_cell(marked):
    lecture = notebook("import svm_qp as sq", "sq.solve_dual(problem)", RIGHT)
    rows = marked({"a.IPYNB": lecture, "b.py": "from sklearn import *\nsolve = svm.SVC"})
    assert [row["ready_solver"] for row in rows] == ["", "sklearn.svm"] and rows[0]["passed"]


@pytest.fixture
def graded(tmp_path):
    def graded(*cells, name="work.ipynb"):
        (file := tmp_path / name).write_text(notebook(*cells))
        return sq.grade(f"{file}:solve", **QUICKLY)

    return graded


@pytest.mark.parametrize(
    "line",
    [
        "    # mine",
        "!pip install \\\n  a b",
        "np.where?",
        "files = !ls",
        "t = %timeit -o 1",
        "!echo (",
        "%time 1\nx = (1\n!= 2)",
    ],
)
def test_a_cell_with_ipythons_own_lines_is_not_dropped(graded, line):
    assert graded(RIGHT, f"{line}\n{FLIPPED}").fault == "b_sign"


def test_a_last_version_that_does_not_parse_is_not_replaced_by_an_earlier_one(graded):
    wrapper = "def solve(*arguments): return smo(*arguments)"
    for cells in [RIGHT, "def solve(:"], [RENAMED, "def smo(:", wrapper]:
        assert "SyntaxError" in graded(*cells).finding.evidence
    assert graded("def solve(:", RIGHT, "import numpy as np\n(", "%%markdown\ndef solve is").passed


def test_a_name_that_a_cell_failed_to_set_leads_to_that_cell(graded):
    evidence = graded("from absent import smo", "def solve(*a): return smo(*a)").finding.evidence
    assert "No module named 'absent'" in evidence


def test_a_notebook_keeps_the_statements_that_alter_what_its_solver_needs(graded, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/core.py").write_text(RIGHT)
    (tmp_path / "names.py").write_text("KEY = 'smo'\nwhile True: pass")
    assert graded(
        "from __future__ import annotations",
        " import sys\n sys.path.append('src')",
        '%run -i "./names.py"  # and its demonstration',
        "import core\nsolvers = {}\nsolvers.update(smo=core.solve)",
        "while True: solvers.update(more=1)",
        "def solve(*arguments: Absent): return solvers[KEY](*arguments)",
    ).passed


def test_a_module_that_a_cell_would_write_is_imported_and_located_in_that_cell(graded, tmp_path):
    cell = f"%%file /content/smo.py\nfrom __future__ import annotations\n{FLIPPED}"
    grade = graded(cell, "from smo import solve", name="WORK.IPYNB")
    assert (grade.fault, grade.location.cell) == ("b_sign", 1)
    assert [str(file) for file in tmp_path.iterdir()] == [grade.location.file]


def test_a_method_that_is_attached_in_a_later_cell_is_kept(graded):
    cells = "class Box: pass", RENAMED, "setattr(Box, 'run', smo)", "solve = Box.run"
    assert graded(*cells).passed


def test_a_folder_of_data_does_not_hide_the_module_that_a_cell_would_write(graded, tmp_path):
    (tmp_path / "svm").mkdir()
    cells = f"%%writefile svm.py\n{FLIPPED}", f"%%writefile svm.py\n{RIGHT}"
    assert graded(*cells, "from svm import solve").passed
    (tmp_path / "svm.py").write_text(FLIPPED)
    assert graded(*cells, "from svm import solve").fault == "b_sign"


@pytest.mark.parametrize("line", ["-a smo.py", "--append 'smo.py'", "smo.py -a"])
def test_a_cell_may_add_to_a_written_module(graded, line):
    start = f"%%writefile smo.py\n{FLIPPED.replace('solve', 'smo')}"
    grade = graded(start, f"%%writefile {line}\nsolve = smo", "from smo import solve")
    assert (grade.fault, grade.location.cell) == ("b_sign", 1)


@pytest.mark.parametrize("on_disk", [[], ["ml/svm"], ["ml/svm", "ml/__init__.py"]])
def test_cells_may_write_a_package(graded, tmp_path, on_disk):
    for name in on_disk:
        (tmp_path / name).touch() if "." in name else (tmp_path / name).mkdir(parents=True)
    assert graded(
        "%%writefile ./ml/svm/__init__.py\nfrom .core import smo as solve",
        f"%%writefile ml/svm/core.py\n{RENAMED}",
        "from ml.svm import solve",
    ).passed


@pytest.mark.parametrize(
    ("first", "added"),
    [
        ("class Box:\n    pass", "\n    run = smo\nsolve = Box.run"),
        ("", "def later(model: Absent): pass\nsolve = smo"),
    ],
    ids=["a class goes on", "annotations stay unread"],
)
def test_appended_cells_are_read_as_one_file(graded, first, added):
    start = f"%%writefile smo.py\nfrom __future__ import annotations\n{RENAMED}\n{first}"
    assert graded(start, f"%%writefile -a smo.py\n{added}", "from smo import solve").passed


@pytest.mark.parametrize(
    "line",
    ["smo/train.py", "tests/smo/__init__.py", "old/smo.py", "-a smo.py", "-a /content/lib/smo.py"],
)
def test_a_folder_or_an_addition_does_not_hide_a_real_module(graded, tmp_path, line):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/smo.py").write_text(RIGHT)
    cells = f"%%writefile {line}\nsolve = None", "import sys\nsys.path.append('lib')"
    assert graded(*cells, "from smo import solve").passed


@pytest.mark.parametrize("folder", ["", "src/", "/content/"])
def test_a_written_package_may_be_anywhere_and_hold_its_namesake(graded, tmp_path, folder):
    (tmp_path / "__init__.py").touch()
    assert graded(
        f"%%writefile {folder}svm/__init__.py\nfrom .svm import smo as solve",
        f"%%writefile {folder}svm/svm.py\n{RENAMED}",
        "from svm import solve",
    ).passed


@pytest.mark.parametrize(
    ("draft", "final"), [("", "/content/"), ("v1/", "hw/v2/"), ("/home/v1/", "/home/v2/")]
)
def test_of_two_written_modules_the_one_in_use_is_graded(graded, draft, final):
    cells = f"%%writefile {draft}smo.py\n{FLIPPED}", f"%%writefile {final}smo.py\n{RIGHT}"
    assert graded(*cells, "import sys\nsys.path.append('hw/v2')", "from smo import solve").passed


def test_pylab_gives_a_notebook_numpy(graded):
    assert graded("%pylab inline", "def solve(*_): return 0.4 * ones(2), np.float64(-2.2)").passed


def test_pylab_leaves_min_and_max_as_they_are(graded):
    assert graded("%pylab", "def solve(*_): return [min(0.4, 1), max(0, 0.4)], -2.2").passed
