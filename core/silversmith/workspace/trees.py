"""Watershed trees, kept so that a scan opens at once the second time."""

import json
import math
import time
from collections.abc import Mapping
from typing import Any

from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.progress import Progress, silent
from silversmith.segmentation.points import crop_box
from silversmith.segmentation.settings import TREE_SETTINGS
from silversmith.segmentation.tree import WatershedTree
from silversmith.segmentation.watershed import build_tree
from silversmith.workspace.database import Transaction
from silversmith.workspace.jobs.job import Job
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scan, Scans

TreeSettings = Mapping[str, Any]
"""Options of `build_tree`: any of `TREE_SETTINGS`, and ``box``."""

TREES_PER_SCAN = 4
CACHE_BYTES = 10 * 10**9

_BYTES_PER_VOXEL = 48
_BYTES_PER_FURTHER_CHANNEL = 8
_SECONDS_BETWEEN_USES = 3600

_FIND = "SELECT id, grid, seconds, used FROM trees WHERE image_id = ? AND settings = ?"
_EVICT = """
    DELETE FROM trees WHERE id IN (
        SELECT id FROM (
            SELECT id,
                row_number() OVER (PARTITION BY image_id ORDER BY used DESC) AS place,
                sum(bytes) OVER (ORDER BY used DESC) - bytes AS newer_bytes
            FROM trees WHERE NOT pinned
        ) WHERE place > ? OR newer_bytes > ?
    )
"""


def complete_settings(settings: TreeSettings, grid: Grid) -> dict[str, Any]:
    """Check settings and fill in their defaults, so that equal trees have equal settings."""
    known = {setting.name: setting for setting in TREE_SETTINGS}
    if unknown := settings.keys() - known.keys() - {"box"}:
        raise InputError(f"A tree has no setting {min(unknown)}. Use {', '.join(known)} and box.")
    crop = settings.get("box") or {}
    if not isinstance(crop, Mapping):
        raise InputError(f"The region of interest is {crop!r}. Give a range for each axis.")
    sides = zip(grid.sizes.items(), crop_box(crop, grid), strict=True)
    box = {dim: [s.start, s.stop] for (dim, size), s in sides if s.stop - s.start < size}
    checked = {name: each.check(settings.get(name, each.default)) for name, each in known.items()}
    return checked | {"box": box}


def voxels_under(scan: Scan, settings: TreeSettings) -> int:
    """Return the number of voxels that a tree with these settings covers."""
    box = crop_box(settings.get("box") or {}, scan.grid)
    return math.prod(side.stop - side.start for side in box)


def memory_needed(scan: Scan, settings: TreeSettings) -> int:
    """Return the bytes that building a tree takes at its peak."""
    each = _BYTES_PER_VOXEL + _BYTES_PER_FURTHER_CHANNEL * (scan.channels - 1)
    return each * voxels_under(scan, settings)


class Trees:
    """The trees of one project's scans. Those longest unused make room, unless they are pinned."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._scans = Scans(project)

    def find(self, image_id: int, settings: TreeSettings) -> WatershedTree | None:
        """Return a kept tree, memory-mapped, or None."""
        with self._project.read() as db:
            row = db.execute(_FIND, (image_id, self._key(image_id, settings))).fetchone()
            if row is None:
                return None
            keys = db.execute("SELECT name, array FROM tree_arrays WHERE tree_id = ?", (row["id"],))
            arrays = {name: self._project.arrays.values(key) for name, key in keys.fetchall()}
        if time.time() - row["used"] > _SECONDS_BETWEEN_USES:
            with self._project.write() as db:
                db.execute("UPDATE trees SET used = ? WHERE id = ?", (time.time(), row["id"]))
        return WatershedTree(Grid.from_dict(json.loads(row["grid"])), **arrays)

    def build(
        self,
        image_id: int,
        settings: TreeSettings,
        *,
        pinned: bool = False,
        progress: Progress = silent,
    ) -> WatershedTree:
        """Return a tree, after computing and keeping it if need be.

        A `pinned` tree stays as long as its scan, so that a study's readers never wait for it.
        """
        key = self._key(image_id, settings)
        tree = self.find(image_id, settings)
        staged, started = None, time.perf_counter()
        if tree is None:
            tree = build_tree(self._scans.load(image_id), **json.loads(key), progress=progress)
            seconds = time.perf_counter() - started
            staged = {name: self._project.arrays.stage(v) for name, v in tree.arrays().items()}
        with self._project.write() as db:
            self._scans.get(image_id)  # It may have been deleted meanwhile.
            if staged and not db.value(_FIND, image_id, key):
                tree_id = _insert(db, image_id, key, tree, seconds)
                for name, array in staged.items():
                    kept = self._project.arrays.keep(db, array)
                    db.insert("tree_arrays", tree_id=tree_id, name=name, array=kept)
            db.execute(
                "UPDATE trees SET pinned = pinned OR ?, used = ? "
                "WHERE image_id = ? AND settings = ?",
                (pinned, time.time(), image_id, key),
            )
            db.execute(_EVICT, (TREES_PER_SCAN, CACHE_BYTES))
        return tree

    def unpin(self, image_id: int, settings: TreeSettings) -> None:
        """Let a tree make room for others again."""
        query = "UPDATE trees SET pinned = false WHERE image_id = ? AND settings = ?"
        with self._project.write() as db:
            db.execute(query, (image_id, self._key(image_id, settings)))

    def seconds(self, image_id: int, settings: TreeSettings) -> float:
        """Return how long a kept tree took to compute."""
        with self._project.read() as db:
            return float(db.one("tree", _FIND, image_id, self._key(image_id, settings))["seconds"])

    def request(self, image_id: int, settings: TreeSettings) -> JobStatus:
        """Queue the building of a tree, or return the job that is already at it."""
        scan = self._scans.get(image_id)
        settings = complete_settings(settings, scan.grid)
        return Jobs(self._project).submit(
            tree_job,
            {"image_id": image_id, "settings": settings},
            title="Finding regions",
            memory=memory_needed(scan, settings),
            subject=f"tree:{image_id}",
        )

    def _key(self, image_id: int, settings: TreeSettings) -> str:
        return json.dumps(complete_settings(settings, self._scans.get(image_id).grid))


def tree_job(job: Job, *, image_id: int, settings: TreeSettings) -> None:
    Trees(job.project).build(image_id, settings, progress=job.progress)


def _insert(db: Transaction, image_id: int, key: str, tree: WatershedTree, seconds: float) -> int:
    return db.insert(
        "trees",
        image_id=image_id,
        settings=key,
        grid=json.dumps(tree.grid.to_dict()),
        bytes=sum(array.nbytes for array in tree.arrays().values()),
        seconds=seconds,
        pinned=False,
        used=time.time(),
    )
