"""The region that rates count, as it would be without some of the readers.

The box round all masks grows with its most generous reader, and everyone's specificity with it.
A jackknife that kept the box fixed would miss that.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from silversmith.consensus.ballot import Ballot
from silversmith.extent import bounding_box, joint_box
from silversmith.studies.analysis.panel import Group


def ballots_without(
    ballot: Ballot, readers: Sequence[str], groups: Iterable[Group]
) -> dict[Group, Ballot]:
    """Return the ballot without each group; the same object where its region stays as it is.

    `readers` drew the ballot's first masks. Every mask keeps its place, but those of the group
    may then hold anything.
    """
    ballots = dict.fromkeys([Group(), *groups], ballot)
    if ballot.region == "image" or not ballot.patterns.any():
        return ballots
    whole = ballot.tally.box
    drawn = np.broadcast_to(True if ballot.part is None else ballot.part, ballot.tally.shape)[whole]
    boxes = [bounding_box(mask.values[whole] & drawn) for mask in ballot.masks]
    for group in ballots:
        gone = [at for at, reader in enumerate(readers) if reader in group]
        kept = [at for at in range(len(boxes)) if at not in gone]
        box = joint_box(boxes[at] for at in kept)
        if not gone or box is None or (ballot.region == "box" and box == joint_box(boxes)):
            continue
        patterns = ballot.patterns.copy()
        patterns[:, gone] = patterns[:, kept[:1]]
        if ballot.region == "box":
            counts = ballot.counts * patterns.any(axis=1)
            counts[0] = np.count_nonzero(drawn[box]) - counts.sum()
        else:
            counts = ballot.counts * (patterns != patterns[:, :1]).any(axis=1)
        ballots[group] = replace(ballot, patterns=patterns, region_counts=counts)
    return ballots
