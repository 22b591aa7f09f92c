"""Tells a function that makes tools from one that is a tool."""

from __future__ import annotations

import ast
import re
from typing import Any

from . import syntax
from .tool import is_function, written

MAKES_TOOL = re.compile(r"(Tool|^partial|^tool|^function_tool|\.from_function|\.from_defaults|\.partial)$")


def is_factory(function: Any) -> bool:
    """Whether the source shows that a function returns functions or tools. A decorator is no factory."""
    if not is_function(function):
        return False
    tree = syntax.tree_of(function)
    if not isinstance(tree, ast.FunctionDef) or is_decorator(tree):
        return False
    nodes = list(syntax.own_nodes(tree))
    scope = getattr(written(function), "__globals__", {})
    inner = {node.name for node in nodes if isinstance(node, syntax.DEFINITIONS)}
    variables = set(written(function).__code__.co_varnames)

    def holds_tool(node: ast.AST | None) -> bool:
        match node:
            case ast.Name(id=name):
                return name in inner or name not in variables and is_function(scope.get(name))
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Dict(values=items):
                return any(map(holds_tool, items))
            case ast.ListComp(elt=item):
                return holds_tool(item)
            case ast.Call(func=callee):
                return bool(MAKES_TOOL.search(ast.unparse(callee)))
        return False

    for node in nodes:
        if isinstance(node, ast.Assign) and holds_tool(node.value):
            inner.update(target.id for target in node.targets if isinstance(target, ast.Name))
    for owner, args in syntax.method_calls(tree, "append"):
        if isinstance(owner, ast.Name) and holds_tool(args[0]):
            inner.add(owner.id)
    return any(holds_tool(node.value) for node in nodes if isinstance(node, ast.Return))


def is_decorator(tree: ast.FunctionDef) -> bool:
    """Whether it, or a function inside it, calls its only parameter."""
    for definition in ast.walk(tree):
        if not isinstance(definition, syntax.DEFINITIONS) or len(definition.args.args) != 1:
            continue
        parameter = definition.args.args[0].arg
        for node in ast.walk(definition):
            if isinstance(node, ast.Call) and syntax.is_name(node.func, parameter):
                return True
    return False


def made(factory: Any, function: Any) -> bool:
    """Whether a function is written inside a factory, or named there."""
    outer, inner = written(factory).__code__, getattr(written(function), "__code__", None)
    return inner is not None and (inner in outer.co_consts or inner.co_name in outer.co_names)
