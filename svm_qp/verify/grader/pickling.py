"""Pack up a function, even a notebook's or a closure, for a child process."""

import io
import linecache
import marshal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from types import CodeType
from typing import Any

import cloudpickle

from ...errors import InvalidInputError

_REGISTRY_LOCK = threading.RLock()
"""cloudpickle has one list of the modules to send by value, for the whole process."""


def pickled(solver: Callable[..., Any]) -> bytes:
    """The solver with the code of its own module, which the child may be unable to import.

    If that module holds something that cannot be sent, such as a C library, only its name goes.
    """
    module = sys.modules.get(getattr(getattr(solver, "func", solver), "__module__", ""))
    with _REGISTRY_LOCK:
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
                f"the solver cannot be sent to a child process ({error}); create that object "
                "inside the function, or put the function in a file and grade 'FILE.py:FUNCTION'"
            ) from error


def notebook_cells() -> dict[str, Any]:
    """Source code that is in no file, so that the child's tracebacks can quote it."""
    entries = linecache.cache.copy().items()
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
