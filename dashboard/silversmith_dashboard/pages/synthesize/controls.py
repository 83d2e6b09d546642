"""The controls of a design. Those that would change nothing are left out."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import param
from panel.viewable import Viewable

from silversmith.grid import Grid
from silversmith.settings import Setting
from silversmith.synthesis.batch import Batch
from silversmith.synthesis.settings import (
    MODALITY,
    MODEL,
    NEIGHBORHOOD,
    PLACEMENT_SETTINGS,
    SEED,
    SHAPE,
    SIGMA,
    TEXTURE,
    ZONE,
    W,
)
from silversmith.workspace.scans import Scans
from silversmith_dashboard.components.controls import control, distinct_names, select
from silversmith_dashboard.components.layout import Part, Slot, section
from silversmith_dashboard.components.library_picker import LibraryPicker, OpenLibrary
from silversmith_dashboard.pages.synthesize.design import SIZE, shape_choices
from silversmith_dashboard.pages.synthesize.state import MOVED, SynthesizeState

_ALWAYS: tuple[Setting[Any], ...] = (MODEL, W, SIGMA, TEXTURE)
_OF_VOLUMES: tuple[Setting[Any], ...] = (NEIGHBORHOOD, MODALITY)
_OPTIONAL = (*_OF_VOLUMES, ZONE)


def source_controls(
    state: SynthesizeState, on_library: Callable[[OpenLibrary | None], object]
) -> Part:
    """The library, and the shape with its size and random moves."""
    session, sizing, moving = state.session, Slot(), Slot()
    size = cache(partial(control, SIZE, state))
    ranges = cache(lambda: [control(setting, state) for setting in PLACEMENT_SETTINGS])

    def choose_shape(value: str) -> None:
        sizing.show(*[size()] if value in SHAPE.options else [])
        state.shape = value

    def show_ranges(on: bool) -> None:
        moving.show(*ranges() if on else [])

    def offer(library: OpenLibrary, choices: dict[str, str]) -> None:
        recalled = session.query.get("shape", "") if state.library is None else ""
        first = recalled if recalled in choices else next(iter(choices))
        with param.parameterized.batch_call_watchers(state):
            state.library = library
            shape.param.update(options=distinct_names(choices), value=first)
            choose_shape(first)

    def choose_library(library: OpenLibrary | None) -> None:
        on_library(library)
        if library is not None:
            session.run(
                lambda: shape_choices(library, Scans(session.project).all(kind="mask")),
                lambda choices: offer(library, choices),
                key=shape,
            )

    shape = select("Shape", on_change=choose_shape)
    moved = control(MOVED, state, on_change=show_ranges)
    show_ranges(moved.value)
    return section("Source", LibraryPicker(session, choose_library), shape, sizing, moved, moving)


def appearance_controls(state: SynthesizeState) -> Part:
    """The model and its settings."""
    widget_of = {each.name: cache(partial(control, each, state)) for each in _OPTIONAL}
    optional = Slot()

    def offer() -> None:
        acting = _acting(state.design.batch) if state.design else []
        wanted: list[Viewable] = [
            widget_of[each.name]()
            for each in _OPTIONAL
            if each in acting or getattr(state, each.name) != each.default
        ]
        if wanted != optional.objects:
            optional.show(*wanted)

    state.param.watch(lambda *_: offer(), ["design", "problem"])
    always = [control(setting, state) for setting in _ALWAYS]
    return section("Appearance", *always, optional, control(SEED, state))


def _acting(batch: Batch) -> list[Setting[Any]]:
    """The optional settings that would change this batch's images."""
    grid = Grid.of(batch.shapes[0].mask)
    options = batch.options.resolved(batch.library, grid)
    fitting = (ZONE,) if grid.dims == ("y", "x") else _OF_VOLUMES
    return [setting for setting in fitting if options.applies(setting.name)]
