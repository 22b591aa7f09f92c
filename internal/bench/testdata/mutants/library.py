"""A library's books and loans, kept in SQLite."""

import sqlite3
from contextlib import closing
from typing import Literal

Genre = Literal["fiction", "science", "history"]

GENRES = ("fiction", "science", "history")
COLUMNS = "id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT, genre TEXT, borrower TEXT, loan_days INTEGER"


def _connect():
    db = sqlite3.connect("library.db")
    db.row_factory = sqlite3.Row
    db.execute(f"CREATE TABLE IF NOT EXISTS books ({COLUMNS})")
    return closing(db)


def _is_text(value):
    return isinstance(value, str) and value.strip() != "" and value.isprintable()


def _find(db, book_id):
    if type(book_id) is not int or not 0 < book_id < 2**63:
        return None
    return db.execute("SELECT * FROM books WHERE id = ?", (book_id,)).fetchone()


def add_book(title: str, genre: Genre = "fiction") -> dict:
    """Add a book to the catalogue and return its id."""
    if not _is_text(title):
        return {"error": "title must be one line of text"}
    if genre not in GENRES:
        return {"error": "genre must be fiction, science or history"}
    with _connect() as db:
        cursor = db.execute("INSERT INTO books (title, genre) VALUES (?, ?)", (title, genre))
        db.commit()
    return {"book_id": cursor.lastrowid}


def edit_book(book_id: int, title: str | None = None, genre: Genre | None = None) -> dict:
    """Correct the title or the genre of a book."""
    if title is not None and not _is_text(title):
        return {"error": "title must be one line of text"}
    if genre is not None and genre not in GENRES:
        return {"error": "genre must be fiction, science or history"}
    with _connect() as db:
        if _find(db, book_id) is None:
            return {"error": "book not found"}
        if title is not None:
            db.execute("UPDATE books SET title = ? WHERE id = ?", (title, book_id))
        if genre is not None:
            db.execute("UPDATE books SET genre = ? WHERE id = ?", (genre, book_id))
        db.commit()
        return dict(_find(db, book_id))


def lend_book(book_id: int, borrower: str, days: int = 14) -> dict:
    """Lend a book that is on the shelf, for 1 to 60 days."""
    if not _is_text(borrower):
        return {"error": "borrower must be one line of text"}
    if type(days) is not int or not 1 <= days <= 60:
        return {"error": "days must be a whole number from 1 to 60"}
    with _connect() as db:
        book = _find(db, book_id)
        if book is None:
            return {"error": "book not found"}
        if book["borrower"] is not None:
            return {"error": "the book is already on loan"}
        db.execute("UPDATE books SET borrower = ?, loan_days = ? WHERE id = ?", (borrower, days, book_id))
        db.commit()
    return {"success": True}


def return_book(book_id: int) -> dict:
    """End the loan of a book."""
    with _connect() as db:
        book = _find(db, book_id)
        if book is None:
            return {"error": "book not found"}
        if book["borrower"] is None:
            return {"error": "the book is not on loan"}
        db.execute("UPDATE books SET borrower = NULL, loan_days = NULL WHERE id = ?", (book_id,))
        db.commit()
    return {"success": True}


def remove_book(book_id: int, force: bool = False) -> dict:
    """Remove a book from the catalogue. A book on loan needs force."""
    if not isinstance(force, bool):
        return {"error": "force must be true or false"}
    with _connect() as db:
        book = _find(db, book_id)
        if book is None:
            return {"error": "book not found"}
        if book["borrower"] is not None and not force:
            return {"error": "the book is on loan"}
        db.execute("DELETE FROM books WHERE id = ?", (book_id,))
        db.commit()
    return {"success": True}


def list_books() -> dict:
    """List the catalogue, with who has each book."""
    with _connect() as db:
        return {"books": [dict(row) for row in db.execute("SELECT * FROM books ORDER BY id")]}
