"""Run the watershed on a batch of silver standards. Each run is kept as an experiment."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import panel as pn

from silversmith.errors import InputError
from silversmith.experiments import exhibits, tables
from silversmith.experiments.plan import Plan, Segmenter, shown
from silversmith.experiments.sections import failures
from silversmith.experiments.trials import Trials
from silversmith.reports.blocks import Block
from silversmith.workspace.experiment_images import batch_images
from silversmith.workspace.experiments import ExperimentInfo, Experiments
from silversmith.workspace.silver_batches import SilverBatches
from silversmith_dashboard.components.buttons import button, link_button
from silversmith_dashboard.components.controls import select
from silversmith_dashboard.components.layout import Slot, empty_state, fields
from silversmith_dashboard.pages.experiments.results import ResultsView
from silversmith_dashboard.pages.experiments.state import Following
from silversmith_dashboard.session import Session

_LONGEST_BATCH_NAME = 60


class BatchPanel:
    """Fills the main area. It asks `settings` for the watershed's values when Run is pressed."""

    def __init__(self, session: Session, settings: Callable[[], Mapping[str, Any]]) -> None:
        self._session, self._settings = session, settings
        self._following = Following(session, _live)
        self._results = ResultsView(session, self._following).view
        self._view, self._body = Slot(sizing_mode="stretch_both"), Slot(sizing_mode="stretch_both")
        self._link = Slot(sizing_mode=None)
        self._batch_id, self._starting = 0, False
        session.run(
            SilverBatches(session.project).all,
            lambda found: self._list({b.id: b.name for b in found}),
        )

    def __panel__(self) -> pn.Column:
        return self._view

    def _list(self, names: dict[int, str]) -> None:
        if not names:
            make = link_button("Make a batch", self._session.page_url("synthesize"))
            advice = "Save a batch of silver standards, and the watershed can be scored on it here."
            self._view.show(empty_state("No batch yet", advice, make, icon="auto_awesome"))
            return
        wanted = self._session.recall("batch")
        first = wanted if wanted in names else max(names)
        batch = select("Batch", names, on_change=self._choose, value=first)
        run = button("Run", self._run, kind="primary", icon="play_arrow", width=100)
        self._view.show(fields(batch, run, self._link), self._following.progress, self._body)
        self._choose(first)

    def _choose(self, batch_id: int) -> None:
        def latest(experiments: list[ExperimentInfo]) -> None:
            self._show(next((each for each in experiments if each.batch_id == batch_id), None))

        self._batch_id = batch_id
        self._following.open(None)
        self._session.remember(batch=batch_id)
        self._session.run(Experiments(self._session.project).all, latest, key=self)

    def _run(self) -> None:
        def ended(_: object) -> None:
            self._starting = False
            self._choose(self._batch_id)

        def failed(error: BaseException) -> None:
            self._starting = False
            self._session.fail(error)

        if self._following.running:
            raise InputError("The last run is not finished. Wait for it, or cancel it.")
        if not self._starting:
            add = partial(self._add, self._batch_id, dict(self._settings()))
            self._starting = True
            self._session.run(add, ended, failed=failed)

    def _add(self, batch_id: int, settings: dict[str, Any]) -> ExperimentInfo:
        project = self._session.project
        name = SilverBatches(project).get(batch_id).name[:_LONGEST_BATCH_NAME]
        title = f"Watershed at depth {shown(settings['depth'])} on {name}"
        plan = Plan(
            batch_images(project, batch_id), [Segmenter("watershed", settings)], title=title
        )
        return Experiments(project).add(plan, batch_id=batch_id)

    def _show(self, experiment: ExperimentInfo | None) -> None:
        self._following.open(experiment.id if experiment else None)
        if experiment is None:
            advice = "Set the depth and the smoothing, and press Run. Scores appear as they arrive."
            self._body.show(
                empty_state("Score the watershed on this batch", advice, icon="insights")
            )
            self._link.show()
            return
        url = self._session.page_url("experiments", experiment=experiment.id)
        self._link.show(link_button("Full analysis", url, kind="plain"))
        self._body.show(self._results)


def _live(trials: Trials) -> Iterator[Block]:
    tuning = trials.tunings[0]
    rows, total = trials.of(tuning.place), tables.by_shape(trials, tuning.place).iloc[-1]
    values = ", ".join(f"{name} {shown(value)}" for name, value in tuning.settings.items())
    distance = f", mean distance {total['contour_mean']:.2f} {trials.unit}" if total["n"] else ""
    yield (
        f"{len(rows):,} of {trials.plan.images.count:,} images: "
        f"mean Dice {rows['score'].mean():.3f}{distance}. "
        f"Failures, which the distance leaves out: {len(rows) - total['n']}."
    )
    yield exhibits.per_image(trials)
    yield f"Settings: {values}. Click a point to see its image."
    if len(causes := failures(trials)):
        yield causes
