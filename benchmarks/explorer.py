"""The explorer's update at 100 points: a mouse move, the solve, the redraw and a browser's PNG.

Run ``python benchmarks/explorer.py``. Times are CPU milliseconds, each including those before it.
"""

import time

import numpy as np
from matplotlib.backend_bases import MouseButton, MouseEvent
from matplotlib.backends.backend_webagg_core import FigureCanvasWebAggCore

import svm_qp as sq

MOVES = 30
LINE = "{:6}{:12}{:8}{:>6}{:>10}{:>7}{:>16}  {}"


def drag(form: str, kernel: str, slider: str | None = None) -> list[str]:
    """Drag a point across the plane, or a slider from end to end, and time each update."""
    explorer = sq.explore("moons", show=False)
    canvas = FigureCanvasWebAggCore.new_manager(explorer.figure, 0).canvas
    explorer.change(form=form, kernel=kernel)
    canvas.draw()
    if slider:
        ends = explorer.controls.sliders[slider].ax.transAxes.transform([(0.01, 0.5), (1, 0.5)])
    else:
        ends = explorer.view.plane.transData.transform(np.outer((1, -1), explorer.scene.X[0]))

    def send(name: str, pixel: np.ndarray) -> None:
        canvas.callbacks.process(name, MouseEvent(name, canvas, *pixel, MouseButton.LEFT))

    send("button_press_event", ends[0])
    clocks, outcomes = [], set()
    for pixel in np.linspace(ends[0], ends[1], MOVES + 1)[1:]:
        began = time.process_time()
        send("motion_notify_event", pixel)
        outcome = explorer.scene.outcome
        solved = time.process_time()
        canvas.draw()
        drawn = time.process_time()
        canvas.get_diff_image()
        clocks.append(np.array([solved, drawn, time.process_time()]) - began)
        outcomes.add(getattr(outcome, "status", type(outcome).__name__))
    times = 1000 * np.array(clocks)
    figures = (f"{ms:.0f}" for ms in (*np.median(times, axis=0), times[:, 1].max()))
    return [form, kernel, slider or "point", *figures, ", ".join(sorted(outcomes))]


if __name__ == "__main__":
    print(LINE.format("form", "kernel", "drag", "solve", "+ redraw", "+ PNG", "slowest redraw", ""))
    for form, slider in (("hard", None), ("soft", None), ("nu", None), ("soft", "C"), ("nu", "ν")):
        for kernel in ("linear", "polynomial", "Gaussian"):
            print(LINE.format(*drag(form, kernel, slider)), flush=True)
