"""The split test on a library's outlined scans, as a job."""

from dataclasses import asdict
from typing import Any

from silversmith.errors import InputError
from silversmith.synthesis.options import Options
from silversmith.synthesis.placement import Placement
from silversmith.validity.settings import CASES
from silversmith.validity.split import check_validity
from silversmith.workspace.jobs.job import Job
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.libraries import Libraries, outline_ids
from silversmith.workspace.outlines import load_outlined
from silversmith.workspace.project import Project

_MEMORY = 1 << 30


def start_check(
    project: Project,
    library_id: int,
    *,
    options: Options,
    placement: Placement | None = None,
    cases: str = CASES.default,
) -> JobStatus:
    """Queue the test. The job's result is a `Validity` as JSON values."""
    masks = outline_ids(Libraries(project).entries(library_id))
    if not masks:
        raise InputError(
            "The test needs outlined scans, and this library has none in this project. Pick "
            "patches from a mask on the Patches page."
        )
    arguments = {
        "masks": masks,
        "options": asdict(options),
        "placement": placement and asdict(placement),
        "cases": CASES.check(cases),
    }
    return Jobs(project).submit(
        validity_job, arguments, title="Validity check", memory=_MEMORY, subject=_of(library_id)
    )


def latest_check(project: Project, library_id: int) -> JobStatus | None:
    """Return a library's most recent test."""
    return Jobs(project).latest(_of(library_id))


def validity_job(
    job: Job,
    *,
    masks: list[int],
    options: dict[str, Any],
    placement: dict[str, Any] | None,
    cases: str,
) -> dict[str, Any]:
    return check_validity(
        (load_outlined(job.project, mask_id) for mask_id in masks),
        options=Options(**options),
        placement=Placement(**placement) if placement else None,
        cases=cases,
        progress=job.progress,
    ).to_dict()


def _of(library_id: int) -> str:
    return f"validity:{library_id}"
