"""Serve pyplot's WebAgg figure to a browser on this computer."""

import asyncio
import contextlib
import os
import sys
import webbrowser

from matplotlib.backends.backend_webagg import WebAggApplication
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from ...errors import InvalidInputError

LOOPBACK = "127.0.0.1"


def serve(figure_number: int | str, port: int) -> None:
    """Print the address and serve until Ctrl-C. Port 0 takes any free one."""
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_serve(figure_number, port))


async def _serve(figure_number: int | str, port: int) -> None:
    try:
        sockets = bind_sockets(port, LOOPBACK)
    except OSError as error:
        raise InvalidInputError(
            f"cannot serve on port {port}: {error.strerror}; choose another, or 0 for any free one"
        ) from error
    server = HTTPServer(WebAggApplication())
    server.add_sockets(sockets)
    address = f"http://{LOOPBACK}:{sockets[0].getsockname()[1]}/{figure_number}"
    print(f"The explorer is at {address} (Ctrl-C stops it)", flush=True)
    try:
        # With no desktop, webbrowser would start a text browser in this terminal.
        if sys.platform in ("darwin", "win32") or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
            await asyncio.to_thread(webbrowser.open, address)
        await asyncio.Event().wait()
    finally:
        server.stop()
