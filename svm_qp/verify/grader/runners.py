"""Ask a solver for an answer: a Python function or class, one in a file, or any program."""

import dataclasses
import json
import pickle
import re
import shlex
import signal
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._support.arrays import Array, json_ready
from ...errors import InvalidInputError
from ...problems import Problem
from ...tolerances import CHECK_TOL
from ..steps.check import StepReport, check_steps
from ..steps.rules import Quantity
from . import worker
from .calling import Attributes, vet
from .faults import Fault, Symptom
from .location import Location
from .pickling import notebook_cells, pickled
from .process import Output, Process

LOADING_SECONDS = 15.0
"""Added to the time limit for starting Python and importing the solver."""

GRACE_SECONDS = 0.5
"""The time that a hung worker gets to say where it is."""

TRACING_SECONDS = 60.0
"""The longest wait for a traced call and its reading. The recorder stops sooner."""

STEPPING_SECONDS = 5.0
"""How long a program's steps are collected for."""

SUFFIXES = ".py", ".ipynb"

_START = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    f"import svm_qp.kernels.vector, {worker.__name__} as worker; worker.main()"
)


@dataclass(frozen=True, eq=False)
class Reply:
    """An alpha and a b, or the ``finding`` that explains why there are none.

    Attributes:
        printed: the last lines of the solver's own output.
        restart: the process was lost, and another will be slow to start.
    """

    alpha: Array | None = None
    b: float | None = None
    finding: Symptom | None = None
    printed: str = ""
    seconds: float = 0.0
    restart: bool = False

    @property
    def is_late(self) -> bool:
        """It ran out of time, perhaps after its fit."""
        return self.finding is not None and self.finding.fault == Fault.HANG


class Traced(NamedTuple):
    """The faulty line and the steps, as far as they show, and what their check leaves unsaid."""

    location: Location | None = None
    steps: StepReport | None = None
    remark: str = ""


class Runner(ABC):
    """A way to reach a solver.

    Attributes:
        name: what to call it in a report.
        arguments: what names it on the command line, or None for a function in memory.
        variable: what names a function in the caller's script or notebook, if anything does.
        unloadable: the solver failed before it saw a problem, so no problem is to blame.
    """

    name: str
    arguments: list[str] | None = None
    variable = "solver"
    unloadable = False

    @abstractmethod
    def ask(self, problem: Problem, seconds: float, seed: int) -> Reply:
        """The solver's reply to one problem, within a time limit."""

    @abstractmethod
    def trace(self, problem: Problem, fault: Fault, seed: int) -> Traced | None:
        """What a rerun shows, or None if the fault did not recur."""

    def mend(self, problem: Problem, seconds: float) -> Location | None:
        """The line where one edit mends what was traced. Nothing may be asked after this."""
        return None

    def close(self) -> None:  # noqa: B027
        """End any process that is still running."""


