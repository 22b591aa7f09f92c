"""An expense tracker on the high-level server of the mcp package, 2.x or 1.x.

It has the faults listed in ../servers.json unless it is given --fixed.
"""

import datetime
import os
import sys
import uuid
from typing import Annotated, Literal

from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

try:
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
except ImportError:
    from mcp.server.fastmcp import FastMCP as MCPServer
    from mcp.server.fastmcp.exceptions import ToolError

FIXED = "--fixed" in sys.argv

server = MCPServer("expenses")
reader = server.tool(annotations=ToolAnnotations(readOnlyHint=True))
writer = server.tool(annotations=ToolAnnotations(readOnlyHint=False))

Cents = Annotated[int, Field(ge=0, le=10_000_000)]
Name = Annotated[str, Field(min_length=1, max_length=60)]


class Receipt(BaseModel):
    number: Annotated[str, Field(pattern=r"^R-[0-9]{4}$")]
    issued: datetime.date


class Expense(BaseModel):
    merchant: Name
    cents: Cents
    receipt: Receipt | None = None


class Budget(BaseModel):
    name: Name
    cents: Cents = 0
    parts: list["Budget"] = []


class Tax(BaseModel):
    cents: int


expenses: dict[str, Expense] = {}
settings = {"period": "month"}


@writer
def add_expense(expense: Expense) -> dict[str, str]:
    """Record an expense. Returns its id."""
    expense_id = str(uuid.uuid4())
    expenses[expense_id] = expense
    return {"expense_id": expense_id}


@reader
def describe_expense(expense_id: str) -> str:
    """Describe an expense in one line."""
    if expense_id not in expenses:
        raise ToolError("Expense not found")
    expense = expenses[expense_id]
    if FIXED and expense.receipt is None:
        return f"{expense.merchant}, no receipt"
    return f"{expense.merchant}, receipt {expense.receipt.number}"


@reader
def average_spend(amounts: list[Cents]) -> float:
    """Average some amounts, in cents."""
    if FIXED and not amounts:
        raise ValueError("Give at least one amount")
    return sum(amounts) / len(amounts)


@reader
def convert_currency(cents: Cents, currency: Literal["EUR", "GBP", "JPY"] = "EUR") -> int:
    """Convert US cents at the company's rate."""
    rates = {"EUR": 0.92, "GBP": 0.79}
    if FIXED:
        rates["JPY"] = 1.51
    return round(cents * rates[currency])


@reader
def bank_reference(merchant: Name) -> str:
    """Shorten a merchant's name to the 18 ASCII characters that a bank statement shows."""
    return merchant.upper().encode("ascii", "replace" if FIXED else "strict")[:18].decode()


@reader
def total_budget(budget: Budget) -> int:
    """Add up a budget and all of its parts."""
    return budget.cents + sum(total_budget(part) for part in budget.parts)


@reader
def parse_amount(amount: Annotated[str, Field(max_length=20)] = "1,250") -> int:
    """Read a whole amount as a bank statement prints it."""
    return int(amount.replace(",", ""))


@reader
def sales_tax(cents: Cents, band: Literal["standard", "reduced", "exempt"] = "standard") -> Tax:
    """Work out the tax on an amount."""
    if band == "exempt":
        return {"cents": 0 if FIXED else None}
    return {"cents": cents * (20 if band == "standard" else 5) // 100}


@reader
def months_to_repay(cents: Cents = 50_000, monthly: Cents = 10_000) -> int:
    """Count the months that it takes to repay an advance."""
    if FIXED:
        if monthly == 0:
            raise ToolError("The monthly payment must be above zero")
        return -(-cents // monthly)
    months = 0
    while cents > 0:
        cents -= monthly
        months += 1
    return months


@writer
def set_period(period: Literal["month", "quarter", "fiscal_year"]) -> str:
    """Choose the period that reports cover."""
    if period == "fiscal_year":
        if FIXED:
            raise ToolError("This account has no fiscal year")
        print("fatal: no fiscal calendar", file=sys.stderr, flush=True)
        os._exit(3)
    settings["period"] = period
    return period


if __name__ == "__main__":
    server.run()
