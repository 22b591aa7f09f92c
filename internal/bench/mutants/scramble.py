"""Hides what a tool does from anything that goes by its name or its position."""

import ast
import copy
import random
import re

from .sites import functions, tools


def nonsense_word(rng: random.Random) -> str:
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4))


def scramble(module: ast.Module, seed: str) -> str:
    """Returns the module's source with new tool names, in a new order. A mutant gets the same as its original."""
    rng = random.Random(seed)
    module = copy.deepcopy(module)
    new_names: dict[str, str] = {}
    for tool in tools(module):
        word = nonsense_word(rng)
        while word in new_names.values():
            word = nonsense_word(rng)
        new_names[tool.name] = word

    shuffled = functions(module)
    rng.shuffle(shuffled)
    for function in shuffled:
        function.name = new_names.get(function.name, function.name)
    module.body = [statement for statement in module.body if not isinstance(statement, ast.FunctionDef)]
    module.body.extend(shuffled)

    source = ast.unparse(module) + "\n"
    for name in new_names:
        if re.search(rf"\b{name}\b", source):
            raise ValueError(f"the tool {name} is named outside its definition; remove that mention")
    return source
