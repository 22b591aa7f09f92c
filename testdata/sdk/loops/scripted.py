"""What the loops share. Each file here runs its framework's real loop on import, with a scripted model, and prints
what became of every call. A test then sends the same calls through agentkit's adapter, in the same process."""

import asyncio
import decimal
import inspect
import json
import os
import re
import sys

import pydantic

HOWS = ("works", "raises", "library", "bug")
RESULTS = {"works": "shipped", "object": object(), "decimal": decimal.Decimal(1), "number keys": {1: "shipped"}}


def act(how):
    if how == "raises":
        raise ValueError("no such order")
    if how == "library":
        re.compile("*")
    if how == "invalid":
        pydantic.TypeAdapter(int).validate_python("many")
    return RESULTS[how]


def named(name, special=None):
    """A new function with that name. On "special" it raises the framework's own exception."""

    def function(how: str):
        """Do as told.

        Args:
            how: What to do.
        """
        if how == "special":
            raise special("try again")
        return act(how)

    function.__name__ = function.__qualname__ = name
    return function


def report(run, calls, tripwires=()):
    """run(tool, arguments) returns what the model read. calls has the values of `how` for each tool."""
    rows = []
    for name, hows in calls.items():
        for how in hows:
            row = {"tool": name, "arguments": {"how": how}}
            os.environ["AGENTKIT_RUN"] = f"{name} {how}"  # under `record`, each call is a run
            try:
                read = run(name, {"how": how})
                row["read"] = str(asyncio.run(read) if inspect.isawaitable(read) else read)
            except tripwires:
                row["read"] = "a tripwire"
            except Exception as error:
                row["ended"] = type(error).__name__
            rows.append(row)
    print(f"\nloop: {json.dumps(rows)}", file=sys.stderr, flush=True)
