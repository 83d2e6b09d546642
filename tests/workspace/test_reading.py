"""A study as its readers go through it."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from silversmith.errors import InputError
from silversmith.studies.questions import STANDARD_QUESTIONS, Question
from silversmith.studies.reads import Counts, Outcome, Questionnaire
from silversmith.studies.timing import Kind, Observed, Times
from silversmith.workspace.errors import AccessError
from silversmith.workspace.jobs.limits import batches_held
from silversmith.workspace.segmentations import Segmentations
from silversmith.workspace.studies.access import Pass, studies_read_by
from silversmith.workspace.studies.reading import Reading
from silversmith.workspace.studies.results import study_data
from silversmith.workspace.studies.roster import Roster
from silversmith.workspace.studies.store import Studies
from silversmith.workspace.users import Role, User
from support.studies import Participant, open_study

DAY = 86_400


@pytest.fixture
def study(project):
    return open_study(project)


@pytest.fixture
def reader(project, study):
    return Participant(project, study)


def test_a_whole_crossover_with_practice_repeats_and_washouts(project):
    comment = Question("comment", "Anything else?", when="end", kind="text")
    questions = (*STANDARD_QUESTIONS, comment)
    study = open_study(project, practice=1, repeats=1, washout=2, questions=questions)
    reader, stages = Participant(project, study), []
    while (step := reader.reading.step()).stage != "end":
        assert "SECRET" not in repr(step)
        stages.append(step.stage[0])
        if step.stage == "washout":
            assert step.resumes == reader.now + 2 * DAY
            reader.now += 2 * DAY - 1
            with pytest.raises(InputError, match="turn"):
                reader.reading.start(step.position)
            reader.now += 1
        elif step.stage == "closing":
            reader.reading.answer_closing(step.method, reader.answers() | {"comment": "=1+1"})
        else:
            reader.read()
    assert "".join(stages) == "cbbwbbbwbwbccc"

    data = study_data(project, study.id)
    kinds = [(read.practice, read.repeat) for read in data.reads]
    assert kinds == [(True, 0), (False, 0), (False, 0)] * 2 + [(False, 1)] * 2
    assert [read.order for read in data.reads] == list(range(8))
    assert {(read.times, read.counts) for read in data.reads} == {(Times(4), Counts(1, 1, 0))}
    assert data.reads[0].answers == {"difficulty": 10, "confidence": 10}
    assert sorted(data.questionnaires, key=lambda each: each.method or "") == [
        Questionnaire("R01", None, {"experience": "Over 5 years", "comment": "=1+1"}),
        Questionnaire("R01", "Hand", {"ease of use": 10}),
        Questionnaire("R01", "Tree", {"ease of use": 10}),
    ]
    assert (data.manual, data.missing) == ("Hand", [])


def test_nothing_is_shown_before_consent_or_out_of_turn(project, study, reader):
    reading = reader.reading
    with pytest.raises(InputError, match="turn"):
        reading.start(0)
    with pytest.raises(InputError, match="not been answered"):
        reading.consent({})
    assert study_data(project, study.id).missing == []
    reader.start()
    with pytest.raises(InputError, match="turn"):
        reading.start(1)
    with pytest.raises(AccessError):
        reading.editing(1)


def test_the_editor_works_only_while_the_trial_is_being_read(project, study, reader):
    reading, position = reader.reading, reader.start()
    handle, *_ = reading.editing(position)
    reader.paint(position)
    for stop, resume in [
        (lambda: reading.pause(position), lambda: reading.start(position)),
        (lambda: Studies(project).close(study.id), lambda: Studies(project).open(study.id)),
    ]:
        stop()
        with pytest.raises(AccessError), handle.read():
            pass
        resume()
        reader.paint(position)
    reading.submit(position, Outcome.DRAWN)
    reading.start(position)
    with pytest.raises(AccessError), handle.read():
        pass


def test_submitting_is_final_and_safe_to_repeat(project, study, reader):
    reading, position = reader.reading, reader.start()
    with pytest.raises(InputError, match="Nothing is drawn"):
        reading.submit(position, Outcome.DRAWN)
    reader.paint(position)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(reading.submit, [position] * 4, [Outcome.DRAWN] * 4))
    reading.submit(position, Outcome.ABSENT)
    reading.answer_trial(position, {"difficulty": 1, "confidence": 2})
    reading.answer_trial(position, {"difficulty": 9, "confidence": 9})
    (read,) = study_data(project, study.id).reads
    assert (read.outcome, read.mask().sum(), read.answers["difficulty"]) == ("drawn", 21, 1)


def test_a_submission_that_is_overtaken_by_its_repeat_succeeds(project, study, reader, monkeypatch):
    position, masks = reader.start(), Segmentations.masks
    reader.paint(position)

    def overtaken(*arguments):
        monkeypatch.setattr(Segmentations, "masks", masks)
        reader.reading.submit(position, Outcome.DRAWN)
        return masks(*arguments)

    monkeypatch.setattr(Segmentations, "masks", overtaken)
    reader.reading.submit(position, Outcome.ABSENT)
    assert [read.outcome for read in study_data(project, study.id).reads] == ["drawn"]


def test_absent_is_an_empty_mask_and_cannot_do_is_none(project, study, reader):
    reader.read(Outcome.ABSENT)
    reader.read(Outcome.CANNOT)
    absent, cannot = study_data(project, study.id).reads
    assert (absent.mask().shape, absent.mask().sum()) == ((48, 64), 0)
    assert (cannot.mask, cannot.times) == (None, Times(4))


def test_events_sent_late_or_twice_keep_their_times(project, study, reader):
    reading, position = reader.reading, reader.start()
    reader.paint(position)
    for wait in (10, 50):
        reader.now += wait
        late = wait if wait == 50 else 0
        events = [Observed("a", 0, Kind.VISIBLE, 9 + late), Observed("a", 1, Kind.CLICK, 1 + late)]
        assert reading.record(position, events)
    reading.submit(position, Outcome.DRAWN, age=49)
    assert not reading.record(position, [Observed("a", 2, Kind.CLICK, 0)])
    (read,) = study_data(project, study.id).reads
    assert (read.times, read.counts.clicks) == (Times(10), 1)
    assert study_data(project, study.id, idle_threshold=5).reads[0].times == Times(7, 3)

    for change in ("UPDATE trial_events SET time = 0", "DELETE FROM trial_events"):
        with pytest.raises(sqlite3.IntegrityError), project.write() as db:
            db.execute(change)


@pytest.mark.parametrize(
    "fields", [("", 0, "input", 0), ("a", 0, "submit", 0), ("a", 0, "input", float("nan"))]
)
def test_a_page_cannot_report_commands_or_nonsense(fields):
    with pytest.raises(InputError):
        Observed(*fields)


def test_batches_yield_to_a_reader_at_work_but_not_to_a_page_left_open(workspace, reader):
    position = reader.start()
    assert batches_held(workspace)
    for kind, held in [(Kind.HEARTBEAT, False), (Kind.INPUT, True)]:
        workspace.set_setting("batches_held_until", 0)
        reader.reading.record(position, [Observed(kind, 0, kind, 0)])
        assert batches_held(workspace) == held


def test_withdrawing_with_erasure_leaves_only_the_pseudonym(project, study, reader):
    before = project.arrays.listed()
    reader.read()
    Studies(project).close(study.id)
    reader.reading.withdraw(erase=False)
    assert reader.reading.step().stage == "withdrawn"
    reader.reading.withdraw(erase=True)
    data = study_data(project, study.id)
    assert (data.reads, data.questionnaires, data.withdrawn) == ([], [], ["R01"])
    assert project.arrays.listed() == before
    with project.read() as db:
        for table in ("trial_events", "edits", "segmentations"):
            assert db.value(f"SELECT count(*) FROM {table}") == 0
    assert b"SECRET name" not in project.workspace.database.path.read_bytes()


def test_an_account_reads_only_as_itself(project, study):
    roster, workspace = Roster(project, study.id), project.workspace
    reader_id = roster.invite_account(project.user.id).reader_id
    assert roster.invite_account(project.user.id).reader_id == reader_id
    assert studies_read_by(workspace, project.user) == {reader_id: "Discs"}
    assert Reading(workspace, Pass.of_account(project.user, reader_id)).step().stage == "consent"
    with pytest.raises(AccessError):
        Reading(workspace, Pass.of_account(User(99, "other", Role.READER, True), reader_id)).step()
