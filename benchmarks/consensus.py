"""STAPLE beside SimpleITK's, and `compare` beside surface-distance."""

from collections.abc import Iterator

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

import silversmith as ss
from benchmarks.cohort_script import measures
from benchmarks.harness import SHARED, Figure, seconds

SHAPE = (124, 256, 256)
SPACING = {"z": 1.5, "y": 0.9, "x": 0.9}


def blob(rng, shape=SHAPE, centre=(0.5, 0.5, 0.5), radius=0.3):
    """An ellipsoid whose outline wanders as a rater's does."""
    axes = np.ogrid[tuple(slice(0, 1, size * 1j) for size in shape)]
    distance = np.sqrt(sum((axis - at) ** 2 for axis, at in zip(axes, centre, strict=True)))
    waves = sum(np.sin(axis * rng.uniform(8, 25) + rng.uniform(0, 6)) for axis in axes)
    return distance < radius * (1 + rng.normal(0, 0.03) + 0.03 * waves)


def as_masks(arrays):
    return [ss.as_mask(array, "zyx", spacing=SPACING) for array in arrays]


def as_itk(arrays):
    return [sitk.GetImageFromArray(np.asarray(array, np.uint8)) for array in arrays]


def read(pattern, **options):
    return [ss.read_mask(path, **options) for path in sorted(SHARED.glob(pattern))]


def staple_figure(job, masks):
    images, peer = as_itk(masks), sitk.STAPLEImageFilter()

    def ours():
        result = ss.staple(masks)
        return result.probability, result.mask, result.sensitivity, result.specificity

    peer_time = seconds(lambda: peer.Execute(images), repeat=1, warm=False)
    _, _, sensitivity, specificity = ours()
    np.testing.assert_allclose(sensitivity, peer.GetSensitivity(), atol=1e-5)
    np.testing.assert_allclose(specificity, peer.GetSpecificity(), atol=1e-5)
    return Figure(job, seconds(ours, repeat=7), "s", "SimpleITK", peer_time, at_least=40)


def leave_one_out_figure(masks):
    images, expected = as_itk(masks), []

    def loop():
        for left_out, mask in enumerate(masks):
            others = images[:left_out] + images[left_out + 1 :]
            weights = sitk.GetArrayFromImage(sitk.STAPLE(others))
            expected.append(weights[mask.values].sum() / weights.sum())

    peer_time = seconds(loop, repeat=1, warm=False)
    np.testing.assert_allclose(ss.staple(masks).leave_one_out().sensitivity, expected, atol=1e-5)
    ours = seconds(lambda: ss.staple(masks).leave_one_out())
    return Figure("Leave-one-out, 7 raters", ours, "s", "SimpleITK loop", peer_time, at_least=100)


def multi_label_figure(rng):
    centres = [(0.5, y, x) for y in (0.3, 0.7) for x in (0.3, 0.7)]
    arrays = [
        np.max(
            [blob(rng, centre=c, radius=0.22) * np.uint8(n) for n, c in enumerate(centres, 1)], 0
        )
        for _ in range(7)
    ]
    maps, images, fused = [ss.as_labels(array, "zyx") for array in arrays], as_itk(arrays), []
    peer_time = seconds(lambda: fused.append(sitk.MultiLabelSTAPLE(images)), repeat=1, warm=False)
    np.testing.assert_array_equal(
        ss.staple_labels(maps).labels, sitk.GetArrayViewFromImage(fused[0])
    )
    ours = seconds(lambda: ss.staple_labels(maps).labels)
    job = "Multi-label STAPLE, 7 raters, 4 structures"
    return Figure(job, ours, "s", "SimpleITK", peer_time, at_least=30)


def compare_figure(job, prediction, reference):
    grid = ss.Grid.of(reference)
    spacing = [grid.spacing[dim] for dim in grid.dims]
    arrays, found = (prediction.values, reference.values), []
    peer_time = seconds(lambda: found.append(measures(*arrays, spacing)), repeat=2, warm=False)
    result = ss.compare(prediction, reference)
    assert np.isclose(result.dice, found[0]["dice"])
    # The peer's surface lies between voxels, so its distances differ by up to a voxel.
    assert abs(result.hausdorff - found[0]["hausdorff"]) <= np.linalg.norm(spacing)
    ours = seconds(lambda: ss.compare(prediction, reference), repeat=7)
    return Figure(f"compare, {job}", ours, "s", "surface-distance", peer_time, at_least=8)


def run() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    raters = as_masks(blob(rng) for _ in range(7))
    thin = as_masks(blob(rng, (3, 1024, 1024), radius=0.6) for _ in range(7))
    noisy = as_masks(mask.values ^ (rng.random(SHAPE) < 0.02) for mask in raters)
    apart = as_masks(blob(rng, centre=(at,) * 3, radius=0.12) for at in (0.15, 0.85))

    yield staple_figure("STAPLE, 7 raters, 124x256x256", raters)
    yield staple_figure("STAPLE, 7 noisy raters", noisy)
    yield staple_figure("STAPLE, 7 raters, 3x1024x1024", thin)
    yield multi_label_figure(rng)
    yield leave_one_out_figure(raters)
    yield compare_figure("124x256x256", *raters[:2])
    yield compare_figure("masks far apart", *apart)
    yield compare_figure("a noisy mask", noisy[0], raters[1])
    yield compare_figure("3x1024x1024", *thin[:2])
    if not SHARED.is_dir():
        return
    nodule = read("raters/lidc_ct/LIDC-IDRI-0001/reader*.nii.gz")
    cell = read("raters/cells_experts/B01/Person*_Amira.png", foreground="dark")
    liver = ss.read_mask(SHARED / "images/ct/abdomen/example_seg_dicom.nii.gz", label=5)
    yield staple_figure("STAPLE, lung nodule, 4 radiologists, 16x512x512", nodule)
    yield staple_figure("STAPLE, one cell, 5 experts, 2D", cell)
    yield compare_figure("lung nodule, 16x512x512", *nodule[:2])
    yield compare_figure("liver, 20x512x512", liver.copy(data=ndimage.binary_erosion(liver)), liver)
    yield compare_figure("one cell, 2D", *cell[:2])
