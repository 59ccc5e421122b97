"""Find the solver in a student's files, and the ready solvers that they use. No code is run."""

import ast
import re
from collections.abc import Iterator
from enum import IntEnum, auto
from pathlib import Path
from typing import NamedTuple

from . import notebook
from .calling import Attributes
from .runners import SUFFIXES

READY_SOLVERS = (
    *("sklearn.svm", "sklearnex", "libsvm", "svmutil", "liblinear", "thundersvm", "cv2.ml"),
    *("cvxopt", "cvxpy", "osqp", "quadprog", "qpsolvers", "clarabel", "scs", "ecos", "highspy"),
    *("gurobipy", "mosek", "cplex", "scipy.optimize", "sklearn.linear_model.SGDClassifier"),
    *(f"svm_qp.{name}" for name in ("smo", "qp", "estimators", "SVC", "NuSVC", "compare")),
    *(f"svm_qp.{name}" for name in ("solve_smo", "solve_dual", "solve_primal", "solve_path")),
)

NOT_WORK = "__pycache__", "__MACOSX", "site-packages"


class Kind(IntEnum):
    """How a file comes to hold a solver, from the likeliest to be the student's work."""

    DEFINED = auto()  # even in a file or a cell that does not parse
    CLASS = auto()
    BORROWED = auto()  # by an import or an assignment
    RENAMED = auto()  # a function that takes a solver's arguments
    UNLIKELY = auto()  # a stub, a class with no alphas, or another file that does not parse


class Role(IntEnum):
    """What a file's path says that it is."""

    WORK = auto()
    TEMPLATE = auto()  # which may have been filled in
    ASIDE = auto()


TEMPLATE_WORDS = {"template", "starter", "skeleton"}
ASIDE_WORDS = {"old", "backup", "bak", "reference", "test", "tests"}


class Candidate(NamedTuple):
    """A name in a file. It is empty if the file shows none."""

    file: Path
    name: str
    kind: Kind
    role: Role = Role.WORK

    @property
    def is_plain(self) -> bool:
        """It is written as a solver is asked to be."""
        return self.kind <= Kind.CLASS

    @property
    def rank(self) -> tuple[int, ...]:
        """Lower for what is likelier to be the work."""
        doubts = self.kind == Kind.UNLIKELY, self.role == Role.ASIDE, not self.is_plain
        return *doubts, self.role, self.kind, len(self.file.parts), len(self.file.stem)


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
    """What may be the solver, likeliest first."""
    found = [
        Candidate(file, *each, _role(file.relative_to(path)))
        for file in files
        for each in _in_file(file, name, names)
    ]
    found.sort(key=lambda candidate: candidate.rank)
    return found or [Candidate(files[0], name, Kind.UNLIKELY)]  # whose grade will say why


def _role(file: Path) -> Role:
    words = {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(file))}
    if words & ASIDE_WORDS:
        return Role.ASIDE
    return Role.TEMPLATE if words & TEMPLATE_WORDS else Role.WORK


def _in_file(file: Path, name: str, names: Attributes) -> Iterator[tuple[str, Kind]]:
    wanted = name or "solve"
    try:
        nodes, pieces = _read(file)
    except Exception:  # it is not Python, and its grade says so
        own, method = re.escape(wanted), re.escape(names.fit)
        pattern = rf"\b(def|class) +({own}|{method})\b|\b{own} *="
        is_defined = re.search(pattern.encode(), file.read_bytes())
        yield name, Kind.DEFINED if is_defined else Kind.UNLIKELY
        return
    if setters := [node for node in nodes if wanted in notebook.bound_by(node)]:
        kind = Kind.DEFINED if hasattr(setters[-1], "name") else Kind.BORROWED
        yield wanted, Kind.UNLIKELY if _is_stub(setters[-1]) else kind
    elif any(wanted in piece.bound for piece in pieces):
        yield wanted, Kind.DEFINED
    elif not name:
        renamed = (n.name for n in nodes if isinstance(n, ast.FunctionDef) and _is_like_solve(n))
        yield from dict.fromkeys(renamed, Kind.RENAMED).items()

    members: dict[str, list[ast.stmt]] = {}
    for node in () if name else nodes:
        if isinstance(node, ast.ClassDef):
            inherited = (m for base in node.bases for m in members.get(ast.unparse(base), ()))
            members[node.name] = [*dict.fromkeys([*node.body, *inherited])]
    for key, body in reversed(members.items()):  # a subclass comes before its base
        if fit := next((m for m in body if getattr(m, "name", "") == names.fit), None):
            words = {getattr(node, "attr", "") for member in body for node in ast.walk(member)}
            has_alpha = words & {names.alpha.partition(".")[0], "alphas", "alpha_", "alphas_"}
            yield key, Kind.CLASS if has_alpha and not _is_stub(fit) else Kind.UNLIKELY


def _is_like_solve(function: ast.FunctionDef) -> bool:
    given = function.args.args[: max(4, len(function.args.args) - len(function.args.defaults))]
    arguments = " ".join(argument.arg.lower() for argument in given)
    return bool(re.fullmatch(r"x y (c |nu )?kern\w*", arguments)) and function.name[0] != "_"


def _is_stub(node: ast.stmt) -> bool:
    """It is a template's function, which only passes or raises."""
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(line, ast.Pass | ast.Raise)
        or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
        for line in node.body
    )


def _read(file: Path) -> tuple[list[ast.stmt], list[notebook.Piece]]:
    """Its statements, and if it is a notebook, its pieces."""
    if not notebook.is_notebook(file):
        return notebook.parse(file.read_bytes(), str(file)), []
    pieces = [*notebook.pieces(file)]
    return [piece.node for piece in pieces if piece.node], pieces


def ready_solvers(file: Path, name: str) -> Iterator[str]:
    """Those of `READY_SOLVERS` that the source imports or names, under any alias.

    A notebook's other cells may be a lecture's, so only what ``name`` needs can name one.
    """
    try:
        everything, pieces = _read(file)
    except Exception:  # as above
        return iter(())
    own = [p.node for p in notebook.needed_for(name, pieces) if p.node] if pieces else everything
    aliases: dict[str, str] = {}
    used, stars = [], []
    for node in (node for statement in everything for node in ast.walk(statement)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            used += [prefix + alias.name for alias in node.names]
            aliases |= {alias.asname or alias.name: prefix + alias.name for alias in node.names}
            stars += [prefix for alias in node.names if alias.name == "*"]
        elif isinstance(node, ast.Call) and "import" in ast.unparse(node.func):
            used += [str(arg.value) for arg in node.args if isinstance(arg, ast.Constant)]
    for node in (node for statement in own for node in ast.walk(statement)):
        if isinstance(node, ast.Attribute | ast.Name):
            first, dot, rest = (text := ast.unparse(node)).partition(".")
            used += [aliases[first] + dot + rest] if first in aliases else [s + text for s in stars]
    return (ready for ready in READY_SOLVERS if any(f"{u}.".startswith(f"{ready}.") for u in used))
