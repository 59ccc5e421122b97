"""The variables, attributes and elements that a statement might have meant, likeliest first."""

import ast
import dis
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from enum import Enum, auto
from functools import cache, cached_property
from itertools import islice, product, takewhile
from types import CodeType
from typing import Any

from ..tracing.names import ENDS, LABEL, ONE_ROW, TOLERANCE, is_threshold, last_word

ZERO = re.compile(r"(?<![\w.[])0(\.0)?(?![\w.])")
UPPER_BOUND = re.compile(r"(?<![\w.])(\w+\.)?_*[Cc](?![\w.])")
INFINITY = re.compile(r"(?<![a-z])inf(inity|ty)?$", re.IGNORECASE)
OLD = re.compile(r"_?(old|prev)_?", re.IGNORECASE)


class Role(Enum):
    """What an expression is to the one around it."""

    VALUE = auto()
    TERM = auto()
    FACTOR = auto()
    ARGUMENT = auto()
    INDEX = auto()


Use = tuple[str, Role, int]
"""An operand's text, its role and the line."""


class Operands:
    """Those that one statement's function can see. A use counts for more the nearer it is.

    ``y_names`` are those that were seen to hold the labels.
    """

    def __init__(
        self, uses: list[Use], function: ast.AST, code: CodeType, line: int, y_names: set[str]
    ) -> None:
        names = {*code.co_varnames, *code.co_cellvars, *code.co_freevars, *_globals(code)}
        self._weights: dict[Role, dict[str, float]] = {role: defaultdict(float) for role in Role}
        for text, role, at in uses:
            if _names_in(text) <= names and not TOLERANCE.search(text):
                self._weights[role][text] += 1 / (5 + abs(at - line))
        indices = {text for text, role, at in uses if (role, at) == (Role.INDEX, line)}
        self.unread = _unread(code)
        for name in self.unread:  # it was made for something
            for text in (name, *(f"{name}[{index}]" for index in sorted(indices))):
                self._weights[Role.TERM][text] += 1
                self._weights[Role.FACTOR][text] += 1
        self._indices, self._names, self._function, self._code = indices, names, function, code
        self._y_names = y_names
        self._on_line = {text for text, role, at in uses if (role, at) == (Role.ARGUMENT, line)}

    def other_ends(self, name: str) -> list[str]:
        """H for L, and L for H."""
        pairs = (pair for L, H in self._ends for pair in ((L, H), (H, L)))
        return [other for end, other in pairs if end == name]

    def is_clipped(self, target: str) -> bool:
        """The function compares it with an L or an H."""
        tests = (node for node in ast.walk(self._function) if isinstance(node, ast.Compare))
        sides = ([*map(ast.unparse, sides_of(test))] for test in tests)
        return any(target in texts and any(map(self.other_ends, texts)) for texts in sides)

    def clips(self, value: ast.expr) -> Iterator[ast.expr]:
        """With L for 0, H for C, or both. A clip's own test changes with it."""
        text = ast.unparse(value)
        for L, H in self._ends:
            low = ZERO.sub(L, text)
            yield from map(parsed, (low, UPPER_BOUND.sub(H, text), UPPER_BOUND.sub(H, low)))

    def mirrors(self, statement: ast.Assign) -> Iterator[ast.expr]:
        """What the function gives the other row's variable alone, rewritten for this one's."""
        twins, target = _twins(self._code), ast.unparse(statement.targets[0])

        def mirrored(text: str) -> str:
            return re.sub(r"(?<![.\w])\w+", lambda name: twins.get(name[0], name[0]), text)

        def rows(text: str) -> set[bool]:
            return {name < twins[name] for name in _names_in(text) if name in twins}

        if (twin := mirrored(target)) == target:
            return
        values, own = _assigned(self._function), _callees(statement.value)
        here, there = Counter(values[target]), Counter(map(mirrored, values.get(twin, ())))
        if ast.unparse(statement.value) not in here - there:
            return  # the other row has this statement too
        for value in there - here:
            # To call the other row's helper only goes round a fault in this row's.
            other = _callees(parsed(value))
            is_other = own != other and own.translate(ONE_ROW) == other.translate(ONE_ROW)
            if rows(target) & rows(value) and not is_other:
                yield parsed(value)

    def needed_in(self, statement: ast.AST) -> set[str]:
        """The variables that were made for this statement alone, or made anew after the loops."""
        code, own, everywhere = self._code, reads_in(statement), reads_in(self._function)
        only = {name for name, count in own.items() if count == everywhere[name]}
        if statement in ast.walk(tail := _after_loops(self._function)):
            names = (node for node in ast.walk(tail) if isinstance(node, ast.Name))
            made = {name.id for name in names if isinstance(name.ctx, ast.Store)}
            only |= made & {name for name, count in reads_in(tail).items() if count == own[name]}
        return only.intersection(code.co_varnames[code.co_argcount :])

    def twins_of(self, statement: ast.AST) -> set[str]:
        """The statements for b that differ from this one only in their rows, as b₂'s from b₁'s."""
        own = ast.unparse(statement)
        return {
            text
            for target, values in _assigned(self._function).items()
            for text in (f"{target} = {value}" for value in values if is_threshold(target))
            if text != own and text.translate(ONE_ROW) == own.translate(ONE_ROW)
        }

    @cached_property
    def labels(self) -> list[str]:
        """The factors that are most often forgotten. Those of the statement's rows come first."""
        weights = self._in_any_role()
        found = sorted(filter(self.is_label, weights), key=weights.__getitem__, reverse=True)
        arrays = [text.partition("[")[0] for text in found if "[" in text]
        arrays = arrays or [text for text in found if last_word(text) in self._y_names]
        own = [f"{array}[{index}]" for array in arrays[:1] for index in self._rows]
        return [*dict.fromkeys(own + sorted(found, key=lambda text: text in arrays))]

    @cached_property
    def thresholds(self) -> list[str]:
        """The term that is most often forgotten: b. Its plainest name comes first."""
        named = filter(is_threshold, self._in_any_role())
        return sorted(named, key=lambda text: (text[-1] in "12ij", len(last_word(text))))[:2]

    def used_as(self, role: Role) -> list[str]:
        """The finite ones that have this role somewhere, and are never an index."""
        weights = self._weights[role]
        others = [t for t in weights if not (self.is_index(t) or INFINITY.search(t))]
        return sorted(others, key=weights.__getitem__, reverse=True)

    def in_place_of(self, text: str, role: Role) -> list[str]:
        """An index for an index, and otherwise anything else. The other row's comes first."""
        indices = self._weights[Role.INDEX]
        weights = self._in_any_role()
        is_index = role == Role.INDEX or text in indices
        beside = self._on_line if role == Role.ARGUMENT else ()  # len() takes any array
        others = [t for t in weights if t != text and ((t in indices) == is_index or t in beside)]
        others.sort(key=lambda t: weights[t] * likeness(t, text) ** 4, reverse=True)
        return sorted(others, key=lambda t: _in_any_row(t) != _in_any_row(text))

    def kept_by(self, target: str) -> list[str]:
        """What a target is named as the old value of: b or self.b, for b_old."""
        kept, is_old = OLD.subn("", last_word(target))
        return [text for text in self._in_any_role() if last_word(text) == kept] if is_old else []

    def limits(self, given: list[ast.expr]) -> list[str]:
        """What else a min or max might take: the other row's, a bound, or a row's own value."""
        texts = [*map(ast.unparse, given)]
        others = (other for text in texts for other in self.in_place_of(text, Role.ARGUMENT)[:2])
        elements = (text.partition("[")[0] for text in self.used_as(Role.TERM) if "[" in text)
        own = (f"{array}[{index}]" for array in dict.fromkeys(elements) for index in self._rows)
        found = [*self.upper_bounds, "0", "1", *others, *islice(own, 4)]
        return [text for text in dict.fromkeys(found) if text not in texts]

    @cached_property
    def upper_bounds(self) -> list[str]:
        """The names for C."""
        return [*filter(UPPER_BOUND.fullmatch, self._in_any_role())]

    def is_index(self, text: str) -> bool:
        """It is used as one somewhere."""
        return text in self._weights[Role.INDEX] or text in self._indices

    def is_label(self, text: str) -> bool:
        """It is named as a label, or was seen to be one."""
        return bool(LABEL.fullmatch(text)) or last_word(text.partition("[")[0]) in self._y_names

    @cached_property
    def _rows(self) -> list[str]:
        """The statement's own indices, or else the two that are most used near it."""
        weights = self._weights[Role.INDEX]
        return sorted(self._indices) or sorted(weights, key=weights.__getitem__, reverse=True)[:2]

    @cached_property
    def _ends(self) -> list[tuple[str, ...]]:
        """The names that may be those of L and H."""
        return [*product(*(sorted(filter(end.fullmatch, self._names)) for end in ENDS))]

    def _in_any_role(self) -> Counter[str]:
        weights = Counter[str]()
        for each in self._weights.values():
            weights.update(each)
        return weights


