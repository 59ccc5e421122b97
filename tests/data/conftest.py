import pytest

import svm_qp as sq


@pytest.fixture
def write(tmp_path):
    """Save text or bytes, and return the path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """Load text as a file."""
    return lambda content, **options: sq.load(write(content), **options)
