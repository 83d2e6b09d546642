"""Each command from start to exit: cold and warm, on a small, a usual and a tenfold input."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

import numpy as np

import silversmith as ss
from benchmarks.command_scripts import SCRIPTS
from benchmarks.harness import Figure

SIZES = {"small": (256, 256), "usual": (120, 256, 256), "tenfold": (300, 512, 512)}
_RUNS = {"small": 3, "usual": 2, "tenfold": 1}
COMMANDS = {
    "info": "info scan.nii.gz",
    "compare": "compare raters/1.nii.gz raters/2.nii.gz",
    "consensus": "consensus raters/{rater}.nii.gz --no-report --out out",
    "watershed": "watershed scan.nii.gz --depth 0.05 --out out/regions.nii.gz",
    "synthesize": "synthesize --outline scan.nii.gz raters/1.nii.gz --count 1 --out out",
}
# A child inherits its parent's peak, so the command is started from a small process.
_MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _write_inputs(folder: Path, shape: tuple[int, ...]) -> None:
    dims = "zyx"[-len(shape) :]
    radius = sum(
        np.square(a, dtype=np.float32) for a in np.ogrid[*(slice(-1, 1, n * 1j) for n in shape)]
    )
    noise = np.random.default_rng(0).integers(0, 60, shape, np.int16)
    ss.write(ss.as_image(noise + np.int16(100) * (radius < 0.1), dims), folder / "scan.nii.gz")
    for rater, reach in enumerate([0.1, 0.09, 0.11, 0.105, 0.095], 1):
        ss.write(ss.as_mask(radius < reach, dims), folder / f"raters/{rater}.nii.gz")


def _timed(folder: Path, module: str, command: str, **environment: str) -> tuple[float, float]:
    """The seconds and peak megabytes of one run."""
    rmtree(folder / "out", ignore_errors=True)
    program = [sys.executable, "-c", _MEASURED, sys.executable, "-m", module]
    start = time.perf_counter()
    finished = subprocess.run(
        [*program, *command.split()],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])} | environment,
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - start, int(finished.stdout) / 1024


def _figures(folder: Path, job: str, size: str) -> Iterator[Figure]:
    def best(module: str, command: str) -> tuple[float, float]:
        return min(_timed(folder, module, command) for _ in range(_RUNS[size]))

    name = f"`{job}`, {' x '.join(map(str, SIZES[size]))}"
    took, peak = best("silversmith", COMMANDS[job])
    if size == "small":
        yield Figure(name, took, at_most=1.5)
    if size == "small" and job != "info":
        cold, _ = _timed(folder, "silversmith", COMMANDS[job], NUMBA_CACHE_DIR=str(folder / job))
        yield Figure(f"{name}, first run after installing", cold)
    # SimpleITK would flood the largest image for many minutes.
    if job in SCRIPTS and (job, size) != ("watershed", "tenfold"):
        theirs, their_peak = best("benchmarks.command_scripts", job)
        yield Figure(
            f"{name} (peak {peak:.0f} MB)", took, "s", f"script ({their_peak:.0f} MB)", theirs
        )
    else:
        yield Figure(f"{name} (peak {peak:.0f} MB)", took)


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        took, _ = min(_timed(folder, "silversmith", "--help") for _ in range(3))
        yield Figure("`--help`", took, at_most=0.3)
        for size, shape in SIZES.items():
            _write_inputs(folder, shape)
            for job in COMMANDS:
                yield from _figures(folder, job, size)
