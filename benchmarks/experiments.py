"""How experiments scale with workers and with the number of trials."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

import psutil

import silversmith as ss
from benchmarks.harness import Figure, seconds
from silversmith.batches.run import Workers, run_batch
from silversmith.threads import set_thread_count, thread_count
from support.cluster import local_cluster
from support.experiments import above, library, silver, write_scans


def run() -> Iterator[Figure]:
    yield from _scaling((512, 512), count=70)
    yield from _scaling((64, 192, 192), count=30)
    yield from _many_trials()
    yield from _commands()


def _timeline(plan: ss.Plan, **options) -> dict[int, tuple[float, int]]:
    """The time and this process's memory at which each count of trials was reached."""
    reached, process, began = {}, psutil.Process(), time.perf_counter()

    def note(done: int, total: int) -> None:
        if done not in reached:
            reached[done] = time.perf_counter() - began, process.memory_info().rss

    ss.evaluate(plan, progress=note, **options)
    return reached


def _seconds_per_trial(timeline: dict[int, tuple[float, int]]) -> float:
    """The pace once all workers have started."""
    last = max(timeline)
    first = min(done for done in timeline if done >= last / 5)
    return (timeline[last][0] - timeline[first][0]) / (last - first)


def _scaling(size: tuple[int, ...], count: int) -> Iterator[Figure]:
    blob = ss.builtin_shape("blob", ss.Grid.create("zyx"[-len(size) :], size))
    name = "x".join(map(str, size))
    images = ss.SilverImages(library(), [blob], count=count, placement=ss.Placement())
    plan = ss.Plan(images, [ss.Segmenter("watershed", {"iterations": [4, 8]})])
    cores = thread_count()
    set_thread_count(1)  # or a lone worker would spread its kernels over both cores
    try:
        one, two = (_timeline(plan, workers=Workers(count=n)) for n in (1, 2))
    finally:
        set_thread_count(cores)
    with local_cluster() as cluster:
        remote = _timeline(plan, scheduler=cluster.scheduler_address)
    for place, timeline in (("local workers", two), ("Dask workers", remote)):
        yield Figure(
            f"Experiment: a {name} watershed trial, two {place}",
            1000 * _seconds_per_trial(timeline),
            "ms",
            "one local worker",
            1000 * _seconds_per_trial(one),
            at_least=1.8,
        )
    yield Figure(
        f"Experiment: first {name} result from a new process", two[min(filter(None, two))][0]
    )


def _many_trials() -> Iterator[Figure]:
    plan = ss.Plan(silver(count=1250), [ss.Segmenter(above, {"level": range(100, 140, 5)})])
    with TemporaryDirectory() as folder:
        timeline = _timeline(plan, out=folder, workers=Workers(count=2))
        again = seconds(lambda: ss.evaluate(plan, out=folder), repeat=1, warm=False)
    early = min(done for done in timeline if done >= 1000)
    growth = max(memory for _, memory in timeline.values()) - timeline[early][1]
    yield Figure(
        "Experiment: growth of the coordinator from 1,000 to 10,000 trials",
        growth / 1e6,
        "MB",
        at_most=10,
    )
    yield Figure(
        "Experiment: drawing, scoring and recording a 48x48 trial, on one worker",
        2 * 1000 * _seconds_per_trial(timeline),
        "ms",
    )
    yield Figure("Experiment: tables and report of 10,000 trials", again)
    cases = range(5000)
    handing = seconds(
        lambda: list(run_batch(abs, cases, workers=Workers(count=2))), repeat=1, warm=False
    )
    yield Figure(
        "Experiment: handing a case to a process and back", 1000 * handing / len(cases), "ms"
    )


def _commands() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        plan, out = Path(folder, "plan.toml"), Path(folder, "out")
        scans = write_scans(Path(folder))
        plan.write_text(f'images.count = 4\n{scans}[[segmenters]]\nmethod = "watershed"\n')

        def evaluate(*options: str | Path) -> None:
            rmtree(out, ignore_errors=True)
            command = [sys.executable, "-m", "silversmith", "evaluate", plan, *options]
            subprocess.run(command, check=True, capture_output=True)

        for name, options in {"--check": ["--check"], "--out": ["--out", out]}.items():
            took = seconds(partial(evaluate, *options), repeat=2)
            yield Figure(f"`silversmith evaluate {name}`, 4 images", took, at_most=1.5)
