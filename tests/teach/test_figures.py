from PIL import Image

import svm_qp as sq
from svm_qp.teach import figures
from tests.support import ROOT
from tests.teach.drawn import points


def test_the_folder_holds_what_the_script_builds(tmp_path):
    figures.build(tmp_path)
    assert {path.name for path in (ROOT / "figures").iterdir()} == set(figures.FIGURES)
    for name in figures.FIGURES:
        with Image.open(tmp_path / name) as image:
            assert image.width >= 600 and image.convert("L").getextrema()[0] < 50


def test_the_slack_figure_shows_all_five_categories():
    ax = figures.slack_categories()
    assert all(len(points(ax, f"{category}+1", f"{category}-1")) for category in sq.Category)


def test_the_step_figure_shows_a_free_step_and_a_clipped_one():
    free, clipped = figures.smo_step().figure.axes
    assert (points(free, "peak") == points(free, "after")).all()
    assert points(clipped, "peak").min() < 0 or points(clipped, "peak").max() > 1
