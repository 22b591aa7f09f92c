"""Keeps a runaway tool from harming the machine, and a sudden exit from going unexplained."""

from __future__ import annotations

import contextlib
import faulthandler
import os
import sys
from typing import NoReturn

leave = os._exit


def cap_memory() -> None:
    """Lets calls allocate 2 GiB, or AGENTKIT_MEMORY_MB, on top of what the import took. Past that is MemoryError."""
    if sys.platform == "linux":
        import resource

        # RLIMIT_AS would also count the address space that runtimes reserve and never use.
        with contextlib.suppress(OSError, ValueError), open("/proc/self/statm", "rb") as sizes:
            used = int(sizes.read().split()[5]) * resource.getpagesize()
            room = int(os.environ.get("AGENTKIT_MEMORY_MB", 2048)) << 20
            soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
            if room > 0 and (soft == resource.RLIM_INFINITY or used + room < soft):
                resource.setrlimit(resource.RLIMIT_DATA, (used + room, hard))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def trace_exits() -> None:
    """Makes os._exit print its stack, as faulthandler does for a segfault."""
    host = os.getpid()

    def traced(status: int) -> NoReturn:
        if os.getpid() == host:
            os.write(2, f"\nFatal Python error: os._exit({status})\n\n".encode())
            faulthandler.dump_traceback(2, all_threads=False)
        leave(status)

    os._exit = traced
