"""Record a call line by line: each value that is stored, and the values that it came from.

It knows nothing of SMO, except that an array with a number for each row or feature is worth
watching.
"""

import math
import sys
import sysconfig
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from itertools import islice
from numbers import Real
from pathlib import Path
from types import CodeType, FrameType, SimpleNamespace
from typing import Any

import numpy as np

from ...._support.arrays import Array
from .source import Statement, statements

MOST_EVENTS = 150_000
"""The recording is cut off after this many statements."""

MOST_ITEMS = 8
"""Of a tuple, list or dict that holds several results."""

MOST_FIELDS = 32
"""Of a dict that holds a solver's state."""

_LIBRARIES = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[3]) + "/", "<frozen ")


class CutOff(BaseException):
    """Ends a call that has run for too long. The solver's ``except Exception`` lets it by."""


@dataclass(eq=False, slots=True)
class Call:
    """One run of a function, with its arguments and the latest value of each variable."""

    code: CodeType
    caller: "Event | None"
    arguments: list["Value"] = field(default_factory=list)
    scope: dict[str, list["Value"]] = field(default_factory=dict)
    current: "Event | None" = None


@dataclass(eq=False, slots=True)
class Event:
    """One run of a statement.

    Attributes:
        time: its position in the recording.
        sources: what it read, and what the functions that it called returned.
        subscripts: the whole numbers that it used as indices, by name.
        scope: its call's variables, if it is a jump or stores an element.
        after: the next event of its call.
    """

    time: int
    call: Call
    statement: Statement
    sources: list["Value"]
    subscripts: dict[str, "Value"]
    scope: dict[str, list["Value"]] | None
    after: "Event | None" = None

    def stack(self) -> Iterator["Event"]:
        """This event, the one that called its function, and so on."""
        event: Event | None = self
        while event:
            yield event
            event = event.call.caller

    def loops(self) -> list[tuple[Call, int]]:
        """The loops that it is running in, outermost first."""
        return [(e.call, line) for e in reversed([*self.stack()]) for line in e.statement.loops]


@dataclass(eq=False, slots=True)
class Value:
    """A number, None, a vector over the rows or a square matrix, and the event that stored it.

    ``view`` is the array itself, for a number that is a window on a larger one.
    """

    name: str
    content: Any
    event: Event
    time: int
    view: Array | None = None

    @property
    def is_number(self) -> bool:
        """It is an int or a float."""
        return isinstance(self.content, int | float)

    @property
    def is_computed(self) -> bool:
        """A formula gave it."""
        return self.event.statement.computes and self.name not in self.event.statement.copied


