"""Bank accounts, kept in memory. Amounts are in cents."""

import itertools
from typing import Literal

MAX_AMOUNT = 100_000_000

_accounts = {}
_numbers = itertools.count(1001)


def _account(account_id):
    if not isinstance(account_id, str) or account_id not in _accounts:
        raise ValueError(f"no such account: {account_id!r}")
    return _accounts[account_id]


def _check_owner(owner):
    if not isinstance(owner, str) or not owner.strip():
        raise ValueError("owner must be a non-empty string")


def _check_amount(amount):
    if type(amount) is not int or not 0 < amount <= MAX_AMOUNT:
        raise ValueError(f"amount must be a whole number of cents from 1 to {MAX_AMOUNT}")


def open_account(owner: str, kind: Literal["checking", "savings"] = "checking") -> dict:
    """Open an account with a balance of zero."""
    _check_owner(owner)
    if kind not in ("checking", "savings"):
        raise ValueError("kind must be checking or savings")
    account_id = f"ACC-{next(_numbers)}"
    _accounts[account_id] = {"id": account_id, "owner": owner, "kind": kind, "balance": 0, "frozen": False}
    return dict(_accounts[account_id])


def update_account(account_id: str, owner: str | None = None, frozen: bool | None = None) -> dict:
    """Change the owner of an account, or freeze or unfreeze it."""
    account = _account(account_id)
    if owner is not None:
        _check_owner(owner)
    if frozen is not None and not isinstance(frozen, bool):
        raise ValueError("frozen must be true or false")
    if owner is not None:
        account["owner"] = owner
    if frozen is not None:
        account["frozen"] = frozen
    return dict(account)


def deposit(account_id: str, amount: int) -> dict:
    """Pay cents into an account that is not frozen."""
    account = _account(account_id)
    _check_amount(amount)
    if account["frozen"]:
        raise ValueError("the account is frozen")
    account["balance"] += amount
    return {"id": account_id, "balance": account["balance"]}


def withdraw(account_id: str, amount: int) -> dict:
    """Take cents out of an account that is not frozen. The balance cannot go below zero."""
    account = _account(account_id)
    _check_amount(amount)
    if account["frozen"]:
        raise ValueError("the account is frozen")
    if amount > account["balance"]:
        raise ValueError("insufficient funds")
    account["balance"] -= amount
    return {"id": account_id, "balance": account["balance"]}


def transfer(source_id: str, target_id: str, amount: int) -> dict:
    """Move cents from one account to another."""
    source = _account(source_id)
    target = _account(target_id)
    _check_amount(amount)
    if source is target:
        raise ValueError("the two accounts must differ")
    if source["frozen"] or target["frozen"]:
        raise ValueError("one of the accounts is frozen")
    if amount > source["balance"]:
        raise ValueError("insufficient funds")
    source["balance"] -= amount
    target["balance"] += amount
    return {"status": "completed", "amount": amount}


def close_account(account_id: str) -> dict:
    """Close an empty account for good."""
    account = _account(account_id)
    if account["balance"] != 0:
        raise ValueError("the account still holds money")
    del _accounts[account_id]
    return {"closed": account_id}


def get_account(account_id: str) -> dict:
    """Show one account."""
    return dict(_account(account_id))


def list_accounts() -> list:
    """List all accounts."""
    return [dict(account) for account in _accounts.values()]
