"""Snapshots of all that a release stores, which every later release has to open whole.

From ``tests/``, ``python -m support.snapshots stored/VERSION`` takes one: a backup of a small
workspace, files exported from it, and what they hold. A released snapshot is never taken again.
"""

import hashlib
import json
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import silversmith as ss
from silversmith.cohorts.results_folder import REPORT, read_consensus
from silversmith.experiments.manifest import MANIFEST
from silversmith.image import labelled_part
from silversmith.studies.reads import Outcome
from silversmith.synthesis.recipe import read_recipe
from silversmith.validity.result import Validity
from silversmith.workspace.administration import Administration
from silversmith.workspace.backup import back_up
from silversmith.workspace.cohorts.runs import FinishedRun
from silversmith.workspace.cohorts.store import Cohorts
from silversmith.workspace.experiment_images import stored_scans
from silversmith.workspace.experiments import Experiments, StoredTrials
from silversmith.workspace.jobs.worker import run_pending
from silversmith.workspace.libraries import Libraries
from silversmith.workspace.outlines import add_polygons, load_shape
from silversmith.workspace.projects import local_project
from silversmith.workspace.scans import Scans
from silversmith.workspace.segmentations import Segmentations
from silversmith.workspace.silver_batches import SilverBatches
from silversmith.workspace.studies.results import study_data
from silversmith.workspace.studies.roster import Roster
from silversmith.workspace.studies.store import Studies
from silversmith.workspace.trees import Trees
from silversmith.workspace.validity_checks import latest_check, start_check
from silversmith.workspace.workspace import DATABASE_FILE, Workspace
from support.experiments import scan
from support.lab import PASSWORD
from support.studies import Participant, open_study


def take(snapshot):
    with TemporaryDirectory() as scratch, Workspace(Path(scratch, "live")) as workspace:
        files, project = Path(scratch, "files"), local_project(workspace)
        link = _fill(project)
        _export(project, files / "exports")
        Administration(workspace, None).enable_accounts("admin", PASSWORD)
        back_up(workspace, files / "backup")

        snapshot.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(files / "backup" / DATABASE_FILE)) as db:
            (snapshot / "backup.sql").write_text("\n".join([*db.iterdump(), ""]), "utf-8")
        for path in (files / "backup").glob(f"{DATABASE_FILE}*"):
            path.unlink()
        shutil.make_archive(snapshot / "files", "zip", files)
        held = {"link": link, "project": of_project(project), "exports": of_exports(files)}
        (snapshot / "contents.json").write_text(json.dumps(held, indent=1) + "\n", "utf-8")


def unpack(snapshot, folder):
    """Put a snapshot's ``backup`` and ``exports`` into `folder`, and return what they held."""
    shutil.unpack_archive(snapshot / "files.zip", folder)
    with closing(sqlite3.connect(folder / "backup" / DATABASE_FILE)) as db:
        db.executescript((snapshot / "backup.sql").read_text("utf-8"))
    return json.loads((snapshot / "contents.json").read_text("utf-8"))


def _fill(project):
    """Store one of everything. Return the link of a reader who is in the middle of a trial."""
    scans, libraries, masks = Scans(project), Libraries(project), []
    library = libraries.create("Discs")
    for number in range(4):
        image, mask = scan(number, radius=10 + number)
        image_id = scans.add(f"Zelle {number} µ", image).id
        masks.append(scans.add("Disc", mask, image_id=image_id).id)
        libraries.add_outline(library.id, masks[-1], patch_count=1)
    square = ss.Polygon([[[14, 14], [14, 33.5], [33.5, 33.5], [33.5, 14]]])
    drawn = add_polygons(project, image_id, "Square", {(0, 0): square}).id
    spacing = {"z": 2.5, "y": 0.5, "x": 0.5}
    labels = ss.as_labels(np.arange(60).reshape(3, 4, 5) % 3, "zyx", spacing=spacing)
    scans.add("Labels", ss.with_labelled(labels, z=[1]), kind="labels", details={"names": {1: "a"}})

    edited = Segmentations(project).create(image_id, "Edited", structures=["Disc"])
    tree = Trees(project).build(image_id, edited.tree_settings)
    centre = {"structure": "Disc", "points": [{"y": 24, "x": 24}]}
    for edit in ({"tool": "region", "depth": 9}, {"tool": "brush", "radius": 16}, {"tool": "undo"}):

        def prepare(editor, edit=edit):
            editor.tree = tree
            return editor.prepare(centre | edit)

        Segmentations(project).edit(edited.id, prepare)

    shapes = [load_shape(project, drawn)]
    batch = ss.Batch(libraries.load(library.id), shapes, placement=ss.Placement())
    SilverBatches(project).add("Squares", batch, count=2, sources=[drawn])
    start_check(project, library.id, options=ss.Options())
    threshold = [ss.Segmenter("threshold", {"level": [0.3, 0.5]})]
    silver = ss.SilverImages(batch.library, [scans.load(masks[0])], count=2)
    for images in (silver, ss.RealImages(stored_scans(project, masks[:2]))):
        Experiments(project).add(ss.Plan(images, threshold), sources=masks)
    cohort = Cohorts(project).add_scans("Raters", {"case": {"A": masks[-1], "B": drawn}})
    Cohorts(project).start(cohort.id, cohort.selection, cohort.rules)
    run_pending(project.workspace)

    reader = Participant(project, open_study(project, washout=0, plan={"margin": 0.1}), "Simulated")
    for outcome in Outcome:
        reader.read(outcome)
    reader.paint(reader.start())
    return reader.token


