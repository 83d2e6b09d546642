"""Saving the design as a batch, and the list of saved batches."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import panel as pn

from silversmith.synthesis.settings import COUNT
from silversmith.workspace.jobs.status import JobStatus
from silversmith.workspace.silver_batches import BatchInfo, SilverBatches
from silversmith_dashboard.components.buttons import button
from silversmith_dashboard.components.controls import control
from silversmith_dashboard.components.downloads import download
from silversmith_dashboard.components.job_progress import JobProgress
from silversmith_dashboard.components.layout import card, fields
from silversmith_dashboard.components.table import Row, Table
from silversmith_dashboard.components.text import text
from silversmith_dashboard.pages.synthesize.state import Design, SynthesizeState


class Batches:
    """The list, and `controls` that add to it. `on_saved` is called after each addition."""

    def __init__(self, state: SynthesizeState, on_saved: Callable[[], object]) -> None:
        self._state, self._session, self._on_saved = state, state.session, on_saved
        self._batches = SilverBatches(state.session.project)
        self._count = control(COUNT)
        self.controls = fields(self._count, button("Generate batch", self._ask, kind="primary"))
        self._progress = JobProgress(self._session, on_finish=self._archived)
        self._table = Table(
            {"name": "Batch", "count": "Images"},
            actions={"Segment": self._segment, "Download": self._download, "Delete": self._delete},
            empty="No batches yet. Choose how many images you want, and press Generate batch.",
        )

    def __panel__(self) -> pn.Column:
        self._refresh()
        advice = (
            "A batch keeps its library, shapes and settings, so it gives the same images for good. "
            "Score the watershed on it under Segment, or any segmenter under Experiments. "
            "A download holds each image with its truth and recipe. The images are made of real "
            "tissue, so treat them as patient data."
        )
        return card("Batches", text(advice, muted=True), self._progress, self._table, max_width=900)

    def _refresh(self) -> None:
        self._session.run(
            self._batches.all, lambda listed: self._table.show(map(vars, listed[::-1])), key=self
        )

    def _ask(self) -> None:
        self._session.prompt("Name of the batch", "Generate", self._generate, self._state.title)

    def _generate(self, name: str) -> None:
        count = self._count.value

        def add(design: Design) -> BatchInfo:
            return self._batches.add(
                name, design.batch, count=count, sources=design.subject.sources
            )

        def saved(_: BatchInfo) -> None:
            self._refresh()
            self._on_saved()

        self._state.with_design(add, saved)

    def _segment(self, row: Row) -> None:
        self._session.go("segment", batch=row["id"])

    def _download(self, row: Row) -> None:
        if row["archive"]:
            self._send(row["id"])
        else:
            queue = partial(self._batches.write_archive, row["id"])
            self._session.run(queue, self._progress.follow)

    def _archived(self, job: JobStatus) -> None:
        self._refresh()
        if job.state == "done":
            self._send(job.result)

    def _send(self, batch_id: int) -> None:
        def produce(folder: Path) -> Path:
            path = folder / f"silver-standards-{batch_id}.zip"
            path.symlink_to(
                self._session.project.arrays.path(self._batches.get(batch_id).archive or "")
            )
            return path

        download(self._session, produce, subject=f"silver batch {batch_id}")

    def _delete(self, row: Row) -> None:
        delete = partial(self._batches.delete, row["id"])
        self._session.confirm(
            f"Delete the batch {row['name']}?",
            "Delete",
            lambda: self._session.run(delete, lambda _: self._refresh()),
        )
