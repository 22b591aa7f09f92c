"""Reads a type hint as a JSON Schema, and as a way to turn JSON into the hinted class."""

from __future__ import annotations

import collections
import enum
import inspect
import sys
import types
import typing
from collections import abc
from collections.abc import Callable
from typing import Any, NamedTuple

from .jsonable import jsonable
from .tool import Schema

Convert = Callable[[Any], Any]
Scope = dict[str, Any]
# A schema, and the conversion that its values need, if any.
Shape = tuple[Schema, Convert | None]
MISSING: Any = object()

SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
SEQUENCES = (list, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection)
BUILT = {set: set, frozenset: frozenset, abc.Set: set, abc.MutableSet: set, collections.deque: collections.deque}
# Classes that are written as strings, by name, so that none has to be imported: their format, and how to read one.
STRINGS: dict[str, tuple[str, Callable[[Any, str], Any]]] = {
    "datetime.datetime": ("date-time", lambda kind, text: kind.fromisoformat(text.replace("Z", "+00:00"))),
    "datetime.date": ("date", lambda kind, text: kind.fromisoformat(text)),
    "datetime.time": ("time", lambda kind, text: kind.fromisoformat(text.replace("Z", "+00:00"))),
    "uuid.UUID": ("uuid", lambda kind, text: kind(text)),
    "pathlib.PurePath": ("path", lambda kind, text: kind(text)),
    "os.PathLike": ("path", lambda kind, text: text),
    "ipaddress.IPv4Address": ("ipv4", lambda kind, text: kind(text)),
    "ipaddress.IPv6Address": ("ipv6", lambda kind, text: kind(text)),
    "builtins.bytes": ("", lambda kind, text: text.encode()),
}
# The attributes of pydantic's Field and of annotated_types, and their keywords.
KEYWORDS = {
    "gt": "exclusiveMinimum",
    "ge": "minimum",
    "lt": "exclusiveMaximum",
    "le": "maximum",
    "multiple_of": "multipleOf",
    "pattern": "pattern",
    "description": "description",
    "examples": "examples",
}
LENGTHS = {"string": "Length", "array": "Items", "object": "Properties"}


class Inexpressible(Exception):
    """No JSON value stands for the hinted type."""


class Field(NamedTuple):
    schema: Schema
    convert: Convert | None
    required: bool
    fill: Callable[[], Any] | None  # makes a default that Python would not pass by itself


def resolved(hint: Any, scope: Scope) -> Any:
    while isinstance(hint, str | typing.ForwardRef):
        text = hint if isinstance(hint, str) else hint.__forward_arg__
        try:
            hint = eval(text, {**vars(typing), **scope})
        except Exception:
            raise Inexpressible(f"the hint {text} is not defined at run time") from None
    return hint


def form_of(hint: Any) -> str:
    """The name of a special form, which is the same in typing and typing_extensions."""
    return str(getattr(typing.get_origin(hint), "_name", ""))


def unpacked(hint: Any, scope: Scope) -> Any:
    """The TypedDict in `**kwargs: Unpack[…]`."""
    hint = resolved(hint, scope)
    return typing.get_args(hint)[0] if form_of(hint) == "Unpack" else None


