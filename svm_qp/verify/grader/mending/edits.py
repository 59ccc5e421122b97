"""The small edits that undo a slip in one statement. They know nothing of SMO.

Each has a cost: the rarer the slip, the higher.
"""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator
from copy import copy
from itertools import combinations, product
from typing import Any

from ..tracing.names import RANDOM, TOLERANCE
from .index_sets import is_working_set, other_sets
from .operands import Operands, Role, is_operand, likeness, parsed, reads_in, role_of

Edits = Iterator[tuple[float, Any]]

Kind = Callable[[Any, Any, Operands], Edits]
"""From a node and its parent, the nodes that could take its place."""

OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
OPERATORS |= {ast.FloorDiv: ast.Div}
OPPOSITES = {"min": "max", "minimum": "maximum", "argmin": "argmax", "sum": "mean", "ones": "zeros"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
REDUCTIONS = "min", "max", "mean", "sum"
POSITION = re.compile(r"arg(min|max)$")


def edited(node: Any, kind: Kind, operands: Operands, parent: Any = None) -> Edits:
    """Copies of a node, each with one edit somewhere in it."""
    if _is_setting(node) or isinstance(node, ast.Compare | ast.JoinedStr):
        return  # a looser test can hide a fault that is elsewhere
    yield from kind(node, parent, operands)
    for field, held in ast.iter_fields(node):
        children = held if isinstance(held, list) else [held]
        for k, child in enumerate(children):
            if isinstance(child, ast.AST) and field != "annotation":
                for cost, new in edited(child, kind, operands, node):
                    items = [*children[:k], new, *children[k + 1 :]]
                    yield cost, _with(node, **{field: items if held is children else new})


def reversal(node: Any, parent: Any, _: Operands) -> Edits:
    """The other sign, operator or order, or the opposite function."""
    if isinstance(node, ast.BinOp | ast.AugAssign) and (op := OPERATORS.get(type(node.op))):
        yield (1 if op in (ast.Add, ast.Sub) else 3), _with(node, op=op())
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
        yield 1, _with(node, left=node.right, right=node.left)
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        yield 1, node.operand
    elif _is_signed(node, parent):
        yield 3, ast.UnaryOp(ast.USub(), node)
    for field in ("id", "attr"):
        if name := OPPOSITES.get(_field(node, field)):
            yield 1, _with(node, **{field: name})
    if _field(node, "attr") in REDUCTIONS:
        yield from ((3, _with(node, attr=name)) for name in REDUCTIONS)
    if isinstance(node, ast.Tuple) and len(node.elts) == 2 and node is _field(parent, "value"):
        yield 1, _with(node, elts=node.elts[::-1])
    elif isinstance(node, ast.IfExp):
        # A test of what only one arm reads is a guard for that arm, and is seldom reversed.
        is_guard = {*reads_in(node.test)} & ({*reads_in(node.body)} ^ {*reads_in(node.orelse)})
        yield (3 if is_guard else 1), _with(node, body=node.orelse, orelse=node.body)
    elif isinstance(node, ast.Call) and _field(node.func, "attr") == "where" and node.args[2:]:
        yield 1, _with(node, args=[node.args[0], *node.args[:0:-1]])
    if parent is None:
        read = {ast.unparse(part): part for part in _read(node.value, node)}
        for (a, first), (b, second) in combinations(read.items(), 2):
            exchanged = _renamed(node.value, {a: second, b: first})
            yield 2 / likeness(a, b) ** 2, _with(node, value=exchanged)


def surplus(node: Any, parent: Any, _: Operands) -> Edits:
    """One term, factor or call fewer, other brackets, another constant, or = and += mixed up."""
    if isinstance(node, ast.BinOp):
        yield from ((3, node.left), (3, node.right))
        if isinstance(left := node.left, ast.BinOp) and type(left.op) is not type(node.op):
            yield 5, _with(left, right=_with(node, left=left.right))
        if isinstance(right := node.right, ast.BinOp) and type(right.op) is not type(node.op):
            yield 5, _with(right, left=_with(node, right=right.left))
    elif isinstance(node, ast.Call) and len(node.args) == 1 and not _is_copy(node):
        if not isinstance(parent, ast.Expr):  # else nothing is left of the statement
            yield 3, node.args[0]
    elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield from ((3, ast.Constant(number)) for number in (0, 1, 2) if number != node.value)
    elif isinstance(node, ast.AugAssign):
        yield 3, ast.Assign([node.target], node.value, lineno=0)
    elif isinstance(node, ast.Assign) and is_operand(target := node.targets[0]):
        added = ast.AugAssign(target, ast.Add(), node.value)  # type: ignore[arg-type]
        yield 5, ast.Pass() if _field(node.value, "value") == 0 else added
        if is_operand(node.value):
            yield 5, _with(node, value=ast.Constant(0))


def alias(node: Any, parent: Any, _: Operands) -> Edits:
    """A copy of an array, in place of a second name for it."""
    if isinstance(node, ast.Assign) and is_operand(node.value):
        yield 5, _with(node, value=parsed(f"{ast.unparse(node.value)}.copy()"))


def asymmetry(node: Any, parent: Any, operands: Operands) -> Edits:
    """Another end for a clip, or the other row's statement written for this row."""
    if isinstance(node, ast.Name) and role_of(node, parent):
        yield from ((1, parsed(name)) for name in operands.other_ends(node.id))
    elif isinstance(node, ast.Assign):
        yield from ((0.3, _with(node, value=value)) for value in operands.mirrors(node))
    if parent is None and _is_clip(node, operands):
        yield from ((1, _with(node, value=value)) for value in operands.clips(node.value))


def mix_up(node: Any, parent: Any, operands: Operands) -> Edits:
    """Another variable, such as the other row's, or the old value for the new."""
    role = role_of(node, parent)
    if role and (is_operand(node) or isinstance(node, ast.Constant)):
        old = ast.unparse(node)
        beside = [*map(ast.unparse, ast.iter_child_nodes(parent))]
        for rank, text in enumerate(operands.in_place_of(old, role), 1):
            if role != Role.TERM or text not in beside:  # nobody means x + x or x - x
                is_likely = beside.count(old) > 1 or text in operands.unread
                yield (1 if is_likely else 3) * rank, parsed(text)
    if isinstance(node, ast.Assign):
        for text in operands.kept_by(ast.unparse(node.targets[0])):
            yield 1, _with(node, value=parsed(text))
    if parent is None:  # a line that was copied may have the wrong one throughout
        read = Counter(ast.unparse(part) for part in _read(node.value, node))
        for old in (text for text, uses in read.items() if uses > 1):
            for rank, text in enumerate(operands.in_place_of(old, Role.VALUE), 1):
                yield 4 * rank, _with(node, value=_renamed(node.value, {old: parsed(text)}))


def label(node: Any, parent: Any, operands: Operands) -> Edits:
    """A label as one more factor."""
    for rank, text in enumerate(operands.labels if _takes_factor(node, parent) else (), 1):
        yield 1 + rank, ast.BinOp(parsed(text), ast.Mult(), node)


def omission(node: Any, parent: Any, operands: Operands) -> Edits:
    """Some other factor more, or a divisor, term or limit."""
    if _takes_factor(node, parent):
        for rank, text in enumerate(["2", *operands.used_as(Role.FACTOR)], 1):
            yield 4 * rank, ast.BinOp(parsed(text), ast.Mult(), node)
            yield 8 * rank**2, ast.BinOp(node, ast.Div(), parsed(text))
    if is_operand(node) and isinstance(_field(parent, "op"), ast.Mult):  # for its change
        for rank, text in enumerate(operands.in_place_of(ast.unparse(node), Role.FACTOR), 1):
            yield 6 * rank, ast.BinOp(node, ast.Sub(), parsed(text))
    if isinstance(node, ast.Call) and _field(node.func, "id") in ("min", "max") and node.args[1:]:
        for rank, text in enumerate(operands.limits(node.args), 1):
            yield 2 + rank, _with(node, args=[*node.args, parsed(text)])
    if role_of(node, parent) in (Role.VALUE, Role.ARGUMENT):
        terms = [(2 + rank, text) for rank, text in enumerate(operands.thresholds, 1)]
        if ast.unparse(node) not in operands.thresholds:  # b - (b - b1) only goes round b
            terms += [(4, f"{new} - {old}") for new, old in combinations(operands.thresholds, 2)]
        terms += [(4 * rank, text) for rank, text in enumerate(operands.labels[:2], 1)]
        terms += [(4 * rank, text) for rank, text in enumerate(operands.used_as(Role.TERM), 1)]
        for (cost, text), op in product(terms, (ast.Add, ast.Sub)):
            if text != ast.unparse(_field(node, "right") or node):  # that only undoes a term
                yield cost, ast.BinOp(node, op(), parsed(text))


def membership(node: Any, parent: Any, operands: Operands) -> Edits:
    """Other rows in an index set."""
    if parent is None:
        yield from ((1, _with(node, value=mask)) for mask in other_sets(node.value, operands))


def eligibility(node: Any, parent: Any, operands: Operands) -> Edits:
    """Other rows to choose the pair from."""
    if parent is None and is_working_set(node.value, operands):
        yield from membership(node, parent, operands)


def position(node: Any, parent: Any, _: Operands) -> Edits:
    """The row, for its position in a subset. That may be a list of rows or a mask."""
    is_position = isinstance(node, ast.Call) and POSITION.search(ast.unparse(node.func))
    if is_position and role_of(node, parent) != Role.INDEX:
        slices = (part.slice for part in ast.walk(node) if isinstance(part, ast.Subscript))
        for rows in (each.id for each in slices if isinstance(each, ast.Name)):
            for text in (rows, f"{rows}.nonzero()[0]"):
                yield 1, ast.Subscript(parsed(text), node)


KINDS: dict[Kind, float] = {
    asymmetry: 0.3,
    membership: 1,
    eligibility: 1,
    position: 1,
    reversal: 1,
    surplus: 3,
    alias: 5,
    mix_up: 1,
    label: 2,
    omission: 2,
}
"""Each with its least cost."""


def _is_setting(node: Any) -> bool:
    """It is no part of a formula: a tolerance, -1 for no row, a random draw, a count or a flag."""
    if isinstance(node, ast.Assign):
        is_no_row = ast.unparse(node.value) == "-1"
        return is_no_row or bool(TOLERANCE.search(ast.unparse(node.targets[0])))
    if isinstance(node, ast.Call):
        return bool(RANDOM.search(ast.unparse(node.func)))
    is_constant = isinstance(node, ast.Constant)
    return is_constant and (
        type(node.value) is bool or node.value not in (0, 0.5, 1, 2, 3, 4, None)
    )


def _is_signed(node: Any, parent: Any) -> bool:
    """A minus could stand before it: it is stored, returned or appended, or begins a sum."""
    if (role := role_of(node, parent)) == Role.ARGUMENT:
        return _field(_field(parent, "func"), "attr") == "append"
    return role in (Role.VALUE, Role.TERM) and node is not _field(parent, "right")


def _takes_factor(node: Any, parent: Any) -> bool:
    """It is a whole value or argument, a term, or a side of a matrix product."""
    role = role_of(node, parent)
    is_sum = isinstance(_field(node, "op"), ast.Add | ast.Sub)
    is_term = role == Role.TERM and (not is_sum or node is parent.right)
    in_product = isinstance(_field(parent, "op"), ast.MatMult) or _field(parent, "attr") == "dot"
    is_whole = role in (Role.VALUE, Role.ARGUMENT)
    return is_whole or is_term or (in_product and isinstance(node, ast.expr))


def _is_clip(statement: Any, operands: Operands) -> bool:
    """It may be one: a conditional, a call or one arm of a clip, with no arithmetic in it."""
    value, targets = statement.value, _field(statement, "targets") or ()
    is_arm = any(operands.is_clipped(ast.unparse(target)) for target in targets)
    is_choice = is_arm or isinstance(value, ast.IfExp | ast.Call)
    return is_choice and not any(isinstance(part, ast.BinOp) for part in ast.walk(value))


def _is_copy(call: ast.Call) -> bool:
    """Nobody errs by copying, so to drop a copy can only make up for another fault."""
    return ast.unparse(call.func).endswith("copy")


def _read(node: Any, parent: Any) -> Iterator[ast.expr]:
    if is_operand(node) and role_of(node, parent):
        yield node
    for child in ast.iter_child_nodes(node):
        yield from _read(child, node)


def _renamed(node: Any, names: dict[str, ast.expr]) -> Any:
    if isinstance(node, list):
        return [_renamed(item, names) for item in node]
    if not isinstance(node, ast.AST) or isinstance(node, ast.Compare):
        return node
    if is_operand(node) and (new := names.get(ast.unparse(node))):
        return new
    return _with(node, **{field: _renamed(held, names) for field, held in ast.iter_fields(node)})


def _field(node: Any, name: str) -> Any:
    return getattr(node, name, None)


def _with(node: Any, **fields: Any) -> Any:
    vars(new := copy(node)).update(fields)
    return new
