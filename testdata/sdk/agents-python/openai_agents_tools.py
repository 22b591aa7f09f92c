"""A shop's tools, for the OpenAI Agents SDK."""

from agents import function_tool

ORDERS = {"A-100": {"state": "damaged", "total": 19.5}, "A-200": {"state": "delivered", "total": 42}}


@function_tool
def login(email: str, pin: str) -> dict:
    """Sign a customer in."""
    if pin != "1234":
        raise ValueError("wrong pin")
    return {"customer": email}


@function_tool
def get_order(order_id: str) -> dict:
    """Look an order up."""
    if order_id not in ORDERS:
        raise ValueError("no such order")
    return {"order_id": order_id, **ORDERS[order_id]}


@function_tool
def refund(order_id: str, amount: float) -> dict:
    """Refund an order."""
    if order_id not in ORDERS:
        raise ValueError("no such order")
    return {"refunded": amount}


tools = [login, get_order, refund]
