"""Load a solver from a module or a notebook file. Only the child runs its code."""

import ast
import dis
import json
import linecache
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ..._support.locks import PARSER_LOCK
from .location import CELL


def from_file(path: str, name: str, shares_folder: bool) -> Any:
    """What the file calls ``name``, or None. With no name: ``solve``, or its one class with a fit.

    In a folder that it shares with other people's files, theirs must not hide a library.
    """
    file = Path(path).absolute()
    sys.argv[:] = [path]
    sys.path.insert(len(sys.path) if shares_folder else 0, str(file.parent))
    name = name or default_name(file)
    return getattr((_notebook if file.suffix == ".ipynb" else _module)(file, name), name, None)


def default_name(file: Path) -> str:
    """``solve``, unless the file has no such thing and has one class with a ``fit``."""
    nodes = [node for _, node in top_level(file)]
    classes = {
        node.name
        for node in nodes
        if isinstance(node, ast.ClassDef)
        and any(getattr(n, "name", "") == "fit" for n in node.body)
    }
    has_solve = any("solve" in bound_by(node) for node in nodes)
    return classes.pop() if len(classes) == 1 and not has_solve else "solve"


def top_level(
    file: Path, errors: list[SyntaxError] | None = None
) -> Iterator[tuple[str, ast.stmt]]:
    """Each statement of a module or a notebook, with the name of its source."""
    if file.suffix != ".ipynb":
        yield from ((str(file), node) for node in _parse(file.read_bytes(), str(file)))
        return
    for number, cell in enumerate(json.loads(file.read_bytes())["cells"], 1):
        if cell["cell_type"] == "code":
            name, text = f"{file}{CELL}{number}", "".join(cell["source"])
            linecache.cache[name] = len(text), None, (text := _python(text)).splitlines(True), name
            try:
                yield from ((name, node) for node in _parse(text, name))
            except SyntaxError as error:
                if errors is not None:
                    errors.append(error)


def bound_by(node: ast.AST) -> set[str]:
    """The global names that a statement sets or alters."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(getattr(node, "ctx", None), ast.Store):
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        if isinstance(node, ast.Name):
            return {node.id}
    return set().union(*map(bound_by, ast.iter_child_nodes(node)))


def _parse(source: str | bytes, name: str) -> list[ast.stmt]:
    with PARSER_LOCK:
        return ast.parse(source, name).body


def _module(file: Path, name: str) -> ModuleType:
    loader = SourceFileLoader(file.stem, str(file))
    spec = spec_from_loader(file.stem, loader)
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules.setdefault(file.stem, module)
    try:
        loader.exec_module(module)
    except SystemExit:  # the end of a script that has no __main__ guard
        if not hasattr(module, name):
            raise
    return module


def _notebook(file: Path, name: str) -> ModuleType:
    """Run only the statements that ``name`` depends on: not the plots, nor the loading of data."""
    errors: list[Any] = []
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    statements = [
        (bound_by(node), compile(ast.Module([node], []), cell, "exec", flags))
        for cell, node in top_level(file, errors)
    ]
    needed, found = set[str](), {name, "*"}
    while not found <= needed:
        needed |= found
        found = {read for bound, code in statements if bound & needed for read in _globals(code)}

    module = sys.modules.setdefault("__notebook__", ModuleType("__notebook__"))
    for bound, code in statements:
        if bound & needed:
            try:
                exec(code, vars(module))
            except Exception as error:  # as in Jupyter, the later cells can still be run
                if name in bound:
                    raise
                errors.append(error)
    if errors and not hasattr(module, name):
        raise errors[0]
    return module


def _globals(code: CodeType) -> Iterator[str]:
    reads = ("LOAD_GLOBAL", "LOAD_NAME")
    yield from (op.argval for op in dis.get_instructions(code) if op.opname in reads)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _globals(inner)


def _python(cell: str) -> str:
    """The cell without IPython's magics and shell commands."""
    with suppress(SyntaxError):
        _parse(cell, "<cell>")
        return cell
    return re.sub(r"(?m)^([ \t]*)([%!].*)", r"\1pass  # \2", cell)
