"""The design tab: editable in a draft, and a record of the design afterwards."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import panel as pn

from silversmith.segmentation.settings import TREE_SETTINGS
from silversmith.settings import Choice, Setting
from silversmith.studies.analysis.settings import PLAN
from silversmith.studies.design import Design
from silversmith.studies.settings import LAYOUT, READERS, REPEATS, SEED, WASHOUT
from silversmith.workspace.studies.rows import Study
from silversmith_dashboard.components.layout import card, fields
from silversmith_dashboard.components.text import text
from silversmith_dashboard.pages.studies.cases import CasesCard
from silversmith_dashboard.pages.studies.forms import (
    ARMS,
    QUESTIONS,
    STRUCTURES,
    field_for,
    text_area,
)
from silversmith_dashboard.pages.studies.parts import Form, FormSlot, PartsCard, opener
from silversmith_dashboard.pages.studies.state import Shown, StudiesState

_ORDER = (
    "Methods, cases and structures come in a counterbalanced order. A session holds one method, "
    "and the washout between sessions is enforced."
)
_PLAN = "Fixed before any result is seen. A report that uses other settings says so."
_TREES = "Computed when the study opens, so that no reader waits."


class DesignTab:
    """All the cards of one study's design."""

    def __init__(self, state: StudiesState, shown: Shown) -> None:
        study = shown.study
        self._state, self._study_id, self._design = state, study.id, study.design
        structures, arms, questions = (
            PartsCard(state, study, listing) for listing in (STRUCTURES, ARMS, QUESTIONS)
        )
        plan = _SettingsCard(state, study, "plan", PLAN)
        trees = _SettingsCard(state, study, "tree", TREE_SETTINGS)
        self._parts: list[PartsCard | _SettingsCard] = [structures, arms, questions, plan, trees]
        self._cases = CasesCard(state, shown)
        self._order = {
            setting.name: field_for(setting, getattr(study.design, setting.name))
            for setting in (LAYOUT, READERS, WASHOUT, REPEATS, SEED)
        }
        for name, widget in self._order.items():
            widget.disabled = study.state != "draft"
            widget.param.watch(lambda event, name=name: self._set(name, event.new), "value")
        self._consent = text()
        self._consent_form = FormSlot(state, study, [opener("Edit", self._edit_consent, "edit")])
        self.display(shown)
        order = text(_ORDER, muted=True, margin=(4, 10, 8, 10))
        self._layout = pn.Column(
            structures,
            self._cases,
            arms,
            card("Readers and order", order, fields(*self._order.values())),
            questions,
            card("Consent", self._consent, self._consent_form),
            card("Analysis", text(_PLAN, muted=True), plan),
            card("Watershed trees", text(_TREES, muted=True), trees),
            sizing_mode="stretch_width",
        )

    def __panel__(self) -> pn.Column:
        return self._layout

    def display(self, shown: Shown) -> None:
        self._design = shown.study.design
        self._cases.display(shown)
        for each in self._parts:
            each.display(self._design)
        for name, widget in self._order.items():
            widget.value = getattr(self._design, name)
        self._consent.object = self._design.consent

    def _set(self, name: str, value: Any) -> None:
        if value is not None and value != getattr(self._design, name):
            self._state.revise(self._study_id, lambda design: replace(design, **{name: value}))

    def _edit_consent(self) -> None:
        wording = text_area("Consent text", self._design.consent)
        form = Form([wording], lambda: wording.value)
        self._consent_form.revise(form, lambda design, consent: replace(design, consent=consent))


class _SettingsCard:
    """The values of the `settings` that one `field` of the design holds, and their form."""

    def __init__(
        self, state: StudiesState, study: Study, field: str, settings: Sequence[Setting[Any]]
    ) -> None:
        self._field, self._settings = field, settings
        self._values = getattr(study.design, field)
        self._summary = text()
        self._form = FormSlot(state, study, [opener("Change", self._edit, "tune")])

    def __panel__(self) -> pn.Column:
        return pn.Column(self._summary, self._form, sizing_mode="stretch_width")

    def display(self, design: Design) -> None:
        self._values = getattr(design, self._field)
        self._summary.object = " · ".join(
            f"{setting.label}: {_written(setting, self._values[setting.name])}"
            for setting in self._settings
        )

    def _edit(self) -> None:
        inputs = {each.name: field_for(each, self._values[each.name]) for each in self._settings}
        form = Form([fields(*inputs.values())], lambda: {k: v.value for k, v in inputs.items()})
        self._form.revise(form, lambda design, values: replace(design, **{self._field: values}))


def _written(setting: Setting[Any], value: Any) -> str:
    if isinstance(setting, Choice):
        return setting.options[value]
    return f"{value:g} {getattr(setting, 'unit', '')}".strip()
