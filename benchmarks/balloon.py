"""The balloon's overlap with default settings, and its speed beside scikit-image's snake."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from skimage.segmentation import inverse_gaussian_gradient, morphological_geodesic_active_contour

import silversmith as ss
from benchmarks.harness import Figure, seconds
from support.noisy_objects import centre, imaged, jaccard, lobed

CASES = {
    "2D": (lobed("yx", (256, 256)), 0.98),
    "3D": (lobed("zyx", (64, 64, 64)), 0.93),
    "4D": (lobed("tzyx", (10, 12, 48, 48), spacing={"z": 4, "y": 1, "x": 1}), 0.9),
}
BLURS = {2: 2, 3: 1}
"""The edge scale that suits the peer best, by dimension. Both methods are timed with it."""


def snake(image, iterations, callback=lambda _: None):
    """The peer, with the settings that gave it the best overlap on these images."""
    stopping = inverse_gaussian_gradient(image.values, alpha=100, sigma=BLURS[image.ndim])
    offsets = np.indices(image.shape).T - list(centre(image).values())
    start = np.linalg.norm(offsets, axis=-1).T < 5
    return morphological_geodesic_active_contour(
        stopping, iterations, start, smoothing=1, threshold=0.35, balloon=1, iter_callback=callback
    )


def speed_figures(name, truth):
    image, overlaps = imaged(truth), []
    snake(image, max(truth.shape) // 2, lambda mask: overlaps.append(jaccard(mask, truth)))
    # The peer has no rule for stopping, so it is granted the first step near its best overlap.
    needed = int(np.argmax(np.array(overlaps) >= max(overlaps) - 0.002))
    peer_time = seconds(lambda: snake(image, needed), repeat=1, warm=False)
    ours = partial(ss.balloon, image, centre(image), scale=BLURS[image.ndim])
    yield Figure(
        f"Balloon, {name}", seconds(ours, repeat=5), "s", "scikit-image", peer_time, at_least=10
    )
    overlap = jaccard(ours().mask, truth)
    yield Figure(
        "Its Jaccard, against scikit-image's best", overlap, "", at_least=round(max(overlaps), 4)
    )


def run() -> Iterator[Figure]:
    for name, (truth, target) in CASES.items():
        images = [imaged(truth, rng=seed) for seed in range(5)]
        for way, start in [("inflating", centre(truth)), ("shrinking", None)]:
            worst = min(jaccard(ss.balloon(image, start).mask, truth) for image in images)
            yield Figure(f"Jaccard, {name}, {way}, worst of 5", worst, "", at_least=target)
    for name in ("2D", "3D"):
        yield from speed_figures(name, CASES[name][0])
