"""The formats that a library reads for us: Weka's, Excel's, MATLAB's and NumPy's."""

import html
import math
import re
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO, StringIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._support.arrays import Indices
from .._support.locks import PARSER_LOCK
from .._support.tables import listing
from ..errors import InvalidInputError, SVMError
from . import limits
from .cells import quoted
from .files import File, too_large
from .options import Options

ARRAY_SUFFIXES = (".mat", ".npz", ".npy")

_QUOTED = re.compile(r"""(?<![^\s,{])(['"])((?:\\.|[^\\])*?)\1""")
"""A name or a value in an ARFF file."""


def read_arff(text: str, decimal: str) -> tuple[NDArray[Any], Indices]:
    """The cells, under the attributes' names, and each row's line."""
    from scipy.io import arff

    stripped = enumerate(map(str.strip, text.split("\n")), 1)
    lines = {k: _plain_arff(line) for k, line in stripped if line and line[0] != "%"}
    if any(line.startswith("{") for line in lines.values()):
        raise InvalidInputError("sparse ARFF is not read; save it from Weka as LIBSVM or CSV")
    if any(re.fullmatch(r"(?i)@attribute\s+\S+\s+string", line) for line in lines.values()):
        raise InvalidInputError("ARFF's string attributes are not read; save it from Weka as CSV")
    with _as("ARFF", "save it from Weka as CSV"):
        data, meta = arff.loadarff(StringIO("\n".join(lines.values()) + "\n"))
    rows = [
        [html.unescape(_text(v, decimal)).strip() for v in row]
        for row in [meta.names(), *data.tolist()]
    ]
    numbers = list(lines)[-len(rows) :]
    for k in numbers[1:]:  # SciPy passes over any values after the last attribute
        if (count := lines[k].partition("%")[0].rstrip(",").count(",") + 1) > len(rows[0]):
            raise InvalidInputError(f"line {k} has {count} values, for {len(rows[0])} attributes")
    return np.array(rows, dtype=object), np.array(numbers)


def _plain_arff(line: str) -> str:
    """In ASCII, with no quotes or padding: SciPy expects those of the first row in every row."""

    def unquoted(match: re.Match[str]) -> str:
        return re.sub(r"""\\?([\s,{}%'"])""", lambda mark: f"&#{ord(mark[1])};", match[2])

    line = _QUOTED.sub(unquoted, line.replace("&", "&amp;"))
    line = ",".join(map(str.strip, line.split(",")))
    line = line[:-1].rstrip() + "}" if line.endswith("}") else line
    return line.encode("ascii", "xmlcharrefreplace").decode()


def read_sheet(file: File, options: Options) -> tuple[list[list[str]], Indices, list[str]]:
    """A sheet's rows of cells, their numbers, and a note if there are other sheets."""
    rows, width, formulas = list[list[str]](), 0, list[tuple[int, int]]()
    with _as("an Excel workbook", "save it as CSV"):
        _require_unpacked_size(file)
        with _sheet(file, data_only=False) as sheet:
            title, titles = sheet.title, [each.title for each in sheet.parent.worksheets]
            for i, row in enumerate(sheet.iter_rows(min_row=options.skip_rows + 1)):
                rows.append([_text(cell.value, options.decimal) for cell in row])
                formulas += [(i, k) for k, cell in enumerate(row) if cell.data_type == "f"]
                width = max(width, len(row))
                limits.require_cells(len(rows), width, "the sheet", "use fewer rows")
        for (i, k), value in zip(formulas, _results(file, formulas, options), strict=True):
            rows[i][k] = _text(value, options.decimal)
    rows = [row + [""] * (width - len(row)) for row in rows]
    note = f"This is the sheet {quoted(title)}, of {listing(titles)}; FILE:SHEET picks one."
    return rows, np.arange(len(rows)) + options.skip_rows + 1, [note] * (len(titles) > 1)


@contextmanager
def _sheet(file: File, data_only: bool) -> Iterator[Any]:
    """The sheet, with either its formulas or their stored results."""
    import openpyxl

    book = openpyxl.load_workbook(BytesIO(file.content), read_only=True, data_only=data_only)
    with closing(book):
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if (title := file.part or next(iter(sheets))) not in sheets:
            raise InvalidInputError(f"its sheets are {listing(list(sheets), 30)}")
        sheets[title].reset_dimensions()  # some programs record them wrongly
        yield sheets[title]


def _results(file: File, formulas: list[tuple[int, int]], options: Options) -> list[Any]:
    """The stored result of the formula at each of these rows and columns."""
    if not formulas:
        return []
    with _sheet(file, data_only=True) as sheet:
        rows = list(sheet.iter_rows(min_row=options.skip_rows + 1))
    cells = [rows[i][k] for i, k in formulas]
    # A program that cannot calculate stores nothing, or stores 0 and asks for a recalculation.
    stale = b'fullCalcOnLoad="1"' in zipfile.ZipFile(BytesIO(file.content)).read("xl/workbook.xml")
    zeros = stale and all(cell.value == 0 for cell in cells)
    for cell in cells:
        if zeros or (cell.value is None and cell.data_type != "str"):
            raise InvalidInputError(
                f"the formula in {cell.coordinate} has not been calculated; recalculate the "
                "workbook in a spreadsheet program, and save it"
            )
    return [cell.value for cell in cells]


def read_arrays(file: File) -> dict[str, Any]:
    """Each array by its name. A row or a column becomes a vector."""
    from scipy import io

    stream = BytesIO(file.content)
    if file.suffix == ".mat":
        with _as("a MATLAB file", "Octave's own formats and version 7.3 need saving with -v7"):
            entries = sum(
                math.prod(shape) for _, shape, kind in io.whosmat(stream) if kind != "sparse"
            )
            if entries > limits.MOST_CELLS:
                raise too_large()
            arrays = io.loadmat(stream, simplify_cells=True)
        arrays = {name: value for name, value in arrays.items() if not name.startswith("__")}
        only, *others = [*arrays.values()] or [None]
        return only if isinstance(only, dict) and not others else arrays  # a lone struct's fields
    # An array's header is a Python literal, which NumPy parses.
    with PARSER_LOCK, _as("NumPy arrays", "save arrays of numbers or of str, not of objects"):
        if file.suffix == ".npz":
            _require_unpacked_size(file)
        loaded = np.load(stream, allow_pickle=False)
        arrays = {"X": loaded} if isinstance(loaded, np.ndarray) else loaded
        return {name: np.squeeze(array) for name, array in arrays.items()}


def _text(value: Any, decimal: str) -> str:
    if isinstance(value, float):
        return "?" if math.isnan(value) else repr(value).removesuffix(".0").replace(".", decimal)
    return value.decode() if isinstance(value, bytes) else "" if value is None else str(value)


def _require_unpacked_size(file: File) -> None:
    members = zipfile.ZipFile(BytesIO(file.content)).infolist()
    if sum(member.file_size for member in members) > limits.MOST_CHARACTERS:
        raise too_large()


@contextmanager
def _as(what: str, advice: str) -> Iterator[None]:
    try:
        yield
    except (SVMError, MemoryError):
        raise
    except Exception as error:  # on a damaged file these libraries raise almost anything
        cause = f"{type(error).__name__}: {error!s:.150}"
        raise InvalidInputError(f"cannot read it as {what} ({cause}); {advice}") from error
