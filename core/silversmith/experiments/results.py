"""The results of an experiment: its verdict, tables, charts and report."""

from os import PathLike
from pathlib import Path

import pandas as pd

from silversmith.errors import InputError
from silversmith.experiments import exhibits, sections, tables
from silversmith.experiments.manifest import Manifest
from silversmith.experiments.mistakes import check_known
from silversmith.experiments.sections import SECTIONS
from silversmith.experiments.trials import Inspection, Trials, trials_in
from silversmith.experiments.tuning import Tuning
from silversmith.io.tables import write_table
from silversmith.io.write import replacing
from silversmith.reports.blocks import Block, Exhibit, add_blocks, as_html, as_text
from silversmith.reports.document import Report

REPORT = "report.html"


class Results(Trials):
    """What `evaluate` returns.

    Methods that take a `segmenter` describe its best variant. Its name may be left out where the
    plan has only one.
    """

    def __repr__(self) -> str:
        return as_text(self._findings())

    def _repr_html_(self) -> str:
        return as_html(self._findings())

    def _findings(self) -> list[Block]:
        if not self.tunings:
            return ["No image has been seen by every setting of a segmenter yet."]
        causes = sections.failures(self)
        return [*sections.findings(self), *([causes] if len(causes) else [])]

    def best(self, segmenter: str = "") -> Tuning:
        """The best `settings`, their held-out `score`, and the `near_equal` values."""
        by_name = {tuning.segmenter.name: tuning for tuning in self.tunings}
        if not segmenter and len(by_name) != 1:
            raise InputError(f"The results are of {list(by_name)}. Name one of them.")
        check_known(name := segmenter or next(iter(by_name)), by_name, "segmenter")
        return by_name[name]

    def scores(self) -> pd.DataFrame:
        """The long score table, with failures as rows."""
        return tables.scores(self)

    def summary(self) -> pd.DataFrame:
        """Each setting's mean score with its interval, and its number of failures."""
        return tables.summary(self)

    def by_shape(self, segmenter: str = "") -> pd.DataFrame:
        """Mean and deviation for each shape, with the failure rate: the paper's Tables 1 to 3."""
        return tables.by_shape(self, self.best(segmenter).place)

    def deviation(self, segmenter: str = "") -> dict[str, float] | None:
        """The paper's Table 4, or None if no two images have the same truth."""
        return tables.deviation(self, self.best(segmenter).place)

    def size_agreement(self, segmenter: str = "") -> pd.DataFrame:
        """Measured against true size: ρ, slope, intercept and Bland-Altman limits."""
        return tables.size_agreement(self, self.best(segmenter).place)

    def sweeps(self, segmenter: str = "") -> list[Exhibit]:
        """A curve for each swept setting, and then a heat map for each pair."""
        return list(exhibits.sweeps(self, self.best(segmenter)))

    def robustness(self) -> list[Exhibit]:
        """A curve for each factor that the plan varies, and then the score against true size."""
        return list(exhibits.robustness(self))

    def worst(self, segmenter: str = "", *, rank: int = 0) -> Inspection:
        """The image with the lowest score, or the next ones by `rank`, with truth and result."""
        rows = self.of(self.best(segmenter).place).sort_values("score", kind="stable")
        return self.inspect(trials_in(rows)[rank])

    def report(self) -> Report:
        """All sections, and the manifest that runs the experiment again."""
        return self._report(Manifest(self.plan))

    def write(self, folder: str | PathLike[str]) -> Path:
        """Write the tables, the manifest with its inputs, and the report. Return its path."""
        folder, manifest = Path(folder), Manifest(self.plan)
        manifest.write(folder)
        write_table(self.scores(), folder / "scores.csv")
        write_table(self.summary(), folder / "summary.csv")
        with replacing(folder / REPORT) as draft:
            self._report(manifest).write(draft)
        return folder / REPORT

    def _report(self, manifest: Manifest) -> Report:
        report = Report(self.plan.title)
        if len(self.table) < self.plan.size:
            report.notice(f"Only {len(self.table):,} of {self.plan.size:,} trials have run.")
        for title, section in SECTIONS.items() if self.tunings else ():
            add_blocks(report.heading(title), section(self))
        return report.heading("Manifest").text(manifest.instructions).listing(manifest.text)
