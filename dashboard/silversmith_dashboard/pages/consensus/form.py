"""The selection of files and the rules of the next run."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import panel as pn
from panel_material_ui.widgets.base import MaterialWidget

from silversmith.cohorts.settings import SEPARATELY, Rules, parse_mapping, parse_number, parse_prior
from silversmith.consensus.settings import METHOD, PRIOR, REGION, TIES
from silversmith.io.settings import FOREGROUND, RESAMPLE, THRESHOLD
from silversmith.metrics.settings import DRAWN, TOLERANCE
from silversmith.settings import Setting
from silversmith.threads import cached_property
from silversmith.workspace.cohorts.record import CohortRecord
from silversmith_dashboard.components.controls import control, number_input, text_input
from silversmith_dashboard.components.layout import card, section


class RulesForm:
    """Controls that start from a cohort's latest run. The rarer ones are in `options`."""

    def __init__(self, record: CohortRecord, on_selection: Callable[[], object]) -> None:
        self.record, self._on_selection = record, on_selection
        self._fields: dict[str, MaterialWidget] = {}
        usual = [] if record.compares else [self._control(METHOD), self._control(REGION)]
        self.view = section("Scoring" if record.compares else "Fusion", *usual)
        self.selection = record.selection

    def began_as(self, record: CohortRecord) -> bool:
        """Tell whether the controls started from this cohort, with these settings."""
        return replace(record, name=self.record.name, finished=self.record.finished) == self.record

    def rules(self) -> Rules:
        values = {name: widget.value for name, widget in self._fields.items()}
        if "mapping" in values:
            values["mapping"] = parse_mapping([values["mapping"]])
            values["threshold"] = parse_number(values["threshold"], THRESHOLD.name)
        if "prior" in values:
            values["prior"] = parse_prior(values["prior"])
        return self.record.rules.changed(**values)

    def select(self, **changes: Any) -> None:
        self.selection = replace(self.selection, **changes)
        self._on_selection()

    def _control(self, setting: Setting[Any]) -> MaterialWidget:
        self._fields[setting.name] = control(
            setting, value=getattr(self.record.rules, setting.name)
        )
        return self._fields[setting.name]

    def _text(self, name: str, label: str, value: object, example: str) -> MaterialWidget:
        self._fields[name] = text_input(
            label, value="" if value is None else str(value), placeholder=example
        )
        return self._fields[name]

    @cached_property
    def options(self) -> pn.Row:
        """They are made when first shown, since each takes the browser long to mount."""
        rules = self.record.rules
        prior = _pairs(rules.prior) if isinstance(rules.prior, Mapping) else rules.prior
        mapping = "; ".join(
            f"{rater}: " * bool(rater) + _pairs(pairs)
            for rater, pairs in sorted(rules.mapping.items())
        )
        self._fields["tolerance"] = number_input(
            f"{TOLERANCE.label} (mm)", value=rules.tolerance, step=TOLERANCE.step
        )
        exclude = text_input(
            f"Leave out {'methods' if self.record.compares else 'raters'} or cases",
            value=", ".join(self.selection.exclude),
            placeholder="ann, case 7",
        )
        exclude.param.watch(lambda event: self.select(exclude=_names(event.new)), "value")
        for_files = [
            self._control(FOREGROUND),
            self._text("threshold", THRESHOLD.label, rules.threshold, "0.5"),
        ]
        masks = card(
            "Masks",
            exclude,
            self._text("label", "Only this label", rules.label, "2, liver, all or each"),
            self._text("mapping", "Map labels", mapping, "ann: 255=1, 3=0; bo: 2=1"),
            *(for_files if self.record.origin != "scans" else []),
            self._control(RESAMPLE),
        )
        cards = [masks, card("Scores", self._fields["tolerance"], self._control(DRAWN))]
        if not self.record.compares:
            chance = self._text("prior", PRIOR.label, prior, "0.2, or 1=0.2, 2=0.05")
            cards.append(card("Fusion", self._control(TIES), chance, self._control(SEPARATELY)))
        return pn.Row(*cards, sizing_mode="stretch_width", max_width=400 * len(cards))


def _pairs(pairs: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in pairs.items())


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
