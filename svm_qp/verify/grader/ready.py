"""Find the ready solvers that a student's file uses. No code is run."""

import ast
from collections.abc import Sequence
from pathlib import Path

from . import notebook

READY_SOLVERS = (
    *("sklearn.svm", "sklearnex", "libsvm", "svmutil", "liblinear", "thundersvm", "cv2.ml"),
    *("cvxopt", "cvxpy", "osqp", "quadprog", "qpsolvers", "clarabel", "scs", "ecos", "highspy"),
    *("gurobipy", "mosek", "cplex", "scipy.optimize", "sklearn.linear_model.SGDClassifier"),
    *(f"svm_qp.{name}" for name in ("smo", "qp", "estimators", "SVC", "NuSVC", "compare")),
    *(f"svm_qp.{name}" for name in ("solve_smo", "solve_dual", "solve_primal", "solve_path")),
)


def ready_solvers(file: Path, name: str) -> list[str]:
    """Those of `READY_SOLVERS` that the source imports or names.

    A notebook's other cells may be a lecture's, so only what ``name`` needs can name one.
    """
    try:
        nodes, pieces = notebook.read(file)
        own = [p.node for p in notebook.needed_for(name, pieces) if p.node] if pieces else nodes
        return used_by([*own, *_imports(nodes)], nodes)
    except Exception:  # it is not Python that can be read, and its grade says so
        return []


def used_by(own: Sequence[ast.stmt], nodes: Sequence[ast.stmt]) -> list[str]:
    """Those that some of a file's statements import or name, under any alias that it gives them."""
    aliases: dict[str, str] = {}
    used, stars = [], []
    for each in _imports(nodes):
        aliases |= {alias.asname or alias.name: _prefix(each) + alias.name for alias in each.names}
        stars += [_prefix(each) for alias in each.names if alias.name == "*"]
    for node in (node for statement in own for node in ast.walk(statement)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            used += [_prefix(node) + alias.name for alias in node.names]
        elif isinstance(node, ast.Call) and "import" in ast.unparse(node.func):
            used += [str(arg.value) for arg in node.args if isinstance(arg, ast.Constant)]
        elif isinstance(node, ast.Attribute | ast.Name):
            first, dot, rest = (text := ast.unparse(node)).partition(".")
            used += [aliases[first] + dot + rest] if first in aliases else [s + text for s in stars]
    return [ready for ready in READY_SOLVERS if any(f"{u}.".startswith(f"{ready}.") for u in used)]


def _imports(nodes: Sequence[ast.stmt]) -> list[ast.Import | ast.ImportFrom]:
    parts = (part for node in nodes for part in ast.walk(node))
    return [part for part in parts if isinstance(part, ast.Import | ast.ImportFrom)]


def _prefix(node: ast.Import | ast.ImportFrom) -> str:
    return f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
