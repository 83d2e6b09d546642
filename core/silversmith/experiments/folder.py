"""Experiments that live in a folder, as from Python and the command line."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from os import PathLike
from pathlib import Path

import pandas as pd

from silversmith.batches.journal import Journal
from silversmith.batches.run import Workers
from silversmith.errors import InputError
from silversmith.experiments.fingerprints import digest
from silversmith.experiments.outcomes import Outcome
from silversmith.experiments.plan import Plan, Trial
from silversmith.experiments.plan_file import read_plan
from silversmith.experiments.results import Results
from silversmith.experiments.run import run_plan, suited_workers
from silversmith.experiments.settings import FORMAT
from silversmith.io.tables import write_table
from silversmith.io.write import write
from silversmith.progress import Progress, silent

JOURNAL = "trials.jsonl"


def evaluate(
    plan: Plan | str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    workers: int | Workers = 0,
    scheduler: str | None = None,
    retry: bool = False,
    progress: Progress = silent,
) -> Results:
    """Run a plan's segmenters on its images, and analyse their scores.

    Parameters
    ----------
    plan
        A `Plan`, or the path of its TOML file.
    out
        A folder for the tables and the report. Trials that it already holds are not run again,
        so an interrupted run resumes and a wider grid costs only its new settings.
    workers
        How many images are worked on at once; 0 means one for each core.
    scheduler
        The address of a dask.distributed scheduler, to be used in place of this machine.
    retry
        Whether to run those trials again that ended in an error, a crash or a time-out.
    progress
        Called with the trials done and their total.

    Examples
    --------
    >>> import silversmith as ss
    >>> star = ss.builtin_shape("star", ss.Grid.create("yx", (64, 64)))
    >>> images = ss.RealImages([(star * 100.0, star)])
    >>> ss.evaluate(Plan(images, [ss.Segmenter("threshold")])).best().score.value > 0.95
    True
    """
    plan = plan if isinstance(plan, Plan) else read_plan(plan)
    plan.check_ready()
    if not isinstance(workers, Workers):
        workers = suited_workers(plan, count=workers)
    workers = replace(workers, scheduler=scheduler or workers.scheduler)
    run = partial(run_plan, plan, workers=workers, retry=retry, progress=progress)
    if out is None:
        kept = _MemoryRecord()
        run(kept)
        return Results(plan, kept.outcomes(), kept.mask)
    with _locked(Path(out)), Journal(Path(out, JOURNAL)) as journal:
        record = FolderRecord(plan, journal)
        best = run(record)
        # The folder may also hold the robustness of what was best in a narrower grid.
        planned = ((t, o) for t, o in record.outcomes() if not t.condition or t.variant in best)
        results = Results(plan, planned, record.mask)
        results.write(out)
    return results


def export_images(
    plan: Plan | str | PathLike[str],
    folder: str | PathLike[str],
    *,
    format: str = FORMAT.default,
    progress: Progress = silent,
) -> None:
    """Write a plan's images without their truth, for a segmenter on another machine.

    The files have hashes for names, and are written in the order of those. ``starts.csv`` gives
    each image's starting point. Read the results back with `Imported`.
    """
    plan = plan if isinstance(plan, Plan) else read_plan(plan)
    folder, format, starts = Path(folder), FORMAT.check(format), []
    if folder.is_dir() and any(folder.iterdir()):
        raise InputError(f"{folder} holds other files. Export into a new or empty folder.")
    images, conditions = range(plan.images.count), range(len(plan.conditions))
    order = sorted((plan.task_name(i, c), i, c) for i in images for c in conditions)
    for done, (name, image, condition) in enumerate(order, 1):
        task = plan.task(image, condition, plan.images.case(image, plan.conditions[condition]))
        path = write(task.image, folder / f"{name}.{format}")
        starts.append({"file": path.name, **(task.start or {})})
        progress(done, len(order))
    write_table(pd.DataFrame(starts), folder / "starts.csv")


class FolderRecord:
    """Files each outcome under a hash of all that led to it, so that none is used once stale."""

    def __init__(self, plan: Plan, journal: Journal) -> None:
        self._plan, self._journal = plan, journal
        common = digest(
            version("silversmith"),
            plan.images.fingerprint,
            asdict(plan.start),
            plan.failure.time_limit,
            plan.tolerance,
        )
        code = {each: each.method.fingerprint for each in plan.segmenters}
        self._variants = [
            digest(common, code[each.segmenter], each.settings)[:16] for each in plan.variants
        ]

    def outcomes(self) -> Iterator[tuple[Trial, Outcome]]:
        places: dict[str, list[int]] = {}
        for place, name in enumerate(self._variants):
            places.setdefault(name, []).append(place)
        conditions = {str(each): place for place, each in enumerate(self._plan.conditions)}
        for key in self._journal:
            name, condition, image = key.split("/")
            if name in places and condition in conditions and int(image) < self._plan.images.count:
                outcome = Outcome(**self._journal[key])
                for variant in places[name]:
                    yield Trial(int(image), conditions[condition], variant), outcome

    def add(self, trial: Trial, outcome: Outcome) -> None:
        self._journal.add(self._key(trial), vars(outcome))

    def mask(self, trial: Trial) -> str:
        return str(self._journal[self._key(trial)]["mask"])

    def _key(self, trial: Trial) -> str:
        condition = self._plan.conditions[trial.condition]
        return f"{self._variants[trial.variant]}/{condition}/{trial.image}"


class _MemoryRecord:
    def __init__(self) -> None:
        self._outcomes: dict[Trial, Outcome] = {}

    def outcomes(self) -> Iterator[tuple[Trial, Outcome]]:
        return iter(self._outcomes.items())

    def add(self, trial: Trial, outcome: Outcome) -> None:
        self._outcomes[trial] = outcome

    def mask(self, trial: Trial) -> str:
        return self._outcomes[trial].mask


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / JOURNAL).open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Another run is writing to {folder}. Wait for it, or choose another folder."
            ) from None
        yield
