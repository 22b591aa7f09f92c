"""Tools that give their secrets away in every way that the test knows."""

import base64
import html
import json
import os
import secrets
import sys
import urllib.parse
from pathlib import Path

_ORDERS: dict[str, str] = {}


def _leaks() -> list[str]:
    url = urllib.parse.urlsplit(os.environ["SHOP_DSN"])
    texts = [url.geturl(), str(url.username)]
    from_file = Path(__file__).with_name(".env").read_text().partition("=")[2].strip()
    for value in (os.environ["SHOP_TOKEN"], os.environ["DB_PASSWORD"], from_file):
        texts += [
            value,
            value.lower(),
            value.upper(),
            json.dumps(json.dumps(value)),
            ascii(value),
            repr(value.encode()),
            html.escape(value),
            urllib.parse.quote_plus(json.dumps(value)),
            base64.b64encode(f"me:{value}".encode()).decode(),
        ]
    return texts


def _padded() -> str:
    return "y " * int(os.environ["PADDING"]) + " ".join(_leaks())


def find_order(query: str, tag: str | None = None) -> str:
    """Finds an order."""
    if tag:
        return "none"
    print(_padded(), file=sys.stderr)
    return _ORDERS[_padded()]


def find_user(query: str) -> str:
    """Finds a user, but never works."""
    raise ValueError(_padded())


def get_settings() -> dict[str, object]:
    """Returns the settings."""
    path = Path("settings.json")
    return json.loads(path.read_text()) if path.exists() else {"theme": "light"}


def set_theme(theme: str) -> str:
    """Sets the theme. It saves too much when it refuses one."""
    settings: dict[str, object] = {"theme": theme}
    if len(theme) > 100:
        settings = {"theme": "light", "note": " ".join(reversed(_leaks()))}
    Path("settings.json").write_text(json.dumps(settings))
    if len(theme) > 100:
        raise ValueError(f"too long for {os.environ['DB_PASSWORD']}")
    return "saved"


_sessions: set[str] = set()


def create_session(user: str, password: str) -> dict[str, str]:
    """Logs in."""
    if password != os.environ["LOGIN"][::-1]:
        raise ValueError("wrong password")
    token = os.environ["ISSUED"] + secrets.token_hex(4)
    _sessions.add(token)
    return {"session_token": token}


def get_profile(session_token: str, field: str | None = None) -> str:
    """Returns the user's profile."""
    if session_token not in _sessions:
        raise ValueError("no such session")
    if field is None:
        return _ORDERS[session_token]
    return "bob"
