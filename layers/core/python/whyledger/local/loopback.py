"""Serve an ASGI app on loopback, from a thread."""

import errno
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn

from whyledger.errors import Misconfigured


def listen(port: int = 0) -> socket.socket:
    """Claim a loopback port, any free one by default."""
    # asyncio turns off Nagle's delay only on sockets that name their protocol.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind(("127.0.0.1", port))
        listener.listen(2048)
    except OSError as error:
        listener.close()
        why = "is in use" if error.errno == errno.EADDRINUSE else f"is refused ({error.strerror})"
        raise Misconfigured(f"Port {port} {why}; choose another with --port.") from error
    return listener


def url_of(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def serve(app: Any, *given: socket.socket) -> Iterator[str]:
    """Yield the first listener's URL once `app` answers. With none, it takes any free port."""
    listeners = list(given) or [listen()]
    config = uvicorn.Config(
        app,
        interface="asgi3",
        log_config=None,
        access_log=False,
        ws="none",
        timeout_keep_alive=75,  # longer than clients keep theirs, so none writes to a closing one
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    url = url_of(listeners[0])
    thread = threading.Thread(target=server.run, args=(listeners,), daemon=True)
    thread.start()
    while not server.started:
        if not thread.is_alive():
            raise Misconfigured(f"The server for {url} did not start.")
        time.sleep(0.005)
    try:
        yield url
    finally:
        server.should_exit = True
        thread.join(5)
        for listener in listeners:
            listener.close()
