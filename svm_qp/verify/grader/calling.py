"""Call a function or a class on a problem, as it is written. This runs in the child."""

import inspect
import reprlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from ..._support.arrays import Array
from ...kernels.base import Kernel
from ...problems import Problem


@dataclass(frozen=True)
class Attributes:
    """What a class calls its fitting method, its alphas and its b."""

    fit: str = "fit"
    alpha: str = "alpha"
    b: str = "b"


def accept_single_points() -> None:
    """Let the solver call a kernel on two vectors, or on a matrix and a vector."""

    def call(kernel: Kernel, X: Any, Z: Any = None) -> Any:
        X = np.asarray(X, dtype=float)
        Z = X if Z is None else np.asarray(Z, dtype=float)
        if not (X.ndim in (1, 2) and Z.ndim in (1, 2) and X.shape[-1] == Z.shape[-1]):
            return on_matrices(kernel, X, Z)  # which says what is wrong
        shape = X.shape[:-1] + Z.shape[:-1]
        if 0 in shape:
            return np.zeros(shape)
        return kernel.matrix(np.atleast_2d(X), np.atleast_2d(Z)).reshape(shape)[()]

    on_matrices = Kernel.__call__
    Kernel.__call__ = lambda kernel, X, Z=None: (  # type: ignore[method-assign, assignment]
        call if kernel.takes == "vectors" and _is_dense(X) and _is_dense(Z) else on_matrices
    )(kernel, X, Z)


def solve(solver: Callable[..., Any], problem: Problem, names: Attributes) -> tuple[dict, Any]:
    """The reply's fields, and the fitted model if the solver is a class."""
    X, y, parameters = problem.X.copy(), problem.y.copy(), _parameters(solver, problem)
    if not inspect.isclass(solver):
        answer = solver(X, y, *parameters.values(), problem.kernel)
        lengths = (2, 3) if problem.has_rho else (2,)  # ρ follows from alpha and b
        is_pair = isinstance(answer, tuple | list) and len(answer) in lengths
        if is_pair and answer[1] is not None:
            return vet(answer[0], answer[1], problem.n), None
        text = f"It must return (alpha, b), but it returned {reprlib.repr(answer)}."
        return _without_b(text, answer[0] if is_pair else None, problem.n), None

    build: Any = solver
    model, found = build(**parameters, kernel=problem.kernel), []
    getattr(model, names.fit)(X, y)
    for what, name, size in (("alpha", names.alpha, problem.n), ("b", names.b, 1)):
        try:
            found.append(attrgetter(name)(model))
        except AttributeError:
            found.append(None)
        if found[-1] is None:
            return _without_b(_absent(model, what, name, size), found[0], problem.n), None
    return vet(found[0], found[1], problem.n), model


def convention(solver: Callable[..., Any], problem: Problem, names: Attributes) -> str:
    """How the solver is called, for one that did not expect it."""
    parameter = problem.parameter_name or "C"
    if inspect.isclass(solver):
        return (
            f"The calls are model = {solver.__name__}({parameter}={parameter}, kernel=kernel) and "
            f"model.{names.fit}(X, y), where kernel is a function of two points or two matrices."
        )
    return (
        f"The call is solve(X, y, {parameter}, kernel). kernel(X, Z) takes two matrices or two "
        "points, and kernel(X, X) is the Gram matrix."
    )


def vet(alpha: Any, b: Any, n: int) -> dict[str, Any]:
    """The reply for an answer: alpha as n floats and b as one, or what is ``malformed``."""
    reply = {}
    for name, value, shape in (("alpha", alpha, (n,)), ("b", b, ())):
        wanted = f"{n} numbers, one for each row" if shape else "one number"
        try:
            if np.iscomplexobj(value):
                raise TypeError
            array = np.asarray(value, dtype=float)
        except (TypeError, ValueError, OverflowError):
            return {"malformed": f"{name} must be {wanted}, but it is {reprlib.repr(value)}."}
        if array.squeeze().shape != shape:
            return {"malformed": f"{name} must be {wanted}, but its shape is {array.shape}."}
        reply[name] = array.squeeze().tolist()
    return reply


def misprediction(model: Any, problem: Problem, alpha: Array, b: float, limit: float) -> str | None:
    """How the model's own predictions on new points differ from the f that its alphas define."""
    X, rng = problem.X, np.random.default_rng(0)
    count = max(20, problem.n + 1, X.shape[1] + 1) if problem.n <= 40 else 20
    Z = X[rng.integers(problem.n, size=count)] + rng.normal(size=(count, X.shape[1])) * X.std()
    scores = problem.kernel(X, X) @ (alpha * problem.y)
    f = problem.kernel(Z, X) @ (alpha * problem.y) + b
    allowed = limit * (np.abs(f) + (np.ptp(scores) / 2 if problem.has_rho else 1))
    for name in ("decision_function", "predict"):
        if not callable(method := getattr(model, name, None)):
            continue
        own = _at_each(method, Z)
        if own is None:
            return f"Its {name} does not give one number for each point."
        wrong = ~(np.abs(own - f) <= allowed)
        if name == "predict":  # as ±1, 0 and 1, or f itself
            wrong = ((own > 0) != (f > 0)) & (np.abs(f) > allowed)
        if wrong.any():
            k, point = wrong.argmax(), ", ".join(f"{x:.6g}" for x in Z[wrong.argmax()])
            return (
                f"At the new point ({point}) its {name} gives {own[k]:.6g}, but its alphas and b "
                f"give f = {f[k]:.6g}."
            )
    return None


def _at_each(method: Callable[..., Any], Z: Array) -> Array | None:
    """The method's value at each point, whether it takes them together or one at a time."""
    failure = None
    for calls in ([Z], Z):
        try:
            results = [method(points.copy()) for points in calls]
        except Exception as error:
            failure = failure or error
            continue
        # Some give the labels together with f.
        results = [result[0] if isinstance(result, tuple) else result for result in results]
        with suppress(TypeError, ValueError):
            if (values := np.array(results, dtype=float).ravel()).size == len(Z):
                return values
    if failure:
        raise failure
    return None


def _parameters(solver: Callable[..., Any], problem: Problem) -> dict[str, float]:
    """C or ν. A hard-margin solver gets C = inf, if it has a place for it."""
    if problem.parameter_name:
        return {problem.parameter_name: problem.parameter}
    try:
        names = list(inspect.signature(solver).parameters)
    except ValueError:
        names = ["C"]
    if inspect.isclass(solver):
        return {"C": np.inf} if "C" in names else {}
    is_third_kernel = any(name.lower().startswith("k") and name != "kwargs" for name in names[2:3])
    return {} if len(names) == 3 or is_third_kernel else {"C": np.inf}


def _without_b(text: str, alpha: Any, n: int) -> dict[str, Any]:
    """The reply for half an answer. Its alphas can still earn their marks."""
    return {"malformed": text, "alpha_alone": vet(alpha, 0, n).get("alpha")}


def _absent(model: Any, what: str, name: str, size: int) -> str:
    def fits(value: Any) -> bool:
        numbers = isinstance(value, float | np.floating | np.ndarray | list)
        return numbers and (len(value) if isinstance(value, list) else np.size(value)) == size

    others = [key for key, value in getattr(model, "__dict__", {}).items() if fits(value)]
    return (
        f"After fitting, the model has no {name}. Name the attribute that holds {what} with "
        f"--{what} NAME, or {what}='NAME'" + (f": one of {', '.join(others)}." if others else ".")
    )


def _is_dense(points: Any) -> bool:
    return points is None or isinstance(points, np.ndarray | list | tuple)
