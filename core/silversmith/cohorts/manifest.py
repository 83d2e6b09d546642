"""Read a table that lists a cohort's files: a row for each mask, or a column for each rater."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from silversmith.cohorts.cohort import Entry, folded
from silversmith.cohorts.patterns import SYNONYMS
from silversmith.cohorts.settings import parse_pairs
from silversmith.cohorts.sources import File, Guard
from silversmith.errors import InputError
from silversmith.io.detect import ENDING
from silversmith.io.settings import FOREGROUND
from silversmith.io.tables import read_table
from silversmith.phrases import listed

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")

_OTHER_HEADERS = {
    "case": ("case_id", "patient_id", "subject_id"),
    "rater": ("rater_id", "reader_id"),
    "path": ("file", "filename", "file_name", "file_path", "mask", "mask_path", "segmentation"),
    "image": ("image_path", "image_file", "scan"),
}
ALIASES = SYNONYMS | {each: column for column, others in _OTHER_HEADERS.items() for each in others}
_NOT_RATERS = ("case", "image", "structure", "foreground", "labels")
NO_FILE = ("", "-", "na", "n/a")


class Manifest:
    """The masks and images that a table lists. Paths start from the table's own folder."""

    def __init__(self, path: Path, guard: Guard) -> None:
        guard(path)
        self._path, self._guard = path, guard
        self._absent: list[str] = []
        self._lines: dict[tuple[str, str], int] = {}
        self._listings: dict[Path, defaultdict[str, list[Path]]] = {}
        self.entries: list[Entry] = []
        self.images: dict[str, File] = {}
        table = read_table(path, required=["case"], aliases=ALIASES)
        if ("rater" in table) != ("path" in table):
            raise InputError(
                f"{path.name} has the columns {listed(list(table.columns))}. Give case, rater and "
                "path; or case, and a column of paths for each rater."
            )
        self._columns = [
            str(column)
            for column in table
            if column not in _NOT_RATERS and any(map(self._names_a_file, table[column]))
        ]
        for line, row in zip(table.index, table.to_dict("records"), strict=True):
            try:
                self.entries += self._read_row({str(key): cell for key, cell in row.items()}, line)
            except InputError as error:
                raise InputError(f"{path.name}, line {line}: {error}") from None
        if not any(entry.source for entry in self.entries):
            example = (
                f" The first would be {path.parent / self._absent[0]}." if self._absent else ""
            )
            raise InputError(f"{path.name} lists no mask that exists.{example} Check its paths.")

    @property
    def notes(self) -> list[str]:
        remark = f"{self._path.name} lists files that do not exist: {listed(self._absent)}."
        return [remark] if self._absent else []

    def _read_row(self, row: Mapping[str, str], line: int) -> Iterator[Entry]:
        case, structure = row["case"], row.get("structure", "")
        cells = (
            {row["rater"]: row["path"]} if "rater" in row else {c: row[c] for c in self._columns}
        )
        if not case or "" in cells:
            raise InputError("The case or the rater is empty. Fill in both on every line.")
        image = self._file(row.get("image", ""))
        if image and self.images.setdefault(case, image).path != image.path:
            raise InputError(f"Case {case} has another image on an earlier line. Keep one.")
        foreground = FOREGROUND.check(row.get("foreground") or None)
        mapping = parse_pairs(row.get("labels", ""))
        for rater, cell in cells.items():
            file = self._file(cell)
            if file is not None:
                use = os.path.realpath(file.path), row.get("labels", "")
                if use in self._lines:
                    raise InputError(f"{cell} is also on line {self._lines[use]}. List it once.")
                self._lines[use] = line
                file = File(file.path, file.name, foreground, mapping)
            yield Entry(case, rater, file, structure)

    def _file(self, cell: str) -> File | None:
        if cell.casefold() in NO_FILE:
            return None
        name = cell.replace("\\", "/")
        path = self._path.parent / Path(name).expanduser()
        self._guard(path)
        if found := self._located(path):
            self._guard(found)
            return File(found, name)
        self._absent.append(name)
        return None

    def _located(self, path: Path) -> Path | None:
        """Find a path whatever its capitals, as Windows and macOS do, where manifests are typed."""
        if os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long
            return path
        parent = None if path.parent == path else self._located(path.parent)
        if parent is None or not parent.is_dir() or not os.access(parent, os.R_OK):
            return None
        if parent not in self._listings:
            self._listings[parent] = defaultdict(list)
            for each in filter(Path.exists, parent.iterdir()):
                self._listings[parent][folded(each.name)].append(each)
        alike = self._listings[parent][folded(path.name)]
        return alike[0] if len(alike) == 1 else None

    @staticmethod
    def _names_a_file(cell: str) -> bool:
        return ENDING.search(cell) is not None or cell.endswith(("/", "\\"))
