"""A study's life, as its staff lead it."""

import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from silversmith.errors import InputError
from silversmith.image import as_image, as_labels, as_mask, labelled_part, with_labelled
from silversmith.studies.design import Design, Reference, Structure
from silversmith.studies.revisions import put, with_images, with_references
from silversmith.synthesis.batch import Batch
from silversmith.synthesis.library import TextureLibrary
from silversmith.synthesis.placement import Placement
from silversmith.workspace.errors import AccessError, NotFoundError
from silversmith.workspace.jobs.worker import run_pending
from silversmith.workspace.projects import Projects
from silversmith.workspace.scans import Scans
from silversmith.workspace.silver_batches import SilverBatches
from silversmith.workspace.studies.cases import add_silver_cases, reference_choices
from silversmith.workspace.studies.results import study_data, write_record
from silversmith.workspace.studies.roster import Roster
from silversmith.workspace.studies.store import Studies
from silversmith.workspace.trees import Trees
from silversmith_dashboard.demo import studies as demo
from support.studies import Participant, disc, draft_study, open_study


def test_an_incomplete_study_does_not_open(project):
    studies = Studies(project)
    study = studies.create("Empty")
    with pytest.raises(InputError, match="no structure"):
        studies.open(study.id)
    with pytest.raises(InputError, match="not open"):
        Roster(project, study.id).invite("A")


def test_opening_freezes_the_design_and_computes_the_trees_first(project):
    studies, study = Studies(project), draft_study(project)
    studies.open(study.id)
    with pytest.raises(InputError, match="froze"):
        studies.revise(study.id, lambda design: replace(design, seed=1))
    with pytest.raises(InputError, match="not open"):
        Roster(project, study.id).invite("A")
    with pytest.raises(sqlite3.IntegrityError, match="frozen"), project.write() as db:
        db.execute("UPDATE studies SET design = '{}'")

    run_pending(project.workspace)
    assert studies.get(study.id).state == "open"
    assert all(Trees(project).find(case.image, study.design.tree) for case in study.design.cases)
    assert all(case.tree_seconds > 0 for case in study_data(project, study.id).cases.values())


def test_an_opening_can_be_called_off_but_an_open_study_is_never_a_draft_again(project):
    studies, study = Studies(project), draft_study(project)
    studies.open(study.id)
    studies.close(study.id)
    run_pending(project.workspace)
    assert studies.revise(study.id, lambda d: replace(d, arms=d.arms[:1])).state == "draft"
    for change, state in [(studies.open, "open"), *[(studies.close, "closed")] * 2]:
        change(study.id)
        assert studies.get(study.id).state == state


def test_a_study_reaches_nothing_of_another_project(project):
    study = open_study(project)
    reader = Participant(project, study)
    other = Projects(project.workspace, project.user).create("Other")
    own = open_study(other)
    for trespass in [
        lambda: Studies(other).create("Borrowed", study.design),
        lambda: Studies(other).delete(study.id),
        lambda: study_data(other, study.id),
        lambda: Roster(other, study.id).all(),
        lambda: Roster(other, own.id).renew(reader.id),
    ]:
        with pytest.raises(NotFoundError):
            trespass()


def test_a_reference_must_be_a_mask_of_its_own_case(project):
    study = draft_study(project)
    first, second = study.design.cases
    swapped = replace(first, references=second.references)
    with pytest.raises(InputError, match="no mask of"):
        Studies(project).revise(study.id, lambda d: put(d, "cases", first.name, swapped))


def test_a_label_on_a_single_slice_serves_as_a_reference(project):
    scans, labels = Scans(project), np.zeros((3, 48, 64), np.uint8)
    labels[1] = 1 + disc()
    image = scans.add("Head", as_image(labels, "zyx"))
    drawn = with_labelled(as_labels(labels, "zyx"), z=[1])
    details = {"names": {1: "brain", 2: "tumour"}}
    stored = scans.add("Expert", drawn, kind="labels", image_id=image.id, details=details)
    design = with_images(Design(structures=(Structure("T"),)), [("Head", image.id)])
    design = with_references(design, "T", "tumour", reference_choices(project))
    assert design.cases[0].references == {"T": Reference(stored.id, 2)}
    data = study_data(project, Studies(project).create("Slice", design).id)
    reference = data.cases["Head"].references["T"]()
    np.testing.assert_array_equal(reference, labels == 2)
    assert labelled_part(reference).ravel().tolist() == [False, True, False]


