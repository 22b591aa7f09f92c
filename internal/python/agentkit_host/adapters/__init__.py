"""One module for each framework.

An adapter has `find(value) -> list[Tool] | None`: the tools in a value of the user's module (a tool, or an agent, server or
app that holds some), or None if the value is not its framework's.
"""

from __future__ import annotations

import importlib
import sys

from ..tool import Tool

# An adapter is loaded only if the user's code has imported its framework, named here by its module.
ADAPTERS: dict[str, str] = {}


def find(value: object) -> list[Tool] | None:
    for framework, adapter in ADAPTERS.items():
        if framework in sys.modules:
            tools: list[Tool] | None = importlib.import_module(f"{__name__}.{adapter}").find(value)
            if tools is not None:
                return tools
    return None
