"""A cohort's outcomes as tables."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from silversmith.cohorts.cohort import REFERENCE
from silversmith.cohorts.outcome import LEVELS, Outcome
from silversmith.cohorts.tabulate import USABLE, Tabulation
from silversmith.cohorts.volumes import size_bias, volume_agreement
from silversmith.metrics.summary import summarize
from silversmith.phrases import counted
from silversmith.threads import cached_property

TABLES = ("preflight", "scores", "summary", "cases", "bias", "icc", "pairwise", "pairwise_summary")


class CohortResults:
    """The tables of a cohort. Each is also a CSV file of the same name in the folder of results.

    Attributes
    ----------
    scores : DataFrame
        The long table, by case, rater (or method) and structure. What is missing or failed is a
        row too.
    cases : DataFrame
        Each case and structure, those that were not scored first and then by disagreement.
    pairwise : DataFrame
        Dice for each case, structure and pair of raters, in the form of `scores`.
    preflight : DataFrame
        Every finding, the gravest first.
    questions : list of Question
        What an option would settle, each kind once: problems first, then the commonest.
    conventions : dict
        The settings, definitions and versions.
    """

    def __init__(self, outcomes: Iterable[Outcome], conventions: Mapping[str, Any]) -> None:
        self.conventions = dict(conventions)
        self.has_reference = conventions["against"] == "reference"
        self.key = "method" if self.has_reference else "rater"
        self.raters = [r for r in conventions["raters"] if not self.has_reference or r != REFERENCE]
        rows = Tabulation(outcomes, conventions, self.key, self.raters)
        self.scores, self.pairwise = rows.scores(), rows.pairwise()
        self.cases, self.preflight = rows.cases(), rows.preflight()
        self.case_names, self.structures = rows.case_names, rows.structures
        self.questions = sorted(
            rows.questions.values(),
            key=lambda each: (LEVELS.index(each.finding.level), -len(each.cases)),
        )
        self.stamps = {(head.case, head.structure): head.stamp for head in rows.heads}
        self.present = {(head.case, rater) for head in rows.heads for rater in head.raters}
        self._plain = bool(rows.renamed)

    @property
    def refused(self) -> list[str]:
        """The cases that have a problem, and so no scores."""
        return list(self.preflight["case"][self.preflight["level"] == "problem"].unique())

    @property
    def scored(self) -> bool:
        """Whether there are scores: the run was more than a check, and some case was usable."""
        return bool(self.conventions["scored"] and self.usable)

    @property
    def usable(self) -> int:
        """The number of cases that were scored, or are ready to be."""
        return int(self.cases["case"][self.cases["status"].isin(USABLE)].nunique())

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each rater's mean, interval and median by structure and metric, with all that failed."""
        return summarize(self.scores, by=[self.key, "structure"])

    @cached_property
    def pairwise_summary(self) -> pd.DataFrame:
        """The same for each pair of raters."""
        return summarize(self.pairwise, by=["rater", "other", "structure"])

    @cached_property
    def bias(self) -> pd.DataFrame:
        """How much larger each rater draws than the consensus or the reference."""
        return size_bias(self.scores, self.key)

    @cached_property
    def icc(self) -> pd.DataFrame:
        """The intraclass correlation of volumes: of all raters, or of method and reference."""
        return volume_agreement(self.scores, self.key)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables that apply, by name."""
        names = [name for name in TABLES if not (self.has_reference and "pairwise" in name)]
        return {
            name: getattr(self, name)
            for name in (names if self.conventions["scored"] else TABLES[:1])
        }

    def as_drawn(self, structure: str) -> str:
        """Return what a case calls a structure of the tables; nothing for that of plain masks."""
        return "" if self._plain else structure

    def headline(self) -> str:
        """Say in one sentence how the run went."""
        verb = "scored" if self.conventions["scored"] else "ready"
        parts = [f"{self.usable:,} of {counted(len(self.case_names), 'case')} {verb}"]
        if self.refused:
            parts.append(f"{len(self.refused):,} with a problem")
        if warnings := int((self.preflight["level"] == "warning").sum()):
            parts.append(counted(warnings, "warning"))
        return ", ".join(parts) + "."

    def __repr__(self) -> str:
        return f"<{self.headline()} Tables: {', '.join(self.tables())}>"

    def _repr_html_(self) -> str:
        return f"<p>{self.headline()}</p>{self.cases.head(10).to_html(index=False, border=0)}"
