"""A shared server: page loads, 20 people at work while a batch runs, and tabs that come and go."""

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil

import silversmith as ss
from benchmarks.harness import Figure
from silversmith import samples
from silversmith.workspace.experiments import Experiments
from silversmith.workspace.jobs.queue import Jobs
from silversmith.workspace.scans import Scans
from silversmith.workspace.users import Role
from silversmith_dashboard.pages.registry import PAGES
from support.browser import Tab, launch_chromium, new_profile
from support.lab import Lab, Person
from support.live import LivePage
from support.waiting import eventually
from support.work import OpenEditor, watershed_plan

USERS, SECONDS, STEPS_A_SECOND, STEPS_A_STROKE = 20, 10, 5, 10
SLICES = 10
TABS, TABS_AT_ONCE = 200, 10
WORK_PAGES = [page for page in PAGES if page.has_demo]

# Playwright's own waiting would be counted if the time were taken outside the page.
NOTE_WHEN_USABLE = """new MutationObserver(() => {
  if (document.body?.matches(".ready:not(.busy)")) window.usable ??= performance.now() / 1000;
}).observe(document, { subtree: true, attributeFilter: ["class"] });"""


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as folder, Lab(Path(folder, "workspace"), "--demo") as lab:
        visitor = lab.enrol(Role.RESEARCHER)
        (demo,) = lab.administration.projects()
        lab.administration.add_member(demo.id, visitor.user.id)
        # As the server's own warm-up does, this loads each page's code.
        _open_and_close(lab, visitor, len(WORK_PAGES))
        yield from _page_loads(lab, visitor)
        yield from _tabs(lab, visitor)
        yield from _many_users(lab)


def _page_loads(lab: Lab, visitor: Person) -> Iterator[Figure]:
    with launch_chromium() as chromium:
        profile = new_profile(chromium)
        profile.add_cookies(visitor.browser_cookies(lab.url))
        profile.add_init_script(NOTE_WHEN_USABLE)
        tab = Tab(profile, lab.url)

        def load(name: str) -> float:
            return tab.open(name).evaluate("usable")

        yield Figure("First page usable, with an empty browser cache", load("data"), at_most=2)
        for page in WORK_PAGES:
            seconds = median(load(page.name) for _ in range(3))
            yield Figure(f"{page.title} page usable, on the demo", seconds, at_most=2)


def _tabs(lab: Lab, visitor: Person) -> Iterator[Figure]:
    server = psutil.Process(lab.process.pid)

    def level_after(tabs: int) -> float:
        _open_and_close(lab, visitor, tabs)
        time.sleep(8)
        memory = server.memory_info()
        return (memory.rss - memory.shared) / 1e6

    before = level_after(2 * TABS_AT_ONCE)
    after = level_after(TABS)
    yield Figure("The server's memory with no tab open", before, "MB")
    yield Figure(f"The same after {TABS} tabs", 100 * after / before, "% of that", at_most=110)


def _open_and_close(lab: Lab, visitor: Person, tabs: int) -> None:
    pages = islice(cycle(WORK_PAGES), tabs)
    with lab.client(visitor) as client:
        while together := list(islice(pages, TABS_AT_ONCE)):
            with ExitStack() as stack:
                for page in together:
                    stack.enter_context(LivePage(client, page.name))


def _many_users(lab: Lab) -> Iterator[Figure]:
    with ExitStack() as stack:
        editors = [_sit_down(lab, number, stack) for number in range(USERS)]
        project = lab.enrol().projects.default()
        experiments = Experiments(project)
        batch = experiments.add(watershed_plan(10_000, side=256))
        eventually(lambda: experiments.get(batch.id).done)
        start, done = time.perf_counter(), experiments.get(batch.id).done
        with ThreadPoolExecutor(USERS) as pool:
            steps, strokes = map(np.concatenate, zip(*pool.map(_work, editors), strict=True))
        rate = (experiments.get(batch.id).done - done) / (time.perf_counter() - start)
        job = experiments.job(batch.id)
        assert job.state == "running"
        Jobs(project).cancel(job.id)
    crowd = f"{USERS} users, each at {STEPS_A_SECOND} slices of 512 x 512 a second"
    yield Figure(f"{crowd}: median slice step", 1000 * np.median(steps), "ms")
    yield Figure("Their 95th percentile", 1000 * np.percentile(steps, 95), "ms", at_most=100)
    yield Figure("Saving a stroke, 95th percentile", 1000 * np.percentile(strokes, 95), "ms")
    yield Figure("The batch that ran meanwhile", rate, "images/s")


def _sit_down(lab: Lab, number: int, stack: ExitStack) -> OpenEditor:
    """Give a new user a CT of their own, at a scanner's size and noise, and open the editor."""
    person = lab.enrol()
    values = samples.chest()[0].values[12 : 12 + SLICES].repeat(4, axis=1).repeat(4, axis=2)
    values += np.random.default_rng(number).integers(-30, 30, values.shape, values.dtype)
    Scans(person.projects.default()).add("CT", ss.as_image(values, "zyx"))
    client = stack.enter_context(lab.client(person))
    editor = OpenEditor(stack.enter_context(LivePage(client, "segment")))
    eventually(editor.has_regions)
    editor.paint([{"z": 0, "y": 9, "x": 9}], radius=3)
    return editor


def _work(editor: OpenEditor) -> tuple[list[float], list[float]]:
    """Scroll without a break, and paint on every tenth slice."""
    steps, strokes = [], []
    start = time.perf_counter() + random.uniform(0, STEPS_A_STROKE / STEPS_A_SECOND)
    for step in range(SECONDS * STEPS_A_SECOND):
        time.sleep(max(0, start + step / STEPS_A_SECOND - time.perf_counter()))
        z, began = step % SLICES, time.perf_counter()
        editor.fetch_slice(z)
        steps.append((shown := time.perf_counter()) - began)
        if step % STEPS_A_STROKE == 0:
            editor.paint([{"z": z, "y": 200 + n, "x": 150 + 5 * n} for n in range(30)], radius=6)
            strokes.append(time.perf_counter() - shown)
    return steps, strokes
