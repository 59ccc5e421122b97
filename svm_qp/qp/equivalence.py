"""Is a CVXPY model the problem's primal or dual? Nothing is solved to find out.

Two polynomials that agree at random points are the same polynomial. So the model's objective and
each row of its constraints are evaluated at a few seeded points, beside those that the problem's
description of itself gives. Order, loops and scaling of the constraints then make no difference,
and a constraint is tested whether or not it is active at the optimum.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import cvxpy as cp
import numpy as np
from scipy.spatial import KDTree

from .._support.arrays import Array, Indices, Mask, dense
from .._support.tables import listing
from ..problems import Problem
from ..tolerances import CANCELLATION

Side: TypeAlias = Literal["primal", "dual"]
Point: TypeAlias = Mapping[str, Any]
"""A value for each variable, by name."""

PROBES = 8
"""The random points at which each constraint is evaluated."""

FAR = 2.0**100
"""Their distance from the origin, so that a constraint's constant cancels none of its digits."""

SAME_DIRECTION = 1e-11
"""Constraints are parallel if their values at those points, scaled to length 1, are this near."""

SCALES = 10.0 ** np.array([-24, -9, -3, 0, 3, 9, 24])
"""The objective is evaluated at these sizes. Linear terms rule the first, and squares the last."""


@dataclass(frozen=True)
class Specification:
    """What one side of a problem is, on the given ``rows`` and in the model's coordinates.

    Attributes:
        scores: β ↦ Kβ, for a dual.
        radius_squared: the largest K(x, x), which sets the rounding of αᵀQα.
        features: φ of each row, for a primal.
        alpha_unit: the model's alpha over the problem's.
        by_group: a dual states the sum of each group, as LIBSVM's does for ν.
        b_sign: −1 for a primal whose f is w·x − b, as Platt's is.
    """

    problem: Problem
    rows: Indices
    scores: Callable[[Array], Array] | None = None
    radius_squared: float = 0.0
    features: Array | None = None
    alpha_unit: float = 1.0
    by_group: bool = False
    b_sign: int = 1

    @cached_property
    def y(self) -> Array:
        return self.problem.y[self.rows]

    @cached_property
    def upper(self) -> Array:
        return self.problem.upper[self.rows] * self.alpha_unit

    @property
    def nu(self) -> float:
        return self.problem.parameter * self.alpha_unit if self.problem.has_rho else 0.0

    def terms(self, at: Point) -> Array:
        """The terms whose sum is minimised. Without ξ, a primal has the hinge loss."""
        if self.scores is not None:
            beta = at["alpha"] * self.y
            linear = self.problem.linear_term[self.rows] * at["alpha"]
            return np.r_[beta @ self.scores(beta) / 2, -linear]
        slack = at["xi"] if "xi" in at else np.maximum(-self._beyond(at), 0)
        loss = self.upper * slack if self.problem.has_slack else 0.0
        return np.r_[at["w"] @ at["w"] / 2, loss, -self.nu * at["rho"]]

    def constraints(self, at: Point) -> Iterator[tuple[str, Array]]:
        """Each constraint's formula, and for each of its rows a value that must be ≥ 0."""
        problem = self.problem
        if self.scores is not None:
            alpha = at["alpha"]
            yield "α ≥ 0", alpha
            yield f"α ≤ {problem.bound_formula}", (self.upper - alpha)[np.isfinite(self.upper)]
            if self.by_group:
                excess = np.bincount(problem.group_of[self.rows], self.y * alpha) - problem.totals
                yield "Σ α = ν/2 in each class", np.r_[excess, -excess]
                return
            yield "Σ α y = 0", np.array([1, -1]) * (self.y @ alpha)
            if problem.has_rho:
                yield "Σ α ≥ ν", np.array([alpha.sum() - self.nu])
            return
        rho = "ρ" if problem.has_rho else "1"
        if not problem.has_slack:
            yield f"y f ≥ {rho}", self._beyond(at)
        elif "xi" in at:
            yield f"y f ≥ {rho} − ξ", self._beyond(at) + at["xi"]
            yield "ξ ≥ 0", at["xi"]
        if problem.has_rho:
            yield "ρ ≥ 0", np.array([at["rho"]])

    def _beyond(self, at: Point) -> Array:
        rho = at["rho"] if self.problem.has_rho else 1.0
        return self.y * (self.features @ at["w"] + self.b_sign * at["b"]) - rho


