"""Reads what a docstring says of a function and its parameters, in the Google, NumPy or Sphinx style."""

from __future__ import annotations

import re
from typing import NamedTuple

PARAMETERS = "Args|Arguments|Parameters|Params|Keyword Args|Keyword Arguments|Other Parameters"
SECTION = re.compile(rf"^(?:({PARAMETERS})|Returns?|Yields?|Raises|Examples?|Notes?)(?::[ \t]*$|\n-{{3,}}$)", re.M)
GOOGLE = re.compile(r"(?:- )?(\w+)(?: ?\((.*?)\))?:\s*(.*)", re.S)
NUMPY = re.compile(r"(\w+)(?: ?: *(.*))?\n?((?s:.*))")
SPHINX = re.compile(r"^:(param|type) (?:([^:\n]+) )?(\w+):(.*(?:\n[ \t]+.*)*)", re.M)
TYPES = {kind.__name__: kind for kind in (str, int, float, bool, list, dict)}


class Doc(NamedTuple):
    summary: str
    parameters: dict[str, str]
    types: dict[str, type]


def parse(text: str) -> Doc:
    entries = [
        (name, kind, rest) if field == "param" else (name, rest, "") for field, kind, name, rest in SPHINX.findall(text)
    ]
    sections = list(SECTION.finditer(text))
    for section, end in zip(sections, [other.start() for other in sections[1:]] + [len(text)], strict=False):
        if section[1]:
            body = text[section.end() : end].strip("\n")
            indent = body[: len(body) - len(body.lstrip())]
            style = GOOGLE if section[0].rstrip().endswith(":") else NUMPY
            items = (style.match(item.strip()) for item in re.split(rf"\n(?={indent}\S)", body))
            entries += [(item[1], item[2] or "", item[3]) for item in items if item]
    doc = Doc(re.split(r"^:\w", text[: sections[0].start()] if sections else text, flags=re.M)[0].strip(), {}, {})
    for name, kind, description in entries:
        if description.strip():
            doc.parameters[name] = " ".join(description.split())
        if known := TYPES.get(kind.strip().removesuffix(", optional").partition("[")[0].lower()):
            doc.types[name] = known
    return doc
