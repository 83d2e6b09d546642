"""The tables of a study's results, each made when it is first asked for."""

import pandas as pd

from silversmith.studies.analysis import comparisons, learning, order, sizes, tables, wording
from silversmith.studies.analysis.measured import MeasuredStudy
from silversmith.threads import cached_property

TABLES = (
    *("scores", "summary", "by_structure", "by_reader", "pairs", "comparisons", "non_inferiority"),
    *("order_effects", "volume_agreement", "bland_altman", "learning", "answers", "trial_counts"),
    "notes",
)


class Findings(MeasuredStudy):
    """A study's results as tables. `low` and `high` bound 95% intervals."""

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each trial and metric, and one for each trial that has no mask."""
        return tables.scores(self)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By method and metric: the mean over cases, and the deviation of single values."""
        return tables.summary(self)

    @cached_property
    def by_structure(self) -> pd.DataFrame:
        """As `summary`, for each structure."""
        return tables.by_structure(self)

    @cached_property
    def by_reader(self) -> pd.DataFrame:
        """Each reader's mean by method and metric."""
        return tables.by_reader(self)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The Dice of each pair of reads that precision averages."""
        return tables.pairs(self)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each method's difference from the baseline, or its ratio to it, with corrected p."""
        return comparisons.comparisons(self)

    @cached_property
    def non_inferiority(self) -> pd.DataFrame:
        """Whether each method loses less Dice than the margin."""
        return comparisons.non_inferiority(self)

    @cached_property
    def order_effects(self) -> pd.DataFrame:
        """What coming second does in a crossover, and each comparison with both orders balanced."""
        return order.order_effects(self)

    @cached_property
    def volume_agreement(self) -> pd.DataFrame:
        """The ICC(2,1) of sizes between readers, by structure and method."""
        return sizes.volume_agreement(self)

    @cached_property
    def bland_altman(self) -> pd.DataFrame:
        """Each method's bias in size against the baseline, with limits of agreement."""
        return sizes.bland_altman_table(self)

    @cached_property
    def learning(self) -> pd.DataFrame:
        """The factor by which time changes whenever a reader's number of trials doubles."""
        return learning.learning_table(self)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """Every answer, whatever its kind."""
        return tables.answers(self)

    @cached_property
    def trial_counts(self) -> pd.DataFrame:
        """By method, how the trials ended."""
        return tables.trial_counts(self)

    @cached_property
    def notes(self) -> pd.DataFrame:
        """What limits the study, and what came to light in each case's masks."""
        rows = [("", caution) for caution in wording.cautions(self)]
        rows += [
            (case, note) for note, cases in self.remarks.items() for case in dict.fromkeys(cases)
        ]
        return pd.DataFrame(rows, columns=["case", "note"])

    @property
    def methods_text(self) -> str:
        """The methods, in words for a paper."""
        return "\n\n".join(wording.methods_paragraphs(self))
