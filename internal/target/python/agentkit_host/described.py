"""Makes a tool of a declaration and the function that does its work."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from . import lines, supplied, syntax
from .declarations import Declaration
from .lines import Parameter
from .plain import Plain, bound_keywords, declared, finished
from .supplied import Unsupplied
from .tool import Refused, Schema, Tool, written

ARGUMENTS = re.compile(r"(^|_)(args|arguments|params|parameters|inputs?|payload|kwargs)(_|$)", re.IGNORECASE)


class Described(Tool):
    """A tool whose schema is written out. Its function gets the arguments as the model sent them."""

    strict = True

    def __init__(self, declaration: Declaration, function: Callable[..., Any], whole: str, fixed: Schema) -> None:
        """`whole` names the parameter that takes all the arguments as one, if any. `fixed` goes into each call."""
        super().__init__(declaration.name, declaration.description, declaration.schema, self.invoke, function=function)
        self.whole = whole
        self.listed = declaration.properties.keys()
        self.required = set(declaration.schema.get("required") or ())
        parameters = parameters_of(function)
        taken = {whole, *fixed} if whole else {*self.listed, *fixed}
        self.open = bool(whole) or any(each.kind is Parameter.VAR_KEYWORD for each in parameters)
        self.positional = any(each.kind is Parameter.POSITIONAL_ONLY for each in parameters)
        self.accepted = {each.name for each in parameters}
        self.needed = {each.name for each in parameters if lines.is_required(each)}
        self.injected = dict(fixed)
        try:
            self.injected |= supplied.arguments_for(function, [each for each in parameters if each.name not in taken])
        except Unsupplied as lack:
            self.uncallable = str(lack)

    def packed(self, arguments: dict[str, Any]) -> Any:
        return arguments

    def invoke(self, arguments: dict[str, Any]) -> Any:
        if not self.required <= arguments.keys():
            raise Refused(f"missing required arguments: {', '.join(sorted(self.required - arguments.keys()))}")
        if not self.open and not arguments.keys() <= self.listed:
            raise Refused(f"unknown arguments: {', '.join(sorted(arguments.keys() - self.listed))}")
        values = ({self.whole: self.packed(arguments)} if self.whole else arguments) | self.injected
        function: Any = self.function
        if self.positional:
            return finished(supplied.call(function, values))
        fits = self.needed <= values.keys() and (self.open or values.keys() <= self.accepted)
        return finished(function(**values) if fits else call_at_definition(function, values))


class Skipped(Tool):
    """Stands for tools that cannot be had until the setup file gives what they need."""

    def __init__(self, name: str, function: Any, reason: str) -> None:
        super().__init__(name, "", {"type": "object", "properties": {}}, dict, function=function, uncallable=reason)


def call_at_definition(function: Any, values: dict[str, Any]) -> Any:
    """Makes a call that the schema allows and the signature does not, so that its TypeError is the function's own."""
    caller = lambda: function(**values)  # noqa: E731
    code = getattr(written(function), "__code__", caller.__code__)
    caller.__code__ = caller.__code__.replace(co_filename=code.co_filename, co_firstlineno=code.co_firstlineno)
    return caller()  # type: ignore[no-untyped-call]


def parameters_of(function: Any) -> list[Parameter]:
    """The parameters that are left to pass, also under a decorator that hides them."""
    parameters = lines.parameters_of(function)
    if all(each.kind in lines.VARIADIC for each in parameters) and not hasattr(function, "__self__"):
        parameters = lines.parameters_of(declared(function))
    return [each for each in parameters if each.name not in bound_keywords(function)]


def whole_parameter(declaration: Declaration, function: Any) -> str:
    """The parameter that takes all the arguments as one dict, or "" if the function takes each by its name."""
    parameters = parameters_of(function)
    names = [each.name for each in parameters if each.kind not in lines.VARIADIC]
    if declaration.properties.keys() & names:
        return ""
    likely = [name for name in names if ARGUMENTS.search(name)]
    if likely:
        return likely[0]
    takes_keywords = any(each.kind is Parameter.VAR_KEYWORD for each in parameters)
    return names[0] if len(names) == 1 and declaration.properties and not takes_keywords else ""


def tool_of(declaration: Declaration, function: Callable[..., Any]) -> Tool:
    whole = whole_parameter(declaration, function)
    if "properties" not in declaration.schema and not whole:  # only the signature tells what it takes
        plain = Plain(function, declaration.name, inject=True)
        plain.description = declaration.description or plain.description
        plain.marked = True
        return plain
    if declaration.loose:
        known = syntax.keys_read(function, whole, declaration.name) if whole else Plain(function, "").input_schema
        declaration = completed(declaration, known)
    return Described(declaration, function, whole, {})


def completed(declaration: Declaration, known: Schema) -> Declaration:
    """Fills the gaps of a table from what the code shows. A parameter of which nothing is known is a string."""
    properties = {}
    for name, row in declaration.properties.items():
        schema = {**known["properties"].get(name, {}), **row}
        is_typed = schema.keys() & {"type", "enum", "anyOf", "$ref"}
        properties[name] = schema if is_typed else {**schema, "type": "string"}
    needed = {*declaration.schema["required"], *known.get("required", ())}
    required = [name for name in properties if name in needed]
    definitions = {"$defs": known["$defs"]} if "$defs" in known else {}
    return declaration._replace(schema={"type": "object", "properties": properties, "required": required} | definitions)
