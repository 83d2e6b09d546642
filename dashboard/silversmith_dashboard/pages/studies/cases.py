"""The card of a study's cases: scans, silver standards, and their references."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import panel as pn

from silversmith.errors import InputError
from silversmith.studies.design import Case, Design, Reference
from silversmith.studies.revisions import describe_ambiguous, with_images, with_references
from silversmith.studies.settings import SILVER_CASES
from silversmith.workspace.studies.cases import add_silver_cases
from silversmith_dashboard.components.controls import Select, select, text_input
from silversmith_dashboard.components.job_progress import JobProgress
from silversmith_dashboard.components.layout import Part, fields
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import heading, text
from silversmith_dashboard.pages.studies.forms import checkbox, field_for
from silversmith_dashboard.pages.studies.parts import Form, Listing, PartsCard, opener
from silversmith_dashboard.pages.studies.state import Shown, StudiesState

_LEFT_OUT, _UNREFERENCED = "Not segmented in this case", "No reference"


class CasesCard:
    """Lists a study's cases, and adds to them."""

    def __init__(self, state: StudiesState, shown: Shown) -> None:
        self._state, self._study_id = state, shown.study.id
        self._design, self._stock = shown.study.design, shown.stock
        self._offered: Table | None = None
        listing = Listing(
            "cases",
            "Cases",
            "Readers see a neutral code, never a name. Without a reference, accuracy is judged "
            "against the STAPLE of the hand contours.",
            {"name": "Case", "use": "Use", "structures": "Structures and their references"},
            self._cells,
            self._case_form,
        )
        buttons = [
            opener("Add scans", self._add_scans),
            opener("Add silver standards", self._add_silver),
            opener("Match references", self._match_references, "link"),
        ]
        self._card = PartsCard(state, shown.study, listing, buttons)
        self._progress = JobProgress(state.session, on_finish=lambda _: state.refresh())
        self._card.card.append(self._progress)
        if shown.study.state == "draft":
            self._progress.follow(shown.job)

    def __panel__(self) -> pn.Column:
        return self._card.card

    def display(self, shown: Shown) -> None:
        self._design, self._stock = shown.study.design, shown.stock
        self._card.display(self._design)
        if self._offered is not None:
            self._offered.show(self._unused())

    def _unused(self) -> list[Row]:
        used = {case.image for case in self._design.cases}
        return [{"name": s.name, "id": s.id} for s in self._stock.images if s.id not in used]

    def _cells(self, case: Case) -> Row:
        masks = self._stock.masks.get(case.image, {})
        references = {
            name: f": {'known truth' if case.known_truth else masks.get(reference, 'a mask')}"
            for name, reference in case.references.items()
        }
        names = (structure.name for structure in self._design.structures_of(case))
        return {
            "name": case.name,
            "use": "Practice" if case.practice else "Scored",
            "structures": "; ".join(name + references.get(name, "") for name in names),
        }

    def _case_form(self, case: Case) -> Form:
        practice = checkbox("For practice", case.practice)
        if case.known_truth:
            return Form(
                [heading(case.name), practice], lambda: replace(case, practice=practice.value)
            )
        options: dict[Reference | str, str] = {_LEFT_OUT: _LEFT_OUT, _UNREFERENCED: _UNREFERENCED}
        options.update(self._stock.masks.get(case.image, {}).items())
        present = {
            each.name: case.references.get(each.name, _UNREFERENCED)
            for each in self._design.structures_of(case)
        }
        lists = {
            each.name: select(each.name, options, value=present.get(each.name, _LEFT_OUT))
            for each in self._design.structures
        }

        def result() -> Case:
            chosen = {name: each.value for name, each in lists.items() if each.value != _LEFT_OUT}
            all_as_before = case.structures is None and len(chosen) == len(lists)
            return replace(
                case,
                practice=practice.value,
                structures=None if all_as_before else tuple(chosen),
                references={name: each for name, each in chosen.items() if each != _UNREFERENCED},
            )

        return Form([heading(case.name), practice, *lists.values()], result)

    def _add_scans(self) -> None:
        names = {each.name: each.name for each in self._design.structures}
        structure = select("Segment in them", {"": "Every structure", **names})

        def adding(rows: list[Row]) -> Callable[[Design], Design]:
            images = [(row["name"], row["id"]) for row in rows]
            return partial(with_images, images=images, structure=structure.value)

        self._offered = Table(
            {"name": "Scans of this project"},
            self._unused(),
            actions={"Add": lambda row: self._state.revise(self._study_id, adding([row]))},
            empty="There are no more scans. Upload others on the Data page.",
            max_height=220,
        )
        controls: list[Part] = [structure, self._offered] if len(names) > 1 else [self._offered]
        form = Form(controls, lambda: adding(self._unused()))
        self._card.forms.revise(form, lambda design, add: add(design), "Add all")

    def _add_silver(self) -> None:
        if not self._stock.batches:
            raise InputError("This project has no silver standards. Save a batch on Synthesize.")
        inputs = [
            select("Batch", self._stock.batches),
            field_for(SILVER_CASES, SILVER_CASES.default),
            self._structures(),
        ]
        hint = "Readers, and STAPLE itself, are then scored against a known truth."
        form = Form([text(hint, muted=True), fields(*inputs)], lambda: [i.value for i in inputs])
        add = partial(add_silver_cases, self._state.session.project, self._study_id)
        self._card.forms.open(form, lambda chosen: add(*chosen), "Add", self._progress.follow)

    def _match_references(self) -> None:
        structure, words = self._structures(), text_input("The mask's name contains")
        hint = text("Each case takes the one of its masks whose name matches.", muted=True)
        form = Form([hint, fields(structure, words)], lambda: (structure.value, words.value))

        def match(wanted: tuple[str, str]) -> str:
            design, masks = self._design, self._stock.masks
            self._state.studies.revise(self._study_id, lambda d: with_references(d, *wanted, masks))
            return describe_ambiguous(design, *wanted, masks)

        def matched(caveat: str) -> None:
            if caveat:
                self._state.session.notify(caveat, "error")

        self._card.forms.open(form, match, "Match", matched)

    def _structures(self) -> Select:
        if not self._design.structures:
            raise InputError("The study has no structure yet. Add one first.")
        return select("Structure", {each.name: each.name for each in self._design.structures})
