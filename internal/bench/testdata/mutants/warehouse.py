"""Warehouse stock, kept in a JSON file. Every answer is text."""

import json
from pathlib import Path
from typing import Literal

STOCK_FILE = Path("stock.json")
ZONES = ("dry", "chilled", "frozen")
MAX_QUANTITY = 1_000_000


def _load():
    return json.loads(STOCK_FILE.read_text()) if STOCK_FILE.exists() else {}


def _save(stock):
    STOCK_FILE.write_text(json.dumps(stock, indent=2))


def _is_quantity(value):
    return type(value) is int and 0 <= value <= MAX_QUANTITY


def _is_price(value):
    return type(value) in (int, float) and 0 <= value <= 1_000_000


def _describe(sku, item):
    state = "discontinued" if item["discontinued"] else "active"
    return f"{sku}: {item['quantity']} units at {item['price']}, {item['zone']} zone, {state}"


def register_item(sku: str, price: float, quantity: int = 0, zone: Literal["dry", "chilled", "frozen"] = "dry") -> str:
    """Register an item under a new SKU of your choice."""
    if not isinstance(sku, str) or not sku.strip() or not sku.isprintable():
        return "Error: sku must be one line of text"
    if not _is_price(price):
        return "Error: price must be a number from 0 to 1000000"
    if not _is_quantity(quantity):
        return "Error: quantity must be a whole number from 0 to 1000000"
    if zone not in ZONES:
        return "Error: zone must be dry, chilled or frozen"
    stock = _load()
    if sku in stock:
        return f"Error: {sku} is already registered"
    stock[sku] = {"price": price, "quantity": quantity, "zone": zone, "discontinued": False}
    _save(stock)
    return "ok"


def update_item(sku: str, price: float | None = None, discontinued: bool | None = None) -> str:
    """Change the price of an item, or whether it is discontinued."""
    stock = _load()
    if not isinstance(sku, str) or sku not in stock:
        return "Error: unknown sku"
    if price is not None and not _is_price(price):
        return "Error: price must be a number from 0 to 1000000"
    if discontinued is not None and not isinstance(discontinued, bool):
        return "Error: discontinued must be true or false"
    if price is not None:
        stock[sku]["price"] = price
    if discontinued is not None:
        stock[sku]["discontinued"] = discontinued
    _save(stock)
    return "ok"


def adjust_stock(sku: str, change: int) -> str:
    """Add units to an item, or take them out with a negative change. A discontinued item cannot be restocked."""
    if type(change) is not int:
        return "Error: change must be a whole number"
    stock = _load()
    if not isinstance(sku, str) or sku not in stock:
        return "Error: unknown sku"
    item = stock[sku]
    if item["discontinued"] and change > 0:
        return f"Error: {sku} is discontinued"
    quantity = item["quantity"] + change
    if not _is_quantity(quantity):
        return "Error: the stock must stay between 0 and 1000000"
    item["quantity"] = quantity
    _save(stock)
    return f"{sku} now has {quantity} units"


def delete_item(sku: str) -> str:
    """Delete an item that has no stock left."""
    stock = _load()
    if not isinstance(sku, str) or sku not in stock:
        return "Error: unknown sku"
    if stock[sku]["quantity"] > 0:
        return f"Error: {sku} is still in stock"
    del stock[sku]
    _save(stock)
    return "ok"


def show_item(sku: str) -> str:
    """Describe one item."""
    stock = _load()
    if not isinstance(sku, str) or sku not in stock:
        return "Error: unknown sku"
    return _describe(sku, stock[sku])


def stock_report() -> str:
    """Describe all items, one on each line."""
    lines = [_describe(sku, item) for sku, item in sorted(_load().items())]
    return "\n".join(lines) or "The warehouse is empty."
