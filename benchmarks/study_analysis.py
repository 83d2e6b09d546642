"""How long the analysis of a reader study takes, on volumes and through the command."""

import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import SimpleITK as sitk

import silversmith as ss
from benchmarks.harness import Figure, peak_bytes, seconds
from silversmith.extent import bounding_box
from silversmith.studies.reads import Read, StudyData


def volume_figures() -> Iterator[Figure]:
    shape, rng = (124, 256, 256), np.random.default_rng(0)
    z, y, x = (axis.astype(np.float32) for axis in np.ogrid[-62:62, -128:128, -128:128])
    radius = np.sqrt(z**2 + y**2 + x**2)
    masks = {}
    for key in ((f"R{reader}", method) for reader in range(7) for method in ("hand", "tree")):
        waves = sum(np.sin(axis / rng.uniform(4, 9) + rng.uniform(0, 7)) for axis in (z, y, x))
        masks[key] = ss.as_mask(radius + waves < rng.normal(45, 0.7), "zyx")
    reads = [
        Read(reader=reader, method=method, case="1", structure="ball", mask=lambda m=mask: m)
        for (reader, method), mask in masks.items()
    ]
    study = StudyData(name="", methods=["hand", "tree"], manual="hand", reads=reads)

    def round_robin() -> None:
        box = bounding_box(np.any([mask.values for mask in masks.values()], axis=0))
        hand = [m.values[box].astype(np.uint8) for (_, arm), m in masks.items() if arm == "hand"]
        images = [sitk.GetImageFromArray(each) for each in hand]
        for left_out in range(len(images)):
            sitk.STAPLE(images[:left_out] + images[left_out + 1 :])

    job = f"One case of {' x '.join(map(str, shape))}, 7 readers and 2 methods"
    yield Figure(
        f"{job}: all scores and intervals",
        seconds(lambda: ss.analyze_study(study).summary),
        peer="SimpleITK, the 7 round-robin STAPLEs alone",
        peer_value=seconds(round_robin, repeat=1, warm=False),
        at_least=10,
    )
    yield Figure(f"{job}: memory", peak_bytes(lambda: ss.analyze_study(study)) / 2**20, "MiB")


def command_figures(folder: Path) -> Iterator[Figure]:
    study = ss.simulate_study(readers=7, cases=10, rng=0)
    ss.analyze_study(replace(study, cases={})).write(folder, report=False, masks=True)
    command = [sys.executable, "-m", "silversmith", "study", "analyze", folder / "trials.csv"]
    for job, option in (("tables", "--no-report"), ("tables and report", "--report")):
        start = time.perf_counter()
        subprocess.run([*command, "--out", folder / "out", option], check=True, capture_output=True)
        yield Figure(f"The command on 140 small masks: {job}", time.perf_counter() - start)


def run() -> Iterator[Figure]:
    yield from volume_figures()
    many = ss.simulate_study(readers=30, cases=4, rng=0)
    work = seconds(lambda: ss.analyze_study(many, reference="manual").summary, repeat=1, warm=False)
    yield Figure("30 readers, 2 methods and 4 small cases", work)
    with TemporaryDirectory() as folder:
        yield from command_figures(Path(folder))
