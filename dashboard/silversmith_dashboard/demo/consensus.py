"""Five simulated raters, who outline the lungs and the spine of the chest CT."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from silversmith import samples
from silversmith.consensus.simulated import simulate_raters
from silversmith.io.write import write
from silversmith.workspace.cohorts.store import Cohorts
from silversmith.workspace.project import Project

_CASES = ("Right lung", "Left lung", "Thoracic vertebral column")
_AIR = -1024


def fill(project: Project) -> None:
    cohorts, rng = Cohorts(project), np.random.default_rng(0)
    with TemporaryDirectory(dir=project.workspace.scratch) as folder:
        for case in _CASES:
            image, truth = samples.chest(case)
            arrays = {"image": image.clip(min=_AIR), **simulate_raters(truth, rng=rng)}
            for name, array in arrays.items():
                write(array, Path(folder, "Simulated raters", case, f"{name}.nii.gz"))
        record = cohorts.add_upload(Path(folder))
    cohorts.start(record.id, record.selection, record.rules)
