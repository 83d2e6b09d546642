"""A cohort's outcomes as tables."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from silversmith.cohorts.cohort import REFERENCE, in_order, listed
from silversmith.cohorts.drawings import OBJECT
from silversmith.cohorts.gather import ON_VALUES, one_structure
from silversmith.cohorts.outcome import LEVELS, Finding, Outcome
from silversmith.cohorts.volumes import size_bias, volume_agreement
from silversmith.metrics.scores import (
    BOTH_EMPTY,
    FAILED,
    FAILURE,
    MISSING,
    OK,
    ScoreColumns,
)
from silversmith.metrics.summary import summarize
from silversmith.threads import cached_property

TABLES = ("preflight", "scores", "summary", "cases", "bias", "icc", "pairwise", "pairwise_summary")

_FINDING_COLUMNS = ("level", "case", "structure", "rater", "kind", "message")
# With fewer of its cells filled, a grid is one in which each case has raters of its own.
_CROSSED_SHARE = 0.25


class Question(NamedTuple):
    """A finding that has answers, and the cases to which the same answers apply."""

    finding: Finding
    cases: set[str]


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
    conventions : dict
        The settings, definitions and versions.
    """

    def __init__(self, outcomes: Iterable[Outcome], conventions: Mapping[str, Any]) -> None:
        self.conventions = dict(conventions)
        self.has_reference = conventions["against"] == "reference"
        self.key = "method" if self.has_reference else "rater"
        self.raters = [r for r in conventions["raters"] if not self.has_reference or r != REFERENCE]
        self._asked: dict[str, Question] = {}
        self._scores = ScoreColumns("case", self.key, "structure")
        self._pairwise = ScoreColumns("case", "rater", "other", "structure")
        self._cases: list[dict[str, Any]] = []
        self._units = dict.fromkeys(
            ["sensitivity", "specificity"] * (not self.has_reference) + ["dice"], ""
        )
        self._findings: list[tuple[str, ...]] = []
        # Outcomes are read once and without their scores kept, as there may be thousands.
        heads = [self._add(outcome) for outcome in outcomes]
        self.case_names = sorted({head.case for head in heads}, key=in_order)
        self._places = {case: place for place, case in enumerate(self.case_names)}
        self.structures, names = self._structures(heads)
        self._plain = bool(names)
        self._add_absences(heads, names)
        self.scores = self._by_case(self._scores.table(), names)
        self.pairwise = self._by_case(self._pairwise.table(), names)
        self.cases = self._case_table(names)
        self._add_cohort_findings()
        findings = sorted(
            self._findings,
            key=lambda row: (LEVELS.index(row[0]), self._places.get(row[1], -1), row[2]),
        )
        self.preflight = pd.DataFrame(findings, columns=_FINDING_COLUMNS, dtype=str)
        self.stamps = {(head.case, head.structure): head.stamp for head in heads}
        self.present = {(head.case, rater) for head in heads for rater in head.raters}

    @property
    def refused(self) -> list[str]:
        """The cases that have a problem, and so no scores."""
        return list(self.preflight["case"][self.preflight["level"] == "problem"].unique())

    @property
    def questions(self) -> list[Question]:
        """What an option would settle, each kind once: problems first, then the commonest."""
        return sorted(
            self._asked.values(),
            key=lambda each: (LEVELS.index(each.finding.level), -len(each.cases)),
        )

    @property
    def scored(self) -> bool:
        """Whether there are scores: the run was more than a check, and some case was usable."""
        return bool(self.conventions["scored"] and self.usable)

    @property
    def usable(self) -> int:
        """The number of cases that were scored, or are ready to be."""
        return int(self.cases["case"][self.cases["status"].isin([OK, BOTH_EMPTY])].nunique())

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
        levels = Counter(self.preflight["level"])
        total, refused = len(self.case_names), len(self.refused)
        verb = "scored" if self.conventions["scored"] else "ready"
        counts = [
            (refused, "with a problem"),
            (levels["warning"], "warning" + "s" * (levels["warning"] != 1)),
        ]
        rest = "".join(f", {count} {what}" for count, what in counts if count)
        return f"{self.usable} of {total} case{'s' * (total != 1)} {verb}{rest}."

    def __repr__(self) -> str:
        return f"<{self.headline()} Tables: {', '.join(self.tables())}>"

    def _repr_html_(self) -> str:
        return f"<p>{self.headline()}</p>{self.cases.head(10).to_html(index=False, border=0)}"

    def _add(self, outcome: Outcome) -> Outcome:
        for finding in outcome.findings:
            self._find(finding, outcome.case, outcome.structure)
            if finding.answers:
                asked = self._asked.setdefault(repr(finding.answers), Question(finding, set()))
                asked.cases.add(outcome.case)
        for verdict in outcome.verdicts:
            for rater, readings in verdict.scores.items():
                self._scores.add((outcome.case, rater, verdict.structure), readings)
                self._units |= {metric: unit for metric, _, unit, _ in readings}
            for (i, rater), (j, other) in combinations(
                enumerate(outcome.raters if verdict.pairwise else ()), 2
            ):
                dice = verdict.pairwise[i][j]
                reading = ("pairwise_dice", dice, "", BOTH_EMPTY if math.isnan(dice) else OK)
                self._pairwise.add((outcome.case, rater, other, verdict.structure), [reading])
            self._add_case(outcome, verdict.structure, OK, verdict.facts)
        return replace(outcome, findings=outcome.problems, verdicts=(), files={})

    def _add_case(
        self, head: Outcome, structure: str, status: str, facts: Mapping[str, Any]
    ) -> None:
        count = sum(rater in self.raters for rater in head.raters)
        keys = {"case": head.case, "structure": structure, "status": status, f"{self.key}s": count}
        self._cases.append(keys | {"disagreement": math.nan, **facts})

    def _find(self, finding: Finding, case: str = "", structure: str = "") -> None:
        self._findings.append(
            (finding.level, case, structure, finding.rater, finding.kind, finding.message)
        )

    def _structures(self, heads: list[Outcome]) -> tuple[list[str], dict[str, str]]:
        """List the structures, and give one name to the object of plain masks in all cases."""
        found = {
            name
            for head in heads
            for name in ([head.structure] if head.structure else head.structures)
        }
        label = self.conventions["settings"]["label"]
        plain = label is None and all(len(h.structures) <= 1 and not h.structure for h in heads)
        if plain and (name := one_structure(found)):
            name = OBJECT if name in ON_VALUES else name
            return [name], dict.fromkeys(found, name)
        return sorted(found, key=in_order) or [OBJECT], {}

    def _add_absences(self, heads: list[Outcome], names: Mapping[str, str]) -> None:
        """Add rows for what has no scores: refused cases, missing files, and what nobody drew."""
        counts = [len(head.raters) for head in heads if head.raters]
        filled = sum(counts) / max(len(counts), 1) / len(self.conventions["raters"])
        crossed = self.has_reference or filled >= _CROSSED_SHARE
        if not crossed:
            message = (
                "Most raters have few of the cases, so their absences are not listed as missing."
            )
            self._find(Finding("warning", "missing", "", message))
        for head in heads:
            present = [rater for rater in head.raters if rater in self.raters]
            for rater in self.raters if crossed else ():
                if rater not in present:
                    message = f"There is no file of {rater}. It counts as missing, not as empty."
                    self._find(
                        Finding("warning", "missing", rater, message), head.case, head.structure
                    )
                    self._scores.add(
                        (head.case, rater, head.structure), [(FAILURE, math.nan, "", MISSING)]
                    )
            if head.problems:
                self._add_refusal(head, present)
            elif not present:
                self._add_case(head, head.structure, MISSING, {})
            else:
                self._add_undrawn(
                    head, present, {names.get(name, name) for name in head.structures}
                )

    def _add_refusal(self, head: Outcome, present: list[str]) -> None:
        causes = {problem.rater: f"{FAILED}: {problem.message}" for problem in head.problems}
        first = next(iter(causes.values()))
        for rater in present:
            self._scores.add(
                (head.case, rater, head.structure),
                [(FAILURE, math.nan, "", causes.get(rater, first))],
            )
        self._add_case(head, head.structure, first, {})

    def _add_undrawn(self, head: Outcome, present: list[str], drawn: set[str]) -> None:
        for structure in [head.structure] if head.structure else self.structures:
            if structure not in drawn:
                readings = [
                    (metric, math.nan, unit, BOTH_EMPTY) for metric, unit in self._units.items()
                ]
                for rater in present:
                    self._scores.add((head.case, rater, structure), readings)
                self._add_case(head, structure, BOTH_EMPTY, {})
            elif not self.conventions["scored"]:
                self._add_case(head, structure, OK, {})

    def _add_cohort_findings(self) -> None:
        for note in self.conventions["notes"]:
            self._find(Finding("warning", "files", "", note))
        for message in self._unevenness():
            self._find(Finding("warning", "labels", "", message))
        units = self.scores["unit"][self.scores["metric"] == "volume"].unique()
        if len(units := [unit for unit in units if unit]) > 1:
            message = (
                f"Volumes are in {listed(units)}, so they and the distances are summarised apart."
            )
            self._find(Finding("warning", "grid", "", message))

    def _unevenness(self) -> Iterator[str]:
        empty = self.cases[self.cases["status"] == BOTH_EMPTY]
        for structure, cases in empty.groupby("structure", sort=False)["case"]:
            yield f"Nobody drew {structure} in {listed(list(cases))}. That counts as both empty."

    def _by_case(self, table: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
        table["structure"] = table["structure"].replace(dict(names))
        structures = {name: place for place, name in enumerate(["", *self.structures])}
        order = np.lexsort([table["structure"].map(structures), table["case"].map(self._places)])
        return table.take(order).reset_index(drop=True)

    def _case_table(self, names: Mapping[str, str]) -> pd.DataFrame:
        def urgency(row: dict[str, Any]) -> tuple[bool, float, int, str]:
            agreement = 1 - row["disagreement"] if row["disagreement"] >= 0 else math.inf
            usable = row["status"] in (OK, BOTH_EMPTY)
            return usable, agreement, self._places[row["case"]], row["structure"]

        table = pd.DataFrame(sorted(self._cases, key=urgency))
        table["structure"] = table["structure"].replace(dict(names))
        kinds = {
            "iterations": "Int64",
            "ties": "Int64",
            "vote_ties": "Int64",
            "converged": "boolean",
        }
        return table.astype({column: kind for column, kind in kinds.items() if column in table})
