"""Split a table's text into a rectangle of cells."""

import csv
import re
from io import StringIO
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..arrays import Indices, Mask
from ..errors import InvalidInputError, TooLargeError
from .labels import plural
from .limits import MOST_COLUMNS, require_cells


def read_grid(text: str, decimal: str) -> tuple[NDArray[Any], Indices]:
    """The stripped cells of the rows that are not empty, and each row's line in the file."""
    lines = [line.strip(" ") for line in text.removesuffix("\n").split("\n")]
    separator = _separator(lines, ";\t|" if decimal == "," and '"' not in text else ";\t,|")
    widest = max(len(s.split()) if separator == " " else s.count(separator) + 1 for s in lines)
    if widest > MOST_COLUMNS:
        raise TooLargeError(
            f"a line has {widest:,} cells, and the limit is {MOST_COLUMNS:,}; use the LIBSVM format"
        )
    require_cells(len(lines), widest, "the table", "use fewer rows, or the LIBSVM format")
    try:
        # Only this engine tells a short row, which it pads with None, from one with empty cells.
        frame = pd.read_csv(
            StringIO(re.sub(r'"[ ]+(?=[,;\t])', '"', "\n".join(lines)) + "\n"),
            sep=separator,
            names=range(widest),
            dtype=object,
            engine="python",
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    except (pd.errors.ParserError, csv.Error) as error:
        raise InvalidInputError(f"the table is malformed ({error}); check its quotes") from error

    cells = frame.to_numpy(copy=True)
    absent = pd.isna(cells)
    cells[absent] = ""
    heights = np.ones(len(cells), dtype=np.intp)
    if len(cells) != len(lines):  # a quoted cell spans lines
        heights += ["".join(row).count("\n") for row in cells]
    cells = np.frompyfunc(str.strip, 1, 1)(cells)
    rows = (cells != "").any(axis=1)
    if not rows.any():
        raise InvalidInputError("every cell is empty")
    cells, numbers = cells[rows], (np.cumsum(heights) - heights + 1)[rows]
    width = _common_width(cells != "", (~absent[rows]).sum(axis=1), numbers)
    return cells[:, :width], numbers


def _separator(lines: list[str], marks: str) -> str:
    """The mark on the most lines. A comma loses a tie, since it may be a decimal comma."""
    sample = islice(filter(str.strip, lines), 100)
    bare = [re.sub(r"(?<=[,;])\s+", "", re.sub(r'"[^"]*"', "x", line)) for line in sample]
    counts = {mark: sum(mark in line for line in bare) for mark in marks}
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] >= sum(" " in line for line in bare) and counts[best] else " "


def _common_width(filled: Mask, lengths: Indices, lines: Indices) -> int:
    """Refuse a title or a ragged row. Empty cells at the end of a row are harmless."""
    ends = filled.shape[1] - filled[:, ::-1].argmax(axis=1)
    usual = np.sort(ends)[len(ends) // 2]
    padded_title = filled[0].sum() == 1 and usual > max(ends[0], 2)
    if lengths[0] < usual or padded_title:
        start = np.argmax(ends >= usual)
        raise InvalidInputError(
            f"line {lines[0]} has {plural(ends[0], 'cell')} but line {lines[start]} has "
            f"{ends[start]}; if it is a title, use --skip-rows {lines[start] - 1}; otherwise give "
            "it a cell for each column"
        )
    width = max(ends[0], usual)
    if (ragged := np.flatnonzero((lengths < width) | (ends > width))).size:
        row = ragged[0]
        count = ends[row] if ends[row] > width else lengths[row]
        raise InvalidInputError(
            f"line {lines[row]} has {plural(count, 'cell')} but the table has {width} columns; "
            "mend or remove the line"
        )
    return int(width)
