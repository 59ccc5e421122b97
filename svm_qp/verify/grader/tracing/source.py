"""What each line of a source file does: what it stores and reads, and the loops around it."""

import ast
import linecache
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType

VARIABLE = ast.Name | ast.Attribute | ast.Subscript


@dataclass(eq=False)
class Statement:
    """The statement on a line, or several that share one.

    A variable's *name* is its text, less the object that it is an attribute of: ".alpha[j]".

    Attributes:
        function: the line on which its function starts.
        loops: the first lines of the loops around it, outermost first. A loop is around itself.
        stores: each name that it assigns, with code that reads it back.
        arrays: likewise, each container of which it assigns an element.
        altered: likewise, those and each name that it alters in place, as ``+=`` does.
        indices: (container, index) for each such element whose index is a variable.
        subscripts: the variables that its value uses as indices, in the order of their names.
        divisors: those that it divides by.
        factors: the names in its products.
        computes: its value is a formula's, and is not chosen among others or got from a call.
        copied: the names that it only copies into, as the first of ``a, s = alpha[i], y1 * y2``.
        passed: the variables that it returns as they are, as ``return alpha, -b`` does alpha.
        adds: its formula adds something to a variable, or takes it away.
        updates: it makes a variable or an array of its old value.
        plain: it only copies a variable or a constant.
        negates: it only changes a variable's sign.
        packs: its value is a list that is written out, as in ``return [alpha, b]``.
        guarded: its line holds an ``if`` too, so it may not have run.
        branch: it is directly under an ``if`` or ``else``.
        condition: the line of the ``if`` that it is directly under, or else its own.
        comparisons: how many it makes.
    """

    line: int
    function: int
    loops: tuple[int, ...]
    condition: int
    stores: dict[str, CodeType] = field(default_factory=dict)
    arrays: dict[str, CodeType] = field(default_factory=dict)
    altered: dict[str, CodeType] = field(default_factory=dict)
    indices: list[tuple[str, str]] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    subscripts: list[str] = field(default_factory=list)
    divisors: set[str] = field(default_factory=set)
    factors: set[str] = field(default_factory=set)
    computes: bool = False
    copied: set[str] = field(default_factory=set)
    passed: set[str] = field(default_factory=set)
    adds: bool = False
    updates: bool = False
    plain: bool = False
    constant: bool = False
    negates: bool = False
    packs: bool = False
    jumps: bool = False
    breaks: bool = False
    guarded: bool = False
    branch: bool = False
    comparisons: int = 0

    @property
    def is_loop(self) -> bool:
        """It is a loop's ``for`` or ``while``."""
        return self.line in self.loops


def statements(file: str) -> dict[int, Statement]:
    """The statement that each line belongs to. It is empty if the source is not at hand."""
    found: dict[int, Statement] = {}
    with warnings.catch_warnings(action="ignore"):  # this runs in the solver's own process
        try:
            _visit(_mangled(ast.parse("".join(linecache.getlines(file)))), found, 0, (), [])
        except (SyntaxError, ValueError):
            return {}
    return found


def _mangled(tree: ast.AST) -> ast.AST:
    """Give each private attribute the name that Python stores it under."""
    for owner in reversed([node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]):
        for node in ast.walk(owner):
            if isinstance(node, ast.Attribute) and re.fullmatch(r"__.*(?<!__)", node.attr):
                node.attr = f"_{owner.name.lstrip('_')}{node.attr}"
    return tree


def _visit(
    parent: ast.AST, found: dict[int, Statement], function: int, loops: tuple, tests: list[str]
) -> None:
    """``tests`` is what the nearest ``if`` and its ``elif`` read."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef) and _forwards(node):
            continue  # one decorator's lines would seem to be a part of every helper
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            _visit(node, found, node.lineno, (), [])
        elif isinstance(node, ast.ExceptHandler | ast.match_case):
            _visit(node, found, function, loops, [])
        elif isinstance(node, ast.stmt):
            inner = (*loops, node.lineno) if isinstance(node, ast.For | ast.While) else loops
            condition = parent if isinstance(parent, ast.If) and node in parent.body else node
            statement = Statement(node.lineno, function, inner, condition.lineno)
            statement = found.setdefault(node.lineno, statement)
            body = getattr(node, "body", None)
            last = body[0].lineno - 1 if body else node.end_lineno or 0
            found.update(dict.fromkeys(range(node.lineno, last + 1), statement))
            _describe(node, statement, tests)
            own = list(_names(node.test)) if isinstance(node, ast.If) else []
            is_elif = isinstance(parent, ast.If) and parent.orelse == [node]
            _visit(node, found, function, inner, own + tests * is_elif)


def _forwards(function: ast.FunctionDef) -> bool:
    """It only returns what another function makes of its ``*args``, as a timer's wrapper does."""
    if not (arguments := function.args.vararg):
        return False
    made, returned = defaultdict(list), []
    for node in ast.walk(function):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AugAssign(ast.Name(name), _, value):
                made[name].append(ast.unparse(value))
            case ast.Return():
                returned.append(ast.unparse(node).removeprefix("return "))
    call = re.compile(rf"\w+\((\w+, )?\*{arguments.arg}(, \*\*\w+)?\)")
    results = [result for text in returned for result in made.get(text, [text])]
    return bool(results) and all(map(call.fullmatch, results))


