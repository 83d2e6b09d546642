import os
import signal
import time

import psutil
import pytest

from silversmith.errors import CancelledError, InputError
from silversmith.workspace.errors import NotFoundError
from silversmith.workspace.jobs.job import Job
from silversmith.workspace.jobs.limits import batches_held, hold_batches
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.runner import JobRunner
from silversmith.workspace.jobs.worker import begin_attempt, run_pending
from silversmith.workspace.projects import Projects
from silversmith.workspace.scans import Scans
from support import job_kinds
from support.waiting import eventually


@pytest.fixture
def jobs(project):
    return Jobs(project)


@pytest.fixture
def runner(workspace):
    with workspace.claim(), JobRunner(workspace) as running:
        yield running


@pytest.fixture
def gate(tmp_path):
    return tmp_path / "gate"


def submit_gated(jobs, gate, **options):
    """Queue a job that adds two scans, waits for `gate`, and adds two more."""
    arguments = {"count": 4, "gate": str(gate), "gate_at": 2}
    return jobs.submit(job_kinds.scans_job, arguments, title="Scans", **options).id


def names(project):
    return "".join(scan.name for scan in Scans(project).all())


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_job_runs_and_keeps_its_result(jobs, runner):
    status = jobs.wait(jobs.submit(job_kinds.double_job, {"value": 21}, title="Double").id)
    assert (status.state, status.result, status.done, status.total) == ("done", 42, 1, 1)


def test_a_job_may_run_a_batch_on_workers_of_its_own(jobs, runner):
    job = jobs.submit(job_kinds.coordinator_job, title="Batch", batch=True)
    assert jobs.wait(job.id).result == [[-2, 2], [-1, 1]]


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("refusal", "The scan is upside down."),
        ("bug", "unexpectedly (KeyError)"),
        ("result", "unexpectedly (TypeError)"),
        ("memory", "out of memory"),
        ("exit", "exit code 0"),
        ("killed inside a write", "signal 9"),
    ],
)
def test_a_failure_is_explained_and_hurts_no_other_job(project, jobs, runner, gate, how, message):
    neighbour = submit_gated(jobs, gate)
    status = jobs.wait(jobs.submit(job_kinds.failing_job, {"how": how}, title="Failing").id)
    assert status.state == "failed"
    assert message in status.error
    gate.touch()
    assert jobs.wait(neighbour).state == "done"
    runner.stop()
    assert not list(project.workspace.scratch.iterdir())
    assert len(list(project.arrays.folder.glob("*/*"))) == 2 * len(names(project)) == 8


def test_the_log_shows_where_a_job_failed_but_no_users_text(project, jobs, caplog):
    jobs.submit(job_kinds.failing_job, {"how": "bug"}, title="Failing")
    run_pending(project.workspace)
    assert "in failing_job" in caplog.text
    assert project.name not in caplog.text


def test_a_cancelled_job_writes_no_more_and_can_be_resumed(project, jobs, runner, gate):
    job = submit_gated(jobs, gate)
    eventually(lambda: jobs.get(job).done == 2)
    jobs.cancel(job)
    gate.touch()
    runner.stop()
    assert (jobs.get(job).state, names(project)) == ("cancelled", "01")
    jobs.resume(job)
    run_pending(project.workspace)
    assert (jobs.get(job).state, names(project)) == ("done", "0123")


def test_an_earlier_attempt_cannot_write(workspace, jobs):
    job = jobs.submit(job_kinds.double_job, title="Double").id
    begin_attempt(workspace, job)
    with workspace.database.read() as db:
        earlier = Job(workspace, db.one("job", "SELECT * FROM jobs"), yields=False)
    jobs.cancel(job)
    jobs.resume(job)
    begin_attempt(workspace, job)
    with pytest.raises(CancelledError):
        earlier.save_checkpoint(1)


def test_deleting_a_project_ends_its_stuck_job_with_its_children(project, jobs, runner):
    job = jobs.submit(job_kinds.stuck_job, title="Stuck").id
    eventually(lambda: jobs.get(job).total)
    pids = jobs.get(job).done, jobs.get(job).total
    Projects(project.workspace, project.user).delete(project.id)
    eventually(lambda: all(map(is_gone, pids)))


def test_an_interrupted_job_goes_on_where_it_stopped(project, jobs, gate):
    job = submit_gated(jobs, gate)
    with JobRunner(project.workspace):
        eventually(lambda: jobs.get(job).done == 2)
    gate.touch()
    with JobRunner(project.workspace):
        assert jobs.wait(job).state == "done"
    assert names(project) == "0123"


def test_a_job_that_is_terminated_along_with_its_server_has_not_failed(jobs, runner):
    job = jobs.submit(job_kinds.stuck_job, title="Stuck").id
    pid = eventually(lambda: jobs.get(job).done)
    for each in (jobs.get(job).total, pid):
        os.kill(each, signal.SIGTERM)
    eventually(lambda: is_gone(pid))
    runner.stop()
    assert not jobs.get(job).finished


def test_a_job_that_is_too_large_is_refused_beforehand(workspace, jobs):
    workspace.set_setting("memory_budget", 2 * 10**9)
    with pytest.raises(InputError, match=r"Tree needs about 3\.5 GB of memory.*allows 2 GB"):
        jobs.submit(job_kinds.double_job, title="Tree", memory=35 * 10**8)
    assert jobs.all() == []


def test_a_job_that_outgrows_the_budget_is_stopped(workspace, jobs, runner):
    workspace.set_setting("memory_budget", 5 * 10**8)
    job = jobs.submit(job_kinds.greedy_job, {"size": 5 * 10**8}, title="Greedy")
    assert "all jobs share 0.5 GB" in jobs.wait(job.id).error


def test_batches_pause_during_a_hold_and_other_jobs_do_not(workspace, jobs, runner, gate):
    running = submit_gated(jobs, gate, batch=True)
    eventually(lambda: jobs.get(running).done == 2)
    hold_batches(workspace, 600)
    gate.touch()
    queued = jobs.submit(job_kinds.double_job, title="Double", batch=True).id
    assert jobs.wait(jobs.submit(job_kinds.double_job, title="Double").id).state == "done"
    time.sleep(0.5)
    assert (jobs.get(running).state, jobs.get(queued).state) == ("running", "queued")
    workspace.set_setting("batches_held_until", 0)
    assert jobs.wait(running).state == jobs.wait(queued).state == "done"


def test_a_hold_lapses_by_itself(workspace):
    hold_batches(workspace, 0.01)
    eventually(lambda: not batches_held(workspace))


def test_the_same_job_for_a_subject_is_queued_once(workspace, jobs):
    def submit(value, subject="scan:1"):
        return jobs.submit(job_kinds.double_job, {"value": value}, title="Twice", subject=subject)

    assert submit(1) == submit(1) != submit(2) == jobs.latest("scan:1")
    assert submit(1, None) != submit(1, None)
    run_pending(workspace)
    assert jobs.all(unfinished=True) == []
    assert submit(1).state == "queued"


def test_jobs_belong_to_their_project(project, jobs):
    job = jobs.submit(job_kinds.double_job, title="Double", subject="scan:1").id
    other = Jobs(Projects(project.workspace, project.user).create("Other"))
    assert (other.all(), other.latest("scan:1")) == ([], None)
    for action in (other.get, other.cancel, other.resume):
        with pytest.raises(NotFoundError):
            action(job)


def test_only_job_functions_can_be_queued(jobs):
    with pytest.raises(TypeError, match="ends in _job"):
        jobs.submit(print, title="Print")
