"""Find the functions and classes of one file that may be a solver. No code is run."""

import ast
import re
from collections.abc import Iterator
from enum import IntEnum, auto
from pathlib import Path

from . import notebook
from .calling import Attributes
from .ready import used_by

OTHER_MODELS = {"perceptron", "ridge", "regression"}

_IDLE_CALL = re.compile(r"\b(len|asarray|kernel|zeros|zeros_like|\w*Error)$")


class Kind(IntEnum):
    """How a file comes to hold a solver, from the likeliest to be the student's work."""

    DEFINED = auto()  # even in a file or a cell that does not parse
    CLASS = auto()
    BORROWED = auto()  # by an import or an assignment
    RENAMED = auto()  # a function with a solver's arguments, or an SVM with no attribute alpha
    READY = auto()  # it calls a ready solver
    STUB = auto()
    HELPER = auto()  # one of those two that is also renamed, such as a comparison
    UNLIKELY = auto()  # another class with a fit, or another file that does not parse
    NONE = auto()  # only the file, whose grade will say what it lacks


def words_in(text: str) -> set[str]:
    """In lower case, from ``snake_case`` and ``CamelCase`` alike."""
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)}


def definitions(file: Path, name: str, names: Attributes) -> Iterator[tuple[str, Kind, str]]:
    """Each name, its kind, and the statement that borrows it, if one does."""
    try:
        nodes, pieces = notebook.read(file)
        broken = [piece.text for piece in pieces if not piece.node]
    except Exception:  # it is not Python, and its grade says so
        nodes, broken = [], [file.read_text("utf-8", "replace")]
        yield name, Kind.RENAMED if notebook.is_notebook(file) else Kind.UNLIKELY, ""
    yield from ((*each, "") for text in broken for each in _in_text(text, name, names))

    functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
    wanted, helpers = name or "solve", set[str]()
    if setters := [node for node in nodes if wanted in notebook.bound_by(node)]:
        last = setters[-1]
        helpers = {wanted, *(getattr(part, "id", "") for part in ast.walk(last))}
        match last:
            case ast.Assign(value=ast.Name(other)):
                last = functions.get(other, last)
            case ast.ClassDef(body=body):
                last = _method(body, names.fit) or last
        if hasattr(last, "name"):
            yield wanted, _demoted(Kind.DEFINED, last, nodes), ""
        else:
            yield wanted, Kind.BORROWED, ast.unparse(last)
    if not name:
        for key, function in functions.items():
            given, optional = function.args.args, len(function.args.defaults)
            needed = [each.arg for each in given[: max(4, len(given) - optional)]]
            if key not in helpers and _is_like_solve(key, needed):
                yield key, _demoted(Kind.RENAMED, function, nodes), ""
        yield from ((*each, "") for each in _classes(nodes, names))
    yield name, Kind.NONE, ""


def _in_text(text: str, name: str, names: Attributes) -> Iterator[tuple[str, Kind]]:
    """The same for source that does not parse."""
    wanted = re.escape(name or "solve")
    if re.search(rf"(?m)^ *((def|class) +{wanted}\b(?!\(self)|{wanted} *=)", text):
        yield name or "solve", Kind.DEFINED
    elif not name:
        for key, arguments in re.findall(r"(?m)^def +(\w+)\((.*)", text):
            if _is_like_solve(key, re.findall(r"(?:^|,) *(\w+)", arguments)[:4]):
                yield key, Kind.RENAMED
        for key, body in re.findall(r"(?ms)^class +(\w+)(.*?)(?=^class |\Z)", text):
            if f"def {names.fit}(" in body:
                yield key, _class_kind(key, body, names)


def _classes(nodes: list[ast.stmt], names: Attributes) -> Iterator[tuple[str, Kind]]:
    """Those that have a fitting method. A subclass comes before its base."""
    members: dict[str, list[ast.stmt]] = {}
    for node in nodes:
        if isinstance(node, ast.ClassDef):
            inherited = (m for base in node.bases for m in members.get(ast.unparse(base), ()))
            members[node.name] = [*dict.fromkeys([*node.body, *inherited])]
    for key, body in reversed(members.items()):
        if fit := _method(body, names.fit):
            parts = [vars(part) for member in body for part in ast.walk(member)]
            text = " ".join(
                f"{p.get('id') or p.get('arg') or ''}.{p.get('attr', '')}" for p in parts
            )
            yield key, _demoted(_class_kind(key, text, names), fit, nodes)


def _method(body: list[ast.stmt], name: str) -> ast.stmt | None:
    return next((member for member in body if getattr(member, "name", "") == name), None)


def _class_kind(name: str, text: str, names: Attributes) -> Kind:
    """Other kernel methods have an alpha too, but seldom a C."""
    words, alpha = words_in(f"{name} {text}"), re.escape(names.alpha.partition(".")[0])
    is_like = words & {"alpha", "alphas", "kernel"} and words & {"c", "nu", "svm", "svc", "smo"}
    if not is_like or words_in(name) & OTHER_MODELS:
        return Kind.UNLIKELY
    return Kind.CLASS if re.search(rf"\.({alpha}|alphas?_?)\b", text) else Kind.RENAMED


def _is_like_solve(name: str, arguments: list[str]) -> bool:
    return name[0] != "_" and bool(re.fullmatch(r"(?i)x y (c |nu )?kern\w*", " ".join(arguments)))


def _demoted(kind: Kind, function: ast.stmt, nodes: list[ast.stmt]) -> Kind:
    """A function that does no solving of its own is less likely than its name suggests."""
    if (is_stub := _is_stub(function)) or used_by([function], nodes):
        later = Kind.STUB if is_stub else Kind.READY
        return Kind.HELPER if kind == Kind.RENAMED else max(kind, later)
    match function:
        case ast.FunctionDef(args=ast.arguments(args=[_, _], vararg=None)):  # as in solve(A, b)
            return max(kind, Kind.RENAMED)
    return kind


def _is_stub(node: ast.stmt) -> bool:
    """It is a template's function: it has no loop, and at most sets things up or raises."""
    return isinstance(node, ast.FunctionDef) and not any(
        isinstance(part, ast.For | ast.While)
        or (isinstance(part, ast.Call) and not _IDLE_CALL.search(ast.unparse(part.func)))
        for part in ast.walk(node)
    )