def expect(kind: Any, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError
    return value


def is_field_info(value: object) -> bool:
    return any(base.__name__ == "FieldInfo" for base in type(value).__mro__)


def constrained(schema: Schema, notes: abc.Iterable[Any]) -> Schema:
    schema = dict(schema)
    for note in notes:
        if isinstance(note, str):
            schema["description"] = note
            continue
        schema = constrained(schema, getattr(note, "metadata", ()))
        for attribute, keyword in KEYWORDS.items():
            if isinstance(value := getattr(note, attribute, None), list if keyword == "examples" else int | float) or (
                isinstance(value, str) and keyword in ("pattern", "description")
            ):
                schema[keyword] = jsonable(value)
        for bound in ("min", "max"):
            if isinstance(length := getattr(note, f"{bound}_length", None), int):
                kinds = [str(option.get("type")) for option in schema.get("anyOf", [schema])]
                schema.update({bound + LENGTHS[kind]: length for kind in kinds if kind in LENGTHS})
    return schema


def object_of(fields: dict[str, Field], closed: bool) -> Schema:
    schema: Schema = {"type": "object", "properties": {name: field.schema for name, field in fields.items()}}
    if required := [name for name, field in fields.items() if field.required]:
        schema["required"] = required
    return {**schema, "additionalProperties": False} if closed else schema


class Reader:
    """Reads the hints of one function, and gathers the definitions that they refer to."""

    def __init__(self) -> None:
        self.definitions: Schema = {}
        self.shapes: dict[Any, Shape] = {}
        self.reading: dict[Any, bool] = {}  # the classes being read, and whether each has referred to itself

    def root(self, fields: dict[str, Field], is_open: bool) -> Schema:
        return object_of(fields, not is_open) | ({"$defs": self.definitions} if self.definitions else {})

    def field(self, hint: Any, default: Any, scope: Scope, description: str = "") -> Field:
        if hint is MISSING:
            hint = type(default) if type(default) in (str, bool, int, float, list, dict) else Any
        hint = resolved(hint, scope)
        schema, convert = self.read(hint, scope)
        schema = {"description": description, **schema} if description else dict(schema)
        fill = None
        for info in filter(is_field_info, (default, *getattr(hint, "__metadata__", ()))):
            if info is default:
                schema, default = constrained(schema, [info]), MISSING
            if default is MISSING and not getattr(info, "is_required", lambda: True)():
                fill = info.default_factory or (lambda value=info.default: value)
                default = fill()
        if isinstance(default, str | int | float | list | enum.Enum):
            schema["default"] = jsonable(default)
        if default is None and (given := convert):
            return Field(schema, lambda value: None if value is None else given(value), False, fill)
        return Field(schema, convert, default is MISSING, fill)

    def read(self, hint: Any, scope: Scope) -> Shape:
        hint = resolved(hint, scope)
        origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
        if hint is Any or hint is object:
            return {}, None
        if origin is typing.Annotated:
            schema, convert = self.read(args[0], scope)
            return constrained(schema, args[1:]), convert
        if form_of(hint) in ("Required", "NotRequired", "ReadOnly", "Final"):
            return self.read(args[0], scope)
        if form_of(hint) == "Literal":
            members = {arg.value: arg for arg in args if isinstance(arg, enum.Enum)}
            return choice(args), (lambda value: members.get(value, value)) if members else None
        if origin is typing.Union or origin is types.UnionType:
            return self.union(args, scope)
        if isinstance(hint, typing.TypeVar):
            return self.union(hint.__constraints__ or (hint.__bound__ or Any,), scope)
        if hasattr(hint, "__supertype__"):
            return self.read(hint.__supertype__, scope)
        if type(origin).__name__ == "TypeAliasType":
            return self.named(origin, lambda: self.read(origin.__value__, scope))
        if getattr(hint, "_name", "") == "LiteralString":
            return self.read(str, scope)
        if hint is not None and not isinstance(origin, type):
            raise Inexpressible(f"it is a {hint}")
        return self.instance(type(None) if hint is None else origin, args, scope)

    def instance(self, kind: Any, args: tuple[Any, ...], scope: Scope) -> Shape:
        if kind in SCALARS:
            return {"type": SCALARS[kind]}, None
        if issubclass(kind, enum.Enum):
            return choice(tuple(kind)), kind
        if hasattr(kind, "__get_pydantic_core_schema__"):
            return self.model(kind)
        if any(hasattr(kind, mark) for mark in ("__dataclass_fields__", "__required_keys__", "_field_defaults")):
            return self.named(kind, lambda: self.record(kind))
        if kind is tuple and args and args[-1] is not ...:
            shapes = [self.read(arg, scope) for arg in args]
            schema: Schema = {
                "type": "array",
                "prefixItems": [s for s, _ in shapes],
                "items": self.union(args, scope)[0],
            }
            return schema | {"minItems": len(args), "maxItems": len(args)}, lambda value: tuple(
                convert(item) if convert else item
                for (_, convert), item in zip(shapes, expect(list, value), strict=True)
            )
        if kind is tuple or kind in SEQUENCES or kind in BUILT:
            items, each = self.read(args[0] if args else Any, scope)
            build: Any = list if kind in SEQUENCES else BUILT.get(kind, tuple)
            schema = {"type": "array", "items": items} | ({"uniqueItems": True} if build in (set, frozenset) else {})
            if build is list and not each:
                return schema, None
            return schema, lambda value: build(map(each, expect(list, value)) if each else expect(list, value))
        if kind in (dict, abc.Mapping, abc.MutableMapping, collections.OrderedDict):
            return self.mapping(*(args or (str, Any)), scope)  # type: ignore[call-arg]
        for base in kind.__mro__:
            name = f"{base.__module__.partition('.')[0]}.{base.__name__}"
            if name in STRINGS:
                return written(kind, *STRINGS[name])
            if name == "decimal.Decimal":
                return {"type": "number"}, lambda value: finite(kind(str(value)))
            if name == "datetime.timedelta":
                return {"type": "number", "description": "seconds"}, lambda value: kind(seconds=value)
            if base in SCALARS:
                return {"type": SCALARS[base]}, kind
        raise Inexpressible(f"it is a {kind.__name__}")

    def mapping(self, key: Any, item: Any, scope: Scope) -> Shape:
        (names, to_key), (values, to_value) = self.read(key, scope), self.read(item, scope)
        schema: Schema = {"type": "object", "additionalProperties": values or True}
        if names.get("type") in ("integer", "number"):
            names, to_key = {"pattern": "^-?[0-9]+$"}, int
        if names.keys() - {"type"}:
            schema["propertyNames"] = names
        if not to_key and not to_value:
            return schema, None
        return schema, lambda value: {
            to_key(k) if to_key else k: to_value(v) if to_value else v for k, v in value.items()
        }

    def union(self, options: tuple[Any, ...], scope: Scope) -> Shape:
        shapes, problem = [], Inexpressible()
        for option in options:
            try:
                shapes.append(self.read(option, scope))
            except Inexpressible as error:
                problem = error
        if not shapes or problem.args and [schema for schema, _ in shapes] == [{"type": "null"}]:
            raise problem
        schemas = list({repr(schema): schema for schema, _ in shapes}.values())
        schema = schemas[0] if len(schemas) == 1 else {"anyOf": schemas}
        converts = [convert for _, convert in shapes if convert]
        as_sent = {option.get("type") for option, convert in shapes if not convert}

        def first_that_fits(value: Any) -> Any:
            for convert in converts if value is not None else ():
                try:
                    return convert(value)
                except Exception:
                    continue
            kind = SCALARS.get(type(value), "array" if isinstance(value, list) else "object")
            if as_sent & {None, kind, "number" if kind == "integer" else kind}:
                return value
            raise ValueError

        return schema, first_that_fits if converts else None

    def named(self, key: Any, read: Callable[[], Shape]) -> Shape:
        """Reads a type that may contain itself. Only one that does goes into $defs."""
        reference = {"$ref": f"#/$defs/{key.__name__}"}
        if key in self.reading:
            self.reading[key] = True
            return reference, lambda value: (self.shapes[key][1] or (lambda same: same))(value)
        if key not in self.shapes:
            self.reading[key] = False
            try:
                schema, convert = read()
            finally:
                recursive = self.reading.pop(key)
            if recursive:
                self.definitions[key.__name__], schema = schema, reference
            self.shapes[key] = schema, convert
        return self.shapes[key]

    def model(self, kind: Any) -> Shape:
        try:
            adapter = sys.modules["pydantic"].TypeAdapter(kind)
            schema = adapter.json_schema()
        except Exception:
            raise Inexpressible(f"pydantic has no JSON Schema for {kind.__name__}") from None
        self.definitions.update(schema.pop("$defs", {}))
        return schema, adapter.validate_python

    def fields_of(self, kind: Any) -> dict[str, Field]:
        scope = {kind.__name__: kind, **getattr(sys.modules.get(kind.__module__), "__dict__", {})}
        hints = {
            name: hint for base in kind.__mro__[::-1] for name, hint in getattr(base, "__annotations__", {}).items()
        }
        defaults = dict(getattr(kind, "_field_defaults", {}))
        if hasattr(kind, "__dataclass_fields__"):
            parameters = inspect.signature(kind).parameters
            hints = {name: getattr(hints[name], "type", hints[name]) for name in parameters if name in hints}
            defaults = {name: p.default for name, p in parameters.items() if p.default is not p.empty}
        fields = {}
        for name, hint in hints.items():
            try:
                # With postponed annotations, a TypedDict cannot tell which of its keys are marked.
                form = form_of(resolved(hint, scope))
                if form == "NotRequired" or form != "Required" and name in getattr(kind, "__optional_keys__", ()):
                    defaults[name] = ...
                fields[name] = self.field(hint, defaults.get(name, MISSING), scope)
            except Inexpressible:
                if name not in defaults:
                    raise
        return fields

    def record(self, kind: Any) -> Shape:
        """A dataclass, a TypedDict or a NamedTuple."""
        fields = self.fields_of(kind)
        converts = {name: field.convert for name, field in fields.items() if field.convert}
        is_dict = issubclass(kind, dict)

        def build(value: Any) -> Any:
            return kind(**{name: converts[name](item) if name in converts else item for name, item in value.items()})

        return object_of(fields, not is_dict), build if converts or not is_dict else None


def choice(members: tuple[Any, ...]) -> Schema:
    values = [jsonable(member) for member in members]
    kinds = {SCALARS.get(type(value)) for value in values}
    return {"type": kinds.pop(), "enum": values} if len(kinds) == 1 and None not in kinds else {"enum": values}


def written(kind: type, form: str, parse: Callable[[Any, str], Any]) -> Shape:
    return {"type": "string"} | ({"format": form} if form else {}), lambda value: parse(kind, expect(str, value))


def finite(number: Any) -> Any:
    if not number.is_finite():
        raise ValueError
    return number
