import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from svm_qp.verify.grader.process import Process


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def gone(pids):
    for pid in pids.split():
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
                return False
    return bool(pids)


def test_a_child_that_ends_takes_its_children_along():
    with closing(Process(["sh", "-c", "sleep 100 & echo $!"])) as process:
        output = process.exchange(b"", 60)
        assert output.status == 0 and not gone(output.stdout)
    assert eventually(lambda: gone(output.stdout))


def test_a_grandchild_that_left_the_group_is_ended():
    script = (
        "import os, subprocess; child = subprocess.Popen(['sleep', '100'], start_new_session=True);"
        "print(os.getpid(), child.pid, flush=True); child.wait()"
    )
    with closing(Process([sys.executable, "-c", script])) as process:
        output = process.exchange(b"", 60, until=b"\n")
        assert output.status is None and not gone(output.stdout)
    assert eventually(lambda: gone(output.stdout))


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_grader(tmp_path, blow):
    pids = tmp_path / "pids"
    solver = ["sh", "-c", "trap '' INT TERM; sleep 100 & echo $$ $! > new; mv new pids; wait"]
    script = (
        "import signal, svm_qp as sq; signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"sq.grade(command={solver}, time_limit=100)"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as grader:
        assert eventually(pids.exists)
        grader.send_signal(blow)
    assert eventually(lambda: gone(pids.read_text()))