@cache
def likeness(a: str, b: str) -> float:
    """Up to 1. Short names such as L and H, or i and j, are alike without sharing a letter."""
    return SequenceMatcher(None, f"__{a}", f"__{b}").ratio()


def breaks_symmetry(edit: str, twins: set[str]) -> bool:
    """It differs from the statement's twins in more than its rows, or in nothing.

    Twins are right or wrong together, so such an edit only makes up for another line.
    """
    return edit in twins or any(t.translate(ONE_ROW) != edit.translate(ONE_ROW) for t in twins)


def uses_in(tree: ast.AST) -> list[Use]:
    """Each time that the code reads an operand."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Subscript):
            vars(node.slice)["is_index"] = True  # a tuple's items cannot see past it
    return [
        (ast.unparse(node), role, node.lineno)  # type: ignore[attr-defined]
        for parent in ast.walk(tree)
        for node in ast.iter_child_nodes(parent)
        if is_operand(node) and (role := role_of(node, parent))
    ]


def reads_in(tree: ast.AST) -> Counter[str]:
    """How often the code reads each variable."""
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return Counter(name.id for name in names if isinstance(name.ctx, ast.Load))


def sides_of(test: ast.Compare) -> list[ast.expr]:
    """What it compares."""
    return [test.left, *test.comparators]


def is_operand(node: Any) -> bool:
    """It is a variable, an attribute or an element."""
    return isinstance(node, ast.Name | ast.Attribute | ast.Subscript)


def role_of(node: Any, parent: Any) -> Role | None:
    """None for what is not read as a value, such as a target or a function that is called."""
    if not isinstance(node, ast.expr) or isinstance(getattr(node, "ctx", 0), ast.Store | ast.Del):
        return None
    if isinstance(node, ast.Tuple | ast.Slice | ast.Starred | ast.Compare | ast.BoolOp):
        return None
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd | ast.BitOr):
        return None  # a mask
    match parent:
        case ast.Attribute():
            return None
        case ast.Call():
            return None if node is parent.func else Role.ARGUMENT
        case ast.Subscript():
            if node is parent.slice:
                return Role.INDEX
            return Role.FACTOR if isinstance(parent.ctx, ast.Load) else None
        case ast.Tuple() if getattr(parent, "is_index", False):
            return Role.INDEX
        case ast.BinOp():
            return Role.TERM if isinstance(parent.op, ast.Add | ast.Sub) else Role.FACTOR
        case ast.UnaryOp():
            return Role.FACTOR
        case ast.stmt() | ast.IfExp() | ast.Tuple() | ast.ListComp() | ast.GeneratorExp():
            return Role.VALUE
    return Role.ARGUMENT


@cache
def parsed(text: str) -> ast.expr:
    """An expression from its text."""
    return ast.parse(text, mode="eval").body


def _in_any_row(text: str) -> str:
    return last_word(text).translate(ONE_ROW)


def _after_loops(function: Any) -> ast.Module:
    tail = takewhile(lambda node: not isinstance(node, ast.For | ast.While), function.body[::-1])
    return ast.Module([*tail], [])


def _callees(value: ast.expr) -> str:
    return " ".join(ast.unparse(p.func) for p in ast.walk(value) if isinstance(p, ast.Call))


@cache
def _twins(code: CodeType) -> dict[str, str]:
    """For a variable of one row, the other row's: y2 for y1, i for j, and k21 for k12."""
    alike = defaultdict(list)
    for name in sorted({*code.co_varnames, *code.co_cellvars, *code.co_freevars}):
        alike[name.translate(ONE_ROW)].append(name)
    pairs = (pair for names in alike.values() for pair in zip(names, names[::-1], strict=True))
    return {name: twin for name, twin in pairs if name != twin}


@cache
def _assigned(function: ast.AST) -> dict[str, list[str]]:
    """The values that each target is given."""
    values = defaultdict(list)
    for node in ast.walk(function):
        if isinstance(node, ast.Assign):
            values[ast.unparse(node.targets[0])].append(ast.unparse(node.value))
    return values


@cache
def _globals(code: CodeType) -> set[str]:
    return {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}


@cache
def _unread(code: CodeType) -> list[str]:
    loads = [each for each in dis.get_instructions(code) if each.opname.startswith("LOAD")]
    read = {name for each in loads for name in each.argrepr.split(", ")}
    return [name for name in code.co_varnames if name not in {*read, "self", "_"}]


@cache
def _names_in(text: str) -> set[str]:
    return {*reads_in(parsed(text))}
