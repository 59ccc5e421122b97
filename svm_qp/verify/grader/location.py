"""A line of a solver's source, as a report shows it."""

import os
import textwrap
from dataclasses import dataclass
from pathlib import Path

CELL = ", cell "
"""Joins a notebook's file name to a cell's number, to name that cell's source."""

LINES_BEFORE, LINES_AFTER = 3, 2


@dataclass(frozen=True)
class Location:
    """The line that is at fault.

    Attributes:
        file: the source file or notebook.
        line: counted from 1, within the cell for a notebook.
        quantity: what goes wrong there; docs/grading.md lists the values.
        function: the function that it is in.
        message: the evidence in words.
        source: the lines around it.
        cell: for a notebook file, the cell's position, counted from 1.
        edit: a statement that mends the solver in this one's place, if one was found.
    """

    file: str
    line: int
    quantity: str
    function: str
    message: str
    source: str
    cell: int | None = None
    edit: str | None = None

    @classmethod
    def within(
        cls, lines: list[str], file: str, line: int, function: str, quantity: str, message: str
    ) -> "Location":
        """From all the lines of the file."""
        first = max(line - LINES_BEFORE, 1)
        shown = textwrap.dedent("".join(lines[first - 1 : line + LINES_AFTER]).expandtabs(4))
        source = "\n".join(
            f"{'>' if number == line else ' '} {number:3} {text}".rstrip()
            for number, text in enumerate(
                shown.split("\n")[: line + LINES_AFTER - first + 1], first
            )
            if text.strip()
        )
        notebook, mark, cell = file.rpartition(CELL)
        if mark and cell.isdigit():
            return cls(notebook, line, quantity, function, message, source, int(cell))
        return cls(file, line, quantity, function, message, source)

    def __str__(self) -> str:
        file = self.file.removeprefix(os.getcwd() + os.sep)
        place = file if Path(self.file).exists() else "its cell"
        place += f"{CELL}{self.cell}" if self.cell else ""
        return f"{place}, line {self.line}, in {self.function}"
