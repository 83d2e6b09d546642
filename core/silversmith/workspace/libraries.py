"""A project's named texture libraries."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from weakref import WeakValueDictionary

from silversmith.synthesis.library import Item, TextureLibrary
from silversmith.synthesis.samples import Sample
from silversmith.synthesis.settings import PATCH_COUNT, PATCH_SIZE
from silversmith.synthesis.storage import load_library, save_library
from silversmith.workspace.database import Transaction
from silversmith.workspace.errors import NotFoundError
from silversmith.workspace.files import Staged
from silversmith.workspace.names import clean_name
from silversmith.workspace.outlines import load_outlined
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans

_RECENT_ITEMS = 24
_in_use: WeakValueDictionary[Path, Item] = WeakValueDictionary()


@dataclass(frozen=True)
class LibraryInfo:
    """A library in a list."""

    id: int
    name: str


@dataclass(frozen=True)
class Entry:
    """A patch, strip or sample in a library, with any scan and mask that it was cut by."""

    id: int
    scan_id: int | None
    mask_id: int | None
    item: Item


class Libraries:
    """The texture libraries of one project.

    Each item has its own row, so that several people can add to a library at once.
    """

    def __init__(self, project: Project) -> None:
        self._project = project

    def create(self, name: str, items: Sequence[Item] = ()) -> LibraryInfo:
        """Make a library."""
        name = clean_name(name, "library")
        staged = self._stage(items)
        with self._project.write() as db:
            library_id = db.insert("libraries", project_id=self._project.id, name=name)
            self._insert(db, staged, library_id=library_id)
        return LibraryInfo(library_id, name)

    def all(self) -> list[LibraryInfo]:
        """Return the libraries, oldest first."""
        query = "SELECT id, name FROM libraries WHERE project_id = ? ORDER BY id"
        with self._project.read() as db:
            return [LibraryInfo(*row) for row in db.execute(query, (self._project.id,))]

    def get(self, library_id: int) -> LibraryInfo:
        """Return a library's description."""
        query = "SELECT id, name FROM libraries WHERE id = ? AND project_id = ?"
        with self._project.read() as db:
            return LibraryInfo(*db.one("library", query, library_id, self._project.id))

    def entries(self, library_id: int) -> list[Entry]:
        """Return a library's items in the order that they were added."""
        query = """
            SELECT id, scan_id, mask_id, content FROM library_items WHERE library_id = ? ORDER BY id
        """
        with self._project.read() as db:
            rows = db.execute(query, (self.get(library_id).id,)).fetchall()
        path = self._project.arrays.path
        return [Entry(row[0], row[1], row[2], _item(path(row[3]))) for row in rows]

    def load(self, library_id: int) -> TextureLibrary:
        """Return a library as it is now."""
        return library_of(self.entries(library_id))

    def add(
        self,
        library_id: int,
        items: Sequence[Item],
        *,
        scan_id: int | None = None,
        mask_id: int | None = None,
    ) -> None:
        """Add items, all or none. Those cut from a scan are deleted with it."""
        staged = self._stage(items)
        # Held here, the items need not be read again while the check below has the lock.
        _held = self.entries(library_id)
        with self._project.write() as db:
            self.load(library_id).add(*items)
            for source in filter(None, (scan_id, mask_id)):
                Scans(self._project).get(source)
            self._insert(db, staged, library_id=library_id, scan_id=scan_id, mask_id=mask_id)

    def add_outline(
        self,
        library_id: int,
        mask_id: int,
        *,
        patch_size: int | None = PATCH_SIZE.default,
        patch_count: int = PATCH_COUNT.default,
    ) -> None:
        """Pick patches and strips by a mask, and keep its surroundings for the profile model."""
        mask, entries = Scans(self._project).get(mask_id), self.entries(library_id)
        grown = library_of(entries).add_outlines(
            [load_outlined(self._project, mask_id)],
            patch_size=patch_size,
            patch_count=patch_count,
            rng=len(entries),
        )
        # A second sample of one outline would give that image twice the weight of the others.
        sampled = any(e.mask_id == mask_id and isinstance(e.item, Sample) for e in entries)
        new = [i for i in grown.items[len(entries) :] if not (sampled and isinstance(i, Sample))]
        self.add(library_id, new, scan_id=mask.image_id, mask_id=mask_id)

    def remove(self, library_id: int, entry_ids: Iterable[int]) -> None:
        """Take items out of a library."""
        query = "DELETE FROM library_items WHERE library_id = ? AND id = ?"
        with self._project.write() as db:
            self.get(library_id)
            db.executemany(query, [(library_id, entry_id) for entry_id in entry_ids])

    def rename(self, library_id: int, name: str) -> None:
        """Give a library another name."""
        query = "UPDATE libraries SET name = ? WHERE id = ?"
        with self._project.write() as db:
            db.execute(query, (clean_name(name, "library"), self.get(library_id).id))

    def delete(self, library_id: int) -> None:
        """Delete a library. Batches that were made from it stay."""
        with self._project.write() as db:
            db.execute("DELETE FROM libraries WHERE id = ?", (self.get(library_id).id,))
            self._project.audit("delete", f"library {library_id}")

    def _stage(self, items: Sequence[Item]) -> list[Staged]:
        stage = self._project.arrays.stage
        return [stage(library_bytes(TextureLibrary((item,)))) for item in items]

    def _insert(self, db: Transaction, staged: list[Staged], **columns: int | None) -> None:
        for content in staged:
            db.insert("library_items", content=self._project.arrays.keep(db, content), **columns)


def library_of(entries: Iterable[Entry]) -> TextureLibrary:
    """The library that these entries make up."""
    return TextureLibrary(tuple(entry.item for entry in entries))


def outline_ids(entries: Iterable[Entry]) -> list[int]:
    """The masks that these entries were picked by, each once."""
    return list(dict.fromkeys(entry.mask_id for entry in entries if entry.mask_id))


def library_bytes(library: TextureLibrary) -> bytes:
    """A library as the content of its file."""
    file = io.BytesIO()
    save_library(library, file)
    return file.getvalue()


@lru_cache(maxsize=_RECENT_ITEMS)
def _item(path: Path) -> Item:
    """Stored files never change, so all who use an item share it and what it has computed."""
    item = _in_use.get(path)
    if item is None:
        if not path.exists():
            raise NotFoundError("patch")
        item = _in_use[path] = load_library(path).items[0]
    return item
