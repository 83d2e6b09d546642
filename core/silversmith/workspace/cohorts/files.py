"""Reach a cohort's masks, whether they are scans, uploads or files on the server."""

import os
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from silversmith.cohorts.cohort import Cohort, Entry
from silversmith.cohorts.find import IMAGE, find_cohort
from silversmith.cohorts.layouts import propose_layouts
from silversmith.cohorts.results_folder import fused_masks
from silversmith.cohorts.sources import Held, Source
from silversmith.errors import InputError
from silversmith.threads import cached_property
from silversmith.workspace.cohorts.record import CohortRecord, Selection, cohort_row
from silversmith.workspace.folders import Folders
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scan, Scans

_NO_SCAN = "Masks without a scan"
_FUSED = """
    SELECT path, content FROM cohort_masks JOIN cohort_outcomes ON id = outcome_id
    WHERE cohort_id = ?
"""


class CohortFiles:
    """A cohort's masks. Uploads appear as a folder of links for as long as this object lives."""

    def __init__(self, project: Project, record: CohortRecord) -> None:
        self._project, self._record = project, record
        self._folder = Path(record.folder)
        if record.origin == "upload":
            self._links = TemporaryDirectory(prefix="cohort-", dir=project.workspace.scratch)
            self._folder = Path(self._links.name)
            with project.read() as db:
                query = "SELECT path, content FROM cohort_uploads WHERE cohort_id = ?"
                uploads = db.execute(query, (record.id,)).fetchall()
            for path, content in uploads:
                (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
                (self._folder / path).symlink_to(project.arrays.path(content))

    def layouts(self) -> list[str]:
        """Propose manifests and patterns, the likeliest first."""
        if self._record.origin == "scans":
            return []
        try:
            return propose_layouts(self._folder, self.guard, self._references)
        except OSError as error:
            raise InputError(
                f"{self._folder} cannot be listed ({error.strerror}). Check it."
            ) from None

    def find(self, selection: Selection) -> Cohort:
        """Pair the selected masks by name."""
        if self._record.origin == "scans":
            return self._from_scans(selection)
        if not selection.masks.strip():
            raise InputError("Say how the files are named, with a pattern like {case}/{rater}.*")
        return find_cohort(
            selection.masks.strip(),
            images=selection.images.strip() or None,
            exclude=selection.exclude,
            reference=selection.reference,
            known=self._references,
            base=self._folder,
            guard=self.guard,
        )

    def guard(self, path: Path) -> None:
        """Refuse a path that is neither one of the uploads nor in an allowed folder."""
        inside = Path(os.path.normpath(path)).is_relative_to(self._folder)
        if self._record.origin == "upload" and inside:
            return
        if self._consensus is None:
            Folders(self._project).resolve(path)
        else:
            self._consensus.guard(path)

    def fused(self) -> dict[str, Path]:
        """Return the files that fusing has made, by their paths within a folder of results."""
        with self._project.read() as db:
            rows = db.execute(_FUSED, (self._record.id,)).fetchall()
        return {name: self._project.arrays.path(content) for name, content in rows}

    def as_references(self) -> list[Entry]:
        """Return the consensus masks, with the grey images that they lie on."""
        record, files = self._record, self.fused()
        if not (record.finished and files):
            raise InputError(f"{record.name} has no consensus to score against. Run it first.")
        cohort = self.find(record.selection)
        whole = not cohort.has_structure_files
        masks = fused_masks(files, record.rules.method, from_label_maps=whole)
        images = {case.name: case.image for case in cohort.cases}
        return [*masks, *(Entry(case, IMAGE, image) for case, image in images.items() if image)]

    @cached_property
    def _consensus(self) -> "CohortFiles | None":
        if self._record.against is None:
            return None
        row = cohort_row(self._project, self._record.against)
        return CohortFiles(self._project, CohortRecord.from_row(row))

    @cached_property
    def _references(self) -> list[Entry]:
        return self._consensus.as_references() if self._consensus else []

    def _from_scans(self, selection: Selection) -> Cohort:
        scans = Scans(self._project)

        def held(scan: Scan) -> Held:
            return Held(partial(scans.load, scan.id), scan.name, scan.array)

        entries: list[Entry] = []
        images: dict[str, Source] = {}
        with self._project.read() as db:
            query = "SELECT scan_id, case_name, rater FROM cohort_scans WHERE cohort_id = ?"
            for scan_id, case, rater in db.execute(query, (self._record.id,)).fetchall():
                scan = scans.get(scan_id)
                entries.append(Entry(case, rater, held(scan)))
                if scan.image_id is not None:
                    images[case] = held(scans.get(scan.image_id))
        entries += [entry for entry in self._references if entry.rater != IMAGE]
        return Cohort.of(entries, images, exclude=selection.exclude, reference=selection.reference)


def masks_by_case(scans: Iterable[Scan], *, fewest: int = 2) -> dict[str, dict[str, Scan]]:
    """Group a project's masks by their scan, and by their own name as the rater.

    A mask without a scan belongs to the folder that its name begins with. Scans with fewer than
    `fewest` masks are left out.
    """
    everything = {scan.id: scan for scan in scans}
    image_names = Counter(scan.name for scan in everything.values() if scan.kind == "image")
    cases: dict[str, dict[str, Scan]] = {}
    for mask in everything.values():
        if mask.kind == "image":
            continue
        case, _, rater = mask.name.rpartition("/")
        if image := everything.get(mask.image_id or 0):
            case = image.name + f" (no. {image.id})" * (image_names[image.name] > 1)
            rater = mask.name
        raters = cases.setdefault(case or _NO_SCAN, {})
        raters[f"{rater} (no. {mask.id})" if rater in raters or not rater else rater] = mask
    return {case: raters for case, raters in cases.items() if len(raters) >= fewest}
