"""Every public entry point, called from several threads at once, leaves its host as it was."""

import ast
import csv
import gc
import inspect
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import flint
import matplotlib
import numpy as np
import pytest
import threadpoolctl
from matplotlib.figure import Figure

import svm_qp as sq
from svm_qp.verify.grader import calling, pickling, submission
from tests.support import blobs
from tests.verify.grader.solvers import plain

X, y = blobs(0, 60, distance=1.5)
GAUSSIAN = sq.Gaussian(0.5)
PLAIN = Path(plain.__file__)
WORDS = ["cat", "cart", "chat", "dog", "dig", "dug"]


def problem(k, kernel=GAUSSIAN):
    return sq.SoftMargin(X, y, 1 + k, kernel)


def solved(k, kernel=GAUSSIAN):
    return sq.solve_smo(problem(k, kernel))


def small(k):
    return sq.SoftMargin([[1, 2], [2, 3], [3, 3], [2, 1], [3, 2]], [1, 1, 1, -1, -1], 1 + k)


def load(k):
    with TemporaryDirectory() as folder:
        file = Path(folder, "data.csv")
        file.write_text(f"a,y\n{k},0\n7,1\n")
        return sq.load_test(file, sq.load(file)).X


def refusal(k):
    with pytest.raises(sq.DegenerateNuError) as caught:
        sq.solve_smo(sq.NuSVM(X, y, 0.01 * (1 + k)))
    return caught.value.nu_min


def marked(k):
    with TemporaryDirectory() as folder:
        shutil.copy(PLAIN, folder)
        (mark,) = sq.grade_folder(folder, problem="five-points", seed=k).marks
        assert mark.grade is not None, mark.error
        return mark.grade.passed


CALLS = {
    "solve_smo": lambda k: [solved(k).alpha, sq.solve_smo(problem(k), "platt", 1e-3).alpha],
    "solve_primal": lambda k: sq.solve_primal(problem(k)).alpha,
    "solve_dual": lambda k: sq.solve_dual(problem(k)).alpha,
    "solve_path": lambda k: [each.b for each in sq.solve_path(problem(0), [1, 2 + k])],
    "compare": lambda k: sq.compare(problem(k)).agree,
    "check": lambda k: sq.check(problem(k), solved(k).alpha).ok,
    "check_primal": lambda k: sq.check_primal(small(k), [-1, 2], -2).ok,
    "check_model cvxpy_model": lambda k: sq.check_model(small(k), sq.cvxpy_model(small(k))).ok,
    "prove": lambda k: sq.prove(solved(k)).proved,
    "alpha_range": lambda k: sq.alpha_range(solved(k, None)),
    "support_roles": lambda k: list(map(str, sq.support_roles(solved(k, None)))),
    "exact_path": lambda k: sq.exact_path(small(k)).at(1 + k).alpha,
    "SVC audit": lambda k: bool(sq.audit(sq.SVC(C=1 + k).fit(X, y), X, y)),
    "NuSVC": lambda k: sq.NuSVC(nu=0.6 + k / 10).fit(X, y).decision_function(X),
    "nu_range": lambda k: [*sq.nu_range(problem(k, None)), refusal(k)],
    "mercer_test": lambda k: sq.mercer_test(sq.Subsequence(2, 1 / (1 + k)), WORDS).eigenvalue,
    "load load_test": load,
    "explain": lambda k: sq.explain(small(k)).markdown,
    "plot_margin": lambda k: sq.plot_margin(solved(k), Figure().add_subplot()).get_xlim(),
    "explore": lambda k: repr(sq.explore(small(k), show=False)),
    "grade assert_passes": lambda k: (
        (sq.grade, sq.assert_passes)[k](f"{PLAIN}:solve", problem="five-points").passed
    ),
    "grade_folder": marked,
    "check_steps": lambda k: sq.check_steps(small(k), [np.zeros(5), [0.3, 0, 0, 0.3, 0]]).ok,
}


def hears_ctrl_c():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        return True
    return False


