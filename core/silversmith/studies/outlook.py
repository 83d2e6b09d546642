"""What a design lacks, what it asks of each reader, and whether they can show anything."""

import math
from dataclasses import dataclass

from scipy.special import nctdtrinc, stdtrit

from silversmith.phrases import listed
from silversmith.studies.design import Design
from silversmith.studies.schedule import block_size, trials_per_arm
from silversmith.studies.settings import MOST_TRIALS, READERS

ALPHA = 0.05
POWER = 0.8


@dataclass(frozen=True)
class Workload:
    """One reader's share. In parallel groups, `minutes` are those of the slowest method."""

    trials: int
    sessions: int
    minutes: float
    washout_days: float


@dataclass(frozen=True)
class Significance:
    """What the number of readers allows, when each further method is compared with the first.

    Attributes
    ----------
    smallest_p
        The two-sided p of an exact test across readers if every one of them favours the same
        method, after Bonferroni's correction.
    fewest_readers
        With fewer, `smallest_p` is above `ALPHA`.
    detectable_effect
        The difference that a t test finds with `POWER`, in standard deviations between readers:
        of their differences in a crossover, and of their scores in parallel groups. Cases are
        taken as fixed, so with few cases the true figure is larger. None if there is no t test.
    """

    smallest_p: float
    fewest_readers: int
    detectable_effect: float | None

    @property
    def possible(self) -> bool:
        return self.smallest_p <= ALPHA


def problems(design: Design) -> list[str]:
    """Return what has to be mended before the study can open."""
    scored, trials = len(design.scored_cases), workload(design).trials
    bare = [case.name for case in design.cases if not design.structures_of(case)]
    read = {each.name for case in design.scored_cases for each in design.structures_of(case)}
    unread = [each.name for each in design.structures if each.name not in read]
    reference = design.plan["reference"]
    checks = {
        "There is no structure. Add what readers are to segment.": not design.structures,
        "There is no case to score. Add one that is not for practice.": not scored,
        "There is no method. Add one.": not design.arms,
        "There is no consent text. Write what readers agree to.": not design.consent.strip(),
        f"Nothing is segmented in {listed(bare)}. Edit or remove the case.": (
            bare and design.structures
        ),
        f"No scored case shows {listed(unread)}. Add one, or remove the structure.": (
            unread and scored
        ),
        f"{design.repeats} cases are to be read twice, but only {scored} are scored. "
        "Add cases, or repeat fewer.": design.repeats > scored > 0,
        f"Each reader would have {trials} trials. Use at most {MOST_TRIALS}.": trials > MOST_TRIALS,
        "The analysis is to use independent references, and no case has one. "
        "Add them, or choose another reference.": (
            reference == "independent" and not any(_referenced(design))
        ),
        "The analysis is to use the STAPLE of hand contours, and no method is hand contouring "
        "alone. Add one, or choose another reference.": reference == "manual" and not design.manual,
    }
    return [message for message, found in checks.items() if found]


def workload(design: Design) -> Workload:
    """Return what one reader has to do."""
    slowest = sorted((arm.minutes for arm in design.arms), reverse=True)[: design.arms_per_reader]
    sessions = design.arms_per_reader * (2 if design.repeats else 1)
    trials = trials_per_arm(design)
    return Workload(
        trials=trials * design.arms_per_reader,
        sessions=sessions,
        minutes=trials * sum(slowest),
        washout_days=max(0, sessions - 1) * design.washout,
    )


def significance(design: Design) -> Significance | None:
    """Return what the planned readers can show; None if there are no methods to compare."""
    if len(design.arms) < 2:
        return None
    counts = range(1, READERS.maximum + 1)
    return Significance(
        smallest_p=_smallest_p(design, design.readers),
        fewest_readers=next(count for count in counts if _smallest_p(design, count) <= ALPHA),
        detectable_effect=_detectable_effect(design),
    )


def cautions(design: Design) -> list[str]:
    """Return what would weaken the study without keeping it from opening."""
    found = []
    if design.arms and design.readers % (block := block_size(design)):
        found.append(f"The methods are fully balanced only with a multiple of {block} readers.")
    if workload(design).sessions > 1 and not design.washout:
        found.append("Without a washout, readers may remember a case when they meet it again.")
    if len(design.scored_cases) == 1:
        found.append("With one case, the result says nothing about other images.")
    referenced = _referenced(design)
    if design.manual is None and not all(referenced):
        found.append(
            "Accuracy needs a method of hand contouring alone, or a reference for every case."
        )
    elif design.plan["reference"] == "auto" and any(referenced) and not all(referenced):
        found.append(
            f"Only {sum(referenced)} of {len(referenced)} structures in the scored cases have a "
            "reference, so none is used. Add the others, or choose independent references."
        )
    return found


def _referenced(design: Design) -> list[bool]:
    """For each structure of each scored case, whether it has a reference."""
    return [
        structure.name in case.references
        for case in design.scored_cases
        for structure in design.structures_of(case)
    ]


def _groups(design: Design, readers: int) -> tuple[int, int]:
    """The two smallest of the parallel groups."""
    arms = len(design.arms)
    return readers // arms, (readers + 1) // arms


def _smallest_p(design: Design, readers: int) -> float:
    first, second = _groups(design, readers)
    outcomes = 2**readers if design.layout == "crossover" else math.comb(first + second, first)
    return min(1.0, float(2 * (len(design.arms) - 1) / outcomes))


def _detectable_effect(design: Design) -> float | None:
    first, second = _groups(design, design.readers)
    if design.layout == "crossover":
        freedom, weight = design.readers - 1, float(design.readers)
    else:
        freedom, weight = first + second - 2, first * second / max(1, first + second)
    if freedom < 1 or not weight:
        return None
    critical = -stdtrit(freedom, ALPHA / 2 / (len(design.arms) - 1))
    return float(nctdtrinc(freedom, 1 - POWER, critical)) / math.sqrt(weight)
