"""`grade_folder`: mark a class's submissions, with a row and a feedback file for each."""

import csv
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib

from ..._support.arrays import as_count
from ..._support.files import replacing
from ..._support.tables import Block, Report, Table, listing, printable
from ...errors import InvalidInputError
from .choosing import runner, solvers
from .faults import Fault
from .grading import Settings
from .ready import ready_solvers
from .results import Grade
from .runners import SUFFIXES
from .submission import candidates, is_visible, source_files
from .suite import Group

PROPERTIES = {
    "feasible": None,
    "alphas_optimal": Group.PLAIN,
    "b_right": None,
    "duplicates": Group.DUPLICATES,
    "rescaled": Group.RESCALED,
    "kernels": Group.KERNEL,
}
"""Each property, and the group of problems on which it asks for optimal alphas."""

PACKED = ".zip", ".tar", ".tgz", ".rar", ".7z"

LONGEST_NAME = 200
"""Bytes of a submission's name that its feedback file keeps. File systems allow 255."""

_INFEASIBLE = Fault.BOX, Fault.EQUALITY, Fault.SIGNED_ALPHA, Fault.SCALE


@dataclass(frozen=True)
class Mark:
    """One submission's result.

    Attributes:
        submission: the file's name, or the folder's with a slash.
        grade: its grade, or None if it could not be graded.
        error: why it could not.
        ready_solvers: those that it imports. They do not change the mark.
        solvers: the file and the name that were graded, and then any others that it holds.
    """

    submission: str
    grade: Grade | None
    error: str
    ready_solvers: tuple[str, ...]
    solvers: tuple[str, ...] = ("",)

    def row(self, groups: set[Group]) -> dict[str, Any]:
        """Its line of the spreadsheet: a percentage for each property that these groups test."""
        grade = self.grade
        shares = {} if grade is None else _shares(grade)
        tested = (name for name, group in PROPERTIES.items() if group is None or group in groups)
        marks = {name: shares.get(name, 0.0) for name in tested}
        location = None if grade is None else grade.location
        return {
            "submission": self.submission,
            "mark": round(100 * sum(marks.values()) / len(marks), 1),
            "passed": bool(grade),
            "solved": 0 if grade is None else grade.solved,
            **{name: round(100 * share, 1) for name, share in marks.items()},
            "ready_solver": " ".join(self.ready_solvers),
            "fault": "not_graded" if grade is None else grade.fault or "",
            "line": location.line if location else "",
            "diagnosis": self.error if grade is None else _summary(grade),
            "solver": self.solvers[0],
            "other_solvers": ", ".join(self.solvers[1:]),
        }


@dataclass(frozen=True, repr=False)
class Marks(Report):
    """The marks of a class.

    Attributes:
        marks: a `Mark` for each submission, in the order of their names.
        rows: the same as the spreadsheet has them.
        ignored: the other files in the folder.
    """

    marks: tuple[Mark, ...]
    rows: tuple[dict[str, Any], ...]
    ignored: tuple[str, ...]

    def blocks(self) -> Sequence[Block]:
        """A line for each submission."""
        header = "submission", "fault", "ready_solver", "solved", "mark"
        rows = [[row[name] for name in header] for row in self.rows]
        passed = sum(row["passed"] for row in self.rows)
        text = f"{passed} of {len(rows)} passed."
        if several := [row["solver"] for row in self.rows if row["other_solvers"]]:
            text += f" Of several solvers in one submission, these were graded: {listing(several)}."
        if self.ignored:
            text += f" These are no submissions: {listing(self.ignored)}."
        return [Table([name.replace("_", " ") for name in header], rows, text_columns=3), text]


