"""Ten tools, each with one planted fault. With FIXED=1 they are all correct.

ToolGuard sees only functions that it has decorated, and agentkit needs none, so neither pays for the other's imports.
"""

import os
import sys
from typing import Literal

FIXED = bool(os.environ.get("FIXED"))
_tool = sys.modules["toolguard"].create_tool if "toolguard" in sys.modules else lambda function: function


def _need(value, *kinds):
    if type(value) not in kinds or type(value) in (int, float) and not abs(value) < 1e9:
        raise ValueError(f"expected a {kinds[0].__name__} of an ordinary size")


@_tool
def get_share(total: float, people: int) -> dict:
    _need(total, float, int)
    _need(people, int)
    return {"each": total / people if people or not FIXED else 0}


@_tool
def get_initial(name: str) -> dict:
    _need(name, str)
    return {"initial": name[:1] if FIXED else name[0]}


@_tool
def get_mean(values: list[float]) -> dict:
    _need(values, list)
    for value in values:
        _need(value, float, int)
    return {"mean": sum(values) / len(values) if values or not FIXED else 0}


@_tool
def get_greeting(title: str | None = None) -> dict:
    _need(title, str, type(None))
    return {"greeting": "Dear " + (title or "" if FIXED else title)[:20].title()}


@_tool
def get_rate(currency: Literal["EUR", "USD", "GBP"]) -> dict:
    if currency not in ("EUR", "USD", "GBP"):
        raise ValueError("unknown currency")
    rates = {"EUR": 1.0, "USD": 1.1} | ({"GBP": 0.9} if FIXED else {})
    return {"rate": rates[currency]}


@_tool
def get_weekday(day: int) -> dict:
    _need(day, int)
    return {"weekday": "MTWTFSS"[day % 7 if FIXED else day]}


@_tool
def get_domain(email: str) -> dict:
    _need(email, str)
    return {"domain": (email.partition("@")[2] if FIXED else email.split("@")[1])[:100]}


@_tool
def get_size(text: str) -> dict:
    _need(text, str)
    return {"bytes": len(text.encode("utf-8", "replace") if FIXED else text.encode("ascii"))}


@_tool
def get_city(address: dict[str, str]) -> dict:
    _need(address, dict)
    for value in address.values():
        _need(value, str)
    return {"known": bool(address.get("city") if FIXED or not address else address["city"])}


@_tool
def get_pages(count: int, per_page: int = 10) -> dict:
    _need(count, int)
    _need(per_page, int)
    return {"pages": len(range(0, count, max(per_page, 1) if FIXED else per_page))}
