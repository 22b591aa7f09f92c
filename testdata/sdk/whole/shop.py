"""The prompt and tools of the agents in this folder. FIXED=1 takes the faults out, and STREAM=1 makes them stream."""

import json
import os
import uuid
from datetime import datetime, timezone

FIXED = os.environ.get("FIXED") == "1"
STREAM = os.environ.get("STREAM") == "1"
MAX_PARTS = 100

orders = {
    "A-100": {"status": "shipped", "total_cents": 12000},
    "A-101": {"status": "packing", "total_cents": 4550},
}
tickets = {}


def now():
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


def prompt(task="Help the customer with orders and refunds."):
    return f"You work for a shop. {task} It is now {now()}."


def lookup_order(order_id: str) -> str:
    """Look up an order or a ticket by its id, for example "A-100"."""
    found = orders.get(order_id) or tickets.get(order_id)
    if found is None:
        return f"Error: no order or ticket has the id {json.dumps(order_id)}"
    return json.dumps({"id": order_id, **found})


def open_ticket(subject: str) -> str:
    """Open a support ticket and return its id."""
    ticket_id, opened_at = str(uuid.uuid4()), now()
    tickets[ticket_id] = {"status": "open", "subject": subject, "opened_at": opened_at}
    return json.dumps({"ticket_id": ticket_id, "opened_at": opened_at})


def split_refund(order_id: str, parts: int) -> str:
    """Work out one share when the total of an order, for example "A-100", is refunded in equal parts."""
    if order_id not in orders:
        return f"Error: no order has the id {json.dumps(order_id)}"
    fewest = 1 if FIXED else 0
    if not fewest <= parts <= MAX_PARTS:
        return f"Error: parts must be from 1 to {MAX_PARTS}"
    share = orders[order_id]["total_cents"] // parts  # fault: split_refund exception ZeroDivisionError
    return json.dumps({"order_id": order_id, "share_cents": share})


TOOLS = [lookup_order, open_ticket, split_refund]
