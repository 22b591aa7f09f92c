"""Decides, without agentkit, whether a mutant behaves differently: it gets the same random calls as its original."""

import contextlib
import copy
import inspect
import json
import os
import random
import sqlite3
import tempfile
import types
import typing
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal
from unittest import mock

SEQUENCES = 150
CALLS_PER_SEQUENCE = 60
PROVOKING_SEQUENCES = 10

# The lists are short, so that calls often meet on one name, date or amount.
DATES = ["2030-01-15", "2030-01-16", "2031-06-01"]
ORDINARY: dict[type, list[Any]] = {
    str: ["alpha", "beta", "gamma", "delta"],
    int: [0, 1, 2, 3, 9, 20, -1, -3],
    float: [0, 0.5, 2, 19.99],
    bool: [True, False],
}
UNUSUAL: list[Any] = [
    *(None, True, False, [], ["alpha"], {}, {"a": 1}),
    *(0, -1, 1.5, 999, 10**9, 10**30, -(10**30), 1e308),
    *("", " ", "1", "unknown", "a\0b", "a\nb", "é漢😀", "\ud800", "x" * 1000, "2030-02-30"),
]

Tools = dict[str, Callable[..., Any]]


@dataclass(frozen=True)
class Answer:
    outcome: Literal["success", "refusal", "crash"]
    text: str


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any]
    answer: Answer  # of the original


@contextlib.contextmanager
def fresh_tools(code: types.CodeType) -> Iterator[Tools]:
    """Runs a module in an empty working directory, and yields its tools."""
    real_connect = sqlite3.connect

    def connect(path: str) -> sqlite3.Connection:
        db = real_connect(path)
        db.execute("PRAGMA synchronous = OFF")  # Waiting for the disk would take most of the run.
        return db

    previous = os.getcwd()
    with tempfile.TemporaryDirectory() as folder, mock.patch("sqlite3.connect", connect):
        os.chdir(folder)
        try:
            names: dict[str, Any] = {"__name__": "tools"}
            exec(code, names)
            yield {name: value for name, value in names.items() if inspect.isfunction(value) and name[0] != "_"}
        finally:
            os.chdir(previous)


def is_error(result: Any) -> bool:
    if isinstance(result, dict):
        return "error" in result
    return isinstance(result, str) and result.startswith("Error")


def ask(tool: Callable[..., Any], arguments: dict[str, Any], step: int) -> Answer:
    """Calls a tool. The time and any new UUID depend only on the step, so they are the same for a mutant."""
    with mock.patch.object(uuid, "uuid4", lambda: uuid.UUID(int=step)), mock.patch("time.time", lambda: 2e9 + step):
        try:
            result = tool(**copy.deepcopy(arguments))
        except Exception as error:
            return Answer("refusal" if type(error) is ValueError else "crash", repr(error))
    return Answer("refusal" if is_error(result) else "success", json.dumps(result))


class Arguments:
    """Makes the arguments for one sequence, from type hints and from the values of earlier calls."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.seen: dict[str, list[Any]] = defaultdict(list)

    def remember(self, value: Any, key: str = "") -> None:
        if isinstance(value, dict):
            for inner_key, inner in value.items():
                self.remember(inner, inner_key)
        elif isinstance(value, list):
            for inner in value:
                self.remember(inner, key)
        else:
            self.seen[kind_of(key)].append(value)

    def value(self, name: str, hint: Any) -> Any:
        if typing.get_origin(hint) in (typing.Union, types.UnionType):
            hint = typing.get_args(hint)[0]  # the X of `X | None`
        if typing.get_origin(hint) is Literal:
            return self.rng.choice(typing.get_args(hint))
        kind = kind_of(name)
        reuse_rate = 0.95 if kind == "id" else 0.5
        if self.seen[kind] and self.rng.random() < reuse_rate:
            return self.rng.choice(self.seen[kind])
        return self.rng.choice(DATES if kind == "date" else ORDINARY[hint])

    def make(self, tool: Callable[..., Any]) -> dict[str, Any]:
        arguments = {}
        parameters = inspect.signature(tool).parameters
        for name, parameter in parameters.items():
            if parameter.default is parameter.empty or self.rng.random() < 0.6:
                arguments[name] = self.value(name, parameter.annotation)
        if parameters and self.rng.random() < 0.25:
            arguments[self.rng.choice(list(parameters))] = self.rng.choice(UNUSUAL)
        return arguments


def kind_of(name: str) -> str:
    """An argument such as `source_id` takes the values that an answer gave as `id`."""
    return "id" if name.endswith("_id") else name


def record(source: str, seed: str) -> list[list[Call]]:
    """Makes random sequences of calls on an original, which must not crash."""
    rng = random.Random(seed)
    code = compile(source, "original", "exec")
    sequences = []
    for _ in range(SEQUENCES):
        calls = []
        maker = Arguments(rng)
        with fresh_tools(code) as tools:
            for step in range(CALLS_PER_SEQUENCE):
                name = rng.choice(list(tools))
                arguments = maker.make(tools[name])
                answer = ask(tools[name], arguments, step)
                if answer.outcome == "crash":
                    raise RuntimeError(f"the original is not correct: {name}({arguments!a}) raised {answer.text}")
                if answer.outcome == "success":
                    maker.remember([arguments, json.loads(answer.text)])
                calls.append(Call(name, arguments, answer))
        sequences.append(calls)
    return sequences


def compare(source: str, sequences: list[list[Call]]) -> str:
    """Makes the recorded calls on a mutant. It describes the first answer that differs, or returns ""."""
    code = compile(source, "mutant", "exec")
    for calls in sequences:
        with fresh_tools(code) as tools:
            for step, call in enumerate(calls):
                answer = ask(tools[call.tool], call.arguments, step)
                if answer != call.answer:
                    return f"{call.tool}({call.arguments!a}): expected {call.answer.text}, got {answer.text}"
    return ""


def provoke(source: str, sequences: list[list[Call]], tool: str, trigger: dict[str, Any]) -> str:
    """Puts a hidden fault's values into the recorded calls of its tool. It describes the first crash, or returns ""."""
    code = compile(source, "mutant", "exec")
    for calls in sequences[:PROVOKING_SEQUENCES]:
        with fresh_tools(code) as tools:
            for step, call in enumerate(calls):
                arguments = {**call.arguments, **trigger} if call.tool == tool else call.arguments
                answer = ask(tools[call.tool], arguments, step)
                if answer.outcome == "crash":
                    return f"{call.tool}({arguments!a}): got {answer.text}"
    return ""
