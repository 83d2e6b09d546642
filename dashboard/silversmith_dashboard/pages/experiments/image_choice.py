"""The part of the form that says which images an experiment runs on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import panel_material_ui as pmui

from silversmith.errors import InputError
from silversmith.experiments.images import Images, RealImages, SilverImages
from silversmith.experiments.settings import IMAGE_COUNT
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.options import Options
from silversmith.synthesis.placement import Placement
from silversmith.synthesis.settings import MODEL, SEED, SIGMA, W
from silversmith.workspace.experiment_images import batch_images, scan_names, stored_scans
from silversmith.workspace.experiments import ExperimentInfo, Experiments
from silversmith.workspace.libraries import Libraries
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scan, Scans
from silversmith.workspace.silver_batches import SilverBatches
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import control, distinct_names, select
from silversmith_dashboard.components.layout import Part, Slot, fields
from silversmith_dashboard.components.library_picker import OpenLibrary
from silversmith_dashboard.components.text import text
from silversmith_dashboard.pages.synthesize.design import load_subject, shape_choices
from silversmith_dashboard.pages.synthesize.state import MOVED


@dataclass(frozen=True)
class ChosenImages:
    """Images, with the scans and the batch that an experiment on them is deleted with."""

    images: Images
    sources: list[int]
    batch_id: int | None = None


Load = Callable[[], ChosenImages]
"""Makes the images, on a thread."""


@dataclass(frozen=True)
class Stock:
    """What a project has to run an experiment on."""

    libraries: list[OpenLibrary]
    batches: dict[int, str]
    masks: list[Scan]
    names: dict[int, str]

    @classmethod
    def of(cls, project: Project) -> "Stock":
        libraries = Libraries(project)
        opened = (
            OpenLibrary(each.id, each.name, libraries.entries(each.id)) for each in libraries.all()
        )
        return cls(
            [library for library in opened if library.entries],
            {batch.id: batch.name for batch in SilverBatches(project).all()},
            Scans(project).all(kind="mask"),
            scan_names(project),
        )

    @property
    def outlined(self) -> dict[int, str]:
        """The masks that belong to an image."""
        return {
            m.id: f"{self.names[m.image_id]}: {m.name}"
            for m in self.masks
            if m.image_id in self.names
        }

    @property
    def is_empty(self) -> bool:
        return not (self.libraries or self.batches or self.outlined)


class ImageChoice:
    """A list of sources, and below it the settings of the chosen one."""

    def __init__(self, project: Project, stock: Stock, original: ExperimentInfo | None) -> None:
        self._project, self._stock = project, stock
        self._details = Slot()
        self._read: Callable[[], Load]
        sources: dict[str, tuple[str, Callable[[], None]]] = {}
        if original:
            sources["same"] = f"The images of {original.name}", partial(self._same, original)
        for library in stock.libraries:
            name = f"Silver standards from the library {library.name}"
            sources[f"library {library.id}"] = name, partial(self._from_library, library)
        if stock.outlined:
            sources["outlined"] = "Silver standards from scans with masks", self._from_masks
        for batch_id, name in stock.batches.items():
            sources[f"batch {batch_id}"] = f"The batch {name}", partial(self._batch, batch_id)
        if stock.outlined:
            sources["real"] = "Real images with their masks", self._real
        names = {key: name for key, (name, _) in sources.items()}
        source = select("Run on", names, on_change=lambda key: sources[key][1]())
        self.parts: list[Part] = [source, self._details]
        sources[source.value][1]()

    def read(self) -> Load:
        """Take the values from the page."""
        return self._read()

    def _same(self, original: ExperimentInfo) -> None:
        def load() -> ChosenImages:
            experiments = Experiments(self._project)
            images = experiments.plan(original.id).images
            return ChosenImages(images, experiments.sources(original.id), original.batch_id)

        self._details.show()
        self._read = lambda: load

    def _batch(self, batch_id: int) -> None:
        note = "A batch mixes its scans, so none can be held out. For tuning, choose a library."
        self._details.show(text(note, muted=True))
        self._read = lambda: (
            lambda: ChosenImages(batch_images(self._project, batch_id), [], batch_id)
        )

    def _real(self) -> None:
        row, chosen = self._mask_choice()
        self._details.show(row)

        def load(ids: list[int]) -> ChosenImages:
            return ChosenImages(RealImages(stored_scans(self._project, ids)), ids)

        self._read = lambda: partial(load, chosen())

    def _from_masks(self) -> None:
        (row, chosen), synthesis = self._mask_choice(), _Synthesis()
        self._details.show(row, *synthesis.rows())

        def load(ids: list[int], **settings: Any) -> ChosenImages:
            scans = stored_scans(self._project, ids)
            return ChosenImages(SilverImages.from_outlines(scans, **settings), ids)

        self._read = lambda: partial(load, chosen(), **synthesis.read())

    def _from_library(self, library: OpenLibrary) -> None:
        shape, synthesis = select("Shapes", shape_choices(library, self._stock.masks)), _Synthesis()
        self._details.show(*synthesis.rows(shape))

        def load(choice: str, **settings: Any) -> ChosenImages:
            subject = load_subject(self._project, library, choice, "scan")
            # Two outlines on one scan must be held out together.
            names = self._stock.names
            items = (
                replace(entry.item, source=names.get(entry.scan_id or 0, entry.item.source))
                for entry in library.entries
            )
            images = SilverImages(TextureLibrary(tuple(items)), subject.shapes, **settings)
            return ChosenImages(images, subject.sources)

        self._read = lambda: partial(load, shape.value, **synthesis.read())

    def _mask_choice(self) -> tuple[Part, Callable[[], list[int]]]:
        """Return a row in which to choose masks, and the way to read it."""
        masks = pmui.MultiChoice(
            label="Masks",
            options=distinct_names(self._stock.outlined),
            searchable=True,  # It also keeps chosen masks in the list, and with them the focus.
            sizing_mode="stretch_width",
            margin=(7, 10),
        )

        def chosen() -> list[int]:
            if not masks.value:
                raise InputError("No masks are chosen. Choose those of one kind of object.")
            return list(masks.value)

        every = partial(masks.param.update, value=list(self._stock.outlined))
        return fields(masks, button("Choose all", every, kind="quiet", width=100)), chosen


class _Synthesis:
    """The controls that say how silver standards are drawn."""

    def __init__(self) -> None:
        self._model, self._count, self._seed = control(MODEL), control(IMAGE_COUNT), control(SEED)
        self._w, self._sigma, self._moved = control(W), control(SIGMA), control(MOVED)

    def rows(self, *first: Part) -> list[Part]:
        return [
            fields(*first, self._model, self._count, self._seed),
            fields(self._w, self._sigma, self._moved),
        ]

    def read(self) -> dict[str, Any]:
        """Return the keyword arguments of `SilverImages`."""
        return {
            "options": Options(model=self._model.value, w=self._w.value, sigma=self._sigma.value),
            "count": self._count.value,
            "seed": self._seed.value,
            "placement": Placement() if self._moved.value else None,
        }
