"""The selection of files and the rules of the next run."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from panel_material_ui.widgets.base import MaterialWidget

from silversmith.cohorts.settings import SEPARATELY, Rules, parse_mapping, parse_number, parse_prior
from silversmith.consensus.settings import METHOD, PRIOR, REGION, TIES
from silversmith.io.settings import FOREGROUND, RESAMPLE, THRESHOLD
from silversmith.metrics.settings import DRAWN, TOLERANCE
from silversmith.settings import Setting
from silversmith.workspace.cohorts.record import CohortRecord
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import control, number_input, text_input
from silversmith_dashboard.components.layout import Slot, section


class RulesForm:
    """Controls that start from a cohort's latest run. Rarely used ones appear on request."""

    def __init__(self, record: CohortRecord, on_selection: Callable[[], object]) -> None:
        self.record, self._on_selection = record, on_selection
        self._fields: dict[str, MaterialWidget] = {}
        self._more = Slot(button("More options", self._show_more, kind="quiet", icon="tune"))
        self.view = section("Fusion", self._control(METHOD), self._control(REGION), self._more)
        self.selection = record.selection

    def began_as(self, record: CohortRecord) -> bool:
        """Tell whether the controls started from this cohort, with these settings."""
        return replace(record, name=self.record.name, finished=self.record.finished) == self.record

    def rules(self) -> Rules:
        values = {name: widget.value for name, widget in self._fields.items()}
        if "mapping" in values:
            values["mapping"] = parse_mapping([values["mapping"]])
            values["prior"] = parse_prior(values["prior"])
            values["threshold"] = parse_number(values["threshold"], THRESHOLD.name)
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

    def _show_more(self) -> None:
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
            "Leave out raters or cases",
            value=", ".join(self.selection.exclude),
            placeholder="ann, case 7",
        )
        exclude.param.watch(lambda event: self.select(exclude=_names(event.new)), "value")
        for_files = [
            self._control(FOREGROUND),
            self._text("threshold", THRESHOLD.label, rules.threshold, "0.5"),
        ]
        self._more.show(
            self._control(TIES),
            self._text("prior", PRIOR.label, prior, "0.2, or 1=0.2, 2=0.05"),
            self._fields["tolerance"],
            self._control(DRAWN),
            exclude,
            self._text("label", "Only this label", rules.label, "2, liver, all or each"),
            self._text("mapping", "Map labels", mapping, "ann: 255=1, 3=0; bo: 2=1"),
            *(for_files if self.record.origin != "scans" else []),
            self._control(SEPARATELY),
            self._control(RESAMPLE),
        )


def _pairs(pairs: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in pairs.items())


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