def _describe(node: ast.stmt, statement: Statement, tests: list[str]) -> None:
    statement.jumps |= isinstance(node, ast.Return | ast.Break | ast.Continue)
    statement.breaks |= isinstance(node, ast.Break)
    statement.branch |= bool(tests)
    value = getattr(node, "value", None)
    if formula := node.test if isinstance(node, ast.If) else value:
        statement.guarded |= isinstance(node, ast.If)
        statement.reads += _names(formula)
        slices = (part.slice for part in ast.walk(formula) if isinstance(part, ast.Subscript))
        indices = (name for index in slices for name in _names(index))
        statement.subscripts = sorted({*statement.subscripts, *indices})
        quotients = (p for p in ast.walk(formula) if isinstance(getattr(p, "op", 0), ast.Div))
        divisors = (_unfloored(p.right) for p in quotients if isinstance(p, ast.BinOp))
        statement.divisors.update(map(ast.unparse, divisors))
        statement.factors.update(n for p in ast.walk(formula) if _multiplies(p) for n in _names(p))
        statement.comparisons += sum(isinstance(part, ast.Compare) for part in ast.walk(formula))
    if value is not None:
        parts = [_unwrapped(part) for part in _parts(value)]
        if isinstance(node, ast.Return) and isinstance(value, ast.Tuple | ast.List):
            statement.passed |= {_name(p) for p in parts if isinstance(p, VARIABLE)}
        statement.packs = isinstance(value, ast.List)
        updates = isinstance(node, ast.AugAssign)
        statement.computes |= updates or any(isinstance(p, ast.BinOp | ast.UnaryOp) for p in parts)
        statement.adds = all(map(_adds, [node] if updates else parts))
        statement.plain = not updates and not any(isinstance(p, ast.Call) for p in parts)
        statement.plain &= not statement.computes
        statement.constant = all(isinstance(part, ast.Constant) for part in parts)
        is_total = isinstance(getattr(node, "target", None), ast.Name)
        if isinstance(node, ast.AugAssign) and (statement.constant or is_total):  # or a count
            statement.reads += _names(node.target)
        statement.negates = not updates and any(isinstance(p, ast.UnaryOp) for p in parts)
    if statement.plain or (statement.jumps and value is None):  # its test is what chose it
        statement.reads += tests
    for targets in getattr(node, "targets", None) or [getattr(node, "target", None)]:
        for target in _parts(targets) if targets and not isinstance(node, ast.Delete) else ():
            if any(isinstance(part, ast.Call | ast.Starred) for part in ast.walk(target)):
                continue  # reading it back might have an effect
            statement.stores[_name(target)] = _reader(target)
            if isinstance(target, ast.Subscript):
                root = target.value
                while isinstance(root, ast.Subscript) and isinstance(root.slice, ast.Name):
                    root = root.value
                statement.arrays[_name(root)] = statement.altered[_name(root)] = _reader(root)
                index = [part.id for part in ast.walk(target.slice) if isinstance(part, ast.Name)]
                statement.indices += [(_name(root), name) for name in index]
            elif isinstance(node, ast.AugAssign):
                statement.altered[_name(target)] = _reader(target)
        if isinstance(targets, ast.Tuple) and isinstance(value, ast.Tuple):
            items = zip(targets.elts, value.elts, strict=False)
            statement.copied |= {_name(t) for t, v in items if isinstance(_unwrapped(v), VARIABLE)}
    stored = statement.stores | statement.arrays
    statement.updates = isinstance(node, ast.AugAssign) or not {*statement.reads}.isdisjoint(stored)


def _multiplies(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return _name(node.func).endswith("multiply")
    return isinstance(getattr(node, "op", None), ast.Mult)


def _adds(node: ast.AST) -> bool:
    sides = (getattr(node, side, None) for side in ("target", "left", "right"))
    is_sum = isinstance(getattr(node, "op", None), ast.Add | ast.Sub)
    return is_sum and any(isinstance(side, VARIABLE) for side in sides)


def _parts(node: ast.expr) -> Iterator[ast.expr]:
    """The items of a tuple, and both arms of a conditional."""
    if isinstance(node, ast.Tuple | ast.List | ast.IfExp):
        for part in [node.body, node.orelse] if isinstance(node, ast.IfExp) else node.elts:
            yield from _parts(part)
    else:
        yield node


def _unwrapped(node: ast.expr) -> ast.expr:
    """What is inside ``float(...)``, ``(...).item()``, or a sum, mean or element of a formula."""
    if isinstance(node, ast.Subscript) and isinstance(node.value, ast.BinOp):
        return node.value
    if isinstance(node, ast.Call) and node.args and _name(node.func) in ("float", ".float64"):
        return _unwrapped(node.args[0])
    if isinstance(node, ast.Call) and node.args and _name(node.func) in ("sum", ".sum", ".mean"):
        return node.args[0] if isinstance(node.args[0], ast.BinOp) else node
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "item":
        return _unwrapped(node.func.value)  # type: ignore[attr-defined]
    return node


def _unfloored(node: ast.expr) -> ast.expr:
    """The eta of ``max(eta, 1e-12)`` or ``max(eta, TAU)``."""
    if isinstance(node, ast.Call) and _name(node.func).lstrip(".") in ("max", "maximum", "min"):
        match [a for a in node.args if not all(name.isupper() for name in _names(a))]:
            case [ast.Name() as eta]:
                return eta
    return node


def _names(node: ast.AST) -> Iterator[str]:
    return (_name(part) for part in ast.walk(node) if isinstance(part, VARIABLE))


def _name(node: ast.expr) -> str:
    if isinstance(node, ast.Subscript):
        return f"{_name(node.value)}[{ast.unparse(node.slice)}]"
    return f".{node.attr}" if isinstance(node, ast.Attribute) else ast.unparse(node)


def _reader(target: ast.expr) -> CodeType:
    return compile(ast.unparse(target), "<target>", "eval")
