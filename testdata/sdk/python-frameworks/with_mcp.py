"""For fastmcp, and for both major versions of mcp."""

import importlib
import os

import planted

module, _, name = os.environ["SERVER"].rpartition(".")
server = getattr(importlib.import_module(module), name)("shop")


@server.tool()
def average(scores: list[float]) -> float:
    return planted.average(scores)


@server.tool()
async def greet(name: str, title: str | None = None) -> str:
    return planted.greet(name, title)


@server.tool()
def stock(item: str = "tea") -> dict:
    return planted.stock(item)
