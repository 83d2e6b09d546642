"""A project's images, masks and label maps."""

import json
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import xarray as xr

from silversmith.alignment import adopt_grid
from silversmith.errors import InputError
from silversmith.grid import Grid
from silversmith.image import check_image, check_labels, check_mask
from silversmith.reports import palette
from silversmith.reports.pictures import Outline, busiest_slice, picture
from silversmith.workspace.names import clean_name
from silversmith.workspace.project import Project

Kind = Literal["image", "mask", "labels"]

_THUMBNAIL_SIDE = 160
_CHECKS = {"image": check_image, "mask": check_mask, "labels": check_labels}


@dataclass(frozen=True)
class Scan:
    """What is known of a scan without reading its values.

    Attributes
    ----------
    image_id
        The image that it belongs to, whose grid it shares and with which it is deleted.
    hidden
        Whether lists leave it out, as they do a batch of silver standards.
    array
        The key of its content in the array store, equal for equal content.
    channels
        1 for a grey image.
    details
        JSON values for whoever added it, such as the rater or the names of the labels.
    """

    id: int
    name: str
    kind: Kind
    image_id: int | None
    hidden: bool
    array: str
    grid: Grid = field(compare=False)
    channels: int
    dtype: str
    details: Mapping[str, Any] = field(compare=False)
    created: float

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        """Return the scan in a row of the ``scans`` table."""
        plain = ("id", "name", "kind", "image_id", "array", "channels", "dtype", "created")
        return cls(
            **{column: row[column] for column in plain},
            hidden=bool(row["hidden"]),
            grid=Grid.from_dict(json.loads(row["grid"])),
            details=json.loads(row["details"]),
        )


class Scans:
    """The scans of one project.

    Examples
    --------
    >>> import tempfile, numpy as np, silversmith as ss
    >>> from silversmith.workspace.projects import local_project
    >>> from silversmith.workspace.workspace import Workspace
    >>> with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
    ...     scans = Scans(local_project(workspace))
    ...     image = scans.add("Cells", ss.as_image(np.ones((4, 6)), "yx"))
    ...     scans.load(image.id).shape
    (4, 6)
    """

    def __init__(self, project: Project) -> None:
        self._project = project

    def add(
        self,
        name: str,
        array: xr.DataArray,
        *,
        kind: Kind | None = None,
        image_id: int | None = None,
        hidden: bool = False,
        details: Mapping[str, Any] | None = None,
    ) -> Scan:
        """Store a scan, described as in `Scan`.

        Without a `kind`, a bool array is a mask and any other an image; label maps must say so.
        With an `image_id` the array is put on that image's grid without loss, or refused.
        """
        name = clean_name(name, "scan")
        kind = kind or ("mask" if array.dtype == bool else "image")
        array = _CHECKS[kind](array.rename(name))
        image = None if image_id is None else self.load(image_id)
        if image is not None:
            array = adopt_grid(array, image)
        arrays = self._project.arrays
        content = arrays.stage(array)
        thumbnail = arrays.stage(_thumbnail(array, kind, image))
        with self._project.write() as db:
            if image_id is not None:
                self._row(image_id)  # It may have been deleted while the array was written.
            scan_id = db.insert(
                "scans",
                project_id=self._project.id,
                image_id=image_id,
                name=name,
                kind=kind,
                hidden=hidden,
                array=arrays.keep(db, content),
                thumbnail=arrays.keep(db, thumbnail),
                grid=json.dumps(Grid.of(array).to_dict()),
                channels=array.sizes.get("c", 1),
                dtype=array.dtype.name,
                details=json.dumps(dict(details or {})),
                created=time.time(),
            )
            return self.get(scan_id)

    def all(
        self, *, kind: Kind | None = None, image_id: int | None = None, hidden: bool = False
    ) -> list[Scan]:
        """Return the listed scans, or the `hidden` ones, oldest first."""
        wanted = {
            "project_id": self._project.id,
            "hidden": hidden,
            "kind": kind,
            "image_id": image_id,
        }
        given = {column: value for column, value in wanted.items() if value is not None}
        conditions = " AND ".join(f"{column} = :{column}" for column in given)
        with self._project.read() as db:
            rows = db.execute(
                f"SELECT * FROM scans WHERE {conditions} ORDER BY id", given
            ).fetchall()
        return [Scan.from_row(row) for row in rows]

    def get(self, scan_id: int) -> Scan:
        """Return a scan's description."""
        return Scan.from_row(self._row(scan_id))

    def load(self, scan_id: int) -> xr.DataArray:
        """Return a scan, memory-mapped if it is large, and named as it is listed."""
        row = self._row(scan_id)
        return self._project.arrays.load(row["array"], name=row["name"])

    def thumbnail(self, scan_id: int) -> bytes:
        """Return a small PNG of a scan."""
        return self._project.arrays.read_bytes(self._row(scan_id)["thumbnail"])

    def rename(self, scan_id: int, name: str) -> None:
        """Give a scan another name."""
        with self._project.write() as db:
            self._row(scan_id)
            db.execute(
                "UPDATE scans SET name = ? WHERE id = ?", (clean_name(name, "scan"), scan_id)
            )

    def delete(self, scan_id: int) -> None:
        """Delete a scan and all that belongs to it, and remove their arrays from the disk."""
        with self._project.write() as db:
            name = self._row(scan_id)["name"]
            try:
                db.execute("DELETE FROM scans WHERE id = ?", (scan_id,))
            except sqlite3.IntegrityError:
                raise InputError(
                    f"{name} is in use, for example as a case of a study. Delete that first."
                ) from None
            self._project.audit("delete", f"scan {scan_id}")

    def _row(self, scan_id: int) -> sqlite3.Row:
        query = "SELECT * FROM scans WHERE id = ? AND project_id = ?"
        with self._project.read() as db:
            return db.one("scan", query, scan_id, self._project.id)


def _thumbnail(array: xr.DataArray, kind: Kind, image: xr.DataArray | None) -> bytes:
    if kind == "image":
        return picture(array, size=_THUMBNAIL_SIDE).png
    at = busiest_slice(array)
    drawn = array.isel(at) > 0
    if image is None:
        return picture(drawn, window=(0, 1), size=_THUMBNAIL_SIDE).png
    outline = Outline(drawn, "", palette.RESULT)
    return picture(image.isel(at), [outline], size=_THUMBNAIL_SIDE).png
