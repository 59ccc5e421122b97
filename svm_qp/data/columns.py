"""Which columns of a table are the label and the features, and whether its first row names them."""

import re
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from ..errors import InvalidInputError
from ..tables import listing
from .cells import is_word, quoted
from .dataset import Layout
from .labels import label_of
from .options import Options

ROW_INDEX = re.compile(r"|Unnamed: 0(\.\d+)?")
"""The header of the row index that pandas or R writes, and what pandas renames it to."""


def choose_layout(cells: NDArray[Any], options: Options) -> Layout:
    """The layout of a training table."""
    header = _has_header(cells, options) if options.header is None else options.header
    return _layout(cells, tuple(cells[0]) if header else None, options)


def match_layout(cells: NDArray[Any], options: Options, training: Layout) -> Layout:
    """The layout of a test table: by name if both have a header, else by position."""
    assert training.features is not None
    first, columns = tuple(cells[0]), (training.label, *training.features)
    wanted = [training.names[column] for column in columns] if training.names else []
    named = bool(wanted) and (
        set(wanted) <= set(first) or any(map(is_word, set(wanted[1:]) & set(first)))
    )
    if not named:
        if len(first) != training.width:
            raise InvalidInputError(
                f"it has {len(first)} columns but the training table has {training.width}, and "
                "their headers do not match them by name"
            )
        named = options.header is not False and (
            _is_header(cells, training.label, training.features, options)
            or (options.header is True and not wanted)
        )
    if not named and wanted and options.skip_rows:
        raise InvalidInputError(f"it has no header after --skip-rows {options.skip_rows}")
    if named and wanted and first != training.names:
        if missing := [quoted(name) for name in wanted if name not in first]:
            raise InvalidInputError(f"it lacks the training table's columns {listing(missing)}")
        columns = tuple(find_column(name, first, len(first), "the test table") for name in wanted)
    return Layout("table", len(first), columns[1:], columns[0], first if named else None)


def find_column(key: str, names: Sequence[str] | None, width: int, option: str) -> int:
    """The column of this name, or of this number from 0; −1 is the last."""
    if names and key in names:
        if names.count(key) > 1:
            raise InvalidInputError(
                f"{option} is ambiguous: several columns are named {quoted(key)}"
            )
        return names.index(key)
    position = {"first": "0", "last": "-1"}.get(key, key)
    if re.fullmatch(r"-?[0-9]{1,9}", position) and -width <= int(position) < width:
        return int(position) % width
    choices = f"one of the names {listing(names, 30)}, or " if names else ""
    raise InvalidInputError(
        f"{option} names no column with {quoted(key)}; give {choices}a number from 0 to {width - 1}"
    )


def _layout(cells: NDArray[Any], names: tuple[str, ...] | None, options: Options) -> Layout:
    width = cells.shape[1]
    label = find_column(options.label or "last", names, width, "--label")
    if options.features:
        features = [find_column(key, names, width, "--features") for key in options.features]
        if label in features or len(set(features)) < len(features):
            raise InvalidInputError(
                f"--features repeats a column or includes the label, column {label}; see --label"
            )
    else:
        start = 0
        while names and start < width - 2 and ROW_INDEX.fullmatch(names[start]):
            start += 1
        features = [column for column in range(start, width) if column != label]
    if options.kind == "strings" and len(features) > 1:
        if options.features:
            raise InvalidInputError("a string kernel takes one column; name it with --features")
        features = [max(features, key=lambda column: sum(map(len, cells[:, column])))]
    return Layout("table", width, tuple(features), label, names)


def _has_header(cells: NDArray[Any], options: Options) -> bool:
    first = tuple(cells[0])
    for key in (options.label, *(options.features or ())):
        if key is not None and key not in ("first", "last"):
            is_position = re.fullmatch(r"-?[0-9]{1,9}", key) and int(key) < len(first)
            if not is_position and (key in first or any(map(is_word, first[:-1]))):
                return True
    layout = _layout(cells, None, options)
    assert layout.features is not None
    return _is_header(cells, layout.label, layout.features, options)


def _is_header(cells: NDArray[Any], label: int, features: Sequence[int], options: Options) -> bool:
    """Decide from the evidence, and refuse to guess where it points both ways."""
    first = list(cells[0])
    heads = [first[column] for column in features]
    classes = {str(label_of(text, options.decimal)).casefold() for text in set(cells[1:, label])}
    stranger = str(label_of(first[label], options.decimal)).casefold() not in classes
    extra_class = stranger and len(classes) > 1

    if options.kind == "strings":
        strings = cells[1:, features[0]]
        like_the_rest = set(heads[0]) <= set("".join(strings)) and any(
            len(string) <= len(heads[0]) for string in strings
        )
        if not stranger or not like_the_rest:
            return (
                stranger
                and is_word(first[label])
                and (extra_class or heads[0].lower() in STRING_NAMES)
            )
        doubtful = extra_class
    else:
        words = sum(map(is_word, heads))
        if (words and stranger) or (words == len(heads) > 1):
            return True
        # pandas numbers the columns that have no names.
        counting = [str(k) for k in range(len(first))]
        if first == ["", *counting[:-1]] or (
            heads in (counting[: len(heads)], ["", *counting[: len(heads) - 1]])
            and len(heads) > 1
            and stranger
            and is_word(first[label])
        ):
            return True
        numbered = first == counting or (len(heads) > 2 and heads == counting[: len(heads)])
        doubtful = numbered or (extra_class and len(classes) <= max(2, len(cells) // 4))
    if doubtful:
        raise InvalidInputError(
            f"the first row ({listing(first)}) could be a header or a point with the label "
            f"{quoted(first[label])}; say which with --header or --no-header"
        )
    return False


STRING_NAMES = ("text", "string", "sequence")
