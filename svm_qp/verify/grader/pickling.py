"""Pack up a function, even a notebook's or a closure, for a child process."""

import io
import linecache
import marshal
import sys
from collections.abc import Callable
from contextlib import suppress
from types import CodeType
from typing import Any

import cloudpickle

from ...errors import InvalidInputError


def pickled(solver: Callable[..., Any]) -> bytes:
    """The solver with the code of its own module, which the child may be unable to import.

    If that module holds something that cannot be sent, such as a C library, only its name goes.
    """
    module = sys.modules.get(getattr(getattr(solver, "func", solver), "__module__", ""))
    if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
        cloudpickle.register_pickle_by_value(module)
        try:
            with suppress(Exception):
                return _dumps(solver)
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    try:
        return _dumps(solver)
    except Exception as error:
        raise InvalidInputError(
            f"the solver cannot be sent to a child process ({error}); create that object inside "
            "the function, or put the function in a file and grade 'FILE.py:FUNCTION'"
        ) from error


def notebook_cells() -> dict[str, Any]:
    """Source code that is in no file, so that the child's tracebacks can quote it."""
    entries = list(linecache.cache.items())
    return {name: entry for name, entry in entries if len(entry) == 4 and entry[1] is None}


class _Pickler(cloudpickle.Pickler):
    """Keeps each function's file name, which cloudpickle drops and a traceback needs."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def _dumps(value: Any) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()
