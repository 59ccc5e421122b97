"""Plots. Each takes solutions and an ``Axes``, solves nothing, and returns the ``Axes``."""

from .margin import plot_margin
from .multipliers import plot_alphas
from .saving import save

__all__ = ["plot_alphas", "plot_margin", "save"]
