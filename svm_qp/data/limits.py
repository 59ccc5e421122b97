"""The sizes past which a file is refused before it can exhaust memory."""

from ..errors import TooLargeError

MOST_CHARACTERS = 250_000_000
"""Of a file's text, after decompression."""

MOST_LINES = 2_000_000

MOST_COLUMNS = 100_000
"""In a table."""

LONGEST_LABEL = 200
"""In characters. An array of labels gives each the room of the longest."""

LARGEST_INDEX = 10_000_000
"""In a LIBSVM file. Every solver holds some dense vectors of this length."""

MOST_CELLS = 50_000_000
"""In a table, or in a sparse file that has to be made dense."""


def require_cells(rows: int, columns: int, what: str, advice: str) -> None:
    """Refuse a dense array of this shape if it is too large."""
    if rows * columns > MOST_CELLS:
        raise TooLargeError(
            f"{what} takes {rows:,} rows by {columns:,} columns, and the limit is {MOST_CELLS:,} "
            f"cells; {advice}"
        )
