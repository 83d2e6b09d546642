"""Analyse a reader study, and write its tables and report."""

from pathlib import Path

from silversmith.errors import InputError
from silversmith.io.load import PathLike
from silversmith.io.tables import write_table
from silversmith.io.write import replacing
from silversmith.metrics.settings import DRAWN
from silversmith.progress import Progress, silent
from silversmith.reports.blocks import add_blocks
from silversmith.reports.document import Report
from silversmith.studies.analysis import sections, wording
from silversmith.studies.analysis.findings import TABLES, Findings
from silversmith.studies.analysis.mask_export import TRIALS, write_masks
from silversmith.studies.analysis.settings import MARGIN, REFERENCE, REGION, Options
from silversmith.studies.analysis.trials_table import read_trials
from silversmith.studies.reads import StudyData

REPORT = "report.html"


class StudyResults(Findings):
    """What `analyze_study` returns: each of `TABLES` as a DataFrame, a report, and their files."""

    def report(self) -> Report:
        """Gather every section, with its tables and figures."""
        self.check_scored()
        report = Report(f"Reader study: {self.data.name}")
        for title, section in sections.SECTIONS.items():
            add_blocks(report.heading(title), section(self))
        return report

    def section(self, title: str) -> Report:
        """Return one section of the report, which a notebook displays."""
        self.check_scored()
        if title not in sections.SECTIONS:
            raise InputError(f"There is no section {title!r}. Use {', '.join(sections.SECTIONS)}.")
        report = Report(title)
        add_blocks(report, sections.SECTIONS[title](self))
        return report

    def write(self, folder: PathLike, *, report: bool = True, masks: bool = False) -> Path:
        """Write each table as CSV, and the report. `masks` adds those and their trials.csv."""
        folder = Path(folder)
        if masks and (folder / TRIALS).exists():
            raise InputError(f"{folder} already has a {TRIALS}. Write the masks to another folder.")
        tables = {folder / f"{name}.csv": getattr(self, name) for name in TABLES}
        document = self.report() if report else None
        for path, table in tables.items():
            write_table(table, path)
        if document:
            with replacing(folder / REPORT) as draft:
                document.write(draft)
        else:
            (folder / REPORT).unlink(missing_ok=True)  # It would contradict the tables.
        if masks:
            write_masks(self, folder)
        return folder

    def check_scored(self) -> None:
        if not self.targets:
            raise InputError(f"{self.data.name} has no mask to score. Wait for a submitted trial.")

    def __str__(self) -> str:
        table = sections.verdict(self).to_string(index=False)
        reference = f"Accuracy is against {wording.reference_in_words(self)}."
        return "\n".join(
            [wording.headline(self), reference, "", table, "", *sections.conclusions(self)]
        )

    def _repr_html_(self) -> str:
        return self.section("Overview")._repr_html_()


def analyze_study(
    study: StudyData | PathLike,
    *,
    reference: str = REFERENCE.default,
    region: str = REGION.default,
    drawn: str = DRAWN.default,
    margin: float = MARGIN.default,
    resample: bool = False,
    progress: Progress = silent,
) -> StudyResults:
    """Measure the accuracy, precision and efficiency of a reader study, and compare its methods.

    Parameters
    ----------
    study : StudyData or path
        From `read_trials` or `simulate_study`, or a table of trials that needs no options to read.
    reference : {"auto", "independent", "manual", "pooled"}
        What accuracy is measured against: the cases' own references, the STAPLE of the manual
        method, or that of all methods. A reader's own masks never count in their reference.
        "auto" takes the first that the study has for every case.
    region : {"box", "image", "disputed"}
        The voxels that STAPLE and the rates count, as in `staple`.
    drawn : {"phases", "slices", "all"}
        Where the reference counts as drawn, as in `compare`. With "phases", a reference that keeps
        to one slice of a volume counts on that slice only.
    margin : float
        The loss of Dice up to which a method is non-inferior.
    resample : bool
        Resample masks on other grids, instead of refusing them.

    References
    ----------
    Cates, Whitaker and Jones, Medical Image Analysis 9:566-578, 2005.

    Examples
    --------
    >>> from silversmith.studies.analysis.simulated import simulate_study
    >>> results = analyze_study(simulate_study(readers=4, cases=3, rng=0))
    >>> results.summary.columns.tolist()
    ['method', 'metric', 'mean', 'sd', 'low', 'high']
    """
    options = Options(
        reference=reference, region=region, drawn=drawn, margin=margin, resample=resample
    )
    data = study if isinstance(study, StudyData) else read_trials(study)
    results = StudyResults(data, options, progress=progress)
    results.check_scored()
    return results
