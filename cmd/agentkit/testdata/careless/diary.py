"""Keeps its data in its working folder. A second entry on one day loses its text."""

import json
from pathlib import Path

STORE = Path(__file__).with_name("diary.json")


def add_entry(day: str, text: str):
    if not isinstance(day, str) or not isinstance(text, str):
        raise ValueError("day and text must be strings")
    entries = json.loads(STORE.read_text())
    entries.setdefault(day, text)
    STORE.write_text(json.dumps(entries))
    return "saved"