class ModelTest:
    """A model beside a `Specification`. Its variables have the right names and sizes.

    Attributes:
        objective: how the objective differs, or None.
        missing: for each formula that the model lacks on some rows, words that say so.
        extra: for each of the model's inequalities, whether it is none of the problem's.
    """

    def __init__(self, model: cp.Problem, specification: Specification, tol: float) -> None:
        self.model, self.specification, self.tol = model, specification, tol
        self._random = np.random.default_rng(0)
        self.objective = self._compare_objectives()
        self._match_constraints()

    @property
    def differences(self) -> tuple[str, ...]:
        """Every difference, in words."""
        found = [self.objective, *self.missing.values()]
        if self.extra.any():
            found.append(f"{self.naming(self.extra)} not the problem's")
        return tuple(text for text in found if text)

    def naming(self, inequalities: Mask) -> str:
        """The constraints that hold these inequalities, as the subject and verb of a sentence."""
        sizes = [c.size * (2 if _is_equality(c) else 1) for c in all_constraints(self.model)]
        owners = np.unique(np.repeat(np.arange(len(sizes)), sizes)[inequalities])
        own = len(self.model.constraints)
        names = [f"constraints[{k}]" if k < own else "a variable's own bound" for k in owners]
        return f"{listing(names, 4)} {'is' if len(names) == 1 else 'are'}"

    def broken_at(self, point: Point) -> Mask:
        """The extra inequalities that are false at a point."""
        size = max(np.abs(value).max() for value in point.values())
        return self.extra & (inequalities(self.model, point) < -self.tol * size * self._steepness)

    def _point(self, scale: float, w_unit: Array | float = 1.0) -> dict[str, Any]:
        spec, normal = self.specification, self._random.standard_normal
        if spec.features is None:
            return {"alpha": scale * normal(len(spec.y))}
        w = scale * w_unit * normal(spec.features.shape[1])
        point = {"w": w, "b": scale * normal(), "rho": scale * normal()}
        return point | ({"xi": scale * normal(len(spec.y))} if "xi" in self.model.var_dict else {})

    @np.errstate(over="ignore", invalid="ignore")
    def _compare_objectives(self) -> str | None:
        spec, objective = self.specification, self.model.objective
        sense = -1 if isinstance(objective, cp.Maximize) else 1
        quadratic = objective.expr.is_quadratic()
        points = [*map(self._point, SCALES)]
        # At an extreme C, one term swamps the other at all those sizes.
        for name in sorted({"w", "xi"} & {*points[0]}):
            points.insert(1, self._point(1.0) | {name: 0 * points[0][name]})
        if spec.features is not None and spec.problem.has_slack and "xi" not in points[0]:
            # The hinge loss cannot be set to 0, but it grows only as fast as w.
            steepest = spec.upper @ (1 + np.abs(spec.features).sum(axis=1))
            points.append(self._point(max(SCALES[-1], 1e3 * steepest)))
        found, wanted, allowed = np.zeros((3, len(points)))
        for k, point in enumerate(points):
            rounding = 0.0
            if not quadratic:  # norm1(xi) is Σξ where ξ ≥ 0, and need be nowhere else
                point |= {name: np.abs(point[name]) for name in ("alpha", "xi") if name in point}
            if (alpha := point.get("alpha")) is not None:
                # With Σαy = 0, centring changes nothing.
                alpha -= spec.y * np.abs(alpha) * (spec.y @ alpha) / np.abs(alpha).sum()
                rounding = CANCELLATION * spec.radius_squared * np.abs(alpha).sum() ** 2
            terms = spec.terms(point)
            found[k] = sense * evaluate(self.model, [objective.expr], point)[0].item()
            wanted[k], allowed[k] = terms.sum(), self.tol * np.abs(terms).sum() + rounding
        # Near C = 1e300 the problem's own objective overflows at the larger sizes.
        found, wanted, allowed = np.array([found, wanted, allowed])[:, np.isfinite(allowed)]
        wrong = ~(np.abs(found - wanted) <= allowed)
        if not wrong.any():
            return None
        ratio = found[wrong][-1] / (wanted[wrong][-1] or np.inf)
        if not (np.abs(found - ratio * wanted) <= abs(ratio) * allowed).all():
            parts = {(False, True): "quadratic term", (True, False): "linear terms"}
            part = parts.get((wrong[0], wrong[-1]), "value")
            return f"the objective differs from the problem's in its {part}"
        if abs(ratio + 1) <= self.tol:
            return "the objective has the wrong sign: swap Minimize and Maximize"
        return f"the objective is {ratio:.6g} times the problem's"

    def _match_constraints(self) -> None:
        spec, w_unit = self.specification, np.ones(1)
        if spec.features is not None:
            extent = np.abs(spec.features).max(axis=0)
            w_unit = 1 / np.where(extent > 0, extent, 1)
        points = [self._point(scale, w_unit) for scale in (0.0, *[FAR] * PROBES)]
        own = [inequalities(self.model, point) for point in points]
        found, self._steepness = _half_spaces(own), np.abs(own[1:]).mean(axis=0) / FAR
        self.missing: dict[str, str] = {}
        self.extra = found[:, 1:].any(axis=1) | ~(found[:, 0] >= 0)  # 0 ≥ 0 says nothing
        for at_points in zip(*(spec.constraints(point) for point in points), strict=True):
            formula, wanted = at_points[0][0], _half_spaces([values for _, values in at_points])
            self.extra &= ~_among(found, wanted, self.tol)
            if (lacking := ~_among(wanted, found, self.tol)).any():
                by_row = len(lacking) == len(spec.rows) and not lacking.all() and "Σ" not in formula
                where = f" on rows {listing(spec.rows[lacking])}" if by_row else ""
                self.missing[formula] = f"{formula} is missing or altered{where}"


