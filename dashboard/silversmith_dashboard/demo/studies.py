"""An open study that takes a minute, and a finished one whose readers are simulated."""

from dataclasses import replace

import numpy as np

from silversmith import samples
from silversmith.grid import Grid
from silversmith.image import as_image, as_mask
from silversmith.studies.design import Design, Structure
from silversmith.studies.revisions import put
from silversmith.synthesis.batch import Batch
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.placement import Placement
from silversmith.synthesis.shapes import builtin_shape
from silversmith.workspace.jobs.worker import run_pending
from silversmith.workspace.project import Project
from silversmith.workspace.scans import Scans
from silversmith.workspace.studies.cases import add_silver_case
from silversmith.workspace.studies.roster import Roster
from silversmith.workspace.studies.rows import Study
from silversmith.workspace.studies.store import Studies
from silversmith.workspace.trees import Trees
from silversmith_dashboard.demo.simulated_reader import SimulatedReader

_READERS = 8
_CASES = 4
_GRID = Grid.create("yx", (160, 160))


def fill(project: Project) -> None:
    studies, batch = Studies(project), _cells()
    arms = tuple(replace(arm, minutes=0.5) for arm in Design().arms)
    design = Design(
        structures=(Structure("Cell", "Follow the edge of the bright cell."),), arms=arms
    )

    short = studies.create("Try it yourself: two trials", replace(design, washout=0))
    planned = replace(design, readers=_READERS, repeats=2)
    finished = studies.create("Hand against watershed (simulated)", planned, simulated=True)
    for index, study in enumerate([short, *[finished] * (_CASES + 1)]):
        silver = batch.draw(index)
        add_silver_case(
            project, study.id, f"Silver cell {index + 1}", "Cell", silver.image, silver.truth
        )
    studies.revise(finished.id, _first_for_practice)

    for study in (short, finished):
        studies.open(study.id)
    run_pending(project.workspace)
    _simulate(project, studies.get(finished.id))
    studies.close(finished.id)


def _cells() -> Batch:
    image, mask = (array.values[::2, ::2] for array in samples.cell())
    library = TextureLibrary.from_outlines([(as_image(image, "yx"), as_mask(mask, "yx"))], rng=0)
    shapes = [builtin_shape(name, _GRID) for name in ("blob", "ellipse")]
    return Batch(library, shapes, placement=Placement(deformation=0.15))


def _first_for_practice(design: Design) -> Design:
    return put(design, "cases", design.cases[0].name, replace(design.cases[0], practice=True))


def _simulate(project: Project, study: Study) -> None:
    scans, trees, roster = Scans(project), Trees(project), Roster(project, study.id)
    cases = {
        case.name: (
            scans.load(case.references["Cell"].scan),
            trees.build(case.image, study.design.tree),
        )
        for case in study.design.cases
    }
    tokens = [roster.invite(f"Simulated reader {n + 1}").token for n in range(_READERS)]
    rng = np.random.default_rng(0)
    for token, reader in zip(tokens, roster.all(), strict=True):
        simulated = SimulatedReader(project.workspace, str(token), rng=rng)
        simulated.take_part([cases[trial.case] for trial in reader.trials])
