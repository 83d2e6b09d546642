"""A list of the project's scans to choose from."""

from collections.abc import Callable
from functools import partial

import panel_material_ui as pmui

from silversmith.workspace.scans import Kind, Scan, Scans
from silversmith_dashboard.components.controls import distinct_names, select
from silversmith_dashboard.session import Session


class ScanPicker:
    """Chooses one scan, and keeps the choice in the URL.

    Parameters
    ----------
    on_change : callable
        Takes the chosen scan: first when the list has loaded, and None if the list is empty.
    name : str
        The URL parameter. ``session.page_url("segment", scan=3)`` opens a page at that scan.
    kinds : tuple of str
        The kinds of scan to list.
    where : callable, optional
        Tells whether to list a scan. After its answers change, call `refresh`.
    none : str, optional
        The label of a first entry that stands for no scan.
    """

    def __init__(
        self,
        session: Session,
        on_change: Callable[[Scan | None], object],
        *,
        label: str = "Scan",
        name: str = "scan",
        kinds: tuple[Kind, ...] = ("image",),
        where: Callable[[Scan], bool] = lambda _: True,
        none: str | None = None,
    ) -> None:
        self.scan: Scan | None = None
        self._session, self._on_change, self._name = session, on_change, name
        self._kinds, self._where, self._none = kinds, where, none
        self._scans: dict[int, Scan] = {}
        self._announced = False
        self.widget = select(label, on_change=self._choose)
        self.refresh()

    def __panel__(self) -> pmui.Select:
        return self.widget

    def refresh(self, scan_id: int | None = None) -> None:
        """List the scans again, and choose `scan_id` if it is given."""
        scans = Scans(self._session.project)
        self._session.run(scans.all, partial(self._list, scan_id), key=self)

    def _list(self, wanted: int | None, scans: list[Scan]) -> None:
        self._scans = {
            scan.id: scan for scan in scans if scan.kind in self._kinds and self._where(scan)
        }
        # Ids start at 1, which leaves 0 for no scan.
        names = {0: self._none or "None yet"} if self._none or not self._scans else {}
        names |= {scan.id: scan.name for scan in self._scans.values()}
        wanted = wanted or self._session.recall(self._name)
        chosen = wanted if wanted in names else next(iter(names))
        self.widget.param.update(
            options=distinct_names(names), value=chosen, disabled=not self._scans
        )
        self._choose(chosen)

    def _choose(self, scan_id: int | None) -> None:
        scan = self._scans.get(scan_id or 0)
        if scan != self.scan or not self._announced:
            self.scan, self._announced = scan, True
            self._session.remember(**{self._name: scan and scan.id})
            self._on_change(scan)
