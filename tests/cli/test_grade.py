import json
import shlex

import pytest

from tests.verify.grader.faulty import FAULTY, SOLVERS


def test_a_right_solver_exits_0(run, tmp_path):
    plot = tmp_path / "plot.png"
    status, out, _ = run("grade", f"{SOLVERS}/plain.py:solve", "--linear-only", "--plot", plot)
    assert status == 0 and out.startswith("PASSED") and not plot.exists()


def test_a_failure_prints_a_command_that_replays_it(run, tmp_path):
    file = tmp_path / "a student's smo.py"
    file.write_text(FAULTY["b from the first support vector"].text)
    status, out, _ = run("grade", f"{file}:solve", "--seed", 2, "--problem", "random-10")
    assert status == 1 and "b is outside its interval" in out

    program, *replay = shlex.split(out.splitlines()[-1])
    status, out, _ = run(*replay, "--json", "--plot", tmp_path / "plot.svg")
    record = json.loads(out)
    assert (program, status, record["passed"], record["fault"]) == ("svm-qp", 1, False, "b_outside")
    example = record["counterexample"]
    assert example["n"] < 10 and example["b"] != pytest.approx(example["reference"]["b"], abs=1e-3)
    assert (tmp_path / "plot.svg").stat().st_size


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "give one solver"),
        (("absent.py:solve",), "no file"),
        (("--exec", "./absent"), "cannot run"),
        (("--exec", "true", "--problem", "square", "--rows", "1-3"), "--rows takes"),
        (("--exec", "true", "--plot", "plot.txt"), "plot.txt"),
    ],
)
def test_bad_input_exits_2(run, arguments, message):
    status, out, err = run("grade", *arguments)
    assert (status, out) == (2, "") and message in err
