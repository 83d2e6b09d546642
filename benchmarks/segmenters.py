"""What each built-in segmenter achieves on real scans with default settings, from one click."""

from collections.abc import Iterator

import numpy as np

import silversmith as ss
from benchmarks.harness import SHARED, Figure
from benchmarks.labelled_sets import FURTHER, HELD_OUT, SLICES, VOLUMES

SEGMENTERS = (ss.watershed_segment, ss.balloon, ss.level_set, ss.threshold)


def run() -> Iterator[Figure]:
    if not SHARED.is_dir():
        return
    for name, load in (SLICES | VOLUMES | HELD_OUT | FURTHER).items():
        cases = [(image, ss.StartRule().draw(truth, rng=0), truth) for image, truth in load()]
        for segment in SEGMENTERS:
            scores = [ss.compare(segment(*given).mask, truth).dice for *given, truth in cases]
            yield Figure(
                f"{name} ({len(cases)}), {segment.__name__}, mean Dice", np.mean(scores), ""
            )
