"""Copies a live object, and puts it back in place. Copies share what has not changed, so a large state stays cheap."""

from __future__ import annotations

import enum
import sys
import types
from collections import deque
from typing import Any

from . import blame

MISSING: Any = object()
SCALARS = frozenset((str, int, float, bool, type(None)))


class Fields:
    """The copy of an object. It equals the object for as long as that has not changed."""

    def __init__(self, of: Any, fields: dict[str, Any]) -> None:
        self._of = of
        self._fields = fields

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Fields):
            return self._fields == other._fields
        return other is self._of and self._fields == vars(other)

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields:
            raise AttributeError(f"{type(self._of).__name__} has no field {name}")
        return self._fields[name]

    def to_dict(self) -> dict[str, Any]:
        return self._fields


def has_fields(value: Any) -> bool:
    """Whether an object is plain data or the user's own. A connection or a mock is neither."""
    kind = type(value)
    if isinstance(value, type | types.ModuleType | types.FunctionType | enum.Enum) or not kind.__dictoffset__:
        return False
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    is_data = kind is types.SimpleNamespace or hasattr(kind, "__dataclass_fields__") or hasattr(kind, "model_dump")
    return is_data or bool(file and blame.is_own(file))


def same(copy: Any, value: Any) -> bool:
    try:
        return copy is value or bool(copy == value)
    except Exception:  # an array has no single truth value
        return False


def member(copy: Any, key: Any) -> Any:
    if type(copy) is dict:
        return copy.get(key, MISSING)
    return copy[key] if type(copy) is list and isinstance(key, int) and key < len(copy) else MISSING


def clone(value: Any, like: Any = MISSING, parents: tuple[int, ...] = ()) -> Any:
    """A copy of value that uses the unchanged parts of an earlier copy."""
    if type(value) in SCALARS or id(value) in parents:
        return value
    # Near the top, comparing first would go through the same large parts once for each level.
    is_top = len(parents) < 2 and isinstance(value, dict)
    if not is_top and like is not value and same(like, value):
        return like
    copy = clone_members(value, like, (*parents, id(value)))
    return like if is_top and same(like, copy) else copy


def clone_members(value: Any, like: Any, parents: tuple[int, ...]) -> Any:
    if isinstance(value, dict):
        return {
            key: item if type(item) in SCALARS else clone(item, member(like, key), parents)
            for key, item in value.items()
        }
    if isinstance(value, list | deque):
        return [clone(item, member(like, at), parents) for at, item in enumerate(value)]
    if isinstance(value, set):
        return set(value)
    if has_fields(value):
        return Fields(value, clone(vars(value), like._fields if isinstance(like, Fields) else MISSING, parents))
    return value


def put_back(target: Any, now: Any, saved: Any) -> Any:
    """Makes target, whose copy is now, equal to saved. It changes it in place where it can, and returns it."""
    if now is saved:
        return target
    if isinstance(saved, Fields):
        is_same_object = isinstance(now, Fields) and now._of is saved._of
        put_back(vars(saved._of), now._fields if is_same_object else MISSING, saved._fields)
        return saved._of
    if type(saved) is dict:
        target = target if isinstance(target, dict) else {}
        members = {key: put_back(dict.get(target, key), member(now, key), item) for key, item in saved.items()}
        target.clear()
        target.update(members)
    elif type(saved) is list:
        target = target if isinstance(target, list | deque) else []
        old = list(target)
        items = [put_back(member(old, at), member(now, at), item) for at, item in enumerate(saved)]
        target.clear()
        target.extend(items)
    elif type(saved) is set:
        target = target if isinstance(target, set) else set()
        target.clear()
        target.update(saved)
    else:
        return saved
    return target