def grade_folder(
    folder: str | Path,
    csv: str | Path | None = None,
    *,
    name: str | None = None,
    feedback: str | Path | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> Marks:
    """Grade every submission in a folder, several at a time. This is no sandbox.

    Args:
        folder: holds a module, a notebook or a folder of them for each student.
        csv: where to write a row for each, whatever went wrong with it.
        name: the function or class. By default ``solve``, or else a class with a ``fit``.
        feedback: the folder for each one's report. By default it is beside ``csv``.
        jobs: how many to grade at once. By default, one for each core.
        progress: gets the number done and the number in all.
        **options: those of `grade`, such as ``tol``, ``form`` and ``time_limit``.

    Returns:
        The marks.

    Raises:
        InvalidInputError: an option is out of range, the folder holds no submission, or a file
            cannot be written.
    """
    settings, folder = Settings(**options), Path(folder)
    workers = -1 if jobs is None else as_count(jobs, "jobs")
    if csv is not None:
        if Path(csv).is_dir() or Path(csv).suffix in SUFFIXES or not Path(csv).parent.is_dir():
            raise InvalidInputError(f"cannot write {csv}: name a .csv file in a folder that exists")
        feedback = feedback or Path(csv).with_name(f"{Path(csv).stem}-feedback")
    outputs = [Path(path).resolve() for path in (csv, feedback) if path]
    if not folder.is_dir():
        raise InvalidInputError(f"there is no folder {folder}")
    entries = [path for path in sorted(folder.iterdir()) if is_visible(path.name)]
    entries = [path for path in entries if path.resolve() not in outputs]
    if not (found := [*filter(_is_submission, entries)]):
        raise InvalidInputError(f"{folder} holds no .py file, notebook or folder")
    if feedback:
        try:
            Path(feedback).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidInputError(f"cannot write {feedback}: {error.strerror}") from error

    # Each solver runs in a process of its own, so threads are enough to keep the cores busy.
    parallel = joblib.Parallel(workers, backend="threading", return_as="generator_unordered")
    marks: list[Mark] = []
    (progress := progress or (lambda *_: None))(0, len(found))
    for mark, text in parallel(joblib.delayed(_mark)(path, name or "", settings) for path in found):
        marks.append(mark)
        if feedback:
            with replacing(Path(feedback, _feedback_name(mark.submission))) as scratch:
                scratch.write_text(f"{text}\n", "utf-8", "backslashreplace")
        progress(len(marks), len(found))

    marks.sort(key=lambda mark: mark.submission)
    rows = tuple(mark.row({trial.group for trial in settings.trials}) for mark in marks)
    if csv is not None:
        _write(rows, csv)
    return Marks(tuple(marks), rows, tuple(path.name for path in entries if path not in found))


def _is_submission(path: Path) -> bool:
    """An archive or a "smo.py.txt" is somebody's work too. An earlier run's feedback is not."""
    if path.is_dir():
        return not path.name.endswith("-feedback") or bool(source_files(path))
    is_work = any(suffix.lower() in SUFFIXES + PACKED for suffix in path.suffixes)
    return is_work and path.name != "__init__.py"


def _feedback_name(submission: str) -> str:
    name = submission.rstrip("/")
    if len(whole := name.encode(errors="replace")) > LONGEST_NAME:
        name = f"{whole[:LONGEST_NAME].decode(errors='ignore')}-{zlib.crc32(whole):x}"
    return f"{name}.txt"


def _mark(path: Path, name: str, settings: Settings) -> tuple[Mark, str]:
    """A submission's mark and its feedback. Nothing that it does may cost the others theirs."""
    files, grade, error, places = source_files(path), None, "", [""]
    try:
        if not files:
            raise InvalidInputError("it holds no .py file or notebook; unpack or rename any")
        named = solvers(candidates(path, files, name, settings.names), path, settings)
        places = [solver.within(path) for solver in named]
        name = named[0].name
        text = repr(grade := settings.grade(runner(named[0], path, settings), for_marks=True))
    except Exception as failure:
        text = "NOT GRADED: " + (error := printable(str(failure)))
    ready = tuple(sorted({each for file in files for each in ready_solvers(file, name or "solve")}))
    if ready:
        text += f"\n\nIt imports a ready solver: {', '.join(ready)}."
    if places[1:]:
        text += printable(f"\n\nThese were not graded: {', '.join(places[1:])}.")
    return Mark(path.name + "/" * path.is_dir(), grade, error, ready, tuple(places)), text


def _shares(grade: Grade) -> dict[str, float]:
    """The share of the problems on which each property holds. One that was skipped has none."""
    results = [(attempt.trial.group, attempt) for attempt in grade.outcomes]
    groups = [group for group, _ in results] + [trial.group for trial in grade.skipped]
    optimal = [group for group, a in results if not a.finding or a.finding.optimal]
    feasible = [
        a
        for _, a in results
        if a.reply.alpha is not None
        and a.fault not in _INFEASIBLE
        and (a.fault != Fault.NAN or (a.finding and a.finding.optimal))
    ]  # fmt: skip
    shares = {"feasible": len(feasible) / grade.total, "b_right": grade.solved / grade.total}
    by_group = ((name, group) for name, group in PROPERTIES.items() if group in groups)
    return shares | {name: optimal.count(group) / groups.count(group) for name, group in by_group}


def _summary(grade: Grade) -> str:
    if grade.finding and grade.fault in (Fault.CRASH, Fault.SHAPE):
        lines = [line for line in grade.finding.evidence.split("\n\n")[0].splitlines() if line]
        return f"{grade.diagnosis} {lines[-1][:300]}"
    return grade.diagnosis or ""


def _write(rows: Sequence[dict[str, Any]], path: str | Path) -> None:
    """With a byte-order mark, by which Excel knows UTF-8. No cell may read as a formula."""

    def text(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return "'" * value.lstrip().startswith(tuple("=+-@")) + printable(value).replace("\n", " ")

    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerows([list(rows[0]), *(map(text, row.values()) for row in rows)])
