"""Edits to a mask that sorts the rows by their alphas and labels, such as I_up or the free rows."""

import ast
import re
from collections.abc import Iterator
from copy import copy, deepcopy
from itertools import pairwise, product

from ..tracing.names import ALPHA_NAME, CHANGE, last_word
from .operands import UPPER_BOUND, ZERO, Operands, is_operand, parsed, sides_of

CLASS = re.compile(r"[+-]?[01](\.0)?")
STRICTNESS: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
SENSE: dict[type, type] = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
SENSE |= {ast.Eq: ast.NotEq, ast.NotEq: ast.Eq}
JOINS: dict[type, type] = {
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
}


def other_sets(mask: ast.expr, operands: Operands) -> Iterator[ast.expr]:
    """Each with one change. There are none if it compares anything else, such as an error."""
    tests = [part for part in ast.walk(mask) if isinstance(part, ast.Compare)]
    if not all(_sorts_rows(test, operands) for test in tests):
        return
    changes: list[tuple[ast.AST, ast.expr]] = [
        (test, new) for test in tests for new in _other_tests(test)
    ]
    if len(of_alpha := [test for test in tests if any(map(_is_alpha, sides_of(test)))]) == 1:
        changes += [(test, new) for test in of_alpha for new in _with_both_bounds(test, operands)]
    for part in ast.walk(mask):
        if bound := _lower_bound(part):  # joined by "or", its two bounds would hold for every row
            changes.append((part, bound))
        elif isinstance(part, ast.BinOp | ast.BoolOp) and _is_written_out(part):
            (new := copy(part)).op = JOINS[type(part.op)]()
            changes.append((part, new))
    yield from (deepcopy(mask, {id(old): new}) for old, new in changes)


def is_working_set(mask: ast.expr, operands: Operands) -> bool:
    """It goes by the labels, as I_up and I_low do, or has a bound that keeps no row out.

    To widen any other set of rows would only stand in for a missing fallback.
    """
    parts = [*ast.walk(mask)]
    has_labels = any(is_operand(part) and operands.is_label(ast.unparse(part)) for part in parts)
    return has_labels or any(isinstance(part, ast.Compare) and _is_idle(part) for part in parts)


def _sorts_rows(test: ast.Compare, operands: Operands) -> bool:
    """It compares an alpha with anything, a label with another or with a class, or two rows."""
    texts = [*map(ast.unparse, sides_of(test))]
    is_of_rows = type(test.ops[0]) not in STRICTNESS and all(map(operands.is_index, texts))
    is_of_labels = all(operands.is_label(text) or CLASS.fullmatch(text) for text in texts)
    return is_of_labels or is_of_rows or any(map(_is_alpha, sides_of(test)))


def _other_tests(test: ast.Compare) -> Iterator[ast.expr]:
    for (k, op), others in product(enumerate(test.ops), (STRICTNESS, SENSE)):
        if other := others.get(type(op)):
            ops = [*test.ops[:k], other(), *test.ops[k + 1 :]]
            if not _is_idle(new := ast.Compare(test.left, ops, test.comparators)):
                yield new


def _with_both_bounds(test: ast.Compare, operands: Operands) -> Iterator[ast.expr]:
    """The free rows, of α > 0 or of α < C."""
    if _is_alpha(test.left) and len(test.ops) == 1:
        is_below = isinstance(test.ops[0], ast.Lt | ast.LtE)
        for end in ["> 0"] if is_below else [f"< {C}" for C in operands.upper_bounds or ["1"]]:
            yield ast.BinOp(test, ast.BitAnd(), parsed(f"{ast.unparse(test.left)} {end}"))


def _lower_bound(mask: ast.AST) -> ast.expr | None:
    """The α > 0 in a test for the free rows. Alone, it gives all the support vectors."""
    match mask:
        case ast.Compare(low, [op, _], [alpha, _]) if _is_alpha(alpha):
            return ast.Compare(low, [op], [alpha])
        case ast.BinOp(first, ast.BitAnd(), second) | ast.BoolOp(ast.And(), [first, second]):
            tests = [test for test in (first, second) if isinstance(test, ast.Compare)]
            above = {_is_above(test): test for test in tests if any(map(_is_alpha, sides_of(test)))}
            return above[True] if len(above) == 2 else None
    return None


def _is_above(test: ast.Compare) -> bool:
    """It asks whether an alpha is above something."""
    return _is_alpha(test.left) == isinstance(test.ops[0], ast.Gt | ast.GtE)


def _is_idle(test: ast.Compare) -> bool:
    """It holds for every alpha or for none, as α ≤ C and α < 0 do. That only evades a formula."""
    for op, sides in zip(test.ops, pairwise(sides_of(test)), strict=True):
        low, high = sides if isinstance(op, ast.Lt | ast.GtE) else sides[::-1]
        is_below_0 = _is_alpha(low) and ZERO.fullmatch(ast.unparse(high))
        is_above_C = _is_alpha(high) and UPPER_BOUND.fullmatch(ast.unparse(low))
        if (is_below_0 or is_above_C) and type(op) in STRICTNESS:
            return True
    return False


def _is_written_out(mask: ast.AST) -> bool:
    """It is comparisons, joined. A variable in their place might hold a test of an error."""
    if isinstance(mask, ast.BinOp | ast.BoolOp) and type(mask.op) in JOINS:
        parts = (part for part in ast.iter_child_nodes(mask) if part is not mask.op)
        return all(map(_is_written_out, parts))
    return isinstance(mask, ast.Compare)


def _is_alpha(node: ast.expr) -> bool:
    word = last_word(ast.unparse(node).partition("[")[0])
    return is_operand(node) and bool(ALPHA_NAME.search(word)) and not CHANGE.search(word)
