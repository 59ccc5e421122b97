import subprocess
import sys

import pytest
from numpy.testing import assert_allclose

import svm_qp as sq
from svm_qp.cli.source import Source


def test_the_default_is_standardised_breast_cancer_and_says_so():
    data = Source().load()
    assert data.X.shape == (569, 30)
    assert_allclose(data.X.std(axis=0), 1)
    assert "default" in data.description and ", standardised" in data.description
    assert "not standardised" in Source("breast_cancer").load().description


def test_anything_but_two_classes_is_refused(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("x,y\n1,a\n2,b\n3,c\n")
    with pytest.raises(sq.InvalidInputError, match=r"3 classes.*--classes.* c \(1 row\)"):
        Source(str(path)).load()
    assert Source(str(path), classes="a,c").load().y.tolist() == ["a", "c"]
    path.write_text("x,y\n1,a\n2,a\n")
    with pytest.raises(sq.InvalidInputError, match="only one class"):
        Source(str(path)).load()


def test_declaring_the_options_does_not_import_numpy():
    code = "import sys, svm_qp.cli.source; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
