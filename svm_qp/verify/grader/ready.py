"""Find the ready solvers that a student's file uses. No code is run."""

import ast
from collections.abc import Iterator
from pathlib import Path

from . import notebook
from .submission import read

READY_SOLVERS = (
    *("sklearn.svm", "sklearnex", "libsvm", "svmutil", "liblinear", "thundersvm", "cv2.ml"),
    *("cvxopt", "cvxpy", "osqp", "quadprog", "qpsolvers", "clarabel", "scs", "ecos", "highspy"),
    *("gurobipy", "mosek", "cplex", "scipy.optimize", "sklearn.linear_model.SGDClassifier"),
    *(f"svm_qp.{name}" for name in ("smo", "qp", "estimators", "SVC", "NuSVC", "compare")),
    *(f"svm_qp.{name}" for name in ("solve_smo", "solve_dual", "solve_primal", "solve_path")),
)


def ready_solvers(file: Path, name: str) -> Iterator[str]:
    """Those of `READY_SOLVERS` that the source imports or names, under any alias.

    A notebook's other cells may be a lecture's, so only what ``name`` needs can name one.
    """
    try:
        everything, pieces = read(file)
    except Exception:  # it is not Python, and its grade says so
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
