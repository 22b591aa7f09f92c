"""Reads a function's source, to learn what it does without calling it."""

from __future__ import annotations

import ast
import inspect
import textwrap
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .declarations import KINDS
from .tool import Schema, written

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def tree_of(function: Any) -> ast.AST:
    """The function's definition, or an empty tree if there is no source for it."""
    try:
        return ast.parse(textwrap.dedent(inspect.getsource(written(function)))).body[0]
    except (OSError, TypeError, SyntaxError, IndexError):
        return ast.Pass()


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a function, with the functions inside it but not their bodies."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, (*DEFINITIONS, ast.Lambda, ast.ClassDef)):
            yield from own_nodes(child)


def constants(function: Any) -> set[str]:
    code = getattr(written(function), "__code__", None)
    return strings_in(code) if code else set()


def strings_in(constant: object) -> set[str]:
    items = constant.co_consts if isinstance(constant, CodeType) else constant
    if isinstance(items, tuple | frozenset):
        return {text for item in items for text in strings_in(item)}
    return {constant} if isinstance(constant, str) else set()


def only_returns(function: Any) -> bool:
    """Whether a function returns a dict or a list that it writes out, and has no statement that acts."""
    nodes = list(own_nodes(tree_of(function)))
    if any(isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) for node in nodes):
        return False
    results = [node.value for node in nodes if isinstance(node, ast.Return)]
    return bool(results) and all(isinstance(each, ast.Dict | ast.List | ast.ListComp | ast.Name) for each in results)


def is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def method_calls(tree: ast.AST, method: str) -> Iterator[tuple[ast.expr, list[ast.expr]]]:
    """The object and the arguments of each call of a method with arguments."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr=name), args=[_, *_]) if name == method:
                yield owner, node.args


def parses(function: Any, parameter: str) -> bool:
    """Whether a function reads a parameter as JSON text."""
    return any(is_name(args[0], parameter) for _, args in method_calls(tree_of(function), "loads"))


def keys_read(function: Any, parameter: str, tool: str) -> Schema:
    """A schema for a dict parameter: `args["a"]` makes a required, and `args.get("b", 5)` makes b an integer."""
    tree = branch_for(tree_of(function), tool)
    properties: Schema = {}
    for owner, args in method_calls(tree, "get"):
        match args:
            case [ast.Constant(value=key), ast.Constant(value=default)] if default is not None:
                kind = KINDS.get(type(default), "string")
            case [ast.Constant(value=key), ast.List() | ast.Dict() as empty]:
                kind = "array" if isinstance(empty, ast.List) else "object"
            case _:
                continue
        if is_name(owner, parameter):
            properties.setdefault(str(key), {"type": kind})
    required = []
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(value=owner, slice=ast.Constant(value=key)) if is_name(owner, parameter):
                required.append(key)
    return {"properties": properties, "required": required}


def branch_for(tree: ast.AST, tool: str) -> ast.AST:
    """The branch whose condition names a tool, or else the whole tree."""
    for node in ast.walk(tree):
        if isinstance(node, ast.If | ast.match_case):
            condition = node.test if isinstance(node, ast.If) else node.pattern
            if any(isinstance(part, ast.Constant) and part.value == tool for part in ast.walk(condition)):
                return ast.Module(node.body, [])
    return tree
