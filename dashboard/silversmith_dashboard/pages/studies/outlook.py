"""The workload and the statistical outlook of a design, in words."""

import math

from silversmith.phrases import counted
from silversmith.studies.design import Design
from silversmith.studies.outlook import (
    POWER,
    Significance,
    cautions,
    problems,
    significance,
    workload,
)
from silversmith_dashboard.components.layout import Part, section
from silversmith_dashboard.components.text import caution, text


def outlook(design: Design) -> list[Part]:
    """What is missing from a draft, what it asks of a reader, and what it can show."""
    if missing := problems(design):
        return [section("Before it can open", *map(caution, missing))]
    parts: list[Part] = [section("Workload for each reader", text(_workload(design)))]
    if possible := significance(design):
        parts.append(section("Can it show a difference?", *_verdict(design, possible)))
    if found := cautions(design):
        parts.append(section("Take care", *map(caution, found)))
    return parts


def _workload(design: Design) -> str:
    load = workload(design)
    effort = (
        f"{load.minutes / 60:.1f} hours" if load.minutes >= 90 else f"{math.ceil(load.minutes)} min"
    )
    span = f", and {load.washout_days:g} days of washout" if load.washout_days else ""
    return (
        f"{counted(load.trials, 'trial')} in {counted(load.sessions, 'session')}: "
        f"about {effort} of work{span}."
    )


def _verdict(design: Design, found: Significance) -> list[Part]:
    best = (
        f"With {counted(design.readers, 'reader')}, the smallest p that an exact test can give "
        f"is {found.smallest_p:.2g}."
    )
    if not found.possible:
        return [caution(f"No. {best} Plan for at least {found.fewest_readers} readers.")]
    power = (
        f"A t test finds a difference of {found.detectable_effect:.2g} standard deviations between "
        f"readers with {POWER:.0%} power, if there are plenty of cases."
    )
    return [text(f"Yes. {best}"), text(power, muted=True)]
