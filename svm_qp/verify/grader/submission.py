"""Find the solver in a student's files, and the ready solvers that they use. No code is run."""

import ast
from collections.abc import Iterator
from pathlib import Path

from ..._support.tables import listing
from ...errors import InvalidInputError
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


def find_solver(path: Path, files: list[Path], name: str, names: Attributes) -> tuple[Path, str]:
    """The file and the name to grade. If none is found, the grade of that file will say why.

    A definition comes before a file that does not parse, a stub or an import. Then one that
    stores alphas comes first, and then the one in the highest folder. A tie is refused.
    """
    ranked: dict[tuple[int, ...], list[tuple[Path, str]]] = {}
    for file in files:
        for key, standing in _candidates(file, name, names):
            ranked.setdefault((*standing, -len(file.parts)), []).append((file, key))
    if not ranked:
        return files[0], name
    first, *others = ranked[max(ranked)]
    if others and max(ranked)[0]:
        base = path if path.is_dir() else path.parent
        places = [f"{file.relative_to(base)}:{key}" for file, key in (first, *others)]
        raise InvalidInputError(f"it holds several solvers, {listing(places)}; keep or name one")
    return first


def _candidates(file: Path, name: str, names: Attributes) -> Iterator[tuple[str, tuple[bool, ...]]]:
    """Each name that may be the solver, and its standing: (written out, unreadable, has alphas)."""
    wanted = name or "solve"
    try:
        nodes = _statements(file)
    except Exception:  # it is not Python, and its grade says so
        yield name, (False, True, False)
        return
    if setters := [node for node in nodes if wanted in notebook.bound_by(node)]:
        is_written = not (_is_import(setters[-1]) or _is_stub(setters[-1]))
        yield wanted, (is_written, False, is_written)
    elif notebook.is_notebook(file) and any(wanted in p.bound for p in notebook.pieces(file)):
        yield wanted, (False, True, False)
    classes = {node.name: node for node in nodes if isinstance(node, ast.ClassDef)}
    bases = {ast.unparse(base) for node in classes.values() for base in node.bases}
    has_solve = bool(setters) and is_written
    for key in () if name or has_solve else (key for key in classes if key not in bases):
        members = [member for node in _lineage(key, classes) for member in node.body]
        if fit := next((m for m in members if getattr(m, "name", "") == names.fit), None):
            words = {getattr(node, "attr", "") for member in members for node in ast.walk(member)}
            yield key, (not _is_stub(fit), False, names.alpha.partition(".")[0] in words)


def _lineage(name: str, classes: dict[str, ast.ClassDef]) -> Iterator[ast.ClassDef]:
    """A class, and then the file's classes that it inherits from."""
    if node := classes.get(name):
        yield node
        rest = {key: other for key, other in classes.items() if key != name}
        for base in node.bases:
            yield from _lineage(ast.unparse(base), rest)


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _is_stub(node: ast.stmt) -> bool:
    """It is a template's function, which only passes or raises."""
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(line, ast.Pass | ast.Raise)
        or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
        for line in node.body
    )


def _statements(file: Path) -> list[ast.stmt]:
    if notebook.is_notebook(file):
        return [piece.node for piece in notebook.pieces(file) if piece.node]
    return notebook.parse(file.read_bytes(), str(file))


def ready_solvers(file: Path, name: str) -> Iterator[str]:
    """Those of `READY_SOLVERS` that the source imports or names, under any alias.

    A notebook's other cells may be a lecture's, so only what ``name`` needs can name one.
    """
    try:
        everything = own = _statements(file)
        if notebook.is_notebook(file):
            own = [piece.node for piece in notebook.needed_for(name, file) if piece.node]
    except Exception:  # as above
        return iter(())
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
