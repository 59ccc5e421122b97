"""The problem that a graded solver got wrong: its answer beside a right one."""

import numpy as np
from matplotlib.figure import Figure

from ...errors import InvalidInputError
from ...solution.answer import as_answer
from ...solution.result import Solution
from ...verify.grader.results import Grade
from .margin import plot_margin
from .style import font_scale

LARGEST_DRAWN = 1e50
"""An alpha or a b beyond this is not drawn: it is no more use than NaN, and f could overflow."""


def plot_counterexample(grade: Grade, figure: Figure | None = None) -> Figure:
    """Draw a failed grade's counterexample. Where the solver gave no numbers, one panel is left.

    Args:
        grade: the result of `grade` for a solver that failed a problem.
        figure: where to draw; by default a new pyplot figure.

    Returns:
        The figure.

    Raises:
        InvalidInputError: if the grade has no counterexample.
    """
    if not isinstance(grade, Grade) or (example := grade.counterexample) is None:
        raise InvalidInputError("there is nothing to draw: expected a Grade that failed a problem")
    panels: dict[str, Solution] = {}
    if example.alpha is not None and (abs(np.r_[example.alpha, example.b]) < LARGEST_DRAWN).all():
        panels["Your answer"] = as_answer(example.problem, example.alpha, example.b, tol=grade.tol)
    panels["A right answer"] = example.reference

    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure(
            figsize=(9 * font_scale(), (4.4 * len(panels) + 0.5) * font_scale()),
            layout="compressed",
        )
    for ax, (title, solution) in zip(
        figure.subplots(len(panels), squeeze=False)[:, 0], panels.items(), strict=True
    ):
        plot_margin(solution, ax)
        figures = f"dual objective {solution.dual_objective:z.4g}, b = {solution.b:z.4g}"
        ax.set_title(f"{title}: {figures}")
    figure.suptitle(str(grade.diagnosis), fontweight="bold")
    return figure
