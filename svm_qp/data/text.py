"""A file's text."""

import bz2
import gzip
import zlib
from pathlib import Path
from typing import Any

from ..errors import InvalidInputError, TooLargeError
from . import limits
from .options import Options

_OPENERS: dict[str, Any] = {".bz2": bz2.open, ".gz": gzip.open}


def read_text(path: Path, options: Options) -> str:
    """The text, with the skipped lines left empty so that the others keep their numbers."""
    opener, most = _OPENERS.get(path.suffix.lower(), open), limits.MOST_CHARACTERS
    not_text = (
        f"it is not {options.encoding.removesuffix('-sig')} text; give its --encoding, such as "
        "cp1252 or utf-16, or save it as CSV in UTF-8"
    )
    try:
        with opener(path, "rt", encoding=options.encoding) as file:
            too_large = path.stat().st_size > most or len(text := file.read(most + 1)) > most
    except UnicodeError as error:
        raise InvalidInputError(not_text) from error
    except LookupError as error:
        raise InvalidInputError(f"--encoding {options.encoding} is not a text encoding") from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InvalidInputError(f"cannot read it: {cause}") from error
    if too_large or text.count("\n") > limits.MOST_LINES:
        raise TooLargeError(
            f"it is too large: the limits are {most / 1e6:g} MB of text and "
            f"{limits.MOST_LINES:,} lines; take a sample of its rows"
        )
    if "\0" in text:
        raise InvalidInputError(not_text)
    skip = min(options.skip_rows, len(text))
    rest = "".join(text.removeprefix("\ufeff").split("\n", skip)[skip:])
    if not rest.strip():
        after = f" after --skip-rows {options.skip_rows}" if skip else ""
        raise InvalidInputError(f"it is empty{after}")
    return "\n" * skip + rest
