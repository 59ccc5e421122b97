"""scikit-learn estimators."""

from .classifiers import SVC, NuSVC

__all__ = ["SVC", "NuSVC"]
