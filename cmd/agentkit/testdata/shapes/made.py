"""Tools that are entries, partials, or a factory's closures."""

from functools import partial


class Open:
    @staticmethod
    def invoke(ticket: str):
        return "opened"


class Close:
    @staticmethod
    def invoke(ticket: str):
        return {}[ticket]


def read(key: str, *, shelf):
    return shelf.get(key, "none")


def make_tools(store):
    def stock(key: str):
        return store["stock"].get(key, 0)

    return [stock]


ENTRIES = [
    {"name": "open", "inputSchema": {"type": "object"}, "execute": Open.invoke},
    {"name": "close", "inputSchema": {"type": "object"}, "execute": Close.invoke},
]
TOOLS = [partial(read, shelf={"a": "top"}), partial(read, shelf={"a": "bottom"})]