def host():
    return {
        "streams": (sys.stdout, sys.stderr, *(os.fstat(fd).st_ino for fd in (1, 2))),
        "warnings": (list(warnings.filters), warnings.showwarning),
        "Ctrl-C": hears_ctrl_c(),
        "threads": [thread for thread in threading.enumerate() if not thread.daemon],
        "BLAS": [pool["num_threads"] for pool in threadpoolctl.threadpool_info()],
        "NumPy": (np.geterr(), np.get_printoptions(), np.random.get_state()[1].tolist()),
        "FLINT": flint.ctx.prec,
        "Matplotlib": dict(dict.items(matplotlib.rcParams)),
        "process": (os.getcwd(), dict(os.environ), list(sys.path), gc.isenabled()),
        "limits": (csv.field_size_limit(), sys.getrecursionlimit(), sys.get_int_max_str_digits()),
    }


@pytest.fixture(autouse=True)
def hurried(tmp_path, monkeypatch):
    """Switch threads often, so that races show."""
    monkeypatch.chdir(tmp_path)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)
    signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize("name", CALLS)
def test_threads_get_the_same_results_and_harm_nothing(name):
    alone = [CALLS[name](k) for k in range(2)]
    before = host()
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(CALLS[name], [0, 1] * 2))
    assert host() == before
    for found, expected in zip(together, alone * 2, strict=True):
        if isinstance(expected, bool | str) or name == "support_roles":
            assert found == expected
        else:
            np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-9)


def test_every_public_function_is_called():
    functions = {name for name in sq.__all__ if inspect.isfunction(getattr(sq, name))}
    assert functions <= set(" ".join(CALLS).split())


@pytest.fixture
def slow_parser():
    """Switch threads inside `ast.parse`, as a finaliser does when the collector runs it there."""

    def pause(*_):
        if (frame := sys._getframe().f_back) and frame.f_code is ast.parse.__code__:
            time.sleep(1e-3)

    thresholds = gc.get_threshold()
    gc.callbacks.append(pause)
    gc.set_threshold(1, 10**9)
    yield
    gc.set_threshold(*thresholds)
    gc.callbacks.remove(pause)


def at_depths(call, times):
    """Results from four threads. CPython's parser confuses those whose stacks differ in depth."""

    def descend(depth):
        time.sleep(1e-4)
        return descend(depth - 1) if depth else call()

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(descend, range(times)))


@pytest.mark.parametrize("suffix", [".py", ".ipynb"])
def test_submissions_are_read_from_threads(slow_parser, suffix):
    source = "class Model:\n    def fit(self, X, y):\n        return [X @ X.T, y + 1]"
    notebook = {"cells": [{"cell_type": "code", "source": source}]}
    (file := Path(f"a{suffix}")).write_text(source if suffix == ".py" else json.dumps(notebook))
    found = at_depths(
        lambda: submission.candidates(file, [file], "", calling.Attributes())[0][:2], 20
    )
    assert set(found) == {(file, "Model")}


def test_numpys_files_are_read_from_threads(slow_parser):
    np.savez("data.npz", X=X, y=y)
    for data in at_depths(lambda: sq.load("data.npz"), 20):
        np.testing.assert_array_equal(data.X, X)


def test_a_function_is_sent_with_its_code_from_threads(monkeypatch):
    def by_name():
        return pickle.loads(pickling.pickled(plain.solve)) is plain.solve

    dumps = pickling._dumps
    monkeypatch.setattr(pickling, "_dumps", lambda value: time.sleep(0.005) or dumps(value))
    assert not any(at_depths(by_name, 20))


FIRST_USE = """
import sys
from concurrent.futures import ThreadPoolExecutor
import svm_qp as sq

sys.setswitchinterval(1e-4)
list(ThreadPoolExecutor(len(sq.__all__)).map(lambda name: getattr(sq, name), sq.__all__))
"""


def test_the_first_use_may_be_from_threads():
    """A package that imports its own modules can deadlock with a thread that imports one."""
    done = subprocess.run([sys.executable, "-c", FIRST_USE], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
