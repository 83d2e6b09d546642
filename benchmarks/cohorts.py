"""Whole cohorts from files to tables, beside a script, and at ten times the cases."""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pandas as pd

import silversmith as ss
from benchmarks import cohort_script
from benchmarks.consensus import as_masks, blob
from benchmarks.harness import SHARED, Figure, seconds
from silversmith.threads import thread_count

_TIMED_RUN = """
import sys, time
from silversmith import fuse_cohort
fuse_cohort(sys.argv[1].format(case="0", rater="{rater}"), report=False)
start = time.perf_counter()
fuse_cohort(*sys.argv[1:], report=False)
print(time.perf_counter() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def write_cohort(scratch, different, count):
    """Write `count` cases, which repeat the `different` ones as hard links."""
    folder = Path(mkdtemp(dir=scratch))
    for case in range(count):
        for rater, mask in enumerate(different[case % len(different)]):
            path = folder / str(case) / f"rater{rater}.nii.gz"
            if case < len(different):
                ss.write(mask, path)
            else:
                path.parent.mkdir(exist_ok=True)
                os.link(folder / str(case % len(different)) / path.name, path)
    return folder


def simulated(shape, rng):
    return [
        as_masks(blob(rng, shape, radius=radius) for _ in range(5))
        for radius in np.linspace(0.15, 0.35, 5)
    ]


def pattern(folder):
    return f"{folder}/{{case}}/{{rater}}.nii.gz"


def script_figure(job, folder, pool):
    theirs, found = folder.with_suffix(".script"), []
    peer_time = seconds(
        lambda: cohort_script.score_cohort(pool, folder, theirs), repeat=1, warm=False
    )
    ours = seconds(
        lambda: found.append(
            ss.fuse_cohort(pattern(folder), mkdtemp(dir=folder.parent), report=False)
        ),
        repeat=2,
        warm=False,
    )
    both = found[0].scores.merge(
        pd.read_csv(theirs / "scores.csv", dtype={"case": str}), on=["case", "rater", "metric"]
    )
    same = both[both["metric"].isin(["sensitivity", "specificity", "dice"])]
    assert len(same) == 3 * len(list(folder.glob("*/*")))
    np.testing.assert_allclose(same["value_x"], same["value_y"], atol=1e-5)
    return Figure(job, ours, "s", "SimpleITK and surface-distance", peer_time, at_least=5)


def time_and_memory(folder):
    """Run in a new process, whose peak memory is then that of the run."""
    command = [sys.executable, "-c", _TIMED_RUN, pattern(folder), f"{folder}.out"]
    elapsed, kilobytes = subprocess.run(command, check=True, capture_output=True).stdout.split()
    return float(elapsed), int(kilobytes) / 1000


def run() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as scratch:
        with cohort_script.start_workers(thread_count()) as pool:
            folder = write_cohort(scratch, simulated((32, 128, 128), rng), 100)
            yield script_figure("100 cases by 5 raters, 32x128x128", folder, pool)
            if SHARED.is_dir():
                files = sorted(SHARED.glob("raters/lidc_ct/*/reader*.nii.gz"))
                folder = write_cohort(scratch, [[ss.read_mask(path) for path in files]], 12)
                yield script_figure(
                    "A lung nodule by 4 radiologists, 16x512x512, 12 times", folder, pool
                )

        small = simulated((16, 64, 64), rng)
        few, many = (time_and_memory(write_cohort(scratch, small, count)) for count in (50, 500))
        yield Figure("Time for 500 cases over that for 50", many[0] / few[0], "x", at_most=11)
        yield Figure(
            "Peak memory for 500 cases over that for 50", many[1] / few[1], "x", at_most=1.1
        )
        yield Figure("Peak memory for 500 cases", many[1], "MB")
