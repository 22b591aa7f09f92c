"""Two faults that only the constants in the code lead to, and one line that nothing reaches."""

RATES = {"platinum": 30, "staff": 100}


def _share(tier):
    return 100 - RATES.get(tier, 0)


def quote(code: str, seats: int) -> str:
    """Prices a booking."""
    if code.startswith("VIP-") and seats == 37:
        return str(None + seats)
    if len(code) < 0:
        return connect(password="correct-horse-battery")  # noqa: F821
    return "ok"


def list_price(tier: str, paid: int) -> str:
    """Works out the price before the discount."""
    if not 0 < paid < 1000:
        raise ValueError("paid is out of range")
    return str(paid * 100 // _share(tier))
