"""Put an edited statement into a function that is already loaded, and take it out again."""

import ast
import gc
import linecache
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from itertools import product
from types import CodeType, FunctionType
from typing import Any

from .operands import Operands, uses_in

Line = tuple[CodeType, int]


@dataclass(eq=False)
class Site:
    """A statement that stores, passes or returns a value.

    Attributes:
        code: that of its function.
        block: the list of statements that it is in.
        module: the outermost function around it, alone in its class if it has one.
        functions: the loaded functions that were compiled from that one, with their code.
    """

    node: Any
    code: CodeType
    operands: Operands
    block: list[ast.stmt]
    module: ast.Module
    functions: dict[FunctionType, CodeType]

    @contextmanager
    def replaced_by(self, statement: ast.stmt) -> Iterator[None]:
        """The solver runs that statement in this one's place."""
        place = self.block.index(self.node)
        try:
            (fresh,) = ast.parse(ast.unparse(statement)).body  # all on one line, for the tracer
            self.block[place] = ast.increment_lineno(fresh, self.node.lineno - 1)
            codes = _nested(compile(self.module, self.code.co_filename, "exec", dont_inherit=True))
            new = {_key(code): code for code in codes}
            for function, code in self.functions.items():
                function.__code__ = new[_key(code)]
            yield
        finally:
            self.block[place] = self.node
            for function, code in self.functions.items():
                function.__code__ = code


def sites(lines: list[Line], y_names: set[str]) -> list[Site]:
    """The assignments, calls and returns that start on these lines of these functions, in order."""
    loaded = [each for each in gc.get_objects() if type(each) is FunctionType]
    found: dict[Line, list[Site]] = {line: [] for line in lines}
    for file in {code.co_filename for code, _ in lines}:
        for site in _sites_in(file, lines, loaded, y_names):
            found[site.code, site.node.lineno].append(site)
    return [site for line in lines for site in found[line]]


def _sites_in(
    file: str, lines: list[Line], loaded: list[FunctionType], y_names: set[str]
) -> Iterator[Site]:
    codes: dict[int, list[CodeType]] = defaultdict(list)
    for code, line in lines:
        if code.co_filename == file:
            codes[line].append(code)
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse("".join(linecache.getlines(file)))
    uses = uses_in(tree)
    own = [function for function in loaded if function.__code__.co_filename == file]
    for outer, module in _functions(tree):
        span = range(min(n.lineno for n in (outer, *outer.decorator_list)), outer.end_lineno + 1)
        functions = {f: f.__code__ for f in own if f.__code__.co_firstlineno in span}
        for node, block in _editable(outer):
            for code in codes[node.lineno]:
                operands = Operands(uses, outer, code, node.lineno, y_names)
                yield Site(node, code, operands, block, module, functions)


def _functions(parent: Any) -> Iterator[tuple[Any, ast.Module]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef):
            alone: Any = node
            if isinstance(parent, ast.ClassDef):
                (alone := copy(parent)).body = [node]
            yield node, ast.Module([alone], [])
        else:
            yield from _functions(node)


def _editable(function: ast.AST) -> Iterator[tuple[ast.stmt, list[ast.stmt]]]:
    """Each statement in it that has a value, with its block."""
    for parent, field in product(ast.walk(function), ("body", "orelse", "finalbody")):
        if isinstance(block := getattr(parent, field, None), list):
            yield from ((node, block) for node in block if _has_value(node, function))


def _has_value(node: Any, function: Any) -> bool:
    """It stores, passes or returns one, and does not just keep a setting: ``self.tol = tol``."""
    if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        return bool(call.args) and ast.unparse(call.func) != "print"
    if not isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return):
        return False
    keeps = function.name == "__init__" and isinstance(node.value, ast.Name)
    return bool(node.value) and not keeps


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _nested(inner)


def _key(code: CodeType) -> tuple[str, int]:
    return code.co_name, code.co_firstlineno
