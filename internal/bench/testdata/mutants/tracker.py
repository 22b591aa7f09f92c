"""A ticket tracker with a status workflow, kept in memory."""

import copy
import time
from typing import Literal

Status = Literal["open", "in_progress", "done"]

NEXT_STATUSES = {"open": ("in_progress",), "in_progress": ("open", "done"), "done": ("open",)}

_tickets = {}
_last_id = 0


def _find(ticket_id):
    return _tickets.get(ticket_id) if type(ticket_id) is int else None


def _is_text(value):
    return isinstance(value, str) and value.strip() != ""


def _is_points(value):
    return type(value) is int and 0 <= value <= 100


def create_ticket(title: str, points: int = 1, urgent: bool = False) -> dict:
    """File a ticket, with an estimate of 0 to 100 points."""
    global _last_id
    if not _is_text(title):
        return {"error": "title is required"}
    if not _is_points(points):
        return {"error": "points must be an integer from 0 to 100"}
    if not isinstance(urgent, bool):
        return {"error": "urgent must be a boolean"}
    _last_id += 1
    ticket = {"id": _last_id, "title": title, "points": points, "urgent": urgent, "status": "open", "comments": []}
    _tickets[_last_id] = ticket
    return copy.deepcopy(ticket)


def edit_ticket(ticket_id: int, title: str | None = None, points: int | None = None) -> dict:
    """Change the title or the estimate of a ticket that is not done."""
    ticket = _find(ticket_id)
    if ticket is None:
        return {"error": "ticket not found"}
    if ticket["status"] == "done":
        return {"error": "a ticket that is done cannot be edited"}
    if title is not None and not _is_text(title):
        return {"error": "title must not be empty"}
    if points is not None and not _is_points(points):
        return {"error": "points must be an integer from 0 to 100"}
    if title is not None:
        ticket["title"] = title
    if points is not None:
        ticket["points"] = points
    return {"ok": True}


def set_status(ticket_id: int, status: Status) -> dict:
    """Move a ticket from open to in_progress to done, or back to open."""
    ticket = _find(ticket_id)
    if ticket is None:
        return {"error": "ticket not found"}
    allowed = NEXT_STATUSES[ticket["status"]]
    if status not in allowed:
        return {"error": f"the next status must be {' or '.join(allowed)}"}
    ticket["status"] = status
    return copy.deepcopy(ticket)


def add_comment(ticket_id: int, text: str) -> dict:
    """Comment on a ticket."""
    ticket = _find(ticket_id)
    if ticket is None:
        return {"error": "ticket not found"}
    if not _is_text(text):
        return {"error": "text is required"}
    ticket["comments"].append({"text": text, "created_at": int(time.time())})
    return {"ok": True}


def delete_ticket(ticket_id: int) -> dict:
    """Delete a ticket, unless it is in progress."""
    ticket = _find(ticket_id)
    if ticket is None:
        return {"error": "ticket not found"}
    if ticket["status"] == "in_progress":
        return {"error": "a ticket in progress cannot be deleted"}
    _tickets.pop(ticket_id)
    return {"ok": True}


def get_ticket(ticket_id: int) -> dict:
    """Show a ticket with its comments."""
    ticket = _find(ticket_id)
    if ticket is None:
        return {"error": "ticket not found"}
    return copy.deepcopy(ticket)


def list_tickets(status: Status | None = None) -> dict:
    """List the id, title and status of all tickets, or of those with one status."""
    if status not in (None, *NEXT_STATUSES):
        return {"error": "status must be open, in_progress or done"}
    matches = [ticket for ticket in _tickets.values() if status in (None, ticket["status"])]
    return {"tickets": [{key: ticket[key] for key in ("id", "title", "status")} for ticket in matches]}
