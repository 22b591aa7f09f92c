"""Runs a meter in a thread of a server, for agentkit's package meter."""

from __future__ import annotations

import _socket
import _thread
import contextlib
import os
import sys

PROBE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "sitecustomize.py")


def connect(port: int, token: str) -> None:
    """Imports nothing else yet, since the server has not set up its path, and may never be asked."""
    connection = _socket.socket()
    connection.connect(("127.0.0.1", port))
    connection.sendall(f"{token}\n".encode())
    _thread.start_new_thread(serve, (connection,))


def serve(connection: _socket.socket) -> None:
    meter = None
    with contextlib.suppress(OSError):
        # A request is short, and the next comes only after its answer.
        while line := connection.recv(1 << 16):
            import json

            from .meter import Meter

            try:
                request = json.loads(line)
                meter = meter or Meter(own_files(), PROBE)
                answer = {"result": meter.answer(request["method"], request["params"])}
            except Exception as error:
                answer = {"error": repr(error)}
            connection.sendall(f"{json.dumps(answer)}\n".encode())
    connection.close()


def own_files() -> set[str | None]:
    """The main module, and for an installed command the module of what it runs, unless that is an SDK's."""
    main = vars(sys.modules["__main__"])
    modules = [main]
    if os.path.basename(os.path.dirname(main.get("__file__", ""))) in ("bin", "Scripts"):
        names = [getattr(value, "__module__", "") for value in list(main.values()) if callable(value)]
        modules += [vars(sys.modules[name]) for name in names if name in sys.modules]
    sdks = ("mcp", "fastmcp")
    files = {each.get("__file__") for each in modules if str(each.get("__package__")).partition(".")[0] not in sdks}
    return {None, *files}
