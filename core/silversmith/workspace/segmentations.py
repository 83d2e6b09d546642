"""Segmentations made in the editor. Each is the log of its edits, saved as they are made."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from threading import RLock
from typing import Any, Self

import xarray as xr

from silversmith.errors import InputError
from silversmith.segmentation.editing.editor import Editor
from silversmith.segmentation.editing.history import Entry
from silversmith.workspace.names import clean_name
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scan, Scans
from silversmith.workspace.settings import LONGEST_NAME
from silversmith.workspace.trees import TreeSettings, complete_settings
from silversmith.workspace.workspace import Workspace

_EDITORS_IN_MEMORY = 32


class ConflictError(InputError):
    """An edit was made without sight of the one before it."""

    def __str__(self) -> str:
        return (
            "This segmentation was changed in another tab or by someone else. "
            "You now see their changes; repeat your edit if it is still needed."
        )


@dataclass(frozen=True)
class Segmentation:
    """What is known of a segmentation without replaying it.

    Attributes
    ----------
    hidden
        Whether lists leave it out, as they do the readings of a study.
    structures
        The names that it began with.
    tree_settings
        How its regions are found. Changing them never changes its masks.
    """

    id: int
    image_id: int
    name: str
    hidden: bool
    structures: tuple[str, ...]
    tree_settings: TreeSettings = field(compare=False)
    created: float

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        return cls(
            **{column: row[column] for column in ("id", "image_id", "name", "created")},
            hidden=bool(row["hidden"]),
            structures=tuple(json.loads(row["structures"])),
            tree_settings=json.loads(row["tree_settings"]),
        )


@dataclass
class _Replay:
    """The masks of one segmentation, which all tabs share. It can always be made again."""

    lock: RLock = field(default_factory=RLock)
    editor: Editor | None = None


@lru_cache(maxsize=_EDITORS_IN_MEMORY)
def _replay_of(workspace: Workspace, segmentation: int) -> _Replay:
    return _Replay()


class Segmentations:
    """The segmentations of one project."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._scans = Scans(project)

    def create(
        self,
        image_id: int,
        name: str,
        *,
        structures: Sequence[str] = ("Structure 1",),
        hidden: bool = False,
        tree_settings: TreeSettings | None = None,
    ) -> Segmentation:
        """Start a segmentation of an image, with empty structures."""
        with self._project.write() as db:
            grid = self._scans.get(image_id).grid
            segmentation_id = db.insert(
                "segmentations",
                project_id=self._project.id,
                image_id=image_id,
                name=clean_name(name, "segmentation"),
                hidden=hidden,
                structures=json.dumps(list(Editor(grid, structures=structures).structures)),
                tree_settings=json.dumps(complete_settings(tree_settings or {}, grid)),
                created=time.time(),
            )
            return self.get(segmentation_id)

    def all(self, image_id: int) -> list[Segmentation]:
        """Return the listed segmentations of an image, oldest first."""
        query = """
            SELECT * FROM segmentations WHERE project_id = ? AND image_id = ? AND NOT hidden
            ORDER BY id
        """
        with self._project.read() as db:
            rows = db.execute(query, (self._project.id, image_id)).fetchall()
        return [Segmentation.from_row(row) for row in rows]

    def get(self, segmentation_id: int) -> Segmentation:
        query = "SELECT * FROM segmentations WHERE id = ? AND project_id = ?"
        with self._project.read() as db:
            row = db.one("segmentation", query, segmentation_id, self._project.id)
        return Segmentation.from_row(row)

    def rename(self, segmentation_id: int, name: str) -> None:
        self._set(segmentation_id, "name", clean_name(name, "segmentation"))

    def change_tree(self, segmentation_id: int, changes: TreeSettings) -> TreeSettings:
        """Change some of the settings by which regions are found, and return them all."""
        with self._project.write():
            before = self.get(segmentation_id)
            grid = self._scans.get(before.image_id).grid
            settings = complete_settings({**before.tree_settings, **changes}, grid)
            self._set(segmentation_id, "tree_settings", json.dumps(settings))
        return settings

    def delete(self, segmentation_id: int) -> None:
        """Delete a segmentation. Masks that were saved from it stay."""
        with self._project.write() as db:
            db.execute("DELETE FROM segmentations WHERE id = ?", (self.get(segmentation_id).id,))
            self._project.audit("delete", f"segmentation {segmentation_id}")

    def log(self, segmentation_id: int, *, after: int = 0) -> list[Entry]:
        """Return the saved edits, less the first `after` of them."""
        query = """
            SELECT entry FROM edits WHERE segmentation_id = ? AND revision > ? ORDER BY revision
        """
        with self._project.read() as db:
            rows = db.execute(query, (self.get(segmentation_id).id, after)).fetchall()
        return [json.loads(entry) for (entry,) in rows]

    def revision(self, segmentation_id: int) -> int:
        """Return the number of saved edits."""
        query = "SELECT coalesce(max(revision), 0) FROM edits WHERE segmentation_id = ?"
        with self._project.read() as db:
            return int(db.value(query, self.get(segmentation_id).id))

    def editor(self, segmentation_id: int) -> Editor:
        """Return the shared editor, to look at. It does not wait for an edit that is under way."""
        revision = self.revision(segmentation_id)
        editor = _replay_of(self._project.workspace, segmentation_id).editor
        if editor is not None and len(editor.log) >= revision:
            return editor
        with self.still(segmentation_id) as editor:
            return editor

    @contextmanager
    def still(self, segmentation_id: int) -> Iterator[Editor]:
        """Hold the shared editor at its latest saved edit, for as long as the block lasts."""
        if self._project.workspace.database.current is not None:
            raise RuntimeError("An edit may hold the editor and wait for this transaction.")
        segmentation = self.get(segmentation_id)
        replay = _replay_of(self._project.workspace, segmentation.id)
        with replay.lock:
            editor = replay.editor or Editor(
                self._scans.load(segmentation.image_id), structures=segmentation.structures
            )
            for entry in self.log(segmentation.id, after=len(editor.log)):
                editor.commit(entry)
            replay.editor = editor
            yield editor

    def masks(self, segmentation_id: int) -> dict[str, xr.DataArray]:
        """Return each structure's mask, on the image's grid."""
        with self.still(segmentation_id) as editor:
            return editor.masks

    def edit(
        self,
        segmentation_id: int,
        prepare: Callable[[Editor], Entry],
        *,
        revision: int | None = None,
        token: str | None = None,
    ) -> None:
        """Save an edit to disk, and then apply it.

        Parameters
        ----------
        prepare
            Makes the edit's entry, as with `Editor.prepare`.
        revision
            The number of edits that its author had seen.
        token
            Names the edit, so that sending it again after a lost answer does nothing.

        Raises
        ------
        ConflictError
            If there have been other edits since `revision`.
        """
        with self.still(segmentation_id) as editor:
            if revision is not None and revision != len(editor.log):
                if token is None or token != self._token(segmentation_id, revision + 1):
                    raise ConflictError
                return
            entry = prepare(editor)
            with self._project.write() as db:
                if self.revision(segmentation_id) != len(editor.log):
                    raise ConflictError
                db.insert(
                    "edits",
                    segmentation_id=segmentation_id,
                    revision=len(editor.log) + 1,
                    entry=json.dumps(entry),
                    token=token,
                )
            editor.commit(entry)

    def publish(self, segmentation_id: int) -> list[Scan]:
        """Add each structure that is not empty to the image's masks, unless it is there already."""
        segmentation = self.get(segmentation_id)
        with self.still(segmentation_id) as editor:
            masks = editor.masks
            versions = {name: s.version for name, s in editor.structures.items() if s.count}
        if not versions:
            raise InputError(f"{segmentation.name} is empty. Draw a structure first.")
        present = self._scans.all(kind="mask", image_id=segmentation.image_id)

        def scan_of(structure: str) -> Scan:
            source: Mapping[str, Any] = {
                "segmentation": segmentation.id,
                "structure": structure,
                "version": versions[structure],
            }
            same = next((scan for scan in present if scan.details == source), None)
            name = f"{structure} ({segmentation.name}, edit {versions[structure]})"
            return same or self._scans.add(
                name[:LONGEST_NAME],
                masks[structure],
                image_id=segmentation.image_id,
                details=source,
            )

        return [scan_of(structure) for structure in versions]

    def _token(self, segmentation_id: int, revision: int) -> str | None:
        query = "SELECT token FROM edits WHERE segmentation_id = ? AND revision = ?"
        with self._project.read() as db:
            token: str | None = db.value(query, segmentation_id, revision)
        return token

    def _set(self, segmentation_id: int, column: str, value: str) -> None:
        with self._project.write() as db:
            query = f"UPDATE segmentations SET {column} = ? WHERE id = ?"
            db.execute(query, (value, self.get(segmentation_id).id))
