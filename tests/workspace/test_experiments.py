import pandas as pd
import pytest

import silversmith as ss
from silversmith.workspace.errors import NotFoundError
from silversmith.workspace.experiment_images import batch_images, stored_scans
from silversmith.workspace.experiments import Experiments, StoredTrials
from silversmith.workspace.jobs.job import Job
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.worker import run_pending
from silversmith.workspace.projects import Projects
from silversmith.workspace.scans import Scans
from silversmith.workspace.silver_batches import SilverBatches
from support.experiments import above, comparable, disc, library, scan, silver

THRESHOLD = ss.Segmenter("threshold", {"level": [0.3, 0.5]})


def add_scan(project, number=0):
    image, mask = scan(number)
    image_id = Scans(project).add("Cells", image).id
    return image_id, Scans(project).add("Disc", mask, image_id=image_id).id


def test_a_cancelled_run_resumes_to_the_results_of_python(project, monkeypatch):
    plan = ss.Plan(silver(count=12), [THRESHOLD], robustness={"noise": [2]})
    experiments = Experiments(project)
    added = experiments.add(plan)
    report = Job.progress

    def cancel_midway(job, done, total):
        if done >= 6:
            Jobs(project).cancel(job.id)
        report(job, done, total)

    with monkeypatch.context() as patch:
        patch.setattr("silversmith.workspace.experiments._SECONDS_BETWEEN_WRITES", 0)
        patch.setattr(Job, "progress", cancel_midway)
        run_pending(project.workspace)
    stored = StoredTrials(project, added.id)
    assert 6 <= len(stored.results().table) < added.size == 36
    assert "of 36 trials have run" in stored.results().report().html()

    assert experiments.resume(added.id).id == experiments.resume(added.id).id
    run_pending(project.workspace)
    expected = ss.evaluate(plan)
    pd.testing.assert_frame_equal(comparable(stored.results()), comparable(expected))
    assert stored.results().worst().result.equals(expected.worst().result)


def test_real_images_of_equal_names_stay_apart_and_go_with_their_scan(project):
    (first, first_mask), (_, second_mask) = add_scan(project, 0), add_scan(project, 1)
    masks, experiments = [first_mask, second_mask], Experiments(project)
    plan = ss.Plan(ss.RealImages(stored_scans(project, masks)), [THRESHOLD])
    added = experiments.add(plan, sources=masks)
    run_pending(project.workspace)
    best = StoredTrials(project, added.id).results().best()
    assert best.held_out_by == "source"
    assert best.score.value > 0.95
    Scans(project).delete(first)
    assert experiments.all() == []


def test_a_run_on_a_batch_sees_its_images_and_leaves_nothing_behind(project):
    batch = ss.Batch(library(), [disc()], placement=ss.Placement(), seed=5)
    batch_id = SilverBatches(project).add("Discs", batch, count=2).id
    added = Experiments(project).add(
        ss.Plan(batch_images(project, batch_id), [THRESHOLD]), batch_id=batch_id
    )
    assert Experiments(project).plan(added.id).images.case(1).image.equals(batch.draw(1).image)
    SilverBatches(project).delete(batch_id)
    assert not project.arrays.listed()


def test_the_server_stores_no_code_or_command(project):
    for method in (above, ss.Command("cp {image} {result}")):
        with pytest.raises(ss.InputError, match="not installed on this server"):
            Experiments(project).add(ss.Plan(silver(), [ss.Segmenter(method)]))


def test_another_project_cannot_reach_an_experiment(project):
    added = Experiments(project).add(ss.Plan(silver(), [THRESHOLD]))
    other = Projects(project.workspace, project.user).create("Other")
    for action in (Experiments.plan, Experiments.resume, Experiments.delete, Experiments.sources):
        with pytest.raises(NotFoundError):
            action(Experiments(other), added.id)
    Experiments(project).delete(added.id)
    assert Experiments(project).job(added.id).state == "cancelled"
