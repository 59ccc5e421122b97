import gc

import numpy as np
import pytest

from svm_qp.verify.grader import calling
from svm_qp.verify.grader.diagnosis import diagnose
from svm_qp.verify.grader.faults import Fault, Symptom
from svm_qp.verify.grader.suite import build_suite
from svm_qp.verify.grader.tracing import recorder
from svm_qp.verify.grader.tracing.locate import Locator
from tests.verify.grader.faulty import loaded

SMALL = [trial.problem for trial in build_suite(0) if trial.problem.n <= 16]


@pytest.fixture(autouse=True)
def frozen_heap():
    """Collecting all of pytest's objects can take longer than a run in this process is given."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def locations(tmp_path, monkeypatch):
    """Where the tracer points, on each small problem that a solver fails."""
    monkeypatch.setattr(recorder, "MOST_EVENTS", 6000)

    def locations(text, name="solve", most=3, in_b=True, problems=slice(None)):
        names = loaded(text, tmp_path)
        found = []
        for problem in SMALL[problems]:
            record, alpha, b = recorder.Recorder(problem.X.shape), None, None
            with np.errstate(all="ignore"):
                try:
                    reply = record.run(
                        lambda p=problem: calling.solve(names[name], p, calling.Attributes())[0]
                    )
                    alpha, b = np.array(reply["alpha"]), reply["b"]
                    symptom = diagnose(problem, alpha, b, 1e-3)
                except recorder.CutOff:
                    symptom = Symptom(Fault.HANG, "")
                except (ValueError, TypeError, IndexError, SystemExit):
                    symptom = Symptom(Fault.CRASH, "")
                if symptom and (in_b or not symptom.optimal):
                    found.append(Locator(problem, record, symptom, alpha, b, 1e-3).locate())
            if sum(map(bool, found)) == most:
                break
        return found

    return locations
