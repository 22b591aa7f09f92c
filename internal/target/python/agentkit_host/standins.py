"""Stands in for what only a running agent has: its context and its state.

A tool that fails for want of them is not at fault. A setup file can give the real ones, as `context` and `state`.
"""

from __future__ import annotations

import functools
import sys
from types import FrameType
from typing import Any, NoReturn

from . import blame, lines

CONTEXT = "the tool reads its agent's context"
STATE = "the tool reads {0!r} from its agent's state; put `state = {{{0!r}: ...}}` in a setup file"


class Wants:
    """What the present call looked for in vain."""

    def __init__(self) -> None:
        self.own_file: str | None = None
        self.function: Any = None
        self.unmet: dict[str, None] = {}

    def begin(self, own_file: str | None, function: Any) -> None:
        self.own_file = own_file
        self.function = function
        self.unmet.clear()

    def add(self, advice: str) -> None:
        self.unmet[advice] = None

    def add_if_own(self, advice: str) -> None:
        """Frameworks look into a context too, which says nothing of the tool."""
        frame: FrameType | None = sys._getframe()
        while frame is not None and not blame.is_own(frame.f_code.co_filename, self.own_file):
            frame = frame.f_back
        if frame is not None:
            self.add(advice)

    def behind(self, message: str) -> str:
        """The advice for an exception, if a stand-in may have caused it."""
        advice = CONTEXT if AbsentContext.__name__ in message else next(iter(self.unmet), "")
        return f"{advice}; {lines.advice(lines.context(self.function))}" if advice == CONTEXT else advice


wants = Wants()


class AbsentContext:
    def __getattr__(self, name: str) -> NoReturn:
        wants.add_if_own(CONTEXT)
        raise AttributeError(f"AbsentContext has no {name}")

    def __repr__(self) -> str:
        wants.add_if_own(CONTEXT)
        return "AbsentContext"


class State(dict[str, Any]):
    def __missing__(self, key: str) -> NoReturn:
        wants.add_if_own(STATE.format(key))
        raise KeyError(key)

    def __contains__(self, key: object) -> bool:
        if not (found := super().__contains__(key)):
            wants.add_if_own(STATE.format(key))
        return found

    def __setitem__(self, key: str, value: Any) -> None:
        wants.unmet.pop(STATE.format(key), None)
        super().__setitem__(key, value)

    def get(self, key: str, default: Any = None) -> Any:
        # A default that can be used as it is shows that the tool expects to find nothing.
        if default is None or default == {}:
            return self[key] if key in self else default  # noqa: SIM401
        return super().get(key, default)

    def copy(self) -> State:
        return State(self)


def given(name: str) -> Any:
    return getattr(sys.modules.get("agentkit_setup"), name, None)


@functools.cache
def context() -> Any:
    return AbsentContext() if given("context") is None else given("context")


def given_state() -> Any:
    """The setup file's state as the tools have it. Those of a framework have it as their session's."""
    in_session = given("state") is not None and state.cache_info().currsize
    return state() if in_session else given("state")


@functools.cache
def state() -> State:
    """One state for all the calls of this process, as in a session."""
    return State(given("state") or {})
