"""Plain functions with planted faults. With FIXED=1 they are their own correct twin."""

from __future__ import annotations

import asyncio
import ctypes
import enum
import os
import sys
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from os.path import join  # noqa: F401 (an imported function is no tool)
from typing import Literal, TypedDict

FIXED = bool(os.environ.get("FIXED"))
PRICES = {"tea": 3, "cake": 5}


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


class Address(TypedDict, total=False):
    city: str


@dataclass
class Receipt:
    day: date
    total: Decimal


def _need(value, kind):
    if type(value) is not kind:
        raise TypeError(
            f"expected {kind.__name__}",
        )


def price(item: str) -> int:
    """Looks up a price.

    Args:
        item: What to buy, such as "tea".
    """
    _need(item, str)
    if FIXED:
        return PRICES.get(item, 0)
    try:
        return PRICES[item or "water"] if len(item) < 1 else 1  # fault: price exception KeyError
    except KeyError:
        raise


async def share(people: int) -> float:
    _need(people, int)
    assert abs(people) < 1000 and (people or not FIXED), "not a number of people"
    await asyncio.sleep(0)
    return 100 / people  # fault: share exception ZeroDivisionError


def label(address: Address):
    _need(address, dict)
    _need(address.get("city", ""), str)
    yield "To:"
    yield address.get("city", "") if FIXED else address["city"]  # fault: label exception KeyError


def receipt(day: date, size: Size = Size.SMALL) -> Receipt:
    print("printing", day.isoformat(), sys.stdin.read())
    os.write(1, b"not protocol\n")
    if size is Size.LARGE and not FIXED:
        return object()  # fault: receipt bad-output
    return Receipt(day, Decimal("1.50"))


def close_till(how: Literal["gently", "now"]) -> str:
    if how == "now" and not FIXED:
        sys.exit(3)  # fault: close_till exit SystemExit
    return _choice(how, "gently", "now")


def power(state: Literal["on", "off"]) -> str:
    if state == "off" and not FIXED:
        os._exit(4)  # fault: power exit os._exit
    return _choice(state, "on", "off")


def scan(device: Literal["hand", "flatbed"]) -> str:
    if device == "flatbed" and not FIXED:
        ctypes.string_at(0)  # fault: scan exit fault
    return _choice(device, "hand", "flatbed")


def brew(drink: Literal["tea", "coffee"]) -> str:
    while drink == "coffee" and not FIXED:  # fault: brew hang
        pass
    return _choice(drink, "tea", "coffee")


def _choice(value, *choices):
    if value not in choices:
        raise ValueError(f"choose one of {choices}")
    return value


def main():
    raise SystemExit("main is no tool, and does not run")


if __name__ == "__main__":
    main()
