"""Brings a database up to date from the numbered files in ``migrations/``."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from silversmith.errors import InputError
from silversmith.workspace.database import Database, Transaction

MIGRATIONS = Path(__file__).with_name("migrations")

_FOREIGN_KEYS = """
    SELECT t.name, k."from", k."table", k.on_delete
    FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE t.type = 'table' AND k.seq = 0
"""


def pending_migrations(database: Database) -> dict[int, Path]:
    """Return the migrations still to apply, by number. Refuse a database from a newer version."""
    known = {int(path.name[:3]): path for path in sorted(MIGRATIONS.glob("*.sql"))}
    with database.read() as db:
        is_new = not db.value("SELECT 1 FROM sqlite_master WHERE name = 'migrations'")
        applied = set() if is_new else {n for (n,) in db.execute("SELECT number FROM migrations")}
    if applied - known.keys():
        raise InputError(
            f"The workspace {database.path.parent} has format {max(applied)}, from a newer "
            f"Silversmith; this one reads up to format {max(known)}. Upgrade Silversmith."
        )
    return {number: path for number, path in known.items() if number not in applied}


def migrate(database: Database) -> None:
    """Apply the pending migrations: all of them or none."""
    with database.write() as db:
        for number, path in pending_migrations(database).items():
            for statement in _statements(path.read_text(encoding="utf-8")):
                db.execute(statement)
            db.insert("migrations", number=number)
        _support_foreign_keys(db)


def _statements(script: str) -> Iterator[str]:
    # executescript() would commit the open transaction first.
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


def _support_foreign_keys(db: Transaction) -> None:
    """Index every foreign key, and note each array that a row stops referring to."""
    for table, column, parent, on_delete in db.execute(_FOREIGN_KEYS).fetchall():
        name = f"{table}__{column}"
        db.execute(f'CREATE INDEX IF NOT EXISTS {name} ON {table} ("{column}")')
        if parent != "arrays":
            continue
        if on_delete != "NO ACTION":
            raise RuntimeError(f"{table}.{column} refers to an array: drop its ON DELETE clause.")
        for suffix, event in (("deleted", "DELETE"), ("replaced", f'UPDATE OF "{column}"')):
            db.execute(
                f"CREATE TRIGGER IF NOT EXISTS {name}__{suffix} AFTER {event} ON {table} "
                f'BEGIN INSERT INTO released_arrays VALUES (OLD."{column}"); END'
            )
