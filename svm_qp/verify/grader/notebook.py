"""Read a notebook file's cells as Python, and run the statements that a name depends on."""

import __future__

import ast
import dis
import json
import linecache
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType

from ..._support.locks import PARSER_LOCK
from .location import CELL
from .written import make_importable

ALWAYS = "*"
"""Stands for the names that a star import sets, or that a change to ``sys.path`` may reach."""

MUTATORS = "append", "extend", "insert", "update", "add", "setdefault"

_RUN = re.compile(r"""^%run(?: +-\w+)* +['"]?([^'"#]+?)['"]?\s*(#.*)?$""")
_PYLAB = re.compile(r"^%pylab\b.*")
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun|writefile|file)")
_IPYTHON = re.compile(r"^([ \t]*)((\w[\w, ]*= *)?[%!?].*|[\w.*]+\?\??\s*|(pip|conda|ls|cd) .*)$")
_DEFINED = re.compile(r"(?m)^(?:def|class) +(\w+)|^(\w+) *=(?!=)|^(?:from|import) .*?(\w+) *$")

unset: dict[str, Exception] = {}
"""In the child, the error of each statement that failed to set a name."""


@dataclass(frozen=True)
class Piece:
    """A statement and the names that it sets. A cell that does not parse has its error and text."""

    node: ast.stmt | None
    bound: set[str]
    code: CodeType | SyntaxError
    text: str = ""


def is_notebook(file: Path) -> bool:
    """By its suffix, in either case."""
    return file.suffix.lower() == ".ipynb"


def parse(source: str | bytes, name: str) -> list[ast.stmt]:
    """The statements at the top level."""
    with PARSER_LOCK:
        return ast.parse(source, name).body


def bound_by(node: ast.AST) -> set[str]:
    """The global names that a statement sets or alters."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(getattr(node, "ctx", None), ast.Store) and (names := _root(node)):
        return names
    return set().union(*map(bound_by, ast.iter_child_nodes(node)))


def pieces(file: Path, seen: set[Path] | None = None) -> Iterator[Piece]:
    """Each statement of the code cells, in order, with those of a file at its first ``%run``."""
    flags, seen = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, seen or set()
    seen.add(file.resolve())
    for name, cell in _cells(file):
        text = _python(cell) if is_notebook(file) else cell
        linecache.cache[name], found = (len(text), None, text.splitlines(True), name), []
        try:
            for node in parse(text, name):
                if getattr(node, "module", None) == "__future__":
                    flags |= __future__.annotations.compiler_flag
                with PARSER_LOCK:
                    code = compile(ast.Module([node], []), name, "exec", flags)
                found.append(Piece(node, bound_by(node) | _mutated(node), code))
                if (other := _run_by(node, file.parent)) and other.resolve() not in seen:
                    found += pieces(other, seen)
        except SyntaxError as error:
            found = [Piece(None, {"".join(names) for names in _DEFINED.findall(text)}, error, text)]
        yield from found


def read(file: Path) -> tuple[list[ast.stmt], list[Piece]]:
    """The statements of a module or a notebook, and a notebook's pieces."""
    if not is_notebook(file):
        return parse(file.read_bytes(), str(file)), []
    found = [*pieces(file)]
    return [piece.node for piece in found if piece.node], found


def needed_for(name: str, everything: list[Piece]) -> list[Piece]:
    """The statements that a name depends on: not the plots, nor the loading of data."""
    needed, found = set[str](), {name, ALWAYS}
    while not found <= needed:
        needed |= found
        found = {read for p in everything if p.bound & needed for read in _globals(p.code)}
    return [piece for piece in everything if piece.bound & needed]


def run(file: Path, name: str) -> ModuleType:
    """Run what ``name`` needs. As in Jupyter, a statement that fails does not stop later ones.

    But where a function's last version does not parse, an earlier one does not stand in for it.
    """
    module = sys.modules.setdefault("__notebook__", ModuleType("__notebook__"))
    make_importable(_cells(file))
    for piece in needed_for(name, [*pieces(file)]):
        try:
            if isinstance(piece.code, SyntaxError):
                raise piece.code
            exec(piece.code, vars(module))
            for key in piece.bound:
                unset.pop(key, None)
        except Exception as error:
            unset.update(dict.fromkeys(piece.bound, error))
    for key, failure in unset.items():
        has_earlier = getattr(vars(module).get(key), "__module__", None) == module.__name__
        if key == name or (has_earlier and isinstance(failure, SyntaxError)):
            raise failure
    if unset and not hasattr(module, name):
        raise next(iter(unset.values()))
    return module


def _cells(file: Path) -> Iterator[tuple[str, str]]:
    """The name and the text of each code cell. A module is one cell."""
    if not is_notebook(file):
        yield str(file), decode_source(file.read_bytes())
        return
    for number, cell in enumerate(json.loads(file.read_bytes())["cells"], 1):
        if cell["cell_type"] == "code" and not _OTHER_LANGUAGE.match(
            text := "".join(cell["source"])
        ):
            yield f"{file}{CELL}{number}", text


def _mutated(node: ast.stmt) -> set[str]:
    """What a lone call such as ``settings.update(...)`` alters. A loop is an experiment."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(owner, method))) if method in MUTATORS:
            return {ALWAYS} if ast.unparse(owner) == "sys.path" else _root(owner)
        case ast.Expr(ast.Call(ast.Name("setattr"), [owner, *_])):
            return _root(owner)
    return set()


def _run_by(node: ast.stmt, folder: Path) -> Path | None:
    match node:
        case ast.Expr(ast.Call(ast.Name("__run__"), [ast.Constant(str(name))])):
            return next(filter(Path.is_file, (folder / name, folder / f"{name}.py")), None)
    return None


def _root(node: ast.AST) -> set[str]:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _globals(code: CodeType | SyntaxError) -> Iterator[str]:
    if isinstance(code, CodeType):
        reads = ("LOAD_GLOBAL", "LOAD_NAME")
        yield from (op.argval for op in dis.get_instructions(code) if op.opname in reads)
        for inner in code.co_consts:
            yield from _globals(inner)


def _python(cell: str) -> str:
    """The cell without IPython's own lines. Only a line that Python rejects is taken for one."""
    indent = re.findall(r"(?m)^([ \t]*)[^\s#]", cell)[:1] or [""]
    lines = [line.removeprefix(indent[0]) for line in cell.split("\n")]
    while True:
        try:
            parse(text := "\n".join(lines), "<cell>")
            return text
        except SyntaxError as error:
            line = lines[row := min(error.lineno or 1, len(lines)) - 1]
            known = _PYLAB.sub("from pylab import *", _RUN.sub(r"__run__('\1')", line))
            lines[row] = _IPYTHON.sub(r"\1pass  # \2", known)
            if lines[row] == line:
                return text
            while lines[row].endswith("\\") and (row := row + 1) < len(lines):
                lines[row] = f"# {lines[row]}"
