"""Lay outcomes out as tables, with a row also for everything that has no score."""

import math
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from silversmith.cohorts.cohort import in_order
from silversmith.cohorts.drawings import OBJECT
from silversmith.cohorts.gather import ON_VALUES, one_structure
from silversmith.cohorts.outcome import LEVELS, Answer, Finding, Outcome, Verdict
from silversmith.metrics.scores import BOTH_EMPTY, FAILED, FAILURE, MISSING, OK, ScoreColumns
from silversmith.phrases import listed

USABLE = (OK, BOTH_EMPTY)
"""The statuses of a case that was scored."""

_FINDING_COLUMNS = ("level", "case", "structure", "rater", "kind", "message")
_FACT_TYPES = dict.fromkeys(["iterations", "ties", "vote_ties"], "Int64") | {"converged": "boolean"}
# With fewer of its cells filled, a grid is one in which each case has raters of its own.
_CROSSED_SHARE = 0.25


class Question(NamedTuple):
    """A finding that has answers, and the cases to which the same answers apply."""

    finding: Finding
    cases: set[str]


class Tabulation:
    """Takes outcomes in any order, once, and gives each table once.

    Parameters
    ----------
    raters
        Those who get scores, under the column `key`.

    Attributes
    ----------
    heads
        The outcomes without their scores.
    renamed
        The one name of the object of plain masks, by the names that cases have for it.
    """

    def __init__(
        self,
        outcomes: Iterable[Outcome],
        conventions: Mapping[str, Any],
        key: str,
        raters: Sequence[str],
    ) -> None:
        self._conventions, self._key, self._raters = conventions, key, raters
        self._scores = ScoreColumns("case", key, "structure")
        self._pairwise = ScoreColumns("case", "rater", "other", "structure")
        self._cases: list[dict[str, Any]] = []
        self._findings: list[tuple[str, ...]] = []
        self._units = dict.fromkeys(
            ["dice", *["sensitivity", "specificity"] * (key == "rater")], ""
        )
        self._volume_units: set[str] = set()
        self.questions: dict[str, Question] = {}
        self.heads = [self._add(outcome) for outcome in outcomes]
        self.case_names = sorted({head.case for head in self.heads}, key=in_order)
        self._places = {case: place for place, case in enumerate(self.case_names)}
        self.structures, self.renamed = self._name_structures()
        self._add_absences()
        self._add_cohort_findings()

    def scores(self) -> pd.DataFrame:
        return self._by_case(self._scores.table())

    def pairwise(self) -> pd.DataFrame:
        return self._by_case(self._pairwise.table())

    def cases(self) -> pd.DataFrame:
        def urgency(row: dict[str, Any]) -> tuple[bool, float, int, str]:
            agreement = 1 - row["disagreement"] if row["disagreement"] >= 0 else math.inf
            return row["status"] in USABLE, agreement, self._places[row["case"]], row["structure"]

        table = pd.DataFrame(sorted(self._cases, key=urgency))
        table["structure"] = table["structure"].replace(self.renamed)
        return table.astype({name: kind for name, kind in _FACT_TYPES.items() if name in table})

    def preflight(self) -> pd.DataFrame:
        def gravity(row: tuple[str, ...]) -> tuple[int, int, str]:
            level, case, structure, *_ = row
            return LEVELS.index(level), self._places.get(case, -1), structure

        return pd.DataFrame(
            sorted(self._findings, key=gravity), columns=_FINDING_COLUMNS, dtype=str
        )

    def _add(self, outcome: Outcome) -> Outcome:
        for finding in outcome.findings:
            self._add_finding(finding, outcome.case, outcome.structure)
        for verdict in outcome.verdicts:
            self._add_verdict(outcome, verdict)
        return replace(outcome, findings=outcome.problems, verdicts=(), files={})

    def _add_verdict(self, outcome: Outcome, verdict: Verdict) -> None:
        for rater, readings in verdict.scores.items():
            self._scores.add((outcome.case, rater, verdict.structure), readings)
            self._units |= {metric: unit for metric, _, unit, _ in readings}
            self._volume_units.add(self._units["volume"])
        for one, other in combinations(range(len(verdict.pairwise)), 2):
            dice = verdict.pairwise[one][other]
            keys = (outcome.case, outcome.raters[one], outcome.raters[other], verdict.structure)
            status = BOTH_EMPTY if math.isnan(dice) else OK
            self._pairwise.add(keys, [("pairwise_dice", dice, "", status)])
        self._add_case(outcome, verdict.structure, OK, **verdict.facts)

    def _add_case(self, head: Outcome, structure: str, status: str, **facts: object) -> None:
        count = sum(rater in self._raters for rater in head.raters)
        keys = {"case": head.case, "structure": structure, "status": status, f"{self._key}s": count}
        self._cases.append(keys | {"disagreement": math.nan, **facts})

    def _add_finding(self, finding: Finding, case: str = "", structure: str = "") -> None:
        row = (finding.level, case, structure, finding.rater, finding.kind, finding.message)
        self._findings.append(row)
        if finding.answers:
            question = self.questions.setdefault(repr(finding.answers), Question(finding, set()))
            question.cases.update([case] if case else [])

    def _add_failure(self, head: Outcome, rater: str, status: str) -> None:
        self._scores.add((head.case, rater, head.structure), [(FAILURE, math.nan, "", status)])

    def _warn(self, kind: str, message: str) -> None:
        self._add_finding(Finding("warning", kind, "", message))

    def _name_structures(self) -> tuple[list[str], dict[str, str]]:
        found = {name for head in self.heads for name in (head.structure, *head.structures) if name}
        plain = all(len(head.structures) <= 1 and not head.structure for head in self.heads)
        unchosen = self._conventions["settings"]["label"] is None
        if plain and unchosen and (name := one_structure(found)):
            name = OBJECT if name in ON_VALUES else name
            return [name], dict.fromkeys(found, name)
        return sorted(found, key=in_order) or [OBJECT], {}

    def _add_absences(self) -> None:
        counts = [len(head.raters) for head in self.heads if head.raters]
        cells = len(counts) * len(self._conventions["raters"])
        crossed = self._key == "method" or sum(counts) >= _CROSSED_SHARE * cells
        if not crossed:
            self._warn("missing", "Most raters have few cases, so their absences are not listed.")
        if crossed and self._key == "rater":
            self._add_rare_raters(len(counts))
        for head in self.heads:
            present = [rater for rater in head.raters if rater in self._raters]
            for rater in (rater for rater in self._raters if crossed and rater not in present):
                message = f"There is no file of {rater}. It counts as missing, not as empty."
                finding = Finding("warning", "missing", rater, message)
                self._add_finding(finding, head.case, head.structure)
                self._add_failure(head, rater, MISSING)
            if head.problems:
                self._add_refusal(head, present)
            elif present:
                self._add_undrawn(head, present)
            else:
                self._add_case(head, head.structure, MISSING)

    def _add_rare_raters(self, cases: int) -> None:
        """Point out those who may be no raters, but stray files such as "ann (copy)"."""
        for rater, count in Counter(r for head in self.heads for r in head.raters).items():
            if count < _CROSSED_SHARE * cases:
                message = (
                    f"{rater} has a file in only {count} of {cases} cases. "
                    f"If that is no rater, leave it out (--exclude {shlex.quote(rater)})."
                )
                leave_out = Answer(f"leave out {rater}", "exclude", rater)
                self._add_finding(Finding("warning", "files", rater, message, [leave_out]))

    def _add_refusal(self, head: Outcome, present: list[str]) -> None:
        causes = {problem.rater: f"{FAILED}: {problem.message}" for problem in head.problems}
        first = next(iter(causes.values()))
        for rater in present:
            self._add_failure(head, rater, causes.get(rater, first))
        self._add_case(head, head.structure, first)

    def _add_undrawn(self, head: Outcome, present: list[str]) -> None:
        drawn = {self.renamed.get(name, name) for name in head.structures}
        blank = [(metric, math.nan, unit, BOTH_EMPTY) for metric, unit in self._units.items()]
        for structure in [head.structure] if head.structure else self.structures:
            if structure not in drawn:
                for rater in present:
                    self._scores.add((head.case, rater, structure), blank)
                self._add_case(head, structure, BOTH_EMPTY)
            elif not self._conventions["scored"]:
                self._add_case(head, structure, OK)

    def _add_cohort_findings(self) -> None:
        for note in self._conventions["notes"]:
            self._warn("files", note)
        undrawn: dict[str, list[str]] = {structure: [] for structure in self.structures}
        for row in self._cases:
            if row["status"] == BOTH_EMPTY:
                undrawn[row["structure"]].append(row["case"])
        for structure, cases in undrawn.items():
            if where := listed(sorted(cases, key=in_order)):
                self._warn(
                    "labels", f"Nobody drew {structure} in {where}. That counts as both empty."
                )
        if len(self._volume_units) > 1:
            units = listed(sorted(self._volume_units))
            self._warn("grid", f"Volumes are in {units}. Each unit is summarised apart.")

    def _by_case(self, table: pd.DataFrame) -> pd.DataFrame:
        table["structure"] = table["structure"].replace(self.renamed)
        structures = {name: place for place, name in enumerate(["", *self.structures])}
        order = np.lexsort([table["structure"].map(structures), table["case"].map(self._places)])
        return table.take(order).reset_index(drop=True)
