"""Reads what a model is told of a tool: a JSON schema in a provider's form, or a table that describes parameters."""

from __future__ import annotations

from typing import Any, NamedTuple

from .hints import SCALARS
from .tool import Schema

SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_schema", "args_schema", "schema")
FUNCTION_KEYS = ("execute", "function", "func", "fn", "handler", "callable", "run", "invoke", "call")
WRAPPER_KEYS = ("function", "toolSpec")  # OpenAI's and Bedrock's
KINDS = {**SCALARS, list: "array", dict: "object"}
TYPE_NAMES = {name: name for name in KINDS.values()} | {kind.__name__: name for kind, name in KINDS.items()}


class Declaration(NamedTuple):
    name: str
    description: str
    schema: Schema
    # The schema was made from a table, which may not say what type a parameter has or whether it is required.
    loose: bool = False
    function: Any = None

    @property
    def properties(self) -> dict[str, Any]:
        return dict(self.schema.get("properties") or {})


def read(value: Any, key: object = None) -> Declaration | None:
    """The declaration that a dict is. `key` is its key in a table, which may stand for its name."""
    if not isinstance(value, dict):
        return None
    function = function_in(value)
    wrapped = [value[name] for name in WRAPPER_KEYS if isinstance(value.get(name), dict)]
    entry = wrapped[0] if wrapped else value
    name = entry.get("name", key)
    if not isinstance(name, str) or not name:
        return None
    description = str(entry.get("description") or "")
    given = [entry[each] for each in SCHEMA_KEYS if entry.get(each) is not None]
    if not given:
        is_tool = value.get("type") == "function" or bool(function and description)
        return Declaration(name, description, {"type": "object"}, False, function) if is_tool else None
    schema = json_schema(given[0])
    if schema is not None:
        return Declaration(name, description, schema, False, function)
    schema = table_schema(given[0])
    if schema is None or not (description or function):
        return None
    return Declaration(name, description, schema, True, function)


def function_in(entry: dict[Any, Any]) -> Any:
    functions = (entry.get(key) for key in FUNCTION_KEYS)
    return next((each for each in functions if callable(each) and not isinstance(each, type)), None)


def listed(value: Any) -> list[Declaration]:
    """The declarations that a value is, or has as its items."""
    one = read(value)
    if one is not None:
        return [one]
    if isinstance(value, dict):
        found = [read(item, key) for key, item in value.items()]
    elif isinstance(value, list | tuple):
        found = [read(item) for item in value]
    else:
        return []
    return [each for each in found if each is not None]


def json_schema(value: Any) -> Schema | None:
    if isinstance(value, type) and hasattr(value, "model_json_schema"):
        return dict(value.model_json_schema())
    if not isinstance(value, dict):
        return None
    if value.keys() == {"json"}:  # Bedrock's
        return json_schema(value["json"])
    if value.get("type") == "object" or isinstance(value.get("properties"), dict):
        return {"type": "object", **value}
    return None


def table_schema(table: Any) -> Schema | None:
    """The schema for `{"query": "what to find"}`, `{"query": {"type": "str"}}` or `[{"name": "query"}]`."""
    if isinstance(table, list) and all(isinstance(row, dict) and "name" in row for row in table):
        table = {row["name"]: row for row in table}
    if not isinstance(table, dict) or not all(isinstance(row, str | dict | type) for row in table.values()):
        return None
    required = [name for name, row in table.items() if isinstance(row, dict) and row.get("required") is True]
    properties = {name: row_schema(row) for name, row in table.items()}
    return {"type": "object", "properties": properties, "required": required}


def row_schema(row: Any) -> Schema:
    if not isinstance(row, dict):
        kind = type_name(row)
        return {"type": kind} if kind else {"description": str(row)}
    schema = {key: value for key, value in row.items() if key not in ("name", "type", "required")}
    kind = type_name(row.get("type"))
    return {**schema, "type": kind} if kind else schema


def type_name(kind: Any) -> str:
    return TYPE_NAMES.get(str(getattr(kind, "__name__", kind)).lower(), "")
