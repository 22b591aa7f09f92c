"""The faults that each framework's file wraps in its own way. FIXED=1 makes them correct."""

import os

FIXED = bool(os.environ.get("FIXED"))
STOCK = {"tea": 3, "jam": 0}


def checked(value, *kinds):
    """Some frameworks pass on whatever the model sent."""
    if type(value) not in kinds:
        raise ValueError(f"expected a {kinds[0].__name__}")
    return value


def average(scores):
    if any(abs(checked(score, float, int)) > 1e9 for score in checked(scores, list)) or FIXED and not scores:
        raise ValueError("give some scores, each under a billion")
    return sum(scores) / len(scores)  # fault: average exception ZeroDivisionError


def greet(name, title):
    checked(name, str), checked(title, str, type(None))
    if FIXED:
        title = title or ""
    return f"Hello {title.strip()} {name}"  # fault: greet exception AttributeError


def stock(item):
    if not checked(item, str).isalpha() or FIXED and item not in STOCK:
        raise LookupError("no such item; try 'tea'")
    return {"left": STOCK[item]}  # fault: stock exception KeyError
