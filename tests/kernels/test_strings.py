import os
import shutil
import subprocess
import sys
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import svm_qp as sq
from tests.support import ROOT, shared

WORDS = ["", "a", "aaaaaa", "abcabc", "cbacab", "a b\0a", "é😀aé😀", "\ud800ab", "ABab"]


def gram(features):
    return [[sum(a[u] * b[u] for u in a) for b in features] for a in features]


def subsequences(s, length, decay):
    phi = Counter()
    for at in combinations(range(len(s)), length):
        phi["".join(s[i] for i in at)] += decay ** (at[-1] - at[0] + 1)
    return phi


@pytest.mark.parametrize("length", [1, 2, 3, 6, 7])
@pytest.mark.parametrize("decay", [0.01, 0.6, 1])
def test_subsequence_matches_enumeration(length, decay):
    expected = np.array(gram([subsequences(s, length, decay) for s in WORDS]))
    kernel = sq.Subsequence(length, decay)
    assert_allclose(kernel(WORDS), expected, rtol=1e-13)
    assert_allclose(kernel(WORDS[::-1], WORDS), expected[::-1], rtol=1e-13)


def test_subsequence_gives_the_published_values():
    kernel = sq.Subsequence(2, 0.3)
    assert kernel("cat", "car").item() == pytest.approx(0.3**4)
    assert kernel.normalized()("cat", "car").item() == pytest.approx(1 / (2 + 0.3**2))
    pair = "science is organized knowledge", "wisdom is organized life"
    values = [sq.Subsequence(length, 0.5).normalized()(*pair).item() for length in range(1, 7)]
    assert_allclose(values, [0.848679, 0.579814, 0.478455, 0.438871, 0.405745, 0.369156], atol=5e-7)


@pytest.mark.parametrize("length", [1, 2, 3, 7])
def test_spectrum_counts_shared_substrings(length):
    def shared_substrings(s, t):
        starts = [(i, j) for i in range(len(s) - length + 1) for j in range(len(t))]
        return sum(s[i : i + length] == t[j : j + length] for i, j in starts)

    expected = [[shared_substrings(s, t) for t in WORDS] for s in WORDS]
    assert sq.Spectrum(length)(WORDS).tolist() == expected


def test_strings_come_in_any_container():
    words, kernel = ["cat", "cart", "bar"], sq.Spectrum(2)
    for X in tuple(words), np.array(words), pd.Series(words, [5, 3, 1]), pd.DataFrame({"s": words}):
        assert kernel(X).tolist() == [[2, 1, 0], [1, 3, 1], [0, 1, 2]]


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (["cat", np.nan], "row 1 of X is nan"),
        ([b"cat"], "bytes"),
        ([1, 2], "row 0"),
        ([["a", "b"]], r"shape \(1, 2\)"),
    ],
)
def test_what_is_not_a_string_is_named(X, cause):
    with pytest.raises(sq.InvalidInputError, match=cause):
        sq.Subsequence(2, 0.5)(X)


@pytest.mark.parametrize("setting", [(0, 0.5), (2.5, 0.5), (2, 0), (2, 1.1), (100, 0.01)])
def test_bad_settings_are_refused(setting):
    with pytest.raises(sq.InvalidInputError, match=r"length|decay"):
        sq.Subsequence(*setting)


def test_smo_and_the_qp_agree_on_the_promoters():
    rows = [line.split(",") for line in shared("data/promoters.data").read_text().splitlines()]
    X, y = [row[2].strip() for row in rows], [row[0] for row in rows]
    problem = sq.SoftMargin(X, y, C=10, kernel=sq.Subsequence(5, 0.5).normalized())
    smo, dual = sq.solve_smo(problem), sq.solve_dual(problem)
    assert smo.converged and dual.converged
    assert_allclose(smo.alpha, dual.alpha, atol=1e-6)


def test_numba_loads_on_first_use_and_needs_no_writable_folder(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "svm_qp", tmp_path / "svm_qp", ignore=ignore)
    # A file in a folder's place stops even the superuser, whom permissions would not.
    blocked = tmp_path / "svm_qp/kernels/__pycache__"
    blocked.touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    script = (
        "import sys, svm_qp as sq; kernel = sq.Subsequence(2, 0.5); print('numba' in sys.modules);"
        "print(kernel('cat', 'car').item()); print(sq.__file__)"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | homes, text=True
    )
    assert output.splitlines() == ["False", "0.0625", str(tmp_path / "svm_qp/__init__.py")]
