"""The child's side: load a Python solver once, then call it on each problem that arrives.

Requests are pickles and replies are JSON, so that the grader never runs the solver's code.
"""

import faulthandler
import json
import linecache
import os
import pickle
import random
import signal
import traceback
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InvalidInputError
from ...problems import Problem
from . import calling, notebook
from .faults import LEEWAY, Fault, Symptom
from .loading import from_file
from .location import Location
from .tracing.recorder import CutOff, Recorder, same

END = b"\0"
"""Follows each reply."""

RECORDING_SECONDS, UNRECORDED_SECONDS = 5.0, 20.0

STUCK_SECONDS = 0.3
"""This long after the alarm, another thread shows where compiled code hangs.

It must not come first: reading the frames of Python code as it runs can crash the process.
"""

OWN_FILES = str(Path(__file__).parent) + os.sep

loading = False
"""This process is importing a solver, which may itself call `grade` at its top level."""


@dataclass(frozen=True)
class Request:
    """A problem to solve. With ``trace``, the call is recorded, to locate that fault."""

    problem: Problem
    seed: int
    tol: float
    names: calling.Attributes
    trace: Fault | None = None


@dataclass(frozen=True)
class Mending:
    """Try edits for so many seconds, on the ``lead`` that a trace's reply gave."""

    lead: int
    seconds: float


_leads: list[Callable[[float], Location | None]] = []
"""For each trace, the search that would follow from it."""


