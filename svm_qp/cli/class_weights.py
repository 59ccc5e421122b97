"""`check`'s --class-weight: from its text to each row's weight, and back into a saved answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .._support.arrays import Array, as_positive
from .._support.tables import listing
from ..data.dataset import Dataset
from ..data.labels import label_of
from ..errors import InvalidInputError
from ..problems import Problem
from .parsing import exact

LARGEST_WEIGHT = 1e100
"""Beyond this, or below its inverse, squares of the bounds near the end of float64's range."""


@dataclass(frozen=True)
class ClassWeights:
    """Each label's text with its weight, not yet validated, and where the user wrote them."""

    factors: Sequence[tuple[str, Any]]
    origin: str = "--class-weight"

    def by_row(self, dataset: Dataset, form: str) -> Array | None:
        """Each row's weight, or None if no class has one."""
        if not self.factors:
            return None
        if form != "soft":
            raise InvalidInputError(
                f"{self.origin} multiplies C, which the {form} form does not have"
            )
        classes, codes = np.unique(dataset.y, return_inverse=True)
        labels, weights = [label_of(str(label), ".") for label in classes], {}
        for text, factor in self.factors:
            if (label := label_of(text, ".")) not in labels:
                raise InvalidInputError(
                    f"{self.origin} names {text!r}, but the classes are {listing(classes)}"
                )
            if label in weights:
                raise InvalidInputError(f"{self.origin} names the class {label} twice")
            name = f"the weight that {self.origin} gives the class {label}"
            weights[label] = as_positive(factor, name)
            if not 1 / LARGEST_WEIGHT <= factor <= LARGEST_WEIGHT:
                raise InvalidInputError(
                    f"{name} must be between {1 / LARGEST_WEIGHT:g} and {LARGEST_WEIGHT:g}, "
                    f"not {factor:g}"
                )
        return np.array([weights.get(label, 1.0) for label in labels])[codes]


def parse(texts: list[str]) -> ClassWeights:
    """The weights that --class-weight gives."""
    if not all("=" in text for text in texts):
        raise InvalidInputError("--class-weight takes LABEL=WEIGHT")
    parts = (text.rpartition("=") for text in texts)
    return ClassWeights([(label, float(exact(weight))) for label, _, weight in parts])


def from_option(saved: Any, path: Path) -> ClassWeights:
    """The weights that `as_option` recorded in this file."""
    origin = f"class_weight in {path}"
    if not isinstance(saved, dict):
        raise InvalidInputError(f'{origin} must give weights by label, such as {{"1": 3}}')
    return ClassWeights(list(saved.items()), origin)


def as_option(problem: Problem) -> dict[str, dict[str, float]]:
    """What a saved answer records of the weights, whether they were given or read off a model."""
    weights = (float(problem.sample_weight[problem.y == sign][0]) for sign in (-1, 1))
    factors = {str(c): w for c, w in zip(problem.classes, weights, strict=True) if w != 1}
    return {"class_weight": factors} if factors else {}
