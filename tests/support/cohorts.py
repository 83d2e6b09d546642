"""Small cohorts on disk, and a way to look up their scores."""

import numpy as np
from PIL import Image

import silversmith as ss

SHAPE = (8, 24, 24)
SPACING = {"z": 2.0, "y": 0.5, "x": 0.5}
RATERS = ("ann", "bo", "cy")


def block(grown=0, *, value=1, shift=0):
    """A box that reaches `grown` voxels further along x."""
    values = np.zeros(SHAPE, np.uint8)
    values[2:6, 6:14, 4 + shift : 12 + shift + grown] = value
    return values


def two_labels(grown=0, *, first=1, second=2):
    values = block(grown, value=first)
    values[2:6, 16:21, 4 : 10 + grown] = second
    return values


def volume(values, **geometry):
    return ss.as_image(values, "zyx", **{"spacing": SPACING} | geometry)


def save(path, values, **geometry):
    return ss.write(volume(values, **geometry), path)


def save_picture(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.asarray(values, np.uint8)).save(path)


def make_cohort(folder, cases=("007", "2", "10"), draw=block):
    """Write cases in which each rater draws larger than the last, and return their pattern."""
    for number, case in enumerate(cases, 1):
        for place, rater in enumerate(RATERS):
            save(folder / case / f"{rater}.nii.gz", draw(number * place))
    return f"{folder}/{{case}}/{{rater}}.nii.gz"


def rows(table, **keys):
    return table[(table[list(keys)] == list(keys.values())).all(axis=1)]


def values(results, metric, **keys):
    return rows(results.scores, metric=metric, **keys)["value"].round(10).tolist()


def findings(results, **keys):
    """The findings that have these columns, as (case, rater, message)."""
    found = rows(results.preflight, **keys)
    return list(zip(found["case"], found["rater"], found["message"], strict=True))
