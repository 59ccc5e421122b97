"""List what may be the solver in a student's files. No code is run."""

import ast
import re
from collections.abc import Iterator
from enum import IntEnum, auto
from pathlib import Path
from typing import NamedTuple

from . import notebook
from .calling import Attributes
from .ready import used_by
from .runners import SUFFIXES

NOT_WORK = "__pycache__", "__MACOSX", "site-packages"


class Kind(IntEnum):
    """How a file comes to hold a solver, from the likeliest to be the student's work."""

    DEFINED = auto()  # even in a file or a cell that does not parse
    CLASS = auto()
    BORROWED = auto()  # by an import or an assignment
    RENAMED = auto()  # a function with a solver's arguments, or an SVM with no attribute alpha
    READY = auto()  # it calls a ready solver, as a comparison does
    STUB = auto()
    UNLIKELY = auto()  # another class with a fit, or another file that does not parse
    NONE = auto()  # only the file, whose grade will say what it lacks


class Role(IntEnum):
    """What a file's path says that it is."""

    WORK = auto()
    DOUBTFUL = auto()  # but a template may have been filled in, and a copy carried on
    ASIDE = auto()


TEST_WORDS = {"test", "tests"}
DOUBTFUL_WORDS = {"template", "starter", "skeleton", "copy", "draft", "scratch", *TEST_WORDS}
ASIDE_WORDS = {"old", "backup", "bak", "reference", "ref", "baseline", "instructor", "autograder"}
LAST_WORDS = {"final", "fixed"}

_FUNCTION = re.compile(r"(?m)^def +(\w+)\(([^)]*)")
_IDLE_CALL = re.compile(r"\b(len|asarray|kernel|zeros|zeros_like|\w*Error)$")


class Candidate(NamedTuple):
    """A name in a file. It is empty if the file shows none."""

    file: Path
    name: str
    kind: Kind
    role: Role

    @property
    def tier(self) -> tuple[Kind, Role]:
        """Lower for what is likelier to be the work. A function and a class are as likely."""
        return max(self.kind, Kind.CLASS), self.role


def is_visible(name: str) -> bool:
    """It is neither hidden nor a folder that a tool made."""
    return not name.startswith(".") and name not in NOT_WORK


def source_files(path: Path) -> list[Path]:
    """A submission's modules and notebooks."""
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [
        file
        for file in found
        if file.suffix.lower() in SUFFIXES and file.is_file()
        if all(map(is_visible, file.relative_to(path).parts))
    ]


def candidates(path: Path, files: list[Path], name: str, names: Attributes) -> list[Candidate]:
    """What may be the solver, likeliest first.

    A word of every path, or of the student's name, marks no file. Nor does Colab's "Copy of".
    """
    words = {file: _words(str(file.relative_to(path)).replace("Copy of ", "")) for file in files}
    common, found = set.intersection(*words.values()) | _words(path.name), []
    for file in files:
        role = _role(words[file] - common, file)
        for key, kind, source in _in_file(file, name, names):
            is_aside = (_words(source) - common) & ASIDE_WORDS
            found.append(Candidate(file, key, kind, Role.ASIDE if is_aside else role))
    found.sort(key=lambda c: (c.tier, c.kind, len(c.file.parts), *_version(c.file.stem)))
    return [c for k, c in enumerate(found) if all(c[:2] != earlier[:2] for earlier in found[:k])]


def _words(text: str) -> set[str]:
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)}


def _version(stem: str) -> tuple[int, ...]:
    """Lower for a later version: ``smo_final``, ``smo_v2``, ``smo``, and then ``smo_plots``."""
    number = int([0, *re.findall(r"\d+", stem)][-1])
    return -len(_words(stem) & LAST_WORDS), -number, len(stem)


def _role(words: set[str], file: Path) -> Role:
    if words & ASIDE_WORDS or (words & TEST_WORDS and b"def test" in file.read_bytes()):
        return Role.ASIDE
    return Role.DOUBTFUL if words & DOUBTFUL_WORDS else Role.WORK


def _in_file(file: Path, name: str, names: Attributes) -> Iterator[tuple[str, Kind, str]]:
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
        if hasattr(last, "name"):
            yield wanted, _demoted(Kind.DEFINED, last, nodes), ""
        else:
            yield wanted, Kind.BORROWED, ast.unparse(last)
    if not name:
        for key, function in functions.items():
            if key not in helpers and _is_like_solve(key, ast.unparse(function.args)):
                yield key, _demoted(Kind.RENAMED, function, nodes), ""
        yield from ((*each, "") for each in _classes(nodes, names))
    yield name, Kind.NONE, ""


def _in_text(text: str, name: str, names: Attributes) -> Iterator[tuple[str, Kind]]:
    """The same for source that does not parse."""
    wanted = re.escape(name or "solve")
    if re.search(rf"(?m)^ *((def|class) +{wanted}\b(?!\(self)|{wanted} *=)", text):
        yield name or "solve", Kind.DEFINED
    elif not name:
        yield from ((f[0], Kind.RENAMED) for f in _FUNCTION.findall(text) if _is_like_solve(*f))
        for key, body in re.findall(r"(?ms)^class +(\w+)(.*?)(?=^class |\Z)", text):
            if f"def {names.fit}(" in body:
                yield key, _class_kind(key + body, names)


def _classes(nodes: list[ast.stmt], names: Attributes) -> Iterator[tuple[str, Kind]]:
    """Those that have a fitting method. A subclass comes before its base."""
    members: dict[str, list[ast.stmt]] = {}
    for node in nodes:
        if isinstance(node, ast.ClassDef):
            inherited = (m for base in node.bases for m in members.get(ast.unparse(base), ()))
            members[node.name] = [*dict.fromkeys([*node.body, *inherited])]
    for key, body in reversed(members.items()):
        if fit := next((m for m in body if getattr(m, "name", "") == names.fit), None):
            kind = _class_kind(" ".join([key, *map(ast.unparse, body)]), names)
            yield key, _demoted(kind, fit, nodes)


def _class_kind(text: str, names: Attributes) -> Kind:
    """A ridge regression or a perceptron has an alpha too, but no C."""
    words, alpha = _words(text), re.escape(names.alpha.partition(".")[0])
    if not (words & {"alpha", "alphas", "kernel"} and words & {"c", "nu", "svm", "svc", "smo"}):
        return Kind.UNLIKELY
    return Kind.CLASS if re.search(rf"\.({alpha}|alphas?_?)\b", text) else Kind.RENAMED


def _is_like_solve(name: str, arguments: str) -> bool:
    """It is public, and needs no arguments but a solver's. ``gram(X, Y, kernel)`` is none."""
    given = re.findall(r"(?:^|,)\s*(\w+)([^,]*)", arguments)
    needed = " ".join(key for k, (key, rest) in enumerate(given) if k < 4 or "=" not in rest)
    return name[0] != "_" and bool(re.fullmatch(r"[Xx] (y|[Yy] (C|c|nu)) [Kk]ern\w*", needed))


def _demoted(kind: Kind, function: ast.stmt, nodes: list[ast.stmt]) -> Kind:
    """A function that does no solving of its own is less likely than its name suggests."""
    if _is_stub(function):
        return max(kind, Kind.STUB)
    if used_by([function], nodes):
        return max(kind, Kind.READY)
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
