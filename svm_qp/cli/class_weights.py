"""`check`'s --class-weight: from its text to each row's weight, and back into a saved answer."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._support.arrays import Array, as_positive
from .._support.tables import listing
from ..data.dataset import Dataset
from ..data.labels import label_of
from ..errors import InvalidInputError
from ..problems import Problem
from .parsing import exact


def parse(texts: list[str]) -> dict[str, float]:
    """The weights by the text of their labels."""
    factors: dict[str, float] = {}
    for label, equals, weight in (text.rpartition("=") for text in texts):
        if not equals or label_of(label, ".") in [label_of(seen, ".") for seen in factors]:
            raise InvalidInputError("--class-weight takes LABEL=WEIGHT, once for a label")
        factors[label] = float(exact(weight))
    return factors


def by_row(factors: Mapping[str, Any], dataset: Dataset, form: str) -> Array | None:
    """Each row's weight, or None if no class has one."""
    if not factors:
        return None
    if form != "soft":
        raise InvalidInputError(f"--class-weight multiplies C, which the {form} form does not have")
    classes, codes = np.unique(dataset.y, return_inverse=True)
    labels, weights = [label_of(str(label), ".") for label in classes], np.ones(len(classes))
    for text, factor in factors.items():
        if (label := label_of(text, ".")) not in labels:
            raise InvalidInputError(
                f"--class-weight names {text!r}, but the classes are {listing(classes)}"
            )
        weights[labels.index(label)] = as_positive(factor, "a class weight")
    return weights[codes]


def as_option(problem: Problem) -> dict[str, dict[str, float]]:
    """What a saved answer records of the weights, whether they were given or read off a model."""
    weights = (float(problem.sample_weight[problem.y == sign][0]) for sign in (-1, 1))
    factors = {str(c): w for c, w in zip(problem.classes, weights, strict=True) if w != 1}
    return {"class_weight": factors} if factors else {}
