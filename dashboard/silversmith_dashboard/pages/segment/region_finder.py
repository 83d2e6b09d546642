"""Keeps the editor's regions in step with the settings and the region of interest."""

from collections.abc import Callable
from functools import partial

from silversmith.segmentation.points import Crop
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.trees import complete_settings
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.job_progress import JobProgress
from silversmith_dashboard.components.layout import Slot
from silversmith_dashboard.editor.backend import EditorBackend
from silversmith_dashboard.editor.regions import Regions
from silversmith_dashboard.pages.segment.state import TREE_NAMES, Settings, find_regions
from silversmith_dashboard.session import Session


class RegionFinder:
    """Shows nothing while the regions are up to date; otherwise progress, or a button to start.

    Small images follow the sliders. Large ones wait for the button, and then for a job.
    """

    def __init__(self, session: Session, settings: Settings, changed: Callable[[], object]) -> None:
        self._session, self._settings, self._changed = session, settings, changed
        self._backend: EditorBackend | None = None
        self._box: Crop = {}
        self._job: JobStatus | None = None
        self._progress = JobProgress(session, on_finish=self._finished)
        self._offer, self._button = Slot(), button("Find regions", self._find, kind="primary")
        settings.param.watch(lambda *_: self._find(queue=False), TREE_NAMES)

    def __panel__(self) -> Slot:
        return Slot(self._progress, self._offer)

    def open(self, backend: EditorBackend | None) -> None:
        """Take over a segmentation's settings. A job for the one before runs on."""
        self._backend = self._job = None
        self._progress.follow(None)
        self._offer.show()
        if backend is None:
            return
        kept = backend.segmentation.tree_settings
        self._settings.param.update(**{name: kept[name] for name in TREE_NAMES})
        self._backend, self._box = backend, kept["box"]
        if backend.regions is None:
            self._find()

    def crop(self, box: Crop | None) -> None:
        if self._backend is not None:
            self._box = complete_settings({"box": box}, self._backend.grid)["box"]
            self._find()

    def _find(self, *, queue: bool = True) -> None:
        if (backend := self._backend) is None:
            return
        project, wanted = self._session.project, self._settings.for_tree() | {"box": self._box}
        if self._job is not None:
            # The new request waits its turn behind this, or it could be given the doomed job.
            cancel, self._job = partial(Jobs(project).cancel, self._job.id), None
            self._progress.follow(None)
            self._session.run(cancel, lambda _: self._find(queue=queue))
            return
        self._session.run(
            partial(find_regions, project, backend, wanted, queue=queue),
            partial(self._found, backend),
            key=self,
            failed=self._failed,
        )

    def _found(self, backend: EditorBackend, found: Regions | JobStatus | None) -> None:
        if backend is not self._backend:
            return
        self._offer.show(*([] if found else [self._button]))
        if isinstance(found, Regions):
            backend.regions = found
        elif found is not None:
            self._job = found
            self._progress.follow(found)
        self._changed()

    def _finished(self, job: JobStatus) -> None:
        self._job = None
        if job.state == "done":
            self._find(queue=False)
        else:
            self._offer.show(self._button)

    def _failed(self, error: BaseException) -> None:
        self._offer.show(self._button)
        self._session.fail(error)
