"""Notes which lines of the user's functions are reached, by giving those functions code with markers in it."""

from __future__ import annotations

import builtins
import contextlib
import gc
import marshal
import os
from collections.abc import Iterator
from importlib.util import MAGIC_NUMBER, decode_source, source_hash
from types import CodeType, FunctionType
from typing import Any

from . import blame

METHODS = ("measure", "code", "reached")
# A class mangles no name that ends in two underscores.
STORE = "__agentkit_reached__"
ADDED_NAMES = {STORE, "setdefault"}


class Meter:
    def __init__(self, own_files: set[str | None], left_out: str) -> None:
        """A package that holds one of own_files is the user's, though it is installed."""
        self.own_files = own_files
        self.left_out = left_out
        self.points: dict[str, bool] = {}
        self.files: dict[str, tuple[bytes, list[dict[str, Any]]]] = {}

    def answer(self, method: str, params: Any) -> Any:
        if method == "measure":
            return self.measure(params["cache"])
        if method == "code":
            files = [
                {"path": path, "source": decode_source(source), "functions": functions}
                for path, (source, functions) in self.files.items()
            ]
            return {"files": files, "batch": 1}
        points = list(self.points)
        for point in points:  # another thread may be adding some
            del self.points[point]
        return points

    def measure(self, cache: str) -> int:
        """Changes the functions that exist now, and so those that they go on to make. Returns the number of files."""
        vars(builtins)[STORE] = self.points
        live: dict[str, list[FunctionType]] = {}
        for each in gc.get_objects():
            if type(each) is FunctionType:
                live.setdefault(each.__code__.co_filename, []).append(each)
        for path, functions in live.items():
            if path != self.left_out and any(blame.is_own(path, own) for own in self.own_files):
                # Code that was made from a template, or whose file has gone or changed, has no lines to show.
                with contextlib.suppress(OSError, SyntaxError, ValueError, RecursionError):
                    self.measure_file(path, functions, cache)
        return len(self.files)

    def measure_file(self, path: str, live: list[FunctionType], cache: str) -> None:
        with open(path, "rb") as file:
            source = file.read()
        module, listed = compiled(source, path, cache)
        marked = {(code.co_name, code.co_firstlineno): code for code in inner_code(module)}
        unmeasured = set()
        for function in live:
            old = function.__code__
            new = marked.get((old.co_name, old.co_firstlineno))
            if new is None or old.co_name == "<lambda>":  # a line may have several
                continue
            if is_same_code(old, new):
                function.__code__ = new
            else:
                unmeasured.add(old.co_firstlineno)
        self.files[path] = source, [function for function in listed if function["id"] not in unmeasured]


def inner_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from inner_code(constant)


def is_same_code(old: CodeType, new: CodeType) -> bool:
    """Whether only markers set them apart. A decorator such as typeguard's compiles a function anew."""
    same_variables = old.co_freevars == new.co_freevars and set(old.co_varnames) == set(new.co_varnames)
    return same_variables and set(old.co_names) - ADDED_NAMES == set(new.co_names) - ADDED_NAMES


def compiled(source: bytes, path: str, cache: str) -> tuple[CodeType, list[dict[str, Any]]]:
    """Instruments a file once for all the processes of a run."""
    kept = os.path.join(cache, source_hash(MAGIC_NUMBER + os.fsencode(path) + source).hex())
    if cache and os.path.exists(kept):
        with open(kept, "rb") as file:
            code, listed = marshal.loads(file.read())
        return code, listed
    from .instrument import instrument

    result = instrument(source, path, STORE)
    if cache:
        with contextlib.suppress(OSError):
            os.makedirs(cache, exist_ok=True)
            with open(f"{kept}.{os.getpid()}", "wb") as partial:
                partial.write(marshal.dumps(result))
            os.replace(partial.name, kept)
    return result
