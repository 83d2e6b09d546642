import os
import re
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest

import silversmith as ss
from silversmith.errors import CancelledError
from silversmith.experiments.installed import BUILT_IN
from silversmith.experiments.outcomes import Round, play
from silversmith.experiments.plan import Trial
from silversmith.experiments.settings import METRIC
from support.cluster import kill_dask_worker_once, local_cluster
from support.experiments import THREADS, above, comparable, library, scan, silver, write_scans


def test_every_kind_of_failure_is_a_row_and_harms_no_other_trial(tmp_path):
    def moody(image, mood):
        mask = image > 125
        if mood == "crash":
            os._exit(3)
        time.sleep(600 * (mood == "timeout"))
        return {
            "": mask,
            "empty": mask & False,
            "unconverged": ss.Segmentation(mask, converged=False),
            "low overlap": ~mask,
        }[mood]

    moods = ["", "error", "empty", "unconverged", "low overlap", "crash", "timeout"]
    plan = ss.Plan(
        ss.RealImages([scan()]),
        [ss.Segmenter(moody, {"mood": moods})],
        failure=ss.FailureRule(time_limit=3),
    )
    results = ss.evaluate(plan, out=tmp_path)
    assert results.table["failure"].tolist() == moods
    assert results.summary()["dice"].tolist() == [1, 0, 0, 1, 0, 0, 0]
    statuses = pd.read_csv(tmp_path / "scores.csv").groupby("settings")["status"].first()
    assert re.fullmatch(
        r"failed: error: KeyError: 'error' \(.+, line \d+\)", statuses["mood=error"]
    )
    assert statuses["mood=crash"] == "failed: crash: The worker ended with exit code 3."
    assert statuses["mood=timeout"] == "failed: timeout: No result within the time limit of 3 s."


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (None, "returned a NoneType"),
        (np.ones((3, 3), bool), r"shape \(3, 3\)"),
        (np.linspace(0, 1, 48 * 48).reshape(48, 48), "not a mask"),
    ],
)
def test_a_result_that_is_no_mask_is_explained_and_still_reported(result, words):
    plan = ss.Plan(ss.RealImages([scan()]), [ss.Segmenter(lambda image: result)])
    results = ss.evaluate(plan, workers=THREADS)
    assert results.table["message"].str.contains(words).all()
    assert result is not None or "found the object in no image" in results.report().html()


def test_a_function_gets_a_numpy_array_if_it_asks_and_else_a_hint(tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "import numpy as np\n"
        "def plain(image):\n    return image.reshape(48, 48) > 125\n"
        "def annotated(image: np.ndarray):\n    return plain(image)\n"
    )
    functions = [ss.Function(f"{file}:{name}") for name in ("plain", "annotated")]
    results = ss.evaluate(ss.Plan(ss.RealImages([scan()]), functions), workers=THREADS)
    assert results.table["score"].tolist() == [0, 1]
    assert re.search(r"\(mine.py, line 3\).*image.values its NumPy array", str(results))


@pytest.mark.parametrize("metric", METRIC.options)
def test_an_empty_result_counts_as_zero_in_every_metric(metric):
    segmenter = ss.Segmenter(above, {"level": [125, 999]})
    results = ss.evaluate(ss.Plan(silver(2), segmenter, metric=metric), workers=THREADS)
    assert results.best().means.tolist() == pytest.approx([1, 0], abs=0.1)


def test_pairs_and_a_function_are_enough_for_a_plan():
    pairs = [scan(number, radius=9 + number) for number in range(3)]
    images = ss.SilverImages.from_outlines(pairs, count=3)
    results = ss.evaluate(ss.Plan(images, above), workers=THREADS)
    assert results.table["source"].tolist() == ["scan0", "scan1", "scan2"]
    assert results.best().score.value > 0.95
    with pytest.raises(ss.InputError, match=r"SilverImages\.from_outlines"):
        ss.Plan(pairs, above)
    with pytest.raises(ss.InputError, match=r"list of \(image, mask\) pairs"):
        ss.RealImages(pairs[0])


def test_a_result_cannot_choose_where_it_is_scored():
    def selective(image):
        return ss.with_labelled((image > 125) & (image.y < 24), y=range(24))

    plan = ss.Plan(ss.RealImages([scan()]), [ss.Segmenter(selective)])
    assert ss.evaluate(plan, workers=THREADS).best().score.value < 0.7


def test_a_run_resumes_widens_and_never_reuses_what_is_stale(tmp_path, monkeypatch):
    monkeypatch.setattr("silversmith.experiments.folder.Results.write", lambda *_: None)
    file = tmp_path / "mine.py"
    file.write_text("def segment(image, level):\n    return image > level\n")
    shapes = silver(count=12)

    def run(levels, *, images=shapes, stop_at=None, **options):
        """Return the results, and how many trials were kept from earlier runs."""
        seen = []

        def progress(done, total):
            seen.append(done)
            if stop_at and done >= stop_at:
                raise CancelledError

        segmenter = ss.Segmenter(ss.Function(f"{file}:segment"), {"level": levels})
        plan = ss.Plan(images, [segmenter], **options)
        return ss.evaluate(plan, out=tmp_path / "out", workers=THREADS, progress=progress), seen[0]

    with pytest.raises(CancelledError):
        run([100, 125], stop_at=6)
    resumed, kept = run([100, 125])
    assert 6 <= kept < 24
    whole = ss.evaluate(resumed.plan, workers=THREADS)
    pd.testing.assert_frame_equal(comparable(resumed), comparable(whole))
    assert run([75, 100, 125])[1] == 24
    run([10], robustness={"noise": [2]})
    widened, _ = run([10, 125], robustness={"noise": [2]})
    assert len(widened.table) == widened.plan.size
    assert run([100], images=silver(count=12, seed=1))[1] == 0
    assert run([100], start=ss.StartRule(jitter=0.9))[1] == 0
    file.write_text("def segment(image, level):\n    return image < level\n")
    edited, kept = run([100])
    assert kept == 0
    assert edited.best().score.value < 0.1