class Recorder:
    """Runs a function and keeps its history.

    Attributes:
        values: everything that was stored or returned, in order.
        vectors: for each array over the rows, its contents after each change.
        features: the same for each array over the features.
        fractional: the names of the arrays that have been able to hold a fraction.
        shifted: each view that was read after its number had changed, with the reader.
        error: what the function raised.
        is_whole: it returned.
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        most: int | None = None,
        statements: Callable[[str], dict[int, Statement]] | None = None,
    ) -> None:
        (self.n, self.d), self._most = shape, most or MOST_EVENTS
        self.error: BaseException | None = None
        self.is_whole = False
        self.events: list[Event] = []
        self.values: list[Value] = []
        self.vectors: dict[str, list[Value]] = {}
        self.features: dict[str, list[Value]] = {}
        self.fractional: set[str] = set()
        self.shifted: list[tuple[Value, Event]] = []
        self.statements = statements or cache(own_statements)
        self._altered = cache(
            lambda file: {name for s in self.statements(file).values() for name in s.altered}
        )
        self._watched: dict[str, Any] = {}
        self._seen: dict[str, Any] = {}
        self._shared: dict[str, list[Value]] = {}  # attributes and globals
        self._entered: set[CodeType] = set()
        self._calls: list[Call] = []

    def run(self, function: Callable[[], Any]) -> Any:
        """The function's result. Past the limit it raises `CutOff`."""
        before = sys.gettrace()
        sys.settrace(self._enter)
        try:
            result, self.is_whole = function(), True
            return result
        except (Exception, SystemExit) as error:
            self.error = error
            raise
        finally:
            sys.settrace(before)

    def between(self, began: int, ended: int) -> list[Value]:
        """What was stored after one time, up to another."""
        first, last = (bisect_right(self.values, t, key=lambda v: v.time) for t in (began, ended))
        return self.values[first:last]

    def _enter(self, frame: FrameType, kind: str, _: Any) -> Any:
        code = frame.f_code
        if code.co_name.startswith("<") or not self.statements(code.co_filename):
            return None
        caller = next((each.current for each in reversed(self._calls) if each.current), None)
        call = Call(code, caller)
        for name, argument in frame.f_locals.items() if caller else ():
            assert caller is not None
            given = sorted(caller.sources, key=lambda value: value.name.lstrip(".") != name)
            call.scope[name] = [
                next((v for v in given if same(v.content, content)), None)
                or Value(name, content, caller, len(self.events))
                for content in self._contents(argument)
            ]
            call.arguments += call.scope[name]
        if caller and code not in self._entered:  # a script's arrays may have been set unseen
            self._entered.add(code)
            for name, stored in frame.f_globals.items():
                if _is_shared(call, name) and self._watch(call, name, stored):
                    self._shared[name] = self._store(name, stored, caller)
            for name, argument in frame.f_locals.items():  # a record may be made in the call
                self._watch_fields(call, name, argument)
            self._note_changes(caller)
        self._calls.append(call)
        return self._trace

    def _trace(self, frame: FrameType, kind: str, result: Any) -> Any:
        call, event = self._calls[-1], self._calls[-1].current
        if kind == "return":
            self._calls.pop()
            if event:
                self._finish(event, frame)
                is_packed = event.statement.packs and isinstance(result, list)
                returned = self._store("return", (*result,) if is_packed else result, event)
                if call.caller:
                    call.caller.sources += returned
        elif kind == "line":
            statement = self.statements(call.code.co_filename).get(frame.f_lineno)
            if statement and not (event and event.statement is statement and not statement.is_loop):
                if event:
                    self._finish(event, frame)
                self._begin(call, statement, frame)
        return self._trace

    def _begin(self, call: Call, statement: Statement, frame: FrameType) -> None:
        now = len(self.events)
        if now >= self._most:
            raise CutOff
        sources = [v for name in statement.reads for v in self._scope(call, name).get(name, ())]
        scope = dict(call.scope) if statement.jumps or statement.indices else None
        held = ((name, v) for name in statement.subscripts for v in call.scope.get(name, ()))
        subscripts = {name: v for name, v in held if isinstance(v.content, int)}
        event = Event(now, call, statement, sources, subscripts, scope)
        views = ((v, v.view.item()) for v in sources if v.view is not None)
        self.shifted += [(v, event) for v, content in views if not same(content, v.content)]
        for name, stored in _read_back(statement.altered, frame):
            if self._watch(call, name, stored) and call.current:  # it was made unseen
                self._note_changes(call.current)
        if call.current:
            call.current.after = event
        call.current = event
        self.events.append(event)

    def _finish(self, event: Event, frame: FrameType) -> None:
        statement = event.statement
        for name, stored in _read_back(statement.stores | statement.arrays, frame):
            scope = self._scope(event.call, name)
            old, new = scope.get(name, ()), self._contents(stored)
            if not (statement.guarded and old and new and same(old[0].content, new[0])):
                scope[name] = self._store(name, stored, event)
            self._watch(event.call, name, stored)
            self._watch_fields(event.call, name, stored)
        self._note_changes(event)

    def _scope(self, call: Call, name: str) -> dict[str, list[Value]]:
        return self._shared if _is_shared(call, name) else call.scope

    def _store(self, name: str, stored: Any, event: Event) -> list[Value]:
        array = self._as_array(stored)
        is_view = isinstance(array, np.ndarray) and array.size == 1 and array.base is not None
        view = array if is_view and name.isidentifier() else None
        values = [Value(name, c, event, len(self.events), view) for c in self._contents(stored)]
        self.values += values
        return values

    def _watch(self, call: Call, name: str, stored: Any) -> bool:
        """Keep an eye on an array, and say whether it is new."""
        key = name if _is_shared(call, name) else f"{call.code.co_name}.{name}"
        array = self._as_array(stored)
        fits = isinstance(array, list | dict) or (
            isinstance(array, np.ndarray) and array.size in (self.n, self.d)
        )
        if not fits or self._watched.get(key) is stored:
            return False
        self._watched[key] = stored
        if not (isinstance(array, np.ndarray) and array.dtype.kind in "iu"):
            self.fractional.add(key)
        return True

    def _watch_fields(self, call: Call, name: str, record: Any) -> None:
        """Those that hold the solver's state. A result or a log may use the same names."""
        for each, key in _fields(name, record).items():
            if each not in self._watched and each in self._altered(call.code.co_filename):
                with suppress(Exception):  # it may be unset, or a property
                    stored = record[key] if isinstance(record, dict) else getattr(record, key)
                    self._watch(call, each, stored)

    def _note_changes(self, event: Event) -> None:
        for key, array in self._watched.items():
            array = self._as_array(array)
            fits = isinstance(array, list | dict) and len(array) in (self.n, self.d)
            if not (fits or isinstance(array, np.ndarray)):
                continue
            array = self._in_row_order(array)
            state = array.tobytes() if isinstance(array, np.ndarray) else tuple(map(id, array))
            if state != self._seen.get(key, (None,))[0]:
                self._seen[key] = state, array.copy()  # the copy keeps a list's ids in use
                for size, histories in ((self.n, self.vectors), (self.d, self.features)):
                    history, vector = histories.setdefault(key, []), self._vector(array, size)
                    if vector is not None and not (history and same(history[-1].content, vector)):
                        history.append(Value(key, vector, event, len(self.events)))

    def _contents(self, stored: Any) -> list[Any]:
        if (stored := self._as_array(stored)) is None:
            return [None]
        if isinstance(stored, dict) and isinstance(next(iter(stored), None), str):
            stored = (*islice(stored.values(), MOST_ITEMS),)
        if isinstance(stored, tuple) or _is_record(stored):
            return [content for item in stored[:MOST_ITEMS] for content in self._contents(item)]
        if isinstance(stored, np.ndarray) and stored.dtype.kind in "fiu":
            if stored.shape == (self.n, self.n):
                return [stored]
            stored = stored.item() if stored.size == 1 else stored
        if isinstance(stored, Real) and not isinstance(stored, bool):
            return [int(stored) if isinstance(stored, int | np.integer) else float(stored)]
        return [] if (vector := self._vector(stored, self.n)) is None else [vector]

    def _as_array(self, stored: Any) -> Any:
        """A pandas Series, a tensor or the like as NumPy has it, unless it is larger than K."""
        if hasattr(type(stored), "__array__") and not isinstance(stored, np.ndarray | np.generic):
            with suppress(Exception):  # its library may refuse, as for a tensor on a GPU
                if math.prod(stored.shape) <= self.n**2:
                    return np.asarray(stored)
        return stored

    def _vector(self, stored: Any, size: int) -> Array | None:
        stored = self._in_row_order(stored)
        if isinstance(stored, list | np.ndarray) and getattr(stored, "dtype", None) != np.bool_:
            with suppress(TypeError, ValueError, OverflowError):
                if (vector := np.array(stored, dtype=float).ravel()).size == size:
                    return vector
        return None

    def _in_row_order(self, stored: Any) -> Any:
        """A dict with an entry for each row, as a list."""
        if isinstance(stored, dict) and len(stored) == self.n:
            return [stored.get(row, "") for row in range(self.n)]
        return stored