def main() -> None:
    """Serve requests. The solver gets an empty input, and all that it prints goes to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    signal.signal(signal.SIGALRM, _cut_off)
    calling.accept_single_points()

    def send(reply: dict[str, Any]) -> None:
        faulthandler.cancel_dump_traceback_later()
        replies.write(json.dumps(reply).encode() + END)
        replies.flush()

    def receive() -> tuple[float, Any]:
        seconds, request = pickle.load(requests)
        faulthandler.dump_traceback_later(seconds + STUCK_SECONDS)
        return seconds, request

    solver, reply = _load(*receive()[1])
    send(reply)
    while solver is not None:
        seconds, request = receive()
        if isinstance(request, Mending):
            send(_mend(request))
        else:
            send(_trace(solver, request) if request.trace else _call(solver, request, seconds))


def _cut_off(*_: Any) -> None:
    faulthandler.dump_traceback(2, all_threads=False)
    raise CutOff


def _load(kind: str, *details: Any) -> tuple[Callable[..., Any] | None, dict[str, Any]]:
    global loading
    loading = True
    try:
        if kind == "file":
            solver = from_file(details[0], details[1] or "solve", details[2])
        else:
            solver = _from_pickle(*details)
    except BaseException as error:
        if kind == "file":
            return None, {"error": _traceback(error)}
        return None, {"refused": f"the solver cannot be rebuilt in a child process: {error!r}"}
    finally:
        loading = False
    if not callable(solver):
        wanted = f"function named {details[1] or 'solve'}, nor " + (
            "a class of that name" if details[1] else "a class with a fitting method"
        )
        return None, {"refused": f"{details[0]} defines no {wanted}"}
    return solver, {}


def _from_pickle(pickled: bytes, cells: dict[str, Any]) -> Any:
    linecache.cache.update(cells)
    return pickle.loads(pickled)


def _solve(solver: Callable[..., Any], request: Request, problem: Problem) -> tuple[dict, Any]:
    # A solver that picks its pairs at random then fails in the same way when it is replayed.
    random.seed(request.seed)
    np.random.seed(request.seed % 2**32)
    return calling.solve(solver, problem, request.names)


def _call(
    solver: Callable[..., Any], request: Request, seconds: float, recorder: Recorder | None = None
) -> dict[str, Any]:
    """Solve. A hang in Python is interrupted, so that this process can take the next problem."""
    problem, solve = request.problem, partial(_solve, solver, request, request.problem)
    reply: dict[str, Any] = {}
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, seconds)
            reply, model = recorder.run(solve) if recorder else solve()
            if model is not None and "alpha" in reply and not recorder:
                answer = np.array(reply["alpha"]), reply["b"], LEEWAY * request.tol
                reply["mispredicts"] = calling.misprediction(model, problem, *answer)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except CutOff:
        return reply | {"late": seconds}
    except BaseException as error:
        text = _traceback(error)
        if "alpha" in reply:
            return reply | {"mispredicts": f"It raised an exception on new points.\n{text}"}
        is_miscalled = isinstance(error, InvalidInputError) or "is not callable" in str(error)
        if _users_frames(error) is None or is_miscalled:
            text += f"\n\n{calling.convention(solver, problem, request.names)}"
        return {"error": text}
    return reply


def _trace(solver: Callable[..., Any], request: Request) -> dict[str, Any]:
    """Record a call. If the fault shows again, the reply says where it is."""
    problem, alpha, b = request.problem, None, None
    reply = _call(solver, request, RECORDING_SECONDS, recorder := Recorder(problem.X.shape))
    if not recorder.events:
        return {"opaque": True}

    from .diagnosis import diagnose  # slow to import, and not needed for a pass
    from .mending.mend import Lead
    from .tracing.locate import Locator

    if "late" in reply and request.trace in (Fault.STOPPED_EARLY, Fault.B_OUTSIDE, Fault.B_SIGN):
        # If alpha never moves again, then the rest of the run has nothing more to show.
        whole = _call(solver, request, UNRECORDED_SECONDS)
        ends = (history[-1] for history in recorder.vectors.values() if history)
        times = [end.time for end in ends if same(end.content, whole.get("alpha"))]
        if times and max(times) < len(recorder.events) / 2:
            reply = whole
    if "alpha" in reply:
        alpha, b = np.array(reply["alpha"]), reply["b"]
        symptom = diagnose(problem, alpha, b, request.tol)
    elif "late" in reply:  # if it does not hang, its first steps can still be checked
        symptom = Symptom(Fault.HANG if request.trace == Fault.HANG else Fault.SHAPE, "")
    else:
        symptom = Symptom(Fault.CRASH, "") if "error" in reply else None
    if symptom is None or ("late" not in reply and symptom.fault != request.trace):
        return {"repeated": False}
    try:
        with np.errstate(all="ignore"):
            locator = Locator(problem, recorder, symptom, alpha, b, request.tol)
            location = locator.locate()
            lead = Lead(locator, location, request.tol, request.seed)
    except Exception:  # a program can be stranger than the tracer expects; then it cannot tell
        return {"repeated": True, "trouble": traceback.format_exc()}
    _leads.append(partial(lead.mended, lambda p: _solve(solver, request, p)[0]))
    steps = None if locator.steps is None else vars(locator.steps)
    found = {"location": location and asdict(location), "steps": steps, "lead": len(_leads) - 1}
    return {"repeated": True, **found}


def _mend(request: Mending) -> dict[str, Any]:
    try:
        with np.errstate(all="ignore"):
            location = _leads[request.lead](request.seconds)
    except Exception:  # as for a trace
        return {"trouble": traceback.format_exc()}
    return {"location": location and asdict(location)}


def _users_frames(error: BaseException) -> Any:
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith((OWN_FILES, "<frozen ")):
        frames = frames.tb_next
    return frames


def _traceback(error: BaseException, explained: tuple[str, ...] = ()) -> str:
    """The traceback, from the first frame that is the user's."""
    frames = None if isinstance(error, SyntaxError) else _users_frames(error)
    text = "".join(traceback.format_exception(type(error), error, frames))[-20_000:].rstrip()
    name = error.name if isinstance(error, NameError) else None
    if name and name in notebook.unset and name not in explained:
        cause = _traceback(notebook.unset[name], (*explained, name))
        text += f"\n\nThe statement that sets {name} had failed:\n{cause}"
    return text