def _export(project, folder):
    folder.mkdir(parents=True)
    batch = SilverBatches(project).load(1)
    ss.save_library(batch.library, folder / "discs.sslib")
    (folder / "recipe.json").write_text(json.dumps(batch.draw(0).recipe), "utf-8")
    (labels,) = Scans(project).all(kind="labels")
    for suffix in ("nc", "nii.gz"):
        ss.write(Scans(project).load(labels.id), folder / f"labels.{suffix}")
    StoredTrials(project, 1).results().write(folder / "experiment")
    FinishedRun(project, 1).write(folder / "consensus")
    ss.analyze_study(study_data(project, 1)).write(folder / "study", report=False, masks=True)
    for report in folder.glob(f"*/{REPORT}"):
        report.unlink()


def of_project(project):
    """What a project holds, without anything that is worked out from it."""
    scans, libraries, edits = Scans(project), Libraries(project), Segmentations(project)
    (library,), (batch,) = libraries.all(), SilverBatches(project).all()
    (cohort,), (study,) = Cohorts(project).all(), Studies(project).all()
    (edited,) = (each for image in scans.all(kind="image") for each in edits.all(image.id))
    batch, fused = SilverBatches(project).load(batch.id), FinishedRun(project, cohort.id)
    runs = (StoredTrials(project, each.id) for each in Experiments(project).all())
    validity = Validity.from_dict(latest_check(project, library.id).result)
    return _plain(
        scans=[(each.name, each.details, _array(scans.load(each.id))) for each in scans.all()],
        library=_library(libraries.load(library.id)),
        tree=_array(Trees(project).find(edited.image_id, edited.tree_settings).basins),
        edited={name: _array(mask) for name, mask in edits.masks(edited.id).items()},
        batch=(batch.seed, asdict(batch.placement), _array(batch.shapes[0].mask)),
        validity=(validity.cases, len(validity.settings), round(validity.unseen.sum(), 6)),
        experiments=[
            (run.plan.size, run.results().scores().query("metric == 'dice'").value.tolist())
            for run in runs
        ],
        consensus=(len(fused.results.scores), _array(fused.view("case", "object").consensus)),
        design=(study.state, study.design.plan["margin"], [c.name for c in study.design.cases]),
        trials=[trial.status for trial in Roster(project, study.id).all()[0].trials],
        reads=_reads(study_data(project, study.id)),
    )


def of_exports(folder):
    exports = folder / "exports"
    library = ss.load_library(exports / "discs.sslib")
    shape, _, seed = read_recipe(json.loads((exports / "recipe.json").read_bytes()), library)
    return _plain(
        library=_library(library),
        recipe=(_array(shape.mask), seed),
        labels=[_array(ss.read_labels(exports / f"labels.{end}")) for end in ("nc", "nii.gz")],
        experiment=ss.read_plan(exports / "experiment" / MANIFEST).size,
        consensus=[entry.case for entry in read_consensus(exports / "consensus")],
        reads=_reads(ss.read_trials(exports / "study" / "trials.csv")),
    )


def _array(array):
    part, values = labelled_part(array), np.asarray(array, "<f8")
    spacing = dict(ss.Grid.of(array).spacing)
    digest = _digest(values.tobytes())
    return f"{dict(array.sizes)} {spacing} {digest} drawn {None if part is None else part.sum()}"


def _library(library):
    pixels = b"".join(np.asarray(item.pixels, "<f8").tobytes() for item in library.items)
    return len(library.items), _digest(pixels)


def _digest(content):
    return hashlib.sha256(content).hexdigest()[:16]


def _reads(study):
    return [
        (r.reader, r.case, r.method, r.outcome, round(r.times.wall, 3), dict(r.answers))
        + ((_array(r.mask()),) if r.mask else ())
        for r in study.reads
    ]


def _plain(**values):
    return json.loads(json.dumps(values))


if __name__ == "__main__":
    take(Path(sys.argv[1]))
