"""The work on one case, as a pure function, and on all cases that have no valid outcome yet."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from silversmith.batches.failures import Failure
from silversmith.batches.run import Workers, run_batch
from silversmith.cohorts.cohort import REFERENCE, Case, Cohort
from silversmith.cohorts.fusing import fuse, structure_groups
from silversmith.cohorts.gather import CaseRefusedError, Gathering, gather
from silversmith.cohorts.outcome import Finding, Outcome, Verdict
from silversmith.cohorts.preflight import inspect
from silversmith.cohorts.results_folder import masks_folder
from silversmith.cohorts.scoring import score_predictions, score_raters
from silversmith.cohorts.settings import Rules
from silversmith.cohorts.sources import digest, file_stamp
from silversmith.phrases import listed
from silversmith.progress import Progress
from silversmith.threads import cached_property

FORMAT = 1
"""The version of stored outcomes and conventions."""


@dataclass(frozen=True)
class Work:
    """What is done with each case.

    Attributes
    ----------
    check_only
        Stop after the pre-flight checks.
    folder
        The folder of results. Without one, no masks are written.
    """

    rules: Rules
    has_reference: bool
    check_only: bool = False
    folder: Path | None = None

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that outcomes depend on, apart from the cases' files."""
        software = [FORMAT, version("silversmith")]
        return digest([*software, self.rules.to_dict(), self.has_reference, self.check_only])

    def __call__(self, case: Case) -> Outcome:
        # The stamp is taken first, so that a file that changes meanwhile is read again next time.
        outcome = Outcome(
            case.name,
            case.structure,
            list(case.masks),
            stamp=case.stamp,
            fingerprint=self.fingerprint,
        )
        if not case.masks or (self.has_reference and list(case.masks) == [REFERENCE]):
            return outcome
        try:
            self._check_raters(case)
            gathering = gather(case, self.rules, has_reference=self.has_reference)
        except CaseRefusedError as error:
            return replace(outcome, findings=error.findings)
        findings = inspect(gathering, self.rules)
        outcome = replace(outcome, findings=findings, structures=list(gathering.marks))
        if self.check_only or outcome.problems:
            return outcome
        if self.has_reference:
            verdicts = score_predictions(gathering, tolerance=self.rules.tolerance)
            return replace(outcome, verdicts=list(verdicts))
        return self._fused(case, gathering, outcome)

    def _check_raters(self, case: Case) -> None:
        if self.has_reference and REFERENCE not in case.masks:
            message = f"{case.name} has no reference. Add it, or exclude the case."
        elif len(case.masks) < 2:
            message = f"Only {listed(case.masks)} has a mask, and a consensus needs two. Add one."
        else:
            return
        raise CaseRefusedError(Finding("problem", "missing", "", message))

    def _fused(self, case: Case, gathering: Gathering, outcome: Outcome) -> Outcome:
        verdicts: list[Verdict] = []
        cautions: dict[str, None] = {}
        files = {}
        groups = structure_groups(gathering, self.rules)
        for names in groups:
            layer = fuse(gathering, names, self.rules)
            if names:
                verdicts += score_raters(gathering, layer, tolerance=self.rules.tolerance)
            cautions |= dict.fromkeys(layer.fusion.cautions)
            if self.folder is not None:
                apart = self.rules.separately or len(groups) > 1
                alone = case.structure or ("".join(names) if apart else "")
                folder = self.folder / masks_folder(case.name, alone)
                like = next(iter(case.masks.values())).name
                for path in layer.write(folder, like=like, chosen=bool(alone)):
                    files[path.relative_to(self.folder).as_posix()] = file_stamp(path)
        findings = [*outcome.findings, *(Finding("warning", "fit", "", each) for each in cautions)]
        if len(groups) > 1 and not self.rules.separately:
            findings.append(
                Finding("note", "labels", "", "Structures overlap, so each was fused on its own.")
            )
        return replace(outcome, findings=findings, verdicts=verdicts, files=files)


def work_through(
    cohort: Cohort,
    work: Work,
    *,
    earlier: Callable[[Case], Outcome | None],
    workers: Workers,
    progress: Progress,
) -> Iterator[Outcome]:
    """Yield, as they finish, the outcomes of the cases whose `earlier` one does not hold.

    A case that had a problem is tried again, since its cause may have been mended.
    """
    work.rules.check_raters(cohort.raters)

    def holds(case: Case) -> bool:
        outcome = earlier(case)
        if outcome is None or outcome.problems:
            return False
        return (outcome.fingerprint, outcome.stamp) == (work.fingerprint, case.stamp)

    left = [case for case in cohort.cases if not holds(case)]
    total = len(cohort.cases)
    results = run_batch(
        work,
        left,
        workers=workers,
        progress=lambda done, _: progress(total - len(left) + done, total),
    )
    with closing(results):
        for case, result in results:
            if isinstance(result, Failure):
                problem = Finding("problem", "failed", "", result.message)
                yield Outcome(case.name, case.structure, list(case.masks), [problem])
            else:
                yield result
