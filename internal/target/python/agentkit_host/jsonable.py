"""Turns a tool's result into JSON, as leniently as frameworks do."""

from __future__ import annotations

import enum
import json
import math
import re
from collections.abc import Collection, Mapping, Set
from typing import Any

from .tool import Unsendable

ADDRESS = re.compile(r"<.* at 0x[0-9a-fA-F]+.*>", re.DOTALL)


as_text = json.JSONEncoder(ensure_ascii=False, check_circular=False, allow_nan=False).encode


def text_of(value: object, strict: bool) -> str:
    """What a model would read."""
    if type(value) is dict or type(value) is list:
        try:
            return as_text(value)
        except (TypeError, ValueError, RecursionError):
            pass
    value = jsonable(value, strict=strict)
    return value if type(value) is str else as_text(value)


def jsonable(value: object, *, strict: bool = False) -> Any:
    """The value in JSON's types. What has no such form is described, or with strict raises Unsendable."""
    try:
        return convert(value, strict, set())
    except Unsendable:
        raise
    except Exception as error:
        return give_up(f"a {type(value).__name__} that cannot be serialised ({type(error).__name__})", strict)


def give_up(what: str, strict: bool) -> str:
    if strict:
        raise Unsendable(f"the result holds {what}")
    return f"<{what}>"


def convert(value: Any, strict: bool, parents: set[int]) -> Any:
    kind = type(value)
    if kind is str or kind is bool or value is None:
        return value
    if kind is int:
        return value if value.bit_length() < 14000 else hex(value)  # Python refuses to print over 4,300 digits
    if kind is float:
        return value if math.isfinite(value) else str(value)
    if id(value) in parents:
        return give_up("a circular reference", strict)
    parents.add(id(value))
    try:
        if kind is dict or isinstance(value, Mapping):
            return {
                key if type(key) is str else str(convert(key, strict, parents)): convert(item, strict, parents)
                for key, item in value.items()
            }
        if kind is list or kind is tuple:
            return [convert(item, strict, parents) for item in value]
        return convert_object(value, strict, parents)
    finally:
        parents.discard(id(value))


def convert_object(value: Any, strict: bool, parents: set[int]) -> Any:
    kind = type(value)
    if isinstance(value, enum.Enum):
        return convert(value.value, strict, parents)
    for base in (str, int, float):
        if isinstance(value, base):
            return convert(base(value), strict, parents)
    if isinstance(value, bytes | bytearray):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return give_up("bytes that are not text", strict)
    if hasattr(kind, "model_dump"):  # a handoff returns an agent, functions and all
        return convert(value.model_dump(), False, parents)
    if hasattr(kind, "__dataclass_fields__"):
        fields = {name: getattr(value, name) for name in kind.__dataclass_fields__ if hasattr(value, name)}
        return convert(fields, False, parents)
    for method in ("isoformat", "tolist", "to_dict"):
        if hasattr(kind, method):
            return convert(getattr(value, method)(), strict, parents)
    if isinstance(value, Collection):
        items = [convert(item, strict, parents) for item in value]
        return sorted(items, key=repr) if isinstance(value, Set) else items
    text = str(value)  # what most frameworks fall back on
    return (
        give_up(f"an object of type {kind.__name__}, which has no JSON form", strict) if ADDRESS.match(text) else text
    )
