"""The pages of the app, in the order of the user's work."""

import importlib
from dataclasses import dataclass
from types import ModuleType

from bokeh.document import Document
from panel.io.state import set_curdoc

from silversmith.workspace.users import Role
from silversmith_dashboard.site import ADMINISTRATORS, RESEARCHERS


@dataclass(frozen=True)
class Page:
    """A page at ``/<name>``, drawn by ``build(session)`` in ``pages/<name>/view.py``.

    Attributes
    ----------
    icon : str
        The name of a Material icon.
    listed : bool
        The navigation has a link to it.
    has_demo : bool
        ``fill(project)`` in ``demo/<name>.py`` gives it something to show.
    """

    name: str
    title: str
    icon: str
    roles: frozenset[Role] = RESEARCHERS
    listed: bool = True
    has_demo: bool = True

    @property
    def module(self) -> str:
        """The name of the module that draws the page."""
        return f"{__package__}.{self.name}.view"

    def load(self) -> ModuleType:
        """Import the page's view, which is slow the first time."""
        # Bokeh's current document is shared by all threads. Panel would take a component that is
        # defined during another tab's callback for that tab's, and this page could not be drawn.
        with set_curdoc(Document()):
            return importlib.import_module(self.module)


PAGES = (
    Page("data", "Data", "folder_open"),
    Page("patches", "Patches", "grid_view"),
    Page("synthesize", "Synthesize", "auto_awesome"),
    Page("segment", "Segment", "gesture"),
    Page("consensus", "Consensus", "join_inner"),
    Page("experiments", "Experiments", "science"),
    Page("studies", "Studies", "groups"),
    Page("admin", "Admin", "admin_panel_settings", ADMINISTRATORS, has_demo=False),
    Page("project", "Project", "inventory_2", listed=False, has_demo=False),
)
