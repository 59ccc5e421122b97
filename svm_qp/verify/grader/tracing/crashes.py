"""From an exception to the line that raised it, or that made the value on which it broke."""

from types import TracebackType

from ..location import Location
from .names import ALPHA_NAME, ERRORS_NAME, last_word
from .origins import copies
from .places import at, place
from .recorder import Event, Recorder, Value


def crash_site(recorder: Recorder) -> Location | None:
    """The line that made a None, a row past the end or a misfit array, or else that raised."""
    if not (error := recorder.error) or not (raised := _last_own(recorder, error.__traceback__)):
        return None
    code, line = raised.tb_frame.f_code, raised.tb_lineno
    statement = recorder.statements(code.co_filename).get(line)
    event = next((e for e in reversed(recorder.events) if e.statement is statement), None)
    if event and len(unusable := set(_unusable(event, error, recorder.n))) == 1:
        origin = (value := copies(unusable.pop())[-1]).event
        # A constructor's None is a placeholder, and the fault is wherever it is not replaced.
        if origin is not event and not (
            value.content is None and origin.call.code.co_name == "__init__"
        ):
            text = f"This gives {value.content}"
            if value.name == "return" and not origin.statement.jumps:
                text = "The function ends here with no return. That gives None"
            return at(origin, "exception", f"{text}, on which line {line} raises the exception.")
    is_of_size = isinstance(error, IndexError | ValueError)
    if event and is_of_size and (made := _sized_by_features(recorder, event)):
        text = f"This gives {last_word(made.name)} an entry for each feature, not for each row"
        return at(made.event, "exception", f"{text}, so line {line} raises the exception.")
    return place(code, line, "exception", "The exception was raised here.")


def _sized_by_features(recorder: Recorder, event: Event) -> Value | None:
    """The making of an alpha or a cache that the event uses, if it is as long as a point."""
    used = *event.statement.reads, *event.statement.arrays
    names = {last_word(name.partition("[")[0]) for name in used}
    for history in filter(None, recorder.features.values()) if recorder.d != recorder.n else ():
        name = last_word(history[0].name)
        if name in names and (ALPHA_NAME.search(name) or ERRORS_NAME.fullmatch(name)):
            return history[0]
    return None


def _last_own(recorder: Recorder, frames: TracebackType | None) -> TracebackType | None:
    last = None
    while frames:
        if recorder.statements(frames.tb_frame.f_code.co_filename):
            last = frames
        frames = frames.tb_next
    return last


def _unusable(event: Event, error: BaseException, n: int) -> list[Value]:
    """What the event read that explains this exception."""
    if "NoneType" in str(error):
        return [value for value in event.sources if value.content is None]
    return [
        v for v in event.subscripts.values() if isinstance(error, IndexError) and v.content >= n
    ]
