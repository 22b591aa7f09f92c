"""The fork server, for Linux: each client that connects gets a fresh host, forked from this process.

The first fork reports which libraries the user's module needed. A child of the server imports those, and takes over the
serving if that left it fit to fork. If it did not, it ends, and the server carries on with nothing preloaded.
"""

from __future__ import annotations

import atexit
import contextlib
import fcntl
import gc
import marshal
import os
import select
import signal
import socket
import sys
import weakref
from collections.abc import Callable

from . import preload

HERE = os.path.dirname(__file__)


class Server:
    def __init__(self, stdin: int) -> None:
        self.stdin = stdin
        self.listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        folder = os.open(HERE, os.O_RDONLY)
        self.listener.bind(f"/proc/self/fd/{folder}/socket")  # its real path may be too long for an address
        os.close(folder)
        self.listener.listen(128)
        self.clients: dict[int, socket.socket] = {}  # by the pid of their fork
        self.lessons: int | None = None  # the pipe from the first fork
        self.first = True
        self.successor = 0
        self.watch_children()

    def watch_children(self) -> None:
        self.woken, self.waker = socket.socketpair()
        self.waker.setblocking(False)
        self.handler = signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self.waker.fileno())

    def disown(self) -> None:
        """Drops, in a new process, what belongs to its parent."""
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, self.handler)
        for connection in (self.woken, self.waker, *self.clients.values()):
            connection.close()
        self.clients.clear()

    def run(self) -> preload.Lesson | None:
        while True:
            sources: list[int | socket.socket | None]
            sources = [self.stdin, self.woken, self.lessons, None if self.successor else self.listener]
            ready = select.select([source for source in sources if source is not None], [], [])[0]
            if self.stdin in ready:
                if self.successor:
                    os.waitpid(self.successor, 0)
                atexit._run_exitfuncs()
                os._exit(0)
            elif self.woken in ready:
                self.reap()
            elif self.lessons is not None and self.lessons in ready:
                self.learn(self.lessons)
            elif self.first:
                self.first = False
                self.lessons, teach = os.pipe()
                if self.spawn():
                    return preload.Lesson(teach)
                os.close(teach)
            elif self.spawn():
                return None

    def reap(self) -> None:
        self.woken.recv(4096)
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.successor:
                    self.successor = 0
                elif client := self.clients.pop(ended[0], None):
                    with client, contextlib.suppress(OSError):
                        client.send(b"%d" % os.waitstatus_to_exitcode(ended[1]))

    def learn(self, lessons: int) -> None:
        self.lessons = None
        with open(lessons, "rb") as pipe:
            lesson = pipe.read()
        if not lesson:
            return
        self.successor = os.fork()
        if self.successor == 0:
            self.disown()
            if not preload.follow(lesson):
                atexit._run_exitfuncs()
                os._exit(0)
            gc.freeze()  # or the first collection in each fork would copy every page
            self.watch_children()

    def spawn(self) -> bool:
        """Forks for the next client, and returns True in the fork."""
        client = self.listener.accept()[0]
        message, files, _, _ = socket.recv_fds(client, 1 << 18, 5)
        if message:
            pid = os.fork()
            if pid == 0:
                client.close()
                self.become(files, *marshal.loads(message))
                return True
            self.clients[pid] = client
        for file in files:
            os.close(file)
        return False

    def become(self, files: list[int], group: int, variables: dict[bytes, bytes]) -> None:
        self.disown()
        self.listener.close()
        if self.lessons is not None:
            os.close(self.lessons)
        *streams, folder, lifeline = files
        # When the client ends, however it does, the kernel kills this process: even in a loop that holds the GIL.
        os.set_inheritable(lifeline, False)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, getattr(fcntl, "F_SETSIG", 10), signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        with contextlib.suppress(OSError):
            os.setpgid(0, group)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        os.fchdir(folder)
        os.close(folder)
        servers_copy = os.environ["AGENTKIT_COPY"] + os.sep
        os.environb.update(variables)
        sys.path[:] = [entry.replace(servers_copy, os.environ["AGENTKIT_COPY"] + os.sep) for entry in sys.path]
        if tempfile := sys.modules.get("tempfile"):
            vars(tempfile)["tempdir"] = None
        # What the libraries do at exit is for the server to do, once.
        atexit._clear()
        vars(weakref.finalize)["_registry"].clear()
        weakref.finalize._registered_with_atexit = False  # type: ignore[attr-defined]
        if numpy := sys.modules.get("numpy.random"):
            numpy.seed()  # as the random module does by itself


def serve(stdin: int, announce: Callable[[list[str]], None]) -> preload.Lesson | None:
    """Announces the client's command, and serves until stdin closes. It returns only in a fork."""
    server = Server(stdin)
    announce([sys.executable, "-I", "-S", os.path.join(HERE, "client.py"), HERE])
    return server.run()
