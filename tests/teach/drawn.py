"""Read back what a plot has drawn."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure


def axes():
    """Axes that pyplot knows nothing of."""
    return FigureCanvasAgg(Figure(layout="compressed")).figure.add_subplot()


def points(ax, *gids):
    """The vertices of the lines and markers with these gids."""
    parts = [line.get_xydata() for line in ax.lines if line.get_gid() in gids]
    found = np.concatenate([np.zeros((0, 2)), *parts])
    return found[np.isfinite(found).all(axis=1)]


def slack_segments(ax):
    """(start, end) for each slack."""
    return np.array([s for c in ax.collections if c.get_gid() == "slack" for s in c.get_segments()])


def distance_to(ax, gid, point):
    """From a point to the nearest line with this gid."""
    distances = []
    for line in (line.get_xydata() - point for line in ax.lines if line.get_gid() == gid):
        start, along = line[:-1], np.diff(line, axis=0)
        share = -(start * along).sum(axis=1) / np.maximum((along**2).sum(axis=1), 1e-300)
        distances.extend(np.linalg.norm(start + share.clip(0, 1)[:, None] * along, axis=1))
    return np.nanmin(distances)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def same_rows(A, B):
    return sorted(np.asarray(A).tolist()) == sorted(np.asarray(B).tolist())
