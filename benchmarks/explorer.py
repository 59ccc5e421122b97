"""The explorer's update at 100 points: a mouse move, the solve, the redraw and a browser's PNG.

Run ``python benchmarks/explorer.py``. Times are CPU milliseconds, so other work on the computer
disturbs them little.
"""

import time

import numpy as np
from matplotlib.backend_bases import MouseButton, MouseEvent
from matplotlib.backends.backend_webagg_core import FigureCanvasWebAggCore

import svm_qp as sq

MOVES = 30


def drag(form: str, kernel: str) -> list[str]:
    """Drag a point across the plane, and summarise the time of each update."""
    explorer = sq.explore("moons", show=False)
    canvas = FigureCanvasWebAggCore.new_manager(explorer.figure, 0).canvas
    explorer.change(form=form, kernel=kernel)
    canvas.draw()

    def send(name: str, place: np.ndarray) -> None:
        pixel = explorer.view.plane.transData.transform(place)
        canvas.callbacks.process(name, MouseEvent(name, canvas, *pixel, MouseButton.LEFT))

    start = explorer.scene.X[0]
    send("button_press_event", start)
    clocks, outcomes = [], set()
    for place in np.linspace(start, -start, MOVES + 1)[1:]:
        began = time.process_time()
        send("motion_notify_event", place)
        outcome = explorer.scene.outcome
        solved = time.process_time()
        canvas.draw()
        drawn = time.process_time()
        canvas.get_diff_image()
        clocks.append(np.array([solved, drawn, time.process_time()]) - began)
        outcomes.add(getattr(outcome, "status", type(outcome).__name__))
    times = 1000 * np.array(clocks)
    figures = [*np.median(times, axis=0), times[:, 2].max()]
    return [form, kernel, *(f"{ms:.0f}" for ms in figures), ", ".join(sorted(outcomes))]


if __name__ == "__main__":
    line = "{:6}{:12}{:>7}{:>10}{:>7}{:>7}  {}"
    print(line.format("form", "kernel", "solve", "+ redraw", "+ PNG", "worst", "outcomes"))
    for form in ("hard", "soft", "nu"):
        for kernel in ("linear", "polynomial", "Gaussian"):
            print(line.format(*drag(form, kernel)), flush=True)
