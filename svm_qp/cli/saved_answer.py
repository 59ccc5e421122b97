"""The files that `check` reads: our JSON, other programs', a column of alphas, a LIBSVM model."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import isfinite
from pathlib import Path
from typing import Any

from .._support.arrays import as_number, as_vector
from ..errors import InvalidInputError, SVMError
from ..problems import Problem
from ..solution.answer import Answer, as_answer
from ..verify.libsvm.file import ModelFile, is_model, read_model
from ..verify.libsvm.support import support_answer
from .answer_file import FORMAT

LARGEST_FILE = 2**28
"""Bytes. An answer for a million rows is a fraction of this."""

_BARE_FRACTION = re.compile(r"(?<=[\[,:])\s*(-?\d+/\d+)(?=\s*[,\]}])")


@dataclass(frozen=True)
class SavedAnswer:
    """An answer as a file gave it, not yet validated against any data.

    With ``support``, ``alpha`` holds αy on those rows alone.
    """

    alpha: Any
    b: Any = None
    rho: Any = None
    support: Any = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def on(self, problem: Problem, tol: float) -> Answer:
        """The answer to this problem."""
        if self.support is None:
            return as_answer(problem, self.alpha, self.b, self.rho, tol=tol)
        count = len(self.support)
        if len(self.alpha) != count:
            raise InvalidInputError(f"dual_coef needs an entry for each of support's {count} rows")
        rows, signed = (
            as_vector(self.support, count, "support"),
            as_vector(self.alpha, count, "dual_coef"),
        )
        b = None if self.b is None else as_number(self.b, "b")
        return support_answer(problem, rows, signed, b, self.rho, tol)


def read_answer(path: Path) -> SavedAnswer | ModelFile:
    """Whatever the file holds."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InvalidInputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InvalidInputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    if len(text) > LARGEST_FILE:
        raise InvalidInputError(f"{path} is over {LARGEST_FILE >> 20} MiB, too large for an answer")
    if is_model(text):
        try:
            return read_model(text)
        except SVMError as error:
            raise type(error)(f"{path}: {error}") from error
    if not text.lstrip().startswith(("{", "[")):
        return SavedAnswer(_column(text, path))
    try:
        if not re.search(r'"solutions"\s*:', text):  # our own files hold text, and no fractions
            text = _BARE_FRACTION.sub(r'"\1"', text)
        return _from_json(json.loads(text, parse_int=_integer), path)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InvalidInputError(f"{path} is not valid JSON: {error}") from error


def _integer(text: str) -> int | float:
    """One past float64's range is infinite, as 1e400 is, and validation refuses both alike."""
    return int(text) if isfinite(value := float(text)) else value


def _from_json(saved: Any, path: Path) -> SavedAnswer:
    if isinstance(saved, list):
        return SavedAnswer(_vector(saved))
    if (version := _scalar(saved.get("format", FORMAT))) != FORMAT:
        raise InvalidInputError(
            f"{path} is in format {version!r}, but this release reads format {FORMAT}; "
            "upgrade svm-qp"
        )
    answer, options = saved, saved.get("options", {})
    if isinstance(solutions := saved.get("solutions"), dict) and solutions:
        answer = solutions.get("smo", next(iter(solutions.values())))
    # scikit-learn's names end in an underscore.
    given = {k.rstrip("_"): v for k, v in answer.items()} if isinstance(answer, dict) else {}
    sparse = "alpha" not in given and None not in (given.get("support"), given.get("dual_coef"))
    if not (("alpha" in given or sparse) and isinstance(options, dict)):
        raise InvalidInputError(
            f'{path} holds no answer; the least is {{"alpha": [...], "b": 0.0}} or '
            '{"support": [...], "dual_coef": [...], "b": 0.0}'
        )
    return SavedAnswer(
        _vector(given["dual_coef" if sparse else "alpha"]),
        _scalar(given.get("b", given.get("intercept"))),
        _scalar(given.get("rho")),
        _vector(given["support"]) if sparse else None,
        {key: _unboxed(value) for key, value in options.items()},
    )


def _unboxed(value: Any) -> Any:
    """R writes a scalar as a list of one, and a vector as a matrix of one row or column."""
    return _unboxed(value[0]) if isinstance(value, list) and len(value) == 1 else value


def _scalar(value: Any) -> Any:
    """The number that text such as "5/9" stands for. Anything else is left for validation."""
    if not isinstance(value := _unboxed(value), str):
        return value
    try:
        return float(Fraction(value) if "/" in value else value)
    except (ValueError, ZeroDivisionError, OverflowError):
        return value


def _vector(values: Any) -> list[Any]:
    values = _unboxed(values)
    return [_scalar(value) for value in (values if isinstance(values, list) else [values])]


def _column(text: str, path: Path) -> list[float]:
    lines = [(number, line.strip().strip('"')) for number, line in enumerate(text.splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    if lines and lines[0][1].lower() in ("alpha", "alphas", "α", "x"):  # R heads a vector with x
        del lines[0]
    for number, line in lines:
        if isinstance(_scalar(line), str):
            raise InvalidInputError(
                f"{path}, line {number}: {line[:40]!r} is not a number; give one alpha a line, "
                "with a decimal point or as a fraction"
            )
    return [_scalar(line) for _, line in lines]
