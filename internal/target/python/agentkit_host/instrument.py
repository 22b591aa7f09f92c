"""Compiles a file with a marker before each statement in its functions. Unlike a trace function, that costs little."""

from __future__ import annotations

import ast
import warnings
from types import CodeType
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)
Listed = dict[str, Any]


class Marker(ast.NodeTransformer):
    """Each marker stores the name of its point in a dict among the builtins. Line numbers stay as they are."""

    def __init__(self, path: str, store: str) -> None:
        self.path = path
        self.store = store
        self.functions: list[Listed] = []
        self.function: Listed | None = None
        self.line = 0
        self.part = 0

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        outer = self.function
        first = min(each.lineno for each in [node, *node.decorator_list])  # as co_firstlineno has it
        self.function = {"id": first, "name": node.name, "lines": []}
        self.functions.append(self.function)
        docstring = node.body[:1] if ast.get_docstring(node, clean=False) is not None else []
        node.body = docstring + self.block(node.body[len(docstring) :])
        self.function["lines"] = sorted(set(self.function["lines"]))
        self.function = outer
        return node

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return self.visit_FunctionDef(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self.visit(node.value)  # an annotation may be kept as text
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        """Marks each later operand, so that meeting one half of a condition counts as progress."""
        self.generic_visit(node)
        if self.function is None:
            return node
        passes_on = ast.Constant(isinstance(node.op, ast.And))
        values = node.values[:1]
        for value in node.values[1:]:
            self.part += 1
            method = ast.Attribute(ast.Name(self.store, ast.Load()), "setdefault", ast.Load())
            values += [placed(ast.Call(method, [self.point(), passes_on], []), value), value]
        node.values = values
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for field, value in ast.iter_fields(node):
            if isinstance(value, ast.AST):
                setattr(node, field, self.visit(value))
            elif isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                setattr(node, field, self.block(value))
            elif isinstance(value, list):
                value[:] = [self.visit(item) if isinstance(item, ast.AST) else item for item in value]
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        outer, self.function = self.function, None
        self.generic_visit(node)
        self.function = outer
        return node

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        marked: list[ast.stmt] = []
        for statement in statements:
            if self.function is not None:
                self.line = statement.lineno
                self.part += 1
                self.function["lines"].append(self.line)
                entry = ast.Subscript(ast.Name(self.store, ast.Load()), self.point(), ast.Store())
                marked.append(placed(ast.Assign([entry], ast.Constant(True)), statement))
            marked.append(self.visit(statement))
        return marked

    def point(self) -> ast.Constant:
        assert self.function is not None
        return ast.Constant(f"{self.function['id']} {self.line} {self.part} {self.path}")


def placed(node: Node, at: ast.AST) -> Node:
    return ast.fix_missing_locations(ast.copy_location(node, at))


def instrument(source: bytes, path: str, store: str) -> tuple[CodeType, list[Listed]]:
    """The code of the whole file, and its functions as agentkit lists them."""
    marker = Marker(path, store)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the import has given them already
        tree = marker.visit(ast.parse(source, path))
        return compile(tree, path, "exec", dont_inherit=True), marker.functions
