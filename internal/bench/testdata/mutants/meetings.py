"""A calendar of meetings, kept in a JSON file."""

import datetime
import json
import os
import uuid
from typing import Literal

PATH = "meetings.json"


def _load():
    if not os.path.exists(PATH):
        return []
    with open(PATH, encoding="utf-8") as file:
        return json.load(file)


def _save(events):
    with open(PATH, "w", encoding="utf-8") as file:
        json.dump(events, file)


def _find(events, event_id):
    for event in events:
        if event["id"] == event_id:
            return event
    raise ValueError(f"event {event_id!r} does not exist")


def _check_text(name, value):
    if not isinstance(value, str) or not 0 < len(value) <= 200:
        raise ValueError(f"{name} must be a string of 1 to 200 characters")


def _check_date(date):
    try:
        valid = datetime.date.fromisoformat(date).isoformat() == date
    except (TypeError, ValueError):
        valid = False
    if not valid:
        raise ValueError("date must be written as YYYY-MM-DD")


def _check_hour(hour):
    if type(hour) is not int or not 0 <= hour <= 23:
        raise ValueError("hour must be a whole number from 0 to 23")


def create_event(title: str, date: str, hour: int = 9, private: bool = False) -> dict:
    """Book a free hour (0 to 23) on a date (YYYY-MM-DD)."""
    _check_text("title", title)
    _check_date(date)
    _check_hour(hour)
    if not isinstance(private, bool):
        raise ValueError("private must be true or false")
    events = _load()
    taken = [(other["date"], other["hour"]) for other in events]
    if (date, hour) in taken:
        raise ValueError("that hour is already booked")
    event = {"id": str(uuid.uuid4()), "title": title, "date": date, "hour": hour, "private": private, "guests": {}}
    events.append(event)
    _save(events)
    return event


def move_event(event_id: str, date: str, hour: int) -> dict:
    """Move an event to a free hour (0 to 23) on a date (YYYY-MM-DD)."""
    _check_date(date)
    _check_hour(hour)
    events = _load()
    event = _find(events, event_id)
    if any(other is not event and (other["date"], other["hour"]) == (date, hour) for other in events):
        raise ValueError("that hour is already booked")
    event["date"] = date
    event["hour"] = hour
    _save(events)
    return event


def record_reply(event_id: str, guest: str, reply: Literal["yes", "no", "maybe"] = "yes") -> str:
    """Record whether a guest will come. A private event has no guests."""
    _check_text("guest", guest)
    if reply not in ("yes", "no", "maybe"):
        raise ValueError("reply must be yes, no or maybe")
    events = _load()
    event = _find(events, event_id)
    if event["private"]:
        raise ValueError("the event is private")
    event["guests"][guest] = reply
    _save(events)
    return "Reply recorded."


def cancel_event(event_id: str) -> str:
    """Take an event off the calendar."""
    events = _load()
    events.remove(_find(events, event_id))
    _save(events)
    return "Event cancelled."


def list_events(date: str | None = None) -> list:
    """List the events in order of time, all of them or those of one date (YYYY-MM-DD)."""
    if date is not None:
        _check_date(date)
    events = [event for event in _load() if date is None or event["date"] == date]
    return sorted(events, key=lambda event: (event["date"], event["hour"]))
