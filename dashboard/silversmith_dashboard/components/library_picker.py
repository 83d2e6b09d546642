"""A list of the project's texture libraries to choose from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import panel_material_ui as pmui

from silversmith.synthesis.library import TextureLibrary
from silversmith.threads import cached_property
from silversmith.workspace.libraries import Entry, Libraries, LibraryInfo, library_of
from silversmith_dashboard.components.controls import distinct_names, select
from silversmith_dashboard.session import Session


@dataclass(frozen=True)
class OpenLibrary:
    """A library as it was when it was read."""

    id: int
    name: str
    entries: list[Entry]

    @cached_property
    def content(self) -> TextureLibrary:
        return library_of(self.entries)


class LibraryPicker:
    """Chooses one library, and keeps the choice in the URL. `on_change` takes None for none."""

    def __init__(self, session: Session, on_change: Callable[[OpenLibrary | None], object]) -> None:
        self._session, self._on_change = session, on_change
        self._chosen = session.recall("library")
        self._widget = select("Library", on_change=self._choose)
        self.refresh()

    def __panel__(self) -> pmui.Select:
        return self._widget

    def refresh(self, library_id: int | None = None) -> None:
        """Read the libraries again, and choose `library_id` if it is given."""
        self._chosen = library_id or self._chosen
        self._session.run(partial(self._read, self._chosen), self._show, key=self)

    def _choose(self, library_id: int) -> None:
        if library_id and library_id != self._chosen:
            self.refresh(library_id)

    def _read(self, wanted: int | None) -> tuple[list[LibraryInfo], OpenLibrary | None]:
        libraries = Libraries(self._session.project)
        listed = libraries.all()
        if not listed:
            return [], None
        chosen = next((info for info in listed if info.id == wanted), listed[0])
        return listed, OpenLibrary(chosen.id, chosen.name, libraries.entries(chosen.id))

    def _show(self, found: tuple[list[LibraryInfo], OpenLibrary | None]) -> None:
        listed, library = found
        self._chosen = library.id if library else None
        names = distinct_names({info.id: info.name for info in listed} or {0: "None yet"})
        self._widget.param.update(options=names, value=self._chosen or 0, disabled=not listed)
        self._session.remember(library=self._chosen)
        self._on_change(library)
