"""Run a cohort into a folder of results, going on from where an earlier run stopped."""

import json
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from silversmith.batches.journal import Journal
from silversmith.batches.run import Workers
from silversmith.cohorts.cohort import Case, Cohort
from silversmith.cohorts.conventions import conventions
from silversmith.cohorts.find import find_cohort, pair_predictions
from silversmith.cohorts.outcome import Outcome
from silversmith.cohorts.results import TABLES, CohortResults
from silversmith.cohorts.results_folder import CONVENTIONS, JOURNAL, MASKS, REPORT, read_consensus
from silversmith.cohorts.settings import Rules
from silversmith.cohorts.sources import File, file_stamp
from silversmith.cohorts.work import FORMAT, Work, work_through
from silversmith.errors import InputError
from silversmith.io.load import PathLike
from silversmith.io.tables import write_table
from silversmith.io.write import replacing
from silversmith.metrics.scores import OK
from silversmith.progress import Progress, silent
from silversmith.threads import thread_count

_HAS_REFERENCE = "has_reference"
_BUSY_THREADS = 2
_CASES_WORTH_PROCESSES = 40
_PUBLISHED = (REPORT, CONVENTIONS, *(f"{name}.csv" for name in TABLES))


def fuse_cohort(
    masks: PathLike | Sequence[PathLike],
    out: PathLike | None = None,
    *,
    images: str | None = None,
    exclude: Collection[str] = (),
    check_only: bool = False,
    report: bool = True,
    workers: int = 0,
    progress: Progress = silent,
    **rules: Any,
) -> CohortResults:
    """Fuse several raters' masks of many cases, and score each rater.

    Parameters
    ----------
    masks
        A pattern such as ``"DIR/{case}/{rater}.nii.gz"``, a manifest, a folder for each rater,
        or one case's files.
    out
        The folder for the fused masks, the tables and the report. Cases that it already holds,
        from the same files and rules, are not computed again. Without it nothing is written.
    images
        A pattern with ``{case}`` for the grey images, or the name that they have among the masks.
    exclude
        Raters or cases to leave out.
    check_only
        Make only the pre-flight report, and write nothing.
    report
        Whether to write report.html.
    workers
        How many cases run at once; 0 means one for each core.
    progress
        Is told the cases done and their total.
    **rules
        The attributes of `Rules`, such as ``region`` and ``foreground``, and `ReadOptions`.

    Returns
    -------
    CohortResults
        A case with a problem has no scores, and is listed in ``refused`` and ``preflight``.

    Raises
    ------
    InputError
        If no case at all could be scored.
    """
    checked = Rules.of(**rules)
    cohort = find_cohort(masks, images=images, exclude=exclude)
    return run_cohort(
        cohort,
        checked,
        out,
        check_only=check_only,
        report=report,
        workers=workers,
        progress=progress,
    )


def compare_cohort(
    predictions: PathLike,
    references: PathLike,
    out: PathLike | None = None,
    *,
    images: str | None = None,
    exclude: Collection[str] = (),
    check_only: bool = False,
    report: bool = True,
    workers: int = 0,
    progress: Progress = silent,
    **rules: Any,
) -> CohortResults:
    """Score predictions against the references of the same names. See `fuse_cohort`.

    Each side is a folder, or a pattern with ``{case}``; ``{method}`` tells several methods apart.
    The results of `fuse_cohort`, as a folder, stand for their consensus.
    """
    checked = Rules.of(**rules)
    fused = read_consensus(Path(references).expanduser())
    cohort = pair_predictions(predictions, fused or references, images=images, exclude=exclude)
    return run_cohort(
        cohort,
        checked,
        out,
        check_only=check_only,
        report=report,
        workers=workers,
        progress=progress,
    )


