"""`svm-qp solve`."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ..errors import InvalidInputError
from ..tolerances import SMO_TOL
from .options import MaxIter, MaxRows, Method, Model, Out, TimeLimit, Tol
from .output import Output
from .source import Source


def solve(
    source: Source,
    model: Model,
    output: Output,
    solver: Annotated[
        Literal["smo", "primal", "dual"], typer.Option(rich_help_panel="Solver", help="Who solves.")
    ] = "smo",
    method: Method = None,
    tol: Tol = None,
    max_iter: MaxIter = None,
    time_limit: TimeLimit = None,
    max_rows: MaxRows = None,
    trace: Annotated[
        bool, typer.Option("--trace", rich_help_panel="Output", help="Show SMO's first steps.")
    ] = False,
    test: Annotated[
        Path | None,
        typer.Option(metavar="FILE", rich_help_panel="Data", help="Report the accuracy on this."),
    ] = None,
    out: Out = None,
) -> None:
    """Solve with one solver, and certify the answer by the KKT conditions and the gap."""
    import svm_qp as sq

    from .answer_file import record
    from .progress import showing_progress

    if solver != "smo" and (method or trace or max_iter is not None):
        raise InvalidInputError("--method, --max-iter and --trace belong to --solver smo")
    output.prepare(source.data, test, out=out)
    dataset = source.load(model.kind, test)
    held_out = source.load_test(test, dataset) if test else None
    with showing_progress(tol or SMO_TOL) as callback:
        problem = model.build(dataset)
        limits: dict[str, Any] = {"time_limit": time_limit, "callback": callback}
        if solver == "smo":
            aim = SMO_TOL if tol is None else tol
            solution = sq.solve_smo(problem, method, aim, max_iter, trace=trace, **limits)
        else:
            reference = sq.solve_primal if solver == "primal" else sq.solve_dual
            solution = reference(problem, max_rows=max_rows, **limits)
            solution = solution if tol is None else replace(solution, tol=tol)
        callback(sq.Progress("judging", solution.stats.iterations, math.inf, 0.0))
        options = model.given | {"standardize": source.standardize}
        saved = record(dataset, options, solution, solver)

    shown: list[Any] = [*([solution.trace] if trace else []), solution, solution.report]
    if held_out is not None:
        correct, rows = int((solution.predict(held_out.X) == held_out.y).sum()), len(held_out.y)
        saved["test"] = {"rows": rows, "correct": correct, "accuracy": correct / rows}
        shown += [
            f"{held_out.description}\nTest accuracy: {correct / rows:.3%} ({correct} of {rows})"
        ]
    output.finish(dataset, solution, solution.converged, shown, saved, out)
