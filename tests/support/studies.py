"""Small studies, and readers for them."""

import time
from dataclasses import replace
from uuid import uuid4

import numpy as np
from scipy import ndimage

from silversmith.image import as_image, as_mask
from silversmith.studies.design import Arm, Case, Design, Reference, Structure
from silversmith.studies.reads import Outcome
from silversmith.studies.timing import Kind, Observed
from silversmith.workspace.jobs.worker import run_pending
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import Segmentations
from silversmith.workspace.studies.access import Pass
from silversmith.workspace.studies.reading import Reading
from silversmith.workspace.studies.roster import Roster
from silversmith.workspace.studies.store import Studies
from support.waiting import eventually

ARMS = (
    Arm("Hand", ("contour",), minutes=10),
    Arm("Tree", ("watershed",), minutes=2),
    Arm("Front", ("level_set",), minutes=3),
    Arm("All", ("contour", "watershed", "level_set")),
)


def design_of(cases=4, structures=1, arms=2, practice=0, **settings):
    """A complete design whose images are numbers that stand for nothing."""
    return Design(
        cases=tuple(Case(f"case {n}", n, practice=n >= cases) for n in range(cases + practice)),
        structures=tuple(Structure(f"structure {n}") for n in range(structures)),
        arms=ARMS[:arms],
        **settings,
    )


def disc(centre=(24, 30), radius=12):
    rows, columns = np.ogrid[:48, :64]
    return np.hypot(rows - centre[0], columns - centre[1]) < radius


def draft_study(project, cases=2, practice=0, name="Discs", **settings):
    """A draft on images of a bright disc, whose names must never reach a reader."""
    scans, design = Scans(project), design_of(cases, practice=practice, **settings)
    stored = []
    for number, case in enumerate(design.cases):
        values = ndimage.gaussian_filter(disc() * 100.0, 0.7).round().astype(np.int16) + number
        image = scans.add(f"SECRET patient {number}.nii", as_image(values, "yx"))
        truth = scans.add("SECRET truth", as_mask(disc(), "yx"), image_id=image.id)
        references = {"structure 0": Reference(truth.id)}
        stored.append(replace(case, name=image.name, image=image.id, references=references))
    return Studies(project).create(name, replace(design, cases=tuple(stored)))


def open_study(project, **settings):
    """Open a `draft_study`. Its trees are computed here, unless a server is quicker."""
    studies, study = Studies(project), draft_study(project, **settings)
    studies.open(study.id)
    run_pending(project.workspace)
    return eventually(lambda: (now := studies.get(study.id)).state == "open" and now)


class Participant:
    """A newly invited reader, who works through the workspace by a clock that the test moves."""

    def __init__(self, project, study, name="SECRET name"):
        invitation = Roster(project, study.id).invite(name)
        self.id, self.token, self.now = invitation.reader_id, invitation.token, time.time()
        self.reading = Reading(project.workspace, Pass.of_link(self.token), clock=lambda: self.now)

    def answers(self):
        return {q.name: (q.options or [""])[-1] for q in self.reading.step().questions}

    def start(self):
        """Consent if need be, start the next trial, and return its position."""
        if self.reading.step().stage == "consent":
            self.reading.consent(self.answers())
        position = self.reading.step().position
        self.reading.start(position)
        return position

    def paint(self, position, y=10, x=10):
        project, segmentation, _ = self.reading.editing(position)
        edit = {"tool": "brush", "points": [{"y": y, "x": x}], "radius": 2.5}
        edit["structure"] = self.reading.step().structure
        Segmentations(project).edit(segmentation, lambda editor: editor.prepare(edit))

    def read(self, outcome=Outcome.DRAWN, seconds=4):
        """Do the next trial from start to finish."""
        position = self.start()
        self.paint(position)
        self.now += seconds
        page = uuid4().hex
        seen = [Observed(page, 0, Kind.VISIBLE, seconds), Observed(page, 1, Kind.CLICK, 1)]
        self.reading.record(position, seen)
        self.reading.submit(position, outcome)
        self.reading.answer_trial(position, self.answers())
        return position
