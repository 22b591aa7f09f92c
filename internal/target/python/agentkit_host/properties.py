"""Evaluates the functions of the setup file whose names start with `property_`."""

from __future__ import annotations

import ast
import contextlib
import inspect
import json
import sys
import textwrap
import traceback
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from . import blame, loop
from .held import Held, roots
from .loader import Problem

PREFIX = "property_"
PARAMETERS = ("call", "result", "state", "before")


class Call(NamedTuple):
    tool: str
    args: dict[str, Any]


class Property:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name = name.removeprefix(PREFIX).replace("_", " ")
        self.function = function
        self.parameters = list(inspect.signature(function).parameters)
        unknown = [parameter for parameter in self.parameters if parameter not in PARAMETERS]
        if unknown:
            raise Problem(f"{name} takes {unknown[0]}; a property can take any of {', '.join(PARAMETERS)}")
        self.on_state = not {"call", "result"} & set(self.parameters)
        # A property whose `if` never lets it get to an assert has shown nothing.
        self.unreached = assert_lines(function)

    def judge(self, values: dict[str, Any]) -> dict[str, Any] | None:
        """The judgement, or None if the property has not yet asserted anything."""
        judgement = {"property": self.name, "on_state": self.on_state}
        try:
            returned = self.run({name: values[name] for name in self.parameters})
        except AssertionError as error:
            return judgement | {"broken": blame.message_of(error) or f"`{failing_line(error)}` fails"}
        except Exception as error:
            problem = f"{type(error).__name__}: {blame.message_of(error)} in `{failing_line(error)}`"
            return judgement | {"problem": problem}
        if returned is False:
            return judgement | {"broken": "it returns False"}
        return None if self.unreached else judgement

    def run(self, arguments: dict[str, Any]) -> Any:
        usual = sys.gettrace()
        if self.unreached:
            sys.settrace(self.trace)
        try:
            returned = self.function(**arguments)
            return loop.finish(returned) if inspect.isawaitable(returned) else returned
        finally:
            sys.settrace(usual)

    def trace(self, frame: FrameType, _event: str, _argument: object) -> Any:
        if frame.f_code is not getattr(inspect.unwrap(self.function), "__code__", None):
            return None
        if frame.f_lineno in self.unreached:
            self.unreached = set()
        return self.trace


def assert_lines(function: Callable[..., Any]) -> set[int]:
    try:
        lines, start = inspect.getsourcelines(function)
        tree = ast.parse(textwrap.dedent("".join(lines)))
    except (OSError, TypeError, SyntaxError):
        return set()
    return {node.lineno + start - 1 for node in ast.walk(tree) if isinstance(node, ast.Assert)}


def failing_line(error: BaseException) -> str:
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if blame.is_own(frame.filename)]
    return (own[-1].line or "") if own else ""


class Properties:
    def __init__(self, module: ModuleType, held: Held) -> None:
        names = vars(sys.modules["agentkit_setup"]) if "agentkit_setup" in sys.modules else {}
        self.all = [Property(name, each) for name, each in names.items() if name.startswith(PREFIX) and callable(each)]
        self.module = module
        self.held = held
        self.needs_before = any("before" in each.parameters for each in self.all)
        if self.needs_before and not roots():
            raise Problem("a property takes before, which is a copy of the state; define `state` in the setup file")

    def state_in(self, objects: dict[str, Any]) -> Any:
        return objects.get("state", objects.get("context", self.module))

    def around(self, tool: str, arguments: Any, call: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """Makes a call, and adds the judgements to its answer."""
        before = self.state_in(self.held.copy()) if self.needs_before else None
        sent = json.loads(json.dumps(arguments))  # the tool may change its arguments
        answer = call()
        values = {
            "call": Call(tool, sent),
            "result": data_in(answer),
            "state": self.state_in(roots()),
            "before": before,
        }
        failed = answer.get("error") or answer.get("malformed")
        judgements = [each.judge(values) for each in self.all if each.on_state or not failed]
        return answer | {"judgements": list(filter(None, judgements))}


def data_in(answer: dict[str, Any]) -> Any:
    if "structured" in answer:
        return answer["structured"]
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(answer["text"])
    return answer["text"]
