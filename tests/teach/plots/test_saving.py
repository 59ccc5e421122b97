import pytest
from PIL import Image

import svm_qp as sq
from svm_qp.teach.plots import animate_smo, save
from tests.support import blobs
from tests.teach.drawn import axes


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF"), ("a.jpg", b"\xff\xd8")],
)
def test_the_suffix_chooses_the_format(tmp_path, name, start):
    save(axes(), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize("name", ["a.docx", "a", "missing/a.png"])
def test_a_bad_name_is_refused(tmp_path, name):
    with pytest.raises(sq.InvalidInputError, match="cannot"):
        save(axes(), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_failure_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.svg").write_text("old")
    ax = axes()
    ax.set_title(r"$\nope$")
    with pytest.raises(ValueError, match="nope"):
        save(ax, path)
    assert path.read_text() == "old"


def test_an_animation_is_a_gif_that_ends_at_the_optimum(tmp_path):
    solution, ax = sq.solve_smo(sq.SoftMargin(*blobs(0, 12)), trace=True), axes()
    film = animate_smo(solution, ax, frames=3)
    with pytest.raises(sq.InvalidInputError, match=r"\.gif"):
        save(film, tmp_path / "a.png")
    save(film, tmp_path / "a.gif", dpi=40)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 3
    assert ax.get_title().endswith(": optimal")
