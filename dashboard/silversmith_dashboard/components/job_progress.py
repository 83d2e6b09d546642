"""The progress of a queued job, with a way to cancel it."""

from collections.abc import Callable
from functools import partial

import panel as pn
import panel_material_ui as pmui

from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.status import JobStatus
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.layout import Slot
from silversmith_dashboard.components.text import problem, text
from silversmith_dashboard.session import Session

_POLL_SECONDS = 0.3


class JobProgress:
    """Takes no room until it follows a job. A failure stays on show, with its cause.

    Parameters
    ----------
    on_finish : callable, optional
        Takes the job's status once it is done, has failed or was cancelled.
    on_progress : callable, optional
        Takes its status whenever that changes, the last time included.
    """

    def __init__(
        self,
        session: Session,
        *,
        on_finish: Callable[[JobStatus], object] | None = None,
        on_progress: Callable[[JobStatus], object] | None = None,
    ) -> None:
        self._session, self._jobs = session, Jobs(session.project)
        self._on_finish, self._on_progress = on_finish, on_progress
        self._slot = Slot()
        self._stop: Callable[[], None] = lambda: None
        self._status: JobStatus | None = None
        self._label = text(muted=True, align="center")
        self._bar = pmui.LinearProgress(sizing_mode="stretch_width", margin=(0, 10, 6, 10))

    def __panel__(self) -> Slot:
        return self._slot

    def follow(self, job: JobStatus | None) -> None:
        """Follow a job in place of the last one, such as ``Jobs(project).latest(subject)``."""
        self._stop()
        self._status = None
        if job is None:
            self._slot.show()
            return
        if not job.finished:
            stop_job = partial(self._session.run, partial(self._jobs.cancel, job.id), key=self)
            cancel = button("Cancel", stop_job, kind="quiet", width=64, margin=(0, 4, 0, 0))
            self._slot.show(pn.Row(self._label, cancel, sizing_mode="stretch_width"), self._bar)
        self._stop = self._session.every(_POLL_SECONDS, partial(self._jobs.get, job.id), self._show)

    def _show(self, job: JobStatus) -> None:
        if job == self._status:
            return
        self._status = job
        if job.finished:
            self._stop()
            self._slot.show(*([problem(f"{job.title}: {job.error}")] if job.error else []))
        else:
            self._label.object = f"{job.title}: {describe(job)}"
            self._bar.variant = "determinate" if job.total else "indeterminate"
            self._bar.value = min(100, 100 * job.done // max(job.total, 1))
        if self._on_progress is not None:
            self._on_progress(job)
        if job.finished and self._on_finish is not None:
            self._on_finish(job)


def describe(job: JobStatus) -> str:
    """Say how far a job has come."""
    if job.state == "queued":
        return "waiting for its turn"
    return f"{job.done} of {job.total}" if job.state == "running" and job.total else str(job.state)
