"""The form for a new experiment. It offers installed segmenters only, and takes no code."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import panel as pn

from silversmith.errors import InputError
from silversmith.experiments import settings
from silversmith.experiments.installed import installed, installed_names
from silversmith.experiments.mistakes import Mistakes
from silversmith.experiments.plan import Plan, Segmenter
from silversmith.experiments.rules import FailureRule, StartRule
from silversmith.settings import Flag, Setting
from silversmith.threads import cached_property
from silversmith.workspace.experiments import ExperimentInfo, Experiments
from silversmith.workspace.project import Project
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import control, text_input
from silversmith_dashboard.components.layout import Part, Slot, card, fields
from silversmith_dashboard.components.text import problem, text
from silversmith_dashboard.logs import explain
from silversmith_dashboard.pages.experiments import values
from silversmith_dashboard.pages.experiments.image_choice import ImageChoice, Stock
from silversmith_dashboard.session import Session

_FIELDS_IN_A_ROW = 5
_SHORT_LIST = 20
_USUAL_CURVES: dict[str, Sequence[float]] = {
    "contrast": [0.25, 0.5, 0.75, 1],
    "noise": [0.5, 1, 2, 4],
    "w": [0, 2, 4, 8],
    "size": [0.5, 0.75, 1, 1.25],
}
_OWN_SEGMENTER = (
    "Your own function or program is listed here once it is installed as a plug-in. Until then, "
    "download any experiment to rerun, and add it to manifest.toml for silversmith evaluate."
)
_CURVES = Flag(
    "curves",
    "Robustness curves",
    "Run each segmenter's best setting again, with one thing changed at a time.",
    default=False,
)


@dataclass(frozen=True)
class Offer:
    """All that the form shows, read on a thread. `original` is an experiment to start from."""

    stock: Stock
    segmenters: dict[str, Mapping[str, Setting[Any]]]
    title: str
    original: ExperimentInfo | None
    plan: Plan | None

    @classmethod
    def of(cls, project: Project, original_id: int | None) -> "Offer":
        experiments, segmenters = Experiments(project), {}
        for name in installed_names():
            with suppress(InputError):  # A broken plug-in must not take the form with it.
                segmenters[name] = installed(name).settings
        title = f"Experiment {len(experiments.all()) + 1}"
        if original_id is None:
            return cls(Stock.of(project), segmenters, title, None, None)
        original = experiments.get(original_id), experiments.plan(original_id)
        return cls(Stock.of(project), segmenters, title, *original)


class _Lists:
    """A switch, and while it is on, a field of values for each of some settings."""

    def __init__(
        self,
        switch: Flag,
        declared: Mapping[str, Setting[Any]],
        chosen: Mapping[str, Sequence[Any]],
        *,
        on: bool,
    ) -> None:
        self._declared, self._chosen = declared, chosen
        self._slot = Slot()
        self.switch = control(switch, value=on, on_change=self._show)
        self.parts: list[Part] = [self.switch, self._slot]
        self._show(on)

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return {
            name: text_input(
                setting.label,
                value=(typed := values.written(self._chosen.get(name, ()))),
                description=setting.help,
                styles={"flex-grow": "2" if len(typed) > _SHORT_LIST else "1"},
            )
            for name, setting in self._declared.items()
        }

    def _show(self, on: bool) -> None:
        parts = list(self._fields.values()) if on else []
        starts = range(0, len(parts), _FIELDS_IN_A_ROW)
        self._slot.show(*(fields(*parts[first : first + _FIELDS_IN_A_ROW]) for first in starts))

    def read(self, mistakes: Mistakes) -> dict[str, list[Any]]:
        """Return the values of the fields that are not empty."""
        found = {}
        for name, field in self._fields.items() if self.switch.value else ():
            with mistakes.under(f"{self.switch.label}, {field.label}"):
                found[name] = values.parse(self._declared[name], field.value)
        return {name: each for name, each in found.items() if each}


class PlanForm:
    """Fills the main area. `on_added` takes the experiment once it is queued."""

    def __init__(
        self, session: Session, offer: Offer, on_added: Callable[[ExperimentInfo], object]
    ) -> None:
        self._session, self._on_added, self._submitting = session, on_added, False
        plan = offer.plan
        self._title = text_input("Name", value=offer.title)
        self._images = ImageChoice(session.project, offer.stock, offer.original)
        grids = {each.method.name: each.grid for each in plan.segmenters} if plan else {}
        first = next(iter(offer.segmenters))
        self._segmenters = {
            name: _Lists(
                Flag(name, name.replace("_", " ").capitalize(), "", default=False),
                declared,
                grids.get(name) or _first_grid(declared),
                on=name in (grids or [first]),
            )
            for name, declared in offer.segmenters.items()
        }
        curves = plan.robustness if plan else {}
        self._curves = _Lists(_CURVES, settings.FACTORS, curves or _USUAL_CURVES, on=bool(curves))
        start, failure = (plan.start, plan.failure) if plan else (StartRule(), FailureRule())
        chosen = vars(start) | vars(failure) | ({"metric": plan.metric} if plan else {})
        rules: list[Setting[Any]] = [
            *(settings.METRIC, settings.START_RULE, settings.JITTER),
            *(settings.DICE_BELOW, settings.TIME_LIMIT, settings.UNCONVERGED),
        ]
        self._rules = {s.name: control(s, value=chosen.get(s.name, s.default)) for s in rules}
        self._rules_slot = Slot(
            text(_rules_in_words(start, failure), muted=True),
            button("Change the rules", self._show_rules, kind="quiet", sizing_mode="fixed"),
        )
        self._problem = problem()
        self.view = self._arrange()

    def _arrange(self) -> Part:
        hint = "List the values to try, such as 0.05, 0.1, 0.2. Every combination is run."
        run = button("Run experiment", self._submit, kind="primary", icon="play_arrow", width=170)
        segmenters = [part for each in self._segmenters.values() for part in each.parts]
        return pn.Column(
            pn.Spacer(height=6),  # for the label above the first field
            fields(self._title, run),
            self._problem,
            card("Images", *self._images.parts),
            card(
                "Segmenters", text(hint, muted=True), *segmenters, text(_OWN_SEGMENTER, muted=True)
            ),
            card("Analysis", *self._curves.parts, self._rules_slot),
            sizing_mode="stretch_width",
        )

    def _show_rules(self) -> None:
        rules = list(self._rules.values())
        self._rules_slot.show(fields(*rules[:3]), fields(*rules[3:]))

    def _submit(self) -> None:
        if self._submitting:
            return
        try:
            add = self._read()
        except InputError as error:
            self._refused(error)
            return
        self._submitting, self._problem.object = True, ""
        self._session.run(add, self._on_added, failed=self._refused)

    def _refused(self, error: BaseException) -> None:
        self._submitting, self._problem.object = False, explain(error)

    def _read(self) -> Callable[[], ExperimentInfo]:
        mistakes = Mistakes()
        grids = {
            n: each.read(mistakes) for n, each in self._segmenters.items() if each.switch.value
        }
        curves = self._curves.read(mistakes)
        mistakes.raise_any()
        if not grids:
            raise InputError("No segmenter is switched on. Choose at least one.")
        rules = {name: widget.value for name, widget in self._rules.items()}
        metric, start = (
            rules.pop("metric"),
            StartRule(rule=rules.pop("rule"), jitter=rules.pop("jitter")),
        )
        plan = partial(
            Plan,
            title=self._title.value,
            start=start,
            failure=FailureRule(**rules),
            robustness=curves,
            metric=metric,
        )
        load, project = self._images.read(), self._session.project

        def add() -> ExperimentInfo:
            chosen = load()
            planned = plan(chosen.images, [Segmenter(name, grid) for name, grid in grids.items()])
            return Experiments(project).add(
                planned, sources=chosen.sources, batch_id=chosen.batch_id
            )

        return add


def _rules_in_words(start: StartRule, failure: FailureRule) -> str:
    return (
        f"Start: {settings.START_RULE.options[start.rule].lower()}. A failure is an error, an "
        f"empty result, a Dice below {failure.dice_below:g} or more than {failure.time_limit:g} s."
    )


def _first_grid(declared: Mapping[str, Setting[Any]]) -> dict[str, list[Any]]:
    """Sweep the first setting, which is the one most worth tuning."""
    return {
        name: [setting.default] if place else values.suggested(setting)
        for place, (name, setting) in enumerate(declared.items())
    }