def test_a_worker_that_is_ended_once_from_outside_fails_no_segmenter(tmp_path):
    def unlucky(image):
        if not (tmp_path / "ended").exists():
            (tmp_path / "ended").touch()
            psutil.Process().terminate()
        return image > 125

    plan = ss.Plan(ss.RealImages([scan()]), [ss.Segmenter(unlucky)])
    assert ss.evaluate(plan).table["failure"].tolist() == [""]


def test_errors_run_again_only_on_request(tmp_path, monkeypatch):
    monkeypatch.setattr("silversmith.experiments.folder.Results.write", lambda *_: None)
    weights = tmp_path / "weights"
    segmenter = ss.Segmenter(lambda image: image > float(weights.read_text()))
    plan = ss.Plan(ss.RealImages([scan()]), [segmenter])

    def score(**options):
        return ss.evaluate(plan, out=tmp_path, workers=THREADS, **options).best().score.value

    assert score() == 0
    weights.write_text("125")
    assert (score(), score(retry=True)) == (0, 1)


def test_an_image_that_cannot_be_read_stops_the_run_and_fails_no_segmenter(tmp_path):
    (tmp_path / "plan.toml").write_text('images.kind = "real"\n' + write_scans(tmp_path))
    plan = replace(ss.read_plan(tmp_path / "plan.toml"), segmenters=[ss.Segmenter(above)])
    (tmp_path / "scans/01.png").unlink()
    with pytest.raises(ss.InputError, match=r"stopped at image 01.*does not exist"):
        ss.evaluate(plan, workers=THREADS)


def test_a_changed_closure_or_array_setting_is_run_again(tmp_path, monkeypatch):
    monkeypatch.setattr("silversmith.experiments.folder.Results.write", lambda *_: None)
    level, offsets = [125], np.zeros(2000)
    segmenter = ss.Segmenter(lambda image, by: image > level[0] + by.sum(), {"by": [offsets]})
    plan = ss.Plan(ss.RealImages([scan()]), [segmenter])

    def score():
        return ss.evaluate(plan, out=tmp_path, workers=THREADS).best().score.value

    assert score() == 1
    level[0] = 300
    assert score() == 0
    offsets[1000] = -175
    assert score() == 1


def test_two_runs_cannot_share_a_folder(tmp_path):
    plan = ss.Plan(ss.RealImages([scan()]), [ss.Segmenter(above)])
    with pytest.raises(ss.InputError, match="Another run is writing"):
        ss.evaluate(plan, out=tmp_path, progress=lambda *_: ss.evaluate(plan, out=tmp_path))


def test_built_in_segmenters_find_an_easy_object():
    plan = ss.Plan(silver(count=2), [ss.Segmenter(name) for name in BUILT_IN])
    results = ss.evaluate(plan)
    assert all(results.best(name).score.value > 0.85 for name in BUILT_IN)


def test_a_sweep_over_depth_gives_the_masks_of_the_watershed_itself():
    grid = {"depth": [0.002, 0.5], "iterations": [0, 8]}
    plan = ss.Plan(ss.RealImages([scan(noise=25)]), [ss.Segmenter("watershed", grid)])
    results = ss.evaluate(plan)
    for place, variant in enumerate(plan.variants):
        seen = results.inspect(Trial(0, 0, place))
        assert seen.result.equals(
            ss.watershed_segment(seen.image, seen.start, **variant.settings).mask
        )


def test_a_cluster_that_loses_a_worker_gives_the_same_results(tmp_path):
    def segment(image, start, level):
        (tmp_path / f"{start}{level}").touch()
        if len(list(tmp_path.iterdir())) > 20:
            kill_dask_worker_once(tmp_path / "killed")
        return (image > level) & (image.x != start["x"])

    segmenter = ss.Segmenter(segment, {"level": [100, 125]})
    images = silver(count=30, placement=ss.Placement())
    plan = ss.Plan(images, [segmenter], robustness={"noise": [3]})
    with local_cluster() as cluster:
        remote = ss.evaluate(plan, scheduler=cluster.scheduler_address)
    assert (tmp_path / "killed").exists()
    pd.testing.assert_frame_equal(
        comparable(remote), comparable(ss.evaluate(plan, workers=THREADS))
    )


def test_results_depend_on_no_count_of_threads_and_no_order_of_images(monkeypatch):
    blob = ss.builtin_shape("blob", ss.Grid.create("yx", (400, 400)))
    images = ss.SilverImages(library(), [blob], count=2, placement=ss.Placement())
    plan = ss.Plan(images, list(BUILT_IN))

    def played(threads, order):
        monkeypatch.setattr("silversmith.threads._count", threads)
        rounds = {image: play(plan, Round(image, 0, (0, 1, 2, 3))) for image in order}
        return {
            image: [(each.mask, each.values | {"seconds": 0}) for each in outcomes]
            for image, outcomes in rounds.items()
        }

    assert played(1, [0, 1]) == played(3, [1, 0])
