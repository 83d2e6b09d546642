"""What a reader waits for, how true their time is, and what a study's results take to gather."""

import time
from collections.abc import Iterator

import numpy as np

import silversmith as ss
from benchmarks.app import running_app
from benchmarks.harness import Figure, seconds
from silversmith.studies.design import Arm, Case, Design, Structure
from silversmith.studies.reads import Outcome
from silversmith.studies.timing import Kind, Observed
from silversmith.workspace.scans import Scans
from silversmith.workspace.studies.results import study_data
from silversmith.workspace.studies.roster import Roster
from silversmith.workspace.studies.store import Studies
from support.readers import ReaderPage
from support.studies import Participant, open_study
from support.waiting import eventually

# The page's own account of the time from the drawn image to the submission.
STOPWATCH = """
new MutationObserver(() => {
  if (document.body?.classList.contains("ready")) window.seen ??= performance.now();
}).observe(document, { subtree: true, attributeFilter: ["class"] });
addEventListener("submit", () => window.seen && (sessionStorage.took = performance.now() - seen));
"""


def reading_figures(tab) -> Iterator[Figure]:
    project, shape = tab.project, (124, 256, 256)
    ball = np.linalg.norm(np.indices(shape, np.float32).T - [62, 128, 128], axis=-1).T < 50
    values = (300 * ball + np.random.default_rng(0).normal(0, 30, shape)).astype(np.int16)
    image = Scans(project).add("Volume", ss.as_image(values, "zyx"))
    design = Design(
        cases=(Case("Volume", image.id),),
        structures=tuple(Structure(f"Structure {number}") for number in range(4)),
        arms=(Arm("Watershed", ("watershed",)),),
    )
    studies = Studies(project)
    study = studies.create("Speed", design)
    studies.open(study.id)
    eventually(lambda: studies.get(study.id).state == "open", timeout=300)

    tab.page.add_init_script(STOPWATCH)
    reader = ReaderPage(tab, f"{tab.url}read/{Roster(project, study.id).invite('A').token}")
    reader.consent()
    starts, submissions, stopwatch = [], [], []
    for _ in design.structures:
        starts.append(seconds(reader.start, repeat=1, warm=False))
        reader.pane.click((128, 128))
        reader.expect_saved(1)
        begun = time.perf_counter()
        reader.submit()
        tab.page.wait_for_selector(".scale")
        submissions.append(time.perf_counter() - begun)
        stopwatch.append(float(tab.page.evaluate("sessionStorage.getItem('took')")) / 1000)
        reader.answer(5, 5)
    walls = [read.times.wall for read in study_data(project, study.id).reads]
    yield Figure("From Start to the image, 124x256x256, watershed", np.median(starts), at_most=2)
    yield Figure("From Submit to the questions", np.median(submissions), at_most=2)
    error = 1000 * np.abs(np.subtract(walls, stopwatch)).max()
    yield Figure("Largest error of a trial's time", error, "ms", at_most=250)


def result_figures(project) -> Iterator[Figure]:
    study = open_study(project, cases=3, washout=0)
    half_an_hour = [
        Observed("a", n, Kind.INPUT if n else Kind.VISIBLE, 1800 - n) for n in range(1800)
    ]
    for _ in range(7):
        reader = Participant(project, study)
        for _ in range(6):
            position = reader.start()
            reader.now += 1800
            reader.reading.record(position, half_an_hour)
            reader.reading.submit(position, Outcome.ABSENT)
            reader.reading.answer_trial(position, reader.answers())

    def gather():
        study_data(project, study.id)

    first = seconds(gather, repeat=1, warm=False)
    yield Figure("Times of 42 trials of half an hour, from their events", first, at_most=2)
    yield Figure("The same again, for live results", 1000 * seconds(gather), "ms", at_most=100)


def run() -> Iterator[Figure]:
    with running_app() as tab:
        yield from reading_figures(tab)
        yield from result_figures(tab.project)
