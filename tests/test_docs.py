"""The manual's examples run, its links lead somewhere, and it covers every public name."""

import re
import shlex

import matplotlib.pyplot as plt
import pytest

import svm_qp as sq
from tests.support import ROOT

PAGES = [ROOT / "README.md", ROOT / "notebooks/README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    """Each one's language and code, and the output that is shown right after it."""
    pattern = r"^```(python|sh)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    return re.findall(pattern, page.read_text("utf-8"), re.M | re.S)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_examples_run_and_print_what_is_shown(page, run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, code, shown in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            assert shown in capsys.readouterr().out
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if line.startswith("svm-qp "):
                status, _, errors = run(*shlex.split(line, comments=True)[1:])
                assert status == 0, f"{line}\n{errors}"
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_api_page_lists_every_public_name():
    text = (ROOT / "docs/api.md").read_text("utf-8")
    assert all(getattr(sq, public) for public in sq.__all__)
    assert [public for public in sq.__all__ if not re.search(rf"`{public}\b", text)] == []
