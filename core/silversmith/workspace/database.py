"""Transactions on the workspace's SQLite file, from any thread or process."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from silversmith.workspace.errors import NotFoundError, naming_full_disk

_LOCK_WAIT_SECONDS = 120

# A rollback journal needs only file locks. The write-ahead log needs shared memory, and so
# corrupts databases on network file systems, where home folders often are.
_CONFIGURATION = """
    PRAGMA journal_mode = TRUNCATE;
    PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON;
    PRAGMA recursive_triggers = ON;
    PRAGMA secure_delete = ON;
"""


class Transaction(sqlite3.Connection):
    """A connection inside a transaction. Rows are `sqlite3.Row`."""

    writing: bool
    #: Called once the transaction has ended, whether it was committed or not.
    afterwards: list[Callable[[], None]]

    def insert(self, table: str, /, **columns: object) -> int:
        """Add a row to `table` and return its id."""
        marks = ", ".join("?" * len(columns))
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        return self.execute(sql, tuple(columns.values())).lastrowid or 0

    def one(self, what: str, sql: str, *parameters: object) -> sqlite3.Row:
        """Return the first row of `sql`, or say that the `what` (a noun) was not found."""
        rows: list[sqlite3.Row] = self.execute(sql, parameters).fetchall()
        if not rows:
            raise NotFoundError(what)
        return rows[0]

    def value(self, sql: str, *parameters: object) -> Any:
        """Return the first column of the first row of `sql`, or None if there is no row."""
        row = self.execute(sql, parameters).fetchone()
        return None if row is None else row[0]


class Database:
    """One SQLite file. A transaction opened inside another on the same thread joins it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        #: Called at the end of every write, as part of it.
        self.before_commit: list[Callable[[Transaction], None]] = []
        self._idle: list[Transaction] = []
        self._idle_lock = threading.Lock()
        self._thread = threading.local()
        # SQLite makes waiting writers poll; within a process they can queue instead.
        self._writer = threading.Lock()

    @property
    def current(self) -> Transaction | None:
        """The transaction that this thread has open."""
        return getattr(self._thread, "transaction", None)

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """Open a consistent view. Keep it short, as writers wait for it."""
        if self.current is not None:
            yield self.current
            return
        with self._transaction(writing=False, afterwards=[]) as db:
            changes = db.total_changes
            yield db
            if db.total_changes != changes:
                raise RuntimeError("A read() changed the database; use write().")

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """Open a change that is on disk when the block ends, or not made at all if it raises."""
        if self.current is not None:
            with _savepoint(self.current) as db:
                yield db
            return
        afterwards: list[Callable[[], None]] = []
        try:
            with (
                naming_full_disk(),
                self._writer,
                self._transaction(writing=True, afterwards=afterwards) as db,
            ):
                yield db
                for step in self.before_commit:
                    step(db)
        finally:
            for callback in afterwards:
                callback()

    def close(self) -> None:
        """Close the idle connections. Later transactions open new ones."""
        with self._idle_lock:
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _transaction(
        self, *, writing: bool, afterwards: list[Callable[[], None]]
    ) -> Iterator[Transaction]:
        db = self._connection()
        db.writing, db.afterwards = writing, afterwards
        self._thread.transaction = db
        try:
            db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield db
            db.commit()
        finally:
            self._thread.transaction = None
            db.rollback()
            with self._idle_lock:
                self._idle.append(db)

    def _connection(self) -> Transaction:
        with self._idle_lock:
            if self._idle:
                return self._idle.pop()
        db = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            uri=True,
            timeout=_LOCK_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=Transaction,
        )
        db.row_factory = sqlite3.Row
        db.executescript(_CONFIGURATION)
        return db


@contextmanager
def _savepoint(db: Transaction) -> Iterator[Transaction]:
    if not db.writing:
        raise RuntimeError("A write() cannot be opened inside a read().")
    db.execute("SAVEPOINT nested")
    try:
        yield db
    except BaseException:
        # After a full disk SQLite has already undone the whole transaction.
        if db.in_transaction:
            db.execute("ROLLBACK TO nested")
            db.execute("RELEASE nested")
        raise
    db.execute("RELEASE nested")
