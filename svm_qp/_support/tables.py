"""How a report prints: one list of paragraphs and tables, for a terminal and for Jupyter.

Every cell is plain text, so a label such as ``<b>`` or ``[red]`` shows as it was typed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from io import BytesIO, TextIOWrapper
from typing import Any, TypeAlias

from rich import box, table
from rich.console import Console
from rich.text import Text

from .._console import legible, stdout_encoding

_RULED = box.Box("    \n    \n -- \n" + "    \n" * 5, ascii=True)
"""`box.SIMPLE_HEAD` for a console without line drawing, where Rich would rule every column."""


@dataclass(frozen=True)
class Table:
    """A header and rows. The first ``text_columns`` columns align left, the others right."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    text_columns: int = 1


Block: TypeAlias = str | Table


class Report(ABC):
    """A result that prints itself. A dataclass that derives from it needs ``repr=False``."""

    @abstractmethod
    def blocks(self) -> Sequence[Block]:
        """The paragraphs and tables to show, in order."""

    def __rich_console__(self, console: Console, *_: Any) -> Iterator[Any]:
        def text(value: Any) -> Text:  # spelled before the layout, so that columns stay aligned
            return Text(legible(cell(value), console.encoding))

        plain = console.options.ascii_only
        for position, block in enumerate(self.blocks()):
            if position:
                yield Text()
            yield text(block) if isinstance(block, str) else _terminal_table(block, text, plain)

    def __repr__(self) -> str:
        stream = TextIOWrapper(BytesIO(), stdout_encoding(), newline="")
        Console(file=stream, width=100, force_jupyter=False, color_system=None).print(self)
        stream.seek(0)
        return "\n".join(line.rstrip() for line in stream.read().splitlines())

    def _repr_html_(self) -> str:
        # These classes stop MathJax from typesetting a label that contains dollar signs.
        body = "\n".join(_html(block) for block in self.blocks())
        return f'<div class="tex2jax_ignore mathjax_ignore">\n{body}\n</div>'


def cell(value: Any) -> str:
    """A value as a table shows it: six significant digits, and a dash for None."""
    if value is None:
        return "-"
    return f"{value:z.6g}" if isinstance(value, float) else printable(str(value))


def listing(values: Sequence[Any] | Any, most: int = 8) -> str:
    """The first few values, separated by commas."""
    shown = ", ".join(cell(value) for value in values[:most])
    return shown + (f" and {len(values) - most} more" if len(values) > most else "")


def plural(count: int, noun: str) -> str:
    """The count with its noun."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def _terminal_table(block: Table, text: Callable[[Any], Text], plain: bool) -> table.Table:
    rule = _RULED if plain else box.SIMPLE_HEAD
    drawn = table.Table(box=rule, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, name in enumerate(block.header):
        left = column < block.text_columns
        drawn.add_column(text(name), justify="left" if left else "right", overflow="fold")
    for row in block.rows:
        drawn.add_row(*map(text, row))
    return drawn


def _html(block: Block) -> str:
    if isinstance(block, str):
        return f'<p style="white-space:pre-wrap">{escape(block)}</p>'

    def line(tag: str, values: Sequence[Any]) -> str:
        cells = (
            f'<{tag} style="text-align:{"left" if column < block.text_columns else "right"}">'
            f"{escape(cell(value))}</{tag}>"
            for column, value in enumerate(values)
        )
        return f"<tr>{''.join(cells)}</tr>"

    rows = "".join(line("td", row) for row in block.rows)
    return f"<table><thead>{line('th', block.header)}</thead><tbody>{rows}</tbody></table>"
