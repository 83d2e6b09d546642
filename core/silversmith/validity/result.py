"""What the split test found."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from silversmith.errors import InputError
from silversmith.reports.charts import Chart, Line, Points

VERSION = 1

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Prediction:
    """How well one list of mean Dice scores predicts another, averaged over the splits.

    Attributes
    ----------
    rho
        Spearman's rank correlation; NaN if all settings always score alike.
    gap
        The mean absolute difference in Dice.
    regret
        The Dice that is lost by taking the predicted winner in place of the real one.
    """

    rho: float
    gap: float
    regret: float

    @classmethod
    def of(cls, predicted: Scores, real: Scores) -> Self:
        """Compare two (split, setting) tables."""
        first, second = (pd.DataFrame(scores).rank(axis=1) for scores in (predicted, real))
        varied = (first.std(axis=1) > 0) & (second.std(axis=1) > 0)
        chosen = np.take_along_axis(real, predicted.argmax(axis=1)[:, None], axis=1)
        return cls(
            float(first[varied].corrwith(second[varied], axis=1).mean()),
            float(np.abs(predicted - real).mean()),
            float(real.max(axis=1).mean() - chosen.mean()),
        )


@dataclass(frozen=True, eq=False)
class Validity:
    """Mean Dice scores as (split, setting), and how well they predict each other.

    Attributes
    ----------
    settings
        The name of each segmenter setting.
    silver, source, unseen
        Its scores on the silver standards, on the real half that they were made from, and on the
        other half.
    cases
        How many real slices or volumes there were.
    independent
        False if both halves were cut from one scan, which makes any prediction look better.
    """

    settings: tuple[str, ...]
    silver: Scores
    source: Scores
    unseen: Scores
    cases: int
    independent: bool

    @property
    def of_unseen(self) -> Prediction:
        """Silver standards as a predictor of the unseen half: the result of the test."""
        return Prediction.of(self.silver, self.unseen)

    @property
    def baseline(self) -> Prediction:
        """The real labelled half as a predictor of the unseen half: the mark to reach."""
        return Prediction.of(self.source, self.unseen)

    @property
    def of_source(self) -> Prediction:
        """Silver standards as a predictor of the images that they were made from."""
        return Prediction.of(self.silver, self.source)

    @property
    def rho(self) -> float:
        return self.of_unseen.rho

    @property
    def gap(self) -> float:
        return self.of_unseen.gap

    @property
    def summary(self) -> str:
        """The result in a few sentences."""
        if np.isnan([self.rho, self.baseline.rho]).any():
            return "All settings score alike, so there is no ranking to predict."
        text = (
            f"Silver standards rank {len(self.settings)} segmenter settings on unseen images at "
            f"ρ = {self.rho:.2f}, with a Dice gap of {self.gap:.3f}. The real images that they "
            f"were made from reach ρ = {self.baseline.rho:.2f} and {self.baseline.gap:.3f}."
        )
        if not self.independent:
            text += " Both halves come from one scan, so expect less on other scans."
        return text

    @property
    def table(self) -> pd.DataFrame:
        """Each setting's mean Dice over all splits, best on real images first."""
        means = {"silver": self.silver.mean(axis=0), "real": self.unseen.mean(axis=0)}
        table = pd.DataFrame({"setting": self.settings} | means)
        return table.sort_values("real", ascending=False, ignore_index=True)

    @property
    def chart(self) -> Chart:
        """Predicted against real Dice, with a point for each setting and split."""
        real, labels = self.unseen.ravel(), self.settings * len(self.unseen)
        return Chart(
            [
                Points(self.silver.ravel(), real, "Silver standards", labels=labels),
                Points(self.source.ravel(), real, "Real labelled half", labels=labels),
                Line([0, 1], [0, 1], dashed=True),
            ],
            title=f"ρ = {self.rho:.2f}, gap = {self.gap:.3f}",
            x_label="Predicted Dice",
            y_label="Dice on unseen real images",
            x_range=(0, 1),
            y_range=(0, 1),
        )

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON values."""
        values = {name: np.asarray(value).tolist() for name, value in vars(self).items()}
        return {"version": VERSION} | values

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        if values["version"] != VERSION:
            raise InputError(f"The result has version {values['version']}. Run the test again.")
        silver, source, unseen = (np.array(values[key]) for key in ("silver", "source", "unseen"))
        settings = tuple(values["settings"])
        return cls(settings, silver, source, unseen, values["cases"], values["independent"])

    def __repr__(self) -> str:
        return f"<Validity: {self.summary}>"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.summary)}</p>{self.chart._repr_svg_()}"
