"""The explorer served with no display, and worked in a real browser."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import svm_qp as sq

pytest.importorskip("tornado")

PROGRAM = """
import json, signal, svm_qp as sq
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
scene = sq.explore("three_points").scene
print(json.dumps({"X": scene.X.tolist(), "y": scene.y.tolist(), "form": scene.form}))
"""
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
HUE = """([x, y, hue]) => {
    const canvas = document.querySelector("canvas.mpl-canvas");
    if (!canvas) return false;
    const [red, , blue] = canvas.getContext("2d").getImageData(x, y, 1, 1).data;
    if (Math.abs(red - blue) > 80) return hue === (red > blue ? "orange" : "blue");
    return hue === (red > 200 ? "pale" : "dark");
}"""


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (chromium := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser.new_page(viewport={"width": 1300, "height": 900})
        browser.close()


@pytest.fixture
def server():
    settings = os.environ | {"MPLBACKEND": "agg", "BROWSER": "true"}  # no window, no new tab
    command = [sys.executable, "-c", PROGRAM]
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as process:
        yield process
        process.kill()


def test_a_real_drag_moves_a_point(page, server):
    twin = sq.explore("three_points", show=False)  # it has the same layout as the served one
    twin.figure.canvas.draw()

    def pixel(place, transform=twin.view.plane.transData):
        x, y = transform.transform(place)
        return np.array([x, twin.figure.bbox.height - y])

    def wait_for(hue, where):
        page.wait_for_function(HUE, arg=[*where.tolist(), hue], timeout=60_000)

    page.goto(re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0])
    start, end, new = pixel((3, 3)), pixel((2, 2.5)), pixel((3, 1))
    wait_for("orange", start)
    box = page.locator("canvas.mpl-canvas").bounding_box()
    corner = np.array([box["x"], box["y"]])

    page.mouse.move(*corner + start)
    page.mouse.down()
    page.mouse.move(*corner + end, steps=4)
    wait_for("orange", end)  # the picture follows while the button is still down
    page.mouse.up()
    wait_for("pale", start)
    page.mouse.click(*corner + new, button="right")
    wait_for("blue", new)
    hard = twin.controls.choices["Form"].ax
    dot = pixel(hard.collections[0].get_offsets()[0], hard.transAxes)
    page.mouse.click(*corner + dot)
    wait_for("dark", dot)

    server.send_signal(signal.SIGINT)
    scene = json.loads(server.communicate(timeout=60)[0])
    assert_allclose(scene["X"], [[2, 2.5], [4, 3], [1, 1], [3, 1]], atol=0.03)
    assert (scene["y"], scene["form"], server.returncode) == ([1, 1, -1, -1], "hard", 0)


def test_a_busy_port_is_named():
    from svm_qp.teach.explorer.browser import serve

    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(sq.InvalidInputError, match=f"port {port}"):
            serve(1, port)
