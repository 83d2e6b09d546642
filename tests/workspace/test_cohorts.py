import shutil

import pytest

import silversmith as ss
from silversmith.cohorts.settings import Rules
from silversmith.cohorts.work import Work
from silversmith.errors import CancelledError
from silversmith.workspace.administration import Administration
from silversmith.workspace.cohorts.files import masks_by_case
from silversmith.workspace.cohorts.record import Selection
from silversmith.workspace.cohorts.runs import FinishedRun
from silversmith.workspace.cohorts.store import Cohorts, Scoring
from silversmith.workspace.errors import AccessError, NotFoundError
from silversmith.workspace.jobs.job import Job
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.jobs.worker import run_pending
from silversmith.workspace.projects import Projects
from silversmith.workspace.scans import Scans
from silversmith_dashboard.demo import consensus as demo
from support.cohorts import RATERS, block, make_cohort, save, values, volume


def run(project, record, **rules):
    job = Cohorts(project).start(record.id, record.selection, Rules.of(**rules))
    run_pending(project.workspace)
    assert Jobs(project).get(job.id).error is None
    return FinishedRun(project, record.id)


@pytest.fixture
def allowed(project, tmp_path):
    make_cohort(folder := tmp_path / "allowed")
    Administration(project.workspace, project.user).allow_folder(folder)
    return folder


def test_a_zipped_upload_gives_the_commands_files(project, tmp_path):
    ss.fuse_cohort(
        make_cohort(tmp_path / "study"), tmp_path / "command", region="box", report=False
    )
    shutil.make_archive(tmp_path / "upload/study", "zip", tmp_path / "study")
    record = Cohorts(project).add_upload(tmp_path / "upload")
    shutil.rmtree(tmp_path / "upload")
    assert (record.name, record.selection.masks) == ("study", "study/{case}/{rater}")
    page = run(project, record, region="box").write(tmp_path / "page")
    for path in (tmp_path / "command").rglob("[!.]*.*"):
        assert (page / path.relative_to(tmp_path / "command")).read_bytes() == path.read_bytes()
    assert (page / "report.html").read_text("utf-8").count("<img") == 3

    Cohorts(project).delete(record.id)
    assert not project.arrays.listed()


def test_uploaded_dicom_loses_its_headers_and_keeps_its_place(project, tmp_path, shared):
    source = shared / "raters/lidc_ct/LIDC-IDRI-0001"
    shutil.copytree(
        source,
        tmp_path / "upload/nodule",
        ignore=shutil.ignore_patterns("crop"),
        copy_function=shutil.copyfile,
    )
    view = run(project, Cohorts(project).add_upload(tmp_path / "upload")).view("nodule", "object")
    assert view.image.equals(ss.read_image(source / "dicom").assign_coords(view.image.coords))
    assert not any(
        b"LIDC-IDRI" in project.arrays.read_bytes(key) for key in project.arrays.listed()
    )


def test_the_projects_masks_are_a_cohort_whose_results_go_with_them(project):
    scans = Scans(project)
    for number, case in enumerate(["left", "right"], 1):
        image = scans.add(case, volume(block() * 9.0))
        for place, rater in enumerate(RATERS):
            last = scans.add(rater, volume(block(number * place) > 0), image_id=image.id)
    cases = {
        case: {r: scan.id for r, scan in raters.items()}
        for case, raters in masks_by_case(scans.all()).items()
    }
    record = Cohorts(project).add_scans("Both", cases)
    finished = run(project, record, method="vote")
    assert values(finished.results, "reference_volume", rater="ann") == [144, 160]
    view = finished.view("right", "object")
    assert (view.worst["z"], view.has_image, list(view.masks)) == (2, True, list(RATERS))
    kept = finished.keep_consensus("right", "object")
    assert (kept.image_id, scans.load(kept.id).sum()) == (image.id, 320)

    scans.delete(last.id)
    assert not Cohorts(project).get(record.id).finished
    assert run(project, record).results.scores["status"].tolist().count("missing") == 1


