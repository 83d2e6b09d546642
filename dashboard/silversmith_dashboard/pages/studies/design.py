"""The design tab: editable in a draft, and a record of the design afterwards."""

from dataclasses import replace
from typing import Any

import panel as pn
from panel.viewable import Viewer

from silversmith.segmentation.settings import TREE_SETTINGS
from silversmith.studies.design import Design
from silversmith.studies.settings import LAYOUT, READERS, REPEATS, SEED, WASHOUT
from silversmith.workspace.studies.rows import Study
from silversmith_dashboard.components.controls import control
from silversmith_dashboard.components.layout import card, fields
from silversmith_dashboard.components.text import text
from silversmith_dashboard.pages.studies.cases import CasesCard
from silversmith_dashboard.pages.studies.forms import (
    ARMS,
    QUESTIONS,
    STRUCTURES,
    text_area,
    typed,
)
from silversmith_dashboard.pages.studies.parts import Form, FormSlot, PartsCard, opener
from silversmith_dashboard.pages.studies.state import StudiesState

_ORDER = (
    "Methods, cases and structures come in a counterbalanced order. A session holds one method, "
    "and the washout between sessions is enforced."
)


class DesignTab(Viewer):
    """All the cards of one study's design."""

    def __init__(self, state: StudiesState, study: Study) -> None:
        super().__init__()
        self._state, self._study_id, self._design = state, study.id, study.design
        self._cards: list[PartsCard | CasesCard] = [
            PartsCard(state, study, STRUCTURES),
            CasesCard(state, study),
            PartsCard(state, study, ARMS),
            PartsCard(state, study, QUESTIONS),
        ]
        self._plan = {LAYOUT.name: control(LAYOUT, value=study.design.layout)}
        for setting in (READERS, WASHOUT, REPEATS, SEED):
            self._plan[setting.name] = typed(setting, getattr(study.design, setting.name))
        for name, widget in self._plan.items():
            widget.disabled = study.state != "draft"
            widget.param.watch(lambda event, name=name: self._set(name, event.new), "value")
        self._consent, self._trees = text(), text()
        self._consent_form = FormSlot(state, study, [opener("Edit", self._edit_consent, "edit")])
        self._tree_form = FormSlot(state, study, [opener("Change", self._edit_trees, "tune")])
        self.display(study.design)

    def __panel__(self) -> pn.Column:
        *what, questions = self._cards
        trees = text("Computed when the study opens, so that no reader waits.", muted=True)
        return pn.Column(
            *what,
            card("Readers and order", text(_ORDER, muted=True), fields(*self._plan.values())),
            questions,
            card("Consent", self._consent, self._consent_form),
            card("Watershed trees", trees, self._trees, self._tree_form),
            sizing_mode="stretch_width",
            max_width=1200,
        )

    def display(self, design: Design) -> None:
        self._design = design
        for each in self._cards:
            each.display(design)
        for name, widget in self._plan.items():
            widget.value = getattr(design, name)
        self._consent.object = design.consent
        self._trees.object = " · ".join(
            f"{setting.label} {design.tree.get(setting.name, setting.default):g}"
            for setting in TREE_SETTINGS
        )

    def _set(self, name: str, value: Any) -> None:
        if value is not None and value != getattr(self._design, name):
            self._state.revise(self._study_id, lambda design: replace(design, **{name: value}))

    def _edit_consent(self) -> None:
        wording = text_area("Consent text", self._design.consent)
        form = Form([wording], lambda: wording.value)
        self._consent_form.revise(form, lambda design, consent: replace(design, consent=consent))

    def _edit_trees(self) -> None:
        inputs = {
            setting.name: typed(setting, self._design.tree.get(setting.name, setting.default))
            for setting in TREE_SETTINGS
        }
        form = Form([fields(*inputs.values())], lambda: {k: v.value for k, v in inputs.items()})
        self._tree_form.revise(form, lambda design, tree: replace(design, tree=tree))