class PythonRunner(Runner):
    """One worker serves every problem, and is replaced only if it is stuck or dies.

    The solver is a function or class, or its file and its name there. ``submission`` is the
    student's file or folder, if it is one of a class's.
    """

    def __init__(
        self,
        solver: Callable[..., Any] | tuple[str | Path, str],
        tol: float,
        names: Attributes,
        submission: Path | None = None,
    ) -> None:
        self._tol, self._names = tol, names
        self._opaque = False  # it has no source to trace, or ends its process
        self._process: Process | None = None
        self._leads: dict[Problem, int] = {}  # that this process holds
        if callable(solver):
            name = getattr(solver, "__name__", "")
            self.name = name if name.isidentifier() else "solver"
            bound = [key for key, value in vars(sys.modules["__main__"]).items() if value is solver]
            self.variable = next((key for key in bound if not key.startswith("_")), self.variable)
            self._source: tuple[Any, ...] = ("pickle", pickled(solver), notebook_cells())
        else:
            self.name = f"{solver[0]}:{solver[1] or 'solve'}"
            self.arguments = [self.name]
            self._source = ("file", str(solver[0]), solver[1], submission)

    def ask(self, problem: Problem, seconds: float, seed: int) -> Reply:
        if failure := self._start(seconds):
            return failure
        return self._request(worker.Request(problem, seed, self._tol, self._names), seconds)[0]

    def trace(self, problem: Problem, fault: Fault, seed: int) -> Traced | None:
        if self._opaque or self._start(TRACING_SECONDS):
            return Traced()
        request = worker.Request(problem, seed, self._tol, self._names, fault)
        fields = self._request(request, TRACING_SECONDS)[1]
        self._opaque = not fields or "opaque" in fields
        if fields.get("repeated") is False:
            return None
        if "lead" in fields:
            self._leads[problem] = fields["lead"]
        if steps := fields.get("steps"):
            steps["quantity"] = steps["quantity"] and Quantity(steps["quantity"])
            steps = StepReport(**steps | {"values": tuple(map(tuple, steps["values"]))})
        return Traced(_location(fields), steps)

    def mend(self, problem: Problem, seconds: float) -> Location | None:
        if problem not in self._leads:
            return None
        request = worker.Mending(self._leads[problem], seconds)
        return _location(self._request(request, TRACING_SECONDS + seconds)[1])

    def close(self) -> None:
        if self._process is not None:
            self._process.close()
            self._process, self._leads = None, {}

    def _start(self, seconds: float) -> Reply | None:
        """Start a worker if there is none. The reply, if any, says why that failed."""
        if self._process is not None:
            return None
        self._process = Process([sys.executable, "-uBc", _START, *map(str, sys.path)])
        if not (reply := self._request(self._source, seconds + LOADING_SECONDS)[0]).finding:
            return None
        self.close()
        self.unloadable = True
        evidence = f"The solver could not be imported. {reply.finding.evidence}"
        return dataclasses.replace(reply, finding=Symptom(reply.finding.fault, evidence))

    def _request(self, request: Any, seconds: float) -> tuple[Reply, dict[str, Any]]:
        assert self._process is not None
        start, message = time.monotonic(), pickle.dumps((seconds, request))
        output = self._process.exchange(message, seconds + GRACE_SECONDS, until=worker.END)
        took = time.monotonic() - start
        ours = (worker.OWN_FILES, '"<string>"', '"<frozen ', "Extension modules: ", "Timeout (")
        lines = output.stderr.splitlines()
        printed = _last_lines([line for line in lines if not any(part in line for part in ours)])
        if not output.stdout.endswith(worker.END.decode()):
            self.close()
            return Reply(None, None, _silence(output, seconds), printed, took, restart=True), {}
        fields = json.loads(output.stdout[:-1].splitlines()[-1])
        if "refused" in fields:
            raise InvalidInputError(fields["refused"])
        return _reply(fields, printed, took), fields


class ProgramRunner(Runner):
    """A program that is started for each problem, reads JSON and writes JSON."""

    def __init__(self, command: str | Sequence[str | Path], tol: float) -> None:
        try:
            words = [command] if isinstance(command, Path) else command
            self._words = shlex.split(words) if isinstance(words, str) else list(map(str, words))
        except (ValueError, TypeError) as error:
            raise InvalidInputError(f"cannot read the command {command!r}: {error}") from error
        if not self._words:
            raise InvalidInputError("the command is empty; give one such as 'node smo.js'")
        self.name, self._tol = shlex.join(self._words), tol
        self.arguments = ["--exec", self.name]

    def ask(self, problem: Problem, seconds: float, seed: int) -> Reply:
        start, output = time.monotonic(), self._run(problem, seconds)
        took = time.monotonic() - start
        answers = (found for found in _with_alpha(output.stdout, last_first=True) if "b" in found)
        if output.status == 0 and (answer := next(answers, None)):
            fields = vet(answer["alpha"], answer["b"], problem.n)
            return _reply(fields, _last_lines(output.stderr.splitlines()), took)
        evidence = 'Its output must hold a JSON object such as {"alpha": [0.5, 0.5], "b": -1}.'
        finding = (
            Symptom(Fault.SHAPE, evidence) if output.status == 0 else _silence(output, seconds)
        )
        lines = output.stdout.splitlines() + output.stderr.splitlines()
        return Reply(finding=finding, printed=_last_lines(lines), seconds=took)

    def trace(self, problem: Problem, fault: Fault, seed: int) -> Traced | None:
        output = self._run(problem, 1.0 if fault == Fault.HANG else STEPPING_SECONDS, steps=True)
        steps = list(_with_alpha(output.opening))
        if output.status == 0 and output.opening == output.stdout:
            steps = steps[:-1]  # the answer
        if not steps:
            return Traced()
        try:
            report = check_steps(problem, steps, max(self._tol / 10, CHECK_TOL))
        except InvalidInputError as error:
            return Traced(remark=f" What it printed could not be checked as steps: {error}.")
        is_idle = len(steps) > 1 and all(step["alpha"] == steps[0]["alpha"] for step in steps)
        remark = " No step that it printed moves alpha, so check their L, H and eta."
        is_short = report.ok and fault in (Fault.STOPPED_EARLY, Fault.HANG)
        return Traced(steps=report, remark=remark * (is_idle and is_short))

    def _run(self, problem: Problem, seconds: float, **more: Any) -> Output:
        request = describe(problem) | {"tol": self._tol, "K": problem.kernel(problem.X).tolist()}
        request |= {"form": problem.form, **more}
        with closing(Process(self._words)) as process:
            return process.exchange(f"{json.dumps(request)}\n".encode(), seconds)


