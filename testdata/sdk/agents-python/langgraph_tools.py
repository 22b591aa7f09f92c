"""A shop's tools, for LangGraph."""

from langchain_core.tools import ToolException, tool

ORDERS = {"A-100": {"state": "damaged", "total": 19.5}, "A-200": {"state": "delivered", "total": 42}}


@tool
def login(email: str, pin: str) -> dict:
    """Sign a customer in."""
    if pin != "1234":
        raise ToolException("wrong pin")
    return {"customer": email}


@tool
def get_order(order_id: str) -> dict:
    """Look an order up."""
    if order_id not in ORDERS:
        raise ToolException("no such order")
    return {"order_id": order_id, **ORDERS[order_id]}


@tool
def refund(order_id: str, amount: float) -> dict:
    """Refund an order."""
    if order_id not in ORDERS:
        raise ToolException("no such order")
    return {"refunded": amount}


tools = [login, get_order, refund]
for each in tools:
    each.handle_tool_error = True
