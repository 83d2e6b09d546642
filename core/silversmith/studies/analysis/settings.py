"""The choices that a study's results depend on."""

from dataclasses import dataclass, replace
from typing import Any

from silversmith.consensus import settings as consensus
from silversmith.metrics.settings import DRAWN
from silversmith.settings import Choice, Number, Setting
from silversmith.studies.settings import IDLE_THRESHOLD

REFERENCE = Choice(
    "reference",
    "Reference",
    "What accuracy is measured against. Automatic takes the first of the others that the study "
    "has for every case.",
    default="auto",
    options={
        "auto": "Automatic",
        "independent": "Independent references",
        "manual": "STAPLE of the manual method",
        "pooled": "STAPLE of all methods",
    },
)
REGION = replace(consensus.REGION, default="box")
MARGIN = Number(
    "margin",
    "Non-inferiority margin",
    "The largest loss of Dice that would not matter. Fix it before you see the results.",
    default=0.05,
    minimum=0,
    maximum=0.5,
    step=0.005,
)
SETTINGS: tuple[Setting[Any], ...] = (REFERENCE, REGION, DRAWN, MARGIN)
PLAN = (*SETTINGS, IDLE_THRESHOLD)
"""What a design fixes before any result is seen."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """The settings of one analysis, checked. `analyze_study` describes them."""

    reference: str = REFERENCE.default
    region: str = REGION.default
    drawn: str = DRAWN.default
    margin: float = MARGIN.default
    resample: bool = False

    def __post_init__(self) -> None:
        for setting in SETTINGS:
            object.__setattr__(self, setting.name, setting.check(getattr(self, setting.name)))
