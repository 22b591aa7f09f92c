"""Learns which libraries a module imports, and imports them ahead of it where that changes nothing."""

from __future__ import annotations

import contextlib
import fcntl
import importlib
import marshal
import os
import sys
from collections import Counter
from collections.abc import Iterator
from types import FrameType, FunctionType, ModuleType
from typing import Any

from . import blame, network

ANY_FORK = ("AGENTKIT_SCRATCH", "AGENTKIT_COPY", "AGENTKIT_RECORD", "PWD", "TMPDIR", "TMP", "TEMP")


def files_of_modules() -> dict[str, str | None]:
    """Where each module came from. A fake has no file. Lazy modules are not woken."""
    files = {}
    for name, module in list(sys.modules.items()):
        file = namespace(module).get("__file__")
        files[name] = file if isinstance(file, str) else None
    files.pop("__mp_main__", None)  # multiprocessing's other name for __main__
    return files


def namespace(module: object) -> dict[str, Any]:
    names: dict[str, Any] = object.__getattribute__(module, "__dict__") if issubclass(type(module), ModuleType) else {}
    return names


class Witness:
    """Sees which modules are imported, and what libraries read of their surroundings while they are."""

    def __init__(self, forbidden: frozenset[str] = frozenset()) -> None:
        self.forbidden = forbidden
        self.copy = os.environ["AGENTKIT_COPY"]  # each process has its own copy of the working folder
        self.imports: list[str] = []
        self.reads: dict[str, set[str | None]] = {}
        self.real = read, listing, getcwd = os._Environ.__getitem__, os._Environ.__iter__, os.getcwd

        def read_variable(environ: Any, name: Any) -> Any:
            value = None
            try:
                value = read(environ, name)
                return value
            finally:
                self.note(os.fsdecode(name), value and os.fsdecode(value))

        def list_variables(environ: Any) -> Iterator[Any]:
            self.note("all variables", repr(sorted(listing(environ))))
            return listing(environ)

        def read_folder() -> str:
            self.note("working directory", getcwd())
            return getcwd()

        self.watching = True
        self.put(read_variable, list_variables, read_folder)
        sys.meta_path.insert(0, self)

    @staticmethod
    def put(read: Any, listing: Any, getcwd: Any) -> None:
        os._Environ.__getitem__, os._Environ.__iter__, os.getcwd = read, listing, getcwd  # type: ignore[method-assign]

    def stop(self) -> None:
        self.watching = False
        self.put(*self.real)
        with contextlib.suppress(ValueError):
            sys.meta_path.remove(self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        self.imports.append(name)
        if name in self.forbidden:
            raise ImportError(f"{name} is the user's code")

    def note(self, name: str, value: str | None) -> None:
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        in_library = (
            frame and frame.f_globals.get("__name__") != "__main__" and not blame.is_own(frame.f_code.co_filename)
        )
        if self.watching and in_library and name not in ANY_FORK:
            self.reads.setdefault(name, set()).add(value and value.replace(self.copy, ""))


class Lesson(Witness):
    """Watches the first fork load the user's module, and tells the server what it saw."""

    def __init__(self, pipe: int) -> None:
        super().__init__()
        self.pipe = pipe

    def send(self, settings: dict[str, Any]) -> None:
        self.stop()
        files = files_of_modules()
        source = settings["source"]
        own_file = source if os.path.isabs(source) else files.get(source)
        own = {name for name, file in files.items() if file and blame.is_own(file, own_file)}
        imports = [name for name in self.imports if name in files and name not in own and is_real(name, files[name])]
        with open(self.pipe, "wb") as pipe:
            if imports and not (settings["setup"] and patch_spread(own)):
                pipe.write(marshal.dumps((imports, files, own, self.reads, settings["allow_hosts"])))


def is_real(name: str, file: str | None) -> bool:
    return file is not None or name in sys.builtin_module_names


def patch_spread(own: set[str]) -> bool:
    """Whether one fake is in two libraries. One may have taken it from the other as it was imported."""
    holders: Counter[int] = Counter()
    for name, module in list(sys.modules.items()):
        if name not in own and not name.startswith("agentkit_host"):
            for value in list(namespace(module).values()):
                kind = type(value)
                maker = str(getattr(value if kind in (type, FunctionType) else kind, "__module__", ""))
                if maker in own or maker == "unittest.mock" and kind.__name__.endswith("Mock"):
                    holders[id(value)] += 1
    return any(count > 1 for count in holders.values())


def open_files() -> set[str]:
    """The descriptors that forks could not share. A device or a log that is appended to is harmless."""
    found = set()
    for number in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            target = os.readlink(f"/proc/self/fd/{number}")
            if not target.startswith("/dev/") and not fcntl.fcntl(int(number), fcntl.F_GETFL) & os.O_APPEND:
                found.add(target)
    return found


def follow(lesson: bytes) -> bool:
    """Imports the libraries, and reports whether a fork of this process now equals a cold start."""
    imports, files, own, reads, allow_hosts = marshal.loads(lesson)
    network.install(allow_hosts)
    before, opened = set(sys.modules), open_files()
    witness = Witness(frozenset(own))
    try:
        for name in imports:
            importlib.import_module(name)
    except BaseException:
        return False
    finally:
        witness.stop()
    if (pid := os.fork()) == 0:  # a pool that is safe to fork, such as OpenBLAS's, stops its threads here
        os._exit(0)
    os.waitpid(pid, 0)
    return (
        len(os.listdir("/proc/self/task")) == 1
        and open_files() <= opened
        and own.isdisjoint(witness.imports)
        and all(files.get(name, file) == file for name, file in files_of_modules().items() if name not in before)
        and all(reads.get(name, values) == values for name, values in witness.reads.items())
    )