def run_cohort(
    cohort: Cohort,
    rules: Rules,
    out: PathLike | None,
    *,
    check_only: bool = False,
    report: bool = True,
    workers: int = 0,
    progress: Progress = silent,
) -> CohortResults:
    """Run a cohort that has been found, as `fuse_cohort` describes."""
    folder = None if out is None or check_only else Path(out).expanduser()
    work = Work(rules, cohort.has_reference, check_only, folder)
    pool = _workers(workers, len(cohort.cases))
    if folder is None:
        done = work_through(cohort, work, earlier=lambda _: None, workers=pool, progress=progress)
        results = CohortResults(done, conventions(cohort, work))
    else:
        results = _resume(cohort, work, folder, pool, progress)
    if results.usable:
        rules.check_label(found=bool((results.cases["status"] == OK).any()))
    elif not check_only:
        if folder is not None:
            write_table(results.preflight, folder / "preflight.csv")
        raise _nothing_scored(results)
    if folder is not None:
        publish(results, folder)
    if folder is not None and report:
        from silversmith.cohorts.report import build_report  # its charts are slow to import

        title = "Predictions against references" if cohort.has_reference else "Consensus of raters"
        with replacing(folder / REPORT) as draft:
            build_report(results, cohort.case, title=title).write(draft)
    return results


def publish(results: CohortResults, folder: Path) -> None:
    """Write the conventions and the tables."""
    with replacing(folder / CONVENTIONS) as draft:
        draft.write_text(json.dumps(results.conventions, indent=2), encoding="utf-8")
    for name, table in results.tables().items():
        write_table(table, folder / f"{name}.csv")


def _workers(count: int, cases: int) -> Workers:
    """Threads start at once, but Python's lock keeps only a few of them busy."""
    many = (count or thread_count()) > _BUSY_THREADS and cases >= _CASES_WORTH_PROCESSES
    return Workers(count=count, isolated=many)


def _resume(
    cohort: Cohort, work: Work, folder: Path, workers: Workers, progress: Progress
) -> CohortResults:
    _check_nothing_is_lost(cohort, folder)
    with Journal(folder / JOURNAL) as journal:
        if journal.get(_HAS_REFERENCE, cohort.has_reference) != cohort.has_reference:
            raise InputError(
                f"{folder} holds the results of another command. Choose another folder."
            )
        journal.add(_HAS_REFERENCE, cohort.has_reference)
        # Tables of an earlier run must not outlive the masks that they describe.
        _remove(folder, _PUBLISHED)

        def stored(key: str) -> Outcome | None:
            record = journal.get(key)
            if record is None or record["format"] != FORMAT:
                return None
            return Outcome.from_dict(record["outcome"])

        def intact(case: Case) -> Outcome | None:
            outcome = stored(_key(case.name, case.structure))
            stamps = outcome.files.items() if outcome else ()
            changed = any(file_stamp(folder / name) != stamp for name, stamp in stamps)
            return None if changed else outcome

        keys = [_key(case.name, case.structure) for case in cohort.cases]
        for key in journal.keys() - {*keys, _HAS_REFERENCE}:
            if gone := stored(key):
                _remove(folder, gone.files)
                journal.add(key, None)
        outcomes = work_through(cohort, work, earlier=intact, workers=workers, progress=progress)
        for outcome in outcomes:
            key = _key(outcome.case, outcome.structure)
            if before := stored(key):
                _remove(folder, before.files.keys() - outcome.files.keys())
            journal.add(key, {"format": FORMAT, "outcome": outcome.to_dict()})
        return CohortResults(filter(None, map(stored, keys)), conventions(cohort, work))


def _check_nothing_is_lost(cohort: Cohort, folder: Path) -> None:
    ours = {folder / name for name in (*_PUBLISHED, MASKS)}
    if (folder / JOURNAL).exists():
        masks = (folder / MASKS).resolve()
        files = (s.path for case in cohort.cases for s in case.sources() if isinstance(s, File))
        in_the_way = next((path for path in files if path.resolve().is_relative_to(masks)), None)
        why = "is one of the inputs"
    else:
        in_the_way, why = min(filter(Path.exists, ours), default=None), "is not from an earlier run"
    if in_the_way:
        raise InputError(f"{in_the_way} {why}, and would be replaced. Choose another folder.")


def _key(case: str, structure: str) -> str:
    return json.dumps([case, structure])


def _remove(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()


def _nothing_scored(results: CohortResults) -> InputError:
    first = results.preflight.drop_duplicates(["level", "kind"])
    causes = first["message"][first["level"] == first["level"].iloc[0]]
    return InputError("\n".join(["No case could be scored.", *causes]))
