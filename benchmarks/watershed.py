"""Diffusion beside SimpleITK's, the whole tree beside ITK's basins, and a full-size CT."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import SimpleITK as sitk

import silversmith as ss
from benchmarks.harness import SHARED, Figure, peak_bytes, seconds

CT_SHAPE = (300, 512, 512)
ORGANS = {"liver": ((150, 230, 170), 90), "lesion": ((150, 250, 370), 20)}
"""The centre and the radius, in voxels, of the balls in `ct`."""


def ct(shape=CT_SHAPE):
    """A body with organs, under the noise that makes a real CT break into millions of basins."""
    rng, scan = np.random.default_rng(0), np.empty(shape, np.int16)
    z, y, x = (np.arange(n) * full / n for n, full in zip(shape, CT_SHAPE, strict=True))
    body = np.where(np.hypot((y[:, None] - 256) / 190, (x - 256) / 235) < 1, 0, -1000)
    for index, plane in enumerate(scan):
        plane[...] = body + 15 * rng.standard_normal(shape[1:], np.float32)
        for (cz, cy, cx), radius in ORGANS.values():
            squares = (z[index] - cz) ** 2 + (y[:, None] - cy) ** 2 + (x - cx) ** 2
            plane[squares < radius**2] += 200
    return ss.as_image(scan, "zyx", spacing=dict.fromkeys("zyx", 1.0))


@cache
def full_size_tree():
    """The tree of `ct`, with the seconds and the bytes that it took."""
    image, built = ct(), []
    ss.build_tree(image[:8, :8, :8])

    def build():
        built.append(seconds(lambda: built.append(ss.build_tree(image)), repeat=1, warm=False))

    peak = peak_bytes(build)
    return *built, peak + image.nbytes


def diffusion_figure(job, values):
    image = ss.as_image(values, "zyx"[-values.ndim :])
    source, results = sitk.GetImageFromArray(values.astype(np.float32)), []

    def peer():
        results.append(sitk.GradientAnisotropicDiffusion(source, 0.12, 0.6, 1, 8))

    peer_time = seconds(peer, repeat=1, warm=False)
    difference = np.abs(ss.diffuse(image).values - sitk.GetArrayViewFromImage(results[0]))
    assert difference.max() < 1e-3 * np.ptp(values), f"{job} differs by {difference.max()}"
    ours = seconds(lambda: ss.diffuse(image), repeat=5)
    return Figure(f"Diffusion, {job}", ours, "s", "SimpleITK", peer_time, at_least=25)


def edges_of(values):
    return ss.edge_map(ss.diffuse(ss.as_image(values, "zyx"[-values.ndim :])))


def tree_figure(job, edges):
    import itk

    peer = itk.WatershedImageFilter.New(itk.image_from_array(edges.values), Threshold=0, Level=0)
    peer_time = seconds(peer.Update, repeat=1, warm=False)
    theirs = len(np.unique(itk.array_view_from_image(peer.GetOutput())))
    count = ss.watershed(edges, floor=0).count(0)
    assert abs(count - theirs) <= 0.001 * theirs, f"{job} has {count} basins, and ITK {theirs}"
    ours = seconds(lambda: ss.watershed(edges, floor=0), repeat=5)
    return Figure(f"Whole tree, {job}", ours, "s", "ITK, basins alone", peer_time, at_least=15)


def run() -> Iterator[Figure]:
    sitk.ProcessObject.SetGlobalWarningDisplay(False)  # it takes the paper's step for unstable
    volume = ct((124, 256, 256)).values
    inputs = {
        "124x256x256": volume,
        "thin 3x512x512": ct((3, 512, 512)).values,
        "picture 1024x1024": ct((1, 1024, 1024)).values[0],
    }
    if SHARED.is_dir():
        brain = ss.read_image(SHARED / "images/brain_tumour/brain1_image.nrrd").values
        abdomen = ss.read_image(SHARED / "images/ct/abdomen/dicom").values[:8]
        inputs |= {"real brain MRI": brain, "real CT, 8 slices": abdomen}
    for job, values in inputs.items():
        yield diffusion_figure(job, values)
    for job, values in inputs.items():
        yield tree_figure(job, edges_of(values))
    edges = edges_of(volume)
    yield tree_figure("plateaus 32x256x256", (edges[46:78] / 4).round())
    constant = ss.as_image(np.zeros_like(volume), "zyx")  # on which ITK fails
    yield Figure("Whole tree, constant 124x256x256", seconds(lambda: ss.watershed(constant)))

    peak = peak_bytes(lambda: ss.watershed(edges)) + edges.nbytes
    yield Figure("Whole tree, peak memory with its input", peak / edges.size, "B/voxel", at_most=40)
    tree, time, peak = full_size_tree()
    job = f"512x512x300 CT to a tree of {tree.count(0) / 1e6:.1f} million basins"
    yield Figure(job, time, at_most=20)
    yield Figure("The same, peak memory with the image", peak / 1e9, "GB", at_most=4)
