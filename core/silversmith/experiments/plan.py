"""A plan: which segmenters see which images, under which rules."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from silversmith.errors import InputError
from silversmith.experiments.fingerprints import digest
from silversmith.experiments.functions import Function
from silversmith.experiments.images import AS_PLANNED, Case, Condition, Images
from silversmith.experiments.installed import installed
from silversmith.experiments.methods import Method, Task
from silversmith.experiments.mistakes import Mistakes, check_fields, check_known, values_in
from silversmith.experiments.rules import FailureRule, StartRule
from silversmith.experiments.settings import FACTORS, MARGIN, METRIC, MOST_TRIALS
from silversmith.grid import Grid
from silversmith.image import on_grid
from silversmith.metrics.settings import TOLERANCE
from silversmith.threads import cached_property

PLAN_SETTINGS = (METRIC, MARGIN, TOLERANCE)

_STARTS_STREAM = 7


class Segmenter:
    """A method with the values to try for its settings. Every combination is run.

    Parameters
    ----------
    method
        The name of a built-in segmenter or plug-in, a function, a `Command` or `Imported`.
    settings
        One value or a list of them, by name. Settings that are left out keep their defaults.
    name
        What results call it.

    Examples
    --------
    >>> Segmenter("watershed", {"depth": [0.05, 0.1, 0.2], "iterations": 4}).swept
    {'depth': [0.05, 0.1, 0.2]}
    """

    def __init__(
        self,
        method: str | Callable[..., object] | Method,
        settings: Mapping[str, object] | None = None,
        *,
        name: str = "",
    ) -> None:
        if not (callable(method) or isinstance(method, str | Method)):
            raise InputError(f"{method!r} is no segmenter. Give a name, a function or a Command.")
        if not isinstance(method, Method):
            method = installed(method) if isinstance(method, str) else Function(method)
        self.method, self.name = method, name or method.name
        self.grid: dict[str, list[Any]] = {}
        mistakes = Mistakes()
        for key, values in (dict.fromkeys(method.required) | dict(settings or {})).items():
            with mistakes.under(f"settings.{key}"):
                if key not in (settings or {}):
                    raise InputError(f"{self.name} has no default for it. Give a value.")
                self.grid[key] = _ordered([method.check(key, each) for each in values_in(values)])
        mistakes.raise_any()
        self.grid |= {key: [v] for key, v in method.defaults.items() if key not in self.grid}
        if method.cheap in self.grid:
            self.grid[method.cheap] = self.grid.pop(method.cheap)

    def __repr__(self) -> str:
        return f"<Segmenter {self.name}: {self.grid}>"

    @property
    def size(self) -> int:
        """The number of combinations."""
        return math.prod(map(len, self.grid.values()))

    @property
    def swept(self) -> dict[str, list[Any]]:
        """The settings that take several values."""
        return {name: values for name, values in self.grid.items() if len(values) > 1}


@dataclass(frozen=True)
class Variant:
    """A segmenter with one value for each of its settings."""

    segmenter: Segmenter
    settings: dict[str, Any]

    @property
    def choice(self) -> str:
        """What sets it apart from the segmenter's other variants, as in ``depth=0.1``."""
        return ", ".join(f"{name}={shown(self.settings[name])}" for name in self.segmenter.swept)

    def __str__(self) -> str:
        return f"{self.segmenter.name} ({self.choice})" if self.choice else self.segmenter.name


class Trial(NamedTuple):
    """One variant on one image, as places in the plan's `conditions` and `variants`."""

    image: int
    condition: int
    variant: int