def same(a: Any, b: Any) -> bool:
    """Whether two recorded contents are equal."""
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return a is b or np.array_equal(a, b, equal_nan=True)
    return a == b or (a != a and b != b)


def value_at(history: list[Value], time: int) -> Value:
    """The change that was in force at a time, or else the first."""
    return history[max(bisect_right(history, time, key=lambda value: value.time) - 1, 0)]


def _is_record(stored: Any) -> bool:
    """It is a list with both arrays and numbers in it, as [alpha, b] is."""
    items = stored[:MOST_ITEMS] if isinstance(stored, list) else ()
    return len({isinstance(item, np.ndarray) and item.size > 1 for item in items}) == 2


def _fields(name: str, stored: Any) -> dict[str, str]:
    """A record's keys, by their names in the source. No statement is seen to set them."""
    if isinstance(stored, dict) and isinstance(next(iter(stored), None), str):
        return {f"{name}[{key!r}]": key for key in islice(stored, MOST_FIELDS)}
    if is_dataclass(type(stored)):
        names = [each.name for each in fields(stored)]
    elif isinstance(stored, SimpleNamespace):
        names = [*vars(stored)]
    else:
        names = getattr(stored, "_fields", []) if isinstance(stored, tuple) else []
    return {f".{each}": each for each in names}


def _is_shared(call: Call, name: str) -> bool:
    """It is an attribute or a global, or an element of one."""
    code = call.code
    return name.partition("[")[0] not in code.co_varnames + code.co_cellvars + code.co_freevars


def own_statements(file: str) -> dict[int, Statement]:
    """An installed library's lines are not the solver's."""
    installed = file.startswith(_LIBRARIES) or {"site-packages", "dist-packages"} & {
        *Path(file).parts
    }
    return {} if installed else statements(file)


def _read_back(readers: dict[str, CodeType], frame: FrameType) -> Iterator[tuple[str, Any]]:
    for name, reader in readers.items():
        try:
            yield name, eval(reader, frame.f_globals, frame.f_locals)
        except Exception:  # the statement did not get as far as storing it
            continue
