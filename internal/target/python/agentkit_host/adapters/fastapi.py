"""The routes of a FastAPI app, called through ASGI with no server."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from typing import Any
from urllib.parse import quote, urlencode

from .. import blame, loop
from ..tool import INVALID, Lacking, Refused, Schema, ServerError, Tool, Unsendable, is_a, raised, watch

JSON, FORM = "application/json", "application/x-www-form-urlencoded"
known: dict[int, list[Tool]] = {}  # an app starts once, however often it is found


def find(value: Any) -> list[Tool] | None:
    if is_a(value, "fastapi", "APIRouter"):
        app = import_module("fastapi").FastAPI()
        app.include_router(value)
        tools = tools_in(app, {})
        for tool in tools:
            tool.spare = True
        return tools
    if not is_a(value, "fastapi", "FastAPI"):
        return None

    async def live(ready: Callable[[Any], None]) -> None:
        async with value.router.lifespan_context(value) as state:
            ready(state or {})
            await asyncio.Event().wait()

    if id(value) not in known:
        known[id(value)] = tools_in(value, loop.start(live))
    return known[id(value)]


def tools_in(app: Any, state: dict[str, Any]) -> list[Tool]:
    routing = import_module("fastapi.routing")
    watch(routing, "run_endpoint_function")
    document = json.loads(json.dumps(app.openapi()).replace('"#/components/schemas/', '"#/$defs/'))
    definitions = document.get("components", {}).get("schemas", {})
    found = [
        (route, method, operation)
        for route in getattr(routing, "iter_route_contexts", list)(app.routes)
        for method in sorted(getattr(route, "methods", None) or ())
        if (operation := document["paths"].get(route.path_format, {}).get(method.lower()))
    ]
    uses = Counter(route.operation_id or route.name for route, _, _ in found)
    tools: list[Tool] = []
    for route, method, operation in found:
        name = route.operation_id or route.name
        if uses[name] > 1:
            name = operation["operationId"] + (f"_{method.lower()}" if len(route.methods) > 1 else "")
        tools.append(Route(name, app, state, route, method, operation, definitions))
    return tools


def as_word(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def pairs(values: dict[str, Any]) -> list[tuple[str, str]]:
    lists = {name: value if isinstance(value, list) else [value] for name, value in values.items()}
    return [(name, as_word(item)) for name, items in lists.items() for item in items if item is not None]


def needed(schema: Schema, definitions: Schema) -> Schema:
    """The definitions that a schema refers to, at any remove."""
    found: Schema = {}
    while True:
        text = json.dumps([schema, found])
        if not (more := {k: v for k, v in definitions.items() if k not in found and f'"#/$defs/{k}"' in text}):
            return found
        found |= more


class Route(Tool):
    """Its arguments are the parameters, and the fields of the body where they fit beside those, or else `body`."""

    def __init__(
        self,
        name: str,
        app: Any,
        state: dict[str, Any],
        route: Any,
        method: str,
        operation: Schema,
        definitions: Schema,
    ) -> None:
        about = operation.get("description") or operation.get("summary")
        super().__init__(name, about, {}, self.invoke, function=route.endpoint, read_only=method in ("GET", "HEAD"))
        self.app, self.state, self.route, self.method = app, state, route, method
        parameters = operation.get("parameters", [])
        self.places = {p["name"]: p["in"] for p in parameters}
        properties = {p["name"]: p.get("schema", {}) for p in parameters}
        required = [p["name"] for p in parameters if p.get("required")]
        body = operation.get("requestBody", {})
        self.media = next(iter(body.get("content", ())), "")
        self.body_key = ""
        if self.media:
            shape = body["content"][self.media].get("schema", {})
            fields = definitions.get(shape.get("$ref", "").rpartition("/")[2], shape)
            if fields.get("properties") and properties.keys().isdisjoint(fields["properties"]):
                properties |= fields["properties"]
                required += fields.get("required", [])
            else:
                self.body_key = "request_body" if "body" in properties else "body"
                properties[self.body_key] = shape
                required += [self.body_key] if body.get("required") else []
            if self.media != FORM and not self.media.endswith("json"):
                self.uncallable = f"JSON cannot express its body: it is {self.media}"
        self.input_schema = {"type": "object", "properties": properties, "required": required}
        if used := needed(self.input_schema, definitions):
            self.input_schema["$defs"] = used

    def request(self, arguments: dict[str, Any]) -> tuple[dict[str, Any], bytes]:
        def at(place: str | None) -> dict[str, Any]:
            return {name: value for name, value in arguments.items() if self.places.get(name) == place}

        path = self.route.path_format
        for name in (name for name, place in self.places.items() if place == "path"):
            word = "" if arguments.get(name) is None else as_word(arguments[name])
            if not word or "/" in word and f"{{{name}:path}}" not in self.route.path:
                raise Refused(f"{INVALID}with this {name}, the path is another route's")
            path = path.replace(f"{{{name}}}", word)
        headers = [("host", "localhost"), *pairs(at("header"))]
        if cookies := pairs(at("cookie")):
            headers.append(("cookie", "; ".join(f"{name}={quote(word)}" for name, word in cookies)))
        body = b""
        if self.media and (not self.body_key or self.body_key in arguments):
            value = arguments[self.body_key] if self.body_key else at(None)
            text = (
                urlencode(pairs(value))
                if self.media == FORM
                else json.dumps(value, ensure_ascii=False, allow_nan=False)
            )
            body = text.encode()
            headers += [("content-type", self.media), ("content-length", str(len(body)))]
        return {
            "type": "http",
            "asgi": {"version": "3.0"},
            "http_version": "1.1",
            "method": self.method,
            "scheme": "http",
            "path": path,
            "raw_path": quote(path).encode(),
            "root_path": "",
            "query_string": urlencode(pairs(at("query"))).encode(),
            "headers": [(name.lower().encode(), word.encode("latin-1")) for name, word in headers],
            "client": ("127.0.0.1", 50000),
            "server": ("localhost", 80),
            "state": dict(self.state),
        }, body

    async def invoke(self, arguments: dict[str, Any]) -> Any:
        scope, body = self.request(arguments)
        exchange = Exchange(body)
        try:
            await self.app(scope, exchange.receive, exchange.send)
        except Exception as error:
            if blame.passed_through(error, "request_validation_exception_handler"):
                raise Refused(f"{INVALID}{error}") from None
            if not raised and blame.passed_through(error, "serialize_response", "render"):
                raise Unsendable(f"FastAPI refused the result: {type(blame.origin(error)).__name__}") from None
            raised.insert(0, error)
            exchange.status = 500
        text = exchange.text()
        if exchange.status >= 500:
            raise ServerError(f"HTTP {exchange.status}: {text}")
        raised.clear()  # a handler of the app's has made an answer of it
        if exchange.status == 401:
            raise Lacking("the route wants credentials; set app.dependency_overrides in a setup file")
        if exchange.status >= 400:
            raise Refused(f"{INVALID if exchange.status == 422 else ''}HTTP {exchange.status}: {text}")
        return text


class Exchange:
    """The server's side of one request."""

    def __init__(self, body: bytes) -> None:
        self.unread = [{"type": "http.request", "body": body, "more_body": False}]
        self.status, self.endless = 500, False
        self.chunks: list[bytes] = []
        self.over = asyncio.Event()

    async def receive(self) -> dict[str, Any]:
        if self.unread:
            return self.unread.pop()
        await self.over.wait()
        return {"type": "http.disconnect"}

    async def send(self, message: dict[str, Any]) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            self.endless = b"text/event-stream" in dict(message.get("headers", ())).get(b"content-type", b"")
        elif message["type"] == "http.response.body":
            self.chunks.append(message.get("body", b""))
            if self.endless or not message.get("more_body"):
                self.over.set()
                await asyncio.sleep(0)

    def text(self) -> str:
        content = b"".join(self.chunks)
        with contextlib.suppress(UnicodeDecodeError):
            return content.decode()
        return f"<{len(content)} bytes>"
