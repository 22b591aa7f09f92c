"""Writes scrambled originals and a sample of their mutants to a folder, and describes them as JSON on stdout."""

import argparse
import ast
import itertools
import json
import random
from pathlib import Path
from typing import Any

from .differential import compare, provoke, record
from .hidden import HIDDEN_OPERATORS, hidden_sites
from .scramble import scramble
from .sites import OPERATORS, sites

ORIGINALS = Path(__file__).parent.parent / "testdata" / "mutants"


def write(folder: Path, source: str) -> str:
    """Every file has the same name, so that the name does not tell a mutant from an original."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "tools.py"
    path.write_text(source, encoding="utf-8")
    return str(path)


def generate(folder: Path, seed: int, count: int, hidden_count: int) -> dict[str, Any]:
    modules = {path.stem: ast.parse(path.read_text(encoding="utf-8")) for path in sorted(ORIGINALS.glob("*.py"))}
    all_sites = [(name, site) for name, module in modules.items() for site in sites(module)]
    sample = random.Random(seed).sample(range(len(all_sites)), min(count, len(all_sites)))

    originals = [
        {"module": name, "file": write(folder / name, scramble(module, f"{seed} {name}"))}
        for name, module in modules.items()
    ]
    sequences = {name: record(ast.unparse(module), f"{seed} {name}") for name, module in modules.items()}
    rng = random.Random(f"{seed} hidden")
    hidden = [(name, site) for name, module in modules.items() for site in hidden_sites(module, rng)]
    first_hidden = len(all_sites)
    all_sites += hidden

    def difference(number: int) -> str:
        name, site = all_sites[number]
        if site.trigger:
            return provoke(ast.unparse(site.mutant), sequences[name], site.function, site.trigger)
        return compare(ast.unparse(site.mutant), sequences[name])

    # The tool's own checks keep many of the hidden faults from ever being reached.
    shuffled = rng.sample(range(first_hidden, len(all_sites)), len(hidden))
    sample += itertools.islice(filter(difference, shuffled), hidden_count)
    mutants = []
    for number in sorted(sample):
        name, site = all_sites[number]
        mutants.append(
            {
                "module": name,
                "file": write(folder / f"{name}-{number}", scramble(site.mutant, f"{seed} {name}")),
                "function": site.function,
                "operator": site.operator,
                "line": site.line,
                "source": site.source,
                "difference": difference(number),
            }
        )
    names = OPERATORS + HIDDEN_OPERATORS
    operators = [{"name": name, "sites": sum(site.operator == name for _, site in all_sites)} for name in names]
    return {"operators": operators, "originals": originals, "mutants": mutants}


def main() -> None:
    parser = argparse.ArgumentParser(prog="mutants", description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, required=True, help="how many mutation sites to sample")
    parser.add_argument("--hidden", type=int, required=True, help="how many faults to hide behind constants")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    print(json.dumps(generate(options.folder.resolve(), options.seed, options.count, options.hidden), indent=2))


main()
