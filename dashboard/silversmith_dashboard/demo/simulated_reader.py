"""A simulated reader for the demo. It uses the real tools; its times and answers are made up."""

import time
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from scipy import ndimage
from skimage.measure import find_contours

from silversmith.segmentation.editing.editor import Editor
from silversmith.segmentation.tree import WatershedTree
from silversmith.studies.course import Stage, Step
from silversmith.studies.questions import Answer
from silversmith.studies.reads import Outcome
from silversmith.studies.timing import Kind, Observed
from silversmith.workspace.segmentations import Segmentations
from silversmith.workspace.studies.access import Pass
from silversmith.workspace.studies.reading import Reading
from silversmith.workspace.workspace import Workspace

_DAY = 86_400
_CORNERS = 32
_SECONDS_A_CLICK = 1.6
_SECONDS_TO_LOOK = 8


class SimulatedReader:
    """Sees the truth dimly: with a bias in size of its own, and a wobble in every outline."""

    def __init__(self, workspace: Workspace, token: str, *, rng: np.random.Generator) -> None:
        self._now = time.time() - 90 * _DAY
        self._reading = Reading(workspace, Pass.of_link(token), clock=lambda: self._now)
        self._rng = rng
        self._bias, self._pace = rng.normal(0.3, 0.6), rng.lognormal(0, 0.2)

    def take_part(self, cases: list[tuple[xr.DataArray, WatershedTree]]) -> None:
        """Go through the whole study, given each trial's truth and tree."""
        reading = self._reading
        while (step := reading.step()).stage is not Stage.END:
            match step.stage:
                case Stage.CONSENT:
                    reading.consent(self._answers(step))
                case Stage.WASHOUT:
                    self._now = step.resumes
                case Stage.BRIEFING:
                    self._read(step, *cases[step.position])
                case Stage.QUESTIONS:
                    reading.answer_trial(step.position, self._answers(step))
                case _:
                    reading.answer_closing(step.method, self._answers(step))

    def _read(self, step: Step, truth: xr.DataArray, tree: WatershedTree) -> None:
        self._reading.start(step.position)
        project, segmentation_id, tools = self._reading.editing(step.position)
        seen = self._perceive(truth)
        edit = self._click(seen, tree) if "watershed" in tools else self._outline(seen)

        def prepare(editor: Editor) -> Any:
            editor.tree = tree
            return editor.prepare({"structure": step.structure, **edit})

        Segmentations(project).edit(segmentation_id, prepare)
        self._spend(step, len(edit["points"]))
        self._reading.submit(step.position, Outcome.DRAWN)

    def _perceive(self, truth: xr.DataArray) -> np.ndarray:
        depth = ndimage.distance_transform_edt(truth) - ndimage.distance_transform_edt(~truth)
        wobble = ndimage.gaussian_filter(self._rng.normal(size=truth.shape), 6)
        return np.asarray(depth + self._bias + 1.8 * wobble / wobble.std() > 0)

    @staticmethod
    def _outline(seen: np.ndarray) -> dict[str, Any]:
        ring = max(find_contours(np.pad(seen, 1)), key=len) - 1
        corners = ring[np.linspace(0, len(ring), _CORNERS, endpoint=False).astype(int)]
        return {"tool": "polygon", "points": [{"y": y, "x": x} for y, x in corners.tolist()]}

    def _click(self, seen: np.ndarray, tree: WatershedTree) -> dict[str, Any]:
        """Cut the tree into a few dozen regions, and click the larger ones that lie inside."""
        depths, counts = tree.depth_scale()
        depth = float(depths[np.abs(counts - self._rng.integers(30, 90)).argmin()])
        regions = tree.cut(depth).values
        overlap = np.bincount(regions.ravel(), seen.ravel())
        inside = (overlap > np.bincount(regions.ravel()) / 2) & (overlap > seen.sum() / 100)
        first = (np.argwhere(regions == region)[0].tolist() for region in np.flatnonzero(inside))
        points = [{"y": y, "x": x} for y, x in first]
        return {"tool": "region", "points": points, "depth": depth, "erase": False}

    def _spend(self, step: Step, clicks: int) -> None:
        learning = 1 + 0.6 / (1 + step.position)
        seconds = (_SECONDS_TO_LOOK + clicks * _SECONDS_A_CLICK) * self._pace * learning
        seconds *= self._rng.lognormal(0, 0.15)
        kinds = [Kind.VISIBLE, *[Kind.INPUT, Kind.CLICK] * clicks, Kind.INPUT]
        ages = np.linspace(seconds, 0, len(kinds)).tolist()
        self._now += seconds
        events = map(Observed, ["simulated"] * len(kinds), range(len(kinds)), kinds, ages)
        self._reading.record(step.position, list(events))

    def _answers(self, step: Step) -> Mapping[str, Answer]:
        return {
            question.name: question.options[self._rng.binomial(len(question.options) - 1, 0.6)]
            for question in step.questions
        }
