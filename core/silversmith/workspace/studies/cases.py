"""What a study's cases are scored against: a project's masks, or a silver standard's truth."""

import xarray as xr

from silversmith.errors import InputError
from silversmith.studies.design import Case, Reference
from silversmith.studies.revisions import put
from silversmith.studies.settings import SILVER_CASES
from silversmith.workspace.jobs.job import Job
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans
from silversmith.workspace.silver_batches import SilverBatches, memory_needed
from silversmith.workspace.studies.store import Studies


def reference_choices(project: Project) -> dict[int, dict[Reference, str]]:
    """Return, by the id of each image, the names of its masks and of its label maps' labels."""
    choices: dict[int, dict[Reference, str]] = {}
    for scan in Scans(project).all():
        if scan.image_id is not None:
            offered = choices.setdefault(scan.image_id, {})
            if scan.kind == "mask":
                offered[Reference(scan.id)] = scan.name
            for label, name in scan.details.get("names", {}).items():
                offered[Reference(scan.id, int(label))] = f"{name} ({scan.name})"
    return choices


def add_silver_cases(
    project: Project, study_id: int, batch_id: int, count: int, structure: str
) -> JobStatus:
    """Queue the adding of a batch's next `count` images, as cases for the structure they show."""
    batches, design = SilverBatches(project), Studies(project).get(study_id).design
    count, info = SILVER_CASES.check(count), batches.get(batch_id)
    present = {case.name for case in design.cases}
    names = {index: f"{info.name} {index + 1}" for index in range(info.count)}
    unused = [(index, name) for index, name in names.items() if name not in present]
    if count > len(unused):
        raise InputError(
            f"{info.name} has {len(unused)} images that the study does not have, and {count} were "
            "asked for. Ask for another number, or make a larger batch."
        )
    return Jobs(project).submit(
        silver_cases_job,
        {
            "study_id": study_id,
            "batch_id": batch_id,
            "structure": structure,
            "wanted": unused[:count],
        },
        title="Making silver standards",
        memory=memory_needed(batches.load(batch_id)),
        subject=_subject(study_id),
    )


def silver_cases_under_way(project: Project, study_id: int) -> JobStatus | None:
    """Return the job that is adding cases to a study, if there is one."""
    job = Jobs(project).latest(_subject(study_id))
    return job if job and not job.finished else None


def _subject(study_id: int) -> str:
    return f"study cases:{study_id}"


def silver_cases_job(
    job: Job, *, study_id: int, batch_id: int, structure: str, wanted: list[tuple[int, str]]
) -> None:
    """Draw the images that are `wanted`, by their number in the batch and their name."""
    batch = SilverBatches(job.project).load(batch_id)
    for done in range(job.checkpoint or 0, len(wanted)):
        job.progress(done, len(wanted))
        index, name = wanted[done]
        silver = batch.draw(index)
        with job.project.write():
            add_silver_case(job.project, study_id, name, structure, silver.image, silver.truth)
            job.save_checkpoint(done + 1)


def add_silver_case(
    project: Project,
    study_id: int,
    name: str,
    structure: str,
    image: xr.DataArray,
    truth: xr.DataArray,
) -> None:
    """Add one silver standard. It is listed nowhere else, and is deleted with the study."""
    scans = Scans(project)
    with project.write():
        stored = scans.add(name, image, hidden=True)
        reference = Reference(scans.add("Truth", truth, image_id=stored.id, hidden=True).id)
        case = Case(
            name,
            stored.id,
            structures=(structure,),
            references={structure: reference},
            known_truth=True,
        )
        Studies(project).revise(study_id, lambda design: put(design, "cases", None, case))
