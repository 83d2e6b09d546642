"""The real labelled images on which silver standards are judged, read in place."""

from collections.abc import Callable
from functools import cache

import numpy as np
import xarray as xr

import silversmith as ss
from benchmarks.harness import SHARED
from silversmith import samples
from silversmith.extent import padded_box
from silversmith.io.read import read_image, read_labels, read_mask
from silversmith.synthesis.planes import evenly_chosen

Pair = tuple[xr.DataArray, xr.DataArray]


def _majority(masks: list[xr.DataArray]) -> xr.DataArray:
    return masks[0].copy(data=np.mean([mask.values for mask in masks], axis=0) >= 0.5)


def _cropped(image: xr.DataArray, mask: xr.DataArray, margin: int = 64) -> Pair:
    box = dict(zip(mask.dims, padded_box(mask.values, [margin] * mask.ndim), strict=True))
    return image.isel(box), mask.isel(box)


def _slices(image: xr.DataArray, mask: xr.DataArray, most: int = 8) -> list[Pair]:
    shown = np.flatnonzero(mask.values.sum(axis=(1, 2)) >= 50)
    return [(image.isel(z=z), mask.isel(z=z)) for z in evenly_chosen(shown, most)]


def _cells(folder: str, cases: str, raters: str) -> list[Pair]:
    pairs = []
    for case in sorted((SHARED / "raters" / folder).glob(cases)):
        image = read_image(case / "image.png")
        masks = [read_mask(path, image, foreground="dark") for path in sorted(case.glob(raters))]
        pairs.append(_cropped(image, _majority(masks), 96))
    return pairs


@cache
def _nodule() -> Pair:
    folder = SHARED / "raters/lidc_ct/LIDC-IDRI-0001/crop"
    image = read_image(folder / "image.nii.gz")
    return image, _majority([read_mask(path, image) for path in sorted(folder.glob("reader*"))])


@cache
def _tumour() -> Pair:
    image = read_image(SHARED / "images/brain_tumour/brain1_image.nrrd")
    return _cropped(image, read_mask(SHARED / "images/brain_tumour/brain1_label.nrrd", image))


@cache
def _hearts() -> list[Pair]:
    pairs = []
    for case in sorted((SHARED / "images/cardiac_4d").iterdir()):
        cine = read_image(case / "cine.nii.gz")
        cavity = read_mask(case / "lv_endo.nii.gz", cine).drop_vars("labelled", errors="ignore")
        for t in np.flatnonzero(cavity.values.any(axis=(1, 2, 3))):
            drawn = np.flatnonzero(cavity.values[t].any(axis=(1, 2)))
            at = {"t": t, "z": slice(drawn[0], drawn[-1] + 1)}
            pairs.append(_cropped(cine.isel(at), cavity.isel(at)))
    return pairs


def _blood() -> list[Pair]:
    pairs = []
    for path in sorted((SHARED / "images/colour/wbc").glob("*.bmp")):
        image, labels = read_image(path), read_image(path.with_name(f"{path.stem}_mask.png"))
        cell = labels.values.reshape(*image.shape[:2], -1)[..., 0] > 64
        pairs.append(_cropped(image, ss.as_mask(cell, "yx")))
    return pairs


@cache
def _organ(label: int) -> Pair:
    folder = SHARED / "images/ct/abdomen"
    image = read_image(folder / "dicom")
    return _cropped(image, read_mask(folder / "example_seg_dicom.nii.gz", image, label))


def _nuclei() -> list[Pair]:
    image = read_image(SHARED / "images/microscopy/dsb2018_nuclei.tif")
    labels = read_labels(SHARED / "images/microscopy/dsb2018_nuclei_labels.tif", image)
    rim = np.ones(labels.shape, bool)
    rim[16:-16, 16:-16] = False
    whole = np.setdiff1d(labels.values, labels.values[rim])
    return [_cropped(image, labels == label) for label in evenly_chosen(whole, 8)]


def _halved(image: xr.DataArray, mask: xr.DataArray) -> Pair:
    """Bin 2 x 2 pixels, since scikit-image needs seconds for each whole cell."""
    grey, share = (each.coarsen(y=2, x=2, boundary="trim").mean().values for each in (image, mask))
    return ss.as_image(grey.round().astype(image.dtype), "yx"), ss.as_mask(share >= 0.5, "yx")


def _phase_contrast(cases: str) -> list[Pair]:
    return [_halved(*pair) for pair in _cells("cells_experts", cases, "Person*_Amira.png")]


SLICES: dict[str, Callable[[], list[Pair]]] = {
    "cells": lambda: _phase_contrast("B*"),
    "nodule": lambda: _slices(*_nodule()),
    "tumour": lambda: _slices(*_tumour()),
    "heart": lambda: [pair for volume in _hearts() for pair in _slices(*volume, most=3)],
    "blood": _blood,
}
VOLUMES: dict[str, Callable[[], list[Pair]]] = {
    "nodule 3D": lambda: [_nodule()],
    "tumour 3D": lambda: [_tumour()],
    "heart 3D": _hearts,
}
HELD_OUT: dict[str, Callable[[], list[Pair]]] = {
    "melanoma cells": lambda: _cells("cells_crowd", "0*", "crowd*.png"),
    "nuclei": _nuclei,
    "vertebra": lambda: _slices(*_organ(32)),
    "spleen": lambda: _slices(*_organ(1)),
}
"""Sets that played no part in the design of the model."""
HELD_OUT_VOLUMES: dict[str, Callable[[], list[Pair]]] = {
    "vertebra 3D": lambda: [_organ(32)],
    "spleen 3D": lambda: [_organ(1)],
}

FURTHER: dict[str, Callable[[], list[Pair]]] = {
    "liver": lambda: _slices(*_organ(5), most=4),
    "stomach": lambda: _slices(*_organ(6), most=4),
    "aorta": lambda: _slices(*_organ(52), most=4),
    "aorta 3D": lambda: [_organ(52)],
    "spleen 3D": lambda: [_organ(1)],
    "lung": lambda: _slices(*samples.chest(), most=6),
    "lung 3D": lambda: [samples.chest()],
    "rabbit cells": lambda: _phase_contrast("P*"),
    "fibroblasts": lambda: _phase_contrast("m*"),
}
"""Sets on which no default of a segmenter was chosen."""

PATIENTS = {"heart": np.repeat([0, 1], 6), "heart 3D": np.repeat([0, 1], 2)}
"""Cases of one patient stay in one half, wherever there are several patients."""