def all_constraints(model: cp.Problem) -> list[cp.Constraint]:
    """The model's constraints, then those that its variables declare, such as ``nonneg=True``."""
    return [*model.constraints, *(c for variable in model.variables() for c in variable.domain)]


def evaluate(model: cp.Problem, expressions: list[cp.Expression], at: Point) -> list[Array]:
    """The expressions' values at a point. The model's variables are left as they were."""
    held = [(variable, variable.value) for variable in model.variables()]
    try:
        for variable, _ in held:
            variable.save_value(np.reshape(at[variable.name()], variable.shape))
        with np.errstate(all="ignore"):
            return [np.ravel(dense(expression.value)) for expression in expressions]
    finally:
        for variable, value in held:
            variable.save_value(value)


def inequalities(model: cp.Problem, at: Point) -> Array:
    """A value that must be ≥ 0 for each row of each constraint. An equality gives two."""
    constraints, rows = all_constraints(model), [np.zeros(0)]
    values = evaluate(model, [constraint.expr for constraint in constraints], at)
    for constraint, value in zip(constraints, values, strict=True):
        if _is_equality(constraint):
            rows += [value, -value]
        else:
            rows.append(value if isinstance(constraint, cp.constraints.NonNeg) else -value)
    return np.concatenate(rows)


def _is_equality(constraint: cp.Constraint) -> bool:
    return isinstance(constraint, cp.constraints.Equality | cp.constraints.Zero)


def _half_spaces(values: list[Array]) -> Array:
    """For each inequality, its constant and then its direction, scaled to a direction of length 1.

    ``values`` are taken at the origin, and then at the far points.
    """
    table = np.nan_to_num(np.column_stack(values), nan=-FAR, posinf=FAR, neginf=-FAR)
    table[:, 1:] = (table[:, 1:] - table[:, :1]) / FAR
    length = np.linalg.norm(table[:, 1:], axis=1, keepdims=True)
    return table / np.where(length > 0, length, 1)


def _among(some: Array, others: Array, tol: float) -> Mask:
    """Which of some half-spaces are also among the others."""
    others = np.unique(others, axis=0)
    among = np.zeros(len(some), dtype=bool)
    if len(some) and len(others):
        tree = KDTree(others[:, 1:])
        # A model may hold a bound twice, with two constants.
        nearest = tree.query(some[:, 1:], k=4, distance_upper_bound=SAME_DIRECTION)[1]
        constants = np.r_[others[:, 0], np.nan][nearest]
        among = (np.abs(constants - some[:, :1]) <= tol * np.abs(some[:, :1])).any(axis=1)
    return among
