"""Lets agentkit look at the `context` and the `state` of the setup file, and reset them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from . import standins
from .copies import Fields, clone, put_back, same
from .jsonable import jsonable

# An object with more values than this is shown by its changed records alone.
MAX_WHOLE = 2000
# A mapping or a list with more members than this is a table of records.
MAX_RECORD = 50


def roots() -> dict[str, Any]:
    found = {"context": standins.given("context"), "state": standins.given_state()}
    return {name: value for name, value in found.items() if value is not None}


class Held:
    def __init__(self) -> None:
        self.first = clone(roots())
        self.latest = self.first
        self.large = {name for name, copy in self.first.items() if room_left(copy, MAX_WHOLE) < 0}
        self.stale = False  # a call has been made since the latest copy
        self.saved: dict[str, Any] = {}

    def copy(self) -> dict[str, Any]:
        if self.stale:
            self.latest, self.stale = clone(roots(), self.latest), False
        latest: dict[str, Any] = self.latest
        return latest

    def look(self, whole: bool) -> list[dict[str, Any]]:
        shown: list[dict[str, Any]] = []
        for name, now in self.copy().items():
            if name in self.large and not whole:
                shown += changed_records(name, self.first[name], now, 0)
            else:
                shown.append({"name": name, "now": jsonable(now)})
        return shown

    def save(self, name: str) -> bool:
        self.saved[name] = self.copy()
        return True

    def restore(self, name: str) -> bool:
        saved = self.saved[name]
        if self.copy() is not saved:
            put_back(roots(), self.latest, saved)
            self.latest = clone(roots(), saved)
        return same(saved, self.latest)


def members_of(copy: Any) -> dict[Any, Any] | None:
    if isinstance(copy, Fields):
        return copy.to_dict()
    if type(copy) is list:
        return dict(enumerate(copy))
    return copy if type(copy) is dict else None


def room_left(copy: Any, room: int) -> int:
    """What is left of room once the values in a copy are counted. It stops below zero."""
    for item in (members_of(copy) or {}).values():
        if room < 0:
            break
        room = room_left(item, room - 1)
    return room


def changed_records(name: str, first: Any, now: Any, depth: int) -> Iterator[dict[str, Any]]:
    was, present = members_of(first), members_of(now)
    if was is not None and present is not None and (depth < 2 or len(was) > MAX_RECORD):
        for key in was | present:
            if was.get(key) is not present.get(key):
                yield from changed_records(f"{name}.{key}", was.get(key), present.get(key), depth + 1)
    elif not same(first, now):
        yield {"name": name, "now": jsonable(now), "first": jsonable(first)}
