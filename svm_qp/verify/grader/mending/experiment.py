"""Run a solver, edited or not, on small problems: quickly, and with no effect outside."""

import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import cache, partial
from typing import Any

import numpy as np

from ....problems import Problem
from ....solution.answer import check
from ..faults import LEEWAY
from ..tracing.recorder import CutOff, Recorder, own_statements
from ..tracing.run import Run

TICK_SECONDS = 0.001

WAITING_SECONDS = 2.0
"""A run is given processor time. It may spend so long again asleep, or waiting for a core."""

RECORDED_EVENTS, RECORDING_SECONDS = 2000, 0.5

IDLING_ROWS = 20
"""Many solvers idle at the optimum for a fixed count. They get the time of so many rows."""

Solve = Callable[[Problem], dict[str, Any]]

OUTSIDE = "os.", "shutil.", "subprocess.", "socket."
"""The prefixes of the audit events that are refused, as is opening a file to write."""


class Experiment:
    """``solve`` gives a reply's fields. b may have its own fault, so it is judged only ``with_b``.

    ``alpha`` is what the solver calls it. A run that is cut off is judged by what that holds.
    A *pace* is the seconds that a problem gets for each pair of rows.
    """

    def __init__(self, solve: Solve, alpha: str, with_b: bool, tol: float) -> None:
        self._solve, self._alpha, self.with_b, self._tol = solve, alpha, with_b, tol
        self._ends: tuple[float, float] | None = None  # of the run under way, on two clocks
        self._is_right = cache(self._judge)  # many edits give the same answer
        self._statements = cache(own_statements)
        self.pace = 0.0  # that the last run kept, or 0 if it was cut off
        self.waits = True  # for the b of a run that is cut off with the right alphas
        self.has_idled = False  # such a run did return

    @contextmanager
    def confined(self) -> Iterator[None]:
        """Take over the alarm, drop what is printed, and refuse to alter files or run programs."""

        def audit(event: str, arguments: tuple) -> None:
            writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if self._ends and (writes or event.startswith(OUTSIDE)):
                raise PermissionError(event)

        def tick(*_: Any) -> None:
            ends = self._ends
            if ends and (time.thread_time() > ends[0] or time.monotonic() > ends[1]):
                raise CutOff

        sys.addaudithook(audit)
        handler = signal.signal(signal.SIGALRM, tick)
        try:
            with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
                yield
        finally:
            signal.signal(signal.SIGALRM, handler)

    def passes(self, problem: Problem, pace: float) -> bool | None:
        """Whether the solver's answer is right. None if it ran out of time short of it."""
        began = time.thread_time()
        reply = self._within(pace * problem.n**2, partial(self._solve, problem))
        self.pace = 0 if "held" in reply else (time.thread_time() - began) / problem.n**2
        if any(self._is_right(problem, alpha, None) for alpha in reply.get("held", ())):
            if not self.with_b:
                return True
            verdict = self.returns_rightly(problem, pace) if self.waits else None
            self.has_idled |= verdict is not None
            return verdict
        return self._verdict(problem, reply)

    def returns_rightly(self, problem: Problem, pace: float, with_b: bool = False) -> bool | None:
        """The same, with the time to idle at the optimum and return."""
        reply = self._within(pace * IDLING_ROWS**2, partial(self._solve, problem))
        return self._verdict(problem, reply, with_b)

    def recorded(self, problem: Problem, events: int = RECORDED_EVENTS) -> Run:
        """The start of its run."""
        recorder = Recorder(problem.X.shape, events, self._statements)
        reply = self._within(RECORDING_SECONDS, lambda: recorder.run(lambda: self._solve(problem)))
        alpha = np.array(reply["alpha"]) if "alpha" in reply else None
        return Run(problem, recorder, alpha, self._tol)

    def _verdict(
        self, problem: Problem, reply: dict[str, Any], with_b: bool = False
    ) -> bool | None:
        if "held" in reply:
            return None
        b = reply.get("b") if self.with_b or with_b else None
        return "alpha" in reply and self._is_right(problem, tuple(reply["alpha"]), b)

    def _judge(self, problem: Problem, alpha: tuple[float, ...], b: float | None) -> bool:
        is_answer = len(alpha) == problem.n and np.isfinite([*alpha, b or 0.0]).all()
        return bool(is_answer and check(problem, alpha, b, LEEWAY * self._tol).ok)

    def _within(self, seconds: float, solve: Callable[[], dict]) -> dict[str, Any]:
        """Its reply, or the alphas it ``held`` when cut off. The alarm repeats, if it is caught."""
        try:
            try:
                self._ends = (
                    time.thread_time() + seconds,
                    time.monotonic() + seconds + WAITING_SECONDS,
                )
                signal.setitimer(signal.ITIMER_REAL, seconds, TICK_SECONDS)
                return solve()
            finally:
                self._ends = None
                signal.setitimer(signal.ITIMER_REAL, 0)
        except CutOff as cut:
            return {"held": _arrays_named(self._alpha, cut)}
        except BaseException:
            return {}


def _arrays_named(name: str, error: BaseException) -> set[tuple[float, ...]]:
    """The variables and attributes of that name, in the calls that an exception ended."""
    found = set()
    for frame, _ in traceback.walk_tb(error.__traceback__):
        objects = (getattr(each, "__dict__", {}) for each in frame.f_locals.values())
        for scope in (frame.f_locals, frame.f_globals, *objects):
            with suppress(TypeError, ValueError):
                if name in scope:
                    found.add(tuple(np.array(scope[name], dtype=float).ravel().tolist()))
    return found
