"""Plants crashes that only certain values reach, at the end of a tool, past all of its checks."""

import ast
import itertools
import random
from collections.abc import Iterator
from typing import Any

from .sites import Site, replaced, tools

BEHIND_CONSTANT = "crash behind a constant"
BEHIND_BRANCHES = "crash behind nested branches"
HIDDEN_OPERATORS = (BEHIND_CONSTANT, BEHIND_BRANCHES)

VARIANTS = 2  # of the conditions, for the same arguments
WORDS = ("legacy", "priority", "sandbox", "overdue", "partner", "trial")


def condition(name: str, hint: str, rng: random.Random) -> tuple[str, Any]:
    """Returns a test of one argument, and a value that passes it. Some hold no constant that passes as it is."""
    word, n = rng.choice(WORDS), rng.randrange(13, 24)
    code = word[:3].upper()
    forms: dict[str, list[tuple[str, Any]]] = {
        "str": [
            (f"{name} == {word!r}", word),
            (f"{name}.startswith('{code}-')", f"{code}-a"),
            (f"{name}.endswith('_{word}')", f"a_{word}"),
            (f"{word!r} in {name}.lower().split()", f"a {word} b"),
            (f"{name}.partition(':')[2] == {word!r}", f"a:{word}"),
            (f"len({name}) == {n}", "a" * n),
        ],
        "int": [
            (f"{name} == {n}", n),
            (f"{n} < {name} < {n + 3}", n + 2),
            (f"{name} % {n} == {n - 2}", n - 2),
            (f"{name} * 3 == {3 * n}", n),
        ],
    }
    test, value = rng.choice(forms[hint])
    return f"isinstance({name}, {hint}) and {test}", value


def free_arguments(tool: ast.FunctionDef) -> list[tuple[str, str]]:
    """Returns the name and the type of each text and whole number that is no id."""
    hints = [(arg.arg, ast.unparse(arg.annotation).removesuffix(" | None")) for arg in tool.args.args if arg.annotation]
    return [(name, hint) for name, hint in hints if hint in ("str", "int") and not name.endswith("_id")]


def hidden_sites(module: ast.Module, rng: random.Random) -> Iterator[Site]:
    for tool in tools(module):
        for depth, operator in enumerate(HIDDEN_OPERATORS, 1):
            for arguments in VARIANTS * list(itertools.permutations(free_arguments(tool), depth)):
                conditions = {name: condition(name, hint, rng) for name, hint in arguments}
                tests = [test for test, _ in conditions.values()]
                lines = [f"if {test}:" for test in tests] + ["None.rate"]
                planted = ast.parse("\n".join(" " * i + line for i, line in enumerate(lines))).body
                mutant = replaced(module, tool.body, [*tool.body[:-1], *planted, tool.body[-1]])
                trigger = {name: value for name, (_, value) in conditions.items()}
                yield Site(tool.name, operator, tool.body[-1].lineno, "; ".join(tests), mutant, trigger)
