"""The four applications of Lehmann et al. (§3), on the nearest public data and with their counts.

A pilot on other random images chooses the balloon's settings, and its direction where the paper
gives none. Distances are in pixels of the slice, as in the paper.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

import silversmith as ss
from benchmarks.harness import SHARED, Figure
from silversmith.experiments.results import Results
from silversmith.synthesis.options import Options
from silversmith.synthesis.patches import pick_patches

_BONE, _SOFT_TISSUE = 200, 150  # Hounsfield units
_PILOT_IMAGES = 9
_PILOT_GRID = {"pressure": [0.05, 0.1, 0.2, 0.4, 0.8], "scale": [1, 2, 4]}


@dataclass(frozen=True)
class Application:
    name: str
    images: ss.SilverImages
    starts: tuple[str, ...] = ("inside", "none")


def run() -> Iterator[Figure]:
    if not SHARED.is_dir():
        return
    for application in (cells(), vertebrae(), heart(), blood_cells()):
        profile = replace(application.images, options=Options(model="profile"))
        for model, images in (("two tissues", application.images), ("profile", profile)):
            results = _evaluate(images, application.starts)
            choice = results.plan.variants[0].settings
            settings = ", ".join(f"{name} {choice[name]:g}" for name in _PILOT_GRID)
            motion = "shrinking" if results.plan.start.rule == "none" else "inflating"
            label = f"{application.name}, {model} ({motion}, {settings})"
            for name, (value, unit) in _figures(results).items():
                yield Figure(f"{label}: {name}", value, unit)


def cells() -> Application:
    pairs = []
    for folder in sorted((SHARED / "raters/cells_crowd").glob("[0-9]*")):
        image = ss.read_image(folder / "image.png", name=folder.name)
        drawn = [ss.read_mask(path, image, foreground="dark") for path in folder.glob("crowd*")]
        pairs.append((image, ss.vote(drawn).mask))
    shapes = [mask for _, mask in pairs]
    return Application("Fluorescent cells, 2D", _silver(pairs, shapes, 200, zone=True))


def vertebrae() -> Application:
    folder, spine = SHARED / "images/ct/abdomen", {"y": slice(280, 408), "x": slice(186, 314)}
    scan = ss.read_image(folder / "dicom")
    labels = ss.read_labels(folder / "example_seg_dicom.nii.gz", scan).isel(spine)
    shapes = [labels == 32, labels == 33, labels.isin([32, 33])]
    scan = scan.isel(spine)
    # The paper's patches show compact bone, and fatty and watery tissue.
    bone = _patches(scan, shapes[-1] & (scan > _BONE), "interior", side=4)
    soft = _patches(scan, ~shapes[-1] & (abs(scan) < _SOFT_TISSUE), "exterior", side=16)
    images = _silver([(scan, shapes[-1])], shapes, 30, bone + soft, neighborhood=8, modality="ct")
    return Application("Vertebrae, 3D", images, starts=("none",))


def heart() -> Application:
    folder = SHARED / "images/cardiac_4d/SCD0000301"
    cine = ss.read_image(folder / "cine.nii.gz")
    cavity = ss.with_labelled(ss.read_mask(folder / "lv_endo.nii.gz", cine), t=[6, 19])
    muscle = ss.read_mask(folder / "lv_epi.nii.gz", cine) & ~cavity.values
    blood = _patches(cine, cavity, "interior", side=16)
    wall = _patches(cine, ss.with_labelled(muscle, t=[19]), "exterior", side=4)
    images = _silver([(cine, cavity)], [cavity], 10, blood + wall, modality="mri")
    return Application("Heart, 4D", images, starts=("inside",))


def blood_cells() -> Application:
    pairs = []
    for path in sorted((SHARED / "images/colour/wbc").glob("set1_*.bmp")):
        image = ss.read_image(path)
        pairs.append((image, ss.read_mask(path.with_name(f"{path.stem}_mask.png"), image, "all")))
    roomy = ss.as_mask(np.pad(pairs[0][1].values, 30), "yx")
    images = _silver(pairs, [ss.Shape.from_contour(ss.trace(roomy), roomy)], 100)
    return Application("Blood cells, colour", replace(images, placement=ss.Placement()))


def _patches(image, region, tissue: str, *, side: int) -> list:
    picked = pick_patches(
        [(image, region)], "interior", patch_size=side, patch_count=10, rng=np.random.default_rng(0)
    )
    return [replace(patch, tissue=tissue) for patch in picked]


def _silver(pairs, shapes, count: int, patches=(), **options) -> ss.SilverImages:
    library = ss.TextureLibrary.from_outlines(pairs, rng=0)
    if patches:
        library = library.remove(*library.patches).add(*patches)
    paper = Options(model="fourier", w=2, **options)
    return ss.SilverImages(library, shapes, count=count, options=paper, mix_sources=True)


def _evaluate(images: ss.SilverImages, starts: tuple[str, ...]) -> Results:
    pilot = replace(images, count=min(_PILOT_IMAGES, images.count // 3), seed=1)
    balloon = ss.Segmenter("balloon", _PILOT_GRID)
    plans = (ss.Plan(pilot, [balloon], start=ss.StartRule(rule=rule)) for rule in starts)
    best = max((ss.evaluate(plan).best() for plan in plans), key=lambda each: each.means.max())
    chosen = [ss.Segmenter("balloon", best.settings)]
    return ss.evaluate(replace(best.plan, images=images, segmenters=chosen))


def _figures(results: Results) -> dict[str, tuple[float, str]]:
    total, pixel = results.by_shape().iloc[-1], results.plan.images.grids[0].spacing["x"]
    figures = {"failures": (100 * total["failure_rate"], f"% of {results.plan.images.count}")}
    for metric, name, factor, unit in (
        ("contour_mean", "mean distance", 1 / pixel, "px"),
        ("contour_hausdorff", "Hausdorff distance", 1 / pixel, "px"),
        ("jaccard", "overlap", 100, "%"),
    ):
        figures[name] = factor * total[metric], f"± {factor * total[f'{metric}_sd']:.2f} {unit}"
    if found := results.deviation():
        figures["Δd"] = found["distance_change"] / pixel, "px"
        figures["ΔO"] = 100 * found["overlap_change"], "points"
    if results.plan.images.placement:
        for row in results.size_agreement().to_dict("records"):
            line = f"(slope {row['slope']:.3f}, intercept {row['intercept']:.1f} px)"
            figures[f"ρ {row['images']}"] = row["rho"], line
    return figures
