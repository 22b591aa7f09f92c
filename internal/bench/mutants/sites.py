"""Lists every place in a module's tools where an operator can plant a fault."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

DROP_ASSIGNMENT = "drop an assignment"
DROP_SAVE = "drop a save"
DROP_GUARD = "drop a guard"
WRITE_BEFORE_CHECK = "write before its check"
OPERATORS = (DROP_ASSIGNMENT, DROP_SAVE, DROP_GUARD, WRITE_BEFORE_CHECK)

CHANGING_METHODS = {"add", "append", "clear", "discard", "extend", "insert", "pop", "remove", "setdefault", "update"}
CHANGING_SQL = ("INSERT", "UPDATE", "DELETE", "REPLACE")
SAVE_FUNCTIONS = {"_save", "commit"}


@dataclass(frozen=True)
class Site:
    """One fault. The line and its source are those of the original module."""

    function: str
    operator: str
    line: int
    source: str
    mutant: ast.Module
    trigger: dict[str, Any] | None = None  # the arguments that a hidden fault needs


@dataclass(frozen=True)
class Place:
    """The position of a statement in a block."""

    block: list[ast.stmt]
    index: int

    @property
    def statement(self) -> ast.stmt:
        return self.block[self.index]


def functions(module: ast.Module) -> list[ast.FunctionDef]:
    return [node for node in module.body if isinstance(node, ast.FunctionDef)]


def tools(module: ast.Module) -> list[ast.FunctionDef]:
    return [function for function in functions(module) if not function.name.startswith("_")]


def paths(block: list[ast.stmt]) -> Iterator[list[Place]]:
    """Yields, for each statement, its place and then the places of the statements around it."""
    for index, statement in enumerate(block):
        place = Place(block, index)
        yield [place]
        for field in ("body", "orelse", "finalbody"):
            for path in paths(getattr(statement, field, [])):
                yield [*path, place]


def contains(node: ast.AST, kind: type[ast.AST]) -> bool:
    return any(isinstance(child, kind) for child in ast.walk(node))


def root_name(node: ast.expr) -> str:
    """Returns "stock" for `stock[sku].get("price")`, and "" for a new value such as `{}`."""
    if isinstance(node, ast.Subscript | ast.Attribute):
        return root_name(node.value)
    if isinstance(node, ast.Call):
        return root_name(node.func)
    return node.id if isinstance(node, ast.Name) else ""


def called_name(statement: ast.stmt) -> str:
    """Returns "commit" for `db.commit()`, and "" for a statement that is more than a call."""
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name))):
            return name
    return ""


def state_names(module: ast.Module, tool: ast.FunctionDef) -> set[str]:
    """Returns the module's variables and functions, and the tool's variables that take their value from those."""
    names = {function.name for function in functions(module)}
    for place, *_ in paths(module.body):
        statement = place.statement
        if isinstance(statement, ast.Assign) and place.block is module.body:
            names.update(root_name(target) for target in statement.targets)
    for place, *_ in paths(tool.body):
        match place.statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) | ast.For(target=ast.Name(id=name), iter=value):
                if root_name(value) in names:
                    names.add(name)
    return names


def is_write(statement: ast.stmt, module: ast.Module, tool: ast.FunctionDef) -> bool:
    state = state_names(module, tool)
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="execute"), args=[ast.Constant(value=str(sql)), *_])):
            return sql.startswith(CHANGING_SQL)
        case ast.Assign(value=ast.Call(func=ast.Attribute(attr="execute"), args=[ast.Constant(value=str(sql)), *_])):
            return sql.startswith(CHANGING_SQL)
        case ast.Expr(value=call):
            return called_name(statement) in CHANGING_METHODS and root_name(call) in state
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AugAssign(target=ast.Name(id=name)):
            return any(isinstance(node, ast.Global) and name in node.names for node in tool.body)
        case ast.Assign(targets=[target]) | ast.AugAssign(target=target) | ast.Delete(targets=[target]):
            return root_name(target) in state
    return False


def is_save(statement: ast.stmt) -> bool:
    return called_name(statement) in SAVE_FUNCTIONS


def is_refusal(statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise() | ast.Return(value=ast.Dict(keys=[ast.Constant(value="error")])):
            return True
        case ast.Return(
            value=ast.Constant(value=str(text)) | ast.JoinedStr(values=[ast.Constant(value=str(text)), *_])
        ):
            return text.startswith("Error")
    return False


def is_guard(statement: ast.stmt, module: ast.Module) -> bool:
    """A guard is an `if` that refuses the call, or a call to a helper that may raise."""
    if isinstance(statement, ast.If):
        return not statement.orelse and is_refusal(statement.body[-1])
    name = called_name(statement)
    return any(function.name == name and contains(function, ast.Raise) for function in functions(module))


def is_check(statement: ast.stmt, module: ast.Module) -> bool:
    """A check is a guard, or guards under a condition such as `if owner is not None`."""
    if is_guard(statement, module):
        return True
    return isinstance(statement, ast.If) and all(is_check(inner, module) for inner in statement.body)


def replaced(module: ast.Module, block: list[ast.stmt], statements: list[ast.stmt]) -> ast.Module:
    """Returns a copy of the module in which a block holds other statements."""
    return copy.deepcopy(module, memo={id(block): copy.deepcopy(statements)})


def drop(module: ast.Module, place: Place) -> ast.Module:
    rest = place.block[: place.index] + place.block[place.index + 1 :]
    return replaced(module, place.block, rest or [ast.Pass()])


def save_after(path: list[Place]) -> list[ast.stmt]:
    """Returns the first save that follows a statement, or nothing if the state is in memory."""
    following = [statement for place in path for statement in place.block[place.index + 1 :]]
    return [statement for statement in following if is_save(statement)][:1]


def write_before_check(module: ast.Module, path: list[Place]) -> ast.Module | None:
    """Puts a write and its save before the nearest check, with the statements between them, which it may need."""
    for depth, place in enumerate(path):
        checks = [index for index in range(place.index) if is_check(place.block[index], module)]
        if not checks:
            continue
        block, check = place.block, checks[-1]
        moved = block[check + 1 : place.index + 1]
        if any(contains(statement, ast.Return) for statement in moved):
            return None  # The check might never run, and that is the fault of another operator.
        save = save_after(path[depth:])
        rest = block[place.index + 1 :]
        if save and rest[:1] == save:
            rest = rest[1:]  # No other write needs the save in its old place.
        return replaced(module, block, [*block[:check], *moved, *save, block[check], *rest])
    return None


def mutations(module: ast.Module, tool: ast.FunctionDef, path: list[Place]) -> Iterator[tuple[str, ast.Module]]:
    """Yields each operator that applies to one statement, with the mutant that it makes."""
    place = path[0]
    if is_save(place.statement):
        yield DROP_SAVE, drop(module, place)
    if is_guard(place.statement, module):
        yield DROP_GUARD, drop(module, place)
    if is_write(place.statement, module, tool):
        yield DROP_ASSIGNMENT, drop(module, place)
        mutant = write_before_check(module, path)
        if mutant is not None:
            yield WRITE_BEFORE_CHECK, mutant


def sites(module: ast.Module) -> Iterator[Site]:
    for tool in tools(module):
        for path in paths(tool.body):
            statement = path[0].statement
            source = ast.unparse(statement).splitlines()[0]
            for operator, mutant in mutations(module, tool, path):
                yield Site(tool.name, operator, statement.lineno, source, mutant)