def test_silver_cases_carry_their_truth_and_go_with_their_last_study(project):
    shape = as_mask(disc(), "yx")
    library = TextureLibrary.from_outlines([(shape * 100.0, shape)], rng=0)
    batch = Batch(library, [shape], placement=Placement(shift=3, scale_max=1))
    saved, studies = SilverBatches(project).add("Discs", batch, count=3), Studies(project)
    before = project.arrays.listed()
    study = studies.create("Silver", Design(structures=(Structure("Disc"),)))
    for _ in range(2):
        add_silver_cases(project, study.id, saved.id, 1, "Disc")
        run_pending(project.workspace)
    with pytest.raises(InputError, match="has 1 images"):
        add_silver_cases(project, study.id, saved.id, 2, "Disc")

    copy = studies.create("Copy", studies.get(study.id).design)
    studies.delete(study.id)
    case = study_data(project, copy.id).cases["Discs 2"]
    assert case.known_truth
    np.testing.assert_array_equal(case.references["Disc"](), batch.draw(1).truth)
    np.testing.assert_array_equal(case.image(), batch.draw(1).image)
    assert Scans(project).all() == []

    studies.revise(copy.id, lambda design: put(design, "cases", "Discs 1", None))
    assert len(Scans(project).all(hidden=True)) == 2
    studies.delete(copy.id)
    assert project.arrays.listed() == before


def test_cases_are_kept_until_the_study_or_the_project_is_deleted(project):
    study = open_study(project)
    Participant(project, study).read()
    with pytest.raises(InputError, match="in use"):
        Scans(project).delete(study.design.cases[0].image)
    Projects(project.workspace, project.user).delete(project.id)
    assert project.arrays.listed() == set()


def test_a_revoked_link_stops_at_once_and_a_new_one_replaces_it(project):
    study = open_study(project)
    roster, reader = Roster(project, study.id), Participant(project, study)
    handle, *_ = reader.reading.editing(reader.start())
    roster.revoke(reader.id)
    for attempt in (reader.reading.step, lambda: handle.name):
        with pytest.raises(AccessError, match="no longer works"):
            attempt()
    token = roster.renew(reader.id).token
    with pytest.raises(AccessError):
        reader.reading.step()
    assert token.encode() not in project.workspace.database.path.read_bytes()


def test_a_replacement_takes_the_seat_of_one_who_withdrew(project):
    study = open_study(project, cases=4)
    roster = Roster(project, study.id)
    first, _ = Participant(project, study), Participant(project, study)
    first.read()
    roster.withdraw(first.id, erase=False)
    Participant(project, study)
    left, second, third = ([(t.method, t.case) for t in r.trials] for r in roster.all())
    assert third == left != second
    data = study_data(project, study.id)
    assert (len(data.reads), len(data.missing), data.withdrawn) == (1, 7, ["R01"])
    assert [reader.pseudonym for reader in roster.all()] == ["R01", "R02", "R03"]


def test_a_reopened_trial_is_logged_and_stands_until_it_is_submitted_again(project):
    study = open_study(project, washout=0)
    roster, reader = Roster(project, study.id), Participant(project, study)
    reader.read(seconds=4)
    with pytest.raises(InputError, match="reason"):
        roster.reopen(reader.id, 0, " ")
    reader.now += 100
    roster.reopen(reader.id, 0, "Submitted by mistake")
    entry = Studies(project).log(study.id)[-1]
    assert (entry.action, entry.reason) == ("reopened trial 1 of R01", "Submitted by mistake")
    assert reader.reading.step().reopened

    reader.paint(reader.start(), y=30)
    (standing,) = study_data(project, study.id).reads
    assert (standing.times.wall, standing.mask().sum(), standing.reopened) == (4, 21, 1)
    reader.read(seconds=3)
    (replaced,) = study_data(project, study.id).reads
    assert (replaced.times.wall, replaced.mask().sum(), replaced.counts.strokes) == (7, 42, 3)
    assert replaced.stamp != standing.stamp

    reader.read()
    reader.start()
    with pytest.raises(InputError, match="washout"):
        roster.reopen(reader.id, 0, "Too late")


def test_the_raw_record_holds_every_event_and_no_name(project, tmp_path):
    study = open_study(project)
    write_record(project, study.id, tmp_path / "empty")
    Participant(project, study, name="Dr Private").read()
    folder = write_record(project, study.id, tmp_path / "record")
    events = pd.read_csv(folder / "events.csv").set_index("kind").time
    assert events["submit"] - events["visible"] == pytest.approx(4, abs=1e-3)
    assert list(pd.read_csv(folder / "schedule.csv").status) == ["done", *["ahead"] * 3]
    assert not any(b"Private" in path.read_bytes() for path in folder.iterdir())


def test_the_demo_has_a_short_open_study_and_a_simulated_finished_one(project):
    demo.fill(project)
    short, finished = Studies(project).all()
    assert (short.state, short.simulated, finished.state) == ("open", False, "closed")
    assert Participant(project, short).reading.step().total == 2
    data = study_data(project, finished.id)
    assert (data.simulated, len(data.reads), data.missing) == (True, 8 * 14, [])
    for read in data.reads:
        mask, truth = read.mask().values, data.cases[read.case].references["Cell"]().values
        assert 0.7 < (mask & truth).sum() / (mask | truth).sum() < 1
