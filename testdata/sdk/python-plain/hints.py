"""Functions that show what they were given, for each kind of hint and docstring."""

from __future__ import annotations

import enum
import os
import sqlite3
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, NewType
from uuid import UUID

from pydantic import BaseModel, Field

Number = NewType("Number", int)


class Colour(enum.Enum):
    RED = "red"


@dataclass
class Node:
    name: str
    children: list[Node] = field(default_factory=list)


class Order(BaseModel):
    count: int = Field(gt=0)


def scalars(day: datetime | None, id: UUID = None, file: Path | None = None, price: Decimal | None = None):
    """Google.

    Args:
        day (datetime): When it
            is due.

    Returns:
        day: not a parameter.
    """
    return [type(day).__name__, type(id).__name__, str(file), type(price).__name__]


def containers(pair: tuple[Number, Colour], tags: set[str], by_id: dict[int, Colour]):
    """NumPy.

    Parameters
    ----------
    pair
        Two things.
    tags : set of str
        Labels, in any order.
    """
    return f"{pair} {tags} {by_id}"


def tree(root: Node, db: sqlite3.Connection | None = None):
    """Sphinx.

    :param root: The top.
    """
    return repr(root)


def model(order: Order, limit: Annotated[int, Field(ge=1)] = Field(5, description="How many.")):
    return order, limit


async def kinds(a: int, b=2, /, *rest, **more):
    for value in (a, b, more):
        yield value


def query(db: sqlite3.Connection):
    return db


def _refuse(error):
    raise KeyError(
        "no such order",
    ) from error


def fail(how: str):
    if how == "key":
        return os.environ["SHOP_KEY"]
    if how == "memory":
        return bytes(3 << 30)[0]
    if how == "loop":
        loop = []
        loop.append(loop)
        return loop
    try:
        return {}[how]
    except KeyError as error:
        if how == "helper":
            _refuse(error)
        raise
