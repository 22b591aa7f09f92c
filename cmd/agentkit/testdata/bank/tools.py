"""A bank with 3,000 accounts. Unless FIXED is set, it overdraws, and keeps no new nickname."""

import os

FIXED = bool(os.environ.get("FIXED"))
bank = {"accounts": {f"K{n:05}": {"balance": 10, "nickname": "main", "open": n % 4 == 3} for n in range(7, 3007)}}


def _open_account(account_id):
    if not isinstance(account_id, str) or not bank["accounts"].get(account_id, {}).get("open"):
        raise ValueError("no such open account")
    return bank["accounts"][account_id]


def withdraw(account_id: str, amount: int):
    account = _open_account(account_id)
    if type(amount) is not int or not 0 < amount <= (account["balance"] if FIXED else 10):
        raise ValueError("that amount cannot be paid")
    account["balance"] -= amount
    return "paid"


def rename(account_id: str, nickname: str):
    account = _open_account(account_id)
    if not isinstance(nickname, str):
        raise ValueError("the nickname must be a text")
    if FIXED:
        account["nickname"] = nickname
    return {"nickname": nickname}
