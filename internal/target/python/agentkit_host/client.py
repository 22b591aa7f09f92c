"""Stands in for one fork of the fork server, so that agentkit can treat the fork as a child of its own.

It starts once for each fork, so it imports only what is built in.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import posix
import sys


def main() -> None:
    server = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    server.connect(f"/proc/self/fd/{posix.open(sys.argv[1], posix.O_RDONLY)}/socket")
    lifeline, _ = posix.pipe()
    files = (0, 1, 2, posix.open(".", posix.O_RDONLY), lifeline)
    # All else in the environment is the same for every fork.
    own = posix.environ[b"AGENTKIT_COPY"]  # the scratch folder lies in it too
    variables = {name: value for name, value in posix.environ.items() if own in value or name == b"PWD"}
    rights = b"".join(file.to_bytes(4, sys.byteorder) for file in files)
    server.sendmsg([marshal.dumps((posix.getpgrp(), variables))], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])
    posix.close(0)
    posix.close(1)
    code = int(server.recv(16) or 1)
    if code < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -code != _signal.SIGKILL:
            _signal.signal(-code, _signal.SIG_DFL)
        posix.kill(posix.getpid(), -code)
    posix._exit(code)


if __name__ == "__main__":
    main()
