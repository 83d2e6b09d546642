"""The editor as a Panel component that fills a page."""

from collections.abc import Callable
from typing import Any

import param
from panel.viewable import Child

from silversmith_dashboard.components.feed import FedComponent
from silversmith_dashboard.editor.backend import EditorBackend
from silversmith_dashboard.session import Session


class EditorView(FedComponent):
    """Shows one segmentation at a time, beside a column that also holds the page's controls.

    Parameters
    ----------
    on_crop : callable
        Takes the region of interest that the user has drawn, or None for the whole image.
    """

    above = Child(doc="The controls above the list of structures.")
    below = Child(doc="The controls below it.")
    depth = param.Number(None, doc="Where the user has cut the tree, in edge-map units.")

    # One parameter, as two might not reach the browser together.
    backend = param.Dict(default=None)
    pulse = param.Integer()

    _styles = ("viewer/viewer.css", "editor/editor.css")

    def __init__(self, session: Session, on_crop: Callable[[Any], object], **params: Any) -> None:
        self._on_crop = on_crop
        super().__init__(session, "editor/page.js", **params)

    def show(self, backend: EditorBackend) -> None:  # type: ignore[override]
        self.backend = {"feed": self._serve(backend.actions), "setup": backend.setup}

    def clear(self) -> None:
        self.backend = None

    def refresh(self) -> None:
        """Have the browser fetch the backend's regions, reference and masks again."""
        self.pulse += 1

    def _receive(self, data: dict[str, Any]) -> None:
        self._on_crop(data["crop"])
