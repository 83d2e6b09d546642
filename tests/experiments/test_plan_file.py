import re

import pandas as pd
import pytest

import silversmith as ss
from silversmith.experiments.manifest import Manifest
from silversmith.experiments.mistakes import PlanError
from support.experiments import THREADS, above, comparable, scan, silver, write_scans

THRESHOLD = '[[segmenters]]\nmethod = "threshold"\n'


@pytest.fixture
def plan_file(tmp_path):
    """Write a plan, followed by two scans."""
    scans = write_scans(tmp_path)

    def write(text, encoding="utf-8", newline="\n"):
        (path := tmp_path / "plan.toml").write_text(f"{text}\n{scans}", encoding, newline=newline)
        return path

    return write


def mistakes_in(path):
    with pytest.raises(PlanError) as refusal:
        ss.read_plan(path).check_ready()
    return refusal.value.mistakes


def test_all_mistakes_are_reported_by_key_at_once(plan_file):
    found = mistakes_in(
        plan_file(
            """
            metrik = "dice"
            images.count = 0
            synthesis.w = 99
            start.jitter = 0
            failure.time = 5
            robustness.blur = [1]
            [[segmenters]]
            method = "watershed"
            settings = {dept = [0.1], iterations = [1.5], floor = []}
            [[segmenters]]
            method = "baloon"
            [[segmenters]]
            method = "balloon"
            pressure = 1
            [[segmenters]]
            function = "gone.py:segment"
            """
        )
    )
    assert set(found) == {
        *("metrik", "images.count", "synthesis.w", "start.jitter", "failure.time"),
        *("robustness.blur", "segmenters[2].method", "segmenters[3].pressure"),
        *(f"segmenters[1].settings.{name}" for name in ("dept", "iterations", "floor")),
        "segmenters[4].function",
    }
    assert "Did you mean 'depth'?" in found["segmenters[1].settings.dept"]
    assert "settings.pressure" in found["segmenters[3].pressure"]


@pytest.mark.parametrize(
    ("text", "key", "words"),
    [
        ("", "segmenters", "has none"),
        (THRESHOLD * 2, "segmenters", "Two are called"),
        ("segmenters = 3", "segmenters", "Give a table"),
        ('images.shapes = ["star", "gone.png"]', "images.shapes[2]", "gone.png"),
        ('images.library = "gone.sslib"', "images.library", "cannot be read"),
        ("images.size = [64]", "images.size", "2 to 4"),
        ("images.size = [8000, 8000, 8000]", "images.size", "at most"),
        ("images = 3", "images", "Give a table"),
        ("synthesis.neighborhood = 26", "images", "needs several slices"),
        ('images = {kind = "real", count = 5}', "images.count", "no use"),
        ('images.kind = "real"\nrobustness.noise = 2', "robustness.noise", "cannot be varied"),
        ('[[scans]]\nimage = "a.png"', "scans[1].mask", "missing"),
        ('[[scans]]\nimage = "a.png"\nmask = "b.png"', "scans[1]", "a.png"),
        (
            '[[scans]]\nimage = "scans/{case}.png"\nmask = "scans/{case}1_mask.png"',
            "scans[1]",
            "has no",
        ),
        (
            '[[scans]]\nimage = "scans/00.png"\nmask = "scans/00_mask.png"\nspacing = 2',
            "scans[1].spacing",
            "table",
        ),
        (
            f"images.count = 100000\n{THRESHOLD}settings.smoothing = {list(range(11))}",
            "segmenters",
            "1,100,000",
        ),
    ],
)
def test_a_mistake_is_named_by_its_key(plan_file, text, key, words):
    assert words in mistakes_in(plan_file(text))[key]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_plan_reads_the_same_as_windows_saves_it(plan_file, encoding):
    plan = ss.read_plan(plan_file(f'title = "Größe"\n{THRESHOLD}', encoding, "\r\n"))
    assert plan.title == "Größe"
    assert [name for name, _ in plan.images.sources] == ["00", "01"]


@pytest.mark.parametrize(
    "line", ["title = “Cells”", r'images.library = "C:\scans"', "margin = 0,1"]
)
def test_bad_syntax_shows_its_line(plan_file, line):
    with pytest.raises(ss.InputError, match=rf"line 2.*{re.escape(line[:8])}"):
        ss.read_plan(plan_file(f"seed = 1\n{line}"))


def test_two_outlines_of_one_scan_are_one_source(tmp_path):
    write_scans(tmp_path)
    entry = '[[scans]]\nimage = "scans/00.png"\nmask = "scans/0{}_mask.png"\n'
    (tmp_path / "plan.toml").write_text(entry.format(0) + entry.format(1))
    images = ss.read_plan(tmp_path / "plan.toml").images
    assert (len(images.sources), len(images.shapes)) == (1, 2)


def test_the_command_writes_a_report_whose_manifest_runs_it_again(cli, plan_file, tmp_path):
    path = plan_file(
        'title = "<b>Discs</b>"\nimages.count = 4\nrobustness.noise = [1, 3]\n'
        f'{THRESHOLD}name = "=1+1"\nsettings.level = [0.3, 0.5]\nsettings.smoothing = [1, 2]'
    )
    assert "24 trials" in cli("evaluate", path, "--check").stdout
    first, again = tmp_path / "first", tmp_path / "again"
    assert "Best setting" in cli("evaluate", path, "--out", first).stdout
    report = (first / "report.html").read_text()
    assert "&lt;b&gt;Discs" in report
    assert "jackknife" in report
    assert not re.search(r'<script|(?:src|href)="(?!data:|#)', report)

    for scan_file in (tmp_path / "scans").iterdir():
        scan_file.unlink()
    assert cli("evaluate", first / "manifest.toml", "--out", again).exit_code == 0
    before, after = (
        pd.read_csv(each / "scores.csv").query("metric != 'seconds'") for each in (first, again)
    )
    pd.testing.assert_frame_equal(before, after)
    assert set(before["method"]) == {"'=1+1"}


def test_the_command_refuses_a_faulty_plan_before_it_writes(cli, plan_file, tmp_path):
    result = cli("evaluate", plan_file(f"{THRESHOLD}settings.level = 7"), "--out", tmp_path / "out")
    assert result.exit_code == 2
    assert "segmenters[1].settings.level: level is 7" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "images",
    [lambda: silver(2, placement=ss.Placement()), lambda: ss.RealImages([scan(0), scan(1)])],
)
def test_a_plan_from_python_has_a_manifest_too(images, tmp_path):
    plan = ss.Plan(images(), [ss.Segmenter(above, {"level": [100.0, 125.0]})])
    Manifest(plan).write(tmp_path)
    first, again = (
        ss.evaluate(each, workers=THREADS) for each in (plan, tmp_path / "manifest.toml")
    )
    pd.testing.assert_frame_equal(comparable(first), comparable(again))
    unsaved = Manifest(ss.Plan(plan.images, [ss.Segmenter(lambda image: image > 0)]))
    assert "First save your function" in unsaved.instructions
