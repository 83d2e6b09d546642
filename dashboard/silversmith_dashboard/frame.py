"""Puts a page into the frame that all pages share."""

import asyncio
import weakref
from dataclasses import dataclass, field

import panel as pn
import panel_material_ui as pmui
from bokeh.document import Document
from panel.io.state import set_curdoc
from panel.viewable import Viewable

from silversmith.compiling import NOTICE
from silversmith.workspace.projects import ProjectInfo
from silversmith_dashboard.components.layout import empty_state
from silversmith_dashboard.logs import explain
from silversmith_dashboard.pages.registry import PAGES, Page
from silversmith_dashboard.session import Session, Visit
from silversmith_dashboard.templating import TEMPLATES
from silversmith_dashboard.theme import material_theme, plot_theme
from silversmith_dashboard.warmup import compiling


@dataclass
class Frame:
    """A page, its visitor, and what the bar above it offers them."""

    page: Page
    visit: Visit
    projects: list[ProjectInfo]
    has_account: bool
    loop: asyncio.AbstractEventLoop
    session: Session = field(init=False)

    def mount(self, document: Document) -> None:
        """Build the page into a Bokeh document.

        The bar is plain HTML: it shows at once, where each Material widget takes time to mount.
        """
        visit = self.visit
        session = self.session = Session(visit, document, self.loop)
        document.on_session_destroyed(lambda _: session.close())
        # After an outage the shell reloads the page, which also works if the server has restarted.
        document.config.update(reconnect_session=False, notify_connection_status=False)
        document.theme = plot_theme(visit.theme)
        with set_curdoc(document):
            pn.config.theme = "dark" if session.dark else "default"  # type: ignore[misc]
            # Panel keeps this for as long as the document lives, which the session would prolong.
            weak_session = weakref.proxy(session)
            pn.config.exception_handler = lambda error: weak_session.fail(error)
            root = pmui.Column(
                session.shell,
                self._content(),
                theme_config=material_theme(visit.theme),
                sizing_mode="stretch_both",
                margin=0,
            )
            root.server_doc(document, title=f"{self.page.title} · Silversmith", location=False)
        if compiling.is_set():
            session.notify(NOTICE, "warning")
        document.template = TEMPLATES.get_template("page.html")
        document.template_variables.update(
            site=visit.site,
            theme=visit.theme,
            user=visit.user,
            has_account=self.has_account,
            current=self.page,
            pages=[page for page in PAGES if visit.user.role in page.roles and page.listed],
            projects=self.projects,
            project_id=visit.project.id,
        )

    def _content(self) -> Viewable:
        try:
            content: Viewable = self.page.load().build(self.session)
        except Exception as error:
            return empty_state(
                "This page could not be opened", explain(error), icon="error_outline"
            )
        return content
