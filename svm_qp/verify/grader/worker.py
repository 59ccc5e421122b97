"""The child's side: load a Python solver once, then call it on each problem that arrives.

Requests are pickles and replies are JSON, so that the grader never runs the solver's code.
"""

import faulthandler
import json
import linecache
import os
import pickle
import random
import reprlib
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InvalidInputError

CONVENTION = (
    "The call is solve(X, y, C, kernel), and kernel takes two matrices, not two points: "
    "kernel(X, X) is the Gram matrix."
)

END = b"\0"
"""Follows each reply."""

loading = False
"""This process is importing a solver, which may itself call `grade` at its top level."""


def main() -> None:
    """Serve requests. The solver gets an empty input, and all that it prints goes to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()

    def send(reply: dict[str, Any]) -> None:
        faulthandler.cancel_dump_traceback_later()
        replies.write(json.dumps(reply).encode() + END)
        replies.flush()

    def receive() -> Any:
        seconds, request = pickle.load(requests)
        faulthandler.dump_traceback_later(seconds)  # shows where a hang is
        return request

    solver, reply = _load(*receive())
    send(reply)
    while solver is not None:
        send(_call(solver, *receive()))


def vet(alpha: Any, b: Any, n: int) -> dict[str, Any]:
    """The reply for an answer: alpha as n floats and b as one, or what is ``malformed``."""
    reply = {}
    for name, value, shape in (("alpha", alpha, (n,)), ("b", b, ())):
        wanted = f"{n} numbers, one for each row" if shape else "one number"
        try:
            if np.iscomplexobj(value):
                raise TypeError
            array = np.asarray(value, dtype=float)
        except (TypeError, ValueError, OverflowError):
            return {"malformed": f"{name} must be {wanted}, but it is {reprlib.repr(value)}."}
        if array.squeeze().shape != shape:
            return {"malformed": f"{name} must be {wanted}, but its shape is {array.shape}."}
        reply[name] = array.squeeze().tolist()
    return reply


def _load(kind: str, *details: Any) -> tuple[Callable[..., Any] | None, dict[str, Any]]:
    global loading
    loading = True
    try:
        solver = _from_file(*details) if kind == "file" else _from_pickle(*details)
    except BaseException as error:
        if kind == "file":
            return None, {"error": _traceback(error)}
        return None, {"refused": f"the solver cannot be rebuilt in a child process: {error!r}"}
    finally:
        loading = False
    if not callable(solver):
        return None, {"refused": "{} defines no function named {}".format(*details)}
    return solver, {}


def _from_file(path: str, name: str) -> Any:
    file = Path(path).absolute()
    loader = SourceFileLoader(file.stem, str(file))
    spec = spec_from_loader(file.stem, loader)
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules.setdefault(file.stem, module)
    sys.argv[:] = [path]
    sys.path.insert(0, str(file.parent))
    try:
        loader.exec_module(module)
    except SystemExit:  # the end of a script that has no __main__ guard
        if not hasattr(module, name):
            raise
    return getattr(module, name, None)


def _from_pickle(pickled: bytes, cells: dict[str, Any]) -> Any:
    linecache.cache.update(cells)
    return pickle.loads(pickled)


def _call(solver: Callable[..., Any], seed: int, X: Any, y: Any, C: float, kernel: Any) -> Any:
    # A solver that picks its pairs at random then fails in the same way when it is replayed.
    random.seed(seed)
    np.random.seed(seed % 2**32)
    n = len(y)
    try:
        answer = solver(X.copy(), y.copy(), C, kernel)
        if isinstance(answer, tuple | list) and len(answer) == 2 and answer[1] is not None:
            return vet(answer[0], answer[1], n)
        return {"malformed": f"It must return (alpha, b), but it returned {reprlib.repr(answer)}."}
    except BaseException as error:
        never_entered = error.__traceback__ and error.__traceback__.tb_next is None
        misused = never_entered or isinstance(error, InvalidInputError)
        return {"error": _traceback(error) + (f"\n\n{CONVENTION}" if misused else "")}


def _traceback(error: BaseException) -> str:
    """The traceback, from the first frame that is the user's."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith((__file__, "<frozen ")):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))[-20_000:].rstrip()
