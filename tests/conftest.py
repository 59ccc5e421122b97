import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=20)
settings.load_profile("seeded")
os.environ.setdefault("MPLBACKEND", "Agg")
pytest.register_assert_rewrite("tests.support")


@pytest.fixture
def run(capsys):
    """Run the command line in this process: returns its exit status, output and errors."""
    from svm_qp.cli.app import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run