@dataclass(frozen=True, eq=False)
class Plan:
    """An experiment, checked before anything runs. Every variant sees the same images and starts.

    Attributes
    ----------
    images
        `SilverImages` or `RealImages`.
    segmenters
        Each a `Segmenter` with its grid of settings, or a name or function to run as it is.
    robustness
        Values of ``contrast``, ``noise``, ``w`` or ``size``, under which each segmenter's best
        variant is run again, one factor at a time.
    metric
        The score that is tuned for: ``"dice"``, ``"jaccard"`` or ``"surface_dice"``.
    margin
        How far below the best a mean score may lie to count as near-equal.
    tolerance
        That of surface Dice.
    """

    images: Images
    segmenters: Sequence[Segmenter] = ()
    _: KW_ONLY
    title: str = "Experiment"
    start: StartRule = field(default_factory=StartRule)
    failure: FailureRule = field(default_factory=FailureRule)
    robustness: Mapping[str, Sequence[float]] = field(default_factory=dict)
    metric: str = METRIC.default
    margin: float = MARGIN.default
    tolerance: float = TOLERANCE.default

    def __post_init__(self) -> None:
        if not isinstance(self.images, Images):
            raise InputError(
                f"The images are a {type(self.images).__name__}. Give "
                "SilverImages.from_outlines(pairs) or RealImages(pairs)."
            )
        given: Any = self.segmenters
        given = given if isinstance(given, list | tuple) else [given]
        segmenters = [each if isinstance(each, Segmenter) else Segmenter(each) for each in given]
        object.__setattr__(self, "segmenters", segmenters)
        mistakes, robustness = Mistakes(), {}
        with mistakes.under(""):
            check_fields(self, PLAN_SETTINGS)
        for factor, values in self.robustness.items():
            with mistakes.under(f"robustness.{factor}"):
                check_known(factor, FACTORS, "factor")
                robustness[factor] = _ordered([*map(FACTORS[factor].check, values_in(values))])
                for value in robustness[factor]:
                    self.images.check(Condition(factor, value))
        object.__setattr__(self, "robustness", robustness)
        with mistakes.under("segmenters"):
            self._check_segmenters()
        mistakes.raise_any()

    @cached_property
    def variants(self) -> list[Variant]:
        return [
            Variant(segmenter, dict(zip(segmenter.grid, values, strict=True)))
            for segmenter in self.segmenters
            for values in product(*segmenter.grid.values())
        ]

    @cached_property
    def conditions(self) -> list[Condition]:
        """The images as planned, and then each point of the robustness curves."""
        factors = self.robustness.items()
        return [AS_PLANNED, *(Condition(name, v) for name, values in factors for v in values)]

    @property
    def size(self) -> int:
        """The number of trials."""
        varied = len(self.conditions) - 1
        return self.images.count * sum(each.size + varied for each in self.segmenters)

    @property
    def voxels(self) -> int:
        """The size of the largest image."""
        return max(math.prod(grid.shape) for grid in self.images.grids)

    def variants_of(self, segmenter: Segmenter) -> range:
        """The places of a segmenter's variants."""
        first = sum(each.size for each in self.segmenters[: self.segmenters.index(segmenter)])
        return range(first, first + segmenter.size)

    def task(self, image: int, condition: int, case: Case) -> Task:
        """Make what a segmenter is given: bare pixels on their grid, a start, and a hashed name."""
        rng = np.random.default_rng([self.images.seed, image, _STARTS_STREAM])
        bare = on_grid(case.image.values, Grid.of(case.image))
        return Task(self.task_name(image, condition), bare, self.start.draw(case.truth, rng=rng))

    def task_name(self, image: int, condition: int) -> str:
        return f"case_{digest(self.images.fingerprint, image, self.conditions[condition])[:12]}"

    def check_ready(self) -> None:
        """Refuse what is wrong only for running, and not for exporting the images."""
        mistakes = Mistakes()
        with mistakes.under("segmenters"):
            if not self.segmenters:
                raise InputError("The plan has none. Add at least one.")
        for number, segmenter in enumerate(self.segmenters, 1):
            with mistakes.under(f"segmenters[{number}]"):
                segmenter.method.check_ready(self._names(), started=self.start.rule != "none")
        mistakes.raise_any()

    def _names(self) -> Iterator[str]:
        return (self.task_name(image, 0) for image in range(self.images.count))

    def _check_segmenters(self) -> None:
        names = [segmenter.name for segmenter in self.segmenters]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"Two are called {twice[0]!r}. Give each a name of its own.")
        if self.size > MOST_TRIALS:
            raise InputError(
                f"Images times settings make {self.size:,} trials, and a plan may have "
                f"{MOST_TRIALS:,}. Use a coarser grid or fewer images."
            )


def shown(value: object) -> str:
    """Write a setting's value briefly."""
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def is_numeric(values: Sequence[object]) -> bool:
    return all(isinstance(value, int | float) and not isinstance(value, bool) for value in values)


def _ordered(values: list[Any]) -> list[Any]:
    """Drop repeats, and sort numbers, so that neighbours in a grid are neighbours in value."""
    if is_numeric(values):
        return sorted(set(values))
    return list({repr(value): value for value in values}.values())
