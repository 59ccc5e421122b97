"""A figure that redraws only the part of itself that changes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

SIZE = (11.6, 6.7)


class Layer(NamedTuple):
    """Animated artists, in drawing order, which look the same while ``state`` stays equal."""

    artists: Sequence[Artist]
    state: Any


class Board(Figure):
    """Draws layers over its still parts, and keeps an image after each, to resume from.

    This is blitting, done inside `draw` because the browser and notebook canvases offer none.
    ``compose`` runs at each drawing and no sooner, so a burst of mouse events costs one solve.
    """

    def __init__(self, *, dpi: float | None = None, **kwargs: Any) -> None:
        kwargs.update(figsize=SIZE, dpi=dpi or 100, layout="none")
        super().__init__(**kwargs)
        self.compose: Callable[[], list[Layer]] = list
        self._kept: list[tuple[Any, Any]] = []

    def add_panel(self, place: tuple[float, float, float, float], *, live: bool) -> Axes:
        """Axes at (left, bottom, width, height). Live ones are drawn only as part of a layer."""
        return self.add_axes(place, animated=live)

    def draw(self, renderer: Any) -> None:
        layers = [Layer([], renderer), *self.compose()]
        saving = self.canvas.is_saving()
        if saving or any(ax.stale for ax in self.axes if not ax.get_animated()):
            self._kept.clear()
        for depth, (layer, (state, _)) in enumerate(zip(layers, self._kept, strict=False)):
            if layer.state != state:
                del self._kept[depth:]
                break

        if self._kept:
            renderer.restore_region(self._kept[-1][1])
        for layer in layers[len(self._kept) :]:
            if layer is layers[0]:
                super().draw(renderer)  # it leaves animated artists out
            # In a file, axes draw their animated children themselves.
            for artist in layer.artists:
                if isinstance(artist, Axes) or not saving:
                    artist.draw(renderer)
            if not saving:
                self._kept.append((layer.state, renderer.copy_from_bbox(self.bbox)))
        self.stale = False