def test_predictions_are_scored_against_a_consensus_and_go_with_it(project, tmp_path):
    make_cohort(tmp_path / "raters/study")
    for case in ("007", "2"):
        save(tmp_path / f"raters/study/{case}/image.nii.gz", block() * 9.0)
        save(tmp_path / f"predictions/net/{case}_pred.nrrd", block(1))
    cohorts = Cohorts(project)
    consensus = cohorts.add_upload(tmp_path / "raters")
    run(project, consensus, method="vote")
    record = cohorts.add_upload(tmp_path / "predictions", Scoring(consensus.id))
    assert (record.name, record.selection.masks) == ("net against study", "{method}/{case}")
    finished = run(project, record)
    assert values(finished.results, "dice", method="net") == [pytest.approx(18 / 19), 1]
    assert finished.results.cases["status"].tolist().count("missing") == 1
    assert finished.view("2", "object").has_image

    cohorts.start(consensus.id, consensus.selection, Rules())
    assert not cohorts.get(record.id).finished
    with pytest.raises(ss.InputError, match="study has no consensus to score against"):
        cohorts.start(record.id, record.selection, Rules())
    with pytest.raises(ss.InputError, match="Run it first"):
        cohorts.add_upload(tmp_path / "predictions", Scoring(consensus.id))
    assert len(cohorts.all()) == 2
    cohorts.delete(consensus.id)
    assert cohorts.all() == []


@pytest.mark.parametrize("name", ["{who}/{case}.nii", "{case}/{who}.nii", "{who}/{case}_{who}.nii"])
def test_references_are_found_among_the_predictions(project, tmp_path, name):
    for case in "12":
        save(tmp_path / "upload" / name.format(who="unet", case=case), block(2))
        save(tmp_path / "upload" / name.format(who="labelsTs", case=case), block())
    record = Cohorts(project).add_upload(tmp_path / "upload", Scoring())
    assert values(run(project, record).results, "volume", method="unet") == [160, 160]


def test_a_changed_server_file_is_never_shown_beside_old_scores(project, allowed):
    record = Cohorts(project).add_folder(str(allowed))
    finished = run(project, record)
    save(allowed / "2/ann.nii.gz", block(1))
    with pytest.raises(ss.InputError, match="have changed"):
        finished.view("2", "object")
    assert values(run(project, record).results, "volume", case="2", rater="ann") == [144]


def test_a_stopped_run_goes_on_where_it_was(project, allowed, monkeypatch):
    record, worked = Cohorts(project).add_folder(str(allowed)), []

    def stop_after_one(job, done, total):
        if done:
            raise CancelledError

    with monkeypatch.context() as patch:
        patch.setattr("silversmith.batches.backends.LocalBackend.window", lambda _: 1)
        patch.setattr(Job, "progress", stop_after_one)
        Cohorts(project).start(record.id, record.selection, Rules())
        run_pending(project.workspace)
    assert not Cohorts(project).get(record.id).finished
    work = Work.__call__
    monkeypatch.setattr(
        Work, "__call__", lambda self, case: worked.append(case.name) or work(self, case)
    )
    assert run(project, record).results.headline() == "3 of 3 cases scored."
    assert sorted(worked) == ["007", "10"]


def test_only_allowed_folders_are_read(project, allowed, tmp_path):
    cohorts, private = Cohorts(project), tmp_path / "private"
    make_cohort(private)
    with pytest.raises(AccessError):
        cohorts.add_folder(str(private))
    record = cohorts.add_folder(str(allowed))
    finished = run(project, record)
    (allowed / "list.csv").write_text(f"case,ann,bo\n1,2/ann.nii.gz,{private}/2/bo.nii.gz\n")
    (allowed / "2/dee.nii.gz").symlink_to(private / "2/bo.nii.gz")
    for masks in ("../private/{case}/{rater}.*", f"{private}/2", "list.csv", "{case}/{rater}.*"):
        with pytest.raises(ss.InputError, match="not in a server folder that you may read"):
            cohorts.start(record.id, Selection(masks), Rules())
    (allowed / "2/dee.nii.gz").unlink()
    finished.view("2", "object")
    Administration(project.workspace, project.user).forbid_folder(allowed)
    with pytest.raises(AccessError):
        finished.view("2", "object")


def test_an_upload_reaches_only_its_own_files(project, tmp_path):
    make_cohort(tmp_path / "upload")
    record = Cohorts(project).add_upload(tmp_path / "upload")
    with pytest.raises(AccessError):
        Cohorts(project).start(record.id, Selection("../../arrays/{case}/{rater}"), Rules())
    with pytest.raises(NotFoundError):
        Cohorts(Projects(project.workspace, project.user).create("Other")).get(record.id)


def test_the_demo_has_simulated_raters_of_growing_size(project):
    demo.fill(project)
    run_pending(project.workspace)
    results = FinishedRun(project, Cohorts(project).all()[0].id).results
    assert results.headline() == "3 of 3 cases scored."
    assert all(rater.startswith("simulated") for rater in results.raters)
    assert results.bias["percent"].iloc[0] < results.bias["percent"].iloc[-1]
