"""Playlists with names that the user chooses, kept in SQLite."""

import sqlite3
from contextlib import closing
from typing import Literal

SCHEMA = """
CREATE TABLE IF NOT EXISTS playlists (name TEXT PRIMARY KEY, visibility TEXT, shuffle INTEGER);
CREATE TABLE IF NOT EXISTS tracks (playlist TEXT, title TEXT, seconds INTEGER);
"""


def _connect():
    db = sqlite3.connect("playlists.db")
    db.executescript(SCHEMA)
    return closing(db)


def _require_text(field, value):
    if not isinstance(value, str) or not 0 < len(value) <= 100 or not value.isprintable():
        raise ValueError(f"{field} must be 1 to 100 printable characters")


def _require_playlist(db, name):
    _require_text("name", name)
    if db.execute("SELECT 1 FROM playlists WHERE name = ?", (name,)).fetchone() is None:
        raise ValueError(f"there is no playlist named {name!r}")


def _has_track(db, name, title):
    return db.execute("SELECT 1 FROM tracks WHERE playlist = ? AND title = ?", (name, title)).fetchone() is not None


def create_playlist(name: str, visibility: Literal["private", "friends", "public"] = "private") -> str:
    """Start an empty playlist under a name that is not in use."""
    _require_text("name", name)
    if visibility not in ("private", "friends", "public"):
        raise ValueError("visibility must be private, friends or public")
    with _connect() as db:
        existing = db.execute("SELECT 1 FROM playlists WHERE name = ?", (name,)).fetchone()
        if existing:
            raise ValueError(f"a playlist named {name!r} already exists")
        db.execute("INSERT INTO playlists VALUES (?, ?, 0)", (name, visibility))
        db.commit()
    return f"Created playlist {name}"


def set_shuffle(name: str, shuffle: bool) -> str:
    """Choose whether a playlist plays in random order."""
    if not isinstance(shuffle, bool):
        raise ValueError("shuffle must be true or false")
    with _connect() as db:
        _require_playlist(db, name)
        db.execute("UPDATE playlists SET shuffle = ? WHERE name = ?", (shuffle, name))
        db.commit()
    return "ok"


def add_track(name: str, title: str, seconds: int = 180) -> str:
    """Put a track at the end of a playlist that does not have it yet."""
    _require_text("title", title)
    if type(seconds) is not int or not 1 <= seconds <= 86_400:
        raise ValueError("seconds must be a whole number from 1 to 86400")
    with _connect() as db:
        _require_playlist(db, name)
        if _has_track(db, name, title):
            raise ValueError("the track is already in the playlist")
        db.execute("INSERT INTO tracks VALUES (?, ?, ?)", (name, title, seconds))
        db.commit()
    return "ok"


def remove_track(name: str, title: str) -> str:
    """Take a track out of a playlist."""
    _require_text("title", title)
    with _connect() as db:
        _require_playlist(db, name)
        if not _has_track(db, name, title):
            raise ValueError("the track is not in the playlist")
        db.execute("DELETE FROM tracks WHERE playlist = ? AND title = ?", (name, title))
        db.commit()
    return "ok"


def delete_playlist(name: str) -> str:
    """Delete a playlist and its tracks."""
    with _connect() as db:
        _require_playlist(db, name)
        db.execute("DELETE FROM tracks WHERE playlist = ?", (name,))
        db.execute("DELETE FROM playlists WHERE name = ?", (name,))
        db.commit()
    return f"Deleted playlist {name}"


def get_playlist(name: str) -> dict:
    """Show a playlist with its tracks."""
    with _connect() as db:
        _require_playlist(db, name)
        visibility, shuffle = db.execute("SELECT visibility, shuffle FROM playlists WHERE name = ?", (name,)).fetchone()
        rows = db.execute("SELECT title, seconds FROM tracks WHERE playlist = ? ORDER BY rowid", (name,))
        tracks = [{"title": title, "seconds": seconds} for title, seconds in rows]
    return {"name": name, "visibility": visibility, "shuffle": bool(shuffle), "tracks": tracks}


def list_playlists() -> list:
    """List the names of all playlists."""
    with _connect() as db:
        return [name for (name,) in db.execute("SELECT name FROM playlists ORDER BY name")]
