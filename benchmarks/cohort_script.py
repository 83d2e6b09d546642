"""The script that a lab would write for a cohort, with SimpleITK and surface-distance.

It does less than Silversmith: no checks, no leave-one-out, no vote, no lesions and no intervals.
"""

import csv
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations, repeat
from multiprocessing import get_context

import SimpleITK as sitk
import surface_distance


def measures(prediction, reference, spacing):
    distances = surface_distance.compute_surface_distances(reference, prediction, spacing)
    return {
        "dice": surface_distance.compute_dice_coefficient(reference, prediction),
        "hausdorff": surface_distance.compute_robust_hausdorff(distances, 100),
        "hd95": surface_distance.compute_robust_hausdorff(distances, 95),
        "assd": sum(surface_distance.compute_average_surface_distance(distances)) / 2,
        "surface_dice": surface_distance.compute_surface_dice_at_tolerance(distances, 1.0),
    }


def score_case(folder, out):
    images = {path.name.split(".")[0]: sitk.ReadImage(path) for path in sorted(folder.iterdir())}
    staple = sitk.STAPLEImageFilter()
    probability = staple.Execute(list(images.values()))
    fused = probability > 0.5
    sitk.WriteImage(fused, out / f"{folder.name}.nii.gz")
    sitk.WriteImage(sitk.Cast(probability, sitk.sitkFloat32), out / f"{folder.name}-p.nii.gz")
    consensus = sitk.GetArrayFromImage(fused) > 0
    masks = {rater: sitk.GetArrayFromImage(image) > 0 for rater, image in images.items()}
    rows = []
    for (rater, mask), p, q in zip(
        masks.items(), staple.GetSensitivity(), staple.GetSpecificity(), strict=True
    ):
        scores = {"sensitivity": p, "specificity": q} | measures(
            mask, consensus, fused.GetSpacing()[::-1]
        )
        rows += [(folder.name, rater, *score) for score in scores.items()]
    for one, other in combinations(masks, 2):
        dice = surface_distance.compute_dice_coefficient(masks[one], masks[other])
        rows.append((folder.name, f"{one} {other}", "pairwise_dice", dice))
    return rows


def start_workers(count):
    """One single-threaded process for each core, which is quicker than ITK's own threads."""
    pool = ProcessPoolExecutor(count, get_context("spawn"), _one_thread)
    list(pool.map(abs, range(4 * count)))
    return pool


def score_cohort(pool, folder, out):
    out.mkdir()
    with (out / "scores.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["case", "rater", "metric", "value"])
        for rows in pool.map(score_case, sorted(folder.iterdir()), repeat(out)):
            writer.writerows(rows)


def _one_thread():
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
