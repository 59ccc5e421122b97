import pytest

from svm_qp.teach.explorer import app


def test_a_notebook_gets_a_widget_and_keeps_its_backend(monkeypatch):
    pytest.importorskip("ipympl")
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.delenv("MPLBACKEND", raising=False)
    sources = ["import svm_qp as sq; e = sq.explore()", "sq.plot_margin(e.solution);"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    widget, plot = (c.outputs[-1].data for c in nbclient.execute(notebook).cells)
    assert "application/vnd.jupyter.widget-view+json" in widget
    assert set(plot) == {"image/png", "text/plain"}


def test_the_command_opens_the_problem_that_its_options_pose(run, monkeypatch):
    opened = []
    monkeypatch.setattr(app, "_in_browser", lambda *arguments: opened.append(arguments))
    columns = ["petal length (cm)", "petal width (cm)"]
    options = "--features", ",".join(columns), "--nu", 0.3, "--kernel", "rbf", "--port", 8123
    assert run("explore", "iris", *options)[0] == 0
    ((scene, names, port),) = opened
    assert (scene.problem.nu, scene.kernel, names, port) == (0.3, "Gaussian", columns, 8123)


def test_the_command_refuses_more_than_two_features(run):
    status, _, errors = run("explore", "iris")
    assert status == 2
    assert "--features" in errors
