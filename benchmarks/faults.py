"""100 kills of a server during uploads, edits and batch runs. This takes about ten minutes."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Figure
from support.crashes import Crashes
from support.lab import Lab

KILLS = 100


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as folder, Lab(Path(folder, "workspace")) as lab:
        crashes, losses = Crashes(lab, batch_size=400), set()
        for _ in range(KILLS):
            crashes.crash()
            losses.update(crashes.losses())
        damage = crashes.damage()
    yield Figure(f"Uploads acknowledged between {KILLS} kills", len(crashes.uploads), "")
    yield Figure("Edits acknowledged", crashes.edits, "")
    yield Figure("Batch results stored", crashes.trials, "")
    yield Figure("Acknowledged work that was lost", len(losses), "", at_most=0)
    yield Figure("Damaged arrays, masks or runs", len(damage), "", at_most=0)