def describe(problem: Problem) -> dict[str, Any]:
    """A problem as JSON values. The hard margin's C is null."""
    kernel = {"name": type(problem.kernel).__name__.lower(), **vars(problem.kernel)}
    parameter = {problem.parameter_name or "C": json_ready(problem.parameter)}
    y = problem.y.astype(int).tolist()
    return {"n": problem.n, **parameter, "y": y, "X": problem.X.tolist(), "kernel": kernel}


def _reply(fields: dict[str, Any], printed: str, seconds: float) -> Reply:
    finding = None
    if "error" in fields:
        finding = Symptom(Fault.CRASH, f"It raised an exception.\n{fields['error']}")
    elif "malformed" in fields:
        finding = Symptom(Fault.SHAPE, fields["malformed"])
    elif "late" in fields:
        finding = _late(fields["late"], predicting="alpha" in fields)
    elif fields.get("mispredicts"):
        finding = Symptom(Fault.PREDICTION, fields["mispredicts"], optimal=True)
    given = fields.get("alpha") or fields.get("alpha_alone")
    alpha = np.array(given) if given else None
    return Reply(alpha, fields.get("b"), finding, printed, seconds)


def _location(fields: dict[str, Any]) -> Location | None:
    return Location(**fields["location"]) if fields.get("location") else None


def _silence(output: Output, seconds: float) -> Symptom:
    """Why a process gave no answer."""
    if output.status is None:
        return _late(seconds)
    if output.status < 0:
        cause = f"signal {-output.status} ({signal.strsignal(-output.status)})"
        return Symptom(Fault.CRASH, f"Its process was killed by {cause}.")
    return Symptom(Fault.CRASH, f"Its process ended with exit status {output.status}.")


def _late(seconds: float, predicting: bool = False) -> Symptom:
    if predicting:
        text = f"Its fit ended, but it gave no predictions within {seconds:.3g} s."
        return Symptom(Fault.HANG, text, hint="predicting", optimal=True)
    return Symptom(Fault.HANG, f"It gave no answer within {seconds:.3g} s.")


def _with_alpha(stdout: str, last_first: bool = False) -> Iterator[dict[str, Any]]:
    """The JSON objects that hold an alpha, whatever else was printed around them."""
    text = re.sub(r"(?i)-?\bnan\b", "NaN", stdout)  # as printf spells them
    text = re.sub(r"(?i)\binf(inity)?\b", "Infinity", text)
    starts = [match.start() for match in re.finditer(r'\{\s*"', text)]
    for start in starts[:-1001:-1] if last_first else starts[:10_000]:
        with suppress(ValueError, RecursionError):
            if "alpha" in (found := json.JSONDecoder().raw_decode(text, start)[0]):
                yield found


def _last_lines(lines: list[str]) -> str:
    return "\n".join(line[:200] for line in lines[-20:]).strip("\n")


def file_and_name(solver: Any) -> tuple[str, str]:
    """The two parts of "FILE:NAME"."""
    if not isinstance(solver, str | Path):
        raise InvalidInputError(
            "the solver must be a function solve(X, y, C, kernel), a class or 'FILE.py:FUNCTION', "
            f"not {type(solver).__name__}"
        )
    path, _, name = str(solver).rpartition(":")
    if not path or not name.isidentifier():
        raise InvalidInputError(f"name the solver as FILE.py:FUNCTION, not {str(solver)!r}")
    if not Path(path).is_file():
        raise InvalidInputError(f"there is no file {path}")
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InvalidInputError(
            f"{path} is not a .py file or a notebook; use --exec for another language"
        )
    return path, name
